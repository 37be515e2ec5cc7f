"""Counts of what is done and what is waiting. Each query stays quick on a large database."""

from typing import NamedTuple

from storage.database import Connection
from storage.focus import rules
from storage.focus.claims import BELIEVED

RECENT_MINUTES = 5


class ResultCounts(NamedTuple):
    """How many results a predicate has."""

    candidates: int = 0
    believed: int = 0
    new_per_minute: float = 0.0
    members: int | None = None  # how many are right, by the sum of their probabilities


def progress(db: Connection) -> dict[int, ResultCounts]:
    """The counts of each predicate that has results, by its id."""
    # One pass in table order, asking the slower view only about claims with no evidence of
    # their own, takes a third of the time of counting the view.
    rows = db.execute(
        """SELECT predicate_id, count(*), count(*) FILTER (WHERE probability >= :believed),
            count(*) FILTER (WHERE believed_at >= strftime('%Y-%m-%dT%H:%M:%SZ', 'now', :ago)),
            CAST(round(sum(probability)) AS INTEGER)
        FROM (
            SELECT predicate_id, probability, believed_at FROM claims own NOT INDEXED
            WHERE key = fact_key AND (EXISTS (SELECT 1 FROM extractions WHERE claim_id = own.id)
                OR EXISTS (SELECT 1 FROM spellings CROSS JOIN runs ON runs.id = run
                    WHERE claim_id = own.id AND count > 0 AND live)
                OR EXISTS (SELECT 1 FROM findings WHERE id = own.id))
            UNION ALL SELECT predicate_id, confidence, believed_at FROM triggers WHERE shown)
        GROUP BY predicate_id""",
        {"believed": BELIEVED, "ago": f"-{RECENT_MINUTES} minutes"},
    )
    return {
        id_: ResultCounts(found, believed, new / RECENT_MINUTES, members)
        for id_, found, believed, new, members in rows
    }


def queues(db: Connection) -> dict[str, int]:
    """How many units wait for each worker that comes before the assessor."""
    files, texts = db.execute(
        """SELECT
            (SELECT count(*) FROM files JOIN sources ON name = source
                WHERE active AND version = ''),
            (SELECT count(*) FROM texts WHERE segment_id IS NULL)"""
    ).fetchone()
    searches = sum(map(len, rules.unapplied(db).values()))
    return {"corpus-reader": files, "indexer": texts, "rule-applier": searches}


def documents_by_source(db: Connection) -> dict[str, int]:
    """How many documents each source has given."""
    return dict(db.execute("SELECT source, count(*) FROM documents GROUP BY source"))
