"""Retries, deadlines, the halving of batches, and the number of workers."""

import errno
import glob
import os
import socket

import pytest
import trio
import trio.testing

from storage.errors import KnowItAllError
from tests.network import InlineRuntime
from workers.focus.assessor import jobs_at_once
from workers.runtime import deadlines
from workers.runtime.core import Runtime
from workers.runtime.retries import bisect_failures
from workers.settings import Settings


@pytest.fixture
async def rt(project):
    runtime = InlineRuntime(project.db, Settings(workers=3))
    yield runtime
    await runtime.aclose()


async def test_a_failing_batch_is_halved_until_the_culprit_is_alone(autojump_clock):
    tried, done = [], []

    async def work(batch):
        tried.append("".join(batch))
        if "f" in batch:
            raise ValueError("bad")
        done.extend(batch)

    assert await bisect_failures(list("abcdefgh"), work) == [("f", "ValueError: bad")]
    assert tried == ["abcdefgh", "abcd", "efgh", "ef", "e", "f", "f", "f", "gh"]
    assert done == list("abcdegh")


async def test_a_full_disk_is_no_fault_of_the_work(rt, project):
    tried = []

    async def work(batch=()):
        tried.append(batch)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        await bisect_failures("ab", work)
    with pytest.raises(OSError, match="No space"):
        await rt.attempt("test", "unit", work)
    assert tried == ["ab", ()]
    assert project.sql("SELECT * FROM failures") == []


async def test_work_that_passes_its_deadline_three_times_is_set_aside(rt, project, autojump_clock):
    starts = []

    async def work():
        starts.append(trio.current_time())
        await trio.sleep_forever()

    assert not await rt.attempt("test", "unit", work, deadline=60)
    assert starts == pytest.approx([0, 60, 120], abs=0.5)
    failed = project.sql("SELECT kind, key, error FROM failures")
    assert failed == [("test", "unit", "it ran past its deadline")]


async def test_work_that_succeeds_at_its_last_try_is_not_set_aside(rt, project, autojump_clock):
    waits = [1, 100, 100]

    async def work():
        await trio.sleep(waits.pop())

    assert await rt.attempt("test", "unit", work, deadline=60)
    assert waits == project.sql("SELECT * FROM failures") == []


async def test_a_worker_whose_call_is_given_up_is_ended_and_replaced(project):
    runtime = Runtime(project.db, Settings())
    first = await runtime.call(os.getpid)
    assert await runtime.call(os.getpid) == first
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runtime.call, os.read, 0, 1)  # It waits for input that never comes.
        await trio.testing.wait_all_tasks_blocked()
        nursery.cancel_scope.cancel()
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert await runtime.call(os.getpid) != first
    await runtime.aclose()


async def test_a_system_that_refuses_a_large_buffer_still_has_workers(project, monkeypatch):
    refused = []

    def refuse(_, *option):
        refused.append(option[1])
        raise OSError(errno.ENOBUFS, "No buffer space available")  # as the BSDs do

    runtime = Runtime(project.db, Settings())
    monkeypatch.setattr("socket.socket.setsockopt", refuse)
    assert await runtime.call(bytes, 1 << 23) == bytes(1 << 23)
    assert socket.SO_SNDBUF in refused
    await runtime.aclose()


def test_an_old_sqlite_is_named_before_anything_is_written(project, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(KnowItAllError, match=r"SQLite 3\.\d+ or later is needed"):
        Runtime(project.db, Settings())
    assert not project.db.exists()


async def test_all_work_shares_the_workers_and_waiting_for_one_passes_no_deadline(
    project, mock_clock
):
    runtime, seen = Runtime(project.db, Settings(workers=1)), []

    async def hold(_):
        await released.wait()

    async def quick():
        with deadlines.within(60):
            seen.append(await runtime.call(os.getpid))

    released, first = trio.Event(), await runtime.call(os.getpid)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runtime.stream, hold, glob.iglob, "/")
        await trio.testing.wait_all_tasks_blocked()
        nursery.start_soon(quick)
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(3600)
        await trio.testing.wait_all_tasks_blocked()
        assert seen == []
        released.set()
    assert seen == [first]
    await runtime.aclose()


async def test_a_deadline_goes_on_after_a_pause(autojump_clock):
    with pytest.raises(trio.TooSlowError), deadlines.within(60), deadlines.within(100):
        await trio.sleep(50)
        with deadlines.paused():
            await trio.sleep(1000)
        await trio.sleep_forever()
    assert trio.current_time() == 1060


@pytest.mark.parametrize(("characters", "jobs"), [(2e6, 4), (4e8, 2), (4e9, 2)])
async def test_the_larger_the_corpus_the_fewer_jobs_run_at_once(rt, characters, jobs):
    await rt.write(lambda db: db.execute("UPDATE corpus SET characters = ?", [characters]))
    assert await rt.read(jobs_at_once) == jobs


@pytest.mark.parametrize(
    ("at_once", "expected"),
    [(None, [0, 0, 0, 10, 10]), (2, [0, 0, 10, 10, 20]), (9, [0, 0, 0, 10, 10])],
)
async def test_the_setting_bounds_how_much_runs_at_once(rt, autojump_clock, at_once, expected):
    starts = []

    async def handle(_):
        starts.append(trio.current_time())
        await trio.sleep(10)

    await rt.each("test", range(5), handle, at_once)
    assert starts == expected
