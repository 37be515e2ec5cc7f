"""Which facts to ask about: doubtful and frequent ones, whose answers settle many others."""

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.teaching.correction import Correction

_SHORTLIST = 300
_SURE = 3.0  # log-odds. Surer scores are doubted as much, since a whole group of them can be wrong.
_OFTEN, _FREQUENCY = 20, 0.1  # Up to so many mentions, a fact counts by this power of them.
_CHECK_EVERY, _CHECKS = 4, 40  # Every so many of a judge's first questions tests the judge.


def choose(correction: Correction, odds: Array, mentions: Array, open_: Array, limit: int) -> Array:
    """Some of the `open_` rows, best first. Each is chosen as if those before were answered."""
    doubts = chance(odds.clip(-_SURE, _SURE)) * chance(-odds.clip(-_SURE, _SURE))
    worth = doubts * np.clip(mentions, 1, _OFTEN) ** _FREQUENCY
    ranked = open_[np.lexsort((-odds[open_], -worth[open_]))]
    rows, chosen = ranked[:_SHORTLIST], list[int]()
    errors = correction.doubt(rows)
    for _ in range(min(limit, len(rows))):
        spread = np.diag(errors) + 1 / doubts[rows]
        gains = worth[rows] ** 2 * (doubts[rows] @ errors**2) / spread
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        errors = errors - np.outer(errors[best], errors[best]) / spread[best]
    return np.append(rows[chosen], ranked[_SHORTLIST:limit])


def checks(odds: Array, open_: Array, asked: int, limit: int) -> Array:
    """For a judge that has had so many questions, the surest rows on either side, by turns."""
    first, last = (min(n // _CHECK_EVERY, _CHECKS) for n in (asked, asked + limit))
    ranked = open_[np.argsort(odds[open_], kind="stable")]
    turns = np.arange(first, min(last, first + len(ranked) // 2))
    return np.asarray(ranked[np.where(turns % 2, -1 - (turns - first) // 2, (turns - first) // 2)])
