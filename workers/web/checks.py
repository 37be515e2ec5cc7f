"""Trying each source once, for `doctor`. A check returns what it found, or raises what to fix."""

import re
import time
from pathlib import Path

from storage.errors import KnowItAllError
from workers.ingest.settings import Corpus
from workers.ingest.walk import describe_skipped, own_files, survey
from workers.settings import Settings, SourceSpec
from workers.web import connections
from workers.web.addresses import host_of, normalize
from workers.web.crawl.hosts import REDIRECTS, Fetcher, HostError, Hosts
from workers.web.crawl.sites import crawl_of
from workers.web.crawl.spec import Site
from workers.web.http import FetchError
from workers.web.judge.chat import JudgeBackend
from workers.web.judge.spec import JudgeSpec
from workers.web.services.backend import Service

_PHRASE = "such as"
_REACHABLE = re.compile(r"\S@\S+\.\w|https?://\S+\.\w")


async def check(source: SourceSpec, settings: Settings, database: Path) -> str:
    if isinstance(source, Corpus):
        found = survey(source.path, None, {}, own_files(database, settings))
        if found.problems:
            raise KnowItAllError(f"{found.problems[0].partition(';')[0]}; check path")
        readable = f"{len(found.versions):,} readable files"
        return "; ".join(filter(None, [readable, describe_skipped(found.skipped)]))
    if isinstance(source, JudgeSpec):
        return await _check_judge(source)
    if not _REACHABLE.search(settings.contact):
        raise KnowItAllError(
            "contact must be an e-mail address or a URL; add"
            ' contact = "you@example.org" at the top of the configuration'
        )
    if isinstance(source, Site):
        return await _check_site(source, settings)
    assert isinstance(source, Service)
    return await _check_service(source, settings.contact)


async def _check_service(service: Service, contact: str) -> str:
    async with connections.connect(service, contact) as backend:
        await backend.check()
        if not backend.count_batch:
            return f"{len((await backend.search(_PHRASE, None)).hits)} results for “{_PHRASE}”"
        (count,) = await backend.count([(_PHRASE,)])
    if count is None:
        raise KnowItAllError("it gave no exact count; check the service's health")
    return f"{count:,} hits for “{_PHRASE}”"


async def _check_judge(judge: JudgeSpec) -> str:
    async with connections.connect(judge) as backend:
        assert isinstance(backend, JudgeBackend)
        right = await backend.trial()
    tokens = backend.tokens_sent + backend.tokens_received
    return f"it answered {right} of {judge.batch} trial questions rightly, for {tokens:,} tokens"


async def _check_site(site: Site, settings: Settings) -> str:
    crawl = crawl_of(site)
    if not crawl.starts:
        raise KnowItAllError("none of its addresses is valid; check url")
    url = crawl.starts[0]
    async with Fetcher(Hosts(), settings.download, settings.contact) as fetcher:
        fetcher.trusted = crawl.trusted
        try:
            robots = await fetcher.fetch_robots(url, time.time())
            if not robots.allows(url):
                raise KnowItAllError(f"robots.txt forbids {url}; choose another url")
            if robots.delay > settings.download.timeout_seconds:
                return f"robots.txt allows one page in {robots.delay:g} seconds"
            reply = await fetcher.get(url, {}, 0, wanted=lambda response: False)
        except (HostError, FetchError) as error:
            raise KnowItAllError(f"{error}; check url") from error
    if reply.status in REDIRECTS:
        target = normalize(reply.headers.get("location", ""), url)
        if not target or host_of(target) not in crawl.hosts:
            raise KnowItAllError(f"it redirects off the site; set url to {target or 'another'}")
    elif reply.status != 200:
        raise KnowItAllError(f"{url} gives HTTP {reply.status}; check url")
    return f"{url} can be fetched"
