"""Where a name has one partner as a rule, its best partner counts against the others."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from storage.focus import claims
from storage.index.arrays import Array
from workers.focus.relations.candidates import Candidates, best_of
from workers.focus.relations.members import ROLES
from workers.focus.relations.scoring import Pooled
from workers.language.rules import GAP

ONE_PARTNER = 0.5  # Rivals count from this share of agreeing statements on.
_UNSTATED = 0.5  # the support, in statements, of a sure pair that no generic rule states
_LOOSE = 0.25  # what a statement counts under a rule with a gap: "the cultural capital"
_GIVEN = 1000  # and of one that the user gave as right


def support(found: Candidates, pooled: Pooled) -> Array:
    """For each pair, how many right statements the generic rules are expected to have found."""
    rows = pooled.meetings[found.ruled[pooled.meetings]]
    members = np.sqrt([one.probability * other.probability for one, other in found.pairs])
    loose = found.of_rows([GAP in (one.rule or "") for one in found.statements])[rows]
    weights = expit(pooled.linked[rows]) * np.where(loose, _LOOSE, 1)
    return np.asarray(found.total(rows, weights) * members)


def agreement(found: Candidates, pooled: Pooled) -> list[float]:
    """For each role, how often two statements about one member give it the same partner."""
    counts, shares = found.total(pooled.meetings[found.ruled[pooled.meetings]]) * found.likely, []
    for names in found.names:
        totals, alike = np.bincount(names, counts), np.bincount(names, counts * (counts - 1))
        each = alike[totals > 1] / (totals * (totals - 1))[totals > 1]
        shares.append(round(float(each.sum()) / (len(each) + 2), 3))  # Two names prove nothing.
    return shares


def strengths(stated: Array, odds: Array, right: Sequence[int], wrong: Sequence[int]) -> Array:
    """How strong a rival each pair is. The user has said that some are right, or wrong."""
    found: Array = stated + _UNSTATED * expit(odds) ** 2 + np.finfo(float).eps
    found[list(right)], found[list(wrong)] = _GIVEN, np.finfo(float).eps
    return found


def _outweighed(own: Array, other: Array) -> Array:
    return np.where(other > own, other / (other + own), 0)


def shares(found: Candidates, strength: Array, agreeing: Sequence[float]) -> Array:
    """The share of each pair's probability that better partners of its names leave it."""
    left = np.ones(len(strength))
    for role in ROLES:
        if agreeing[role] >= ONE_PARTNER:
            best = strength[best_of(found.names[role], strength)][found.names[role]]
            left *= 1 - agreeing[role] * _outweighed(strength, best)
    return left


def against_reverse(found: Candidates, strength: Array) -> Array:
    """The share that the same pair in the other direction leaves it."""
    keys = (claims.joined((other.key, one.key)) for one, other in found.pairs)
    reverse = np.append(strength, 0)[[found.numbers.get(key, -1) for key in keys]]
    return np.asarray(1 - (reverse / (reverse + strength)) ** 2)
