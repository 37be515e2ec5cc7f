"""The file lock that admits one daemon to a database. Child processes do not inherit it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from storage.errors import KnowItAllError


def _path(database: Path) -> Path:
    return database.with_name(database.name + ".lock")


def _try(file: TextIO, mode: int) -> bool:
    try:
        fcntl.lockf(file, mode | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def holder(database: Path) -> int | None:
    """The process id of the daemon on this database, if one runs."""
    try:
        with _path(database).open() as file:
            while not _try(file, fcntl.LOCK_SH):
                time.sleep(0.01)  # A daemon that has just taken the lock writes its id next.
                file.seek(0)
                if text := file.read():
                    return int(text)
    except FileNotFoundError:
        pass
    return None


@contextmanager
def hold(database: Path) -> Iterator[None]:
    """Be the database's one daemon."""
    try:
        file = _path(database).open("a+")
    except OSError as error:
        raise KnowItAllError(f"Cannot write in {database.parent}: {error.strerror}") from error
    with file:
        while not _try(file, fcntl.LOCK_EX):
            if pid := holder(database):  # else it was a command, looking
                raise KnowItAllError(f"A daemon already runs on {database}, as process {pid}.")
        file.truncate(0)
        print(os.getpid(), file=file, flush=True)
        yield
