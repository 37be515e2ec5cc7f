"""How far a judge can be trusted, by how its answers follow what was known without it."""

from typing import NamedTuple

import numpy as np

from storage.index.arrays import Array, chance

_RATES = np.linspace(0.04, 0.96, 24)  # at which a judge may say yes
_USUAL_ERROR, _PRESUMED = 0.1, 20  # A judge starts as if so many answers had shown this error rate.
_LOPSIDED = 0.1  # by which its two error rates usually differ
# The scores may be too high or too low throughout, and too sure. That is not the judge's fault.
_OFFSETS, _SPREAD, _SLOPES = np.arange(-3.0, 3.5, 0.5), 1.2, (0.5, 0.75, 1.0)
_LEAST_GAP = 0.25  # Rates nearer than this may be chance, and would still drag the whole class.
_STEP, _SURE = 0.25, 12  # log-odds


class Reliability(NamedTuple):
    """How often someone says yes of a member, and of anything else."""

    if_member: float
    if_not: float


def _presumed(hits: Array, alarms: Array) -> Array:
    """The probability of each pair of rates beforehand. Half of it is for knowing nothing."""
    errors = np.array([1 - hits, alarms])
    usual = (errors**_USUAL_ERROR * (1 - errors) ** (1 - _USUAL_ERROR)).prod(0) ** _PRESUMED
    knowing = usual * np.exp(-((errors[0] - errors[1]) ** 2) / (2 * _LOPSIDED**2)) * (hits > alarms)
    return np.asarray(knowing / knowing.sum() + (hits == alarms) / len(_RATES))


def estimate(yes: Array, odds: Array) -> Reliability:
    """The expected rates, from answers about facts with these log-odds."""
    levels, at = np.unique(np.rint(odds.clip(-_SURE, _SURE) / _STEP) * _STEP, return_inverse=True)
    hits, alarms = np.array([(a, b) for a in _RATES for b in _RATES if a >= b]).T
    beliefs = chance(np.add.outer(_OFFSETS, np.outer(_SLOPES, levels)))
    due = alarms + (hits - alarms) * beliefs[..., None]
    fit = np.bincount(at, yes) @ np.log(due) + np.bincount(at, ~yes) @ np.log1p(-due)
    fit -= _OFFSETS[:, None, None] ** 2 / (2 * _SPREAD**2)
    weights = np.exp(fit - fit.max()).sum((0, 1)) * _presumed(hits, alarms)
    if_member, if_not = (float(weights @ rates / weights.sum()) for rates in (hits, alarms))
    if if_member - if_not < _LEAST_GAP:
        if_member = if_not = (if_member + if_not) / 2
    return Reliability(if_member, if_not)
