"""The assessor: has each focus that is due assessed in a worker, and publishes the result."""

import time
from collections.abc import Sequence
from pathlib import Path

import structlog
import trio

from storage import database
from storage.database import Connection
from storage.focus import predicates, rules
from storage.index import catalog
from storage.ingest import documents, sources
from workers.focus import kinds, quiet, schedule
from workers.focus.kind import Prepare
from workers.focus.kinds import KINDS, AnyKind
from workers.focus.publish import PackedResult, pack, publish
from workers.focus.schedule import Due
from workers.runtime.core import Runtime
from workers.settings import Settings

_PATIENCE_SECONDS = 45  # A crawl never lets the index catch up, so stop waiting for it.
_REST = 2  # During a crawl, rest this many times as long as was worked, to leave it the cores.
_JOB_SECONDS = 4 * 3600
# A class's job was measured at 400 MB with 2 million characters, and at 700 MB with 400 million.
_JOB_BYTES, _JOB_BYTES_PER_CHARACTER = 400e6, 0.75
_JOBS_BYTES = 1.7e9  # for all of a kind's jobs together
_LEAST_JOBS = 2  # so that one can work while the other's result is stored


def assess(path: Path, due: Due, settings: Settings) -> PackedResult:
    """Run a job. This is the part that happens in a worker process."""
    kind, began = kinds.of(due.predicate), time.monotonic()
    job = kind.job(due.predicate, settings, publish=True)
    with database.reading(path) as db:
        result = kind.train(db, job) if due.train else kind.update(db, job)
    return pack(result, time.monotonic() - began)


def warm_up(names: Sequence[str]) -> None:
    for name in names:
        KINDS[name].warm_up()


def jobs_at_once(db: Connection) -> int:
    """How many jobs fit in the memory that is meant for them, however many workers there are."""
    each = _JOB_BYTES + _JOB_BYTES_PER_CHARACTER * documents.size(db).characters
    return max(int(_JOBS_BYTES / each), _LEAST_JOBS)


def _caught_up(db: Connection) -> bool:
    return not (catalog.waiting(db, 1) or catalog.holding_deleted(db) or rules.unapplied(db))


class _Lane:
    """The assessments of one kind. Each kind has its own, so that a slow one holds up no other."""

    def __init__(self, rt: Runtime, kind: AnyKind, warm: trio.Event) -> None:
        self.rt, self.kind, self.warm = rt, kind, warm
        self.prepare: Prepare | None = None
        self.last_run = trio.current_time()
        self.rest = 0.0

    async def step(self) -> float | None:
        rt = self.rt
        if not (running := await rt.read(schedule.workable, self.kind.name)):
            return None
        await rt.corpus_read.wait()
        await rt.index_checked.wait()
        if rt.is_busy("corpus"):  # A fixed corpus must give fixed results, so see all of it.
            return 0.2
        began = trio.current_time()
        crawling = await rt.read(sources.any_network)
        impatient = crawling and began > self.last_run + _PATIENCE_SECONDS
        if not impatient and not await rt.read(_caught_up):
            await self._warm_up()
            return 1
        self.prepare = self.prepare or self.kind.preparer(rt)
        more = bool(self.prepare and await self.prepare(running))
        due, wait = await rt.read(schedule.due, self.kind.name, rt.settings, more), None
        if not due and not more:
            due, wait = await rt.read(quiet.due, self.kind.name)
        if not due:
            return 0 if more else wait
        began = trio.current_time()
        if crawling and began < self.last_run + self.rest:
            return 0 if more else self.last_run + self.rest - began
        if rt.is_busy("erase"):
            return 0.2
        with rt.busy("assess"):
            at_once = await rt.read(jobs_at_once)
            await rt.each(f"assessing {self.kind.table}", due, self._attempt, at_once)
        self.last_run = trio.current_time()
        self.rest = min(_REST * (self.last_run - began), _PATIENCE_SECONDS)
        return 0

    async def _warm_up(self) -> None:
        """Once only the last texts are left to index, a core is free for slow imports."""
        rt = self.rt
        if (
            not any(full for _, full in await rt.read(catalog.waiting, 1))
            and not self.warm.is_set()
        ):
            self.warm.set()
            running = await rt.read(schedule.workable)
            names = sorted({one.kind for one in running})
            first = running[: min(rt.workers, await rt.read(jobs_at_once))]
            await rt.each("starting", first, lambda _: rt.call(warm_up, names))

    async def _attempt(self, due: Due) -> None:
        rt, name = self.rt, due.predicate.name

        async def work() -> None:
            await publish(rt, due, await rt.call(assess, rt.path, due, rt.settings))

        if await rt.read(predicates.is_current, due.predicate):
            with structlog.contextvars.bound_contextvars(focus=name):
                await rt.attempt(schedule.FAILURE, name, work, _JOB_SECONDS)


async def run(rt: Runtime) -> None:
    """Keep every running focus assessed."""
    warm = trio.Event()
    async with trio.open_nursery() as nursery:
        for kind in KINDS.values():
            nursery.start_soon(rt.loop, "assessor", _Lane(rt, kind, warm).step)
