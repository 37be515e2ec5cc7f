"""Reading facts of classes and relations."""

import json
import sqlite3
from typing import NamedTuple, TypeVar

import msgspec

from storage.database import Connection
from storage.focus.claims import Evidence
from storage.focus.predicates import Predicate
from storage.focus.quotes import Quote


class Fact(msgspec.Struct, frozen=True):
    """A row of the view `facts`."""

    class_: str = msgspec.field(name="class")
    instance: str
    probability: float | None
    mentions: int
    believed_at: str | None
    aliases: list[str]
    verdict: str | None
    id: int

    @property
    def name(self) -> str:
        return self.instance

    @property
    def remarks(self) -> list[str]:
        return [*filter(None, [self.verdict]), *self.aliases]


class Pair(msgspec.Struct, frozen=True):
    """A row of the view `relations`."""

    relation: str
    subject: str
    object: str
    probability: float | None
    mentions: int
    believed_at: str | None
    verdict: str | None
    id: int

    @property
    def name(self) -> str:
        return f"{self.subject} / {self.object}"

    @property
    def remarks(self) -> list[str]:
        return list(filter(None, [self.verdict]))


class Weight(msgspec.Struct, frozen=True):
    """A stored reason: some evidence in words, and the log-odds that it adds."""

    text: str
    weight: float


class Finding(msgspec.Struct, frozen=True):
    """A fact or a pair, with the reasons for its score."""

    id: int
    predicate: str
    kind: str
    key: str
    subject: str
    object: str | None
    probability: float | None
    believed_at: str | None
    mentions: int
    aliases: list[str]
    verdict: str | None
    log_odds: float | None
    reasons: list[Weight]

    @property
    def name(self) -> str:
        return " / ".join(filter(None, [self.subject, self.object]))


class Assessed(NamedTuple):
    """A fact with its local log-odds, and a person's verdict if it has one."""

    key: str
    names: tuple[str, ...]
    quoted: bool
    local: float
    verdict: bool | None


R = TypeVar("R", Fact, Pair)
_RELATED_CLASSES = 4  # to take negative seeds from, as in the paper's focus of five
_VIEWS = {Fact: "facts", Pair: "relations"}


def hits(db: Connection, predicate: Predicate) -> list[Evidence]:
    """What a class's generic rules found, in the same order however read."""
    rows = db.execute(
        """SELECT c.key, e.spelling, r.text, s.text_id, s.start, s.text, e.kind, e.alias
        FROM claims c JOIN extractions e ON e.claim_id = c.id JOIN rules r ON r.id = e.rule_id
        JOIN sentences s ON s.id = e.sentence_id JOIN texts t ON t.id = s.text_id
        WHERE c.predicate_id = ? AND e.round IS NULL
        ORDER BY c.key, t.digest, s.start, r.text""",
        [predicate.id],
    )
    return [Evidence(*row) for row in rows]


def spellings(db: Connection, predicate: Predicate) -> list[tuple[str, str, str, str, float]]:
    """Key, name, spelling, kind and probability, for each spelling of each assessed fact."""
    rows = db.execute(
        """SELECT f.key, f.subject, e.spelling, e.kind, f.probability FROM claims f
        JOIN claims c ON c.predicate_id = f.predicate_id AND c.fact_key = f.key
        JOIN extractions e ON e.claim_id = c.id
        WHERE f.predicate_id = ?1 AND f.probability IS NOT NULL
        UNION SELECT f.key, f.subject, n.spelling, n.kind, f.probability FROM claims f
        CROSS JOIN namings n ON n.predicate_id = f.predicate_id AND n.fact_key = f.key
        WHERE f.predicate_id = ?1 AND f.probability IS NOT NULL ORDER BY 1, 3, 4""",
        [predicate.id],
    )
    return [tuple(row) for row in rows]


def ranked(
    db: Connection,
    predicate: Predicate,
    shape: type[R],
    least: float = 0,
    since: str | None = None,
    limit: int | None = None,
) -> list[R]:
    """Rows of the `facts` or `relations` view, most probable first."""
    rows = db.execute(
        f"""SELECT * FROM {_VIEWS[shape]} WHERE id IN (
            SELECT id FROM findings WHERE predicate = :name AND coalesce(probability, 0) >= :least
            AND (:since IS NULL OR believed_at >= :since)
            ORDER BY probability DESC, key LIMIT :limit)
        ORDER BY probability DESC, 2, 3""",
        {"name": predicate.name, "least": least, "since": since, "limit": limit or -1},
    )
    return [_shaped(row, shape) for row in rows]


def _shaped(row: sqlite3.Row, shape: type[R]) -> R:
    columns = shape.__struct_encode_fields__
    return shape(*(json.loads(row[name]) if name == "aliases" else row[name] for name in columns))


def row(db: Connection, shape: type[R], fact_id: int) -> R:
    """One row of the `facts` or `relations` view."""
    found = db.execute(f"SELECT * FROM {_VIEWS[shape]} WHERE id = ?", [fact_id])
    return _shaped(found.fetchone(), shape)


