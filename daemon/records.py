"""Results as flat records, with the user's own columns and the kept fields of their documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from storage.database import Connection
from storage.focus import kept
from storage.focus.events import Merged
from storage.focus.occurrences import Occurrence
from storage.focus.predicates import Predicate
from storage.focus.quotes import Quote
from storage.focus.tables import apart
from storage.ingest import documents
from workers.focus import kinds
from workers.focus.kind import Row

Record = Mapping[str, object]


class Listing(NamedTuple):
    """Records, and the headings that a spreadsheet gives them."""

    headings: Sequence[str]
    records: Iterable[Record]


class _Layout:
    """The user's columns come first and keep their names. Any other gives way with a prefix."""

    def __init__(self, named: Sequence[str], own: Sequence[str], fields: Sequence[str]) -> None:
        self._named = named
        self._own = {name: apart(name, named, "row") for name in own}
        self.headings = [*named, *self._own.values()]
        self._fields: dict[str, str] = {}
        for name in fields:
            self._fields[name] = apart(name, [*self.headings, "evidence"], "field")
            self.headings.append(self._fields[name])

    def record(self, row: object, cells: Mapping[str, str], fields: Record) -> dict[str, object]:
        built = msgspec.to_builtins(row)
        return {
            **{name: cells.get(name) for name in self._named},
            **{self._own[name]: value for name, value in built.items() if name in self._own},
            **{heading: fields.get(name) for name, heading in self._fields.items()},
        }


def _fields(db: Connection, names: Sequence[str], place: Quote | Occurrence) -> Record:
    return kept.fields(db, place.document, place.sentence) if names else {}


def of_rows(db: Connection, predicate: Predicate, rows: Sequence[Row]) -> Listing:
    """A record for each result. One that stands in a single document has its kept fields."""
    kind = kinds.of(predicate)
    own = kind.row_type.__struct_encode_fields__
    names = documents.field_names(db) if "document" in own else []
    named = kind.named_columns(predicate)
    layout = _Layout(named, own, names)
    quotes = kind.quotes(db, rows, 1) if names else {}

    def record(row: Row) -> Record:
        fields = _fields(db, names, quotes[row.id][0]) if names else {}
        return layout.record(row, kind.cells(row) if named else {}, fields)

    return Listing(layout.headings, map(record, rows))


def with_evidence(db: Connection, predicate: Predicate, rows: Sequence[Row]) -> Listing:
    """The same, each with a list of its sentences under "evidence"."""
    kind, names = kinds.of(predicate), documents.field_names(db)
    if (evidence := kind.evidence(db, rows)) is None:
        return of_rows(db, predicate, rows)
    own = [*kind.row_type.__struct_encode_fields__, *Quote.__struct_fields__]
    layout = _Layout((), own, names)
    records = (
        msgspec.to_builtins(row)
        | {"evidence": [layout.record(one, {}, _fields(db, names, one)) for one in quotes]}
        for row, quotes in zip(rows, evidence, strict=True)
    )
    return Listing(layout.headings, records)


def of_occurrences(db: Connection, found: Iterator[Occurrence]) -> Listing:
    names = documents.field_names(db)
    layout = _Layout((), Occurrence.__struct_encode_fields__, names)
    records = (layout.record(one, {}, _fields(db, names, one)) for one in found)
    return Listing(layout.headings, records)


def of_merged(db: Connection, predicate: Predicate, found: Sequence[Merged]) -> Listing:
    """A record for each event. A kept field lists its values in all the event's reports."""
    kind, names = kinds.of(predicate), documents.field_names(db)
    roles = kind.named_columns(predicate) or sorted({c for one in found for c in one.columns})
    own = [name for name in Merged.__struct_fields__ if name not in ("columns", "sources")]
    layout = _Layout(roles, own, names)

    def record(one: Merged) -> Record:
        every = [kept.fields(db, *source) for source in one.sources] if names else []
        fields = {name: sorted({f[name] for f in every if name in f}) for name in names}
        return layout.record(one, one.columns, fields)

    return Listing(layout.headings, map(record, found))
