"""Steering from the page. It runs the program's own commands, so both follow the same rules."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
import trio

from daemon import lock
from daemon.config import Config
from storage.errors import UsageError


class Steered(msgspec.Struct, frozen=True):
    """A focus to add, pause or resume."""

    focus: str = ""
    paused: bool = False
    labels: Sequence[str] = ()
    seeds: Sequence[str] = ()
    subject: str = ""
    object: str = ""
    table: bool = False


class Steerer:
    """A daemon that it starts runs in `nursery`, and is stopped cleanly with it."""

    def __init__(self, path: Path, config: Config, nursery: trio.Nursery) -> None:
        self._path, self._nursery = path, nursery
        self._options = [f"--db={path}", *[f"--config={config.path}"] * bool(config.path)]
        self.running = False
        self.failure = ""  # why the last run that it started has failed

    async def _command(self, *words: str, name: str | None = None) -> bytes:
        """What a command prints. Its failure is raised with its own message."""
        arguments = [*words, *self._options, *([] if name is None else ["--", name])]
        if "\0" in "".join(arguments):
            raise UsageError("A name, label or example cannot hold a null character.")
        done = await trio.run_process(
            # -P and an explicit path keep a user's own "daemon" folder from shadowing ours.
            [sys.executable, "-P", "-m", "daemon", *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_stdout=True,
            capture_stderr=True,
            check=False,
        )
        if done.returncode:
            raise UsageError(done.stderr.decode(errors="replace").rpartition("Error: ")[2][-1000:])
        return done.stdout

    async def add(self, given: Steered) -> None:
        """Bring a focus in, and see that a daemon works on it."""
        options = [f"--label={one}" for one in given.labels]
        options += [f"--seed={one}" for one in given.seeds] + ["--event"] * given.table
        if given.subject or given.object:
            options += [f"--subject={given.subject}", f"--object={given.object}"]
        await self._command("focus", "add", *options, name=given.focus.strip())
        await self.run(given)

    async def pause(self, given: Steered) -> None:
        await self._command("pause" if given.paused else "resume", name=given.focus)

    async def discover(self, _: Steered) -> msgspec.Raw:
        return msgspec.Raw(await self._command("discover", "--json"))

    async def run(self, _: Steered) -> None:
        """Start a daemon that ends once it is idle, unless one is running."""
        if not self.running and lock.holder(self._path) is None:
            self.running, self.failure = True, ""
            self._nursery.start_soon(self._run)

    async def _run(self) -> None:
        try:
            await self._command("start", "--until-idle", "--logs=brief")
        except UsageError as error:
            self.failure = str(error)
        finally:
            self.running = False
