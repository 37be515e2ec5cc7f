"""Storing what judges answer. The kind's `settle` then applies it."""

from collections.abc import Iterable

from storage.database import Connection
from storage.focus.answers import Opinion
from storage.focus.predicates import Predicate


def add(db: Connection, predicate: Predicate, new: Iterable[Opinion]) -> None:
    """Store opinions in place of the source's earlier ones. One with no claim is left out."""
    db.executemany(
        """REPLACE INTO opinions SELECT ?1, ?2, ?3, ?4, ?5, ?6
        FROM claims WHERE predicate_id = ?1 AND key = ?3""",
        [(predicate.id, *one) for one in new],
    )
