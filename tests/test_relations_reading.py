"""What relations read in a sentence, through a real index. Seeds supply the classes' members."""

import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage import database
from storage.errors import UsageError
from storage.focus import predicates
from storage.index import catalog, segment, tokens
from storage.ingest import documents
from workers.focus.classes.spec import ClassSpec
from workers.focus.relations.spec import RelationSpec
from workers.focus.relations.survey import Surveyor
from workers.language.inflect import verb_base

PLACES = {"city": "Lima, Cusco, Quito", "country": "Peru, Ecuador"}
FILMS = {"actor": "Ann Lee, Bo Ek", "film": "Dawn, Dusk"}
DRUGS = {"drug": "heparin, Heparin, lithium, Hepalean", "disease": "asthma, gout, yellow fever"}
PEOPLE = {"person": "Ann Lee, Bo Ek, Cy Ray, Di Fox"}
FIRMS = {"firm": "Acme", "city": "Oslo"}


def read(classes, label, texts, title="", examples=(), **keys):
    """The rows of some documents: each pair's names, with its statement."""
    labels = [*classes, *classes][:2]
    pairs = product(*(classes[label].split(", ") for label in labels))
    spec = RelationSpec(
        subject=labels[0], object=labels[1], labels=(label,), seeds=(*pairs, *examples), **keys
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(database.connect(Path(folder, "test.db"), create=True)) as db,
    ):
        with database.transaction(db):
            for name in classes:
                predicates.put(db, name, "class", ClassSpec(labels=(name,)), "config")
            made = (documents.Document(str(n), text, title) for n, text in enumerate(texts))
            ids = {documents.add(db, documents.pack(one), "test"): one.text for one in made}
            file = segment.build(catalog.folder(db), list(ids), list(ids.values()))
            catalog.add(db, file, tokens.VERSION, list(ids), 1)
        surveyor = Surveyor(db, spec, None)
        found = surveyor.candidates(surveyor.read(surveyor.search()))
    return [
        (tuple(member.name for member in found.pairs[pair]), found.statements[number])
        for pair, number in zip(found.pair, found.statement, strict=True)
    ]


def stated(classes, label, text, **keys):
    """The pairs that a generic rule finds."""
    return sorted({pair for pair, one in read(classes, label, [text], **keys) if one.rule})


@pytest.mark.parametrize(
    "text",
    [
        "Lima is the capital of Peru.",
        "Lima (founded in 1535) is currently the capital and largest city of Peru.",
        "Lima, home to ten million, is the capital of Peru.",
        "We flew to Lima, the capital of Peru.",
        "The capital of Peru is Lima.",
        "Peru's capital, Lima, is dry.",
        "Lima, Peru's capital city, is dry.",
        "Cusco lies far from Lima, capital of the country of Peru.",
        "We saw Cusco and Lima, the capital of Peru.",
    ],
)
def test_a_noun_label_is_found_in_both_orders(text):
    assert stated(PLACES, "capital of", text) == [("Lima", "Peru")]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        (
            "causes",
            "We saw heparin-induced gout. It was heparin that did it, and heparin causes gout.",
        ),
        ("induces", "A case of heparin-induced severe gout."),
        ("causes", "They had gout caused by heparin."),
        ("causes", "We know that heparin, a common anticoagulant, can cause gout."),
        ("causes", "There heparin is a frequent cause of gout."),
        ("causes", "There heparin has been reported to cause gout."),
        ("induces", "The induction of gout by heparin is slow."),
        ("treats", "The treatment of gout with heparin is new."),
        ("treats", "We tried heparin in the treatment of gout."),
        ("treats", "Often gout is treated with heparin."),
        ("associated with", "The association between heparin and gout is strong."),
        ("causes", "Heparin did not cure asthma, but heparin caused gout."),
    ],
)
def test_compounds_nouns_passives_and_appositions(label, text):
    assert stated(DRUGS, label, text) == [("Heparin", "gout")]


@pytest.mark.parametrize(
    ("classes", "label", "text"),
    [
        (FILMS, "stars in", 'Ann Lee starred in the 1990 comedy "Dawn".'),
        (FILMS, "starred in", 'Ann Lee, who also stars in "Dawn," sings.'),
        (FILMS, "stars in", 'Ann Lee co-starred as Mrs Kay in "Dawn".'),
        (FILMS, "stars in", 'We saw "Dawn", starring Ann Lee.'),
        (FILMS, "directed", '"Dawn" (1990) was directed by Ann Lee.'),
        (FILMS, "wrote", 'Ann Lee has written "Dawn".'),
        (FIRMS, "based in", "Shares of Oslo-based Acme rose."),
    ],
)
def test_a_verb_label_is_inflected(classes, label, text):
    expected = tuple(names.split(", ")[0] for names in classes.values())
    assert stated(classes, label, text) == [expected]


@pytest.mark.parametrize(
    "pair",
    """starred:star directed:direct married:marry located:locate produces:produce wrote:write
    acquired:acquire founded:found based:base killed:kill flows:flow owned:own""".split(),
)
def test_the_plain_form_of_a_verb(pair):
    form, base = pair.split(":")
    assert verb_base(form) == base


