"""Rates, quotas, outages and steering, on trio's virtual clock."""

from collections import Counter
from itertools import count, pairwise

import httpcore
import pytest
import trio
from msgspec.structs import replace

from storage.focus import predicates, rules
from storage.ingest import documents, sources
from storage.web import quotas
from tests.network import World, respond
from workers.web.pacer import NotNowError
from workers.web.services.infinigram import InfiniGram
from workers.web.services.mediawiki import MediaWiki
from workers.web.services.opensearch import OpenSearch

HOUR, DAY = 3600, 86_400
WIKI = MediaWiki(url="https://wiki.test/api.php", requests_per_second=0.5, daily_quota=10)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.answer = endless
    return world


def endless(request):
    """A wiki whose results never end, and never bring a new article."""
    offset = int(request.url.params.get("sroffset", 0))
    found = {"searchinfo": {"totalhits": 7}, "search": [{"pageid": 1}]}
    return respond({"continue": {"sroffset": offset + 1}, "query": found})


def phrases(world):
    return [p.strip('"') for _, r in world.asked if (p := r.url.params.get("srsearch"))]


async def count_one(gateway, source, phrases, predicate):
    return (await gateway.counts(source, [phrases], predicate))[0]


def gaps(times):
    return [round(b - a, 2) for a, b in pairwise(times)]


async def test_the_rate_holds_and_the_quota_renews_at_midnight(world, autojump_clock):
    world.source(WIKI)
    world.focus("City", "cities such as")
    await world.run(DAY + HOUR)
    times = world.times()
    assert [t // DAY for t in times] == [0] * 10 + [1] * 10
    assert all(2 <= gap < 2.2 for gap in gaps(times[:10]))


async def test_restarts_overspend_neither_the_quota_nor_the_rate(world, autojump_clock):
    world.source(WIKI)
    world.focus("City", "cities such as")
    for _ in range(30):
        await world.run(1.3)
    assert len(world.asked) == 10
    assert min(gaps(world.times())) >= 2


async def test_a_request_is_recorded_before_it_is_sent(world, autojump_clock):
    source, recorded = world.source(WIKI), []
    world.focus("City", "cities such as")

    async def stall(request):
        recorded.extend(world.sql("SELECT source, searches FROM spending"))
        await trio.sleep_forever()

    world.answer = stall
    await world.run(5)
    assert recorded == [(source, 1)]


@pytest.mark.parametrize("jump", [3 * DAY, -3 * DAY])
async def test_a_clock_that_jumps_renews_no_quota_and_stalls_nothing(world, autojump_clock, jump):
    world.source(WIKI)
    world.focus("City", "cities such as")
    async with world.running():
        await trio.sleep(5)
        world.skew = jump
        await trio.sleep(HOUR / 2)
        world.rt.wake()
        await trio.sleep(1)
    assert len(world.asked) == 10
    assert all(2 <= gap < 2.2 for gap in gaps(world.times()))
    world.skew = min(jump, 0)  # A glitch ahead is mended; a clock that went back stays there.
    await world.run(HOUR)
    assert len(world.asked) == 10
    await world.run(DAY + HOUR)
    assert len(world.asked) == 20


async def test_a_six_hour_outage_loses_no_query_and_ends_unaided(world, autojump_clock):
    world.source(replace(WIKI, daily_quota=1000))
    world.focus("City", "cities such as", "cities including")

    def answer(request):
        if trio.current_time() < 6 * HOUR:
            raise httpcore.ConnectError("refused")
        return respond({"query": {"search": []}})

    world.answer = answer
    await world.run(7 * HOUR)
    late = [t for t in world.times() if t >= 6 * HOUR]
    assert len(world.asked) < 45
    assert len(late) == 2 and late[0] <= 6 * HOUR + 900
    assert world.sql("SELECT count(exhausted_at) FROM queries") == [(2,)]
    assert world.sql("SELECT failures, error FROM services") == [(0, "")]
    assert world.sql("SELECT * FROM failures") == []


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: respond(status=429, retry_after="120"),
        lambda: respond({"errors": [{"code": "maxlag"}]}, retry_after="120"),
        lambda: respond({"error": {"code": "maxlag", "info": "lagged"}}, retry_after="120"),
        lambda: respond(
            status=503,
            date="Sat, 02 Jan 2027 10:00:00 GMT",
            retry_after="Sat, 02 Jan 2027 10:02:00 GMT",
        ),
    ],
)
async def test_retry_after_is_obeyed_across_a_restart(world, autojump_clock, refusal):
    world.source(WIKI)
    world.focus("City", "cities such as")
    world.answer = lambda request: endless(request) if len(world.asked) > 1 else refusal()
    await world.run(10)
    await world.run(200)
    assert 120 <= gaps(world.times())[0] < 121


