"""WordNet 3, read straight from its database files (formats: wndb(5) and cntlist(5))."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj"}
FILES = (
    *(f"{kind}.{part}" for kind in ("index", "data") for part in PARTS.values()),
    "cntlist.rev",
)
# Lexicographer files, from lexnames(5).
ACT, EVENT, LOCATION, PERSON, PROCESS, CHANGE = 4, 11, 15, 18, 22, 30
UNSEEN = 0.5  # The count of a word's first sense starts here, and of its k-th at UNSEEN / k.

Sense = tuple[str, int]  # a part of speech, and the synset's byte offset in that part's data file


@dataclass(frozen=True, slots=True)
class Synset:
    """One line of a data file."""

    file: int
    words: tuple[str, ...]
    pointers: tuple[tuple[str, Sense], ...]
    forms: tuple[tuple[str, Sense], ...]  # each word with a sense derived from it
    frames: frozenset[int]
    definition: str

    def linked(self, *symbols: str) -> list[Sense]:
        return [sense for symbol, sense in self.pointers if symbol in symbols]


class WordNet:
    """Senses, their frequencies and their information content. Synsets are parsed on demand."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._data = {pos: (folder / f"data.{part}").read_bytes() for pos, part in PARTS.items()}
        self._index = {
            pos: dict(
                line.split(" ", 1)
                for line in (folder / f"index.{part}").read_text("utf-8").splitlines()
                if not line.startswith(" ")  # the licence
            )
            for pos, part in PARTS.items()
        }
        # Each cache is bounded by the size of WordNet.
        self.synset = cache(self._synset)
        self.ancestors = cache(self._ancestors)

    def lemmas(self, pos: str) -> list[str]:
        """Every word of one part of speech."""
        return list(self._index[pos])

    def senses(self, lemma: str, pos: str) -> list[Sense]:
        """A word's senses, the commonest first."""
        fields = self._index[pos].get(lemma.lower(), "").split()
        return [(pos, int(offset)) for offset in fields[-int(fields[1]) :]] if fields else []

    def irregular(self, lemma: str, pos: str) -> list[str]:
        """The forms of a word that no rule gives: "froze", "kidnapped"."""
        return self._exceptions.get((lemma, pos), [])

    def shares(self, lemma: str, pos: str) -> dict[Sense, float]:
        """P(sense | word), from the counts in WordNet's sense-tagged text."""
        counts = {
            sense: self._counts[lemma.lower(), pos, rank] + UNSEEN / rank
            for rank, sense in enumerate(self.senses(lemma, pos), 1)
        }
        total = sum(counts.values())
        return {sense: count / total for sense, count in counts.items()}

    def content(self, sense: Sense) -> float:
        """Information content (Resnik 1995): -log P(the sense or one below it)."""
        below, totals = self._frequencies
        return -math.log((below[sense] + 1) / (totals[sense[0]] + 1))

    def _synset(self, sense: Sense) -> Synset:
        data, offset = self._data[sense[0]], sense[1]
        head, _, gloss = data[offset : data.index(b"\n", offset)].decode().partition("|")
        fields = head.split()
        first = 5 + 2 * int(fields[3], 16)
        last = first + 4 * int(fields[first - 1])
        words = tuple(word.lower().partition("(")[0] for word in fields[4 : first - 1 : 2])
        links = [
            (fields[i], (fields[i + 2].replace("s", "a"), int(fields[i + 1])), fields[i + 3])
            for i in range(first, last, 4)
            if fields[i + 2] != "r"
        ]
        return Synset(
            file=int(fields[1]),
            words=words,
            pointers=tuple((symbol, to) for symbol, to, _ in links),
            forms=tuple((words[int(at[:2], 16) - 1], to) for s, to, at in links if s == "+"),
            frames=frozenset(map(int, fields[last + 2 :: 3])),
            definition=gloss.partition('"')[0].strip("; "),
        )

    def _ancestors(self, sense: Sense) -> frozenset[Sense]:
        """The sense and all its hypernyms. WordNet 3.0 has a cycle, so this does not recurse."""
        found, new = set[Sense](), {sense}
        while new:
            found |= new
            new = {up for one in new for up in self.synset(one).linked("@", "@i")} - found
        return frozenset(found)

    @cached_property
    def _exceptions(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        for pos, part in PARTS.items():
            if (path := self._folder / f"{part}.exc").exists():
                for form, *lemmas in map(str.split, path.read_text("utf-8").splitlines()):
                    for lemma in lemmas:
                        found.setdefault((lemma, pos), []).append(form)
        return found

    @cached_property
    def _counts(self) -> Counter[tuple[str, str, int]]:
        counts = Counter[tuple[str, str, int]]()
        for line in (self._folder / "cntlist.rev").read_text("utf-8").splitlines():
            key, rank, count = line.split()
            lemma, _, kind = key.partition("%")
            counts[lemma, " nvara"[int(kind[0])], int(rank)] += int(count)
        return counts

    @cached_property
    def _frequencies(self) -> tuple[Counter[Sense], Counter[str]]:
        below, totals = Counter[Sense](), Counter[str]()
        for (lemma, pos, rank), count in self._counts.items():
            if pos in PARTS:
                for sense in self.senses(lemma, pos)[rank - 1 : rank]:
                    totals[pos] += count
                    for ancestor in self.ancestors(sense):
                        below[ancestor] += count
        return below, totals


@cache
def load(folder: Path) -> WordNet:
    """The process's one copy of the WordNet in a folder."""
    return WordNet(folder)
