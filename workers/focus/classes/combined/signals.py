"""The first signals about each candidate: from the rules, the background and the name itself.

A signal's name starts with the kind of evidence that `explain` shows it under.
"""

from collections.abc import Sequence

import numpy as np

from storage.index.arrays import Array, firsts
from storage.index.segment import word_hashes
from workers.focus.classes.combined import background, hits, identity, tags
from workers.focus.classes.combined.background import unit
from workers.focus.classes.combined.network import Signals
from workers.focus.classes.combined.pool import SAMPLE
from workers.focus.classes.combined.primer import RIVALS, plain
from workers.focus.classes.combined.survey import PoolSurvey, among
from workers.language.inflect import plural, singular

_NEAREST_LABELS = 100  # compete beside the most used ones
_ALIKE = 0.5  # Labels of such likeness count as the class's.
_ADAPTATIONS = 4  # rounds of expectation and maximisation
_BEST = 30  # names
_ORDINARY = 2e6  # pieces. Beyond this a corpus counts as large, and its rules say more.


def _repeats(seen: PoolSurvey, positions: Array) -> Array:
    """For each name, the share of its other places that have the same content word there."""
    pool = seen.pool
    content = pool.stream.tags[positions] >= tags.FIRST_NUMBER
    keys = pool.sample.owners[content] << 32 | pool.stream.words(positions[content])
    pairs, times = np.unique(keys, return_counts=True)
    most = np.zeros(len(pool))
    np.maximum.at(most, pairs >> 32, times - 1)
    return np.asarray(most / np.minimum(pool.counts, SAMPLE))


def _bounds(seen: PoolSurvey) -> Signals:
    pool, bounds, sample = seen.pool, seen.bounds, seen.pool.sample
    tagged, words = pool.stream.tags, pool.words
    opening = np.flatnonzero(firsts(sample.owners))
    glued = [np.isin(tagged[at], (tags.HYPHEN,)) for at in (sample.starts - 1, sample.ends)]
    nested, counts = seen.nested, pool.counts
    shares = np.minimum(counts[nested.ones] / counts[nested.others], 1)
    inner = nested.reversed
    defined = seen.bracketed.ones[seen.abbreviations], seen.bracketed.others[seen.abbreviations]
    rows = np.arange(len(pool))
    return {
        "whole": np.log(seen.whole + 1e-4),
        "best": np.maximum(np.maximum.reduceat(bounds.whole, opening), -9),
        "start": np.log(pool.mean(np.exp(bounds.start)) + 1e-3),
        "end": np.log(pool.mean(np.exp(bounds.end)) + 1e-3),
        "inside": np.maximum(pool.mean(bounds.inside), -9),
        "opens": np.log(pool.mean(np.exp(bounds.opens)) + 1e-3),
        "glued before": pool.mean(glued[0]),
        "glued after": pool.mean(glued[1]),
        "same before": _repeats(seen, sample.starts - 1 - glued[0]),
        "same after": _repeats(seen, sample.ends + glued[1]),
        "in one longer": inner.most(shares, len(pool), 0),
        "of its end": np.log(nested.most(shares * (seen.after == 0), len(pool), 0) + 0.01),
        "of its start": np.log(nested.most(shares * (seen.before == 0), len(pool), 0) + 0.01),
        "of its rarest word": np.log(counts / -words.most(-pool.stream.counts[words.numbers])),
        "abbreviated": np.isin(rows, defined[0]),
        "abbreviation": np.isin(rows, defined[1]),
        "listed": np.bincount(seen.listed.ones, None, len(pool)) / np.minimum(counts, SAMPLE),
    }


