"""The corpus teaches itself: signals about each name from the belief in all the others.

Each leaves the name's own belief out, so that more rounds do not feed on themselves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from storage.index.arrays import Array, chance
from workers.focus.classes.combined import hits, signals, traits
from workers.focus.classes.combined.background import unit
from workers.focus.classes.combined.links import Links
from workers.focus.classes.combined.network import Signals
from workers.focus.classes.combined.pool import SAMPLE
from workers.focus.classes.combined.survey import PoolSurvey
from workers.focus.classes.combined.traits import Traits

_NONE = -8.0  # log-odds, where there is no name to have any
_ANCHORS = 500  # The likeliest names, to which all others are compared.
_RIDGE = 2.0
EXPOSURE = 0.7  # Rules find a member in proportion to this power of its number of places.


@dataclass(frozen=True)
class Lifts:
    """How much more often members have each trait than other candidates do."""

    seen: Array  # for each trait, the belief in the names that have it
    due: Array  # and the belief that they would have by chance
    rate: float

    def of(self, columns: Array, own: Array | float = 0.0, share: Array | float = 0.0) -> Array:
        """The logarithm for some traits, without a name's own belief and share in them."""
        seen = np.maximum(self.seen[columns] - own * share, 0)
        due = np.maximum(self.due[columns] - self.rate * share, 0)
        return np.asarray(np.log((seen + 0.3) / (due + 0.3)))


def lifts(columns: Array, shares: Array, beliefs: Array, size: int = 0) -> Lifts:
    """Count traits, given each entry's trait, weight and belief."""
    rate = float((shares * beliefs).sum() / (shares.sum() + 1e-9))
    seen, all_ = (np.bincount(columns, w, size) for w in (shares * beliefs, shares))
    return Lifts(seen, all_ * rate, rate)


def _lift(columns: Array, shares: Array, beliefs: Array) -> Array:
    return lifts(columns, shares, beliefs).of(columns, beliefs, shares)


class _Ridge:
    """Ridge regression on fixed inputs, which predicts each row as if it had been left out."""

    def __init__(self, inputs: Array) -> None:
        centred = inputs - inputs.mean(0)
        gram = centred.T @ centred + _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
        values, axes = np.linalg.eigh(gram)
        self._white = centred @ (axes / np.sqrt(values))
        self._own = np.einsum("ij,ij->i", self._white, self._white)

    def predict(self, targets: Array) -> Array:
        centred = (targets - targets.mean()).astype(np.float32)
        fitted = self._white @ (centred @ self._white)
        return np.asarray((fitted - self._own * centred) / (1 - self._own))


