"""The counter: buys counts for each class and relation in turn, and stores what they add."""

from collections.abc import Sequence
from dataclasses import dataclass

import structlog
import trio

from storage.database import Connection
from storage.focus import claims, predicates
from storage.focus.claims import Reason
from storage.focus.predicates import Predicate
from workers.focus import kinds
from workers.focus.counts import plan as planning
from workers.focus.counts import selector as selecting
from workers.focus.counts.selector import ALONE, CountSelector, FactCounts
from workers.focus.facts import FactKind
from workers.runtime.core import Runtime
from workers.web.gateway import Gateway
from workers.web.pacer import NotNowError
from workers.web.sources import backend_of

_TURN = 20  # counts for one predicate before the next has its turn
_BATCH = 500
log = structlog.get_logger()
Update = tuple[str, Sequence[Reason]]


def _publish(
    db: Connection, predicate: Predicate, source: str, updates: Sequence[Update]
) -> list[tuple[str, float]]:
    return [
        fact
        for key, reasons in updates
        for fact in claims.set_remote(db, predicate, key, source, reasons)
    ]


@dataclass
class _Account:
    """One predicate's purchases from one source, until it is next assessed."""

    rt: Runtime
    gateway: Gateway
    predicate: Predicate
    source: str
    plan: planning.Plan | None
    selector: CountSelector | None = None
    stale: bool = True  # Seeds have counts that the selector's model has not seen.

    async def turn(self) -> bool:
        """Buy a few counts. Returns whether there may be more to buy."""
        if not (plan := self.plan):
            return False
        try:
            for seed in (*plan.positive, *plan.negative):
                if await self._count_seed(plan, seed):
                    return True
        except NotNowError:  # What is stored must still be weighed against the newest documents.
            await self._train(plan)
            raise
        await self._train(plan)
        for _ in range(_TURN):
            if not self.selector or not (wanted := self.selector.wanted()):
                return False
            case, slot = wanted
            [count] = await self._counts(plan, case, [slot])
            self.selector.record(slot, count)
            await self._announce(plan, self.selector, [case])
        return True

    async def _counts(
        self, plan: planning.Plan, case: FactCounts, slots: list[int]
    ) -> list[int | None]:
        queries = [selecting.query(plan.discriminators, case, slot).phrases for slot in slots]
        counts = await self.gateway.counts(self.source, queries, self.predicate.id)
        for phrases, count in zip(queries, counts, strict=True):
            log.debug("count bought", source=self.source, phrases=phrases, count=count)
        return counts

    async def _count_seed(self, plan: planning.Plan, seed: FactCounts) -> bool:
        """Buy a seed's name, and next time its discriminators. Returns whether any were missing."""
        slots = range(len(plan.discriminators)) if seed.fresh(ALONE) > 0 else [ALONE]
        if missing := [slot for slot in slots if slot not in seed.bought]:
            seed.bought.update(zip(missing, await self._counts(plan, seed, missing), strict=True))
            self.stale = True
        return bool(missing)

    async def _train(self, plan: planning.Plan) -> None:
        if not self.stale:
            return
        model = selecting.train(len(plan.discriminators), plan.positive, plan.negative)
        self.selector = None
        if model:
            self.selector = await trio.to_thread.run_sync(
                CountSelector, plan.discriminators, model, plan.cases
            )
        cases = {
            key: FactCounts(key, ()) for key in plan.weighed
        }  # Those not weighed again lose theirs.
        cases |= {case.key: case for case in plan.cases if case.bought}
        await self._announce(plan, self.selector, list(cases.values()))
        self.stale = False
        texts = [planning.name(d) for d in plan.discriminators] if model else []
        log.info("remote discriminators trained", source=self.source, discriminators=texts)

    async def _announce(
        self, plan: planning.Plan, selector: CountSelector | None, cases: list[FactCounts]
    ) -> None:
        for at in range(0, len(cases), _BATCH):
            updates = []
            for case in cases[at : at + _BATCH]:
                reasons = selector.reasons(case, self.source.partition(":")[0]) if selector else []
                if claims.total(reasons) != plan.weighed.get(case.key, 0):
                    updates.append((case.key, reasons))
            believed = await self.rt.write(_publish, self.predicate, self.source, updates)
            for instance, probability in believed:
                log.info("fact believed", instance=instance, probability=round(probability, 3))
            plan.weighed.update((key, claims.total(reasons)) for key, reasons in updates)


class _Counter:
    def __init__(self, rt: Runtime, gateway: Gateway) -> None:
        self.rt, self.gateway = rt, gateway
        self.accounts: dict[int, _Account] = {}

    async def step(self) -> float | None:
        gateway = self.gateway
        # Sources overlap, so their counts cannot be added up. One that keeps case is the better.
        counters = await gateway.counters()
        source = min(counters, key=lambda name: backend_of(name).ignores_case, default=None)
        running = await self.rt.read(predicates.running)
        due = {p.id: p for p in running if p.seen and isinstance(kinds.of(p), FactKind)}
        self.accounts = {id_: account for id_, account in self.accounts.items() if id_ in due}
        if source is None:
            return None
        waits = []
        for predicate in due.values():
            with structlog.contextvars.bound_contextvars(focus=predicate.name):
                try:
                    if await (await self._account(predicate, source)).turn():
                        waits.append(0.0)
                except NotNowError as error:
                    waits.append(error.seconds)
        return min(waits, default=None)

    async def _account(self, predicate: Predicate, source: str) -> _Account:
        rt, old = self.rt, self.accounts.get(predicate.id)
        if old and (old.source, old.predicate.seen) == (source, predicate.seen):
            return old
        since = await self.gateway.fresh_since(source)
        backend = backend_of(source)
        counted = planning.CountSource(source, backend.ignores_case, since, backend.counts_together)
        plan = await rt.call(planning.prepare, rt.path, predicate, counted)
        self.accounts[predicate.id] = _Account(rt, self.gateway, predicate, source, plan)
        return self.accounts[predicate.id]


async def run(rt: Runtime, gateway: Gateway) -> None:
    """Keep buying counts for as long as they are worth their requests."""
    await rt.index_checked.wait()
    await rt.loop("counter", _Counter(rt, gateway).step)
