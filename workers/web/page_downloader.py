"""The page downloader: gives each host its turn, and reads and stores what the turns bring."""

from collections.abc import Sequence

import msgspec
import structlog
import trio

from storage.database import Connection
from storage.ingest import sources
from storage.web import fetched, pages, quotas
from workers.runtime import deadlines
from workers.runtime.core import Runtime
from workers.runtime.retries import bisect_failures
from workers.runtime.tasks import Tasks
from workers.web import http
from workers.web.clock import Clock
from workers.web.crawl import outcomes, reading
from workers.web.crawl.hosts import Connect, Fetcher, Hosts
from workers.web.crawl.outcomes import PageResult
from workers.web.crawl.sites import Crawl, crawl_of
from workers.web.crawl.spec import Site
from workers.web.crawl.visit import Scope, Visit

HORIZON_SECONDS = 3600  # How far ahead the frontier is looked at.
_BATCH_PAGES, _BATCH_BYTES = 16, 4 << 20
_BURST_SECONDS = 0.004
_READ_SECONDS = 60
_ROUTINE = ("stored", "sitemap", "unchanged", "duplicate", "redirected")
log = structlog.get_logger()


async def has_room(rt: Runtime) -> bool:
    """Whether fetched documents are under their cap, if need be after dropping barren ones."""
    cap = rt.settings.download.max_disk_megabytes * 1e6
    return await rt.read(fetched.has_room, cap) or await rt.write(fetched.make_room, cap)


def _look(db: Connection) -> tuple[Scope, dict[str, str]]:
    crawls = {
        source.name: crawl_of(msgspec.json.decode(source.spec, type=Site))
        if source.kind == "site"
        else None
        for source in ([] if pages.halted(db) else sources.active(db))
    }
    return Scope(crawls, quotas.working(db)), pages.seeded(db)


class Downloader:
    def __init__(self, rt: Runtime, clock: Clock, connect: Connect = http.Transport) -> None:
        self._rt, self._clock, self._connect = rt, clock, connect
        self._hosts = Hosts()
        self._scope = Scope({}, frozenset())
        self._private = self._full = False
        self._gathering = trio.Lock()
        self._send, self._receive = trio.open_memory_channel[PageResult](2 * _BATCH_PAGES)

    async def run(self, announced: trio.MemoryReceiveChannel[str]) -> None:
        """`announced` names hosts for which a search has just queued pages."""
        structlog.contextvars.bind_contextvars(worker="page-downloader")
        await self._rt.write(pages.forgive_hosts)
        async with trio.open_nursery() as nursery:
            self._visits = Tasks(self._rt, "page-downloader", nursery)
            for _ in range(
                self._rt.workers + 1
            ):  # One more, so that a core never waits for a write.
                nursery.start_soon(self._read_and_store)
            nursery.start_soon(self._rt.loop, "page-downloader", self._step)
            async for host in announced:
                if host not in self._hosts:  # `_step` already has the others' times.
                    await self._dispatch()

    async def _step(self) -> float | None:
        self._visits.check()
        rt, settings = self._rt, self._rt.settings.download
        scope, seeded = await rt.read(_look)
        full = not await has_room(rt)
        if full and not self._full:
            log.warning("disk cap reached", max_disk_megabytes=settings.max_disk_megabytes)
        self._full, self._scope = full, Scope({}, frozenset()) if full else scope
        for name, crawl in scope.crawls.items():
            if crawl:
                await self._seed(name, crawl, seeded.get(name))
        if settings.allow_private_addresses and not self._private:
            await rt.write(pages.requeue, outcomes.PRIVATE)
        self._private = settings.allow_private_addresses
        self._hosts.forget_old(settings, self._visits.running.__contains__)
        return await self._dispatch()

    async def _seed(self, name: str, crawl: Crawl, before: str | None) -> None:
        if (spec := msgspec.json.encode(crawl.site).decode()) != before:
            await self._rt.write(pages.seed, name, spec, crawl.starts, crawl.site.max_pages)

    async def _dispatch(self) -> float | None:
        """Start the visits that are due, and return the seconds until the next one is."""
        settings, running = self._rt.settings.download, self._visits.running
        if not self._scope.crawls or len(running) >= settings.concurrency:
            return None
        until, wait = self._clock.now() + HORIZON_SECONDS, float(HORIZON_SECONDS)
        for host, at in await self._rt.read(pages.hosts, until, 2 * settings.concurrency):
            if host not in running and len(running) < settings.concurrency:
                left = max(at - self._clock.now(), self._hosts[host].wait(settings))
                if left > 0:
                    wait = min(wait, left)
                else:
                    self._visits.start(host, self._visit)
        return wait

    async def _visit(self, host: str) -> None:
        rt = self._rt
        fetcher = Fetcher(self._hosts, rt.settings.download, rt.settings.contact, self._connect)
        async with fetcher:
            await Visit(rt, self._clock, fetcher, host, lambda: self._scope, self._send).run()

    async def _gather(self) -> list[PageResult]:
        """The pages that arrive in one burst. A batch shares one call and one transaction."""
        async with self._gathering:
            batch, size = [await self._receive.receive()], 0
            with trio.move_on_after(_BURST_SECONDS) as burst:
                while len(batch) < _BATCH_PAGES and size < _BATCH_BYTES:
                    batch.append(last := await self._receive.receive())
                    size += len(last.fetched.body) if last.fetched else 0
                    burst.relative_deadline = _BURST_SECONDS
        return batch

    async def _read_and_store(self) -> None:
        while batch := await self._gather():
            failure = None
            try:
                await self._read([result for result in batch if result.fetched])
                revisit = self._rt.settings.download.revisit_days * quotas.DAY
                await self._rt.write(outcomes.save, batch, self._clock.now(), revisit)
            except Exception as error:
                failure = error
            for result in batch:
                if not failure:
                    _log(result)
                result.fetched, result.reading, result.error = None, reading.Reading(), failure
                result.stored.set()

    async def _read(self, batch: Sequence[PageResult]) -> None:
        """Read pages in a worker. One that kills or stalls its worker fails alone."""

        async def work(part: Sequence[PageResult]) -> None:
            with deadlines.within(_READ_SECONDS):
                found = await self._rt.call(reading.read_all, [result.fetched for result in part])
            for result, read in zip(part, found, strict=True):
                result.reading = read

        for result, error in await bisect_failures(batch, work) if batch else ():
            result.outcome, result.detail, result.validators = "failed", error, None


def _log(result: PageResult) -> None:
    page = result.page
    if result.outcome in _ROUTINE or (page.sitemap and result.outcome == "missing"):
        log.info("page fetched", url=page.url, outcome=result.outcome)
    else:
        log.warning("page skipped", url=page.url, outcome=result.outcome, detail=result.detail)
