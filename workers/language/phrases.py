"""Noun phrases: where one name, quoted title or common-noun term starts and ends.

Every function takes tokens that end with `PADDING`. Looking a little past either end of the
sentence (a negative index wraps round) then finds an empty token, with no bounds to check.
"""

from typing import Literal, NamedTuple

from storage.index.tokens import CLOSE_QUOTE, OPEN_QUOTE
from workers.language.inflect import singular
from workers.language.lexicon import (
    ARTICLES,
    AUXILIARIES,
    CALENDAR_WORDS,
    COMMON_VERBS,
    EMPTY_NOUNS,
    FIRM_ENDINGS,
    HONORIFICS,
    LEGAL_SUFFIXES,
    NAME_CONNECTORS,
    NAME_PARTICLES,
    NOUN_VERBS,
    PERIODS,
    PREPOSITIONS,
    WEEKDAYS,
)
from workers.language.words import (
    CAPITAL,
    MARK,
    NOUN,
    NUMBER,
    OPENER,
    VERB,
    is_adjective,
    is_agent,
    is_plural_noun,
    is_sentence_adverb,
    shape,
)

Kind = Literal["name", "title", "term"]
PADDING = [""] * 4
MAX_NAME, MAX_TITLE, MAX_TERM, MAX_ASIDE = 12, 24, 4, 80  # tokens
ENDS = frozenset(["", *",.;:)(!?—–", "and", "or"])
_SUFFIXES = frozenset({"jr", "sr"}) | LEGAL_SUFFIXES - {"co", "corporation", "limited"}
_DETERMINERS = ARTICLES | {"his", "her", "its", "their"}


class Phrase(NamedTuple):
    """`tokens[start:end]` is the phrase; `after` is past its closing quote and parentheses."""

    kind: Kind
    start: int
    end: int
    after: int


def is_verb(token: str) -> bool:
    return token in AUXILIARIES or shape(token) == VERB


def skip_asides(tokens: list[str], i: int) -> int:
    """The place after the parentheses that open at `i`, if any do."""
    depth = 0
    for j in range(i, min(i + MAX_ASIDE, len(tokens))):
        if tokens[j] == "(":
            depth += 1
        elif not depth:
            break
        elif tokens[j] == ")":
            depth -= 1
            i = i if depth else j + 1
    return i


def before_aside(tokens: list[str], end: int) -> int:
    """Where the parenthesis that closes just before `end` opens; `end` itself if none does."""
    depth = 0
    for j in range(end - 1, max(end - MAX_ASIDE, -1), -1):
        depth += (tokens[j] == ")") - (tokens[j] == "(")
        if not depth:
            return j if tokens[j] == "(" else end
    return end


def _follows_name(tokens: list[str], start: int, i: int) -> bool:
    """Whether a capital after a name belongs to a date or to the next sentence instead."""
    token = tokens[i]
    if token in CALENDAR_WORDS:  # "in the city of Mosul Friday", but "such as Good Friday"
        dated = shape(tokens[i + 1]) == NUMBER
        return dated or (token in WEEKDAYS and tokens[start - 1] in ("of", "in", "near"))
    return tokens[i - 1][-1] == "." and (
        shape(token) == OPENER or (token.isupper() and token.isalpha() and len(token) > 3)
    )


def _is_time(tokens: list[str], i: int) -> bool:
    """Whether the words from `i` say when: "last year", "late on Monday", "overnight"."""
    token, following = tokens[i], tokens[i + 1]
    if token in ("last", "next"):
        return following in PERIODS or following in CALENDAR_WORDS
    if token in ("early", "late"):
        return following in ("in", "on", "last", "next", "this") or following in CALENDAR_WORDS
    return token in ("daily", "overnight", "tonight") and shape(following) != NOUN


def _ends_firm(tokens: list[str], i: int) -> bool:
    """Whether the words from `i` are "and Co", or the like."""
    return tokens[i] in ("and", "&") and tokens[i + 1] in FIRM_ENDINGS


def _joins_partners(tokens: list[str], i: int) -> bool:
    """Whether the comma at `i` is that of "Smith, Jones and Co"."""
    return (
        tokens[i - 1].istitle()
        and shape(tokens[i - 2]) != CAPITAL
        and tokens[i + 1].istitle()
        and _ends_firm(tokens, i + 2)
    )


