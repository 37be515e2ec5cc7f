"""The corpus reader: keeps the stored documents in step with the user's files."""

import time
from collections.abc import Sequence
from functools import partial

import msgspec
import structlog
import trio

from storage import failures
from storage.database import Connection
from storage.ingest import sources
from storage.ingest.sources import FilePart, Source
from workers.ingest import walk
from workers.ingest.settings import Corpus
from workers.runtime import deadlines
from workers.runtime.core import Runtime
from workers.runtime.retries import bisect_failures

RESCAN_SECONDS = 3.0  # at least
_BATCH_BYTES, _BATCH_FILES = 4_000_000, 2000
_FORGET_AT_ONCE = 50
log = structlog.get_logger()
Files = Sequence[tuple[str, str]]
_REST_PER_SCAN_SECOND, _LONGEST_REST_SECONDS = 250, 900  # A large tree takes 0.4% of a core.
_READ_SECONDS = 600  # for each batch of documents, however long the file


def _batches(files: Files) -> list[Files]:
    batches: list[list[tuple[str, str]]] = []
    size = _BATCH_BYTES
    for file in files:
        if size >= _BATCH_BYTES or len(batches[-1]) == _BATCH_FILES:
            batches.append([])
            size = 0
        batches[-1].append(file)
        size += walk.size_of(file[1])
    return list(batches)


def _known(db: Connection, source: Source) -> tuple[dict[str, str], set[str], bool]:
    troubled = source.name in failures.keys(db, "corpus")
    return sources.files(db, source.name), failures.keys(db, "file"), troubled


class _Reader:
    def __init__(self, rt: Runtime) -> None:
        self.rt = rt
        self.last: dict[str, tuple[object, float]] = {}  # what each scan saw, and when to repeat it

    async def step(self) -> None:
        set_aside = len(await self.rt.read(failures.keys, "file"))
        for source in await self.rt.read(sources.active):
            seen, due = self.last.get(source.name, (None, 0))
            stale = seen != (source.spec, set_aside) or trio.current_time() >= due
            if source.kind == "corpus" and stale:
                wait = await self._scan(source)
                self.last[source.name] = ((source.spec, set_aside), trio.current_time() + wait)
        self.rt.corpus_read.set()

    async def _scan(self, source: Source) -> float:
        rt, spec = self.rt, msgspec.json.decode(source.spec, type=Corpus)
        began = time.process_time()
        known, set_aside, troubled = await rt.read(_known, source)
        own = walk.own_files(rt.path, rt.settings)
        found = await trio.to_thread.run_sync(
            walk.survey, spec.path, source.root, known, own, abandon_on_cancel=True
        )
        changed = [
            (path, version)
            for path, version in sorted(found.versions.items())
            if known.get(path) != version + "!" * (sources.printable(path) in set_aside)
        ]
        cost = time.process_time() - began
        if found.problems and not troubled:
            log.warning("corpus unreadable", source=source.name, problems=found.problems[:20])
            problems = "; ".join(found.problems)
            await rt.write(failures.record, "corpus", source.name, problems, bad_input=True)
        elif troubled and not found.problems:
            await rt.write(failures.clear, "corpus", source.name)
        if found.root and (found.root, found.skipped) != (source.root, source.skipped):
            await rt.write(sources.set_surveyed, source.name, found.root, found.skipped)
        if changed or found.gone:
            with rt.busy("corpus"):
                log.info(
                    "reading files", source=source.name, new=len(changed), gone=len(found.gone)
                )
                await rt.each("reading files", _batches(changed), partial(self._read, source, spec))
                # After the reading, so that a renamed file's text is never deleted in between.
                for at in range(0, len(found.gone), _FORGET_AT_ONCE):
                    gone = found.gone[at : at + _FORGET_AT_ONCE]
                    await rt.write(sources.forget_files, source.name, gone)
            rt.wake()
        return max(RESCAN_SECONDS, min(_REST_PER_SCAN_SECOND * cost, _LONGEST_REST_SECONDS))

    async def _read(self, source: Source, spec: Corpus, files: Files) -> None:
        deadline = trio.CancelScope()

        async def store(parts: list[FilePart]) -> None:
            await self.rt.write(sources.add_parts, source.name, parts)
            deadline.relative_deadline = _READ_SECONDS
            for part in parts:
                for problem in part.problems or ():
                    log.warning("unreadable input", file=part.path, problem=problem)

        async def work(files: Files) -> None:
            nonlocal deadline
            with deadlines.within(_READ_SECONDS) as deadline:
                await self.rt.stream(store, walk.read, spec, files, source.origin == "sample")

        for (path, version), error in await bisect_failures(files, work):
            await store([FilePart(path, version, [], [error], unread=True, failed=True)])


async def run(rt: Runtime) -> None:
    """Read every corpus, and again whenever its files change."""
    await rt.loop("corpus-reader", _Reader(rt).step, poll=RESCAN_SECONDS)
