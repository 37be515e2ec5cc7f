"""Events as a kind of focus. A row is one report, and verdicts are on rows or on patterns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from storage.database import Connection
from storage.errors import UsageError
from storage.focus import events, parses, predicates, tables
from storage.focus.events import Event, Merged
from storage.focus.predicates import Inputs, Predicate
from storage.focus.quotes import Quote
from storage.index import catalog
from storage.ingest import documents
from workers.focus.classes import provision
from workers.focus.events import explanations, resources
from workers.focus.events.notation import ROW_ID, as_pattern
from workers.focus.events.spec import EventJob, EventResult, EventSpec
from workers.focus.job import SMALL_CHARACTERS, State
from workers.focus.kind import Explanation, Kind, Named, Prepare, Question, Unknown
from workers.settings import Settings

if TYPE_CHECKING:
    from workers.runtime.core import Runtime


class PatternQuestion(Question, frozen=True, kw_only=True):
    accepted: bool
    matches: int


class Events(Kind[EventSpec, State, Event]):
    name, table = "event", "events"
    spec_type, state_type, row_type = EventSpec, State, Event
    columns = ("id", "probability", "status", "word", "participants", "document")
    small = 200_000  # parsed words

    def complete(self, name: str, spec: EventSpec, settings: Settings) -> EventSpec:
        resources.check(settings.parser)
        return spec

    def install(self, db: Connection, predicate: Predicate) -> None:
        tables.set_view(db, predicate, self.named_columns(predicate))

    def needs(self, predicate: Predicate) -> Sequence[str]:
        return list(filter(None, EventSpec.of(predicate).columns.values()))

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
        (words, churn), corpus = parses.size(db), documents.size(db)
        encoder = provision.recorded(catalog.folder(db))
        asked = (
            changed,
            encoder and encoder.files and encoder.files.stamp,
            [predicates.named(db, name).seen for name in self.needs(predicate)],
            corpus.characters < SMALL_CHARACTERS and corpus.churn,  # Unparsed text counts too.
        )
        return Inputs(
            revision=predicate.revision,
            asked=repr(asked),
            size=words,
            churn=churn,
            latest=parses.latest(db),
        )

    def warm_up(self) -> None:
        from workers.focus.events import method  # noqa: F401

    def train(self, db: Connection, job: EventJob) -> EventResult:
        if job.spec.columns:
            from workers.focus.events.tables.method import train
        else:
            from workers.focus.events.method import train
        return train(db, job)

    def update(self, db: Connection, job: EventJob) -> EventResult:
        if job.spec.columns:  # A table keeps no model, since its rows teach one another.
            return self.train(db, job)
        from workers.focus.events.method import update

        return update(db, job)

    def settle(self, db: Connection, predicate: Predicate) -> list[tuple[str, float]]:
        from workers.focus.events.answers import settle

        settle(db, predicate)
        return []

    def rows(
        self,
        db: Connection,
        predicate: Predicate,
        least: float = 0,
        since: str | None = None,
        limit: int | None = None,
    ) -> Sequence[Event]:
        return events.ranked(db, predicate, least, since, limit)

    def named_columns(self, predicate: Predicate) -> Sequence[str]:
        return list(EventSpec.of(predicate).columns)

    def cells(self, row: Event) -> Mapping[str, str]:
        return row.cells

    def merged(self, db: Connection, predicate: Predicate, least: float) -> Sequence[Merged]:
        return events.merged(db, predicate, least)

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
        from workers.focus.events.answers import Judged

        return [
            PatternQuestion(
                one.pattern,
                confidence,
                events.example(db, one),
                accepted=one.iteration is not None,
                matches=one.matches,
            )
            for one, confidence in Judged(db, predicate).questions(limit)
        ]

    def identify(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> Named:
        text = " ".join(words).strip()
        if key := str(int(text)) if ROW_ID.fullmatch(text) else as_pattern(text):
            return Named(key, key)
        raise UsageError(
            f'{text!r} is neither the id of a row nor a pattern such as "Arg1 acquire ORG" or'
            ' "Noun merger *". `facts` lists an event\'s rows, and `review` its patterns.'
        )

    def unknown(self, db: Connection, predicate: Predicate, named: Named) -> Unknown | None:
        if ROW_ID.fullmatch(named.key) and not events.judgement(db, predicate, int(named.key)):
            return Unknown(f"{predicate.name} has no row {named.key}.", near=True)
        return None
