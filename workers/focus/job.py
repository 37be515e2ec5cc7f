"""What the assessor asks of a method, and what it gets back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import msgspec

from storage.focus.claims import Evidence, Score
from storage.focus.events import Pattern, Trigger
from storage.focus.places import Occurrences
from storage.focus.predicates import Predicate
from storage.focus.rules import StoredRule
from workers.settings import Settings, Table

GROWTH = 0.1  # A model is trained again once this share of the text has changed.
SMALL_CHARACTERS = 5_000_000  # Below this, training is so quick that every change is worth it.


class Spec(Table, frozen=True, kw_only=True):
    """What the user asked for: one focus's table in the configuration."""

    @classmethod
    def of(cls, predicate: Predicate) -> Self:
        return msgspec.json.decode(predicate.spec, type=cls)

    def anchored(self, absolute: Callable[[str], str]) -> Self:
        """With the paths in it made absolute."""
        return self

    def remembered(self) -> Self:
        """As it stands in for a configuration that no longer lists it."""
        return self


class State(msgspec.Struct, frozen=True, kw_only=True):
    """What a method learned, for users and for its own next job. Every field needs a default."""

    note: str = ""  # what `status` should tell the user, such as that there is too little text
    seeds: Sequence[str] = ()  # the spellings that training started from
    discriminators: Sequence[str] = ()

    @classmethod
    def of(cls, predicate: Predicate) -> Self:
        return msgspec.json.decode(predicate.state, type=cls)


Sp = TypeVar("Sp", bound=Spec)
St = TypeVar("St", bound=State)


@dataclass(frozen=True)
class Job(Generic[Sp, St]):
    """Assess one focus. A job only reads the database, and sees one snapshot of it."""

    predicate: Predicate
    spec: Sp
    state: St
    settings: Settings
    publish: bool = False  # The result will be stored, so a model may be kept for later jobs.

    @property
    def after(self) -> int:
        """The id of the newest segment, or parse, that the stored results have seen."""
        return self.predicate.seen.latest if self.predicate.seen else 0


@dataclass(frozen=True)
class Result(Generic[St]):
    """What a job found. A trained result replaces the last one; any other adds to it."""

    state: St
    scores: Sequence[Score] = ()
    evidence: Sequence[Evidence] = ()  # beyond what a class's generic rules found
    rules: Sequence[StoredRule] = ()  # every rule that `evidence` names
    occurrences: Occurrences | None = None
    triggers: Sequence[Trigger] = ()  # an event's new and changed rows,
    gone: Sequence[int] = ()  # the ids of those that it has lost,
    patterns: Sequence[Pattern] | None = None  # and, after training, its patterns
    seed_notes: Sequence[str] = ()  # for the log
    trained: bool = True
