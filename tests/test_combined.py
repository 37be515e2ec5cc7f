"""The default assessor, on an invented world whose truth is known."""

import json
import random
from itertools import pairwise

import pytest

from storage import database
from tests.conftest import Project
from workers.focus import job, kinds
from workers.settings import Assessor, Settings

draw = random.Random(0)


def invent(count):
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return ["".join(draw.sample(syllables, 3)).capitalize() for _ in range(count)]


PORTS, HIDDEN, PEAKS, COASTS, PEOPLE = invent(60), invent(10), invent(60), invent(5), invent(400)
BOTH, PAIR = PORTS[0], "Ulmar and Vessa"
AS_PORT = [
    "Ships dock at {} daily.",
    "The harbour master of {} resigned.",
    "Cargo was unloaded in {} by crane.",
    "Ferries sail from {} at dawn.",
]
AS_PEAK = ["Climbers scaled {} in winter.", "The summit of {} is icy.", "Snow covers {} all year."]


def world():
    ports, peaks = [*PORTS, PAIR], [*PEAKS, BOTH]
    lines = []
    for names, label, contexts in ((ports, "ports", AS_PORT), (peaks, "peaks", AS_PEAK)):
        for name in names:
            lines += [f"Maps show {label} such as {name}.", f"We saw {name} and other {label}."]
            lines += [context.format(name) for context in contexts * 2]
    for name in HIDDEN:
        lines += [context.format(name) for context in AS_PORT]
        lines += [f"Goods reach {p}, {name} and {q}." for p, q in [draw.sample(PORTS, 2)] * 2]
    for name in COASTS:  # Near misses: common, often used like a port, and once called one.
        lines += [f"Ships dock at {name} daily.", f"The whole of {name} is sandy."] * 20
        lines.append(f"Maps show ports such as {name}.")
    for name in PEOPLE:
        lines += [f"A letter to {name} was lost.", f"Nobody knew {name} well."]
    lines += [f"They chose {PAIR} again."] * 5
    draw.shuffle(lines)
    return [" ".join(lines[at : at + 5]) for at in range(0, len(lines), 5)]


TEXTS = world()


