"""Whole documents, with the places where they name results."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from storage.database import Connection
from storage.page.passages import spans_of


class Origin(msgspec.Struct, frozen=True, array_like=True):
    """The document that stands for all copies of a text."""

    text_id: int
    name: str
    title: str
    url: str
    fields: Mapping[str, str] | None  # that `keep_fields` kept


class Highlight(msgspec.Struct, frozen=True, array_like=True):
    """Characters of a text that name a result."""

    start: int
    end: int
    focus: str
    result_id: int
    probability: float


def origins(db: Connection, text_ids: Iterable[int] | None = None) -> list[Origin]:
    """Those of some texts, or of all, in the order of their names."""
    among = "" if text_ids is None else "WHERE text_id IN (SELECT value FROM json_each(?))"
    rows = db.execute(
        f"""SELECT text_id, min(name), title, url, fields FROM documents {among}
        GROUP BY 1 ORDER BY 2""",
        [] if text_ids is None else [json.dumps(list(text_ids))],
    )
    return [
        Origin(id_, name, title, url, kept and json.loads(kept))
        for id_, name, title, url, kept in rows
    ]


def page_starts(db: Connection, text_id: int) -> Sequence[int]:
    """The offset at which each page of a text starts, if it has pages."""
    row = db.execute("SELECT pages FROM bodies WHERE text_id = ?", [text_id]).fetchone()
    starts: list[int] = json.loads(row[0] or "[]")
    return starts


def highlights(db: Connection, text_id: int, text: str) -> list[Highlight]:
    """What each class and event finds in a text. Those of one focus do not overlap."""
    found, taken = [], dict[str, bytearray]()
    for one in (*_accepted(db, text), *_placed(db, text_id), *_matched(db, text_id)):
        used = taken.get(one.focus) or taken.setdefault(one.focus, bytearray(len(text)))
        if one.probability and not any(used[one.start : one.end]):
            used[one.start : one.end] = b"\1" * (one.end - one.start)
            found.append(one)
    return sorted(found, key=lambda one: (one.start, -one.probability))


def _accepted(db: Connection, text: str) -> Iterator[Highlight]:
    """Names that a person added, and that no assessment has looked for yet."""
    rows = db.execute(
        """SELECT p.name, v.text, f.id FROM predicates p
        CROSS JOIN verdicts v ON v.predicate = p.name AND v.accepted
        CROSS JOIN claims c ON c.predicate_id = p.id AND c.key = v.key AND c.object IS NULL
        CROSS JOIN claims f ON f.predicate_id = p.id AND f.key = c.fact_key
        WHERE p.active AND NOT EXISTS (SELECT 1 FROM spellings WHERE claim_id = c.id)
        ORDER BY length(v.text) DESC"""
    )
    for focus, name, fact_id in rows:
        if name in text:
            yield from (Highlight(*span, focus, fact_id, 1) for span in spans_of(text, [name]))


def _placed(db: Connection, text_id: int) -> Iterator[Highlight]:
    """Occurrences and events. An accepted fact's places need not wait for an assessment."""
    rows = db.execute(
        """SELECT DISTINCT text_start, text_end, class, fact_id,
            iif((SELECT probability FROM claims WHERE id = fact_id) = 1, 1.0, probability)
        FROM placed WHERE text_id = ?1
        UNION ALL SELECT t.start, t.start + length(word), p.name, t.id, confidence FROM sentences s
        CROSS JOIN triggers t ON t.sentence_id = s.id CROSS JOIN predicates p ON p.id = predicate_id
        WHERE s.text_id = ?1 AND EXISTS (SELECT 1 FROM events WHERE id = t.id)""",
        [text_id],
    )
    return (Highlight(*row) for row in rows)


def _matched(db: Connection, text_id: int) -> Iterator[Highlight]:
    """The rules' matches, which are all that the paper's methods store."""
    rows = db.execute(
        """SELECT s.start, s.text, e.spelling, p.name, f.id, f.probability FROM sentences s
        CROSS JOIN extractions e ON e.sentence_id = s.id CROSS JOIN claims c ON c.id = e.claim_id
        CROSS JOIN claims f ON f.predicate_id = c.predicate_id AND f.key = c.fact_key
        CROSS JOIN predicates p ON p.id = c.predicate_id
        WHERE s.text_id = ? AND c.object IS NULL""",
        [text_id],
    )
    for start, sentence, spelling, *rest in rows:
        yield from (
            Highlight(start + a, start + b, *rest) for a, b in spans_of(sentence, [spelling])
        )
