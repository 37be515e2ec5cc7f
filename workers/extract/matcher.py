"""Applies rules to a sentence.

Matching starts at a label and walks outward through a tree of the patterns' words, so that its
cost does not grow with the number of rules. Each step reads a bounded number of tokens.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from storage.tokens import tokenize
from workers.extract.inflect import head_index
from workers.extract.labels import complement_ends, is_head, modifier_starts, owned_by_next
from workers.extract.lexicon import AUXILIARIES, PREPOSITIONS
from workers.extract.lists import (
    lacks_verb,
    list_at,
    list_before,
    opening,
    starts_clause,
    subject_before,
)
from workers.extract.phrases import (
    PADDING,
    Kind,
    Phrase,
    aliases,
    is_verb,
    is_whole,
    name_within,
    phrase_at,
    phrase_before,
    spellings,
)
from workers.extract.rules import GAP, LABEL, LABELS, SLOTS, Rule, label_form, parse
from workers.extract.words import ADVERB, CAPITAL, is_agent, shape


@dataclass(frozen=True)
class Extraction:
    """One instance that a rule found at `tokens[start:end]`."""

    rule: Rule
    name: str
    kind: Kind  # "title" was in quotes; "term" is a common noun
    start: int
    end: int
    aliases: tuple[str, ...] = ()


class _Ending(NamedTuple):
    """What is left of one wording of a rule once the words from label to slot have matched."""

    rank: int
    rule: Rule
    slot: str
    beyond: tuple[str, ...]  # the words past the slot, outward
    behind: tuple[str, ...]  # the words on the label's other side, outward


@dataclass
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    endings: list[_Ending] = field(default_factory=list)
    gap: "_Node | None" = None

    def grow(self, word: str) -> "_Node":
        if word != GAP:
            return self.children.setdefault(word, _Node())
        self.gap = self.gap or _Node()
        return self.gap


@dataclass
class _Label:
    """One form of a label, with the rules whose slot is to its right (1) and left (-1)."""

    words: list[str]
    head: int
    noun: str  # the head word in the singular
    trees: dict[int, _Node] = field(default_factory=lambda: {1: _Node(), -1: _Node()})


class Matcher:
    """A set of rules, of any number of classes, ready to be applied."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        labels: dict[tuple[str, str], _Label] = {}
        for rank, rule in enumerate(rules):
            for wording in product(*parse(rule.pattern)):
                words = [token for word in wording for token in _tokens(word)]
                at = next(i for i, word in enumerate(words) if word in (LABEL, LABELS))
                slot = next(i for i, word in enumerate(words) if word in SLOTS)
                if (label := labels.get((rule.label, words[at]))) is None:
                    form = tokenize(label_form(words[at], rule.label))
                    noun = tokenize(rule.label.lower())
                    label = _Label(form, head_index(form), noun[head_index(noun)])
                    labels[rule.label, words[at]] = label
                step = 1 if slot > at else -1
                if step < 0:
                    words, at, slot = words[::-1], len(words) - 1 - at, len(words) - 1 - slot
                node = label.trees[step]
                for word in words[at + 1 : slot]:
                    node = node.grow(word)
                beyond, behind = tuple(words[slot + 1 :]), tuple(words[:at][::-1])
                node.endings.append(_Ending(rank, rule, words[slot], beyond, behind))
        self._labels: dict[str, list[_Label]] = {}
        for label in labels.values():
            head = label.words[label.head]
            for spelling in {head, head[0].upper() + head[1:], _uncapitalised(head)}:
                self._labels.setdefault(spelling, []).append(label)
        self.anchors = frozenset(self._labels)

    def extract(self, tokens: list[str]) -> list[Extraction]:
        """The instances in one sentence, in order. A mention counts once for each label."""
        anchors = self.anchors
        places = [i for i, token in enumerate(tokens) if token in anchors]
        if not places:
            return []
        tokens = tokens + PADDING
        hits: list[tuple[_Ending, Phrase]] = []
        for place in places:
            for label in self._labels[tokens[place]]:
                start = place - label.head
                end = start + len(label.words)
                if len(label.words) > 1 or tokens[place] != label.words[0]:  # noqa: SIM102
                    if not _spells(tokens, start, end, label):
                        continue
                _Site(tokens, start, end, label, hits).search()
        return _extractions(tokens, hits) if hits else []


