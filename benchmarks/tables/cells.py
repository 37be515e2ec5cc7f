"""The three networks that fill tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.fit.training import Plan, Rows, linear, train
from benchmarks.tables.keys import RIGHT
from benchmarks.tables.tasks import Task
from storage.index.arrays import Array
from workers.focus.classes.combined.network import Network, Signals, table
from workers.focus.events.tables import judging, rows
from workers.focus.events.tables.judging import Choice

PLANS = {
    "first": Plan(2, (32, 16), 900, decay=1, noise=0.5, dropout=0.1),
    "later": Plan(3, (32, 16), 900, decay=1, noise=0.5, dropout=0.1),
}
_NEAR_MISS = 0.6  # what a right cell with other bounds teaches, beside an exact one
# Keys lack some right answers: reports that were passed over, and other wordings of a filler. Of 60
# likely rows that they lack, 31 were model-labelled right, which gives the second share. The first
# is set by judgement.
_MARKED_CELLS, _MARKED_ROWS = 0.9, 0.7
_GENUINE = 0.1  # A word names the event if so many of its rows stand for rows of the key.
_RIDGE = 0.01


def _cell_rows(task: Task, signals: Signals, among: Array) -> Rows:
    """Only the reports that stand for a row of the key teach which phrase fills which column."""
    kept = among & ~np.isnan(task.own)
    right = np.where(task.own == 1, 1, _NEAR_MISS * (task.own >= RIGHT))[kept]
    # A row that was placed on an unlikely word may belong to another in the same sentence.
    trust = np.broadcast_to(np.sqrt(task.sheet.chance[task.sheet.report])[:, None], kept.shape)[
        kept
    ]
    weights = trust * task.weight / (trust @ right + 30)
    inputs = table(judging.flat(signals, kept), list(signals))
    return Rows(inputs, right[:, None], weights, _MARKED_CELLS)


def _right(task: Task, chosen: Mapping[int, Sequence[Choice]]) -> Array:
    """A row is right if its word names the event and at least half of its cells are right."""
    best = np.fmax(task.overlap, task.own) >= RIGHT
    half = np.array([np.mean([best[one[:2]] for one in row]) >= 0.5 for row in chosen.values()])
    placed = np.array([not np.isnan(task.own[row[0][:2]]) for row in chosen.values()])
    word = task.sheet.word[list(chosen)]
    genuine = np.bincount(word, placed)[word] / (np.bincount(word)[word] + 3) >= _GENUINE
    return np.asarray(half & (placed | genuine))


def fit(every: Sequence[Task]) -> dict[str, Network]:
    """Each step learns from what the step before makes of the same tables."""
    whole = [(task, np.ones(task.overlap.shape, bool)) for task in every]
    examples = [_cell_rows(task, task.signals, cells) for task, cells in whole]
    first = train(list(every[0].signals), examples, PLANS["first"])

    taught = [(t, *judging.taught(first, t.sheet, t.signals, cells)) for t, cells in whole]
    later = train(list(taught[0][1]), [_cell_rows(*one) for one in taught], PLANS["later"])

    examples, names = [], list(filter(None, rows.WORDING))
    for task, signals, hopeful in taught:
        if chosen := judging.choose(task.sheet, judging.believe(later, signals, hopeful)):
            own = rows.signals(task.sheet, signals, chosen)
            # Each table counts alike, however many likely rows it has.
            weights = np.full(len(chosen), task.weight / (own["likely word"].sum() + 30))
            right = _right(task, chosen)[:, None].astype(float)
            examples.append(Rows(table(own, names), right, weights, _MARKED_ROWS))
    return {
        "first": first,
        "later": later,
        "row": linear(names, examples, np.full(len(names), _RIDGE)),
    }
