"""The one way to a service: under its rate, its quota and its suspension."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx
import structlog
import trio

from storage.database import Connection
from storage.ingest import sources
from storage.web import counts as stored
from storage.web import quotas
from workers.runtime.core import Runtime
from workers.runtime.idleness import FAR_SECONDS
from workers.web import connections, http
from workers.web.clock import Clock, backoff
from workers.web.crawl.hosts import Connect
from workers.web.pacer import NotNowError, Pacer
from workers.web.services.backend import (
    Backend,
    OutageError,
    Phrases,
    RejectedError,
    Service,
    SetupError,
)
from workers.web.sources import BACKENDS, spec_of

MAX_BACKOFF_SECONDS = 900
_POISON = 3  # A count that makes a service fail this often in a row is given up as unknown.
_TRUSTED_REFUSALS = 5  # So often in a row, a service may ask for a shorter wait than our own.
_MIN_COUNT_DAYS = 1  # Counts are weighed again after each assessment, so they must last a while.
log = structlog.get_logger()


@dataclass
class _ServiceState:
    """A service in this run. Its pacer keeps the steady clock's times, which outlast the run."""

    settings: Service
    pacer: Pacer
    limiter: trio.CapacityLimiter
    failures: int  # in a row
    ordered: bool  # The service itself asked for its suspension.
    error: str
    transport: httpx.AsyncBaseTransport | None = None
    checked: bool = False  # Its set-up has been found sound, under these settings.

    @property
    def delay(self) -> float:
        return 1 / self.settings.requests_per_second

    def health(self) -> quotas.Health:
        times = self.pacer.asked_at, self.pacer.resumes_at
        return quotas.Health(times[0], self.failures, times[1], self.ordered, self.error)

    def forgive(self) -> None:
        """Try once at once: whoever restarts the daemon or edits a source may have mended it."""
        if not self.ordered:
            self.pacer.resumes_at = 0

    def check(self) -> None:
        if seconds := self.pacer.suspended:
            raise NotNowError(f"suspended: {self.error}", seconds)


def services(db: Connection) -> dict[str, Service]:
    """The services in use, by name."""
    specs = {source.name: spec_of(source) for source in sources.active(db)}
    return {name: spec for name, spec in specs.items() if isinstance(spec, Service)}


