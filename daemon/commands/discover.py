"""`discover`."""

import dataclasses
import functools
import shlex
import tempfile
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import replace

from daemon import config
from daemon.commands.common import Setup, json_option, with_setup
from daemon.terminal import inert, print_json
from storage import database
from storage.errors import UsageError
from storage.index import catalog
from storage.ingest import documents
from workers.focus.classes import provision
from workers.ingest.settings import Corpus


@click.command()
@click.option(
    "--corpus", "corpora", multiple=True, metavar="PATH", help="A file or folder to look at."
)
@json_option
@with_setup
def discover(setup: Setup, corpora: tuple[str, ...], as_json: bool) -> None:
    """List the classes that your documents hold, best first, with rough sizes and examples.

    Without --corpus, it looks at the database's documents, or else at the configured folders.
    The database is not changed.
    """
    from daemon import suggestions

    path, encoder = setup.database, setup.settings.encoder
    if corpora or not path.exists() or not catalog.latest(setup.open()):
        folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        _read(setup, corpora, path := Path(folder, "discover.db"))
    if problem := provision.obtain(encoder.model, encoder.download).problem:
        click.echo(inert(f"Judged without the encoder, which does better: {problem}."), err=True)
    found = suggestions.classes_in(path, encoder)
    if as_json:
        print_json(found)
    elif found:
        named = "".join(f" --corpus {shlex.quote(one)}" for one in corpora)
        click.echo("\n".join(suggestions.lines(found, setup.flags + named)))
    else:
        click.echo("The documents show no class clearly. There may be too little text.", err=True)


def _read(setup: Setup, corpora: tuple[str, ...], path: Path) -> None:
    """Have a daemon with no focus and no network read the files into a new database."""
    import trio

    from daemon import logs
    from daemon.supervisor import Supervisor

    local = [one for one in setup.config.sources if isinstance(one, Corpus)]
    if not corpora and not local:
        raise UsageError("There are no documents yet. Name a file or folder with --corpus.")
    settings = replace(setup.settings, log_file="")
    bare = dataclasses.replace(setup.config, settings=settings, focus=(), sources=local)
    logs.style.set("problems")
    paths = [config.absolute(one or ".", Path.cwd()) for one in corpora]
    supervisor = Supervisor(path, bare, paths, ())
    trio.run(functools.partial(supervisor.run, until_idle=True, purge=False))
    with closing(database.connect(path)) as db:
        if not documents.size(db).texts:
            raise UsageError("No document could be read. docs/documents.md lists the formats.")
