"""OpenSearch: search, documents and batched counts from a cluster, and loading one."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct, field

from storage.ingest.documents import Document
from workers.ingest.wrapping import unwrap
from workers.settings import check_range
from workers.web.services.backend import (
    Backend,
    OutageError,
    Phrases,
    Results,
    Send,
    Service,
    SetupError,
    check_status,
    decode,
)

if TYPE_CHECKING:
    from workers.web.http import Reply

T = TypeVar("T")
ORDER_FIELD = "knowitall_order"  # a hash of the id: unique across shards, and an unbiased order
_HITS = 200
_PROBE = "the studies of things such as running"  # Stemming or stop words would change it.
_NOT_ALLOWED = (403, 404, 405)  # A role, or a proxy, may let nothing but searches through.
_COMPLETE = {"allow_partial_search_results": False}


class OpenSearch(Service, tag="opensearch", frozen=True, kw_only=True):
    url: str = "http://127.0.0.1:9200"
    index: str = "knowitall"
    text_field: str = "text"
    title_field: str = "title"
    url_field: str = "url"
    page_size: int = 50  # documents in one reply
    requests_per_second: float = 50.0
    concurrency: int = 2
    daily_quota: int = 1_000_000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "page_size", 1, 1000)
        if not re.fullmatch(r'[^A-Z\s\\/*?"<>|,#:_+.-][^A-Z\s\\/*?"<>|,#:]*', self.index):
            raise ValueError(f"index must be one lower-case index name, not {self.index!r}")

    @property
    def identity(self) -> str:
        return f"{super().identity}/{self.index}"


class _Shards(Struct):
    total: int = 0
    successful: int = 0


class _ClusterHit(Struct):
    id: str = field(name="_id")
    version: int = field(name="_version", default=0)
    source: dict[str, Any] = field(name="_source", default_factory=dict)
    sort: list[Any] = []


class _Total(Struct):
    value: int
    relation: str


class _ClusterHits(Struct):
    total: _Total | None = None
    hits: list[_ClusterHit] = []


class _ClusterAnswer(Struct):
    hits: _ClusterHits = field(default_factory=_ClusterHits)
    shards: _Shards = field(name="_shards", default_factory=_Shards)
    timed_out: bool = False
    terminated_early: bool = False
    status: int = 200

    @property
    def complete(self) -> bool:
        """A missing shard can come with HTTP 200 and no failure, so count the shards."""
        return self.shards.successful == self.shards.total > 0 and not self.timed_out


class _ClusterAnswers(Struct):
    responses: list[_ClusterAnswer]


class _AnalyzedWord(Struct):
    token: str


class _Analysis(Struct):
    tokens: list[_AnalyzedWord]


def json_lines(items: Iterable[Any]) -> bytes:
    return msgspec.json.Encoder().encode_lines(items)


def _value(source: Any, path: str) -> Any:
    """A field by its name, which may have dots."""
    if not isinstance(source, dict):
        return None
    first, _, rest = path.partition(".")
    return source[path] if path in source else _value(source.get(first), rest) if rest else None


class OpenSearchBackend(Backend[OpenSearch]):
    spec_type = OpenSearch
    preset = ("opensearch", {"url": OpenSearch().url, "index": OpenSearch().index})
    count_batch = 100

    def __init__(self, settings: OpenSearch, send: Send) -> None:
        super().__init__(settings, send)
        self.fetch_batch = settings.page_size

    async def _request(self, method: str, path: str, body: Any = None) -> "Reply":
        url = f"{self.settings.url.rstrip('/')}/{self.settings.index}{path}"
        if isinstance(body, bytes):
            lines = {"content-type": "application/x-ndjson"}
            return await self.request(method, url, content=body, headers=lines)
        return await self.request(method, url, json=body)

    def _no_index(self) -> SetupError:
        return SetupError(f"there is no index {self.settings.index!r}; check index, or run `load`")

    async def _ask(self, method: str, path: str, body: Any, shape: type[T]) -> T:
        return self._read(await self._request(method, path, body), shape)

    def _read(self, reply: "Reply", shape: type[T]) -> T:
        if reply.status == 404 and b"index_not_found" in reply.body:
            raise self._no_index()
        check_status(reply)
        return decode(reply, shape)

    async def _search(self, body: dict[str, Any]) -> list[_ClusterHit]:
        path = "/_search?allow_partial_search_results=false"
        answer = await self._ask("POST", path, body | {"track_total_hits": False}, _ClusterAnswer)
        if not answer.complete:
            raise OutageError("some shards did not answer")
        return answer.hits.hits

    def _matching(self, phrases: Phrases) -> dict[str, Any]:
        name = self.settings.text_field
        return {"bool": {"filter": [{"match_phrase": {name: phrase}} for phrase in phrases]}}

    async def search(self, phrase: str, cursor: Any) -> Results:
        size = max(_HITS, self.fetch_batch)
        body = {"query": self._matching((phrase,)), "size": size, "_source": False, "version": True}
        body["sort"] = [{ORDER_FIELD: {"order": "asc", "unmapped_type": "long"}}, "_doc"]
        hits = await self._search(body | ({"search_after": cursor} if cursor else {}))
        more = hits[-1].sort if len(hits) == size and hits[-1].sort != cursor else None
        return Results({hit.id: str(hit.version) for hit in hits}, more or None)

    async def fetch(self, phrase: str, keys: Sequence[str]) -> dict[str, Document]:
        names = [self.settings.text_field, self.settings.title_field, self.settings.url_field]
        body = {"query": {"ids": {"values": keys}}, "size": len(keys), "_source": names}
        documents = {}
        for hit in await self._search(body):
            text, title, url = (_value(hit.source, name) for name in names)
            text = "\n".join(map(str, text)) if isinstance(text, list) else unwrap(str(text or ""))
            documents[hit.id] = Document(hit.id, text, str(title or ""), str(url or ""))
        return documents

    async def count(self, queries: Sequence[Phrases]) -> list[int | None]:
        bodies = (
            {"size": 0, "track_total_hits": True, "query": self._matching(q)} for q in queries
        )
        lines = json_lines(line for body in bodies for line in (_COMPLETE, body))
        answers = (await self._ask("POST", "/_msearch", lines, _ClusterAnswers)).responses
        if any(answer.status == 404 for answer in answers):
            raise self._no_index()
        if len(answers) != len(queries) or all(a.status == 429 or a.status > 500 for a in answers):
            raise OutageError("the cluster is overloaded, or some shards are missing")
        return [
            total.value
            if (total := answer.hits.total)
            and total.relation == "eq"
            and answer.complete
            and not answer.terminated_early
            and all(any(map(str.isalnum, phrase)) for phrase in phrases)
            else None
            for answer, phrases in zip(answers, queries, strict=True)
        ]

    async def check(self) -> None:
        """A field that is missing, or stemmed, would give wrong counts without any error."""
        name = self.settings.text_field
        reply = await self._request("GET", f"/_mapping/field/{name}")
        if reply.status in _NOT_ALLOWED and b"index_not_found" not in reply.body:
            return
        found = self._read(reply, dict[str, Any])
        for index in found.values():
            mapping = _value(index, "mappings") or {}
            spec = (_value(mapping.get(name), "mapping") or {}).get(name.rpartition(".")[2], {})
            if spec.get("type") not in ("text", "match_only_text"):
                raise SetupError(f"the index has no text field {name!r}; check text_field")
        for concrete in found:  # An alias may stand for several.
            url = f"{self.settings.url.rstrip('/')}/{concrete}/_analyze"
            reply = await self.request("POST", url, json={"field": name, "text": _PROBE})
            if reply.status in _NOT_ALLOWED:
                continue
            check_status(reply)
            if [one.token for one in decode(reply, _Analysis).tokens] != _PROBE.split():
                raise SetupError(f"{name!r} stems words or drops some; use analyzer standard")

    async def create_index(self) -> None:
        """Make the index, unless it or an alias of its name exists."""
        settings = self.settings
        unsearched = {"type": "keyword", "index": False, "doc_values": False}
        fields = {settings.title_field: unsearched, settings.url_field: unsearched}
        fields[settings.text_field] = {"type": "text", "analyzer": "standard"}
        fields[ORDER_FIELD] = {"type": "long"}
        body = {"mappings": {"properties": fields}}
        reply = await self._request("PUT", "", body)
        if not re.search(b"resource_already_exists|already exists as alias", reply.body):
            check_status(reply)
        await self.check()

    async def bulk(self, lines: bytes) -> list[tuple[str, str]]:
        """Send `bulk_lines`, and return the id and the reason of each document that was refused."""
        answer = await self._ask("POST", "/_bulk", lines, dict[str, Any])
        refused = [item["index"] for item in answer.get("items", ()) if "error" in item["index"]]
        if any(item.get("status") in (429, 503) for item in refused):
            raise OutageError(f"the cluster is overloaded: {refused[0]['error']}"[:300])
        return [(item["_id"], str(_value(item, "error.reason"))) for item in refused]

    async def refresh(self) -> None:
        await self._ask("POST", "/_refresh", None, dict[str, Any])
