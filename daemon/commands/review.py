"""`review`: questions in the terminal, or with --web the live page."""

import math
import re
from collections.abc import Sequence

import click

from daemon import reviewing
from daemon.commands.common import Setup, json_option, with_setup
from daemon.commands.serving import serve_page
from daemon.reviewing import Answer, Undo
from daemon.terminal import inert, print_json
from storage.database import Connection, snapshot
from storage.errors import UsageError
from storage.focus import answers, claims, predicates
from storage.focus.predicates import Predicate
from workers.focus import kinds
from workers.focus.kind import Progress, Question

_BATCH = 10  # questions that are chosen together
_EXAMPLES = 3  # of the results that answers moved
_Z = 1.96  # for an interval of 95%
_KEYS = {"y": "yes", "n": "no", "s": "skip", "u": "undo", "a": "alias", "b": "bounds", "q": "quit"}
_HELP = """y  yes    n  no    s  skip    u  undo the last answer    q  quit
a  it is an alias, the same as another fact    b  bounds: the name is longer or shorter"""
_FOLLOW_UPS = {"a": "The same as", "b": "The right name"}


def marked(sentence: str, spelling: str) -> str:
    """A sentence with the one or two names of a result in it marked."""
    names = sorted(map(inert, filter(None, claims.parts(spelling))), key=len, reverse=True)
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)"
    return re.sub(pattern, lambda name: click.style(f"«{name[0]}»", bold=True), inert(sentence))


def _show(question: Question) -> None:
    seed = ", a seed" if question.seed else ""
    click.echo("\n" + inert(f"{question.instance} ({question.probability or 0:.2f}{seed})"))
    lines = [marked(quote.sentence, quote.spelling) for quote in question.quotes]
    for line in lines or [inert(question.sentence)]:
        click.echo("  " + line)


def _some(names: Sequence[str]) -> str:
    more = ", …" * (len(names) > _EXAMPLES)
    return f"{len(names):,}" + f" ({', '.join(names[:_EXAMPLES])}{more})" * bool(names)


def _report(progress: Progress) -> list[str]:
    lines = [f"After {progress.answers:,} answers, {progress.likely:,} results are likely."]
    if progress.precision is not None:
        lines.append(
            f"Estimated precision {progress.precision:.0%}, and recall {progress.recall:.0%} of the"
            " right ones that were found at all."
        )
    if progress.recent:
        gained, lost = _some(progress.gained), _some(progress.lost)
        lines.append(
            f"Through the last {progress.recent} answers, now likely: {gained}; no longer: {lost}."
        )
    enough = "More answers would add little. `review --audit` checks the surest results."
    return lines + [enough] * progress.enough


