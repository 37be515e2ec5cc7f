"""Log events and progress bars."""

import json
import logging
import os
import sys
from collections import defaultdict
from contextlib import suppress
from contextvars import ContextVar
from logging.handlers import WatchedFileHandler

import structlog
import trio
from structlog.typing import EventDict

from daemon.terminal import inert
from storage.errors import UsageError
from workers.runtime.core import Runtime

# What standard error gets: "json", "full", "brief", or for a run that only reads, "problems".
style = ContextVar("style", default="json")
# "brief" says these in words, and leaves out any other event that is no warning.
_MILESTONES = {
    "daemon started": "Working on {database}. Ctrl-C stops.",
    "reading files": "Files to read from {source}: {new}.",
    "searched": "Searched {source} for {query}.",
    "quota spent": "The quota of {source} is spent for {seconds} seconds.",
    "source resumed": "Resumed {source}.",
    "assessed": "Assessed {focus}.",
    "configuration reloaded": "Reloaded the configuration.",
}
_LEFT_OUT = ("event", "level", "timestamp", "worker", "exception")  # The log file has them.


def _brief(event: EventDict) -> str:
    name = event["event"]
    if style.get() == "problems" and name == "nothing to look for":
        return ""
    if event["level"] in ("warning", "error"):
        details = (f"{key}: {value}" for key, value in event.items() if key not in _LEFT_OUT)
        return inert(f"{event['level'].title()}: {name}. {'; '.join(details)}")
    words = _MILESTONES.get(name, "") if style.get() == "brief" else ""
    return inert(words.format_map(defaultdict(str, event)))


def configure(log_file: str) -> None:
    """Send events to standard error, and as JSON lines to a file that logrotate may move."""
    try:
        file = WatchedFileHandler(log_file, encoding="utf-8") if log_file else None
    except OSError as error:
        raise UsageError(f"Cannot write the log_file {log_file}: {error.strerror}") from error
    logging.raiseExceptions = False  # A full disk must not stop the daemon.
    colours = sys.stderr.isatty()
    pretty = structlog.dev.ConsoleRenderer(colors=colours, repr_native_str=True, sort_keys=False)

    def emit(logger: object, method: str, event: EventDict) -> EventDict:
        line = json.dumps(event, default=str)  # ASCII, so page text cannot steer a terminal
        with suppress(OSError):
            if file:
                file.emit(logging.makeLogRecord({"msg": line}))
        if style.get() == "full":
            event["timestamp"] = event["timestamp"][11:19]
            if "exception" in event:
                event["trace"] = event.pop("exception")
            line = pretty(logger, method, event)
        elif style.get() != "json":
            line = _brief(event)
        with suppress(OSError):
            if line:
                print(line, file=sys.stderr, flush=True)
        raise structlog.DropEvent

    level = logging.DEBUG if os.environ.get("KNOWITALL_DEBUG") else logging.INFO
    structlog.configure(
        [
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            emit,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )


async def show_progress(runtime: Runtime) -> None:
    """Draw a bar below the log for each piece of long work."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        SpinnerColumn,
        TaskID,
        TimeElapsedColumn,
    )

    bars: dict[str, TaskID] = {}
    columns = SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, TimeElapsedColumn(), console=console, auto_refresh=False, transient=True
    ) as display:
        while True:
            current = {name: p for name, p in runtime.progress.items() if p[0] < p[1]}
            drawn = bool(bars or current)
            for name in bars.keys() - current.keys():
                display.remove_task(bars.pop(name))
            for name, (done, total) in current.items():
                if name not in bars:
                    bars[name] = display.add_task(name, total=total)
                display.update(bars[name], completed=done, total=total)
            if drawn:
                display.refresh()
            await trio.sleep(0.25)
