"""Joining hard-wrapped lines, because the tokenizer ends a sentence at every line break."""

import re

# Lines of about this many characters were cut by a margin; longer ones are whole paragraphs.
_WIDTHS = range(48, 133)
_TYPESET_WIDTHS = range(20, 400)
_LONE_BREAK = re.compile(r"\n(?<!\n\n)(?!\r?\n|\Z)")
_ITEM = re.compile(r"\s*(?:[-*•◦▪‣–+]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_UNFINISHED = frozenset(
    "a an the and or of in on at to by for from with as such like including especially other is"
    " are was were than that between St. Mt. Mr. Mrs. Dr. e.g. i.e.".split()
)
_FULL, _TYPESET_FULL = 0.85, 0.75  # of the margin; letters of varying width leave more slack
_NEIGHBOURS = 4  # lines on each side, which show where the margin is


def quote_marks(line: str) -> str:
    """The marks that begin a line which an e-mail quotes."""
    return line[: len(line) - len(line.lstrip("> "))] if line.startswith(">") else ""


def unwrap(text: str, *, typeset: bool = False) -> str:
    """The text with each break inside a paragraph turned into spaces. Offsets do not move.

    `typeset` text is certainly wrapped, and in letters of varying width.
    """
    if not _LONE_BREAK.search(text):
        return text
    lines = text.split("\n")
    marks = list(map(quote_marks, lines))
    widths = [len(line.rstrip()) for line in lines]
    pieces, last = [], lines[0]
    for i, line in enumerate(lines[:-1]):
        quoting = marks[i + 1]
        following = " " * len(quoting) + lines[i + 1][len(quoting) :]
        joined = (
            widths[i] > len(marks[i])
            and widths[i + 1] > len(quoting)
            and quoting.count(">") == marks[i].count(">")
            and _continues(line, following, _margin(widths, i), typeset)
        )
        pieces.append(last.replace("\r", " ") + " " if joined else last + "\n")
        last = following if joined else lines[i + 1]
    return "".join(pieces) + last


def _margin(widths: list[int], i: int) -> int:
    """The longest of the lines around line `i`."""
    return max(widths[max(i - _NEIGHBOURS, 0) : i + _NEIGHBOURS + 1])


def _continues(line: str, following: str, margin: int, typeset: bool) -> bool:
    if _ITEM.match(following):
        return False
    words, first = line.rsplit(None, 3), following.split(None, 1)[0]
    last = words[-1]
    if last[-1] == "," or (len(words) > 1 and last in _UNFINISHED):
        return True
    if first[0].islower() and (typeset or (len(words) > 3 and last[-1] not in ".!?:")):
        return True
    widths, full = (_TYPESET_WIDTHS, _TYPESET_FULL) if typeset else (_WIDTHS, _FULL)
    return margin in widths and len(line) + 1 + len(first) > full * margin  # It would not fit.
