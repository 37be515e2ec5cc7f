"""Scores a class's candidates by how often the generic rules found them."""

import math
from collections import Counter

from storage import facts
from storage.claims import Reason, Score
from storage.database import Connection
from workers.assess.job import Job, Outcome


def assess(db: Connection, job: Job) -> Outcome:
    """Rank by number of extractions."""
    hits = facts.hits(db, job.predicate)
    names = {hit.key: hit.spelling for hit in hits}
    odds = {key: 2 * math.log(n) for key, n in Counter(hit.key for hit in hits).items()}
    return Outcome([Score(k, names[k], w, [Reason("extractions", w)]) for k, w in odds.items()])
