"""Which passages to parse next: the likeliest first, for as long as the budget lasts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from storage.focus.parses import Passage
from storage.index.search import Index
from workers.focus.events.notation import forms

ROUND_WORDS = 300_000  # Pauses and verdicts are seen between two rounds.
_PADDING = 2000  # Characters added to each text, so that one hit in a fragment is not the best.


def seed_hit_share(index: Index, seeds: Sequence[Sequence[str]]) -> Counter[int]:
    """For each text, its share of the hits for each event's seed words, summed over the events."""
    total = Counter[int]()
    for patterns in seeds:
        phrases = sorted({form for one in patterns for form in forms(one.split(" ")[1])})
        hits = Counter[int]()
        for segment, _, positions in index.locate(phrases):
            hits.update(np.asarray(segment.text_ids)[segment.text_of(positions)].tolist())
        whole = hits.total()
        total.update({text_id: count / whole for text_id, count in hits.items()})
    return total


def next_round(
    waiting: Sequence[tuple[Passage, int]], hits: Counter[int], spent: int, budget: int
) -> tuple[list[Passage], bool]:
    """The next passages, and whether more will follow them.

    They are a prefix of one fixed order, so a run that is interrupted parses the same ones.
    """
    chosen, words = list[Passage](), 0
    for passage, _ in sorted(waiting, key=lambda w: -hits[w[0].text_id] / (w[1] + _PADDING)):
        if spent + words + passage.words > budget:
            break
        if words >= ROUND_WORDS:
            return chosen, True
        chosen.append(passage)
        words += passage.words
    return chosen, False
