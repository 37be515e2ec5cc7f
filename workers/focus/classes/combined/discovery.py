"""Which classes a corpus holds: the background's labels that best cover its names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import msgspec
import numpy as np

from storage.index.arrays import Array, chance, mix
from storage.index.search import Index
from workers.focus.classes.combined import background, identity, shipped, spans, tags, traits
from workers.focus.classes.combined.inventory import Inventory, NameTable
from workers.focus.classes.combined.pool import NamePool, searched
from workers.focus.classes.combined.spelled import spell
from workers.focus.classes.combined.survey import PoolSurvey
from workers.focus.classes.combined.vectors import Vectors
from workers.language.inflect import plural
from workers.language.names import key

_NAMES = 4000  # that are looked at, whatever the corpus's size
_LEAST_PROMISE = 0.1  # A phrase that looks less like a name is never drawn.
_LABELS = 2500  # The most used ones. Rarer labels have too few examples to be told apart.
_SHORTLIST = 200  # labels, which are then counted in the corpus
_LEAST_MEMBERS = 3
_EXAMPLES, _FAIR_EXAMPLE = 5, 0.1  # An example is at least this share as typical as the best.
_ALIKE = 0.35  # Labels that are less like a class than this are merely other classes.
# These were set by reading what the annotated collections give: see docs/page.md.
_EVERYDAY = 20_000  # uses in a billion words, at which a common noun counts half
_SHARPNESS = 2.0  # log-odds of membership, for each unit of lift beyond a typical member's
_NEAR_BEST = 0.5  # A label needs this share of the chance of a name's best one to count in full.
_SLACK = 0.5  # A chosen label takes the names whose lift is within this of its typical member's.
_UNUSED = 0.3  # stands in for the uses of a label that the corpus never has
_SPECIFIC, _FAMILIAR = 2.0, 0.15  # powers of a label's typical lift, and of its uses in the corpus


class Discovered(msgspec.Struct, frozen=True):
    """A class that the documents seem to hold, and roughly how many members they name."""

    label: str
    count: int
    examples: Sequence[str]


@dataclass(frozen=True)
class _Covered:
    """A label, and how surely each name of the pool is a whole name of its class."""

    label: int
    members: Array
    typical: Array  # how well each name would serve as an example


@cache
def _typical_lifts() -> Array:
    """That of each label's typical member. It is 1 for "concept", and 4 for "protein"."""
    own, profiles = shipped.arrays("background"), background.general().profiles
    products = (own["members"] * profiles).sum(1) * own["member_scales"]
    return np.asarray(products - own["member_totals"])[:_LABELS]


def _weights(pool: NamePool, bounds: spans.Bounds) -> Array:
    """What each name says of the collection: more if whole, frequent and no everyday noun."""
    words = pool.words
    rarest = -words.most(
        -tags.general().per_billion(pool.stream.hashes[words.numbers]).astype(float)
    )
    telling = np.where(pool.forms == identity.TERM, 1 / (1 + rarest / _EVERYDAY), 1)
    namelike = pool.mean(np.exp(bounds.whole + (bounds.whole + bounds.opens / 2) / 2))
    return np.asarray(telling * namelike * np.log1p(pool.counts), np.float32)


