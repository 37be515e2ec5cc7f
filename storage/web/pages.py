"""The crawl's frontier: pages to fetch, and the hosts that they are on."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from storage import failures
from storage.database import Connection
from storage.web.queries import WORKING

MAX_SITEMAPS = 1000  # for one site
_LISTED_PER_PAGE = 10  # addresses for each page that a site may give, so that endless copies end
# Pausing or removing every focus halts the crawls too.
_WANTED = f"""source IN (SELECT name FROM sources WHERE active) AND iif(predicate_id IS NULL,
    EXISTS ({WORKING}) OR NOT EXISTS (SELECT 1 FROM predicates), predicate_id IN ({WORKING}))"""


@dataclass(frozen=True, slots=True)
class Page:
    """A row of `pages`."""

    id: int
    source: str
    url: str
    host: str
    predicate_id: int | None
    sitemap: bool
    depth: int
    hops: int
    due: float
    failures: int
    outcome: str
    etag: str
    modified: str


def _host(url: str) -> str:
    return url.split("/", 3)[2]  # Stored addresses are normalised.


def _insert(
    db: Connection,
    source: str,
    urls: Iterable[str],
    depth: int,
    *,
    sitemap: bool = False,
    hops: int = 0,
    predicate: int | None = None,
) -> int:
    return db.executemany(
        """INSERT INTO pages (source, url, host, predicate_id, sitemap, depth, hops)
        VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
        [(source, url, _host(url), predicate, sitemap, depth, hops) for url in urls],
    ).rowcount


def add_results(db: Connection, source: str, urls: Sequence[str], predicate: int) -> None:
    """Queue search results. A page that two predicates want is fetched for either."""
    _insert(db, source, urls, 0, predicate=predicate)
    db.executemany(
        "UPDATE pages SET predicate_id = NULL WHERE url = ? AND source = ? AND predicate_id != ?",
        [(url, source, predicate) for url in urls],
    )


def add_redirect(db: Connection, page: Page, url: str) -> None:
    """Queue the page that another one leads to. It takes that one's place in the limits."""
    db.execute(
        "DELETE FROM pages WHERE url = ? AND source = ? AND outcome = 'reserve'", [url, page.source]
    )
    _insert(
        db,
        page.source,
        [url],
        page.depth,
        sitemap=page.sitemap,
        hops=page.hops + 1,
        predicate=page.predicate_id,
    )


def add_links(
    db: Connection, source: str, urls: Sequence[str], depth: int, limit: int, *, sitemap: bool
) -> None:
    """Queue a site's pages or sitemaps, until it has `limit` of them.

    Some more pages are held in reserve, to take the places of those that turn out to be copies.
    """
    column, most = ("sitemaps", limit) if sitemap else ("listed", _LISTED_PER_PAGE * limit)
    row = db.execute(f"SELECT {column}, pages FROM crawls WHERE source = ?", [source]).fetchone()
    if not urls or row is None or row[0] >= most:
        return
    rows = db.execute(
        """SELECT value FROM json_each(?)
        WHERE NOT EXISTS (SELECT 1 FROM pages WHERE url = value AND source = ?) LIMIT ?""",
        [json.dumps(urls), source, most - row[0]],
    )
    if not (new := [url for (url,) in rows]):
        return
    room = len(new) if sitemap else max(limit - row[1], 0)
    added = _insert(db, source, new[:room], depth, sitemap=sitemap)
    db.executemany(
        """INSERT INTO pages (source, url, host, sitemap, depth, hops, due, outcome)
        VALUES (?, ?, ?, 0, ?, 0, ?, 'reserve') ON CONFLICT DO NOTHING""",
        [(source, url, _host(url), depth, math.inf) for url in new[room:]],
    )
    db.execute(
        f"UPDATE crawls SET {column} = {column} + ?, pages = pages + ? WHERE source = ?",
        [len(new), 0 if sitemap else added, source],
    )


def has_path(db: Connection, source: str, url: str) -> bool:
    """Whether an address is listed, as it is or with any query."""
    query = """SELECT 1 FROM pages
        WHERE (url = ?1 OR url >= ?1 || '?' AND url < ?1 || '@') AND +source = ?2"""
    return db.execute(query, [url, source]).fetchone() is not None


def give_back(db: Connection, source: str) -> None:
    """Free the place that a copy took within its site's limit."""
    if not db.execute(
        """UPDATE pages SET due = 0, outcome = 'queued'
        WHERE id = (SELECT min(id) FROM pages WHERE source = ? AND outcome = 'reserve')""",
        [source],
    ).rowcount:
        db.execute("UPDATE crawls SET pages = pages - 1 WHERE source = ?", [source])


def at_limit(db: Connection, source: str, limit: int) -> bool:
    """Whether a site's limit on pages keeps further ones from being fetched."""
    query = "SELECT 1 FROM crawls WHERE source = ? AND (pages >= ?2 OR listed >= ?2 * ?3)"
    return db.execute(query, [source, limit, _LISTED_PER_PAGE]).fetchone() is not None


