"""What facts are like, and what answers add to their scores."""

from collections.abc import Sequence
from typing import NamedTuple

from storage.database import Connection
from storage.focus import claims
from storage.focus.claims import Reason
from storage.focus.predicates import Predicate


class Scored(NamedTuple):
    """An assessed fact."""

    id: int
    key: str
    name: str
    mentions: int
    log_odds: float  # without any answer
    taught: float  # what answers add to that
    traits: bytes  # empty if its method gave none


class Taught(NamedTuple):
    """The log-odds that answers add to a fact, and the part that is opinions of the fact itself."""

    id: int
    log_odds: float
    opinions: Sequence[Reason]


def scored(db: Connection, predicate: Predicate) -> list[Scored]:
    """Every assessed fact."""
    rows = db.execute(
        """SELECT id, f.key, f.subject || coalesce(' / ' || f.object, ''), mentions,
            local + remote, taught, coalesce(traits, x'')
        FROM findings f JOIN claims c USING (id) LEFT JOIN traits ON claim_id = id
        WHERE predicate = ? AND local IS NOT NULL ORDER BY f.key""",
        [predicate.name],
    )
    return [Scored(*row) for row in rows]


def set_taught(db: Connection, predicate: Predicate, taught: Sequence[Taught]) -> None:
    """Replace all that answers add. `claims.settle` then updates the probabilities."""
    db.execute(
        """UPDATE claims SET taught = 0, opinion_reasons = NULL
        WHERE predicate_id = ? AND (taught != 0 OR opinion_reasons IS NOT NULL)""",
        [predicate.id],
    )
    db.executemany(
        "UPDATE claims SET taught = ?, opinion_reasons = ? WHERE id = ?",
        [(odds, claims.dump(reasons) if reasons else None, id_) for id_, odds, reasons in taught],
    )
