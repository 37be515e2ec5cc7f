"""List extraction: a list or table column with several believed members offers its other items."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from storage.database import Connection
from storage.focus.claims import BELIEVED_LOG_ODDS, Evidence
from storage.index.arrays import Array
from storage.ingest import documents
from workers.language.names import key

RULE = "X in a list of believed instances"
_DISBELIEVED = -3.0  # log-odds
_FULL_WEIGHT, _CEILING = 5.0, 2.0  # log-odds
_LEAST_BELIEVED = 3
_MOST_WORDS = 8
_NOTE = re.compile(r"\s[-–—]\s|\s?[(\[]|[,:]\s")  # "Lyon (513,000)", "Lyon – on the Rhône"


@dataclass(frozen=True)
class Offer:
    """An item of such a list."""

    evidence: Evidence
    believed: int
    size: int

    @property
    def weight(self) -> float:
        """Log-odds. They are set by judgement: no labelled lists were at hand to fit them."""
        return _FULL_WEIGHT * self.believed / self.size

    def raised(self, log_odds: float) -> float:
        """An item's log-odds with the list's: up to its believed share, and never to belief."""
        share = math.log(self.believed / max(self.size - self.believed, 1))
        return max(log_odds, min(log_odds + self.weight, share, _CEILING))


def offers(db: Connection, log_odds: Mapping[str, float], naming: Array) -> list[Offer]:
    """The items not yet believed, of every list that is mostly not known to be something else.

    `naming` has the text of each likely occurrence. Only texts that have several are read.
    """
    found = []
    text_ids, times = np.unique(naming, return_counts=True)
    for text_id, lists in documents.lists(db, text_ids[times >= _LEAST_BELIEVED].tolist()):
        text = documents.text(db, text_id) or ""
        for spans in lists:
            items = {}
            for start, end in spans:
                name = _NOTE.split(text[start:end][:200], 1)[0].strip(' .;*"“”')
                if any(map(str.isalpha, name)) and len(name.split()) <= _MOST_WORDS:
                    items[key(name)] = (" ".join(name.split()), start, end)
            known = [log_odds[item] for item in items if item in log_odds]
            believed = sum(odds >= BELIEVED_LOG_ODDS for odds in known)
            if believed < max(_LEAST_BELIEVED, 2 * sum(odds <= _DISBELIEVED for odds in known)):
                continue
            for item, (name, start, end) in items.items():
                if log_odds.get(item, 0) < BELIEVED_LOG_ODDS:
                    evidence = Evidence(item, name, RULE, text_id, start, text[start:end])
                    found.append(Offer(evidence, believed, len(spans)))
    return found
