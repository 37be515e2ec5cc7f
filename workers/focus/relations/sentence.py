"""A sentence of words and lists of names, and what its shape says about a link between two."""

from collections.abc import Sequence

from workers.focus.relations.linking import OTHER
from workers.focus.relations.units import Names, Unit
from workers.language import hedges
from workers.language.lexicon import NOUN_VERBS, PREPOSITIONS
from workers.language.words import NOUN, shape

BEFORE, AFTER = 8, 4  # words that matter on either side of a link
# Words that present a link as a plan, or as a thing of the past.
NOT_NOW = frozenset(
    """considered declined expected former formerly instead intended offered once originally
    planned plans proposal proposed refused rejected replace replaced replacing scheduled slated
    wanted will""".split()
)
_NONE = frozenset(["none", "neither"])
_ABSENT = frozenset("absence lack no not without".split())
_NOUN_WORDS = 5  # before the first name, in which a noun of the label may be denied
_ITEM_WORDS = 6  # the most between the two names of one item of a series
_ATTACHED_WORDS = 5  # the most between a name and one that a preposition attaches to it


class WordedSentence:
    """Places `i` and `j` are among its words; `n` and `m` are numbers of its lists."""

    def __init__(self, tokens: list[str], units: Sequence[Unit], cues: frozenset[str]) -> None:
        self._tokens, self._cues = tokens, cues
        self.words = [unit if isinstance(unit, str) else unit.word for unit in units]
        self.lists = [(i, unit) for i, unit in enumerate(units) if isinstance(unit, Names)]

    def before(self, i: int, size: int = BEFORE) -> list[str]:
        return self.words[max(i - size, 0) : i]

    def after(self, j: int) -> list[str]:
        return self.words[j + 1 : j + 1 + AFTER] or [""]

    def ends_item(self, n: int, m: int) -> bool:
        """Whether a name ends an item of a series: "Lima in Peru, Quito in Ecuador"."""
        (i, _), (j, second) = self.lists[n], self.lists[m]
        if not n or self.words[i + 1 : j] != [","] or second.implied:
            return False
        place, previous = self.lists[n - 1]
        return i - place <= _ITEM_WORDS and bool(previous.roles & second.roles)

    def claimants(self, n: int, m: int) -> int:
        """The roles of other names to which the second of two may really belong."""
        words, lists = self.words, self.lists
        i, j = lists[n][0], lists[m][0]
        roles = lists[0][1].roles if n and "and" in words[i:j] else 0  # "A, from B, and starring C"
        for _, names in lists[n + 1 : m]:
            roles |= names.roles * (names.word == OTHER)
        for k, names in lists[m + 1 : m + 2]:
            if words[j + 1] in PREPOSITIONS and k - j <= _ATTACHED_WORDS:  # "opposite C in D"
                roles |= names.roles
        return roles

    def is_partial(self, m: int) -> bool:
        """Whether a name only modifies the next word."""
        j, names = self.lists[m]
        following = self.after(j)[0]
        noun = shape(following) == NOUN and following not in NOUN_VERBS
        modifies = following in ("'s", "-") or (noun and not following.endswith(("ing", "ly")))
        return modifies and not names.items[-1].quoted

    def asserts(self, n: int | None, m: int) -> bool:
        """Whether a link from a list, or from the sentence's start, is stated as a present fact."""
        i, start = (0, 0) if n is None else (self.lists[n][0], self.lists[n][1].start)
        (j, second), near = self.lists[m], self.before(i, _NOUN_WORDS)
        denying = _NONE if self._cues.isdisjoint(near) else _NONE | _ABSENT
        if not denying.isdisjoint(near):  # "none of the X", "no association of X with Y"
            return False
        if NOT_NOW.intersection([*self.before(i), *self.words[i:j]]) - self._cues:
            return False
        if n is None and hedges.of_clause(self._tokens, second.start):
            return False
        return not hedges.of_statement(self._tokens, start, second.end)
