"""E-mail: one message (.eml), or a mailbox of them (.mbox). Attachments are not read."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from storage.ingest.documents import Document
from workers.ingest.formats.fields import gathered, kept
from workers.ingest.streams import MAX_BINARY_BYTES, MAX_DOCUMENT_BYTES, Input, Problem
from workers.ingest.wrapping import quote_marks, unwrap

_SEPARATOR = re.compile(rb"From \S+ .*\d:\d\d")  # with a sender and a time, unlike a line of prose


def read_message(source: Input) -> Iterator[Document]:
    yield _document(source, source.whole(MAX_BINARY_BYTES), source.name)


def read_mailbox(source: Input) -> Iterator[Document | Problem]:
    for number, message in _messages(source):
        try:
            yield _document(source, message, f"{source.name}:{number}")
        except Exception as error:  # The parser of headers raises all kinds on malformed ones.
            yield Problem(number, f"the message cannot be read: {error}")


def _messages(source: Input) -> Iterator[tuple[int, bytes]]:
    """Each message with its line's number. Python's `mailbox` cannot read a compressed stream."""
    start, held = 0, bytearray()
    for number, line in enumerate(iter(lambda: source.stream.readline(MAX_DOCUMENT_BYTES), b""), 1):
        if _SEPARATOR.match(line[:200].removeprefix(b"\xef\xbb\xbf")):
            if start:
                yield start, bytes(held)
            start, held = number, bytearray()
        elif len(held) < MAX_BINARY_BYTES:  # What is cut off is an attachment.
            held += line
    if not start:
        raise ValueError("no line begins a message with 'From ', so it is not a mailbox")
    yield start, bytes(held)


def _document(source: Input, data: bytes, place: str) -> Document:
    from email import message_from_bytes, policy

    from w3lib.encoding import html_to_unicode

    from workers.ingest.formats.html import read_markup

    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    name = str(message.get("message-id", "")).strip(" <>") or place
    title = " ".join(str(message.get("subject", "")).split())
    fields = kept(source, gathered(message.items())) if source.keep_fields else {}
    part = message.get_body(("plain", "html"))
    body = part and part.get_payload(decode=True)
    if part is None or not isinstance(body, bytes):
        return Document(name, title, title, fields=fields)
    if len(body) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"the text is larger than {MAX_DOCUMENT_BYTES >> 20} MB")
    text = html_to_unicode(str(part.get("content-type", "")), body)[1]
    if part.get_content_subtype() == "html":
        page = read_markup(f"<p>{escape(title)}</p>{text}".encode(), whole=True)
        return Document(name, page.text, title, lists=page.lists, fields=fields)
    lines = text.splitlines()
    flowed = str(part.get_param("format", "")).lower() == "flowed"
    joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    blocks = []
    for _, quoted in groupby(lines, lambda line: quote_marks(line).count(">")):
        block = "\n".join(line.removeprefix(quote_marks(line)) for line in quoted)
        blocks.append(
            re.sub(r"(?<!^--) \n", joint, block, flags=re.MULTILINE) if flowed else unwrap(block)
        )
    return Document(name, "\n".join([title, *blocks]).strip(), title, fields=fields)
