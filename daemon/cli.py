"""The command line. A subcommand's module is imported only when it is called."""

import importlib
import os
import sqlite3
import sys
from typing import Any

import click

from storage.errors import KnowItAllError, UsageError

# Each command's module under daemon/commands, and its line in --help.
COMMANDS = {
    "start": ("run", "Run the daemon in the foreground."),
    "stop": ("run", "Stop the running daemon cleanly."),
    "status": ("status", "Show progress, queues, quotas and work set aside."),
    "retry": ("status", "Try the work that was set aside again."),
    "pause": ("steer", "Pause classes, relations or events."),
    "resume": ("steer", "Resume what was paused."),
    "focus": ("steer", "Add, remove or list what to look for."),
    "source": ("steer", "List or remove the sources that the database remembers."),
    "facts": ("results", "List results, most probable first."),
    "explain": ("results", "Show the sentences and arithmetic behind one result."),
    "review": ("verdicts", "Answer the questions that would teach most."),
    "accept": ("verdicts", "Mark results as right."),
    "reject": ("verdicts", "Mark results as wrong."),
    "withdraw": ("verdicts", "Take verdicts back."),
    "export": ("export", "Write results as CSV, JSON Lines or spaCy patterns."),
    "report": ("report", "Write one self-contained HTML page of the results."),
    "browse": ("browse", "Explore the live database in Datasette."),
    "evaluate": ("evaluate", "Judge results against an answer key."),
    "backup": ("backup", "Copy the database consistently, also while running."),
    "init": ("init", "Write a starter configuration."),
    "doctor": ("web", "Check the set-up and each source."),
    "load": ("web", "Load a corpus into OpenSearch."),
    "setup-events": ("events", "Download the parser's model and WordNet."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"daemon.commands.{COMMANDS[cmd_name][0]}")
        found = (c for c in vars(module).values() if isinstance(c, click.Command))
        return next(command for command in found if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except UnicodeEncodeError as error:
            raise click.UsageError(f"{error.object[:80]!a} is not valid UTF-8 text.") from error
        except (KnowItAllError, sqlite3.Error, OSError) as error:
            from daemon.terminal import inert

            prefix = "SQLite reports: " if isinstance(error, sqlite3.Error) else ""
            failure = click.ClickException(prefix + "\n".join(map(inert, str(error).split("\n"))))
            failure.exit_code = 2 if isinstance(error, UsageError) else 1  # type: ignore[misc]
            raise failure from error


@click.group(
    "knowitall-daemon", _Commands, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="knowitall-daemon")
def main() -> None:
    """Name a class, relation or event. Get its instances, with probabilities and sentences.

    \b
    Example:
      knowitall-daemon start --corpus my-documents/ --class Disease --until-idle
      knowitall-daemon facts Disease
    """
