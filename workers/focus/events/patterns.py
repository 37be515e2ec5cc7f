"""The patterns of a corpus, as sparse matrices."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
from scipy import sparse

from storage.focus.mentions import Mention, is_open
from storage.index.arrays import Array

K = TypeVar("K", bound=Hashable)
PARTS_OF_SPEECH = "vna"


def numbered(values: Iterable[K]) -> tuple[list[K], Array]:
    """The distinct values in order of appearance, and each value's place among them."""
    numbers: defaultdict[K, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, values), np.int64)
    return list(numbers), places


def tally(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) pair occurs."""
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def likeness(counts: sparse.csr_array, anchors: Array) -> Array:
    """From 0 to 1, how much each row has of what is peculiar to some rows.

    It is the root of a cosine between positive pointwise mutual informations.
    """
    cells = counts.tocoo()
    expected = counts.sum(axis=1)[cells.row] * counts.sum(axis=0)[cells.col] / max(counts.sum(), 1)
    values = np.maximum(np.log((cells.data + 1) / (expected + 1)), 0)
    lengths = np.sqrt(np.bincount(cells.row, values**2, counts.shape[0]))
    values /= np.maximum(lengths, 1e-9)[cells.row]
    profiles = sparse.csr_array((values, (cells.row, cells.col)), shape=counts.shape)
    centre = profiles[anchors].sum(axis=0)
    return np.asarray(np.sqrt(profiles @ (centre / max(float(np.linalg.norm(centre)), 1e-9))))


class Patterns:
    """Which patterns occur in which documents. Patterns are numbered alphabetically.

    A *word* is a pattern's lemma with the part of speech that the pattern mostly has: "bid/v".
    """

    def __init__(self, documents: Iterable[Sequence[Mention]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        flat: list[int] = []
        self.size = 0  # documents
        for mentions in documents:
            for mention in mentions:
                pos = PARTS_OF_SPEECH.index(mention.pos)
                for pattern in mention.patterns():
                    flat += (numbers[pattern], self.size, mention.start, pos)
            self.size += 1
        self.texts = sorted(numbers)
        self.numbers = {text: number for number, text in enumerate(self.texts)}
        order = np.array([self.numbers[text] for text in numbers], np.int64)
        # One entry for each occurrence of a pattern.
        first, self.document, self.start, parts = np.array(flat, np.int64).reshape(-1, 4).T
        self.pattern = order[first]

        total = len(self.texts)
        self.counts = np.bincount(self.pattern, minlength=total)
        self.in_documents = tally(self.pattern, self.document, (total, self.size)).sign()
        usual = tally(self.pattern, parts, (total, 3)).toarray().argmax(axis=1).tolist()
        fields = [text.split(" ") for text in self.texts]
        self.roles, self.role = numbered(field[0] for field in fields)
        self.arguments, self.argument = numbered(field[2] for field in fields)
        self.constraints, self.constraint = numbered(f"{field[0]} {field[2]}" for field in fields)
        self.words, self.word = numbered(
            f"{field[1]}/{PARTS_OF_SPEECH[pos]}" for field, pos in zip(fields, usual, strict=True)
        )
        self.is_open = np.array([is_open(text) for text in self.texts], bool)

    def find(self, texts: Iterable[str]) -> list[int]:
        """The numbers of those patterns that occur."""
        return [self.numbers[text] for text in texts if text in self.numbers]


def split_word(word: str) -> tuple[str, str]:
    """The lemma and the part of speech of "bid/v"."""
    return word[:-2], word[-1]
