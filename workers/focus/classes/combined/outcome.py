"""From judged names to facts: one for each thing, with its reasons, sentences and occurrences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from storage.focus.claims import Evidence, Reason, Score
from storage.focus.places import Occurrences
from storage.focus.rules import StoredRule
from storage.index.arrays import Array, chance
from storage.index.search import Index
from workers.focus.classes.combined import (
    aliases,
    answered,
    hits,
    identity,
    lists,
    occurring,
    wording,
)
from workers.focus.classes.combined.marks import ANY_CONTEXT, Marks
from workers.focus.classes.combined.weighing import Weighed
from workers.language import variants
from workers.language.names import key
from workers.language.rules import instantiate

# A name that no rule found is kept from this probability. A common name, or one in a large corpus,
# costs more to store and needs up to ten times as much. So does any name in a few pages, where
# there is too little to tell the unlikely names from each other.
_LEAST = 0.025
_COMMON = 20  # places
_FEW_PIECES = 3000
_MOST_PLACES = 200  # An unlikely name that a rule found gets its occurrences only up to so many.
_RUNNER_UP = -2.5  # log-odds. A name that wins no place is kept only above them.
_USUAL, _NEARLY = 3, 1.5  # A spelling so many times commoner, and within these log-odds, is shown.
_UNSEEN, _UNKNOWN, _NOT_ONE, _FAR = -1.0, -1.5, -5.0, 2.5  # log-odds


@dataclass(frozen=True)
class Findings:
    """What is stored for a class."""

    scores: list[Score]
    evidence: list[Evidence]
    rules: list[StoredRule]  # the learned ones first
    occurrences: Occurrences


def kept(weighed: Weighed, odds: Array) -> Array:
    """The rows that, with these log-odds, are likely enough to become facts."""
    seen = weighed.learner.seen
    costly = np.sqrt(seen.pool.counts / _COMMON) + 4 * weighed.work.corpus.large
    costly += 10 * (seen.pool.stream.size < _FEW_PIECES)
    # Beside a far likelier "AIDS", "aids" is another word and no spelling of it.
    best = seen.spellings.most(odds[seen.spellings.others], len(odds), -np.inf)
    homonym = (odds < _UNKNOWN) & (odds < best - _FAR)
    return np.asarray((chance(odds) >= _LEAST * np.clip(costly, 1, 10)) & ~homonym)


def _further(weighed: Weighed) -> tuple[list[str], list[int]]:
    """The further labels whose instances are mostly likely members, and their hits."""
    seen = weighed.learner.seen
    found = defaultdict(list)
    for at in np.flatnonzero(seen.hits.tiers == hits.FURTHER).tolist():
        found[seen.hits.labels[at]].append(at)
    beliefs = np.append(chance(weighed.final), 0)[seen.hit_rows]
    # Having been proposed counts as two members in three.
    good = sorted(k for k, at in found.items() if (beliefs[at].sum() + 2) / (len(at) + 3) >= 0.5)
    return good, [at for label in good for at in found[label] if seen.hit_rows[at] >= 0]


def _moved(score: Score, why: str, log_odds: float) -> Score:
    if abs(log_odds - score.log_odds) < 1e-6:
        return score
    reasons = [*score.reasons, Reason(why, log_odds - score.log_odds)]
    return score._replace(log_odds=log_odds, reasons=reasons)


class _Ledger:
    """A class's scores by key, as they are corrected and merged."""

    def __init__(self, weighed: Weighed, names: Mapping[int, str], odds: Array) -> None:
        pool = weighed.learner.seen.pool
        self.keys = {row: key(name, identity.FORMS[pool.forms[row]]) for row, name in names.items()}
        self.scores: dict[str, Score] = {}
        self.evidence: list[Evidence] = []
        self.same: list[tuple[str, str]] = []  # an alias's key, and its fact's
        # A homonym is judged by its best sense: "Alien" in quotes, not "alien" at large.
        best = {self.keys[row]: row for row in sorted(names, key=lambda row: odds[row])}
        shown = {name: names[row] for name, row in best.items()}
        for row in sorted(names, key=lambda row: pool.counts[row]):
            top = best[self.keys[row]]  # A stray "UnitedStates" must not name the fact.
            if pool.counts[row] >= _USUAL * pool.counts[top] and odds[row] > odds[top] - _NEARLY:
                shown[self.keys[row]] = names[row]
        seeds = set(map(key, weighed.work.sought.seeds))
        rows = np.array(list(best.values()), np.int64)
        accounts = wording.reasons(weighed, rows)
        traits = answered.traits(weighed.learner.seen, weighed.signals, weighed.fit.later, rows)
        for (name, row), reasons, own in zip(best.items(), accounts, traits, strict=True):
            score = Score(name, shown[name], float(weighed.odds[row]), reasons, (), own.tobytes())
            why = "it was given as a seed" if name in seeds else "earlier documents"
            score = _moved(score, why, float(weighed.held[row]))
            why = "wherever it stands, a longer or shorter name is likelier"
            self.scores[name] = _moved(score, why, float(odds[row]))

    def add_hit(self, hit: Evidence, row: int) -> None:
        """See that a hit has a score, though the rule may have cut its name out in another way."""
        if hit.key not in self.scores and row >= 0:
            self.scores[hit.key] = self.scores[self.keys[row]]._replace(key=hit.key)
            self.same.append((hit.key, self.keys[row]))
        elif hit.key not in self.scores:
            reasons = [Reason("a rule found it, but it stands nowhere as a name", _UNSEEN)]
            self.scores[hit.key] = Score(hit.key, hit.spelling, _UNSEEN, reasons)

    def add_usual_name(self, hit: Evidence, usual: str) -> None:
        """Put a hit's name under the one by which it is better known."""
        if key(usual) not in self.scores:
            self.scores[key(usual)] = self.scores[hit.key]._replace(key=key(usual), spelling=usual)
            self.evidence.append(hit._replace(key=key(usual), rule=ANY_CONTEXT))
        self.same.append((hit.key, key(usual)))

    def add_lists(self, offers: Sequence[lists.Offer]) -> None:
        """Raise each item by the best list that it is in."""
        unknown = [Reason("to start with, for a name that nothing else speaks for", _UNKNOWN)]
        best = {offer.evidence.key: offer for offer in sorted(offers, key=lambda o: o.weight)}
        for name, offer in best.items():
            score = self.scores.get(name) or Score(name, offer.evidence.spelling, _UNKNOWN, unknown)
            why = f"in a list where {offer.believed} of {offer.size} items are believed"
            self.scores[name] = _moved(score, why, offer.raised(score.log_odds))
        self.evidence += [offer.evidence for offer in offers]

    def drop_label(self, label: str) -> None:
        """The class's own name is no member of it."""
        forms = (*variants.spellings(label), *variants.plurals(label))
        for name in set(map(key, forms)) & self.scores.keys():
            lowered = min(self.scores[name].log_odds, _NOT_ONE)
            self.scores[name] = _moved(self.scores[name], "it names the class itself", lowered)

    def merged(self) -> list[Score]:
        """One score for each group of aliases: its likeliest member's."""
        heads, members = aliases.heads(self.same, self.scores.keys()), defaultdict(list)
        for alias, head in heads.items():
            members[head].append(alias)
        found = []
        for name, score in self.scores.items():
            if name not in heads:
                group = [score, *(self.scores[alias] for alias in members[name])]
                top = max(group, key=lambda each: each.log_odds)
                found.append(top._replace(key=name, spelling=score.spelling, aliases=members[name]))
        return found


