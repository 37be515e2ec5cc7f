"""Parsing the text for events: in rounds, the likeliest passages first."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import structlog

from storage import database, failures
from storage.focus import mentions, parses, predicates, trees
from storage.focus.parses import Passage, Span
from storage.focus.predicates import Predicate
from storage.ingest import documents
from workers.focus.classes import provision
from workers.focus.events import resources
from workers.focus.events.resources import Resources
from workers.runtime import deadlines
from workers.runtime.core import Runtime
from workers.runtime.retries import bisect_failures
from workers.settings import Settings

_BATCH_WORDS = 6000
_PARSE_SECONDS = 1800  # for a batch, which takes a few seconds
log = structlog.get_logger()


def plan(
    path: Path, settings: Settings, events: Sequence[Predicate]
) -> tuple[list[Passage], bool, int]:
    """The passages to parse next, whether more will follow, and how many documents wait then."""
    from workers.focus.events import order  # Only workers need these, which are slow to import.
    from workers.focus.events.study import Study

    with database.reading(path) as db:
        studies = [Study(db, one, settings) for one in events]
        wanted = defaultdict[int, set[Span]](set)
        for study in studies:
            for text_id, spans in study.scouted.sentences.items():
                wanted[text_id] |= spans
        waiting = parses.waiting(db, wanted)
        hits = order.seed_hit_share(studies[0].ground.index, [s.guidance.seeds for s in studies])
        spent, budget = parses.size(db)[0], settings.parser.budget_words
    chosen, more = order.next_round(waiting, hits, spent, budget)
    taken = {(one.text_id, one.part) for one in chosen}
    return chosen, more, len({one.text_id for one, _ in waiting if one[:2] not in taken})


def parse(
    path: Path, found: Resources, passages: Sequence[Passage]
) -> list[tuple[Passage, bytes, bytes]]:
    """Each passage's mentions and trees, ready to store."""
    from workers.focus.events import parser

    with database.reading(path) as db:
        texts = [(documents.text(db, one.text_id), one.sentences) for one in passages]
    with parser.pipeline(found.model).memory_zone():  # or its vocabulary grows for ever
        parsed = parser.parse(found, [(text, spans) if text else ("", ()) for text, spans in texts])
        return [
            (passage, mentions.pack(one.mentions), trees.pack(one.trees))
            for passage, one in zip(passages, parsed, strict=True)
        ]


def _batches(passages: Sequence[Passage]) -> list[list[Passage]]:
    batches, words = list[list[Passage]](), _BATCH_WORDS
    for passage in passages:
        if words >= _BATCH_WORDS:
            batches.append([])
            words = 0
        batches[-1].append(passage)
        words += passage.words
    return batches


class Parsing:
    """The daemon's side of it."""

    def __init__(self, rt: Runtime) -> None:
        self.rt, self._encoder = rt, provision.Provider(rt)
        self.finished: object = None  # the situation in which nothing was left to parse

    async def round(self, events: Sequence[Predicate]) -> bool:
        """Parse one round. Returns whether more is to come."""
        rt, budget = self.rt, self.rt.settings.parser.budget_words
        await self._encoder.round(events)
        situation = (
            budget,
            rt.settings.encoder,
            [(one.id, one.revision) for one in events],
            await rt.read(documents.size),
            await rt.read(failures.keys, "parse"),
        )
        if situation == self.finished:
            return False
        found = resources.locate(rt.settings.parser)
        passages, more, left = await rt.call(plan, rt.path, rt.settings, events)
        await rt.write(parses.set_budget, budget, left + len({one.text_id for one in passages}))
        skipped = False

        async def work(batch: Sequence[Passage]) -> None:
            with deadlines.within(_PARSE_SECONDS):
                parsed = await rt.call(parse, rt.path, found, batch)
            await rt.write(parses.add, parsed)

        async def handle(batch: list[Passage]) -> None:
            nonlocal skipped
            if not await rt.read(predicates.running, events[0].kind):
                skipped = True
                return
            for passage, reason in await bisect_failures(batch, work):
                await rt.write(failures.record, "parse", str(passage), reason)

        await rt.each("parsing", _batches(passages), handle)
        if passages:
            spent, _ = await rt.read(parses.size)
            log.info("parsed", passages=len(passages), spent_words=spent, budget_words=budget)
        if not (more or skipped):
            self.finished = situation
            await rt.write(parses.set_budget, budget, left)
            if left:
                log.warning("parse budget spent", unparsed_documents=left)
        return more or skipped
