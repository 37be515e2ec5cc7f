"""Preparing a predicate's purchases from the database: its seeds, discriminators and open facts."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from storage import database
from storage.database import Connection
from storage.focus import facts as stored
from storage.focus.claims import BELIEVED_LOG_ODDS
from storage.focus.facts import Assessed
from storage.focus.predicates import Predicate
from storage.index.search import Index
from storage.web import counts
from workers.focus import kinds
from workers.focus.classes.paper import counting, model
from workers.focus.classes.paper.bootstrap import MIN_SEEDS, N
from workers.focus.classes.paper.candidates import written
from workers.focus.counts.selector import ALONE, SETTLED, FactCounts
from workers.focus.discriminators import (
    Count,
    Discriminator,
    Looseness,
    Names,
    Query,
    hits,
)
from workers.focus.facts import FactKind

# Training on a discriminator costs one request for each seed, so few are tried.
FIRST_DISCRIMINATORS, MAX_DISCRIMINATORS = 10, 16
MAX_OPEN = 20_000  # the most uncertain facts; more than any day's quota reaches
_NEW_DISCRIMINATORS = 3  # tried after each assessment, beside those that are paid for
_LOOSE_LABELS = 2  # whose loose forms are offered
_MIN_QUOTED_SHARE = 0.25  # of a title's uses; with fewer, its words mostly mean something else
_MAX_ARTICLE_SHARE = 0.6  # of a name's uses that follow "the"


@dataclass(frozen=True)
class Plan:
    discriminators: list[Discriminator]
    positive: list[FactCounts]
    negative: list[FactCounts]
    cases: list[FactCounts]
    weighed: dict[str, float]  # the remote log-odds that are stored now


class CountSource(NamedTuple):
    name: str
    ignores_case: bool
    since: float  # Counts that were bought before this time are too old.
    counts_together: bool = True  # It can count a name AND a label.


class _Bought:
    """The counts that a source has already given."""

    def __init__(self, db: Connection, source: CountSource) -> None:
        self._db, self._source = db, source

    def _known(self, queries: Sequence[Query]) -> dict[int, int | None]:
        keys = [counts.key(query.phrases, self._source.ignores_case) for query in queries]
        known = counts.known(self._db, self._source.name, keys, self._source.since)
        return {number: known[key] for number, key in enumerate(keys) if key in known}

    def named(self, facts: Sequence[Assessed]) -> set[str]:
        """The keys of those whose names are counted, which is always the first purchase."""
        return {facts[number].key for number in self._known([Query(f.names) for f in facts])}

    def slots(
        self, facts: Sequence[Assessed], discriminators: Sequence[Discriminator]
    ) -> dict[str, dict[int, int | None]]:
        """The counts of each fact that has any, by the number of the discriminator."""
        named, found = self.named(facts), {}
        for fact in facts:
            if fact.key in named:
                queries = [Query(fact.names), *(d.query(fact.names) for d in discriminators)]
                found[fact.key] = {n + ALONE: count for n, count in self._known(queries).items()}
        return found


def name(discriminator: Discriminator) -> str:
    """How the log calls a discriminator."""
    return discriminator.text(("X", "Y")[: 1 + (1 in discriminator.parts)])


def prepare(path: Path, predicate: Predicate, source: CountSource) -> Plan | None:
    """None while the stored documents give too few seeds."""
    kind, ignores_case = kinds.of(predicate), source.ignores_case
    assert isinstance(kind, FactKind)
    with database.reading(path) as db:
        count, bought = counting.from_index(Index(db)), _Bought(db, source)
        facts = stored.assessed(db, predicate)
        pool = offered(kind.discriminators(db, predicate), ignores_case)
        pool = [d for d in pool if d.parts or source.counts_together]
        positive, negative = _sure(facts, True), _sure(facts, False)
        borrowed = _borrowed(db, kind.rivals(db, predicate), facts) if len(negative) < N else []
        paid = bought.slots([*positive, *negative, *borrowed], pool)
        positive, negative = (
            _distinct(count, side[: 2 * N], ignores_case)[:N]
            for side in (_drawn(positive, paid), _drawn(negative, paid) + _drawn(borrowed, paid))
        )
        if min(len(positive), len(negative)) < MIN_SEEDS:
            return None
        uses = Counter(slot for seed in positive for slot in paid.get(seed.key, ()))
        tried = [d for slot, d in enumerate(pool) if uses[slot] > len(positive) / 2]
        chosen = shortlist(count, pool, _names(positive), _names(negative), tried)
        facts = sorted((f for f in facts if f.verdict is None), key=lambda f: abs(f.local))
        begun = bought.named(facts)
        open_ = [
            fact
            for i, fact in enumerate(facts)
            if fact.key in begun or (abs(fact.local) < SETTLED and i < MAX_OPEN)
        ]
        # A seed's own counts trained the model, so they are no evidence about it.
        seeds = {fact.key for fact in (*positive, *negative)}
        open_ = _distinct(count, [f for f in open_ if f.key not in seeds], ignores_case)
        cases = (_cases(count, chosen, part, bought) for part in (positive, negative, open_))
        weighed = stored.remote_log_odds(db, predicate)
        return Plan(chosen, next(cases), next(cases), next(cases), weighed)


def _names(facts: Sequence[Assessed]) -> list[Names]:
    return [fact.names for fact in facts]


def _sure(facts: Sequence[Assessed], right: bool) -> list[Assessed]:
    """The facts that a person or the stored documents settle as right, or as wrong."""
    return [
        fact
        for fact in facts
        if fact.verdict is right
        or (fact.verdict is None and (fact.local if right else -fact.local) >= BELIEVED_LOG_ODDS)
    ]


def _borrowed(
    db: Connection, rivals: Sequence[Predicate], own: Sequence[Assessed]
) -> list[Assessed]:
    """Negative seeds as in the paper: sure members of other classes."""
    met = {fact.key for fact in own}
    others = {fact.key: fact for rival in rivals for fact in stored.assessed(db, rival)}
    return _sure([fact for key, fact in others.items() if key not in met], True)


def _drawn(facts: Sequence[Assessed], paid: Mapping[str, Collection[int]]) -> list[Assessed]:
    """Those with the most counts paid for first, then in a fixed random order."""
    return sorted(facts, key=lambda f: (-len(paid.get(f.key, ())), zlib.crc32(f.key.encode())))


def _distinct(count: Count, facts: Sequence[Assessed], ignores_case: bool) -> list[Assessed]:
    """Leave out the names that counts would wrong, judging by how the stored documents write them.

    A source that ignores case takes "Nice" for "nice". A title is asked for without its quotation
    marks, since the Web seldom has them. And "countries such as Netherlands" lacks its article.
    """
    queries = [
        Query((form,))
        for fact in facts
        for n in fact.names
        for form in (written(n, fact.quoted and len(fact.names) == 1), n, n.lower(), f"the {n}")
    ]
    own, bare, lower, with_article = count(queries).reshape(-1, 4).T
    clear = (own >= _MIN_QUOTED_SHARE * bare) & (bare >= lower * ignores_case)
    clear &= with_article <= _MAX_ARTICLE_SHARE * bare + 1
    arity = len(facts[0].names) if facts else 1
    return [facts[i] for i in np.flatnonzero(clear.reshape(-1, arity).all(1)).tolist()]


def offered(phrases: Sequence[Discriminator], ignores_case: bool) -> list[Discriminator]:
    """Phrases that the source can tell apart, and the loosest form: the names AND a label."""
    heard: dict[object, Discriminator] = {}
    for d in phrases:
        words = tuple(re.findall(r"\w+", name(d).lower()))
        if set(words) - {"x", "y"}:  # Punctuation alone is not a phrase to search for.
            heard.setdefault(words if ignores_case else d, d)
    labels = list(dict.fromkeys(d.label for d in phrases))[:_LOOSE_LABELS]
    return [*heard.values(), *(Discriminator((), label, Looseness.AND) for label in labels)]


def shortlist(
    count: Count,
    pool: Sequence[Discriminator],
    positive: Sequence[Names],
    negative: Sequence[Names],
    tried: Collection[Discriminator] = (),
) -> list[Discriminator]:
    """The loosest, those already trained, and those that do best in the stored documents."""
    trained = model.train(count, [d for d in pool if d.parts], positive, negative)
    best = [t.discriminator for t in model.select(trained, FIRST_DISCRIMINATORS)]
    old = [d for d in pool if d.parts and d in tried]
    new = (
        best[:_NEW_DISCRIMINATORS]
        if old
        else list(dict.fromkeys([*best, *pool]))[:FIRST_DISCRIMINATORS]
    )
    return list(dict.fromkeys([*(d for d in pool if not d.parts), *old, *new]))[:MAX_DISCRIMINATORS]


def _cases(
    count: Count, chosen: Sequence[Discriminator], facts: Sequence[Assessed], bought: _Bought
) -> list[FactCounts]:
    local, known = (
        np.vstack(hits(count, _names(facts), chosen)).T.tolist(),
        bought.slots(facts, chosen),
    )
    return [
        FactCounts(fact.key, fact.names, fact.local, row, known.get(fact.key, {}))
        for fact, row in zip(facts, local, strict=True)
    ]
