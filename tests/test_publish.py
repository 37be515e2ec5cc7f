"""Storing results: occurrences, and runs that are replaced or abandoned."""

import csv
import io
import json
import re
from contextlib import closing

import numpy as np
import pytest
import trio

from storage import database
from storage.focus import facts, predicates
from storage.focus.claims import Evidence, Score
from storage.focus.places import Occurrences
from storage.focus.rules import StoredRule
from storage.ingest import documents, sources
from tests.network import InlineRuntime
from workers.focus import kinds, publish
from workers.focus.classes.spec import ClassSpec, ClassState
from workers.focus.job import Result
from workers.focus.schedule import Due
from workers.ingest import walk
from workers.ingest.settings import Corpus
from workers.settings import Settings

TEXTS = {
    "a": "🙂 We left Graz. Then Gratz and Linz came into view,\nand all was well.\n\nGraz again.",
    "b": "Linz has trams.",
}
KEYS = {"Graz": "graz", "Gratz": "gratz", "Linz": "linz", "Wels": "wels"}
CHANCES = {"Graz": 0.9, "Gratz": 0.7, "Linz": 0.4999, "Wels": 0.6}
VIEW = "SELECT instance, document, text, text_start, text_end, probability FROM occurrences"


def read(project, name, texts):
    """Store a file of records as the corpus reader does."""
    lines = (json.dumps({"id": id_, "title": "Trips", "text": text}) for id_, text in texts.items())
    path = project.write(name, "\n".join(lines))
    with closing(database.connect(project.db)) as db:
        sources.put(db, name, Corpus(path=str(path)), "command")
        version = walk.survey(str(path), None, {}).versions
        for parts in walk.read(Corpus(path=str(path)), list(version.items()), False):
            sources.add_parts(db, name, parts)


def found_in(project, names=tuple(KEYS), trained=True, **more):
    """A result with every place of these names."""
    with closing(database.connect(project.db)) as db:
        places = [
            (names.index(match[0]), text_id, *match.span(), CHANCES[match[0]])
            for (text_id,) in project.sql("SELECT id FROM texts")
            for match in re.finditer("|".join(names), documents.text(db, text_id))
        ]
    name, text_id, start, end, chance = map(np.array, zip(*reversed(places), strict=True))
    keys = [KEYS[name] for name in names]
    occurrences = Occurrences(keys, names, name, name, text_id, start, end, chance.astype("f4"))
    scores = [Score(KEYS[n], n, 3, [], ["gratz"] * (n == "Graz")) for n in names if n != "Gratz"]
    return Result(ClassState(), scores, occurrences=occurrences, trained=trained, **more)


def store(project, result, interrupt=None):
    """Publish. `interrupt` is called before each transaction, with a connection of its own."""

    async def run():
        rt = InlineRuntime(project.db, Settings())
        write = rt.write

        async def interrupted(*arguments):
            if interrupt:
                interrupt(db)
            return await write(*arguments)

        rt.write = interrupted
        kind, city = kinds.named(db, "City")
        due = Due(city, kind.inputs(db, city, Settings()), result.trained)
        try:
            await publish.publish(rt, due, publish.pack(result, 0))
        finally:
            await rt.aclose()

    with closing(database.connect(project.db)) as db:
        trio.run(run)


def mentions(project):
    counted = dict(project.sql("SELECT instance, mentions FROM facts WHERE mentions"))
    assert counted == dict(project.sql("SELECT instance, count(*) FROM occurrences GROUP BY 1"))
    return counted


@pytest.fixture
def city(project):
    with closing(database.connect(project.db, create=True)) as db:
        predicates.put(db, "City", "class", ClassSpec(labels=("city",)), "command")
    read(project, "first.jsonl", TEXTS)
    store(project, found_in(project))
    return project


def test_offsets_point_into_the_users_own_field(city):
    rows = city.sql(VIEW)
    assert all(TEXTS[document][start:end] == text for _, document, text, start, end, _ in rows)
    assert sorted((name, text, chance) for name, _, text, *_, chance in rows) == [
        ("Graz", "Gratz", 0.7),
        *[("Graz", "Graz", 0.9)] * 2,
        *[("Linz", "Linz", 0.499)] * 2,
    ]


