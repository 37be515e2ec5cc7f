"""The time to read, clean and tokenize each format, beside a tenth of the same.

    python -m benchmarks.formats [--paragraphs 1000]

Times are CPU seconds. Exits with status 1 if ten times the input takes more than fifteen times as
long.
"""

import argparse
import io
import json
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import docx
import openpyxl

from daemon.terminal import print_table
from storage.index.tokens import scan
from tests.test_readers import pdf
from workers.ingest.readers import FORMATS, read_file

LINE = "On day {} we saw cities such as Graz [1], Linz and Wels, and all of them had trams"
MOST_RATIO = 15


def each(template, head="", tail=""):
    return lambda lines: (head + "".join(map(template.format, lines)) + tail).encode()


def saved(document):
    document.save(body := io.BytesIO())
    return body.getvalue()


def word(lines):
    document = docx.Document()
    last = document.add_paragraph()
    for line in lines:
        last.insert_paragraph_before(line)
    return saved(document)


def excel(lines):
    book = openpyxl.Workbook()
    for line in ["text", *lines]:
        book.active.append([line])
    return saved(book)


def epub(lines):
    numbers = range(0, len(lines), 20)
    items = "".join(f'<item id="{n}" href="{n}" media-type="text/html"/>' for n in numbers)
    spine = "".join(f'<itemref idref="{n}"/>' for n in numbers)
    with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/container.xml", '<a><rootfile full-path="book"/></a>')
        archive.writestr("book", f"<a><manifest>{items}</manifest><spine>{spine}</spine></a>")
        for n in numbers:
            archive.writestr(str(n), each("<p>{}</p>")(lines[n : n + 20]))
    return body.getvalue()


def archive(lines):
    record = "WARC/1.0\r\nWARC-Type: resource\r\nContent-Type: text/plain\r\nContent-Length: {}"
    return "".join(f"{record.format(len(line))}\r\n\r\n{line}\r\n\r\n" for line in lines).encode()


PUBMED = "<PubmedArticle><AbstractText>{}</AbstractText></PubmedArticle>"
WRITERS = {
    ".txt": each("{}\n"),
    ".md": each("We saw:\n\n- {}\n- Graz\n\n"),
    ".html": each("<p>{}</p>"),
    ".jsonl": lambda lines: "\n".join(json.dumps({"text": line}) for line in lines).encode(),
    ".json": lambda lines: json.dumps([{"text": line} for line in lines]).encode(),
    ".csv": each('1,"{}"\n', "id,text\n"),
    ".tsv": each('1\t"{}\n', "id\ttext\n"),
    ".xlsx": excel,
    ".ris": each("TY  - JOUR\nAB  - {}\nER  - \n"),
    ".nbib": each("PMID- 1\nAB  - {}\n\n"),
    ".bib": each("@article{{k, abstract = {{{}}}}}\n"),
    ".xml": each(PUBMED, "<PubmedArticleSet>", "</PubmedArticleSet>"),
    ".nxml": each("<sec><p>{}</p></sec>", "<article><body>", "</body></article>"),
    ".epub": epub,
    ".eml": each("> {}\n", "Subject: Trams\n\n"),
    ".mbox": each("From a@example.org Mon 10:00\nSubject: Trams\n\n{}\n\n"),
    ".warc": archive,
    ".docx": word,
    ".pdf": lambda lines: pdf([lines[n : n + 40] for n in range(0, len(lines), 40)]),
}


def seconds(folder, suffix, paragraphs):
    path = folder / f"input{suffix}"
    path.write_bytes(WRITERS[suffix]([LINE.format(n) for n in range(paragraphs)]))
    began = time.process_time()
    texts = [document.text for document in read_file(path)]
    scan(texts)
    spent = time.process_time() - began
    assert sum(text.count("Wels") for text in texts) >= 0.8 * paragraphs, suffix
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--paragraphs", type=int, default=1000)
    size = parser.parse_args().paragraphs
    assert all(WRITERS.keys() & one.suffixes.split() for one in FORMATS)
    with tempfile.TemporaryDirectory() as folder:
        times = {  # The first reading loads the format's libraries.
            suffix: [seconds(Path(folder), suffix, n) for n in (40, size, 10 * size)][1:]
            for suffix in WRITERS
        }
    rows = [
        {"format": suffix, "a tenth": a, "all": b, "ratio": b / a}
        for suffix, (a, b) in times.items()
    ]
    print_table(rows, list(rows[0]))
    sys.exit(any(b > MOST_RATIO * a for a, b in times.values()))


if __name__ == "__main__":
    main()
