"""Words and sentences: the one tokenizer behind the index, the queries and the rules.

Text is cut at spaces, and only each *distinct* piece ("Paris,") meets the regular expression.
Everything after that is array arithmetic. A line break always ends a sentence, so readers join
wrapped lines first.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise

import numpy as np

from storage.index import characters
from storage.index.arrays import Array, ranges

VERSION = 4  # Raise it with any change of tokens or segments: indexes are then rebuilt.
BREAK = "\n"  # The token between two sentences. Its id is always 0.
OPEN_QUOTE, CLOSE_QUOTE = "“", "”"
MAX_SENTENCE_TOKENS = 400  # Longer stretches without a stop are cut, which bounds all later work.

_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Ste Mt Ft Pt Jr Sr Gen Col Lt Sgt Capt Gov Sen Rep Rev Hon Pres Inc Ltd"
    " Co Corp Bros No Vol Fig Jan Feb Aug Sept Oct Nov Dec etc vs viz cf ca approx incl al pp c v"
)
_LETTER = rf"[\w\u0300-\u036f{characters.IN_WORD}]"
_TOKEN = re.compile(
    rf"""[ ] | [A-Za-z]++(?=[ ,]) | (?:[^\W\d_]\.){{2,12}}(?!\w) | Ph\.D\.
    | (?:{"|".join(_ABBREVIATIONS.split())}|[A-Z])\.(?![\w.])
    | ['’]s\b
    | (?:(?<![^\s(])\.(?=[A-Z]{{2}}))?{_LETTER}++
      (?>(?: (?:[-\u2010\u2011&/.]|['’](?!s\b)|(?<=\d)[,:](?=\d)) {_LETTER}++ )*) (?:\+\+|\#(?!\w))?
    | [\n\r]++ | .""",
    re.VERBOSE,
)
_OPENING_QUOTE = re.compile(r'"(?<![^ (\[\n\r\t\xa0—/]")(?=\S)')
_ELIDED = r"(?:\d\ds?|n)\b"  # An apostrophe leans right before these: "'77", "'n'".
_TIGHT = re.compile(
    rf" (?=[,.:;!?)”%]|'s\b|'(?! {_ELIDED})(?: |$))|(?<=[(“$]) |(?<= ') (?={_ELIDED})|(?<=^') "
)
_OPENERS = frozenset(
    "The A An It Its He She His Her They Their We I This That These Those There In On At By For"
    " From With As After Before When While Although However But If Many Most Some Other".split()
)
# After one of these words a capital and a stop are an initial: "by J. Smith", "artist C. Zoli".
_BEFORE_INITIAL = re.compile(
    r"an?|the|and|or|but|as|at|by|for|from|in|of|on|to|with|that|is|was|when|while|before|between"
    r"|since|late|said|says|wrote|include|like|.*(?:er|or|ist|ian|ant|ent|man|ess|ect|ed|ing|al)s?"
)
_NONE, _STOP, _ABBREVIATION, _CLOSER, _CAPITAL_ABBREVIATION, _UPPER, _OPENER = range(7)


def _cut(text: str) -> list[str]:
    """Text in raw tokens and single blanks, which together have its length."""
    text = characters.decoded_in_place(text)
    return _TOKEN.findall(_OPENING_QUOTE.sub(OPEN_QUOTE, text).replace('"', CLOSE_QUOTE))


def _normal(raw: str) -> str:
    """The token that is stored for a raw one; nothing for a blank."""
    if raw[0] in "\r\n":
        return BREAK
    if raw.isascii():
        return raw.strip()
    return characters.plain(raw).replace("’", "'").replace("‘", "'").strip()


@lru_cache(maxsize=50_000)
def _words(piece: str) -> tuple[str, ...]:
    return tuple(token for token in map(_normal, _cut(piece)) if token not in ("", BREAK))


def tokenize(phrase: str) -> list[str]:
    """The tokens of a phrase, without sentence breaks."""
    return [token for piece in phrase.split(" ") for token in _words(piece)]


def join(tokens: Sequence[str]) -> str:
    """Tokens spaced as people write them."""
    if len(tokens) == 1:
        return tokens[0]
    return _TIGHT.sub("", " ".join(tokens))


def _role(token: str) -> int:
    """What a token can mean for a sentence boundary."""
    first = token[0]
    if token[-1] in ".!?":
        abbreviation = _CAPITAL_ABBREVIATION if first.isupper() else _ABBREVIATION
        return _STOP if len(token) == 1 else abbreviation
    if first.islower():
        return _NONE
    if first in "”)]'":
        return _CLOSER
    if token in _OPENERS:
        return _OPENER
    return _UPPER if first.isalnum() or first in "“(" else _NONE


@dataclass(frozen=True)
class Scan:
    """Texts as one array of token ids, with a break before and after every sentence."""

    words: list[str]  # by id
    ids: Array
    starts: Array  # character offsets of each token, in the texts joined by line breaks
    ends: Array


def scan(texts: Sequence[str]) -> Scan:
    """Tokenize texts and find their sentences."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    parts = [np.zeros(0, np.int32)]
    for text in texts:
        split = text.split(" ")
        split[-1] += BREAK
        parts.append(np.fromiter(map(numbers.__getitem__, split), np.int32, len(split)))
    pieces = np.concatenate(parts)
    widths = np.fromiter(map(len, numbers), np.int32, len(numbers))[pieces] + 1
    widths[np.cumsum([len(part) for part in parts[1:]], dtype=np.int64) - 1] -= 1

    words, size, ids, starts, ends = _tokens_of(list(numbers))
    rows = ranges((np.cumsum(size) - size)[pieces], size[pieces])
    offsets = np.repeat(np.cumsum(widths, dtype=np.int32) - widths, size[pieces])
    return _with_breaks(words, ids[rows], starts[rows] + offsets, ends[rows] + offsets)


def _tokens_of(pieces: list[str]) -> tuple[list[str], Array, Array, Array, Array]:
    """The vocabulary; how many tokens each piece has; their ids, and offsets within the piece."""
    raw = _cut(" ".join(pieces))
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    which = np.fromiter(map(numbers.__getitem__, raw), np.int32, len(raw))
    vocabulary: defaultdict[str, int] = defaultdict(count(1).__next__, {"": -1, BREAK: 0})
    ids = np.array([vocabulary[_normal(token)] for token in numbers], np.int32)[which]
    lengths = np.fromiter(map(len, numbers), np.int32, len(numbers))[which]
    ends = np.cumsum(lengths, dtype=np.int32)
    gaps = which == numbers.get(" ", -1)
    piece = np.cumsum(gaps)
    ends -= np.append(np.int32(0), ends[gaps])[piece]
    kept = ids >= 0
    size = np.bincount(piece[kept], minlength=len(pieces))
    return list(vocabulary)[1:], size, ids[kept], (ends - lengths)[kept], ends[kept]


def _ends_sentence(before: str, after: str, then: str) -> bool:
    """Whether a capital and a stop between these tokens are as in "vitamin D. Milk has it"."""
    if before[-1] == ".":
        return False
    if after in _OPENERS or after == BREAK:
        return True
    names = after[-1] == "." or then[0].isupper() or not after[0].isupper()  # "J. Paul Getty"
    return before.islower() and not names and not _BEFORE_INITIAL.fullmatch(before)


def _closing_letters(words: list[str], ids: Array, stops: Array) -> Array:
    """The positions, among some, of the single capitals whose stop ends the sentence."""
    letters = [i for i in np.unique(ids[stops]).tolist() if re.fullmatch(r"[A-Z]\.", words[i])]
    at = stops[np.isin(ids[stops], letters)]
    around = ids.take(np.add.outer(at, [-1, 1, 2]), mode="wrap").tolist()
    return np.compress([_ends_sentence(*(words[i] for i in row)) for row in around], at)


def _number(words: list[str], wanted: list[str]) -> list[int]:
    """The ids of some single characters, which join the vocabulary if they are new."""
    words += sorted(word for word in set(wanted) if word not in words)
    known = {word: words.index(word) for word in set(wanted)}
    return [known[word] for word in wanted]


def _with_breaks(words: list[str], ids: Array, starts: Array, ends: Array) -> Scan:
    roles = np.fromiter(map(_role, words), np.int8, len(words))[ids]
    stops = np.flatnonzero(
        (roles == _STOP) | (roles == _ABBREVIATION) | (roles == _CAPITAL_ABBREVIATION)
    )
    letters = _closing_letters(words, ids, stops)
    roles[letters] = _STOP
    after = stops + 1  # Every text ends with a break, so this stays inside the array.
    for _ in range(2):
        after += (roles[after] == _CLOSER) & (starts[after] == ends[after - 1])
    # An abbreviation, or the mark that ends a quoted title, is a stop only before a likely opener.
    marks = [i for i, word in enumerate(words) if word in "!?"]
    marked = np.isin(ids[stops], marks)
    weak = (roles[stops] != _STOP) | ((after > stops + 1) & marked)
    # "Mr. Lee" can open a sentence after a full stop, but "Yahoo! Inc." is one name.
    least = np.where(weak, _OPENER, np.where(marked, _UPPER, _CAPITAL_ABBREVIATION))
    spaced = starts[after] > ends[after - 1]
    cuts = np.unique(after[spaced & (roles[after] >= least)])
    bounds = np.union1d(np.append(cuts, 0), np.flatnonzero(ids == 0))
    long = np.flatnonzero(np.diff(bounds) > MAX_SENTENCE_TOKENS)
    forced = [np.arange(bounds[i], bounds[i + 1], MAX_SENTENCE_TOKENS)[1:] for i in long]
    cuts = np.concatenate([[0], cuts, *forced]).astype(np.int64)
    # Such a letter's stop becomes a token of its own, before the break.
    parted = _number(words, [words[i][part] for part in (0, 1) for i in ids[letters].tolist()])
    ids[letters], ends[letters] = parted[: len(letters)], ends[letters] - 1
    places, none = np.append(letters + 1, cuts), np.zeros(len(cuts), np.int32)
    added = ((ids, parted[len(letters) :]), (starts, ends[letters]), (ends, ends[letters] + 1))
    return Scan(words, *(np.insert(old, places, np.append(new, none)) for old, new in added))


@dataclass(frozen=True)
class Sentence:
    """`text[start:end]`, and its tokens."""

    start: int
    end: int
    tokens: list[str]


def sentences(text: str) -> list[Sentence]:
    """The sentences of one text, as the index sees them."""
    found = scan([text])
    tokens = [found.words[i] for i in found.ids.tolist()]
    return [
        Sentence(int(found.starts[a + 1]), int(found.ends[b - 1]), tokens[a + 1 : b])
        for a, b in pairwise(np.flatnonzero(found.ids == 0).tolist())
        if b > a + 1
    ]
