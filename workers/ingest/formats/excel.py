"""Excel workbooks (.xlsx): each sheet is read like a CSV file."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice

from storage.ingest.documents import Document
from workers.ingest.formats import tables
from workers.ingest.formats.records import read_row
from workers.ingest.streams import Input, Problem

MAX_COLUMNS = 1000


def _shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():  # Excel has no date without a time.
        value = value.date()
    return "" if value is None else str(value)


def read_workbook(source: Input) -> Iterator[Document | Problem]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    # It warns of each style and extension that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    archive, found = source.archive(), False
    book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True, keep_links=False)
    for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs record them wrongly.
        rows = (
            [unescape(_shown(value)) for value in row[:MAX_COLUMNS]]
            for row in sheet.iter_rows(values_only=True)
        )
        head = list(islice(rows, tables.HEADER_LINES))
        if (at := tables.header_among(head, source.text_field)) is None:
            continue
        found, header = True, [tables.column_key(cell) for cell in head[at]]
        named = replace(source, name=f"{source.name}#{sheet.title}")
        for number, cells in enumerate(chain(head[at + 1 :], rows), at + 2):
            if tables.is_data(cells, header):
                yield from read_row(named, number, header, cells + [""] * len(header))
    if not found:
        raise ValueError(f"no sheet has a column named {source.text_field!r}; set text_field")
