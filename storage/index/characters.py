"""Characters that a reader of the text would not see as they are stored.

A record's text keeps its offsets, so it cannot be cleaned of them. Its tokens are.
"""

import html
import re
import unicodedata

IN_WORD, _BLANK = "\xad\u200b\u2060\ufeff", "\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
_PLAIN = str.maketrans(
    dict.fromkeys(IN_WORD + _BLANK, "")
    | dict.fromkeys("\u2010\u2011", "-")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
ODD_CHARACTER = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
ENTITY = re.compile(r"&#?\w{2,8};")


def plain(text: str) -> str:
    """Text without entities, ligatures, look-alike hyphens, loose accents or invisible marks."""
    text = ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def _in_place(entity: re.Match[str]) -> str:
    character, length = html.unescape(entity[0]), len(entity[0])
    if len(character) != 1:
        return entity[0]
    if character.isalnum() or character in "&'’-":
        return character.rjust(length, IN_WORD[0])
    return ("\xa0" if character.isspace() else character).ljust(length, _BLANK[0])


def decoded_in_place(text: str) -> str:
    """Text with each entity as its character, padded to the same length with invisible ones."""
    return ENTITY.sub(_in_place, text)
