"""Descriptions of the public views, and ready-made queries over them."""

import tomllib
from pathlib import Path
from typing import Any

from storage.database import Connection


def for_datasette(db: Connection) -> dict[str, Any]:
    """Datasette's metadata for the database. Tables that are not described are hidden."""
    recipes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        recipes["tables"].setdefault(name, {"hidden": True})
    return recipes
