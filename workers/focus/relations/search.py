"""Finding the sentences worth reading for a relation, each with its names and topics."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from storage.focus import relations
from storage.index.arrays import Array, lookup
from storage.index.search import Index
from storage.index.segment import Phrases, Segment
from workers.focus.relations import topics
from workers.focus.relations.members import ROLES, Member, Members
from workers.focus.relations.topics import REACH, Topics

_DRAWS, _SCATTER = 1_000_003, 2_654_435_761  # primes


class Spot(NamedTuple):
    """Where a member stands in a sentence, in characters."""

    start: int
    end: int
    role: int
    member: Member
    probability: float


class Topic(NamedTuple):
    """What a sentence's document is about."""

    member: Member
    distance: int  # in sentences, to where it is named
    pronoun: str  # "it", "he" or "she", if the document is headed by its name


class Spotted(NamedTuple):
    """A sentence that may hold a pair."""

    text_id: int
    start: int
    text: str
    spots: Sequence[Spot]
    topics: Sequence[Topic | None]  # for each role


class _Side:
    """One role's places in a segment, in order, with their sentences and topics."""

    def __init__(
        self, segment: Segment, members: Members, places: Array, titles: list[str]
    ) -> None:
        by_id = np.argsort(segment.text_ids)
        at = lookup(segment.text_ids[by_id], places["text"])
        held = (at >= 0) & segment.live[by_id[at]]
        texts, starts = by_id[at[held]], places["start"][held]
        order = np.lexsort((starts, texts))
        self.members, self.places = members, places[held][order]
        self.sentences = segment.sentence_at(texts[order], starts[order])
        self.counts = np.bincount(self.sentences, minlength=len(segment.breaks))
        named = ((text, members.titled(title)) for text, title in enumerate(titles) if title)
        titled = {text: member for text, member in named if member is not None}
        self.topics = Topics(segment, self.places, self.sentences, titled)

    def spots(self, role: int, sentence: int, offset: int) -> list[Spot]:
        low = self.sentences.searchsorted(sentence)
        rows = self.places[low : low + self.counts[sentence]].tolist()
        listed = self.members.listed
        return [Spot(a - offset, b - offset, role, listed[n], p) for _, a, b, n, p in rows]

    def topic(self, sentence: int, text: int, pronoun: str) -> Topic | None:
        distance, heading = int(self.topics.distances[sentence]), self.topics.heading[text]
        if distance > REACH and not heading:
            return None
        return Topic(
            self.members.listed[self.topics.members[text]], distance, pronoun * bool(heading)
        )


def _drawn(segment: Segment, share: float) -> Array:
    """A mask of a share of the texts. Near-copies are mostly drawn together."""
    lots = segment.sketches.min(1).astype(np.uint64) * np.uint64(_SCATTER) % np.uint64(_DRAWS)
    return np.asarray(lots < share * _DRAWS)


def _holding(segment: Segment, compounds: Sequence[str], words: Collection[str]) -> Array:
    """A mask of the sentences that hold any of some words, alone or after a hyphen."""
    forms = [form for word in sorted(words) for form in (word, word.capitalize())]
    mask = np.zeros(len(segment.breaks), bool)
    if forms:
        forms += [word for word in compounds if word.rpartition("-")[2] in words]
        mask[segment.sentence_of(segment.locate(Phrases([[form] for form in forms]))[1])] = True
    return mask


class Search:
    """The sentences that name both classes, or one of them near a topic of the other."""

    def __init__(
        self, index: Index, members: Sequence[Members], only: Collection[int] | None = None
    ) -> None:
        self._index = index
        places, titles = [each.places(index, only) for each in members], relations.titles(index.db)
        self._parts: list[tuple[Segment, list[_Side], Array, Array]] = []
        for segment in index.segments:
            if only is not None and not np.isin(segment.text_ids, list(only)).any():
                continue
            own = [titles.get(text_id, "") for text_id in segment.text_ids.tolist()]
            sides = [_Side(segment, members[r], places[r], own) for r in ROLES]
            named = [side.counts > 0 for side in sides]
            near = [named[r] | (sides[r].topics.distances <= REACH) for r in ROLES]
            unread = named[0] | named[1]
            self._parts.append((segment, sides, unread & near[0] & near[1], unread))

    def read(self, size: int, cues: Collection[str], words: Collection[str]) -> Iterator[Spotted]:
        """Those not yet read that are in a fixed sample of about this size, or hold a word.

        With a cue, one name is enough, since the other may be new to its class.
        """
        share = size / max(sum(int(paired.sum()) for _, _, paired, _ in self._parts), 1)
        for segment, sides, paired, unread in self._parts:
            if not unread.any():
                continue
            drawn = _drawn(segment, share)
            texts = segment.text_of(segment.breaks + 1)
            compounds = [word for word in segment.words if "-" in word]
            del segment.words  # A large corpus's vocabularies would add up.
            wanted = paired & (np.append(drawn, False)[texts] | _holding(segment, compounds, words))
            sentences = np.flatnonzero(unread & (wanted | _holding(segment, compounds, cues)))
            unread[sentences] = False
            pronouns = topics.pronouns(segment)
            quotes = self._index.quote(segment, sentences)
            for number, text, quote in zip(
                sentences.tolist(), texts[sentences].tolist(), quotes, strict=True
            ):
                spots = [spot for r in ROLES for spot in sides[r].spots(r, number, quote[1])]
                about = [side.topic(number, text, pronouns[text]) for side in sides]
                yield Spotted(*quote, spots, about)
