"""Every phrase of the corpus that could be a name, and where it stands. It serves all classes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from storage.index import repeats
from storage.index.arrays import Array, firsts, ranges
from storage.index.segment import Segment
from workers.focus.classes.combined import identity, spans, stream, tags
from workers.focus.classes.combined.stream import COMMON, Stream

_CHUNK = 250_000  # pieces looked at in one go, so that their arrays stay in the processor's cache
_HEAP_BITS = 5  # Spans are sorted in 32 heaps, which takes less time and memory than in one.
_THREADS = 2  # The other workers wait meanwhile.
# The more text, the surer a span must be: a large corpus names a thing clearly somewhere.
_SIZES, _LEAST_WHOLE = (2e6, 2e7), (0.015, 0.25)
_LOT_REACH = 3  # words on either side
_ODD = np.uint32(0x9E3779B1)  # mixes a hash
_REPEAT = np.uint32(1 << 31)  # the bit of a lot that marks a repeat
LARGE = 5_000_000  # From so many pieces, a phrase that stands once counts only if a rule finds it.


@dataclass(frozen=True)
class Places:
    """Spans of the stream, grouped by the name that they spell."""

    owners: Array
    starts: Array
    ends: Array

    def __getitem__(self, which: Array) -> "Places":
        return Places(self.owners[which], self.starts[which], self.ends[which])


@dataclass(frozen=True)
class NameTable:
    """Names in the order of their identities, each with a run of places in the order of `lots`."""

    identities: Array
    promise: Array  # how many of its places look like a name
    counted: Array  # how many of its places are no repeats, and at least one
    offsets: Array
    starts: Array
    lengths: Array

    def counts(self, rows: Array) -> Array:
        """How many places count for each name."""
        return self.counted[rows].astype(np.int64)

    def places(self, rows: Array, most: Array | int | None = None) -> Places:
        """All places of some names, or a sample of so many that count. Owners count from 0."""
        counts = self.offsets[rows + 1] - self.offsets[rows] if most is None else self.counts(rows)
        taken = counts if most is None else np.minimum(counts, most)
        owners = np.repeat(np.arange(len(rows)), taken)
        at = self.offsets[rows][owners] + ranges(0 * taken, taken)
        starts = self.starts[at].astype(np.int64)
        return Places(owners, starts, starts + self.lengths[at])


def lots(read: Stream, starts: Array, ends: Array) -> Array:
    """A number that puts each span at a random place among those of its name, and repeats last.

    It is a hash of the nearest words in the sentence, so an edit elsewhere changes no sample.
    """
    hashes = np.append(read.hashes[:COMMON].astype(np.uint32), np.uint32(1))
    found = np.zeros(len(starts), np.uint32)
    for at, move in ((starts - 1, np.subtract), (ends.copy(), np.add)):
        for _ in range(_LOT_REACH):
            word = hashes.take(read.common.take(at))
            found += word
            found *= _ODD
            move(at, word != 0, out=at)  # A break's hash is 0, so the reach ends there.
    return np.asarray(found >> 1 | repeats.among(read.repeated, starts, ends) * _REPEAT)


def group(identities: Array, found: spans.Proposal, drawn: Array, least: int = 1) -> NameTable:
    """Spans by name and by their `lots`, for the names that have so many which count."""
    order = np.argsort(identities)
    opens = np.flatnonzero(firsts(identities[order]))
    sizes = np.diff(opens, append=len(order))
    counted = np.maximum(np.add.reduceat(drawn[order] < _REPEAT, opens, dtype=np.int32), 1)
    kept = counted >= least
    identities, order = identities[order[opens[kept]]], order[np.repeat(kept, sizes)]
    owners = np.repeat(np.arange(len(identities)), sizes[kept])
    # One sort key holds the name's number, as much of the lot as fits, and the span's number.
    low, high = len(drawn).bit_length(), 63 - len(identities).bit_length()
    lot = drawn[order].astype(np.int64) >> max(32 - (high - low), 0)
    order = np.sort(owners << high | lot << low | order) & ((1 << low) - 1)
    promise = np.bincount(owners, found.promise[order] * (drawn[order] < _REPEAT), len(identities))
    offsets = np.append(0, np.cumsum(sizes[kept]))
    starts, lengths = found.starts[order].astype(np.uint32), found.lengths[order]
    return NameTable(identities, promise.astype("f4"), counted[kept], offsets, starts, lengths)


@dataclass(frozen=True)
class Inventory:
    """A corpus, and its names."""

    stream: Stream
    names: NameTable

    @property
    def large(self) -> bool:
        """Whether phrases that stand once are left out."""
        return self.stream.size >= LARGE


def _joined(parts: Sequence[NameTable]) -> NameTable:
    counts = np.concatenate([np.diff(part.offsets) for part in parts])
    return NameTable(
        np.concatenate([part.identities for part in parts]),
        np.concatenate([part.promise for part in parts]),
        np.concatenate([part.counted for part in parts]),
        np.append(0, np.cumsum(counts)),
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.lengths for part in parts]),
    )


def build(segments: Sequence[Segment], edges: spans.Edges) -> Inventory:
    """Read the live texts of some segments."""
    read = stream.build(segments, tags.general())
    size = read.size
    least = float(np.exp(np.interp(np.log(size), np.log(_SIZES), np.log(_LEAST_WHOLE))))
    breaks = np.flatnonzero(read.tags[2:-2] == tags.BREAK) + 2
    cuts = np.unique(np.append(breaks[firsts(breaks // _CHUNK)], breaks[-1])).tolist()

    def dealt(low: int, high: int) -> list[list[Array]]:
        """A chunk's spans, in heaps by the first bits of their identities."""
        found = spans.propose(read.tags, low, high, edges, least)
        starts = found.starts.astype(np.int64)
        ends = starts + found.lengths
        identities = identity.of_spans(read, starts, ends)
        columns = (identities, lots(read, starts, ends), *found)
        heaps = (identities >> np.uint64(64 - _HEAP_BITS)).astype(np.uint8)
        ends = np.cumsum(np.bincount(heaps, minlength=1 << _HEAP_BITS))
        rows = np.split(np.argsort(heaps, kind="stable"), ends[:-1])
        return [[column[at] for column in columns] for at in rows]

    def grouped(heap: int) -> NameTable:
        columns = zip(*(chunk[heap] for chunk in chunks), strict=True)
        identities, drawn, *found = map(np.concatenate, columns)
        for chunk in chunks:
            chunk[heap].clear()
        return group(identities, spans.Proposal(*found), drawn, 1 + (size >= LARGE))

    with ThreadPoolExecutor(_THREADS) as pool:
        chunks = list(pool.map(dealt, cuts, cuts[1:]))
        return Inventory(read, _joined(list(pool.map(grouped, range(1 << _HEAP_BITS)))))
