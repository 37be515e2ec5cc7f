"""Tables: examples with columns, through the real parser and daemon."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import Project
from tests.test_events import FOUND
from workers.focus.events import examples, merging, parser, template
from workers.focus.events.merging import Account, Cell
from workers.focus.events.status import status_of
from workers.focus.events.syntax import nodes

CONFIG = """
workers = 1
[events.Deal]
seeds = [
  "[buyer: Acme] agreed to acquire [target: Zeta] for [price: $5 million].",
  "[buyer: Orion Foods] bought [target: Maple Bakeries] in [title: 2016].",
]
[events.Held]
seeds = ["[buyer: Acme] bought [target/Bank: Zeta]."]
[classes.Bank]
seeds = ["Norwood Savings"]
[[sources]]
kind = "corpus"
path = "news.jsonl"
keep_fields = ["date", "buyer"]
"""
NEWS = {
    "said": "Halden Corp said it will acquire Brill Robotics Inc for $40 million.",
    "again": "Halden acquired Brill Robotics in March 2019.",
    "company": "Tessel Group makes pumps. The company bought Norwood Savings for $2 billion.",
    "next": "Varna Mills acquired Lumen Paper. The price was $7 million.",
    "denied": "Texas Air is not interested in acquiring Pan Am.",
    "synonym": "Kestrel Media purchased Dorset Radio for $9 million.",
    "banks": "We visited banks such as Norwood Savings. The river froze.",
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tables"), encoder=True)
    project.write("config.toml", CONFIG)
    records = ({"id": name, "text": text, "date": f"day of {name}"} for name, text in NEWS.items())
    project.write("news.jsonl", "\n".join(map(json.dumps, records)))
    project.finish()
    return project


def exported(project, *arguments):
    return list(csv.DictReader(io.StringIO(project.run("export", *arguments).stdout)))


def test_rows_have_the_users_columns_with_whole_and_resolved_fillers(done):
    rows = done.sql("SELECT document, buyer, target, price, title, status FROM table_Deal")
    assert set(rows) >= {
        ("said", "Halden Corp", "Brill Robotics Inc", "$40 million", None, "planned"),
        ("again", "Halden", "Brill Robotics", None, "March 2019", "actual"),
        ("company", "Tessel Group", "Norwood Savings", "$2 billion", None, "actual"),
        ("next", "Varna Mills", "Lumen Paper", "$7 million", None, "actual"),
        ("denied", "Texas Air", "Pan Am", None, None, "denied"),
        ("synonym", "Kestrel Media", "Dorset Radio", "$9 million", None, "actual"),
    }
    assert "banks" not in {row[0] for row in rows}
    query = "SELECT document, text, text_start FROM events JOIN event_arguments ON event_id = id"
    for document, text, start in done.sql(query):
        assert NEWS[document][start:].startswith(text)


def test_a_column_that_is_held_to_a_class_takes_only_its_members(done):
    assert done.sql("SELECT target FROM table_Held") == [("Norwood Savings",)]


def test_exports_lead_with_the_columns_keep_fields_and_leave_out_denials(done):
    rows = {row["document"]: row for row in exported(done, "Deal")}
    assert list(rows["said"])[:4] == ["buyer", "target", "price", "title"]
    assert {"row_title", "field_buyer"} <= rows["said"].keys()
    assert (rows["said"]["buyer"], rows["said"]["date"]) == ("Halden Corp", "day of said")
    assert {row["document"] for row in exported(done, "Deal", "--denied")} - set(rows) == {"denied"}
    assert "Halden Corp" in {row["buyer"] for row in done.json("facts", "Deal")}
    assert done.run("facts", "Deal").stdout.split()[:3] == ["buyer", "target", "price"]


@pytest.mark.parametrize("option", ["--evidence", "--occurrences"])
def test_a_classs_sentences_carry_kept_fields(done, option):
    rows = [row for row in exported(done, "Bank", option) if row["document"]]
    assert rows
    assert all(row["date"] == f"day of {row['document']}" for row in rows)


def test_two_reports_of_one_event_merge_with_both_sources(done):
    [row] = [row for row in exported(done, "Deal", "--merged") if row["reports"] != "1"]
    assert (row["price"], row["title"], row["status"]) == ("$40 million", "March 2019", "actual")
    assert sorted(row["documents"].split(" | ")) == ["again", "said"]
    assert row["date"] == "day of again | day of said"
    assert "Only an event" in done.run("export", "Bank", "--merged", status=2).stderr


def test_verdicts_apply_at_once_move_the_wordings_other_rows_and_can_be_withdrawn(done):
    def rows():
        return dict(done.sql("SELECT document, probability FROM table_Deal"))

    before = rows()
    [(row,)] = done.sql("SELECT id FROM table_Deal WHERE document = 'again'")
    asked = {question["instance"] for question in done.json("review", "Deal")}
    assert "Verb purchase *" in asked
    assert "Verb acquire *" not in asked
    done.run("reject", "Deal", "Verb purchase *", row)
    assert before.keys() - rows().keys() == {"synonym", "again"}
    assert rows()["next"] < before["next"]
    [(other,)] = done.sql("SELECT id FROM table_Deal WHERE document = 'next'")
    explained = done.json("explain", "Deal", other)
    odds = sum(reason["weight"] for reason in explained["reasons"])
    assert 1 / (1 + 2.71828**-odds) == pytest.approx(rows()["next"], abs=0.005)
    done.run("withdraw", "Deal", "Verb purchase *", row)
    assert rows() == before


def test_only_the_likely_sentences_of_a_long_corpus_are_parsed(project):
    project.write("config.toml", '[events.Deal]\nseeds = ["[a: Acme] expels [b: Zeta]."]')
    filler = "".join(f"It was the {n}th of them and so on and on. " * 4 for n in range(2500))
    project.write("a.txt", f"{filler}Halden expelled Brill. {filler}")
    project.finish("--corpus", "a.txt")
    assert project.sql("SELECT a, b FROM table_Deal") == [("Halden", "Brill")]
    assert project.sql("SELECT words FROM parsed")[0][0] < 100


@pytest.mark.parametrize(
    ("seed", "word", "routes"),
    [
        ("[a: Acme] said it will buy [b: Zeta].", "Verb buy *", ["Arg0", "Arg1"]),
        ("[a: Acme] plans to step down as [b: mayor].", "Verb step_down *", ["Arg0", "Arg2"]),
        ("They announced the sale of [a: Zeta].", "Noun sale *", ["Arg1"]),
        ("[a: Acme] [announced] the sale.", "Verb announce *", ["Arg0"]),
        ("[a: Criminals] phished [b: customers].", "Verb phish *", ["Arg0", "Arg1"]),
    ],
)
def test_an_example_gives_its_real_trigger_and_the_ways_to_its_columns(seed, word, routes):
    read = template.read(FOUND, seed)
    assert (read.patterns, [slot.way.route for slot in read.slots]) == ((word,), routes)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Acme *bought Zeta.", "actual"),
        ("Acme has managed to *buy Zeta.", "actual"),
        ("Acme did not deny that it *bought Zeta.", "actual"),
        ("Acme did not disclose the price of the *acquisition.", "actual"),
        ("Acme agreed to *buy Zeta.", "planned"),
        ("Acme is considering the *purchase of Zeta.", "planned"),
        ("Regulators studied the proposed *merger.", "planned"),
        ("Acme has no plans to *buy Zeta.", "denied"),
        ("Acme called off the *merger.", "denied"),
        ("No one was *killed.", "denied"),
        ("Judges are *appointed by the president.", "general"),
        ("Attackers can *steal passwords.", "general"),
    ],
)
def test_status(sentence, expected):
    [(_, [tree])] = parser.parse_whole(FOUND, [sentence.replace("*", "")])
    [trigger] = [node for node in nodes(tree) if node.start == sentence.index("*")]
    assert status_of(trigger) == expected


def test_reports_stay_apart_if_a_column_differs_or_nothing_singles_them_out():
    def account(text_id, status="actual", **texts):
        cells = [Cell(k, v, "ORG", 0, named=v.istitle()) for k, v in texts.items()]
        return Account(text_id, status, 1 - text_id / 10, cells)

    accounts = [
        account(1, a="Acme Corp", b="Zeta"),
        account(2, "planned", a="Acme", b="Zeta Inc"),
        account(3, a="Acme", b="Brill"),
        account(4, "denied", a="Acme", b="Zeta"),
        account(5, a="rebels", b="soldiers"),
        account(6, a="rebels", b="soldiers"),
    ]
    assert merging.leaders(accounts) == [0, 0, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        (["[buyer: Acme bought Zeta."], "no partner"),
        (["[buyer:] bought Zeta."], "lacks a name or a filler"),
        (["[a: X] met [A: Y]."], "differ only in case"),
        (["[a/Bank: X] fell.", "[a/City: X] rose."], "both Bank and City"),
    ],
)
def test_a_bad_example_is_refused_with_its_cause(seeds, message):
    with pytest.raises(ValueError, match=message):
        examples.columns(seeds)


@given(st.lists(st.sampled_from(["[", "]", ":", "/", " ", "a", "[b: Ann]", " met ", "[c: $5]"])))
def test_any_example_is_read_or_refused(parts):
    try:
        named = examples.columns([seed := "".join(parts)])
    except ValueError:
        return
    assert template.slots(FOUND, [seed]).keys() <= named.keys()
