"""A column that a sentence leaves empty, taken from the sentence after it or before it."""

from collections.abc import Iterator, Sequence

from workers.focus.events.phrases import Chunk
from workers.focus.events.syntax import SUBJECTS
from workers.focus.events.tables.candidates import Telling
from workers.focus.events.tables.passages import LinkedSentence
from workers.focus.events.template import Slot

_MEASURES = ("amount", "date", "place")  # Of any other sort, a sentence names too many.


def _goes_on(statement: LinkedSentence, column: str) -> bool:
    """Whether a sentence is still about what came before: "The deal is…", "The price was…"."""
    subjects = (one for one in statement.phrases if one.head.dep in SUBJECTS)
    return any(
        one.head.lemma == column.lower()
        or (one.first.lower in ("the", "this") and one.sort == "thing" and _is_bare(one))
        for one in subjects
    )


def _is_bare(phrase: Chunk) -> bool:
    """It has no name or clause to say which one is meant, so the reader must know already."""
    plain = phrase.head.tag == "NN" and phrase.head.number - phrase.first.number <= 2
    return plain and not phrase.head.below("prep", "acl", "poss")


def _sentences(report: Telling, column: str) -> Iterator[LinkedSentence]:
    own = report.statement
    if own.after and own.after.follows(own) and _goes_on(own.after, column):
        yield own.after
    if own.before and own.follows(own.before) and _goes_on(own, column):
        yield own.before


def filler(report: Telling, slots: Sequence[Slot]) -> tuple[LinkedSentence, Chunk] | None:
    """The only amount, date or place in a neighbouring sentence on the same matter."""
    sorts = {slot.sort for slot in slots}
    if not sorts.issubset(_MEASURES) or any(one.sort in sorts for one in report.statement.phrases):
        return None
    for statement in _sentences(report, slots[0].column):
        fitting = [one for one in statement.phrases if one.sort in sorts and not one.extended]
        if len(fitting) == 1:
            return statement, fitting[0]
    return None