def _cover(index: Index, pool: NamePool, profiles: Array) -> Iterator[_Covered]:
    """Labels, each the best for the names that those before it have left."""
    known, usual = background.general(), _typical_lifts()
    rivals = np.append(np.arange(_LABELS), len(known.labels))  # The last is "no label at all".
    odds = profiles @ known.profiles[rivals].T + known.priors[rivals]
    odds -= odds.max(1, keepdims=True)
    beside_best = np.exp(odds)
    lifts = odds - np.log(beside_best.sum(1, keepdims=True)) - known.priors[rivals]
    excess = lifts[:, :-1] - usual
    fits = chance(_SHARPNESS * excess) * np.minimum(beside_best[:, :-1] / _NEAR_BEST, 1)

    bounds = pool.bounds(pool.sample, spans.fitted())
    left, whole = _weights(pool, bounds), pool.mean(np.exp(bounds.whole))
    merit = np.maximum(usual, 0) ** _SPECIFIC
    short = np.argsort(-merit * (left @ fits), kind="stable")[:_SHORTLIST]
    labels = [known.labels[label] for label in short.tolist()]
    uses = index.counts([*labels, *map(plural, labels)]).reshape(2, -1)
    # "Drugs" shows that the documents think in that class; "drug" may be a mere modifier.
    merit, fits = merit[short] * (_UNUSED + uses[0] + 2 * uses[1]) ** _FAMILIAR, fits[:, short]
    while (gains := merit * (left @ fits)).any():
        best = int(gains.argmax())
        taken = chance(_SHARPNESS * (excess[:, short[best]] + _SLACK))
        if (members := whole * fits[:, best]).sum() >= _LEAST_MEMBERS / 2:
            yield _Covered(int(short[best]), members, left * whole * fits[:, best] ** 2)
        left, merit[best] = left * (1 - taken), 0


def _sample(names: NameTable) -> tuple[Array, Array]:
    """Rows drawn by their promise, and how many names each stands for.

    This is priority sampling (Duffield, Lund and Thorup 2007), with hashes as its random numbers.
    """
    rows = np.flatnonzero(names.promise >= _LEAST_PROMISE)
    lots = (mix(names.identities[rows], names.identities[rows]) + 0.5) / 2.0**64
    priorities = names.promise[rows] / lots
    least = np.sort(priorities)[-_NAMES - 1] if len(rows) > _NAMES else 0
    rows = rows[priorities > least]
    return rows, np.maximum(least / names.promise[rows], 1)


def _examples(index: Index, pool: NamePool, covered: _Covered, label: str) -> list[str]:
    rows = np.argsort(-covered.typical, kind="stable")[: 3 * _EXAMPLES]
    rows = rows[covered.typical[rows] >= _FAIR_EXAMPLE * covered.typical[rows[0]]]
    spelled = spell(index, pool.stream, pool.places(np.sort(rows), 1))
    found = dict.fromkeys([key(label), key(plural(label))], "")
    for number in spelled.numbers[np.argsort(np.argsort(rows))].tolist():
        found.setdefault(key(spelled.spellings[number]), spelled.spellings[number])
    return list(filter(None, found.values()))[:_EXAMPLES]


def discover(
    index: Index, corpus: Inventory, vectors: Vectors | None, most: int
) -> list[Discovered]:
    """The classes of a corpus, best first."""
    rows, stands_for = _sample(corpus.names)
    if not len(rows):
        return []
    known, stream = background.general(), corpus.stream
    pool = NamePool(corpus, rows, searched(stream, []))
    around = [kind(stream, pool.sample, len(pool)) for kind in (traits.contexts, traits.topics)]
    inputs = [known.embed(each) for each in (*around, traits.spelling(pool))]
    profiles = known.profile(known.sums([*inputs, vectors.of(pool.phrases)] if vectors else inputs))
    found = []
    for covered in _cover(index, pool, profiles):
        label = known.labels[covered.label]
        if examples := _examples(index, pool, covered, label):
            count = float(f"{covered.members @ stands_for:.2g}")
            found.append(Discovered(label, max(round(count), len(examples)), examples))
        if len(found) == most:
            break
    return found


def other_labels(index: Index, seen: PoolSurvey, labels: Sequence[str]) -> list[str]:
    """For a class with few members: three that its candidates do suit, the most alike first."""
    known = background.general()
    own = set(map(known.number, labels))
    found = islice(_cover(index, seen.pool, seen.profiles["all"]), 12)
    numbers = [covered.label for covered in found if covered.label not in own]
    numbers.sort(key=lambda number: -max(float(seen.primer.likeness[number]), _ALIKE))
    return [known.labels[number] for number in numbers[:3]]
