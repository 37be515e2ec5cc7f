"""Collections that are indexed and parsed whole, once, in a work folder."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from benchmarks.fit import corpora
from storage import database
from storage.focus import parses
from workers.focus.events import parsing, resources, scouting, wordnet
from workers.focus.events.resources import Resources
from workers.focus.events.study import Ground
from workers.language.hub import EncoderFiles
from workers.settings import Parser

_BATCH = 200  # passages


@cache
def found() -> Resources:
    return resources.locate(Parser())


def ground(
    work: Path, name: str, records: Iterable[dict[str, str]], files: EncoderFiles | None
) -> Ground:
    """Some records, with every sentence parsed."""
    index = corpora.indexed(work, name, records)
    waiting = [passage for passage, _ in parses.waiting(index.db, scouting.everything(index))]
    for at in range(0, len(waiting), _BATCH):
        parsed = parsing.parse(work / f"{name}.db", found(), waiting[at : at + _BATCH])
        with database.transaction(index.db):
            parses.add(index.db, parsed)
    return Ground(index, wordnet.load(found().wordnet), files)
