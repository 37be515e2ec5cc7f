"""Verdicts: each decides its own rows at once, and moves those of similar wordings.

What the method gets wrong about each wording, in log-odds, is taken for a Gaussian process whose
covariance is how alike two wordings are. A verdict observes it. Nothing is parsed or encoded here.
"""

import json
from collections.abc import Sequence

import numpy as np

from storage.database import Connection
from storage.focus import claims, events
from storage.focus.events import Pattern, Standing
from storage.focus.mentions import is_open
from storage.focus.predicates import Predicate
from storage.index.arrays import Array, chance
from workers.focus.events import notation
from workers.focus.events.spec import EventSpec

# The variances of the error: what all wordings share, and those of like meaning, of one word, and
# a wording's own. They are set by judgement.
_ALL, _MEANING, _WORD, _OWN = 0.05, 1.0, 0.5, 0.5
_REJECTED = 0.05  # how often a rejected wording is right all the same
_ACCEPTED = 0.9  # and an accepted one. In a table, it does as well as the examples' wordings.


def _odds(probability: Array | float) -> Array:
    bounded = np.clip(probability, 0.001, 0.999)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _covariance(patterns: Sequence[Pattern]) -> Array:
    vectors = np.array([np.frombuffer(one.vector, np.int8) for one in patterns], float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    words = np.array([notation.word(one.pattern) for one in patterns])
    alike = np.maximum(vectors @ vectors.T, 0) ** 3  # A power of a covariance is one too.
    same = words[:, None] == words
    return np.asarray(_ALL + _MEANING * alike + _WORD * same + _OWN * np.eye(len(patterns)))


class Judged:
    """An event's patterns and rows in the light of its verdicts."""

    def __init__(self, db: Connection, predicate: Predicate) -> None:
        self._spec, self.patterns = EventSpec.of(predicate), events.patterns(db, predicate)
        self.rows, self._is_table = events.standings(db, predicate), bool(self._spec.columns)
        self._numbers = {one.pattern: number for number, one in enumerate(self.patterns)}
        self._given = dict(claims.verdicts(db, predicate).values())
        # A verdict on one open pattern of a word is one on the other too.
        opens = ((text, answer) for text, answer in self._given.items() if is_open(text))
        twins = {twin: answer for text, answer in opens for twin in notation.twins(text)}
        self._given = twins | self._given
        self._prior = _odds(np.array([one.confidence for one in self.patterns]))
        seeds = [one for one in self.patterns if one.iteration == 0 and one.matches]
        best = max((one.confidence for one in seeds), default=_ACCEPTED)
        # How far each wording falls short of an accepted one. A seed is one already.
        self._lack = np.maximum(_odds(best if self._is_table else _ACCEPTED) - self._prior, 0)
        self._lack[[one.iteration == 0 for one in self.patterns]] = 0
        self._shift, self._covariance = self._posterior()

    def _observations(self) -> list[tuple[int, float, float]]:
        """For each verdict, a pattern's number, the error that it shows, and its variance."""
        seen = [
            (number, self._lack[number] if answer else _odds(_REJECTED) - self._prior[number], _OWN)
            for text, number in self._numbers.items()
            if (answer := self._given.get(text)) is not None
            if answer or self._prior[number] > _odds(_REJECTED)
        ]
        for row in self.rows:
            if (
                answer := self._given.get(str(row.id))
            ) is not None and row.pattern in self._numbers:
                spread = max(row.prior * (1 - row.prior), 0.1)  # one Newton step, kept short
                seen.append((self._numbers[row.pattern], (answer - row.prior) / spread, 1 / spread))
        return [(number, float(error), noise) for number, error, noise in seen]

    def _posterior(self) -> tuple[Array, Array]:
        covariance = _covariance(self.patterns) if self.patterns else np.zeros((0, 0))
        if not (seen := self._observations()):
            return np.zeros(len(self.patterns)), covariance
        numbers, errors, noises = map(np.array, zip(*seen, strict=True))
        precision = np.bincount(numbers, 1 / noises)
        at = np.flatnonzero(precision)
        means = np.bincount(numbers, errors / noises)[at] / precision[at]
        gain = np.linalg.solve(covariance[at][:, at] + np.diag(1 / precision[at]), covariance[at])
        shift = gain.T @ means
        # A verdict on another wording casts no doubt on a seed. One on its own rows does.
        shift[[p.iteration == 0 and n not in at for n, p in enumerate(self.patterns)]] = 0
        return shift, covariance - covariance[at].T @ gain

    def decided(self, row: Standing) -> Standing:
        """A row with its probability, and whether it is shown."""
        if (own := self._given.get(str(row.id))) is not None:
            return row._replace(confidence=float(own), shown=own)
        number = self._numbers.get(row.pattern)
        accepted = number is not None and self.patterns[number].iteration is not None
        seed = number is not None and self.patterns[number].iteration == 0
        confidence, vouched = row.prior, False
        if self._given and number is not None:
            said = {one: self._given[one] for one in json.loads(row.patterns) if one in self._given}
            if any(not said[one] and (one == row.pattern or not is_open(one)) for one in said):
                return row._replace(confidence=0, shown=False)
            vouched = any(said.values())
            if shift := max(self._shift[number], self._lack[number] if vouched else -np.inf):
                confidence = round(float(chance(_odds(row.prior) + shift)), 3)
        likely = confidence >= self._spec.min_confidence
        if not self._is_table:
            likely = vouched or seed or (likely if self._spec.stops_by_confidence else accepted)
        return row._replace(confidence=confidence, shown=likely)

    def questions(self, limit: int) -> list[tuple[Pattern, float]]:
        """The patterns whose verdicts would settle most rows, each with its present confidence.

        Each counts for the doubtful rows that it would move, and is then taken as answered, so
        that the next one is unlike it.
        """
        belief, covariance = chance(self._prior + self._shift), self._covariance.copy()
        rows = np.zeros(len(self.patterns))
        np.add.at(
            rows, [self._numbers[r.pattern] for r in self.rows if r.pattern in self._numbers], 1
        )
        askable = np.array(
            [p.iteration != 0 and p.pattern not in self._given for p in self.patterns], bool
        )
        doubt, asked = belief * (1 - belief) * (rows + 1) * askable, []
        for _ in range(min(limit, int(askable.sum()))):
            spread = np.diag(covariance) + _OWN
            number = int(np.where(askable, covariance**2 @ doubt / spread, -1).argmax())
            asked.append((self.patterns[number], round(float(belief[number]), 3)))
            covariance -= np.outer(covariance[number], covariance[number]) / spread[number]
            askable[number] = doubt[number] = 0
        return asked


def settle(db: Connection, predicate: Predicate) -> None:
    """Bring every row in line with the verdicts."""
    answers = Judged(db, predicate)
    both = ((row, answers.decided(row)) for row in answers.rows)
    events.settle(db, (new for old, new in both if new != old))
