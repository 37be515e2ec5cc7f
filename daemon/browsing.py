"""Datasette, set up for this database. It opens files read-only."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from datasette import Response, hookimpl
from datasette.app import Datasette
from datasette.plugins import pm
from datasette.utils import tilde_encode

from storage import recipes
from storage.database import Connection
from workers.language.names import key

App = Callable[[Any, Any, Any], Awaitable[None]]
_MAIN_VIEWS = ("facts", "evidence", "relations", "events")
_SETTINGS = {
    "sql_time_limit_ms": 20_000,
    "facet_time_limit_ms": 5_000,
    "suggest_facets": False,  # It would run each view once for each column.
    "default_cache_ttl": 0,
    "allow_download": False,
}
# A table or view is streamed whole. A query's rows are held in memory, up to a spreadsheet's worth.
_CSV_SETTINGS = {"max_returned_rows": 1_048_575, "max_csv_mb": 0, "sql_time_limit_ms": 600_000}


class _Datasette(Datasette):  # type: ignore[misc]
    async def expand_foreign_keys(self, *_: object) -> dict[object, str]:
        """Datasette fails on a reference that leaves out its column, as all of ours do."""
        return {}


class _Plugin:
    __name__ = "knowitall-daemon"

    @hookimpl  # type: ignore[untyped-decorator]
    def prepare_connection(self, conn: Connection) -> None:
        conn.create_function("name_key", 1, lambda name: name and key(name), deterministic=True)
        recipes.type_numbers(conn)


def application(db: Connection, path: Path) -> tuple[App, str]:
    """The site, and the path of its first page."""
    described = json.loads(recipes.for_datasette(db))
    links = (f'<a href="{tilde_encode(path.stem)}/{view}">{view}</a>' for view in _MAIN_VIEWS)
    described["description_html"] = f"Start with {', '.join(links)}."
    metadata = {"title": "knowitall-daemon", "databases": {path.stem: described}}
    pm.register(_Plugin())
    # One setting limits both pages and downloads, so downloads have a site of their own.
    sites = [
        _Datasette([str(path)], settings=_SETTINGS | more, metadata=metadata)
        for more in ({}, _CSV_SETTINGS)
    ]
    pages, downloads = (site.app() for site in sites)

    async def app(scope: Any, receive: Any, send: Any) -> None:
        host = dict(scope.get("headers", ())).get(b"host", b"").partition(b":")[0]
        # A web page could point another name at 127.0.0.1, to read the data.
        if scope["type"] != "lifespan" and host not in (b"127.0.0.1", b"localhost"):
            await Response.text("Use the address 127.0.0.1.", status=403).asgi_send(send)
        elif scope.get("path", "").endswith(".csv"):
            if not {b"_stream", b"_next"} & parse_qs(scope["query_string"]).keys():
                scope = scope | {"query_string": scope["query_string"] + b"&_stream=on"}
            await downloads(scope, receive, send)
        else:
            await pages(scope, receive, send)

    return app, sites[0].urls.database(path.stem)
