"""`discover`, and what `start` tells a person."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.conftest import Project

NOTES = """The trial ran in cities such as Graz.
The patient took drugs such as aspirin, ibuprofen and morphine.
She was given penicillin, and later tetracycline. A dose of heparin was injected.
Treatment with warfarin was stopped. Treatment with diazepam or lithium did not help.
He was prescribed codeine. They were treated with amoxicillin for a week.
"""


@pytest.fixture
def notes(project):
    project.write("notes/a.txt", NOTES)
    return project


def test_discover_names_the_main_class_and_leaves_nothing_behind(tmp_path):
    project = Project(tmp_path, encoder=True)
    project.write("notes/a.txt", NOTES)
    best, *_ = project.json("discover", "--corpus", "notes")
    assert best.keys() == {"label", "count", "examples"}
    assert best["label"] == "drug"
    assert best["count"] >= len(best["examples"]) >= 3
    assert all(example in NOTES for example in best["examples"])
    assert os.listdir(tmp_path) == ["notes"]  # noqa: PTH208


def test_discover_says_what_it_lacks(project):
    assert "--corpus" in project.run("discover", status=2).stderr
    assert "does not exist" in project.run("discover", "--corpus", "gone", status=2).stderr


def test_a_first_run_on_a_terminal_ends_with_a_summary_and_suggestions(notes):
    notes.write("notes/b.doc", "old")
    notes.write("notes/c.pdf", "junk")
    ours, theirs = pty.openpty()
    command = ["start", "--corpus", "notes", "--db", "my notes.db", "--until-idle"]
    with subprocess.Popen(
        [sys.executable, "-m", "daemon", *command], cwd=notes.folder, env=notes.env, stderr=theirs
    ) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # The terminal closes with the process.
            while more := os.read(ours, 65536):
                screen += more
    os.close(ours)
    progress, summary = screen.decode().split("Documents read:")
    assert process.returncode == 0
    assert "Assessed City." in progress and '"event"' not in progress
    assert f"1 from {notes.folder / 'notes'}" in summary
    assert "1 .doc" in summary and "c.pdf" in summary
    assert "knowitall-daemon review --web --db 'my notes.db'" in summary
    assert "knowitall-daemon start --db 'my notes.db' --class Drug" in summary
    assert "Drug" in notes.run("discover", "--db", "my notes.db").stdout


def test_piped_logs_stay_json_with_the_suggestions_among_them(notes):
    [event] = [one for one in notes.finish("--corpus", "notes") if "classes" in one]
    assert (event["event"], event["classes"][0]["label"]) == ("classes suggested", "drug")
    assert "classes suggested" not in json.dumps(notes.finish("--corpus", "notes"))


def test_a_starved_class_suggests_labels(notes):
    said = notes.run(
        "start", "--corpus", "notes", "--class", "Ship", "--until-idle", "--logs=brief"
    )
    assert re.search(r"Ship: Starved.* Labels that suit these documents: [\w ,]*drug", said.stderr)
