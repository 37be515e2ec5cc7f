"""How alike two facts are, and so how far an answer about one speaks for the other."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from storage.index.arrays import Array

# A fact's traits are a byte for each column of these views. A method may leave any view empty.
VIEWS = {"use": 128, "meaning": 128, "wording": 128, "spelling": 96, "form": 64, "evidence": 96}
WIDTH = sum(VIEWS.values())


class Term(NamedTuple):
    """One way to be alike: the cosine in a view, times nearness in a view. Either may be absent."""

    spread: float  # the log-odds by which a score may be off in this way
    cosine: str = ""
    near: str = ""
    sharpness: float = 0


# `python -m benchmarks.fit.spreads` fits the spreads, for all classes at once.
TERMS = (
    Term(0.09),
    Term(0.8, near="use", sharpness=3),
    Term(1.1, cosine="meaning"),
    Term(1.89, near="meaning", sharpness=3),
    Term(0.88, cosine="form"),
    Term(1.4, near="form", sharpness=2),
    Term(1.0, cosine="evidence"),
    Term(1.4, near="evidence", sharpness=2),
    Term(1.27, cosine="wording", near="form", sharpness=1),
    Term(0.55, cosine="spelling"),
    Term(0.64, cosine="score"),
)
_SURE = 5.0  # log-odds, beyond which a score says no more


def folded(values: Array, hashes: Array, view: str) -> Array:
    """Any number of columns, dense or sparse, added into a view's by their hashes."""
    from scipy import sparse  # slow to import, and only training needs it

    signs = np.where(hashes >> np.uint64(63), -1, 1).astype(np.float32)
    at = np.arange(len(hashes)), (hashes >> np.uint64(8)) % np.uint64(VIEWS[view])
    found = values @ sparse.csr_array((signs, at), (len(hashes), VIEWS[view]))
    return np.asarray(found.toarray() if sparse.issparse(found) else found)


def packed(views: Mapping[str, Array]) -> Array:
    """Traits as they are stored. Only the direction of each view is kept."""
    found = np.zeros((len(next(iter(views.values()))), WIDTH), np.int8)
    for name, columns in _columns().items():
        if (values := views.get(name)) is not None:
            largest = np.abs(values).max(1, keepdims=True, initial=1e-6)
            found[:, columns][:, : values.shape[1]] = np.rint(values * (127 / largest))
    return found


def _columns() -> dict[str, slice]:
    ends = np.cumsum(list(VIEWS.values())).tolist()
    return {name: slice(end - VIEWS[name], end) for name, end in zip(VIEWS, ends, strict=True)}


def _unit(values: Array) -> Array:
    values /= np.sqrt(np.einsum("ij,ij->i", values, values))[:, None] + 1e-6
    return values


@dataclass(frozen=True)
class Likeness:
    """The traits of some facts, each seen against those of the likely members."""

    views: Mapping[str, Array]
    terms: Sequence[Term] = TERMS

    @classmethod
    def of(cls, traits: Array, odds: Array) -> Self:
        views = {"score": (np.clip(odds, -_SURE, _SURE)[:, None].astype(np.float32) + 1) / 2}
        for name, columns in _columns().items():
            known = traits[:, columns].any(1)
            values = _unit(traits[:, columns].astype(np.float32))
            weights = (known / (1 + np.exp(-np.clip(odds, -30, 30)))).astype(np.float32)
            values -= weights @ values / (weights.sum() + 1e-6)
            values[~known] = 0
            views[name] = _unit(values)
        return cls(views)

    def between(self, ones: Array | slice, others: Array) -> Array:
        """The covariance of the errors in the log-odds of some facts with those of others."""
        cosines = {name: view[ones] @ view[others].T for name, view in self.views.items()}
        total, term = np.zeros_like(cosines["score"]), np.empty_like(cosines["score"])
        for spread, cosine, near, sharpness in self.terms:  # in place, for speed
            if near:
                np.exp(np.multiply(cosines[near], sharpness, out=term), out=term)
                term *= spread**2 * math.exp(-sharpness)
            else:
                term.fill(spread**2)
            if cosine:
                term *= cosines[cosine]
            total += term
        return total
