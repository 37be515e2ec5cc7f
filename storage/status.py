"""Counts of what is done and what is waiting. Each query stays quick on a large database."""

from typing import Any

from storage import rules
from storage.claims import BELIEVED
from storage.database import Connection
from storage.focus import Predicate

RECENT_MINUTES = 5


def progress(db: Connection, predicate: Predicate) -> dict[str, Any]:
    """A predicate's candidates and believed results, and how fast those are coming."""
    rows = "findings WHERE predicate = :name"
    if predicate.kind == "event":
        rows = "(SELECT *, confidence AS probability FROM triggers) WHERE predicate_id = :id"
    row = db.execute(
        f"""SELECT count(*) AS candidates,
            count(*) FILTER (WHERE probability >= :believed) AS believed,
            count(*) FILTER (WHERE believed_at >= strftime('%Y-%m-%dT%H:%M:%SZ', 'now', :ago))
                / :minutes AS new_per_minute
        FROM {rows}""",
        {
            "id": predicate.id,
            "name": predicate.name,
            "believed": BELIEVED,
            "ago": f"-{RECENT_MINUTES} minutes",
            "minutes": float(RECENT_MINUTES),
        },
    )
    return dict(row.fetchone())


def queues(db: Connection) -> dict[str, int]:
    """How many units wait for each worker on stored documents."""
    files, texts, classes = db.execute(
        """SELECT
            (SELECT count(*) FROM files JOIN sources ON name = source
                WHERE active AND version = ''),
            (SELECT count(*) FROM texts WHERE segment_id IS NULL),
            (SELECT count(*) FROM predicates p, corpus
                WHERE kind != 'event' AND active AND NOT paused
                AND name NOT IN (SELECT key FROM failures WHERE kind = 'assess')
                AND (json_extract(state, '$.seen.churn') IS NOT churn
                    OR json_extract(state, '$.seen.asked[0]') IS NOT revision))"""
    ).fetchone()
    searches = sum(map(len, rules.unapplied(db).values()))
    return {"corpus-reader": files, "indexer": texts, "rule-applier": searches, "assessor": classes}


def documents_by_source(db: Connection) -> dict[str, int]:
    """How many documents each source has given."""
    return dict(db.execute("SELECT source, count(*) FROM documents GROUP BY source"))
