"""Whether a sentence asserts a statement in it, or only denies, supposes or hedges it.

Tokens are those of `storage.index.tokens`, in their own case, with or without padding.
"""

from typing import Literal

from workers.language.inflect import verb_forms
from workers.language.lexicon import ARTICLES, AUXILIARIES, NEGATIONS
from workers.language.phrases import skip_asides
from workers.language.words import ADVERB, NOUN, shape

Doubt = Literal["denied", "supposed", "hedged"]
_REACH = 20  # tokens searched before a statement
_BEFORE_THAT = 4  # tokens, as in "believed by many people that"


def _words(verbs: str, others: str = "") -> frozenset[str]:
    forms = (form for verb in verbs.split() for form in verb_forms(verb))
    return frozenset([*forms, *others.split()])


# Words that take a clause. A negation turns the first two kinds round: "no doubt that", "no proof
# that". Those that leave their clause true either way ("did not know that") are in no list.
_DENYING = _words(
    "deny dispute disprove doubt pretend refute",
    """disproven doubtful fallacy false hoax impossible incorrect lie misconception myth myths
    nonsense unlikely untrue wrong""",
)
_REPORTING = _words(
    """accept agree appear argue believe conclude confirm consider demonstrate establish find imply
    indicate mean prove report say seem show state suggest think""",
    "belief case certain clear evidence idea indication likely notion proof proven sign sure true",
)
_HEDGING = _words(
    "allege claim fear hope hypothesise hypothesize speculate suspect wish",
    "allegation allegations hypothesis possibility possible rumor rumored rumors rumour rumoured"
    " rumours speculation",
)
_SUPPOSING = _words("", "assume assuming imagine suppose supposing")
_CONDITIONS = _words("", "if unless whether")
_NEGATING = NEGATIONS | _words(
    "fail refuse", "hardly insufficient lack little nobody none scarcely unable without"
)
_MISTAKEN = _words("", "erroneously falsely incorrectly mistaken mistakenly wrongly")
_GUESSING = _words(
    "", "allegedly could may maybe might perhaps possibly purportedly supposedly would"
)
_CLAUSE_ENDS = _words(
    "", ", ; : ( ) — – although because but however since though whereas which while who yet"
)
_AFFIRMING = _words("", "just merely only simply")  # "not only a port"


def _clause_before(tokens: list[str], end: int) -> list[str]:
    """The words of a clause up to `end`, in lower case."""
    start = end
    while start > max(end - _REACH, 0) and tokens[start - 1].lower() not in _CLAUSE_ENDS:
        start -= 1
    return [token.lower() for token in tokens[start:end]]


def _is_negated(words: list[str]) -> bool:
    pairs = zip(words, [*words[1:], ""], strict=False)
    return any(word in _NEGATING and following not in _AFFIRMING for word, following in pairs)


def _attitude(words: list[str]) -> Doubt | None:
    """What words that end by introducing a clause ("nobody thinks") make of that clause."""
    if "and" in words:  # "It did not rain and they think that"
        words = words[len(words) - words[::-1].index("and") :]
    for at in reversed(range(max(len(words) - _BEFORE_THAT, 0), len(words))):
        word, negated = words[at], _is_negated(words[:at]) or not _MISTAKEN.isdisjoint(words)
        if word in _DENYING:
            return None if negated else "denied"
        if word in _SUPPOSING:
            return "supposed"
        if word in _HEDGING:
            return "denied" if negated else "hedged"
        if word in _REPORTING and (negated or not _DENYING.isdisjoint(words)):
            return "denied"
    return None


def of_clause(tokens: list[str], start: int) -> Doubt | None:
    """The doubt that the sentence casts on the clause whose first name is at `start`.

    It does not touch what the clause takes for granted: "if you visit cities such as Graz".
    """
    words = _clause_before(tokens, start)
    if next(filter(None, reversed(tokens)), "") == "?" or not _CONDITIONS.isdisjoint(words):
        return "supposed"
    while words and words[-1] in (*ARTICLES, "“"):
        words.pop()
    if "that" in words:
        return _attitude(words[: len(words) - 1 - words[::-1].index("that")])
    if words and words[-1] in _GUESSING:
        return "hedged"
    takes_clause = words and any(words[-1] in k for k in (_REPORTING, _HEDGING, _SUPPOSING))
    return _attitude(words) if takes_clause or words[-1:] in (["deny"], ["doubt"]) else None


def of_statement(tokens: list[str], start: int, end: int) -> Doubt | None:
    """The doubt about a link between the names at either end of `tokens[start:end]`.

    The words between them count too ("did not cause", "may cause"), but not those in parentheses.
    """
    words, i = [], start
    while i < end:
        words.append(tokens[i])  # in their own case, since "May" and "No" can be in names
        i = max(i + 1, skip_asides(tokens, i))
    if "but" in words:  # "did not cure A but caused B"
        words = words[len(words) - words[::-1].index("but") :]
    before = [token.lower() for token in tokens[max(start - 1, 0) : start]]
    if _is_negated(words) or not _MISTAKEN.isdisjoint(words) or NEGATIONS.intersection(before):
        return "denied"
    return of_clause(tokens, start) or (None if _GUESSING.isdisjoint(words) else "hedged")


def denies_noun(tokens: list[str], start: int) -> bool:
    """Whether things are said not to be the noun at `start`: "that are not true diseases"."""
    words = _clause_before(tokens, start)
    while words and (shape(words[-1]) in (NOUN, ADVERB) or words[-1] in ARTICLES):
        if words.pop().endswith("ing"):  # "are not visiting cities"
            return False
    while words[-1:] in (["considered"], ["as"], ["classed"], ["classified"], ["regarded"]):
        words.pop()
    verbs = [word for word in words[-2:] if word in AUXILIARIES]
    is_copula = any(verb.removesuffix("n't") in ("is", "are", "was", "were") for verb in verbs)
    return is_copula and words[-1] in NEGATIONS - {"no"}
