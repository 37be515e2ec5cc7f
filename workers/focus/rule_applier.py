"""The rule applier: runs classes' generic rules over each segment, and stores what they find."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import structlog

from storage import database
from storage.database import Connection
from storage.focus import claims, hits, predicates, rules
from storage.focus.claims import Evidence
from workers.focus.classes.spec import ClassSpec
from workers.runtime.core import Runtime

_BATCH = 2000  # rows in one turn of the writer
log = structlog.get_logger()


@dataclass(frozen=True)
class SegmentSearch:
    """A segment that these classes' rules have yet to search."""

    segment_id: int
    classes: tuple[predicates.Predicate, ...]


def search_segment(
    path: Path, segment_id: int, classes: Sequence[predicates.Predicate]
) -> Iterator[tuple[predicates.Predicate, list[Evidence]]]:
    """What each class's generic rules find in one segment."""
    from storage.index.search import Index  # Only workers need these, which are slow to import.
    from workers.focus.apply import matcher_for, search

    with closing(database.connect(path)) as db:
        index = Index(db, only=[segment_id])
        for predicate in classes:
            if predicates.is_current(db, predicate):
                spec = ClassSpec.of(predicate)
                yield predicate, search(index, matcher_for(spec.labels, spec.patterns))


def _store(
    db: Connection, predicate: predicates.Predicate, segment_id: int, found: list[Evidence], at: int
) -> None:
    if predicates.is_current(db, predicate):
        if not at:  # Rules of an earlier release may have found something else in these texts.
            hits.forget(db, predicate.id, segment_id)
        claims.add_evidence(db, predicate, found[at : at + _BATCH])
        if at + _BATCH > len(found):
            rules.mark_applied(db, predicate.id, segment_id)


async def apply(rt: Runtime, search: SegmentSearch) -> None:
    """Do one search. Only its last batch marks it done, and storing a batch twice is harmless."""

    async def store(result: tuple[predicates.Predicate, list[Evidence]]) -> None:
        predicate, found = result
        for at in range(0, len(found) + 1, _BATCH):
            await rt.write(_store, predicate, search.segment_id, found, at)
        if found:
            log.info("rules applied", focus=predicate.name, extractions=len(found))

    with structlog.contextvars.bound_contextvars(worker="rule-applier"):
        await rt.attempt(
            "rules",
            f"segment {search.segment_id}",
            lambda: rt.stream(store, search_segment, rt.path, search.segment_id, search.classes),
        )


async def run(rt: Runtime) -> None:
    """Issue each outstanding search of the local index to the appliers, over a bounded channel."""
    announced: set[tuple[int, int]] = set()

    async def step() -> None:
        work = await rt.read(rules.unapplied)
        for predicate in {p.id: p for classes in work.values() for p in classes}.values():
            if (predicate.id, predicate.revision) not in announced:
                announced.add((predicate.id, predicate.revision))
                generic = await rt.read(rules.of, predicate.id, learned=False)
                queries = list(dict.fromkeys(rule.query for rule in generic if rule.query))
                asked = {"source": "index", "query": queries[0], "queries": len(queries)}
                log.info("query issued", focus=predicate.name, **asked)
        searches = [SegmentSearch(segment, tuple(classes)) for segment, classes in work.items()]
        await rt.each("applying rules", searches, lambda search: apply(rt, search))

    await rt.index_checked.wait()
    await rt.loop("query-issuer", step)
