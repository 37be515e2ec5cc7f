"""Questioning a judge: the whole job, a real server, and quotas and faults on virtual time."""

import json
import os
import shutil
from collections import Counter

import pytest
import trio
from msgspec.structs import replace

from daemon.plan import drop_source
from storage.focus import predicates
from storage.web import hearings
from tests.conftest import Project
from tests.network import World, respond, serving
from tests.test_judge_protocol import KEY, completion, is_trial
from tests.test_quotas import DAY, gaps
from workers.focus import questioner
from workers.web.judge.spec import JudgeSpec

JUDGE = JudgeSpec(url="https://judge.test/v1", model="m", questions=25)
PROPOSALS = {"labels": ["metropolis"], "examples": ["Vienna", "Atlantis"]}
FOCUS = """
[classes.City]
description = "A large settlement."
[classes.Country]
[relations.CapitalOf]
subject = "City"
object = "Country"
seeds = [["Ottawa", "Canada"], ["Canberra", "Australia"]]
"""


def items(body):
    """The questions in a request. One for proposals has none."""
    user = body["messages"][1]["content"]
    return json.loads(user) if user.startswith("{") else {}


def agreeable(body):
    return completion(dict.fromkeys(items(body), "yes") or PROPOSALS)


def judge_table(url, **more):
    keys = {"kind": "judge", "url": url, "model": "m", "requests_per_second": 1000} | more
    return "[[sources]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())


def test_the_whole_job_asks_once_shows_the_answers_and_keeps_the_key(project):
    requests = []

    def chat(request):
        requests.append((request.headers, json.loads(request.body)))
        request.reply(agreeable(requests[-1][1]))

    project.env["JUDGE_KEY"] = KEY
    with serving({"/v1/chat/completions": chat}) as server:
        entry = ["--url", f"{server.url}/v1", "--model", "m", "--api-key-env", "JUDGE_KEY"]
        project.run("init", "--source", "judge", *entry)
        assert "5 of 10 trial questions" in project.run("doctor").stdout
        requests.clear()
        judge = judge_table(f"{server.url}/v1", api_key_env="JUDGE_KEY", questions=12)
        config = project.write("config.toml", f'contact = "me@example.org"\n{FOCUS}{judge}')
        project.finish()
        asked = [body["messages"][0]["content"][:15] for _, body in requests if items(body)]
        assert Counter(asked[:4]) == {'Class: "city"\nD': 2, 'Class: "country': 2}
        assert set(asked[4:]) == {'Relation: "capi'}
        assert {headers["authorization"] for headers, _ in requests} == {f"Bearer {KEY}"}
        assert "example.org" not in str([headers.items() for headers, _ in requests])
        status = {one["focus"]: one for one in project.json("status")["judges"]}
        assert status["City"].items() >= {"yes": 12, "tokens_sent": 300}.items()
        assert "proposes the labels metropolis" in project.run("status").stdout
        assert "the model m answered yes" in project.run("explain", "City", "Vienna").stdout
        assert not project.sql("SELECT * FROM facts WHERE instance = 'Atlantis' OR verdict")
        requests.clear()
        project.finish()
        config.unlink()  # The database remembers the judge, but it is no longer configured.
        project.finish("--class", "Actor")
        assert not requests
    written = [path.read_bytes() for path in project.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in data for data in written)


def test_the_main_job_runs_against_llama_cpp(project):
    url = os.environ.get("KNOWITALL_TEST_LLAMA") or pytest.skip("needs `.ci/servers start`")
    project.write("a.txt", "We toured cities such as Graz, Lyon and Porto. Tartu is a city.")
    judge = judge_table(url, model="smollm2", api_key_env="JUDGE_KEY", questions=4, batch=2)
    project.write("config.toml", f"[classes.City]\n{judge}")
    project.env["JUDGE_KEY"] = "another"
    assert "check api_key_env" in project.run("doctor", status=1).stdout
    project.env["JUDGE_KEY"] = "key-of-the-tests"
    events = Counter(event["event"] for event in project.finish("--corpus", "a.txt"))
    assert (events["judge answered"], events["reply unusable"]) == (2, 0)
    (heard,) = project.json("status")["judges"]
    assert heard["yes"] + heard["no"] > 0 and heard["tokens_sent"] > heard["tokens_received"] > 0


