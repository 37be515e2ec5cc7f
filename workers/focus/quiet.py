"""Training again once the documents have been left alone for a while.

New documents are at first assessed apart. That is quick, but a fresh run would differ a little.
"""

import time

from storage.database import Connection
from storage.focus.predicates import Predicate
from workers.focus import schedule
from workers.focus.schedule import Due

QUIET_SECONDS = 180
_REST = 10  # At least so many times as long as the last training took, to leave the cores free.
NOTE = "The latest changes were assessed apart. A daemon trains on all after some quiet minutes."


def is_provisional(predicate: Predicate) -> bool:
    """Whether its results have seen text that its training has not."""
    trained, seen = predicate.trained, predicate.seen
    return bool(trained and seen and trained.churn != seen.churn)


def due(db: Connection, kind: str) -> tuple[list[Due], float | None]:
    """For a kind with nothing else due: the trainings to make now, and the seconds to the next."""
    found, waits = [], []
    for one in filter(is_provisional, schedule.workable(db, kind)):
        # A clock that was set back counts as time gone by.
        wait = max(QUIET_SECONDS, _REST * one.seconds) - abs(time.time() - one.seen_at)
        if wait > 0:
            waits.append(wait)
        elif one.seen:
            found.append(Due(one, one.seen, train=True))
    return found, min(waits, default=None)
