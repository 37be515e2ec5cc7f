"""A pair's log-odds: its best statement, its repetition, and its names' classes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from storage.index.arrays import Array
from workers.focus.classes.combined.network import Signals
from workers.focus.relations import learning
from workers.focus.relations.candidates import Candidates, best_of
from workers.focus.relations.members import ROLES, UNMET
from workers.focus.relations.model import Weights, weighed
from workers.focus.relations.spec import Learned

# A name in a right pair has at most so many times the odds that its class gives it.
_SLOT_ODDS = 8
_SURE = 0.9  # From here on, a class's probability says no more about a pair.
_EDGE = 1e-4
START, WORDING = "to start with, for two names that meet", "how its best sentence links them"
MEANING, LEARNED = "what its words mean, beside the labels", "what was learned of that wording"
UNRULED = "no generic rule fits it, though they fit many"
REPETITION = "how often they meet, and under which rules"
NAMES = ("whether the subject is in its class", "whether the object is in its class")


@dataclass(frozen=True)
class Observed:
    """The signals of each row."""

    found: Candidates
    wording: Signals
    meaning: Signals  # none without the encoder
    naming: Sequence[Signals]  # for each role

    def linked(self, weights: Mapping[str, float]) -> Array:
        """Each row's log-odds of stating the relation, by the fitted model alone."""
        return weighed(self.wording | self.meaning, weights)


def learn(seen: Observed, weights: Mapping[str, float], seeds: Collection[str]) -> Learned:
    """What the documents and the seeds say about wordings."""
    found, odds = seen.found, seen.linked(weights)
    rates = learning.rates(found)
    tried = learning.trials(found, rates, seeds)
    wordings, level = learning.learn(found, odds, tried)
    odds = odds + learning.lifts(found, wordings) + level * ~found.ruled
    return Learned(
        wordings, learning.rules(found, odds, tried, wordings), rates, learning.unruled(found)
    )


def memberships(found: Candidates) -> Array:
    """For each role, the highest probability that each pair's name leaves it."""
    own = np.array([[pair[role].probability for pair in found.pairs] for role in ROLES]).clip(UNMET)
    return np.asarray(own * _SLOT_ODDS / (own * _SLOT_ODDS + 1 - own))


def lowered(odds: Array, share: Array) -> Array:
    """The log-odds of a share of some probabilities."""
    return np.where(share < 1, logit((expit(odds) * share).clip(_EDGE**2, 1 - _EDGE)), odds)


class Pooled:
    """The rows of each pair, taken together."""

    def __init__(self, seen: Observed, weights: Mapping[str, float], learned: Learned) -> None:
        self._seen, self._weights, self._learned = seen, weights, learned
        found = seen.found
        self._lifts = learning.lifts(found, learned.wordings)
        self._common = learned.unruled * ~found.ruled
        self.linked = seen.linked(weights) + self._lifts + self._common  # for each row
        self.merits = self.linked + sum(weighed(signals, weights) for signals in seen.naming)
        self.meetings = best_of(found.meeting, self.merits)  # the best row of each
        self.best = self.meetings[best_of(found.pair[self.meetings], self.merits[self.meetings])]

    def _repetition(self) -> Signals:
        seen, found = self._seen, self._seen.found
        direct = self.meetings[seen.wording["another sentence"][self.meetings] == 0]
        missed = np.log1p(-learning.expected(found, self._learned.rates))
        return {
            "meetings": np.log1p(found.total(direct)),
            "missed": missed * ~found.stated,
        }

    def _naming(self, role: int) -> Signals:
        found, own = self._seen.found, self._seen.naming[role]
        signals = {name: values[self.best] for name, values in own.items()}
        signals["member here"] = own["member here"][best_of(found.pair, own["member here"])]
        least = np.array([min(one.probability, other.probability) for one, other in found.pairs])
        direct = self._seen.wording["another sentence"][self.best] == 0
        return signals | {"both clear members": direct * logit(least.clip(0.5, _SURE)) / len(ROLES)}

    @cached_property
    def signals(self) -> dict[str, Signals]:
        """Each pair's signals, under the reasons that they are shown as."""
        seen, best = self._seen, self.best
        linking = {WORDING: seen.wording} | ({MEANING: seen.meaning} if seen.meaning else {})
        return {
            START: {"start": np.ones(len(best))},
            **{
                why: {"statement": weighed(own, self._weights)[best]}
                for why, own in linking.items()
            },
            UNRULED: {"statement": self._common[best]},
            LEARNED: {"learned": self._lifts[best]},
            REPETITION: self._repetition(),
            **{NAMES[role]: self._naming(role) for role in ROLES},
        }


def reasons(found: Candidates, pooled: Pooled, weights: Weights) -> dict[str, Array]:
    """What each reason adds to each pair's log-odds."""
    parts = {why: weighed(signals, weights.pair) for why, signals in pooled.signals.items()}
    for why, share in zip(NAMES, memberships(found), strict=True):
        odds = np.sum(list(parts.values()), 0)
        parts[why] = parts[why] + lowered(odds, share) - odds
    return parts
