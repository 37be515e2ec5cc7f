"""Labelled text, and how well a set of patterns finds its events (the paper's section 5.4)."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from storage.errors import UsageError
from storage.index.arrays import Array
from storage.index.tokens import sentences
from workers.focus.events import parser
from workers.focus.events.patterns import Patterns
from workers.focus.events.resources import Resources

FOLDS = 5
MAX_BYTES = 50_000_000
_SHAPE = '{"text": ..., "events": [{"type": ..., "start": ..., "end": ...}]}'


class Label(msgspec.Struct, frozen=True):
    type: str
    start: int
    end: int


class Labelled(msgspec.Struct, frozen=True):
    """One line of a labelled file. Without `sentences`, the index's own are used."""

    text: str
    events: tuple[Label, ...]
    sentences: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        spans = [*self.sentences, *((label.start, label.end) for label in self.events)]
        if not all(0 <= start < end <= len(self.text) for start, end in spans):
            raise ValueError("an offset lies outside the text")


def read(path: Path) -> list[Labelled]:
    """The documents of a labelled JSON Lines file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES:,} bytes. Use a sample of it.")
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {path} as UTF-8 text: {error}") from error
    found = []
    for number, line in enumerate(lines, 1):
        try:
            found += [msgspec.json.decode(line, type=Labelled)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise UsageError(f"{path}, line {number}: {error}. Expected {_SHAPE}") from error
    return found


def types_for(name: str, given: Sequence[str], labelled: Sequence[Labelled]) -> set[str]:
    """The file's types that are the event: those given, or its name ("Die" is "Life.Die")."""
    wanted = {one.lower() for one in given or [name]}
    present = {label.type for document in labelled for label in document.events}
    return {one for one in present if wanted & {one.lower(), one.lower().rpartition(".")[2]}}


@lru_cache(maxsize=2)
def _parse(resources: Resources, texts: tuple[str, ...]) -> Patterns:
    return Patterns(one.mentions for one in parser.parse_whole(resources, texts))


def patterns_of(resources: Resources, labelled: Sequence[Labelled]) -> Patterns:
    """The patterns in labelled documents, all of whose sentences are parsed."""
    return _parse(resources, tuple(document.text for document in labelled))


class Figures(NamedTuple):
    precision: float
    recall: float
    f1: float


def figures(right: int, found: int, wanted: int) -> Figures:
    return Figures(
        right / max(found, 1), right / max(wanted, 1), 2 * right / max(found + wanted, 1)
    )


class Judge:
    """Scores patterns by the sentences, and by the trigger words, that they find.

    Recall counts every labelled trigger, even one with no argument, which the paper leaves out.
    """

    def __init__(
        self, labelled: Sequence[Labelled], patterns: Patterns, types: Collection[str]
    ) -> None:
        self.patterns = patterns
        # Offsets into all the documents, laid end to end.
        bases = np.cumsum([0, *(len(document.text) + 1 for document in labelled)])
        starts, spans = [], set()
        for base, document in zip(bases.tolist(), labelled, strict=False):
            bounds = document.sentences or [(s.start, s.end) for s in sentences(document.text)]
            starts += [base, *(base + start for start, _ in bounds)]
            spans |= {(base + e.start, base + e.end) for e in document.events if e.type in types}
        first, last = np.array([(-1, -1), *sorted(spans)]).T
        self._word = bases[patterns.document] + patterns.start
        label = np.searchsorted(first, self._word, "right") - 1
        self._label = np.where(self._word < last[label], label, 0)  # 0: not a trigger
        self._triggers = len(spans)
        self._sentence = np.searchsorted(np.unique(starts), self._word, "right")
        self._relevant = np.unique(np.searchsorted(np.unique(starts), first[1:], "right"))

    def _score(self, fired: Array) -> dict[str, Figures]:
        found = np.unique(self._sentence[fired])
        right = len(np.intersect1d(found, self._relevant, assume_unique=True))
        labels = np.count_nonzero(np.unique(self._label[fired]))
        return {
            "sentence": figures(right, len(found), len(self._relevant)),
            "trigger": figures(int(labels), len(np.unique(self._word[fired])), self._triggers),
        }

    def _matching(self, texts: Collection[str]) -> Array:
        chosen = np.zeros(len(self.patterns.texts), bool)
        chosen[self.patterns.find(texts)] = True
        return chosen[self.patterns.pattern]

    def score(self, accepted: Collection[str], vetoes: Collection[str] = ()) -> dict[str, Figures]:
        """Precision, recall and F1 at both levels. A word that matches a veto is no trigger."""
        vetoed = np.isin(self._word, self._word[self._matching(vetoes)])
        return self._score(self._matching(accepted) & ~vetoed)

    def tally(self, among: Array) -> tuple[Array, Array]:
        """For each pattern, how many of these occurrences are triggers, and how many there are."""
        pattern, size = self.patterns.pattern[among], len(self.patterns.texts)
        return np.bincount(pattern, self._label[among] > 0, size), np.bincount(pattern, None, size)

    def supervised(self, *, open_patterns: bool = False) -> dict[str, Figures]:
        """Section 5.4.1: patterns that mostly hold a trigger, under cross-validation.

        Documents are dealt into the folds in turn, and the folds' answers are pooled.
        """
        patterns = self.patterns
        fired = np.zeros(len(patterns.pattern), bool)
        for fold in range(FOLDS):
            held_out = patterns.document % FOLDS == fold
            right, total = self.tally(~held_out)
            positive = (2 * right > total) & (open_patterns | ~patterns.is_open)
            fired |= held_out & positive[patterns.pattern]
        return self._score(fired)
