"""Seeds and answers, as they bear on the names of a pool."""

from collections.abc import Mapping, Sequence

import numpy as np

from storage.index.arrays import Array, mix
from workers.focus.classes.combined import identity
from workers.focus.classes.combined.assessment import Sought
from workers.focus.classes.combined.network import Network, Signals
from workers.focus.classes.combined.pool import NamePool
from workers.focus.classes.combined.survey import PoolSurvey
from workers.focus.teaching import likeness
from workers.focus.teaching.lesson import Lesson
from workers.focus.teaching.likeness import Likeness

_SURE = 8.0  # the log-odds of a seed or a verdict
_FORMS = (identity.TERM, identity.NAME, identity.TITLE)
_OF_FORM = ("start", "bounds", "shape")  # the kinds of signal that say nothing of meaning


def _rows(pool: NamePool, names: Sequence[str]) -> Array:
    """For each form, the row of each name, or -1."""
    wordings = identity.of_phrases(names)
    return np.array([pool.find(wordings | np.uint64(form)) for form in _FORMS])


def pinned(pool: NamePool, odds: Array, told: Mapping[str, bool]) -> Array:
    """Log-odds in which the user's word stands. "Nice" does not speak for "nice"."""
    rows, right = _rows(pool, list(told)), np.array(list(told.values()), bool)
    capital = np.array([name != name.lower() for name in told], bool)
    rows[identity.TERM, right & capital & (rows[identity.NAME] >= 0)] = -1
    odds = np.append(odds, 0)  # The last place takes what is said of no row.
    odds[rows] = np.where(right, _SURE, -_SURE)
    return odds[:-1]


def rows(pool: NamePool, odds: Array, sought: Sought) -> dict[str, int]:
    """The likeliest row of each name that has an answer, by key."""
    names = sought.answered
    found = _rows(pool, list(names.values()))
    best = found[np.append(odds, -np.inf)[found].argmax(0), np.arange(len(names))]
    return {key: row for key, row in zip(names, best.tolist(), strict=True) if row >= 0}


def traits(seen: PoolSurvey, signals: Signals, later: Network, at: Array) -> Array:
    """What some rows are like, for answers about other names to move them."""
    inputs = later.standardised(signals, at)
    of_form = np.array([name.startswith(_OF_FORM) for name in later.names])
    views = {
        "use": seen.profiles["use"][at],
        "meaning": seen.profiles["all"][at],
        "spelling": likeness.folded(seen.spelling.matrix[at], seen.spelling.hashes, "spelling"),
        "form": inputs[:, of_form],
        "evidence": inputs[:, ~of_form],
    }
    if seen.vectors is not None:
        columns = np.arange(seen.vectors.shape[1], dtype=np.uint64)
        views["wording"] = likeness.folded(seen.vectors[at], mix(columns, columns), "wording")
    return likeness.packed(views)


def shifts(
    seen: PoolSurvey, signals: Signals, later: Network, odds: Array, sought: Sought
) -> Array:
    """What the answers add to each row's log-odds."""
    if not (answered := rows(seen.pool, odds, sought)):
        return np.zeros(len(odds))
    alike = Likeness.of(traits(seen, signals, later, np.arange(len(odds))), odds)
    return Lesson(alike, odds, answered, sought.given).shifts()
