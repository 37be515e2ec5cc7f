"""The methods `single`, `double`, `hybrid` and `density`, applied to a class in the database."""

from collections.abc import Iterator, Sequence

from scipy.special import logit

from storage.database import Connection
from storage.focus import claims, facts, predicates
from storage.focus.claims import Reason, Score
from storage.focus.predicates import Predicate
from storage.index.search import Index
from workers.focus import discriminators
from workers.focus.apply import once
from workers.focus.classes.paper import bootstrap, counting, model
from workers.focus.classes.paper.candidates import Candidate, from_rules_alone, gather, rule_priors
from workers.focus.classes.spec import ClassJob, ClassResult, ClassSpec, ClassState
from workers.focus.discriminators import Count, Names
from workers.focus.job import Result
from workers.language.names import key


def load(db: Connection, predicate: Predicate) -> tuple[list[Candidate], bootstrap.Target]:
    """A class's candidates, and all that bootstrapping needs of it."""
    spec = ClassSpec.of(predicate)
    candidates = gather(once(Index(db), facts.hits(db, predicate)))
    names = {candidate.key: candidate.names for candidate in candidates}
    told = {key(seed): (seed, True) for seed in spec.seeds}
    told |= claims.verdicts(db, predicate)
    known = {names.get(k, (spelling,)): answer for k, (spelling, answer) in told.items()}
    generic = discriminators.generic(spec.labels, spec.patterns)
    return candidates, bootstrap.Target(generic, list(names.values()), known)


def rival_seeds(db: Connection, count: Count, predicate: Predicate) -> list[list[Names]]:
    """Related classes' first seeds. They are found afresh, so no class waits for another."""
    related = facts.related_classes(db, predicate)
    return [bootstrap.Batch(count, load(db, predicates.named(db, n))[1]).seeds() for n in related]


def train(db: Connection, job: ClassJob) -> ClassResult:
    """Bootstrap, then score every candidate."""
    count = counting.from_index(Index(db))
    candidates, target = load(db, job.predicate)
    rivals = rival_seeds(db, count, job.predicate)
    training = bootstrap.bootstrap(count, target, rivals, job.settings.assessor.discriminators)
    if not training.chosen:
        note = "too few seeds or other classes to train discriminators; scored by the rules alone"
        return Result(ClassState(note=note), [_untrained(c) for c in candidates])
    chosen = model.with_back_off(count, training.chosen, training.positive, training.negative)
    seen = model.observe(count, chosen, target.candidates)
    state = ClassState(
        seeds=[name.strip("“”") for (name,) in training.positive],
        discriminators=[t.discriminator.text() for t in chosen],
    )
    return Result(state, list(scores(candidates, seen, job.settings.assessor.method)))


def scores(
    candidates: Sequence[Candidate], seen: model.Observations, method: str
) -> Iterator[Score]:
    """Equation 2 for each candidate, as a sum of reasons."""
    ratios = seen.log_ratios(method)
    priors = rule_priors(candidates, ratios.sum(0))
    texts = [t.discriminator.text() for t in seen.trained]
    columns = (a.T.tolist() for a in (seen.alone, seen.together, seen.used, ratios))
    for candidate, (rule, prior), alone, *row in zip(candidates, priors, *columns, strict=True):
        reasons = [Reason(f"found by ‘{rule}’, right {prior:.0%} of the time", float(logit(prior)))]
        reasons += [
            Reason(f"‘{text}’ in {together:,} of its {alone:,} documents", ratio)
            for text, together, used, ratio in zip(texts, *row, strict=True)
            if used
        ]
        yield Score(candidate.key, candidate.spelling, sum(r.weight for r in reasons), reasons)


def _untrained(candidate: Candidate) -> Score:
    log_odds = float(logit(from_rules_alone(candidate)))
    text = f"rules found it in {candidate.documents:,} of the documents"
    return Score(candidate.key, candidate.spelling, log_odds, [Reason(text, log_odds)])
