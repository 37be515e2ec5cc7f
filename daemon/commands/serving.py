"""`review --web`."""

import socket
from urllib.parse import urlencode

import click

from daemon.commands.common import Setup, listen
from storage.errors import KnowItAllError
from storage.focus import predicates

USUAL_PORT = 8002  # A port that stays the same keeps bookmarks working.


def _listener(port: int | None) -> socket.socket:
    if port is not None:
        return listen(port)
    try:
        return listen(USUAL_PORT)
    except KnowItAllError:
        return listen(0)


def serve_page(setup: Setup, name: str | None, port: int | None) -> None:
    """Serve the live page until stopped. With a name, the address leads to its questions."""
    import trio

    from daemon.page import server

    db = setup.open()
    view = f"#review?{urlencode({'focus': predicates.named(db, name).name})}" if name else ""

    def announce(address: str) -> None:
        click.echo(f"Open {address}{view} (Ctrl-C stops it)")

    with _listener(port) as listener:
        trio.run(server.serve, listener, setup.database, setup.config, announce)
