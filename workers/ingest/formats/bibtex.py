"""Titles and abstracts from BibTeX and BibLaTeX files."""

import logging
import re
from collections.abc import Iterator

from storage.ingest.documents import Document
from workers.ingest.formats.fields import kept
from workers.ingest.streams import MAX_BINARY_BYTES, Input, Problem

# Exporters often leave these bare in an abstract, where LaTeX would take them for syntax.
_BARE = re.compile(r"(?<!\\)[%&#]")
_LATEX = re.compile(r"[\\{~]|--|``")
_LITERAL = ("doi", "file", "url")  # fields that are not LaTeX


def read_bibliography(source: Input) -> Iterator[Document | Problem]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    for library in ("bibtexparser", "pylatexenc"):  # What matters is reported as a problem.
        logging.getLogger(library).setLevel(logging.CRITICAL)
    convert = LatexNodes2Text().latex_to_text

    def plain(value: str) -> str:
        text = convert(_BARE.sub(r"\\\g<0>", value)) if _LATEX.search(value) else value
        return " ".join(text.split())

    lines, size = [], 0
    for line in source.lines():
        lines.append(line)
        if (size := size + len(line)) > MAX_BINARY_BYTES:
            raise ValueError(f"the file is larger than {MAX_BINARY_BYTES >> 20} MB; split it")
    for block in parse_string("".join(lines)).blocks:
        number = (block.start_line or 0) + 1
        # An entry whose key or field is repeated is still whole.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if entry is None:
            yield Problem(number, "the entry is not valid BibTeX; check its braces and commas")
        elif isinstance(entry, Entry):
            fields = {field.key.lower(): str(field.value) for field in entry.fields}
            if entry is not block:  # Its values still have their braces or quotes.
                fields = {key: re.sub(r'(?s)^[{"](.*)[}"]$', r"\1", v) for key, v in fields.items()}
            title, abstract = (plain(fields.get(key, "")) for key in ("title", "abstract"))
            doi = fields.get("doi", "").replace("\\", "")
            link = doi if not doi or doi.startswith("http") else f"https://doi.org/{doi}"
            name = entry.key or f"{source.name}:{number}"
            usual = {"doi": doi, "authors": fields.get("author", "").split(" and ")}
            usual["year"] = fields.get("year") or fields.get("date", "")[:4]
            usual["journal"] = fields.get("journal") or fields.get("journaltitle", "")
            wanted = {
                key: value if key.lower() in _LITERAL else plain(value)
                for key, value in kept(source, fields | usual).items()
            }
            text = f"{title}\n{abstract}".strip()
            yield Document(name, text, title, fields.get("url") or link, fields=wanted)
