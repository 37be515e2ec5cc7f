"""Each place of each likely name, judged by its own surroundings and by the names it overlaps."""

import numpy as np

from storage.index.arrays import Array, chance, firsts, ranges
from workers.focus.classes.combined import identity, learning, spans, tags, traits
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.learning import SelfTeacher
from workers.focus.classes.combined.links import Links
from workers.focus.classes.combined.network import Signals
from workers.focus.classes.combined.stream import COMMON

_NONE = -10.0  # log-odds, where no name overlaps
_PART = 100_000  # places judged at a time, which bounds the memory


def in_order(places: Places) -> Places:
    """Places by where they start, the longest first."""
    return places[np.argsort(places.starts << 8 | 255 - (places.ends - places.starts))]


def overlaps(places: Places) -> Links:
    """From each of some ordered places to the later ones that share a piece with it."""
    rows = np.arange(len(places.starts))
    sizes = np.searchsorted(places.starts, places.ends) - rows - 1
    return Links(np.repeat(rows, sizes), ranges(rows + 1, sizes))


def in_parts(places: Places) -> list[Places]:
    """Ordered places in parts of a bounded size, cut where none overlaps the next."""
    free = np.flatnonzero(places.starts[1:] >= np.maximum.accumulate(places.ends)[:-1]) + 1
    cuts = free[firsts(free // _PART)][1:]
    return [places[at] for at in np.split(np.arange(len(places.starts)), cuts)]


def context_lifts(learner: SelfTeacher, odds: Array) -> Array:
    """For each word or tag beside a name, how much it speaks for a member."""
    beliefs = chance(odds)[learner.seen.pool.sample.owners] ** 1.5
    width, size = learner.around.shape[1], traits.NEARBY * (COMMON + 1)
    shares, beliefs = np.repeat(learner.shares, width), np.repeat(beliefs, width)
    return learning.lifts(learner.around.ravel(), shares, beliefs, size).of(np.arange(size))


def signals(
    learner: SelfTeacher,
    odds: Array,
    usually: Array,
    lifts: Array,
    places: Places,
    edges: spans.Edges,
) -> Signals:
    """Signals for ordered places.

    Each name has log-odds of being a member, and of naming one at its usual place.
    """
    seen, owners, size = learner.seen, places.owners, len(places.owners)
    pool = seen.pool
    bounds = pool.bounds(places, edges)
    whole, own = np.maximum(bounds.whole, -12), usually[owners]
    found = {
        "name": odds[owners],
        "usually": own,
        "whole": whole,
        "start": bounds.start,
        "end": bounds.end,
        "opens": bounds.opens,
        "usually whole": np.log(seen.whole + 1e-4)[owners],
        "places": np.log(pool.counts)[owners],
        "words": np.log(pool.words.sizes)[owners],
        "capital": pool.forms[owners] != identity.TERM,
        "glued before": pool.stream.tags[places.starts - 1] == tags.HYPHEN,
        "glued after": pool.stream.tags[places.ends] == tags.HYPHEN,
    }
    around = traits.beside(pool.stream, places)
    found |= {f"slot {slot}": lifts[columns] for slot, columns in enumerate(around.T)}
    links, merit = overlaps(places), own + whole / 2
    inside = places.ends[links.others] <= places.ends[links.ones]
    inner = Links(links.ones[inside], links.others[inside])
    across = Links(
        np.append(links.ones[~inside], links.others[~inside]),
        np.append(links.others[~inside], links.ones[~inside]),
    )
    for name, some in (("inner", inner), ("outer", inner.reversed), ("across", across)):
        found[f"{name} name"] = some.most(own[some.others], size, _NONE)
        found[f"{name} merit"] = some.most(merit[some.others] - merit[some.ones], size, _NONE)
    return found


def winners(places: Places, odds: Array) -> Array:
    """Which ordered places are kept, likeliest first, so that none overlap."""
    links = overlaps(places)
    later = odds[links.others] > odds[links.ones]
    strong = np.where(later, links.others, links.ones)
    weak = np.where(later, links.ones, links.others)
    kept = np.ones(len(odds), bool)
    while len(weak):
        challenged = np.zeros(len(odds), bool)
        challenged[weak] = True
        kept[weak[~challenged[strong]]] = False
        open_ = kept[strong] & kept[weak]
        strong, weak = strong[open_], weak[open_]
    return kept
