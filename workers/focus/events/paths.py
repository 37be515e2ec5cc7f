"""The way through a sentence from the word for an event to a phrase."""

from typing import NamedTuple

from storage.focus.mentions import Mention
from workers.focus.events.syntax import Node

_PREPOSITIONS = ("prep", "agent", "dative")
_SAME_PLACE = ("conj", "appos")  # "bought Zeta and Brill", "bought its rival, Zeta"
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_ELSEWHERE = frozenset(
    ">advcl >relcl >acl >conj >ccomp >parataxis >dep >after >before >following"
    " <advcl <relcl <acl <conj <parataxis <dep <after <before <following <since".split()
)
_PARTS = {"VERB": "v", "AUX": "v", "ADJ": "a"}


class Way(NamedTuple):
    """How a phrase hangs together with a trigger."""

    role: str  # that of the trigger's argument which it is, or lies in; else nothing
    route: str  # "Arg1 >in" for Zeta in "bought a stake in Zeta"
    steps: int
    ups: int  # how many of the steps lead up from the trigger
    preposition: str  # the one before the phrase

    @property
    def strays(self) -> bool:
        """Whether it ends in a clause that tells of something else."""
        return not _ELSEWHERE.isdisjoint(self.route.split())


def word_of(node: Node, mention: Mention | None) -> tuple[str, str]:
    """A token's lemma and part of speech, as patterns have them."""
    if mention:
        return mention.lemma.lower(), mention.pos
    return node.lemma, _PARTS.get(node.pos, "n")


def first_of_list(node: Node) -> Node:
    """The phrase that has the place in the sentence which this one shares."""
    while node.dep in _SAME_PLACE and node.head.pos in _NOMINAL:
        node = node.head
    return node


def _label(node: Node) -> str:
    """One step, or nothing for a token that takes none of its own."""
    if node.dep in _PREPOSITIONS or (node.dep in _SAME_PLACE and node.head.pos in _NOMINAL):
        return ""
    return node.head.lower if node.dep in ("pobj", "pcomp") else node.dep


def _role(node: Node, mention: Mention | None) -> str:
    """The role of the argument whose head this token is."""
    for one in mention.arguments if mention else ():
        inside = node.above and one.start <= node.above.start < one.end
        if one.start <= node.start < one.end and not inside:
            return one.role
    return ""


def way(trigger: Node, phrase: Node, mention: Mention | None) -> Way:
    """The way from a trigger, whose mention may have arguments, to a phrase's head."""
    first = first_of_list(phrase)
    preposition = first.head.lower if first.dep == "pobj" else ""
    above, downs = list(trigger.upward()), list[str]()
    for node in phrase.upward():
        if role := _role(node, mention):
            return Way(role, " ".join([role, *downs]), 1 + len(downs), 0, preposition)
        if node in above:
            above = above[: above.index(node)]
            break
        if label := _label(node):
            downs.insert(0, f">{label}")
    ups = [f"<{label}" for label in map(_label, above) if label]
    return Way("", " ".join(ups + downs), len(ups) + len(downs), len(ups), preposition)
