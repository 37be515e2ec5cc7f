"""The one cleaning step between the readers and the index.

A citation mark, a stray tag or an invisible character would cut a name short and end its list.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from storage.index import characters
from storage.ingest.documents import Document

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789+-−", _DIGITS + "⁺⁻⁻")
_NUMERIC = re.compile(r"[\d\s,+–−-]+")
_NUMBERS = r"[1-9]\d{0,2}(?: ?[,;–−-] {0,9}[1-9]\d{0,2}){0,40}"
# A mark follows a word or its punctuation. A power follows a number, or a unit such as "km".
_WORD = r"(?:[^\W\d_]|[\u0300-\u036f\xad]){3}"
_AFTER_WORD = rf"(?:(?<={_WORD}.)|(?<=[^\W\d_][.,;:].)|(?<=\w{{3}}[)”’].)|(?<=[\d)”][.,;:].))"
# An enumerator opens an item of a list within a sentence.
_AFTER_JOINT = r"(?:(?<=[,;:] .)|(?<= (?:as|or) .)|(?<= and .)|(?<=including .))"
_INLINE_TAGS = "i b u em strong italic bold sc span sub inf sup"


def raised(text: str) -> str:
    """A superscript's text, in raised characters if it is a number."""
    return text.strip().translate(_RAISE) if _NUMERIC.fullmatch(text) else text


class _Repair(NamedTuple):
    sign: str  # A text without this needs no search; "" stands for any character beyond ASCII.
    pattern: re.Pattern[str]
    mend: Callable[[re.Match[str]], str] | None = None  # None takes the match out.


_REPAIRS = (
    _Repair("<", re.compile(rf"<{_AFTER_WORD}sup>{_NUMBERS}</sup>(?!\w)")),
    _Repair("<", re.compile(r"<sup>([^<>]{1,20})</sup>"), lambda found: raised(found[1])),
    _Repair("<", re.compile(r"</?(?:jats:)?(?:p|title|sec|h[1-6]|br ?/?)>"), lambda _: "\n"),
    _Repair("<", re.compile(rf"</?(?:jats:)?(?:{'|'.join(_INLINE_TAGS.split())})>")),
    _Repair("&", characters.ENTITY, lambda found: characters.plain(found[0])),
    _Repair("", characters.ODD_CHARACTER, lambda found: characters.plain(found[0])),
    _Repair(
        "", re.compile(rf"[{_DIGITS}]{_AFTER_WORD}(?>(?:[,˒–⁻-]? ?[{_DIGITS}]){{0,60}})(?![\w⁺⁻])")
    ),
    _Repair("(i) ", re.compile(rf"\({_AFTER_JOINT}(?:i{{1,3}}|iv|vi{{0,3}}|ix|x)\) ")),
    _Repair("(a) ", re.compile(rf"\({_AFTER_JOINT}[a-h]\) ")),
    _Repair("(1) ", re.compile(rf"\({_AFTER_JOINT}\d\) ")),
    _Repair("[", re.compile(rf"\[{_NUMBERS}\](?>(?:[,–-]? ?\[{_NUMBERS}\]){{0,40}})(?![\w-])")),
)


def clean(document: Document, *, verbatim: bool = False) -> Document:
    """A document without such marks.

    A `verbatim` text is the user's own, into which offsets must still point. There, what can be
    taken out becomes spaces, and nothing else changes.
    """
    for sign, pattern, mend in _REPAIRS:
        text = document.text
        if sign not in text or (not sign and text.isascii()):
            continue
        if not verbatim:
            document = _edited(document, pattern, mend)
        elif not mend:
            document = replace(document, text=pattern.sub(lambda found: " " * len(found[0]), text))
    return document


def _edited(
    document: Document, pattern: re.Pattern[str], mend: Callable[[re.Match[str]], str] | None
) -> Document:
    """With each match replaced, and with the offsets of pages and lists moved to suit."""
    text, parts = document.text, []
    starts, ends, new_ends = [0], [0], [0]  # of each match, and of its replacement
    for found in pattern.finditer(text):
        start, end = found.span()
        if found[0][0] == "[" and start > ends[-1] and text[start - 1] in " \xa0":
            start -= 1
        parts += [text[ends[-1] : start], mend(found) if mend else ""]
        new_ends.append(new_ends[-1] + len(parts[-2]) + len(parts[-1]))
        starts.append(start)
        ends.append(end)
    if not parts:
        return document

    def moved(offset: int) -> int:
        at = max(bisect_right(starts, offset - 1) - 1, 0)  # the last match that starts before it
        return new_ends[at] + max(offset - ends[at], 0)

    return replace(
        document,
        text="".join(parts) + text[ends[-1] :],
        pages=tuple(map(moved, document.pages)),
        lists=tuple(tuple((moved(a), moved(b)) for a, b in items) for items in document.lists),
    )
