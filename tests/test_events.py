"""Events through the real parser, WordNet and daemon."""

import json
import os
import shutil

import pytest

from storage.errors import UsageError
from tests import format1
from tests.conftest import Project
from workers.focus.events import kinship, parser, resources, seeds, wordnet
from workers.focus.events.patterns import Patterns
from workers.settings import Parser

try:
    FOUND = resources.locate(Parser())
except UsageError as error:
    if os.environ.get("KNOWITALL_REQUIRE_EVENTS"):
        raise
    pytest.skip(str(error), allow_module_level=True)

CONFIG = """
[events.Die]
seeds = ["Arg1 kill PERSON", "Arg1 slay PERSON"]
[events.Hire]
seeds = ["The board appointed Maria Lopez as treasurer."]
[[sources]]
kind = "corpus"
path = "docs"
"""
DOCUMENTS = {
    "ambush.txt": "🙂 Café news. Rebels killed three soldiers. Two farmers died in the fire.",
    "storm.txt": "The storm killed a fisherman. Later a gang murdered the mayor.",
    "bank.txt": "John Smith was appointed as chairman by the committee. Prices rose.",
    "garden.txt": "The frost killed the roses. Children planted trees and painted a fence.",
}
ROWS = "SELECT id, event, document, word, word_start, pattern, confidence FROM events ORDER BY id"


def fill(project, config=CONFIG):
    project.write("config.toml", config)
    for name, text in DOCUMENTS.items():
        project.write(f"docs/{name}", text)
    return project


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = fill(Project(tmp_path_factory.mktemp("events")))
    project.log = project.finish()
    return project


def words(project, event="Die"):
    rows = project.sql("SELECT document, word FROM events WHERE event = ?", event)
    return {(document.rpartition("/")[2], word) for document, word in rows}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("John is hit by Tom's brother.", "Arg1 hit PERSON, Arg0 hit PERSON, Poss brother PERSON"),
        ("We met the doctor who cured the dog.", "Arg0 cure PERSON, Arg1 cure dog"),
        ("They sold the house that the company built.", "Arg1 build house, Arg0 build ORG"),
        ("The mayor apologized and resigned.", "Arg0 resign PERSON"),
        ("The scandal forced the minister to resign.", "Arg0 resign PERSON"),
        ("He was arrested and deported.", "Arg1 deport PERSON"),
        ("They buried the soldiers killed in Iraq.", "Arg1 kill PERSON, in kill GPE"),
        ("The fire destroyed a barn and a mill.", "Arg1 destroy barn, Arg1 destroy mill"),
        ("They mourned the death of Mary Jones.", "Arg1 death PERSON, Noun death *"),
        ("Germany's invasion of Poland failed.", "Arg0 invasion GPE, Arg1 invasion GPE"),
        ("Two of the sailors were rescued.", "Arg1 rescue PERSON"),
        ("The king is dead.", "Arg1 dead PERSON"),
        ("The president stepped down.", "Arg0 step_down PERSON"),
        ("They sold the state-owned bank.", "Arg0 own GPE, Arg1 own bank"),
        ("Two men were killed and six soldiers wounded.", "Arg1 wound PERSON"),
        ("Ann Hooker left. Troops followed Hooker.", "Arg1 follow PERSON"),
    ],
)
def test_patterns_have_logical_roles_lemmas_and_types(sentence, expected):
    [(found, _)] = parser.parse_whole(FOUND, [sentence])
    assert set(expected.split(", ")) <= {p for mention in found for p in mention.patterns()}


def test_odd_text_parses_to_nothing_or_to_whole_patterns():
    texts = ["", " \n", "x" * 100_000, "He\tleft\xa0 the  \u2028room\x00.", "— * _ …"]
    found = [one.mentions for one in parser.parse_whole(FOUND, texts)]
    assert found[:3] == [[], [], []]
    assert {len(text.split(" ")) for text in Patterns(found).texts} == {3}


