"""Applies rules to a sentence.

Matching starts at a label and walks outward through a tree of the patterns' words, so that its
cost does not grow with the number of rules. Each step reads a bounded number of tokens.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from storage.index.tokens import join
from workers.language import hedges
from workers.language.labels import complement_ends, is_head, modifier_starts
from workers.language.lists import addresses, opening
from workers.language.phrases import PADDING, Kind, Phrase
from workers.language.rules import GAP, Rule
from workers.language.slots import LabelSpan, fill
from workers.language.spelling import aliases, spellings
from workers.language.trees import Branch, Ending, LabelForm, Trees, labels_of
from workers.language.words import is_unpunctuated, shouts

_JOINTS = frozenset({",", "and", "&"})


@dataclass(frozen=True)
class Extraction:
    """One instance that a rule found at `tokens[start:end]`."""

    rule: Rule
    name: str
    kind: Kind  # "title" was in quotes; "term" is a common noun
    start: int
    end: int
    aliases: tuple[str, ...] = ()


class Aside(NamedTuple):
    """Tokens that stand where instances would, but hold none."""

    start: int
    end: int
    against: bool = False  # The sentence even speaks against them.
    whole: str = ""  # the instance that they make together


class _Hit(NamedTuple):
    ending: Ending
    phrase: Phrase
    doubt: hedges.Doubt | None


_Hits = list[_Hit]


class Matcher:
    """A class's rules, ready to be applied."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._labels: dict[str, list[LabelForm]] = {}
        for label in labels_of(rules):
            head = label.words[label.head]
            for spelling in {head, head[0].upper() + head[1:], _uncapitalised(head)}:
                self._labels.setdefault(spelling, []).append(label)
        self.anchors = frozenset(self._labels) | frozenset(map(str.upper, self._labels))

    def _hits(self, tokens: list[str]) -> _Hits:
        """What the rules match in padded tokens. Of labels that overlap, the longest counts."""
        hits: _Hits = []
        for place in [i for i, token in enumerate(tokens) if token in self._labels]:
            for label in self._labels[tokens[place]]:
                start = place - label.head
                end = start + len(label.words)
                if tokens[start:end] == label.words or _spells(tokens, start, end, label):
                    capitalised = tokens[place] != label.words[label.head]
                    span = LabelSpan(tokens, start, end, label.noun, capitalised)
                    for trees in label.trees:
                        _search(span, trees, hits)
                    break
        return hits

    def extract(self, tokens: list[str]) -> list[Extraction]:
        """The instances that one sentence asserts, in order."""
        if self.anchors.isdisjoint(tokens) or is_unpunctuated(tokens):
            return []
        tokens = tokens + PADDING
        # Where every word has a capital, only the patterns for terms can tell where a name ends.
        hits = self._hits([token.lower() for token in tokens]) if shouts(tokens) else []
        hits = [hit._replace(phrase=hit.phrase._replace(kind="name")) for hit in hits]
        hits = hits or self._hits(tokens)
        return _extractions(tokens, [hit for hit in hits if not hit.doubt])

    def set_aside(self, tokens: list[str]) -> list[Aside]:
        """What a sentence doubts, its members' addresses, and the parts of their names."""
        tokens = tokens + PADDING
        hits = self._hits(tokens)
        found = [Aside(one.start, one.end, doubt == "denied") for _, one, doubt in hits if doubt]
        phrases = sorted({hit.phrase for hit in hits}, key=lambda phrase: phrase.start)
        found += [Aside(one.start, one.end, True) for one in addresses(tokens, phrases)]
        for one in phrases:
            words = tokens[one.start : one.end]
            if one.kind != "term" and not _JOINTS.isdisjoint(words):
                found.append(Aside(one.start, one.end, whole=join(words)))
        return found

    def extract_as(self, form: str, tokens: list[str], place: int, noun: str) -> list[Extraction]:
        """What the rules for one form of a label find if `tokens[place]` is taken for it.

        This leaves the label open. `tokens` end with PADDING, and `noun` is the word's singular.
        """
        hits: _Hits = []
        for trees in self._labels[form][0].trees:
            _search(LabelSpan(tokens, place, place + 1, noun, False), trees, hits)
        return _extractions(tokens, [hit for hit in hits if not hit.doubt])


def _uncapitalised(word: str) -> str:
    return word.lower() if word.istitle() else word


def _spells(tokens: list[str], start: int, end: int, label: LabelForm) -> bool:
    """Whether the label stands here in another case, and not in a name like "Mexico City"."""
    found = tokens[start:end] if start >= 0 else []
    if list(map(str.lower, found)) != list(map(str.lower, label.words)):
        return False
    return (
        start == 0
        or tokens[start + label.head].islower()
        or tokens[start - 1] in ("“", ":", "•", "-", "*")
        or (tokens[start - 1].lower() == "the" and tokens[end] == "of")
    )


def _search(span: LabelSpan, trees: Trees, hits: _Hits) -> None:
    tokens, right, left = span.tokens, trees[1], trees[-1]
    _walk(span, right, span.end, 1, hits)
    if right.gap:
        for i in complement_ends(tokens, span.end):
            _walk(span, right.gap, i, 1, hits)
    if is_head(tokens, span.end):
        _walk(span, left, span.start - 1, -1, hits)
        if left.gap:
            for i in modifier_starts(tokens, span.start):
                if tokens[i - 1] in left.gap.children or left.gap.endings:
                    _walk(span, left.gap, i - 1, -1, hits)


def _walk(span: LabelSpan, node: Branch | None, i: int, step: int, hits: _Hits) -> None:
    tokens = span.tokens
    while node and (token := tokens[i]):
        for ending in node.endings:
            if ending.behind and not _has_behind(span, ending.behind, step):
                continue
            if phrases := fill(span, ending.slot, i):
                edge = phrases[-1].after if step > 0 else opening(tokens, phrases[0]) - 1
                if _reads(tokens, edge, step, ending.beyond):
                    doubt = _doubt(span, ending.rule, phrases)
                    hits += [_Hit(ending, phrase, doubt) for phrase in phrases]
        node = node.children.get(token)
        i += step


def _doubt(span: LabelSpan, rule: Rule, phrases: list[Phrase]) -> hedges.Doubt | None:
    """ "X is a city" can be doubted. "Cities such as X" is taken for granted, even under "if"."""
    tokens = span.tokens
    if rule.states:
        first = min(opening(tokens, phrases[0]), span.start)
        return hedges.of_clause(tokens, first)
    follows = phrases[0].start > span.start
    return "denied" if follows and hedges.denies_noun(tokens, span.start) else None


def _has_behind(span: LabelSpan, words: tuple[str, ...], step: int) -> bool:
    tokens = span.tokens
    if words[0] != GAP:
        return _reads(tokens, span.start - 1 if step > 0 else span.end, -step, words)
    if step > 0:
        places = [i - 1 for i in modifier_starts(tokens, span.start)]
    else:
        places = complement_ends(tokens, span.end)
    return any(_reads(tokens, i, -step, words[1:]) for i in places)


def _reads(tokens: list[str], i: int, step: int, words: tuple[str, ...]) -> bool:
    """Whether `words` follow one another from `i` on, in the direction `step`."""
    for word in words:
        if tokens[i] != word and tokens[i].lower() != word:
            return False
        i += step
    return True


def _extractions(tokens: list[str], hits: _Hits) -> list[Extraction]:
    found: list[Extraction] = []
    seen: set[tuple[str, int]] = set()
    for ending, phrase, _ in sorted(hits, key=lambda hit: (hit.phrase.end, hit.ending.rank)):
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
