"""What speaks for each word as a name of the event, before any of its sentences is parsed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from storage.focus.mentions import Mention
from storage.index.arrays import Array
from workers.focus.classes.combined.network import Signals
from workers.focus.events.kinship import Kinship, seed_senses
from workers.focus.events.patterns import Patterns, split_word
from workers.focus.events.ranking import relevance
from workers.focus.events.similarity import part_of_speech
from workers.focus.events.vocabulary import Vocabulary
from workers.focus.events.wordnet import WordNet

Encode = Callable[[Sequence[str]], Array]  # a vector of length 1 for each phrase; 0 with no encoder
SHRINK = 5  # Imagined average documents, which keep the statistics of rare words modest.
_MOST_LIFT = 2
_PLAIN = 0.3  # Unrelated words have cosines up to about this, so only what exceeds it counts.
# What each signal means, for `explain`.
WORDING = {
    "": "any word",
    "seed word": "it is a seed's word",
    "usual": "that word usually has the seed's sense",
    "seed lemma": "it is a seed's word in another part of speech",
    "documents": "it occurs in the documents that hold the seeds' words",
    "meaning": "the encoder puts it near a seed's word",
    "topic": "the encoder puts it near all the seeds' words together",
    "synonym": "WordNet has it as a seed's synonym, derived form or effect",
    "narrower": "WordNet has it as a kind of a seed",
    "broader": "WordNet has a seed as a kind of it",
    "similar": "it is near a seed by information content",
    "defined": "its definition names a seed",
}


@dataclass(frozen=True)
class Leads:
    """Words, and each one's signals."""

    words: list[str]
    signals: Signals


def seed_words(seeds: Sequence[str], patterns: Patterns, wordnet: WordNet) -> list[str]:
    """The word of each seed pattern: "bid/v"."""
    return [f"{one.split(' ')[1]}/{part_of_speech(one, patterns, wordnet)}" for one in seeds]


def _lift(in_texts: sparse.csr_array, anchors: Array) -> Array:
    """For each word, the log of its document precision over that of an average word."""
    relevant = relevance(in_texts[anchors], np.ones(len(anchors)))
    prior = (relevant.sum() + 1) / (len(relevant) + 2)
    support = in_texts @ relevant + SHRINK * prior
    return np.asarray(np.log(support / (np.diff(in_texts.indptr) + SHRINK) / prior))


class Lexis:
    """A corpus's words and some more, ready for any seeds among them."""

    def __init__(
        self, vocabulary: Vocabulary, more: Sequence[str], wordnet: WordNet, encode: Encode
    ) -> None:
        bare = [
            Mention(*split_word(word), 0, 0, (0, 0), (), impersonal=True)
            for word in {*vocabulary.words, *more}
        ]
        self._patterns = Patterns([bare])  # one open pattern for each word
        self.words, self._wordnet = self._patterns.words, wordnet
        self._kinship = Kinship(self._patterns, wordnet)
        self._lemmas = np.array([split_word(word)[0] for word in self.words])
        self._vectors = encode([lemma.replace("_", " ") for lemma in self._lemmas.tolist()])
        self._in_texts = vocabulary.in_texts(self.words)

    def leads(self, seeds: Sequence[str], words: Sequence[str]) -> Leads:
        """The signals for seed patterns, which have these words."""
        seeded = np.isin(self.words, words)
        anchors, stranger = np.flatnonzero(seeded), ~seeded
        kin = self._kinship.features(seed_senses(seeds, self._patterns, self._wordnet))
        centre = self._vectors[anchors].sum(0)
        centre /= max(float(np.linalg.norm(centre)), 1e-9)
        others = kin | {
            "seed lemma": np.isin(self._lemmas, self._lemmas[anchors]),
            "documents": np.minimum(_lift(self._in_texts, anchors), _MOST_LIFT),
            "meaning": (self._vectors @ self._vectors[anchors].T - _PLAIN).max(1, initial=0),
            "topic": np.maximum(self._vectors @ centre - _PLAIN, 0),
        }
        own = {"seed word": 1.0 * seeded, "usual": seeded * (kin["synonym"] + kin["narrower"])}
        return Leads(self.words, own | {name: stranger * one for name, one in others.items()})
