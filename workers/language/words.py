"""What a token looks like: the stand-in for a part-of-speech tagger."""

import re
from functools import lru_cache

from workers.language.inflect import is_plural
from workers.language.lexicon import COMMON_VERBS, FUNCTION_WORDS

# CAPITAL: "Lyon", "iPhone". NOUN: any other content word, so adjectives too. OPENER: a function
# word with a capital, "The". VERB includes participles.
CAPITAL, NOUN, NUMBER, VERB, ADVERB, FUNCTION, OPENER, MARK = range(8)

_ADVERB = re.compile(r"(?:al|ous|[ae]nt|ed|ing|ive|te|ar|ul|ab|ib|less|ari)ly$|[ai]bly$")
_NOUN_IN_LY = re.compile(
    r"(?:fami|assemb|supp|anoma|monopo|f|jel|bel|ral|\bal|\bli|\bho|ega|pha|cho|\bear)ly$"
)
_PAST = re.compile(r"\w[^e]ed$(?<!hundred)(?<!\bbed)(?<!\bred)(?<!shed)|[a-z]{3}shed$")
_COMPOUND_ADJECTIVE = re.compile(r"-(?:[a-z]{2,}(?:ed|ing)|born|made|like|style|era|language)$")
_CONTRACTION = re.compile(r"(?:i|you|he|she|it|we|they|who)'(?:m|d|re|ve|ll)")
_ADJECTIVE = re.compile(r"\w{3}(?:ial|ular|ous|ional|icable)$(?<!material)|-(?:like|based)$")
_NUMBER = re.compile(r"[\d.,:/-]+(?:st|nd|rd|th|s)?")
_UNPUNCTUATED = 60  # tokens without a mark
_AGENT = re.compile(r"(?:[eo]r|ist|ess|ian|ant)$(?<!center)(?<!quarter)(?<!sector)(?<!harbor)")


@lru_cache(maxsize=1 << 16)
def shape(token: str) -> int:
    lower = token.lower()
    if not any(map(str.isalnum, token)) or token == "'s":
        return MARK
    if "'" in token and _CONTRACTION.fullmatch(lower):
        return FUNCTION
    if lower in FUNCTION_WORDS and (token == lower or token == lower.capitalize()):
        return FUNCTION if token == lower else OPENER
    if _NUMBER.fullmatch(token):
        return NUMBER
    if token != lower or (not token.islower() and token.isalpha()):
        return NOUN if _COMPOUND_ADJECTIVE.search(token) else CAPITAL
    if token in COMMON_VERBS or ("-" not in token and _PAST.search(token)):
        return VERB
    return ADVERB if token.endswith("ly") and not _NOUN_IN_LY.search(token) else NOUN


@lru_cache(maxsize=1 << 14)
def is_plural_noun(token: str) -> bool:
    return shape(token) == NOUN and is_plural(token)


def is_sentence_adverb(token: str) -> bool:
    """ "Historically", but not "Italy"."""
    return len(token) > 6 and bool(_ADVERB.search(token))


def is_adjective(token: str) -> bool:
    """Whether a word surely only describes: "bacterial", "Java-like". It misses most."""
    return bool(_ADJECTIVE.search(token))


def is_agent(token: str) -> bool:
    """Whether a noun looks like that of a person who does something: "director", "pianist"."""
    return bool(_AGENT.search(token))


def shouts(tokens: list[str]) -> bool:
    """Whether a sentence is in capitals or Title Case, and is more than a list of names."""
    if any(token.islower() and token not in FUNCTION_WORDS and token != "'s" for token in tokens):
        return False
    return any(token.lower() in FUNCTION_WORDS and not token.islower() for token in tokens[1:])


def is_unpunctuated(tokens: list[str]) -> bool:
    """Whether so many words run on that nothing shows where a name or a clause ends."""
    return len(tokens) >= _UNPUNCTUATED and all(shape(token) != MARK for token in tokens)