def _shape(seen: PoolSurvey, labels: Sequence[str]) -> Signals:
    pool, words = seen.pool, seen.pool.words
    hashes, tagged = pool.stream.hashes[words.numbers], words.tags
    common = np.log1p(tags.general().per_billion(hashes))
    local = np.log(pool.stream.counts[words.numbers] * 1e9 / pool.stream.size)
    forms = [form(plain(label)) for label in labels for form in (singular, plural)]
    heads = np.isin(hashes, word_hashes([form.rpartition(" ")[2] for form in forms]))
    sample = pool.sample
    near = [
        pool.mean(np.isin(pool.stream.hashes[pool.stream.words(at)], hashes[heads]))
        for at in (sample.starts - 1, sample.ends)
    ]
    return {
        "words": np.log(words.sizes),
        "single": words.sizes == 1,
        "letters": np.log([len(phrase) for phrase in pool.phrases]),
        "small words": words.most(tagged < tags.FIRST_NUMBER),
        "joined": words.most(np.isin(tagged, [tags.TAG[t] for t in ("and", "or", ",", " /")])),
        "first common": words.first(common),
        "last common": words.last(common),
        "rarest": -words.most(-common),
        "local": words.mean(local - np.maximum(common, 5)),
        "ends in label": words.last(heads),
        "has label": words.most(heads),
        "is label": among(identity.of_phrases(forms), pool),
        "label before": near[0],
        "label after": near[1],
    }


def _labelled(seen: PoolSurvey, profiles: Array) -> Signals:
    """How the class's labels fare against their rivals, for names with these profiles."""
    known, primer = background.general(), seen.primer
    nearest = np.argsort(-primer.likeness)[:_NEAREST_LABELS]
    rivals = np.union1d(np.append(np.arange(RIVALS), len(known.labels)), nearest)
    odds = profiles @ known.profiles[rivals].T
    top = odds.max(1)
    odds -= top[:, None]
    ratios = np.exp(np.maximum(odds, -30, out=odds), out=odds)
    general = np.exp(known.priors[rivals]) / np.exp(known.priors[rivals]).sum()
    # Labels that this corpus has more use for than an encyclopedia has compete harder here.
    local, weights = general, (seen.whole / seen.whole.sum()).astype(np.float32)
    for _ in range(_ADAPTATIONS):
        local = 0.9 * local * ((weights / (ratios @ local)) @ ratios) + 0.1 * general
    inclusion, likeness = primer.inclusion[rivals], primer.likeness[rivals]
    parts = [inclusion**0, inclusion, inclusion**3, likeness > _ALIKE, rivals == len(known.labels)]
    total, *masses = (ratios @ (np.array(parts, np.float32) * general).T).T
    local_total, *local_masses = (ratios @ (np.array(parts[:3], np.float32) * local).T).T
    own = profiles @ primer.profiles.T - top[:, None]
    lift = own - np.log(total)[:, None]
    found = {
        "lift": np.maximum(lift.max(1), -6),
        "usual lift": np.maximum((lift - primer.usual_lifts).max(1), -10),
        "mean lift": np.maximum((lift - primer.usual_lifts).mean(1), -10),
        "local lift": np.maximum(own.max(1) - np.log(local_total), -6),
        "behind the best": np.maximum(own.max(1), -12),
        "cosine": unit(profiles) @ unit(unit(primer.profiles).sum(0)),
    }
    shares = [mass / total for mass in masses] + [mass / local_total for mass in local_masses]
    found |= {f"mass {n}": np.log(share + 1e-3) for n, share in enumerate(shares)}
    return found | {"relative lift": _relative(seen, found["lift"])}


def _relative(seen: PoolSurvey, values: Array) -> Array:
    """Values less those of the pool's best whole names."""
    best = np.argsort(-values - values.std() * np.log(seen.whole + 1e-3))[:_BEST]
    return np.asarray(values - values[best].mean())


