"""Telling the user when documents lack the capitals or punctuation by which names are found."""

from collections import Counter

import numpy as np

from storage.index.arrays import Array
from storage.index.segment import word_hashes
from workers.focus.classes.combined import tags
from workers.focus.classes.combined.stream import Stream
from workers.language.lexicon import FUNCTION_WORDS

_TEXTS, _PIECES = 200, 2000  # the sample: so many texts, and so much of each
_LEAST_WORDS = 12
_PROSE = 0.15  # the least share of function words in prose, unlike in a table or a list
_CAPITALISED = 0.9  # of the other words
_WORDS_PER_MARK = 60
_WORTH_TELLING = 0.2  # of the texts


def _lack(tagged: Array, small: Array) -> str:
    """What is amiss with one text. `small` marks its function words."""
    words = np.count_nonzero(tagged >= tags.FIRST_SMALL)
    if words < _LEAST_WORDS or small.sum() < _PROSE * words:
        return ""
    content = tagged[(tagged >= tags.FIRST_LOWER) & ~small]
    if np.count_nonzero(content >= tags.FIRST_UPPER) > _CAPITALISED * len(content):
        return "are in capitals or Title Case"
    marks = np.count_nonzero((tagged > tags.SLASH) & (tagged < tags.FIRST_SMALL))
    return "have no punctuation" if marks * _WORDS_PER_MARK < words else ""


def note(stream: Stream) -> str:
    """A sentence for `status`, or nothing."""
    small = word_hashes(sorted(FUNCTION_WORDS))
    starts, ends = stream.text_starts[:_TEXTS], stream.text_starts[1 : _TEXTS + 1]
    lacks = Counter[str]()
    for start, end in zip(starts.tolist(), ends.tolist(), strict=False):
        at = np.arange(start, min(end, start + _PIECES))
        lacks[_lack(stream.tags[at], np.isin(stream.hashes[stream.words(at)], small))] += 1
    shares = ((lack, times / len(ends)) for lack, times in lacks.most_common() if lack)
    told = [f"{share:.0%} {lack}" for lack, share in shares if share >= _WORTH_TELLING]
    return f"Of the documents, {' and '.join(told)}, so fewer names are found." * bool(told)