def test_a_fact_that_no_rule_found_has_mentions_aliases_and_sentences(city):
    assert mentions(city) == {"Graz": 3, "Linz": 2}
    fact = city.json("explain", "City", "gratz")
    assert (fact["instance"], fact["aliases"]) == ("Graz", ["Gratz"])
    assert {quote["sentence"] for quote in fact["evidence"]} == {
        "🙂 We left Graz.",
        "Then Gratz and Linz came into view, and all was well.",
        "Graz again.",
    }
    assert len(city.json("explain", "City", "Graz", "--limit", "2")["evidence"]) == 2
    assert all(question["sentence"] for question in city.json("review", "City"))
    city.run("report")
    assert "Linz has trams." in (city.folder / "report.html").read_text()
    [status] = city.json("status")["focus"]
    assert (status["candidates"], status["believed"], status["members"]) == (2, 2, 2)
    with closing(database.connect(city.db)) as db:
        spellings = facts.spellings(db, predicates.named(db, "City"))
    assert [row[2] for row in spellings] == ["Gratz", "Graz", "Linz"]


def test_export_has_a_row_for_each_place_with_its_sentence(city):
    text = city.run("export", "City", "--occurrences", "--min-probability", "0.5").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["text"], row["text_start"]) for row in rows] == [
        ("Graz", "10"),
        ("Gratz", "21"),
        ("Graz", str(TEXTS["a"].rindex("Graz"))),
    ]
    assert rows[2]["sentence"] == "Graz again."
    assert len(city.json("export", "City", "--occurrences")) == 5
    city.run("export", "City", "--occurrences", "--evidence", status=2)


def test_every_copy_of_a_text_is_listed_and_places_go_with_the_last(city):
    read(city, "copy.jsonl", {"c": TEXTS["b"]})
    assert mentions(city) == {"Graz": 3, "Linz": 3}
    store(city, found_in(city))
    assert mentions(city) == {"Graz": 3, "Linz": 3}
    city.run("source", "remove", "first.jsonl", "--purge")
    assert city.sql(VIEW) == [("Linz", "c", "Linz", 0, 4, 0.499)]
    assert city.sql("SELECT instance, mentions FROM facts") == [("Linz", 1)]


def test_a_text_that_is_deleted_during_a_job_is_left_out(city):
    result = found_in(city)
    store(city, result, lambda db: db.execute("DELETE FROM documents WHERE name = 'a'"))
    assert mentions(city) == {"Linz": 1}


def test_no_place_names_a_rejected_fact(city):
    city.run("reject", "City", "Gratz")
    query = "SELECT DISTINCT probability FROM occurrences WHERE text = 'Gratz'"
    assert city.sql(query) == [(0,)]
    city.run("withdraw", "City", "Gratz")
    assert city.sql(query) == [(0.7,)]


def test_an_update_adds_only_new_texts_and_a_training_replaces_all(city):
    read(city, "more.jsonl", {"c": "From Wels to Linz."})
    store(city, found_in(city, trained=False))
    assert mentions(city) == {"Graz": 3, "Linz": 3, "Wels": 1}
    store(city, found_in(city, ("Wels",)))
    assert city.sql("SELECT instance, mentions FROM facts") == [("Wels", 1)]
    assert (
        city.sql("SELECT count(*) FROM places") == city.sql("SELECT count(*) FROM runs") == [(1,)]
    )


class KilledError(Exception):
    pass


def test_a_run_that_is_cut_short_shows_no_places_and_leaves_nothing_behind(city):
    def kill_once_staged(db):
        if db.execute("SELECT count(DISTINCT run) FROM places").fetchone()[0] == 2:
            raise KilledError

    before = city.sql(VIEW)
    stray = Evidence("enns", "Enns", "at X", 1, 0, "At Enns.")
    result = found_in(city, ("Linz",), evidence=[stray], rules=[StoredRule("at X")])
    with pytest.raises(KilledError):
        store(city, result, kill_once_staged)
    assert city.sql(VIEW) == before
    assert city.sql("SELECT trained FROM predicates") == [(None,)]
    store(city, found_in(city, rules=[StoredRule("at X")]))
    assert city.sql(VIEW) == before
    assert city.instances("City") == {"Graz", "Linz"}
    assert city.sql("SELECT count(*) FROM runs") == [(1,)]


def test_a_result_for_a_focus_that_has_changed_is_dropped(city):
    before = city.sql(VIEW)
    change = "UPDATE predicates SET revision = 9 WHERE (SELECT count(*) FROM runs) = 2"
    store(city, found_in(city, ("Linz",)), lambda db: db.execute(change))
    assert city.sql(VIEW) == before
    assert city.sql("SELECT count(*) FROM runs") == [(1,)]
