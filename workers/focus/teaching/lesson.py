"""All answers about one focus, each weighed by who gave it and how it came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from storage.focus.answers import Given, Opinion
from storage.index.arrays import Array
from workers.focus.teaching.correction import Answers, Correction, chance
from workers.focus.teaching.likeness import Likeness

MOST_ANSWERS = 2000  # So many of the latest teach. The fit's time grows with their cube.
_SLIPS = 1e-4  # A person is believed even against the surest score.
_RATES = np.linspace(0.04, 0.96, 24)  # at which a judge may say yes
_USUAL_ERROR, _PRESUMED = 0.2, 6  # A judge starts as if so many answers had shown this error rate.
_REFITS = 2


@dataclass(frozen=True)
class Reliability:
    """How often a judge says yes of a member, and of anything else."""

    if_member: float
    if_not: float


def _answers(said: Sequence[tuple[int, bool]], by: Reliability) -> Answers:
    rows, yes = np.array(said, np.int64).reshape(-1, 2).T
    return Answers(rows, yes > 0, np.full(len(rows), by.if_member), np.full(len(rows), by.if_not))


def reliability(yes: Array, beliefs: Array) -> Reliability:
    """The expected rates, given what is believed of the same facts on other grounds."""
    hits, alarms = np.array([(a, b) for a in _RATES for b in _RATES if a >= b]).T
    errors = np.array([1 - hits, alarms])
    usual = (errors**_USUAL_ERROR * (1 - errors) ** (1 - _USUAL_ERROR)).prod(0) ** _PRESUMED
    # Beforehand, it is as likely to know nothing as to know something.
    blind, knowing = hits == alarms, usual * (hits > alarms)
    due = alarms[:, None] + (hits - alarms)[:, None] * beliefs
    fit = np.log(np.where(yes, due, 1 - due)).sum(1)
    weights = np.exp(fit - fit.max()) * (blind / blind.sum() + knowing / knowing.sum())
    return Reliability(*(float(weights @ rates / weights.sum()) for rates in (hits, alarms)))


class Lesson:
    """What some answers teach about rows with these traits and log-odds."""

    def __init__(self, alike: Likeness, odds: Array, rows: Mapping[str, int], given: Given) -> None:
        self.alike, self.odds = alike, odds
        person = Reliability(1 - _SLIPS, _SLIPS)
        verdicts = {rows[v.key]: v for v in given.verdicts if v.key in rows and v.teaches}
        self._verdicts = {row: verdict.accepted for row, verdict in verdicts.items()}
        asked, offered = (
            _answers([(row, v.accepted) for row, v in verdicts.items() if v.asked == was], person)
            for was in (True, False)
        )
        self.opinions = [one for one in given.opinions if one.key in rows and one.known]
        self.judges: dict[str, Reliability] = {}
        self._fit(asked[-MOST_ANSWERS:], rows)
        self.shifts = self.correction.shifts().astype(np.float64)
        # What each opinion adds to its own row, on top of what all other answers do.
        said = self.correction.answers[: len(self.opinions)]
        self.weights = said.weights
        if len(said):
            self.shifts[said.rows] = self.correction.left_out()[: len(said)]
        if len(offered):
            self.shifts += self._locally(offered[-MOST_ANSWERS:])
        np.add.at(self.shifts, said.rows, self.weights)

    def _said(self, opinions: Sequence[Opinion], rows: Mapping[str, int]) -> Answers:
        rates = [self.judges[one.source] for one in opinions]
        return Answers(
            np.array([rows[one.key] for one in opinions], np.int64),
            np.array([one.accepted for one in opinions], bool),
            np.array([rate.if_member for rate in rates]),
            np.array([rate.if_not for rate in rates]),
        )

    def _fit(self, asked: Answers, rows: Mapping[str, int]) -> None:
        """Fit the correction, and by turns each judge's reliability."""
        self.opinions = self.opinions[max(len(self.opinions) + len(asked) - MOST_ANSWERS, 0) :]
        at = np.array([rows[one.key] for one in self.opinions], np.int64)
        yes = np.array([one.accepted for one in self.opinions], bool)
        sources = np.array([one.source for one in self.opinions])
        checked = np.array([self._verdicts.get(row, np.nan) for row in at.tolist()], float)
        beliefs = before = chance(self.odds[at])
        for turn in range(_REFITS if self.opinions else 1):
            if turn:
                # A judge that always says the same agrees with itself, so the scores keep a say.
                after = chance(self.odds[at] + self.correction.left_out()[: len(at)])
                beliefs = (before + after) / 2
            beliefs = np.where(np.isnan(checked), beliefs, checked)
            for source in set(sources.tolist()):
                self.judges[source] = reliability(*(a[sources == source] for a in (yes, beliefs)))
            answers = self._said(self.opinions, rows) + asked
            self.correction: Correction = Correction(self.alike, self.odds, answers)

    def _locally(self, offered: Answers) -> Array:
        """Shifts that move similar rows, and leave the class as large as it was.

        Whoever rejects the wrong names in a list, unasked, says nothing of how many are right.
        """
        odds = self.odds + self.shifts
        shifts = Correction(self.alike, odds, offered).shifts()
        others = np.ones(len(odds), bool)
        others[offered.rows] = False
        beliefs = chance(odds)
        # The likely and the unlikely are kept apart, or the many unlikely would decide alone.
        levels = np.column_stack([beliefs, 1 - beliefs])
        weighted = levels.T * (others * beliefs * (1 - beliefs))
        common = np.linalg.solve(weighted @ levels + 1e-3 * np.eye(2), weighted @ shifts)
        return np.asarray(shifts - levels @ common)
