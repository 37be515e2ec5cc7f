"""One immutable, memory-mapped piece of the text index."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash
import zstandard

from storage.index import arrayfile, prints, tokens
from storage.index.arrays import Array, firsts, lookup, mix, ranges

_CHUNK = 2_000_000  # candidate positions checked at once, which bounds a search's memory
_SIEVE = 1 << 21  # slots of the table that rules out most of them before any binary search


def _slot(pairs: Array) -> Array:
    return np.asarray(((pairs >> 32) * 1_000_003 + pairs) & (_SIEVE - 1))


def word_hashes(words: Sequence[str]) -> Array:
    """Each word's identity across segments. A sentence break's is 0."""
    digest = xxhash.xxh3_64_intdigest
    hashes = (0 if w == tokens.BREAK else digest(w.encode(errors="replace")) for w in words)
    return np.fromiter(hashes, np.uint64, len(words))


def fold(hashes: Array, starts: Array, sizes: Array, through: Array | None = None) -> Array:
    """One hash for each run of words. With `through`, word i's hash is `hashes[through[i]]`."""
    folded = np.zeros(len(starts), np.uint64)
    live = np.flatnonzero(sizes > 0)
    step = 0
    while len(live):
        at = starts[live] + step
        folded[live] = mix(folded[live], hashes[at if through is None else through[at]])
        step += 1
        live = live[sizes[live] > step]
    return folded


class Phrases:
    """Token sequences, prepared once for a search of every segment."""

    def __init__(self, phrases: Sequence[Sequence[str]]) -> None:
        numbers: dict[str, int] = {}
        flat = [numbers.setdefault(word, len(numbers)) for phrase in phrases for word in phrase]
        self.words = word_hashes(list(numbers))
        self.ids = np.array(flat, np.int64)
        self.sizes = np.fromiter(map(len, phrases), np.int64, len(phrases))
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.hashes = fold(self.words, self.starts, self.sizes, self.ids)


def _packed(numbers: Array) -> Array:
    """Small numbers, compressed. The first byte says how many bytes each takes."""
    small = numbers.astype(np.min_scalar_type(numbers.max()))
    return np.frombuffer(bytes([small.itemsize]) + zstandard.compress(small.tobytes(), 1), np.uint8)


def _unpacked(packed: Array) -> Array:
    return np.frombuffer(zstandard.decompress(packed[1:].tobytes()), f"u{packed[0]}")


def build(folder: Path, text_ids: Sequence[int], texts: Sequence[str]) -> str:
    """Index texts in a new, synced file, and return its name."""
    scan = tokens.scan(texts)
    hashes = word_hashes(scan.words)
    order = np.argsort(hashes)
    renumber = np.empty(len(order), np.uint32)
    renumber[order] = np.arange(len(order))
    ids = renumber[scan.ids]
    keyed = ids.astype(np.uint64) << np.uint64(32) | np.arange(len(ids), dtype=np.uint64)
    keyed.sort()
    breaks = np.flatnonzero(ids == 0)
    openers = np.minimum(breaks + 1, len(ids) - 1)
    text_starts = np.cumsum([0] + [len(text) + 1 for text in texts])
    # The line break that the scan adds to each text is the last token to end within it.
    bounds = np.searchsorted(np.maximum.accumulate(scan.ends), text_starts, "right") - 1
    bounds[0] = 0
    base = text_starts[np.searchsorted(bounds, breaks, "right") - 1]
    inside = ids > 0
    gaps = np.where(inside & np.roll(inside, 1), scan.starts - np.roll(scan.ends, 1), 0)
    vocabulary = arrayfile.pack_words([scan.words[i] for i in order.tolist()])
    words = prints.words(ids, hashes[order], prints.are_words(vocabulary))
    arrays = {
        "ids": ids,
        "positions": keyed.astype(np.uint32),
        "offsets": np.append(0, np.cumsum(np.bincount(ids))).astype(np.uint32),
        "hashes": hashes[order],
        "words": vocabulary,
        "prints": prints.of_sentences(words, breaks, bounds),
        "sketches": prints.sketches(words, bounds),
        "text_ids": np.array(text_ids, np.int64),
        "text_hashes": word_hashes(texts),
        "bounds": bounds,
        "sentence_starts": (scan.starts[openers] - base).astype(np.int32),
        "sentence_ends": (scan.ends[np.append(breaks[1:] - 1, 0)] - base).astype(np.int32),
        "gaps": _packed(gaps),  # blank characters before each token of a sentence
        "widths": _packed((scan.ends - scan.starts) * inside),
    }
    return arrayfile.write(folder, ".segment", arrays)