def seeded(db: Connection) -> dict[str, str]:
    """The settings under which each site was last seeded."""
    return dict(map(tuple, db.execute("SELECT source, spec FROM crawls")))


def seed(db: Connection, source: str, spec: str, starts: Sequence[str], limit: int) -> None:
    """Begin a site's crawl. New settings begin it again, as they may admit other links."""
    db.execute("DELETE FROM pages WHERE source = ?", [source])
    db.execute(
        "REPLACE INTO crawls (source, spec) SELECT name, ? FROM sources WHERE name = ?",
        [spec, source],
    )
    add_links(db, source, starts, 0, limit, sitemap=False)


def requeue(db: Connection, outcome: str) -> None:
    """Fetch the pages with this outcome again, since the setting behind it has changed."""
    db.execute(
        """UPDATE pages SET due = 0, outcome = 'queued'
        WHERE source IN (SELECT name FROM sources) AND outcome = ?""",
        [outcome],
    )


def hosts(db: Connection, until: float, limit: int) -> list[tuple[str, float]]:
    """The hosts with wanted pages due by `until`, each with its time, longest waiting first."""
    rows = db.execute(
        f"""SELECT name, max(ready_at, (SELECT due FROM pages WHERE host = hosts.name AND {_WANTED}
            AND due <= :until ORDER BY due LIMIT 1)) AS at
        FROM hosts WHERE due <= :until AND ready_at <= :until AND at IS NOT NULL
        ORDER BY at LIMIT :limit""",
        {"until": until, "limit": limit},
    )
    return list(map(tuple, rows))


def due(db: Connection, host: str, now: float, limit: int) -> list[Page]:
    """A host's wanted pages whose time has come, in the order that they were found."""
    rows = db.execute(
        f"""SELECT * FROM pages INDEXED BY pages_due WHERE host = ? AND due <= ? AND {_WANTED}
        ORDER BY due, id LIMIT ?""",
        [host, now, limit],
    )
    return [Page(*row) for row in rows]


def halted(db: Connection) -> bool:
    """Whether every focus is paused or removed."""
    sql = f"SELECT EXISTS (SELECT 1 FROM predicates) AND NOT EXISTS ({WORKING})"
    return bool(db.execute(sql).fetchone()[0])


def host_failures(db: Connection, host: str) -> int:
    """How many visits to a host have failed in a row."""
    return int(db.execute("SELECT failures FROM hosts WHERE name = ?", [host]).fetchone()[0])


def rest_host(db: Connection, host: str, ready_at: float, failed: int, down: bool) -> None:
    """Leave a host alone until `ready_at`."""
    db.execute(
        "UPDATE hosts SET ready_at = ?, failures = ?, down = ? WHERE name = ?",
        [ready_at, failed, down, host],
    )


def forgive_hosts(db: Connection) -> None:
    """Try the hosts that were down once more. Whoever restarts may have mended the fault."""
    db.execute("UPDATE hosts SET ready_at = 0, down = 0 WHERE down")


def finish(
    db: Connection, page: Page, outcome: str, due: float, validators: tuple[str, str] | None
) -> bool:
    """Record what became of a page, and when to ask again. False if it is no longer listed."""
    if page.outcome == "failed":
        failures.clear(db, "page", page.url)
    cursor = db.execute(
        """UPDATE pages SET outcome = :outcome, due = :due, etag = :etag, modified = :modified,
            failures = iif(:outcome = 'retrying', failures + 1, 0) WHERE id = :id""",
        dict(
            zip(("etag", "modified"), validators or (page.etag, page.modified), strict=True),
            outcome=outcome,
            due=due,
            id=page.id,
        ),
    )
    return cursor.rowcount > 0


def backlog(db: Connection, source: str, now: float) -> int:
    """How many of a source's pages could be fetched now."""
    row = db.execute(
        f"""SELECT count(*) FROM pages JOIN hosts ON name = host
        WHERE source = ? AND outcome = 'queued' AND ready_at <= ? AND {_WANTED}""",
        [source, now],
    ).fetchone()
    return int(row[0])


def outcomes(db: Connection, source: str) -> dict[str, int]:
    """How many of a source's pages had each outcome."""
    rows = db.execute(
        "SELECT outcome, count(*) FROM pages WHERE source = ? AND outcome != 'reserve' GROUP BY 1",
        [source],
    )
    return dict(map(tuple, rows))


def waiting_until(db: Connection, source: str) -> float:
    """When the first failing host of a source's next pages is tried again; 0 if one is well."""
    row = db.execute(
        """SELECT min(iif(failures, ready_at, 0)) FROM hosts WHERE name IN (SELECT host FROM pages
        WHERE source = ? AND outcome IN ('queued', 'retrying') LIMIT 1000)""",
        [source],
    ).fetchone()
    return float(row[0] or 0)
