"""A light HTTP server on several loopback ports, and a daemon to point at it."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def reply(body=b"", status=200, **headers):
    headers = {"content-type": "text/html; charset=utf-8", "content-length": len(body)} | {
        key.replace("_", "-"): value for key, value in headers.items()
    }
    lines = "".join(f"{key}: {value}\r\n" for key, value in headers.items())
    return f"HTTP/1.1 {status} -\r\n{lines}\r\n".encode() + body


def serve(hosts, answer):
    """Start `hosts` servers, and return their URLs.

    `await answer(host, path, writer)` returns a whole reply, or None to hang up.
    """

    async def listen(host):
        async def talk(reader, writer):
            with contextlib.suppress(EOFError, ConnectionError), contextlib.closing(writer):
                while True:
                    path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                    if (data := await answer(host, path, writer)) is None:
                        break
                    writer.write(data)

        server = await asyncio.start_server(talk, "127.0.0.1", 0)
        return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    loop = asyncio.new_event_loop()
    urls = [loop.run_until_complete(listen(host)) for host in range(hosts)]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return urls


def table(values):
    """Keys and their values, as TOML."""
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def configure(folder, sources, **download):
    text = f'contact = "benchmark@example.org"\n[classes.City]\n[download]\n{table(download)}'
    Path(folder, "config.toml").write_text(
        text + "".join(f"[[sources]]\n{table(source)}" for source in sources)
    )


def daemon(folder, *arguments):
    """Start a command in a folder."""
    return subprocess.Popen(
        [sys.executable, "-m", "daemon", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def events(folder):
    """The daemon's log."""
    with Path(folder, "knowitall.log").open() as lines:
        yield from map(json.loads, lines)
