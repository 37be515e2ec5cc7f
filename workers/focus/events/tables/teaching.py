"""The corpus teaches itself: what fills each column, and by which words and ways.

Whatever is said of a candidate comes from other documents than its own, or it would vouch for
itself.
"""

from collections.abc import Hashable, Iterable

import numpy as np

from storage.index.arrays import Array
from workers.focus.classes.combined.network import Signals
from workers.focus.events.patterns import numbered, tally
from workers.focus.events.tables.signals import Sheet, rivals

_SHRINK = 3  # Imagined average cases, which keep what is said of a rare key modest.
_RIDGE = 0.003  # about the variance of a unit vector along one of its 384 dimensions
_SMALL = 0.01  # added to probabilities under a logarithm


def _totals(keys: Array, values: Array) -> Array:
    """For each row, the sums of the rows with its key."""
    groups = tally(keys, np.arange(len(keys)), (int(keys.max()) + 1, len(keys)))
    return np.asarray(groups @ values)[keys]


def elsewhere(keys: Array, documents: Array, values: Array, weights: Array) -> Array:
    """For each row, the mean of the rows with its key in other documents, less the mean of all."""
    centred = values - np.average(values, 0, weights + 1e-9)
    counted = np.column_stack([centred, np.ones(len(keys))]) * weights[:, None]
    own = np.unique(keys * (documents.max() + 1) + documents, return_inverse=True)[1]
    others = _totals(keys, counted) - _totals(own, counted)
    return np.asarray(others[:, :-1] / (others[:, -1:] + _SHRINK))


def _best_by_report(sheet: Sheet, values: Array) -> Array:
    """For each report, the greatest value of its candidates in each column."""
    best = np.zeros((len(sheet.found.reports), values.shape[1]))
    np.maximum.at(best, sheet.report, values)
    return best


def _affinity(sheet: Sheet, belief: Array) -> Array:
    """How like each column's likely fillers a phrase is, by Fisher's discriminant on its vector."""
    centred = sheet.vectors - sheet.vectors.mean(0)
    spread = centred.T @ centred / len(centred) + _RIDGE * np.eye(centred.shape[1])
    half, scores = sheet.document[sheet.report] % 2, np.zeros(belief.shape)
    for side in (0, 1):
        others = np.flatnonzero(half != side)
        weights = tally(sheet.text[others], others, (len(centred), len(half))) @ belief**2
        total = weights.sum(0)
        direction = np.linalg.solve(spread, centred.T @ np.sqrt(weights)).astype(np.float32)
        along = centred @ direction
        trust = total / (total + _SHRINK)
        scores[half == side] = (along / (along.std(0) + 1e-9) * trust)[sheet.text[half == side]]
    return np.asarray(scores)


def _keys(values: Iterable[Hashable]) -> Array:
    return numbered(values)[1]


def signals(sheet: Sheet, belief: Array) -> Signals:
    """What a first belief in each candidate, were its report the event, says of the others."""
    fillers, report = sheet.found.fillers, sheet.report
    document, word, likely = sheet.document[report], sheet.word[report], sheet.chance[report]
    sure, everyone = belief * likely[:, None], np.ones(len(report))

    def lift(key: Array, values: Array, weights: Array) -> Array:
        usual = np.average(values, 0, weights + 1e-9) + _SMALL
        ratio = 1 + elsewhere(key, document, values, weights) / usual
        return np.asarray(np.log(np.maximum(ratio, _SMALL)))

    head = lift(_keys(one.head.lemma for one in fillers), belief, likely)
    sort = lift(_keys((one.sort, one.head.entity) for one in fillers), belief, likely)
    affinity, route = _affinity(sheet, sure), _keys(one.way.route for one in fillers)
    by_word, best = (
        _keys(zip(word.tolist(), route.tolist(), strict=True)),
        _best_by_report(sheet, belief),
    )
    repeated = _totals(_keys(zip(document.tolist(), sheet.text.tolist(), strict=True)), sure) - sure
    compared = {
        "belief": belief,
        "affinity": affinity,
        "head": head,
        "way's affinity": elsewhere(by_word, document, affinity, everyone),
        "way's heads": elsewhere(by_word, document, head, everyone),
        "repeated": np.log1p(np.maximum(repeated, 0)),
    }
    return compared | {
        **{f"{name}, elsewhere": rivals(one) for name, one in compared.items()},
        "first": np.log(belief + _SMALL),
        "sort": sort,
        "way's sorts": elsewhere(by_word, document, sort, everyone),
        "route's affinity": elsewhere(route, document, affinity, likely),
        "share of the best": belief / (best[report] + 1e-9),
    }
