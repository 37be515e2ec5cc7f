"""Suggesting classes: for `discover`, and on a first run that names none."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec
import structlog

from daemon.terminal import first_few, inert, table_lines
from storage import database
from storage.database import Connection
from storage.focus import rules
from storage.index import catalog
from storage.index.search import Index
from workers.focus import schedule
from workers.focus.classes import provision
from workers.runtime.core import Runtime
from workers.runtime.retries import describe
from workers.settings import Encoder, Settings

if TYPE_CHECKING:
    from workers.focus.classes.combined.discovery import Discovered

MOST = 12
_EXAMPLE_CHARACTERS = 64
log = structlog.get_logger()


def classes_in(path: Path, encoder: Encoder) -> list["Discovered"]:
    """The classes of a database's indexed documents, best first."""
    from workers.focus.classes.combined import cache, discovery, meaning  # slow to import

    with database.reading(path) as db:
        index = Index(db)
        if not any(segment.live.any() for segment in index.segments):
            return []
        files = provision.current(index.folder, encoder).files
        vectors = meaning.vectors_in(index.folder, files) if files else None
        return discovery.discover(index, cache.inventory_of(index, "inventory"), vectors, MOST)


def lines(found: Sequence["Discovered"], flags: str) -> list[str]:
    """A table, and the command that looks for the first class."""
    rows = [
        {
            "class": one.label.capitalize(),
            "about": f"{one.count:,}",
            "examples": first_few(one.examples, _EXAMPLE_CHARACTERS),
        }
        for one in found
    ]
    command = f"knowitall-daemon start{flags} --class {shlex.quote(found[0].label.capitalize())}"
    return [*table_lines(rows), "", "To list one in full:", inert(f"  {command} --until-idle")]


def _settled(db: Connection, settings: Settings) -> bool:
    return not (catalog.waiting(db, 1) or rules.unapplied(db) or schedule.waiting(db, settings))


class Suggester:
    """An actor that looks once, when the other work is done. With `aloud`, it prints at once."""

    def __init__(self, flags: str, *, aloud: bool) -> None:
        self._flags, self._aloud = flags, aloud
        self._found: Sequence[Discovered] | None = None

    async def run(self, rt: Runtime) -> None:
        async def step() -> None:
            await rt.corpus_read.wait()
            if self._found is None and await rt.read(_settled, rt.settings):
                await self._look(rt)

        await rt.loop("suggester", step)

    async def _look(self, rt: Runtime) -> None:
        self._found = ()
        try:
            with rt.busy("assess"):  # As in an assessment, no cache may be erased meanwhile.
                self._found = await rt.call(classes_in, rt.path, rt.settings.encoder)
        except Exception as error:  # The run itself has succeeded.
            log.warning("no classes suggested", error=describe(error))
        if self._found:
            log.info("classes suggested", classes=msgspec.to_builtins(self._found))
            if self._aloud:
                click.echo("\n".join(self.lines()), err=True)

    def lines(self) -> list[str]:
        """What it found, for a person."""
        heading = "You named no class, so the packaged ones were used. The documents also hold:"
        return ["", heading, "", *lines(self._found, self._flags)] if self._found else []