def _is_particle(tokens: list[str], i: int) -> bool:
    """Whether a name begins at `i` with a small word, as "van Gogh" does."""
    return tokens[i] in NAME_PARTICLES and shape(tokens[i + 1]) == CAPITAL


def _name_end(tokens: list[str], start: int) -> int:
    first = tokens[start]
    # An everyday word with a capital can only be the start of a title, which may hold prepositions.
    titled = start > 0 and (shape(first) == OPENER or first.lower() in COMMON_VERBS)
    i = start + 1
    while i < start + MAX_NAME:
        token = tokens[i]
        form = shape(token)
        if form in (CAPITAL, OPENER):
            if _follows_name(tokens, start, i) or token in HONORIFICS:
                break
            i += 1
        elif _ends_firm(tokens, i) or (token == "," and _joins_partners(tokens, i)):
            i += 2
        elif form == NUMBER:
            if len(token) > 3 or not token[-1].isdigit() or shape(tokens[i + 1]) == NOUN:
                break
            i += 1
        elif token == ",":
            if tokens[i + 1].lower().rstrip(".") not in _SUFFIXES or tokens[i + 1].islower():
                break
            i += 2
        elif token == "'s" and (tokens[i + 1] in ENDS or is_verb(tokens[i + 1])):
            return i + 1
        elif (
            token in NAME_CONNECTORS
            or token in ("of", "'s", "the", "–")
            or (titled and token in PREPOSITIONS and (token != "in" or first != "The"))
        ):
            j = i + 1 + (tokens[i + 1] in NAME_CONNECTORS or tokens[i + 1] in ("the", "a"))
            if shape(tokens[j]) != CAPITAL:
                break
            i = j + 1
        else:
            break
    return i


def _is_code(token: str) -> bool:
    """The "B" of "hepatitis B", or the "2" of "type 2 diabetes"."""
    return 0 < len(token) <= 3 and (token.isupper() or (len(token) == 1 and token.isdigit()))


def _term_end(tokens: list[str], start: int, i: int) -> int:
    """The end of the common nouns and adjectives from `i` on, in a phrase begun at `start`."""
    limit = i + MAX_TERM + 1
    while i < limit:
        token = tokens[i]
        if (shape(token) != NOUN and not (i > start and _is_code(token))) or _is_time(tokens, i):
            break
        if i > start and (
            is_plural_noun(tokens[i - 1])
            or (token in NOUN_VERBS and tokens[i + 1] not in ENDS and not is_verb(tokens[i + 1]))
            or (token.endswith("ing") and tokens[i + 1] not in ENDS)
        ):
            break
        i += 1
    return i


def _title(tokens: list[str], start: int) -> Phrase | None:
    if CLOSE_QUOTE not in (window := tokens[start : start + MAX_TITLE]):
        return None
    close = start + window.index(CLOSE_QUOTE)
    end = close - (tokens[close - 1] in (",", ".", ";", ":"))
    if end <= start or OPEN_QUOTE in tokens[start:end] or shape(tokens[start]) == MARK:
        return None
    return Phrase("title", start, end, skip_asides(tokens, close + 1))


def phrase_at(tokens: list[str], i: int) -> Phrase | None:
    """The longest phrase that starts at `i`, less its article."""
    if tokens[i] in ARTICLES or (i == 0 and tokens[0].lower() in ARTICLES):
        i += 1
    token = tokens[i]
    if token == OPEN_QUOTE:
        return _title(tokens, i + 1)
    if token in FIRM_ENDINGS and tokens[i - 1] in ("and", "&"):
        return None
    form = shape(token)
    kind: Kind = "term"
    if form == CAPITAL or (form == OPENER and i > 0) or _is_particle(tokens, i):
        end = _name_end(tokens, i)
        if end == i + 1 and form == OPENER:
            return None
        if token in CALENDAR_WORDS and shape(tokens[i + 1]) != CAPITAL:
            return None
        if i == 0 and is_sentence_adverb(token):
            return None
        rest = end + (tokens[end] == "'s")
        if tokens[rest] == OPEN_QUOTE and rest > end:  # Spielberg's "Jaws"
            return _title(tokens, rest + 1)
        if shape(tokens[rest]) == NOUN and (longer := _term_end(tokens, i, rest)) > rest:
            end = longer
        else:
            kind = "name"
    elif form == NOUN or (form == VERB and token.endswith("ed") and shape(tokens[i + 1]) == NOUN):
        end = _term_end(tokens, i, i + 1)
        if end - i > MAX_TERM + 1:
            return None
    else:
        return None
    return Phrase(kind, i, end, skip_asides(tokens, end))


