"""Corrections for rare names, where the rules understand a place better than the networks do.

The networks see that "Idaho" follows "cities such as Boise,", and that a list's item stands alone
on its line. The rules know that the one only says which Boise, and that the other was announced.
The numbers here are set by judgement: the annotated collections have too few such places.
"""

from collections import Counter

import numpy as np

from storage.index.arrays import Array
from storage.index.segment import word_hashes
from storage.index.tokens import tokenize
from workers.focus.apply import matcher_for
from workers.focus.classes.combined import hits, identity, tags
from workers.focus.classes.combined.assessment import Sought
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.stream import PADDING, Stream
from workers.focus.classes.combined.survey import PoolSurvey
from workers.language.matcher import Aside, Matcher

CEILING = -1.0  # log-odds, for a name that the rules set aside
REASON = "it stands where it is doubted, or is only part of a member's name or address"
_ANNOUNCED = 2.5  # log-odds that an item loses by having no sentence around it
_MOST_LIFTED = 1.5  # No correction takes a name beyond these log-odds.
_MOST_PLACES = 8  # A name with more has a life outside the rules' sentences.
_LINE = 80  # characters. A longer item has words around its name.
_MOST_READ = 1000  # places, of the likeliest names


def _suspects(seen: PoolSurvey, matcher: Matcher, odds: Array) -> Places:
    """The places near a label, of rare and likely names that no rule found."""
    pool, stream = seen.pool, seen.pool.stream
    suspect = (odds > CEILING) & (pool.counts <= _MOST_PLACES)
    suspect[seen.hit_rows[(seen.hit_rows >= 0) & (seen.hits.tiers != hits.FURTHER)]] = False
    places = pool.sample[suspect[pool.sample.owners]]
    around = places.starts[:, None] + np.arange(-PADDING, PADDING)
    sentences = np.cumsum(stream.tags[around] == tags.BREAK, 1)
    labels = word_hashes([identity.pieces(anchor)[-1].lower() for anchor in matcher.anchors])
    is_label = np.isin(stream.hashes, labels)[stream.words(around)]
    places = places[(is_label & (sentences == sentences[:, [PADDING]])).any(1)]
    return places[np.argsort(-odds[places.owners], kind="stable")[:_MOST_READ]]


def _asides(stream: Stream, matcher: Matcher, start: int, end: int) -> list[Aside]:
    """What the rules set aside around some pieces."""
    low, high = start, end
    while stream.tags[low - 1] != tags.BREAK:
        low -= 1
    while stream.tags[high] != tags.BREAK:
        high += 1
    tokens: list[str] = []
    numbers, glued = [], False
    for piece in stream.spell(stream.words(np.arange(low, high))):
        is_glue = piece in (tags.GLUED_HYPHEN, tags.GLUED_SLASH)
        tokens.append(tokens.pop() + piece.strip() if glued or is_glue else piece)
        numbers.append(len(tokens) - 1)
        glued = is_glue
    first, last = numbers[start - low], numbers[end - low - 1]
    return [one for one in matcher.set_aside(tokens) if one.start <= first and last < one.end]


def _announced(seen: PoolSurvey, matcher: Matcher) -> Array:
    """The rare rows that a rule found on a line of their own."""
    rare = np.append(seen.pool.counts <= _MOST_PLACES, False)[seen.hit_rows]
    found = []
    for at in np.flatnonzero(rare & (seen.hits.tiers == hits.OWN)).tolist():
        hit = seen.hits.evidence[at]
        if len(hit.sentence) <= _LINE and matcher.anchors.isdisjoint(tokenize(hit.sentence)):
            found.append(seen.hit_rows[at])
    return np.array(found, np.int64)


def corrected(seen: PoolSurvey, sought: Sought, odds: Array) -> Array:
    """Log-odds in which what is set aside is held down, and items and whole names are lifted."""
    pool, matcher = seen.pool, matcher_for(tuple(sought.labels), tuple(sought.patterns))
    places, found = _suspects(seen, matcher, odds), odds.copy()
    items = _announced(seen, matcher)
    found[items] = np.maximum(odds[items], np.minimum(odds[items] + _ANNOUNCED, _MOST_LIFTED))
    empty = Counter[int]()  # for each row, its places that say nothing for it
    columns = (column.tolist() for column in (places.owners, places.starts, places.ends))
    for row, start, end in zip(*columns, strict=True):
        asides = _asides(pool.stream, matcher, start, end)
        empty[row] += bool(asides)
        if empty[row] == pool.counts[row] or any(aside.against for aside in asides):
            found[row] = CEILING
            names = identity.of_phrases([aside.whole for aside in asides if aside.whole])
            wholes = pool.find(names | np.uint64(identity.NAME))
            wholes = wholes[wholes >= 0]
            found[wholes] = np.maximum(found[wholes], min(odds[row], _MOST_LIFTED))
    return found
