"""A database that release 0.1.0 wrote opens whole, and its work goes on."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from storage import database
from tests import format1
from tests.network import serving

VIEWS = ("facts", "evidence", "relations", "relation_evidence", "events", "event_arguments")
KEPT = ("verdicts", "documents", "bodies", "pages", "spending", "event_patterns", "rules")
WIDTHS = {"verdicts": 5, "documents": 8, "events": 14, "event_arguments": 5, "event_patterns": 9}
# Kills itself as SQLite begins the statement of that number, counted over the whole upgrade.
KILLED_UPGRADE = """
import itertools, os, pathlib, signal, sqlite3, sys
from storage import database
connect, numbers = sqlite3.connect, itertools.count(1)
def watched(*args, **kwargs):
    db = connect(*args, **kwargs)
    db.execute("PRAGMA cache_size = 1")  # so that changes reach the disk before their commit
    db.set_trace_callback(
        lambda _: next(numbers) == int(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL))
    return db
sqlite3.connect = watched
database.connect(pathlib.Path(sys.argv[1]))
print(next(numbers))
"""


def contents(project):
    """The columns that format 1 had. Later ones come after them."""
    whole = {name: project.sql(f"SELECT * FROM {name}") for name in VIEWS + KEPT}
    return {n: sorted((r[: WIDTHS.get(n)] for r in rows), key=str) for n, rows in whole.items()}


def schema(path):
    with closing(sqlite3.connect(path)) as db:
        return sorted(db.execute("SELECT type, name, tbl_name FROM sqlite_master"))


@pytest.fixture
def old(project):
    format1.restore(project.db)
    return project


def test_every_row_and_view_is_kept(old, tmp_path):
    before, counts = contents(old), old.sql("SELECT * FROM cached_counts")
    weighed = old.sql("SELECT id, remote FROM claims WHERE remote != 0")
    assert all([*before.values(), counts, weighed])
    old.run("status")
    assert old.sql("PRAGMA user_version") == [(len(database.MIGRATIONS),)]
    assert contents(old) == before
    assert old.sql("SELECT * FROM counts") == counts
    assert old.sql("SELECT id, remote FROM claims WHERE remote_source IS NOT NULL") == weighed
    assert old.sql("PRAGMA foreign_key_check") == old.sql("SELECT * FROM occurrences") == []
    database.connect(tmp_path / "new.db", create=True).close()
    assert schema(old.db) == schema(tmp_path / "new.db")


def test_a_users_own_view_is_kept(old):
    with closing(sqlite3.connect(old.db)) as db:
        db.execute("CREATE VIEW mine AS SELECT instance FROM facts WHERE verdict = 'accepted'")
    old.run("status")
    assert old.sql("SELECT * FROM mine") == [("Atlantis",)]


def test_commands_read_it_before_any_new_training(old):
    status = {focus["name"]: focus for focus in old.json("status")["focus"]}
    assert status["City"]["believed"] == len(old.instances("City", 0.9)) > 10
    assert "matches nothing" in status["Die"]["note"]
    assert any(question["seed"] for question in old.json("review", "City"))
    assert old.json("explain", "City", "London")["verdict"] == "rejected"
    assert old.json("explain", "CapitalOf", "Paris / France")["verdict"] == "rejected"
    assert "killed" in {row["word"] for row in old.json("facts", "Die")}
    old.run("report")
    old.run("focus", "remove", "Die", "--purge")
    assert old.sql("SELECT * FROM triggers") == []


def test_the_crawl_goes_on_and_verdicts_hold(project):
    with serving(format1.ROUTES) as server:
        host = server.url.removeprefix("http://")
        format1.restore(project.db, host)
        events = contents(project)["events"]
        project.write("config.toml", (format1.CONFIG + format1.SITE).format(host=host))
        project.finish()
    fetched = {path.strip("/") for path in server.asked} & set(format1.TOWNS)
    assert fetched == set(format1.TOWNS[3:])
    assert project.instances("City") >= set(format1.TOWNS)
    judged = project.sql("SELECT instance, probability FROM facts WHERE verdict IS NOT NULL")
    assert sorted(judged) == [("Atlantis", 1), ("London", 0)]
    assert contents(project)["events"] == events
    assert project.sql("SELECT * FROM failures") == []


def test_an_upgrade_that_is_killed_at_any_point_is_all_or_nothing(old):
    def upgrade(kill_at):
        command = [sys.executable, "-c", KILLED_UPGRADE, old.db, str(kill_at)]
        return subprocess.run(command, env=old.env, capture_output=True, text=True)

    before, first, original = contents(old), schema(old.db), old.db.read_bytes()
    statements = int(upgrade(0).stdout)
    whole, versions = {1: first, len(database.MIGRATIONS): schema(old.db)}, set()
    for kill_at in [*range(2, statements, statements // 8), statements - 1]:
        for path in old.folder.glob("knowitall.db*"):
            path.unlink()
        old.db.write_bytes(original)
        assert upgrade(kill_at).returncode == -signal.SIGKILL
        [(version,)] = old.sql("PRAGMA user_version")
        versions.add(version)
        assert schema(old.db) == whole[version]
        database.connect(old.db).close()
        assert old.sql("PRAGMA integrity_check") == [("ok",)]
        assert contents(old) == before
    assert versions == set(whole)
