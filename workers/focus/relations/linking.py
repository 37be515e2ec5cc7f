"""The words that link two names, less those that only describe either of them."""

from collections.abc import Collection

from workers.language.inflect import singular
from workers.language.lexicon import ARTICLES, NOUN_VERBS
from workers.language.phrases import is_verb
from workers.language.words import NOUN, VERB, is_plural_noun, shape

OTHER = "*"  # stands for any other name among the linking words
_DETERMINERS = ARTICLES | {"his", "her", "their", "several", "many", "such", "numerous"}
_APPOSITIVES = ARTICLES | {"one", "which", "who"}


def _without_asides(words: list[str]) -> list[str]:
    while ")" in words and "(" in words[: words.index(")")]:
        close = words.index(")")
        opening = close - words[close::-1].index("(")
        words = words[:opening] + words[close + 1 :]
    return words


def _without_apposition(words: list[str], cues: Collection[str]) -> list[str]:
    """The words after the first name's description: ", a common painkiller,"."""
    if words[:1] == [","] and "," in words[2:-1]:
        end = words.index(",", 2)
        describes = words[1] in _APPOSITIVES or (words[1] != OTHER and is_verb(words[end + 1]))
        if describes and not any(word in cues for word in words[:end]):
            return words[end + 1 :]
    return words


def _introduction_end(words: list[str], heads: Collection[str]) -> int:
    """Where the phrase ends that introduces a name: "films (such as)", "the city (of)"."""
    end = len(words)
    if words[-2:] == ["such", "as"] or words[-1] in ("including", "like"):
        end -= 1 + (words[-1] == "as")
        end -= words[end - 1 : end] == [","]
        return end if end and is_plural_noun(words[end - 1]) else len(words)
    return end - (words[-1] in ("of", ",", "as") and singular(words[-2]) in heads)


def _without_description(words: list[str], cues: Collection[str], heads: Collection[str]) -> int:
    """How many words come before the second name's own phrase: "the 1975 thriller", "severe"."""
    start = end = _introduction_end(words, heads)
    labelled = singular(words[end - 1]) in heads
    while start > 1 and (word := words[start - 1]) not in cues:
        if word in _DETERMINERS:
            return start - 1
        if word == "'s" and words[start - 2] == OTHER:
            return max(start - 2, 1)
        verbal = shape(word) == VERB or word in NOUN_VERBS or word.endswith("ing")
        if not (labelled if verbal else word in (OTHER, "-") or shape(word) == NOUN):
            break
        start -= 1
    return start if start < end else len(words)


def linking_words(between: list[str], cues: Collection[str], heads: Collection[str]) -> list[str]:
    """`cues` are the relation's own words, and `heads` those of the second name's class."""
    words = _without_apposition(_without_asides(between), cues)
    return words[: _without_description(words, cues, heads)] if len(words) > 1 else words
