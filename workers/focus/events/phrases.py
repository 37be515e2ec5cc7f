"""The phrases of a sentence that could fill a column: whole names, amounts, dates and things."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from workers.focus.events import nouns
from workers.focus.events.syntax import SUBJECTS, Node
from workers.focus.events.wordnet import WordNet
from workers.language.inflect import is_plural, singular

# "people", "body" and "thing" are common nouns; a "body" is an organisation.
Sort = Literal["date", "amount", "number", "place", "name", "people", "body", "thing", "pronoun"]
_ENTITIES: dict[str, Sort] = {
    **dict.fromkeys(("DATE", "TIME"), "date"),
    **dict.fromkeys(("MONEY", "PERCENT", "QUANTITY"), "amount"),
    **dict.fromkeys(("GPE", "LOC", "FAC"), "place"),
}
_KINDS: dict[str, Sort] = {"PERSON": "people", "ORG": "body", "GPE": "place", "DATE": "date"}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_DATE = re.compile(
    rf"\b(?:(?:{'|'.join(_MONTHS)})(?:[a-z]*ber|r?uary|ch|il|[ey]|ust)?|(?:1[5-9]|20)\d\d"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|[Yy]ester|[Tt]o)day"
    r"|(?:[Ll]ast|[Nn]ext|[Tt]his) (?:week|month|year))\b"
)
_DURATION = re.compile(r"(?i)\b(?:minute|hour|day|week|month|year|decade)s?\b")
_ANCHOR = re.compile(r"(?i)\b(?:ago|later|earlier|last|next|this|past|same|following|\d{4})\b")
_AMOUNT = re.compile(
    r"(?i)[$€£¥]\s?\d|\d\s?(?:%|percent|pct)|\b(?:dollars|dlrs|euros|pounds|yen|usd|eur|gbp)\b"
)
NAME_ENDINGS = frozenset("inc corp co ltd llc plc ag sa nv gmbh lp jr".split())
HONORIFICS = frozenset("mr mrs ms miss dr sir".split())
_MODIFIERS = frozenset("det amod compound nummod poss nmod quantmod predet case".split())
_OBJECTS = ("pobj", "dobj", "oprd", "attr", "nsubj", "nsubjpass", "npadvmod")
_NOUNS = ("NOUN", "PROPN")
_BEFORE_PARTICIPLE = (["HYPH", "VBN"], ["HYPH", "VBD"])
_CURRENCIES = frozenset(("$", "€", "£", "¥", "US$"))
_MOST_TOKENS = 16


class Chunk(NamedTuple):
    """The tokens from `first` to `last`, around a head."""

    head: Node
    first: Node
    last: Node
    sort: Sort
    extended: bool = False  # It takes in a description, or what follows "of".


def sort_of_example(wordnet: WordNet, column: str, filler: str) -> Sort:
    """What an example's filler is. A name is only a name, unless its column says "place"."""
    head = re.split(r" (?:of|with|in|for) ", filler)[0].split()[-1]
    kind = _KINDS.get(nouns.kind(wordnet, singular(head.lower())))
    if _AMOUNT.search(filler):
        return "amount"
    if _DATE.search(filler) and not re.search(r"[A-Z]|[a-z]{6}", _DATE.sub("", filler)):
        return "date"
    if head[0].isdigit():
        return "number" if head == filler else "name"
    opens = head == filler and kind == "people" and is_plural(head)  # "Hackers stole"
    if head[0].isupper() and not opens:
        return "place" if nouns.is_place(wordnet, re.split("[ _-]", column)[-1]) else "name"
    return kind or "thing"


def _sort(wordnet: WordNet, head: Node, text: str) -> Sort:
    if head.pos == "PRON":
        return "pronoun"
    if _AMOUNT.search(text) and (head.pos != "NOUN" or head.entity or _AMOUNT.search(head.text)):
        return "amount"
    if head.entity in ("DATE", "TIME") and _DURATION.search(text) and not _ANCHOR.search(text):
        return "number"
    if head.head.entity == "PERSON" != head.entity and head.dep in ("compound", "nmod"):
        return "body" if head.entity == "ORG" else "people"  # a title
    if head.entity in _ENTITIES and (_ENTITIES[head.entity] != "place" or not head.text.islower()):
        return _ENTITIES[head.entity]
    if head.pos == "NUM":
        return "number"
    if _is_name(head):
        return "name"
    return _KINDS.get(nouns.kind(wordnet, head.lemma), "thing")