class SelfTeacher:
    """What every round needs of one survey."""

    def __init__(self, seen: PoolSurvey) -> None:
        self.seen, pool = seen, seen.pool
        self.around = traits.beside(pool.stream, pool.sample)
        # A place tells of its name as far as the name is whole there.
        taken = np.minimum(pool.counts, SAMPLE)[pool.sample.owners]
        self.shares = np.exp(seen.bounds.whole / 2) / np.sqrt(taken)
        self._texts = pool.stream.text_of(pool.sample.starts)
        self.hits = signals.documents_with_hits(seen, seen.hits.tiers == hits.OWN)

    @cached_property
    def _spaces(self) -> dict[str, Array]:
        profiles, vectors = self.seen.profiles, self.seen.vectors
        spaces = {"use": unit(profiles["use"]), "meaning": unit(profiles["all"])}
        return spaces if vectors is None else spaces | {"vector": vectors}

    @cached_property
    def _ridges(self) -> dict[str, _Ridge]:
        return {name: _Ridge(space) for name, space in self._spaces.items()}

    def _traits(self, seen: Traits, beliefs: Array) -> Array:
        matrix = seen.matrix
        owners = np.repeat(np.arange(len(beliefs)), np.diff(matrix.indptr))
        found = _lift(matrix.indices, matrix.data, beliefs[owners]) * matrix.data
        return np.bincount(owners, found, len(beliefs))

    def _use(self, beliefs: Array) -> Signals:
        pool = self.seen.pool
        own = beliefs[pool.sample.owners]
        slots = [_lift(column, self.shares, own) for column in self.around.T]
        found = {f"slot {slot}": pool.mean(values) for slot, values in enumerate(slots)}
        for name, one, other in (("before", 0, 1), ("after", 2, 3), ("around", 1, 2)):
            pairs = self.around[:, one].astype(np.int64) << 32 | self.around[:, other]
            columns = np.unique(pairs, return_inverse=True)[1]
            found[f"pair {name}"] = pool.mean(_lift(columns, self.shares, own))
        # A document tells of a name through its other names.
        pairs, at = np.unique(pool.sample.owners << 32 | self._texts, return_inverse=True)
        texts = _lift(pairs & 0xFFFFFFFF, self.seen.whole[pairs >> 32], beliefs[pairs >> 32])
        found["documents"] = pool.mean(texts[at])
        return found | {"topics": self._traits(self.seen.topics, beliefs)}

    def _shape(self, beliefs: Array) -> Signals:
        pool, words = self.seen.pool, self.seen.pool.words
        folded = np.unique(pool.stream.hashes[words.numbers], return_inverse=True)[1]
        kinds = {
            "last word": words.last(folded),
            "first word": words.first(folded),
            "last tag": words.last(words.tags),
            "first tag": words.first(words.tags),
            "both tags": words.first(words.tags).astype(np.int64) << 8 | words.last(words.tags),
            "form": np.minimum(words.sizes, 6) * 4 + pool.forms,
        }
        found = {f"like {k}": _lift(v, self.seen.whole, beliefs) for k, v in kinds.items()}
        return found | {"like spelling": self._traits(self.seen.spelling, beliefs)}

    def _alike(self, space: str, beliefs: Array) -> Signals:
        vectors = self._spaces[space]
        anchors = np.argsort(-beliefs, kind="stable")[:_ANCHORS]
        weights = beliefs[anchors].astype(np.float32)
        cosines = vectors @ vectors[anchors].T
        cosines[anchors, np.arange(len(anchors))] = 0
        centre = unit(weights**2 @ vectors[anchors])
        fitted = self._ridges[space].predict(beliefs)
        cosines *= weights**0.25
        best = cosines.max(1)
        np.maximum(cosines, 0, out=cosines)
        for _ in range(3):
            cosines *= cosines
        return {
            f"{space} fitted": fitted,
            f"{space} standard": fitted / (fitted.std() + 1e-6),
            f"{space} centre": vectors @ centre,
            f"{space} nearest": best,
            f"{space} crowd": np.log(cosines.sum(1) + 1e-3),
        }

    def _company(self, odds: Array, beliefs: Array) -> Signals:
        seen, size = self.seen, len(odds)

        def best(links: Links, which: Array | slice = slice(None)) -> Array:
            some = Links(links.ones[which], links.others[which])
            return some.most(odds[some.others], size, _NONE)

        listed, weights = seen.listed, self.shares[seen.listed_places]
        total = np.bincount(listed.ones, weights, size)
        liked = np.bincount(listed.ones, weights * beliefs[listed.others], size)
        mean = (liked + 0.3 * beliefs.mean()) / (total + 0.3)
        further = np.bincount(listed.ones, weights * mean[listed.others], size) / (total + 0.3)
        short, bracketed = seen.abbreviations, seen.bracketed
        return {
            "best": best(listed),
            "mean": np.log(mean + 1e-3),
            "sum": np.log1p(liked),
            "further": np.log(further + 1e-3),
            "its abbreviation": best(bracketed, short),
            "spelled out": best(bracketed.reversed, short),
            "brackets": np.maximum(best(bracketed, ~short), best(bracketed.reversed, ~short)),
            "other spelling": best(seen.spellings),
        }

    def _bounds(self, odds: Array, beliefs: Array) -> Signals:
        seen, size, counts = self.seen, len(odds), self.seen.pool.counts
        longer, shorter = seen.nested.ones, seen.nested.others
        shares = np.minimum(counts[longer] / counts[shorter], 1)
        found = {}
        sides = {"end": seen.after == 0, "start": seen.before == 0}
        for side, at in (sides | {"middle": (seen.before > 0) & (seen.after > 0)}).items():
            inner = Links(longer[at], shorter[at])
            found[f"its {side}"] = inner.most(odds[inner.others], size, _NONE)
            found[f"{side} of"] = inner.reversed.most(odds[inner.ones], size, _NONE)
            covered = np.bincount(inner.others, (shares * beliefs[longer])[at], size)
            found[f"covered as {side}"] = np.minimum(covered, 1.5)
        return found

    def _rules(self, beliefs: Array) -> Signals:
        seen, size = self.seen, len(beliefs)
        at = np.flatnonzero(seen.hit_rows >= 0)
        pairs, where = np.unique(seen.hit_rows[at] << 32 | seen.hits.rules[at], return_index=True)
        rows, rules = pairs >> 32, pairs & 0xFFFFFFFF
        labels = np.unique(seen.hits.labels, return_inverse=True)[1][at[where]]
        right = np.full(len(rows), 0.3)
        for kinds in (labels, rules):  # A rule is as sound as its label, until it shows otherwise.
            others = np.bincount(kinds, beliefs[rows])[kinds] - beliefs[rows]
            right = (others + 3 * right) / (np.bincount(kinds)[kinds] + 2)
        exposure = seen.pool.counts**EXPOSURE
        due = exposure * ((beliefs @ self.hits + 0.1) / (beliefs @ exposure + 10))
        return {
            "sound": np.log1p(np.bincount(rows, -np.log1p(-0.99 * right), size)),
            "soundest": Links(rows, rows).most(right, size, 0),
            "due": np.log(due + 0.01),
            "against due": np.log((self.hits + 0.5) / (due + 0.5)),
        }

    def signals(self, odds: Array) -> Signals:
        """Signals from each name's log-odds so far."""
        odds = np.clip(odds, _NONE, -_NONE)
        beliefs = chance(odds)
        firm = beliefs**1.5
        meaning = [self._alike(space, firm) for space in self._spaces if space != "use"]
        return (
            signals.named("bounds", self._bounds(odds, beliefs))
            | signals.named("shape", self._shape(firm))
            | signals.named("meaning", {k: v for part in meaning for k, v in part.items()})
            | signals.named("use", self._use(firm) | self._alike("use", firm))
            | signals.named("company", self._company(odds, beliefs))
            | signals.named("rules", self._rules(beliefs))
        )
