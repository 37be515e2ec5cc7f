"""One bounded HTTP exchange. It follows no redirect and keeps no cookie."""

import ssl
import zlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from importlib import metadata
from urllib.parse import quote

import httpcore
import httpx
import trio

from workers.web import proxies
from workers.web.addresses import PublicOnly, check_public

PRODUCT = "knowitall-daemon"  # the name that robots.txt can address
MAX_RETRY_AFTER = 7 * 86_400
_SMALL_BODY = 1 << 16
_GZIP = b"\x1f\x8b"
_INFLATE_BYTES = 1 << 14  # at a time, since zlib copies all that follows the end of a member


class FetchError(Exception):
    """No complete reply arrived. Another try may do better."""


class UnreachableError(FetchError):
    """No connection was made, which is not the fault of the page or the query."""


class TooLargeError(FetchError):
    """The body passed its limit, before or after decompression."""


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def retry_after(self, now: float) -> float | None:
        """The seconds that the server asked for. A date is measured against the server's own."""
        value = self.headers.get("retry-after", "").strip()
        if value.isascii() and value.replace(".", "", 1).isdigit():
            return min(float(value), MAX_RETRY_AFTER)
        if (until := _date(value)) is None:
            return None
        return min(max(until - (_date(self.headers.get("date", "")) or now), 0), MAX_RETRY_AFTER)


def _date(value: str) -> float | None:
    try:
        date = parsedate_to_datetime(value)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


@cache
def user_agent(contact: str) -> str:
    """Who is asking, and how to reach the operator."""
    try:
        version = metadata.version(PRODUCT)
    except metadata.PackageNotFoundError:
        version = "dev"
    reach = f" ({quote(contact, safe='@:/+?=&#%,; <>')})" if contact else ""
    return f"{PRODUCT}/{version}{reach}"


@cache
def _tls(ca_file: str) -> ssl.SSLContext:
    if not ca_file:
        return httpcore.default_ssl_context()
    context = ssl.create_default_context(cafile=ca_file)
    # The default from Python 3.13. It refuses authorities made by OpenSearch's own recipe.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response
        self._chunks = response.aiter_stream()

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        await self._response.aclose()


class Transport(httpx.AsyncBaseTransport):
    """A small pool, since httpcore's grows quadratically. httpx's own cannot guard addresses."""

    def __init__(self, *, trusted: bool, connections: int = 1, ca_file: str = "") -> None:
        self._trusted, self._connections, self._tls = trusted, connections, _tls(ca_file)
        self._pools: dict[str, httpcore.AsyncConnectionPool] = {}  # by proxy; "" for none

    def _pool(self, proxy: str) -> httpcore.AsyncConnectionPool:
        if proxy not in self._pools:
            self._pools[proxy] = httpcore.AsyncConnectionPool(
                self._tls,
                proxy=proxies.parsed(proxy) if proxy else None,
                max_connections=self._connections,
                keepalive_expiry=4,  # Servers commonly hang up after five seconds.
                network_backend=httpcore.TrioBackend() if self._trusted or proxy else PublicOnly(),
            )
        return self._pools[proxy]

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if (proxy := proxies.proxy_for(url)) and not self._trusted:
            await check_public(url.raw_host.decode())
        response = await self._pool(proxy).handle_async_request(
            httpcore.Request(
                request.method,
                httpcore.URL(
                    scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
                ),
                headers=request.headers.raw,
                content=request.content,
                extensions=request.extensions,
            )
        )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def inflate(data: bytes, limit: int, *, cut: bool = False) -> bytes:
    """Undo gzip or deflate, without ever holding much more than `limit` bytes."""
    wrapped = data.startswith(_GZIP) or int.from_bytes(data[:2]) % 31 == 0
    body, at, view = bytearray(), 0, memoryview(data)
    while not at or data.startswith(_GZIP, at):  # A gzip may have several members.
        decoder = zlib.decompressobj(32 + zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)
        while not decoder.eof:
            if not (chunk := view[at : at + _INFLATE_BYTES]):
                raise FetchError("the compressed body is cut short")
            try:
                body += decoder.decompress(chunk, limit + 1 - len(body))
            except zlib.error as error:
                raise FetchError(f"the compressed body is damaged ({error})") from error
            if len(body) > limit:
                if cut:
                    return bytes(body[:limit])
                raise TooLargeError(f"the body is larger than {limit:,} bytes once decompressed")
            at += len(chunk) - len(decoder.unused_data)
    return bytes(body)


async def _read(response: httpx.Response, limit: int, cut: bool) -> bytes:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    chunks, size = [], 0
    async for chunk in response.stream:
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            if cut:
                break
            raise TooLargeError(f"the body is larger than {limit:,} bytes")
    body = b"".join(chunks)
    encoding = response.headers.get("content-encoding", "").lower()
    if body and encoding in ("gzip", "x-gzip", "deflate"):
        return inflate(body, limit, cut=cut)
    if encoding in ("br", "zstd", "compress") or "," in encoding:
        raise FetchError(f"the body has the encoding {encoding[:40]!r}, which was not offered")
    return body[:limit]


def _root(error: BaseException) -> str:
    """What the socket or TLS said, which httpcore and trio wrap in errors without a message."""
    inner = error.__cause__ or error.__context__
    if isinstance(error, BaseExceptionGroup):
        inner = error.exceptions[0]
    said = "" if isinstance(error, trio.Cancelled) else str(error)[:200]
    return (_root(inner) if inner else "") or said


async def exchange(
    transport: httpx.AsyncBaseTransport,
    request: httpx.Request,
    seconds: float,
    limit: int,
    *,
    wanted: Callable[[httpx.Response], bool] = lambda response: True,
    cut: bool = False,
) -> Reply:
    """Send a request, and read the body if it is `wanted`. `cut` truncates a long one."""
    request.headers["accept-encoding"] = "gzip, deflate"
    request.extensions["timeout"] = {"connect": 0.9 * seconds}
    try:
        with trio.fail_after(seconds):
            response = await transport.handle_async_request(request)
            try:
                body, length = b"", response.headers.get("content-length", "")
                if wanted(response):
                    body = await _read(response, limit, cut)
                elif response.status_code == 304 or length == "0":
                    await _read(response, _SMALL_BODY, True)  # This keeps the connection.
            finally:
                await response.aclose()
    except (httpcore.ConnectError, httpcore.ConnectTimeout, ssl.SSLCertVerificationError) as error:
        raise UnreachableError(f"no connection: {_root(error) or 'timed out'}") from error
    except httpcore.ProxyError as error:
        raise UnreachableError(f"no connection through the proxy: {error}") from error
    except trio.TooSlowError as error:
        raise FetchError(f"no complete reply within {seconds:g} seconds") from error
    except (httpcore.NetworkError, httpcore.ProtocolError, OSError, UnicodeError) as error:
        raise FetchError(f"the reply broke off: {_root(error) or 'closed'}") from error
    if response.status_code == 407:
        raise UnreachableError("no connection through the proxy: it wants another password")
    return Reply(response.status_code, response.headers, body)
