"""Answers: a person's verdicts, what they were asked, and judges' opinions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storage.database import Connection
from storage.focus.predicates import Predicate


class Verdict(NamedTuple):
    """A person's word on one name."""

    key: str
    text: str
    accepted: bool
    meant: str | None = None  # the key of the same thing's fact, or of the right longer name
    asked: bool = False

    @property
    def teaches(self) -> bool:
        """A wrong boundary does not say that the thing is no member."""
        return self.accepted or self.meant is None


class Opinion(NamedTuple):
    """A judge's answer about one name."""

    source: str
    key: str
    text: str
    model: str
    accepted: bool | None

    @property
    def known(self) -> bool:
        return self.accepted is not None


class Given(NamedTuple):
    """All answers about one focus, the oldest first."""

    verdicts: Sequence[Verdict] = ()
    opinions: Sequence[Opinion] = ()


def verdicts(db: Connection, predicate: Predicate) -> list[Verdict]:
    """The oldest first."""
    rows = db.execute(
        "SELECT key, text, accepted, meant, asked FROM verdicts WHERE predicate = ? ORDER BY rowid",
        [predicate.name],
    )
    return [Verdict(key, text, bool(yes), meant, bool(was)) for key, text, yes, meant, was in rows]


def opinions(db: Connection, predicate: Predicate) -> list[Opinion]:
    """The oldest first."""
    rows = db.execute(
        """SELECT source, key, text, model, accepted FROM opinions
        WHERE predicate_id = ? ORDER BY rowid""",
        [predicate.id],
    )
    return [Opinion._make([*row, None if yes is None else bool(yes)]) for *row, yes in rows]


def given(db: Connection, predicate: Predicate) -> Given:
    return Given(verdicts(db, predicate), opinions(db, predicate))


def heard(db: Connection, predicate: Predicate) -> int:
    """How many usable answers judges have given."""
    query = "SELECT count(accepted) FROM opinions WHERE predicate_id = ?"
    return int(db.execute(query, [predicate.id]).fetchone()[0])


def fact_keys(db: Connection, predicate: Predicate) -> dict[str, str]:
    """The key of its fact, for each alias."""
    query = "SELECT key, fact_key FROM claims WHERE predicate_id = ? AND key != fact_key"
    return dict(db.execute(query, [predicate.id]))


def _revise(db: Connection, predicate: Predicate) -> None:
    db.execute("UPDATE predicates SET revision = revision + 1 WHERE id = ?", [predicate.id])


def add_verdicts(db: Connection, predicate: Predicate, new: Sequence[Verdict]) -> None:
    """Record verdicts, and have the predicate trained again. Its kind's `settle` applies them."""
    db.executemany(
        """REPLACE INTO verdicts (predicate, key, text, accepted, meant, asked)
        VALUES (?2, ?3, ?4, ?5, ?6, ?7 OR EXISTS (
            SELECT 1 FROM claims WHERE predicate_id = ?1 AND key = ?3 AND asked))""",
        [(predicate.id, predicate.name, *one) for one in new],
    )
    _revise(db, predicate)


def withdraw(db: Connection, predicate: Predicate, key: str) -> bool:
    """Delete a verdict, and say whether there was one. Its kind's `settle` undoes what it did."""
    _revise(db, predicate)
    query = "DELETE FROM verdicts WHERE predicate = ? AND key = ?"
    return bool(db.execute(query, [predicate.name, key]).rowcount)


def note_asked(db: Connection, predicate: Predicate, keys: Iterable[str]) -> None:
    """Record that these were put to a person."""
    query = "UPDATE claims SET asked = 1 WHERE predicate_id = ? AND key = ? AND NOT asked"
    db.executemany(query, [(predicate.id, key) for key in keys])
