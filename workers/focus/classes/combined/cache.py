"""Inventories on disk. One serves every class, and all workers map the same file."""

import fcntl
from dataclasses import fields

import xxhash

from storage.errors import KnowItAllError, UnavailableError
from storage.index import arrayfile
from storage.index.search import Index
from workers.focus.classes.combined import inventory, shipped, spans
from workers.focus.classes.combined.inventory import Inventory, NameTable
from workers.focus.classes.combined.stream import Stream
from workers.runtime import heap

MAX_TOKENS = 300_000_000  # Beyond this, a position would overflow its bits in a sort key.
_FORMAT = 3  # Raise it with any change to what an inventory holds.
_RETIRED = ("*-names", "*-terms", "*-newnames", "*-newterms", "*-model*")  # of release 0.1


def _version(index: Index) -> str:
    state = [(segment.name, int(segment.live.sum())) for segment in index.segments]
    made_with = (_FORMAT, shipped.checksum("lexicon"), shipped.checksum("edges"))
    return xxhash.xxh3_64_hexdigest(repr((made_with, state)).encode())


def _build(index: Index, suffix: str) -> str:
    if index.tokens > MAX_TOKENS:
        raise KnowItAllError(
            f"`combined` learns from at most {MAX_TOKENS:,} tokens, and there are {index.tokens:,}."
            " Use fewer documents, or `load` them into OpenSearch and search that."
        )
    built = inventory.build(index.segments, spans.fitted())
    return arrayfile.write(index.folder, suffix, vars(built.stream) | vars(built.names))


def inventory_of(index: Index, slot: str) -> Inventory:
    """The inventory of an index. It takes the place of any other in the same slot."""
    suffix = f".{_version(index)}-{slot}"
    with (index.folder / f"{slot}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The first worker builds it, and the others wait.
        try:
            arrays = arrayfile.read(next(index.folder.glob(f"*{suffix}")))
        except (StopIteration, UnavailableError):
            for pattern in (f"*-{slot}", *_RETIRED):
                for path in index.folder.glob(pattern):
                    path.unlink(missing_ok=True)
            arrays = arrayfile.read(index.folder / _build(index, suffix))
            heap.trim()
    stream, names = ({f.name: arrays[f.name] for f in fields(kind)} for kind in (Stream, NameTable))
    return Inventory(Stream(**stream), NameTable(**names))
