"""Applying rules to the sentences that the index finds for them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from storage.focus.claims import Evidence
from storage.index import repeats
from storage.index.search import Index
from workers.language.matcher import Matcher
from workers.language.names import key
from workers.language.rules import instantiate


@lru_cache(maxsize=256)
def matcher_for(labels: tuple[str, ...], patterns: tuple[str, ...] = ()) -> Matcher:
    """The generic rules for some labels, compiled."""
    return Matcher(instantiate(labels, patterns))


def search(index: Index, matcher: Matcher) -> list[Evidence]:
    """Everything that a matcher's rules find in an index."""
    evidence = []
    for segment, _, positions in index.locate(sorted(matcher.anchors)):
        found = [
            (number, extraction)
            for number in np.unique(segment.sentence_of(positions)).tolist()
            for extraction in matcher.extract(segment.sentence(number))
        ]
        quotes = index.quote(segment, np.array([number for number, _ in found]))
        evidence += [
            Evidence(key(e.name), e.name, e.rule.text, *quote, e.kind, next(iter(e.aliases), None))
            for (_, e), quote in zip(found, quotes, strict=True)
        ]
    return evidence


def once(index: Index, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Evidence less what only repeats an earlier piece: in a copied sentence, or a near-copy."""
    places = np.array([(one.text_id, one.start) for one in evidence], np.int64).reshape(-1, 2)
    prints, families = (column.tolist() for column in repeats.origins(index.segments, *places.T))
    said: set[tuple[str, str, int]] = set()
    holders: dict[tuple[str, str, int], int] = {}  # the text that speaks for its family
    kept = []
    for one, sentence, family in zip(evidence, prints, families, strict=True):
        copied = sentence and (one.key, one.rule, sentence) in said
        said.add((one.key, one.rule, sentence))
        if holders.setdefault((one.key, one.rule, family), one.text_id) == one.text_id:
            kept += [] if copied else [one]
    return kept
