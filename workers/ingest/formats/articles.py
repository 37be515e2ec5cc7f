"""Articles in XML: PubMed's titles and abstracts, and full texts in JATS, as PMC has them."""

import re
from collections.abc import Iterator
from html import escape
from html.entities import html5
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from storage.ingest.documents import Document
from workers.ingest.formats.citations import article
from workers.ingest.formats.fields import gathered, kept
from workers.ingest.streams import Input

_ROOTS = ("PubmedArticleSet", "article", "pmc-articleset")
_AS_HTML = {name: name for name in "p sup table thead tbody tr td th".split()}
_AS_HTML |= dict.fromkeys("title article-title ArticleTitle AbstractText term def".split(), "p")
_AS_HTML |= {"list": "ul", "list-item": "li", "break": "br"}
_AS_HTML |= dict.fromkeys("sec caption fig table-wrap boxed-text disp-quote".split(), "div")
_LEFT_OUT = frozenset("label object-id fn ref-list disp-formula tex-math alt-text".split())
_MARK = "\ue000"  # stands for a reference's number until the brackets around it are known
_MARKS = rf"{_MARK}(?>(?:[\s,;–−-]{{0,4}}{_MARK})*)"
_CITATION = re.compile(rf" ?(?:\[{_MARKS}\]|\({_MARKS}\)|<sup>{_MARKS}</sup>|{_MARKS})")
_TEXT = ("front//title-group/article-title", "front//abstract", "body", "floats-group")
# Where PubMed and JATS have the fields that all formats of citations share.
_USUAL = {
    "doi": (
        "PubmedData/ArticleIdList/*[@IdType='doi']",
        ".//ELocationID[@EIdType='doi']",
        ".//article-id[@pub-id-type='doi']",
    ),
    "year": (".//PubDate/Year", ".//PubDate/MedlineDate", ".//pub-date/year"),
    "journal": (".//Journal/Title", ".//journal-title"),
}
_AUTHORS = (
    (".//AuthorList/Author", "LastName", "ForeName"),
    (".//contrib[@contrib-type='author']/name", "surname", "given-names"),
)


def read_xml(source: Input) -> Iterator[Document]:
    parser = ElementTree.XMLParser()
    parser.entity.update({name.rstrip(";"): text for name, text in html5.items()})  # as in the DTD
    events = ElementTree.iterparse(source.stream, ("start", "end"), parser)
    _, root = next(events)
    if _name(root) not in _ROOTS:
        raise ValueError(f"only PubMed's XML and JATS are read, and this is a <{root.tag[:80]}>")
    number = 0
    for event, element in events:
        if event == "start":
            element.tag = _name(element)
        elif element.tag in ("PubmedArticle", "PubmedBookArticle"):
            paths = (".//ArticleTitle", ".//AbstractText")  # The latter is in OtherAbstract too.
            title, abstract = ("\n".join(map(_line, element.iterfind(path))) for path in paths)
            pmid, fields = element.findtext(".//PMID", ""), _fields(source, element)
            yield from article(source.name, pmid, title, abstract, "", fields)
            root.clear()
        elif _name(element) == "article":
            number += 1
            name = source.name + f"#{number}" * (element is not root)
            yield _full_text(element, name, _fields(source, element.find("front")))
            root.clear()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _line(element: Element) -> str:
    """An element's text, with raised parts still marked for the cleaning."""
    for raised in element.iterfind(".//sup"):
        raised.text, raised.tail = f"<sup>{raised.text or ''}", f"</sup>{raised.tail or ''}"
    return " ".join("".join(element.itertext()).split())


def _fields(source: Input, element: Element | None) -> dict[str, str]:
    """The wanted fields: usual ones, or the texts of the elements of that name."""
    if element is None or not source.keep_fields:
        return {}
    record = gathered((one.tag, " ".join(one.itertext())) for one in element.iter())
    for name, paths in _USUAL.items():
        found = next(filter(None, map(element.findtext, paths)), "")
        record[name] = [found[:4] if name == "year" else found]
    record["authors"] = [
        ", ".join(filter(None, map(author.findtext, parts)))
        for path, *parts in _AUTHORS
        for author in element.iterfind(path)
    ]
    return {name: " ".join(value.split()) for name, value in kept(source, record).items()}


def _full_text(element: Element, name: str, fields: dict[str, str]) -> Document:
    from workers.ingest.formats.html import read_markup

    markup = "".join(
        f"<div>{_markup(part)}</div>" for path in _TEXT for part in element.iterfind(path)
    )
    page = read_markup(_CITATION.sub("", markup).encode(), whole=True)
    titled = element.find(_TEXT[0]) is not None
    doi = element.findtext("front//article-id[@pub-id-type='doi']", "").strip()
    title = page.text.partition("\n")[0] * titled
    url = doi and f"https://doi.org/{doi}"
    return Document(name, page.text, title, url, lists=page.lists, fields=fields)


def _markup(element: Element) -> str:
    if element.tag in _LEFT_OUT:
        return ""
    if element.tag == "xref":
        kind, label = element.get("ref-type"), "".join(element.itertext())
        if kind in ("fn", "table-fn") or (kind == "bibr" and not any(map(str.isalpha, label))):
            return _MARK
    inner = escape(element.text or "") + "".join(_markup(e) + escape(e.tail or "") for e in element)
    if not (tag := _AS_HTML.get(element.tag)):
        return inner
    spans = "".join(
        f' {k}="{escape(v)}"' for k, v in element.items() if k in ("colspan", "rowspan")
    )
    return f"<{tag}{spans}>{inner}</{tag}>"
