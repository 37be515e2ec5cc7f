"""Fit the weights by which relations' pairs are judged.

    python -m benchmarks.fit.relations SHARED WORK

WORK is the work folder of `benchmarks.fit`, whose fits judge each collection's classes without
having seen them. Each of its folders for a domain gets weights that leave that domain out, and
there is a further folder for each relation of the encyclopedia.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from scipy import optimize
from scipy.special import expit

from benchmarks.fit import related
from storage import database
from workers.focus.classes.combined.meaning import vectors_in
from workers.focus.relations import model, scoring, signals
from workers.focus.relations.members import ROLES
from workers.focus.relations.spec import RelationSpec
from workers.focus.relations.survey import Surveyor
from workers.language import hub
from workers.settings import DEFAULT_ENCODER

# The share of right pairs that a key holds; see docs/relations.md.
ANNOTATED_SHARE, LISTED_SHARE = 0.67, 0.78
_TRIALS = 1000  # Each relation weighs as much as so many pairs,
_LISTED_WEIGHT = 0.5  # or this share of them if its key was made without reading the text.
_PULL, _OWN_PULL = 2.0, 0.05  # towards 0: on a shared weight, and on one relation's own level
_LIKELY_NAMES = 0.1  # Statements are compared on names whose probabilities have this product.
UNRULED = "no generic rule"


@dataclass(frozen=True)
class Sample:
    """One relation's rows, and which of its pairs the key holds."""

    keyed: related.Keyed
    seen: scoring.Observed
    right: np.ndarray

    @property
    def listed(self):
        return self.keyed.collection == related.ENCYCLOPEDIA

    @property
    def members(self):
        """For each pair, the product of its names' probabilities."""
        return np.array(
            [one.probability * other.probability for one, other in self.seen.found.pairs]
        )


@dataclass(frozen=True)
class Part:
    """What one relation gives to a regression."""

    sample: Sample
    signals: dict
    right: np.ndarray
    weights: np.ndarray
    own: np.ndarray  # the rows that have this relation's own level
    ceilings: np.ndarray | float = 1.0


def sample(keyed, vectors):
    spec = msgspec.convert(keyed.table, RelationSpec)
    with database.reading(keyed.database) as db:
        surveyor = Surveyor(db, spec, vectors)
        found = surveyor.candidates(surveyor.read(surveyor.search()))
        seen = surveyor.observe(found, [signals.usual_ways(found, role) for role in ROLES])
    return Sample(keyed, seen, np.array([keyed.holds(a.name, b.name) for a, b in found.pairs]))


def summed(groups):
    """Signals of one name share one weight."""
    total = {}
    for group in groups:
        total |= {name: total.get(name, 0.0) + values for name, values in group.items()}
    return total


def regress(parts):
    """Logistic regression on keys that lack right pairs. Returns weights, and each part's level."""
    names, columns = list(parts[0].signals), []
    for number, part in enumerate(parts):
        kept, listed = part.weights > 0, part.sample.listed
        levels = [part.own * (other == number) for other in range(len(parts))]
        table = np.array([*(part.signals[name] for name in names), *levels], float).T
        weights = part.weights / part.weights.sum() * _TRIALS * (_LISTED_WEIGHT if listed else 1)
        held = np.full(len(kept), LISTED_SHARE if listed else ANNOTATED_SHARE) * part.ceilings
        columns.append([column[kept] for column in (table, part.right, weights, held)])
    table, right, weights, held = map(np.concatenate, zip(*columns, strict=True))
    pull = np.array([_PULL] * len(names) + [_OWN_PULL] * len(parts))

    def loss(values):
        chance = expit(table @ values)
        likelihood = np.where(right, held * chance, 1 - held * chance)
        slopes = np.where(right, -weights, weights) * held * chance * (1 - chance) / likelihood
        return pull @ values**2 / 2 - weights @ np.log(likelihood), slopes @ table + pull * values

    best = optimize.minimize(loss, np.zeros(len(pull)), jac=True, method="L-BFGS-B", tol=1e-8)
    values = best.x.round(3).tolist()
    return dict(zip(names, values, strict=False)), values[len(names) :]


def of_statements(one):
    """Relations differ in how many of the pairs that meet are right, so each has its own level."""
    seen, pair = one.seen, one.seen.found.pair
    found = summed([seen.wording, seen.meaning, *seen.naming])
    weights = (one.members >= _LIKELY_NAMES) / np.bincount(pair)
    own = found.pop(UNRULED)
    return Part(one, found, one.right[pair], weights[pair], own)


def of_pairs(one, statement):
    """The likelier pairs weigh more. A listed key cannot say how many pairs that meet are right."""
    pooled = scoring.Pooled(one.seen, statement, scoring.learn(one.seen, statement, ()))
    found = summed(pooled.signals.values())
    weights = np.sqrt(one.members) * (0.25 + expit(found["statement"]))
    ceilings = scoring.memberships(one.seen.found).prod(0)
    return Part(one, found, one.right, weights, one.listed * ~one.seen.found.stated, ceilings)


def fit(samples):
    statement, levels = regress(list(map(of_statements, samples)))
    statement[UNRULED] = round(float(np.median(levels)), 3)
    return model.Weights(statement, regress([of_pairs(one, statement) for one in samples])[0])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    (args.work / "vectors").mkdir(exist_ok=True)
    vectors = vectors_in(args.work / "vectors", hub.locate(DEFAULT_ENCODER, download=True))
    samples = [sample(keyed, vectors) for keyed in related.relations(args.shared, args.work)]
    for group in [*dict.fromkeys(one.keyed.group for one in samples), None]:
        kept = [one for one in samples if one.keyed.group != group]
        bare = [replace(one, seen=replace(one.seen, meaning={})) for one in kept]
        path = args.work / group / model.SHIPPED.name if group else model.SHIPPED
        path.parent.mkdir(exist_ok=True)
        fits = msgspec.json.encode(model.Fits(fit(kept), fit(bare)))
        path.write_bytes(msgspec.json.format(fits) + b"\n")
        print(f"wrote {path}", flush=True)


if __name__ == "__main__":
    main()
