"""Hashes by which copies are known: a print for each sentence, and a sketch of each text.

Both see only words, so spacing, punctuation and the marks of a quoted e-mail change neither.
"""

from typing import NamedTuple

import numpy as np

from storage.index.arrays import Array, mix

RUN = 3  # Texts are compared by their runs of so many words.
LEAST_WORDS = 4  # A shorter line is a name or a heading, which unrelated texts share.
_BIN_BITS = 5
BINS = 1 << _BIN_BITS  # numbers in a sketch
EMPTY = np.uint32(0xFFFFFFFF)  # a bin into which no run fell
_FACTORS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)  # any large odd numbers


class WordHashes(NamedTuple):
    """The tokens that are no marks."""

    positions: Array
    hashes: Array


def are_words(packed: Array) -> Array:
    """Which tokens of a packed vocabulary are words. A mark is one character, and no letter."""
    ends = np.flatnonzero(packed == ord("\t"))
    starts = np.append(0, ends[:-1] + 1)
    found = np.ones(len(ends), bool)
    first = packed[starts]
    width = 1 + (first >= 0xC0).astype(np.int64) + (first >= 0xE0) + (first >= 0xF0)  # in UTF-8
    for at in np.flatnonzero(ends - starts == width).tolist():
        found[at] = packed[starts[at] : ends[at]].tobytes().decode().isalnum()
    return found


def words(ids: Array, hashes: Array, wordy: Array) -> WordHashes:
    """The words among some tokens. `hashes` and `wordy` are by token id."""
    positions = np.flatnonzero(wordy[ids])
    return WordHashes(positions, hashes[ids[positions]])


def runs(hashes: Array) -> Array:
    """A hash for the run that starts at each word, as far as there is room for one."""
    short = hashes.astype(np.uint32)
    size = max(len(short) - RUN + 1, 0)
    found = np.zeros(size, np.uint32)
    for step, factor in enumerate(_FACTORS):
        found += short[step : step + size] * factor
    return found


def of_sentences(found: WordHashes, breaks: Array, bounds: Array) -> Array:
    """The print of the sentence after each break, or 0 if it has no word.

    That of a short line takes in its neighbours, so a list is a copy but a lone name is not.
    """
    firsts = np.searchsorted(found.positions, breaks)
    sizes = np.diff(firsts, append=len(found.positions))
    filled = np.flatnonzero(sizes)
    prints = np.zeros(len(breaks), np.uint64)
    if not len(filled):
        return prints
    # Each word's hash times its place in the sentence, from two sums over the whole array.
    places = np.arange(1, len(found.hashes) + 1, dtype=np.uint64)
    own = np.add.reduceat(found.hashes * places, firsts[filled])
    own -= np.add.reduceat(found.hashes, firsts[filled]) * firsts[filled].astype(np.uint64)
    together = np.diff(np.searchsorted(bounds, breaks[filled], "right")) == 0
    none = np.zeros(1, np.uint64)
    before, after = np.append(none, own[:-1] * together), np.append(own[1:] * together, none)
    prints[filled] = np.where(sizes[filled] < LEAST_WORDS, mix(mix(before, own), after), own)
    return prints


def sketches(found: WordHashes, bounds: Array) -> Array:
    """For each text, the least hash of its runs in each bin.

    The share of bins in which two texts agree estimates the share of their runs that both have:
    Li, Owen and Zhang, "One permutation hashing", 2012.
    """
    hashes, edges = runs(found.hashes), np.searchsorted(found.positions, bounds)
    slots = np.repeat(np.arange(len(edges) - 1) * BINS, np.diff(edges))[: len(hashes)]
    slots += hashes >> (32 - _BIN_BITS)
    crossing = (edges[1:, None] - np.arange(1, RUN)).ravel()  # into the next text
    hashes[crossing[(crossing >= 0) & (crossing < len(hashes))]] = EMPTY
    least = np.full((len(edges) - 1) * BINS, EMPTY)
    np.minimum.at(least, slots, hashes)
    return least.reshape(-1, BINS)
