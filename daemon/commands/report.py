"""`report`."""

from pathlib import Path

import click

from daemon.commands.common import Setup, with_setup
from daemon.terminal import inert
from storage.database import snapshot
from storage.errors import UsageError
from storage.focus import predicates
from workers.ingest.settings import REPORT_MARK


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    help="Default: report.html.",
)
@click.option(
    "--gold",
    type=click.Path(exists=True, path_type=Path),
    help="Answer keys, as for `evaluate`. Adds recall-precision and calibration curves.",
)
@click.option("--documents", is_flag=True, help="Add the documents' full text, with names marked.")
@with_setup
def report(
    setup: Setup, names: tuple[str, ...], output: Path, gold: Path | None, documents: bool
) -> None:
    """Write one self-contained HTML page of the results, for NAMES or all that is in focus."""
    from daemon.page.report import render

    if output.is_file() and output.stat().st_size:
        with output.open("rb") as file:
            if REPORT_MARK not in file.read(200):
                raise UsageError(f"The report would overwrite {output}. Name another --output.")
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent}.")
    with snapshot(setup.open()) as db:
        named = {p.id: p for p in (predicates.named(db, name) for name in names)}
        chosen = list(named.values()) or [p for p in predicates.everything(db) if p.active]
        curves = {}
        if gold:
            from daemon.evaluation import stored_charts

            curves = stored_charts(db, gold, [p.name for p in named.values()])
        page = render(db, chosen, curves, setup.settings, with_documents=documents)
    output.write_text(page, "utf-8")
    click.echo(inert(f"Wrote {output} ({len(page) / 1e3:,.0f} kB)."), err=True)
