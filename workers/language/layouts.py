"""Lists that are set out on lines of their own, below the words that announce them."""

import re
from collections.abc import Mapping, Sequence

from workers.language.lists import MAX_ITEMS
from workers.language.phrases import is_verb

Span = tuple[int, int]
ANNOUNCING = frozenset({":", "as", "include", "including"})  # the last token before such a list
_BULLET = re.compile(
    r"[ \t\r]*\n\s{0,40}(?:[-*•◦▪‣–+]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)])[ \t]+([^\n]+)"
)
_MOST_BETWEEN = 2  # characters between those words and a marked-up list
_ENDS = frozenset(",;:.-–—")
_MOST_TOKENS = 8  # in a name, unlike in an item that is a sentence


def name_in(item: list[str]) -> list[str]:
    """The tokens of an item up to its first remark; none if they are no name."""
    end = next((at for at, token in enumerate(item) if token in _ENDS), len(item))
    name = item[: item.index("(")] if "(" in item[:end] else item[:end]
    is_clause = any(map(is_verb, name[1:]))
    return [] if is_clause or len(name) > _MOST_TOKENS else name


def items_below(text: str, end: int, lists: Mapping[int, Sequence[Span]]) -> Sequence[Span]:
    """The items of the list that follows `text[:end]`: lines with bullets, or one of `lists`.

    Those are the document's own, by the offset of their first item.
    """
    for start in range(end, end + _MOST_BETWEEN + 1):
        if start in lists:
            return lists[start][:MAX_ITEMS]
    found: list[Span] = []
    while len(found) < MAX_ITEMS and (line := _BULLET.match(text, end)):
        found.append(line.span(1))
        end = line.end()
    return found
