"""The notation of example sentences: "[buyer: Acme] agreed to [acquire] [target/Company: Zeta]"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MAX_COLUMNS = 12
_BRACKETS = re.compile(r"\[([^][]*)\]")
_COLUMN = re.compile(r"\s*(\w[\w -]{0,39}?)\s*(?:/\s*([^:]+?)\s*)?:\s*(\S.*?)\s*", re.DOTALL)
_HOW = 'Write a column as "[buyer: Acme]", and the word for the event as "[bought]".'


class Piece(NamedTuple):
    """A stretch of an example: plain words, the marked trigger, or a column's filler."""

    text: str
    column: str = ""
    held_to: str = ""  # the class whose members alone may fill the column
    marked: bool = False


def pieces(seed: str) -> list[Piece]:
    """An example in order. Raises a ValueError if its brackets cannot be read."""
    found = []
    for number, text in enumerate(_BRACKETS.split(seed)):
        if number % 2 == 0:
            if re.search(r"\[[^]]*:|:[^[]*\]", text):
                raise ValueError(f"the seed {seed[:60]!r} has a bracket with no partner. {_HOW}")
            found.append(Piece(text))
        elif match := _COLUMN.fullmatch(text):
            found.append(Piece(match[3], match[1], match[2] or ""))
        elif ":" in text:
            raise ValueError(f"a seed has [{text[:60]}], which lacks a name or a filler. {_HOW}")
        else:
            found.append(Piece(text.strip(), marked=bool(text.strip())))
    return found


def has_columns(seed: str) -> bool:
    return any(piece.column for piece in pieces(seed))


def columns(seeds: Sequence[str]) -> dict[str, str]:
    """The columns that seeds name, in order, each with the class that it is held to, if any."""
    found: dict[str, str] = {}
    for piece in (piece for seed in seeds for piece in pieces(seed) if piece.column):
        name, held_to = piece.column, found.get(piece.column) or piece.held_to
        if twin := next((one for one in found if one != name and one.lower() == name.lower()), ""):
            raise ValueError(f"the columns {twin!r} and {name!r} differ only in case: keep one")
        if piece.held_to and piece.held_to.lower() != held_to.lower():
            raise ValueError(f"the column {name!r} is held to both {held_to} and {piece.held_to}")
        found[name] = held_to
    if len(found) > MAX_COLUMNS:
        raise ValueError(f"a table may have {MAX_COLUMNS} columns, not {len(found)}")
    return found
