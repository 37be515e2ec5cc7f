"""What a finished run tells a person: what was read, found and skipped, and what to do next."""

import shlex
from pathlib import Path

from daemon.status import SET_ASIDE_SHOWN, CorpusStatus, Status, gather
from daemon.terminal import first_few, inert, table_lines
from storage.database import Connection
from workers.focus import kinds
from workers.ingest.walk import describe_skipped
from workers.settings import Settings

_LIKELY = 0.5
_BEST_CHARACTERS = 45  # of the names that stand for a focus


def closing(db: Connection, path: Path, settings: Settings, flags: str) -> list[str]:
    """`flags` point the suggested commands at this database."""
    state = gather(db, path, settings)
    read = [
        f"  {one.documents:,} from {one.source.removeprefix('corpus:')}" for one in state.sources
    ]
    sections = {
        "Documents read:": read,
        "Found:": [f"  {line}" for line in _found(db, state)],
        "Skipped:": _skipped(state),
        "Next:": _next(state, flags),
    }
    lines = [line for title, own in sections.items() if own for line in ("", title, *own)]
    return list(map(inert, lines))


def _found(db: Connection, state: Status) -> list[str]:
    rows = []
    for one in state.focus:
        kind, predicate = kinds.named(db, one.name)
        likely = kind.rows(db, predicate, _LIKELY)
        best = first_few((row.name for row in likely), _BEST_CHARACTERS)
        counts = {"believed": one.believed, "likely": len(likely), "candidates": one.candidates}
        rows.append({"": one.name} | {k: f"{n:,}" for k, n in counts.items()} | {"best": best})
    legend = ["Believed is a probability from 0.9, and likely from 0.5."] * bool(rows)
    return [
        *table_lines(rows),
        *legend,
        *(f"{one.name}: {one.note}" for one in state.focus if one.note),
    ]


def _skipped(state: Status) -> list[str]:
    corpora = [one for one in state.sources if isinstance(one, CorpusStatus) and one.skipped]
    lines = [f"  In other formats, {describe_skipped(one.skipped)}" for one in corpora]
    lines += [f"  {one.key}: {one.error[:200]}" for one in state.set_aside[:SET_ASIDE_SHOWN]]
    if (more := len(state.set_aside) - SET_ASIDE_SHOWN) > 0:
        lines.append(f"  and {more:,} more, which `status --json` lists")
    return lines


def _next(state: Status, flags: str) -> list[str]:
    steps = {}
    if any(state.queues.values()):
        steps["start --until-idle"] = "do the work that is left"
    if found := [one.name for one in state.focus if one.candidates]:
        steps["review --web"] = "read, correct and download the results"
        steps[f"facts {shlex.quote(found[0])}"] = "list them here"
    elif state.documents:
        steps["discover"] = "see which classes the documents hold"
    width = max(map(len, steps), default=0) + len(flags)
    return [f"  knowitall-daemon {step + flags:{width}}  # {why}" for step, why in steps.items()]
