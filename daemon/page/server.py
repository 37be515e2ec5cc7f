"""The live page's server. The page asks it by posting JSON to /api/NAME."""

import gc
import secrets
import signal
import socket
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import trio
from hypercorn.config import Config as ServerConfig
from hypercorn.trio import serve as run_server
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from daemon.config import Config
from daemon.page import answering, shell
from daemon.page.answering import Told
from daemon.page.guard import guarded
from daemon.page.reader import PageReader, Wish
from daemon.page.steering import Steered, Steerer
from storage import database
from storage.database import Connection
from storage.errors import KnowItAllError

T = TypeVar("T")
_YOUNG_OBJECTS = 100_000  # With the default of 700, a quarter of a long list's time is collecting.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # The rest of it is in the page.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _route(name: str, shape: type[T], handle: Callable[[T], Awaitable[object]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await handle(msgspec.json.decode(await request.body(), type=shape))
        except (KnowItAllError, msgspec.DecodeError, UnicodeError) as error:
            return PlainTextResponse(str(error), 400, _HEADERS)
        except (sqlite3.Error, OSError) as error:
            return PlainTextResponse(f"The database cannot be used now: {error}", 503, _HEADERS)
        return Response(msgspec.json.encode(answer), 200, _HEADERS, "application/json")

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _in_thread(
    opened: Callable[[], AbstractContextManager[Connection]],
    work: Callable[[Connection, T], object],
) -> Callable[[T], Awaitable[object]]:
    def run(given: T) -> object:
        with opened() as db:
            return work(db, given)

    return lambda given: trio.to_thread.run_sync(run, given)


def _application(path: Path, config: Config, nursery: trio.Nursery) -> Starlette:
    reader, steerer = PageReader(path, config.settings), Steerer(path, config, nursery)
    reading = partial(database.reading, path)

    def writing() -> AbstractContextManager[Connection]:
        return closing(database.connect(path))

    def contents(db: Connection, wish: Wish) -> object:
        found = reader.contents(db, wish)
        return found | {"running": found["running"] or steerer.running, "failure": steerer.failure}

    async def get_ready() -> None:
        with suppress(KnowItAllError, sqlite3.Error):  # The page will be told when it asks.
            await _in_thread(reading, reader.get_ready)(Wish())

    def page(_: Request) -> Response:
        return HTMLResponse(shell.page(path.name), 200, _HEADERS)

    reads: list[Callable[[Connection, Wish], object]] = [contents, reader.status, reader.listing]
    reads += [reader.search, reader.examples, reader.result, reader.occurrences, reader.workings]
    reads += [reader.documents, reader.document]
    answers: list[Callable[[Connection, Told], object]] = [answering.answer, answering.undo]
    answers += [answering.questions, answering.quality]
    steers = [steerer.add, steerer.pause, steerer.run, steerer.discover]
    nursery.start_soon(get_ready)
    return Starlette(
        routes=[
            Route("/", page),
            *(_route(read.__name__, Wish, _in_thread(reading, read)) for read in reads),
            *(_route(one.__name__, Told, _in_thread(writing, one)) for one in answers),
            *(_route(steer.__name__, Steered, steer) for steer in steers),
        ]
    )


async def serve(
    listener: socket.socket, path: Path, config: Config, ready: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C or SIGTERM. `ready` is given the address."""
    gc.set_threshold(_YOUNG_OBJECTS)
    token, (host, port) = secrets.token_urlsafe(18), listener.getsockname()
    settings = ServerConfig.from_mapping(
        bind=[f"fd://{listener.detach()}"], loglevel="WARNING", graceful_timeout=1
    )
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:

        async def stopped() -> None:
            await anext(signals)

        async with trio.open_nursery() as nursery:
            app = guarded(_application(path, config, nursery), token)
            ready(f"http://{host}:{port}/?token={token}")
            await run_server(app, settings, shutdown_trigger=stopped)  # type: ignore[arg-type]
            nursery.cancel_scope.cancel()
