"""infini-gram: exact, case-sensitive counts of occurrences in Web corpora, and passages."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from storage.ingest.documents import Document
from workers.web.services.backend import (
    Backend,
    OutageError,
    Phrases,
    RejectedError,
    Results,
    Service,
    SetupError,
    check_status,
    decode,
)

MAX_QUERY_CHARACTERS, MAX_CLAUSES = 1000, 4
PASSAGE_TOKENS = 1000
_HITS = 10
_OPERATOR = re.compile(r"(?:^| )(?:AND|OR)(?: |$)")
_URL = re.compile(r'"(?:url|WARC-Target-URI)": ?"(https?://[^"\\\s]{1,2000})"')
_CUT = "…\n"  # Marks a passage whose first and last sentences may be halves.
_GOLDEN = 0.618  # Steps of this share of a range spread most evenly over it.


class InfiniGram(Service, tag="infinigram", frozen=True, kw_only=True):
    """No rate is published; clients report being throttled at about one request a second."""

    url: str = "https://api.infini-gram.io/"
    index: str = "v4_dclm-baseline_llama"
    requests_per_second: float = 0.5

    @property
    def identity(self) -> str:
        return f"{super().identity}/{self.index}"


class _GramAnswer(Struct):
    error: str | None = None
    count: int | None = None
    approx: bool = False
    segment_by_shard: list[tuple[int, int]] | None = None
    spans: list[tuple[str, Any]] = []
    metadata: Any = ""
    blocked: bool = False
    doc_len: int = 0
    disp_len: int = 0


def _query(phrases: Phrases) -> str:
    text = " AND ".join(phrases)
    if not all(map(str.strip, phrases)) or any(map(_OPERATOR.search, phrases)):
        raise RejectedError("the phrase is empty, or would be read as an operator")
    if len(text) > MAX_QUERY_CHARACTERS or len(phrases) > MAX_CLAUSES:
        raise RejectedError("the query is too long")
    return text


def _sample(segments: list[tuple[int, int]], first: int) -> list[str]:
    """The next occurrences, in an order that visits each once and keeps neighbours apart.

    Neighbouring ranks go on with the same words, so they would name the same instance.
    """
    total = sum(end - start for start, end in segments)
    stride = int(total * _GOLDEN) or 1
    while math.gcd(stride, total) > 1:
        stride += 1
    keys = []
    for number in range(first, min(first + _HITS, total)):
        place = number * stride % total
        for shard, (start, end) in enumerate(segments):
            if 0 <= place < end - start:
                keys.append(f"{shard}:{start + place}")
            place -= end - start
    return keys


class InfiniGramBackend(Backend[InfiniGram]):
    spec_type = InfiniGram
    preset = ("infinigram", {"index": InfiniGram().index})
    count_batch = fetch_batch = 1
    # With a phrase that occurs over 50,000 times, as every label does, AND is only estimated.
    counts_together = False
    ignores_case = False

    async def _ask(self, kind: str, query: str, **more: int) -> _GramAnswer:
        body = {"index": self.settings.index, "query_type": kind, "query": query, **more}
        reply = await self.request("POST", self.settings.url, json=body)
        if reply.status == 403:
            raise OutageError("HTTP 403, which is how it throttles", reply, least=60)
        if reply.status == 400:
            raise SetupError(f"{reply.body[:200].decode(errors='replace')}; check index", reply)
        check_status(reply)
        answer = decode(reply, _GramAnswer)
        if answer.error is not None:
            raise RejectedError(answer.error[:300])
        return answer

    async def search(self, phrase: str, cursor: Any) -> Results:
        # Its indexes are frozen, so one `find` serves every page.
        segments, first = cursor or (
            (await self._ask("find", _query((phrase,)))).segment_by_shard,
            0,
        )
        if segments is None:
            raise OutageError("the reply has no `segment_by_shard`; check url")
        more = first + _HITS < sum(end - start for start, end in segments)
        hits = dict.fromkeys(_sample(segments, first), "")
        return Results(hits, [segments, first + _HITS] if more else None)

    async def fetch(self, phrase: str, keys: Sequence[str]) -> dict[str, Document]:
        (key,) = keys
        shard, rank = map(int, key.split(":"))
        try:
            # The query only cuts the passage into spans, and the spaces at those cuts are lost.
            found = await self._ask(
                "get_doc_by_rank", "", s=shard, rank=rank, max_disp_len=PASSAGE_TOKENS
            )
        except RejectedError:  # There are plenty of other passages.
            return {}
        url = _URL.search(str(found.metadata))
        text = _CUT * (found.disp_len < found.doc_len) + " ".join(span for span, _ in found.spans)
        passage = Document(f"{self.settings.index}:{key}", text, url=url[1] if url else "")
        return {} if found.blocked else {key: passage}

    async def count(self, queries: Sequence[Phrases]) -> list[int | None]:
        (phrases,) = queries
        answer = await self._ask("count", _query(phrases))
        return [None if answer.approx else answer.count]

    @staticmethod
    def clean(documents: dict[str, Document]) -> dict[str, Document]:
        return {key: replace(found, text=_whole(found.text)) for key, found in documents.items()}


def _whole(text: str) -> str:
    """A passage without the halves of sentences at its edges, which would give halves of names."""
    from storage.index.tokens import sentences

    if not text.startswith(_CUT):
        return text
    text = text.removeprefix(_CUT)
    found = sentences(text)
    if found and not text[found[0].start].isupper():
        found = found[1:]
    if found and found[-1].tokens[-1] not in (".", "!", "?"):
        found = found[:-1]
    return text[found[0].start : found[-1].end] if found else ""
