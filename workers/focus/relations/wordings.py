"""The wordings of a statement: patterns around X and Y, any of which may be learned as a rule."""

import re
from collections.abc import Sequence

from workers.focus.relations.examples import is_content
from workers.focus.relations.generic import spaced
from workers.focus.relations.reading import Statement
from workers.language.rules import GAP

_MAX_EXACT = 6  # words between the names of a wording without a gap
_MAX_ENDING = 3  # words kept before the second name of one with a gap
_BESIDE = 2  # With so few words between the names, those outside them tell more.


def _patterns(statement: Statement) -> list[list[str]]:
    first, *link, second = statement.middle
    before = [word for word in statement.before[-3:] if word not in ("the", "a", "an")]
    found = []
    if len(link) <= _BESIDE and not statement.away:
        if statement.after[0] == "'s":
            found.append([*statement.middle, *statement.after[:2]])
        elif statement.partial:
            found.append([*statement.middle, *statement.after[: 1 + (statement.after[0] == "-")]])
        for size in (2, 1):
            if len(before) >= size and all(map(str.isalpha, before[-size:])):
                found.append([*before[-size:], *statement.middle])
    if len(link) <= _MAX_EXACT:
        found.append(statement.middle)
    if statement.nearest and len(link) > 1:
        if is_content(link[0]) and link[-1].isalpha():
            found.append([first, link[0], GAP, link[-1], second])
        for size in range(min(_MAX_ENDING, len(link) - 1), 0, -1):
            if is_content(link[-size]):
                found.append([first, GAP, *link[-size:], second])
    inner = dict.fromkeys(filter(is_content, statement.between)) if statement.nearest else ()
    return [*found, *([first, GAP, word, GAP, second] for word in inner)]


def _text(words: Sequence[str], statement: Statement) -> str:
    text = spaced(words)
    for letter in "" if statement.rule else statement.quoted:  # Titles and names differ.
        text = text.replace(letter, f'"{letter}"')
    return f"{text} ({statement.implied} is the topic)" if statement.implied else text


def of(statement: Statement) -> list[str]:
    """Its generic rule, or else its wordings from the most specific to the most general."""
    patterns = [[statement.rule]] if statement.rule else _patterns(statement)
    return list(dict.fromkeys(_text(words, statement) for words in patterns))


def plain(statement: Statement) -> str:
    """The wording under which it is shown, if no rule covers it."""
    first, *link, second = statement.middle
    short = link if len(link) <= _MAX_ENDING else [GAP, *link[-_BESIDE:]]
    return _text([first, *short, second], statement)


def query_of(text: str) -> str | None:
    """The longest stretch of fixed words in a learned rule, if it holds a content word."""
    runs = re.split(r"[XY]|'s\b|[^\w ]", text.split(" is the topic")[0])
    worded = [run.strip() for run in runs if any(map(is_content, run.split()))]
    return max(worded, key=len, default=None)
