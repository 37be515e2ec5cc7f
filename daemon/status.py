"""The daemon's state, read from its database, and the same as lines of text."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from daemon import lock
from daemon.terminal import inert, table_lines
from storage import disk, failures, status
from storage.database import Connection, snapshot
from storage.focus import parses, predicates
from storage.ingest import documents, sources
from storage.web import hearings, quotas
from workers.focus import quiet, schedule
from workers.focus.job import State
from workers.ingest.walk import describe_skipped
from workers.settings import Settings

SET_ASIDE_SHOWN = 8
_UNITS = {
    "corpus-reader": "files",
    "indexer": "documents",
    "query-issuer": "queries",
    "page-downloader": "pages",
    "rule-applier": "index searches",
    "assessor": "classes, relations and events",
    "parser": "documents",
}


class FocusStatus(msgspec.Struct, frozen=True):
    name: str
    kind: str
    paused: bool
    candidates: int
    believed: int
    new_per_minute: float
    members: int | None  # an estimate of how many right results the documents hold
    note: str | None


class CorpusStatus(msgspec.Struct, frozen=True):
    source: str
    kind: str
    documents: int
    state: str
    skipped: dict[str, int]  # files in no format that is read, by suffix


class Status(msgspec.Struct, frozen=True, kw_only=True):
    """What `status --json` prints."""

    running: bool
    pid: int | None
    database: str
    problem: str | None  # what holds up the work
    documents: int
    focus: Sequence[FocusStatus]
    queues: dict[str, int]
    sources: Sequence[CorpusStatus | quotas.NetworkStatus]
    judges: Sequence[hearings.Hearing]
    parser: parses.Budget | None
    set_aside: Sequence[failures.Failure]


def gather(db: Connection, path: Path, settings: Settings) -> Status:
    pid = lock.holder(path)
    with snapshot(db):
        given, remote = status.documents_by_source(db), quotas.source_status(db)
        counts = status.progress(db)
        queues = status.queues(db) | {"assessor": schedule.waiting(db, settings)}
        if sources.any_network(db):
            queues["query-issuer"] = sum(source.queries_queued for source in remote)
            queues["page-downloader"] = sum(source.pages_queued for source in remote)
        if parser := parses.budget(db):
            queues["parser"] = parser.unparsed_documents
        unreadable = failures.keys(db, "corpus")
        local = [
            CorpusStatus(
                source.name,
                source.kind,
                given.get(source.name, 0),
                "unreadable" if source.name in unreadable else "ok",
                source.skipped,
            )
            for source in sources.active(db)
            if source.kind == "corpus"
        ]
        active = [one for one in predicates.everything(db) if one.active]
        return Status(
            running=pid is not None,
            pid=pid,
            database=str(path),
            problem=disk.shortage(path) or (failures.stalls(db) if pid else None),
            documents=documents.size(db).texts,
            focus=[_focus(one, counts.get(one.id, status.ResultCounts())) for one in active],
            queues=queues,
            sources=[*local, *remote],
            judges=list(hearings.in_use(db).values()),
            parser=parser,
            set_aside=failures.listed(db),
        )


def _focus(one: predicates.Predicate, counts: status.ResultCounts) -> FocusStatus:
    state = State.of(one)
    note = f"{state.note} {quiet.NOTE * quiet.is_provisional(one)}".strip()
    return FocusStatus(one.name, one.kind, one.paused, *counts, note or None)


def describe(state: Status) -> list[tuple[str, str]]:
    """Lines for a person, each with its style."""
    running = f"Running as process {state.pid}" if state.running else "Not running"
    summary = f"{running} on {state.database}, {state.documents:,} documents"
    lines = [(summary, "green" if state.running else "yellow")]
    if state.problem:
        lines.append((f"Work is held up: {state.problem}.", "bold red"))
    lines += _table(
        ["Focus", "Kind", "Candidates", "Believed", "Of about", "New a minute", "State"],
        [
            [
                f.name,
                f.kind,
                f.candidates,
                f.believed,
                f.members,
                f.new_per_minute,
                "paused" if f.paused else "active",
            ]
            for f in state.focus
        ],
    )
    lines += [(f"{f.name}: {f.note}", "yellow") for f in state.focus if f.note]
    lines += _table(
        ["Worker", "Waiting", ""],
        [[name, waiting, _UNITS[name]] for name, waiting in state.queues.items()],
    )
    if parser := state.parser:
        spent, budget = parser.spent_words, parser.budget_words
        lines.append((f"The parser has spent {spent:,} of its budget of {budget:,} words.", ""))
    lines += _table(
        ["Source", "Documents", "Quota today", "State"],
        [[s.source, s.documents, *_health(s)] for s in state.sources],
    )
    lines += _judges(state.judges)
    if aside := state.set_aside:
        lines += [("", ""), (f"Set aside: {len(aside):,}. `retry` tries again.", "bold red")]
        lines += [(f"{a.kind} {a.key}: {a.error[:300]}", "") for a in aside[:SET_ASIDE_SHOWN]]
        if len(aside) > SET_ASIDE_SHOWN:
            lines.append(("`status --json` lists them all.", ""))
    return [(inert(text), style) for text, style in lines]


def _judges(heard: Sequence[hearings.Hearing]) -> list[tuple[str, str]]:
    lines = _table(
        ["Judge", "Focus", "Yes", "No", "Unknown", "Tokens sent", "Received"],
        [
            [h.source, h.focus, h.yes, h.no, h.unknown, h.tokens_sent, h.tokens_received]
            for h in heard
        ],
    )
    for one in heard:
        if one.proposals and (labels := one.proposals.labels):
            lines.append((f"{one.focus}: the judge proposes the labels {', '.join(labels)}.", ""))
    return lines


def _health(source: CorpusStatus | quotas.NetworkStatus) -> tuple[str, str]:
    """Its quota and its state."""
    if isinstance(source, CorpusStatus):
        return "none", "; ".join(filter(None, [source.state, describe_skipped(source.skipped)]))
    quota = source.daily_quota
    resumes = source.resumes_at and f"resumes {source.resumes_at}"
    return (
        "none" if quota is None else f"{source.spent:,} of {quota:,} spent",
        "; ".join(filter(None, [source.state, resumes, source.error])),
    )


def _table(header: list[str], rows: list[list[object]]) -> list[tuple[str, str]]:
    """A table's lines after an empty one."""
    cells = ([f"{v:,}" if isinstance(v, int | float) else v for v in row] for row in rows)
    lines = table_lines([dict(zip(header, row, strict=True)) for row in cells])
    return [("", ""), (lines[0], "bold"), *((line, "") for line in lines[1:])] if rows else []
