"""What classes and relations share: facts that have names, scores and sentences."""

import difflib
import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self, TypeVar

import msgspec
from msgspec.structs import replace

from storage.database import Connection
from storage.errors import KnowItAllError, UsageError
from storage.focus import answers, claims, facts, occurrences, traits
from storage.focus.facts import Finding, R
from storage.focus.predicates import Inputs, Predicate
from storage.focus.quotes import Quote
from storage.index import catalog
from storage.ingest import documents
from workers.focus.job import SMALL_CHARACTERS, Job, Spec, St, State
from workers.focus.kind import Explanation, Kind, Named, Progress, Question, Unknown, reason_lines
from workers.ingest.listfiles import read_rows
from workers.language.inflect import default_label
from workers.language.names import key
from workers.settings import Labels, Settings

if TYPE_CHECKING:
    from workers.focus.discriminators import Discriminator
    from workers.focus.teaching.stored import Teacher

Name = Annotated[str, msgspec.Meta(min_length=1)]
MAX_SEED_CHARACTERS = 300
_NAME_WORDS = 8  # at most, in a name whose quotes were forgotten
_QUOTES = 2  # with a question
_OPINIONS = 100  # So many further answers of a judge are worth a new training.
_NEAR = 0.8  # difflib's likeness, from which a name may be a typo for another


class FactSpec(Spec, frozen=True, kw_only=True):
    """Its labels default to its name in lower-case words."""

    labels: Labels = ()
    description: Annotated[str, msgspec.Meta(max_length=1000)] = ""  # for a judge
    seeds_file: str = ""  # read into `seeds` when it comes into focus

    def __post_init__(self) -> None:
        for label in self.labels:
            if not any(map(str.isalpha, label)) or not label.isprintable():
                raise ValueError(f"the label {label!r} must be words, on one line")

    def anchored(self, absolute: Callable[[str], str]) -> Self:
        return replace(self, seeds_file=absolute(self.seeds_file))

    def remembered(self) -> Self:
        return replace(self, seeds_file="")

    def labelled(self, name: str) -> Self:
        """With its labels tidied, or made from its name."""
        labels = tuple(dict.fromkeys(" ".join(label.split()) for label in self.labels))
        return replace(self, labels=labels or (default_label(name),))

    def listed_seeds(self, width: int) -> list[tuple[str, ...]]:
        return read_rows(Path(self.seeds_file), width) if self.seeds_file else []


Sp = TypeVar("Sp", bound=FactSpec)


def check_seeds(names: Iterable[str]) -> None:
    for name in names:
        if len(name) > MAX_SEED_CHARACTERS:
            raise UsageError(f"The seed {name[:60]!r}… has over {MAX_SEED_CHARACTERS} characters.")


class Sentences(msgspec.Struct, frozen=True):
    """A part of an explanation."""

    evidence: Sequence[Quote]


