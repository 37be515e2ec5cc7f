"""Telling cheaply whether a focus's results have changed."""

import xxhash

from storage.database import Connection
from storage.focus.predicates import Predicate
from storage.ingest import documents


def version(db: Connection, predicate: Predicate) -> str:
    """It changes with each answer, assessment, rule's find, remote count and deleted text."""
    sums = db.execute(
        """SELECT count(*), total(probability) FROM claims WHERE predicate_id = ?1
        UNION ALL SELECT count(*), total(confidence) FROM triggers WHERE predicate_id = ?1""",
        [predicate.id],
    )
    size = documents.size(db)
    deleted = size.churn - size.characters
    state = (predicate.id, predicate.revision, predicate.round, predicate.seen, deleted)
    return xxhash.xxh3_64_hexdigest(repr((state, *map(tuple, sums))).encode())
