"""Further labels: kin from the background ("disorder"), and subclasses that the rules find."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from storage.focus.claims import Evidence
from storage.index.segment import word_hashes
from workers.focus.classes.combined import identity
from workers.focus.classes.combined.stream import Stream
from workers.language import variants
from workers.language.inflect import is_plural, plural, singular

_MOST_SUBCLASSES = 12
_MOST_SENTENCES = 12_000  # that are read for all further labels of one class
_MANY_HITS = 1000  # With more, a subclass must be named in two documents.


def _subclasses(hits: Sequence[Evidence], labels: Sequence[str]) -> list[str]:
    """The plural nouns most often found as instances: "drugs such as statins"."""
    texts = defaultdict(set)
    own = {label.lower() for label in labels}
    for hit in hits:
        if hit.kind == "term" and hit.spelling.islower() and is_plural(hit.spelling.split()[-1]):
            label = singular(hit.spelling)
            # "large cities" needs no rules of its own: those for "city" read past the adjective.
            if label not in own and label.split()[-1] not in own and plural(label) == hit.spelling:
                texts[label].add(hit.text_id)
    least = 2 if len(hits) > _MANY_HITS else 1
    ranked = sorted((x for x in texts if len(texts[x]) >= least), key=lambda x: (-len(texts[x]), x))
    return ranked[:_MOST_SUBCLASSES]


def proposed(
    stream: Stream, hits: Sequence[Evidence], labels: Sequence[str], kin: Sequence[str]
) -> list[str]:
    """The further labels that the corpus uses, as far as the budget goes."""
    own = {spelling for label in labels for spelling in variants.singulars(label)}
    ranked = [one for one in dict.fromkeys([*_subclasses(hits, labels), *kin]) if one not in own]
    heads = [identity.pieces(label)[-1].lower() for label in ranked]
    wanted = word_hashes([*heads, *map(plural, heads)])
    at = np.flatnonzero(np.isin(stream.hashes, wanted))
    counts = dict(zip(stream.hashes[at].tolist(), stream.counts[at].tolist(), strict=True))
    uses = np.array([counts.get(word, 0) for word in wanted.tolist()], np.int64)
    chosen, budget = [], _MOST_SENTENCES
    for label, cost in zip(ranked, uses.reshape(2, -1).sum(0).tolist(), strict=True):
        if 0 < cost <= budget:
            chosen.append(label)
            budget -= cost
    return chosen
