"""Buying counts: the order of purchases, and the counter against a stand-in service."""

import json
import math
from contextlib import closing

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.plan import drop_source
from storage import database
from storage.focus import claims, predicates, rules
from tests.network import World, respond
from workers.focus import kinds
from workers.focus.classes.spec import ClassSpec
from workers.focus.counts import counter, plan, selector
from workers.focus.counts.selector import ALONE, LIMIT, CountSelector, FactCounts
from workers.focus.discriminators import Discriminator, Looseness, from_rule
from workers.focus.job import State
from workers.focus.relations.spec import RelationSpec
from workers.settings import Settings
from workers.web.services.infinigram import InfiniGram

USELESS, SHARP, LOOSE = range(3)
DISCRIMINATORS = [
    from_rule("the X"),
    from_rule("cities such as X"),
    Discriminator((), "city", Looseness.AND),
]


def seeds(*shares):
    counts = {ALONE: 1000} | {slot: round(1000 * share) for slot, share in enumerate(shares)}
    return [FactCounts("", (), bought=counts)] * 20


MODEL = selector.train(3, seeds(0.3, 0.02, 0.5), seeds(0.3, 0, 0.2))


def shop(*cases):
    return CountSelector(DISCRIMINATORS, MODEL, cases)


def test_the_most_uncertain_fact_gets_its_most_informative_count_until_it_is_settled():
    sure, leaning, open_ = (
        FactCounts(k, (k,), p) for k, p in (("a", 3.5), ("b", -1.8), ("c", 1.5))
    )
    buying, order = shop(sure, leaning, open_), []
    answers = {"b": {ALONE: 500, SHARP: 0}, "c": {ALONE: 500, SHARP: 10}}
    while wanted := buying.wanted():
        case, slot = wanted
        order.append((case.key, slot))
        buying.record(slot, answers[case.key][slot])
    assert order == [("c", ALONE), ("c", SHARP), ("b", ALONE), ("b", SHARP)]
    assert buying.log_odds(leaning) < -3 < 3 < buying.log_odds(open_)


def test_zero_hits_lead_to_a_looser_discriminator_and_count_little_against_a_rare_name():
    rare, common = (FactCounts("a", ("A",), bought={ALONE: n, SHARP: 0}) for n in (12, 1000))
    assert shop(rare).wanted() == (rare, LOOSE)
    assert shop().log_odds(common) < -1.5 < -0.3 < shop().log_odds(rare) < 0


def test_hits_in_stored_documents_are_not_weighed_twice():
    counts = {ALONE: 500, SHARP: 10}
    assert shop().log_odds(FactCounts("a", ("A",), bought=counts)) > 1.5
    assert shop().log_odds(FactCounts("a", ("A",), 0, [0, 10, 0, 500], counts)) == 0


def test_an_unknown_count_is_not_zero_and_is_not_asked_again():
    case = FactCounts("a", ("A",), bought={ALONE: 500, SHARP: None})
    assert shop().log_odds(case) == 0
    assert shop(case).wanted() == (case, LOOSE)
    assert shop(FactCounts("a", ("A",), bought={ALONE: None})).wanted() is None


@settings(max_examples=100)
@given(st.dictionaries(st.integers(ALONE, LOOSE), st.none() | st.integers(0, 10**13)))
def test_any_counts_stay_within_the_limit(counts):
    case = FactCounts("a", ("A",), bought=counts)
    assert abs(shop().log_odds(case)) <= LIMIT + 1e-9
    assert all(math.isfinite(reason.weight) for reason in shop().reasons(case, "web"))


def answer(request):
    """Names that begin with "Good" stand in the class's or relation's phrases, and no others."""
    query = json.loads(request.content)["query"]
    alone = all(word.startswith(("Good", "Bad", "AND", "Land")) for word in query.split())
    return respond({"count": 10_000 if alone else 200 * ("Good" in query), "approx": False})


