"""From a reply's bytes to a document and links. Runs in worker processes."""

import html
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from storage.ingest.documents import Document, Packed, pack
from workers.ingest.cleaning import clean
from workers.ingest.formats.html import read_html
from workers.ingest.readers import NO_TEXT, read_bytes
from workers.web.addresses import host_of, normalize
from workers.web.crawl.copies import fingerprints
from workers.web.http import PRODUCT

MAX_LINKS = 50_000  # of one page, which is also the most that a sitemap may list
_HTML = ("text/html", "application/xhtml+xml")
_NOT_TEXT = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|ico|css|js|woff2?|ttf|mp[34]|avi|mov|webm|zip|gz|xz|exe|dmg|iso)$",
    re.IGNORECASE,
)
_SETTING = re.compile(r"(?:max-[a-z-]{1,20}|unavailable_after) ?:[^,]*")  # names no crawler
_ROOT = re.compile(r"<(\w{1,20}:)?(urlset|sitemapindex|rss|feed)\b")
_CONTENT = r"\s*+(?:<!\[CDATA\[([^\]<]*+)|([^<]*+))"
_ATOM_LINK = re.compile(r"<(?:\w{1,20}:)?link\s[^<>]*+")
_OTHER_RELATION = re.compile(r"""\srel=["'](?!alternate)""")
_HREF = re.compile(r"""\shref=["']([^"']*+)""")


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str
    content_type: str
    body: bytes
    sitemap: bool = False
    follow: frozenset[str] = frozenset()  # the hosts whose links are wanted
    robots: Sequence[str] = ()  # its X-Robots-Tag headers


@dataclass(frozen=True, slots=True)
class Reading:
    document: Packed | None = None
    prints: Collection[int] = ()
    links: Sequence[str] = ()
    sitemaps: Sequence[str] = ()
    problem: str = ""
    noindex: bool = False  # The page asks not to be kept.


def within(links: Iterable[str], base: str, hosts: frozenset[str]) -> list[str]:
    """The distinct addresses that links lead to on these hosts."""
    urls = (normalize(link, base) for link in list(dict.fromkeys(links))[:MAX_LINKS])
    return list(dict.fromkeys(url for url in urls if url and host_of(url) in hosts))


def _pages(links: Iterable[str], fetched: Fetched) -> list[str]:
    return [
        url for url in within(links, fetched.url, fetched.follow) if not _NOT_TEXT.search(url[-6:])
    ]


def _read_sitemap(fetched: Fetched) -> Reading:
    """No XML parser, so no entity can expand. It may also be a feed, or a list of addresses."""
    text = fetched.body.decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("<"):
        return Reading(links=_pages((u for u in text.split() if u.startswith("http")), fetched))
    root = _ROOT.search(text[:4000])
    prefix, kind = (root[1] or "", root[2]) if root else ("", "urlset")
    if kind == "feed":
        tags = (tag for tag in _ATOM_LINK.findall(text) if not _OTHER_RELATION.search(tag))
        links = [html.unescape(found[1]) for tag in tags if (found := _HREF.search(tag))]
    else:  # With another prefix than the root's, a <loc> is that of a picture or a video.
        places = re.findall(f"<{prefix}{'link' if kind == 'rss' else 'loc'}>{_CONTENT}", text)
        links = [raw.strip() or html.unescape(plain.strip()) for raw, plain in places]
    if kind == "sitemapindex":
        return Reading(sitemaps=within(links, fetched.url, fetched.follow | {host_of(fetched.url)}))
    return Reading(links=_pages(links, fetched))


def _forbidden(values: Iterable[str]) -> set[str]:
    """The directives in robots tags that are for every crawler, or for this one."""
    found: set[str] = set()
    for value in values:
        ours = True
        for word, colon in re.findall(r"([\w-]++)[ \t]*+(:?)", _SETTING.sub("", value.lower())):
            if colon:
                ours = word == PRODUCT
            elif ours:
                found |= {"noindex", "nofollow"} if word == "none" else {word}
    return found


def read(fetched: Fetched) -> Reading:
    """What one reply holds. A page that cannot be read is a `problem`, not an error."""
    if fetched.sitemap:
        return _read_sitemap(fetched)
    links: list[str] = []
    forbidden = _forbidden(fetched.robots)
    unlabelled = not fetched.content_type and fetched.body.lstrip().startswith(b"<")
    if unlabelled or fetched.content_type.lower().startswith(_HTML):
        try:
            page = read_html(fetched.body, fetched.content_type)
        except ValueError as error:
            return Reading(problem=str(error))
        forbidden |= _forbidden(page.meta("robots", PRODUCT))
        if fetched.follow and "nofollow" not in forbidden:
            links = _pages(page.links, fetched)
        document = clean(
            Document(fetched.url, page.text, page.title, fetched.url, lists=page.lists)
        )
    else:
        first = next(read_bytes(fetched.body, fetched.content_type, fetched.url))
        if not isinstance(first, Document):
            return Reading(problem=first.message)
        document = first
    if "noindex" in forbidden:
        return Reading(links=links, noindex=True)
    if not document.text.strip():
        return Reading(links=links, problem=NO_TEXT)
    return Reading(pack(document), fingerprints(document), links)


def read_all(batch: Sequence[Fetched]) -> list[Reading]:
    return [read(fetched) for fetched in batch]
