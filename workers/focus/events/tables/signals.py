"""What the examples alone say of each phrase in each column. No signal knows an event.

A signal is a matrix, with a row for each candidate and a column for each of the table's.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import get_args

import numpy as np

from storage.index import repeats
from storage.index.arrays import Array
from storage.index.search import Index
from workers.focus.classes.combined.network import Signals
from workers.focus.events.leads import Encode
from workers.focus.events.paths import first_of_list
from workers.focus.events.patterns import K, numbered, split_word
from workers.focus.events.phrases import Sort
from workers.focus.events.syntax import SUBJECTS
from workers.focus.events.tables.candidates import Contender, Tellings
from workers.focus.events.template import Slot

_CORE = ("Arg0", "Arg1", "Arg2")
_ARTICLE = re.compile(r"(?i)^(?:the|an?|its|their|his|her|this|these) ")
_AGENTS = ("name", "people", "body", "number")
_MEASURES = ("date", "amount", "place")


def rivals(values: Array) -> Array:
    """For each cell, the greatest value in its row's other columns."""
    columns = range(values.shape[1])
    return np.column_stack([np.delete(values, at, 1).max(1, initial=0) for at in columns])


def _preposition(slot: Slot) -> str:
    return "" if slot.way.role in _CORE and slot.way.steps == 1 else slot.way.preposition


def _of_phrase(filler: Contender, found: Tellings) -> dict[str, float]:
    """How a phrase stands to its trigger, whatever the column."""
    way, phrase, trigger = filler.way, filler.phrase, found.reports[filler.report].trigger
    place, direct = first_of_list(phrase.head), way.steps == 1
    apart = phrase.head.number - trigger.number
    return {
        "steps": way.steps,
        "ups": way.ups,
        "strays": way.strays,
        "title": filler.sort == "people" and phrase.head.dep in ("compound", "nmod"),
        "argument": direct and bool(way.role),
        "after": apart > 0,
        "next after": 0 < phrase.first.number - trigger.number <= 1,
        "just before": 0 < trigger.number - phrase.last.number <= 2,
        "inside another": phrase.head.dep in ("compound", "nmod")
        and phrase.head.head is not trigger,
        "distance": np.log(abs(apart)),
        **{role: direct and way.role == role for role in _CORE},
        **{f"inside {role}": not direct and way.role == role for role in _CORE[:2]},
        "subject": place.dep in SUBJECTS,
        "object": place.dep == "dobj",
        "another's": place.dep in (*SUBJECTS, "dobj") and place.head is not trigger and not direct,
        "counts": filler.head.pos == "NUM" or filler.head.lemma in ("one", "other"),
        "owner": place.dep == "poss",
        "modifier": place.dep in ("compound", "nmod", "npadvmod"),
        "modified": way.ups == way.steps,
        "of": way.preposition == "of",
        "by": way.preposition == "by",
        "in": way.preposition in ("in", "at", "on"),
        "listed": phrase.head.dep == "conj",
        "apposed": phrase.head.dep == "appos",
        "has apposition": any(one.pos == "PROPN" for one in phrase.head.below("appos")),
        "extended": phrase.extended,
        "cut short": not phrase.extended and any(c.lower == "of" for c in phrase.head.children),
        "length": np.log(filler.text.count(" ") + 1),
        "resolved": filler.head is not phrase.head,
        "far resolved": filler.start < found.reports[filler.report].statement.tree.start,
        **{f"is {sort}": filler.sort == sort for sort in get_args(Sort)[:-1]},
        "verb": trigger.pos == "VERB",
        "trigger modifies": trigger.dep in ("compound", "amod"),
    }


def _of_column(slots: Sequence[Slot]) -> dict[str, float]:
    """What a column is in the examples."""
    shares = {f"wants {r}": [s.way.route == r for s in slots] for r in _CORE[:2]}
    for sort in (*_MEASURES, "name", "people", "thing"):
        shares[f"wants {sort}"] = [slot.sort == sort for slot in slots]
    return {name: float(np.mean(values)) for name, values in shares.items()}


def _side_by_side(rows: Sequence[Mapping[str, float]]) -> Signals:
    values = np.array([list(row.values()) for row in rows], np.float32)
    return dict(zip(rows[0], values.T, strict=True))


def _documents(found: Tellings, index: Index) -> Array:
    """A number for each report's document, which drafts and copies of one sentence share."""
    places = [(one.parse.text_id, one.statement.tree.start) for one in found.reports]
    prints, families = repeats.origins(index.segments, *np.array(places, np.int64).T)
    first: dict[int, int] = {}
    both = zip(prints.tolist(), families.tolist(), strict=True)
    return numbered(first.setdefault(one, family) if one else family for one, family in both)[1]


