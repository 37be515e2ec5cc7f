"""Assessing an event with no columns: learn its patterns from the stored parses, and match them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from storage.database import Connection
from storage.errors import UsageError
from storage.focus import events, parses
from storage.focus.events import Pattern
from storage.focus.parses import Parse
from workers.focus.events import gold, matching, seeds, sightings
from workers.focus.events.anchored import SEED_CONFIDENCE, Scores
from workers.focus.events.learning import FLOOR, Learner
from workers.focus.events.patterns import Patterns
from workers.focus.events.resources import Resources
from workers.focus.events.spec import EventJob, EventResult, EventSpec
from workers.focus.events.study import Study
from workers.focus.job import Result

SPARE_PATTERNS = 200  # So many patterns that were not accepted are kept for `review`.


def _judge(resources: Resources, name: str, spec: EventSpec) -> gold.Judge:
    labelled = gold.read(Path(spec.sample))
    if not (types := gold.types_for(name, spec.gold_types, labelled)):
        raise UsageError(f"{spec.sample} labels no {name}. List its types in `gold_types`.")
    return gold.Judge(labelled, gold.patterns_of(resources, labelled), types)


def _described(
    patterns: Patterns, scores: Scores, parsed: Sequence[Parse], steps: dict[str, int | None]
) -> Iterator[Pattern]:
    first = np.unique(patterns.pattern, return_index=True)[1]
    for text, iteration in steps.items():
        if (number := patterns.numbers.get(text)) is None:  # A seed may yet match a new document.
            yield Pattern(text, SEED_CONFIDENCE, iteration, 0, "[]", 0, 0, 0)
            continue
        parse, start = parsed[patterns.document[first[number]]], patterns.start[first[number]]
        sentence = next(m.sentence for m in parse.mentions() if m.start == start)
        reasons = json.dumps(scores.reasons(number))
        confidence, matches = float(scores.confidence[number]), int(patterns.counts[number])
        yield Pattern(text, confidence, iteration, matches, reasons, parse.text_id, *sentence)


def train(db: Connection, job: EventJob) -> EventResult:
    """Learn an event from its own sentences, whatever else is parsed."""
    spec, study = job.spec, Study(db, job.predicate, job.settings)
    parsed = list(parses.stored(db, study.scouted.sentences))
    patterns = Patterns(one.mentions() for one in parsed)
    learner, (trusted, rejected, notes) = Learner(patterns, study.ground.wordnet), study.guidance
    missing = [one for one in trusted if study.ground.index.tokens and one not in patterns.numbers]
    notes = [*notes, *(seeds.unmatched(one, patterns, learner.similarity) for one in missing)]
    judge = _judge(study.resources, job.predicate.name, spec) if spec.sample else None
    scores = learner.score(study.fit.pattern, study.guidance, study.leads, study.scouted.words)
    learned = [trusted, *learner.learn(spec, scores, trusted, rejected, judge)]
    steps: dict[str, int | None] = {p: number for number, step in enumerate(learned) for p in step}
    accepted = set(steps)
    others = (patterns.texts[n] for step in scores.iterations(FLOOR) for n in step)
    steps |= dict.fromkeys([text for text in others if text not in steps][:SPARE_PATTERNS])
    steps |= dict.fromkeys(text for text in rejected if text in patterns.numbers)
    described = list(_described(patterns, scores, parsed, steps))

    confidences = {one.pattern: one.confidence for one in described}
    holding = np.unique(patterns.in_documents[patterns.find(confidences)].indices)
    found = matching.sightings((parsed[n] for n in holding), confidences, accepted)
    return sightings.result(db, job.predicate, study, list(found), described, notes)


def update(db: Connection, job: EventJob) -> EventResult:
    """Apply an event's stored patterns to the new parses."""
    stored = events.patterns(db, job.predicate)
    confidences = {one.pattern: one.confidence for one in stored}
    accepted = {one.pattern for one in stored if one.iteration is not None}
    found = matching.sightings(parses.stored(db, after=job.after), confidences, accepted)
    return Result(job.state, triggers=sightings.triggers(job.predicate, list(found)), trained=False)
