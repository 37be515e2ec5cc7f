"""An event as the user gives it."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import msgspec

from workers.focus.events import examples
from workers.focus.job import Job, Result, Spec, State

Ranking = Literal["anchored", "filtered", "product", "document", "similarity"]
MAX_SEEDS = 200
MAX_SEED_LENGTH = 500


class EventSpec(Spec, frozen=True, kw_only=True):
    """An `[events.NAME]` table: one kind of event, and how its patterns are learned."""

    # Patterns ("Arg1 kill PERSON") or example sentences, which may name columns.
    seeds: tuple[str, ...] = ()
    ranking: Ranking = "anchored"
    # The automatic stop: no pattern less likely than this is worth going on for.
    min_confidence: Annotated[float, msgspec.Meta(ge=0.01, le=1)] = 0.3
    # A fixed number of iterations, instead of the automatic stop.
    iterations: Annotated[int, msgspec.Meta(ge=0, le=1000)] | None = None
    # A labelled JSON Lines file: learning stops where F1 on it peaks.
    sample: str = ""
    # What labelled files call this event (default: its name).
    gold_types: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < len(self.seeds) <= MAX_SEEDS:
            raise ValueError(
                f"an event needs 1 to {MAX_SEEDS} seeds: patterns such as"
                ' "Arg1 acquire ORG", or example sentences'
            )
        for seed in self.seeds:
            if len(seed.split()) < 2 or len(seed) > MAX_SEED_LENGTH:
                raise ValueError(
                    f"the seed {seed[:60]!r} is neither a pattern (role, word, argument type)"
                    f" nor a sentence of at most {MAX_SEED_LENGTH} characters"
                )
        if self.sample and self.iterations is not None:
            raise ValueError("`sample` and `iterations` both say when to stop: keep one")
        stops = self.sample or self.iterations is not None
        if self.columns and (stops or self.ranking != "anchored"):
            raise ValueError(
                "`ranking`, `iterations` and `sample` are for patterns, not for columns"
            )

    @property
    def columns(self) -> dict[str, str]:
        """The columns that its seeds name, each with the class that it is held to, if any."""
        return examples.columns(self.seeds)

    @property
    def stops_by_confidence(self) -> bool:
        """Whether `min_confidence` alone decides which rows there are."""
        return self.ranking == "anchored" and not self.sample and self.iterations is None

    def anchored(self, absolute: Callable[[str], str]) -> Self:
        return msgspec.structs.replace(self, sample=absolute(self.sample))


EventJob = Job[EventSpec, State]
EventResult = Result[State]
