"""Bringing the database's focus and sources in line with the configuration and the arguments."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from daemon.config import Config, Wanted
from storage.database import Connection
from storage.errors import UsageError
from storage.focus import claims, predicates
from storage.ingest import moves, sources
from workers.focus import kinds
from workers.focus.job import Spec
from workers.focus.kinds import KINDS, AnyKind
from workers.ingest.settings import Corpus
from workers.settings import Settings, SourceSpec
from workers.web.judge.spec import JudgeSpec
from workers.web.sources import spec_of

SAMPLE = "sample"
CLASSES = KINDS["class"]  # what a bare name stands for


def add_focus(db: Connection, wanted: Wanted, settings: Settings, origin: str) -> None:
    """Bring a class, relation or event into focus, with its defaults filled in."""
    name, kind, spec = wanted
    if not re.fullmatch(r"[\w .'&+#/-]{1,100}", name) or not any(map(str.isalpha, name)):
        raise UsageError(f"{name!r} cannot be a name: use up to 100 letters, digits and spaces.")
    predicate = predicates.put(db, name, kind.name, kind.complete(name, spec, settings), origin)
    try:
        kind.spec_type.of(predicate)
    except msgspec.ValidationError as error:  # Its defaults are held to the same limits.
        raise UsageError(f"{kind.table}.{name}: {error}") from error
    kind.install(db, predicate)


def remembered(db: Connection, name: str, kind: AnyKind) -> Spec | None:
    """The stored spec of that name, if it is of that kind."""
    old = predicates.find(db, name)
    return kind.spec_type.of(old).remembered() if old and old.kind == kind.name else None


def known(db: Connection, name: str, kind: AnyKind, config: Config) -> Spec | None:
    """The spec that a name stands for: the user's file's, the remembered or the packaged one."""
    wanted, old = config.wanted(name), remembered(db, name, kind)
    configured = wanted.spec if wanted and wanted.kind is kind else None
    return (configured or old) if config.path else (old or configured)


def _bare(name: str, spec: Spec | None) -> Wanted:
    return Wanted(name, CLASSES, spec or CLASSES.spec_type())


def add_needs(db: Connection, config: Config) -> None:
    """Keep the classes in focus that others need."""
    for predicate in (one for one in predicates.everything(db) if one.active):
        for name in kinds.of(predicate).needs(predicate):
            old = predicates.find(db, name)
            if not (old and old.active and kinds.of(old) is CLASSES):
                wanted = _bare(name, known(db, name, CLASSES, config))
                add_focus(db, wanted, config.settings, predicate.origin)


def _plan_focus(db: Connection, config: Config, classes: Sequence[str]) -> None:
    settings, before = config.settings, predicates.everything(db)
    names = [one.name.casefold() for one in config.focus]
    for name in sorted({name for name in names if names.count(name) > 1}):
        raise UsageError(f"The configuration uses the name {name!r} twice.")
    own_classes = not classes and (config.path or not before)
    wanted = [one for one in config.focus if own_classes or one.kind is not CLASSES]
    if config.path or classes:
        for old in before:
            if old.origin == "config":
                predicates.drop(db, old)
    commanded = {p.name.casefold() for p in before if p.origin == "command" and p.active}
    for one in wanted:
        add_focus(db, one, settings, "command" if one.name.casefold() in commanded else "config")
    for name in classes:
        add_focus(db, _bare(name, known(db, name, CLASSES, config)), settings, "command")
    add_needs(db, config)
    given = {name.casefold() for name in (*(one.name for one in wanted), *classes)}
    for predicate in predicates.everything(db):  # An upgrade may have changed built-in patterns.
        if predicate.name.casefold() not in given:
            kinds.of(predicate).install(db, predicate)


def drop_source(db: Connection, name: str, *, purge: bool) -> None:
    """Stop using a source. With `purge`, delete its documents and take back all that it said."""
    sources.drop(db, name, purge=purge)
    if purge:
        claims.forget_source(db, name)
        for predicate in predicates.everything(db) if name.startswith("judge:") else ():
            kinds.of(predicate).settle(db, predicate)


def follow_move(db: Connection, config: Config, corpora: Sequence[str] = ()) -> None:
    """Have the remembered corpora follow a project that was moved or copied."""
    moves.follow(db, {*corpora, *(one.path for one in config.sources if isinstance(one, Corpus))})


def _plan_sources(db: Connection, config: Config, corpora: Sequence[str]) -> None:
    follow_move(db, config, corpora)
    configured = {source.identity: source for source in config.sources}
    if len(configured) < len(config.sources):
        raise UsageError("The configuration lists one source twice.")
    before = {source.name: source for source in sources.everything(db)}
    for old in before.values():
        if old.kind == "judge" or (old.origin == "config" and (config.path or corpora)):
            sources.drop(db, old.name)
    # A judge gives no documents, so no corpus stands in for it. It is used only while it is listed.
    judges = [source for source in config.sources if isinstance(source, JudgeSpec)]
    for judge in judges:
        sources.put(db, judge.identity, judge, "config")
    given: list[SourceSpec] = [Corpus(path=path) for path in corpora]
    for source in given or [one for one in config.sources if one not in judges]:
        name, stored = source.identity, before.get(source.identity)
        if isinstance(source, Corpus) and not stored and not Path(source.path).exists():
            raise UsageError(f"The corpus {source.path} does not exist.")
        commanded = given or (stored and stored.active and stored.origin == "command")
        spec = configured.get(name) or (spec_of(stored) if stored else source)
        sources.put(db, name, spec, "command" if commanded else "config")
    if any(one.name != SAMPLE and one.kind != "judge" for one in sources.everything(db)):
        sources.drop(db, SAMPLE, purge=True)
    else:
        sample = Corpus(path=str(Path(__file__).with_name("sample")))
        sources.put(db, SAMPLE, sample, SAMPLE)
    if not config.settings.contact.strip():
        for network in (s for s in sources.active(db) if s.kind not in ("corpus", "judge")):
            raise UsageError(
                f"The source {network.name} needs a contact address for its User-Agent."
                ' Add contact = "you@example.org" at the top of the configuration.'
            )


def apply(
    db: Connection, config: Config, corpora: Sequence[str] = (), classes: Sequence[str] = ()
) -> None:
    """Make the configuration take effect. In one transaction, a refusal leaves no trace."""
    _plan_focus(db, config, classes)
    _plan_sources(db, config, corpora)


def purge(db: Connection, config: Config) -> None:
    """Delete every dropped focus and source.

    What the user's file lists is not dropped, even in a run whose arguments stand in for it.
    """
    listed = {one.name.casefold() for one in config.focus if config.path}
    listed |= {source.identity for source in config.sources if config.path}
    for predicate in predicates.everything(db):
        if not predicate.active and predicate.name.casefold() not in listed:
            predicates.drop(db, predicate, purge=True)
    for source in sources.everything(db):
        if not source.active and source.name not in listed:
            drop_source(db, source.name, purge=True)
