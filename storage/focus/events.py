"""Event rows and the patterns behind them."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec
import xxhash

from storage.database import Connection
from storage.focus.claims import BELIEVED
from storage.focus.predicates import Predicate
from storage.ingest import documents

Status = Literal["actual", "planned", "denied", "general"]


class Trigger(NamedTuple):
    """One mention of an event."""

    id: int
    text_id: int
    sentence_start: int
    sentence: str
    word: str
    start: int
    pattern: str
    prior: float  # its probability before any verdict
    arguments: str  # JSON: [[role, text, type, start]], and in a table each one's probability
    patterns: str  # JSON: all that match it
    reasons: str  # JSON: [[text, log-odds]], if it has others than its pattern's
    status: Status
    merged_id: int


_CHANGING = Trigger._fields[Trigger._fields.index("pattern") :]


class Standing(NamedTuple):
    """What verdicts need to know of a trigger, and what they decide."""

    id: int
    pattern: str
    patterns: str
    prior: float
    confidence: float
    shown: bool


class Pattern(NamedTuple):
    """A row of `event_patterns`."""

    pattern: str
    confidence: float
    iteration: int | None
    matches: int
    reasons: str
    example_text: int
    example_start: int
    example_end: int
    vector: bytes = b""


class Participant(msgspec.Struct, frozen=True):
    """Who or what fills one role of an event."""

    role: str
    text: str
    type: str

    def __str__(self) -> str:
        return f"{self.role}: {self.text}"


class Event(msgspec.Struct, frozen=True):
    """A row of the view `events`, with its arguments."""

    id: int
    event: str
    document: str
    sentence: str
    word: str
    word_start: int
    word_end: int
    pattern: str
    confidence: float
    probability: float
    believed_at: str | None
    url: str | None
    title: str
    page: int | None
    status: Status | None
    merged_id: int
    arguments: list[Participant]

    @property
    def name(self) -> str:
        return self.word

    @property
    def mentions(self) -> int:
        return 1

    @property
    def remarks(self) -> list[str]:
        unusual = [self.status] if self.status and self.status != "actual" else []
        return [*unusual, *map(str, self.arguments)]

    @property
    def participants(self) -> str:
        return "; ".join(map(str, self.arguments))

    @property
    def cells(self) -> dict[str, str]:
        """The text in each role."""
        roles = {one.role: None for one in self.arguments}
        return {role: "; ".join(a.text for a in self.arguments if a.role == role) for role in roles}


class Merged(msgspec.Struct, frozen=True):
    """A row of the view `merged_events`."""

    id: int
    event: str
    probability: float
    status: Status | None
    reports: int
    documents: list[str]
    sources: list[tuple[str, str]]  # each report's document and sentence
    columns: dict[str, str]


def identifier(predicate: Predicate, digest: bytes, start: int) -> int:
    """The same id in every run and database. A spreadsheet keeps its 15 digits exactly."""
    return xxhash.xxh3_64_intdigest(f"{predicate.name} {start} ".encode() + digest) % 10**15


def versions(db: Connection, predicate: Predicate) -> dict[int, tuple[object, ...]]:
    """What can change in each stored trigger, by id: its fields from `pattern` on."""
    query = f"SELECT id, {', '.join(_CHANGING)} FROM triggers WHERE predicate_id = ?"
    return {row[0]: tuple(row[1:]) for row in db.execute(query, [predicate.id])}


def version(trigger: Trigger) -> tuple[object, ...]:
    return trigger[-len(_CHANGING) :]


def put(db: Connection, predicate: Predicate, triggers: Iterable[Trigger]) -> None:
    """Add or update triggers, unless their text is gone. New ones are hidden until `settle`."""
    names, values = ", ".join(_CHANGING), ", ".join(f":{name}" for name in _CHANGING)
    for one in triggers:
        if sentence := documents.add_sentence(db, one.text_id, one.sentence_start, one.sentence):
            db.execute(
                f"""INSERT INTO triggers
                    (id, predicate_id, sentence_id, word, start, confidence, shown, {names})
                VALUES (:id, :predicate, :sentence, :word, :start, :prior, 0, {values})
                ON CONFLICT DO UPDATE SET ({names}) = ({values})""",
                one._asdict() | {"predicate": predicate.id, "sentence": sentence},
            )


def standings(db: Connection, predicate: Predicate) -> list[Standing]:
    """Every trigger, shown or not."""
    query = f"SELECT {', '.join(Standing._fields)} FROM triggers WHERE predicate_id = ?"
    return [Standing(*row) for row in db.execute(query, [predicate.id])]


def settle(db: Connection, decided: Iterable[Standing]) -> None:
    """Store what verdicts have made of some triggers."""
    db.executemany(
        f"""UPDATE triggers SET confidence = ?2, shown = ?3, believed_at = iif(
            ?3 AND ?2 >= {BELIEVED}, coalesce(believed_at, strftime('%Y-%m-%dT%H:%M:%SZ')), NULL)
        WHERE id = ?1""",
        [(one.id, one.confidence, one.shown) for one in decided],
    )


def judgement(db: Connection, predicate: Predicate, trigger_id: int) -> tuple[float, str] | None:
    """A trigger's prior and its reasons, if there is such a trigger."""
    query = "SELECT prior, reasons FROM triggers WHERE id = ? AND predicate_id = ?"
    row = db.execute(query, [trigger_id, predicate.id]).fetchone()
    return (row[0], row[1]) if row else None


