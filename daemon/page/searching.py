"""Searching sentences and titles without regard to case, accents or punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from workers.language.names import PLAIN_LETTERS

T = TypeVar("T")
_BETWEEN_WORDS = re.compile(r"[^\w+#]|_")
_SPACED = bytes(
    32 if byte < 128 and _BETWEEN_WORDS.match(chr(byte)) else byte for byte in range(256)
)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


@lru_cache(10_000)
def _plain(letters: str) -> str:
    bare = unicodedata.normalize("NFKD", letters).lower().translate(PLAIN_LETTERS)
    return _BETWEEN_WORDS.sub(" ", bare.replace("’", ""))


def fold(text: str) -> bytes:
    """Plain lower-case words, each after a space. `fold` in assets/text.js does the same."""
    plain = text if text.isascii() else _BEYOND_ASCII.sub(lambda found: _plain(found[0]), text)
    return b" " + b" ".join(plain.encode().lower().translate(_SPACED, b".'").split())


class Haystack(Generic[T]):
    """Things to find by the words in their texts. The last word may be unfinished."""

    def __init__(self, items: Iterable[tuple[str, T]]) -> None:
        self._items = [(fold(text), item) for text, item in items]

    def find(self, query: str) -> list[T]:
        wanted = fold(query)
        return [item for text, item in self._items if wanted in text]
