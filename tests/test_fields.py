"""A record's `keep_fields` stay with its document, whatever its format."""

import io
from datetime import datetime

import openpyxl
import pytest

from storage import database
from storage.ingest import documents
from tests.test_readers import read  # noqa: F401

# ruff: noqa: F811
CITED = {"Year": "2019", "DOI": "10.1/a_b", "journal": "Tram Notes", "authors": "Öz, Al; Li, Bo"}
CITATIONS = {
    "a.csv": 'text,year,doi,Journal,Authors\nGraz,2019,10.1/a_b,Tram Notes,"Öz, Al; Li, Bo"',
    "a.jsonl": '{"text": "Graz", "year": 2019, "doi": "10.1/a_b", "journal": "Tram Notes",'
    ' "authors": ["Öz, Al", "Li, Bo"], "volume": null}',
    "a.ris": "TY  - JOUR\nTI  - Graz\nAU  - Öz, Al\nAU  - Li, Bo\nPY  - 2019/03/01\n"
    "T2  - Tram Notes\nDO  - 10.1/a_b\nER  - \n",
    "a.nbib": "PMID- 7\nTI  - Graz\nFAU - Öz, Al\nAU  - Öz A\nFAU - Li, Bo\nDP  - 2019 Mar\n"
    "JT  - Tram\n      Notes\nAID - S1 [pii]\nAID - 10.1/a_b [doi]\n",
    "a.bib": '@article{k, title={Graz}, author={{\\"O}z, Al and Li, Bo}, date={2019-03},'
    " journal={Tram Notes}, doi={10.1/a\\_b}}",
    "a.xml": "<PubmedArticleSet><PubmedArticle><PMID>7</PMID><Journal><PubDate><Year>2019</Year>"
    "</PubDate><Title>Tram Notes</Title></Journal><ArticleTitle>Graz</ArticleTitle><AuthorList>"
    "<Author><LastName>Öz</LastName><ForeName>Al</ForeName></Author><Author><LastName>Li"
    "</LastName><ForeName>Bo</ForeName></Author></AuthorList><PubmedData><ArticleIdList>"
    "<ArticleId IdType='doi'>10.1/a_b</ArticleId></ArticleIdList></PubmedData>"
    "</PubmedArticle></PubmedArticleSet>",
    "a.nxml": "<article><front><journal-title>Tram Notes</journal-title><article-id "
    "pub-id-type='doi'>10.1/a_b</article-id><contrib contrib-type='author'><name><surname>Öz"
    "</surname><given-names>Al</given-names></name></contrib><contrib contrib-type='author'>"
    "<name><surname>Li</surname><given-names>Bo</given-names></name></contrib><pub-date>"
    "<year>2019</year></pub-date></front><body><p>Graz</p></body></article>",
}


@pytest.mark.parametrize("name", CITATIONS)
def test_the_usual_fields_of_a_citation(read, name):
    [document] = read(name, CITATIONS[name], keep_fields=(*CITED, "volume"))
    assert document.fields == CITED


def test_nested_fields_dates_and_headers(read):
    book = openpyxl.Workbook()
    book.active.append(["Text", "Sent on"])
    book.active.append(["Graz", datetime(2019, 3, 1)])
    book.save(body := io.BytesIO())
    warc = "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Date: 2019-03-01\r\n"
    warc += "Content-Type: text/plain\r\nContent-Length: 4\r\n\r\nGraz\r\n\r\n"
    for name, content, field in [
        ("a.xlsx", body.getvalue(), "sent_on"),
        ("a.json", '{"text": "Graz", "meta": {"Day": "2019-03-01"}}', "meta.day"),
        ("a.eml", "X-Day: =?utf-8?q?2019-03-01?=\n\nGraz", "x-day"),
        ("a.wet", warc, "warc-date"),
    ]:
        assert read(name, content, keep_fields=(field,))[0].fields == {field: "2019-03-01"}


def test_a_changed_entry_replaces_the_documents_and_their_fields(project):
    project.write("a.csv", "id,text,notes,Day\nr1,We saw Graz.,It rained.,Monday\n")
    entry = '[[sources]]\nkind = "corpus"\npath = "a.csv"\n{}\n[classes.City]\n'
    for keys in ("", 'text_field = "notes"\nkeep_fields = ["day", "place"]'):
        project.write("config.toml", entry.format(keys))
        project.finish()
    assert project.sql("SELECT * FROM document_fields") == [("r1", "day", "Monday")]
    with database.reading(project.db) as db:
        assert documents.size(db).characters == len("It rained.")
        assert documents.field_names(db) == ["day", "place"]
        assert documents.fields(db, "r1") == {"day": "Monday"}
