"""From what a method found to the rows, patterns and rules that are stored."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storage.database import Connection
from storage.focus import events
from storage.focus.events import Pattern, Trigger
from storage.focus.parses import Parse
from storage.focus.predicates import Predicate
from storage.focus.rules import StoredRule
from storage.focus.trees import Tree
from workers.focus.events import merging, notation
from workers.focus.events.merging import Account, Cell
from workers.focus.events.patterns import Patterns
from workers.focus.events.similarity import part_of_speech
from workers.focus.events.spec import EventResult
from workers.focus.events.status import status_of
from workers.focus.events.study import Study
from workers.focus.events.syntax import Node
from workers.focus.job import Result, State

QUERIES = 30


class Sighting(NamedTuple):
    """One report of an event."""

    parse: Parse
    tree: Tree
    trigger: Node
    pattern: str
    patterns: Sequence[str]  # all that match it
    probability: float
    cells: Sequence[Cell]
    reasons: Sequence[tuple[str, float]] = ()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def triggers(predicate: Predicate, found: Sequence[Sighting]) -> list[Trigger]:
    """Rows ready to store, each with its status and the event that it shares with others."""
    ids = [events.identifier(predicate, one.parse.digest, one.trigger.start) for one in found]
    accounts = [
        Account(one.parse.text_id, status_of(one.trigger), one.probability, one.cells)
        for one in found
    ]
    return [
        Trigger(
            id_,
            one.parse.text_id,
            one.tree.start,
            one.tree.text,
            one.trigger.text,
            one.trigger.start,
            one.pattern,
            one.probability,
            _json([cell[:-1] for cell in one.cells]),
            _json(one.patterns),
            _json(one.reasons),
            account.status,
            ids[leader],
        )
        for id_, one, account, leader in zip(
            ids, found, accounts, merging.leaders(accounts), strict=True
        )
    ]


def _rules(patterns: Sequence[Pattern], study: Study) -> list[StoredRule]:
    """Every accepted pattern as a rule. The best ones have a query, each a different one."""
    asked, rules, nothing = set[str](), [], Patterns([])
    accepted = (one for one in patterns if one.iteration is not None)
    for one in sorted(accepted, key=lambda one: (-one.confidence, -one.matches)):
        pos = part_of_speech(one.pattern, nothing, study.ground.wordnet)
        query = notation.query(one.pattern, pos)
        fresh = query not in asked and len(asked) < QUERIES
        rules.append(StoredRule(one.pattern, query if fresh else None, one.confidence))
        asked.add(query)
    return rules


def _with_vectors(patterns: Sequence[Pattern], study: Study) -> list[Pattern]:
    if not (study.ground.files and patterns):
        return list(patterns)
    vectors = study.ground.encode([notation.word(one.pattern) for one in patterns])
    packed = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))).astype(np.int8)
    return [one._replace(vector=row.tobytes()) for one, row in zip(patterns, packed, strict=True)]


def result(
    db: Connection,
    predicate: Predicate,
    study: Study,
    found: Sequence[Sighting],
    patterns: Sequence[Pattern],
    notes: Sequence[str],
) -> EventResult:
    """A training's result, with only the rows that differ from those stored."""
    old = events.versions(db, predicate)
    changed = [
        one for one in triggers(predicate, found) if old.pop(one.id, ()) != events.version(one)
    ]
    return Result(
        State(note=" ".join(notes)),
        rules=_rules(patterns, study),
        triggers=changed,
        gone=list(old),
        patterns=_with_vectors(patterns, study),
        seed_notes=notes,
    )
