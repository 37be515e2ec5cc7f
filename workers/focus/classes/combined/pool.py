"""The names that are weighed for one class, with a sample of their places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from storage.index.arrays import Array, lookup, ranges
from workers.focus.classes.combined import identity, inventory, spans, tags
from workers.focus.classes.combined.inventory import Inventory, NameTable, Places
from workers.focus.classes.combined.stream import Stream

SAMPLE = 16  # places of each name
_OFTEN = 4  # places


def searched(stream: Stream, phrases: Sequence[str]) -> NameTable:
    """Every place that has one of the phrases, however unlike a name it looks there."""
    starts, ends = identity.search(stream, phrases)
    fits = ends - starts < 256
    starts, ends = starts[fits], ends[fits]
    found = spans.Proposal(starts, (ends - starts).astype(np.uint8), np.zeros(len(starts)))
    drawn = inventory.lots(stream, starts, ends)
    return inventory.group(identity.of_spans(stream, starts, ends), found, drawn)


class NamePool:
    """Some rows of the inventory, and then names that were searched for."""

    def __init__(self, corpus: Inventory, rows: Array, more: NameTable) -> None:
        self.stream = corpus.stream
        rows = rows[lookup(more.identities, corpus.names.identities[rows]) < 0]
        self._parts = [(corpus.names, rows), (more, np.arange(len(more.identities)))]
        self.identities = np.concatenate([names.identities[at] for names, at in self._parts])
        self.counts = np.concatenate([names.counts(at) for names, at in self._parts])
        self.forms = identity.form(self.identities)
        self._order = np.argsort(self.identities)

    def __len__(self) -> int:
        return len(self.identities)

    def find(self, identities: Array) -> Array:
        """The row of each identity, or -1."""
        at = lookup(self.identities[self._order], identities)
        return np.asarray(np.append(self._order, -1)[at])

    def places(self, rows: Array, most: int | None = None) -> Places:
        """All places of some ascending rows, or a sample of each one's. Owners are rows."""
        parts, first = [], 0
        for names, own in self._parts:
            wanted = rows[(rows >= first) & (rows < first + len(own))]
            found = names.places(own[wanted - first], most)
            parts.append((wanted[found.owners], found.starts, found.ends))
            first += len(own)
        return Places(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def sample(self) -> Places:
        """The places that stand for each name."""
        return self.places(np.arange(len(self)), SAMPLE)

    def mean(self, values: Array) -> Array:
        """For each name, the mean of a value of its sampled places."""
        return np.asarray(np.bincount(self.sample.owners, values) / np.minimum(self.counts, SAMPLE))

    @cached_property
    def words(self) -> "Words":
        """Each name's words, as its first place has them."""
        return words_at(self.stream, self.places(np.arange(len(self)), 1))

    @cached_property
    def cohesive(self) -> Array:
        """Which names have ends that seldom stand apart, as "Trinidad and Tobago" has."""
        uses = self.stream.counts[self.words.numbers]
        ends = np.stack([self.words.first(uses), self.words.last(uses)])
        often = (self.counts >= _OFTEN) & (self.forms != identity.TERM)
        return np.asarray(often & (self.counts >= np.maximum(0.8 * ends.min(0), 0.2 * ends.max(0))))

    def bounds(self, places: Places, edges: spans.Edges) -> spans.Bounds:
        """How well some places are bounded. Nothing parts a cohesive name."""
        found = spans.bounds(self.stream.tags, places.starts, places.ends, edges)
        return replace(found, inside=found.inside * ~self.cohesive[places.owners])

    @cached_property
    def phrases(self) -> list[str]:
        """Each name as the encoder is given it."""
        return [name.lower() for name in self.written]

    @cached_property
    def written(self) -> list[str]:
        """Each name, with a space between its words."""
        words = [word.strip() for word in self.stream.spell(self.words.numbers)]
        return [" ".join(words[a:b]) for a, b in pairwise(self.words.offsets.tolist())]


@dataclass(frozen=True)
class Words:
    """The words of some names, one name after another."""

    numbers: Array
    tags: Array
    offsets: Array

    @cached_property
    def sizes(self) -> Array:
        """How many each name has."""
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Array:
        """The name of each word."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def first(self, values: Array) -> Array:
        """For each name, the value of its first word."""
        return np.asarray(values[self.offsets[:-1]])

    def last(self, values: Array) -> Array:
        """For each name, the value of its last word."""
        return np.asarray(values[self.offsets[1:] - 1])

    def most(self, values: Array) -> Array:
        """For each name, the greatest value of its words."""
        return np.maximum.reduceat(values, self.offsets[:-1])

    def mean(self, values: Array) -> Array:
        """For each name, the mean value of its words."""
        return np.asarray(np.bincount(self.owners, values) / self.sizes, np.float32)


def words_at(stream: Stream, places: Places) -> Words:
    """The words at some places, without the hyphens that join them."""
    sizes = places.ends - places.starts
    at = ranges(places.starts, sizes)
    kept = stream.tags[at] != tags.HYPHEN
    offsets = np.append(0, np.cumsum(kept)[np.cumsum(sizes) - 1])
    return Words(stream.words(at[kept]), stream.tags[at[kept]], offsets)
