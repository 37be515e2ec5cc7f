"""`doctor` and `load`."""

import os
import sqlite3
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from daemon import config, lock
from daemon.commands.common import Setup, json_option, with_setup
from daemon.plan import SAMPLE
from daemon.terminal import inert, print_json
from storage import database, disk, failures
from storage.errors import KnowItAllError, UsageError
from storage.ingest import sources
from storage.web import quotas
from workers.ingest.settings import Corpus
from workers.settings import SourceSpec
from workers.web.services.opensearch import OpenSearch
from workers.web.sources import spec_of

_LOW_DISK_BYTES = 200_000_000
_PROBLEMS_SHOWN = 20


def _check_database(setup: Setup, found: dict[str, SourceSpec]) -> str:
    """Also adds the sources that a bare `start` would take from the database to `found`."""
    path = setup.database
    folder = next(parent for parent in path.parents if parent.exists())
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        raise KnowItAllError("it cannot be written; change its permissions, or use --db")
    if shortage := disk.shortage(path, _LOW_DISK_BYTES):
        raise KnowItAllError(shortage)
    if not path.exists():
        return "`start` will create it"
    db = setup.open()
    if damage := database.damage(db):
        raise KnowItAllError(f"it is damaged ({damage}); restore a backup")
    for source in sources.active(db):
        remembered = source.origin == "command" or not setup.config.path
        if remembered and source.name != SAMPLE and source.kind != "judge":
            found.setdefault(source.name, spec_of(source))
    return f"sound, {path.stat().st_size / 1e6:,.1f} MB"


def _check_work(setup: Setup) -> str:
    db = setup.open()
    stalls = failures.stalls(db) if lock.holder(setup.database) else None
    if failed := stalls or failures.summary(db):
        raise KnowItAllError(failed)
    notes = [f"{s.source}: {s.state}" for s in quotas.source_status(db) if s.state != "ok"]
    if unread := len(failures.listed(db)):
        notes.append(f"`status` lists {unread:,} that could not be read")
    return "; ".join(notes) or "nothing is set aside or held up"


@click.command()
@json_option
@with_setup
def doctor(setup: Setup, as_json: bool) -> None:
    """Check the configuration, the database and each source, and say what to fix.

    Each network source is sent one query, and a judge some fixed questions. Exits with status 1
    if anything needs fixing.
    """
    import trio

    from workers.runtime.retries import describe
    from workers.web import checks

    rows: list[dict[str, object]] = []

    def report(name: str, check: Callable[[], str]) -> None:
        try:
            ok, detail = True, check()
        except (KnowItAllError, OSError, sqlite3.Error) as error:
            ok, detail = False, describe(error)
            detail += "; check url, and that it is running" * detail.endswith("refused")
        rows.append({"check": name, "ok": ok, "detail": detail})
        if not as_json:
            mark = click.style("ok ", "green") if ok else click.style("FIX", "red")
            click.echo(f"{mark} {inert(name)}: {inert(detail)}")

    found = {source.identity: source for source in setup.config.sources}
    report("configuration", lambda: str(setup.config.path or "the packaged default"))
    report(f"database {setup.database}", lambda: _check_database(setup, found))
    if setup.database.exists() and rows[-1]["ok"]:
        report("work", partial(_check_work, setup))
    for kind in dict.fromkeys(wanted.kind for wanted in setup.config.focus):
        for name, check in kind.checks(setup.settings).items():
            report(name, check)
    for name, source in found.items():
        report(name, partial(trio.run, checks.check, source, setup.settings, setup.database))
    if as_json:
        print_json(rows)
    sys.exit(not all(row["ok"] for row in rows))


def _target(setup: Setup, url: str | None, index: str | None) -> OpenSearch:
    given = {key: value for key, value in {"url": url, "index": index}.items() if value}
    known = [source for source in setup.config.sources if isinstance(source, OpenSearch)]
    # A configured password is for the configured cluster only.
    known = [source for source in known if not url or source.url.rstrip("/") == url.rstrip("/")]
    known = [source for source in known if source.index == index] or known
    if len(known) > 1 or not (known or url):
        raise UsageError("Give --url and --index, or configure one opensearch source.")
    return config.edited(OpenSearch, known[0] if known else None, **given)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--corpus", "more", multiple=True, type=click.Path(exists=True), help="As PATHS.")
@click.option("--url", help="Default: the configured opensearch source's.")
@click.option("--index", help="Default: the configured opensearch source's.")
@json_option
@with_setup
def load(
    setup: Setup,
    paths: tuple[str, ...],
    more: tuple[str, ...],
    url: str | None,
    index: str | None,
    as_json: bool,
) -> None:
    """Load files and folders into OpenSearch; by default, the configured corpora.

    \b
    Example:
      knowitall-daemon load articles/ --url http://127.0.0.1:9200 --index articles
    """
    import trio

    from workers.runtime.retries import describe
    from workers.web import loader

    target = _target(setup, url, index)
    configured = {s.path: s for s in setup.config.sources if isinstance(s, Corpus)}
    named = dict.fromkeys(config.absolute(path, Path.cwd()) for path in (*paths, *more))
    corpora = [configured.get(path) or Corpus(path=path) for path in named or configured]
    if not corpora:
        raise UsageError("Name a file or folder to load.")

    def progress(loaded: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"{loaded:,} documents\r", nl=False, err=True)

    try:
        done = trio.run(loader.load, target, corpora, setup.settings.contact, progress)
    except* KnowItAllError as group:
        raise KnowItAllError(f"Cannot load into {target.identity}: {describe(group)}") from None
    if as_json:
        print_json({"source": target.identity, "loaded": done.loaded, "problems": done.problems})
    else:
        for problem in done.problems[:_PROBLEMS_SHOWN]:
            click.echo(inert(problem), err=True)
        left_out = f"; {len(done.problems):,} problems" if done.problems else ""
        click.echo(f"Loaded {done.loaded:,} documents into {target.identity}{left_out}.")
    sys.exit(bool(done.problems))
