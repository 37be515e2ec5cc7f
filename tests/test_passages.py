"""Marking names in sentences, and cutting long documents into parts."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.page import document
from storage import database
from storage.ingest import documents
from storage.page.passages import spans_of


@pytest.mark.parametrize(
    ("sentence", "spellings", "marked"),
    [
        ("He was in Airport ’77 too.", ["Airport '77"], ["Airport ’77"]),
        ("He was in Airport '77 too.", ["Airport' 77"], ["Airport '77"]),
        ("It bought a TV station.", ["T"], []),
        ("Urbana is not Ur.", ["Ur"], ["Ur"]),
        ("Mexico City is in Mexico.", ["Mexico", "Mexico City"], ["Mexico City", "Mexico"]),
    ],
)
def test_a_spelling_is_marked_however_it_is_spaced(sentence, spellings, marked):
    assert [sentence[a:b] for a, b in spans_of(sentence, spellings)] == marked


@given(st.text("a \n", min_size=1, max_size=60))
def test_the_parts_of_a_document_make_the_whole(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "parts.db"
    with pytest.MonkeyPatch.context() as patch, closing(database.connect(path, create=True)) as db:
        patch.setattr(document, "PART", 8)
        with database.snapshot(db):
            text_id = documents.add(db, documents.pack(documents.Document("a", text)), "notes")
            parts = [document.shown(db, text_id, at) for at in range(len(text))]
    assert all(part.start <= at < part.start + len(part.text) for at, part in enumerate(parts))
    assert "".join({part.start: part.text for part in parts}.values()) == text
