"""What answers say of the scores: a Gaussian process over their errors, by Laplace's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.teaching.likeness import Likeness

_STEPS = (0.5, 0.6, 0.8, 1, 1, 1, 1)  # of Fisher scoring; the first are short, or it overshoots
_CHUNK = 500  # facts at a time, which keeps the work in the processor's cache


@dataclass(frozen=True)
class Answers:
    """Answers about some rows, with how often their giver says yes rightly and wrongly."""

    rows: Array
    yes: Array
    if_member: Array
    if_not: Array

    @property
    def weights(self) -> Array:
        """The log-odds that each answer adds to its own row."""
        right, wrong = (np.where(self.yes, p, 1 - p) for p in (self.if_member, self.if_not))
        return np.asarray(np.log(right / wrong))


class Correction:
    """Fitted to some answers, given every row's log-odds without them."""

    def __init__(self, alike: Likeness, odds: Array, answers: Answers) -> None:
        self.alike, self.answers = alike, answers
        self._among = alike.between(answers.rows, answers.rows).astype(np.float64)
        self._base, shifts = odds[answers.rows], np.zeros(len(answers.rows))
        for step in _STEPS:
            belief = chance(self._base + shifts).clip(1e-4, 1 - 1e-4)
            yes = answers.if_not + (answers.if_member - answers.if_not) * belief
            slope = (answers.if_member - answers.if_not) * belief * (1 - belief)
            # Each answer acts as a measurement of its row's error, with this variance.
            self._noise = 1 / (slope**2 / (yes * (1 - yes)) + 1e-4)
            measured = shifts + self._noise * slope * (answers.yes - yes) / (yes * (1 - yes))
            self._pulls = np.linalg.solve(self._among + np.diag(self._noise), measured)
            shifts += step * (self._among @ self._pulls - shifts)
        self._measured, self._size = measured, len(odds)

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self._among + np.diag(self._noise))

    def shifts(self) -> Array:
        """What the answers add to each row's log-odds."""
        parts = (slice(at, at + _CHUNK) for at in range(0, self._size or 1, _CHUNK))
        pulls = self._pulls.astype(np.float32)
        return np.concatenate([self.alike.between(p, self.answers.rows) @ pulls for p in parts])

    def left_out(self) -> Array:
        """For each answer, what all the others add to its row."""
        return np.asarray(self._measured - self._pulls / np.diag(self._inverse))

    def doubt(self, rows: Array) -> Array:
        """The covariance of the errors that remain in some rows."""
        told = self.alike.between(rows, self.answers.rows)
        return np.asarray(self.alike.between(rows, rows) - told @ self._inverse @ told.T)
