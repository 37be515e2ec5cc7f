"""Documents: named copies of compressed, immutable texts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import xxhash
import zstandard

from storage.database import Connection

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Document:
    """Plain text from a file or a page. Every line break in `text` ends a sentence."""

    name: str
    text: str
    title: str = ""
    url: str = ""
    pages: tuple[int, ...] = ()  # the offset at which each page starts
    lists: tuple[tuple[Span, ...], ...] = ()  # the items of each list or table column
    fields: Mapping[str, str] = field(default_factory=dict)  # those of `keep_fields` that it has


@dataclass(frozen=True, slots=True)
class Packed:
    """A document ready to store. Workers make these, to keep the writer's turns short."""

    name: str
    title: str
    url: str
    digest: bytes
    length: int
    body: bytes
    pages: str | None
    lists: str | None
    fields: str | None


def pack(document: Document) -> Packed:
    """Hash and compress a document."""
    data = document.text.encode(errors="replace")
    name, title, url = (
        label.encode(errors="replace").decode()
        for label in (document.name, document.title, document.url)
    )
    pages, lists, fields = (
        json.dumps(part, ensure_ascii=False).encode(errors="replace").decode() if part else None
        for part in (document.pages, document.lists, document.fields)
    )
    digest, body = xxhash.xxh3_128_digest(data), zstandard.compress(data, 1)
    return Packed(name, title, url, digest, len(document.text), body, pages, lists, fields)


def add(
    db: Connection, packed: Packed, source: str, file_id: int | None = None, version: str = ""
) -> int:
    """Store a document, and return the id of its text. Identical texts are stored once.

    A document that is not from a file replaces the source's earlier one of the same name.
    """
    row = db.execute("SELECT id FROM texts WHERE digest = ?", [packed.digest]).fetchone()
    row = (
        row
        or db.execute(
            "INSERT INTO texts (digest, length) VALUES (?, ?) RETURNING id",
            [packed.digest, packed.length],
        ).fetchone()
    )
    text_id: int = row[0]
    db.execute(
        "INSERT OR IGNORE INTO bodies VALUES (?, ?, ?, ?)",
        [text_id, packed.pages, packed.lists, packed.body],
    )
    db.execute(
        """INSERT INTO documents (text_id, source, file_id, version, name, title, url, fields)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version,
        title = excluded.title, url = excluded.url, fields = excluded.fields""",
        [text_id, source, file_id, version, packed.name, packed.title, packed.url, packed.fields],
    )
    if file_id is None:
        db.execute(
            "DELETE FROM documents WHERE source = ? AND name = ? AND text_id != ?",
            [source, packed.name, text_id],
        )
    return text_id


def text(db: Connection, text_id: int) -> str | None:
    """A stored text, or None once its last document is gone."""
    row = db.execute("SELECT body FROM bodies WHERE text_id = ?", [text_id]).fetchone()
    return zstandard.decompress(row[0]).decode() if row else None


def title(db: Connection, text_id: int) -> str:
    """The title of the document that stands for a text."""
    row = db.execute("SELECT title FROM documents WHERE text_id = ? ORDER BY name", [text_id])
    return next((title for (title,) in row), "")


def field_names(db: Connection) -> list[str]:
    """The `keep_fields` of all corpora, each once and in the order given."""
    rows = db.execute(
        "SELECT value FROM sources, json_each(spec, '$.keep_fields') j ORDER BY name, j.key"
    )
    return list(dict.fromkeys(name for (name,) in rows))


def fields(db: Connection, name: str, text_id: int | None = None) -> dict[str, str]:
    """The kept fields of the document of this name. `text_id` tells namesakes apart."""
    row = db.execute(
        """SELECT fields FROM documents WHERE name = ? AND fields IS NOT NULL
        AND text_id = coalesce(?, text_id) ORDER BY source, fields""",
        [name, text_id],
    ).fetchone()
    return dict(json.loads(row[0])) if row else {}


def lists(db: Connection, among: Sequence[int]) -> Iterable[tuple[int, list[list[Span]]]]:
    """The id and the lists of each of some texts that has any."""
    rows = db.execute(
        "SELECT id, lists FROM bodies CROSS JOIN texts ON id = text_id WHERE lists IS NOT NULL"
        " AND id IN (SELECT value FROM json_each(?)) ORDER BY digest",
        [json.dumps(among)],
    )
    return [(text_id, json.loads(found)) for text_id, found in rows]


def add_sentence(db: Connection, text_id: int, start: int, sentence: str) -> int | None:
    """The id of a sentence, stored once. None if its text has been deleted meanwhile."""
    row = db.execute(
        "SELECT id FROM sentences WHERE text_id = ? AND start = ?", [text_id, start]
    ).fetchone()
    row = (
        row
        or db.execute(
            "INSERT INTO sentences (text_id, start, text) SELECT id, ?, ? FROM texts WHERE id = ?"
            " RETURNING id",
            [start, sentence, text_id],
        ).fetchone()
    )
    return row[0] if row else None


@dataclass(frozen=True)
class Size:
    """How much text there is. `churn` counts all characters ever added or deleted."""

    texts: int
    characters: int
    churn: int


def size(db: Connection) -> Size:
    """The size of the corpus, from counters."""
    return Size(*db.execute("SELECT texts, characters, churn FROM corpus").fetchone())
