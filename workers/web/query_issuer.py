"""The query issuer: spends each service's quota on the rules that still yield new facts."""

import math
from collections.abc import Sequence

import structlog
import trio

from storage.database import Connection
from storage.ingest import documents
from storage.ingest.documents import Document, Packed
from storage.web import pages, queries, quotas
from storage.web.queries import SearchQuery
from workers.ingest.cleaning import clean
from workers.runtime import deadlines
from workers.runtime.core import Runtime
from workers.runtime.idleness import FAR_SECONDS
from workers.runtime.retries import bisect_failures
from workers.runtime.tasks import Tasks
from workers.web.addresses import host_of
from workers.web.clock import Clock, backoff
from workers.web.gateway import Gateway, services
from workers.web.pacer import NotNowError
from workers.web.page_downloader import Downloader, has_room
from workers.web.services.backend import RejectedError, Results, Service
from workers.web.sources import BACKENDS, backend_of

MAX_BACKLOG = 500  # pages waiting for the downloader, at which a source is no longer searched
_REJECTIONS = 3  # Then a query rests until its next revisit.
_CLEAN_SECONDS = 300
Prepared = dict[str, Packed]
_REJECTED_PATIENCE = 100  # A rejected query waits so many times as long as a failing service.
log = structlog.get_logger()


async def run(rt: Runtime, gateway: Gateway) -> None:
    """Issue queries and download pages, for ever."""
    clock = gateway.clock
    send, receive = trio.open_memory_channel[str](64)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(Downloader(rt, clock, gateway.connect).run, receive)
            issuer = Issuer(rt, gateway, clock, Tasks(rt, "query-issuer", nursery), send)
            await rt.loop("query-issuer", issuer.step)
    finally:
        with trio.move_on_after(1, shield=True):
            await gateway.aclose()


def prepare(kind: str, found: dict[str, Document]) -> Prepared:
    """Make a service's documents ready to store. Runs in a worker process."""
    backend = BACKENDS[kind]
    cleaned = {key: clean(page) for key, page in backend.clean(found).items()}
    return {key: documents.pack(page) for key, page in cleaned.items() if page.text.strip()}


def _store(db: Connection, query: SearchQuery, hits: dict[str, str], prepared: Prepared) -> None:
    names = {key: packed.name for key, packed in prepared.items()}
    if queries.add_finds(db, query, [(k, v, names.get(k, "")) for k, v in hits.items()]):
        for packed in prepared.values():
            documents.add(db, packed, query.source)


def _queue(db: Connection, query: SearchQuery, urls: Sequence[str]) -> None:
    if queries.add_finds(db, query, [(url, "", url) for url in urls]):
        pages.add_results(db, query.source, urls, query.predicate)


class Issuer:
    def __init__(
        self,
        rt: Runtime,
        gateway: Gateway,
        clock: Clock,
        tasks: Tasks,
        announce: trio.MemorySendChannel[str],
    ) -> None:
        self._rt, self._gateway, self._clock = rt, gateway, clock
        self._tasks, self._announce = tasks, announce
        self._spent: set[tuple[str, int]] = set()  # the quotas whose end has been logged
        self._unfinished: dict[tuple[str, int, str, str], Results] = {}

    async def step(self) -> float | None:
        self._tasks.check()
        soonest = math.inf
        for source in await self._rt.read(services):
            if backend_of(source).searches and source not in self._tasks.running:
                _, wait = await self._next(source)
                if wait > 0:
                    soonest = min(soonest, wait)
                else:
                    self._tasks.start(source, self._work)
        return None if soonest == math.inf else soonest

    async def _next(self, source: str) -> tuple[tuple[Service, SearchQuery] | None, float]:
        """A source's next query, and the seconds until it may be asked."""
        rt, now = self._rt, self._clock.now()
        if not (service := (await rt.read(services)).get(source)):
            return None, math.inf
        query = await rt.read(queries.best, source, now, service.revisit_days * quotas.DAY)
        if not query or not await has_room(rt):
            return None, math.inf
        if query.due > now:
            return None, query.due - now
        if await rt.read(pages.backlog, source, now + FAR_SECONDS) >= MAX_BACKLOG:
            return None, math.inf
        wait = await self._gateway.delay(source, query.predicate)
        day = (source, int(now // quotas.DAY))
        if wait > 0 and day not in self._spent:
            spent = sum((await rt.read(quotas.spent, source, now)).values())
            if spent >= service.daily_quota:
                self._spent.add(day)
                log.info("quota spent", source=source, spent=spent, seconds=round(wait))
        return (service, query), wait

    async def _work(self, source: str) -> None:
        while True:
            await self._rt.write(queries.credit)
            chosen, wait = await self._next(source)
            if not chosen or wait > 0:
                return
            service, query = chosen
            try:
                await self._ask(service, query)
            except NotNowError as error:
                if error.__cause__:
                    await self._rt.write(queries.demote, query)
                return
            except RejectedError as error:
                log.warning("query failed", source=source, query=query.phrase, error=str(error))
                now = self._clock.now()
                if query.failures + 1 < _REJECTIONS:
                    retry_at = now + _REJECTED_PATIENCE * backoff(query.failures + 1, quotas.DAY)
                    await self._rt.write(queries.postpone, query, retry_at)
                else:
                    await self._rt.write(queries.advance, query, None, 1, now)

    async def _ask(self, service: Service, query: SearchQuery) -> None:
        """Read one page of results. If that is cut short, the next try skips what was stored."""
        rt, source, requests = self._rt, query.source, 1
        key = (source, query.predicate, query.phrase, str(query.cursor))
        async with self._gateway.use(source, query.predicate) as backend:
            if key not in self._unfinished:
                self._unfinished[key] = await backend.search(query.phrase, query.cursor)
                await rt.write(queries.begin, query)
        results = self._unfinished[key]
        new, size = await rt.read(queries.unseen, source, results.hits), backend.fetch_batch
        if not size:
            await rt.write(_queue, query, list(results.hits))
            for host in dict.fromkeys(map(host_of, new)):
                await self._announce.send(host)
        for start in range(0, len(new) if size else 0, size or 1):
            if not await has_room(rt):
                return
            await self._fetch(service, query, {k: results.hits[k] for k in new[start:][:size]})
            requests += 1
        await rt.write(queries.advance, query, results.cursor, requests, self._clock.now())
        del self._unfinished[key]
        found = {"results": len(results.hits), "new": len(new), "last": results.cursor is None}
        log.info("searched", source=source, focus=query.focus, query=query.phrase, **found)

    async def _fetch(self, service: Service, query: SearchQuery, hits: dict[str, str]) -> None:
        async with self._gateway.use(query.source, query.predicate) as backend:
            found = await backend.fetch(query.phrase, list(hits))
        prepared: Prepared = {}

        async def work(keys: Sequence[str]) -> None:
            with deadlines.within(_CLEAN_SECONDS):
                part = {key: found[key] for key in keys}
                prepared.update(await self._rt.call(prepare, service.kind, part))

        await bisect_failures(list(found), work)  # A document that kills its worker is left out.
        await self._rt.write(_store, query, hits, prepared)
