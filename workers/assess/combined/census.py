"""All mentions of a corpus in one table, grouped by the name that they spell."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from storage.arrays import Array, firsts, mix, ranges
from storage.segment import Segment, fold
from storage.tokens import join
from workers.assess.combined import mentions as m
from workers.assess.combined.mentions import Mentions
from workers.assess.combined.vocabulary import Vocabulary, vocabulary

INDEX_BITS = np.uint64(27)  # A sort key is a 37-bit hash above an index, so it needs no argsort.
LARGE = 5_000_000  # tokens, from which the rarest terms and contexts are not worth keeping
SAMPLE = 100  # mentions of one name that are looked at, about


def sort_by(hashes: Array, indices: Array) -> tuple[Array, Array]:
    """The shortened hashes in order, and their indices in that order."""
    keyed = hashes >> INDEX_BITS << INDEX_BITS | indices.astype(np.uint64)
    keyed.sort()
    indices = (keyed & ((np.uint64(1) << INDEX_BITS) - np.uint64(1))).astype(np.int32)
    return keyed >> INDEX_BITS, indices


def _number(identity: Array) -> tuple[Array, Array]:
    """Mentions in the order of their identities, then of the text; and the row of each."""
    hashes, order = sort_by(identity, np.arange(len(identity)))
    return order, np.cumsum(firsts(hashes), dtype=np.int32) - 1


def _gather(segments: Sequence[Segment], words: Vocabulary, terms: bool) -> tuple[Array, Mentions]:
    streams, parts = [np.zeros(m.MARGIN, np.int32)], []
    origin = (0, m.MARGIN, 0)
    for number, segment in enumerate(segments):
        stream, found = m.find(segment, number, words, terms, origin)
        streams.append(stream)
        parts.append(found)
        origin = (origin[0] + len(segment.ids), origin[1] + len(stream), origin[2] + len(segment.live))
    return np.concatenate([*streams, streams[0]]), Mentions.joined(parts)


def _bind(stream: Array, found: Mentions, words: Vocabulary) -> Mentions:
    """Make one mention of two that seldom occur apart: "Tobago" is mostly a fragment."""
    order, rows = _number(found.identity)
    row = np.empty_like(rows)
    row[order] = rows
    between = stream[found.after[:-1]]
    glue = np.isin(between, [words.number("and"), words.number("'s")])
    at = np.flatnonzero(
        glue
        & (found.before[1:] == found.after[:-1])
        & (found.kind[:-1] + found.kind[1:] == m.NAME)
        & (found.size[:-1] + found.size[1:] < m.MAX_TOKENS)
    )
    pairs = row[at].astype(np.int64) << 32 | row[at + 1]
    _, pair, together = np.unique(pairs, return_inverse=True, return_counts=True)
    apart = np.bincount(rows)
    share = together[pair] / np.minimum(apart[row[at]], apart[row[at + 1]])
    at = at[(together[pair] >= 5) & (share > 0.6)]
    at = at[np.diff(at, prepend=-2) > 1]
    found.size[at] += found.size[at + 1] + 1
    found.after[at] = found.after[at + 1]
    found.identity[at] = 0
    keep = np.ones(len(row), bool)
    keep[at + 1] = False
    return found[keep]


def _links(stream: Array, found: Mentions, words: Vocabulary) -> tuple[Array, Array]:
    """For each mention: whether the next is one word on, and whether the two share a list."""
    gap = np.append(found.before[1:] - found.after[:-1] + 1, -1)
    at = found.after.copy()
    comma = stream[at] == words.number(",")
    at += comma
    conjunction = np.isin(stream[at], [words.number("and"), words.number("or")])
    at += conjunction
    at += stream[at] == words.number("the")
    linked = (comma | conjunction) & (at - found.after == gap)
    linked[:-1] &= found.kind[1:] == found.kind[:-1]
    # "Austin, Texas" is no list: one has four items, or a conjunction.
    chain = np.cumsum(~linked)
    length, ended = np.bincount(chain, linked)[chain], np.bincount(chain, linked & conjunction)[chain]
    return gap == 1, linked & ((length >= 3) | ((length == 2) & (ended > 0)) | ~comma)


class Corpus:
    """Raw tokens by their position through all segments."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.origins = np.cumsum([0, *(len(segment.ids) for segment in segments)])

    def split(self, positions: Array) -> Iterator[tuple[int, Array, Array]]:
        """Each segment's number, the indices of the positions in it, and those made local."""
        owner = (np.searchsorted(self.origins, positions, "right") - 1).astype(np.int16)
        order = np.argsort(owner, kind="stable")
        for number, chosen in enumerate(np.split(order, np.cumsum(np.bincount(owner))[:-1])):
            if len(chosen):
                yield number, chosen, positions[chosen] - self.origins[number]

    def folded(self, positions: Array, sizes: Array) -> Array:
        """The hash of the words at each span."""
        folded = np.zeros(len(positions), np.uint64)
        for number, chosen, local in self.split(positions):
            segment = self.segments[number]
            folded[chosen] = fold(segment.hashes, local, sizes[chosen], segment.ids)
        return folded

    def words(self, positions: Array, vocabulary: Vocabulary) -> Array:
        """The number of the word at each position."""
        found = np.zeros(len(positions), np.int32)
        for number, chosen, local in self.split(positions):
            found[chosen] = vocabulary.numbering[number][self.segments[number].ids[local]]
        return found

    def spell(self, positions: Array, sizes: Array) -> list[str]:
        """The text at each span."""
        spelled = np.empty(len(positions), object)
        for number, chosen, local in self.split(positions):
            segment = self.segments[number]
            words = iter(segment.words_at(segment.ids[ranges(local, sizes[chosen])]))
            spelled[chosen] = [join(list(islice(words, size))) for size in sizes[chosen].tolist()]
        return list(spelled)


