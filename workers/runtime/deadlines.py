"""Deadlines for work, whose clocks stop while the work only waits for a worker process."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import trio

_running = ContextVar[tuple[trio.CancelScope, ...]]("deadlines", default=())


@contextmanager
def within(seconds: float) -> Iterator[trio.CancelScope]:
    """As `trio.fail_after`. The block must make its calls to workers one at a time."""
    with trio.fail_after(seconds) as scope:
        token = _running.set((*_running.get(), scope))
        try:
            yield scope
        finally:
            _running.reset(token)


@contextmanager
def paused() -> Iterator[None]:
    """The time in this block counts against none of the deadlines around it."""
    left = {scope: scope.deadline - trio.current_time() for scope in _running.get()}
    for scope in left:
        scope.deadline = math.inf
    try:
        yield
    finally:
        for scope, seconds in left.items():
            scope.deadline = trio.current_time() + seconds
