"""A relation as the user gives it, and what its method keeps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import msgspec

from storage.database import Connection
from storage.focus import predicates
from workers.focus.facts import FactSpec, Name
from workers.focus.job import Job, Result, State

if TYPE_CHECKING:
    from workers.focus.relations.examples import Example


class RelationSpec(FactSpec, frozen=True, kw_only=True):
    """A `[relations.NAME]` table: a relation between instances of two classes."""

    subject: str
    object: str
    # Pairs, and example sentences. msgspec 0.23 crashes on a tuple in a union with a `Name`.
    seeds: tuple[tuple[Name, Name] | str, ...] = ()
    symmetric: bool = False

    @property
    def classes(self) -> tuple[str, str]:
        return self.subject.casefold(), self.object.casefold()

    @property
    def one_class(self) -> bool:
        return len(set(self.classes)) == 1

    def others(self, db: Connection) -> list[Self]:
        """The other relations in focus from the same class to the same class."""
        specs = map(self.of, predicates.running(db, "relation"))
        return [spec for spec in specs if spec != self and spec.classes == self.classes]

    def pairs(self) -> list[tuple[str, str]]:
        """The seeds that are pairs."""
        return [seed for seed in self.seeds if not isinstance(seed, str)]

    def examples(self) -> list["Example"]:
        """The seeds that are sentences."""
        from workers.focus.relations.examples import parse  # slow to import

        sentences = (seed for seed in self.seeds if isinstance(seed, str))
        return [parse(sentence, (self.subject, self.object)) for sentence in sentences]

    def links(self) -> list[str]:
        """The labels, with what the examples come to."""
        return [*self.labels, *(example.label or example.cue for example in self.examples())]


class Learned(msgspec.Struct, frozen=True):
    """What recaptures have shown."""

    wordings: dict[str, float] = {}  # the log-odds that each adds
    rules: dict[str, float] = {}  # the precision of each
    rates: Sequence[float] = ()  # of recapture, by how often a pair meets
    unruled: float = 0  # the log-odds that it adds to fit no generic rule


class RelationState(State, frozen=True, kw_only=True):
    """What is needed to score new documents."""

    learned: Learned = msgspec.field(default_factory=Learned)
    usual: Sequence[Sequence[float]] = ()  # for each role, how its names are written
    agreement: Sequence[float] = ()  # for each role, how often a name has only one partner
    last_text: int = 0  # the id up to which texts have been read


RelationJob = Job[RelationSpec, RelationState]
RelationResult = Result[RelationState]
