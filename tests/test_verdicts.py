"""A verdict or a seed applies to the name that was given, and to no other."""

import json
from contextlib import closing
from itertools import permutations

import pytest
from click.testing import CliRunner

from daemon.cli import main
from storage import database
from storage.focus import answers, predicates
from storage.focus.claims import Evidence, Score
from storage.focus.rules import StoredRule
from tests.test_publish import read, store
from workers.focus.classes.spec import ClassSpec, ClassState
from workers.focus.job import Result
from workers.language.names import key

SENTENCE = "We saw Graz (Styria), Bad Ischl and Bad."
FACTS = "SELECT instance, round(probability, 1), aliases FROM facts WHERE instance NOT LIKE 'Bad%'"


def result(*more):
    names = ("Graz", "Styria", "Bad Ischl", "Bad", *more)
    found = [Evidence(key(name), name, "saw X", 1, 0, SENTENCE) for name in names]
    found[0] = found[0]._replace(alias="Styria")
    scores = [
        Score(key(n), n, 1, [], [key("Styria")] * (n == "Graz")) for n in names if n != "Styria"
    ]
    return Result(ClassState(), scores, found, [StoredRule("saw X")])


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    with closing(database.connect(project.db, create=True)) as db:
        predicates.put(db, "City", "class", ClassSpec(labels=("city",)), "command")
    read(project, "a.jsonl", {"a": SENTENCE})

    def run(*arguments, status=0):
        done = CliRunner().invoke(main, arguments)
        assert done.exit_code == status, done.output
        return done.output

    return run


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(("right", "wrong"), list(permutations(["Graz", "Styria"])))
def test_conflicting_verdicts_undo_a_merge_in_any_order(project, run, order, right, wrong):
    steps = [
        lambda: store(project, result()),
        lambda: run("accept", "City", right),
        lambda: run("reject", "City", wrong),
    ]
    for number in order:
        steps[number]()
    assert {row[:2] for row in project.sql(FACTS)} == {(right, 1), (wrong, 0)}


def test_rejecting_an_alias_leaves_its_fact_and_withdrawing_joins_them_again(project, run):
    store(project, result())
    run("accept", "City", "Styria")
    assert project.sql(FACTS) == [("Graz", 1, '["Styria"]')]
    run("reject", "City", "Styria")
    assert sorted(project.sql(FACTS)) == [("Graz", 0.7, "[]"), ("Styria", 0, "[]")]
    run("withdraw", "City", "Styria")
    assert project.sql(FACTS) == [("Graz", 0.7, '["Styria"]')]


@pytest.mark.parametrize("command", ["accept", "reject"])
@pytest.mark.parametrize("typed", ["Bad Ischl", "Graz Bad Ischl", "Bad Ishl", "Gratz"])
def test_a_name_without_its_quotes_or_misspelt_is_refused(project, run, command, typed):
    store(project, result())
    assert "Did you mean" in run(command, "City", *typed.split(), status=2)
    assert project.sql("SELECT * FROM verdicts") == []
    run(command, "City", *typed.split(), "--exact")
    assert {text for (text,) in project.sql("SELECT text FROM verdicts")} == set(typed.split())


def test_a_verdict_during_publishing_leaves_no_row_without_a_probability(project, run):
    def judge_once_staged(db):
        city = predicates.named(db, "City")
        if not city.revision and db.execute("SELECT 1 FROM claims").fetchone():
            answers.add_verdicts(db, city, [answers.Verdict(key("Bad"), "Bad", False)])

    store(project, result("Enns"), judge_once_staged)
    assert project.sql("SELECT count(*) FROM verdicts") == [(1,)]
    store(project, result())
    assert project.sql("SELECT instance FROM facts WHERE probability IS NULL") == []


def test_seeds_add_up_and_can_be_taken_out(run):
    def seeds():
        return {row["name"]: row["seeds"] for row in json.loads(run("focus", "list", "--json"))}

    run("focus", "add", "City", "--seed", "Graz")
    run("focus", "add", "City", "--seed", "Linz", "--seed", "Graz")
    assert seeds()["City"] == ["Graz", "Linz"]
    run("focus", "add", "City", "--drop-seed", "graz", "--drop-seed", "Linz")
    assert seeds()["City"] == []
    assert "not a seed" in run("focus", "add", "City", "--drop-seed", "Wels", status=2)
    run("focus", "add", "Near", "--subject", "City", "--object", "City", "--seed", "Linz / Wels")
    run("focus", "add", "Near", "--seed", "Graz / Weiz", "--seed", "Enns / Linz")
    run("focus", "add", "Near", "--drop-seed", "Graz / Weiz")
    assert seeds()["Near"] == [["Linz", "Wels"], ["Enns", "Linz"]]
