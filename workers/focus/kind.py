"""What every kind of focus can do. The assessor and the commands know nothing else of it.

Commands import every kind, so a kind imports its method only inside the functions that run it.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from storage.database import Connection
from storage.errors import UsageError
from storage.focus.events import Merged
from storage.focus.facts import Weight
from storage.focus.occurrences import Occurrence
from storage.focus.predicates import Inputs, Predicate
from storage.focus.quotes import Quote
from workers.focus.job import Job, Result, Sp, St
from workers.settings import Settings

if TYPE_CHECKING:
    from workers.runtime.core import Runtime


class Row(Protocol):
    """A struct with the columns of a kind's public view, which also has these."""

    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def remarks(self) -> list[str]: ...
    @property
    def probability(self) -> float | None: ...
    @property
    def mentions(self) -> int: ...
    @property
    def believed_at(self) -> str | None: ...


R = TypeVar("R", bound=Row)
# Makes some more text ready for these predicates, and returns whether more is to come.
Prepare = Callable[[Sequence[Predicate]], Awaitable[bool]]


class Explanation(NamedTuple):
    """Why a result has its probability."""

    parts: Sequence[msgspec.Struct]  # Their fields together are the object that scripts get.
    lines: Sequence[str]  # the same for a person


def reason_lines(reasons: Sequence[Weight]) -> list[str]:
    """The part of an explanation that adds up."""
    heading = "Evidence, in log-odds (+2.2 is 0.9, 0 is even, -2.2 is 0.1):"
    return ["", heading, *(f"  {reason.weight:+6.2f}  {reason.text}" for reason in reasons)]


class Question(msgspec.Struct, frozen=True):
    """What `review` asks about. `instance` is as `accept` and `reject` take it."""

    instance: str
    probability: float | None
    sentence: str
    seed: bool = False
    key: str = ""  # under which a fact is stored
    names: Sequence[str] = ()  # a fact's one or two
    quotes: Sequence[Quote] = ()  # one or two, each with the name as its sentence spells it


class Progress(msgspec.Struct, frozen=True):
    """What answers have achieved. Results are likely from a probability of 0.5."""

    answers: int
    likely: int
    precision: float | None  # of the likely results, as their probabilities estimate it
    recall: float | None  # likewise, among all that was found at any probability
    recent: int  # So many of the last answers
    gained: Sequence[str]  # made these likely, the most frequent first,
    lost: Sequence[str]  # and these unlikely.
    enough: bool  # whether more answers would add little


class Named(NamedTuple):
    """What a person typed for a result, as a verdict stores it."""

    key: str
    spelling: str


class Unknown(NamedTuple):
    """A message that there is no such result, and whether some are spelled much like it."""

    message: str
    near: bool