def test_denials_hedges_plans_and_questions_are_no_evidence_at_all():
    texts = [
        "Cusco is not the capital of Peru.",
        "Cusco was never the capital of Peru.",
        "It is not true that Cusco is the capital of Peru.",
        "It is a myth that Cusco is the capital of Peru.",
        "They failed to show that Cusco is the capital of Peru.",
        "Some proposed Cusco, the capital of Peru in their plan.",
        "If Cusco is the capital of Peru, we are lost.",
        "Cusco may be the capital of Peru.",
        "Cusco is the former capital of Peru.",
        "Cusco is the capital of Peru?",
    ]
    assert read(PLACES, "capital of", texts) == []
    texts = [
        "We found no association of heparin with gout.",
        "Neither heparin nor lithium gave gout.",
    ]
    assert read(DRUGS, "associated with", texts) == []


def test_a_part_of_a_phrase_or_of_a_title_fits_no_rule():
    assert stated(PLACES, "capital of", "Cusco is the capital of Peru's south.") == []
    assert stated(FILMS, "stars in", 'Bo Ek starred in "Dawn of the Bees".') == [
        ("Bo Ek", "Dawn of the Bees")
    ]


def test_lists_are_distributed_unless_they_say_otherwise():
    text = 'Ann Lee and Bo Ek starred in films such as "Dawn" and "Dusk"'
    assert stated(FILMS, "stars in", text) == list(product(["Ann Lee", "Bo Ek"], ["Dawn", "Dusk"]))
    assert stated(FILMS, "stars in", f"{text}, respectively.") == [
        ("Ann Lee", "Dawn"),
        ("Bo Ek", "Dusk"),
    ]
    text = "Heparin (Hepalean) causes asthma, nausea, chronic gout and yellow fever."
    assert stated(DRUGS, "causes", text) == list(
        product(["Hepalean", "Heparin"], ["asthma", "gout", "yellow fever"])
    )


def test_one_class_keeps_its_direction_unless_the_relation_is_symmetric():
    text = "Bo Ek hired Ann Lee and Cy Ray hired Di Fox."
    assert stated(PEOPLE, "hired", text) == [("Bo Ek", "Ann Lee"), ("Cy Ray", "Di Fox")]
    assert [pair for pair, _ in read(PEOPLE, "hired", ["Ann Lee was hired by Bo Ek."])] == [
        ("Bo Ek", "Ann Lee")
    ]
    for text in ("Bo Ek is married to Ann Lee.", "Bo Ek and Ann Lee were married in May."):
        assert stated(PEOPLE, "married to", text, symmetric=True) == [("Ann Lee", "Bo Ek")]
    assert stated(PEOPLE, "married to", "Bo Ek and Ann Lee were married.") == []


def test_pronouns_and_surnames_stand_for_the_documents_topic():
    for text in ('She starred in "Dawn".', 'She sang. In 1990 Lee starred in "Dawn".'):
        assert stated(FILMS, "stars in", text, title="Ann Lee") == [("Ann Lee", "Dawn")]
    text = 'She sang. She wed. He starred in "Dawn".'
    assert stated(FILMS, "stars in", text, title="Ann Lee") == []
    for text in ("Its capital is Lima.", "The capital is Lima.", "The country's capital is Lima."):
        assert stated(PLACES, "capital of", text, title="Peru") == [("Lima", "Peru")]
        assert stated(PLACES, "capital of", f"Peru is dry. {text}") == [("Lima", "Peru")]
    text = "Ecuador is small, and its capital is Quito."
    assert stated(PLACES, "capital of", text, title="Peru") == []


def test_a_topic_pairs_with_names_in_the_sentences_near_it():
    text = (
        "A trial of heparin. Two patients developed gout. "
        + "They rested. " * 3
        + "One had asthma."
    )
    [(pair, statement)] = read(DRUGS, "causes", [text])
    assert (pair, statement.away, statement.rule) == (("Heparin", "gout"), 1, None)


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (
            "[drug: Zorin] often triggers severe [disease: flu].",
            "Then gout was triggered by heparin.",
        ),
        ("[object: Flu] is provoked by [subject: Zorin].", "We think heparin provokes gout."),
        ("Relief of [object: flu] with [subject: Zorin]", "We saw relief of gout with heparin."),
    ],
)
def test_an_example_sentence_stands_in_for_a_label(example, text):
    assert stated(DRUGS, "unheard of", text, examples=[example]) == [("Heparin", "gout")]


@pytest.mark.parametrize(
    "example",
    ["Zorin causes flu.", "[subject: A] met [subject: B].", "[subject: A], [object: B]", ""],
)
def test_an_example_needs_two_marked_names_and_a_link(example):
    with pytest.raises(UsageError, match="The example"):
        RelationSpec(subject="A", object="B", seeds=(example,)).examples()


WORDS = """Lima Peru Zed Name capital of is the The a , and ( ) [ ] " “ ” 's its country such as 5
    Lima-based - X Y * respectively .""".split()


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=20), min_size=1, max_size=40))
def test_any_words_can_be_read(sentences):
    for pair, one in read(PLACES, "capital of", list(map(" ".join, sentences)), title="Peru"):
        assert {one.middle[0], one.middle[-1]} == {"X", "Y"}
        assert all(pair)
