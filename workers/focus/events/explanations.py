"""What `explain` says of an event's row or pattern."""

import difflib
import json
import math
from collections.abc import Sequence

import msgspec

from storage.database import Connection
from storage.errors import KnowItAllError
from storage.focus import events
from storage.focus.events import Event, Pattern
from storage.focus.facts import Weight
from storage.focus.predicates import Predicate
from workers.focus.events.notation import ROW_ID, as_pattern
from workers.focus.kind import Explanation, reason_lines

_STANDING = {None: "not accepted", 0: "a seed, or accepted by a person"}


class _About(msgspec.Struct):
    pattern: str
    probability: float
    standing: str
    matches: int
    reasons: Sequence[Weight]

    def lines(self) -> list[str]:
        heading = f"{self.pattern}, probability {self.probability:.3f}"
        summary = f"{heading}: {self.standing}; {self.matches:,} matches"
        return [summary, *(reason_lines(self.reasons) if self.reasons else [])]


class _Match(msgspec.Struct):
    id: int
    document: str
    sentence: str


class _Matches(msgspec.Struct):
    event: str
    evidence: Sequence[_Match]
    example: str | None  # a sentence that it would match, if it has no rows


def _about(one: Pattern) -> _About:
    standing = _STANDING.get(one.iteration, f"accepted in iteration {one.iteration}")
    reasons = [Weight(*reason) for reason in json.loads(one.reasons)]
    return _About(one.pattern, one.confidence, standing, one.matches, reasons)


def _odds(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))


def _row(db: Connection, predicate: Predicate, row: Event, pattern: Pattern | None) -> Explanation:
    """A table's row has reasons of its own. Any other has those of its pattern."""
    lines = [f"{row.event}: {row.word}, {row.status or 'found'} in {row.url or row.document}"]
    lines += [f"  {row.sentence}", *(f"    {one} ({one.type})" for one in row.arguments), ""]
    if not pattern:
        return Explanation([row], [*lines, row.pattern])
    about = _about(pattern)
    prior, own = events.judgement(db, predicate, row.id) or (row.probability, "[]")
    reasons = [Weight(*reason) for reason in json.loads(own)] or list(about.reasons)
    if moved := round(_odds(row.probability) - _odds(prior), 3):
        reasons.append(Weight("verdicts on it, its wording or similar ones", moved))
    about = msgspec.structs.replace(about, probability=row.probability, reasons=reasons)
    return Explanation([row, about], [*lines, *about.lines()])


def explain(db: Connection, predicate: Predicate, what: str, limit: int) -> Explanation:
    """One row, by its id, or one pattern: the log-odds behind it, and its sentences."""
    patterns = {one.pattern: one for one in events.patterns(db, predicate)}
    if ROW_ID.fullmatch(what):
        for row in events.ranked(db, predicate, only=int(what)):
            return _row(db, predicate, row, patterns.get(row.pattern))
        if events.judgement(db, predicate, int(what)):
            raise KnowItAllError(f"Row {what} is rejected or too unlikely. `accept` brings it in.")
        raise KnowItAllError(f"{predicate.name} has no row {what}. `facts` lists their ids.")
    if (pattern := patterns.get(as_pattern(what) or what)) is None:
        holding = [text for text in patterns if what.lower() in text.lower().split(" ")][:3]
        near = holding or difflib.get_close_matches(what, patterns, 3)
        hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise KnowItAllError(f"{predicate.name} has no pattern {what!r}.{hint}")
    rows = events.ranked(db, predicate, limit=limit, pattern=pattern.pattern)
    matches = [_Match(row.id, row.document, row.sentence) for row in rows]
    about, example = _about(pattern), None if rows else events.example(db, pattern)
    lines = [*about.lines(), "", "Sentences:", *([f"  {example}"] if example else [])]
    for match in matches:
        lines += [f"  {match.sentence}", f"    row {match.id}; {match.document}"]
    return Explanation([about, _Matches(predicate.name, matches, example)], lines)
