"""Which words of the index repeat others, and so count for nothing when facts are assessed.

A sentence repeats an earlier one that has the same words. In a *near-copy* of an earlier text,
such as another draft, every run of three words that both have is a repeat too. Longer texts are
"earlier", so the answer depends on what is stored, and never on when it came.
"""

from collections.abc import Sequence

import numpy as np

from storage.index import prints
from storage.index.arrays import Array, firsts, lookup, ranges
from storage.index.segment import Segment

# The share of their runs that near-copies have in common. A draft in which every tenth word is
# changed has 0.54; texts that only share a subject have under 0.1.
_ALIKE = 0.36
_LEAST_AGREEING = 12  # bins, or some twenty words. Shorter texts are alike by mere convention.


def originals(sketches: Array) -> Array:
    """For texts in their order, the earlier one that each is a near-copy of, or -1."""
    own, filled = np.arange(len(sketches)), sketches != prints.EMPTY
    found, best = np.full(len(own), -1), np.zeros(len(own))
    for values, used in zip(sketches.T, filled.T, strict=True):
        keys = np.sort(values[used].astype(np.uint64) << np.uint64(32) | own[used].view(np.uint64))
        opens, texts = firsts(keys >> np.uint64(32)), keys.astype(np.uint32)
        later, first = texts[~opens], texts[opens][np.cumsum(opens) - 1][~opens]
        agreeing = ((sketches[later] == sketches[first]) & filled[later]).sum(1)
        share = agreeing / (filled[later] | filled[first]).sum(1)
        better = (share >= _ALIKE) & (agreeing >= _LEAST_AGREEING) & (share > best[later])
        found[later[better]], best[later[better]] = first[better], share[better]
    return found


class Texts:
    """The live texts of some segments, or those with the given ids, in their order."""

    def __init__(self, segments: Sequence[Segment], only: Array | None = None) -> None:
        self.segments = segments
        chosen = [
            np.flatnonzero(one.live if only is None else np.isin(one.text_ids, only))
            for one in segments
        ]

        def gathered(columns: Sequence[Array]) -> Array:
            return np.concatenate([all_[at] for all_, at in zip(columns, chosen, strict=True)])

        sizes = gathered([np.diff(one.bounds) for one in segments])
        order = np.lexsort((gathered([one.text_hashes for one in segments]), -sizes))
        self.ids = gathered([one.text_ids for one in segments])[order]
        self.homes = np.repeat(np.arange(len(segments)), list(map(len, chosen)))[order]
        self.numbers = np.concatenate(chosen)[order]  # within their segments
        self.originals = originals(gathered([one.sketches for one in segments])[order])

    def words(self, text: int) -> prints.WordHashes:
        """One text's words."""
        return self.segments[int(self.homes[text])].words_of(self.numbers[text])

    @property
    def families(self) -> Array:
        """For each text, the first of those that it descends from as a near-copy, or itself."""
        found = np.where(self.originals < 0, np.arange(len(self.ids)), self.originals)
        while (found != (further := found[found])).any():
            found = further
        return found


def _repeated_sentences(texts: Texts) -> list[Array]:
    """For each segment, the numbers of its sentences that an earlier sentence has the print of."""
    segments = texts.segments
    every = np.sort(np.concatenate([segment.prints for segment in segments]))
    twice = np.unique(every[~firsts(every) & (every != 0)])
    parts = []
    for home, segment in enumerate(segments):
        ranks = np.full(len(segment.live), -1)
        ranks[texts.numbers[texts.homes == home]] = np.flatnonzero(texts.homes == home)
        which = lookup(twice, segment.prints)
        at = np.flatnonzero(which >= 0)
        ranks = ranks[segment.text_of(segment.breaks[at] + 1)]
        parts.append(np.stack([at, ranks, which[at], np.full(len(at), home)])[:, ranks >= 0])
    table = np.concatenate(parts, 1)
    at, _, which, homes = table[:, np.lexsort(table[:3])]
    later = ~firsts(which)
    return [at[later & (homes == home)] for home in range(len(segments))]


def _shared(own: Array, other: Array) -> Array:
    """Which words stand in a run that other words have too."""
    starts = np.flatnonzero(lookup(np.sort(prints.runs(other)), prints.runs(own)) >= 0)
    covered = np.zeros(len(own), bool)
    covered[starts[:, None] + np.arange(prints.RUN)] = True
    return covered


def find(segments: Sequence[Segment]) -> list[Array]:
    """For each segment, packed bits that say which of its tokens are repeats. See `among`."""
    if not segments:
        return []
    texts, found = Texts(segments), []
    for home, (segment, at) in enumerate(zip(segments, _repeated_sentences(texts), strict=True)):
        repeated = np.zeros(len(segment.ids), bool)
        starts = segment.breaks[at].astype(np.int64)
        repeated[ranges(starts, segment.breaks[at + 1] - starts)] = True
        for text in np.flatnonzero((texts.homes == home) & (texts.originals >= 0)).tolist():
            own, end = texts.words(text), segment.bounds[texts.numbers[text] + 1]
            shared = _shared(own.hashes, texts.words(texts.originals[text]).hashes)
            # A mark goes with the word before it.
            repeated[own.positions[0] : end] |= shared.repeat(np.diff(own.positions, append=end))
        found.append(np.packbits(repeated, bitorder="little"))
    return found


def among(bits: Array, starts: Array, ends: Array) -> Array:
    """Which spans are repeats, from end to end."""
    first, last = (bits[at >> 3] >> (at & 7).astype(np.uint8) for at in (starts, ends - 1))
    return np.asarray(first & last & 1, bool)


def origins(segments: Sequence[Segment], text_ids: Array, offsets: Array) -> tuple[Array, Array]:
    """For the sentences at some character offsets: their prints, and their texts' families.

    Equal prints are copies of one sentence, and texts of one family are near-copies.
    """
    found = np.zeros(len(text_ids), np.uint64)
    families = np.array(text_ids, np.int64)
    if not segments:
        return found, families
    texts = Texts(segments, np.unique(text_ids))
    order = np.argsort(texts.ids)
    at = lookup(texts.ids[order], text_ids)
    known = np.flatnonzero(at >= 0)
    rows = order[at[known]]
    families[known] = texts.ids[texts.families[rows]]
    for home, segment in enumerate(segments):
        if (own := texts.homes[rows] == home).any():
            sentences = segment.sentence_at(texts.numbers[rows[own]], offsets[known[own]])
            found[known[own]] = segment.prints[sentences]
    return found, families
