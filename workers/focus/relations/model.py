"""The weights that turn signals into log-odds. `benchmarks/fit/relations.py` makes them."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from storage.index.arrays import Array
from workers.focus.classes.combined.network import Signals

SHIPPED = Path(__file__).with_name("relations.json")


class Weights(msgspec.Struct, frozen=True):
    """Two linear models, by the names of their signals. Neither knows any relation."""

    statement: dict[str, float]
    pair: dict[str, float]


class Fits(msgspec.Struct, frozen=True):
    """For runs with the encoder, and without."""

    with_encoder: Weights
    bare: Weights


@cache
def fitted(with_encoder: bool) -> Weights:
    """The shipped weights, or those in the folder `KNOWITALL_FIT`."""
    other = Path(os.environ.get("KNOWITALL_FIT", SHIPPED.parent), SHIPPED.name)
    fits = msgspec.json.decode((other if other.exists() else SHIPPED).read_bytes(), type=Fits)
    return fits.with_encoder if with_encoder else fits.bare


def weighed(signals: Signals, weights: Mapping[str, float]) -> Array:
    """The log-odds that some signals add."""
    return np.asarray(sum(weights[name] * values for name, values in signals.items()))