def build(project, texts=TEXTS):
    project.write("docs/a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    project.finish("--corpus", "docs", "--class", "Port", "--class", "Peak")
    return project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(Project(tmp_path_factory.mktemp("world"), encoder=True))


def test_members_are_believed_and_near_misses_rank_below_them(built):
    believed = built.instances("Port", 0.9)
    assert len(believed & set(PORTS)) >= 55
    assert believed <= {*PORTS, *HIDDEN, *COASTS, PAIR}
    assert not {fact["instance"] for fact in built.json("facts", "Port")[:55]} & set(COASTS)


def test_names_that_no_rule_finds_are_harvested_with_sentences(built):
    harvested = built.instances("Port", 0.5) - {*PORTS, *COASTS, PAIR}
    assert len(harvested & set(HIDDEN)) >= 8 and not harvested & {*PEAKS, *PEOPLE}
    [row, *_] = built.json("explain", "Port", HIDDEN[0])["evidence"]
    assert HIDDEN[0] in row["sentence"] and "port" not in row["rule"]


def test_a_homonym_is_believed_in_both_classes(built):
    assert BOTH in built.instances("Port", 0.9) & built.instances("Peak", 0.9)


def test_a_fragment_is_not_believed_on_the_strength_of_the_whole(built):
    assert PAIR in built.instances("Port", 0.9)
    assert not {"Ulmar", "Vessa"} & built.instances("Port", 0.2)


def test_the_reasons_add_up_to_the_probability(built):
    fact = built.json("explain", "Port", PORTS[1].lower())
    total = sum(reason["weight"] for reason in fact["reasons"])
    assert total == pytest.approx(fact["log_odds"], abs=0.05)
    assert 1 / (1 + 2.718282**-total) == pytest.approx(fact["probability"], abs=0.01)


def test_many_rounds_do_not_drift(built):
    db = database.connect(built.db)
    kind, port = kinds.named(db, "Port")
    outcome = kind.train(db, kind.job(port, Settings(assessor=Assessor(rounds=20))))
    believed = {score.spelling for score in outcome.scores if score.log_odds > 2.2}
    assert len(believed) >= 55 and believed <= {*PORTS, *HIDDEN, *COASTS, PAIR}


def test_the_order_of_documents_changes_nothing(built, tmp_path):
    project = Project(tmp_path, encoder=True)
    query = "SELECT class, instance, probability, mentions FROM facts ORDER BY 1, 2"
    assert build(project, TEXTS[::-1]).sql(query) == built.sql(query)


def test_verdicts_override_retrain_and_outlive_a_purge(project):
    build(project)
    questions = project.json("review", "Port")
    assert len(questions) == 40 and questions[0]["probability"] < 0.9
    project.run("review", "Port", input="n\nq\n")
    project.run("accept", "Port", COASTS[0], "Nowhere Bay")
    expected = {questions[0]["instance"]: 0, COASTS[0]: 1, "Nowhere Bay": 1}
    query = "SELECT instance, probability FROM facts WHERE verdict IS NOT NULL"
    assert dict(project.sql(query)) == expected
    assert [e["focus"] for e in project.finish() if e["event"] == "assessed"] == ["Port"]
    project.run("focus", "remove", "Port", "--purge")
    project.finish("--class", "Port")
    assert dict(project.sql(query)) == expected


def test_a_few_new_documents_are_assessed_apart(project):
    filler = [f"Entry {n}. " + "it was all so very still " * 2000 for n in range(110)]
    assert sum(map(len, filler)) > job.SMALL_CHARACTERS
    build(project, TEXTS + filler)
    before = project.instances("Port", 0.9)
    for number, context in enumerate(
        [*AS_PORT, "Maps show ports such as {}.", "We saw {} and other ports."]
    ):
        project.write(f"docs/{number}.txt", context.format("Quaymouth"))
    assert {e["trained"] for e in project.finish() if e["event"] == "assessed"} == {False}
    assert "Quaymouth" in project.instances("Port", 0.7) - project.instances("Peak", 0.2)
    assert project.instances("Port", 0.9) >= before
    # A verdict trains again.
    project.write("docs/late.txt", "Nobody knew Latecomer well.")
    project.run("accept", "Port", "Latecomer")
    assert ("Port", True) in {(e.get("focus"), e.get("trained")) for e in project.finish()}
    assert project.instances("Port", 0.7) >= before | {"Quaymouth"}
    [row] = project.json("explain", "Port", "Latecomer")["evidence"]
    assert row["sentence"] == "Nobody knew Latecomer well."


def test_a_list_of_believed_members_offers_its_other_items(project):
    items = "".join(f"<li>{name}</li>" for name in [*PORTS[1:9], "Wharfside (pop. 900)"])
    project.write(
        "docs/list.html", f"<p>Where our ships call, all the year round:</p><ul>{items}</ul>"
    )
    fact = build(project).json("explain", "Port", "Wharfside")
    assert fact["probability"] > 0.8 and "list" in fact["evidence"][0]["rule"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "Drug",
            "Drugs such as imatinib (Gleevec) and 5-fluorouracil were given. Imatinib is a drug.",
            {"imatinib": ["Gleevec", "Imatinib"], "5-fluorouracil": []},
        ),
        (
            "Drug",
            "They prescribe drugs such as statins. Statins such as atorvastatin are cheap.",
            {"atorvastatin": [], "statins": ["Statins"]},
        ),
        (
            "Company",
            "Companies such as Acme Inc. grew. Acme and other companies hired.",
            {"Acme Inc.": ["Acme"]},
        ),
        (
            "Fruit",
            "We sell fruits such as figs. They grow fig and other fruits.",
            {"fig": ["figs"]},
        ),
        ("City", "It is a city with many parks. The form of Lyon changed.", {}),
    ],
)
def test_one_fact_for_one_thing(project, name, text, expected):
    project.write("a.txt", text)
    project.finish("--corpus", "a.txt", "--class", name)
    rows = project.json("facts", name, "--min-probability", "0.4")
    assert {row["instance"]: sorted(row["aliases"]) for row in rows} == expected
    assert "Starved" in project.run("status").stdout


