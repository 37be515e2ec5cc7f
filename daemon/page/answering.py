"""Answers from the live page: its questions, storing what it is told, and taking that back."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from daemon import reviewing
from daemon.page import listing
from daemon.reviewing import Answer, Undo
from storage.database import Connection, snapshot
from storage.errors import UsageError
from storage.focus import answers, facts, predicates
from storage.focus.predicates import Predicate
from storage.page import passages
from workers.focus import kinds

_SCREENFUL = 6  # questions
_SENTENCES = 2  # for each


class PageAnswer(msgspec.Struct, frozen=True):
    """`other` is the fact that it is the "same" as, or with "bounds" its right name."""

    instance: str
    reply: Literal["yes", "no", "add", "same", "bounds", "withdraw"]
    other: str = ""
    asked: bool = False


class Told(msgspec.Struct, frozen=True):
    """What the page sends about one focus. Each function here uses one of the other fields."""

    focus: str
    answers: Sequence[PageAnswer] = ()
    ticket: Undo | None = None
    skipped: frozenset[str] = frozenset()


def _recorded(db: Connection, predicate: Predicate, one: PageAnswer) -> Answer:
    kind = kinds.of(predicate)
    if one.reply == "withdraw":
        raise UsageError("A withdrawal must come alone.")
    if one.reply == "same" and (
        unknown := kind.unknown(db, predicate, kind.identify(db, predicate, [one.other]))
    ):
        raise UsageError(unknown.message)
    other = [one.other] if one.reply in ("same", "bounds") else []
    return Answer([one.instance], one.reply in ("yes", "add", "same"), other, one.asked)


def answer(db: Connection, told: Told) -> list[Undo]:
    """Store some answers, or one withdrawal. For each, returns the ticket that takes it back."""
    kind, predicate = kinds.named(db, told.focus)
    match told.answers:
        case [PageAnswer(instance, "withdraw")]:
            key = kind.identify(db, predicate, [instance]).key
            before = [one for one in answers.verdicts(db, predicate) if one.key == key]
            reviewing.withdraw(db, predicate, [instance])
            return [Undo([key], before)]
    new = [_recorded(db, predicate, one) for one in told.answers]
    done = reviewing.record(db, predicate, new)
    return [done.of(db, predicate, one) for one in new]


def undo(db: Connection, told: Told) -> None:
    if told.ticket:
        reviewing.undo(db, predicates.named(db, told.focus), told.ticket)


def questions(db: Connection, told: Told) -> dict[str, object]:
    """The next screenful. A question about a fact has its `id`, under which it is `cited`."""
    predicate = predicates.named(db, told.focus)
    asked = reviewing.questions(db, predicate, _SCREENFUL, told.skipped)
    with snapshot(db):
        known = (facts.find(db, predicate, one.key) for one in asked)
        ids = [fact.id if fact else None for fact in known]
        found = passages.examples(db, predicate, list(filter(None, ids)), _SENTENCES)
        cited = listing.cited(db, found)
    shown = [msgspec.to_builtins(one) | {"id": id_} for one, id_ in zip(asked, ids, strict=True)]
    return {"questions": shown, "cited": cited}


def quality(db: Connection, told: Told) -> object:
    with snapshot(db):
        kind, predicate = kinds.named(db, told.focus)
        return kind.progress(db, predicate)
