"""The contexts that mark a class's members: learned rules, which can also be searched for."""

import numpy as np

from storage.focus.rules import StoredRule
from storage.index.arrays import Array, chance, lookup
from workers.focus.classes.combined import learning, traits
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.stream import COMMON
from workers.focus.classes.combined.weighing import Weighed
from workers.language.lexicon import FUNCTION_WORDS

ANY_CONTEXT = "X, used like the class's members"
_MOST = 40
_LEAST_MEMBERS = 2.5  # the belief in all names that have a context
_LEAST_LIFT = 0.7


def _pairs(around: Array) -> Array:
    """One number for the two words before each place, and one for the two after."""
    return np.asarray(around[:, [0, 2]].astype(np.int64) << 32 | around[:, [1, 3]])


class Marks:
    """The most telling pairs of plain words just before or after a name."""

    def __init__(self, weighed: Weighed) -> None:
        pool = weighed.learner.seen.pool
        self._stream = pool.stream
        pairs, columns = np.unique(_pairs(weighed.learner.around), return_inverse=True)
        held = np.unique(pool.sample.owners[:, None] << 32 | columns)  # once for each name
        beliefs = chance(weighed.final)[held >> 32]
        counted = learning.lifts(held & 0xFFFFFFFF, np.ones(len(held)), beliefs)
        lift = counted.of(np.arange(len(pairs)))
        telling = np.flatnonzero((counted.seen >= _LEAST_MEMBERS) & (lift >= _LEAST_LIFT))
        merit = lift * np.log1p(counted.seen)
        self.rules: list[StoredRule] = []
        kept = []
        for at in telling[np.argsort(-merit[telling], kind="stable")].tolist():
            slots, numbers = np.divmod(divmod(int(pairs[at]), 1 << 32), COMMON + 1)
            words = self._stream.spell(numbers) if numbers.max() < COMMON else [""]
            if all(map(str.isalpha, words)) and not FUNCTION_WORDS.issuperset(words):
                query = " ".join(words)
                text = f"{query} X" if slots[0] == traits.BEFORE_2 else f"X {query}"
                self.rules.append(StoredRule(text, query, round(float(merit[at]), 3)))
                kept.append(pairs[at])
                if len(kept) == _MOST:
                    break
        self._pairs = np.array(kept, np.int64)

    def at(self, places: Places) -> Array:
        """The number of the best rule that marks each place, or the number of rules."""
        order = np.argsort(self._pairs)
        found = lookup(self._pairs[order], _pairs(traits.beside(self._stream, places)))
        return np.asarray(np.append(order, len(order))[found].min(1))

    def text(self, number: int) -> str:
        """The text of a rule, by its number."""
        return self.rules[number].text if number < len(self.rules) else ANY_CONTEXT
