"""Descriptions of the public views, and ready-made queries over them."""

import json
import tomllib
from pathlib import Path

from storage.database import Connection

_NUMBERS = ("mentions", "probability", "page", "text_start", "text_end", "word_end", "reports")


def for_datasette(db: Connection) -> str:
    """Datasette's metadata for the database, as JSON. Tables not described are hidden."""
    recipes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        recipes["tables"].setdefault(name, {"hidden": True})
    return json.dumps(recipes)


def type_numbers(db: Connection) -> None:
    """Have this connection see the views' numbers as numeric columns.

    A view's computed column has no type, so 2 there differs from the "2" that a web form sends.
    """
    for (view,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
        names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [view])]
        columns = (f"CAST({n} AS NUMERIC) AS {n}" if n in _NUMBERS else f'"{n}"' for n in names)
        db.execute(f"CREATE TEMP VIEW {view} AS SELECT {', '.join(columns)} FROM main.{view}")
