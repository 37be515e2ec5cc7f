"""The other ways in which texts write a label: its case, its spelling and its other plurals.

Each rule also makes words that do not exist, which do no harm, since no text has them.
"""

import re
from functools import cache

from storage.index.tokens import tokenize
from workers.language.inflect import head_index, plural, singular

_SPELLINGS = [
    (re.compile(pattern), other)
    for pattern, other in (
        (r"(?<=\w{3}[iy])s(?=(?:e|er|ed|ing|ation|ational)$)", "z"),
        (r"(?<=\w{3}[iy])z(?=(?:e|er|ed|ing|ation|ational)$)", "s"),
        (r"(?<=\w{2}[^aeiout]o)ur", "r"),
        (r"(?<=\w{2}[^aeiout]o)r(?=$|ing|ant|al|hood|ite|er)", "ur"),
        (r"(?<=\w{2}[bt])re$", "er"),
        (r"(?<=\w{2}[bt])er$", "re"),
        (r"(?<=[cft]en)ce$", "se"),
        (r"(?<=[cft]en)se$", "ce"),
        (r"(?<=\w{3}og)ue$|(?<=gram)me$", ""),
        (r"(?<=\wlog)$", "ue"),
        (r"(?<=gram)$", "me"),
        (r"(?<=\w{3}el)l(?=er|or|ing|ed)", ""),
        (r"(?<=\w{3}el)(?=er|or|ing|ed)", "l"),
        (r"[ao](?=e\w\w)", ""),
        (r"(?=emia$)|(?<=^h)(?=em)|(?<=^an)(?=est)|(?<=arch|pale)(?=eo)|(?<=p)(?=edi[ac])", "a"),
        ("sulph", "sulf"),
        ("sulf", "sulph"),
    )
]
_PLURALS = [
    (re.compile(ending + "$"), other)
    for ending, other in (
        (r"(?<=[^aeiou]o)", "es"),
        (r"(?<=[ae]l|ar|oo)f|(?<=i)fe", "ves"),
        (r"(?<=\w{4})a", "ae"),
        (r"(?<=\w{3})(?:um|(?<=dr)on)", "a"),
        (r"(?<=\w{3})us", "i"),
        (r"(?<=\w{3})[ei]x", "ices"),
        (r"(?<=eau)", "x"),
        (r"(?<=[^aeiou]o)|(?<=f)|(?<=um)|(?<=[aeiou]a)|(?<=person)|(?<=mouse)", "s"),
        (r"(?<=us)|(?<=[ei]x)|(?<=fish)", "es"),
    )
]


def _changed(word: str, rules: list[tuple[re.Pattern[str], str]]) -> list[str]:
    return [pattern.sub(other, word, 1) for pattern, other in rules if pattern.search(word)]


@cache
def spellings(label: str) -> tuple[str, ...]:
    """A label, and then in lower case and in British or American spelling."""
    words = label.lower().split()
    found = [label, " ".join(words)]
    for at, word in enumerate(words):
        others = _changed(word, _SPELLINGS)
        found += [" ".join([*words[:at], other, *words[at + 1 :]]) for other in others]
    return tuple(dict.fromkeys(found))


@cache
def singulars(label: str) -> tuple[str, ...]:
    """Each spelling in the singular. A label with capitals may be a name, and stays as it is."""
    return tuple(dict.fromkeys(singular(one) if one.islower() else one for one in spellings(label)))


@cache
def plurals(label: str) -> tuple[str, ...]:
    """Each plural of each spelling, the usual one first: "mangos", "mangoes"."""
    found = list(map(plural, spellings(label)))
    for one in singulars(label):
        words = one.split()
        at = head_index(words)
        others = _changed(words[at], _PLURALS)
        if len(tokenize(words[at])) == 1:
            others.append(words[at].upper() + "s")  # It may be an acronym.
        found += [" ".join([*words[:at], other, *words[at + 1 :]]) for other in others]
    return tuple(dict.fromkeys(found))
