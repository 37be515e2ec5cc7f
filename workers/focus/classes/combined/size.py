"""How large, plain and complete a class looks, which decides how far its ranking is trusted."""

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.classes.combined.learning import EXPOSURE, SelfTeacher
from workers.focus.classes.combined.network import Network, Signals

_BEST = 15  # names
# A broad class fills the places where its members stand, and a narrow one shares them with rivals.
_BREADTH = ("use.mass 1", "use.mass 5", "use.relative lift")
# Where the best names are very near the label, the next ones tend to be near misses.
_NEARNESS = ("meaning.usual lift", "meaning.near")
_BENDS = (-2.5, 0.0, 1.2)  # log-odds at which the calibration may change its slope
_LEVELS = np.arange(-2.5, 4, 0.5)  # log-odds at which the rules' catch is counted
_SUREST, _SUREST_SHARE = 25, 0.05  # names, or that share of the class
_SMALL = 10_000  # pieces
_LEAST_SLOPE = 0.3
_DOUBT = 15  # A catch of so many names is needed before it says much.


def _recapture(learner: SelfTeacher, blind: Array, ranked: Array) -> Array:
    """How much the rules say that each name's log-odds are too low.

    The rules catch members at some rate, which the surest names show. If names of middling belief
    are caught about as often, the class is larger than it looked; if seldom, it is nearly complete
    and they are near misses. This is capture and recapture, so `blind` must not know the rules.
    """
    beliefs, hits = chance(blind), learner.hits
    exposure = learner.seen.pool.counts**EXPOSURE
    surest = np.argsort(-blind, kind="stable")[: max(_SUREST, int(beliefs.sum() * _SUREST_SHARE))]
    rate = (hits[surest].sum() + 0.5) / (exposure[surest].sum() + 5)
    levels = np.digitize(blind, _LEVELS)
    nearness = np.exp(-(np.subtract.outer(_LEVELS, _LEVELS) ** 2))
    caught, due = (
        nearness @ np.bincount(levels, weights, len(_LEVELS) + 1)[1:] + _DOUBT
        for weights in (hits > 0, beliefs * -np.expm1(-rate * exposure))
    )
    return np.asarray(np.interp(ranked, _LEVELS, np.log(caught / due)))


def signals(learner: SelfTeacher, evidence: Signals, later: Network) -> Signals:
    """A name's log-odds by the network `later`, and figures of the whole class."""
    inputs = later.standardised(evidence, slice(None))
    ranked, _, outright = later.run(inputs)
    best, firm = np.argsort(-ranked, kind="stable")[:_BEST], chance(ranked) ** 2 + 1e-12
    shares = firm / firm.sum()
    whole = {"outright": shares @ (outright - ranked)}
    whole |= {name: shares @ evidence[name] for name in _BREADTH}
    whole |= {name: evidence[name][best].mean() for name in _NEARNESS if name in evidence}
    odds, large = np.maximum(ranked, -7), evidence["start.large"]
    recapture = np.zeros(len(odds))
    if large.any():  # In a corpus of ordinary size the rules catch too little to tell.
        without_rules = np.array([not name.startswith("rules") for name in later.names])
        recapture = _recapture(learner, later.run(inputs * without_rules)[0], ranked)
    small = np.clip(np.log(_SMALL / learner.seen.pool.stream.size), 0, 3.5)
    found = {f"class {name}": np.full(len(odds), value) for name, value in whole.items()}
    for bend in _BENDS:
        found[f"odds from {bend}"] = np.maximum(odds, bend)
        found[f"odds from {bend} if large"] = np.maximum(odds, bend) * large
    return found | {
        "odds": odds,
        "recapture if large": recapture * large,
        "outright if large": whole["outright"] * large,
        "odds if large": odds * large,
        "large": large,
        # A few sentences hold too few names for their ranking among themselves to say much.
        "small": np.full(len(odds), small),
        "odds if small": odds * small,
        "outright if small": np.full(len(odds), whole["outright"] * small),
    }


def calibrated(network: Network, found: Signals) -> Array:
    """The final log-odds. They keep the order of the ranking, from its top down."""
    order = np.argsort(-found["odds"], kind="stable")
    floor = _LEAST_SLOPE * found["odds"]
    odds = network.odds(found)[0] - floor
    odds[order] = np.minimum.accumulate(odds[order])
    return np.asarray(odds + floor)
