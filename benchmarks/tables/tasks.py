"""Tables to learn from, with what their keys say of each candidate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.tables import parsed
from benchmarks.tables.keys import RIGHT, TableKey, Words, overlap
from storage.focus import parses
from storage.index.arrays import Array
from workers.focus.classes.combined.network import Network, Signals
from workers.focus.events import scouting, seeds, template
from workers.focus.events.study import Ground, chances
from workers.focus.events.tables import candidates
from workers.focus.events.tables.signals import Sheet

# The forms of each table: how many examples, about how many words of text (0 for all), its weight.
_FORMS = ((3, 0, 1), (1, 20_000, 0.3), (3, 300, 0.3))
_STEP, _PRIOR = 0.7, 0.15  # In placing a row: what each step costs a filler, and the word's weight.


@dataclass
class Task:
    """One table, from some of its examples and some of its collection's documents."""

    collection: str
    key: TableKey
    weight: float
    sheet: Sheet
    signals: Signals
    overlap: Array  # of each candidate in each column, with any row of its document
    own: Array  # and with the row that its report stands for; NaN if it stands for none


def _matches(sheet: Sheet, number: int, row: Mapping[str, set[Words]]) -> Array:
    """The overlap of a report's candidates with a row, as they are written or as they are meant."""
    report, found = sheet.found.reports[number], []
    for one in (sheet.found.fillers[at] for at in report.fillers):
        texts = {one.text, report.statement.text(one.phrase.first.start, one.phrase.last.end)}
        found.append([max(overlap(t, row.get(c, ())) for t in texts) for c in sheet.columns])
    return np.array(found)


def _placed(sheet: Sheet, key: TableKey, documents: Sequence[str]) -> Array:
    """Keys give no offsets, so each row goes to the likely word that has its fillers nearest."""
    own = np.full((len(sheet.found.fillers), len(sheet.columns)), np.nan)
    nearness = _STEP ** (np.array([one.way.steps for one in sheet.found.fillers]) - 1)[:, None]
    reports = defaultdict(list)
    for number, report in enumerate(sheet.found.reports):
        reports[documents[number]] += [number] * bool(report.fillers)
    for document, numbers in reports.items():
        options = []
        for at, row in enumerate(key.rows.get(document, ())):
            for number in numbers:
                fillers, matches = sheet.found.reports[number].fillers, _matches(sheet, number, row)
                found = (matches >= RIGHT).any(0).sum()
                # One filler in common is weak evidence, unless the word is likely in itself.
                if found > 1 or (found and sheet.chance[number] > 0.3):
                    close = ((matches >= RIGHT) * nearness[fillers]).max(0).sum()
                    worth = close + _PRIOR * np.log(sheet.chance[number] + 0.003)
                    options.append((-worth, at, number, matches))
        taken = set()
        for _, at, number, matches in sorted(options, key=lambda option: option[:3]):
            fillers = sheet.found.reports[number].fillers
            if at not in taken and np.isnan(own[fillers]).all():
                own[fillers] = matches
                taken.add(at)
    return own


def tasks(
    collection: str, ground: Ground, key: TableKey, word: Network, weight: float
) -> Iterator[Task]:
    """The table as it is given, then from its first example alone, and from little text."""
    db = ground.index.db
    names = dict(db.execute("SELECT text_id, name FROM documents"))
    lengths = dict(db.execute("SELECT id, length FROM texts"))
    for count, most, share in _FORMS:
        examples = key.seeds[:count]
        likely = chances(ground.leads(seeds.resolve(parsed.found(), examples)[0]), word, key.name)
        scouted = scouting.scout(ground.index, likely, ground.wordnet, neighbours=True)
        stored = list(parses.stored(db, scouted.sentences))
        if most:
            stored = [one for one in stored if names[one.text_id] in key.rows]
            sizes = np.cumsum([lengths[one.text_id] // parses.WORD_CHARACTERS for one in stored])
            stored = stored[: np.searchsorted(sizes, most) + 1]
        found = candidates.gather(stored, scouted.words, likely, ground.wordnet)
        if found.fillers:
            sheet = Sheet(
                found, template.slots(parsed.found(), examples), likely, ground.encode, ground.index
            )
            documents = [names[one.parse.text_id] for one in found.reports]
            anywhere = [
                [key.overlap(documents[one.report], column, one.text) for column in sheet.columns]
                for one in found.fillers
            ]
            labels = np.array(anywhere), _placed(sheet, key, documents)
            yield Task(collection, key, weight * share, sheet, sheet.signals(), *labels)
