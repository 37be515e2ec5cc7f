"""The words of a corpus that could name an event, and where they stand. Nothing is parsed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from storage.index.arrays import Array, ranges
from storage.index.search import Index
from storage.index.tokens import BREAK
from workers.focus.events.kinship import happens
from workers.focus.events.patterns import split_word, tally
from workers.focus.events.wordnet import WordNet
from workers.language.inflect import plural, singular, verb_forms

SAMPLE_TOKENS = 2_000_000  # Of a larger corpus, about so many are looked at.
_PARTICLES = "up down out off over away back aside".split()
_NEW_WORD = 5  # A word that WordNet lacks counts once it stands so often in lower case.


def plain(token: str) -> str:
    """A token as `forms_of` has it. In "drug-induced", the last part is the word."""
    return token.lower().rpartition("-")[2] or token


def forms_of(word: str, wordnet: WordNet) -> set[str]:
    """How a word such as "step_down/v" may be written, in lower case."""
    lemma, pos = split_word(word.lower())
    head, *particles = lemma.split("_")
    heads = verb_forms(head) if pos == "v" else (head, plural(head)) if pos == "n" else (head,)
    return {" ".join([one, *particles]) for one in (*heads, *wordnet.irregular(head, pos))}


def _sample(index: Index) -> Iterator[tuple[list[str], Array, Array]]:
    """Each segment's words, with the tokens and the sizes of its texts that their hashes choose."""
    share = SAMPLE_TOKENS / max(index.tokens, 1)
    least = min(one.text_hashes[one.live].min(initial=2**64 - 1) for one in index.segments)
    for segment in index.segments:
        drawn = (segment.text_hashes / 2.0**64 < share) | (segment.text_hashes == least)
        chosen = np.flatnonzero(segment.live & drawn)
        sizes = np.minimum(np.diff(segment.bounds)[chosen], SAMPLE_TOKENS)
        ids = segment.ids[ranges(segment.bounds[chosen] + 1, sizes)]
        used, ids = np.unique(ids, return_inverse=True)
        yield segment.words_at(used), ids, sizes


class Vocabulary:
    """Words such as "bid/v" and "bid/n", in alphabetical order, with a sample of their uses."""

    def __init__(self, index: Index, wordnet: WordNet) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {BREAK: 0})
        self._wordnet = wordnet
        nothing = np.zeros(0, np.int64)
        parts, sizes, lower = [nothing], [nothing], [nothing]
        for words, ids, lengths in _sample(index) if index.segments else ():
            parts.append(np.array([self._numbers[plain(one)] for one in words], np.int64)[ids])
            lower.append(parts[-1][np.array([word.islower() for word in words], bool)[ids]])
            sizes.append(lengths)
        tokens, lengths = (
            self._with_particles(np.concatenate(parts)),
            np.concatenate(sizes),
        )
        text = np.repeat(np.arange(len(lengths)), lengths)
        self._in_texts = tally(tokens, text, (len(self._numbers), len(lengths)))
        self._counts = np.bincount(np.concatenate(lower), minlength=len(self._numbers))
        self.words = sorted(set(self._candidates()))

    def _with_particles(self, tokens: Array) -> Array:
        """The tokens, with "stepped" in "stepped down" standing for both words."""
        spelled, wordnet = list(self._numbers), self._wordnet
        particles = [self._numbers[one] for one in _PARTICLES if one in self._numbers]
        phrasal = {
            form
            for lemma in wordnet.lemmas("v")
            if lemma.partition("_")[2] in _PARTICLES
            for form in forms_of(f"{lemma}/v", wordnet)
        }
        for at in np.flatnonzero(np.isin(tokens[1:], particles)).tolist():
            if (both := f"{spelled[tokens[at]]} {spelled[tokens[at + 1]]}") in phrasal:
                tokens[at] = self._numbers[both]
        return tokens

    def _candidates(self) -> Iterator[str]:
        known, wordnet = set[str](), self._wordnet
        for lemma in wordnet.lemmas("v"):
            if seen := {form for form in forms_of(f"{lemma}/v", wordnet) if form in self._numbers}:
                known |= seen
                yield f"{lemma}/v"
        for form, number in self._numbers.items():
            if not form.isalpha() or len(form) < 3:
                continue
            if adjective := wordnet.senses(form, "a"):
                yield f"{form}/a"
            lemma = singular(form)
            if senses := wordnet.senses(lemma, "n"):
                if any(happens(wordnet, sense) for sense in senses):
                    yield f"{lemma}/n"
            elif not adjective and form not in known and self._counts[number] >= _NEW_WORD:
                yield f"{lemma}/n"

    def in_texts(self, words: Sequence[str]) -> sparse.csr_array:
        """Which texts hold each word."""
        pairs = [
            (row, self._numbers[form])
            for row, word in enumerate(words)
            for form in forms_of(word, self._wordnet)
            if form in self._numbers
        ]
        rows, forms = np.array(pairs, np.int64).reshape(-1, 2).T
        return (tally(rows, forms, (len(words), len(self._numbers))) @ self._in_texts).sign()
