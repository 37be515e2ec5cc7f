"""Answers through the commands, in a world whose "craft" are half ships and half trades."""

import json
import random
import re
import shutil

import pytest
from click.testing import CliRunner

from daemon.cli import main
from tests.conftest import Project

draw = random.Random(1)
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
SHIPS, TRADES = (
    ["".join(draw.sample(SYLLABLES, 3)).capitalize() for _ in range(40)] for _ in range(2)
)
AS_SHIP = ["The crew sailed {} into port.", "A storm sank {} off the coast."]
AS_TRADE = ["Apprentices learn {} in school.", "Her father practised {} for years."]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    lines = [f"The old Grand {SHIPS[0]} was rebuilt."]
    for names, contexts in ((SHIPS, AS_SHIP), (TRADES, AS_TRADE)):
        lines += [context.format(name) for name in names for context in contexts]
        lines += [f"People admire crafts such as {name}." for name in names]
    project = Project(tmp_path_factory.mktemp("crafts"))
    project.write("a.jsonl", "".join(json.dumps({"text": line}) + "\n" for line in lines))
    project.finish("--corpus", "a.jsonl", "--class", "Craft")
    return project


@pytest.fixture
def run(first, project, monkeypatch):
    shutil.copytree(first.folder, project.folder, dirs_exist_ok=True)
    monkeypatch.chdir(project.folder)

    def run(*arguments, typed="", status=0):
        done = CliRunner().invoke(main, arguments, "".join(f"{t}\n" for t in typed.split(",")))
        assert done.exit_code == status, done.output
        return done.output

    return run


def probabilities(project):
    return dict(project.sql("SELECT instance, probability FROM facts"))


def upcoming(run, limit):
    listed = json.loads(run("review", "Craft", "--json", "--limit", str(limit)))
    return [question["instance"] for question in listed]


def teach(run, rounds):
    for _ in range(rounds):
        names = upcoming(run, 10)
        for command, right in (("accept", True), ("reject", False)):
            if chosen := [name for name in names if (name in SHIPS) == right]:
                run(command, "Craft", "--exact", *chosen)


def test_answers_sort_the_other_names_without_a_daemon_and_training_keeps_that(project, run):
    assert len(project.instances("Craft", 0.5) & set(TRADES)) > 20
    teach(run, 2)
    for _ in range(2):
        likely = project.instances("Craft", 0.5)
        assert len(likely & set(SHIPS)) >= 38 and len(likely & set(TRADES)) <= 2
        places = project.sql("SELECT instance FROM occurrences WHERE probability >= 0.5")
        assert {name for (name,) in places} <= likely
        project.finish()
    [(name,), *_] = project.sql("SELECT instance FROM facts WHERE verdict IS NULL")
    explained = json.loads(run("explain", "Craft", name, "--json"))
    assert "answers about other facts" in [reason["text"] for reason in explained["reasons"]]
    total = sum(reason["weight"] for reason in explained["reasons"])
    assert total == pytest.approx(explained["log_odds"], abs=0.05)


def test_undo_and_withdraw_put_every_probability_back(project, run):
    before, [name] = probabilities(project), upcoming(run, 1)
    said = run("review", "Craft", typed="n,u,u,q")
    assert f"«{name}»" in said and "no answer to undo" in said and "Stored 0" in said
    assert probabilities(project) == before
    run("review", "Craft", typed="n,q")
    assert sum(before[k] != v for k, v in probabilities(project).items()) > 20
    run("withdraw", "Craft", name)
    assert probabilities(project) == before


def test_skipped_questions_do_not_return_and_progress_is_shown(run):
    said = run("review", "Craft", "--limit", "14", typed=",".join("s" * 9 + "n" * 5))
    assert len(set(re.findall(r"^(.+) \(\d\.\d\d.*\)$", said, re.MULTILINE))) == 14
    assert "After 5 answers" in said and "Estimated precision" in said and "Stored 5" in said


def test_same_as_makes_one_row_that_outlives_training_until_it_is_withdrawn(project, run):
    alias, fact = SHIPS[1:3]
    query = "SELECT instance, aliases, mentions FROM facts WHERE instance IN (?, ?)"
    assert "no fact" in run("review", "Craft", typed="a,Nowhere Else,q")
    run("accept", "Craft", alias, "--same-as", fact)
    assert project.sql(query, alias, fact) == [(fact, f'["{alias}"]', 6)]
    project.finish()
    assert project.sql(query, alias, fact) == [(fact, f'["{alias}"]', 6)]
    run("withdraw", "Craft", alias)
    assert sorted(project.sql(query, alias, fact)) == sorted([(alias, "[]", 3), (fact, "[]", 3)])
    assert "same name" in run("accept", "Craft", fact, "--same-as", fact.upper(), status=2)


def test_a_longer_name_takes_the_place_and_similar_names_lose_nothing(project, run):
    before, longer = probabilities(project), f"Grand {SHIPS[0]}"
    run("reject", "Craft", SHIPS[0], "--instead", longer)
    after = probabilities(project)
    assert (after[SHIPS[0]], after[longer]) == (0, 1)
    assert sum(after[name] - before[name] for name in SHIPS[1:]) > -0.5
    project.finish()
    assert project.sql("SELECT text FROM occurrences WHERE instance = ?", longer) == [(longer,)]


def test_an_audit_states_the_precision_of_a_sample_of_the_believed(project, run):
    teach(run, 1)
    believed = project.instances("Craft", 0.9)
    sample = json.loads(run("review", "Craft", "--audit", "--json", "--limit", "3"))
    assert len(sample) == 3 and {question["instance"] for question in sample} <= believed
    said = run("review", "Craft", "--audit", "--limit", "500", typed="n" + ",y" * len(believed))
    assert f"of {len(believed)} believed results, {len(believed) - 1} were right" in said
    assert "95% Wilson interval" in said