@pytest.mark.parametrize(
    ("seed", "expected"),
    [
        ("Police said that rebels killed three people.", ["Arg0 kill PERSON", "Arg1 kill PERSON"]),
        ("They celebrated the [birth] of a child.", ["Arg1 birth PERSON"]),
        ("The company agreed to acquire a bank.", ["Arg0 acquire ORG"]),
        ("Very nice!", []),
    ],
)
def test_an_example_sentence_gives_patterns_and_a_note(seed, expected):
    patterns, [note] = seeds.resolve(FOUND, [seed])
    assert patterns == expected
    assert (", ".join(expected) or "[brackets]") in note


def test_a_seeds_argument_picks_its_sense():
    lexicon = wordnet.load(FOUND.wordnet)
    [sense] = kinship.seed_senses(["Arg1 succeed PERSON"], Patterns([]), lexicon)
    assert "successor" in lexicon.synset(sense).definition


def test_rows_come_from_seeds_and_learned_patterns_with_exact_offsets(done):
    assert words(done) >= {
        ("ambush.txt", "killed"),
        ("ambush.txt", "died"),
        ("storm.txt", "murdered"),
    }
    assert len(words(done)) == 4  # with the fisherman, but not the roses
    for name, word, start, end in done.sql(
        "SELECT document, word, word_start, word_end FROM events"
    ):
        assert DOCUMENTS[name.rpartition("/")[2]][start:end] == word


def test_an_appointment_has_who_to_what_and_by_whom(done):
    query = (
        "SELECT role, text FROM events JOIN event_arguments ON event_id = id WHERE event = 'Hire'"
    )
    assert dict(done.sql(query)) == {
        "Arg1": "John Smith",
        "Arg2": "chairman",
        "Arg0": "the committee",
    }


def test_a_seed_that_matches_nothing_is_reported_with_patterns_that_occur(done):
    notes = [e["note"] for e in done.log if e["event"] == "seed note" and e["focus"] == "Die"]
    [note] = notes
    assert "'Arg1 slay PERSON' matches nothing" in note
    assert "Arg1 murder PERSON (1)" in note


def test_accepted_patterns_become_queries(done):
    assert {("was killed",), ("was murdered",)} <= set(done.sql("SELECT query FROM rules"))


def test_facts_explain_and_review(done):
    rows = done.json("facts", "Die")
    assert [row["probability"] for row in rows] == sorted(
        (r["probability"] for r in rows), reverse=True
    )
    [row] = [row for row in rows if row["word"] == "murdered"]
    explained = done.json("explain", "Die", row["id"])
    assert explained["sentence"] == "Later a gang murdered the mayor."
    assert any("WordNet" in reason["text"] for reason in explained["reasons"])
    assert "a gang murdered" in done.run("explain", "Die", row["pattern"]).stdout
    assert "Did you mean" in done.run("explain", "Die", "murder", status=1).stderr
    asked = {question["instance"]: question["sentence"] for question in done.json("review", "Die")}
    assert "died" in asked["Verb die ANYONE"]
    assert "Arg1 kill PERSON" not in asked


def labelled(text, word):
    spans = [{"type": "Life.Die", "start": text.index(word), "end": text.index(word) + len(word)}]
    return json.dumps({"text": text, "events": spans if word else []})


def test_evaluate_judges_text_that_the_database_has_never_seen(done):
    lines = [
        labelled("A sniper killed the guard.", "killed"),
        labelled("She perished.", "perished"),
    ]
    gold = done.write("gold.jsonl", "\ufeff" + "\r\n\r\n".join(lines))
    result = done.json("evaluate", "--gold", gold, "--plots", "plots")["Die"]
    assert result["stored"]["trigger"] == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3}
    )
    assert set(result["rankings"]) == {"anchored", "filtered", "product", "document", "similarity"}
    assert "<svg" in (done.folder / "plots/Die-sentence.svg").read_text()
    done.write("gold.jsonl", lines[0] + '\n{"text": "x"}')
    assert "line 2" in done.run("evaluate", "--gold", gold, status=2).stderr