def delete(db: Connection, ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM triggers WHERE id = ?", [(one,) for one in ids])


def set_patterns(db: Connection, predicate: Predicate, patterns: Sequence[Pattern]) -> None:
    """Replace an event's patterns."""
    db.execute("DELETE FROM event_patterns WHERE predicate_id = ?", [predicate.id])
    db.executemany(
        "INSERT INTO event_patterns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(predicate.id, *pattern) for pattern in patterns],
    )


def patterns(db: Connection, predicate: Predicate) -> list[Pattern]:
    """An event's patterns: the accepted ones in order, then the others, most confident first."""
    rows = db.execute(
        """SELECT * FROM event_patterns WHERE predicate_id = ?
        ORDER BY iteration NULLS LAST, confidence DESC, pattern""",
        [predicate.id],
    )
    return [Pattern(*row[1:]) for row in rows]


def example(db: Connection, pattern: Pattern) -> str:
    """A sentence that a pattern matches, or nothing if its document is gone."""
    text = documents.text(db, pattern.example_text) or ""
    return text[pattern.example_start : pattern.example_end]


def ranked(
    db: Connection,
    predicate: Predicate,
    least: float = 0,
    since: str | None = None,
    limit: int | None = None,
    *,
    pattern: str | None = None,
    only: int | None = None,
) -> list[Event]:
    """Rows of the `events` view, most confident first, each with its arguments."""
    wanted = {"confidence >=": least, "believed_at >=": since, "pattern =": pattern, "id =": only}
    given = {test: value for test, value in wanted.items() if value is not None}
    rows = db.execute(
        f"""SELECT *, (SELECT arguments FROM triggers WHERE id = e.id) AS arguments FROM events e
        WHERE event = ? {"".join(f"AND {test} ? " for test in given)}
        ORDER BY confidence DESC, document, word_start LIMIT ?""",
        [predicate.name, *given.values(), limit or -1],
    )
    return [
        msgspec.convert({**row, "arguments": [Participant(*one[:3]) for one in arguments]}, Event)
        for row in rows
        for arguments in [json.loads(row["arguments"])]
    ]


def merged(db: Connection, predicate: Predicate, least: float) -> list[Merged]:
    """Rows of the `merged_events` view, the likeliest first."""
    rows = db.execute(
        """SELECT * FROM merged_events WHERE event = ? AND probability >= ?
        ORDER BY probability DESC, id""",
        [predicate.name, least],
    )
    packed = ("documents", "sources", "columns")
    return [msgspec.convert({**r, **{k: json.loads(r[k]) for k in packed}}, Merged) for r in rows]
