"""`export`."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TextIO, TypeVar

import click

from daemon import records
from daemon.commands.common import Setup, json_option, with_setup
from daemon.records import Record
from daemon.terminal import inert
from storage.database import snapshot
from storage.errors import UsageError
from storage.focus.claims import BELIEVED
from workers.focus import kinds

T = TypeVar("T")
# What makes a spreadsheet compute a cell (OWASP, "CSV Injection"). In some locales a semicolon
# starts a new cell, whatever the quotes around it.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


@click.command()
@click.argument("name")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "tsv", "jsonl", "json", "spacy"], case_sensitive=False),
    default="csv",
    help="Default: csv. spacy writes a class as patterns for spaCy's EntityRuler.",
)
@click.option(
    "--min-probability", "least", type=click.FloatRange(0, 1), help="Default: 0; for spacy, 0.9."
)
@click.option("--evidence", is_flag=True, help="Add the sentences; in CSV, a row for each.")
@click.option("--occurrences", is_flag=True, help="A row for each place that names a fact.")
@click.option("--merged", is_flag=True, help="One row for all the reports of an event.")
@click.option("--denied", is_flag=True, help="Keep the events that are said not to happen.")
@click.option("--bom", is_flag=True, help="Mark CSV as UTF-8, which Excel needs for accents.")
@json_option
@with_setup
def export(
    setup: Setup,
    name: str,
    form: str,
    least: float | None,
    evidence: bool,
    occurrences: bool,
    merged: bool,
    denied: bool,
    bom: bool,
    as_json: bool,
) -> None:
    """Write the results for a class, relation or event to standard output, best first."""
    form = "json" if as_json else form
    if evidence + occurrences + merged + (form == "spacy") > 1:
        raise UsageError(
            "Choose one of --evidence, --occurrences, --merged and --format spacy, which holds"
            " names alone."
        )
    if least is None:
        least = BELIEVED if form == "spacy" else 0
    with snapshot(setup.open()) as db:
        kind, predicate = kinds.named(db, name)
        if occurrences:
            columns, found = records.of_occurrences(db, kind.occurrences(db, predicate, least))
        elif merged:
            events = _affirmed(kind.merged(db, predicate, least), denied)
            columns, found = records.of_merged(db, predicate, events)
        elif form == "spacy":  # Aliases share their fact's id. The user's pipeline tokenizes them.
            names = kind.spellings(kind.rows(db, predicate, least))
            found = ({"label": predicate.name, "pattern": one, "id": id_} for id_, one in names)
        else:
            rows = _affirmed(kind.rows(db, predicate, least), denied)
            listing = records.with_evidence if evidence else records.of_rows
            columns, found = listing(db, predicate, rows)
        out = sys.stdout
        if isinstance(out, io.TextIOWrapper):
            out.reconfigure(encoding="utf-8", newline="")
        if form in ("csv", "tsv"):
            out.write("\ufeff" * bom)
            _write_table(out, found, columns, "," if form == "csv" else "\t")
        elif form == "json":
            items = (", " * bool(n) + json.dumps(record) for n, record in enumerate(found))
            out.writelines(chain("[", items, "]\n"))
        else:
            out.writelines(json.dumps(record) + "\n" for record in found)
        out.flush()


def _affirmed(rows: Sequence[T], denied: bool) -> list[T]:
    return [row for row in rows if denied or getattr(row, "status", None) != "denied"]


def _write_table(
    out: TextIO, rows: Iterable[Record], columns: Sequence[str], separator: str
) -> None:
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(map(_cell, columns))
    for row in rows:
        quotes = row.get("evidence")
        for quote in quotes if quotes and isinstance(quotes, list) else [{}]:
            writer.writerow(map(_cell, map({**row, **quote}.get, columns)))


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " | ".join(x if isinstance(x, str) else f"{x['role']}: {x['text']}" for x in value)
    return _FORMULA.sub(r"\1'", inert(value)) if isinstance(value, str) else value
