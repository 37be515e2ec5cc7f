"""What became of each page, and storing that together with its document and links."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import trio

from storage import failures
from storage.database import Connection
from storage.web import fetched, pages, queries, quotas
from storage.web.pages import Page
from workers.web.crawl import copies
from workers.web.crawl.hosts import HostError
from workers.web.crawl.reading import Fetched, Reading
from workers.web.crawl.sites import Crawl

RETRY_SECONDS = (3, 120, 1800, 21_600)
PRIVATE = "private address"


@dataclass(slots=True)
class PageResult:
    """A page on its way to the database."""

    page: Page
    crawl: Crawl | None
    outcome: str
    detail: str = ""
    wait: float | None = None  # until it is tried again; None is the usual revisit
    validators: tuple[str, str] | None = None
    redirect: str | None = None
    slow_down: HostError | None = None
    fetched: Fetched | None = None
    reading: Reading = field(default_factory=Reading)
    stored: trio.Event = field(default_factory=trio.Event)
    error: Exception | None = None  # why it could not be stored

    def __str__(self) -> str:
        return self.page.url

    def fail(self, reason: str, asked: float | None = None) -> "PageResult":
        """Try again later, or give up until the next revisit."""
        self.outcome, self.detail, self.validators = "failed", reason, None
        if self.page.failures < len(RETRY_SECONDS):
            usual = RETRY_SECONDS[self.page.failures] * random.uniform(0.75, 1)
            self.outcome = "retrying"
            self.wait = usual if asked is None else max(asked, usual * (self.page.failures > 1))
        return self


def _save(db: Connection, result: PageResult, now: float, revisit: float) -> None:
    page, crawl, reading = result.page, result.crawl, result.reading
    due = now + (revisit if result.wait is None else result.wait)
    if reading.problem:
        result.outcome, result.detail = "unreadable", reading.problem
    elif reading.noindex:
        result.outcome, result.detail = "disallowed", "it is marked noindex"
        fetched.remove(db, page.source, page.url)
    if not pages.finish(db, page, result.outcome, due, result.validators):
        return
    if reading.document and not fetched.add(db, reading.document, page.source, reading.prints):
        result.outcome = "duplicate"
        pages.finish(db, page, result.outcome, due, result.validators)
    if result.redirect:
        pages.add_redirect(db, page, result.redirect)
        queries.rename_find(db, page.source, page.url, result.redirect)
    if crawl:
        links = reading.links
        if result.outcome == "duplicate":
            links = copies.worth_following(db, page.source, page.url, links)
            if page.outcome in ("queued", "retrying"):
                pages.give_back(db, page.source)
        depth = 1 if page.sitemap else page.depth + 1
        pages.add_links(db, page.source, links, depth, crawl.site.max_pages, sitemap=False)
        pages.add_links(db, page.source, reading.sitemaps, 0, pages.MAX_SITEMAPS, sitemap=True)
        if result.outcome == "failed" and not page.sitemap:
            failures.record(db, "page", page.url, result.detail, bad_input=True)


def save(db: Connection, results: Sequence[PageResult], now: float, revisit: float) -> None:
    """Store pages' documents, links and finished marks."""
    for result in results:
        _save(db, result, now, revisit)
    quotas.tick(db, now)
