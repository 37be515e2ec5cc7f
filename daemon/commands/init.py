"""`init`."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import msgspec

from daemon import config
from storage.errors import UsageError
from workers.web.sources import ANY_SOURCE, PRESETS


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _entries(presets: Sequence[str], changes: Mapping[str, str]) -> list[dict[str, str]]:
    """The `[[sources]]` to write, checked as `start` would."""
    if changes and len(presets) != 1:
        raise UsageError("--url, --model and --api-key-env go with exactly one --source.")
    entries = [{**PRESETS[preset], **changes} for preset in presets]
    for entry in entries:
        try:
            msgspec.convert(entry, ANY_SOURCE)
        except msgspec.ValidationError as error:
            raise UsageError(f"--source {entry['kind']}: {error}") from error
    return entries


@click.command()
@click.option("--source", "presets", multiple=True, type=click.Choice(list(PRESETS)))
@click.option("--url", help="The source's address.")
@click.option("--model", help="A judge's model, as its server names it.")
@click.option("--api-key-env", help="The environment variable that holds a judge's key.")
@click.option("--contact", help="Your e-mail address or URL, for the User-Agent.")
@click.option("--config", "path", type=click.Path(path_type=Path), default="config.toml")
@click.option("--db", "database", type=click.Path(path_type=Path), help="The database to name.")
def init(
    presets: tuple[str, ...],
    contact: str | None,
    path: Path,
    database: Path | None,
    **keys: str | None,
) -> None:
    """Write a starter configuration. It never overwrites one.

    \b
    Examples:
      knowitall-daemon init --source site --url https://example.org/ --contact me@example.org
      knowitall-daemon init --source judge --model llama3.1:8b
    """
    entries = _entries(list(dict.fromkeys(presets)), {k: v for k, v in keys.items() if v})
    if set(presets) - {"judge"} and not contact:
        raise UsageError("A network source needs --contact, so that its operators can reach you.")
    text = config.default_text()
    for key, value in {"contact": contact, "database": database and database.resolve()}.items():
        if value:
            line = f"{key} = {_toml(str(value))}".replace("\\", r"\\")
            text = re.sub(rf'^(# )?{key} = "[^"]*"', line, text, count=1, flags=re.MULTILINE)
    for entry in entries:
        text += "\n[[sources]]\n" + "".join(f"{k} = {_toml(v)}\n" for k, v in entry.items())
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise UsageError(f"{path} exists. Edit it, or name a new file with --config.") from error
    click.echo(f"Wrote {path}. Edit it, check it with `doctor`, then run `start`.")
