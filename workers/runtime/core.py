"""The object that each actor is given: the database, worker processes, and its loop."""

import os
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import structlog
import trio

from storage import failures
from storage.errors import UnavailableError
from workers.runtime.idleness import SETTLE_SECONDS, Idleness
from workers.runtime.pool import Pool
from workers.runtime.retries import ATTEMPTS, keep_trying
from workers.runtime.writer import Offload, Writer
from workers.settings import Settings

T = TypeVar("T")
_DEFAULT_WORKERS = 8  # at most; more mostly wait for the one writer
_TICK_SECONDS = 0.25
log = structlog.get_logger()


class Runtime(Idleness):
    """Passed to each actor's `run`. `settings` is replaced when the configuration is reloaded."""

    def __init__(
        self,
        path: Path,
        settings: Settings,
        *,
        until_idle: bool = False,
        offload: Offload = trio.to_thread.run_sync,
    ) -> None:
        super().__init__(until_idle=until_idle)
        self.path = path
        self.settings = settings
        self.progress: dict[str, tuple[int, int]] = {}  # done and total, by description
        self.corpus_read = trio.Event()  # The user's files have been read once since the start.
        self.index_checked = trio.Event()  # Damaged segments have been dropped since the start.
        self._writer = Writer(path, self.wake, offload)
        self.read, self.write = self._writer.read, self._writer.write
        self.flush = self._writer.flush
        self._pool = Pool()
        self._stalls: dict[str, str] = {}

    @property
    def workers(self) -> int:
        """How many worker processes there may be."""
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        cores = len(usable) if usable else os.cpu_count() or 1
        return self.settings.workers or min(cores, _DEFAULT_WORKERS)

    async def call(self, function: Callable[..., T], *args: Any) -> T:
        """Run a module-level function in a worker process."""
        result: T = await self.stream(None, function, *args)
        return result

    async def stream(
        self,
        consume: Callable[[Any], Awaitable[None]] | None,
        function: Callable[..., Any],
        *args: Any,
    ) -> Any:
        """Run a generator function in a worker process, passing each item to `consume`.

        The worker is held meanwhile, so `consume` must not call for another.
        """
        async with self._pool.worker(function, self.workers) as worker:
            await worker.send(function, args)
            tag, value = await worker.receive()
            while tag == "item" and consume:
                await consume(value)
                tag, value = await worker.receive()
        if tag == "error":
            raise value
        return value

    async def each(
        self,
        description: str,
        items: Sequence[T],
        handle: Callable[[T], Awaitable[object]],
        at_once: int | None = None,
    ) -> None:
        """Feed items over a bounded channel to one task for each worker, showing progress.

        Work that needs much memory runs only so many `at_once`, and other idle workers make room.
        """
        if at_once and at_once < min(self.workers, len(items)):
            await self._pool.retire(0, keep=at_once)
        send, receive = trio.open_memory_channel[T](self.workers)

        async def consume() -> None:
            async for item in receive:
                await handle(item)
                self.progress[description] = (self.progress[description][0] + 1, len(items))

        self.progress[description] = (0, len(items))
        try:
            async with trio.open_nursery() as nursery, send:
                for _ in items[: min(self.workers, at_once or self.workers)]:
                    nursery.start_soon(consume)
                for item in items:
                    await send.send(item)
        finally:
            del self.progress[description]

    async def attempt(
        self, kind: str, key: str, work: Callable[[], Awaitable[object]], deadline: float = 3600
    ) -> bool:
        """Try a unit of work a few times, then set it aside. Returns whether it succeeded."""
        reason = await keep_trying(work, ATTEMPTS, deadline, f"{kind} {key}")
        if reason is not None:
            await self.write(failures.record, kind, key, reason)
            log.error("work set aside", kind=kind, key=key, error=reason)
        return reason is None

    async def stalled(self, name: str, error: str | None) -> None:
        """Leave word for `status`, unless the database itself is the trouble."""
        if error:
            self._stalls[name] = error
        else:
            self._stalls.pop(name, None)
        with suppress(sqlite3.Error, UnavailableError):
            await self.write(failures.set_stalls, dict(self._stalls))

    async def watch(self) -> None:
        """Wake the actors when a command writes. With `until_idle`, return once they are idle."""
        quiet = 0
        while quiet < 2:
            await trio.sleep(SETTLE_SECONDS if self.until_idle else _TICK_SECONDS)
            self._writer.check_in_place()
            self._writer.notice_commands()
            await self._pool.retire()
            quiet = quiet + 1 if self.until_idle and self.is_idle() else 0

    async def aclose(self) -> None:
        """End the workers and close the database."""
        try:
            await self._pool.retire(0)
        finally:
            self._writer.close()