def past_description(tokens: list[str], i: int) -> int:
    """Where the name starts in "the 1974 epic “X”" or "veteran drummer Ann Lee"; else `i`."""
    j = i + (tokens[i] in _DETERMINERS)
    start = j
    while j < start + MAX_TERM + 2 and (shape(tokens[j]) <= NUMBER or tokens[j] == "'s"):
        j += 1
        if tokens[j] == OPEN_QUOTE and (shape(tokens[j - 1]) == NOUN or tokens[j - 1] == "'s"):
            return j
        if shape(tokens[j]) == CAPITAL and shape(tokens[j - 1]) == NOUN:
            return j if is_agent(tokens[j - 1]) and not _is_code(tokens[j]) else i
    return i


def name_within(tokens: list[str], phrase: Phrase) -> Phrase | None:
    """The name with which a term begins: "Lyon" in "Lyon boasts"."""
    if shape(tokens[phrase.start]) != CAPITAL:
        return None
    end = _name_end(tokens, phrase.start)
    return Phrase("name", phrase.start, end, end)


def phrase_before(tokens: list[str], end: int) -> Phrase | None:
    """The longest phrase that ends, with its parentheses, just before `end`."""
    stop = before_aside(tokens, end)
    last = tokens[stop - 1]
    if last == CLOSE_QUOTE:
        for i in range(stop - 2, max(stop - MAX_TITLE, -1), -1):
            if tokens[i] == OPEN_QUOTE:
                return _title(tokens, i + 1)
        return None
    if shape(last) > NUMBER and last != "'s":
        return None
    i = stop - 1
    if shape(last) == NOUN or _is_code(last):
        while stop - i <= MAX_TERM and shape(tokens[i - 1]) == NOUN:
            if tokens[i - 1] in NOUN_VERBS or is_plural_noun(tokens[i - 1]):
                break
            i -= 1
    starts = [i]
    while i > 0 and stop - i < MAX_NAME:
        i -= 1
        token = tokens[i]
        if shape(token) == CAPITAL or (token == "The" and i > 0) or _is_particle(tokens, i):
            starts.append(i)
        elif _ends_firm(tokens, i) or (token == "," and _joins_partners(tokens, i)):
            continue
        elif token == ",":
            if tokens[i + 1].lower().rstrip(".") not in _SUFFIXES:
                break
        elif token not in NAME_CONNECTORS and token not in ("of", "the", "'s", "–"):
            break
    for start in reversed(starts):
        if start == 0 and len(starts) > 1 and shape(tokens[0].lower()) not in (NOUN, CAPITAL):
            continue  # "Visit Lyon": the capital only opens the sentence.
        phrase = phrase_at(tokens, start)
        if phrase and phrase.end == stop:
            return phrase
    return None


def is_whole(tokens: list[str], phrase: Phrase) -> bool:
    """Whether a phrase names something, rather than being a piece of a longer description."""
    following = tokens[phrase.end]
    if phrase.kind == "title":
        return True
    if following == "'s" or shape(following) in (CAPITAL, OPENER) or following == OPEN_QUOTE:
        return following != "'s" and _follows_name(tokens, phrase.start, phrase.end)
    if phrase.kind == "name":
        return True
    last = tokens[phrase.end - 1]
    return (
        following not in ("of", "such", "like", "including")
        and shape(following) != NUMBER
        and singular(last) not in EMPTY_NOUNS
        and not is_adjective(last)
        and (tokens[phrase.start - 1] not in ("a", "an") or tokens[phrase.after] in ENDS)
    )
