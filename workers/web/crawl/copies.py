"""Telling a page that says nothing new, so that copies and traps do not use up a site's limit.

Such a page is stored like any other. What its words count for is left to `storage.index.repeats`.
"""

import re
import string
from collections.abc import Sequence

import xxhash

from storage.database import Connection
from storage.index.prints import LEAST_WORDS
from storage.ingest.documents import Document
from storage.web import pages
from workers.language.lexicon import CALENDAR_WORDS

_MARKS = (string.punctuation + string.whitespace).encode()
_NAMES = "|".join(sorted(CALENDAR_WORDS))
# The pages of an empty calendar differ only in these.
_DATE = re.compile(
    rf"(?:\d\d?\w{{0,2}} )?(?:{_NAMES})(?: \d\d?\b)?|\b(?:\d\d?[-/.]){{0,2}}(?:19|20)\d\d\b[-/.\d]*"
)
_NUMBER = re.compile(r"\d+")
_SHORT = 200  # characters of a line that may be a calendar's


def _hash(text: str) -> int:
    text = _DATE.sub("", text) if len(text) <= _SHORT else text
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace").translate(None, _MARKS)) >> 1


def fingerprints(document: Document) -> set[int]:
    """A hash of each paragraph and each list, or of the whole text if it has neither."""
    text = document.text
    parts = [line for line in text.split("\n") if line.count(" ") >= LEAST_WORDS - 1]
    lists = (sorted(text[a:b] for a, b in items) for items in document.lists)
    # A column of numbers may be a calendar's days.
    parts += ["\0".join(items) for items in lists if not all(map(str.isdigit, items[:-1]))]
    return set(map(_hash, parts or [text]))


def worth_following(db: Connection, source: str, copy: str, links: Sequence[str]) -> list[str]:
    """Those links of a copy that are unlikely to be copies too.

    The others differ from it only in numbers, as a calendar's do, or from a known page only in
    their query, as those with a session's id do.
    """
    shape = _NUMBER.sub("", copy)
    return [
        link
        for link in links
        if _NUMBER.sub("", link) != shape
        and not ("?" in link and pages.has_path(db, source, link.partition("?")[0]))
    ]