class Kind(ABC, Generic[Sp, St, R]):
    """Classes, relations or events. A kind has no state of its own."""

    name: ClassVar[str]  # in the database and in output
    table: ClassVar[str]  # in the configuration
    spec_type: type[Sp]
    state_type: type[St]
    row_type: type[R]
    columns: ClassVar[Sequence[str]]  # the attributes of a row that `facts` prints
    width: ClassVar[int] = 1  # how many names a person gives for one result
    methods: ClassVar[Sequence[str]] = ()  # those that `evaluate` can compare
    small: ClassVar[int]  # Below this size of its inputs, every change is worth a training.

    # Coming into focus.

    def seed(self, typed: str) -> str | Sequence[str]:
        """A seed from the command line, as the configuration would have it."""
        return typed

    @abstractmethod
    def complete(self, name: str, spec: Sp, settings: Settings) -> Sp:
        """A spec as it is stored: checked, and with its defaults filled in."""

    def install(self, db: Connection, predicate: Predicate) -> None:
        """Store what follows from a spec. It is called again at every start."""
        return

    def checks(self, settings: Settings) -> Mapping[str, Callable[[], str]]:
        """For `doctor`, by name: each says what it found, or raises what to fix."""
        return {}

    def needs(self, predicate: Predicate) -> Sequence[str]:
        """The classes that must be in focus, and assessed before it."""
        return ()

    # Being assessed.

    def preparer(self, rt: "Runtime") -> Prepare | None:
        """What its method needs done to indexed text first, if anything."""
        return None

    @abstractmethod
    def inputs(self, db: Connection, predicate: Predicate, settings: Settings) -> Inputs:
        """What its results would depend on, if it were assessed now."""

    def job(self, predicate: Predicate, settings: Settings, publish: bool = False) -> Job[Sp, St]:
        spec, state = self.spec_type.of(predicate), self.state_type.of(predicate)
        return Job(predicate, spec, state, settings, publish)

    @abstractmethod
    def warm_up(self) -> None:
        """Import its method, which is slow, before a job needs it."""

    @abstractmethod
    def train(self, db: Connection, job: Job[Sp, St]) -> Result[St]:
        """Learn from all the text, and judge all of it."""

    @abstractmethod
    def update(self, db: Connection, job: Job[Sp, St]) -> Result[St]:
        """Judge the text after `job.after` by what was learned, or else train."""

    def settle(self, db: Connection, predicate: Predicate) -> list[tuple[str, float]]:
        """Apply all answers to the stored scores. Returns the results that are newly believed."""
        return []

    # Being read and judged.

    @abstractmethod
    def rows(
        self,
        db: Connection,
        predicate: Predicate,
        least: float = 0,
        since: str | None = None,
        limit: int | None = None,
    ) -> Sequence[R]:
        """Its results, most probable first."""

    def named_columns(self, predicate: Predicate) -> Sequence[str]:
        """The columns that the user named, in their order."""
        return ()

    def cells(self, row: R) -> Mapping[str, str]:
        """A row's text in each named column that it fills."""
        return {}

    def merged(self, db: Connection, predicate: Predicate, least: float) -> Sequence[Merged]:
        """One row for all the reports of each event."""
        raise UsageError(f"Only an event has reports to merge, and {predicate.name} is none.")

    @abstractmethod
    def quotes(
        self, db: Connection, rows: Sequence[R], limit: int | None
    ) -> Mapping[int, Sequence[Quote]]:
        """Sentences to show for rows, by their ids."""

    def evidence(self, db: Connection, rows: Sequence[R]) -> Iterator[Sequence[Quote]] | None:
        """All the rules' matches for each row. None if a row holds its sentence itself."""
        return None

    def spellings(self, rows: Sequence[R]) -> Iterator[tuple[str, str]]:
        """The name of each row with each way to write it, for finding them in other text."""
        raise UsageError("spaCy patterns hold the names of a class alone. Use --format jsonl.")

    def occurrences(
        self, db: Connection, predicate: Predicate, least: float
    ) -> Iterator[Occurrence]:
        """Every place where one of its results is named."""
        raise UsageError(f"Only a class has occurrences, and {predicate.name} is none.")

    @abstractmethod
    def explain(
        self, db: Connection, job: Job[Sp, St], words: Sequence[str], limit: int
    ) -> Explanation:
        """Account for the result that a person named, with up to `limit` sentences; 0 for all."""

    @abstractmethod
    def questions(self, db: Connection, predicate: Predicate, limit: int) -> Sequence[Question]:
        """The results whose verdicts would teach most."""

    def questions_for(
        self, db: Connection, predicate: Predicate, limit: int, judge: str
    ) -> Sequence[Question]:
        """The same for a judge's source, with some easy ones that show how reliable it is."""
        return ()

    def audited(self, db: Connection, predicate: Predicate, size: int) -> Sequence[Question]:
        """A random sample of its believed results."""
        raise UsageError(
            f"Only a class or a relation can be audited, and {predicate.name} is none."
        )

    def progress(self, db: Connection, predicate: Predicate) -> Progress | None:
        """What answers have achieved, if it can tell."""
        return None

    @abstractmethod
    def identify(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> Named:
        """The result that a person means."""

    def unknown(self, db: Connection, predicate: Predicate, named: Named) -> Unknown | None:
        """What to tell a person whose verdict is on something that was never found."""
        return None

    def split_name(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> str | None:
        """A result whose name several arguments spell together, as if its quotes were forgotten."""
        return None

    def classes(self, predicate: Predicate) -> Sequence[str]:
        """The class of each name in a result. With none, no list of names is an answer key."""
        return ()