def find(db: Connection, predicate: Predicate, key: str) -> Finding | None:
    """The fact that a key or an alias's key stands for, with the reasons for its score."""
    row = db.execute(
        """SELECT f.*, c.local + c.remote + c.taught AS log_odds,
            c.reasons, c.remote_reasons, c.taught, c.opinion_reasons
        FROM findings f JOIN claims c USING (id) WHERE f.predicate = ?1 AND f.key = (
            SELECT fact_key FROM claims WHERE predicate_id = ?2 AND key = ?3)""",
        [predicate.name, predicate.id, key],
    ).fetchone()
    if row is None:
        return None
    lists = {"aliases": json.loads(row["aliases"]), "reasons": _weights(*row[-4:])}
    return msgspec.convert({**row, **lists}, Finding)


def _weights(
    local: str | None, remote: str | None, taught: float, said: str | None
) -> list[Weight]:
    own, counts, opinions = (
        msgspec.json.decode(text or "[]", type=list[Weight]) for text in (local, remote, said)
    )
    others = round(taught - sum(one.weight for one in opinions), 2)
    return [*own, *counts, *[Weight("answers about other facts", others)] * bool(others), *opinions]


def taught(db: Connection, predicate: Predicate) -> dict[str, float]:
    """What answers add to each claim's log-odds, by key, where they add anything."""
    query = "SELECT key, taught FROM claims WHERE predicate_id = ? AND taught != 0"
    return dict(db.execute(query, [predicate.id]))


def reasons(db: Connection, predicate: Predicate) -> dict[int, list[Weight]]:
    """The reasons for each fact's score, by the fact's id."""
    rows = db.execute(
        """SELECT id, reasons, remote_reasons, taught, opinion_reasons
        FROM claims WHERE predicate_id = ?""",
        [predicate.id],
    )
    return {id_: _weights(*columns) for id_, *columns in rows}


def support(db: Connection, fact_id: int, limit: int | None = None) -> list[Quote]:
    """A fact's evidence, that of generic rules first."""
    rows = db.execute(
        """SELECT document, title, url, page, sentence, rule, spelling FROM support
        WHERE fact_id = ? ORDER BY learned, document, start, rule LIMIT ?""",
        [fact_id, limit or -1],
    )
    return [Quote(*row) for row in rows]


def log_odds(db: Connection, predicate: Predicate) -> dict[str, float]:
    """The stored local score of each assessed claim, by key."""
    rows = db.execute(
        "SELECT key, local FROM claims WHERE predicate_id = ? AND local IS NOT NULL", [predicate.id]
    )
    return dict(rows)


def keys(db: Connection, predicate: Predicate) -> dict[str, str]:
    """The name of each claim, by key."""
    rows = db.execute(
        "SELECT key, subject || coalesce(' / ' || object, '') FROM claims WHERE predicate_id = ?",
        [predicate.id],
    )
    return dict(rows)


def believed(db: Connection, predicate: Predicate) -> list[str]:
    """The keys of the believed facts."""
    query = "SELECT key FROM findings WHERE predicate = ? AND believed_at IS NOT NULL ORDER BY key"
    return [key for (key,) in db.execute(query, [predicate.name])]


def probabilities(db: Connection, predicate: Predicate) -> list[tuple[float, tuple[str, ...]]]:
    """The probability and the one or two names of each assessed fact."""
    rows = db.execute(
        "SELECT probability, subject, object FROM findings"
        " WHERE predicate = ? AND probability IS NOT NULL ORDER BY key",
        [predicate.name],
    )
    return [(probability, tuple(filter(None, names))) for probability, *names in rows]


def assessed(db: Connection, predicate: Predicate) -> list[Assessed]:
    """Every fact that the stored documents have been weighed for."""
    rows = db.execute(
        """SELECT c.key, subject, object, local, v.accepted, coalesce(
            (SELECT avg(kind = 'title') FROM extractions WHERE claim_id = c.id),
            (SELECT total(count * (kind = 'title')) / sum(count) FROM namings n
                WHERE n.predicate_id = c.predicate_id AND n.fact_key = c.key)) > 0.5
        FROM claims c LEFT JOIN verdicts v ON v.predicate = ? AND v.key = c.key
        WHERE predicate_id = ? AND c.key = fact_key AND local IS NOT NULL ORDER BY c.key""",
        [predicate.name, predicate.id],
    )
    return [
        Assessed(key, (a, b) if b else (a,), bool(quoted), local, None if v is None else bool(v))
        for key, a, b, local, v, quoted in rows
    ]


def remote_log_odds(db: Connection, predicate: Predicate) -> dict[str, float]:
    """What counts from a network source add, for each fact that has any."""
    rows = db.execute(
        "SELECT key, remote FROM claims WHERE predicate_id = ? AND remote != 0", [predicate.id]
    )
    return dict(rows)


def related_classes(db: Connection, predicate: Predicate) -> list[str]:
    """The other classes in focus, those that share most candidates with this one first."""
    rows = db.execute(
        """SELECT p.name FROM predicates p WHERE p.kind = 'class' AND p.active AND p.id != ?1
        ORDER BY (
            SELECT count(*) FROM claims a
            JOIN claims b ON b.predicate_id = p.id AND b.key = a.key
            WHERE a.predicate_id = ?1 AND NOT EXISTS (
                SELECT 1 FROM extractions WHERE claim_id IN (a.id, b.id) AND round IS NOT NULL)
            AND EXISTS (SELECT 1 FROM extractions WHERE claim_id = a.id)
            AND EXISTS (SELECT 1 FROM extractions WHERE claim_id = b.id)
        ) DESC, p.name LIMIT ?2""",
        [predicate.id, _RELATED_CLASSES],
    )
    return [name for (name,) in rows]