def test_rows_follow_files_verdicts_and_pauses_and_nothing_is_parsed_twice(project):
    fill(project)
    project.start()
    project.wait_for(lambda: words(project) and words(project, "Hire"))
    parsed = set(project.sql("SELECT id FROM parses"))
    project.run("pause", "Hire")
    project.run("reject", "Die", "Arg1 die PERSON")
    project.run("accept", "Die", "arg0 plant person")
    project.run("reject", "Die", "Verb murder *")
    assert "no row 17" in project.run("reject", "Die", "17", status=2).stderr
    assert "nor a pattern" in project.run("reject", "Die", "murder", status=2).stderr
    project.run("stop")
    (project.folder / "docs/storm.txt").unlink()
    project.write(
        "docs/bank.txt",
        "Robbers killed a clerk. It is wrong to murder. The bank appointed a woman.",
    )
    project.finish()
    assert words(project) == {
        ("ambush.txt", "killed"),
        ("bank.txt", "killed"),
        ("garden.txt", "planted"),
    }
    assert words(project, "Hire") == set()
    assert not project.sql("SELECT * FROM rules WHERE text LIKE 'Verb murder %'")
    assert len(set(project.sql("SELECT id FROM parses")) - parsed) == 1
    project.run("resume", "Hire")
    assert "parsed" not in {event["event"] for event in project.finish()}
    assert words(project, "Hire") == {("bank.txt", "appointed")}


def test_the_budget_goes_to_likely_documents_and_a_killed_run_gives_the_same_rows(project):
    fill(project, CONFIG + "[parser]\nbudget_words = 5000")
    for number in range(60):
        line = "Pirates killed a sailor." if number % 2 else "Bakers sold fresh bread."
        project.write(f"docs/{number}.txt", f"{line} " + f"The town had {number} mills. " * 35)
    process = project.start()
    project.wait_for(lambda: project.sql("SELECT id FROM parses"))
    process.kill()
    process.wait()
    assert "parse budget spent" in {event["event"] for event in project.finish()}
    resumed = project.sql(ROWS)
    assert {(f"{number}.txt", "killed") for number in range(1, 60, 2)} <= words(project)
    assert 4800 < project.sql("SELECT sum(words) FROM parses")[0][0] <= 5000
    project.db = project.folder / "second.db"
    project.finish("--db", project.db)
    assert project.sql(ROWS) == resumed


def test_a_labelled_sample_stops_learning_and_a_bad_one_sets_only_its_event_aside(project):
    config = CONFIG.replace(
        "[events.Hire]", 'sample = "a.jsonl"\n[events.Hire]\nsample = "no.jsonl"'
    )
    fill(project, config)
    project.write("a.jsonl", labelled("A sniper killed the guard.", "killed"))
    project.run("start", "--until-idle", status=1)
    assert words(project) == {("ambush.txt", "killed"), ("storm.txt", "killed")}
    [(name, error)] = project.sql("SELECT key, error FROM failures")
    assert name == "Hire"
    assert "no.jsonl" in error


def test_an_empty_corpus_is_no_error(project):
    project.write("config.toml", CONFIG)
    project.write("docs/blank.txt", "…")
    assert {event["level"] for event in project.finish()} <= {"info", "warning"}
    assert project.sql(ROWS) == project.sql("SELECT * FROM failures") == []


def test_a_damaged_model_stops_the_run_and_blames_no_document(project):
    shutil.copytree(FOUND.model, project.folder / "model")
    project.write("model/ner/model", b"cut short")
    fill(project, CONFIG + '[parser]\nmodel = "model"')
    assert "cannot load the model" in project.run("start", "--until-idle", status=1).stderr
    assert project.sql("SELECT * FROM failures") == []


def test_an_event_of_format_1_gets_the_same_rows_and_their_status(project):
    format1.restore(project.db)
    rows = project.sql(ROWS)
    project.write("config.toml", format1.EVENT)
    assert "patterns learned" in {event["event"] for event in project.finish()}
    assert [row[:5] for row in project.sql(ROWS)] == [row[:5] for row in rows] != []
    assert project.sql("SELECT DISTINCT status FROM events") == [("actual",)]
