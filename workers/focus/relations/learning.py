"""Learning which wordings state a relation, with no labels: by capture and recapture.

A wording that states the relation links pairs which the generic rules also find, in other
sentences, about as often as the generic rules find one another's. Pairs that meet more often are
recaptured more, so like is compared with like. Each wording gets a weight, in log-odds, on top of
what the fitted model makes of a statement; with few recaptures the weights stay near 0.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from storage.focus import claims
from storage.index.arrays import Array
from workers.focus.relations import wordings
from workers.focus.relations.candidates import Candidates
from workers.focus.relations.members import ROLES
from workers.language.rules import GAP

_SIZES = 12  # classes of pairs: those that meet once, twice, up to 4 times, up to 8, and so on
_DOUBT = 3  # imaginary failed trials, so that a few recaptures are no certainty
_LEAST_PAIRS = 2  # A wording of one pair teaches nothing about another.
_LEAST_WEIGHT = 0.05  # Smaller ones are not worth storing.
_SEED_TRIALS = 4  # A seed's sentence counts as so many.
_ONE_PARTNER = 0.5  # how surely a seed's name has no partner but the seed's
# A rule has this weight, so many recaptured pairs, and this precision; function words need more.
_RULE_WEIGHT, _RULE_HITS, _RULE_PRECISION, _VAGUE_PRECISION = 0.25, 3, 0.5, 0.8
_MOST_RULES = 50
_RELATED = 0.5  # about so many of two classes' meetings state a relation that a user asks for
_USUAL = 0.1  # That generic rules cover up to this share is allowed for in the fitted weights.
_MOST_COVERED = 0.7  # No rules cover all the ways to say it.


class Trials(NamedTuple):
    """For each row."""

    expected: Array  # the chance that its pair is recaptured, if it is right
    hits: Array  # whether it is
    counts: Array  # how much the row counts


def _sizes(found: Candidates) -> Array:
    meetings = found.total(np.unique(found.meeting, return_index=True)[1])
    return np.asarray(np.minimum(np.frexp(meetings - 1)[1], _SIZES - 1))


def _recaptures(found: Candidates) -> tuple[Array, Array]:
    """A row for each meeting under a generic rule; and whether another has each row's pair."""
    stating = np.bincount(found.meeting, found.ruled) > 0
    rows = np.unique(found.meeting, return_index=True)[1][stating]
    return rows, found.total(rows)[found.pair] > stating[found.meeting]


def rates(found: Candidates) -> list[float]:
    """For pairs of each size, how often the generic rules recapture one of their own."""
    rows, hits = _recaptures(found)
    sizes, shares = _sizes(found)[found.pair[rows]], 1 / found.total(rows)[found.pair[rows]]
    tried, hit = (np.bincount(sizes, each, _SIZES) for each in (shares, shares * hits[rows]))
    return list(map(float, np.maximum.accumulate(hit / (tried + _DOUBT)).round(3)))


def unruled(found: Candidates) -> float:
    """The log-odds that it adds to fit no generic rule.

    The more of the members' meetings the rules cover, the fewer right ones are left for the rest.
    """
    rows = found.likely[found.pair] & (found.of_rows([one.away for one in found.statements]) == 0)
    met, stated = (len(np.unique(found.meeting[some])) for some in (rows, rows & found.ruled))
    covered = np.clip((stated / (met + 1) - _USUAL) / (_RELATED - _USUAL), 0, _MOST_COVERED)
    return round(math.log1p(-covered), 2)


def expected(found: Candidates, by_size: Sequence[float]) -> Array:
    """For each pair, the chance that it is recaptured if it is right."""
    return np.asarray(np.array(by_size)[_sizes(found)])


