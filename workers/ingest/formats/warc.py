"""Web archives: the pages of a WARC file, and the extracted text of a WET file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from storage.ingest.documents import Document
from workers.ingest.formats.fields import gathered, kept
from workers.ingest.streams import MAX_DOCUMENT_BYTES, Input, Problem

_HEADER_BYTES = 1 << 16
Readable = Callable[[str], bool]  # by Content-Type
Read = Callable[[bytes, str, str], Iterator[Document | Problem]]  # a body, its type and its URL


def read_warc(source: Input, readable: Readable, read: Read) -> Iterator[Document | Problem]:
    """An archive holds downloads in other formats, so it is given the way to read those."""
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    content = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
    for record in ArchiveIterator(source.stream, content, parse_http=False, stream_detect=False):
        url = (record.headers.get("WARC-Target-URI") or source.name).strip("<>")
        fields = kept(source, gathered(record.headers.items())) if source.keep_fields else {}
        try:
            for item in _content(record, url, readable, read):
                if isinstance(item, Document):
                    yield replace(item, fields=fields)
                else:
                    yield Problem(None, f"{url}: {item.message}")
        except (OSError, ValueError) as error:
            yield Problem(None, f"{url}: {error}")


def _content(record: Any, url: str, readable: Readable, read: Read) -> Iterator[Document | Problem]:
    """Nothing for the redirects, error pages, scripts and pictures that fill any crawl."""
    if not record.is_http:
        content_type = record.headers.get("Content-Type") or ""
        if readable(content_type):
            yield from read(_limited(record), content_type, url)
        return
    from fastwarc.warc import WarcRecord

    # A decoder that fails inside the archive's own record also fails the step to the next one.
    own = WarcRecord()
    own.is_http = True
    own.set_bytes_content(record.reader.read(MAX_DOCUMENT_BYTES + _HEADER_BYTES))
    own.parse_http(auto_decode="all")
    content_type = own.http_headers.get("Content-Type") or ""
    if own.http_headers.status_code == 200 and readable(content_type):
        yield from read(_limited(own), content_type, url)


def _limited(record: Any) -> bytes:
    body: bytes = record.reader.read(MAX_DOCUMENT_BYTES + 1)
    if len(body) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"the record is larger than {MAX_DOCUMENT_BYTES >> 20} MB")
    return body