@pytest.fixture(scope="module")
def assessed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("assessed"))
    project.finish("--class", "City")
    return project


@pytest.fixture
def world(assessed, tmp_path):
    shutil.copy(assessed.db, tmp_path / "web.db")
    world = World(tmp_path)
    world.answer = lambda request: respond(agreeable(json.loads(request.content)))
    world.source(JUDGE)
    yield world
    world.db.close()


async def run(world, seconds):
    """Run the questioner. Returns what `status` says of it."""
    async with world.running(search=False) as gateway, trio.open_nursery() as nursery:
        world.rt.corpus_read.set()
        world.rt.index_checked.set()
        nursery.start_soon(questioner.run, world.rt, gateway)
        await trio.sleep(seconds)
        nursery.cancel_scope.cancel()
    return next(iter(hearings.in_use(world.db).values()), None)


def names(world):
    bodies = (json.loads(request.content) for _, request in world.asked)
    return [item["name"] for body in bodies if not is_trial(body) for item in items(body).values()]


async def test_the_rate_the_quota_and_retry_after_hold(world, autojump_clock):
    world.source(replace(JUDGE, daily_quota=3, requests_per_second=0.5))
    usual = world.answer
    world.answer = lambda request: (
        respond(status=429, retry_after="120") if len(world.asked) == 2 else usual(request)
    )
    assert (await run(world, DAY / 2)).asked == 10
    assert [round(gap) for gap in gaps(world.times())] == [2, 120]
    assert (await run(world, 3 * DAY)).asked == 25
    assert len(world.asked) == 5
    assert names(world)[0] == "Vienna" and len(set(names(world))) == 25


@pytest.mark.parametrize(
    "failure", [{"body": completion("I refuse.")}, {"status": 400}, {"status": 500}]
)
async def test_a_text_that_breaks_the_judge_costs_only_its_batch(world, autojump_clock, failure):
    usual = world.answer
    world.answer = lambda request: (
        respond(**failure) if b'\\"name\\":\\"Vienna' in request.content else usual(request)
    )
    heard = await run(world, 3600)
    assert (heard.yes, heard.no, heard.unknown) == (15, 0, 10)
    world.answer, world.asked = usual, []
    world.source(replace(JUDGE, max_tokens=9000))
    assert (await run(world, 3600)).yes == 25
    assert len(names(world)) == 10


async def test_a_judge_that_cannot_answer_is_suspended_and_uses_up_nothing(world, autojump_clock):
    world.answer = lambda request: respond(completion("{", finish="length"))
    assert (await run(world, 3600)).asked == 0
    assert "raise max_tokens" in world.sql("SELECT error FROM services")[0][0]
    assert len(world.asked) < 30


async def test_answers_go_with_their_description_and_with_their_source(world, autojump_clock):
    scores = "SELECT instance, probability FROM facts ORDER BY id"
    before = world.sql(scores)
    likely = {name for name, probability in before if probability >= 0.5}

    def discerning(request):  # One that says yes to everything would be ignored.
        asked = items(json.loads(request.content)).items()
        said = {number: "yes" if item["name"] in likely else "no" for number, item in asked}
        return respond(completion(said or PROPOSALS))

    world.answer = discerning
    await run(world, 60)
    assert world.sql(scores) != before
    world.sql("UPDATE predicates SET spec = json_set(spec, '$.description', 'Only capitals.')")
    world.answer = lambda request: respond(completion({"1": "no"}))
    heard = await run(world, 60)
    assert (heard.yes, heard.no) == (0, 3)
    drop_source(world.db, JUDGE.identity, purge=True)
    assert world.sql(scores) == before


async def test_a_request_that_waits_is_not_sent_once_its_judge_is_dropped(world, autojump_clock):
    world.source(replace(JUDGE, requests_per_second=1 / 30))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, world, 100)
        await trio.sleep(15)
        drop_source(world.db, JUDGE.identity, purge=False)
    assert len(world.asked) == 1


async def test_a_paused_class_is_not_asked_about(world, autojump_clock):
    predicates.set_paused(world.db, predicates.running(world.db), True)
    assert await run(world, 60) is None and not world.asked
