"""Assessing a relation: read its classes' occurrences for pairs, learn wordings, score each."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from storage.database import Connection
from storage.focus import answers, claims, facts, relations
from storage.focus.claims import Score
from storage.index import catalog
from workers.focus.classes import provision
from workers.focus.classes.combined.meaning import vectors_in
from workers.focus.job import Result
from workers.focus.relations import model, outcome, rivals, scoring, signals, wordings
from workers.focus.relations.examples import is_content
from workers.focus.relations.members import OBJECT, ROLES, SUBJECT
from workers.focus.relations.outcome import Appraisal
from workers.focus.relations.spec import Learned, RelationJob, RelationResult, RelationState
from workers.focus.relations.survey import Surveyor

_SHOWN = 20  # seeds and rules in the log


class _Assessment:
    """What training and updating share."""

    def __init__(self, db: Connection, job: RelationJob) -> None:
        folder = catalog.folder(db)
        files = provision.current(folder, job.settings.encoder).files
        self.surveyor = Surveyor(db, job.spec, vectors_in(folder, files) if files else None)
        self.weights = model.fitted(with_encoder=bool(files))
        self.seeds = set(map(self.surveyor.key, job.spec.pairs()))
        self._directed = job.spec.one_class and not job.spec.symmetric
        self._given = dict.fromkeys(self.seeds, True)
        self._aliases: defaultdict[str, list[str]] = defaultdict(list)
        given = answers.given(db, job.predicate)
        for verdict in given.verdicts:
            key = self.surveyor.key(claims.parts(verdict.text))
            self._given[key] = verdict.accepted
            self._aliases[key].append(verdict.key)
        for opinion in given.opinions:
            self._aliases.setdefault(opinion.key, [])

    def scores(self, appraisal: Appraisal, state: RelationState) -> list[Score]:
        appraisal.contest(state.agreement, self._given, self._directed)
        appraisal.confirm(self.seeds)
        return appraisal.scores(self._aliases)


def _words(learned: Learned) -> set[str]:
    """One word of each rule, by which to find its sentences."""
    queries = filter(None, map(wordings.query_of, learned.rules))
    return {max(filter(is_content, query.split()), key=len) for query in queries}


def _starved(surveyor: Surveyor) -> str:
    subject, object_ = (surveyor.classes[role].name for role in (SUBJECT, OBJECT))
    labels = " or ".join(map(repr, surveyor.spec.labels))
    return (
        f"No sentence links a known {subject} and {object_} with {labels}."
        " Add documents, labels, seed pairs or an example sentence."
    )


def train(db: Connection, job: RelationJob) -> RelationResult:
    """Learn from all documents, and score their pairs."""
    work = _Assessment(db, job)
    surveyor, weights, search = work.surveyor, work.weights, work.surveyor.search()
    state = RelationState(last_text=catalog.indexed_up_to(db))
    found = surveyor.candidates(surveyor.read(search))
    if not found.pairs:
        rules = outcome.rules(surveyor.rules, state.learned, ())
        return Result(replace(state, note=_starved(surveyor)), rules=rules)
    usual = [signals.usual_ways(found, role) for role in ROLES]
    seen = surveyor.observe(found, usual)
    learned = scoring.learn(seen, weights.statement, work.seeds)
    if more := surveyor.read(search, _words(learned)):
        seen = surveyor.observe(surveyor.candidates([*found.statements, *more]), usual)
    appraisal = Appraisal(seen, weights, learned)
    state = replace(state, learned=learned, usual=usual, agreement=appraisal.agreement())
    scores = work.scores(appraisal, state)
    evidence = appraisal.evidence([score.key for score in scores])
    surest = sorted(scores, key=lambda score: -score.log_odds)[:_SHOWN]
    state = replace(
        state,
        seeds=[score.spelling for score in surest if score.log_odds > 0],
        discriminators=[text for text in learned.rules if text not in found.generic][:_SHOWN],
        note="" if learned.rules else _starved(surveyor),
    )
    return Result(state, scores, evidence, outcome.rules(surveyor.rules, learned, evidence))


def _contested(
    keys: Collection[str], stored: Mapping[str, float], state: RelationState
) -> set[str]:
    """The stored pairs that are among some, or could be their rivals."""
    sides = [role for role in ROLES if state.agreement[role] >= rivals.ONE_PARTNER]
    names = {(role, claims.parts(key)[role]) for key in keys for role in sides}
    both = {*keys, *(claims.joined(reversed(claims.parts(key))) for key in keys)}
    return {k for k in stored if k in both or not names.isdisjoint(enumerate(claims.parts(k)))}


def update(db: Connection, job: RelationJob) -> RelationResult:
    """Read the newer documents as was learned, with the older evidence for the pairs in them."""
    if not job.state.usual:  # There was nothing to learn from.
        return train(db, job)
    work = _Assessment(db, job)
    surveyor, words = work.surveyor, _words(job.state.learned)
    state = replace(job.state, last_text=catalog.indexed_up_to(db))
    texts = (i for segment in surveyor.index.segments for i in segment.text_ids.tolist())
    newer = {text_id for text_id in texts if text_id > job.state.last_text}
    met = surveyor.candidates(surveyor.read(surveyor.search(newer), words))
    if not met.pairs:
        return Result(state, trained=False)
    stored = facts.log_odds(db, job.predicate)
    contested = _contested(met.numbers, stored, state)
    older = relations.texts_of(db, job.predicate, contested) - newer
    found = surveyor.candidates([*met.statements, *surveyor.read(surveyor.search(older), words)])
    appraisal = Appraisal(surveyor.observe(found, state.usual), work.weights, state.learned)

    def changes(score: Score) -> bool:
        """Training saw more of a stored pair's meetings, so only a rival may lower it."""
        if score.key in met.numbers and score.log_odds > stored.get(score.key, -math.inf):
            return True
        return score.key in contested and any(why in outcome.RIVALS for why, _ in score.reasons)

    scores = work.scores(appraisal, state)
    evidence = appraisal.evidence([score.key for score in scores if score.key in met.numbers])
    rules = outcome.rules(surveyor.rules, state.learned, evidence)
    state = replace(state, note="") if found.ruled.any() else state
    return Result(state, list(filter(changes, scores)), evidence, rules, trained=False)
