"""What `evaluate` does with text that is labelled with events."""

from pathlib import Path
from urllib.parse import quote

import click

from daemon.config import Config
from daemon.plots import line_chart
from daemon.terminal import inert, print_json, print_table
from storage.database import Connection, snapshot
from storage.focus import predicates
from workers.focus.events import gold
from workers.focus.events.evaluation import Evaluation, Levels, evaluate
from workers.focus.events.kind import Events
from workers.focus.events.spec import EventSpec


def _table(result: Evaluation) -> list[dict[str, object]]:
    def line(method: str, scored: Levels) -> dict[str, object]:
        sentence = {name: f"{100 * value:.1f}" for name, value in scored.sentence.items()}
        trigger = f"{100 * scored.trigger['f1']:.1f}"
        return {"method": method, "iteration": scored.iteration, **sentence, "trigger f1": trigger}

    return [
        line("stored patterns", result.stored),
        line("seeds alone", result.seeds),
        *(
            line(f"{name}, {point}", scored)
            for name, course in result.rankings.items()
            for point, scored in (("stop", course.stop), ("peak", course.peak))
        ),
        line("supervised", result.supervised),
        line("supervised, with open patterns", result.supervised_open),
    ]


def _plot(name: str, result: Evaluation, folder: Path) -> None:
    for level in ("sentence", "trigger"):
        lines = {k: list(enumerate(course.curve[level])) for k, course in result.rankings.items()}
        ends = (0, max(map(len, lines.values())) - 1)
        lines["supervised"] = [(x, getattr(result.supervised, level)["f1"]) for x in ends]
        title = f"{name}, {level} level"
        chart = line_chart(lines, title=title, x_label="iteration", y_label="F1", y_range=(0, 1))
        (folder / f"{quote(name, safe='')}-{level}.svg").write_text(chart, "utf-8")


def evaluate_events(
    config: Config, db: Connection, labelled: Path, as_json: bool, plots: Path | None
) -> None:
    """Print how each ranking does on a labelled JSON Lines file, and plot F1 by iteration."""
    configured = {n.lower(): s.gold_types for n, _, s in config.focus if isinstance(s, EventSpec)}
    with snapshot(db):
        specs = [
            (one, configured.get(one.name.lower()) or EventSpec.of(one).gold_types)
            for one in predicates.everything(db, Events.name)
        ]
        results = evaluate(db, config.settings, specs, gold.read(labelled))
    for one, _ in specs:
        if one.name not in results:
            click.echo(f"The file has no type for {one.name}; `gold_types` can name it.", err=True)
    if plots:
        for name, result in results.items():
            if result.rankings:  # A table has none.
                _plot(name, result, plots)
    if as_json:
        return print_json(results)
    for name, result in results.items():
        click.echo("\n" + inert(f"{name} ({', '.join(result.types)}), by sentence, in percent"))
        print_table(_table(result))
    return None
