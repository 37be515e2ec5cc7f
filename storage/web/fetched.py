"""Documents from the network: what they repeat of each other, and the cap on their disk."""

import json
from collections.abc import Collection

from storage.database import Connection
from storage.ingest import documents

_LOW_WATER = 0.95  # Drop a little more than is needed, so that it is not done for every page.
_DROP_BATCH = 200


def add(db: Connection, packed: documents.Packed, source: str, hashes: Collection[int]) -> bool:
    """Store a page, and say whether it has a fingerprint that no other page had first."""
    text_id = documents.add(db, packed, source)
    values = {
        "text": text_id,
        "name": packed.name,
        "source": source,
        "hashes": json.dumps(sorted(hashes)),
    }
    (seen,) = db.execute(
        """SELECT count(*) FROM json_each(:hashes) CROSS JOIN fingerprints ON hash = value
        CROSS JOIN documents d ON d.id = document_id WHERE d.name != :name""",
        values,
    ).fetchone()
    db.execute(
        """INSERT OR IGNORE INTO fingerprints SELECT value, d.id FROM documents d
        CROSS JOIN json_each(:hashes)
        WHERE text_id = :text AND name = :name AND source = :source""",
        values,
    )
    return bool(seen < len(hashes))


def remove(db: Connection, source: str, name: str) -> None:
    """Drop an earlier version of a page that is no longer to be kept."""
    db.execute("DELETE FROM documents WHERE source = ? AND name = ?", [source, name])


def make_room(db: Connection, cap: float) -> bool:
    """Whether more may be fetched, after dropping old documents that gave no evidence."""

    def used() -> int:
        return int(db.execute("SELECT bytes FROM web").fetchone()[0])

    if used() >= cap:
        barren = db.execute(
            """SELECT d.id FROM documents d CROSS JOIN texts t ON t.id = text_id
            WHERE file_id IS NULL AND segment_id IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM sentences WHERE text_id = t.id)
            AND NOT EXISTS (SELECT 1 FROM predicates p WHERE kind = 'class' AND active
                AND NOT paused AND NOT EXISTS (SELECT 1 FROM applied
                    WHERE segment_id = t.segment_id AND predicate_id = p.id))
            ORDER BY d.id LIMIT ?""",
            [_DROP_BATCH],
        ).fetchall()
        for (document,) in barren:
            if used() > _LOW_WATER * cap:
                db.execute("DELETE FROM documents WHERE id = ?", [document])
    full = used() >= cap
    db.execute("UPDATE web SET full = :full WHERE full != :full", {"full": full})
    return not full


def has_room(db: Connection, cap: float) -> bool:
    """True if `make_room` has nothing to do."""
    return bool(db.execute("SELECT bytes < ? AND NOT full FROM web", [cap]).fetchone()[0])
