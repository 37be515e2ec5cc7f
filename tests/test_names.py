"""The default method's parts, on worked examples: pieces, names, places, links and learning."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fit import corpora
from storage.index import segment
from workers.focus.apply import matcher_for, search
from workers.focus.classes.combined import (
    aliases,
    assessment,
    identity,
    inventory,
    learning,
    links,
    meaning,
    outcome,
    places,
    spans,
    stream,
    tags,
    weighing,
)
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.pool import NamePool, searched
from workers.focus.classes.combined.vectors import Vectors
from workers.language import hub
from workers.settings import DEFAULT_ENCODER


def indexed(folder, *groups):
    """A segment for each group of texts. Texts are numbered from 1 throughout."""
    segments, first = [], 1
    for texts in groups:
        ids = range(first, first + len(texts))
        segments.append(segment.Segment(folder / segment.build(folder, ids, texts)))
        first += len(texts)
    return segments


def written(read, segments, texts, starts, ends):
    low, high = read.characters(segments, starts, ends)
    ids = read.text_ids[read.text_of(starts)]
    return [texts[i - 1][a:b] for i, a, b in zip(ids, low, high, strict=True)]


WORDS = ["anti-HIV", "e\u0301te\u0301", "a/b-c", "It", "“x”", "3.5", "-", "end.", "(Ω)", "x" * 300]
TEXT = st.lists(st.sampled_from([*WORDS, " ", " ", "  ", "\n", "\t", " " * 300]), max_size=25).map(
    "".join
)


@given(st.lists(TEXT, min_size=2, max_size=4, unique=True))
def test_pieces_spell_out_each_text_in_order(tmp_path_factory, texts):
    segments = indexed(tmp_path_factory.mktemp("s"), texts[:1], texts[1:])
    read = stream.build(segments, tags.general())
    at = np.flatnonzero(read.tags != tags.BREAK)
    pieces = np.array(written(read, segments, texts, at, at + 1), object)
    for number, text in enumerate(texts, 1):
        own = pieces[read.text_ids[read.text_of(at)] == number]
        assert "".join(own) == "".join(text.split())


def proposed(folder, *texts):
    segments = indexed(folder, texts)
    corpus = inventory.build(segments, spans.fitted())
    found = corpus.names.places(np.arange(len(corpus.names.identities)))
    spelled = written(corpus.stream, segments, texts, found.starts, found.ends)
    return corpus, dict(zip(spelled, corpus.names.identities[found.owners], strict=True))


def test_candidates_are_terms_names_titles_codes_and_parts_of_compounds(tmp_path):
    _, names = proposed(
        tmp_path,
        'We saw heparin-induced thrombosis at the University of Oslo, in "Gone with the Wind".'
        " They mixed Ba0.95La0.05FeO3 with water (cold) and used numpy.linalg there.",
    )
    assert names.keys() >= {
        "heparin",
        "thrombosis",
        "University of Oslo",
        "Gone with the Wind",
        "Ba0.95La0.05FeO3",
        "numpy.linalg",
    }
    assert not names.keys() & {"at the", "of Oslo", "cold)", "water (cold", 'Wind". They'}


def test_case_and_hyphens_do_not_part_a_wording_but_capitals_and_quotes_part_forms(tmp_path):
    _, names = proposed(
        tmp_path,
        "It was a red giant. We saw a red-giant. Red giant is rare. They saw Red Giant there.",
        'He wrote "RED GIANT" then.',
    )
    assert names["red giant"] == names["red-giant"] == names["Red giant"]
    three = np.array([names[name] for name in ("red giant", "Red Giant", "RED GIANT")])
    assert identity.form(three).tolist() == [identity.TERM, identity.NAME, identity.TITLE]
    assert set(identity.wording(three)) == set(identity.of_phrases(["Red-giant"]))


def test_a_search_finds_a_phrase_in_any_case_and_inside_compounds(tmp_path):
    texts = ["Of Mice and Men is short. He read of mice and men-at-arms.", "Of mice. And men."]
    segments = indexed(tmp_path, texts)
    read = stream.build(segments, tags.general())
    found = identity.search(read, ["OF MICE AND MEN", "absent", "?", ""])
    assert written(read, segments, texts, *found) == ["Of Mice and Men", "of mice and men"]


def test_the_stream_does_not_depend_on_how_texts_fell_into_segments(tmp_path):
    texts = ["Alpha met Beta-Gamma.", "Delta left.", "Then alpha rays came."]
    one = inventory.build(indexed(tmp_path, texts), spans.fitted())
    other = inventory.build(indexed(tmp_path, texts[2:], texts[1::-1]), spans.fitted())
    assert np.array_equal(one.stream.common, other.stream.common)
    assert all(map(np.array_equal, vars(one.names).values(), vars(other.names).values()))


def test_names_are_linked_by_lists_parentheses_and_nesting(tmp_path):
    corpus, _ = proposed(
        tmp_path, "We treat Hodgkin lymphoma (HL) here. It is gout, mumps or acne."
    )
    wanted = ["Hodgkin lymphoma", "HL", "lymphoma", "gout", "mumps", "acne"]
    pool = NamePool(corpus, np.zeros(0, int), searched(corpus.stream, wanted))

    def pairs(found):
        return {
            (pool.written[a], pool.written[b])
            for a, b in zip(found.ones, found.others, strict=True)
        }

    one_way = {("gout", "mumps"), ("mumps", "acne")}
    assert pairs(links.listed(pool, np.zeros(6))[0]) == one_way | {(b, a) for a, b in one_way}
    assert pairs(links.nested(pool)[0]) == {("Hodgkin lymphoma", "lymphoma")}
    bracketed, short = links.bracketed(pool)
    assert pairs(links.Links(bracketed.ones[short], bracketed.others[short])) == {
        ("Hodgkin lymphoma", "HL")
    }


@pytest.mark.parametrize(
    ("short", "long", "expected"),
    [
        ("cnns", "convolutional neural network", True),
        ("5 fu", "5 fluorouracil", True),
        ("france", "lyon", False),
        ("ms", "many people have had multiple sclerosis", False),
        ("a", "alpha", False),
    ],
)
def test_abbreviations(short, long, expected):
    assert links.abbreviates(short, long) is expected


SPAN = st.tuples(st.integers(0, 30), st.integers(1, 5))


@given(st.dictionaries(SPAN, st.integers(-3, 3), min_size=1))
def test_winning_places_are_those_that_a_greedy_choice_keeps(judged):
    starts, lengths = np.array(list(judged)).T
    found = places.in_order(Places(np.arange(len(judged)), starts, starts + lengths))
    odds = np.array(list(judged.values()), float)[found.owners]
    taken, expected = set(), np.zeros(len(odds), bool)
    for at in np.argsort(-odds, kind="stable"):
        if taken.isdisjoint(pieces := range(found.starts[at], found.ends[at])):
            taken.update(pieces)
            expected[at] = True
    assert places.winners(found, odds).tolist() == expected.tolist()


def test_a_traits_lift_leaves_the_name_itself_out():
    # Three names have trait 0 and are believed; three have trait 1 and are not; one is alone.
    columns, beliefs = np.array([0, 0, 0, 1, 1, 1, 2]), np.array([1.0, 1, 1, 0, 0, 0, 1])
    lift = learning.lifts(columns, np.ones(7), beliefs).of(columns, beliefs, 1.0)
    due = 2 * 4 / 7
    assert lift[[0, 3, 6]] == pytest.approx(np.log([2.3 / (due + 0.3), 0.3 / (due + 0.3), 1]))


def test_aliases_end_at_one_head_and_form_no_ring():
    pairs = [("a", "b"), ("b", "c"), ("c", "a"), ("a", "d"), ("e", "unknown")]
    assert aliases.heads(pairs, set("abcde")) == {"a": "c", "b": "c"}


def test_each_phrase_is_encoded_once_for_all_stores_and_a_damaged_file_is_made_again(tmp_path):
    asked = []

    def encode(phrases):
        asked.extend(phrases)
        return np.array([[len(phrase), 1.0] for phrase in phrases])

    first = Vectors(tmp_path, "model", encode).of(["one", "three", "one"])
    assert first[0] == pytest.approx(np.array([3, 1]) / 10**0.5, abs=0.01)
    for number in range(60):  # so many files that some are merged
        again = Vectors(tmp_path, "model", encode).of(["three", "x" * (number + 1)])
    assert np.array_equal(again[0], first[1]) and len(asked) == len(set(asked)) == 62
    files = list(tmp_path.iterdir())
    assert len(files) < 50
    for path in files:
        path.write_bytes(b"damaged")
    assert np.array_equal(Vectors(tmp_path, "model", encode).of(["three"])[0], first[1])


ODD = [*WORDS, "Index", "cities such as", "Graz", "and", ",", "the", "42", '"', "東京", "(", "\n"]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(ODD), min_size=1, max_size=12).map(" ".join),
    st.sampled_from(["city", "zzyzx qwfp", "東京", "head of state"]),
    st.dictionaries(st.sampled_from(["Graz", "?", "the", "a/b", "absent name"]), st.booleans()),
    st.booleans(),
)
def test_any_scrap_of_text_gives_finite_scores_and_true_places(
    tmp_path_factory, text, label, taught, encoder
):
    index = corpora.indexed(tmp_path_factory.mktemp("s"), "a", [{"id": "a", "text": text}])
    corpus = inventory.build(index.segments, spans.fitted())
    if not len(corpus.names.identities):
        return
    files = hub.locate(DEFAULT_ENCODER, download=True)
    vectors = meaning.vectors_in(tmp_path_factory.getbasetemp() / "v", files) if encoder else None
    hits, sought = search(index, matcher_for((label,))), assessment.Sought([label], (), taught)
    work = assessment.begin(index, corpus, sought, hits, vectors, spans.fitted())
    with np.errstate(invalid="raise", divide="raise"):
        found = outcome.facts(index, weighing.weigh(work, 2))
    for score in found.scores:
        assert sum(reason.weight for reason in score.reasons) == pytest.approx(
            score.log_odds, abs=0.01
        )
    at = found.occurrences
    assert [text[a:b] for a, b in zip(at.start, at.end, strict=True)] == [
        at.spellings[n] for n in at.spelling
    ]
    assert ((at.probability >= 0) & (at.probability <= 1)).all()
