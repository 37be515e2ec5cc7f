"""Printing results, so that text from documents cannot steer the terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

import click
import msgspec

_WIDEST = 48  # A longer cell pushes the rest of its own row aside.
_NUMBER = re.compile(r"[-+]?[\d,.]*")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: object) -> str:
    """Text on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda m: " " if m[0] in "\t\n\r" else ascii(m[0])[1:-1], str(text))


def first_few(names: Iterable[str], characters: int) -> str:
    """As many distinct names as fit into so many characters, and at least one."""
    line = ""
    for name in dict.fromkeys(names):
        if line and len(line) + len(name) + 2 > characters:
            break
        line += f", {name}" if line else name
    return line


def print_json(value: object) -> None:
    """Print a result for scripts."""
    click.echo(json.dumps(msgspec.to_builtins(value)))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return inert(", ".join(map(str, value)))
    return "" if value is None else inert(value)


def table_lines(rows: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> list[str]:
    """Rows under their column names, all columns by default. A row is never wrapped or cut."""
    from rich.cells import cell_len  # Wide letters take two columns, and accents none.

    if not rows:
        return []
    lines = [""] * (len(rows) + 1)
    for name in columns or rows[0]:
        cells = [name, *(_cell(row[name]) for row in rows)]
        width = min(max(map(cell_len, cells)), _WIDEST)
        numeric = all(map(_NUMBER.fullmatch, cells[1:]))
        for number, cell in enumerate(cells):
            padding = " " * (width - cell_len(cell))
            lines[number] += (padding + cell if numeric else cell + padding) + "  "
    return [line.rstrip() for line in lines]


def print_table(rows: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    if rows:
        click.echo("\n".join(table_lines(rows, columns)))
