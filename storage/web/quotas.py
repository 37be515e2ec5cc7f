"""Quotas and suspensions of network sources, and their status."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from storage.database import Connection
from storage.ingest import sources
from storage.web import pages, queries

DAY = 86_400
_KEPT_DAYS = 90
# Counts never run out by themselves, so they leave this part of a share to later queries.
_SEARCH_RESERVE = 0.1


def clock(db: Connection) -> float:
    """The latest time that anything was recorded at."""
    return float(db.execute("SELECT clock FROM web").fetchone()[0])


def tick(db: Connection, now: float) -> None:
    """Record that the clock has come this far."""
    db.execute("UPDATE web SET clock = max(clock, ?)", [now])


def working(db: Connection) -> frozenset[int]:
    """The predicates that may spend."""
    return frozenset(i for (i,) in db.execute(queries.WORKING))


@dataclass
class Health:
    """A row of `services`."""

    asked_at: float = 0
    failures: int = 0
    resumes_at: float = 0
    ordered: bool = False
    error: str = ""


def health(db: Connection, source: str) -> Health:
    """When a service was last asked, and whether it is suspended."""
    row = db.execute("SELECT * FROM services WHERE source = ?", [source]).fetchone()
    return Health(*row[1:]) if row else Health()


def set_health(db: Connection, source: str, state: Health) -> None:
    """Remember a service's state for `status` and the next start."""
    db.execute("REPLACE INTO services VALUES (?, ?, ?, ?, ?, ?)", [source, *vars(state).values()])


def spent(db: Connection, source: str, now: float) -> dict[int, int]:
    """The day's requests, by predicate."""
    rows = db.execute(
        "SELECT predicate_id, searches + counts FROM spending WHERE source = ? AND day = ?",
        [source, int(now // DAY)],
    )
    return dict(map(tuple, rows))


def refusal(
    db: Connection, source: str, quota: int, predicate: int, counts: int, now: float
) -> str | None:
    """Why one search request, or so many counts, may not be sent: "paused", "quota" or "share"."""
    active, by_predicate = working(db), spent(db, source, now)
    if predicate not in active:
        return "paused"
    if sum(by_predicate.values()) + max(counts, 1) > quota:
        return "quota"
    share = quota // len(active)
    allowed = max(share - int(_SEARCH_RESERVE * share), 1)
    return "share" if counts and by_predicate.get(predicate, 0) + counts > allowed else None


def spend(
    db: Connection, source: str, quota: int, predicate: int, counts: int, now: float
) -> str | None:
    """Record a request that is about to be sent, or return its `refusal`."""
    if reason := refusal(db, source, quota, predicate, counts, now):
        return reason
    if not spent(db, source, now):
        db.execute("DELETE FROM spending WHERE day < ?", [now // DAY - _KEPT_DAYS])
    db.execute(
        """INSERT INTO spending VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET searches = searches + excluded.searches, counts = counts + excluded.counts""",
        [source, int(now // DAY), predicate, not counts, counts],
    )
    db.execute(
        """INSERT INTO services (source, asked_at) VALUES (?, ?)
        ON CONFLICT DO UPDATE SET asked_at = excluded.asked_at""",
        [source, now],
    )
    tick(db, now)
    return None


class NetworkStatus(msgspec.Struct, frozen=True, kw_only=True):
    """What `status` says of a network source."""

    source: str
    kind: str
    state: str
    error: str | None
    suspended: bool
    resumes_at: str | None
    daily_quota: int | None
    spent: int | None
    left: int | None
    queries_queued: int
    pages_queued: int
    pages: dict[str, int]
    documents: int


def source_status(db: Connection) -> list[NetworkStatus]:
    """Each network source in use. A site has no quota, so its quota fields are None."""
    wall = time.time()
    now = max(wall, clock(db))
    full = db.execute("SELECT full FROM web").fetchone()[0]
    found = []
    for source in sources.active(db):
        if source.kind == "corpus":
            continue
        spec = json.loads(source.spec)
        quota, fetches = spec.get("daily_quota"), source.kind != "judge"
        searched = fetches and quota is not None
        used = sum(spent(db, source.name, now).values())
        service, outcomes = health(db, source.name), pages.outcomes(db, source.name)
        state = "disk cap reached" if full and fetches else "ok"
        resumes, error = None, service.error
        if quota is not None and used >= quota:
            state, resumes = "quota spent", (now // DAY + 1) * DAY
        elif service.resumes_at > now:
            state, resumes = "suspended", service.resumes_at
        elif source.kind == "site" and (waiting := pages.waiting_until(db, source.name)) > now:
            state, resumes, error = "suspended", waiting, "its host is down or asked for a wait"
        elif (
            state == "ok"
            and "max_pages" in spec
            and pages.at_limit(db, source.name, spec["max_pages"])
        ):
            state = "max_pages reached"
        stamp = datetime.fromtimestamp((resumes or now) - now + wall, UTC)
        documents = db.execute("SELECT count(*) FROM documents WHERE source = ?", [source.name])
        found.append(
            NetworkStatus(
                source=source.name,
                kind=source.kind,
                state=state,
                error=error or None,
                suspended=state == "suspended",
                resumes_at=stamp.strftime("%Y-%m-%dT%H:%M:%SZ") if resumes else None,
                daily_quota=quota,
                spent=None if quota is None else used,
                left=None if quota is None else max(quota - used, 0),
                queries_queued=queries.open_count(db, source.name) if searched else 0,
                pages_queued=outcomes.get("queued", 0) + outcomes.get("retrying", 0),
                pages=outcomes,
                documents=documents.fetchone()[0],
            )
        )
    return found
