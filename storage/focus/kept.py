"""The kept fields of the record that a result was found in."""

from storage.database import Connection
from storage.ingest import documents


def fields(db: Connection, document: str, sentence: str) -> dict[str, str]:
    """Two files may each have a record of that name. Then the sentence tells them apart."""
    query = "SELECT DISTINCT text_id FROM documents WHERE name = ? ORDER BY source"
    texts = [text_id for (text_id,) in db.execute(query, [document])]
    if len(texts) > 1:
        texts = [one for one in texts if sentence in (documents.text(db, one) or "")]
    return documents.fields(db, document, texts[0]) if texts else {}
