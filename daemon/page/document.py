"""A document as the page shows it."""

from collections.abc import Sequence

import msgspec

from storage.database import Connection
from storage.errors import UsageError
from storage.ingest import documents
from storage.page import texts
from storage.page.texts import Highlight, Origin

PART = 100_000  # characters. A browser is slow to lay out more, with all their marks.


class ShownText(msgspec.Struct, frozen=True):
    """A text, or its part from `start`. All offsets count from the start of the whole."""

    origin: Origin
    start: int
    length: int  # of the whole
    text: str
    pages: Sequence[int]
    highlights: Sequence[Highlight]


def shown(db: Connection, text_id: int, at: int | None) -> ShownText:
    """The part of a text that holds an offset, or else all of it."""
    if (text := documents.text(db, text_id)) is None:
        raise UsageError("This document has been changed or deleted since.")
    low, high = 0, len(text)
    if at is not None:
        at = min(at, len(text) - 1)
        number = at // PART - (at < _cut(text, at // PART))
        low, high = _cut(text, number), _cut(text, number + 1)
    marked = [one for one in texts.highlights(db, text_id, text) if low <= one.start < high]
    [origin] = texts.origins(db, [text_id])
    return ShownText(origin, low, len(text), text[low:high], texts.page_starts(db, text_id), marked)


def _cut(text: str, number: int) -> int:
    """Where a part starts: at a line's start, if one is near."""
    at = number * PART
    return min(at and (text.find("\n", at, at + PART // 2) + 1 or at), len(text))
