"""Giving answers and taking them back, for the terminal and the page alike."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from storage.database import Connection, snapshot, transaction
from storage.errors import UsageError
from storage.focus import answers
from storage.focus.answers import Verdict
from storage.focus.predicates import Predicate
from workers.focus import kinds
from workers.focus.kind import Question


class Answer(NamedTuple):
    """What a person says of one result, given by its one or two names.

    With `other`, a right result is the same thing as that one; a wrong one is that one with too
    many or too few words. Either way the other is right.
    """

    names: Sequence[str]
    right: bool
    other: Sequence[str] = ()
    sampled: bool = False  # It is one of a list that was judged whole, right and wrong alike.


class Undo(NamedTuple):
    """The keys that some answers were about, and the verdicts that they replaced."""

    keys: Sequence[str]
    replaced: Sequence[Verdict]

    def of(self, db: Connection, predicate: Predicate, answer: Answer) -> "Undo":
        """The part that belongs to one of the answers."""
        keys = [verdict.key for verdict in _verdicts(db, predicate, answer)]
        return Undo(keys, [verdict for verdict in self.replaced if verdict.key in keys])


def _verdicts(db: Connection, predicate: Predicate, answer: Answer) -> list[Verdict]:
    kind = kinds.of(predicate)
    own = Verdict(*kind.identify(db, predicate, answer.names), answer.right, asked=answer.sampled)
    if not answer.other:
        return [own]
    other = kind.identify(db, predicate, answer.other)
    if other.key == own.key:
        raise UsageError(f"{' / '.join(answer.other)!r} is the same name. Give another.")
    return [own._replace(meant=other.key), Verdict(*other, True, asked=answer.sampled)]


def record(db: Connection, predicate: Predicate, given: Iterable[Answer]) -> Undo:
    """Store answers, and move the other results by them at once."""
    new = [verdict for answer in given for verdict in _verdicts(db, predicate, answer)]
    keys = {verdict.key for verdict in new}
    with transaction(db):
        replaced = [one for one in answers.verdicts(db, predicate) if one.key in keys]
        answers.add_verdicts(db, predicate, new)
        kinds.of(predicate).settle(db, predicate)
    return Undo(sorted(keys), replaced)


def undo(db: Connection, predicate: Predicate, done: Undo) -> None:
    """Put things as they were before some answers."""
    with transaction(db):
        for key in done.keys:
            answers.withdraw(db, predicate, key)
        answers.add_verdicts(db, predicate, done.replaced)
        kinds.of(predicate).settle(db, predicate)


def withdraw(db: Connection, predicate: Predicate, instances: Iterable[str]) -> None:
    """Take verdicts back, all or none."""
    kind = kinds.of(predicate)
    with transaction(db):
        for instance in instances:
            if not answers.withdraw(db, predicate, kind.identify(db, predicate, [instance]).key):
                raise UsageError(f"{predicate.name} has no verdict on {instance!r}.")
        kind.settle(db, predicate)


def noted(db: Connection, predicate: Predicate, asked: Sequence[Question]) -> Sequence[Question]:
    """Remember that some questions were put, so that their answers may calibrate the whole."""
    with suppress(sqlite3.OperationalError), transaction(db):  # Read-only, it takes no answers.
        answers.note_asked(db, predicate, (question.key for question in asked))
    return asked


def questions(
    db: Connection, predicate: Predicate, limit: int, skipped: Collection[str] = ()
) -> Sequence[Question]:
    """The next questions for a person, without the instances that they skipped."""
    with snapshot(db):
        found = kinds.of(predicate).questions(db, predicate, limit + len(skipped))
    return noted(db, predicate, [one for one in found if one.instance not in skipped][:limit])
