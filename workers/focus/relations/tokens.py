"""A sentence as tokens, in which each name of a member is one token."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from storage.index.tokens import CLOSE_QUOTE, OPEN_QUOTE, tokenize
from workers.focus.relations.members import LIKELY, ROLES, Member, Members
from workers.focus.relations.search import Spot, Spotted
from workers.language.phrases import PADDING

NAME = "Name"  # stands for a member among the tokens
_OPEN, _CLOSE = f'"{OPEN_QUOTE}', f'"{CLOSE_QUOTE}'
_CLOSING = re.compile(rf"([,.]?)[{_CLOSE}]")
_REST = rf"[^\s{_CLOSE}]*"
_TITLE = re.compile(  # in quotes, capitalised words with short ones between
    rf"[{_OPEN}]((?:[A-Z]{_REST} (?:[a-z]{{1,4}} ){{0,2}}){{1,9}}[A-Z\d]{_REST})[{_CLOSE}]"
)
_COMPOUND = re.compile(
    r"(?<=\w)(?<!\bco)[-\u2010\u2011][a-z]{2,}(?:ed|ing|ent|en|orn) (?=\w)"
)  # a hyphen and a participle
_WORD = re.compile(r"[^\s(/]+")
_HEAD_WORDS = 3  # at most, in the name before such a hyphen
_IN_COMPOUND = 0.7  # the share of its fact's probability that it has there, as at an ordinary place
_SHARED = 0.6  # One place is in both classes if the less likely has this share of the other's odds.
_WHOLE = 2.0  # So much likelier must a name be than a longer one around it, to be read instead.


class Filler(NamedTuple):
    """A member where it could fill one place of a pair."""

    member: Member
    spelling: str
    probability: float  # that it names the member here
    quoted: bool | None  # None if the topic is meant, and its name does not stand here


class Appearance(NamedTuple):
    """A name in a sentence."""

    spelling: str
    fillers: tuple[Filler | None, Filler | None]  # as a subject, and as an object
    quoted: bool = False


def _ending_at(text: str, end: int, members: Sequence[Members]) -> Spot | None:
    """The likeliest member that the last few words before an offset spell."""
    starts = [word.start() for word in _WORD.finditer(text, 0, end)][-_HEAD_WORDS:]
    found = [
        Spot(start, end, role, member, member.probability * _IN_COMPOUND)
        for start in starts
        for role in ROLES
        if (member := members[role].get(text[start:end])) and member.probability >= LIKELY
    ]
    return min(found, key=_merit(found), default=None)


def _with_compounds(text: str, spots: Sequence[Spot], members: Sequence[Members]) -> Sequence[Spot]:
    """The spots, with both names of a compound such as "heparin-induced thrombocytopenia"."""
    for link in _COMPOUND.finditer(text):
        if not (head := _ending_at(text, link.start(), members)):
            continue
        parted = [head]
        for spot in spots:
            if spot.end <= head.start or spot.start >= link.end():
                parted.append(spot)
            elif spot.end > link.end():
                if not (tail := members[spot.role].get(text[link.end() : spot.end])):
                    break
                parted.append(spot._replace(start=link.end(), member=tail))
        else:
            spots = parted + [head._replace(role=1 - head.role)] * (members[0] is members[1])
    return spots


def _merit(spots: Sequence[Spot]) -> Callable[[Spot], tuple[float, int, int]]:
    """A key that puts the best of some overlapping spots first."""

    def merit(spot: Spot) -> tuple[float, int, int]:
        size = spot.end - spot.start
        around = any(
            spot.start <= other.start and other.end <= spot.end and other.end - other.start < size
            for other in spots
        )
        return -spot.probability * (_WHOLE if around else 1), -size, spot.start

    return merit


def _apart(spots: Sequence[Spot]) -> list[list[Spot]]:
    """The likeliest spots that do not overlap, in order. Those of one span come together."""
    ordered = sorted(spots)
    if all(one.end <= other.start for one, other in pairwise(ordered)):
        return [[spot] for spot in ordered]
    kept: dict[tuple[int, int], list[Spot]] = {}
    for spot in sorted(ordered, key=_merit(spots)):
        if same := kept.get(spot[:2]):
            if spot.role != same[0].role and spot.probability >= _SHARED * same[0].probability:
                same.append(spot)
        elif not any(start < spot.end and spot.start < end for start, end in kept):
            kept[spot[:2]] = [spot]
    return [kept[span] for span in sorted(kept)]


def _between(text: str, start: int, end: int) -> list[str]:
    """The tokens between two names. A quotation mark at either end is told by its other side."""
    words = text[start:end]
    if words.endswith('"') and end < len(text):
        words = words[:-1] + OPEN_QUOTE
    if words.startswith('"') and start:
        words = CLOSE_QUOTE + words[1:]
    return tokenize(words)


def _is_inside(spot: Spot, start: int, end: int) -> bool:
    """Whether a spot is only a part of a title. A final mark may or may not be the title's own."""
    return start <= spot.start and spot.end <= end and spot.end - spot.start < end - start - 1


def tokens_of(
    spotted: Spotted, members: Sequence[Members], cues: Collection[str]
) -> tuple[list[str], dict[int, Appearance]]:
    """Padded tokens, and the name at each `NAME` among them. A label's word is no name."""
    text = spotted.text
    titles = [title.span(1) for title in _TITLE.finditer(text)]
    spots = [
        spot
        for spot in _with_compounds(text, spotted.spots, members)
        if spot.end <= len(text) and text[spot.start : spot.end].lower() not in cues
        if text[spot.start : spot.end] not in ("It", "He", "She") or text[spot.start - 1] in _OPEN
        if not any(_is_inside(spot, *title) for title in titles)
    ]
    tokens: list[str] = []
    names, done = {}, 0
    for group in _apart(spots):
        start, end = group[0][:2]
        if text[start] in _OPEN and text[end - 1] in _CLOSE:
            start, end = start + 1, end - 1 - (text[end - 2] in ",.")
        spelling = " ".join(text[start:end].split())
        closing = start > done and text[start - 1] in _OPEN and _CLOSING.match(text, end)
        tokens += _between(text, done, start - bool(closing))
        found = {s.role: Filler(s.member, spelling, s.probability, bool(closing)) for s in group}
        names[len(tokens)] = Appearance(spelling, (found.get(0), found.get(1)), bool(closing))
        tokens += [NAME, *closing[1]] if closing else [NAME]
        done = closing.end() if closing else end
    return [*tokens, *_between(text, done, len(text)), *PADDING], names
