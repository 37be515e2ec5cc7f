"""Taking back what a class's generic rules found, before they search the same texts again."""

from storage.database import Connection


def forget(db: Connection, predicate_id: int, segment_id: int) -> None:
    """Delete a class's hits in the texts of a segment."""
    db.execute(
        """DELETE FROM extractions WHERE round IS NULL AND sentence_id IN (
            SELECT s.id FROM texts t CROSS JOIN sentences s ON s.text_id = t.id
            WHERE segment_id = ?)
        AND +rule_id IN (SELECT id FROM rules WHERE predicate_id = ?)""",
        [segment_id, predicate_id],
    )
