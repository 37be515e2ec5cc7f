"""Where a class's kept names occur: each place judged, spelled, and quoted where it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from storage.focus.claims import Evidence
from storage.index.arrays import Array, chance, firsts
from storage.index.characters import plain
from storage.index.search import Index
from workers.focus.classes.combined import identity, places
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.links import Links
from workers.focus.classes.combined.marks import Marks
from workers.focus.classes.combined.spelled import Spelled, spell
from workers.focus.classes.combined.weighing import Weighed

_SENTENCES = 3  # for a name from these log-odds; any other gets one
_WORTH_SENTENCES = -1.4
_LOST = 9.0  # A place that another name won is quoted only for want of others.


@dataclass(frozen=True)
class Occurring:
    """Every place of some names, in the order of the stream."""

    places: Places
    spelled: Spelled
    odds: Array  # that it names a member, with just these bounds
    won: Array  # whether no likelier place overlaps it

    def usual_spellings(self) -> dict[int, str]:
        """Each row's most frequent spelling; in a tie, lower case first."""
        spellings = self.spelled.spellings
        pairs, times = np.unique(
            self.places.owners << 32 | self.spelled.numbers, return_counts=True
        )
        rows, numbers = np.divmod(pairs, 1 << 32)
        ranks = np.argsort(np.argsort(np.array(spellings, object)))
        order = np.lexsort((-ranks[numbers], -times, rows))
        order = order[firsts(rows[order])]
        return {int(rows[at]): " ".join(plain(spellings[numbers[at]]).split()) for at in order}

    @cached_property
    def _overlaps(self) -> Links:
        links = places.overlaps(self.places)
        return Links(np.append(links.ones, links.others), np.append(links.others, links.ones))

    def probabilities(self, odds: Array) -> Array:
        """That a member is named at each place, whatever its bounds. Its row's log-odds cap it."""
        own, links = chance(self.odds), self._overlaps
        others = np.bincount(links.ones, own[links.others], len(own))
        return np.asarray(np.minimum(own + others, chance(odds)[self.places.owners]))

    def ceilings(self, size: int) -> Array:
        """For each of so many rows, the log-odds that one of its places is not another name's."""
        both = self._overlaps
        taken = np.where(self.won, self.odds, -np.inf)[both.others]
        free = np.where(self.won, np.inf, -both.most(taken, len(self.odds), -np.inf))
        best = Links(self.places.owners, self.places.owners).most(free, size, -np.inf)
        return np.asarray(np.where(best == -np.inf, np.inf, best))


def find(index: Index, weighed: Weighed, rows: Array) -> Occurring:
    """Judge every place of some rows."""
    pool = weighed.learner.seen.pool
    found = places.in_order(pool.places(rows))
    odds = weighed.place_odds(found)
    return Occurring(found, spell(index, pool.stream, found), odds, places.winners(found, odds))


def sentences(
    index: Index, weighed: Weighed, marks: Marks, found: Occurring, keys: Mapping[int, str]
) -> list[Evidence]:
    """Evidence for some rows: their best places, each under the context that marks it."""
    pool, spelled = weighed.learner.seen.pool, found.spelled
    at = np.flatnonzero(np.isin(found.places.owners, list(keys)))
    rules, lost = marks.at(found.places[at]), _LOST * ~found.won[at]
    order = np.lexsort((lost - found.odds[at], rules, lost, found.places.owners[at]))
    owners = found.places.owners[at[order]]
    turns = np.arange(len(owners)) - np.searchsorted(owners, owners)
    order = order[turns < np.where(weighed.final[owners] > _WORTH_SENTENCES, _SENTENCES, 1)]
    at, rules = at[order], rules[order]
    segments, positions = pool.stream.tokens(found.places.starts[at])
    evidence = []
    for number in np.unique(segments).tolist():
        own, segment = np.flatnonzero(segments == number), index.segments[number]
        quotes = index.quote(segment, segment.sentence_of(positions[own]))
        for place, rule, quote in zip(at[own].tolist(), rules[own].tolist(), quotes, strict=True):
            row, spelling = (
                int(found.places.owners[place]),
                spelled.spellings[spelled.numbers[place]],
            )
            form = identity.FORMS[pool.forms[row]]
            evidence.append(Evidence(keys[row], spelling, marks.text(rule), *quote, form))
    return evidence
