"""A stored tree as tokens that know their heads and children."""

from collections.abc import Iterator
from dataclasses import dataclass

from storage.focus.trees import Tree

SUBJECTS = ("nsubj", "nsubjpass")


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A token. Its offsets are those of the whole text."""

    number: int
    start: int
    end: int
    text: str
    lower: str
    lemma: str
    tag: str
    pos: str
    dep: str
    entity: str
    continues: bool
    children: list["Node"]
    above: "Node | None" = None

    @property
    def head(self) -> "Node":
        """The token above it. The root is its own head."""
        return self.above or self

    def below(self, *labels: str) -> list["Node"]:
        """Its children that have one of these labels."""
        return [child for child in self.children if child.dep in labels]

    def upward(self) -> Iterator["Node"]:
        """Itself, and each token above it."""
        node: Node | None = self
        while node:
            yield node
            node = node.above


def nodes(tree: Tree) -> list[Node]:
    """The tokens of a sentence."""
    found = [
        Node(
            number,
            tree.start + leaf.offset,
            tree.start + leaf.offset + len(leaf.text),
            leaf.text,
            leaf.text.lower(),
            leaf.lemma,
            leaf.tag,
            leaf.pos,
            leaf.dep,
            leaf.entity,
            leaf.continues,
            [],
        )
        for number, leaf in enumerate(tree.leaves)
    ]
    for node, leaf in zip(found, tree.leaves, strict=True):
        if leaf.head != node.number:
            node.above = found[leaf.head]
            node.above.children.append(node)
    return found
