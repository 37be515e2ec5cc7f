"""Each formula of Liao and Grishman (2010), on an example small enough to work by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.focus import mentions
from storage.focus.mentions import Argument, Mention
from storage.focus.parses import Passage
from workers.focus.events import fitted, learning, notation, order, ranking
from workers.focus.events.anchored import AnchoredRanking
from workers.focus.events.gold import Judge, Label, Labelled, types_for
from workers.focus.events.leads import Leads
from workers.focus.events.patterns import Patterns
from workers.focus.events.similarity import Senses, Similarity, role_similarity
from workers.focus.events.wordnet import WordNet

# word: (hypernym, count). With one added to each total, P(act) = 1, P(harm) = 1/2, P(kill) = 1/4,
# P(slay) = 1/8, P(wound) = 1/8; P(person) = 1/2, P(child) = 1/4.
VERBS = {
    "act": ("", 0),
    "harm": ("act", 5),
    "kill": ("harm", 4),
    "slay": ("kill", 3),
    "wound": ("harm", 3),
    "say": ("act", 16),
}
NOUNS = {"thing": ("", 4), "person": ("thing", 2), "child": ("person", 1)}


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    """A tiny WordNet in the real file format, with lines of 100 bytes."""
    folder, counts = tmp_path_factory.mktemp("wordnet"), ""
    for name, pos, digit, words in [
        ("verb", "v", 2, VERBS),
        ("noun", "n", 1, NOUNS),
        ("adj", "a", 3, {}),
    ]:
        at = {word: f"{100 * number:08}" for number, word in enumerate(words)}
        data = index = ""
        for word, (above, count) in words.items():
            pointers = f"001 @ {at[above]} {pos} 0000" if above else "000"
            frames = " 01 + 09 00" if pos == "v" else ""
            data += f"{at[word]} 35 {pos} 01 {word} 0 {pointers}{frames} | gloss".ljust(99) + "\n"
            index += f"{word} {pos} 1 0 1 1 {at[word]}\n"
            counts += f"{word}%{digit}:35:00:: 1 {count}\n"
        (folder / f"data.{name}").write_text(data)
        (folder / f"index.{name}").write_text(index)
    (folder / "cntlist.rev").write_text(counts)
    return WordNet(folder)


def mention(pattern, start=0):
    role, lemma, kind = (pattern if " " in pattern else f"Arg1 {pattern} PERSON").split()
    return Mention(lemma, "v", start, start + 4, (0, 9), (Argument(role, kind, 0, 1),))


def corpus(*documents):
    """Documents as lists of patterns, ten characters apart. "kill" is "Arg1 kill PERSON"."""
    return Patterns([mention(p, 10 * n) for n, p in enumerate(one)] for one in documents)


def rows(patterns, *verbs):
    return patterns.in_documents[patterns.find(f"Arg1 {verb} PERSON" for verb in verbs)]


def test_relevance_is_a_disjunctive_vote():
    patterns = corpus(["kill", "slay"], ["slay", "slay"], ["say"])
    relevant = ranking.relevance(rows(patterns, "kill", "slay"), np.array([0.8, 0.5]))
    assert relevant == pytest.approx([1 - 0.2 * 0.5, 0.5, 0])


def test_precision_support_and_the_ranking_function():
    patterns = corpus(["kill", "say"], ["kill"], ["kill", "say"], ["say"])
    precision, score = ranking.document_scores(
        rows(patterns, "kill", "say"), np.array([1, 0.9, 0.5, 0])
    )
    assert precision == pytest.approx([2.4 / 3, 1.5 / 3])
    assert score == pytest.approx([0.8 * math.log(2.4), 0.5 * math.log(1.5)])


def test_information_content_and_word_similarity(wordnet):
    [kill] = wordnet.senses("kill", "v")
    assert wordnet.content(kill) == pytest.approx(math.log(4))
    senses = Senses(wordnet, [(word, "v") for word in ("kill", "slay", "wound", "say", "zap")])
    # In bits: slay 2*2/(2+3); wound shares only "harm", 2*1/(2+3); say shares only the root.
    assert senses.best(senses.lin(kill)) == pytest.approx([1, 0.8, 0.4, 0, 0])


def test_pattern_similarity_weighs_predicate_role_and_argument(wordnet):
    expected = {
        "Arg1 kill PERSON": 1,
        "Arg1 slay PERSON": 0.6 * 0.8 + 0.4,
        "Arg1 wound child": 0.6 * 0.4 + 0.4 * (2 * 1 / (1 + 2)),
        "of kill PERSON": 0.6 + 0.4 * 0.2,
        "in say PERSON": 0,
    }
    patterns = corpus(list(expected))
    found = Similarity(patterns, wordnet).to("Arg1 kill PERSON")[patterns.find(expected)]
    assert found == pytest.approx(list(expected.values()), abs=1e-6)
    assert [role_similarity("Arg0", role) for role in ("Sbj", "Arg1", "in")] == [1, 0.1, 0]


def test_the_filter_falls_by_tenths_until_a_useful_pattern_passes():
    scores = np.array([5.0, 4, 3, 0])
    assert ranking.filtered(scores, np.array([0.89, 0.9, 0.2, 1])).tolist() == [0, 4, 0, 0]
    assert ranking.filtered(scores, np.array([0.69, 0.7, 0.78, 1])).tolist() == [0, 4, 3, 0]


def test_an_iteration_takes_three_and_ties_go_to_the_commoner():
    assert ranking.top(np.array([1, 2, 1, 0, 1]), np.array([3, 3, 3, 9, 4])) == [1, 4, 0]


@pytest.mark.parametrize(
    ("method", "first"),
    [
        ("document", ["say", "wound", "slay"]),  # log 5, log 4, log 3
        ("filtered", ["slay"]),  # only its 0.88 passes 0.8
        ("product", ["slay", "wound", "say"]),  # 0.88 log 3, 0.64 log 4, 0.4 log 5
        ("similarity", ["slay"]),  # "harm" is too rare; the others are in 30% of the documents
    ],
)
def test_each_ranking_picks_its_own_first_patterns(wordnet, method, first):
    all_ = ["kill", "say", "wound", "slay", "harm"]
    patterns = corpus(all_, all_, all_[:4], all_[:3], all_[:2], *[[]] * 7)
    steps = ranking.bootstrap(method, patterns, Similarity(patterns, wordnet), ["Arg1 kill PERSON"])
    assert [patterns.texts[n].split()[1] for n in next(steps)] == first


def test_relevance_spreads_through_accepted_patterns_but_not_rejected_ones(wordnet):
    patterns = corpus(*[["kill", "slay"]] * 4, *[["slay", "wound"]] * 4)
    arguments = ("document", patterns, Similarity(patterns, wordnet), ["Arg1 kill PERSON"])
    steps = [[patterns.texts[n] for n in step] for step in ranking.bootstrap(*arguments)]
    assert steps == [["Arg1 slay PERSON"], ["Arg1 wound PERSON"]]  # Sup(wound) = 4 * 1/2
    assert list(ranking.bootstrap(*arguments, ["Arg1 slay PERSON"])) == []


def test_the_default_confidence_is_the_logistic_of_its_reasons(wordnet):
    patterns = corpus(["kill", "slay"], *[["Arg0 say child"]] * 3)
    known = Leads(["slay/v"], {name: np.array([0.5]) for name in ("documents", "meaning", "topic")})
    anchored = AnchoredRanking(patterns, wordnet)
    signals, allowed = anchored.signals(["Arg1 kill PERSON"], known, {"slay/v"})
    slay = patterns.numbers["Arg1 slay PERSON"]
    assert {name: one[slay] for name, one in signals.items() if one[slay]} == pytest.approx(
        dict.fromkeys(known.signals, 0.5) | {"arguments": 1, "narrower": 1, "similar": 0.8**2}
    )
    scores = anchored.score(fitted.shipped(True).pattern, signals, allowed)
    log_odds = sum(term for _, term in scores.reasons(slay))
    assert scores.confidence[slay] == pytest.approx(1 / (1 + math.exp(-log_odds)), abs=0.002)
    candidates = {patterns.texts[n] for n in scores.candidates}
    assert candidates == {"Arg1 slay PERSON", "Verb slay ANYONE", "Verb kill ANYONE"}


def judge(*documents):
    """A starred verb is a labelled trigger. Each document is one sentence."""
    labelled = [
        Labelled(
            "x" * 40,
            tuple(Label("E", 10 * n, 10 * n + 4) for n, verb in enumerate(one) if "*" in verb),
        )
        for one in documents
    ]
    return Judge(labelled, corpus(*([v.strip("*") for v in one] for one in documents)), {"E"})


def test_a_neighbour_of_the_trigger_finds_the_sentence_but_not_the_word():
    scored = judge(["kill*", "say"], ["say"], ["slay*"], ["kill*"]).score(["Arg1 say PERSON"])
    assert scored["sentence"] == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert scored["trigger"] == (0, 0, 0)


def test_the_supervised_baseline_never_sees_its_own_fold():
    """Each "kill" is learned from the other; "slay" occurs once; "wound" is never above half."""
    documents = [["kill*"], ["kill*", "wound"], ["slay*", "wound"], ["wound*"], ["say"]]
    assert judge(*documents).supervised()["trigger"] == pytest.approx((1, 2 / 4, 2 / 3))


def test_a_sample_stops_learning_at_its_peak_after_k_falls():
    sample = judge(["kill*"], ["slay*"], ["say"], ["act"], *[["wound*"]] * 3)
    steps = [[f"Arg1 {verb} PERSON"] for verb in ("slay", "unseen", "say", "act", "wound")]
    assert learning.until_decline(steps, ["Arg1 kill PERSON"], sample, 2) == steps[:1]
    assert learning.until_decline(steps, ["Arg1 kill PERSON"], sample, 3) == steps


def test_without_labels_learning_stops_before_a_run_of_unlikely_patterns():
    steps = [["a"], ["x"], ["b"], ["y"], ["z"], ["c"]]
    assert learning.until_unlikely(steps, set("abc"), 2) == steps[:3]


def test_a_label_is_found_by_the_end_of_its_name():
    labelled = [Labelled("text", (Label("Life.Die", 0, 1), Label("Killing", 0, 1)))]
    assert types_for("die", (), labelled) == {"Life.Die"}
    assert types_for("die", ("killing",), labelled) == {"Killing"}


@pytest.mark.parametrize(
    ("typed", "pattern"),
    [
        ("< arg1  kill Person >", "Arg1 kill PERSON"),
        ("obj KILL org", "Arg1 kill ORG"),
        ("in bomb market", "in bomb market"),
        ("noun Battle *", "Noun Battle *"),
        ("Rebels attacked Kabul.", None),
        ("he resigned yesterday", None),
        ("Arg1 kill *", None),
    ],
)
def test_patterns_as_people_type_them(typed, pattern):
    assert notation.as_pattern(typed) == pattern


@given(
    st.lists(
        st.sampled_from(["arg1", "in", "Verb", "*", "<", ">", "Org", "É", "x_", "_"]), max_size=4
    )
)
def test_a_pattern_has_one_spelling_and_a_query(words):
    if pattern := notation.as_pattern(" ".join(words)):
        assert notation.as_pattern(pattern) == pattern
        assert notation.query(pattern, "v") and notation.forms(pattern.split()[1])


def test_queries_are_phrases_of_running_text():
    assert notation.query("Arg1 take PERSON", "v") == "was taken"
    assert notation.query("Arg0 step_down PERSON", "v") == "stepped down"
    assert notation.query("Arg1 death PERSON", "n") == "death of"


def test_a_parse_survives_storage():
    assert mentions.unpack(mentions.pack([mention("kill")])) == [mention("kill")]


def test_the_budget_goes_to_the_densest_texts_and_skips_none_of_them():
    waiting = [(Passage(n, 0, [(0, size)]), size) for n, size in enumerate([60, 3000, 600, 600])]
    hits = order.Counter({1: 1, 2: 1, 3: 5})
    chosen, more = order.next_round(waiting, hits, 100, 400)
    assert ([passage.text_id for passage in chosen], more) == ([3, 2], False)
