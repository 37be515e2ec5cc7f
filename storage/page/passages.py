"""Sentences that name results, each with its place in its document and the words to mark."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import msgspec

from storage.database import Connection
from storage.focus import claims
from storage.focus.predicates import Predicate
from storage.focus.quotes import line_around, sentences_at
from storage.ingest import documents
from storage.ingest.documents import Span

_BATCH = 5000  # places whose sentences are found at once
_SHORT, _LONG = 30, 200  # characters. Sentences between these read best, and come first.
# The index reads these as one character, so a rule's spelling may have another than the sentence.
_ALIKE = ("'‘’ʼ`", '"“”„', "-‐‑–—")
_PATTERNS = {one: f"[{re.escape(group)}]" for group in _ALIKE for one in group}


class Excerpt(msgspec.Struct, frozen=True, array_like=True):
    """A sentence. `start` counts characters of its text, and `marks` those of the sentence."""

    text_id: int
    start: int
    sentence: str
    marks: Sequence[Span]
    rule: str = ""  # that found the result here
    page: int | None = None


class Mentioned(NamedTuple):
    """One place that names a fact."""

    fact_id: int
    text_id: int
    start: int
    end: int


Excerpts = dict[int, list[Excerpt]]  # by the id of a result


def spans_of(sentence: str, spellings: Iterable[str]) -> list[Span]:
    """Where the spellings stand as whole words, however they are spaced. None overlap."""
    found: list[Span] = []
    for spelling in sorted(filter(str.strip, spellings), key=len, reverse=True):
        for start, end in _exactly(sentence, spelling) or _loosely(sentence, spelling):
            if all(end <= a or b <= start for a, b in found):
                found.append((start, end))
    return sorted(found)


def _exactly(sentence: str, spelling: str) -> list[Span]:
    """Compiling a pattern for each spelling would take ten times as long as this."""
    found, start = [], sentence.find(spelling)
    while start >= 0:
        end = start + len(spelling)
        if not (sentence[start - 1 : start].isalnum() or sentence[end : end + 1].isalnum()):
            found.append((start, end))
        start = sentence.find(spelling, end)
    return found


def _loosely(sentence: str, spelling: str) -> list[Span]:
    letters = (_PATTERNS.get(one) or re.escape(one) for one in spelling if not one.isspace())
    pattern = r"(?<![^\W_])" + r"\s*".join(letters) + r"(?![^\W_])"
    return [match.span() for match in re.finditer(pattern, sentence, re.IGNORECASE)]


def _chosen(column: str, ids: Sequence[int] | None) -> str:
    return "" if ids is None else f"AND {column} IN (SELECT value FROM json_each(:ids))"


def evidence(
    db: Connection, predicate: Predicate, ids: Sequence[int] | None = None, most: int | None = None
) -> Excerpts:
    """The stored sentences of some results, or of all: up to `most` each, generic rules' first."""
    values = {"predicate": predicate.id, "ids": json.dumps(ids)}
    rows = db.execute(
        f"""SELECT f.id, s.text_id, s.start, s.text, r.text, e.spelling, b.pages FROM claims f
        CROSS JOIN claims c ON c.predicate_id = f.predicate_id AND c.fact_key = f.key
        CROSS JOIN extractions e ON e.claim_id = c.id CROSS JOIN rules r ON r.id = e.rule_id
        CROSS JOIN sentences s ON s.id = e.sentence_id CROSS JOIN bodies b ON b.text_id = s.text_id
        WHERE {"+" * (ids is not None)}f.predicate_id = :predicate {_chosen("f.id", ids)}
        ORDER BY r.learned, length(s.text) NOT BETWEEN :short AND :long, s.text_id, s.start""",
        values | {"short": _SHORT, "long": _LONG},
    )
    quoted: defaultdict[int, dict[tuple[int, int], Excerpt]] = defaultdict(dict)
    for fact_id, text_id, start, sentence, rule, spelling, pages in rows:
        if (text_id, start) not in (own := quoted[fact_id]) and len(own) != most:
            marks = spans_of(sentence, claims.parts(spelling))
            own[text_id, start] = Excerpt(
                text_id, start, sentence, marks, rule, _page(pages, start)
            )
    found = {fact_id: list(own.values()) for fact_id, own in quoted.items()}
    rows = db.execute(
        f"""SELECT t.id, s.text_id, s.start, s.text, pattern, b.pages, t.start - s.start, word,
            (SELECT json_group_array(text) FROM event_arguments WHERE event_id = t.id)
        FROM triggers t CROSS JOIN sentences s ON s.id = t.sentence_id
        CROSS JOIN bodies b ON b.text_id = s.text_id
        WHERE predicate_id = :predicate {_chosen("t.id", ids)}""",
        values,
    )
    for event_id, text_id, start, sentence, pattern, pages, low, word, fillers in rows:
        high, others = low + len(word), spans_of(sentence, json.loads(fillers))
        marks = sorted([(low, high), *((a, b) for a, b in others if b <= low or high <= a)])
        found[event_id] = [Excerpt(text_id, start, sentence, marks, pattern, _page(pages, start))]
    return found


