"""Documents from a file or a download, whatever its format.

Some formats' libraries are slow to load, so their modules import them on first use.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from storage.ingest.documents import Document
from workers.ingest.cleaning import clean
from workers.ingest.formats import (
    articles,
    bibtex,
    citations,
    epub,
    excel,
    mail,
    pdf,
    prose,
    records,
    warc,
    word,
)
from workers.ingest.streams import DECOMPRESSORS, MAX_DOCUMENT_BYTES, Input, Problem, open_stream

NO_TEXT = "there is no text in it"
MAX_PROBLEMS = 100  # Bad lines of one file that are named; the rest are counted.


class Format(NamedTuple):
    """A reader, the endings of its files, and the media types under which it is downloaded."""

    read: Callable[[Input], Iterator[Document | Problem]]
    suffixes: str
    media_types: str = ""
    verbatim: bool = False  # Its text is the user's own, and no character may move.


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMATS = (
    Format(prose.read_text, ".txt .text", "text/plain", verbatim=True),
    Format(prose.read_markdown, ".md .markdown", "text/markdown"),
    Format(prose.read_page, ".html .htm .xhtml", "text/html application/xhtml+xml"),
    Format(records.read_json, ".jsonl .ndjson .json", verbatim=True),
    Format(records.read_table, ".csv .tsv", verbatim=True),
    Format(excel.read_workbook, ".xlsx", verbatim=True),
    Format(citations.read_tagged, ".ris .nbib .medline"),
    Format(bibtex.read_bibliography, ".bib"),
    Format(articles.read_xml, ".xml .nxml"),
    Format(epub.read_book, ".epub"),
    Format(mail.read_message, ".eml"),
    Format(mail.read_mailbox, ".mbox"),
    Format(lambda source: warc.read_warc(source, is_document, read_bytes), ".warc .wet"),
    Format(word.read_word, ".docx", _WORD),
    Format(pdf.read_pdf, ".pdf", "application/pdf"),
)
SUFFIXES = {suffix: one for one in FORMATS for suffix in one.suffixes.split()}
_MEDIA_TYPES = {
    name: one.suffixes.split()[0] for one in FORMATS for name in one.media_types.split()
}


def _suffix(path: Path) -> str:
    return (Path(path.stem) if path.suffix.lower() in DECOMPRESSORS else path).suffix.lower()


def supported(path: Path) -> bool:
    """Whether the name is that of a readable format, and not one of Word's lock files."""
    return _suffix(path) in SUFFIXES and not path.name.startswith("~$")


def read_file(
    path: Path, text_field: str = "text", id_field: str = "id", keep_fields: tuple[str, ...] = ()
) -> Iterator[Document | Problem]:
    """Stream a file's documents. Only a failure to open it raises (OSError)."""
    if not supported(path):
        yield Problem(None, f"this kind of file is not read; these are: {' '.join(SUFFIXES)}")
        return
    with open_stream(path) as stream:
        source = Input(stream, str(path), text_field, id_field, keep_fields=keep_fields)
        yield from _read(_suffix(path), source)


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_document(content_type: str) -> bool:
    """Whether a Content-Type header names a format that `read_bytes` reads."""
    return _media_type(content_type) in _MEDIA_TYPES


def read_bytes(body: bytes, content_type: str, url: str) -> Iterator[Document | Problem]:
    """The document in a download, named by its URL."""
    media = _media_type(content_type)
    suffix = _MEDIA_TYPES.get(media)
    if media in ("", "application/octet-stream"):
        named = PurePosixPath(urlsplit(url).path).suffix.lower()
        suffix = named if named in _MEDIA_TYPES.values() else None if media else ".html"
    if suffix is None:
        yield Problem(None, f"content of type {media[:80]} is not read")
        return
    if suffix in (".txt", ".md"):
        from w3lib.encoding import html_to_unicode

        body = html_to_unicode(content_type, body[:MAX_DOCUMENT_BYTES])[1].encode()
    stream = io.BufferedReader(io.BytesIO(body))
    for item in _read(suffix, Input(stream, url, content_type=content_type)):
        yield replace(item, url=url) if isinstance(item, Document) else item


def _read(suffix: str, source: Input) -> Iterator[Document | Problem]:
    documents = problems = 0
    try:
        for item in SUFFIXES[suffix].read(source):
            if isinstance(item, Problem):
                problems += 1
                if problems <= MAX_PROBLEMS:
                    yield item
            elif item.text and not item.text.isspace():
                documents += 1
                yield clean(item, verbatim=SUFFIXES[suffix].verbatim)
    except ValueError as error:
        yield Problem(None, str(error))
    except Exception as error:  # Parsers and decompressors raise all kinds on damaged input.
        yield Problem(None, f"not a readable {suffix} file: {error}")
    else:
        if not documents and not problems:
            yield Problem(None, NO_TEXT)
    if problems > MAX_PROBLEMS:
        yield Problem(None, f"{problems - MAX_PROBLEMS:,} more lines could not be read")
