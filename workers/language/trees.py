"""Rules as trees of their words, which grow outward from each form of a label."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from storage.index.tokens import tokenize
from workers.language import variants
from workers.language.inflect import head_index
from workers.language.rules import GAP, LABEL, LABELS, SLOTS, Rule, parse


class Ending(NamedTuple):
    """What is left of one wording of a rule once the words from label to slot have matched."""

    rank: int
    rule: Rule
    slot: str
    beyond: tuple[str, ...]  # the words past the slot, outward
    behind: tuple[str, ...]  # the words on the label's other side, outward


@dataclass
class Branch:
    children: dict[str, "Branch"] = field(default_factory=dict)
    endings: list[Ending] = field(default_factory=list)
    gap: "Branch | None" = None

    def grow(self, word: str) -> "Branch":
        if word != GAP:
            return self.children.setdefault(word, Branch())
        self.gap = self.gap or Branch()
        return self.gap


Trees = dict[int, Branch]  # the rules whose slot is to the label's right (1) and left (-1)


@dataclass
class LabelForm:
    """One form of a label, with its rules."""

    words: list[str]
    head: int
    noun: str  # the head word in the singular
    trees: list[Trees]  # two for a noun such as "species", which is singular and plural


def _forms(trees: dict[tuple[str, str], Trees]) -> list[LabelForm]:
    """Each form of each label, the user's own first."""
    found: dict[tuple[str, str], LabelForm] = {}
    for chosen in (slice(1), slice(1, None)):
        for (label, part), own in trees.items():
            noun = tokenize(label.lower())
            for form in (variants.plurals if part == LABELS else variants.singulars)(label)[chosen]:
                words = tokenize(form)
                new = LabelForm(words, head_index(words), noun[head_index(noun)], [])
                found.setdefault((label, form), new).trees.append(own)
    return list(found.values())


def _tokens(word: str) -> list[str]:
    return [word] if word in (GAP, LABEL, LABELS, *SLOTS) else tokenize(word)


def labels_of(rules: Iterable[Rule]) -> list[LabelForm]:
    """The forms of some rules' labels, the longest first, each with its rules."""
    trees: dict[tuple[str, str], Trees] = {}
    for rank, rule in enumerate(rules):
        for wording in product(*parse(rule.pattern)):
            words = [token for word in wording for token in _tokens(word)]
            at = next(i for i, word in enumerate(words) if word in (LABEL, LABELS))
            slot = next(i for i, word in enumerate(words) if word in SLOTS)
            step = 1 if slot > at else -1
            node = trees.setdefault((rule.label, words[at]), {1: Branch(), -1: Branch()})[step]
            if step < 0:
                words, at, slot = words[::-1], len(words) - 1 - at, len(words) - 1 - slot
            for word in words[at + 1 : slot]:
                node = node.grow(word)
            beyond, behind = tuple(words[slot + 1 :]), tuple(words[:at][::-1])
            node.endings.append(Ending(rank, rule, words[slot], beyond, behind))
    return sorted(_forms(trees), key=lambda label: -len(label.words))
