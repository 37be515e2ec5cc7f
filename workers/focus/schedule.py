"""Which focus is due to be assessed, and whether that means training."""

from typing import NamedTuple

from msgspec.structs import replace

from storage import failures
from storage.database import Connection
from storage.focus import predicates, rules
from storage.focus.predicates import Inputs, Predicate
from workers.focus import kinds
from workers.focus.job import GROWTH
from workers.settings import Settings

FAILURE = "assess"  # the kind under which a focus is set aside
INTERIM_GROWTH = 3  # While more text is on its way, only once there is this many times as much.


class Due(NamedTuple):
    """An assessment to make, and what it will have seen."""

    predicate: Predicate
    inputs: Inputs
    train: bool


def workable(db: Connection, kind: str | None = None) -> list[Predicate]:
    """The predicates that are running and not set aside."""
    set_aside = failures.keys(db, FAILURE)
    return [one for one in predicates.running(db, kind) if one.name not in set_aside]


def needs_training(trained: Inputs | None, seen: Inputs | None, now: Inputs, small: int) -> bool:
    """Whether changed inputs call for a new model.

    The last word is never an interim one, so results do not depend on where a run was interrupted.
    """
    if not trained or not seen or (trained.revision, trained.asked) != (now.revision, now.asked):
        return True
    if now.partial:
        return now.size >= INTERIM_GROWTH * trained.size
    return seen.partial or now.size < small or now.churn - trained.churn > GROWTH * now.size


def due(db: Connection, kind: str, settings: Settings, partial: bool = False) -> list[Due]:
    """One kind's assessments to make now, the longest first. Each waits for what it needs."""
    found = []
    for one in sorted(workable(db, kind), key=lambda one: -one.seconds):
        now = replace(kinds.of(one).inputs(db, one, settings), partial=partial)
        if now != one.seen and not _waits(db, one, settings):
            train = needs_training(one.trained, one.seen, now, kinds.of(one).small)
            found.append(Due(one, now, train))
    return found


def _waits(db: Connection, predicate: Predicate, settings: Settings) -> bool:
    """Whether it needs classes, and any is behind: the others compete with its own for names."""
    needed = {predicates.named(db, name).kind for name in kinds.of(predicate).needs(predicate)}
    if not needed:
        return False
    unsearched = {one.id for classes in rules.unapplied(db).values() for one in classes}
    return any(
        one.id in unsearched or kinds.of(one).inputs(db, one, settings) != one.seen
        for one in workable(db)
        if one.kind in needed
    )


def waiting(db: Connection, settings: Settings) -> int:
    """For `status`: how many have yet to see the latest text, spec or verdict."""
    both = ((one.seen, kinds.of(one).inputs(db, one, settings)) for one in workable(db))
    return sum(
        not old or (old.revision, old.churn) != (now.revision, now.churn) for old, now in both
    )
