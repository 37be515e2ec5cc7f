"""Telling a page that says nothing new, so that copies and traps do not use up a site's limit.

Such a page is stored like any other. What its words count for is left to `storage.index.repeats`.
"""

import string

import xxhash

from storage.index.prints import LEAST_WORDS
from storage.ingest.documents import Document

_MARKS = (string.punctuation + string.whitespace).encode()


def _hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace").translate(None, _MARKS)) >> 1


def fingerprints(document: Document) -> set[int]:
    """A hash of each paragraph and each list, or of the whole text if it has neither."""
    text = document.text
    parts = [line for line in text.split("\n") if line.count(" ") >= LEAST_WORDS - 1]
    parts += ["\0".join(sorted(text[a:b] for a, b in items)) for items in document.lists]
    return set(map(_hash, parts or [text]))
