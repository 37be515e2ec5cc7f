"""Trying work again, and blaming a failure on the right thing."""

import errno
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import structlog
import trio

from storage.errors import KnowItAllError, UnavailableError
from workers.runtime import deadlines

T = TypeVar("T")
ATTEMPTS = 3
_BATCH_DEADLINE = 86_400  # A batch's own work sets the tighter one that suits it.
log = structlog.get_logger()


def is_environmental(error: BaseException) -> bool:
    """Whether the machine is to blame, not the unit of work: a full disk, a lock, a lost index."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_environmental, error.exceptions))
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EACCES)
    return isinstance(error, UnavailableError | sqlite3.OperationalError)


def describe(error: BaseException) -> str:
    """An error in one line."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, trio.TooSlowError):
        return "it ran past its deadline"
    return str(error) if isinstance(error, KnowItAllError) else f"{type(error).__name__}: {error}"


async def keep_trying(
    work: Callable[[], Awaitable[object]], tries: int, deadline: float, unit: object
) -> str | None:
    """Why the work kept failing, if it did. Environmental errors pass through."""
    for number in range(1, tries + 1):
        try:
            with deadlines.within(deadline):
                await work()
            return None
        except Exception as error:
            if is_environmental(error):
                raise
            reason = describe(error)
            trace = "".join(getattr(error, "__notes__", ()))
            log.warning("work failed", unit=unit, attempt=number, error=reason)
            log.debug("traceback", trace=trace, exc_info=not trace)
        await trio.sleep(0.1 * (number - 1))
    return reason


async def bisect_failures(
    items: Sequence[T], work: Callable[[Sequence[T]], Awaitable[object]]
) -> list[tuple[T, str]]:
    """Work on a batch. If it fails, halve it, and return the items that fail alone, and why."""
    alone = len(items) == 1
    unit = str(items[0]) if alone else f"a batch of {len(items)}"
    reason = await keep_trying(lambda: work(items), ATTEMPTS if alone else 1, _BATCH_DEADLINE, unit)
    if reason is None:
        return []
    if alone:
        log.error("work set aside", key=unit, error=reason)
        return [(items[0], reason)]
    half = len(items) // 2
    return await bisect_failures(items[:half], work) + await bisect_failures(items[half:], work)
