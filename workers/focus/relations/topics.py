"""What each document is about: the member of a class that its title names, or that it dwells on."""

from collections.abc import Mapping

import numpy as np

from storage.index.arrays import Array, firsts
from storage.index.segment import Phrases, Segment

POSSESSIVES = {"it": "its", "he": "his", "she": "her"}
REACH = 3  # A topic that no title names holds for so many sentences around each of its places.
_OPENING = 2.0  # A place in a text's first sentence weighs as much as so many later ones.
# A member that the first sentence lacks needs so many places, and one in this share of sentences.
_LEAST_PLACES, _LEAST_SHARE = 3, 0.1
_ARTICLE = len("The ")


class Topics:
    """One class's topic in each text of a segment. Texts are known by their number in it."""

    def __init__(
        self, segment: Segment, places: Array, sentences: Array, titled: Mapping[int, int]
    ) -> None:
        """`sentences` are those of the places, and `titled` the members that titles name."""
        text_of = segment.text_of(segment.breaks + 1)  # of each sentence
        texts = text_of[sentences]
        openers = segment.sentence_of(segment.bounds + 1)
        self.members = _dwelt_on(places, texts, sentences == openers[texts], np.diff(openers))
        self.members[list(titled)] = list(titled.values())
        own = self.members[texts] == places["member"]
        # Only a text that is headed by a name says "it" and "she" of that name throughout.
        self.heading = np.zeros(len(self.members), bool)
        self.heading[texts[own & (places["start"] <= _ARTICLE)]] = True
        self.heading[list(titled)] = True
        # For each sentence, how far away its text's topic is named: REACH + 1 if not near.
        self.distances = np.full(len(text_of), REACH + 1)
        self.distances[np.isin(text_of, list(titled))] = REACH
        for step in sorted(range(-REACH, REACH + 1), key=abs, reverse=True):
            near = np.clip(sentences[own] + step, 0, len(text_of) - 1)
            self.distances[near[text_of[near] == texts[own]]] = abs(step)


def _dwelt_on(places: Array, texts: Array, opens: Array, lengths: Array) -> Array:
    """For each text, of so many sentences, the number of its weightiest member, or -1."""
    pairs, of_place = np.unique(texts << 32 | places["member"], return_inverse=True)
    weights = np.bincount(of_place, places["probability"] * np.where(opens, _OPENING, 1))
    often = np.maximum(_LEAST_PLACES, _LEAST_SHARE * lengths[pairs >> 32])
    eligible = (np.bincount(of_place, opens) > 0) | (np.bincount(of_place) >= often)
    pairs, weights = pairs[eligible], weights[eligible]
    ranked = pairs[np.lexsort((-weights, pairs >> 32))]
    best = ranked[firsts(ranked >> 32)]
    members = np.full(len(lengths), -1)
    members[best >> 32] = best & 0xFFFFFFFF
    return members


def pronouns(segment: Segment) -> list[str]:
    """For each text, the pronoun that starts most of its sentences."""
    words = list(POSSESSIVES)
    numbers, positions = segment.locate(Phrases([[word.title()] for word in words]))
    uses = np.zeros((len(segment.text_ids), len(words)), np.int64)
    np.add.at(uses, (segment.text_of(positions), numbers), 1)
    return [words[number] for number in uses.argmax(1).tolist()]
