"""`facts` and `explain`."""

import re
from datetime import UTC, datetime, timedelta

import click
import msgspec

from daemon import records
from daemon.commands.common import Setup, json_option, with_setup
from daemon.terminal import inert, print_json, print_table
from storage.errors import UsageError
from storage.focus.tables import apart
from workers.focus import kinds

_IN_PLACE_OF_COLUMNS = ("word", "participants")  # A table's own columns say it better.
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _moment(when: str) -> str:
    """A time as `believed_at` has it."""
    try:
        if span := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", when.strip().lower()):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: float(span[1])})
        else:
            moment = datetime.fromisoformat(when).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"--since takes an age (30m, 2h, 7d) or a date (2027-01-31T12:00), not {when!r}."
        ) from error
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


@click.command("facts")
@click.argument("name")
@click.option("--since", metavar="WHEN", help="Only those believed since: 2h, 7d, or a date.")
@click.option("--min-probability", "least", type=click.FloatRange(0, 1), default=0.0)
@click.option("--limit", type=click.IntRange(0), help="0 for all. Default: 50; all with --json.")
@json_option
@with_setup
def list_facts(
    setup: Setup, name: str, since: str | None, least: float, limit: int | None, as_json: bool
) -> None:
    """List the results for a class, relation or event, most probable first."""
    db = setup.open()
    kind, predicate = kinds.named(db, name)
    moment = _moment(since) if since else None
    most = (limit if limit is not None or as_json else 50) or None
    rows = kind.rows(db, predicate, least, moment, most)
    named = kind.named_columns(predicate)
    own = [one for one in kind.columns if not (named and one in _IN_PLACE_OF_COLUMNS)]
    shown = [{apart(one, named, "row"): getattr(row, one) for one in own} for row in rows]
    if as_json:
        whole = records.of_rows(db, predicate, rows).records
        return print_json([{**row, **more} for row, more in zip(whole, shown, strict=True)])
    cells = ({one: kind.cells(row).get(one, "") for one in named} for row in rows)
    print_table([own | more for own, more in zip(cells, shown, strict=True)])
    if not rows:
        click.echo(f"Nothing to list for {predicate.name}. `status` shows progress.", err=True)
    elif limit is None and len(rows) == most:
        click.echo(f"These are the first {most}; --limit 0 lists all.", err=True)
    return None


@click.command()
@click.argument("name")
@click.argument("instance", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(0), default=10, help="Sentences to show; 0 for all.")
@json_option
@with_setup
def explain(setup: Setup, name: str, instance: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the sentences and the arithmetic behind one result.

    For a relation give both names; for an event, a row's id or a pattern.
    """
    db = setup.open()
    kind, predicate = kinds.named(db, name)
    parts, lines = kind.explain(db, kind.job(predicate, setup.settings), instance, limit)
    if as_json:
        print_json(
            {key: value for part in parts for key, value in msgspec.to_builtins(part).items()}
        )
    else:
        click.echo("\n".join(map(inert, lines)))
