"""One walk over parsed HTML: its lines of text, and the elements that cover them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from workers.corpus.wrapping import unwrap

_INLINE, _SKIP, _LINK, _LINE, _BOX, _FURNITURE, _ITEM, _ROW, _CELL, _PRE = range(10)
_KINDS = {
    tag: kind
    for kind, tags in {
        _SKIP: "-comment script style noscript template svg math iframe object video audio canvas"
        " button select textarea label input img nav dialog rt title",
        _LINK: "a",
        _LINE: "p br hr h1 h2 h3 h4 h5 h6 ul ol dl dd blockquote caption summary address legend"
        " table figure",
        _BOX: "body div section article main center form details fieldset",
        _FURNITURE: "aside footer header menu figcaption",
        _ITEM: "li dt",
        _ROW: "tr",
        _CELL: "td th",
        _PRE: "pre",
    }.items()
    for tag in tags.split()
}
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CERTAIN = frozenset(
    "comments comment disqus cookie cookies consent navigation contentinfo".split()
)
_LIKELY = frozenset(
    "nav navbar navbox menu breadcrumb breadcrumbs sidebar footer masthead banner toolbar toc"
    " share sharing social related recommended trending popular promo ad ads advert advertisement"
    " sponsored newsletter subscribe subscription signup login modal popup byline author bio meta"
    " tags caption credit pagination pager complementary editsection".split()
)
_UNSEEN = frozenset("sr-only screen-reader-text visually-hidden mw-editsection reference".split())


@dataclass
class Outline:
    """Ranges and list members are indexes into `lines`."""

    lines: list[str] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)  # characters of each line inside links
    boxes: list[tuple[int, int]] = field(default_factory=list)
    furniture: list[tuple[int, int, bool]] = field(default_factory=list)  # with "is certain"
    lists: defaultdict[tuple[int, int], list[int]] = field(
        default_factory=lambda: defaultdict(list)
    )
    cells: set[int] = field(default_factory=set)


@lru_cache(maxsize=4096)
def _suspicion(names: str) -> int:
    """0 for content, 1 or 2 if classes, id and role likely or certainly mean furniture."""
    words = {word.lower() for word in _NAME_WORD.findall(names)}
    return 2 if words & _CERTAIN else int(bool(words & _LIKELY))


def outline(body: LexborNode) -> Outline:
    """Walks with its own stack, since pages nest deeper than Python recurses."""
    found = Outline()
    lines = found.lines
    pieces: list[str] = []
    linked = links_open = column = 0
    stack: list[tuple[LexborNode, int, int, int, int]] = []

    def end_line() -> None:
        nonlocal linked
        if line := " ".join("".join(pieces).split()):
            lines.append(line)
            found.linked.append(min(linked, len(line)))
        pieces.clear()
        linked = 0

    node: LexborNode | None = body
    while True:
        if node is None:
            node, kind, start, suspicion, outer_column = stack.pop()
            if kind == _LINK:
                links_open -= 1
            elif kind:
                if pieces:
                    end_line()
                if len(lines) > start:
                    _note(found, node, kind, start, suspicion, outer_column)
                if kind == _CELL:
                    column = outer_column + _width(node)
            if not stack:
                return found
        elif (tag := node.tag) == "-text":
            text = node.text_content or ""
            if pieces or not text.isspace():
                pieces.append(text)
                if links_open:
                    linked += len(text)
        elif (kind := _KINDS.get(tag or "", _INLINE)) != _SKIP:
            attributes = node.attributes
            suspicion = int(kind == _FURNITURE)
            if attributes and stack:
                if _is_hidden(attributes):
                    node = node.next
                    continue
                if kind > _LINK:
                    get = attributes.get
                    names = f"{get('class')} {get('id')} {get('role')}"
                    suspicion = _suspicion(names[:300]) or suspicion
            if kind == _LINK:
                if "href" in attributes:
                    links_open += 1
                else:
                    kind = _INLINE
            elif kind and pieces:
                end_line()
            if kind == _ROW:
                column = 0
            stack.append((node, kind, len(lines), suspicion, column))
            if kind == _PRE:
                for line in unwrap(node.text()).split("\n"):
                    pieces.append(line)
                    end_line()
                node = None
            else:
                node = node.first_child
            continue
        node = node.next


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style, classes = attributes.get("style"), attributes.get("class")
    if style and "display:none" in style.replace(" ", ""):
        return True
    return "hidden" in attributes or bool(classes and not _UNSEEN.isdisjoint(classes.split()))


def _width(cell: LexborNode) -> int:
    span = cell.attrs.sget("colspan")
    return int(span) if span.isdecimal() and len(span) < 4 else 1


def _note(
    found: Outline, node: LexborNode, kind: int, start: int, suspicion: int, column: int
) -> None:
    """Record an element that has just closed, and that covers the lines from `start` on."""
    end = len(found.lines)
    if suspicion:
        found.furniture.append((start, end, suspicion == 2))
    if kind == _BOX or (kind == _CELL and end - start > 2):
        found.boxes.append((start, end))
    elif kind == _ITEM and (parent := node.parent):
        found.lists[parent.mem_id, -1].append(start)
    elif kind == _CELL and (row := node.parent) and (group := row.parent):
        found.cells.add(start)
        if node.tag == "td" or (row.prev is not None and row.css_first("td")):
            found.lists[group.mem_id, column].append(start)
