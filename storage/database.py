"""Opening the database, its format versions, and transactions."""

import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from storage.errors import KnowItAllError, UsageError

if TYPE_CHECKING:
    from sqlite_utils import Database

Connection = sqlite3.Connection
APPLICATION_ID = 0x4B6E6F77  # "Know"
LEAST_SQLITE = (3, 35)  # for RETURNING, and ON CONFLICT DO UPDATE without a target
LOCK_WAIT_SECONDS = 60
_POLL_SECONDS = 0.002  # Shorter than the daemon's pause between batches, so commands get a turn.
Migration = Callable[["Database"], object]


def _scripts(version: int, db: "Database") -> None:
    for path in sorted((Path(__file__).parent / "schema" / str(version)).glob("*.sql")):
        db.executescript(path.read_text("utf-8"))


# Step n takes a database from format version n to n + 1. A released step never changes.
MIGRATIONS: Sequence[Migration] = (partial(_scripts, 1), partial(_scripts, 2))


def _patiently(db: Connection, statement: str) -> None:
    """Run a statement that needs the write lock. SQLite's own wait backs off too far to be fair."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    db.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                db.execute(statement)
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(_POLL_SECONDS)
    finally:
        db.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")


@contextmanager
def transaction(db: Connection) -> Iterator[Connection]:
    """All or nothing. The write lock is taken first, so a read can never go stale."""
    _patiently(db, "BEGIN IMMEDIATE")
    try:
        yield db
        db.commit()
    finally:
        db.rollback()


@contextmanager
def snapshot(db: Connection) -> Iterator[Connection]:
    """Several reads that see one state."""
    db.execute("BEGIN")
    try:
        yield db
    finally:
        db.rollback()


def _version(db: Connection, path: Path, newest: int) -> int:
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if version > newest:
        raise KnowItAllError(
            f"{path} has format version {version}, from a newer knowitall-daemon; this one reads"
            f" up to {newest}. Upgrade it. The database was not changed."
        )
    if tables and owner != APPLICATION_ID:
        raise UsageError(f"{path} belongs to another program. Name a new file with --db.")
    return int(version)


def _logistic(log_odds: float | None) -> float | None:
    return None if log_odds is None else 0.5 + 0.5 * math.tanh(log_odds / 2)


def connect(
    path: Path,
    *,
    create: bool = False,
    migrations: Sequence[Migration] = MIGRATIONS,
) -> Connection:
    """Open a database and bring it to the current format. Rows can be read by column name."""
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        least = ".".join(map(str, LEAST_SQLITE))
        raise KnowItAllError(
            f"SQLite {least} or later is needed, and this Python has {sqlite3.sqlite_version}."
        )
    if not create and not path.exists():
        raise UsageError(f"There is no database at {path}. Run `start` first, or use --db.")
    try:
        # Reading in WAL mode makes files beside the database, unless it is known not to change.
        frozen = not (create or os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())
        uri = path.absolute().as_uri() + "?immutable=1" * frozen
        db = sqlite3.connect(
            uri, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        db.row_factory = sqlite3.Row
        if _version(db, path, len(migrations)) < len(migrations):
            if frozen:
                raise KnowItAllError(
                    f"{path} has an older format, and its folder cannot be written to upgrade it."
                    " Copy it to a folder that can."
                )
            from sqlite_utils import Database  # slow to import, and only migrations need it

            _patiently(db, "PRAGMA journal_mode = WAL")
            with transaction(db):
                for step in migrations[_version(db, path, len(migrations)) :]:
                    step(Database(db, recursive_triggers=False, execute_plugins=False))
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {len(migrations)}")
    except sqlite3.Error as error:
        raise KnowItAllError(f"Cannot open the database {path}: {error}") from error
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA secure_delete = ON")  # Only some builds of SQLite do so unasked.
    db.execute("PRAGMA journal_size_limit = 16777216")
    db.create_function("logistic", 1, _logistic, deterministic=True)
    return db


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A connection of its own that sees one state, as a worker process needs."""
    with closing(connect(path)) as db, snapshot(db):
        yield db


def connect_writer(path: Path) -> Connection:
    """The daemon's connection. It can redo its last work, so it need not sync every commit."""
    db = connect(path, create=True)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -65536")
    db.execute("PRAGMA wal_autocheckpoint = 4000")
    return db


def flush(db: Connection) -> None:
    """Empty the write-ahead log into the database, as far as no reader holds it back."""
    db.execute("PRAGMA busy_timeout = 0")
    try:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")


def path_of(db: Connection) -> Path:
    """The file behind a connection."""
    return Path(db.execute("PRAGMA database_list").fetchone()["file"])


def outside_changes(db: Connection) -> int:
    """A number that changes whenever another connection commits."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def damage(db: Connection) -> str | None:
    """The first fault that SQLite finds in the file, for `doctor`."""
    verdict: str = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    return None if verdict == "ok" else verdict
