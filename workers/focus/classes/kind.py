"""Classes as a kind of focus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from storage.database import Connection
from storage.errors import KnowItAllError, UsageError
from storage.focus import facts, occurrences, predicates, rules
from storage.focus.facts import Fact
from storage.focus.occurrences import Occurrence
from storage.focus.predicates import Predicate
from storage.index import catalog
from workers.focus.classes import provision
from workers.focus.classes.spec import ClassJob, ClassResult, ClassSpec, ClassState
from workers.focus.facts import FactKind, check_seeds
from workers.focus.kind import Named, Prepare
from workers.language.rules import instantiate
from workers.settings import Method, Settings

if TYPE_CHECKING:
    from workers.focus.discriminators import Discriminator
    from workers.runtime.core import Runtime


class Classes(FactKind[ClassSpec, ClassState, Fact]):
    name, table = "class", "classes"
    spec_type, state_type, row_type = ClassSpec, ClassState, Fact
    columns = ("probability", "mentions", "instance", "aliases")
    methods = get_args(Method)

    def complete(self, name: str, spec: ClassSpec, settings: Settings) -> ClassSpec:
        check_seeds(spec.seeds)
        seeds = (*spec.seeds, *(seed for (seed,) in spec.listed_seeds(self.width)))
        patterns = tuple(dict.fromkeys((*settings.patterns, *spec.patterns)))
        return replace(spec.labelled(name), seeds=seeds, patterns=patterns)

    def install(self, db: Connection, predicate: Predicate) -> None:
        super().install(db, predicate)
        spec = ClassSpec.of(predicate)
        try:
            generic = instantiate(spec.labels, spec.patterns)
        except ValueError as error:
            raise UsageError(f"classes.{predicate.name}: {error}") from error
        stored = [rules.StoredRule(rule.text, rule.query or None) for rule in generic]
        rules.replace(db, predicate.id, stored, learned=False)

    def asked(self, db: Connection, predicate: Predicate, settings: Settings) -> object:
        found = provision.recorded(catalog.folder(db))
        return settings.assessor, found and found.files and found.files.stamp

    def preparer(self, rt: "Runtime") -> Prepare:
        return provision.Provider(rt).round

    def checks(self, settings: Settings) -> Mapping[str, Callable[[], str]]:
        def encoder() -> str:
            found = provision.obtain(settings.encoder.model, download=False)
            if found.files:
                return found.files.weights
            if found.problem == provision.NO_RUNTIME:
                raise KnowItAllError(found.problem)
            if settings.encoder.download and not Path(settings.encoder.model).is_absolute():
                return f"{settings.encoder.model} will be fetched at the first start"
            raise KnowItAllError(f"{found.problem}. Run `setup`, or mend [encoder].")

        return {"encoder": encoder} if settings.assessor.method == "combined" else {}

    def warm_up(self) -> None:
        from workers.focus.classes.combined import method  # noqa: F401

    def train(self, db: Connection, job: ClassJob) -> ClassResult:
        if job.settings.assessor.method == "combined":
            from workers.focus.classes.combined.method import train
        else:
            from workers.focus.classes.paper.method import train
        return train(db, job)

    def update(self, db: Connection, job: ClassJob) -> ClassResult:
        if job.settings.assessor.method != "combined":  # The paper's methods keep no model.
            return self.train(db, job)
        from workers.focus.classes.combined.method import update

        return update(db, job)

    def why_not(self, db: Connection, job: ClassJob, named: Named) -> str:
        if job.settings.assessor.method != "combined":
            return super().why_not(db, job, named)
        from workers.focus.classes.combined.method import why_not

        return why_not(db, job, named)

    def discriminators(self, db: Connection, predicate: Predicate) -> Sequence["Discriminator"]:
        """The generic ones. Learned contexts would repeat the local mistakes."""
        from workers.focus.discriminators import generic

        spec = ClassSpec.of(predicate)
        return generic(spec.labels, spec.patterns)

    def rivals(self, db: Connection, predicate: Predicate) -> Sequence[Predicate]:
        return [predicates.named(db, name) for name in facts.related_classes(db, predicate)]

    def names(self, predicate: Predicate, words: Sequence[str]) -> Sequence[str]:
        return [" ".join(words)]

    def classes(self, predicate: Predicate) -> Sequence[str]:
        return [predicate.name]

    def spellings(self, rows: Sequence[Fact]) -> Iterator[tuple[str, str]]:
        return ((row.instance, one) for row in rows for one in (row.instance, *row.aliases))

    def occurrences(
        self, db: Connection, predicate: Predicate, least: float
    ) -> Iterator[Occurrence]:
        return occurrences.of(db, predicate, least)
