"""Applying rules to the sentences that the index finds for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from storage.database import Connection
from storage.focus.claims import Evidence
from storage.index import repeats
from storage.index.search import Index
from storage.index.tokens import tokenize
from storage.ingest import documents
from workers.language import layouts
from workers.language.matcher import Extraction, Matcher
from workers.language.names import key
from workers.language.rules import instantiate


@lru_cache(maxsize=256)
def matcher_for(labels: tuple[str, ...], patterns: tuple[str, ...] = ()) -> Matcher:
    """The generic rules for some labels, compiled."""
    return Matcher(instantiate(labels, patterns))


def _evidence(found: Extraction, quote: tuple[int, int, str]) -> Evidence:
    name, kind, alias = found.name, found.kind, next(iter(found.aliases), None)
    return Evidence(key(name, kind), name, found.rule.text, *quote, kind, alias)


def _below(
    db: Connection, matcher: Matcher, text_id: int, heads: Sequence[tuple[int, list[str]]]
) -> Iterator[Evidence]:
    """What the rules find in the lists of a text. `heads` has each announcement's end and words."""
    text = documents.text(db, text_id) or ""
    lists = {items[0][0]: items for _, own in documents.lists(db, [text_id]) for items in own}
    for end, head in heads:
        for start, stop in layouts.items_below(text, end, lists):
            item = layouts.name_in(tokenize(text[start:stop].rstrip(" .\r")))
            # The item stands twice, since some patterns ask for a list.
            found = matcher.extract([*head, *item, "and", *item])
            if first := next((one for one in found if one.start >= len(head)), None):
                yield _evidence(first, (text_id, start, text[start:stop]))


def search(index: Index, matcher: Matcher) -> list[Evidence]:
    """Everything that a matcher's rules find in an index."""
    evidence = []
    for segment, _, positions in index.locate(sorted(matcher.anchors)):
        found, heads = [], []
        for number in np.unique(segment.sentence_of(positions)).tolist():
            tokens = segment.sentence(number)
            found += [(number, extraction) for extraction in matcher.extract(tokens)]
            if tokens[-1] in layouts.ANNOUNCING:
                heads.append((number, tokens))
        quotes = index.quote(segment, np.array([number for number, _ in found]))
        evidence += [_evidence(one, quote) for (_, one), quote in zip(found, quotes, strict=True)]
        by_text = defaultdict(list)
        spans = segment.spans(np.array([number for number, _ in heads], np.int64))
        for (text_id, _, end), (_, tokens) in zip(spans, heads, strict=True):
            by_text[text_id].append((end, tokens))
        for text_id, own in by_text.items():
            evidence += _below(index.db, matcher, text_id, own)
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