def test_a_tiny_corpus_does_not_believe_one_list_for_every_class(project):
    project.write(
        "a.txt",
        "Cities such as Paris, Lyon and Berlin are large. Countries such as France, Germany and"
        " Peru are rich. Dear customer Thanks for that.",
    )
    project.finish("--corpus", "a.txt", *"--class City --class Country --class Customer".split())
    assert project.instances("City", 0.5) == {"Paris", "Lyon", "Berlin"}
    assert project.instances("Country", 0.5) == {"France", "Germany", "Peru"}
    assert project.instances("Customer", 0.9) == set()


def test_seeds_match_in_any_case_and_a_lost_one_is_reported(project):
    project.write("a.txt", "Quinine treats malaria. He took Zoloft too.")
    project.run("focus", "add", "Drug", *"--seed quinine --seed zoloft --seed aspirin".split())
    project.finish("--corpus", "a.txt")
    assert project.instances("Drug", 0.9) == {"Quinine", "Zoloft"}
    assert "no document names: aspirin" in project.run("status").stdout


def test_a_verdict_is_never_misread_and_can_be_withdrawn(project):
    project.write("a.txt", "We like cheeses such as Brie, Sauternes and Edam.")
    project.finish("--corpus", "a.txt", "--class", "Cheese")
    before = project.sql("SELECT instance, probability FROM facts ORDER BY 1")
    assert "Did you mean Sauternes" in project.run("reject", "Cheese", "Sauterne", status=2).stderr
    project.write("v.csv", "instance,verdict\nBrie,yes\nSauternes,no\nEdam,\n")
    project.run("accept", "Cheese", "--file", "v.csv")
    assert project.instances("Cheese", 1) == {"Brie", "Edam"} == project.instances("Cheese", 0.01)
    project.run("withdraw", "Cheese", "brie", "Sauternes", "Edam")
    assert project.sql("SELECT instance, probability FROM facts ORDER BY 1") == before


REPORT = [
    "Director George Tenet briefed the FBI. Tenet said that people such as Richard Clarke agreed.",
    "Later George Tenet met Condoleezza Rice at the Pentagon. Rice told Tenet that the FBI knew.",
    "Patients with Hodgkin lymphoma (HL) had  fever.\nHL is a disease, as is heparin-induced gout.",
    "Hypertension is common. We treated hypertension and asthma in 30 patients with hypertension.",
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"), encoder=True)
    lines = (json.dumps({"id": str(number), "text": text}) for number, text in enumerate(REPORT))
    project.write("a.jsonl", "\n".join(lines))
    project.finish("--corpus", "a.jsonl", "--class", "Person", "--class", "Disease")
    return project


def test_a_class_name_alone_finds_members_that_no_pattern_names(report):
    people, diseases = report.instances("Person", 0.4), report.instances("Disease", 0.4)
    assert people >= {"George Tenet", "Condoleezza Rice"}
    assert not report.instances("Person", 0.5) & {"FBI", "Pentagon"}
    assert diseases >= {"hypertension", "asthma"} and not diseases & {"patients", "FBI"}


def test_occurrences_are_exact_and_counted_under_the_whole_name(report):
    query = "SELECT class, document, text_start, text_end, text FROM occurrences ORDER BY 1, 2, 3"
    rows = report.sql(query)
    assert all(REPORT[int(number)][start:end] == text for _, number, start, end, text in rows)
    assert all(a[:2] != b[:2] or a[3] <= b[2] for a, b in pairwise(rows))
    query = "SELECT instance, mentions FROM facts WHERE probability >= 0.4"
    counted = {"George Tenet": 4, "Hodgkin lymphoma": 3, "hypertension": 3}
    assert counted.items() <= dict(report.sql(query)).items()


def test_explain_accounts_for_a_phrase_that_is_no_fact(report):
    said = report.run("explain", "Person", "is common", status=1).stderr
    assert "1 time" in said and "too low" in said and "log-odds" in said
    assert "No document has" in report.run("explain", "Person", "Napoleon", status=1).stderr
