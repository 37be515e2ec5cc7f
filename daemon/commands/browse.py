"""`browse`."""

import click

from daemon.commands.common import Setup, listen, with_setup
from storage.errors import KnowItAllError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8001, help="0 for any free one.")
@with_setup
def browse(setup: Setup, port: int) -> None:
    """Explore the live database in Datasette, read-only and from this machine only."""
    try:
        import uvicorn

        from daemon import browsing
    except ImportError as error:
        raise KnowItAllError(
            "`browse` needs Datasette. Install knowitall-daemon with its extra: [browse]."
        ) from error
    app, path = browsing.application(setup.open(), setup.database)
    with listen(port) as listener:
        host, port = listener.getsockname()
        click.echo(f"Browse http://{host}:{port}{path} (Ctrl-C stops it)")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on")).run([listener])