class _Sitting:
    """One person's run of answers, each of which is stored at once."""

    def __init__(self, db: Connection, predicate: Predicate) -> None:
        self.db, self.predicate, self.kind = db, predicate, kinds.of(predicate)
        self.done: list[tuple[Question, Answer, Undo]] = []
        self.skipped: list[Question] = []

    def _prompt(self) -> str:
        choices = click.Choice([*_KEYS, *_KEYS.values()], case_sensitive=False)
        prompt = f"{inert(self.predicate.name)}? {'/'.join(_KEYS)}"
        return str(click.prompt(prompt, "s", type=choices, show_choices=False))[0]

    def _answer(self, question: Question, choice: str) -> None:
        other = [click.prompt(_FOLLOW_UPS[choice])] if choice in _FOLLOW_UPS else []
        if choice == "a":
            named = self.kind.identify(self.db, self.predicate, other)
            if unknown := self.kind.unknown(self.db, self.predicate, named):
                raise UsageError(unknown.message)
        answer = Answer(question.names or [question.instance], choice in "ya", other, sampled=True)
        self.done.append((question, answer, reviewing.record(self.db, self.predicate, [answer])))

    def ask(self, questions: Sequence[Question]) -> bool:
        """Put some questions, and say whether the person wants more."""
        waiting = list(questions)
        while waiting:
            _show(waiting[0])
            try:
                choice = self._prompt()
                if choice == "q":
                    return False
                if choice == "s":
                    self.skipped.append(waiting.pop(0))
                elif choice != "u":
                    self._answer(waiting[0], choice)
                    del waiting[0]
                elif self.done:
                    question, _, done = self.done.pop()
                    reviewing.undo(self.db, self.predicate, done)
                    click.echo(inert(f"Took back the answer on {question.instance}."))
                    waiting.insert(0, question)
                else:
                    click.echo("There is no answer to undo.")
            except UsageError as error:
                click.echo(inert(str(error)))
            except click.Abort:
                return False
        return True

    def teach(self, limit: int) -> None:
        """Ask what would teach most, a few questions at a time."""
        more = True
        while more and (left := limit - len(self.done) - len(self.skipped)) > 0:
            skipped = {question.instance for question in self.skipped}
            batch = reviewing.questions(self.db, self.predicate, min(left, _BATCH), skipped)
            if not batch:
                click.echo("\nThere is nothing more to review for now.")
                break
            more = self.ask(batch)
            with snapshot(self.db):
                progress = self.kind.progress(self.db, self.predicate)
            for line in ["", *_report(progress)] if progress and self.done else []:
                click.echo(inert(line))

    def audit(self, sample: Sequence[Question]) -> None:
        """Ask about a sample, and state its precision. What was accepted before counts as right."""
        accepted = {one.key for one in answers.verdicts(self.db, self.predicate) if one.accepted}
        right = 0
        for question in sample:
            if question.key in accepted:
                right += 1
            elif not self.ask([question]):
                break
        size = right + len(self.done)
        right += sum(answer.right for _, answer, _ in self.done)
        if size:
            low, high = wilson(right, size)
            click.echo(
                f"\nOf a random sample of {size:,} believed results, {right:,} were right:"
                f" precision {right / size:.1%} (95% Wilson interval {low:.1%} to {high:.1%})."
                + f" {len(self.skipped):,} more were skipped."
                * bool(self.skipped)
            )


def wilson(right: int, size: int) -> tuple[float, float]:
    """Wilson's score interval for a share."""
    middle, margin = right + _Z**2 / 2, _Z * math.sqrt(right * (size - right) / size + _Z**2 / 4)
    return max(middle - margin, 0) / (size + _Z**2), min((middle + margin) / (size + _Z**2), 1)


def _only_focus(db: Connection) -> str:
    names = [one.name for one in predicates.everything(db) if one.active]
    if len(names) != 1:
        raise UsageError(
            f"Name what to review, or add --web. In focus: {', '.join(names) or 'none'}."
        )
    return names[0]


@click.command()
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(1), default=40, help="How many questions at most.")
@click.option("--audit", is_flag=True, help="Measure the believed results' precision on a sample.")
@click.option("--web", is_flag=True, help="Serve a page with all results, documents and questions.")
@click.option("--port", type=click.IntRange(0, 65535), help="For --web; 0 for any free one.")
@json_option
@with_setup
def review(
    setup: Setup,
    name: str | None,
    limit: int,
    audit: bool,
    web: bool,
    port: int | None,
    as_json: bool,
) -> None:
    """Answer the questions that would teach most.

    Each answer is stored at once, and moves similar results. With --json, the questions are listed
    and not asked.
    """
    if web and (audit or as_json):
        raise UsageError("--web cannot go with --audit or --json.")
    if web:
        serve_page(setup, name, port)
        return
    if port is not None:
        raise UsageError("--port needs --web.")
    db = setup.open()
    kind, predicate = kinds.named(db, name or _only_focus(db))
    sample = reviewing.noted(db, predicate, kind.audited(db, predicate, limit)) if audit else ()
    if as_json:
        print_json(sample if audit else reviewing.questions(db, predicate, limit))
        return
    if audit and not sample:
        raise UsageError(f"{predicate.name} has no believed result to audit yet.")
    click.echo(_HELP)
    sitting = _Sitting(db, predicate)
    sitting.audit(sample) if audit else sitting.teach(limit)
    click.echo(f"\nStored {len(sitting.done)} verdicts.")
