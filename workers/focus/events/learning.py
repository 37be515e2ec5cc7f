"""From seeds to accepted patterns: any ranking, and the three ways to stop."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from workers.focus.classes.combined.network import Network
from workers.focus.events.anchored import AnchoredRanking, Scores
from workers.focus.events.gold import Judge
from workers.focus.events.leads import Leads
from workers.focus.events.patterns import Patterns
from workers.focus.events.ranking import bootstrap
from workers.focus.events.seeds import Guidance
from workers.focus.events.similarity import Similarity
from workers.focus.events.spec import EventSpec
from workers.focus.events.wordnet import WordNet

MAX_ITERATIONS = 200  # for the paper's rankings, which would go on until every pattern is accepted
PATIENCE = 5  # the paper's k
FLOOR = 0.02  # The anchored ranking offers nothing less likely than this.
Iteration = list[str]


def until_unlikely(
    iterations: Iterable[Iteration], likely: set[str], patience: int = PATIENCE
) -> list[Iteration]:
    """Stop without labels: after the last iteration to accept a likely pattern before a drought."""
    seen, keep = [], 0
    for iteration in iterations:
        seen.append(iteration)
        if likely.intersection(iteration):
            keep = len(seen)
        elif len(seen) - keep >= patience:
            break
    return seen[:keep]


def until_decline(
    iterations: Iterable[Iteration], seeds: Sequence[str], judge: Judge, patience: int = PATIENCE
) -> list[Iteration]:
    """Stop as the paper suggests: at the peak of F1 on a sample, once it has fallen k times."""
    seen, keep, falls, accepted = [], 0, 0, set(seeds)
    best = last = judge.score(accepted)["sentence"].f1
    for iteration in iterations:
        seen.append(iteration)
        accepted.update(iteration)
        f1 = judge.score(accepted)["sentence"].f1
        falls += f1 < last
        last = f1
        if f1 > best:
            best, keep, falls = f1, len(seen), 0
        if falls >= patience:
            break
    return seen[:keep]


class Learner:
    """One corpus, ready to learn any event from."""

    def __init__(self, patterns: Patterns, wordnet: WordNet) -> None:
        self.patterns, self._wordnet = patterns, wordnet
        self._evidence = AnchoredRanking(patterns, wordnet)

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(self.patterns, self._wordnet)

    def score(
        self, network: Network, guidance: Guidance, leads: Leads, among: Collection[str] | None
    ) -> Scores:
        """What the default ranking makes of every pattern. Candidates' words are `among` these."""
        signals, allowed = self._evidence.signals(guidance.seeds, leads, among)
        return self._evidence.score(network, signals, allowed, guidance.rejected)

    def iterations(
        self, ranking: str, scores: Scores, seeds: Sequence[str], rejected: Sequence[str] = ()
    ) -> Iterator[Iteration]:
        """What each iteration would accept, were nothing to stop it."""
        if ranking == "anchored":
            steps = scores.iterations(FLOOR)
        else:
            steps = bootstrap(ranking, self.patterns, self.similarity, seeds, rejected)
        return ([self.patterns.texts[number] for number in step] for step in steps)

    def learn(
        self,
        spec: EventSpec,
        scores: Scores,
        seeds: Sequence[str],
        rejected: Sequence[str] = (),
        judge: Judge | None = None,
    ) -> list[Iteration]:
        """The iterations up to the stop that the event's settings ask for."""
        steps = self.iterations(spec.ranking, scores, seeds, rejected)
        if spec.iterations is not None:
            return list(islice(steps, spec.iterations))
        if judge:
            return until_decline(islice(steps, MAX_ITERATIONS), seeds, judge)
        texts = self.patterns.texts
        if spec.ranking == "anchored":
            return [[texts[n] for n in step] for step in scores.iterations(spec.min_confidence)]
        likely = {texts[n] for n in (scores.confidence >= spec.min_confidence).nonzero()[0]}
        return until_unlikely(islice(steps, MAX_ITERATIONS), likely)