def trials(found: Candidates, by_size: Sequence[float], seeds: Collection[str]) -> Trials:
    """A seed is a sure hit. Another partner of a seed's name is a miss, unless it is recaptured."""
    chances, hits = expected(found, by_size), _recaptures(found)[1]
    counts = np.array([one.probability * other.probability for one, other in found.pairs])
    for role in ROLES if seeds else ():
        names = {claims.parts(seed)[role] for seed in seeds}
        beside = [pair[role].key in names for pair in found.pairs]
        chances[beside] = np.maximum(chances[beside], _ONE_PARTNER)
    seeded = [found.numbers[seed] for seed in seeds if seed in found.numbers]
    chances[seeded], counts[seeded] = 1, _SEED_TRIALS
    counts *= (chances > 0) / np.sqrt(np.bincount(found.pair))
    return Trials(chances[found.pair], hits | np.isin(found.pair, seeded), counts[found.pair])


def _table(found: Candidates, texts: Sequence[str]) -> sparse.csr_array:
    """Which of some wordings each row has."""
    numbers = {text: number for number, text in enumerate(texts)}
    cells = [(n, numbers[t]) for n, own in enumerate(found.wordings) for t in own if t in numbers]
    at = tuple(np.array(cells, np.int64).reshape(-1, 2).T)
    table = sparse.csr_array((np.ones(len(cells)), at), (len(found.statements), len(texts)))
    return table[found.statement]


def _pairs_with(found: Candidates, table: sparse.csr_array, rows: Array) -> Array:
    """For each of a table's wordings, how many pairs have it in some rows."""
    shape = len(found.pairs), len(found.pair)
    by_pair = sparse.csr_array((np.ones(len(rows)), (found.pair[rows], rows)), shape)
    return np.asarray(((by_pair @ table) > 0).sum(0))


def lifts(found: Candidates, weights: Mapping[str, float]) -> Array:
    """What learned wordings add to each row's log-odds."""
    return np.asarray(_table(found, list(weights)) @ np.array(list(weights.values()), float))


def learn(found: Candidates, odds: Array, tried: Trials) -> tuple[dict[str, float], float]:
    """A weight for each wording, and what all statements without a generic rule lose besides.

    The weights are the likeliest under a standard normal prior. Documents repeat their own
    phrasing, which makes that loss too large: it serves only to judge wordings and choose rules.
    """
    rows = np.flatnonzero(tried.counts)
    texts = sorted(set(chain(*(found.wordings[n] for n in np.unique(found.statement[rows])))))
    table = _table(found, texts)
    kept = np.flatnonzero(_pairs_with(found, table, rows) >= _LEAST_PAIRS)
    table = sparse.hstack([table[:, kept], ~found.ruled[:, None]], "csr")[rows]
    (chances, hits, counts), odds = (column[rows] for column in tried), odds[rows]

    def loss(weights: Array) -> tuple[float, Array]:
        right = expit(odds + table @ weights)
        likelihood = np.where(hits, chances * right, 1 - chances * right)
        slopes = np.where(hits, -counts, counts) * chances * right * (1 - right) / likelihood
        return weights @ weights / 2 - counts @ np.log(likelihood), table.T @ slopes + weights

    bounds = [(None, None)] * len(kept) + [(None, 0)]
    best = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds)
    *weights, level = best.x.round(2).tolist()
    both = zip(kept.tolist(), weights, strict=True)
    return {texts[n]: weight for n, weight in both if abs(weight) >= _LEAST_WEIGHT}, level


def rules(
    found: Candidates, odds: Array, tried: Trials, weights: Mapping[str, float]
) -> dict[str, float]:
    """The precision of each generic rule that matched, and of the wordings that become rules."""
    generic = found.generic
    texts = sorted(generic | {text for text in weights if weights[text] >= _RULE_WEIGHT})
    table = _table(found, texts)
    hits = _pairs_with(found, table, np.flatnonzero(tried.hits))
    means = expit(odds) @ table / np.maximum(table.sum(0), 1)
    precision = dict(zip(texts, means.round(2).tolist(), strict=True))
    good = [
        text
        for text, count in zip(texts, hits.tolist(), strict=True)
        if text not in generic and count >= _RULE_HITS
        if text.count(GAP) < 2  # A word anywhere between the names is no rule.
        if precision[text] >= (_RULE_PRECISION if wordings.query_of(text) else _VAGUE_PRECISION)
    ]
    good.sort(key=lambda text: -weights[text])
    return {text: precision[text] for text in (*sorted(generic), *good[:_MOST_RULES])}
