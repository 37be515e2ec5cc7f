"""Why a name has its score, in words."""

import numpy as np

from storage.focus.claims import Reason
from storage.index.arrays import Array, firsts
from workers.focus.classes.combined import background, grammar, hits, signals
from workers.focus.classes.combined.primer import RIVALS
from workers.focus.classes.combined.weighing import Weighed

KINDS = ("rules", "meaning", "use", "company", "shape", "bounds")
_SLIGHT = 0.05  # Smaller log-odds get no line of their own.
_RIVAL_INCLUSION = 0.1


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _shares(weighed: Weighed, rows: Array) -> Array:
    """What each kind of evidence adds, as it is revealed in one order and in the reverse."""
    network = weighed.fit.later
    inputs = network.standardised(weighed.signals, rows)
    kinds = np.array([name.partition(".")[0] for name in network.names])
    shares = np.zeros((len(KINDS), len(rows)))
    for order in (KINDS, KINDS[::-1]):
        shown = [np.isin(kinds, ["start", *order[:n]]) for n in range(len(KINDS) + 1)]
        steps = np.diff([network.run(inputs * mask)[0] for mask in shown], axis=0)
        shares += (steps if order is KINDS else steps[::-1]) / 2
    return shares


def _rivals(weighed: Weighed, rows: Array) -> list[str]:
    """The label outside the class that suits each name best."""
    known, seen = background.general(), weighed.learner.seen
    labels = np.flatnonzero(seen.primer.inclusion[:RIVALS] < _RIVAL_INCLUSION)
    if not len(labels):
        return [""] * len(rows)
    odds = seen.profiles["all"][rows] @ known.profiles[labels].T + known.priors[labels] / 2
    return [known.labels[label] for label in labels[odds.argmax(1)].tolist()]


def _likeliest(weighed: Weighed, ones: Array, others: Array, merit: Array) -> list[str]:
    """For each row, the wording of the row of most merit that it is linked to."""
    phrases = weighed.learner.seen.pool.written
    order = np.lexsort((-merit, ones))
    order = order[firsts(ones[order])]
    found = [""] * len(phrases)
    for one, other in zip(ones[order].tolist(), others[order].tolist(), strict=True):
        found[one] = phrases[other]
    return found


def reasons(weighed: Weighed, rows: Array) -> list[list[Reason]]:
    """For some rows, each kind of evidence with the log-odds that it adds."""
    seen, final = weighed.learner.seen, weighed.final
    label, counts = weighed.work.sought.labels[0], seen.pool.counts
    listed, nested = seen.listed, seen.nested
    mates = _likeliest(weighed, listed.ones, listed.others, final[listed.others])
    overlapping = np.append(nested.ones, nested.others), np.append(nested.others, nested.ones)
    better = final[overlapping[1]] > final[overlapping[0]]
    ones, others = (side[better] for side in overlapping)
    wholes = _likeliest(weighed, ones, others, final[others])
    loosely = signals.documents_with_hits(seen, seen.hits.tiers != hits.OWN)
    shares = _shares(weighed, rows)
    found = []
    for row, rival, weights in zip(rows.tolist(), _rivals(weighed, rows), shares.T, strict=True):
        weight = dict(zip(KINDS, weights.tolist(), strict=True))
        good = {kind: value > 0 for kind, value in weight.items()}
        own, looser = int(weighed.learner.hits[row]), int(loosely[row])
        texts = {
            "rules": (f"rules found it in {_count(own, 'document')}" if own else "no rule found it")
            + f", and a related label's in {looser:,}" * bool(looser),
            "meaning": f'its meaning suits "{label}"'
            if good["meaning"]
            else f'its meaning suits "{label}" poorly'
            + f'; it is more like "{rival}"' * bool(rival),
            "use": f"the words around it are {'like' if good['use'] else 'unlike'} members'",
            "company": f"it is listed beside {'un' * (not good['company'])}likely members"
            f" such as {mates[row]}"
            if mates[row]
            else "its other spellings and abbreviations"
            if good["company"]
            else "it is listed beside no likely member",
            "shape": f"it is written {'like' if good['shape'] else 'unlike'} the members",
            "bounds": "it stands as a whole name"
            if good["bounds"]
            else f"the name may rather be {wholes[row]}"
            if wholes[row]
            else "it may be more or less than a whole name",
        }
        lines = [Reason(texts[kind], w) for kind, w in weight.items() if abs(w) >= _SLIGHT]
        start = float(weighed.ranked[row]) - sum(line.weight for line in lines)
        lines.insert(0, Reason(f"to start with, named {_count(int(counts[row]), 'time')}", start))
        calibration = float(weighed.odds[row] - weighed.ranked[row])
        why = "how large and complete the class looks"
        if weighed.odds[row] == grammar.CEILING:
            why = grammar.REASON
        if seen.wholes[row] != row:
            why = f"it seldom stands outside {seen.pool.written[seen.wholes[row]]}"
        found.append([*lines, Reason(why, calibration)])
    return found
