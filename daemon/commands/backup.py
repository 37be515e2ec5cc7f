"""`backup`."""

from pathlib import Path

import click

from daemon import lock
from daemon.commands.common import Setup, with_setup
from daemon.terminal import inert
from storage.backup import copy
from storage.errors import UsageError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@with_setup
def backup(setup: Setup, file: Path, force: bool) -> None:
    """Copy the database to FILE consistently, also while the daemon runs.

    The copy is a whole database: use it with --db. Its index is rebuilt by the next start.
    """
    db, target = setup.open(), file.expanduser().resolve()
    if not target.parent.is_dir():
        raise UsageError(f"There is no folder {target.parent}.")
    if target.exists():
        # A write-ahead log that lies beside the new copy would be replayed into it.
        log = Path(f"{target}-wal")
        if (
            target.samefile(setup.database)
            or lock.holder(target)
            or (log.exists() and log.stat().st_size)
        ):
            raise UsageError(f"{target} is a database in use. Name another file.")
        if not force:
            raise UsageError(f"{target} exists. Name another file, or add --force.")
    copy(db, target)
    click.echo(inert(f"Wrote {target} ({target.stat().st_size / 1e6:,.1f} MB)."))
