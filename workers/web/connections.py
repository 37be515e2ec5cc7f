"""Connections to a search service, and sending one request over them."""

import base64
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx

from workers.web import http
from workers.web.crawl.hosts import Connect
from workers.web.services.backend import Backend, OutageError, RejectedError, Service, SetupError
from workers.web.sources import BACKENDS

MAX_REPLY_BYTES = 128 << 20


def open_transport(settings: Service, make: Connect = http.Transport) -> httpx.AsyncBaseTransport:
    """Connections to a service. The user named it, so its address is trusted."""
    try:
        return make(trusted=True, connections=settings.concurrency, ca_file=settings.ca_file)
    except OSError as error:
        raise SetupError(f"cannot read ca_file {settings.ca_file}: {error}") from error


async def send(
    transport: httpx.AsyncBaseTransport, settings: Service, contact: str, request: httpx.Request
) -> http.Reply:
    """One request. No redirect is followed, so the password reaches no other host.

    The contact is for the operators of what is searched. A judge is not told it.
    """
    request.headers["user-agent"] = http.user_agent(contact * BACKENDS[settings.kind].searches)
    if settings.username:
        if (password := os.environ.get(settings.password_env)) is None:
            raise SetupError("the environment variable that password_env names is not set")
        secret = base64.b64encode(os.fsencode(f"{settings.username}:{password}"))
        request.headers["authorization"] = f"Basic {secret.decode()}"
    try:
        return await http.exchange(transport, request, settings.timeout_seconds, MAX_REPLY_BYTES)
    except http.TooLargeError as error:
        raise RejectedError(str(error)) from error
    except http.FetchError as error:
        raise OutageError(str(error)) from error


@asynccontextmanager
async def connect(settings: Service, contact: str = "") -> AsyncIterator[Backend[Any]]:
    """A back end outside the daemon, with no pacing and no quota."""
    async with open_transport(settings) as transport:
        yield BACKENDS[settings.kind](settings, partial(send, transport, settings, contact))
