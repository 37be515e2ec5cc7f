"""One key for the spellings of one name."""

import re
import unicodedata

from workers.language.lexicon import LEGAL_SUFFIXES

_SHORT_FORMS = {"st": "saint", "ste": "sainte", "mt": "mount", "ft": "fort", "&": "and"}
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "♯": "#"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | dict.fromkeys("ʻʼʿʾ", "")
)
# Points inside numbers stay ("Web 2.0" is not "Web 20"), as do the signs that end "C++" or "C#".
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0dff\u3099\u309a]|(?<=\d)\.(?=\d)|['’](?=\w))+[+#*]*|&")


def key(name: str, kind: str = "name") -> str:
    """The same string for "St. Louis" and "saint louis", or for "Acme Inc." and "ACME".

    In a name of the kind "title", a legal suffix is a word like any other.
    """
    folded = name.lower()
    if not folded.isascii():
        folded = unicodedata.normalize("NFKD", name).casefold().translate(PLAIN_LETTERS)
    elif folded.isalnum() and folded not in _SHORT_FORMS:
        return folded
    words = _WORD.findall(folded)
    if len(words) > 1 and words[0] == "the":
        del words[0]
    while (
        kind != "title"
        and len(words) > 1
        and (words[-1] in LEGAL_SUFFIXES or words[-1] in ("&", "and"))
    ):
        del words[-1]
    joined = "".join(_SHORT_FORMS.get(word, word) for word in words)
    return joined.replace("'", "").replace("’", "") or folded.strip() or "_"
