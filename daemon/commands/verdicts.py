"""`accept`, `reject` and `withdraw`."""

from collections.abc import Sequence
from pathlib import Path

import click

from daemon import reviewing
from daemon.commands.common import Setup, with_setup
from daemon.reviewing import Answer
from daemon.terminal import inert
from storage.errors import UsageError
from storage.focus import predicates
from workers.focus import kinds
from workers.ingest.listfiles import read_rows

_EXACT = "If it is right as typed, add --exact."
_ANSWERS = dict.fromkeys("accepted accept yes y true 1 right correct".split(), True)
_ANSWERS |= dict.fromkeys("rejected reject no n false 0 wrong incorrect".split(), False)


def _listed(file: Path, columns: int, name: str, accepted: bool) -> list[Answer]:
    """A file's rows. Where it has a column of verdicts, a row's own wins over the command's."""
    rows = read_rows(file, columns, optional=2, headings=[name])
    for at in (columns, columns + 1):
        given = [row[at].lower() for row in rows if row[at]]
        if any(answer in _ANSWERS and not answer.isdigit() for answer in given):
            for answer in (answer for answer in given if answer not in _ANSWERS):
                raise UsageError(f"{file} has the verdict {answer!r}. Write yes or no.")
            said = [_ANSWERS.get(row[at].lower(), accepted) for row in rows]
            mixed = len(set(said)) > 1
            return [
                Answer(row[:columns], right, (), mixed)
                for row, right in zip(rows, said, strict=True)
            ]
    return [Answer(row[:columns], accepted) for row in rows]


def _verdict(name: str, accepted: bool, link: str, link_help: str) -> click.Command:
    summary = (
        f"Mark results as {'right' if accepted else 'wrong'}. A verdict overrides the score, moves"
        " similar results and is never lost. Give a relation's pairs as \"A / B\", an event's"
        " patterns as they are listed."
    )

    @click.command(name, help=summary)
    @click.argument("name")
    @click.argument("instances", nargs=-1)
    @click.option("--file", type=click.Path(path_type=Path), help="A list, CSV or TSV of them.")
    @click.option("--exact", is_flag=True, help="Take each name as typed, even if like a mistake.")
    @click.option(link, "other", metavar="INSTANCE", help=link_help)
    @with_setup
    def command(
        setup: Setup,
        name: str,
        instances: tuple[str, ...],
        file: Path | None,
        exact: bool,
        other: str | None,
    ) -> None:
        db = setup.open()
        kind, predicate = kinds.named(db, name)
        items: list[Sequence[str]] = [[instance] for instance in instances]
        if len(instances) == kind.width and not any(" / " in each for each in instances):
            items = [instances]
        if not items and not file:
            raise UsageError("Give at least one instance, or --file.")
        if not exact and (whole := kind.split_name(db, predicate, instances)):
            raise UsageError(f'Did you mean "{whole}"? Put it in quotes. {_EXACT}')
        others = [] if other is None else [other]
        if others and file:
            raise UsageError(f"{link} goes with names that are typed, not with --file.")
        for names in [*items, others] if others and accepted else items:
            if unknown := kind.unknown(db, predicate, kind.identify(db, predicate, names)):
                message, near = unknown
                if near and not exact:
                    raise UsageError(f"{message} {_EXACT}")
                click.echo(
                    inert(f"{message} The verdict adds it; `withdraw` undoes that."), err=True
                )
        judged = [Answer(names, accepted, others) for names in items]
        judged += _listed(file, kind.width, predicate.name, accepted) if file else []
        reviewing.record(db, predicate, judged)
        right = sum(answer.right for answer in judged)
        counts = {"Accepted": right, "Rejected": len(judged) - right}
        click.echo(" ".join(f"{k} {n} for {predicate.name}." for k, n in counts.items() if n))

    return command


accept = _verdict("accept", True, "--same-as", "The fact that they are other names of.")
reject = _verdict("reject", False, "--instead", "The longer or shorter name that is right.")


@click.command()
@click.argument("name")
@click.argument("instances", nargs=-1, required=True)
@with_setup
def withdraw(setup: Setup, name: str, instances: tuple[str, ...]) -> None:
    """Take verdicts back, so that the evidence decides again."""
    db = setup.open()
    predicate = predicates.named(db, name)
    reviewing.withdraw(db, predicate, instances)
    click.echo(f"Withdrew {len(instances)} for {predicate.name}.")
