"""Which sentences can hold an event. The index alone decides, so that only those are parsed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from storage.focus.parses import Span
from storage.index.arrays import Array
from storage.index.search import Index
from storage.index.segment import Phrases, Segment
from workers.focus.events.vocabulary import forms_of, plain
from workers.focus.events.wordnet import WordNet

# A word's sentences are always parsed if it is so likely to name the event, and never if it is
# less likely than FAINT. In between, the likeliest words go first while an allowance lasts.
SURE, FAINT = 0.1, 0.001
SHARE, LEAST_TOKENS, MOST_TOKENS = 0.06, 70_000, 400_000  # the allowance
# What a table's neighbouring sentence is worth, beside the one with the word: more if that has a
# pronoun to resolve. Only the allowance pays for the others.
_BEFORE_PRONOUN, _NEIGHBOUR = 0.2, 0.09
_PRONOUNS = frozenset(("it", "he", "she", "company"))
_Forms = dict[str, dict[tuple[str, ...], float]]


class Scouted(NamedTuple):
    """Sentences by text id, and the words of which they hold every use."""

    words: dict[str, float]  # each with its chance to name the event
    sentences: dict[int, set[Span]]


def _by_form(chances: Mapping[str, float], wordnet: WordNet) -> _Forms:
    """For the first token of each form, its particles and the best chance of a word so written."""
    forms = defaultdict[str, dict[tuple[str, ...], float]](dict)
    for word, value in chances.items():
        for head, *particles in (form.split(" ") for form in forms_of(word, wordnet)):
            rest = () if value == 1 else tuple(particles)  # A seed's may stand apart: "blew it up".
            forms[head][rest] = max(value, forms[head].get(rest, 0))
    return forms


def _worth(segment: Segment, forms: _Forms, neighbours: bool) -> Array:
    """For each sentence of a segment, the chance of its likeliest word."""
    spelled = list(map(plain, segment.words))
    found = [
        ([token, *rest], value)
        for token, form in zip(segment.words, spelled, strict=True)
        for rest, value in forms.get(form, {}).items()
    ]
    worth = np.zeros(len(segment.breaks) - 1)
    numbers, positions = segment.locate(Phrases([phrase for phrase, _ in found]))
    values = np.array([value for _, value in found])[numbers]
    np.maximum.at(worth, segment.sentence_of(positions), values)
    if not neighbours:
        return worth
    pronouns = np.array([form in _PRONOUNS for form in spelled], bool)
    before = np.full(len(worth), _NEIGHBOUR)
    before[segment.sentence_of(np.flatnonzero(pronouns[segment.ids]))] = _BEFORE_PRONOUN
    text = segment.text_of(segment.breaks[:-1] + 1)
    together, near = text[1:] == text[:-1], worth.copy()
    near[:-1] = np.maximum(near[:-1], (worth * before)[1:] * together)
    near[1:] = np.maximum(near[1:], worth[:-1] * _NEIGHBOUR * together)
    np.maximum.at(near, np.searchsorted(text, text), worth * _NEIGHBOUR)  # the text's opening
    return near


def _sentences(chosen: Iterable[tuple[Segment, Array]]) -> dict[int, set[Span]]:
    found = defaultdict[int, set[Span]](set)
    for segment, wanted in chosen:
        numbers = np.flatnonzero(wanted & (np.diff(segment.breaks) > 1))
        numbers = numbers[segment.live[segment.text_of(segment.breaks[numbers] + 1)]]
        for text_id, start, end in segment.spans(numbers):
            found[text_id].add((start, end))
    return dict(found)


def scout(
    index: Index, chances: Mapping[str, float], wordnet: WordNet, *, neighbours: bool
) -> Scouted:
    """The sentences of the likeliest words. A seed's word has the chance 1."""
    chances = {word: value for word, value in chances.items() if value >= FAINT}
    forms = _by_form(chances, wordnet)
    worths = [_worth(segment, forms, neighbours) for segment in index.segments]
    worth = np.concatenate([[0], *worths])
    sizes = np.concatenate([[0], *(np.diff(segment.breaks) for segment in index.segments)])
    order = np.argsort(-worth, kind="stable")
    allowance = np.clip(SHARE * index.tokens, LEAST_TOKENS, MOST_TOKENS)
    unpaid = worth[order][np.cumsum(sizes[order]) > allowance]
    cut = min(float(unpaid.max(initial=0)), SURE)
    chosen = zip(index.segments, (one > cut for one in worths), strict=True)
    return Scouted({w: value for w, value in chances.items() if value > cut}, _sentences(chosen))


def everything(index: Index) -> dict[int, set[Span]]:
    """Every sentence, which the paper's rankings need."""
    return _sentences((one, np.ones(len(one.breaks) - 1, bool)) for one in index.segments)
