"""One class against one inventory, step by step. The fit takes the same steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from storage.focus.answers import Given
from storage.focus.claims import Evidence
from storage.index.arrays import Array, lookup
from storage.index.search import Index
from workers.focus.apply import matcher_for, once, search
from workers.focus.classes.combined import further, scouting, signals, spans
from workers.focus.classes.combined.hits import FURTHER, Hits, arrange, pairs
from workers.focus.classes.combined.inventory import Inventory
from workers.focus.classes.combined.network import Signals
from workers.focus.classes.combined.pool import NamePool, searched
from workers.focus.classes.combined.primer import Primer, prime
from workers.focus.classes.combined.survey import PoolSurvey, survey
from workers.focus.classes.combined.vectors import Vectors
from workers.language.rules import instantiate

# The budget: a class gets vectors for the likeliest names, besides those that its rules found.
LEAST_NAMES, MOST_NAMES = 1_500, 14_000
_LEAST_ODDS = -4.7  # Between those two numbers, a name is taken from these log-odds.
_CONTRAST = 1_000  # The most name-like phrases join every pool, to show what is no member.


@dataclass(frozen=True)
class Sought:
    """A class, as the user describes it."""

    labels: Sequence[str]
    patterns: Sequence[str] = ()
    seeds: Sequence[str] = ()
    given: Given = field(default_factory=Given)
    also: Sequence[str] = ()  # names to weigh however unlikely they look
    brief: bool = False  # whether to spend only a fifth of the budget

    @property
    def taught(self) -> dict[str, bool]:
        """Seeds, and verdicts that were given unasked. Answers to questions only correct."""
        offered = (one for one in self.given.verdicts if one.teaches and not one.asked)
        verdicts = {one.text: one.accepted for one in offered}
        return dict.fromkeys(self.seeds, True) | verdicts

    @property
    def answered(self) -> dict[str, str]:
        """The name that each answer was given for, by key."""
        verdicts = {one.key: one.text for one in self.given.verdicts}
        return {one.key: one.text for one in self.given.opinions} | verdicts


@dataclass(frozen=True)
class Assessment:
    """What the steps share."""

    corpus: Inventory
    sought: Sought
    primer: Primer
    hits: Hits
    vectors: Vectors | None
    edges: spans.Edges
    affinities: Array  # of each word

    def scout(self) -> Signals:
        """Cheap signals for every name of the inventory."""
        return scouting.signals(self.corpus, self.primer, self.hits, self.affinities)

    def survey(self, scouted: Array) -> PoolSurvey:
        """Look closely at the likeliest names, and at all that a rule or the user named."""
        names, hits, sought = self.corpus.names, self.hits, self.sought
        size = np.clip(np.count_nonzero(scouted > _LEAST_ODDS), LEAST_NAMES, MOST_NAMES)
        share = 5 if self.sought.brief else 1
        likeliest = np.argsort(-scouted, kind="stable")[: size // share]
        contrast = np.argsort(-names.promise, kind="stable")[: _CONTRAST // share]
        rows, own = lookup(names.identities, hits.identities), hits.tiers != FURTHER
        lost = {hits.evidence[i].spelling for i in np.flatnonzero(own & (rows < 0)).tolist()}
        more = searched(
            self.corpus.stream,
            sorted({*lost, *pairs(hits), *sought.seeds, *sought.answered.values(), *sought.also}),
        )
        chosen = np.unique(np.concatenate([likeliest, contrast, rows[own & (rows >= 0)]]))
        pool = NamePool(self.corpus, chosen, more)
        return survey(pool, self.primer, hits, self.vectors, self.edges)

    def first(self, seen: PoolSurvey) -> Signals:
        """The signals that need no belief."""
        return signals.first(seen, self.sought.labels, self.affinities)


def begin(
    index: Index,
    corpus: Inventory,
    sought: Sought,
    found: Sequence[Evidence],
    vectors: Vectors | None,
    edges: spans.Edges,
) -> Assessment:
    """Look the class up, and try its further labels. `found` is what its own rules found."""
    primer = prime(sought.labels, sought.taught, vectors)
    found = once(index, found)
    labels = further.proposed(corpus.stream, found, sought.labels, primer.kin)
    more = search(index, matcher_for(tuple(labels))) if labels else []
    more.sort(key=lambda hit: (hit.key, hit.sentence, hit.rule))
    rules = [*instantiate(labels), *instantiate(sought.labels, sought.patterns)]
    hits = arrange([*found, *once(index, more)], {rule.text: rule for rule in rules}, sought.labels)
    affinities = scouting.word_affinities(corpus.stream, primer, vectors)
    return Assessment(corpus, sought, primer, hits, vectors, edges, affinities)
