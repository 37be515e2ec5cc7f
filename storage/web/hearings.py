"""What each judge has been told of each focus, what it has proposed, and what that has cost."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from storage.database import Connection

_OWN = "source = ?1 AND predicate_id = ?2"


class Pairing(NamedTuple):
    """A judge and a focus."""

    source: str
    predicate: int


class Proposals(msgspec.Struct, frozen=True):
    """What a model offers for a class, without having seen a document."""

    labels: Sequence[str] = ()
    examples: Sequence[str] = ()


class Hearing(msgspec.Struct, frozen=True):
    """How far it has come. `status` shows this."""

    source: str
    focus: str
    asked: int
    yes: int
    no: int
    unknown: int
    tokens_sent: int
    tokens_received: int
    proposals: Proposals | None


def in_use(db: Connection) -> dict[Pairing, Hearing]:
    """Those whose judge is in use, and whose focus is not dropped."""
    rows = db.execute(
        """SELECT predicate_id, source, p.name AS focus, asked, tokens_sent, tokens_received,
            count(*) FILTER (WHERE accepted) AS yes, count(*) FILTER (WHERE NOT accepted) AS no,
            count(key) - count(accepted) AS unknown, coalesce(proposals, 'null') AS proposals
        FROM hearings JOIN sources s ON s.name = source JOIN predicates p ON p.id = predicate_id
        LEFT JOIN opinions USING (source, predicate_id)
        WHERE s.active AND p.active GROUP BY source, predicate_id"""
    )
    return {
        Pairing(row["source"], row["predicate_id"]): msgspec.convert(
            {**row, "proposals": json.loads(row["proposals"])}, Hearing
        )
        for row in rows
    }


def terms(db: Connection, pairing: Pairing) -> tuple[str, str] | None:
    """The briefing and the settings that a hearing is under, if it has begun."""
    row = db.execute(f"SELECT briefing, settings FROM hearings WHERE {_OWN}", pairing).fetchone()
    return (row["briefing"], row["settings"]) if row else None


def begin(db: Connection, pairing: Pairing, briefing: str, settings: str) -> bool:
    """Begin a hearing, or put it under new terms. Returns whether any answers were dropped.

    Answers about another briefing go, and what got no answer is asked again.
    """
    old = terms(db, pairing)
    db.execute(
        """INSERT INTO hearings (source, predicate_id, briefing, settings)
        SELECT s.name, p.id, ?3, ?4 FROM sources s, predicates p WHERE s.name = ?1 AND p.id = ?2
        ON CONFLICT DO UPDATE SET briefing = ?3, settings = ?4,
            proposals = iif(briefing = ?3, proposals, NULL),
            asked = iif(briefing = ?3, asked, 0)""",
        [*pairing, briefing, settings],
    )
    query = f"DELETE FROM opinions WHERE {_OWN} AND (accepted IS NULL OR ?3)"
    dropped = db.execute(query, [*pairing, not old or old[0] != briefing]).rowcount
    add_asked(db, pairing, -dropped)
    return dropped > 0


def add_asked(db: Connection, pairing: Pairing, questions: int) -> None:
    query = f"UPDATE hearings SET asked = max(asked + ?3, 0) WHERE {_OWN}"
    db.execute(query, [*pairing, questions])


def set_proposals(db: Connection, pairing: Pairing, proposals: Proposals) -> None:
    text = msgspec.json.encode(proposals).decode()
    db.execute(f"UPDATE hearings SET proposals = ?3 WHERE {_OWN}", [*pairing, text])


def add_tokens(db: Connection, pairing: Pairing, sent: int, received: int) -> None:
    db.execute(
        f"""UPDATE hearings SET tokens_sent = tokens_sent + ?3,
        tokens_received = tokens_received + ?4 WHERE {_OWN}""",
        [*pairing, sent, received],
    )