def _joined(tokens: list[Node], number: int) -> bool:
    """Whether a token and the one before it are one name, amount or hyphenated word."""
    before, token = tokens[number - 1], tokens[number]
    tight = before.end == token.start and bool({before.text, token.text} & {"-", "/"})
    return tight or token.continues or before.text in _CURRENCIES


def _runs_on(noun: Node, following: Node) -> bool:
    """The parser often ends a compound of unknown words too early."""
    common = noun.tag == "NN" and following.tag in ("NN", "NNS") and not following.entity
    return common and noun.dep not in ("compound", "nmod") and following.dep not in SUBJECTS


def _whole(tokens: list[Node], first: int, last: int) -> tuple[int, int]:
    """Bounds that cut no name in two, and that keep its ", Inc."."""
    while first > 0 and _joined(tokens, first):
        first -= 1
    while last + 1 < len(tokens):
        comma = tokens[last + 1].text == "," and last + 2 < len(tokens)
        ending = tokens[last + 1 + comma]
        if ending.lower.rstrip(".") in NAME_ENDINGS and ending.text[0].isupper():
            last = ending.number
        elif _joined(tokens, last + 1) or _runs_on(tokens[last], tokens[last + 1]):
            last += 1
        else:
            break
    return first, last


def _is_name(head: Node) -> bool:
    return head.pos == "PROPN" and not head.text.islower()


def _bounds(tokens: list[Node], head: Node, *, described: bool = False) -> tuple[int, int]:
    """A head with the modifiers before it. A name comes bare, unless it is to be `described`."""
    parts, bare = [head], _is_name(head) and not described
    if not (bare and head.entity == "PERSON") and head.entity not in ("DATE", "MONEY"):
        for part in parts:
            parts += [
                child
                for child in part.children
                if (child.dep in _MODIFIERS or (part is not head and child.dep == "advmod"))
                and (not bare or (child.dep in ("compound", "nummod") and child.tag != "NN"))
                and (child.dep != "case" or part is not head)
            ]
    numbers = [part.number for part in parts]
    first, last = _whole(tokens, min(numbers), max(numbers))
    while tokens[last].tag in ("POS", "HYPH", ",", "-LRB-", "-RRB-") and last > head.number:
        last -= 1
    while tokens[first].pos == "PUNCT" and first < head.number:
        first += 1
    return first, last


def _is_head(tokens: list[Node], node: Node) -> bool:
    if not any(map(str.isalnum, node.text)) or node.tag in ("WDT", "WP", "WP$", "EX"):
        return False
    if node.lower.rstrip(".") in HONORIFICS and node.dep == "compound":
        return False
    if [one.tag for one in tokens[node.number + 1 : node.number + 3]] in _BEFORE_PARTICIPLE:
        return node.pos != "ADV"  # "drug-induced"
    above = node.head
    same = above.entity == node.entity != "" and abs(above.number - node.number) <= 4
    if above is not node and same and node.dep not in ("conj", "appos", "nsubj", "poss"):
        return False  # It is part of a longer name.
    if node.dep in ("compound", "nmod"):
        return node.pos in _NOUNS and not (above.pos == node.pos == "PROPN" and not above.entity)
    if node.pos in (*_NOUNS, "PRON"):
        return True
    return node.dep in _OBJECTS or (node.pos == "NUM" and node.dep not in _MODIFIERS)


def phrases(wordnet: WordNet, tokens: list[Node]) -> Iterator[Chunk]:
    """Every phrase of a sentence. One may lie inside another."""
    for head in (one for one in tokens if _is_head(tokens, one)):
        first, last = _bounds(tokens, head)
        if last - first >= _MOST_TOKENS:
            continue
        sort = _sort(wordnet, head, " ".join(one.text for one in tokens[first : last + 1]))
        yield Chunk(head, tokens[first], tokens[last], sort)
        if _is_name(head) and head.below("det") and head.entity != "PERSON":
            start = _bounds(tokens, head, described=True)[0]
            if last - _MOST_TOKENS < start < first - 1:  # "a new high-end GPU"
                yield Chunk(head, tokens[start], tokens[last], sort, extended=True)
        for link in head.below("prep"):
            if link.lower == "of" and link.number == last + 1 and (objects := link.below("pobj")):
                end = _bounds(tokens, objects[0])[1]
                if last < end < first + _MOST_TOKENS:
                    yield Chunk(head, tokens[first], tokens[end], sort, extended=True)
