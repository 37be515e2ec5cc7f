"""Copied sentences and near-copies count once, and every place is still listed."""

import json
import os
import random
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage import database
from storage.index import repeats
from storage.index.tokens import tokenize
from tests.network import page
from tests.test_names import indexed
from tests.test_politeness import crawl, paths, world  # noqa: F401
from workers.focus import quiet

# ruff: noqa: F811
WORDS = [a + b for a in "bcdfghklmnprstvz" for b in ("ab", "el", "im", "on", "ur", "y")]


def prose(seed, sentences=12):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=12)).capitalize() + "." for _ in range(sentences)]


def counted(folder, *batches):
    """The words that are no repeats, sorted."""
    segments, words = indexed(folder, *batches), []
    for segment, bits in zip(segments, repeats.find(segments), strict=True):
        at = np.arange(len(segment.ids))
        words += [segment.words[i] for i in segment.ids[~repeats.among(bits, at, at + 1)]]
    return sorted(filter(str.isalnum, words))


def words_of(*lines):
    return sorted(filter(str.isalnum, tokenize(" ".join(lines))))


def test_a_copied_sentence_counts_once_whatever_its_marks(tmp_path):
    one, other = prose(1), prose(2)
    texts = [" ".join(one), " ".join([*other, f"\n> “{one[3][:-1]}!”\n", other[0]])]
    assert counted(tmp_path, texts[:1], texts[1:]) == words_of(*one, *other)


def test_a_copied_list_counts_once_but_a_shared_heading_does_not(tmp_path):
    menu = ["Home", "Graz", "Linz", "About"]
    pages = [[*prose(n), "Results", *prose(n + 2), *menu] for n in (1, 2)]
    found = counted(tmp_path, list(map("\n".join, pages)))
    assert [found.count(word) for word in ("Results", "Graz", "Linz")] == [2, 1, 1]


def test_of_another_draft_only_what_it_adds_counts(tmp_path):
    first = prose(1)
    changed = [line.split() for line in first]
    for number, line in enumerate(changed):
        line[5] = f"new{number}"
    drafts = [" ".join(first), " ".join(map(" ".join, changed[:-1]))]
    assert counted(tmp_path, drafts) == words_of(*first, *(f"new{n}" for n in range(11)))


@given(st.lists(st.lists(st.sampled_from([*prose(0, 4), "Graz", "-", ""]), max_size=5), max_size=5))
def test_no_word_is_lost_and_order_does_not_matter(tmp_path_factory, lines):
    folder, texts = tmp_path_factory.mktemp("index"), sorted({"x", *map("\n".join, lines)})
    found = counted(folder, texts)
    assert set(found) == set(words_of(*texts))
    assert counted(folder, *([text] for text in reversed(texts))) == found


@pytest.mark.parametrize("method", ["combined", "hybrid"])
def test_replies_and_drafts_move_no_probability(project, method):
    said = "We now ship to countries such as Wakanda."
    report = " ".join([*prose(1), "Aid reached countries such as Chile, Peru and Genovia."])
    texts = [said, report, *(" ".join(prose(n, 3)) for n in (2, 3))]
    project.write("config.toml", f'[assessor]\nmethod = "{method}"\n[classes.Country]\n')

    def beliefs(texts):
        project.write("docs/a.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
        project.finish("--corpus", "docs")
        found = dict(project.sql("SELECT instance, probability FROM facts"))
        return [found[name] for name in ("Wakanda", "Chile", "Peru", "Genovia")]

    before = beliefs(texts)
    replies = [f"{reply}\n\n> {said}" for reply in texts[2:]]
    drafts = [report + "\n", report.replace("Aid reached", "Help got to")]
    assert beliefs(texts[:2] + replies + drafts) == pytest.approx(before, abs=0.03)
    places = "SELECT mentions FROM facts WHERE instance IN ('Wakanda', 'Genovia')"
    assert project.sql(places) == [(3,), (3,)]


async def test_a_calendar_and_session_ids_leave_room_for_real_pages(world, autojump_clock):
    months = "January February March April May June July August".split()
    routes = {
        f"/events/{n}": page(f"There are no events in {month} 2031.", f"/events/{n + 1}")
        for n, month in enumerate(months)
    }
    for n in range(8):
        routes[f"/?sid={n}"] = page("Welcome to our own site.", f"/?sid={n + 1}", f"/0?sid={n}")
        routes[f"/{n}"] = page(f"This is article number {n} here.", f"/{n + 1}")
    routes["/"] = page("Welcome to our own site.", "/events/0", "/?sid=0", "/0")
    crawl(world, routes, max_pages=10, max_depth=8)
    await world.run(120)
    assert "/7" in paths(world) and "/events/2" not in paths(world)
    assert len(paths(world)) < 15


def test_documents_that_were_assessed_apart_are_trained_on_once_all_is_quiet(project):
    small = "import workers.focus.job\nworkers.focus.job.SMALL_CHARACTERS = 0"
    hooks = project.write("hook/sitecustomize.py", small).parent
    project.env["PYTHONPATH"] += os.pathsep + str(hooks)
    project.write("docs/a.txt", " ".join(["We saw cities such as Graz.", *prose(1, 40)]))
    project.finish("--corpus", "docs", "--class", "City")
    project.write("docs/b.txt", "They left cities such as Linz.")

    def trainings():
        return [event["trained"] for event in project.finish() if event["event"] == "assessed"]

    assert trainings() == [False] and quiet.NOTE in project.json("status")["focus"][0]["note"]
    with closing(database.connect(project.db)) as db, database.transaction(db):
        db.execute("UPDATE predicates SET seen_at = seen_at - ?", [quiet.QUIET_SECONDS])
    assert trainings() == [True] and quiet.NOTE not in project.json("status")["focus"][0]["note"]
