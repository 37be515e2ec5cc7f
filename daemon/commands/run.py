"""`start` and `stop`."""

import functools
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from daemon import config, lock
from daemon.commands.common import Setup, with_setup
from storage.errors import KnowItAllError, UsageError

STOP_SECONDS = 60


@click.command()
@click.option(
    "--corpus", "corpora", multiple=True, metavar="PATH", help="A file or folder to read."
)
@click.option("--class", "classes", multiple=True, metavar="NAME", help="A class to look for.")
@click.option("--until-idle", is_flag=True, help="Exit once all work is done, paused or far off.")
@click.option("--purge", is_flag=True, help="Delete what came from dropped sources and focus.")
@click.option(
    "--logs",
    "style",
    type=click.Choice(["brief", "full", "json"]),
    help="What standard error gets. Default: brief on a terminal, else json.",
)
@with_setup
def start(
    setup: Setup,
    corpora: tuple[str, ...],
    classes: tuple[str, ...],
    until_idle: bool,
    purge: bool,
    style: str | None,
) -> None:
    """Run the daemon in the foreground.

    --corpus and --class stand in for the configured sources and classes, and the database
    remembers them. Ctrl-C or SIGTERM stops cleanly; SIGHUP reloads the configuration.
    """
    import trio

    from daemon import logs, suggestions, summary
    from daemon.supervisor import Supervisor

    paths = [config.absolute(path or ".", Path.cwd()) for path in corpora]
    for path in paths:
        if not Path(path).exists() and not setup.database.exists():
            raise UsageError(f"The corpus {path} does not exist.")
    style = style or ("brief" if sys.stderr.isatty() else "json")
    logs.style.set(style)
    # The packaged classes are all that such a run looks for, and they suit few collections.
    unguided = paths and not (classes or setup.config.path or setup.database.exists())
    suggester = suggestions.Suggester(setup.flags, aloud=style != "json" and not until_idle)
    guests = {"suggester": suggester.run} if unguided else {}
    with lock.hold(setup.database):
        run = Supervisor(setup.database, setup.config, paths, classes).run
        trio.run(functools.partial(run, until_idle=until_idle, purge=purge, guests=guests))
    if until_idle and style != "json":
        lines = summary.closing(setup.open(), setup.database, setup.settings, setup.flags)
        click.echo("\n".join([*lines, *suggester.lines()]), err=True)


@click.command()
@with_setup
def stop(setup: Setup) -> None:
    """Stop the running daemon cleanly, and wait until it has gone."""
    pid = lock.holder(setup.database)
    if pid is None:
        click.echo(f"No daemon runs on {setup.database}.")
        return
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + STOP_SECONDS
    while lock.holder(setup.database) == pid:
        if time.monotonic() > deadline:
            raise KnowItAllError(f"Process {pid} has not stopped after {STOP_SECONDS} seconds.")
        time.sleep(0.02)
    click.echo(f"Stopped process {pid}.")
