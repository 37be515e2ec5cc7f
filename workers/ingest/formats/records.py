"""Files that hold one document a record: JSON Lines, JSON arrays, CSV and TSV."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from storage.ingest.documents import Document
from workers.ingest.formats import tables
from workers.ingest.formats.fields import kept, value_of
from workers.ingest.streams import MAX_BINARY_BYTES, MAX_DOCUMENT_BYTES, Input, Problem
from workers.ingest.wrapping import unwrap


def _read_lines(source: Input) -> Iterator[Document | Problem]:
    number = 0
    while line := source.stream.readline(MAX_DOCUMENT_BYTES):
        number += 1
        if len(line) == MAX_DOCUMENT_BYTES:
            while line and not line.endswith(b"\n"):
                line = source.stream.readline(MAX_DOCUMENT_BYTES)
            yield Problem(number, f"the line is longer than {MAX_DOCUMENT_BYTES >> 20} MB")
        elif not line.isspace():
            try:
                yield from _document(source, number, _decode(line))
            except ValueError as error:
                yield Problem(number, str(error))


def read_json(source: Input) -> Iterator[Document | Problem]:
    """JSON Lines, an array of objects or one object: each is found under either suffix."""
    head = source.peek()
    if not head.startswith((b"[", b"{\n", b"{\r")):
        yield from _read_lines(source)
        return
    value = _decode(source.whole(MAX_BINARY_BYTES))
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        yield from _document(source, number, record)


def read_table(source: Input) -> Iterator[Document | Problem]:
    for number, header, cells in tables.records(source.lines(), source.text_field):
        if any(map(str.strip, cells[len(header) :])):
            message = (
                f"the row has {len(cells)} cells and the header {len(header)}; check its quotes"
            )
            yield Problem(number, message)
        else:
            yield from read_row(source, number, header, cells)


def read_row(
    source: Input, number: int, header: list[str], cells: list[str]
) -> Iterator[Document | Problem]:
    """The document in a row of a table, whose header has a column of text."""
    record = dict(zip(header, cells, strict=False))
    if (column := tables.text_column(header, source.text_field)) in record:
        record[source.text_field] = record[str(column)]
    if title := record.get("article_title") or record.get("ti"):
        record.setdefault("title", title)
    return _document(source, number, record)


def _decode(data: bytes) -> Any:
    try:
        try:
            return msgspec.json.decode(data)
        except msgspec.DecodeError:
            # Python and pandas write NaN and halves of surrogate pairs, which JSON forbids.
            value = json.loads(data.decode("utf-8-sig"))
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except UnicodeDecodeError as error:
        raise ValueError("the text is not UTF-8; save the file as UTF-8") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error.msg} at character {error.pos + 1}") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def _label(record: dict[str, Any], name: str) -> str:
    value = value_of(record, name)
    return str(value).strip() if isinstance(value, str | int) else ""


def _document(source: Input, number: int, record: Any) -> Iterator[Document | Problem]:
    """Nothing for a record whose text is blank."""
    if not isinstance(record, dict):
        yield Problem(number, f"expected an object with a {source.text_field!r} field")
    elif not isinstance(text := value_of(record, source.text_field), str):
        fields = ", ".join(record)[:200]
        yield Problem(
            number, f"no text in {source.text_field!r} (fields: {fields}); see text_field"
        )
    elif len(text) > MAX_DOCUMENT_BYTES:
        yield Problem(number, f"the text is longer than {MAX_DOCUMENT_BYTES >> 20} MB")
    elif text and not text.isspace():
        name = _label(record, source.id_field) or f"{source.name}:{number}"
        title, url = _label(record, "title"), _label(record, "url")
        yield Document(name, unwrap(text), title, url, fields=kept(source, record))
