"""From signals to cells: which phrase fills each column of a report."""

from typing import NamedTuple

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.classes.combined.network import Network, Signals
from workers.focus.events.paths import first_of_list
from workers.focus.events.tables import teaching
from workers.focus.events.tables.candidates import Contender
from workers.focus.events.tables.signals import Sheet

_HOPELESS = 0.005  # A less likely cell gets no second look.
LEAST_CELL = 0.2  # And one less likely than this stays empty.
# The keys give no offsets, so what they teach of syntax is blurred. These log-odds sharpen it. They
# are set by judgement, from reading rows, and leave F1 on the keys as it is.
_AS_IN_EXAMPLE = 1.0  # for a phrase that stands exactly as an example's filler does
_STRAYING = -1.0  # for one in a clause that tells of something else
_NAMED = 1.5  # where the examples have names, for "Ann Lee" in "the new mayor, Ann Lee"


class Choice(NamedTuple):
    """A candidate in a column."""

    filler: int
    column: int
    probability: float


def flat(signals: Signals, cells: Array) -> Signals:
    """The signals of the cells that a mask chooses."""
    places = np.nonzero(cells)
    return {name: values[places] for name, values in signals.items()}


def _believe(network: Network, signals: Signals, cells: Array, bonus: Array | float = 0) -> Array:
    odds = np.zeros(cells.shape)
    odds[cells] = network.odds(flat(signals, cells))[0]
    return np.asarray(chance(odds + bonus) * cells)


def _possible(signals: Signals) -> Array:
    """The cells that could be right. A column of dates takes dates alone, from its own clause."""
    dates, amounts = signals["wants date"], signals["wants amount"]
    counted = (signals["is amount"] + signals["is number"]) > 0
    return np.asarray(
        np.where(signals["is date"] > 0, (dates > 0) & (signals["strays"] == 0), dates < 1)
        & (counted | (amounts < 1))
        & ((signals["title"] == 0) | (signals["wants name"] < 1))
    )


def taught(first: Network, sheet: Sheet, signals: Signals, cells: Array) -> tuple[Signals, Array]:
    """The signals with those of the corpus added, and the cells that deserve a second look."""
    belief = _believe(first, signals, cells & _possible(signals))
    return signals | teaching.signals(sheet, belief), belief >= _HOPELESS


def believe(later: Network, signals: Signals, cells: Array) -> Array:
    """Each cell's probability, were its report the event; 0 outside the mask."""
    named = np.where(signals["is name"], signals["apposed"], -signals["has apposition"])
    bonus = (
        _AS_IN_EXAMPLE * signals["same wording"]
        + _STRAYING * signals["strays"]
        + _NAMED * named * signals["wants name"]
    )
    return _believe(later, signals, cells, bonus)


def _overlap(one: Contender, other: Contender) -> bool:
    a, b = one.phrase, other.phrase
    return one.start == other.start or (a.first.start < b.last.end and b.first.start < a.last.end)


def _one_list(one: Contender, other: Contender) -> bool:
    heads = (one.phrase.head, other.phrase.head)
    if any(a.dep == "appos" and a.head is b for a, b in (heads, heads[::-1])):
        return False  # two wordings of one thing
    return first_of_list(heads[0]) is first_of_list(heads[1]) and "conj" in {h.dep for h in heads}


def _completed(sheet: Sheet, row: list[Choice]) -> list[Choice]:
    """A post keeps what it is a post of, "director of the CIA", unless that has its own column."""
    fillers = sheet.found.fillers
    for at, choice in enumerate(row):
        bare, following = fillers[choice.filler], fillers[choice.filler + 1 : choice.filler + 2]
        for whole in following if bare.sort == "people" and bare.head.tag != "NNS" else ():
            free = not any(_overlap(whole, fillers[one.filler]) for one in row if one is not choice)
            if (
                whole.report == bare.report
                and whole.head is bare.head
                and whole.phrase.extended
                and free
            ):
                row[at] = choice._replace(filler=choice.filler + 1)
    return row


def choose(sheet: Sheet, belief: Array) -> dict[int, list[Choice]]:
    """Each report's cells, the likeliest first. A column takes one phrase, or one list."""
    fillers, rows = sheet.found.fillers, dict[int, list[Choice]]()
    numbers, columns = np.nonzero(belief >= LEAST_CELL)
    values = belief[numbers, columns]
    options = map(Choice, numbers.tolist(), columns.tolist(), values.tolist())
    for option in sorted(options, key=lambda one: -one.probability):
        filler = fillers[option.filler]
        row = rows.setdefault(filler.report, [])
        same = [fillers[one.filler] for one in row if one.column == option.column]
        free = not any(_overlap(filler, fillers[one.filler]) for one in row)
        if free and all(_one_list(filler, other) for other in same):
            row.append(option)
    return {number: _completed(sheet, row) for number, row in sorted(rows.items())}
