"""All texts as one array of word pieces, in an order that depends only on what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from storage.index import arrayfile, repeats
from storage.index.arrays import Array, firsts, lookup, ranges
from storage.index.segment import Segment, word_hashes
from workers.focus.classes.combined import tags

COMMON = (1 << 16) - 1  # Words are numbered by frequency, and so many fit in two bytes.
_COUNTED = 4_000_000  # pieces at a time, since counting makes a wider copy of them
PADDING = 32  # No step from a name reaches past so many pieces.


@dataclass(frozen=True)
class Stream:
    """Each piece's word and tag, and the way back to tokens of the index."""

    common: Array  # each piece's word, or COMMON for any rarer one
    rare_positions: Array
    rare_words: Array
    tags: Array
    letters: Array  # the words, packed
    letter_starts: Array
    hashes: Array  # of each word in lower case
    folded: Array  # for each common word, its most frequent spelling in any case
    counts: Array  # of each word in any case
    repeated: Array  # packed bits: the pieces that only repeat others, and count for nothing
    text_starts: Array  # the break before each text, and the end
    text_ids: Array
    text_segments: Array  # which segment holds each text,
    text_tokens: Array  # and where
    cuts: Array  # the pieces that do not start a token,
    cut_offsets: Array  # and how many characters into it they start

    @property
    def size(self) -> int:
        """How many pieces count."""
        return len(self.tags) - int(np.unpackbits(self.repeated[self.repeated > 0]).sum())

    def words(self, positions: Array) -> Array:
        """The number of the word at each position."""
        words = self.common[positions].astype(np.int32)
        rare = words == COMMON
        wanted = positions[rare].astype(self.rare_positions.dtype)
        words[rare] = self.rare_words[np.searchsorted(self.rare_positions, wanted)]
        return words

    def spell(self, words: Array) -> list[str]:
        """Some words, as they are written."""
        starts = self.letter_starts[words]
        at = ranges(starts, self.letter_starts[words + 1] - starts)
        return arrayfile.unpack_words(self.letters[at])

    def text_of(self, positions: Array) -> Array:
        """The number of the text at each position."""
        return np.searchsorted(self.text_starts, positions, "right") - 1

    def tokens(self, positions: Array) -> tuple[Array, Array]:
        """The segment of each piece, and its token's position there."""
        texts, opening = self.text_of(positions), self.text_starts[:-1]
        shifts = self.text_tokens - opening + np.searchsorted(self.cuts, opening)
        wholes = positions - np.searchsorted(self.cuts, positions, "right")
        return self.text_segments[texts], wholes + shifts[texts]

    def characters(
        self, segments: Sequence[Segment], starts: Array, ends: Array
    ) -> tuple[Array, Array]:
        """The character offsets, in their texts, of the pieces from each start up to its end."""
        numbers, positions = self.tokens(np.stack([starts, ends - 1]))
        low, high = np.zeros((2, len(starts)), np.int64)
        offsets = np.append(self.cut_offsets, 0)
        for number in np.unique(numbers[0]).tolist():
            at = np.flatnonzero(numbers[0] == number)
            opens, closes = segments[number].characters(positions[:, at])
            first, after = lookup(self.cuts, starts[at]), lookup(self.cuts, ends[at])
            low[at] = opens[0] + offsets[first]
            high[at] = np.where(after < 0, closes[1], opens[1] + offsets[after])
        return low, high


@dataclass(frozen=True)
class _Tokens:
    """The distinct tokens of some segments, each as a run of pieces."""

    hashes: Array  # sorted
    firsts: Array
    sizes: Array
    pieces: Array  # ids
    offsets: Array  # of each piece in its token, in characters
    words: list[str]  # by id


def _tokens(segments: Sequence[Segment]) -> _Tokens:
    every = np.concatenate([segment.hashes for segment in segments])
    order = np.argsort(every)
    chosen = order[firsts(every[order])]
    bounds = np.cumsum([0, *(len(segment.hashes) for segment in segments)])
    spelled = np.empty(len(chosen), object)
    for segment, low, high in zip(segments, bounds, bounds[1:], strict=False):
        at = np.flatnonzero((chosen >= low) & (chosen < high))
        spelled[at] = segment.words_at(chosen[at] - low)
    split = [tags.pieces(w) if "-" in w or "/" in w else (w,) for w in spelled.tolist()]
    sizes = np.fromiter(map(len, split), np.int64, len(split))
    flat = list(chain.from_iterable(split))
    _, where, ids = np.unique(word_hashes(flat), return_index=True, return_inverse=True)
    starts = np.cumsum(sizes) - sizes
    lengths = np.fromiter(map(len, flat), np.int64, len(flat))
    lengths[ranges(0 * sizes, sizes) % 2 == 1] = 1  # the glue
    before = np.cumsum(lengths) - lengths
    offsets = before - np.repeat(before[starts], sizes)
    words = [flat[i] for i in where.tolist()]
    return _Tokens(every[chosen], starts, sizes, ids.astype(np.int32), offsets, words)


