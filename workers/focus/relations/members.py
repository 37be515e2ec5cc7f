"""The members of a relation's two classes, and the places where they stand."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

from storage.database import Connection
from storage.focus import facts, predicates, relations
from storage.focus.predicates import Predicate
from storage.index.arrays import Array, lookup
from storage.index.search import Index
from storage.index.tokens import tokenize
from workers.language.lexicon import FUNCTION_WORDS
from workers.language.names import key

SUBJECT, OBJECT = 0, 1
ROLES = (SUBJECT, OBJECT)
UNMET = 0.02  # that a name which its class did not find is a member all the same
LIKELY = 0.2  # A fact that its class rates lower is no topic, and is not searched for.
# A place counts from the first probability, or from the second if its fact is more likely than not.
_LEAST_PLACE, _LEAST_PLACE_OF_MEMBER = 0.1, 0.03
# Two classes exclude each other if both hold less than this share of the smaller's clear members.
_MOST_SHARED, _CLEARLY = 0.35, 0.7
PLACE = np.dtype(
    [("text", "i8"), ("start", "i4"), ("end", "i4"), ("member", "i4"), ("probability", "f4")]
)
name_key = lru_cache(maxsize=1 << 16)(key)


class Member(NamedTuple):
    """An instance of an argument's class."""

    key: str
    name: str
    probability: float
    elsewhere: float = 0  # its highest probability in a class that excludes this one


def _elsewhere(db: Connection, class_: Predicate) -> dict[str, float]:
    """By key, a name's highest probability in the classes that share few members with this one."""

    def likely(beliefs: Mapping[str, float]) -> set[str]:
        return {name for name, probability in beliefs.items() if probability >= _CLEARLY}

    own = likely(relations.beliefs(db, class_))
    found: dict[str, float] = {}
    for other in predicates.running(db, "class"):
        theirs = likely(beliefs := relations.beliefs(db, other))
        if len(own & theirs) < _MOST_SHARED * min(len(own), len(theirs)):
            found |= {name: max(p, found.get(name, 0)) for name, p in beliefs.items()}
    return found


class Members:
    """One class's facts. The names that the user gave in right pairs are certain ones."""

    def __init__(self, db: Connection, class_: Predicate, given: Iterable[str]) -> None:
        self._db, self._class = db, class_
        self._spellings = facts.spellings(db, class_)
        self._namings = relations.namings(db, class_)
        elsewhere = _elsewhere(db, class_)
        self.listed: list[Member] = []
        self._of_fact: dict[str, int] = {}
        self._of_name: dict[str, int] = {}
        for fact, name, spelling, _, chance in self._spellings:
            if fact not in self._of_fact:
                member = Member(name_key(name), name, chance, elsewhere.get(fact, 0))
                self._of_fact[fact] = self._add(member)
            self._of_name.setdefault(name_key(spelling), self._of_fact[fact])
        self._given = sorted(set(given))
        for name in self._given:
            if (number := self._of_name.get(name_key(name))) is None:
                number = self._add(Member(name_key(name), name, 1))
            self.listed[number] = self.listed[number]._replace(probability=1, elsewhere=0)

    def _add(self, member: Member) -> int:
        self._of_name[member.key] = len(self.listed)
        self.listed.append(member)
        return len(self.listed) - 1

    def get(self, spelling: str) -> Member | None:
        """The member that a spelling names, if its class has met it."""
        number = self._of_name.get(name_key(spelling))
        return None if number is None else self.listed[number]

    def guess(self, spelling: str) -> Member:
        """The member that a spelling names, or would name if its class had met it."""
        return self.get(spelling) or Member(name_key(spelling), spelling, UNMET)

    def titled(self, title: str) -> int | None:
        """The number of the likely member that a document's title names."""
        number = self._of_name.get(key(re.sub(r" \(.*| [-–|] .*", "", title[:300])))
        return None if number is None or self.listed[number].probability < LIKELY else number

    def places(self, index: Index, only: Collection[int] | None) -> Array:
        """Where the likely members stand, in all texts or in some. Places may overlap."""
        sought = {name: self._of_name[name_key(name)] for name in self._given}
        if not self._namings:  # The paper's methods record no occurrences.
            sought = dict(self._likely_spellings()) | sought
        found = np.concatenate([self._stored(only), *self._located(index, sought)])
        overall = np.array([member.probability for member in self.listed])[found["member"]]
        found["probability"] = np.minimum(found["probability"], overall)
        least = np.where(overall >= 0.5, _LEAST_PLACE_OF_MEMBER, _LEAST_PLACE)
        found = found[found["probability"] >= least]
        return found if only is None else found[np.isin(found["text"], list(only))]

    def _likely_spellings(self) -> Iterator[tuple[str, int]]:
        for fact, _, spelling, kind, probability in self._spellings:
            if probability >= LIKELY and kind == "title":
                yield from ((f'"{spelling}{end}"', self._of_fact[fact]) for end in ("", ",", "."))
            elif probability >= LIKELY and spelling.lower() not in FUNCTION_WORDS:
                yield spelling, self._of_fact[fact]

    def _stored(self, only: Collection[int] | None) -> Array:
        known = sorted(
            (run << 32 | n, self._of_fact.get(fact, -1)) for run, n, fact in self._namings
        )
        codes, numbers = np.array(known, np.int64).reshape(-1, 2).T
        parts, origins = [np.zeros(0, np.int32)], []
        for run, text_id, packed in relations.places(self._db, self._class, only):
            parts.append(np.fromiter(chain(*msgspec.json.decode(packed)), np.int32))
            origins.append((run, text_id))
        spelling, start, length, thousandths = np.concatenate(parts).reshape(-1, 4).T
        sizes = [len(part) // 4 for part in parts[1:]]
        runs, texts = np.repeat(np.array(origins, np.int64).reshape(-1, 2), sizes, axis=0).T
        member = np.append(numbers, -1)[lookup(codes, runs << 32 | spelling)]
        return _table(texts, start, start + length, member, thousandths / 1000)[member >= 0]

    def _located(self, index: Index, sought: dict[str, int]) -> Iterator[Array]:
        members = np.array(list(sought.values()), np.int64)
        chances = np.array([self.listed[number].probability for number in sought.values()])
        sizes = np.array([len(tokenize(spelling)) for spelling in sought], np.int64)
        for segment, numbers, positions in index.locate(list(sought)) if sought else ():
            if len(numbers):
                starts = segment.characters(positions)[0]
                ends = segment.characters(positions + sizes[numbers] - 1)[1]
                texts = segment.text_ids[segment.text_of(positions)]
                yield _table(texts, starts, ends, members[numbers], chances[numbers])


def _table(*columns: Array) -> Array:
    return np.asarray(np.rec.fromarrays(columns, dtype=PLACE)).view(PLACE)
