"""Every ranking against labelled text: at its peak, at its automatic stop, and along the way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, islice
from typing import get_args

import msgspec
from msgspec.structs import replace

from storage.database import Connection
from storage.errors import UsageError
from storage.focus import events, parses
from storage.focus.mentions import Mention
from storage.focus.predicates import Predicate
from storage.ingest import documents
from workers.focus.events import gold, matching, parser, scouting
from workers.focus.events.gold import Figures, Judge, Labelled
from workers.focus.events.learning import MAX_ITERATIONS, Learner
from workers.focus.events.patterns import Patterns
from workers.focus.events.spec import Ranking
from workers.focus.events.study import Study
from workers.settings import Settings

_BATCH = 50  # passages that are parsed at once


class Levels(msgspec.Struct, frozen=True, omit_defaults=True):
    """How some patterns do, by sentence and by trigger word."""

    sentence: dict[str, float]  # precision, recall and f1
    trigger: dict[str, float]
    iteration: int | None = None


class Course(msgspec.Struct, frozen=True):
    """How one ranking does."""

    peak: Levels
    stop: Levels
    curve: dict[str, list[float]]  # F1 after each iteration, by level


class Evaluation(msgspec.Struct, frozen=True):
    """How one event does."""

    types: list[str]
    stored: Levels
    seeds: Levels
    rankings: dict[str, Course]
    supervised: Levels
    supervised_open: Levels


def _levels(scored: Mapping[str, Figures], iteration: int | None = None) -> Levels:
    return Levels(scored["sentence"]._asdict(), scored["trigger"]._asdict(), iteration)


def _rankings(db: Connection, whole: Learner, judge: Judge, study: Study) -> dict[str, Course]:
    (seeds, rejected, _), spec, rankings = study.guidance, study.spec, {}
    vetoed, scouted = matching.vetoes(rejected), study.scouted
    own = Patterns(one.mentions() for one in parses.stored(db, scouted.sentences))
    for ranking in get_args(Ranking):
        # As in use, the default ranking sees the event's own sentences, and the others see all.
        selective = ranking == spec.ranking == "anchored"
        learner = Learner(own, study.ground.wordnet) if selective else whole
        among = scouted.words if selective else None
        scores = learner.score(study.fit.pattern, study.guidance, study.leads, among)
        accepted = set(seeds)
        curve = [judge.score(accepted, vetoed)]
        for step in islice(learner.iterations(ranking, scores, seeds, rejected), MAX_ITERATIONS):
            accepted.update(step)
            curve.append(judge.score(accepted, vetoed))
        automatic = replace(spec, ranking=ranking, iterations=None)
        steps = learner.learn(automatic, scores, seeds, rejected)
        stop = judge.score({*seeds, *(pattern for step in steps for pattern in step)}, vetoed)
        peak = max(range(len(curve)), key=[point["sentence"].f1 for point in curve].__getitem__)
        by_level = {level: [point[level].f1 for point in curve] for level in stop}
        rankings[ranking] = Course(_levels(curve[peak], peak), _levels(stop, len(steps)), by_level)
    return rankings


def _whole(db: Connection, study: Study, budget: int) -> Learner:
    """The corpus with every sentence parsed, as far as the budget goes. Nothing is stored."""
    waiting = [one for one, _ in parses.waiting(db, scouting.everything(study.ground.index))]
    spent = accumulate((one.words for one in waiting), initial=parses.size(db)[0])
    found = defaultdict[int, list[Mention]](list)
    for parse in parses.stored(db):
        found[parse.text_id] += parse.mentions()
    affordable = [one for one, words in zip(waiting, spent, strict=False) if words < budget]
    for at in range(0, len(affordable), _BATCH):
        batch = affordable[at : at + _BATCH]
        texts = [(documents.text(db, one.text_id) or "", one.sentences) for one in batch]
        for passage, parsed in zip(batch, parser.parse(study.resources, texts), strict=True):
            found[passage.text_id] += parsed.mentions
    return Learner(Patterns(found.values()), study.ground.wordnet)


def evaluate(
    db: Connection,
    settings: Settings,
    specs: Sequence[tuple[Predicate, Sequence[str]]],
    labelled: Sequence[Labelled],
) -> dict[str, Evaluation]:
    """Figures for each event that is labelled, given with the types that stand for it.

    The database is the bootstrapping corpus. It need not hold the labelled text.
    """
    types = {one.name: gold.types_for(one.name, given, labelled) for one, given in specs}
    if not any(types.values()):
        raise UsageError(
            f"The file labels none of the events ({', '.join(types) or 'the database has none'})."
            " List what it calls each one in `gold_types`, in the event's table."
        )
    studies = {one: Study(db, one, settings) for one, _ in specs if types[one.name]}
    first, found = next(iter(studies.values())), {}
    patterns = gold.patterns_of(first.resources, labelled)
    rank = any(not study.spec.columns for study in studies.values())
    whole = _whole(db, first, settings.parser.budget_words) if rank else None
    for predicate, study in studies.items():
        judge = Judge(labelled, patterns, types[predicate.name])
        vetoed = matching.vetoes(study.guidance.rejected)
        stored = [p.pattern for p in events.patterns(db, predicate) if p.iteration is not None]
        found[predicate.name] = Evaluation(
            sorted(types[predicate.name]),
            _levels(judge.score(stored, vetoed)),
            _levels(judge.score(study.guidance.seeds, vetoed)),
            _rankings(db, whole, judge, study) if whole and not study.spec.columns else {},
            _levels(judge.supervised()),
            _levels(judge.supervised(open_patterns=True)),
        )
    return found
