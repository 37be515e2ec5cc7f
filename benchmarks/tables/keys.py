"""The collections that have tables, and how their answer keys judge a cell."""

import json
import lzma
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

COLLECTIONS = ("phee", "casie", "sentivent", "wikievents")  # Each is a domain of its own.
RIGHT = 0.5  # A cell is right if it has so many of its words in common with a filler of the key.
Words = frozenset[str]


@cache
def words(text: str) -> Words:
    """A filler without case, punctuation or an article."""
    found = re.findall(r"[^\W_]+", text.casefold())
    return frozenset(found[1:] if len(found) > 1 and found[0] in ("the", "a", "an") else found)


def overlap(text: str, marked: Iterable[Words]) -> float:
    """The greatest share of words that a cell has in common with one of some fillers."""
    said = words(text)
    return max((len(said & one) / len(said | one) for one in marked if one), default=0)


@dataclass(frozen=True)
class TableKey:
    """One table of a collection. A row has every wording of the fillers of each column."""

    name: str
    seeds: list[str]
    rows: dict[str, list[dict[str, set[Words]]]]  # by document

    def overlap(self, document: str, column: str, text: str) -> float:
        """With the fillers of any row of a document."""
        rows = self.rows.get(document, ())
        return overlap(text, (one for row in rows for one in row.get(column, ())))


def tables(folder: Path) -> Iterator[TableKey]:
    """The tables of one collection."""
    focus = tomllib.loads((folder / "focus.toml").read_text("utf-8"))["events"]
    key = json.loads(lzma.decompress((folder / "key.json.xz").read_bytes()))
    for name, table in key["tables"].items():
        rows = defaultdict(list)
        for row in table["rows"]:
            cells = row["columns"].items()
            rows[row["document"]].append(
                {column: {words(one) for v in values for one in v} for column, values in cells}
            )
        yield TableKey(name, focus[name]["seeds"], dict(rows))
