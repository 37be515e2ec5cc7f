"""One relation in one database: its members, rules and seeds, and what the texts say of them."""

from collections.abc import Collection, Iterable, Sequence

from storage.database import Connection
from storage.focus import claims, predicates
from storage.index.search import Index
from workers.focus.classes.combined.vectors import Vectors
from workers.focus.classes.spec import ClassSpec
from workers.focus.relations import signals
from workers.focus.relations.candidates import Candidates
from workers.focus.relations.generic import generic_rules
from workers.focus.relations.meaning import Meaning
from workers.focus.relations.members import OBJECT, ROLES, SUBJECT, Members
from workers.focus.relations.reading import Reader, Statement
from workers.focus.relations.scoring import Observed
from workers.focus.relations.search import Search
from workers.focus.relations.spec import RelationSpec

SAMPLE = 25_000  # sentences that are read whatever their words


class Surveyor:
    """Reads statements and gives them their signals. It needs no fit."""

    def __init__(self, db: Connection, spec: RelationSpec, vectors: Vectors | None) -> None:
        self.spec, self.index = spec, Index(db)
        self.classes = [predicates.named(db, name) for name in (spec.subject, spec.object)]
        self.unordered = spec.symmetric and spec.one_class
        given = [[pair[role] for pair in spec.pairs()] for role in ROLES]
        if spec.one_class:
            self.members = [Members(db, self.classes[SUBJECT], given[SUBJECT] + given[OBJECT])] * 2
        else:
            self.members = [Members(db, self.classes[role], given[role]) for role in ROLES]
        labels = [ClassSpec.of(each).labels for each in self.classes]
        self.rules = generic_rules(spec, self._attested)
        foreign = [rule for one in spec.others(db) for rule in generic_rules(one, self._attested)]
        self._reader = Reader(self.members, labels, self.rules, foreign, spec.symmetric)
        heads = [own[0] for own in labels]
        self._meaning = Meaning(vectors, spec.links(), heads) if vectors else None

    def _attested(self, words: Sequence[str]) -> list[str]:
        return [word for word, n in zip(words, self.index.counts(words), strict=True) if n]

    def key(self, names: Sequence[str]) -> str:
        """The key of the pair that two spellings name."""
        keys = [self.members[role].guess(names[role]).key for role in ROLES]
        return claims.joined(sorted(keys) if self.unordered else keys)

    def search(self, only: Collection[int] | None = None) -> Search:
        """The sentences to read, in all texts or in some."""
        return Search(self.index, self.members, only)

    def read(self, search: Search, words: Collection[str] = ()) -> list[Statement]:
        """What is stated in the sample, and wherever a label's word or one of these stands."""
        sentences = search.read(SAMPLE, self._reader.cues, words)
        return [one for spotted in sentences for one in self._reader.statements(spotted)]

    def candidates(self, statements: Iterable[Statement]) -> Candidates:
        return Candidates(self.index, statements, self.unordered)

    def observe(self, found: Candidates, usual: Sequence[Sequence[float]]) -> Observed:
        """The signals of some rows. `usual` is each role's `signals.usual_ways`."""
        return Observed(
            found,
            signals.wording(found, self._reader.cues, self.spec.links()),
            signals.nearness(found, self._meaning) if self._meaning else {},
            [signals.naming(found, role, usual[role]) for role in ROLES],
        )
