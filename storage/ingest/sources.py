"""Sources that the database remembers, and the files read from each corpus."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from storage import failures
from storage.database import Connection
from storage.ingest import documents


@dataclass(frozen=True)
class Source:
    """A row of `sources`."""

    name: str
    kind: str
    spec: str  # its table in the configuration, as JSON
    origin: str
    active: bool
    root: str | None
    skipped: dict[str, int]  # a corpus's files in no format that is read, by suffix


def everything(db: Connection) -> list[Source]:
    """Every source, including those that were dropped."""
    rows = db.execute("SELECT * FROM sources ORDER BY name")
    return [
        Source(**{**row, "active": bool(row["active"]), "skipped": json.loads(row["skipped"])})
        for row in rows
    ]


def active(db: Connection) -> list[Source]:
    """The sources in use."""
    return [source for source in everything(db) if source.active]


def any_network(db: Connection) -> bool:
    """Whether any source in use brings documents from the network."""
    return any(source.kind not in ("corpus", "judge") for source in active(db))


def put(db: Connection, name: str, spec: msgspec.Struct, origin: str) -> None:
    """Use a source, new or not. A changed corpus spec has its files read again."""
    table = msgspec.to_builtins(spec)
    text = json.dumps(table, sort_keys=True)
    if db.execute("SELECT 1 FROM sources WHERE name = ? AND spec != ?", [name, text]).fetchone():
        # The files are the same, so only this lets the new reading replace the old documents.
        db.execute("UPDATE documents SET version = '' WHERE source = ?", [name])
        db.execute("UPDATE files SET version = '' WHERE source = ?", [name])
    db.execute(
        """INSERT INTO sources (name, kind, spec, origin) VALUES (?, ?, ?, ?) ON CONFLICT
        DO UPDATE SET spec = excluded.spec, origin = excluded.origin, active = 1""",
        [name, table["kind"], text, origin],
    )


def drop(db: Connection, name: str, *, purge: bool = False) -> None:
    """Stop using a source. With `purge`, delete its documents and their evidence too."""
    failures.clear(db, "corpus", name)
    if purge:
        forget_files(db, name, files(db, name))
        db.execute("DELETE FROM documents WHERE source = ?", [name])
        db.execute("DELETE FROM sources WHERE name = ?", [name])
    else:
        db.execute("UPDATE sources SET active = 0 WHERE name = ?", [name])


def set_surveyed(db: Connection, name: str, root: str, skipped: dict[str, int]) -> None:
    """Remember which folder a corpus path led to, and what was passed over in it."""
    values = [root, json.dumps(skipped), name]
    db.execute("UPDATE sources SET root = ?, skipped = ? WHERE name = ?", values)


def files(db: Connection, source: str) -> dict[str, str]:
    """The version at which each file of a corpus was last read to its end, by path."""
    rows = db.execute("SELECT path, version FROM files WHERE source = ?", [source])
    return {os.fsdecode(path): version for path, version in rows}


def printable(path: str) -> str:
    """A path that can be stored as text, whatever bytes it holds."""
    return path.encode(errors="replace").decode()


def forget_files(db: Connection, source: str, paths: Iterable[str]) -> None:
    """Delete files' documents, and with them their evidence."""
    for path in paths:
        db.execute("DELETE FROM files WHERE source = ? AND path = ?", [source, os.fsencode(path)])
        failures.clear(db, "file", printable(path))


@dataclass(frozen=True)
class FilePart:
    """Some documents of a file. Its last part has `problems`, even if there are none."""

    path: str
    version: str
    documents: Sequence[documents.Packed]
    problems: Sequence[str] | None = None
    unread: bool = False  # Nothing could be read, so the earlier version's documents stay.
    failed: bool = False  # The reading itself broke down, and found no fault in the file.


def add_parts(db: Connection, source: str, parts: Iterable[FilePart]) -> None:
    """Store parts of files. The last part of each replaces what older versions held."""
    for part in parts:
        row = db.execute(
            """INSERT INTO files (source, path) SELECT name, ? FROM sources WHERE name = ?
            ON CONFLICT DO UPDATE SET version = '' RETURNING id""",
            [os.fsencode(part.path), source],
        ).fetchone()
        if row is None:  # The source was purged meanwhile.
            return
        for packed in part.documents:
            documents.add(db, packed, source, row[0], part.version)
        if part.problems is None:
            continue
        if not part.unread:
            db.execute(
                "DELETE FROM documents WHERE file_id = ? AND version != ?", [row[0], part.version]
            )
        mark = "!" if part.problems else ""  # Such a file is read again once `retry` clears it.
        db.execute("UPDATE files SET version = ? WHERE id = ?", [part.version + mark, row[0]])
        failures.clear(db, "file", printable(part.path))
        if part.problems:
            problems = "; ".join(part.problems)
            failures.record(db, "file", part.path, problems, bad_input=not part.failed)
