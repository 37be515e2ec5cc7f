"""Answers to count queries from the local index."""

from collections.abc import Sequence

import numpy as np

from storage.index.arrays import Array, lookup, ranges
from storage.index.search import Index
from workers.focus.discriminators import Count, Query

NEAR_TOKENS = 10  # AltaVista's NEAR, which the paper refers to, meant within ten words.


def from_index(index: Index) -> Count:
    """Count in the stored documents. Copies count once."""
    index = index.without_repeats()

    def count(queries: Sequence[Query]) -> Array:
        total = np.zeros(len(queries), np.int64)
        shapes: dict[tuple[int, bool], list[int]] = {}
        for i, (phrases, near) in enumerate(queries):
            shapes.setdefault((len(phrases), near), []).append(i)
        for (size, near), rows in shapes.items():
            alike = [queries[i].phrases for i in rows]
            total[rows] = (
                _together(index, alike, near) if size > 1 else index.counts([p for (p,) in alike])
            )
        return total

    return count


def _together(index: Index, queries: Sequence[tuple[str, ...]], near: bool) -> Array:
    """Documents in which each later phrase of a query accompanies its first one."""
    numbers: dict[str, int] = {}
    table = np.array([[numbers.setdefault(p, len(numbers)) for p in query] for query in queries])
    total = np.zeros(len(queries), np.int64)
    for segment, phrase, position in index.locate(list(numbers)):
        # One sorted key a match: its phrase, then where it is, as exactly as the query needs.
        keys = np.unique(phrase << 32 | (position if near else segment.text_of(position)))
        starts, ends = (np.searchsorted(keys, (table[:, 0] + i) << 32) for i in (0, 1))
        query = np.repeat(np.arange(len(queries)), ends - starts)
        place = keys[ranges(starts, ends - starts)] & 0xFFFFFFFF
        for column in table.T[1:]:
            wanted = column[query] << 32 | place
            if near:
                at = np.minimum(np.searchsorted(keys, wanted - NEAR_TOKENS), len(keys) - 1)
                met = abs(keys[at] - wanted) <= NEAR_TOKENS
                met[met] = segment.text_of(keys[at[met]] & 0xFFFFFFFF) == segment.text_of(
                    place[met]
                )
            else:
                met = lookup(keys, wanted) >= 0
            query, place = query[met], place[met]
        documents = np.unique(query << 32 | (segment.text_of(place) if near else place))
        total += np.bincount(documents >> 32, minlength=len(queries))
    return total
