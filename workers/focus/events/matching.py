"""Applying patterns to stored parses."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from storage.focus.mentions import Mention, is_open
from storage.focus.parses import Parse
from storage.focus.trees import Tree
from workers.focus.events.merging import Cell
from workers.focus.events.sightings import Sighting
from workers.focus.events.syntax import nodes


def vetoes(rejected: Iterable[str]) -> set[str]:
    """Rejecting a pattern rules out its matches. Rejecting an open one only withdraws it."""
    return {pattern for pattern in rejected if not is_open(pattern)}


def _sighting(parse: Parse, tree: Tree, mention: Mention, pattern: str, prior: float) -> Sighting:
    tokens = nodes(tree)
    cells = [
        Cell(
            one.role,
            tree.text[one.start - tree.start : one.end - tree.start],
            one.type,
            one.start,
            named=any(one.start <= node.start < one.end and node.pos == "PROPN" for node in tokens),
        )
        for one in mention.arguments
    ]
    trigger = next(node for node in tokens if node.start == mention.start)
    return Sighting(parse, tree, trigger, pattern, mention.patterns(), prior, cells)


def sightings(
    parsed: Iterable[Parse], confidences: Mapping[str, float], accepted: Collection[str]
) -> Iterator[Sighting]:
    """The matches of some patterns, each under its best one. Accepted patterns come first."""
    lemmas = {pattern.split(" ")[1] for pattern in confidences}
    for parse in parsed:
        trees: dict[int, Tree] = {}
        for mention in parse.mentions():
            matched = mention.patterns() if mention.lemma in lemmas else ()
            if known := [one for one in matched if one in confidences]:
                best = max(known, key=lambda one: (one in accepted, confidences[one]))
                trees = trees or {tree.start: tree for tree in parse.trees()}
                yield _sighting(parse, trees[mention.sentence[0]], mention, best, confidences[best])