async def test_classes_share_the_quota_and_a_paused_one_spends_nothing(world, autojump_clock):
    world.source(replace(WIKI, daily_quota=41))
    world.focus("City", "cities such as", "cities including", "and other cities")
    world.focus("Film", "films such as")
    predicates.set_paused(world.db, [world.focus("Drug", "drugs such as")], True)
    await world.run(HOUR)
    spent = sorted(world.sql("SELECT searches FROM spending"))
    assert spent == [(20,), (21,)]
    assert "drugs such as" not in phrases(world)


async def test_the_quota_goes_to_the_query_that_yields_new_facts(world, autojump_clock):
    world.source(replace(WIKI, daily_quota=120))
    city = world.focus("City", "barren", "fertile", "dry")
    ids, latest = count(1), {}

    def answer(request):
        parameters = request.url.params
        if "pageids" in parameters:
            text = {"slots": {"main": {"content": f"{latest['phrase']} {latest['id']}"}}}
            article = {"pageid": latest["id"], "title": str(latest["id"]), "revisions": [text]}
            return respond({"query": {"pages": [article]}})
        latest.update(id=next(ids), phrase=parameters["srsearch"].strip('"'))
        hits = {"search": [{"pageid": latest["id"]}]}
        return respond({"continue": {"sroffset": latest["id"]}, "query": hits})

    def extract(db):
        for (text_id,) in db.execute("SELECT id FROM texts").fetchall():
            if (text := documents.text(db, text_id)).startswith("fertile"):
                sentence = documents.add_sentence(db, text_id, 0, text)
                db.execute(
                    "INSERT OR IGNORE INTO claims (id, predicate_id, key, fact_key, subject)"
                    " VALUES (?1, ?2, ?1, ?1, ?1)",
                    [text_id, city.id],
                )
                db.execute(
                    "INSERT OR IGNORE INTO extractions (claim_id, sentence_id, rule_id, spelling,"
                    " kind) VALUES (?, ?, ?, '', 'name')",
                    [text_id, sentence, rules.ids(db, city.id)["fertile X"]],
                )

    world.answer = answer
    async with world.running():
        for _ in range(300):
            await world.rt.write(extract)
            await trio.sleep(1)
    asked = Counter(phrases(world))
    assert phrases(world)[:3] == ["barren", "fertile", "dry"]
    assert asked["fertile"] > 3 * (asked["barren"] + asked["dry"])


