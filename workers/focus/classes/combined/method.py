"""The `combined` method, from a class's labels to its scored facts."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from storage.database import Connection
from storage.focus import answers, facts, rules
from storage.focus.claims import Evidence, Score
from storage.focus.facts import Weight
from storage.focus.rules import StoredRule
from storage.index import catalog
from storage.index.arrays import chance
from storage.index.search import Index
from workers.focus.apply import once
from workers.focus.classes import provision
from workers.focus.classes.combined import (
    assessment,
    cache,
    identity,
    meaning,
    outcome,
    prose,
    spans,
    wording,
)
from workers.focus.classes.combined.assessment import Sought
from workers.focus.classes.combined.discovery import other_labels
from workers.focus.classes.combined.survey import among
from workers.focus.classes.combined.weighing import Settled, Weighed, weigh
from workers.focus.classes.spec import ClassJob, ClassResult, ClassState
from workers.focus.facts import no_fact
from workers.focus.job import Result
from workers.focus.kind import Named, reason_lines
from workers.language.names import key
from workers.runtime import heap

_STARVED = 10  # likely facts
_SEEDS = 10  # So many of the surest names are shown as those that training started from.
_NO_ENCODER = "Judged without the encoder, which finds more: {}. Run `setup`."


def _newer(db: Connection, job: ClassJob) -> Index:
    """The texts that the class has not been assessed on."""
    index = Index(db, after=job.after)
    for segment in index.segments:  # One that was merged or rebuilt holds old texts too.
        segment.live &= segment.text_ids > job.state.last_text
    return index


def _weigh(
    db: Connection,
    job: ClassJob,
    found: Sequence[Evidence],
    *,
    also: Sequence[str] = (),
    settled: Settled | None = None,
) -> Weighed | None:
    """Judge all names, or with `settled` those of the newer texts; and `also` these."""
    index = Index(db) if settled is None else _newer(db, job)
    if not any(segment.live.any() for segment in index.segments):
        return None
    corpus = cache.inventory_of(index, "inventory" if settled is None else "newer")
    if not len(corpus.names.identities):
        return None
    spec, given = job.spec, answers.given(db, job.predicate)
    sought = Sought(spec.labels, spec.patterns, spec.seeds, given, also, brief=settled is not None)
    files = provision.current(index.folder, job.settings.encoder).files
    vectors = meaning.vectors_in(index.folder, files) if files else None
    work = assessment.begin(index, corpus, sought, found, vectors, spans.fitted())
    del index  # Its pages are not needed for a while, and would count as memory in use.
    return weigh(work, job.settings.assessor.rounds, settled)


def _note(index: Index, weighed: Weighed | None, scores: Sequence[Score], job: ClassJob) -> str:
    """What `status` should tell the user about a class."""
    notes, keys = [], {key for score in scores for key in (score.key, *score.aliases)}
    if sum(score.log_odds >= 0 for score in scores) < _STARVED:
        notes.append("Starved: too few facts to learn from. Add seeds, labels or text.")
        notes += [f"`review {job.predicate.name}` offers candidates to confirm."] * bool(scores)
        if weighed and (others := other_labels(index, weighed.learner.seen, job.spec.labels)):
            notes.append(f"Labels that suit these documents: {', '.join(others)}.")
    if lost := [seed for seed in job.spec.seeds if key(seed) not in keys]:
        notes.append(f"Seeds that no document names: {', '.join(lost[:10])}.")
    if problem := provision.current(index.folder, job.settings.encoder).problem:
        notes.append(_NO_ENCODER.format(problem))
    if weighed and (unusual := prose.note(weighed.work.corpus.stream)):
        notes.append(unusual)
    return " ".join(notes)


def train(db: Connection, job: ClassJob) -> ClassResult:
    """Assess a class against all documents."""
    weighed = _weigh(db, job, facts.hits(db, job.predicate))
    heap.trim()
    index = Index(db)
    if not weighed:
        return Result(ClassState(note=_note(index, None, [], job)))
    found = outcome.facts(index, weighed)
    rejected = {one.key for one in weighed.work.sought.given.verdicts if not one.accepted}
    standing = (score for score in found.scores if score.key not in rejected)
    surest = sorted(standing, key=lambda score: -score.log_odds)[:_SEEDS]
    state = ClassState(
        note=_note(index, weighed, found.scores, job),
        seeds=[score.spelling for score in surest if score.log_odds > 0],
        last_text=catalog.indexed_up_to(db),
        discriminators=[rule.text for rule in found.rules if rule.weight][:_SEEDS],
    )
    return Result(state, found.scores, found.evidence, found.rules, found.occurrences)


def update(db: Connection, job: ClassJob) -> ClassResult:
    """Assess only the newer documents. The stored scores teach, and only a rule can raise one."""
    index = _newer(db, job)
    state = replace(job.state, last_text=catalog.indexed_up_to(db))
    if not any(segment.live.any() for segment in index.segments):
        return Result(state, trained=False)
    hits = sorted(facts.hits(db, job.predicate), key=lambda hit: hit.text_id > job.state.last_text)
    hits = [hit for hit in once(Index(db), hits) if hit.text_id > job.state.last_text]
    settled = facts.log_odds(db, job.predicate)
    known = [name for at, name in facts.keys(db, job.predicate).items() if at in settled]
    earlier = Settled(settled, facts.taught(db, job.predicate))
    if not (weighed := _weigh(db, job, hits, also=known, settled=earlier)):
        return Result(state, trained=False)
    found = outcome.facts(index, weighed)
    ruled = {hit.key for hit in hits}
    new = [score for score in found.scores if score.key not in settled]
    risen = [s for s in found.scores if s.key in ruled and s.log_odds > settled.get(s.key, np.inf)]
    evidence = [quoted for quoted in found.evidence if quoted.key not in settled]
    unknown = {quoted.rule for quoted in evidence} - rules.ids(db, job.predicate.id).keys()
    named = [StoredRule(text) for text in sorted(unknown)]
    return Result(state, new + risen, evidence, named, found.occurrences, trained=False)


def why_not(db: Connection, job: ClassJob, named: Named) -> str:
    """What `explain` says of a phrase that is no fact. The class is judged again, with it."""
    message = no_fact(db, job.predicate, named).message
    if not job.predicate.round:
        return f"{message} The class has not been assessed yet."
    hits = facts.hits(db, job.predicate)
    try:
        weighed = _weigh(db, job, hits, also=[named.spelling])
    except OSError:  # Judging needs the cache, in a folder that this user cannot write.
        return message
    asked = identity.of_phrases([named.spelling])
    if not weighed or not len(rows := np.flatnonzero(among(asked, weighed.learner.seen.pool))):
        return f"{message} No document has these words."
    row = rows[[weighed.odds[rows].argmax()]]
    probability, places = chance(weighed.odds[row])[0], weighed.learner.seen.pool.counts[rows].sum()
    verdict = "too low to be kept"
    if outcome.kept(weighed, weighed.final)[row[0]]:
        verdict = "but it was passed over at first sight, or for a name that overlaps it"
    weights = [Weight(*reason) for reason in wording.reasons(weighed, row)[0]]
    summary = f"The documents have it {places:,} time{'s' * int(places != 1)}."
    summary += f" Its probability is {probability:.3f}, {verdict}."
    return "\n".join([message, summary, *reason_lines(weights)])
