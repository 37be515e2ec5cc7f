"""All answers about one focus, each weighed by who gave it and how it came about."""

from collections.abc import Mapping, Sequence

import numpy as np

from storage.focus.answers import Given
from storage.index.arrays import Array, chance
from workers.focus.teaching import reliability
from workers.focus.teaching.correction import Answers, Correction
from workers.focus.teaching.likeness import Likeness
from workers.focus.teaching.reliability import Reliability

MOST_ANSWERS = 2000  # So many of the latest teach. The fit's time grows with their cube.
_PERSON = Reliability(0.9999, 0.0001)  # A person is believed even against the surest score.


def _answers(said: Sequence[tuple[int, bool, Reliability]]) -> Answers:
    table = np.array([(row, yes, *rates) for row, yes, rates in said[-MOST_ANSWERS:]], float)
    rows, yes, if_member, if_not = table.reshape(-1, 4).T
    return Answers(rows.astype(np.int64), yes > 0, if_member, if_not)


class Lesson:
    """What some answers teach about rows with these traits and log-odds."""

    def __init__(self, alike: Likeness, odds: Array, rows: Mapping[str, int], given: Given) -> None:
        verdicts = {rows[v.key]: v for v in given.verdicts if v.key in rows and v.teaches}
        asked = [(row, v.accepted, _PERSON) for row, v in verdicts.items() if v.asked]
        offered = [(row, v.accepted, _PERSON) for row, v in verdicts.items() if not v.asked]
        opinions = [one for one in given.opinions if one.key in rows and one.known]

        known = odds.astype(np.float64)
        known[list(verdicts)] = [np.inf if v.accepted else -np.inf for v in verdicts.values()]
        self.judges: dict[str, Reliability] = {}
        for source in {one.source for one in opinions}:
            own = [one for one in opinions if one.source == source]
            yes, at = np.array([one.accepted for one in own]), [rows[one.key] for one in own]
            self.judges[source] = reliability.estimate(yes, known[at])

        self.opinions = opinions[max(len(opinions) + len(asked) - MOST_ANSWERS, 0) :]
        said = [(rows[o.key], bool(o.accepted), self.judges[o.source]) for o in self.opinions]
        self.correction = Correction(alike, odds, _answers(said + asked))
        self._odds, self._offered, self.heard = odds, _answers(offered), _answers(said)

    def shifts(self) -> Array:
        """What the answers add to each row's log-odds, with each opinion's own weight."""
        shifts, heard = self.correction.shifts().astype(np.float64), self.heard
        if len(heard.rows):
            shifts[heard.rows] = self.correction.left_out()[: len(heard.rows)]
        if len(self._offered.rows):
            shifts += _locally(self.correction.alike, self._odds + shifts, self._offered)
        np.add.at(shifts, heard.rows, heard.weights)
        return shifts


def _locally(alike: Likeness, odds: Array, offered: Answers) -> Array:
    """Shifts that move similar rows, and leave the class as large as it was.

    Whoever rejects the wrong names in a list, unasked, says nothing of how many are right.
    """
    shifts, beliefs = Correction(alike, odds, offered).shifts(), chance(odds)
    doubts = beliefs * (1 - beliefs)
    doubts[offered.rows] = 0
    # The likely and the unlikely are kept apart, or the many unlikely would decide alone.
    levels = np.column_stack([beliefs, 1 - beliefs])
    weighted = levels.T * doubts
    common = np.linalg.solve(weighted @ levels + 1e-3 * np.eye(2), weighted @ shifts)
    return np.asarray(shifts - levels @ common)