def _tags(
    ids: Array, repeated: Array, words: list[str], counts: Array, lexicon: tags.Lexicon
) -> Array:
    """Each piece's tag. A capital that only opens a sentence is not counted."""
    hashes = word_hashes(words)
    plain = lexicon.tags(words, hashes)
    tagged: Array = plain[ids]
    openers = np.flatnonzero(ids[:-1] == 0) + 1
    opening, slots = np.unique(ids[openers], return_inverse=True)
    counts = np.append(counts, 0)
    small = [words[i].lower() for i in opening.tolist()]
    small_hashes = word_hashes(small)
    # General English has the weight of one mention, which decides when the corpus is silent.
    rates = lexicon.per_billion(np.stack([small_hashes, hashes[opening]])) + 1.0
    as_small = counts[lookup(hashes, small_hashes)] + rates[0] / rates.sum(0)
    as_capital = counts[opening] - np.bincount(slots, ~repeated[openers]) + rates[1] / rates.sum(0)
    titled = np.array([words[i].istitle() for i in opening.tolist()], bool)
    lowered = np.where(
        titled & (as_small > as_capital), lexicon.tags(small, small_hashes), plain[opening]
    )
    tagged[openers] = lowered[slots]
    return tagged


def build(segments: Sequence[Segment], lexicon: tags.Lexicon) -> Stream:
    """The live texts of some segments. Each follows a break, and more breaks pad either end."""
    table = _tokens(segments)
    texts = []
    for number, (segment, bits) in enumerate(zip(segments, repeats.find(segments), strict=True)):
        kinds = lookup(table.hashes, segment.hashes)
        first, more = table.firsts[kinds], table.sizes[kinds] - 1
        split = np.flatnonzero((more > 0)[segment.ids])
        long = segment.ids[split]
        rows, after = ranges(first[long] + 1, more[long]), np.repeat(split + 1, more[long])
        ids = np.insert(table.pieces[first][segment.ids], after, table.pieces[rows])
        copied = np.unpackbits(bits, count=len(segment.ids), bitorder="little").view(bool)
        copied = np.insert(copied, after, copied[after - 1])
        cuts, offsets = after + np.arange(len(after)), table.offsets[rows].astype(np.int32)
        bounds = segment.bounds + np.searchsorted(after, segment.bounds, "right")
        marks = np.searchsorted(cuts, bounds)
        for i in np.flatnonzero(segment.live).tolist():
            own, whole = slice(marks[i], marks[i + 1]), slice(bounds[i], bounds[i + 1])
            place = (segment.text_hashes[i], segment.text_ids[i], number, segment.bounds[i])
            texts.append((place, ids[whole], cuts[own] - bounds[i], offsets[own], copied[whole]))
    texts.sort(key=lambda text: text[0])
    padding = np.zeros(PADDING, np.int32)
    ids = np.concatenate([padding, *(text[1] for text in texts), padding])
    starts = np.cumsum([len(padding), *(len(text[1]) for text in texts)])
    places = np.array([text[0][1:] for text in texts], np.int64)
    text_ids, text_segments, text_tokens = places.reshape(-1, 3).T
    none = np.zeros(0, np.int32)
    cuts = np.concatenate([none, *(text[2] + at for text, at in zip(texts, starts, strict=False))])
    offsets = np.concatenate([none, *(text[3] for text in texts)])
    repeated = np.concatenate([padding > 0, *(text[4] for text in texts), padding > 0])
    del texts

    parts = np.array_split(ids, len(ids) // _COUNTED + 1)
    counts = sum((np.bincount(p, None, len(table.words)) for p in parts), np.zeros(1, np.int64))
    counts = np.maximum(counts - np.bincount(ids[repeated], None, len(counts)), counts > 0)
    tagged = _tags(ids, repeated, table.words, counts, lexicon)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    numbers = np.zeros(len(counts), np.int32)
    numbers[order] = np.arange(len(order))
    common = np.minimum(numbers, COMMON).astype(np.uint16)[ids]
    rare = np.flatnonzero(common == COMMON).astype(np.uint32)
    words = [table.words[i] for i in order.tolist()]
    letters = arrayfile.pack_words(words)
    hashes = word_hashes([word.lower() for word in words])
    _, usual, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return Stream(
        common,
        rare,
        numbers[ids[rare]],
        tagged,
        letters,
        np.append(0, np.flatnonzero(letters == ord("\t")) + 1),
        hashes,
        np.append(usual[kinds[:COMMON]], COMMON).astype(np.int32),
        np.bincount(kinds, counts[order]).astype(np.int32)[kinds],
        np.packbits(repeated, bitorder="little"),
        starts,
        text_ids,
        text_segments,
        text_tokens,
        cuts,
        offsets,
    )