def _meaning(seen: PoolSurvey, affinities: Array) -> Signals:
    primer, words = seen.primer, seen.pool.words
    examples = identity.of_phrases([example.phrase for example in primer.examples])
    found = _labelled(seen, seen.profiles["all"])
    found["example"] = among(examples[: primer.own_examples], seen.pool)
    found["example of kin"] = among(examples[primer.own_examples :], seen.pool)
    if seen.vectors is not None:
        near = seen.vectors @ primer.label_vectors.T
        alike = np.sort(seen.vectors @ primer.example_vectors.T, 1)
        found |= {"near": near.max(1), "mean near": near.mean(1)}
        found |= {"affinity": primer.affinity(seen.vectors), "nearest example": alike[:, -1]}
        found |= {"next examples": alike[:, -6:].mean(1), "all examples": alike.mean(1)}
        found |= {f"relative {k}": _relative(seen, found[k]) for k in ("near", "affinity")}
        for name, values in zip(("like", "near"), affinities[:, words.numbers], strict=True):
            found[f"last word {name}"] = words.last(values)
            found[f"first word {name}"] = words.first(values)
            found[f"best word {name}"] = words.most(values)
    for name in ("lift", "affinity"):  # Is there a better name inside it, or around it?
        if name in found:
            values = found[name]
            for side, links in (("inner", seen.nested), ("outer", seen.nested.reversed)):
                rise = values[links.others] - values[links.ones]
                found[f"{side} {name}"] = links.most(rise, len(values), -3 * values.std())
    return found


def documents_with_hits(seen: PoolSurvey, which: Array) -> Array:
    """For each name, in how many documents some of the hits are."""
    which = which & (seen.hit_rows >= 0)
    pairs = np.unique(seen.hit_rows[which] << 32 | seen.hits.texts[which])
    return np.bincount(pairs >> 32, minlength=len(seen.pool))


def _rules(seen: PoolSurvey) -> Signals:
    tiers, ways = seen.hits.tiers, seen.hits.ways
    own = tiers == hits.OWN
    kinds = {
        "own": own,
        "listed": own & (ways == hits.LISTED),
        "stated": own & (ways == hits.STATED),
        "beside": own & (ways == hits.BESIDE),
        "loose": tiers == hits.LOOSE,
        "further": tiers == hits.FURTHER,
    }
    counts = {name: documents_with_hits(seen, which) for name, which in kinds.items()}
    found = {name: np.log1p(count) for name, count in counts.items()}
    rules = np.unique((seen.hit_rows << 32 | seen.hits.rules)[own & (seen.hit_rows >= 0)])
    return found | {
        "any": counts["own"] > 0,
        "patterns": np.log1p(np.bincount(rules >> 32, minlength=len(seen.pool))),
        "share": np.sqrt(np.minimum(counts["own"] / seen.pool.counts, 1)),
    }


def named(kind: str, signals: Signals) -> Signals:
    """Signals under the name of their kind of evidence."""
    return {f"{kind}.{name}": np.asarray(values, np.float32) for name, values in signals.items()}


def first(seen: PoolSurvey, labels: Sequence[str], affinities: Array) -> Signals:
    """Everything that does not depend on belief in other names."""
    pool = seen.pool
    forms = np.bincount([example.form for example in seen.primer.examples], minlength=3) + 1.0
    capital = forms[1:].sum() / forms.sum()
    texts = np.unique(pool.sample.owners << 32 | pool.stream.text_of(pool.sample.starts))
    start = {
        "places": np.log(pool.counts),
        "once": pool.counts == 1,
        "large": np.full(len(pool), max(np.log(pool.stream.size / _ORDINARY), 0)),
        "spread": np.bincount(texts >> 32) / np.minimum(pool.counts, SAMPLE),
    }
    usual = {"usual form": np.log(np.where(pool.forms == identity.TERM, 1 - capital, capital))}
    return (
        named("start", start)
        | named("bounds", _bounds(seen))
        | named("shape", _shape(seen, labels) | usual)
        | named("meaning", _meaning(seen, affinities))
        | named("use", _labelled(seen, seen.profiles["use"]))
        | named("rules", _rules(seen))
    )
