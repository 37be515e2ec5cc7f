"""Tokens, sentences, inflection and the keys of names."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.index.tokens import MAX_SENTENCE_TOKENS, join, sentences, tokenize
from workers.language.inflect import default_label, plural, singular, verb_forms
from workers.language.names import key
from workers.language.rules import instantiate

NOUNS = """city:cities City:Cities day:days actress:actresses church:churches monarch:monarchs
    person:people chairman:chairmen human:humans analysis:analyses virus:viruses species:species
    movie:movies disease:diseases volcano:volcanoes piano:pianos CPU:CPUs knife:knives gas:gases
    bacterium:bacteria house:houses specimen:specimens werewolf:werewolves grandchild:grandchildren
    measles:measles rabies:rabies mongoose:mongooses iris:irises head_of_state:heads_of_state"""


@pytest.mark.parametrize("pair", NOUNS.split())
def test_plural_and_singular_are_inverses(pair):
    one, many = pair.replace("_", " ").split(":")
    assert (plural(one), singular(many), singular(one)) == (many, one, one)


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("City", "cities such as"),
        ("Country", "countries such as"),
        ("USState", "US states such as"),
        ("ProgrammingLanguage", "programming languages such as"),
        ("board_game", "board games such as"),
        ("CHEESE", "cheeses such as"),
        ("SSRI", "SSRIs such as"),
        ("Drugs", "drugs such as"),
    ],
)
def test_a_class_name_alone_gives_the_right_query(name, query):
    assert instantiate([default_label(name)])[0].query == query


@pytest.mark.parametrize(
    "forms",
    [
        "star stars starred starred starring",
        "marry marries married married marrying",
        "write writes wrote written writing",
        "direct directs directed directed directing",
        "die dies died died dying",
    ],
)
def test_verb_forms(forms):
    assert " ".join(verb_forms(forms.split()[0])) == forms


@pytest.mark.parametrize(
    "spellings",
    [
        "Zürich|ZURICH|Zu\u0308rich",
        "the U.S.|US",
        "St. Louis|Saint Louis|st louis",
        "Acme Inc.|Acme|Acme, Inc|Acme & Co.",
        "Procter & Gamble|Procter and Gamble",
        "Alzheimer's disease|Alzheimer’s Disease",
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(key, spellings.split("|")))) == 1


def test_different_names_keep_different_keys():
    names = ["C", "C++", "C#", "Web 2.0", "Web 20", "The", "Inc.", "!!!", "東京", "京都"]
    assert len(set(map(key, names))) == len(names)


@given(st.text())
def test_a_key_is_never_empty_and_holds_no_tab(name):
    assert key(name)
    assert "\t" not in key(name)


TEXT = st.text(st.sampled_from("aAb .,!?\"'()\n\r\t-/+#1é\xa0"), max_size=80) | st.text(max_size=40)


@given(TEXT)
def test_sentences_are_in_order_and_lose_no_letter(text):
    found = sentences(text)
    edges = [edge for sentence in found for edge in (sentence.start, sentence.end)]
    assert edges == sorted(edges)
    kept = "".join(text[sentence.start : sentence.end] for sentence in found)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@given(TEXT)
def test_a_query_is_cut_into_the_same_tokens_as_a_document(text):
    found = sentences(text + " ")
    tokens = [token for sentence in found for token in sentence.tokens]
    # Only a document shows that the stop of "B." ends a sentence.
    parted = re.compile(r"(?<!\S)([A-Z]) \.")
    assert parted.sub(r"\1.", " ".join(tokenize(text))) == parted.sub(r"\1.", " ".join(tokens))


def test_an_abbreviation_does_not_end_a_sentence():
    text = "Many cities, e.g. Lyon and St. Louis, run trams. Fares are low."
    assert [text[s.start : s.end] for s in sentences(text)][1:] == ["Fares are low."]


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("They lack vitamin D. Milk has it.", [["D", "."], ["it", "."]]),
        ("We met Malcolm X. He spoke of plan B.", [["X", "."], ["B", "."]]),
        ("It is by J. Smith", [["J.", "Smith"]]),
        ("The poet T. S. Eliot met the tycoon J. Paul Getty", [["Paul", "Getty"]]),
        ("Ask the artist C. Zoli or John F. Kennedy", [["F.", "Kennedy"]]),
    ],
)
def test_a_last_letter_is_told_from_an_initial(text, ends):
    assert [sentence.tokens[-2:] for sentence in sentences(text)] == ends


@pytest.mark.parametrize(
    "name", ["Airport '77", "'71", "Hits of the '80s", "Rock 'n' Roll", "The Lovers' Knot"]
)
def test_an_apostrophe_leans_the_way_it_was_written(name):
    assert join(tokenize(name)) == name


def test_a_sentence_may_open_with_an_abbreviation():
    text = "It rained. Ms. Lee met Prof. Dr. Ott. U.S. troops guard Yahoo! Inc. now."
    assert [sentence.tokens[0] for sentence in sentences(text)] == ["It", "Ms.", "U.S."]


def test_a_sentence_without_an_end_is_cut():
    assert max(len(s.tokens) for s in sentences("word " * 1000)) <= MAX_SENTENCE_TOKENS
