"""Relations as a kind of focus."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from storage.database import Connection
from storage.errors import UsageError
from storage.focus import predicates, rules
from storage.focus.facts import Pair
from storage.focus.predicates import Predicate
from workers.focus.facts import FactKind, check_seeds
from workers.focus.relations.spec import RelationJob, RelationResult, RelationSpec, RelationState
from workers.language.names import key
from workers.settings import Settings

if TYPE_CHECKING:
    from workers.focus.discriminators import Discriminator

_COUNTED_RULES = 50


class Relations(FactKind[RelationSpec, RelationState, Pair]):
    name, table = "relation", "relations"
    spec_type, state_type, row_type = RelationSpec, RelationState, Pair
    columns = ("probability", "mentions", "subject", "object")
    width = 2

    def seed(self, typed: str) -> Sequence[str]:
        """A pair, or else an example sentence."""
        names = typed.split(" / ")
        return names if len(names) == self.width and not re.search(r"\[.*:", typed) else typed

    def complete(self, name: str, spec: RelationSpec, settings: Settings) -> RelationSpec:
        check_seeds(chain(*spec.pairs()))
        spec.examples()  # Their faults show now.
        return replace(spec.labelled(name), seeds=(*spec.seeds, *spec.listed_seeds(self.width)))

    def classes(self, predicate: Predicate) -> Sequence[str]:
        spec = RelationSpec.of(predicate)
        return spec.subject, spec.object

    def needs(self, predicate: Predicate) -> Sequence[str]:
        return self.classes(predicate)

    def asked(self, db: Connection, predicate: Predicate, settings: Settings) -> object:
        """Every class competes for names, and other relations for statements."""
        rounds = sorted((one.name, one.round) for one in predicates.running(db, "class"))
        return rounds, sorted(spec.links() for spec in RelationSpec.of(predicate).others(db))

    def warm_up(self) -> None:
        from workers.focus.relations import method  # noqa: F401

    def train(self, db: Connection, job: RelationJob) -> RelationResult:
        from workers.focus.relations.method import train

        return train(db, job)

    def update(self, db: Connection, job: RelationJob) -> RelationResult:
        from workers.focus.relations.method import update

        return update(db, job)

    def discriminators(self, db: Connection, predicate: Predicate) -> Sequence["Discriminator"]:
        """Those that its best rules spell out."""
        from workers.focus.discriminators import from_rule

        label = RelationSpec.of(predicate).labels[0]
        stored = rules.of(db, predicate.id, learned=True)
        best = sorted(stored, key=lambda rule: not (rule.query or rule.weight))[:_COUNTED_RULES]
        return list(filter(None, (from_rule(rule.text, label, self.width) for rule in best)))

    def names(self, predicate: Predicate, words: Sequence[str]) -> Sequence[str]:
        names = words if len(words) > 1 else words[0].split(" / ")
        if len(names) != self.width:
            raise UsageError(f'{predicate.name} is a relation: give a pair, as "Paris / France".')
        spec = RelationSpec.of(predicate)
        return sorted(names, key=key) if spec.symmetric and spec.one_class else names
