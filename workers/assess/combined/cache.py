"""Profiles on disk. One serves every class, so it is built once for each set of documents."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash

from storage import arrayfile, catalog
from storage.arrays import Array, lookup
from storage.errors import UnavailableError
from storage.index import Index
from workers.assess.combined import contexts, profile
from workers.assess.combined.profile import Profile

_FORMAT = 2  # Raise it with any change to what a profile holds.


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


def ensure(index: Index, kind: str, *, wait: bool = True) -> bool:
    """Build the profile of "names" or "terms" if need be. False if another worker is at it."""
    name = version(index)
    with _building(index.folder, kind, wait) as free:
        if free and not find(index.folder, f"{name}-{kind}"):
            load.cache_clear()
            keep(index.folder, kind, name, contexts.build(index.segments, kind == "terms"))
        return free


@lru_cache(maxsize=1)
def load(folder: Path, name: str, terms: bool) -> Profile:
    """A stored profile. That of terms takes in the recurring names too: "AIDS" is a disease."""
    load.cache_clear()
    kinds = ["terms", "names"] if terms else ["names"]
    stored = [arrays for kind in kinds if (arrays := find(folder, f"{name}-{kind}"))]
    if len(stored) < len(kinds):
        raise UnavailableError("the profile of the documents has just been replaced")
    loaded = profile.load(stored[0])
    for names in stored[1:]:
        loaded = profile.extend(loaded, names, np.flatnonzero(names["texts"] > 1))
    return replace(loaded, trained_rows=len(loaded.kind))


def extended(index: Index, name: str, terms: bool) -> Profile | None:
    """A stored profile, if it is still there, with rows for the names that only `index` holds."""
    try:
        old = load(index.folder, name, terms)
    except UnavailableError:
        return None
    # Its examples lie in segments that `index` lacks, and that may have been rebuilt since.
    old = replace(old, example_counts=np.zeros_like(old.example_counts))
    known = np.sort(old.identity)
    for kind in ["terms", "names"] if terms else ["names"]:
        if index.segments:
            stamp = f"{version(index)}{len(index.segments)}"
            with _building(index.folder, f"new{kind}", True):
                if not (new := find(index.folder, f"{stamp}-new{kind}")):
                    new = contexts.build(index.segments, kind == "terms", whole=False)
                    keep(index.folder, f"new{kind}", stamp, new)
            old = profile.extend(old, new, np.flatnonzero(lookup(known, new["identity"]) < 0))
    return old
