"""Statements as arrays, with a row for each pair that each of them could state."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from storage.focus import claims
from storage.index import repeats
from storage.index.arrays import Array, firsts
from storage.index.search import Index
from storage.index.segment import word_hashes
from workers.focus.relations import wordings
from workers.focus.relations.members import ROLES, Member
from workers.focus.relations.reading import Statement
from workers.focus.relations.tokens import Filler


class Candidates:
    """Rows are in an order that depends on the texts alone."""

    def __init__(self, index: Index, statements: Iterable[Statement], unordered: bool) -> None:
        """With `unordered`, a pair and its reverse are one."""
        self.statements = sorted(statements, key=lambda one: (one.spotted.text, one.spotted.start))
        self.wordings = [wordings.of(one) for one in self.statements]
        self.pairs: list[tuple[Member, Member]] = []
        self.numbers: dict[str, int] = {}  # of each pair, by its key
        self.fillers: list[tuple[Filler, Filler]] = []
        rows = []
        for number, statement in enumerate(self.statements):
            for one, other in product(statement.subjects, statement.objects):
                if one.member.key != other.member.key:
                    turned = unordered and other.member.key < one.member.key
                    rows.append((number, self._add((other, one) if turned else (one, other))))
        self.statement, self.pair = np.array(rows, np.int64).reshape(-1, 2).T
        self.meeting = self._meetings(index)

    def _add(self, fillers: tuple[Filler, Filler]) -> int:
        self.fillers.append(fillers)
        members = fillers[0].member, fillers[1].member
        key = claims.joined((members[0].key, members[1].key))
        if key not in self.numbers:
            self.numbers[key] = len(self.pairs)
            self.pairs.append(members)
        return self.numbers[key]

    def of_rows(self, values: Sequence[float]) -> Array:
        """Each row's value, from each statement's."""
        return np.asarray(np.array(values, float)[self.statement])

    @cached_property
    def ruled(self) -> Array:
        """Whether each row fits a generic rule."""
        return self.of_rows([bool(one.rule) for one in self.statements]) > 0

    @cached_property
    def stated(self) -> Array:
        """Whether a generic rule states each pair."""
        return self.total(np.flatnonzero(self.ruled)) > 0

    @cached_property
    def generic(self) -> set[str]:
        """The wordings that are generic rules."""
        return {self.wordings[number][0] for number in self.statement[self.ruled].tolist()}

    @cached_property
    def likely(self) -> Array:
        """Whether both names of each pair are more likely members than not."""
        return np.array(
            [min(one.probability, other.probability) >= 0.5 for one, other in self.pairs]
        )

    def _meetings(self, index: Index) -> Array:
        """A number that the rows of one pair in one sentence share, and in any copy of it."""
        sentences = [(one.spotted.text_id, one.spotted.start) for one in self.statements]
        places = np.array(sentences, np.int64).reshape(-1, 2)
        prints, families = repeats.origins(index.segments, *places.T)
        # A sentence too short to have a print is known by its place.
        own = np.where(prints, prints.astype(np.int64), places[:, 0] << 32 | places[:, 1])
        meetings = _numbered(self.pair, own[self.statement])
        # Of a text's near-copies, only the first to hold a pair counts for it.
        kin, texts = _numbered(self.pair, families[self.statement]), places[self.statement, 0]
        first = np.unique(kin, return_index=True)[1][kin]
        return _numbered(self.pair, np.where(texts == texts[first], meetings, meetings[first]))

    @cached_property
    def names(self) -> list[Array]:
        """For each role, a number for each pair that it shares with those of the same name."""
        keys = ([pair[role].key for pair in self.pairs] for role in ROLES)
        return [np.unique(word_hashes(own), return_inverse=True)[1] for own in keys]

    def total(self, rows: Array, weights: Array | None = None) -> Array:
        """For each pair, the number of some rows, or the sum of their weights."""
        return np.bincount(self.pair[rows], weights, len(self.pairs))


def best_of(groups: Array, merits: Array) -> Array:
    """The position of the highest merit in each group, in the order of the groups."""
    order = np.lexsort((-merits, groups))
    return np.asarray(order[firsts(groups[order])])


def _numbered(pairs: Array, values: Array) -> Array:
    """A number from 0 on for each distinct combination."""
    return np.unique(pairs << 32 | np.unique(values, return_inverse=True)[1], return_inverse=True)[
        1
    ]
