"""The text index: exact, case-sensitive phrase search over every stored document."""

import copy
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from storage.database import Connection
from storage.index import catalog, repeats
from storage.index.arrays import Array, firsts
from storage.index.segment import Phrases, Segment
from storage.index.tokens import tokenize
from storage.ingest import documents


class Index:
    """The segments that SQLite listed when this was opened, or only those given."""

    def __init__(self, db: Connection, only: Collection[int] | None = None, after: int = 0) -> None:
        self.db = db
        self.folder = catalog.folder(db)
        listed = [
            (segment_id, name, holes)
            for segment_id, name, _, holes in catalog.segments(db)
            if segment_id > after and (only is None or segment_id in only)
        ]
        self._ids = [segment_id for segment_id, _, _ in listed]
        self.segments = [
            Segment(self.folder / name, catalog.texts_in(db, segment_id) if holes else None)
            for segment_id, name, holes in listed
        ]
        self._repeats: dict[str, Array] = {}  # of each segment, if they are to be left out

    @property
    def latest(self) -> int:
        """The id of its newest segment, or 0."""
        return max(self._ids, default=0)

    @property
    def tokens(self) -> int:
        """Its size."""
        return sum(len(segment.ids) for segment in self.segments)

    def part(self, which: slice) -> "Index":
        """An index of some of the segments."""
        part = copy.copy(self)
        part._ids, part.segments = self._ids[which], self.segments[which]
        return part

    def without_repeats(self) -> "Index":
        """An index in which `locate` and `counts` pass over copies: see `repeats`."""
        once, names = copy.copy(self), [segment.name for segment in self.segments]
        once._repeats = dict(zip(names, repeats.find(self.segments), strict=True))
        return once

    def locate(self, phrases: Sequence[str]) -> Iterator[tuple[Segment, Array, Array]]:
        """For each segment, every match: the number of the phrase, and its first position."""
        prepared = Phrases([tokenize(phrase) for phrase in phrases])
        for segment in self.segments:
            numbers, starts = segment.locate(prepared)
            if segment.name in self._repeats:
                ends = starts + prepared.sizes[numbers]
                kept = ~repeats.among(self._repeats[segment.name], starts, ends)
                numbers, starts = numbers[kept], starts[kept]
            yield segment, numbers, starts

    def counts(self, phrases: Sequence[str]) -> Array:
        """How many documents hold each phrase. One large batch is far quicker than many calls."""
        total = np.zeros(len(phrases), np.int64)
        for segment, numbers, positions in self.locate(phrases):
            pairs = np.sort(numbers << 32 | segment.text_of(positions))
            total += np.bincount(pairs[firsts(pairs)] >> 32, minlength=len(phrases))
        return total

    def quote(self, segment: Segment, sentences: Array) -> list[tuple[int, int, str]]:
        """The text id, offset and wording of each sentence; no wording if it was just deleted."""
        spans = segment.spans(np.asarray(sentences, np.int64))
        quoted: dict[tuple[int, int, int], tuple[int, int, str]] = {}
        for text_id, group in groupby(sorted(set(spans)), key=lambda span: span[0]):
            text = documents.text(self.db, text_id) or ""
            quoted |= {span: (text_id, span[1], text[span[1] : span[2]]) for span in group}
        return [quoted[span] for span in spans]