def _tokens(word: str) -> list[str]:
    return [word] if word in (GAP, LABEL, LABELS, *SLOTS) else tokenize(word)


def _uncapitalised(word: str) -> str:
    return word.lower() if word.istitle() else word


def _spells(tokens: list[str], start: int, end: int, label: _Label) -> bool:
    """Whether the label stands here. A capital must not make it part of a name: "Mexico City"."""
    found = tokens[start:end] if start >= 0 else []
    if found == label.words:
        return True
    if list(map(_uncapitalised, found)) != list(map(_uncapitalised, label.words)):
        return False
    return (
        start == 0
        or tokens[start + label.head].islower()
        or tokens[start - 1] in ("“", ":", "•", "-", "*")
        or (tokens[start - 1].lower() == "the" and tokens[end] == "of")
    )


class _Site(NamedTuple):
    """One mention of a label, at `tokens[start:end]`, and the hits found so far."""

    tokens: list[str]
    start: int
    end: int
    label: _Label
    hits: list[tuple[_Ending, Phrase]]

    def search(self) -> None:
        tokens, right, left = self.tokens, self.label.trees[1], self.label.trees[-1]
        self.walk(right, self.end, 1)
        if right.gap:
            for i in complement_ends(tokens, self.end):
                self.walk(right.gap, i, 1)
        if is_head(tokens, self.end):
            self.walk(left, self.start - 1, -1)
            if left.gap:
                for i in modifier_starts(tokens, self.start):
                    self.walk(left.gap, i - 1, -1)

    def walk(self, node: _Node | None, i: int, step: int) -> None:
        tokens = self.tokens
        while node and (token := tokens[i]):
            for ending in node.endings:
                if not ending.behind or self.has_behind(ending.behind, step):
                    self.fill(ending, i, step)
            node = node.children.get(token)
            i += step

    def has_behind(self, words: tuple[str, ...], step: int) -> bool:
        tokens = self.tokens
        if words[0] != GAP:
            return _reads(tokens, self.start - 1 if step > 0 else self.end, -step, words)
        if step > 0:
            places = [i - 1 for i in modifier_starts(tokens, self.start)]
        else:
            places = complement_ends(tokens, self.end)
        return any(_reads(tokens, i, -step, words[1:]) for i in places)

    def fill(self, ending: _Ending, i: int, step: int) -> None:
        """Read the slot, whose nearest token is at `i`."""
        tokens, slot = self.tokens, ending.slot
        opens = tokens[i] in ("“", "The") or (tokens[i] == "the" and i > self.end)
        if step > 0 and slot in _CAPITALISED and not opens and shape(tokens[i]) != CAPITAL:
            return
        phrases = self.after(slot, i) if step > 0 else self.before(slot, i + 1)
        phrases = [phrase for phrase in phrases if _fits(tokens, phrase, slot)]
        if len(phrases) <= (slot == "{list}"):
            return
        edge = phrases[-1].after if step > 0 else opening(tokens, phrases[0]) - 1
        if _reads(tokens, edge, step, ending.beyond):
            self.hits.extend((ending, phrase) for phrase in phrases)

    def after(self, slot: str, i: int) -> list[Phrase]:
        tokens = self.tokens
        if i == self.end + 1 and tokens[i - 1] == "of" and owned_by_next(tokens, self.start, i - 1):
            return []
        if slot in _LISTS:
            return list_at(tokens, i, self.start, self.label.noun)
        phrase = phrase_at(tokens, i)
        if phrase and phrase.kind == "term" and slot == "{name}" and i > self.end:
            phrase = name_within(tokens, phrase)
        if not phrase or not is_whole(tokens, phrase):
            return []
        beside = phrase.kind != "title" and i - self.end == (tokens[self.end] == ",")
        return [] if beside and not self.introduces(phrase) else [phrase]

    def introduces(self, name: Phrase) -> bool:
        """Whether the label is the title of the name beside it, as in "actor Tom Hanks"."""
        tokens, noun = self.tokens, self.tokens[self.end - 1]
        if noun != self.label.words[-1]:
            return is_agent(noun) and name.end - name.start > 1  # not "City Hall"
        if name.end - name.start == 1 and is_verb(tokens[name.after]) and self.start > 1:
            return False  # "the last film Welles made"
        fronted = tokens[0].lower() in PREPOSITIONS and self.start <= 2
        return not fronted or (tokens[name.after] == "," and tokens[self.end] != ",")

    def before(self, slot: str, end: int) -> list[Phrase]:
        tokens = self.tokens
        stated = tokens[end] in AUXILIARIES
        if slot in _LISTS:
            phrases = list_before(tokens, end)
            return [] if stated and phrases and not starts_clause(tokens, phrases[0]) else phrases
        phrase = subject_before(tokens, end) if stated else phrase_before(tokens, end)
        if not phrase or (tokens[end] == "," and not self.describes(phrase, end)):
            return []
        owned = phrase.kind == "term" and "'s" in tokens[phrase.start : phrase.end]
        return [] if owned and tokens[phrase.end - 1] != self.label.noun else [phrase]

    def describes(self, name: Phrase, comma: int) -> bool:
        """Whether the label after a comma describes the name before it: "Tartu, a city"."""
        tokens, following = self.tokens, self.tokens[self.end]
        if name.kind == "name" and tokens[name.start - 1] == ",":
            return False  # the end of a list, or "Austin, Texas, a city"
        if following in AUXILIARIES:
            return False  # "In Peru, a city is ..."
        if tokens[comma + 1] == "the":  # "After Waterloo, the city grew", but "the largest city in"
            ranked = self.start > comma + 2 and owned_by_next(tokens, self.start, self.end)
            return ranked and not is_verb(following) and shape(following) != ADVERB
        return not (tokens[0].lower() in PREPOSITIONS and lacks_verb(tokens, comma))


