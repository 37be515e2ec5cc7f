"""How near in meaning the linking words are to a relation's labels, by the encoder."""

from collections.abc import Iterable, Sequence

import numpy as np

from storage.index.arrays import Array
from workers.focus.classes.combined.vectors import Vectors
from workers.language.lexicon import COMMON_VERBS

_UNRELATED = 0.15  # the cosine of most texts that have nothing to do with each other
_ANY_VERBS = sorted(COMMON_VERBS)[::16]  # a sample, against which a verb's nearness is measured


class Meaning:
    """Compares words with each label between its classes: "person works for company"."""

    def __init__(self, vectors: Vectors, labels: Sequence[str], classes: Sequence[str]) -> None:
        """`classes` are the labels of the subject's class and the object's."""
        self._vectors, self._classes = vectors, classes
        self._targets = vectors.of(self._framed(labels))

    def _framed(self, links: Iterable[str]) -> list[str]:
        return [f"{self._classes[0]} {link} {self._classes[1]}" for link in links]

    def _cosines(self, phrases: Sequence[str]) -> Array:
        return (self._vectors.of(phrases) @ self._targets.T).max(1) if phrases else np.zeros(0)

    def of_words(self, words: Iterable[str]) -> dict[str, float]:
        """By how much each word alone, such as "employee", is nearer than unrelated words are."""
        words = sorted(set(words))
        return dict(zip(words, (self._cosines(words) - _UNRELATED).clip(0).tolist(), strict=True))

    def of_verbs(self, verbs: Iterable[str]) -> dict[str, float]:
        """How much nearer each verb is, in the label's place, than most: in standard deviations."""
        verbs, usual = sorted(set(verbs)), self._cosines(self._framed(_ANY_VERBS))
        scores = (self._cosines(self._framed(verbs)) - usual.mean()) / usual.std()
        return dict(zip(verbs, scores.tolist(), strict=True))