class FactKind(Kind[Sp, St, R]):
    """A kind whose results are found in the index, and stored as claims."""

    small = SMALL_CHARACTERS

    @abstractmethod
    def names(self, predicate: Predicate, words: Sequence[str]) -> Sequence[str]:
        """The one or two names in what a person typed."""

    @abstractmethod
    def discriminators(self, db: Connection, predicate: Predicate) -> Sequence["Discriminator"]:
        """The phrases that a network source could count for its facts."""

    def rivals(self, db: Connection, predicate: Predicate) -> Sequence[Predicate]:
        """The predicates whose facts may serve as its negative seeds."""
        return ()

    def asked(self, db: Connection, predicate: Predicate, settings: Settings) -> object:
        """What calls for a new training when it changes, besides spec, verdicts and text."""
        return None

    def inputs(self, db: Connection, predicate: Predicate, settings: Settings) -> Inputs:
        size = documents.size(db)
        asked = self.asked(db, predicate, settings), answers.heard(db, predicate) // _OPINIONS
        return Inputs(
            revision=predicate.revision,
            asked=msgspec.json.encode(asked).decode(),
            size=size.characters,
            churn=size.churn,
            latest=catalog.latest(db),
        )

    def install(self, db: Connection, predicate: Predicate) -> None:
        if not predicate.round:  # It may have been purged, and verdicts outlive that.
            self.settle(db, predicate)

    def settle(self, db: Connection, predicate: Predicate) -> list[tuple[str, float]]:
        claims.regroup(db, predicate)
        answered = any(answers.given(db, predicate))
        traits.set_taught(db, predicate, _teacher(db, predicate).shifts() if answered else ())
        return claims.settle(db, predicate)

    def rows(
        self,
        db: Connection,
        predicate: Predicate,
        least: float = 0,
        since: str | None = None,
        limit: int | None = None,
    ) -> Sequence[R]:
        return facts.ranked(db, predicate, self.row_type, least, since, limit)

    def quotes(
        self, db: Connection, rows: Sequence[R], limit: int | None
    ) -> Mapping[int, Sequence[Quote]]:
        return _quotes(db, [row.id for row in rows], limit)

    def evidence(self, db: Connection, rows: Sequence[R]) -> Iterator[Sequence[Quote]]:
        return (facts.support(db, row.id) for row in rows)

    def identify(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> Named:
        names = [" ".join(name.split()) for name in self.names(predicate, words)]
        if not all(names):
            raise UsageError("A name cannot be empty.")
        # "Monsters, Inc." is the title of that name if there is one, and else the firm Monsters.
        usual, title = (claims.joined(key(n, form) for n in names) for form in ("name", "title"))
        found = title != usual and facts.find(db, predicate, title)
        return Named(title if found else usual, claims.joined(names))

    def unknown(self, db: Connection, predicate: Predicate, named: Named) -> Unknown | None:
        return None if facts.find(db, predicate, named.key) else no_fact(db, predicate, named)

    def split_name(self, db: Connection, predicate: Predicate, words: Sequence[str]) -> str | None:
        def is_fact(run: Sequence[str]) -> bool:
            return facts.find(db, predicate, self.identify(db, predicate, run).key) is not None

        if self.width > 1 or len(words) < 2:
            return None
        for start, end in combinations(range(len(words) + 1), 2):
            run = words[start:end]
            if 1 < len(run) <= _NAME_WORDS and " " not in "".join(run) and is_fact(run):
                return " ".join(run)
        if " " in "".join(words) or all(is_fact([word]) for word in words):
            return None
        near = _near(db, predicate, self.identify(db, predicate, words))  # It may be misspelt too.
        return next((name for name in near if len(name.split()) == len(words)), None)

    def why_not(self, db: Connection, job: Job[Sp, St], named: Named) -> str:
        """What `explain` says of a name that is no fact."""
        return no_fact(db, job.predicate, named).message

    def explain(
        self, db: Connection, job: Job[Sp, St], words: Sequence[str], limit: int
    ) -> Explanation:
        named = self.identify(db, job.predicate, words)
        if (fact := facts.find(db, job.predicate, named.key)) is None:
            raise KnowItAllError(self.why_not(db, job, named))
        quotes = _quotes(db, [fact.id], limit)[fact.id]
        row = facts.row(db, self.row_type, fact.id)
        return Explanation([fact, row, Sentences(quotes)], _lines(fact, quotes))

    def questions(self, db: Connection, predicate: Predicate, limit: int) -> Sequence[Question]:
        teacher: Teacher = _teacher(db, predicate)
        # A method that gives no traits learns only from verdicts on the seeds that it chose.
        seeds: list[str] = [] if teacher.has_traits else _seeds(predicate)
        return _questions(db, predicate, [*seeds, *teacher.questions(limit)])[:limit]

    def questions_for(
        self, db: Connection, predicate: Predicate, limit: int, judge: str
    ) -> Sequence[Question]:
        return _questions(db, predicate, _teacher(db, predicate).questions(limit, judge))

    def questions_on(
        self, db: Connection, predicate: Predicate, keys: Iterable[str]
    ) -> Sequence[Question]:
        """One for each of these that is a fact without a verdict."""
        return _questions(db, predicate, keys)

    def audited(self, db: Connection, predicate: Predicate, size: int) -> Sequence[Question]:
        believed = facts.believed(db, predicate)
        drawn = random.sample(believed, min(size, len(believed)))
        return _questions(db, predicate, drawn, again=True)

    def progress(self, db: Connection, predicate: Predicate) -> Progress:
        return _teacher(db, predicate).progress()


def _teacher(db: Connection, predicate: Predicate) -> "Teacher":
    from workers.focus.teaching.stored import Teacher  # slow to import

    return Teacher(db, predicate)


def _seeds(predicate: Predicate) -> list[str]:
    return [claims.joined(map(key, claims.parts(seed))) for seed in State.of(predicate).seeds]


def _questions(
    db: Connection, predicate: Predicate, keys: Iterable[str], *, again: bool = False
) -> list[Question]:
    """One for each fact; only `again` for those that have a verdict."""
    found = filter(None, (facts.find(db, predicate, one) for one in keys))
    asked = {fact.id: fact for fact in found if again or not fact.verdict}
    quotes, seeds = _quotes(db, list(asked), _QUOTES), _seeds(predicate)
    return [
        Question(
            fact.name,
            fact.probability,
            "".join(quote.sentence for quote in quotes[fact.id][:1]),
            fact.key in seeds,
            fact.key,
            list(filter(None, [fact.subject, fact.object])),
            list({quote.sentence: quote for quote in quotes[fact.id]}.values()),
        )
        for fact in asked.values()
    ]


def _near(db: Connection, predicate: Predicate, named: Named) -> list[str]:
    known = {k: v for k, v in facts.keys(db, predicate).items() if k[0] == named.key[0]}
    known.pop(named.key, None)
    return [known[k] for k in difflib.get_close_matches(named.key, known, 3, _NEAR)]


def no_fact(db: Connection, predicate: Predicate, named: Named) -> Unknown:
    """That there is no such fact, with those that are spelled much like it."""
    near = _near(db, predicate, named)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    shown = claims.shown(named.spelling)
    return Unknown(f"{predicate.name} has no fact {shown!r}.{hint}", bool(near))


def _quotes(db: Connection, ids: Sequence[int], limit: int | None) -> dict[int, list[Quote]]:
    """The rules' matches for each fact, or else the sentences of its occurrences."""
    matched = {id_: facts.support(db, id_, limit) for id_ in ids}
    return matched | occurrences.quotes(db, [id_ for id_ in ids if not matched[id_]], limit)


def _lines(fact: Finding, quotes: Sequence[Quote]) -> list[str]:
    chance = fact.probability
    score = "not assessed yet" if chance is None else f"probability {chance:.3f}"
    lines = [f"{fact.predicate}: {fact.name}, {score}"]
    if fact.aliases:
        lines.append(f"Also written: {', '.join(fact.aliases)}")
    if fact.verdict:
        lines.append(f"A person {fact.verdict} it, which overrides the evidence.")
    if fact.reasons:
        lines += [*reason_lines(fact.reasons), f"  {fact.log_odds:+6.2f}  in all"]
    lines += ["", f"Sentences ({fact.mentions:,} mention{'s' * (fact.mentions != 1)}):"]
    for quote in quotes:
        page = f", page {quote.page}" if quote.page else ""
        lines += [f"  {quote.sentence}", f"    {quote.rule}; {quote.url or quote.document}{page}"]
    return lines
