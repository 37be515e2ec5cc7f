"""The small networks that turn signals into log-odds. None of them knows any class."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from storage.index import arrayfile
from storage.index.arrays import Array
from workers.focus.classes.combined import shipped

Signals = dict[str, Array]  # by name, a number for each row
_CHUNK = 8192  # rows
LIMIT = 5.0  # No signal counts for more than so many standard deviations.


def table(signals: Signals, names: list[str], rows: slice | Array = slice(None)) -> Array:
    """Some signals side by side."""
    return np.array([signals[name][rows] for name in names], np.float32).T


@dataclass(frozen=True)
class Network:
    """A few two-layer networks side by side, whose log-odds are averaged."""

    names: list[str]
    arrays: Mapping[str, Array]

    def standardised(self, signals: Signals, rows: slice | Array) -> Array:
        """The inputs for some rows."""
        inputs = (table(signals, self.names, rows) - self.arrays["means"]) / self.arrays["scales"]
        return np.asarray(np.clip(inputs, -LIMIT, LIMIT))

    def run(self, inputs: Array) -> Array:
        """Log-odds from standardised inputs."""
        weights = self.arrays
        hidden = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
        hidden = np.maximum(hidden @ weights["second"] + weights["second_bias"], 0)
        odds = hidden @ weights["last"] + inputs @ weights["direct"] + weights["last_bias"]
        return np.asarray(odds.mean(0).T)

    def odds(self, signals: Signals) -> Array:
        """For each question that the network answers, the log-odds of each row."""
        size = len(signals[self.names[0]])
        parts = [slice(at, at + _CHUNK) for at in range(0, size or 1, _CHUNK)]
        return np.concatenate([self.run(self.standardised(signals, part)) for part in parts], 1)


@dataclass(frozen=True)
class Fit:
    """The networks of one fit."""

    scout: Network  # Which names deserve a closer look?
    first: Network  # Is it a member, by what was known beforehand and by the rules?
    later: Network  # Is it, given the other likely members? And at most of its places?
    size: Network  # And given how large and how complete the class looks?
    place: Network  # If it is one, does this place name it?


def network_of(arrays: Mapping[str, Array], name: str) -> Network:
    """The network whose arrays are stored under a prefix."""
    own = {k.removeprefix(f"{name}."): v for k, v in arrays.items() if k.startswith(f"{name}.")}
    return Network(arrayfile.unpack_words(own["names"]), own)


@cache
def fitted(with_encoder: bool) -> Fit:
    """The fit that ships with the program, for runs with or without an encoder."""
    arrays = shipped.arrays("networks" if with_encoder else "networks-bare")
    return Fit(*(network_of(arrays, step.name) for step in fields(Fit)))