class Gateway:
    """Shared by the query issuer, the counter and the questioner."""

    def __init__(self, rt: Runtime, clock: Clock, connect: Connect = http.Transport) -> None:
        self._rt, self.clock, self.connect = rt, clock, connect
        self._states: dict[str, _ServiceState] = {}

    async def counters(self) -> list[str]:
        """The sources in use that can count."""
        found = await self._rt.read(services)
        return [name for name, service in found.items() if BACKENDS[service.kind].count_batch]

    async def fresh_since(self, source: str) -> float:
        """The time from which a source's stored counts are still good."""
        days = max((await self._state(source)).settings.count_days, _MIN_COUNT_DAYS)
        return self.clock.now() - days * quotas.DAY

    async def counts(
        self, source: str, queries: Sequence[Phrases], predicate: int
    ) -> list[int | None]:
        """How often each phrase occurs, or several together. None is unknown, and never zero.

        A count that is not stored is bought, for one request of the predicate's share.
        """
        state = await self._state(source)
        kind = BACKENDS[state.settings.kind]
        tidy = [tuple(" ".join(phrase.split()) for phrase in phrases) for phrases in queries]
        keys = [stored.key(phrases, kind.ignores_case) for phrases in tidy]
        known = await self._rt.read(stored.known, source, keys, await self.fresh_since(source))
        missing = {key: p for key, p in zip(keys, tidy, strict=True) if p and key not in known}
        wanted = list(missing) if kind.count_batch else []
        for start in range(0, len(wanted), kind.count_batch or 1):
            batch = wanted[start : start + kind.count_batch]
            found = await self._buy(source, state, [missing[key] for key in batch], predicate)
            bought = dict(zip(batch, found, strict=True))
            await self._rt.write(stored.add, source, bought, self.clock.now())
            known |= bought
        return [known.get(key) for key in keys]

    async def _buy(
        self, source: str, state: _ServiceState, batch: Sequence[Phrases], predicate: int
    ) -> Sequence[int | None]:
        try:
            await self._check(source, state, predicate)
            async with self._use(source, state, predicate, len(batch)) as backend:
                return await backend.count(batch)
        except RejectedError as error:
            log.info("count unknown", source=source, phrases="\t".join(batch[0]), error=str(error))
        except NotNowError as error:
            reply = getattr(error.__cause__, "reply", None)
            if not (reply and reply.status == 500 and state.failures % _POISON == 0):
                raise
        return [None] * len(batch)

    @asynccontextmanager
    async def use(self, source: str, predicate: int) -> AsyncIterator[Backend[Any]]:
        """A back end whose requests are paced, and charged to a predicate as searches."""
        state = await self._state(source)
        await self._check(source, state, predicate)
        async with self._use(source, state, predicate, 0) as backend:
            yield backend

    async def _check(self, source: str, state: _ServiceState, predicate: int) -> None:
        """Suspend a service whose set-up would give wrong results without any error."""
        if not state.checked:
            async with self._use(source, state, predicate, 0) as backend:
                with suppress(RejectedError):  # It will not say, which is no sign of a mistake.
                    await backend.check()
            state.checked = True

    async def delay(self, source: str, predicate: int) -> float:
        """The seconds until a search may join the line for a service."""
        try:
            state = await self._state(source)
            state.check()
            quota, now = state.settings.daily_quota, self.clock.now()
            _refuse(await self._rt.read(quotas.refusal, source, quota, predicate, 0, now), now)
        except NotNowError as error:
            return error.seconds
        wait = state.pacer.wait(state.delay)
        return wait if wait > FAR_SECONDS else 0

    async def _state(self, source: str) -> _ServiceState:
        """A service's state, under its current settings."""
        settings = (await self._rt.read(services)).get(source)
        if settings is None:
            raise NotNowError("the source is no longer in use", quotas.DAY)
        if source not in self._states:
            last = await self._rt.read(quotas.health, source)
            pacer = Pacer(self.clock.now, last.asked_at, last.resumes_at)
            limiter = trio.CapacityLimiter(settings.concurrency)
            new = _ServiceState(settings, pacer, limiter, last.failures, last.ordered, last.error)
            new.forgive()
            self._states.setdefault(source, new)
        state = self._states[source]
        if state.settings != settings:
            state.settings, state.limiter.total_tokens = settings, settings.concurrency
            state.checked = False
            state.forgive()
            old, state.transport = state.transport, None
            if old and not state.limiter.borrowed_tokens:
                await old.aclose()
        return state

    @asynccontextmanager
    async def _use(
        self, source: str, state: _ServiceState, predicate: int, counts: int
    ) -> AsyncIterator[Backend[Any]]:
        rt, answered = self._rt, False

        async def send(request: httpx.Request) -> http.Reply:
            nonlocal answered
            settings = state.settings
            state.transport = state.transport or connections.open_transport(settings, self.connect)
            transport = state.transport
            state.check()
            async with state.pacer.turn(state.delay, patience=FAR_SECONDS):
                # Meanwhile the source may have been dropped, or another request met an outage.
                (await self._state(source)).check()
                quota, now = settings.daily_quota, self.clock.now()
                _refuse(await rt.write(quotas.spend, source, quota, predicate, counts, now), now)
            began = trio.current_time()
            try:
                reply = await connections.send(transport, settings, rt.settings.contact, request)
            finally:
                state.pacer.rest(BACKENDS[settings.kind].rest_after(trio.current_time() - began))
            answered = True
            return reply

        state.check()
        async with state.limiter:
            failures = state.failures
            try:
                yield BACKENDS[state.settings.kind](state.settings, send)
            except OutageError as error:
                await self._suspend(source, state, error, failures + 1)
                raise NotNowError(str(error), state.pacer.suspended) from error
            if answered and state.failures and not state.pacer.suspended:
                state.failures, state.error = 0, ""
                await rt.write(quotas.set_health, source, state.health())
                log.info("source resumed", source=source)

    async def _suspend(
        self, source: str, state: _ServiceState, error: OutageError, failures: int
    ) -> None:
        asked = error.reply.retry_after(self.clock.now()) if error.reply else None
        seconds = max(backoff(failures, MAX_BACKOFF_SECONDS), error.least)
        if asked is not None:  # A service that keeps asking for no wait at all still gets one.
            seconds = max(asked, 1, seconds * (failures > _TRUSTED_REFUSALS))
        if state.pacer.suspend(seconds):
            state.ordered = asked is not None
        state.failures, state.error = failures, str(error)
        await self._rt.write(quotas.set_health, source, state.health())
        report = log.error if isinstance(error, SetupError) else log.warning
        report("source suspended", source=source, seconds=round(seconds), error=str(error))

    async def aclose(self) -> None:
        for state in self._states.values():
            if state.transport:
                await state.transport.aclose()


def _refuse(reason: str | None, now: float) -> None:
    if reason:
        why = {"paused": "the focus is paused", "quota": "the daily quota is spent"}
        wait = quotas.DAY - now % quotas.DAY
        raise NotNowError(why.get(reason, "the focus's share of the quota is spent"), wait)