async def test_an_exhausted_query_is_revisited_and_fetches_only_what_changed(world, autojump_clock):
    world.source(replace(WIKI, revisit_days=1))
    world.focus("City", "cities such as")

    def answer(request):
        edited = {"pageid": 2, "timestamp": str(trio.current_time() // DAY)}
        return respond({"query": {"search": [{"pageid": 1, "timestamp": "old"}, edited]}})

    world.answer = answer
    await world.run(DAY + HOUR)
    assert [r.url.params.get("pageids") for _, r in world.asked] == [None, "1|2", None, "2"]


async def test_sources_and_settings_change_without_a_restart(world, autojump_clock):
    source = world.source(WIKI)
    world.focus("City", "cities such as")
    async with world.running():
        await trio.sleep(HOUR)
        world.source(replace(WIKI, daily_quota=15))
        world.rt.wake()
        await trio.sleep(HOUR)
        assert len(world.asked) == 15
        await world.rt.write(sources.drop, source, purge=True)
        await trio.sleep(2 * DAY)
    assert len(world.asked) == 15


async def test_counts_are_cached_for_their_lifetime_and_kept_to_a_share(world, autojump_clock):
    source = world.source(replace(WIKI, count_days=2, daily_quota=20))
    city, film = world.focus("City"), world.focus("Film")
    async with world.running(search=False) as gateway:
        assert await gateway.counters() == [source]
        assert await gateway.counts(source, [("Graz",), ("graz",)], city.id) == [7, 7]
        await trio.sleep(DAY)
        assert await count_one(gateway, source, ("Graz",), film.id) == 7
        assert len(world.asked) == 1
        await trio.sleep(DAY + 10)
        with pytest.raises(NotNowError, match="share"):
            await gateway.counts(source, [("Graz",), *((f"a{n}",) for n in range(20))], city.id)
        assert len(world.asked) == 1 + 9
        assert await count_one(gateway, source, ("Jaws", "film"), film.id) == 7
        assert phrases(world)[-1] == 'Jaws" "film'
        predicates.set_paused(world.db, [film], True)
        with pytest.raises(NotNowError, match="paused"):
            await count_one(gateway, source, ("Alien",), film.id)


async def test_a_very_slow_rate_still_brings_documents(world, autojump_clock):
    world.source(replace(WIKI, requests_per_second=1 / 600))
    world.focus("City", "cities such as")
    await world.run(700)
    assert world.times() == [0, 600]
    assert world.asked[1][1].url.params["pageids"] == "1"


async def test_searches_and_counts_take_turns(world, autojump_clock):
    source = world.source(replace(WIKI, daily_quota=1000))
    city = world.focus("City", "cities such as")
    async with world.running() as gateway:
        await gateway.counts(source, [(f"a{n}",) for n in range(20)], city.id)
    assert phrases(world).count("cities such as") >= 15
    assert min(gaps(world.times())) >= 2


async def test_concurrency_is_limited(world, autojump_clock):
    source = world.source(replace(WIKI, concurrency=2, requests_per_second=100))
    city = world.focus("City")

    async def slow(request):
        await trio.sleep(10)
        return endless(request)

    world.answer = slow
    async with world.running(search=False) as gateway, trio.open_nursery() as nursery:
        for n in range(5):
            nursery.start_soon(count_one, gateway, source, (f"a{n}",), city.id)
    assert [t // 15 for t in world.times()] == [0, 0, 1, 1, 2]  # a reply, and the rest after it


def _shards(successful=2, relation="eq", **more):
    total = {"total": {"value": 0, "relation": relation}}
    return {
        "responses": [{"hits": total, "_shards": {"total": 2, "successful": successful}} | more]
    }


@pytest.mark.parametrize(
    ("settings", "reply", "expected"),
    [
        (WIKI, {"query": {"searchinfo": {"totalhits": 0}}}, 0),
        (WIKI, {"query": {"search": []}}, None),
        (WIKI, {"query": {"searchinfo": {"totalhits": 9, "approximate_totalhits": 9}}}, None),
        (
            WIKI,
            {
                "warnings": [{"code": "cirrussearch-timed-out"}],
                "query": {"searchinfo": {"totalhits": 0}},
            },
            None,
        ),
        (WIKI, {"errors": [{"code": "cirrussearch-query-too-long"}]}, None),
        (InfiniGram(url="https://gram.test/"), {"count": 0, "approx": False}, 0),
        (InfiniGram(url="https://gram.test/"), {"count": 5, "approx": True}, None),
        (InfiniGram(url="https://gram.test/"), {"error": "Please limit your input"}, None),
        (OpenSearch(url="https://os.test/"), _shards(), 0),
        (OpenSearch(url="https://os.test/"), _shards(successful=1), None),
        (OpenSearch(url="https://os.test/"), _shards(relation="gte"), None),
        (OpenSearch(url="https://os.test/"), _shards(timed_out=True), None),
        (OpenSearch(url="https://os.test/"), {"responses": [{"status": 400, "error": {}}]}, None),
    ],
)
async def test_a_partial_or_failed_count_is_unknown_and_is_not_bought_again(
    world, autojump_clock, settings, reply, expected
):
    source, city = world.source(settings), world.focus("City")
    world.answer = lambda request: respond(reply, 403 if "_mapping" in request.url.path else 200)
    async with world.running(search=False) as gateway:
        assert await count_one(gateway, source, ("Graz",), city.id) == expected
        assert await count_one(gateway, source, ("Graz",), city.id) == expected
    assert len(world.asked) - len(world.times("_mapping")) == 1


async def test_names_cannot_become_query_operators(world, autojump_clock):
    wiki, gram = world.source(WIKI), world.source(InfiniGram(url="https://gram.test/"))
    city = world.focus("City")
    async with world.running(search=False) as gateway:
        assert await gateway.counts(gram, [("Portland OR hotels",), (" ",)], city.id) == [None] * 2
        assert await count_one(gateway, wiki, ("“ ”",), city.id) is None
        assert not world.asked
        await count_one(gateway, wiki, ('M*A*S*H" insource:/x/ \\',), city.id)
    assert phrases(world) == ["M A S H insource:/x/"]


async def test_a_password_goes_only_to_its_service(world, autojump_clock, monkeypatch, capsys):
    monkeypatch.setenv("CLUSTER_PASSWORD", "hunter2")
    settings = OpenSearch(url="https://os.test", username="me", password_env="CLUSTER_PASSWORD")
    world.source(settings)
    world.focus("City", "cities such as")
    world.answer = lambda request: respond(status=307, location="https://other.test/")
    await world.run(100)
    ((_, request),) = world.asked
    assert request.headers["authorization"] == "Basic bWU6aHVudGVyMg=="
    assert "tester@example.org" in request.headers["user-agent"]
    visible = "".join(world.db.iterdump()) + "".join(capsys.readouterr())
    assert "set url" in visible and "hunter2" not in visible and "bWU6" not in visible
    assert "hunter2" not in repr(quotas.source_status(world.db))
