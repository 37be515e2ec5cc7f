"""What goes wrong around a daemon that is left running. None of it may lose anything."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from benchmarks import kills
from tests.conftest import Project
from tests.network import configure, serving

ARGUMENTS = ("--corpus", "docs", "--class", "City")
YEAR = 365 * 86_400
SKEWED_CLOCK = """
import os, sys, time
real = time.time
def skewed():
    skew = int(os.stat("{skew}").st_mtime) - 10**9
    with open("{readings}", "a") as file:
        print(sys._getframe(1).f_globals["__name__"], skew, file=file)
    return real() + skew
time.time = skewed
"""
linux_only = pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="changes a running process's limit"
)


def add(project, name):
    project.write(f"docs/{name}.txt", f"We toured cities such as {name}.")


def wait_until_assessed(project, *names):
    project.wait_for(lambda: project.instances("City") == set(names))


def wait_for_event(project, name):
    project.wait_for(lambda: f'"{name}"' in (project.folder / "knowitall.log").read_text())


def stop_cleanly(project, daemon):
    daemon.terminate()
    assert daemon.wait() == 0
    assert project.sql("PRAGMA integrity_check") == [("ok",)]
    assert project.sql("SELECT * FROM failures") == []


@pytest.fixture
def daemon(project):
    """A running daemon that has found Graz."""
    add(project, "Graz")
    process = project.start(*ARGUMENTS)
    wait_until_assessed(project, "Graz")
    return process


def test_no_worker_outlives_a_killed_daemon(project, daemon):
    workers = psutil.Process(daemon.pid).children()
    assert workers
    daemon.kill()
    project.wait_for(lambda: not any(map(kills.lives, workers)))


def test_a_worker_killed_at_work_is_replaced(project, daemon):
    workers = psutil.Process(daemon.pid).children()
    for worker in workers:
        worker.suspend()
    add(project, "Linz")
    log = project.folder / "knowitall.log"
    project.wait_for(lambda: log.read_text().count('"reading files"') == 2)
    for worker in workers:
        worker.kill()
    wait_until_assessed(project, "Graz", "Linz")
    stop_cleanly(project, daemon)


@linux_only
def test_work_goes_on_once_a_full_disk_has_room_again(project, daemon):
    """A limit on file size fails writes as a full disk does, and needs no mount."""
    log = project.folder / "knowitall.log"
    limit = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (log.stat().st_size + 8000, limit[1]))
    add(project, "Linz")
    wait_for_event(project, "step failed")
    assert project.instances("City") == {"Graz"}
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, limit)
    wait_until_assessed(project, "Graz", "Linz")
    stop_cleanly(project, daemon)


@linux_only
def test_a_log_that_cannot_grow_does_not_stop_the_daemon(project):
    add(project, "Graz")
    project.write("config.toml", 'log_file = "/dev/full"')
    project.run("start", "--until-idle", *ARGUMENTS)
    assert project.instances("City") == {"Graz"}


def test_a_read_only_folder_is_named_and_left_as_it_was(project):
    # Root ignores file modes unless it gives up that privilege.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if plain and (not shutil.which("setpriv") or subprocess.call([*plain, "true"])):
        pytest.skip("root cannot give up its right to write anywhere")
    command = [*plain, sys.executable, "-m", "daemon", "start", "--until-idle"]
    add(project, "Graz")
    project.finish(*ARGUMENTS)
    paths = [project.folder, *project.folder.rglob("*")]
    try:
        for path in paths:
            path.chmod(0o555)
        refused = subprocess.run(
            command, cwd=project.folder, env=project.env, capture_output=True, text=True
        )
    finally:
        for path in paths:
            path.chmod(0o755)
    assert refused.returncode == 1
    assert str(project.folder) in refused.stderr
    assert "Traceback" not in refused.stderr
    assert project.instances("City") == {"Graz"}


def flip_a_byte(folder):
    for path in folder.iterdir():
        if data := bytearray(path.read_bytes()):
            data[len(data) // 2] ^= 0xFF
            path.write_bytes(data)


def empty_the_files(folder):
    for path in folder.iterdir():
        path.write_bytes(b"")


@pytest.mark.parametrize("damage", [shutil.rmtree, flip_a_byte, empty_the_files])
def test_the_index_is_rebuilt_under_a_running_daemon(project, daemon, damage):
    damage(project.folder / "knowitall.db.index")
    add(project, "Linz")
    wait_for_event(project, "rebuilding the index")
    wait_until_assessed(project, "Graz", "Linz")
    stop_cleanly(project, daemon)


def test_a_rebuilt_index_gives_the_same_results(project):
    project.finish("--class", "City")
    before = kills.results(project.folder)
    flip_a_byte(project.folder / "knowitall.db.index")
    assert "rebuilding the index" in [event["event"] for event in project.finish()]
    assert kills.results(project.folder) == before


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_unmounted_corpus_is_not_a_deletion(project, daemon, mount_point_stays):
    docs = project.folder / "docs"
    away = docs.rename(project.folder / "away")
    if mount_point_stays:
        docs.mkdir()
    wait_for_event(project, "corpus unreadable")
    assert project.instances("City") == {"Graz"}
    away.replace(docs)
    add(project, "Linz")
    wait_until_assessed(project, "Graz", "Linz")
    stop_cleanly(project, daemon)


def test_a_long_reader_holds_nothing_up(project, daemon):
    with closing(sqlite3.connect(project.db)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT instance FROM facts").fetchall() == [("Graz",)]
        add(project, "Linz")
        wait_until_assessed(project, "Graz", "Linz")
        project.run("pause", "City")
        stop_cleanly(project, daemon)
        assert reader.execute("SELECT instance FROM facts").fetchall() == [("Graz",)]


def test_a_clock_that_jumps_either_way_delays_nothing_and_renews_no_quota(project):
    """Python's wall clock in every process, and the files' times, move by a year."""
    skew, readings = project.write("clock/skew", ""), project.write("clock/readings", "")
    project.write("clock/sitecustomize.py", SKEWED_CLOCK.format(skew=skew, readings=readings))
    project.env["PYTHONPATH"] += os.pathsep + str(skew.parent)
    os.utime(skew, (0, 10**9))
    add(project, "Graz")
    with serving({"*": lambda request: request.reply({"results": []})}) as server:
        source = {"kind": "searxng", "url": server.url, "requests_per_second": 100}
        configure(project, source | {"daily_quota": 2})
        with (project.folder / "config.toml").open("a") as file:
            file.write('[[sources]]\nkind = "corpus"\npath = "docs"\n')
        daemon = project.start()
        wait_for_event(project, "quota spent")
        for years, name in ((1, "Linz"), (-1, "Wels")):
            os.utime(skew, (0, 10**9 + years * YEAR))
            path = project.write("docs/Graz.txt", f"We toured cities such as {name}.")
            os.utime(path, (0, path.stat().st_mtime + years * YEAR))
            wait_until_assessed(project, name)
            assert f"workers.web.clock {years * YEAR}" in readings.read_text().splitlines()
        stop_cleanly(project, daemon)
    assert len(server.asked) == 2


def test_files_as_windows_saves_them_give_the_same_results(tmp_path):
    files = {
        "config.toml": '[classes.City]\nseeds_file = "seeds.csv"\n\n'
        '[[sources]]\nkind = "corpus"\npath = "docs"\n',
        "seeds.csv": "City\nGraz\n\n",
        "docs/a.txt": "Cities such as Graz and Linz grew.\n\nTartu is a city in Estonia.\n",
        "docs/b.md": "# Trams\n\nMany cities, e.g. Lyon and\nSt. Louis, run trams.\n",
        "docs/c.csv": 'id,text\n1,"Malmö, Lund and other cities agreed."\n',
        "docs/d.jsonl": '{"id": "d", "text": "We left the city of Porto."}\n\n',
    }
    found = []
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n")):
        project = Project(tmp_path / encoding)
        for name, text in files.items():
            project.write(name, text.replace("\n", newline).encode(encoding))
        project.finish()
        found.append(project.sql("SELECT instance, probability, mentions FROM facts ORDER BY 1"))
    assert sum(probability >= 0.5 for _, probability, _ in found[0]) == 8
    assert found[0] == found[1]
