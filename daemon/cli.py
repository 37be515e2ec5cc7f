"""The command line. Every command is imported here, so each leaves slow imports to its body."""

import os
import sqlite3
import sys
from typing import Any

import click

from daemon.commands import (
    backup,
    browse,
    discover,
    evaluate,
    export,
    init,
    report,
    results,
    review,
    run,
    setup,
    status,
    steer,
    verdicts,
    web,
)
from daemon.terminal import inert
from storage.errors import KnowItAllError, UsageError

# Each command, and its line in --help.
COMMANDS: dict[click.Command, str] = {
    discover.discover: "List the classes that your documents hold.",
    run.start: "Run the daemon in the foreground.",
    run.stop: "Stop the running daemon cleanly.",
    status.status: "Show progress, queues, quotas and work set aside.",
    status.retry: "Try the work that was set aside again.",
    steer.pause: "Pause classes, relations or events.",
    steer.resume: "Resume what was paused.",
    steer.focus_group: "Add, remove or list what to look for.",
    steer.source_group: "List or remove the sources that the database remembers.",
    results.list_facts: "List results, most probable first.",
    results.explain: "Show the sentences and arithmetic behind one result.",
    review.review: "Answer the questions that would teach most.",
    verdicts.accept: "Mark results as right.",
    verdicts.reject: "Mark results as wrong.",
    verdicts.withdraw: "Take verdicts back.",
    export.export: "Write results as CSV, JSON Lines or spaCy patterns.",
    report.report: "Write one self-contained HTML page of the results.",
    browse.browse: "Explore the live database in Datasette.",
    evaluate.evaluate: "Judge results against an answer key.",
    backup.backup: "Copy the database consistently, also while running.",
    init.init: "Write a starter configuration.",
    web.doctor: "Check the set-up and each source.",
    web.load: "Load a corpus into OpenSearch.",
    setup.setup_all: "Fetch the models ahead of time.",
    setup.setup_events: "Download the parser's model and WordNet.",
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(str(one.name), summary) for one, summary in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except UnicodeEncodeError as error:
            raise click.UsageError(f"{error.object[:80]!a} is not valid UTF-8 text.") from error
        except (KnowItAllError, sqlite3.Error, OSError) as error:
            prefix = "SQLite reports: " if isinstance(error, sqlite3.Error) else ""
            failure = click.ClickException(prefix + "\n".join(map(inert, str(error).split("\n"))))
            failure.exit_code = 2 if isinstance(error, UsageError) else 1  # type: ignore[misc]
            raise failure from error


@click.group(
    "knowitall-daemon",
    _Commands,
    commands=list(COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="knowitall-daemon")
def main() -> None:
    """Name a class, relation or event. Get its instances, with probabilities and sentences.

    \b
    Example:
      knowitall-daemon discover --corpus my-documents/
      knowitall-daemon start --corpus my-documents/ --class Disease --until-idle
      knowitall-daemon review --web
    """
