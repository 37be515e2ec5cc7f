"""However a text is typed, set or saved, it gives the same facts."""

import csv
import html
import io
import json
import re
import textwrap
import unicodedata
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fit.corpora import indexed
from workers.focus.apply import matcher_for, search
from workers.focus.classes.combined import assessment, inventory, outcome, spans
from workers.focus.classes.combined.weighing import weigh
from workers.ingest.readers import read_file

TEXT = """\
Trams first came to cities such as Sheffield, Malmö and St. Louis, and they are still there today. \
The guide calls Baden-Baden "the finest spa" and says that Coeur d'Alene is a city with a fine lake.

Freight goes to Innsbruck, São Paulo and other cities, where the officers' clerks sign for it."""
# In this order, so that no change hides the words that a later one looks for.
CHANGES = {
    "raised marks": lambda text: text.replace("Malmö", "Malmö¹²").replace("today.", "today.³"),
    "bracketed marks": lambda text: text.replace("Sheffield", "Sheffield [3, 4]"),
    "soft hyphens": lambda text: re.sub("(?<=Inns)|(?<=cit)|(?<=Shef)", "\xad", text),
    "zero widths": lambda text: text.replace("Paulo", "Paulo\u200b").replace("The", "\u200eThe"),
    "curly quotes": lambda text: re.sub('"(.*)"', r"“\1”", text).replace("'", "’"),
    "ligatures": lambda text: text.replace("fi", "ﬁ"),
    "fixed hyphens": lambda text: text.replace("-", "\u2011"),
    "fixed spaces": lambda text: re.sub("(?<=St.) |(?<=such) ", "\xa0", text),
    "entities": lambda text: text.replace("ö", "&ouml;").replace("'", "&#39;"),
    "accents apart": lambda text: unicodedata.normalize("NFD", text),
    "double spaces": lambda text: re.sub("(?<=[,o]) ", "  ", text),
    "wrapped": lambda text: "\n".join(
        textwrap.fill(line, 66, subsequent_indent="  ", break_on_hyphens=False)
        for line in text.split("\n")
    ),
    "windows lines": lambda text: text.replace("\n", "\r\n"),
}


def as_csv(text):
    csv.writer(table := io.StringIO()).writerows([["text"], [text]])
    return table.getvalue()


FORMATS = {
    "txt": str,
    "md": str,
    "csv": as_csv,
    "jsonl": lambda text: json.dumps({"text": text}),
    "html": lambda text: (
        "<meta charset=utf-8><p>" + re.sub(r"\n\s*\n", "<p>", html.escape(html.unescape(text)))
    ),
}


def facts(folder, suffix, text):
    path = folder / f"a.{suffix}"
    path.write_bytes(FORMATS[suffix](text).encode())
    index = indexed(folder, "a", ({"id": 1, "text": one.text} for one in read_file(path)))
    with closing(index.db):
        corpus, sought = (
            inventory.build(index.segments, spans.fitted()),
            assessment.Sought(["city"]),
        )
        hits = search(index, matcher_for(("city",)))
        work = assessment.begin(index, corpus, sought, hits, None, spans.fitted())
        scores = outcome.facts(index, weigh(work, 2)).scores
    return {(one.key, one.spelling): one.log_odds for one in scores}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    found = facts(tmp_path_factory.mktemp("plain"), "txt", TEXT)
    assert {"malmo", "saintlouis", "coeurdalene", "saopaulo"} <= {key for key, _ in found}
    return found


@settings(max_examples=20)
@given(st.sampled_from(list(FORMATS)), st.lists(st.booleans(), min_size=13, max_size=13))
def test_typographic_variants_give_the_same_facts(tmp_path_factory, plain, suffix, chosen):
    text = TEXT
    for change, wanted in zip(CHANGES.values(), chosen, strict=True):
        text = change(text) if wanted else text
    found = facts(tmp_path_factory.mktemp("variant"), suffix, text)
    straight = {(key, name.replace("’", "'")): odds for (key, name), odds in found.items()}
    assert straight == pytest.approx(plain, abs=1e-3)