class Segment:
    """The tokens of some texts, and each word's positions. Token 0 is the sentence break."""

    def __init__(self, path: Path, live_ids: Sequence[int] | None = None) -> None:
        self.name = path.name
        arrays = self._arrays = arrayfile.read(path)
        self.ids, self.hashes = arrays["ids"], arrays["hashes"]
        self.positions, self.offsets = arrays["positions"], arrays["offsets"]
        self.text_ids, self.text_hashes = arrays["text_ids"], arrays["text_hashes"]
        self.bounds = arrays["bounds"]  # the break before each text, and the last break
        self.prints, self.sketches = arrays["prints"], arrays["sketches"]
        self.breaks = self.positions[: self.offsets[1]]
        self.live = np.isin(self.text_ids, self.text_ids if live_ids is None else live_ids)

    @cached_property
    def words(self) -> list[str]:
        """The word for each token id."""
        return arrayfile.unpack_words(self._arrays["words"])

    def words_at(self, ids: Array) -> list[str]:
        """Some words, without keeping them all in memory."""
        packed = self._arrays["words"]
        ends = np.flatnonzero(packed == ord("\t")) + 1
        sizes = np.diff(ends, prepend=0)[ids]
        return arrayfile.unpack_words(packed[ranges(ends[ids] - sizes, sizes)])

    @cached_property
    def _wordy(self) -> Array:
        return prints.are_words(self._arrays["words"])

    def words_of(self, text: int) -> prints.WordHashes:
        """The tokens of one text that are no marks."""
        start, end = self.bounds[text : text + 2]
        found = prints.words(self.ids[start:end], self.hashes, self._wordy)
        return found._replace(positions=found.positions + start)

    def text_of(self, positions: Array) -> Array:
        """The number, within this segment, of the text at each position."""
        return np.searchsorted(self.bounds, positions, "left") - 1

    def sentence_of(self, positions: Array) -> Array:
        """The number of the sentence at each position. Sentence n follows `breaks[n]`."""
        return np.searchsorted(self.breaks, np.asarray(positions, np.uint32)) - 1

    def sentence_at(self, texts: Array, offsets: Array) -> Array:
        """The number of the sentence that holds a character, for texts by their numbers."""
        filled = np.flatnonzero(np.diff(self.breaks) > 1)
        keys = self.text_of(self.breaks[filled] + 1) << 32 | self._arrays["sentence_starts"][filled]
        return np.asarray(filled[np.searchsorted(keys, texts << 32 | offsets, "right") - 1])

    def tokens(self, start: int, end: int) -> list[str]:
        """The words from one position up to another."""
        words = self.words
        return [words[i] for i in self.ids[start:end].tolist()]

    def sentence(self, number: int) -> list[str]:
        """The tokens of a sentence."""
        return self.tokens(self.breaks[number] + 1, self.breaks[number + 1])

    def spans(self, sentences: Array) -> list[tuple[int, int, int]]:
        """The text id and character offsets of each sentence."""
        text_ids = self.text_ids[self.text_of(self.breaks[sentences] + 1)]
        starts, ends = (self._arrays[f"sentence_{edge}"][sentences] for edge in ("starts", "ends"))
        return list(zip(text_ids.tolist(), starts.tolist(), ends.tolist(), strict=True))

    def characters(self, positions: Array) -> tuple[Array, Array]:
        """Where in its text the token at each position starts and ends."""
        widths = _unpacked(self._arrays["widths"])
        ends = np.add(_unpacked(self._arrays["gaps"]), widths, dtype=np.int32)
        np.cumsum(ends, out=ends)
        sentences = self.sentence_of(positions)
        shift = self._arrays["sentence_starts"][sentences] - ends[self.breaks[sentences]]
        return ends[positions] + shift - widths[positions], ends[positions] + shift

    def locate(self, phrases: Phrases) -> tuple[Array, Array]:
        """Every match in a live text: the number of the phrase, and its first position."""
        local = lookup(self.hashes, phrases.words)
        frequency = np.where(local < 0, 0, self.offsets[local + 1] - self.offsets[local])
        numbers = np.flatnonzero(phrases.sizes)
        if not len(numbers):
            return numbers, numbers
        # Each phrase is sought around its rarest word, by the rarer of that word's neighbours.
        # Phrases with the same word and side share one pass over its positions.
        words, counts = local[phrases.ids], frequency.astype(np.int64)[phrases.ids]
        rarest = np.minimum.reduceat(counts << 32 | np.arange(len(words)), phrases.starts[numbers])
        numbers, at = numbers[rarest >> 32 > 0], rarest[rarest >> 32 > 0] & 0xFFFFFFFF
        place = at - phrases.starts[numbers]
        left, right = place > 0, place < phrases.sizes[numbers] - 1
        side = np.where(right & ~(left & (counts[at - left] < counts[at + right])), 1, -1 * left)
        wanted = (words[at] * 3 + side + 1) << 32 | words[at + side]
        order = np.argsort(wanted)
        wanted, numbers, place = wanted[order], numbers[order], place[order]
        sieve = np.zeros(_SIEVE, bool)
        sieve[_slot(wanted)] = True
        passes = (wanted >> 32)[firsts(wanted >> 32)]
        lows = self.offsets[passes // 3].astype(np.int64)
        sizes = self.offsets[passes // 3 + 1] - lows
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _CHUNK)) + 1
        found = []
        for part in np.split(np.arange(len(passes)), cuts):
            anchors = self.positions[ranges(lows[part], sizes[part])]
            beside = self.ids[anchors + np.repeat(passes[part] % 3 - 1, sizes[part])]
            seen = np.repeat(passes[part] << 32, sizes[part]) | beside
            kept = np.flatnonzero(sieve[_slot(seen)])
            low, high = (np.searchsorted(wanted, seen[kept], edge) for edge in ("left", "right"))
            rows = ranges(low, high - low)
            which, starts = numbers[rows], np.repeat(anchors[kept], high - low) - place[rows]
            whole = self._matches(words, phrases.starts[which], phrases.sizes[which], starts)
            found.append((which[whole], starts[whole]))
        return np.concatenate([n for n, _ in found]), np.concatenate([p for _, p in found])

    def _matches(self, words: Array, begins: Array, sizes: Array, starts: Array) -> Array:
        """Which runs of words stand at their positions, in a live text."""
        whole = (starts >= 0) & (starts + sizes <= len(self.ids))
        open_, step = np.flatnonzero(whole), 0
        while len(open_):
            same = self.ids[starts[open_] + step] == words[begins[open_] + step]
            whole[open_[~same]] = False
            step += 1
            open_ = open_[same & (sizes[open_] > step)]
        hits = np.flatnonzero(whole)
        return np.asarray(hits[self.live[self.text_of(starts[hits])]])
