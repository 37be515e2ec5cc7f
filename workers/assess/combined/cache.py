"""Profiles on disk. One serves every class, so it is built once for each set of documents."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from storage import arrayfile, catalog
from storage.arrays import Array
from storage.errors import UnavailableError
from storage.index import Index
from workers.assess.combined import contexts

_FORMAT = 1  # Raise it with any change to what a profile holds.


def version(index: Index) -> str:
    """A name for the present set of documents."""
    state = (_FORMAT, catalog.segments(index.db), [int(s.live.sum()) for s in index.segments])
    return xxhash.xxh3_64_hexdigest(repr(state).encode())


def find(folder: Path, suffix: str) -> dict[str, Array] | None:
    """The arrays of a cached file, unless it is missing or damaged."""
    for path in folder.glob(f"*.{suffix}"):
        try:
            return arrayfile.read(path)
        except (UnavailableError, FileNotFoundError):
            path.unlink(missing_ok=True)
    return None


def keep(folder: Path, kind: str, name: str, arrays: dict[str, Array]) -> None:
    """Store arrays under `name-kind`, in place of all older ones of that kind."""
    stored = arrayfile.write(folder, f".{name}-{kind}", arrays)
    for path in folder.glob(f"*-{kind}"):
        if path.name != stored:
            path.unlink(missing_ok=True)


@contextmanager
def _building(folder: Path, kind: str, wait: bool) -> Iterator[bool]:
    with (folder / f"{kind}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            yield False
        else:
            yield True


def profile(index: Index, kind: str, *, wait: bool = True) -> dict[str, Array] | None:
    """The profile of "names" or "terms". Without `wait`, None while another worker builds it."""
    name = version(index)
    with _building(index.folder, kind, wait) as free:
        if free and not find(index.folder, f"{name}-{kind}"):
            keep(index.folder, kind, name, contexts.build(index.segments, kind == "terms"))
        return find(index.folder, f"{name}-{kind}") if free else None
