"""Where a probability is decided: the shipped networks, applied one after another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.classes.combined import answered, grammar, network, places, size
from workers.focus.classes.combined.assessment import Assessment
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.learning import SelfTeacher
from workers.focus.classes.combined.network import Fit, Signals
from workers.language.names import key

# Short of a large corpus, the networks doubt what rules find too much: the names at 0.08 and
# 0.37 are in the keys 0.34 and 0.56 of the time. So lower log-odds go halfway to these.
_RULED = 0.9
_HALF = -3.0  # the highest log-odds of a name that is nearly always half of another


@dataclass(frozen=True)
class Weighed:
    """The names of one class's pool, each with its log-odds."""

    work: Assessment
    fit: Fit
    learner: SelfTeacher
    signals: Signals
    ranked: Array  # by the name's own evidence
    odds: Array  # calibrated for the class
    held: Array  # with seeds and settled scores in place: what is stored
    final: Array  # with answers applied
    usually: Array  # that any one of its places names a member

    def place_odds(self, found: Places) -> Array:
        """The log-odds that each of some ordered places names a member, with just these bounds."""
        lifts = places.context_lifts(self.learner, self.final)
        parts = (
            places.signals(self.learner, self.final, self.usually, lifts, part, self.work.edges)
            for part in places.in_parts(found)
        )
        odds = np.concatenate([self.fit.place.odds(signals)[0] for signals in parts])
        both = (chance(odds) * chance(self.final[found.owners])).clip(1e-6, 1 - 1e-6)
        return np.asarray(np.log(both / (1 - both)))


class Settled(NamedTuple):
    """What an earlier job decided, by key."""

    odds: Mapping[str, float]
    taught: Mapping[str, float]  # what answers add to them


def weigh(work: Assessment, rounds: int, settled: Settled | None = None) -> Weighed:
    """Weigh a class's candidates."""
    fit = network.fitted(with_encoder=work.vectors is not None)
    seen = work.survey(fit.scout.odds(work.scout())[0])
    pool, sought = seen.pool, work.sought
    known, shifts = np.full(len(pool), np.nan), np.zeros(len(pool))
    if settled:
        keys = list(map(key, pool.phrases))
        known[:] = [settled.odds.get(name, np.nan) for name in keys]
        shifts[:] = [settled.taught.get(name, 0) for name in keys]
    learner, signals = SelfTeacher(seen), work.first(seen)
    first = teaching = fit.first.odds(signals)[0]
    others = seen.spellings  # Of the names that share a key, only the likeliest earned its score.
    known[others.most(first[others.others], len(first), -np.inf) > first + 1] = np.nan
    for _ in range(max(rounds - 1, 1)):
        teaching = np.where(np.isnan(known), teaching, known)
        signals |= learner.signals(answered.pinned(pool, teaching, sought.taught))
        ranked, usually, _ = fit.later.odds(signals)
        teaching = (first + ranked) / 2  # What was known beforehand keeps its say in every round.
    odds = size.calibrated(fit.size, size.signals(learner, signals, fit.later))
    ruled = (learner.hits > 0) & (signals["start.large"] == 0)
    odds = np.where(ruled, np.maximum(odds, (odds + _RULED) / 2), odds)
    odds = grammar.corrected(seen, work.sought, odds)
    odds = np.where(seen.wholes == np.arange(len(odds)), odds, np.minimum(odds, _HALF))
    held = np.where(np.isnan(known) | ((learner.hits > 0) & (odds > known)), odds, known)
    held = answered.pinned(pool, held, dict.fromkeys(sought.seeds, True))
    if not settled:
        shifts = answered.shifts(seen, signals, fit.later, held, sought)
    verdicts = {one.text: one.accepted for one in sought.given.verdicts}
    final = answered.pinned(pool, held + shifts, verdicts)
    usually = usually + (final - odds) / 2
    return Weighed(work, fit, learner, signals, ranked, odds, held, final, usually)
