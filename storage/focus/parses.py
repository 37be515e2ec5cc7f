"""Passages, and their stored parses. Only the sentences that some event wants are parsed."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from storage import failures
from storage.database import Connection
from storage.focus import mentions, trees
from storage.focus.mentions import Mention
from storage.focus.trees import Tree

PART_CHARACTERS = 60_000  # A long text is parsed in parts, each a bounded unit of work.
WORD_CHARACTERS = 6  # A passage's cost must be known before it is read, so length stands for it.
MAX_SENTENCE_CHARACTERS = 3000  # A longer one is a table or a blob, and is slow to parse.
Span = tuple[int, int]
Wanted = Mapping[int, Collection[Span]]  # sentences, by the id of their text


class Passage(NamedTuple):
    """Sentences that begin in one part of a text."""

    text_id: int
    part: int
    sentences: Sequence[Span]

    def __str__(self) -> str:
        return f"text {self.text_id} part {self.part}"

    @property
    def words(self) -> int:
        """What it takes from the budget."""
        return -(-sum(end - start for start, end in self.sentences) // WORD_CHARACTERS)


class Parse(NamedTuple):
    """What is stored for one part of a text, which may have been parsed in several turns."""

    text_id: int
    digest: bytes
    packed: Sequence[tuple[bytes, bytes]]
    only: Collection[Span] | None  # Other sentences are left out.

    def mentions(self) -> list[Mention]:
        found = (one for packed, _ in self.packed for one in mentions.unpack(packed))
        kept = (one for one in found if self.only is None or one.sentence in self.only)
        return sorted(kept, key=lambda one: one.start)

    def trees(self) -> list[Tree]:
        found = (one for _, packed in self.packed for one in trees.unpack(packed))
        kept = (one for one in found if self.only is None or one.span in self.only)
        return sorted(kept, key=lambda one: one.start)


def can_parse(sentence: Span) -> bool:
    return sentence[1] - sentence[0] <= MAX_SENTENCE_CHARACTERS


def waiting(db: Connection, wanted: Wanted) -> list[tuple[Passage, int]]:
    """The wanted sentences that are neither parsed nor set aside, each with its text's length.

    The order depends on the texts' content alone, not on when each arrived.
    """
    done = defaultdict[int, set[int]](set)
    for text_id, starts in db.execute("SELECT text_id, starts FROM parses"):
        done[text_id].update(json.loads(starts))
    set_aside, found = failures.keys(db, "parse"), []
    for text_id, length in db.execute("SELECT id, length FROM texts ORDER BY digest"):
        spans = filter(can_parse, sorted(wanted.get(text_id, ())))
        left = (span for span in spans if span[0] not in done[text_id])
        for part, some in groupby(left, key=lambda span: span[0] // PART_CHARACTERS):
            if str(passage := Passage(text_id, part, list(some))) not in set_aside:
                found.append((passage, length))
    return found


def add(db: Connection, parsed: Sequence[tuple[Passage, bytes, bytes]]) -> None:
    """Store mentions and trees, except those whose text has been deleted meanwhile."""
    db.executemany(
        """INSERT OR IGNORE INTO parses (text_id, part, words, starts, mentions, trees)
        SELECT id, ?2, ?3, ?4, ?5, ?6 FROM texts WHERE id = ?1""",
        [
            (one.text_id, one.part, one.words, json.dumps([at for at, _ in one.sentences]), *packed)
            for one, *packed in parsed
        ],
    )


def stored(db: Connection, wanted: Wanted | None = None, after: int = 0) -> Iterator[Parse]:
    """The parses made after one, in an order that depends on their content alone."""
    rows = db.execute(
        """SELECT text_id, digest, part, p.id FROM parses p JOIN texts t ON t.id = text_id
        WHERE p.id > ? ORDER BY digest, part""",
        [after],
    )
    query = "SELECT mentions, trees FROM parses WHERE id = ?"
    for (text_id, digest, _), group in groupby(rows.fetchall(), key=lambda row: row[:3]):
        if wanted is None or text_id in wanted:
            packed = [tuple(db.execute(query, [row[3]]).fetchone()) for row in group]
            yield Parse(text_id, digest, packed, None if wanted is None else wanted[text_id])


def size(db: Connection) -> tuple[int, int]:
    """The words parsed in texts that are still there, and all that were ever added or deleted."""
    words, churn = db.execute("SELECT words, churn FROM parsed").fetchone()
    return words, churn


def latest(db: Connection) -> int:
    """The id of the newest parse."""
    return int(db.execute("SELECT coalesce(max(id), 0) FROM parses").fetchone()[0])


class Budget(msgspec.Struct, frozen=True):
    """How far the parser has come."""

    budget_words: int
    spent_words: int
    left_words: int
    unparsed_documents: int


def budget(db: Connection) -> Budget | None:
    """Against the budget that the daemon last worked with, once it has worked on an event."""
    words, unparsed = db.execute("SELECT words, unparsed FROM parse_budget").fetchone()
    spent, _ = size(db)
    return None if words is None else Budget(words, spent, max(words - spent, 0), unparsed)


def set_budget(db: Connection, words: int, unparsed: int) -> None:
    """Record the budget, and how many documents have wanted sentences that are not parsed."""
    db.execute(
        "UPDATE parse_budget SET words = ?1, unparsed = ?2 WHERE (words, unparsed) IS NOT (?1, ?2)",
        [words, unparsed],
    )
