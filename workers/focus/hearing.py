"""The database's side of questioning a judge: who is due, what to ask, and storing the answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from storage import database, failures
from storage.database import Connection
from storage.focus import answers, claims, opinions, predicates
from storage.focus.answers import Opinion
from storage.focus.predicates import Predicate
from storage.ingest import sources
from storage.web import hearings
from storage.web.hearings import Pairing, Proposals
from workers.focus import kinds, schedule
from workers.focus.facts import FactKind, FactSpec
from workers.focus.kind import Question
from workers.settings import Settings
from workers.web.gateway import services
from workers.web.judge.prompts import Briefing, Item
from workers.web.judge.spec import JudgeSpec

FAILURE = "judge"  # the kind under which the questioning of a focus is set aside


class Inquiry(NamedTuple):
    """A judge that has questions left for a focus, as things stand."""

    pairing: Pairing
    judge: JudgeSpec
    predicate: Predicate
    briefing: Briefing
    needs: Sequence[str]  # the names of the classes that it is made of, in lower case
    ready: bool  # Its scores are up to date, so its questions do not depend on timing.
    begun: bool  # What is stored is about this briefing, under these settings.
    asked: int
    proposals: Proposals | None


def _json(value: msgspec.Struct) -> str:
    return msgspec.json.encode(value).decode()


def _spec(predicate: Predicate) -> FactSpec:
    spec: FactSpec = kinds.of(predicate).spec_type.of(predicate)
    return spec


def _briefing(db: Connection, predicate: Predicate) -> Briefing:
    classes = (predicates.named(db, name) for name in kinds.of(predicate).needs(predicate))
    spec = _spec(predicate)
    return Briefing(spec.labels, spec.description, [_spec(one).labels[0] for one in classes])


def _ready(db: Connection, predicate: Predicate, settings: Settings) -> bool:
    now, seen = kinds.of(predicate).inputs(db, predicate, settings), predicate.seen
    if seen and sources.any_network(db):  # Documents keep arriving.
        return (now.revision, now.asked) == (seen.revision, seen.asked)
    return now == seen


def unfinished(db: Connection, settings: Settings) -> list[Inquiry]:
    """Each judge with each running class and relation that has not had all its questions."""
    judges = {name: one for name, one in services(db).items() if isinstance(one, JudgeSpec)}
    if not judges:
        return []
    stored, set_aside, found = hearings.in_use(db), failures.keys(db, FAILURE), []
    for predicate in schedule.workable(db):
        if predicate.name in set_aside or not isinstance(kinds.of(predicate), FactKind):
            continue
        briefing, ready = _briefing(db, predicate), _ready(db, predicate, settings)
        needs = [name.casefold() for name in kinds.of(predicate).needs(predicate)]
        for source, judge in judges.items():
            pairing = Pairing(source, predicate.id)
            begun = hearings.terms(db, pairing) == (_json(briefing), _json(judge))
            old = stored.get(pairing)
            asked, proposals = (old.asked, old.proposals) if old else (0, None)
            if asked < judge.questions or not begun:
                state = needs, ready, begun, asked, proposals
                found.append(Inquiry(pairing, judge, predicate, briefing, *state))
    return found


def begin(db: Connection, inquiry: Inquiry) -> None:
    """Take back the answers that no longer hold."""
    if hearings.begin(db, inquiry.pairing, _json(inquiry.briefing), _json(inquiry.judge)):
        kinds.of(inquiry.predicate).settle(db, inquiry.predicate)


def _item(question: Question) -> Item:
    spelled = [name for quote in question.quotes[:1] for name in claims.parts(quote.spelling)]
    return Item(question.names, question.sentence, spelled)


def next_batch(path: Path, inquiry: Inquiry) -> dict[str, Item]:
    """Questions by their keys: first the judge's own examples, where the documents have them."""
    predicate, source = inquiry.predicate, inquiry.pairing.source
    kind = kinds.of(predicate)
    assert isinstance(kind, FactKind)
    limit = min(inquiry.judge.batch, inquiry.judge.questions - inquiry.asked)
    examples = inquiry.proposals.examples if inquiry.proposals else ()
    with database.reading(path) as db:
        heard = {one.key for one in answers.opinions(db, predicate) if one.source == source}
        keys = [kind.identify(db, predicate, [example]).key for example in examples]
        first = [one for one in kind.questions_on(db, predicate, keys) if one.key not in heard]
        questions = [*first, *kind.questions_for(db, predicate, limit, source)]
    batch = {one.key: _item(one) for one in questions}
    return dict(list(batch.items())[:limit])


def record(
    db: Connection, inquiry: Inquiry, batch: Mapping[str, Item], said: Sequence[bool | None]
) -> list[tuple[str, float]]:
    """Store answers and learn from them. Returns the facts that are newly believed."""
    predicate, source = inquiry.predicate, inquiry.pairing.source
    if not hearings.terms(db, inquiry.pairing):  # The judge or the focus was purged meanwhile.
        return []
    new = [
        Opinion(source, key, claims.joined(item.names), inquiry.judge.model, answer)
        for (key, item), answer in zip(batch.items(), said, strict=True)
    ]
    opinions.add(db, predicate, new)
    hearings.add_asked(db, inquiry.pairing, len(new))
    return kinds.of(predicate).settle(db, predicate)
