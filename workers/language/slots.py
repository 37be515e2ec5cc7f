"""Filling a pattern's slot, once its fixed words have matched around a label."""

from typing import NamedTuple

from workers.language.labels import owned_by_next
from workers.language.lexicon import AUXILIARIES, HONORIFICS, PREPOSITIONS
from workers.language.lists import lacks_verb, list_at, list_before, starts_clause, subject_before
from workers.language.phrases import (
    Phrase,
    is_verb,
    is_whole,
    name_within,
    phrase_at,
    phrase_before,
)
from workers.language.words import ADVERB, CAPITAL, is_agent, shape

_LISTS = frozenset({"{items}", "{names}", "{titles}", "{list}"})
_ANY_KIND = frozenset({"{item}", "{items}"})


class LabelSpan(NamedTuple):
    """One mention of a label, at `tokens[start:end]`."""

    tokens: list[str]
    start: int
    end: int
    noun: str  # the label's head word, in the singular
    capitalised: bool  # whether the text gives it a capital that the label lacks


def fill(span: LabelSpan, slot: str, i: int) -> list[Phrase]:
    """The phrases in a slot, given its token that is nearest to the label."""
    found = _after(span, slot, i) if i >= span.end else _before(span, slot, i + 1)
    if found and slot not in _ANY_KIND:
        found = [phrase for phrase in found if _fits(span.tokens, phrase, slot)]
    return [] if slot == "{list}" and len(found) < 2 else found


def _fits(tokens: list[str], phrase: Phrase, slot: str) -> bool:
    if phrase.kind == "title":
        return not slot.startswith("{name") and not tokens[phrase.start].islower()
    return phrase.kind == "name" and not slot.startswith("{title")


def _after(span: LabelSpan, slot: str, i: int) -> list[Phrase]:
    tokens, token = span.tokens, span.tokens[i]
    opens = token in ("“", "The") or (token == "the" and i > span.end)
    if not opens and slot not in _ANY_KIND and shape(token) != CAPITAL:
        return []
    if i == span.end + 1 and tokens[i - 1] == "of" and owned_by_next(tokens, span.start, span.end):
        return []
    if slot in _LISTS:
        return list_at(tokens, i, span.start, span.noun)
    phrase = phrase_at(tokens, i)
    if phrase and phrase.kind == "term" and slot == "{name}" and i > span.end:
        phrase = name_within(tokens, phrase)
    if not phrase or not is_whole(tokens, phrase):
        return []
    beside = phrase.kind != "title" and i - span.end == (tokens[span.end] == ",")
    return [] if beside and not _introduces(span, phrase) else [phrase]


def _introduces(span: LabelSpan, name: Phrase) -> bool:
    """Whether the label is the title of the name beside it, as in "actor Tom Hanks"."""
    tokens, words = span.tokens, name.end - name.start
    if tokens[name.start] in HONORIFICS and not is_agent(span.noun):
        return False  # "left the country Mr Lee said", where a stop is missing
    if span.capitalised:
        return is_agent(span.noun) and words > 1  # not "City Hall"
    if words == 1 and is_verb(tokens[name.after]) and span.start > 1:
        return False  # "the last film Welles made"
    fronted = tokens[0].lower() in PREPOSITIONS and span.start <= 2  # "In the film Bond is"
    return not fronted or (tokens[name.after] == "," and tokens[span.end] != ",")


def _before(span: LabelSpan, slot: str, end: int) -> list[Phrase]:
    tokens = span.tokens
    stated = tokens[end] in AUXILIARIES
    if slot in _LISTS:
        phrases = list_before(tokens, end)
        return [] if stated and phrases and not starts_clause(tokens, phrases[0]) else phrases
    phrase = subject_before(tokens, end) if stated else phrase_before(tokens, end)
    if not phrase or (tokens[end] == "," and not _describes(span, phrase, end)):
        return []
    owned = phrase.kind == "term" and "'s" in tokens[phrase.start : phrase.end]
    return [] if owned and tokens[phrase.end - 1] != span.noun else [phrase]


def _describes(span: LabelSpan, name: Phrase, comma: int) -> bool:
    """Whether the label after a comma describes the name before it: "Tartu, a city"."""
    tokens, following = span.tokens, span.tokens[span.end]
    if name.kind == "name" and tokens[name.start - 1] == ",":
        return False  # the end of a list, or "Austin, Texas, a city"
    if following in AUXILIARIES:
        return False  # "In Peru, a city is ..."
    if tokens[comma + 1] == "the":  # "the largest city in", but not "After Jena, the city grew"
        ranked = span.start > comma + 2 and owned_by_next(tokens, span.start, span.end)
        return ranked and not is_verb(following) and shape(following) != ADVERB
    return not (tokens[0].lower() in PREPOSITIONS and lacks_verb(tokens, comma))
