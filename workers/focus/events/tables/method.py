"""Assessing a table: judge every candidate in its parsed sentences, and make rows of the best."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from storage.database import Connection
from storage.focus import parses, tables
from storage.focus.events import Pattern
from storage.focus.parses import Span
from storage.index.arrays import chance
from workers.focus.events import fitted, leads, notation, sightings, template
from workers.focus.events.merging import Cell
from workers.focus.events.phrases import Sort
from workers.focus.events.sightings import Sighting
from workers.focus.events.spec import EventJob, EventResult
from workers.focus.events.study import Study
from workers.focus.events.syntax import Node
from workers.focus.events.tables import candidates, judging, nearby, rows
from workers.focus.events.tables.candidates import Telling, Tellings
from workers.focus.events.tables.judging import Choice
from workers.focus.events.tables.signals import Sheet

_MEMBER = 0.5  # A column that is held to a class takes the places so likely to name a member.
_SPARE = 0.05  # Rows are kept from this probability, since a verdict may yet raise them.
_TYPES: dict[Sort, str] = {
    "date": "DATE",
    "amount": "MONEY",
    "number": "NUMBER",
    "place": "GPE",
    "name": "NAME",
    "people": "PERSON",
    "body": "ORG",
}


class _Filling:
    """One table's rows."""

    def __init__(self, db: Connection, study: Study, found: Tellings) -> None:
        self._study, self._found = study, found
        self._slots = template.slots(study.resources, study.spec.seeds)
        self._members = {
            column: tables.members(db, name, _MEMBER)
            for column, name in study.spec.columns.items()
            if name
        }

    def _member(self, column: str, report: Telling, head: Node) -> Span | None:
        """The place around a head that names a member of the column's class."""
        spans = self._members[column].get(report.parse.text_id, [])
        at = bisect_right(spans, head.end, key=lambda span: span[0] + 1) - 1
        return spans[at] if at >= 0 and spans[at][1] > head.start else None

    def _allowed(self) -> list[list[bool]]:
        return [
            [
                column not in self._members
                or bool(self._member(column, self._found.reports[one.report], one.head))
                for column in self._slots
            ]
            for one in self._found.fillers
        ]

    def _cells(self, report: Telling, row: Sequence[Choice]) -> Iterator[Cell]:
        for number, (column, slots) in enumerate(self._slots.items()):
            chosen = sorted(one for one in row if one.column == number)
            for choice in chosen:
                one = self._found.fillers[choice.filler]
                span = one.start, one.start + len(one.text)
                if column in self._members:
                    span = self._member(column, report, one.head) or span
                text, probability = one.source.text(*span), round(choice.probability, 3)
                yield _cell(column, text, span[0], one.sort, one.head, probability)
            vacant = not chosen and column not in self._members
            if vacant and (near := nearby.filler(report, slots)):
                source, phrase = near
                text = source.text(phrase.first.start, phrase.last.end)
                yield _cell(column, text, phrase.first.start, phrase.sort, phrase.head, None)

    def sightings(self) -> Iterator[Sighting]:
        if not (self._found.fillers and self._slots):
            return
        study, fit, ground = self._study, self._study.fit, self._study.ground
        sheet = Sheet(self._found, self._slots, study.chances, ground.encode, ground.index)
        given, allowed = sheet.signals(), np.array(self._allowed())
        cells, hopeful = judging.taught(fit.first, sheet, given, allowed)
        chosen = judging.choose(sheet, judging.believe(fit.later, cells, hopeful))
        # A report that names a non-member in a column's place is about something else.
        fillers, columns = np.nonzero(~allowed & (given["same route"] > 0))
        for number, column in zip(sheet.report[fillers].tolist(), columns.tolist(), strict=True):
            if all(one.column != column for one in chosen.get(number, ())):
                chosen.pop(number, None)
        if not chosen:
            return
        signals = rows.signals(sheet, cells, chosen)
        odds = fit.row.odds(signals)[0].astype(float)
        kept = chance(odds) >= min(_SPARE, study.spec.min_confidence)
        for at, (number, row) in enumerate(chosen.items()):
            if kept[at]:
                probability, reasons = rows.judged(fit.row, signals, at, odds[at])
                report = self._found.reports[number]
                matched = [*(report.mention.patterns() if report.mention else ()), report.wording]
                yield Sighting(
                    report.parse,
                    report.statement.tree,
                    report.trigger,
                    report.wording,
                    list(dict.fromkeys(matched)),
                    probability,
                    list(self._cells(report, row)),
                    reasons,
                )


def _cell(
    column: str, text: str, start: int, sort: Sort, head: Node, probability: float | None
) -> Cell:
    named = head.pos == "PROPN"
    labelled = head.entity if named or sort == "amount" else ""
    return Cell(column, text, labelled or _TYPES.get(sort, head.lemma), start, probability, named)


def _wordings(study: Study, made: Sequence[Sighting]) -> list[Pattern]:
    """Each word of the rows as an open pattern, whose confidence is its rows' mean."""
    grouped = defaultdict[str, list[Sighting]](list)
    for row in made:
        grouped[row.pattern].append(row)
    numbers = {candidates.wording(word): at for at, word in enumerate(study.leads.words)}
    found = []
    for text, own in grouped.items():
        best = max(own, key=lambda one: one.probability)
        given = study.leads.signals["seed word"][numbers[text]]
        shown = (
            best.probability >= study.spec.min_confidence and text not in study.guidance.rejected
        )
        reasons = fitted.reasons(study.fit.word, study.leads.signals, numbers[text], leads.WORDING)
        mean = round(float(np.mean([one.probability for one in own])), 3)
        iteration = 0 if given else 1 if shown else None
        example = best.parse.text_id, *best.tree.span
        found.append(Pattern(text, mean, iteration, len(own), json.dumps(reasons), *example))
    return found


def train(db: Connection, job: EventJob) -> EventResult:
    """Fill a table from its own sentences, whatever else is parsed."""
    study = Study(db, job.predicate, job.settings)
    parsed = parses.stored(db, study.scouted.sentences)
    found = candidates.gather(parsed, study.scouted.words, study.chances, study.ground.wordnet)
    made = list(_Filling(db, study, found).sightings())
    seen = {notation.word(one.wording) for one in found.reports}
    missing = (one for one in study.guidance.seeds if notation.word(one) not in seen)
    notes = [f"No parsed sentence has the word {notation.word(one)!r}." for one in missing]
    notes = [*study.guidance.notes, *(notes if study.ground.index.tokens else ())]
    return sightings.result(db, job.predicate, study, made, _wordings(study, made), notes)
