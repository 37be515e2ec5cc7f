"""The main text of an HTML page, with its title, links and lists.

One walk cuts the page into lines and notes which lines each element covers. Elements named as
furniture go; the main text is the element whose remaining lines hold the most prose and the
fewest links.
"""

import re
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, html_to_unicode

from workers.ingest.formats.outline import Outline, outline

Spans = tuple[tuple[int, int], ...]

MAX_DEPTH = 4_000  # Parsing takes time that grows with the square of the depth.
MAX_ATTRIBUTES = 5_000  # And with the square of the attributes in one tag.
MIN_LIST_ITEMS = 3
_LABEL = 25  # A line's first characters earn nothing, since labels and buttons have as many.
_ARTICLE = 200  # A page where no element scores this much is short, and is kept whole.
_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*+)")
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z]\w*+(?>\s++[^\s>=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?){%d}""" % MAX_ATTRIBUTES
)
_REFRESH = re.compile(r"""^[\d.\s]*+[;,]\s*+(?:url\s*+=\s*+)?['"]?([^'"]+)""", re.IGNORECASE)
_NEVER_NESTED = frozenset(
    b"area base br col dd dt embed hr img input li link meta option p param path source td th tr"
    b" track use wbr".split()
)
# The share of a page's prose that an element may hold and still be furniture, by how sure that is.
_SURE_FURNITURE_SHARE, _LIKELY_FURNITURE_SHARE = 0.95, 0.5
# What counts against an element: each of the first characters of a line of furniture, and a line
# with no prose. Both are small, so that neither splits an article.
_FURNITURE_COST, _FURNITURE_CHARACTERS, _LABEL_COST = 0.2, 100, 5
_LINK_LINE_SHARE = 0.9  # A line with so much of it linked is navigation.
_NAME_CHARACTERS = 45  # A list whose items are shorter on average is one of names.


@dataclass(frozen=True)
class MainText:
    """`lists` holds each list and table column as the spans of its items in `text`."""

    title: str
    text: str
    lists: tuple[Spans, ...]
    _tree: LexborHTMLParser = field(repr=False, compare=False)

    @property
    def links(self) -> tuple[str, ...]:
        """Where its links, frames and refresh lead: relative, unless the page has a <base>."""
        base = self._tree.css_first("base[href]")
        prefix = _href(base) if base else ""
        found = [_href(node) for node in self._tree.css("a[href]:not([rel~=nofollow i])")]
        found += [node.attrs.sget("src").strip() for node in self._tree.css("frame, iframe")]
        for node in self._tree.css("meta[http-equiv=refresh i]"):
            found += _REFRESH.findall(node.attrs.sget("content"))
        links = []
        for href in filter(None, found):
            try:
                links.append(urljoin(prefix, href) if prefix else href)
            except ValueError:
                continue
        return tuple(links)

    def meta(self, *names: str) -> list[str]:
        """The contents of its <meta> elements that have one of these lower-case names."""
        found = (node.attrs for node in self._tree.css("meta[name]"))
        return [one.sget("content") for one in found if one.sget("name").lower() in names]


def read_html(body: bytes, content_type: str = "") -> MainText:
    """Raises ValueError for a page past MAX_DEPTH or MAX_ATTRIBUTES."""
    if html_encoding(content_type, body) != "utf-8":  # The parser takes UTF-8 as it is.
        body = html_to_unicode(content_type, body)[1].encode()
    return read_markup(body.removeprefix(BOM_UTF8), whole=False)


def read_markup(markup: bytes, *, whole: bool) -> MainText:
    """Read HTML in UTF-8. `whole` keeps all of it, for formats that have no navigation."""
    _check_attributes(markup)
    _check_depth(markup)
    tree = LexborHTMLParser(markup, scripting=True)
    found = outline(tree.body, hasty=not whole) if tree.body else Outline()
    if tree.body and sum(map(len, found.lines)) < _ARTICLE:
        found = outline(tree.body, hasty=False)
    kept = range(len(found.lines)) if whole else _main_lines(found)
    spans, position = {}, 0
    for i in kept:
        spans[i] = (position, position + len(found.lines[i]))
        position = spans[i][1] + 1
    lists = (tuple(spans[i] for i in items if i in spans) for items in found.lists.values())
    heading = tree.css_first("title, h1")
    return MainText(
        " ".join(heading.text().split()) if heading else "",
        "\n".join([found.lines[i] for i in kept]),
        tuple(items for items in lists if len(items) > 1),
        tree,
    )


def _href(node: LexborNode) -> str:
    return node.attrs.sget("href").strip()


def _check_attributes(markup: bytes) -> None:
    """So long a tag is the last one that opens in its stretch of the page."""
    for start in range(0, len(markup), MAX_ATTRIBUTES):
        last = markup.rfind(b"<", start, start + MAX_ATTRIBUTES)
        if last >= 0 and _CROWDED_TAG.match(markup, last):
            raise ValueError(f"a tag in the page has over {MAX_ATTRIBUTES:,} attributes")


def _check_depth(markup: bytes) -> None:
    if markup.count(b"<") < 5 * MAX_DEPTH:
        return
    unclosed: Counter[bytes] = Counter()
    depth = 0
    for closing, name in _TAG.findall(markup.lower()):
        if name not in _NEVER_NESTED and (not closing or unclosed[name]):
            step = -1 if closing else 1
            unclosed[name] += step
            depth += step
            if depth > MAX_DEPTH:
                raise ValueError(f"the page nests its elements more than {MAX_DEPTH:,} deep")


def _main_lines(found: Outline) -> list[int]:
    lines, count = found.lines, len(found.lines)
    listed = _content_items(found)
    # Prose counts for an element; links count against it, and short labels a little.
    prose = [
        max(len(line) - 2 * linked - _LABEL, 0)
        for line, linked in zip(lines, found.linked, strict=True)
    ]
    before = [0, *accumulate(prose)]
    covered = [0] * (count + 1)
    for start, end, certain in found.furniture:
        # Sites also give such names to the wrapper of the whole page ("has-sidebar").
        share = _SURE_FURNITURE_SHARE if certain else _LIKELY_FURNITURE_SHARE
        if before[end] - before[start] <= share * before[-1] and end - start < count:
            covered[start] += 1
            covered[end] -= 1
    dropped = list(accumulate(covered))
    scores = [0.0]
    for i, line in enumerate(lines):
        if dropped[i]:
            score = -_FURNITURE_COST * min(len(line), _FURNITURE_CHARACTERS)
        elif i in listed:
            score = len(line)
        else:
            score = prose[i] or -found.linked[i] - _LABEL_COST
        scores.append(scores[-1] + score)
    start, end = max(
        found.boxes,
        key=lambda box: (scores[box[1]] - scores[box[0]], box[1] - box[0]),
        default=(0, count),
    )
    if scores[end] - scores[start] < _ARTICLE or not (any(dropped) or any(found.linked)):
        start, end = 0, count
    kept = [i for i in range(start, end) if not dropped[i]]
    return [
        i for i in kept if i in listed or found.linked[i] < _LINK_LINE_SHARE * len(lines[i])
    ] or kept


def _content_items(found: Outline) -> set[int]:
    """The lines in lists that are content: unlinked ones, and names that the text introduces."""
    items: set[int] = set()
    for members in found.lists.values():
        size = sum(len(found.lines[i]) for i in members)
        if len(members) < MIN_LIST_ITEMS:
            continue
        lead = members[0] - 1
        introduced = lead >= 0 and found.linked[lead] < len(found.lines[lead]) / 2
        names = size < _NAME_CHARACTERS * len(members)
        if sum(found.linked[i] for i in members) < size / 2 or (
            names and (introduced or members[0] in found.cells)
        ):
            items.update(members)
    return items
