"""Cheap evidence about every name of the corpus. It chooses those that deserve the encoder."""

import numpy as np

from storage.index.arrays import Array, lookup
from workers.focus.classes.combined import identity, tags, traits
from workers.focus.classes.combined.hits import OWN, Hits
from workers.focus.classes.combined.inventory import Inventory
from workers.focus.classes.combined.network import Signals
from workers.focus.classes.combined.pool import words_at
from workers.focus.classes.combined.primer import Primer
from workers.focus.classes.combined.stream import COMMON, Stream
from workers.focus.classes.combined.vectors import Vectors

MOST_WORDS = 24_000  # So many of the corpus's most frequent words get a vector of their own.
_PLACES = 3  # of each name
_LIKELIEST_WORDS = 60  # teach contexts, besides the hits and examples


def word_affinities(stream: Stream, primer: Primer, vectors: Vectors | None) -> Array:
    """For each word, how like the class's examples and its labels it is, in standard deviations."""
    found = np.zeros((2, len(stream.hashes)), np.float32)
    if vectors:
        usual = np.flatnonzero(stream.folded[:-1] == np.arange(len(stream.folded) - 1))
        words = [word.lower() for word in stream.spell(usual)]
        chosen = [i for i, word in enumerate(words) if word.isalnum() and not word.isdigit()]
        chosen = chosen[:MOST_WORDS]
        if chosen:
            known = vectors.of([words[i] for i in chosen])
            scores = np.stack([primer.affinity(known), (known @ primer.label_vectors.T).max(1)])
            scores -= scores.mean(1, keepdims=True)
            found[:, usual[chosen]] = scores / (scores.std(1, keepdims=True) + 0.01)
            found[:, : len(stream.folded) - 1] = found[:, stream.folded[:-1]]
    return found


def _lift(columns: Array, shares: Array, first: Array) -> Array:
    """For each entry, the logarithm of how much more often first members have its column."""
    own = shares * first
    seen = np.bincount(columns[first], own[first], int(columns.max()) + 1).astype(np.float32)
    due = np.bincount(columns, shares) * ((own.sum() + 1e-3) / shares.sum())
    return np.asarray(np.log(seen[columns] - own + 0.5) - np.log(due + 0.5, dtype="f4")[columns])


def _own_words(corpus: Inventory, affinities: Array, named: Array) -> tuple[Signals, Array]:
    """Signals from each name's words, and the first members: `named` and the likeliest words."""
    stream, rows = corpus.stream, np.arange(len(named))
    words = words_at(stream, corpus.names.places(rows, 1))
    like, near = affinities[:, words.numbers]
    single = np.where(words.sizes == 1, words.last(like + near), 0)
    first = named | (single > max(np.sort(single)[-_LIKELIEST_WORDS:][0], 0))
    folded, ones = stream.folded[np.minimum(words.numbers, COMMON)], np.ones(len(rows), np.float32)
    common = np.log1p(tags.general().per_billion(stream.hashes), dtype=np.float32)[words.numbers]
    found = {
        "words": np.log(words.sizes, dtype=np.float32),
        "all capitals": words.mean(words.tags >= tags.FIRST_UPPER),
        "commonest": words.most(common),
        "rarest": -words.most(-common),
    }
    for name, end in (("first", words.first), ("last", words.last)):
        found[f"{name} word"] = _lift(end(folded), ones, first)
        found[f"{name} tag"] = _lift(end(words.tags), ones, first)
    for name, values in (("like", like), ("near", near)):
        found |= {f"last {name}": words.last(values), f"most {name}": words.most(values)}
        found[f"mean {name}"] = words.mean(values)
    return found, first


def _next_words(corpus: Inventory, first: Array) -> Signals:
    """Signals from the words beside a few places of each name."""
    places = corpus.names.places(np.arange(len(first)), _PLACES)
    owners, around = places.owners, traits.beside(corpus.stream, places)
    del places
    shares = (1 / np.bincount(owners)).astype(np.float32)[owners]
    found = {}
    for name, slots in (("next words", (1, 2)), ("further words", (0, 3))):
        lifts = sum(_lift(around[:, slot], shares, first[owners]) for slot in slots)
        found[name] = np.bincount(owners, lifts * shares).astype(np.float32)
    return found


def signals(corpus: Inventory, primer: Primer, hits: Hits, affinities: Array) -> Signals:
    """A row for each name of the inventory."""
    names = corpus.names
    counts, forms = names.counted.astype(np.float32), identity.form(names.identities)
    wordings = identity.wording(names.identities)
    examples = np.sort(identity.of_phrases([example.phrase for example in primer.examples]))
    listed = lookup(examples, wordings) >= 0
    ruled = lookup(np.sort(identity.wording(hits.identities[hits.tiers == OWN])), wordings) >= 0
    kinds = [example.form for example in primer.examples]
    shares = np.bincount([*kinds, *forms[ruled | listed], 0, 1], minlength=3) + 0.5
    capital = np.float32((shares[identity.NAME] + shares[identity.TITLE]) / shares.sum())
    found, first = _own_words(corpus, affinities, listed | ruled)
    found |= _next_words(corpus, first)
    return found | {
        "promise": np.log(names.promise / counts + 1e-4),
        "places": np.log(counts),
        "corpus": np.broadcast_to(np.log(corpus.stream.size), len(counts)),
        "capital": forms != identity.TERM,
        "quoted": forms == identity.TITLE,
        "class capital": np.broadcast_to(capital, len(counts)),
        "usual form": np.where(forms == identity.TERM, np.log(1 - capital), np.log(capital)),
        "example": listed,
        "hit": ruled,
    }
