"""From judged pairs to what is stored: scores with their reasons, sentences, and rules."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.special import logit

from storage.focus import claims
from storage.focus.claims import Evidence, Reason, Score
from storage.focus.rules import StoredRule
from storage.index.arrays import Array
from workers.focus.relations import rivals, scoring, traits, wordings
from workers.focus.relations.candidates import best_of
from workers.focus.relations.generic import GenericRule
from workers.focus.relations.model import Weights
from workers.focus.relations.scoring import Observed, Pooled
from workers.focus.relations.spec import Learned

RIVALS = _PARTNER, _REVERSE = "a better partner of one of its names", "the opposite direction"
_SEED = "it was given as a seed"
_LEAST = logit(0.1)  # A pair that no generic rule states is kept from these log-odds,
_LEAST_AWAY = logit(0.2)  # and from these if its best sentence lacks one of its names
_CERTAIN = 9.0
_BEHIND = 1.5  # A sentence is no evidence if its log-odds are so far below the pair's best one's.
_AWAY = 100  # One that lacks a name is quoted only for want of others.
_NEGLIGIBLE = 0.005


class Appraisal:
    """Every pair's log-odds, as a sum of reasons."""

    def __init__(self, seen: Observed, weights: Weights, learned: Learned) -> None:
        self._seen, self._found, self._weights, self._learned = seen, seen.found, weights, learned
        self._pooled = Pooled(seen, weights.statement, learned)
        self._parts = scoring.reasons(seen.found, self._pooled, weights)
        self._support = rivals.support(seen.found, self._pooled)

    @property
    def _odds(self) -> Array:
        return np.asarray(np.sum(list(self._parts.values()), 0))

    def _numbers(self, keys: Collection[str]) -> list[int]:
        return [self._found.numbers[key] for key in keys if key in self._found.numbers]

    def agreement(self) -> list[float]:
        """For each role, how often two statements about one name give it the same partner."""
        return rivals.agreement(self._found, self._pooled)

    def contest(self, agreeing: Sequence[float], given: Mapping[str, bool], directed: bool) -> None:
        """Let rivals count. With `directed`, a pair's reverse is one."""
        right, wrong = (self._numbers([k for k in given if given[k] == so]) for so in (True, False))
        strength = rivals.strengths(self._support, self._odds, right, wrong)
        shares = {_PARTNER: rivals.shares(self._found, strength, agreeing)}
        if directed:
            shares[_REVERSE] = rivals.against_reverse(self._found, strength)
        for why, share in shares.items():
            self._parts[why] = scoring.lowered(self._odds, share) - self._odds

    def confirm(self, seeds: Collection[str]) -> None:
        """Make the seeds certain."""
        seeded = np.isin(np.arange(len(self._found.pairs)), self._numbers(seeds))
        self._parts[_SEED] = seeded * (_CERTAIN - self._odds)

    def scores(self, aliases: Mapping[str, Sequence[str]]) -> list[Score]:
        """Those of the pairs that are worth storing. `aliases` has each pair that has an answer."""
        found, odds = self._found, self._odds
        away = self._seen.wording["another sentence"][self._pooled.best] > 0
        kept = found.stated | (odds >= np.where(away, _LEAST_AWAY, _LEAST))
        kept[self._numbers(aliases)] = True
        table, keys = np.array(list(self._parts.values())).T, list(found.numbers)
        if not len(pairs := np.flatnonzero(kept)):
            return []
        alike = traits.of(self._seen, self._pooled, self._weights, pairs)
        scores = []
        for at, own in zip(pairs.tolist(), alike, strict=True):
            parts = zip(self._parts, table[at].tolist(), strict=True)
            reasons = [Reason(*part) for part in parts if abs(part[1]) >= _NEGLIGIBLE]
            spelling = claims.joined(member.name for member in found.pairs[at])
            others = [alias for alias in aliases.get(keys[at], ()) if alias != keys[at]]
            total = claims.total(reasons)
            scores.append(Score(keys[at], spelling, total, reasons, others, own.tobytes()))
        return scores

    def evidence(self, wanted: Collection[str]) -> list[Evidence]:
        """The sentences that speak for some pairs, each under its rule or else its own wording."""
        found, merits, rules = self._found, self._pooled.merits, self._learned.rules
        merits = merits - _AWAY * self._seen.wording["another sentence"]
        worthy = found.ruled | (merits >= merits[best_of(found.pair, merits)][found.pair] - _BEHIND)
        rows = np.flatnonzero(worthy & np.isin(found.pair, self._numbers(wanted)))
        keys, quoted = list(found.numbers), {}
        for row in rows[np.lexsort((merits[rows], found.ruled[rows]))].tolist():  # the best last
            number = int(found.statement[row])
            statement, texts = found.statements[number], found.wordings[number]
            ruling = texts if statement.rule else [text for text in texts if text in rules]
            rule = ruling[0] if ruling else wordings.plain(statement)
            key, spelling = keys[found.pair[row]], (one.spelling for one in found.fillers[row])
            place = statement.spotted[:3]
            quoted[key, place[:2]] = Evidence(key, claims.joined(spelling), rule, *place)
        return [quoted[place] for place in sorted(quoted)]


def rules(
    generic: Sequence[GenericRule], learned: Learned, evidence: Sequence[Evidence]
) -> list[StoredRule]:
    """The generic and the learned rules with their queries, and every other wording in use."""
    queries = {text: wordings.query_of(text) for text in learned.rules}
    queries |= {rule.text: rule.query for rule in generic}
    texts = sorted({*learned.rules, *filter(queries.get, queries), *(e.rule for e in evidence)})
    return [StoredRule(text, queries.get(text), learned.rules.get(text)) for text in texts]
