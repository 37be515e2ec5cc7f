"""The rules of each predicate, and where the generic ones have been applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from storage.database import Connection
from storage.focus import predicates


@dataclass(frozen=True)
class StoredRule:
    """A rule as users see it, and the phrase that network sources are asked for."""

    text: str
    query: str | None = None
    weight: float | None = None


def of(db: Connection, predicate_id: int, *, learned: bool) -> list[StoredRule]:
    """A predicate's generic or learned rules, best first."""
    rows = db.execute(
        "SELECT text, query, weight FROM rules WHERE predicate_id = ? AND learned = ?"
        " ORDER BY weight DESC, id",
        [predicate_id, learned],
    )
    return [StoredRule(*row) for row in rows]


def ids(db: Connection, predicate_id: int) -> dict[str, int]:
    """The id of each of a predicate's rules, by its text."""
    return dict(db.execute("SELECT text, id FROM rules WHERE predicate_id = ?", [predicate_id]))


def add(db: Connection, predicate_id: int, rules: Sequence[StoredRule], *, learned: bool) -> None:
    """Add or update rules. A generic rule wins over a learned one of the same text."""
    db.executemany(
        """INSERT INTO rules (predicate_id, text, query, weight, learned) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET query = excluded.query, weight = excluded.weight,
            learned = excluded.learned WHERE learned >= excluded.learned""",
        [(predicate_id, rule.text, rule.query, rule.weight, learned) for rule in rules],
    )


def replace(
    db: Connection, predicate_id: int, rules: Sequence[StoredRule], *, learned: bool
) -> None:
    """Make these the predicate's generic or learned rules. A dropped rule's evidence goes too."""
    old = {rule.text for rule in of(db, predicate_id, learned=learned)}
    new = {rule.text for rule in rules}
    add(db, predicate_id, rules, learned=learned)
    db.executemany(
        "DELETE FROM rules WHERE predicate_id = ? AND text = ?",
        [(predicate_id, text) for text in old - new],
    )
    if new != old and not learned:
        db.execute("DELETE FROM applied WHERE predicate_id = ?", [predicate_id])


def unapplied(db: Connection) -> dict[int, list[predicates.Predicate]]:
    """For each segment, the running classes whose rules have yet to search it."""
    classes = {predicate.id: predicate for predicate in predicates.running(db, "class")}
    work: dict[int, list[predicates.Predicate]] = {}
    for segment_id, predicate_id in db.execute(
        """SELECT s.id, p.id FROM segments s, predicates p
        WHERE NOT EXISTS (SELECT 1 FROM applied WHERE segment_id = s.id AND predicate_id = p.id)
        AND NOT EXISTS (SELECT 1 FROM failures WHERE kind = 'rules' AND key = 'segment ' || s.id)"""
    ):
        if predicate_id in classes:
            work.setdefault(segment_id, []).append(classes[predicate_id])
    return work


def mark_applied(db: Connection, predicate_id: int, segment_id: int) -> None:
    """Record that a class's rules have searched a segment."""
    db.execute(
        "INSERT OR IGNORE INTO applied (predicate_id, segment_id)"
        " SELECT ?, id FROM segments WHERE id = ?",
        [predicate_id, segment_id],
    )


def yields(db: Connection, predicate_id: int, *, learned: bool) -> list[tuple[str, int]]:
    """The rules or event patterns that found anything, and how much, the most first."""
    rows = db.execute(
        """SELECT text, (SELECT count(*) FROM extractions WHERE rule_id = r.id) AS found
        FROM rules r WHERE predicate_id = ?1 AND learned = ?2 AND found
        UNION ALL SELECT pattern, count(*) FROM triggers
        WHERE predicate_id = ?1 AND ?2 AND shown GROUP BY 1
        ORDER BY 2 DESC, 1""",
        [predicate_id, learned],
    )
    return list(map(tuple, rows))
