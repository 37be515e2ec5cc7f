"""The profile of a corpus: for every name in it, the contexts that it occurs in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from storage import arrayfile
from storage.arrays import Array, lookup, ranges
from storage.segment import Phrases
from storage.tokens import BREAK, join, tokenize
from workers.assess.combined import contexts, mentions
from workers.assess.combined.census import INDEX_BITS

# A row is divided by the root of this plus its squared length, so a name met once stays unsure.
_SHRINK = 350.0
_ROW_ARRAYS = ("identity", "kind", "size", "texts", "sampled", "scale", "first_example")


@dataclass(frozen=True)
class Profile:
    """A row for each name and a column for each context."""

    matrix: sparse.csr_array  # the root of each count, times the context's rarity and `scale`
    graph: sparse.csr_array  # the root of how often two names stand side by side in a list
    identity: Array
    kind: Array
    size: Array
    texts: Array  # how many documents hold it
    sampled: Array  # how many of its mentions were looked at
    scale: Array
    first_example: Array
    example_positions: Array
    example_columns: Array
    hashes: Array
    templates: Array
    rarity: Array
    wording: Array  # up to three indices into `words`
    words: list[str]
    order: Array = field(init=False)  # the rows, sorted by identity

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", np.argsort(self.identity, kind="stable"))

    def rows(self, spellings: Sequence[str], kinds: Array) -> Array:
        """The row of each spelling, or -1."""
        folded = Phrases([tokenize(spelling) for spelling in spellings]).hashes
        at = lookup(self.identity[self.order], mentions.identity(folded, kinds) >> INDEX_BITS)
        return np.append(self.order, -1)[at]

    def examples(self, rows: Array) -> tuple[Array, Array]:
        """Indices of the examples of some rows, and for each its place in `rows`."""
        sizes = np.minimum(self.sampled[rows], contexts.EXAMPLES).astype(np.int64)
        return ranges(self.first_example[rows], sizes), np.repeat(np.arange(len(rows)), sizes)

    def holding(self, words: set[str]) -> Array:
        """A mask of the columns whose wording has any of these words."""
        return np.asarray(np.array([w in words for w in self.words], bool)[self.wording].any(1))

    def tokens(self, column: int) -> list[str]:
        """A phrase's words, with "X" where the name stands."""
        offsets = contexts.PHRASES[self.templates[column]]
        words = [self.words[i] for i in self.wording[column, : len(offsets)].tolist()]
        words.insert(sum(offset < 0 for offset in offsets), "X")
        return words

    def phrase(self, column: int) -> str:
        """A phrase as users see it: "mayor of X"."""
        words = self.tokens(column)
        edges = {0: "<start>", len(words) - 1: "<end>"}
        return join([edges[i] if word == BREAK else word for i, word in enumerate(words)])


def load(arrays: Mapping[str, Array], like: Profile | None = None) -> Profile:
    """A profile from its stored arrays. With `like`, it has that profile's columns."""
    height, pointers, columns = len(arrays["identity"]), arrays["pointers"], arrays["columns"]
    hashes, rarity = arrays["hashes"], arrays["rarity"]
    example_columns, counts = arrays["example_columns"], arrays["counts"]
    if like:
        order = np.argsort(like.hashes)
        moved = np.append(order, -1)[lookup(like.hashes[order], hashes)].astype(np.int32)
        columns, example_columns = moved[columns], np.append(moved, -1)[example_columns]
        counts, columns = counts * (columns >= 0), np.maximum(columns, 0)
        hashes, rarity = like.hashes, like.rarity
    values = np.empty(len(columns), np.float32)
    scale = np.empty(height, np.float32)
    for low in range(0, height, 8192):  # in pieces that stay in the processor's cache
        edges = pointers[low : low + 8193]
        piece, sizes = values[edges[0] : edges[-1]], np.diff(edges)
        np.sqrt(counts[edges[0] : edges[-1]], piece, dtype=np.float32)
        piece *= rarity[columns[edges[0] : edges[-1]]]
        squares = np.add.reduceat(np.append(piece * piece, np.float32(0)), edges[:-1] - edges[0])
        scale[low : low + 8192] = (squares * (sizes > 0) + _SHRINK) ** -0.5
        piece *= np.repeat(scale[low : low + 8192], sizes)
    links = np.sqrt(arrays["graph_counts"], dtype=np.float32)
    examples = np.minimum(arrays["sampled"], contexts.EXAMPLES).astype(np.int64)
    return Profile(
        matrix=sparse.csr_array((values, columns, pointers), (height, len(hashes))),
        graph=sparse.csr_array(
            (links, arrays["graph_rows"], arrays["graph_pointers"]), (height, height)
        ),
        scale=scale,
        first_example=np.cumsum(examples) - examples,
        example_columns=example_columns,
        hashes=hashes,
        rarity=rarity,
        words=arrayfile.unpack_words(arrays["words"]),
        **{
            name: arrays[name]
            for name in (*_ROW_ARRAYS[:5], "example_positions", "templates", "wording")
        },
    )


def extend(profile: Profile, other: Profile, rows: Array) -> Profile:
    """A profile with some rows of another below its own. The two have the same columns."""
    moved = replace(other, first_example=other.first_example + len(profile.example_positions))
    joined = {
        name: np.concatenate([getattr(profile, name), getattr(moved, name)[chosen]])
        for names, chosen in ((_ROW_ARRAYS, rows), (("example_positions", "example_columns"), ...))
        for name in names
    }
    return replace(
        profile,
        matrix=sparse.vstack([profile.matrix, other.matrix[rows]], format="csr"),
        graph=sparse.block_diag([profile.graph, other.graph[rows][:, rows]], format="csr"),
        **joined,
    )
