"""What a search service must offer, and the two ways in which it can fail.

Every command imports every service, for its settings. So slow imports wait until they are needed.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar
from urllib.parse import urlsplit

import msgspec

from storage.errors import KnowItAllError
from storage.ingest.documents import Document
from workers.settings import SourceSpec, check_range, check_url

if TYPE_CHECKING:
    import httpx

    from workers.web.http import Reply
_SETUP_SECONDS = 300  # Someone has to mend it, so an early try is wasted.


class Service(SourceSpec, frozen=True, kw_only=True):
    """The keys of every search service. Defaults stay inside published limits."""

    url: str
    requests_per_second: float = 1.0
    concurrency: int = 1
    daily_quota: int = 5000  # requests in one UTC day
    timeout_seconds: float = 60.0
    count_days: float = 30.0  # how long a count is cached
    revisit_days: float = 30.0  # when an exhausted query is asked again
    username: str = ""  # for HTTP basic authentication
    password_env: str = ""  # the name of the environment variable that holds the password
    ca_file: str = ""  # certificates to trust instead of the usual ones

    def __post_init__(self) -> None:
        check_url(self.url)
        if urlsplit(self.url).query:
            raise ValueError("url must not have a query: leave out everything from the '?'")
        check_range(self, "requests_per_second", 1e-5)
        check_range(self, "concurrency", 1, 64)
        check_range(self, "daily_quota", 0)
        check_range(self, "timeout_seconds", 0.01, 3600)
        check_range(self, "count_days", 0, 36_500)
        check_range(self, "revisit_days", 0.001, 36_500)
        if bool(self.username) != bool(self.password_env):
            raise ValueError("username and password_env go together; set both or neither")

    @property
    def identity(self) -> str:
        return f"{self.kind}:{self.url.rstrip('/')}"


S = TypeVar("S", bound=Service)
T = TypeVar("T")
Phrases = tuple[str, ...]  # One is an exact phrase; several must all be in one document.
Send = Callable[["httpx.Request"], Awaitable["Reply"]]


class OutageError(KnowItAllError):
    """The service cannot answer for now, whatever it is asked."""

    def __init__(self, reason: str, reply: "Reply | None" = None, least: float = 0) -> None:
        super().__init__(reason)
        self.reply = reply
        self.least = least  # seconds to wait, unless the reply says how long


class SetupError(OutageError):
    """The service will not answer until someone changes a setting."""

    def __init__(self, advice: str, reply: "Reply | None" = None) -> None:
        super().__init__(advice, reply, least=_SETUP_SECONDS)


class RejectedError(KnowItAllError):
    """The service is well, but gave no complete answer to this request."""


@dataclass(frozen=True)
class Results:
    hits: dict[str, str]  # each result's key, and a version that changes with its text
    cursor: Any = None  # JSON for the next page; None after the last


class Backend(Generic[S]):
    """A service's requests and replies. Pacing, quotas and retries are the caller's."""

    spec_type: type[S]
    preset: ClassVar[tuple[str, Mapping[str, str]]]  # its name for `init --source`, and its keys
    searches: ClassVar[bool] = True  # It is sent the rules' queries, and gives documents.
    count_batch: ClassVar[int] = 0  # counts in one request; 0 if it has no trustworthy totals
    counts_together: ClassVar[bool] = True  # It counts several phrases in one document exactly.
    ignores_case: ClassVar[bool] = True
    fetch_batch = 0  # documents in one request; 0 if its hits are URLs, for the downloader

    def __init__(self, settings: S, send: Send) -> None:
        self.settings, self.send = settings, send

    async def request(self, method: str, url: str, **options: Any) -> "Reply":
        """Send one request. The options are those of `httpx.Request`."""
        import httpx

        return await self.send(httpx.Request(method, url, **options))

    async def check(self) -> None:
        """Raise for a mistake in its set-up that a query would not show. It comes before any."""

    async def search(self, phrase: str, cursor: Any) -> Results:
        """A page of results. The first page's cursor is None."""
        raise NotImplementedError

    async def fetch(self, phrase: str, keys: Sequence[str]) -> dict[str, Document]:
        """The documents of hits, by key. Those that are gone are left out."""
        raise NotImplementedError

    async def count(self, queries: Sequence[Phrases]) -> list[int | None]:
        """Each query's total, or None where that is unknown."""
        raise NotImplementedError

    @staticmethod
    def rest_after(seconds: float) -> float:
        """The wait that the service wants after a reply that took so long."""
        return 0

    @staticmethod
    def clean(documents: dict[str, Document]) -> dict[str, Document]:
        """Turn fetched documents into plain text. Runs in a worker process."""
        return documents


def check_status(reply: "Reply", reason: str = "") -> None:
    """Raise for the statuses that mean the same at every service. `reason` words a failure."""
    status = reply.status
    if 300 <= status < 400:
        target = reply.headers.get("location", "").partition("?")[0][:200]
        raise SetupError(f"it redirects to {target}; set url to the final address", reply)
    if status in (401, 403):
        raise SetupError(f"HTTP {status}; check contact, username and password_env", reply)
    if status in (404, 405):
        raise SetupError(f"HTTP {status}; check url", reply)
    if status in (408, 429) or status >= 500:
        raise OutageError(reason or f"HTTP {status}", reply, least=5 if status in (429, 503) else 0)
    if status != 200:
        said = reply.body[:300].decode(errors="replace")
        raise RejectedError(reason or f"HTTP {status}: {said}")


def decode(reply: "Reply", shape: type[T]) -> T:
    """A reply's JSON. Any other shape, such as a proxy's error page, counts as an outage."""
    try:
        return msgspec.json.decode(reply.body, type=shape)
    except (ValueError, RecursionError) as error:
        reason = f"the reply is not what this kind of source sends ({error}); check url"
        raise OutageError(reason, reply) from error


def quoted(phrase: str) -> str:
    """A phrase in quotes, without the characters that query languages act on inside them."""
    words = phrase.translate(dict.fromkeys(map(ord, '"“”„\\*?~'), " ")).split()
    if not any(map(str.isalnum, phrase)):
        raise RejectedError("the phrase has no words")
    return f'"{" ".join(words)}"'
