"""What the page shows of each focus, in one shape for classes, relations and tables."""

from collections.abc import Iterable, Sequence
from itertools import chain

import msgspec

from storage import status
from storage.database import Connection
from storage.focus import answers
from storage.focus.facts import Weight
from storage.focus.predicates import Predicate
from storage.page import changes, texts
from storage.page.passages import Excerpts
from storage.page.texts import Origin
from workers.focus import kinds
from workers.focus.job import State
from workers.settings import Settings

_SHOWN_APART = ("id", "probability", "mentions", "aliases", "status", "document")
_VERDICTS = ("rejected", "accepted")


class Heading(msgspec.Struct, frozen=True):
    """A focus, for the page's menu."""

    name: str
    kind: str
    paused: bool
    candidates: int
    believed: int
    members: int | None
    note: str
    version: str


class Line(msgspec.Struct, frozen=True, array_like=True):
    """One result."""

    id: int
    cells: Sequence[str]
    probability: float | None
    mentions: int
    aliases: Sequence[str]
    verdict: str | None
    status: str | None


class ResultList(msgspec.Struct, frozen=True):
    """All results of a focus, most probable first."""

    version: str
    columns: Sequence[str]
    named: bool  # Answers name a result by its cells, and not by its id.
    lines: Sequence[Line]


class Cited(msgspec.Struct, frozen=True):
    """Sentences, and their documents."""

    passages: Excerpts
    origins: Sequence[Origin]


def headings(db: Connection, chosen: Iterable[Predicate]) -> list[Heading]:
    counts, found = status.progress(db), []
    for one in chosen:
        candidates, believed, _, members = counts.get(one.id, status.ResultCounts())
        sizes, note = (candidates, believed, members), State.of(one).note
        version = changes.version(db, one)
        found.append(Heading(one.name, one.kind, one.paused, *sizes, note, version))
    return found


def listing(db: Connection, predicate: Predicate) -> ResultList:
    kind = kinds.of(predicate)
    own = kind.named_columns(predicate)
    columns = own or [name for name in kind.columns if name not in _SHOWN_APART]
    # A fact's verdict may be on an alias, and is in its row. Any other row's is under its id.
    verdicts = {one.key: _VERDICTS[one.accepted] for one in answers.verdicts(db, predicate)}
    lines = [
        Line(
            row.id,
            [kind.cells(row).get(name, "") if own else getattr(row, name) for name in columns],
            # Rounded down, since 0.8996 is not believed.
            None if row.probability is None else int(row.probability * 1000 + 1e-6) / 1000,
            row.mentions,
            getattr(row, "aliases", ()),
            getattr(row, "verdict", verdicts.get(str(row.id))),
            getattr(row, "status", None),
        )
        for row in kind.rows(db, predicate)
    ]
    return ResultList(changes.version(db, predicate), columns, bool(kind.classes(predicate)), lines)


def reasons(
    db: Connection, predicate: Predicate, settings: Settings, instance: str
) -> list[Weight]:
    """Those that `explain` gives for a result."""
    kind = kinds.of(predicate)
    parts = kind.explain(db, kind.job(predicate, settings), [instance], 1).parts
    return [reason for part in parts for reason in getattr(part, "reasons", ())]


def cited(db: Connection, passages: Excerpts) -> Cited:
    return Cited(passages, texts.origins(db, {one.text_id for one in chain(*passages.values())}))
