"""What the assessor of relations reads, beyond what classes share with it."""

import json
from collections.abc import Collection, Iterator

from storage.database import Connection
from storage.focus.predicates import Predicate


def titles(db: Connection) -> dict[int, str]:
    """The title of each text that has one, by text id."""
    rows = db.execute("SELECT text_id, min(title) FROM documents WHERE title != '' GROUP BY 1")
    return dict(rows)


def namings(db: Connection, class_: Predicate) -> list[tuple[int, int, str]]:
    """The run and number of each spelling in a class's places, with its fact's key."""
    rows = db.execute(
        "SELECT run, number, fact_key FROM namings WHERE predicate_id = ?", [class_.id]
    )
    return list(map(tuple, rows))


def places(
    db: Connection, class_: Predicate, only: Collection[int] | None
) -> Iterator[tuple[int, int, str]]:
    """The run, text id and packed places of each text in which a class occurs, or of some."""
    yield from db.execute(
        """SELECT run, text_id, found FROM runs r CROSS JOIN places ON run = r.id
        WHERE predicate_id = ?1 AND live
        AND (?2 IS NULL OR text_id IN (SELECT value FROM json_each(?2)))""",
        [class_.id, None if only is None else json.dumps(list(only))],
    )


def texts_of(db: Connection, relation: Predicate, keys: Collection[str]) -> set[int]:
    """The ids of the texts that hold the stored evidence for some pairs."""
    rows = db.execute(
        """SELECT DISTINCT s.text_id FROM json_each(?2)
        CROSS JOIN claims c ON c.predicate_id = ?1 AND c.key = value
        CROSS JOIN extractions e ON e.claim_id = c.id
        CROSS JOIN sentences s ON s.id = e.sentence_id""",
        [relation.id, json.dumps(list(keys))],
    )
    return {text_id for (text_id,) in rows}


def beliefs(db: Connection, class_: Predicate) -> dict[str, float]:
    """The probability of each of a class's facts, by its own key and by those of its aliases."""
    rows = db.execute(
        """SELECT c.key, f.probability FROM claims c
        JOIN claims f ON f.predicate_id = c.predicate_id AND f.key = c.fact_key
        WHERE c.predicate_id = ? AND f.probability IS NOT NULL""",
        [class_.id],
    )
    return dict(rows)