class Census:
    """A row for each distinct name, and a sample of its mentions in the order of the rows."""

    def __init__(self, segments: Sequence[Segment], terms: bool) -> None:
        self.words, self.corpus = vocabulary(segments), Corpus(segments)
        self.stream, found = _gather(segments, self.words, terms)
        self.large = len(self.stream) > LARGE
        if not terms:
            found = _bind(self.stream, found, self.words)
            bound = np.flatnonzero(found.identity == 0)
            folded = self.corpus.folded(found.position[bound], found.size[bound])
            found.identity[bound] = m.identity(folded, found.kind[bound])
        order, rows = _number(found.identity)
        uses = np.bincount(rows)
        kept = uses > (terms and self.large)
        self.texts = np.bincount(rows, firsts(rows) | firsts(found.text[order]))[kept]
        row_of = np.empty_like(rows)
        row_of[order] = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)[rows]

        # A mention's lot depends on its text and its place there, not on the order of the texts.
        self.text_hashes = np.concatenate([s.text_hashes for s in segments])
        origins = zip(segments, self.corpus.origins, strict=False)
        text_starts = np.concatenate([s.bounds[:-1] + origin for s, origin in origins])
        offset = (found.position - text_starts[found.text]).astype(np.uint64)
        lot = mix(mix(self.text_hashes[found.text], offset), np.zeros(1, np.uint64))[order]
        lot >>= np.uint64(32)
        drawn = kept[rows] & (lot < (SAMPLE / (4 if terms and self.large else 1) * 2**32 / uses)[rows])
        chosen = order[drawn]
        chosen = chosen[np.argsort(rows[drawn].astype(np.uint64) << np.uint64(32) | lot[drawn])]
        self.sample, self.rows = found[chosen], row_of[chosen]
        self.heads = np.flatnonzero(firsts(self.rows))  # the first mention of each row

        adjacent, listed = _links(self.stream, found, self.words)
        # The identity of the mention one word after, and one word before, each of the sample.
        self.next = adjacent[chosen] * found.identity[np.minimum(chosen + 1, len(rows) - 1)]
        self.previous = adjacent[chosen - 1] * found.identity[chosen - 1]
        at = np.flatnonzero(listed)
        pairs = np.stack([row_of[at], row_of[at + 1]])
        self.listed = pairs[:, (pairs.min(0) >= 0) & (pairs[0] != pairs[1])]

    def around(self, offset: int) -> Array:
        """The word so many places before (negative) or after each mention of the sample."""
        edge = self.sample.before + 1 if offset < 0 else self.sample.after - 1
        return np.asarray(self.stream[edge + offset])
