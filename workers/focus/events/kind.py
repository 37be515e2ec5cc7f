"""Events as a kind of focus. A row is one mention, and verdicts are on patterns."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from storage.database import Connection
from storage.errors import UsageError
from storage.focus import claims, events, parses
from storage.focus.events import Event
from storage.focus.predicates import Inputs, Predicate
from storage.focus.quotes import Quote
from workers.focus.events import explanations, resources
from workers.focus.events.notation import as_pattern
from workers.focus.events.spec import EventJob, EventResult, EventSpec
from workers.focus.job import State
from workers.focus.kind import Explanation, Kind, Named, Prepare, Question
from workers.settings import Settings

if TYPE_CHECKING:
    from workers.runtime.core import Runtime


class PatternQuestion(Question, frozen=True, kw_only=True):
    accepted: bool
    matches: int


class Events(Kind[EventSpec, State, Event]):
    name, table = "event", "events"
    spec_type, state_type, row_type = EventSpec, State, Event
    columns = ("id", "probability", "word", "participants", "document")
    small = 200_000  # parsed words

    def complete(self, name: str, spec: EventSpec, settings: Settings) -> EventSpec:
        resources.check(settings.parser)
        return spec

    def checks(self, settings: Settings) -> Mapping[str, Callable[[], str]]:
        return {"parser": lambda: resources.check(settings.parser)}

    def preparer(self, rt: "Runtime") -> Prepare:
        from workers.focus.events.parsing import Parsing

        return Parsing(rt).round

    def inputs(self, db: Connection, predicate: Predicate, settings: Settings) -> Inputs:
        changed = ""
        if sample := EventSpec.of(predicate).sample:
            with suppress(OSError):  # Training then fails, and names the cause.
                changed = str(Path(sample).stat().st_mtime_ns)
        words, churn = parses.size(db)
        return Inputs(
            revision=predicate.revision,
            asked=changed,
            size=words,
            churn=churn,
            latest=parses.latest(db),
        )

    def warm_up(self) -> None:
        from workers.focus.events import method  # noqa: F401

    def train(self, db: Connection, job: EventJob) -> EventResult:
        from workers.focus.events.method import train

        return train(db, job)

    def update(self, db: Connection, job: EventJob) -> EventResult:
        from workers.focus.events.method import update

        return update(db, job)

    def rows(
        self,
        db: Connection,
        predicate: Predicate,
        least: float = 0,
        since: str | None = None,
        limit: int | None = None,
    ) -> Sequence[Event]:
        return events.ranked(db, predicate, least, since, limit)

    def quotes(
        self, db: Connection, rows: Sequence[Event], limit: int | None
    ) -> Mapping[int, Sequence[Quote]]:
        return {
            r.id: [Quote(r.document, r.title, r.url, r.page, r.sentence, r.pattern, r.word)]
            for r in rows
        }

    def explain(
        self, db: Connection, job: EventJob, words: Sequence[str], limit: int
    ) -> Explanation:
        return explanations.explain(db, job.predicate, " ".join(words), limit)

    def questions(self, db: Connection, predicate: Predicate, limit: int) -> Sequence[Question]:
        """The doubtful patterns with many matches."""
        judged = {as_pattern(text) for text, _ in claims.verdicts(db, predicate).values()}
        stored = events.patterns(db, predicate)
        asked = [one for one in stored if one.iteration != 0 and one.pattern not in judged]
        asked.sort(key=lambda p: -p.confidence * (1 - p.confidence) * math.log1p(p.matches))
        return [
            PatternQuestion(
                one.pattern,
                one.confidence,
                events.example(db, one),
                accepted=one.iteration is not None,
                matches=one.matches,
            )
            for one in asked[:limit]
        ]

    def identify(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> Named:
        if pattern := as_pattern(text := " ".join(words)):
            return Named(pattern, pattern)
        raise UsageError(
            f'{text!r} is not a pattern such as "Arg1 acquire ORG" or "Noun merger *".'
            " `review` lists an event's patterns, and `explain` gives the pattern of a row."
        )
