"""Generic patterns, and the rules that they become for one class's labels."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import prod
from pathlib import Path

from workers.language.inflect import article, plural, singular
from workers.language.lexicon import AUXILIARIES

LABEL, LABELS, GAP = "{label}", "{labels}", "..."
SLOTS = ("{item}", "{items}", "{name}", "{names}", "{title}", "{titles}", "{list}")
MAX_PARTS = 16
MAX_WORDINGS = 1000  # Each wording of a pattern is one path in the matcher's tree.


@dataclass(frozen=True)
class Rule:
    """A pattern made specific to one label."""

    text: str  # "cities such as X"
    pattern: str  # "{labels} [,] such as {items}"
    label: str  # "city"
    query: str  # "cities such as"

    @cached_property
    def states(self) -> bool:
        """Whether its pattern is a clause, as "X is a city" is."""
        return any(not AUXILIARIES.isdisjoint(p) for p in parse(self.pattern) if "" not in p)


Part = tuple[str, ...]  # The choices at one place in a pattern; "" stands for leaving it out.


def parse(pattern: str) -> list[Part]:
    """The parts of a template. Raises ValueError, with the repair, if it is not well formed."""

    def refuse(problem: str) -> ValueError:
        example = '"{labels} [,] such as {items}"'
        return ValueError(f"pattern {pattern[:200]!r} {problem}; a good one is {example}")

    parts: list[Part] = []
    for word in re.sub(r"(\{\w*\})(?![|\]])", r" \1 ", pattern).split():
        optional = word.startswith("[") and word.endswith("]")
        choices = tuple((word[1:-1] if optional else word).split("|"))
        if word not in (LABEL, LABELS, *SLOTS):
            if re.search(r"[{}]", word):
                known = ", ".join((LABEL, LABELS, *SLOTS))
                raise refuse(f"has {word[:50]!r}, but only these can stand in braces: {known}")
            if not all(choices) or re.search(r"[\[\]]", "".join(choices)):
                raise refuse(f"has {word[:50]!r}: write [word] or one|another, without spaces")
        parts.append((*choices, "") if optional else choices)
    if sum(part[0] in (LABEL, LABELS) for part in parts) != 1:
        raise refuse(f"needs exactly one {LABEL} or {LABELS}")
    if sum(part[0] in SLOTS for part in parts) != 1:
        raise refuse(f"needs exactly one of {', '.join(SLOTS)}")
    if len(parts) > MAX_PARTS or prod(map(len, parts)) > MAX_WORDINGS:
        raise refuse(f"has more than {MAX_PARTS} parts or {MAX_WORDINGS} wordings")
    label = next(i for i, part in enumerate(parts) if part[0] in (LABEL, LABELS))
    for i, part in enumerate(parts):
        if GAP in part and (abs(i - label) != 1 or i in (0, len(parts) - 1)):
            raise refuse(f"can have {GAP} only between the label and another part")
    return parts


@cache
def generic_patterns() -> tuple[str, ...]:
    text = Path(__file__).with_name("patterns.toml").read_text("utf-8")
    return tuple(tomllib.loads(text)["patterns"])


def _label_form(part: str, label: str) -> str:
    """The label as the part `{label}` or `{labels}` spells it."""
    return plural(label) if part == LABELS else singular(label) if label.islower() else label


def _rule(pattern: str, label: str, show_gap: bool = False) -> Rule:
    """The rule, named and searched for by the plainest wording of its pattern."""
    words = [part[0] for part in parse(pattern) if "" not in part]
    at = next(i for i, word in enumerate(words) if word in (LABEL, LABELS))
    if at and words[at - 1] == GAP and not show_gap:  # Describing words are optional.
        del words[at - 1]
        at -= 1
    fixed = [word not in SLOTS and any(map(str.isalnum, word)) for word in words]
    words[at] = _label_form(words[at], label)
    if at and words[at - 1] in ("a", "an"):
        words[at - 1] = article(label)
    first, last = at, at + 1
    while first and fixed[first - 1]:
        first -= 1
    while last < len(words) and (fixed[last] or words[last] == GAP):
        last += 1
    query = " ".join(word for word in words[first:last] if word != GAP)
    shown = {"{title}": '"X"', "{titles}": '"X"', "{list}": "X and Y"}
    text = " ".join(shown.get(word, "X") if word in SLOTS else word for word in words)
    return Rule(text.replace(" ,", ","), pattern, label, query)


def instantiate(labels: Iterable[str], extra_patterns: Iterable[str] = ()) -> list[Rule]:
    """A rule for each label and pattern, each with a text of its own."""
    patterns = dict.fromkeys((*generic_patterns(), *extra_patterns))
    rules: dict[str, Rule] = {}
    for label in dict.fromkeys(" ".join(label.split()) for label in labels):
        if not any(map(str.isalnum, label)):
            raise ValueError(f'a label needs a word, such as "city"; got {label!r}')
        for pattern in patterns:
            rule = _rule(pattern, label)
            if rule.text in rules:  # Two patterns can share their plainest wording.
                rule = replace(rule, text=_rule(pattern, label, show_gap=True).text)
            if rule.text in rules:
                rule = replace(rule, text=f"{label}: {pattern}")
            rules[rule.text] = rule
    return list(rules.values())