class Sheet:
    """A table's candidates beside its examples."""

    def __init__(
        self,
        found: Tellings,
        columns: Mapping[str, Sequence[Slot]],
        chances: Mapping[str, float],
        encode: Encode,
        index: Index,
    ) -> None:
        self.found, self.columns, self._encode = found, columns, encode
        self.report = np.array([one.report for one in found.fillers], np.int64)
        self.document = _documents(found, index)
        self.words, self.word = numbered(one.word for one in found.reports)
        # For each report, its word's chance to name the event, and whether that is a seed's.
        self.chance = np.array([chances[word] for word in self.words])[self.word]
        self.seeded = self.chance == 1
        texts, self.text = numbered(_ARTICLE.sub("", one.text).lower() for one in found.fillers)
        self.vectors = encode(texts)  # a row for each distinct text

    @property
    def topic(self) -> Array:
        """A vector for what the examples are about, without their invented names."""
        slots = [one for own in self.columns.values() for one in own]
        words = {one.lemma for one in slots} | set(self.columns)
        words |= {one.filler for one in slots if one.sort not in ("name", "place", "date")}
        summed = self._encode(sorted(word.replace("_", " ").lower() for word in words)).sum(0)
        return np.asarray(summed / (np.linalg.norm(summed) + 1e-9))

    def _matching(self, keys: Iterable[K], test: Callable[[K, Slot], bool]) -> Array:
        """Whether each candidate, by its key, passes a test with one of each column's slots."""
        distinct, places = numbered(keys)
        columns = self.columns.values()
        passed = [[any(test(key, one) for one in slots) for slots in columns] for key in distinct]
        return np.array(passed, np.float32)[places]

    def _ways(self) -> Signals:
        ways = [one.way for one in self.found.fillers]
        lemmas = [split_word(self.words[number])[0] for number in self.word[self.report]]
        both = list(zip(lemmas, ways, strict=True))
        return {
            "same wording": self._matching(
                both, lambda key, slot: (key[0], key[1].route) == (slot.lemma, slot.way.route)
            ),
            "same word and preposition": self._matching(
                both,
                lambda k, slot: k[0] == slot.lemma and k[1].preposition == _preposition(slot) != "",
            ),
            "same route": self._matching(ways, lambda way, slot: way.route == slot.way.route),
            "same role": self._matching(ways, lambda way, slot: way.role == slot.way.role != ""),
            "same preposition": self._matching(
                ways, lambda way, slot: way.preposition == _preposition(slot) != ""
            ),
        }

    def _likeness(self) -> Signals:
        fillers, columns = self.found.fillers, self.columns
        sorts = [one.sort for one in fillers]
        names = self._encode([re.sub("[_-]", " ", name).lower() for name in columns])
        closest = []
        for name, slots in zip(names, columns.values(), strict=True):
            # An invented name says nothing of what the column holds.
            texts = [_ARTICLE.sub("", one.filler).lower() for one in slots if one.sort != "name"]
            closest.append((self.vectors @ (self._encode(texts) if texts else name[None]).T).max(1))
        return {
            "same sort": self._matching(sorts, lambda sort, slot: sort == slot.sort),
            "both agents": self._matching(sorts, lambda s, slot: {s, slot.sort} <= set(_AGENTS)),
            "same measure": self._matching(sorts, lambda s, slot: s == slot.sort in _MEASURES),
            "same head": self._matching(
                (one.head.lemma for one in fillers),
                lambda lemma, slot: (
                    lemma == slot.column.lower()
                    or slot.filler.lower().split()[-1].removesuffix("s") == lemma
                ),
            ),
            "like the name": (self.vectors @ names.T)[self.text],
            "like the examples": np.column_stack(closest)[self.text],
        }

    def signals(self) -> Signals:
        """Every signal."""
        found, compared = self.found, self._ways() | self._likeness()
        own = _side_by_side([_of_phrase(one, found) for one in found.fillers])
        own["seed word"] = self.seeded[self.report]
        direct = np.maximum(compared["same route"], compared["same word and preposition"])
        taken = np.zeros((len(found.reports), len(self.columns)), np.float32)
        np.maximum.at(taken, self.report, direct)
        signals = {
            "another has the route": taken[self.report] - direct,
            **compared,
            **{f"{name}, elsewhere": rivals(values) for name, values in compared.items()},
            **{name: values[:, None] for name, values in own.items()},
            **_side_by_side([_of_column(slots) for slots in self.columns.values()]),
        }
        shape = (len(found.fillers), len(self.columns))
        return {name: np.broadcast_to(values, shape) for name, values in signals.items()}
