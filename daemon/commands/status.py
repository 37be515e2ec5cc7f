"""`status` and `retry`."""

import click

from daemon import lock
from daemon.commands.common import Setup, json_option, with_setup
from daemon.terminal import print_json
from storage import failures
from storage.database import transaction


@click.command()
@json_option
@with_setup
def status(setup: Setup, as_json: bool) -> None:
    """Show progress, queues, quotas and work set aside."""
    print_json({"pid": lock.holder(setup.database), "set_aside": failures.listed(setup.open())})


@click.command()
@with_setup
def retry(setup: Setup) -> None:
    """Try the work that was set aside again."""
    with transaction(setup.open()) as db:
        click.echo(f"{failures.clear(db)} units of work will be tried again.")
