"""`accept`, `reject` and `review`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from daemon.commands.common import Setup, json_option, with_setup
from daemon.commands.results import identify
from daemon.terminal import inert, print_json
from storage import claims, facts, focus
from storage.database import Connection, transaction
from storage.errors import UsageError
from workers.extract.names import key


def _record(
    db: Connection, predicate: focus.Predicate, items: Sequence[Sequence[str]], accepted: bool
) -> None:
    with transaction(db):
        for names in items:
            claims.give_verdict(db, predicate, *identify(predicate, names), accepted)
        claims.settle(db, predicate)


def _verdict(name: str, accepted: bool) -> click.Command:
    summary = (
        f"Mark results as {'right' if accepted else 'wrong'}. A verdict overrides the score, trains"
        " the model and is never lost. Give a relation's pairs as \"A / B\", an event's patterns"
        " as they are listed."
    )

    @click.command(name, help=summary)
    @click.argument("name")
    @click.argument("instances", nargs=-1)
    @click.option("--file", type=click.Path(path_type=Path), help="A list, CSV or TSV of them.")
    @with_setup
    def command(setup: Setup, name: str, instances: tuple[str, ...], file: Path | None) -> None:
        db = setup.open()
        predicate = focus.named(db, name)
        pairs = predicate.kind == "relation"
        items: list[Sequence[str]] = [[instance] for instance in instances]
        if pairs and len(instances) == 2 and not any(" / " in each for each in instances):
            items = [instances]
        if file:
            from daemon.listfiles import read_rows

            items += read_rows(file, 1 + pairs)
        if not items:
            raise UsageError("Give at least one instance, or --file.")
        _record(db, predicate, items, accepted)
        click.echo(f"{'Accepted' if accepted else 'Rejected'} {len(items)} for {predicate.name}.")

    return command


accept = _verdict("accept", True)
reject = _verdict("reject", False)


def _questions(db: Connection, predicate: focus.Predicate, limit: int) -> list[dict[str, Any]]:
    if predicate.kind == "event":
        from daemon.commands import events

        return events.questions(db, predicate, limit)
    seeds = ["\t".join(map(key, seed.split("\t"))) for seed in predicate.state.get("seeds", [])]
    questions = []
    for wanted in dict.fromkeys([*seeds, *facts.undecided(db, predicate, limit)]):
        fact = facts.find(db, predicate, wanted)
        if fact and not fact["verdict"]:
            questions.append(
                {
                    "instance": " / ".join(filter(None, [fact["subject"], fact["object"]])),
                    "probability": fact["probability"],
                    "seed": wanted in seeds,
                    "sentence": "".join(r["sentence"] for r in facts.support(db, fact["id"], 1)),
                }
            )
    return questions[:limit]


@click.command()
@click.argument("name")
@click.option("--limit", type=click.IntRange(1), default=40, help="How many questions at most.")
@json_option
@with_setup
def review(setup: Setup, name: str, limit: int, as_json: bool) -> None:
    """Answer questions: first the automatic seeds, then the results that would teach most.

    Each answer is stored at once. With --json, the questions are listed and not asked.
    """
    db = setup.open()
    predicate = focus.named(db, name)
    questions = _questions(db, predicate, limit)
    if as_json:
        print_json(questions)
        return
    answered = 0
    for question in questions:
        seed = ", a seed" if question.get("seed") else ""
        click.echo(
            "\n" + inert(f"{question['instance']} ({question['probability'] or 0:.2f}{seed})")
        )
        click.echo("  " + inert(question["sentence"]))
        choices = click.Choice(["y", "n", "s", "q", "yes", "no", "skip", "quit"], False)
        try:
            prompt = f"{predicate.name}? [y]es, [n]o, [s]kip, [q]uit"
            answer = click.prompt(prompt, "s", type=choices, show_choices=False)[0]
        except click.Abort:
            break
        if answer == "q":
            break
        if answer != "s":
            _record(db, predicate, [[question["instance"]]], answer == "y")
            answered += 1
    click.echo(f"\nStored {answered} verdicts." if questions else "There is nothing to review yet.")
