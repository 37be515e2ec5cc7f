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
from workers.focus.hearing import Inquiry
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
        self._exhausted: dict[Pairing, Inquiry] = {}  # It had no question left, as things were.
        self._outages = Counter[Pairing]()
        self._refused: dict[JudgeSpec, set[str]] = {}  # the parameters that each will not take

    async def step(self) -> float | None:
        self._tasks.check()
        running = set(self._tasks.running)  # What is read about these may be out of date.
        inquiries = await self._rt.read(hearing.unfinished, self._rt.settings)
        inquiries = [one for one in inquiries if self._exhausted.get(one.pairing) != one]
        busy, waits = {one.predicate.name.casefold() for one in inquiries}, []
        for one in inquiries:
            # A relation's pairs are made of its classes' names, so those are asked about first.
            later = not one.ready or busy.intersection(one.needs)
            if not later and str(one.pairing) not in running:
                if wait := await self._gateway.delay(*one.pairing):
                    waits.append(wait)
                else:
                    self._tasks.start(str(one.pairing), partial(self._turn, one))
        return min(waits, default=None)

    async def _turn(self, inquiry: Inquiry, _: str) -> None:
        """One request's worth of work. Each request has a deadline of its own."""

        async def work() -> None:
            with suppress(NotNowError):
                if not inquiry.begun:
                    await self._rt.write(hearing.begin, inquiry)
                elif inquiry.proposals is None and not inquiry.briefing.between:
                    await self._propose(inquiry)
                else:
                    await self._ask(inquiry)

        name = inquiry.predicate.name
        with structlog.contextvars.bound_contextvars(focus=name, source=inquiry.pairing.source):
            await self._rt.attempt(hearing.FAILURE, name, work, math.inf)

    @asynccontextmanager
    async def _judge(self, inquiry: Inquiry) -> AsyncIterator[JudgeBackend]:
        pairing = inquiry.pairing
        async with self._gateway.use(*pairing) as judge:
            assert isinstance(judge, JudgeBackend)
            judge.refused = self._refused.setdefault(inquiry.judge, set())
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

    async def _propose(self, inquiry: Inquiry) -> None:
        proposals = Proposals()
        async with self._judge(inquiry) as judge:
            with suppress(RejectedError):
                proposals = await judge.propose(inquiry.briefing)
        await self._rt.write(hearings.set_proposals, inquiry.pairing, proposals)
        log.info("judge proposed", labels=proposals.labels, examples=proposals.examples)

    async def _ask(self, inquiry: Inquiry) -> None:
        rt = self._rt
        if not (batch := await rt.call(hearing.next_batch, rt.path, inquiry)):
            self._exhausted[inquiry.pairing] = inquiry
            return
        said: Sequence[bool | None] = [None] * len(batch)
        async with self._judge(inquiry) as judge:
            try:
                said = await judge.ask(inquiry.briefing, list(batch.values()))
            except RejectedError as error:
                log.warning("reply unusable", error=str(error))
        believed = await rt.write(hearing.record, inquiry, batch, said)
        log.info("judge answered", yes=said.count(True), no=said.count(False), of=len(said))
        for instance, probability in believed:
            log.info("fact believed", instance=instance, probability=round(probability, 3))


async def run(rt: Runtime, gateway: Gateway) -> None:
    """Keep asking until each class and relation has had its questions."""
    await rt.corpus_read.wait()
    await rt.index_checked.wait()
    async with trio.open_nursery() as nursery:
        await rt.loop(_NAME, _Questioner(rt, gateway, Tasks(rt, _NAME, nursery)).step)
