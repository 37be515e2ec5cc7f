"""What pairs are like, for an answer about one to move the others."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from storage.index.arrays import Array
from storage.index.segment import word_hashes
from workers.focus.classes.combined.network import Signals
from workers.focus.relations.examples import is_content
from workers.focus.relations.members import ROLES
from workers.focus.relations.model import Weights
from workers.focus.relations.scoring import Observed, Pooled
from workers.focus.teaching import likeness


def _bags(bags: Iterable[Sequence[str]], view: str) -> Array:
    """A row in a view for each of some lists of texts."""
    bags = list(bags)
    hashes = word_hashes([text for bag in bags for text in bag])
    starts = np.cumsum([0, *map(len, bags)])
    table = sparse.csr_array((np.ones(len(hashes), np.float32), np.arange(len(hashes)), starts))
    return likeness.folded(table, hashes, view)


def _weighed(groups: Iterable[Signals], weights: Mapping[str, float], rows: Array) -> Array:
    return np.array([weights[n] * v[rows] for group in groups for n, v in group.items()]).T


def of(seen: Observed, pooled: Pooled, weights: Weights, pairs: Array) -> Array:
    """The traits of some pairs: their best statements' wordings, their names, and their signals."""
    found, best = seen.found, pooled.best[pairs]
    numbers = found.statement[best].tolist()
    links = [found.statements[n].middle for n in numbers]
    names = [found.pairs[pair] for pair in pairs.tolist()]
    words = ([w for member in pair for w in member.name.lower().split()] for pair in names)
    views = {
        "use": _bags(([*found.wordings[n], ""] for n in numbers), "use"),
        "meaning": _bags(([link[0], *filter(is_content, link[1:-1])] for link in links), "meaning"),
        "wording": _bags(([f"{r} {pair[r].key}" for r in ROLES] for pair in names), "wording"),
        "spelling": _bags(words, "spelling"),
        "form": _weighed([seen.wording, seen.meaning], weights.statement, best),
        "evidence": _weighed(pooled.signals.values(), weights.pair, pairs),
    }
    return likeness.packed(views)
