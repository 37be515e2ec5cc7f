"""Example sentences, such as "[subject: Aspirin] can trigger [object: asthma]."."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from storage.errors import UsageError
from storage.index.tokens import tokenize
from workers.focus.relations.linking import linking_words
from workers.language.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS
from workers.language.words import ADVERB, NUMBER, shape

_MARKED = re.compile(r"""["“]?\[\s*([^\[\]:]+?)\s*:\s*[^\[\]\s][^\[\]]*\]["”]?""")
_FORM = '"[subject: Aspirin] causes [object: asthma]."'
_MOST_WORDS = 3  # of its pattern outside the two names


class Example(NamedTuple):
    """How a sentence links its two marked names."""

    pattern: str  # its own words, around X and Y
    cue: str  # the last content word of them
    label: str  # what they come to, such as "trigger" or "capital of", if they stand between
    backward: bool  # whether the object comes first


def is_content(word: str) -> bool:
    return word[:1].isalpha() and word not in FUNCTION_WORDS


def _words(text: str) -> list[str]:
    kept = (token for token in tokenize(text) if shape(token) not in (NUMBER, ADVERB))
    return [token.lower() for token in kept if token not in "[]{}|"]


def _label(link: Sequence[str]) -> str:
    """The last content word of a link, with the prepositions after it."""
    last = max(at for at, word in enumerate(link) if is_content(word))
    rest = [word for word in link[last + 1 :] if word not in ARTICLES]
    return " ".join([link[last], *rest]) if PREPOSITIONS.issuperset(rest) else ""


def parse(sentence: str, classes: Sequence[str]) -> Example:
    """Each name is marked as `subject` or `object`, or by its class if the two classes differ."""
    roles = {name.casefold(): letter for name, letter in zip(classes, "XY", strict=True)}
    roles = (roles if len(roles) == 2 else {}) | {"subject": "X", "object": "Y"}
    pieces = _MARKED.split(sentence)
    letters = [roles.get(name.casefold(), "") for name in pieces[1::2]]
    if sorted(letters) != ["X", "Y"]:
        raise UsageError(
            f"The example {sentence!r} must mark one subject and one object, as in {_FORM}"
            ' A pair is written ["Paris", "France"], or as --seed "Paris / France".'
        )
    before, between, after = map(_words, pieces[::2])
    link = linking_words(between, (), ())
    link = link if any(map(is_content, link)) else between
    words, label = [letters[0], *link, letters[1]], ""
    left = [at for at, word in enumerate(before) if is_content(word)]
    right = [at for at, word in enumerate(after[:_MOST_WORDS]) if is_content(word)]
    if any(map(is_content, link)):
        # In "Peru's capital is Lima" and "Acme founder Ann Lee", the noun describes the second.
        label = "" if link[0] in ("'s", "-") else _label(link)
    elif left and len(before) - left[-1] <= _MOST_WORDS:  # "treatment of Y with X"
        words = before[left[-1] :] + words
    elif right:  # "X is Y's capital"
        words += after[: right[0] + 1]
    else:
        raise UsageError(f"The example {sentence!r} has no noun or verb that links its two names.")
    cue = [word for word in words if word not in letters and is_content(word)][-1]
    return Example(" ".join(words), cue, label, letters[0] == "Y")
