"""Array idioms that the index and its users share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ranges(starts: Array, sizes: Array) -> Array:
    """The concatenation of `arange(start, start + size)` for each pair."""
    ends = np.cumsum(sizes, dtype=np.int64)
    return np.asarray(np.repeat(starts - ends + sizes, sizes) + np.arange(sizes.sum()))


def lookup(ordered: Array, values: Array) -> Array:
    """Where each value stands in a sorted array, or -1."""
    if not len(ordered):
        return np.full(np.shape(values), -1)
    at = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[at] == values, at, -1)


def firsts(ordered: Array) -> Array:
    """A mask of the first element of each run of equal values."""
    mask = np.ones(len(ordered), bool)
    mask[1:] = ordered[1:] != ordered[:-1]
    return mask


def mix(left: Array, right: Array) -> Array:
    """Fold one more 64-bit hash into a running one. Order matters."""
    mixed: Array = left >> np.uint64(29)
    mixed ^= left
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed += right
    return mixed


def chance(odds: Array) -> Array:
    """The probability that has these log-odds. It spares commands the import of scipy."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))