_LISTS = frozenset({"{items}", "{names}", "{titles}", "{list}"})
_CAPITALISED = frozenset(SLOTS) - {"{item}", "{items}"}


def _reads(tokens: list[str], i: int, step: int, words: tuple[str, ...]) -> bool:
    """Whether `words` follow one another from `i` on, in the direction `step`."""
    for word in words:
        if tokens[i] != word and tokens[i].lower() != word:
            return False
        i += step
    return True


def _fits(tokens: list[str], phrase: Phrase, slot: str) -> bool:
    if slot not in _CAPITALISED:
        return True
    if phrase.kind == "title":
        return not slot.startswith("{name") and not tokens[phrase.start].islower()
    return phrase.kind == "name" and not slot.startswith("{title")


def _extractions(tokens: list[str], hits: list[tuple[_Ending, Phrase]]) -> list[Extraction]:
    found: list[Extraction] = []
    seen: set[tuple[str, int]] = set()
    for ending, phrase in sorted(hits, key=lambda hit: (hit[1].end, hit[0].rank)):
        rule = ending.rule
        if (rule.label, phrase.end) in seen:
            continue
        seen.add((rule.label, phrase.end))
        names = spellings(tokens, phrase)
        others = aliases(tokens, phrase) if len(names) == 1 else ()
        found += [
            Extraction(rule, name, phrase.kind, phrase.start, phrase.end, others)
            for name in names
            if name.lower() != rule.label.lower()
        ]
    return found
