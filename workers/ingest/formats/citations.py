"""Titles and abstracts from reference managers (RIS) and PubMed (MEDLINE format)."""

import re
from collections.abc import Iterator
from typing import Any

import rispy

from storage.ingest.documents import Document
from workers.ingest.formats.fields import gathered, kept
from workers.ingest.streams import MAX_DOCUMENT_BYTES, Input

_TAGS = {"TY": "type", "PMID": "pmid", "ID": "id", "DO": "doi", "UR": "url", "UK": "unknown"}
_TAGS |= {"TI": "title", "T1": "primary", "BTI": "book"}
_TAGS |= {"AB": "abstract", "N2": "summary", "OAB": "other"}
_LOOSE_TAG = re.compile(
    r"^([A-Z][A-Z0-9])[ \xa0]{1,2}[-–](?:[ \xa0]|$)"
)  # as copied from a web page


class _MedlineParser(rispy.RisParser):  # type: ignore[misc]
    """MEDLINE is RIS with tags of up to four letters."""

    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line[:1].isupper() and line[4:5] == "-":
            return line[:4].rstrip(), line[5:].strip()
        return None, line.strip()


def read_tagged(source: Input) -> Iterator[Document]:
    options = {"mapping": _TAGS, "list_tags": list(_TAGS), "skip_unknown_tags": True}
    ris, medline = rispy.RisParser(**options), _MedlineParser(**options)
    for number, lines in _entries(source):
        parser = medline if lines[0].startswith("PMID") else ris
        entry: dict[str, Any] = parser.parse_lines(iter([*lines, "ER  - "]))[0]
        fields = {k: v if isinstance(v, str) else " ".join(v).strip() for k, v in entry.items()}
        doi = fields.get("doi", "")
        link = doi if not doi or doi.startswith("http") else f"https://doi.org/{doi}"
        yield from article(
            fields.get("id") or doi or f"{source.name}:{number}",
            fields.get("pmid", ""),
            fields.get("title") or fields.get("primary") or fields.get("book", ""),
            "\n".join(
                filter(None, [fields.get("abstract") or fields.get("summary"), fields.get("other")])
            ),
            fields.get("url", "").partition(" ")[0] or link,
            kept(source, _by_tag(parser, lines)) if source.keep_fields else {},
        )


def _by_tag(parser: rispy.RisParser, lines: list[str]) -> dict[str, Any]:
    """An entry's values under their own tags, and under the names that all such formats share."""
    pairs: list[tuple[str, str]] = []
    for tag, value in map(parser.parse_line, lines):
        if tag is None:  # The line goes on with the last value.
            tag, before = pairs.pop()
            value = f"{before} {value}"
        pairs.append((tag, value.strip()))
    record = gathered(pairs)

    def first(tags: str) -> list[str]:
        return next((record[tag] for tag in tags.split() if tag in record), [""])

    marked = (one for one in first("aid") + first("lid") if one.endswith(" [doi]"))
    return record | {
        "doi": first("do")[0] or next(marked, "").removesuffix(" [doi]"),
        "year": first("py y1 dp da")[0][:4],
        "journal": first("jt jf t2 jo ja")[0],
        "authors": first("fau au a1"),
    }


def _entries(source: Input) -> Iterator[tuple[int, list[str]]]:
    """Each entry's lines, since rispy would hold the whole file and drop an unclosed entry."""
    start, size = 0, 0
    lines: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        line = line.lstrip("\ufeff")  # Exports joined end to end have one each.
        line = _LOOSE_TAG.sub(r"\1  - ", line)
        if line.startswith(("TY  -", "PMID-")):
            if lines:
                yield start, lines
            start, size, lines = number, 0, []
        if start:
            lines.append(line)
            size += len(line)
            if size > MAX_DOCUMENT_BYTES:
                raise ValueError(f"the entry at line {start} is over {MAX_DOCUMENT_BYTES >> 20} MB")
    if not lines:
        raise ValueError("no line begins with 'TY  -' (RIS) or 'PMID-' (PubMed format)")
    yield start, lines


def article(
    name: str, pmid: str, title: str, abstract: str, url: str, fields: dict[str, str]
) -> Iterator[Document]:
    """A title and an abstract as a document, unless both are empty."""
    if pmid:
        name, url = pmid, f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    if text := f"{title}\n{abstract}".strip():
        yield Document(name, text, title, url, fields=fields)
