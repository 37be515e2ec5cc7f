"""The parsed sentences of one passage, with their phrases."""

from functools import cached_property

from storage.focus.parses import Parse
from storage.focus.trees import Tree
from workers.focus.events.phrases import Chunk, phrases
from workers.focus.events.syntax import Node, nodes
from workers.focus.events.wordnet import WordNet

_GAP = 4  # characters between two sentences that follow one another


class LinkedSentence:
    """One sentence, and the parsed ones around it."""

    def __init__(self, tree: Tree, wordnet: WordNet, before: "LinkedSentence | None") -> None:
        self.tree, self._wordnet, self.before = tree, wordnet, before
        self.after: LinkedSentence | None = None

    @cached_property
    def tokens(self) -> list[Node]:
        return nodes(self.tree)

    @cached_property
    def phrases(self) -> list[Chunk]:
        return list(phrases(self._wordnet, self.tokens))

    def follows(self, other: "LinkedSentence") -> bool:
        """Whether no sentence stands between the two."""
        return self.tree.start - other.tree.span[1] <= _GAP

    def text(self, start: int, end: int) -> str:
        """The wording between two offsets of the whole text."""
        return self.tree.text[start - self.tree.start : end - self.tree.start]


def statements(parse: Parse, wordnet: WordNet) -> list[LinkedSentence]:
    """A passage's sentences in order."""
    found = list[LinkedSentence]()
    for tree in parse.trees():
        found.append(LinkedSentence(tree, wordnet, found[-1] if found else None))
        if before := found[-1].before:
            before.after = found[-1]
    return found
