"""The questioner: puts batches of questions to each judge, each chosen in the light of the last."""

import math
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog
import trio

from storage.web import hearings
from storage.web.hearings import Pairing, Proposals
from workers.focus import hearing
from workers.focus.hearing import Session
from workers.runtime.core import Runtime
from workers.runtime.tasks import Tasks
from workers.web.gateway import Gateway
from workers.web.judge.chat import JudgeBackend
from workers.web.judge.spec import JudgeSpec
from workers.web.pacer import NotNowError
from workers.web.services.backend import OutageError, RejectedError

_NAME = "questioner"
_SUSPECT = 2  # After so many outages in a row, the request itself may be their cause.
log = structlog.get_logger()


class _Questioner:
    def __init__(self, rt: Runtime, gateway: Gateway, tasks: Tasks) -> None:
        self._rt, self._gateway, self._tasks = rt, gateway, tasks
        self._exhausted: dict[Pairing, Session] = {}  # It had no question left, as things were.
        self._outages = Counter[Pairing]()
        self._refused: dict[JudgeSpec, set[str]] = {}  # the parameters that each will not take

    async def step(self) -> float | None:
        self._tasks.check()
        running = set(self._tasks.running)  # What is read about these may be out of date.
        sessions = await self._rt.read(hearing.unfinished, self._rt.settings)
        sessions = [one for one in sessions if self._exhausted.get(one.pairing) != one]
        busy, waits = {one.predicate.name.casefold() for one in sessions}, []
        for one in sessions:
            # A relation's pairs are made of its classes' names, so those are asked about first.
            later = not one.ready or busy.intersection(one.needs)
            if not later and str(one.pairing) not in running:
                if wait := await self._gateway.delay(*one.pairing):
                    waits.append(wait)
                else:
                    self._tasks.start(str(one.pairing), partial(self._turn, one))
        return min(waits, default=None)

    async def _turn(self, session: Session, _: str) -> None:
        """One request's worth of work. Each request has a deadline of its own."""

        async def work() -> None:
            with suppress(NotNowError):
                if not session.begun:
                    await self._rt.write(hearing.begin, session)
                elif session.proposals is None and not session.briefing.between:
                    await self._propose(session)
                else:
                    await self._ask(session)

        name = session.predicate.name
        with structlog.contextvars.bound_contextvars(focus=name, source=session.pairing.source):
            await self._rt.attempt(hearing.FAILURE, name, work, math.inf)

    @asynccontextmanager
    async def _judge(self, session: Session) -> AsyncIterator[JudgeBackend]:
        pairing = session.pairing
        async with self._gateway.use(*pairing) as judge:
            assert isinstance(judge, JudgeBackend)
            judge.refused = self._refused.setdefault(session.judge, set())
            judge.suspicious = self._outages[pairing] >= _SUSPECT
            outages = self._outages.pop(pairing, 0)
            try:
                yield judge
            except OutageError:
                self._outages[pairing] = outages + 1
                raise
            finally:
                tokens = judge.tokens_sent, judge.tokens_received
                await self._rt.write(hearings.add_tokens, pairing, *tokens)

    async def _propose(self, session: Session) -> None:
        proposals = Proposals()
        async with self._judge(session) as judge:
            with suppress(RejectedError):
                proposals = await judge.propose(session.briefing)
        await self._rt.write(hearings.set_proposals, session.pairing, proposals)
        log.info("judge proposed", labels=proposals.labels, examples=proposals.examples)

    async def _ask(self, session: Session) -> None:
        rt = self._rt
        if not (batch := await rt.call(hearing.next_batch, rt.path, session)):
            self._exhausted[session.pairing] = session
            return
        said: Sequence[bool | None] = [None] * len(batch)
        async with self._judge(session) as judge:
            try:
                said = await judge.ask(session.briefing, list(batch.values()))
            except RejectedError as error:
                log.warning("reply unusable", error=str(error))
        believed = await rt.write(hearing.record, session, batch, said)
        log.info("judge answered", yes=said.count(True), no=said.count(False), of=len(said))
        for instance, probability in believed:
            log.info("fact believed", instance=instance, probability=round(probability, 3))


async def run(rt: Runtime, gateway: Gateway) -> None:
    """Keep asking until each class and relation has had its questions."""
    await rt.corpus_read.wait()
    await rt.index_checked.wait()
    async with trio.open_nursery() as nursery:
        await rt.loop(_NAME, _Questioner(rt, gateway, Tasks(rt, _NAME, nursery)).step)