def _occurrences(
    weighed: Weighed, ledger: _Ledger, found: occurring.Occurring, owners: Array
) -> Occurrences:
    """The winning places, under the rows that they belong to."""
    pool, spelled, won = weighed.learner.seen.pool, found.spelled, found.won
    numbers = {name: number for number, name in enumerate(ledger.scores)}
    of_row = np.zeros(len(pool), np.int64)
    of_row[list(ledger.keys)] = [numbers[name] for name in ledger.keys.values()]
    forms = np.zeros(len(spelled.spellings), np.int64)
    np.maximum.at(forms, spelled.numbers[won], pool.forms[found.places.owners[won]])
    return Occurrences(
        list(numbers),
        spelled.spellings,
        of_row[owners],
        spelled.numbers[won],
        spelled.text_ids[won],
        spelled.starts[won],
        spelled.ends[won],
        found.probabilities(weighed.final)[won],
        [identity.FORMS[form] for form in forms.tolist()],
    )


def facts(index: Index, weighed: Weighed) -> Findings:
    """Everything that is stored for a class."""
    seen, sought, marks = weighed.learner.seen, weighed.work.sought, Marks(weighed)
    labels, further = _further(weighed)
    counted = [*np.flatnonzero(seen.hits.tiers != hits.FURTHER).tolist(), *further]
    ruled, rows = [seen.hits.evidence[at] for at in counted], seen.hit_rows[counted]
    few = np.isin(np.arange(len(seen.pool)), rows) & (seen.pool.counts <= _MOST_PLACES)
    # What has an answer stays a fact however unlikely, or it could no longer teach.
    told = np.zeros(len(seen.pool), bool)
    told[list(answered.rows(seen.pool, weighed.held, sought).values())] = True
    found = occurring.find(
        index, weighed, np.flatnonzero(kept(weighed, weighed.final) | few | told)
    )
    names = {row: hit.spelling for hit, row in zip(ruled, rows.tolist(), strict=True) if row >= 0}
    ceilings = found.ceilings(len(seen.pool))
    free = (weighed.held == weighed.odds) & ~told
    shown = np.where(free, np.minimum(weighed.final, ceilings), weighed.final)
    odds = weighed.held + shown - weighed.final
    worth = np.isinf(ceilings) | told | (kept(weighed, shown) & (shown > _RUNNER_UP))
    spelled = found.usual_spellings().items()
    names |= {row: name for row, name in spelled if worth[row] or row in names}
    ledger = _Ledger(weighed, names, odds)

    for hit, row in zip(ruled, rows.tolist(), strict=True):
        ledger.add_hit(hit, row)
    own = {hit.key for hit in ruled}
    unruled = {row: name for row, name in ledger.keys.items() if name not in own}
    ledger.evidence += [seen.hits.evidence[at] for at in further]
    ledger.evidence += occurring.sentences(index, weighed, marks, found, unruled)
    for hit, usual in aliases.usual_names(index.db, ruled).items():
        ledger.add_usual_name(hit, usual)
    scored = {name: score.log_odds for name, score in ledger.scores.items()}
    texts = found.spelled.text_ids
    ledger.add_lists(lists.offers(index.db, scored, texts[found.won & (found.odds > 0)]))
    ledger.drop_label(sought.labels[0])

    owners, throughout = aliases.within_documents(
        weighed, found.places.owners[found.won], texts[found.won]
    )
    terms = {name for row, name in ledger.keys.items() if seen.pool.forms[row] == identity.TERM}
    ledger.same += aliases.by_spelling({k: s.spelling for k, s in ledger.scores.items()}, terms)
    ledger.same += [(ledger.keys[a], ledger.keys[b]) for a, b in sorted(throughout.items())]
    ledger.same += aliases.by_sentences(ruled)

    learned = marks.rules + [StoredRule(r.text, r.query or None) for r in instantiate(labels)]
    rules = {rule.text: rule for rule in learned}
    rules |= {hit.rule: StoredRule(hit.rule) for hit in ledger.evidence if hit.rule not in rules}
    scores = ledger.merged()
    occurrences = _occurrences(weighed, ledger, found, owners)
    return Findings(scores, ledger.evidence, list(rules.values()), occurrences)
