"""What speaks for a row: that it reports the event, and that half of its cells are right."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.classes.combined.network import Network, Signals
from workers.focus.events import fitted
from workers.focus.events.patterns import likeness, numbered, tally
from workers.focus.events.tables.judging import Choice
from workers.focus.events.tables.signals import Sheet
from workers.focus.events.tables.teaching import elsewhere

_FAINT = 0.003  # added to a word's chance under a logarithm
_SPREAD = 0.05  # The least spread of cosines, so that a few rows cannot make much of a little.
# What each signal means, for `explain`.
WORDING = {
    "": "any row",
    "seed word": "its word is an example's",
    "word": "how likely its word is to name the event",
    "likely word": "how likely its word is to name the event",
    "filled": "how many cells it has, and how sure they are",
    "least": "how sure its weakest cell is",
    "wording": "its fillers stand as in an example",
    "sorts": "its fillers are names, amounts or people where the examples' are",
    "heads": "its fillers fill the same columns in other documents",
    "topic": "its phrases mean what the examples' do",
    "word's arguments": "its word takes the arguments that the examples' words take",
    "word's topic": "so do those of its word in other documents",
    "word's fillers": "its word has the fillers that likelier words have nearby",
}


def _topic(sheet: Sheet, reports: list[int], examples: Array) -> Array:
    """How like the examples all the phrases around each trigger are together."""
    phrases = tally(sheet.report, sheet.text, (len(sheet.found.reports), len(sheet.vectors)))
    summed = phrases[reports] @ sheet.vectors
    return np.asarray(summed @ examples / (np.linalg.norm(summed, axis=1) + 1e-9))


def _arguments(sheet: Sheet) -> Array:
    """For each report, how like the seeds' words its word is in the arguments that it takes."""
    direct = [one for one in sheet.found.fillers if one.way.role and one.way.steps == 1]
    kinds, kind = numbered(
        (one.way.role, what)
        for one in direct
        for what in (one.head.entity or one.sort, one.head.lemma)
    )
    words = sheet.word[[one.report for one in direct]].repeat(2)
    counts = tally(words, kind, (len(sheet.words), len(kinds)))
    return likeness(counts, np.unique(sheet.word[sheet.seeded]))[sheet.word]


def signals(sheet: Sheet, cells: Signals, rows: Mapping[int, Sequence[Choice]]) -> Signals:
    """The signals of each row, in order, given those of all cells."""
    at = list(rows)
    row = np.repeat(np.arange(len(at)), list(map(len, rows.values())))
    filler, column, belief = map(np.array, zip(*(c for r in rows.values() for c in r), strict=True))
    likely, seeded, filled = sheet.chance[at], sheet.seeded[at], np.bincount(row, belief)

    def mean(name: str) -> Array:
        return np.asarray(np.bincount(row, belief * cells[name][filler, column]) / filled)

    def relative(values: Array) -> Array:
        """Beside the rows of the likely words."""
        return np.asarray(values - np.average(values, weights=likely + 1e-9))

    def of_word(values: Array) -> Array:
        others = elsewhere(sheet.word[at], sheet.document[at], values[:, None], np.ones(len(at)))
        return np.asarray((others[:, 0] + values.mean()) * ~seeded)

    topic = relative(_topic(sheet, at, sheet.topic))
    topic /= max(float(topic.std()), _SPREAD)
    return {
        "seed word": seeded,
        "word": np.log(likely + _FAINT),
        "likely word": likely,
        "filled": np.log(filled),
        "least": np.array([one[-1].probability for one in rows.values()]),
        "wording": mean("same wording"),
        "sorts": mean("same sort"),
        "heads": relative(mean("head")),
        "topic": topic,
        "word's arguments": _arguments(sheet)[at] * ~seeded,
        "word's topic": of_word(topic),
        "word's fillers": of_word(relative(mean("repeated"))),
    }


def judged(
    network: Network, signals: Signals, row: int, odds: float
) -> tuple[float, list[tuple[str, float]]]:
    """A row's probability, and the reasons that add up to it.

    Half of its cells being right does not make a row fit to believe, so its doubt is at least half
    that of its weakest cell.
    """
    reasons, least = fitted.reasons(network, signals, row, WORDING), float(signals["least"][row])
    if (excess := odds - math.log((1 + least) / max(1 - least, 1e-6))) > 0:
        reasons.append(("no row is much surer than its weakest cell", round(-excess, 3)))
    return round(float(chance(np.array(odds - max(excess, 0)))), 3), reasons