def _page(pages: str | None, start: int) -> int | None:
    return bisect_right(json.loads(pages), start) or None if pages else None


def places(db: Connection, predicate: Predicate, fact_id: int | None = None) -> Iterator[Mentioned]:
    """Every place of one fact, or of a whole class, text by text."""
    query = """SELECT DISTINCT fact_id, text_id, text_start, text_end FROM placed
        WHERE class = :name {} ORDER BY text_id, text_start"""
    if fact_id is None:
        yield from map(Mentioned._make, db.execute(query.format(""), {"name": predicate.name}))
        return
    holders = db.execute(
        """SELECT DISTINCT value FROM claims f
        CROSS JOIN namings n ON n.predicate_id = f.predicate_id AND n.fact_key = f.key
        CROSS JOIN json_each(n.texts) WHERE f.id = ? ORDER BY value""",
        [fact_id],
    )
    for (text_id,) in holders.fetchall():
        values = {"name": predicate.name, "text": text_id, "fact": fact_id}
        rows = db.execute(query.format("AND text_id = :text AND fact_id = :fact"), values)
        yield from map(Mentioned._make, rows.fetchall())


def around(db: Connection, named: Iterable[Mentioned]) -> Excerpts:
    """The sentences of some places, which come text by text. One fact's places share a sentence."""
    found: defaultdict[int, dict[tuple[int, int], Excerpt]] = defaultdict(dict)
    remaining = iter(named)
    while batch := list(islice(remaining, _BATCH)):
        lines, pages = [], []
        for text_id, own in groupby(batch, lambda place: place.text_id):
            text = documents.text(db, text_id) or ""
            starts = db.execute("SELECT pages FROM bodies WHERE text_id = ?", [text_id]).fetchone()
            for place in own:
                lines.append(line_around(text, place.start))
                pages.append(_page(starts[0], place.start))
        sentences = sentences_at(lines)
        for place, (line, at), sentence, page in zip(batch, lines, sentences, pages, strict=True):
            inside = at - line.rfind(sentence, 0, at + len(sentence))
            key = place.text_id, place.start - inside
            earlier = found[place.fact_id].get(key)
            mark = inside, min(inside + place.end - place.start, len(sentence))
            marks = [*(earlier.marks if earlier else ()), mark]
            found[place.fact_id][key] = Excerpt(*key, sentence, marks, page=page)
    return {fact_id: list(own.values()) for fact_id, own in found.items()}


def examples(db: Connection, predicate: Predicate, ids: Sequence[int], most: int) -> Excerpts:
    """A few sentences for each result: its evidence, or else its first places."""
    found = evidence(db, predicate, ids, most)
    bare = [id_ for id_ in ids if id_ not in found]
    named = [place for id_ in bare for place in islice(places(db, predicate, id_), most)]
    return found | around(db, sorted(named, key=lambda place: place.text_id))


def everything(db: Connection, predicate: Predicate, *, every_place: bool) -> Excerpts:
    """All evidence, and then perhaps the sentences of all occurrences."""
    found = evidence(db, predicate)
    if not every_place:
        return found
    for fact_id, more in around(db, places(db, predicate)).items():
        own = found.setdefault(fact_id, [])
        known = {(one.text_id, one.start) for one in own}
        own += [one for one in more if (one.text_id, one.start) not in known]
    return found