def assessed(world, kind="class", **source):
    """Eight sure facts on each side, and two open ones."""
    world.answer = answer
    world.source(InfiniGram(url="http://counts.test/", requests_per_second=1e5, **source))
    spec = ClassSpec(labels=("city",))
    if kind == "relation":
        spec = RelationSpec(subject="Thing", object="Thing", labels=("capital of",))
    predicate = predicates.put(world.db, "Thing", kind, spec, "config")
    if kind == "relation":
        rules.add(world.db, predicate.id, [rules.StoredRule("X, capital of Y")], learned=True)
    odds = {f"{side}{i}": p for side, p in (("Good", 4), ("Bad", -4)) for i in range(8)}
    for name, local in (odds | {"Goodish": 1, "Baddish": 1}).items():
        world.sql(
            "INSERT INTO claims (predicate_id, key, fact_key, subject, object, local)"
            " VALUES (?1, ?2, ?2, ?2, ?3, ?4)",
            *(predicate.id, name, None if kind == "class" else "Land", local),
        )
    claims.settle(world.db, predicate)
    predicates.set_state(
        world.db, predicate, State(), kinds.of(predicate).inputs(world.db, predicate, Settings())
    )
    return predicate


async def until_idle(world):
    async with world.running(search=False) as gateway, trio.open_nursery() as nursery:
        world.rt.index_checked.set()
        nursery.start_soon(counter.run, world.rt, gateway)
        await trio.sleep(0.01)
        with trio.fail_after(120):
            while not world.rt.is_idle():  # noqa: ASYNC110
                await trio.sleep(0.02)
        nursery.cancel_scope.cancel()
    return dict(world.sql("SELECT subject, probability FROM claims WHERE remote != 0"))


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    yield world
    world.db.close()


@pytest.mark.parametrize("kind", ["class", "relation"])
async def test_counts_join_the_local_evidence_and_survive_a_restart(world, kind):
    assessed(world, kind)
    moved = await until_idle(world)
    assert moved.keys() == {"Goodish", "Baddish"}
    assert moved["Baddish"] < 0.5 < 0.9 < moved["Goodish"] < 0.995
    [(remote, reasons)] = world.sql("SELECT remote, remote_reasons FROM claims WHERE key='Goodish'")
    assert sum(r["weight"] for r in json.loads(reasons)) == pytest.approx(remote, abs=0.05)
    assert "in 200 of 10,000 further hits" in reasons
    world.asked.clear()
    assert await until_idle(world) == moved
    assert not world.asked


async def test_no_count_is_bought_that_infinigram_would_only_estimate(world):
    assessed(world)
    await until_idle(world)
    queries = [json.loads(request.content)["query"] for _, request in world.asked]
    assert "cities such as Good0" in queries and not any(" AND " in query for query in queries)


async def test_what_a_source_added_goes_when_it_is_purged(world):
    assessed(world)
    assert (await until_idle(world))["Goodish"] > 0.9
    [(source,)] = world.sql("SELECT name FROM sources")
    drop_source(world.db, source, purge=True)
    query = "SELECT probability, believed_at, remote_reasons FROM claims WHERE key = 'Goodish'"
    assert world.sql(query) == [(pytest.approx(1 / (1 + math.exp(-1))), None, None)]
    assert world.sql("SELECT * FROM counts") == []


async def test_a_paused_class_spends_nothing(world):
    predicates.set_paused(world.db, [assessed(world)], True)
    assert await until_idle(world) == {}
    assert not world.asked


async def test_a_spent_quota_leaves_the_daemon_idle_and_the_facts_as_they_were(world):
    assessed(world, daily_quota=30)
    assert await until_idle(world) == {}
    assert 0 < len(world.asked) <= 30


def test_a_source_that_ignores_case_is_not_asked_about_a_common_word(project):
    for i in range(8):
        project.write(f"docs/{i}.txt", f"A nice day. Cities such as Good{i}, Bad{i} and Graz.")
    project.write("docs/more.txt", "Cities such as Nice.")
    project.finish("--corpus", "docs", "--class", "City")
    with closing(database.connect(project.db)) as db:
        db.execute("UPDATE claims SET local = 4 * ((key LIKE 'good%') - (key LIKE 'bad%'))")
        city = predicates.named(db, "City")
    asked = [
        {c.key for c in plan.prepare(project.db, city, plan.CountSource("web", x, 0)).cases}
        for x in (False, True)
    ]
    assert [keys & {"graz", "nice"} for keys in asked] == [{"graz", "nice"}, {"graz"}]
