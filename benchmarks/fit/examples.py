"""From single statements to the labels that are worth keeping, and each one's examples."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np

from benchmarks.fit.statements import Statement
from workers.focus.classes.combined import identity, tags
from workers.focus.classes.combined.inventory import Inventory
from workers.focus.classes.combined.pool import words_at
from workers.language.inflect import head_index, singular
from workers.language.rules import generic_patterns

# Patterns that fail in the same way form a family, named here by a piece of their wording.
_FAMILIES = {
    "of": ("of {name}", "of {list}"),
    "before": ("{label} {name}", "{labels} {list}"),
    "quoted": ("{label} [,] {title}",),
    "comma": ("{label} , ", "namely"),
    "the": ("the|its",),
    "is": ("a|an", "one of"),
    "called": ("called", "known"),
    "list": ("",),
}
_SOUND = {"list", "is"}
# Any other family counts for a label only if sound ones confirm such a share of what it finds:
# "the city of X" does, and "the death of X" does not.
_CONFIRMED = defaultdict(lambda: 0.015, {"of": 0.08, "called": 0.0})
_LEAST_NAMES = 10  # that sound patterns give a label
_HEADED = 25  # phrases that a label takes because they end in it
_ENOUGH = 120  # A label with so many names takes none of them.
BY_HEAD = 0.61  # their firmness
_WHOLE = 0.08  # the least mean promise of such a phrase

Name = tuple[str, str]  # its spelling and its form
Said = dict[str, dict[Name, float]]  # for each label, how firmly each name is said to be one


def weighed(statements: Sequence[Statement]) -> Said:
    """The labels of one or two words that statements give to enough names."""
    families = [
        next(name for name, marks in _FAMILIES.items() if any(mark in pattern for mark in marks))
        for pattern in generic_patterns()
    ]
    said: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for one in statements:
        said[one.label, one.name].add(families[one.pattern])
    found: Counter[tuple[str, str]] = Counter()
    confirmed: Counter[tuple[str, str]] = Counter()
    for (label, _), kinds in said.items():
        for kind in kinds:
            found[label, kind] += 1
            confirmed[label, kind] += bool((kinds - {kind}) & _SOUND)
    times: defaultdict[str, Counter[tuple[Name, str]]] = defaultdict(Counter)
    for one in statements:
        kind = families[one.pattern]
        trusted = confirmed[one.label, kind] >= _CONFIRMED[kind] * found[one.label, kind]
        if (kind in _SOUND or trusted) and len(one.name) > 1:
            for label in {one.label, f"{one.modifier} {one.label}".strip().lower()}:
                times[label][(one.name, one.kind), kind] += 1
    labels = {}
    for label, counts in sorted(times.items()):
        if len({name for name, kind in counts if kind in _SOUND}) >= _LEAST_NAMES:
            firmness: defaultdict[Name, float] = defaultdict(float)
            for (name, kind), count in counts.items():
                firmness[name] += (1 + math.log(count)) * (1 if kind in _SOUND else 0.7)
            labels[label] = dict(firmness)
    return labels


def with_heads(said: Said, corpus: Inventory, nouns: Container[str]) -> Said:
    """Add the phrases that say what they are: "1945 general election", "University of Oslo"."""
    names, stream = corpus.names, corpus.stream
    rows = np.flatnonzero(names.promise > _WHOLE * names.counted)
    words = words_at(stream, names.places(rows, 1))
    spelled = np.array(stream.spell(np.arange(len(stream.hashes))), object)[words.numbers]
    lower = stream.spell(stream.folded[:-1])  # Mostly a capital, "Smith" is no label.
    common = {word for word in lower if word.islower()}
    plain = words.most(words.tags < tags.FIRST_SMALL) == 0
    stated = {name for members in said.values() for name in members}
    found: defaultdict[str, list[Name]] = defaultdict(list)
    order = np.argsort(-names.promise[rows] / np.sqrt(names.counts(rows)) * words.sizes)
    for i in order[(plain & (words.sizes > 1))[order]].tolist():
        parts = spelled[words.offsets[i] : words.offsets[i + 1]].tolist()
        name = (" ".join(parts), identity.FORMS[int(identity.form(names.identities[rows[i]]))])
        head = head_index(parts)
        word = parts[head].lower()
        if name[1] != "title" and word in common and singular(word) == word:
            for first in range(max(head - 1, head == len(parts) - 1), head + 1):
                label = singular(" ".join(parts[first : head + 1]).lower())
                if (label in said or label in nouns) and (name not in stated or len(parts) > 2):
                    found[label].append(name)
    return said | {
        label: dict.fromkeys(members[:_HEADED], BY_HEAD) | said.get(label, {})
        for label, members in found.items()
        if (len(said[label]) < _ENOUGH if label in said else len(members) >= _HEADED)
    }
