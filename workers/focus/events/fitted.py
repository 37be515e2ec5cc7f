"""The numbers that ship for events. They know no event; `benchmarks/tables` makes them."""

import os
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from storage.index.arrays import Array
from workers.focus.classes.combined.network import Network, Signals, network_of

FOLDER = Path(__file__).with_name("data")
_SHOWN = 0.0005  # A smaller term is left out of an explanation.


@dataclass(frozen=True)
class EventFit:
    """The networks of one fit."""

    word: Network  # Before any parsing: does this word name the event?
    pattern: Network  # Does a match of this pattern?
    first: Network  # By the examples alone: does this phrase fill that column?
    later: Network  # Does it, given what fills the columns elsewhere?
    row: Network  # Is this row right?


def file_name(with_encoder: bool) -> str:
    return "events.npz" if with_encoder else "events-bare.npz"


@cache
def shipped(with_encoder: bool) -> EventFit:
    """The fit for runs with or without an encoder. One in the folder `KNOWITALL_FIT` wins."""
    other = Path(os.environ.get("KNOWITALL_FIT", FOLDER), file_name(with_encoder))
    with np.load(other if other.exists() else FOLDER / other.name) as file:
        arrays = dict(file)
    return EventFit(*(network_of(arrays, step.name) for step in fields(EventFit)))


def reasons(
    network: Network, signals: Signals, row: int, wording: dict[str, str]
) -> list[tuple[str, float]]:
    """The terms of a linear network's log-odds for one row, beside a row whose signals are 0.

    `wording` says what each signal means, and under "" what that other row stands for.
    """
    both = {name: np.array([signals[name][row], 0]) for name in network.names}
    inputs = network.standardised(both, slice(None))
    weighed: Array = (inputs[0] - inputs[1]) * network.arrays["direct"][0, :, 0]
    terms = dict.fromkeys(wording.values(), 0.0)
    terms[wording[""]] = float(network.run(inputs)[0, 1])
    for name, term in zip(network.names, weighed.tolist(), strict=True):
        terms[wording[name]] += term
    return [(text, round(term, 3)) for text, term in terms.items() if abs(term) >= _SHOWN]
