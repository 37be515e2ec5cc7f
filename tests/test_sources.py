"""The main job through each kind of service: real servers, or stand-ins true to their documents."""

import json
import os
import uuid
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from storage import database
from storage.web import quotas
from tests.network import configure, found, page, serving
from workers.web.connections import connect
from workers.web.services.mediawiki import MediaWiki
from workers.web.services.opensearch import OpenSearch
from workers.web.services.wikitext import plain_text

FAST = {"requests_per_second": 1000}


def _server(name):
    return os.environ.get(f"KNOWITALL_TEST_{name}") or pytest.skip("needs `.ci/servers start`")


@pytest.fixture
def cluster():
    source = {"url": _server("OPENSEARCH"), "index": f"test-{uuid.uuid4().hex}"}
    yield source
    httpx.delete("{url}/{index}".format(**source), trust_env=False)


@pytest.fixture(scope="module")
def wiki():
    url = _server("MEDIAWIKI")
    articles = {f"Filler {n}": f"Plain filler number {n}." for n in range(3)} | {
        "Trams": "{{Box|cities such as Nowhere}}'''Trams''' run in cities such as [[Graz]] and"
        " [[Lyon (France)|Lyon]].<ref>A note</ref>",
        "Ports": "Ships call at Porto and other cities.\n[[Category:Water]]",
    }
    for title, text in articles.items():
        edit = {"action": "edit", "title": title, "text": text, "token": "+\\", "format": "json"}
        assert "edit" in httpx.post(url, data=edit, trust_env=False, timeout=60).json()
    return url


def test_a_corpus_loaded_into_opensearch_gives_facts(project, cluster):
    rows = [{"id": n, "text": f"Many like cities such as Town{n}."} for n in range(230)]
    rows += [{"id": 0, "text": "Tartu is a city.", "url": "https://example.org/t"}]
    project.write("corpus.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    configure(project, {"kind": "opensearch", "daily_quota": 60} | cluster | FAST)
    assert "run `load`" in project.run("doctor", status=1).stdout
    for _ in range(2):
        assert project.json("load", "corpus.jsonl")["loaded"] == 231
    assert "230 hits" in project.run("doctor").stdout
    project.finish()
    assert found(project) == {"Tartu", *(f"Town{n}" for n in range(230))}
    evidence = project.sql("SELECT document, url FROM evidence WHERE instance = 'Tartu'")
    assert evidence == [("0 (2)", "https://example.org/t")]
    configure(project, {"kind": "opensearch", "text_field": "body"} | cluster)
    assert "check text_field" in project.run("doctor", status=1).stdout


async def test_opensearch_counts_phrases_within_sentences(project, cluster):
    project.write("a.txt", "We toured many cities. Such as it was, Graz pleased us.")
    project.write("b.txt", "Cities such as Graz have trams.")
    project.run("load", "a.txt", "b.txt", "--url", cluster["url"], "--index", cluster["index"])
    async with connect(OpenSearch(**cluster)) as backend:
        queries = [("cities such as",), ("Graz",), ("Graz", "trams"), ("Lyon",), ("…",)]
        assert await backend.count(queries) == [1, 2, 1, 0, None]


def test_mediawiki_gives_facts(project, wiki):
    configure(project, {"kind": "mediawiki", "url": wiki, "daily_quota": 40} | FAST)
    assert "hits" in project.run("doctor").stdout
    project.finish()
    assert found(project) == {"Graz", "Lyon", "Porto"}
    ((url,),) = project.sql("SELECT DISTINCT url FROM evidence WHERE instance = 'Graz'")
    assert url.endswith("Trams")


async def test_mediawiki_counts_and_pages(wiki, monkeypatch):
    monkeypatch.setattr("workers.web.services.mediawiki._HITS", 2)
    async with connect(MediaWiki(url=wiki), "tester@example.org") as backend:
        assert await backend.count([("plain filler",)]) == [3]
        assert await backend.count([("filler plain",)]) == [0]
        first = await backend.search("plain filler", None)
        last = await backend.search("plain filler", first.cursor)
        assert len(first.hits | last.hits) == 3 and last.cursor is None
        assert len(await backend.fetch("", [*first.hits, "999999"])) == 2


def test_searxng_is_paged_to_the_end_and_its_failures_are_retried(project):
    def search(request):
        asked = dict(parse_qsl(urlsplit(request.path).query))
        assert asked["format"] == "json"
        if len(server.asked) == 1:
            return request.reply({"results": [], "unresponsive_engines": [["a", "timeout"]]})
        paths = {"1": ["/Graz"], "2": ["/Graz", "/Lyon"]}.get(asked["pageno"], ["/Lyon"])
        results = [{"url": server.url + path} for path in paths if "such as" in asked["q"]]
        return request.reply({"results": results, "unresponsive_engines": []})

    routes = {f"/{city}": page(f"We like cities such as {city}.") for city in ("Graz", "Lyon")}
    with serving(routes | {"/search": search}) as server:
        source = {"kind": "searxng", "url": server.url} | FAST
        configure(project, source, allow_private_addresses=True)
        events = [event["event"] for event in project.finish()]
        assert found(project) == {"Graz", "Lyon"}
        assert "source suspended" in events and "source resumed" in events
        assert server.asked.count("/Graz") == 1 and "pageno=4" not in "".join(server.asked)
        server.routes["/search"] = lambda request: request.reply(status=403)
        assert "search.formats" in project.run("doctor", status=1).stdout


def test_infinigram_gives_each_passage_once_without_cut_names(project):
    ranks = {(0, 40 + n): f"Town{n}" for n in range(11)} | {(2, 7): "Graz"}
    fetched = []

    def api(request):
        asked = json.loads(request.body)
        known = asked["query"] == "cities such as"
        if asked["query_type"] == "count":
            return request.reply({"count": 12 * known, "approx": False})
        if asked["query_type"] == "find":
            segments = [[40, 51], [9, 9], [7, 8]] if known else [[5, 5]]
            return request.reply({"cnt": 12 * known, "segment_by_shard": segments})
        fetched.append(name := ranks[asked["s"], asked["rank"]])
        if name == "Town3":
            return request.reply({"error": "The document cannot be read"})
        spans = [["geles and other cities. We like", None], ["cities such as", "0"]]
        spans.append([f"{name}. Few like cities including Salt La", None])
        metadata = json.dumps({"metadata": {"url": f"https://example.org/{name}"}})
        sizes = {"doc_len": 5000, "disp_len": 1000, "blocked": name == "Town4"}
        return request.reply({"spans": spans, "metadata": metadata} | sizes)

    with serving({"/": api}) as server:
        configure(project, {"kind": "infinigram", "url": server.url, "daily_quota": 80} | FAST)
        project.finish()
    assert sorted(fetched) == sorted(ranks.values())
    assert found(project) == set(ranks.values()) - {"Town3", "Town4"}
    urls = project.sql("SELECT DISTINCT url FROM evidence WHERE instance = 'Graz'")
    assert urls == [("https://example.org/Graz",)]


def test_status_says_when_a_spent_quota_resumes(project):
    with serving({"/search": {"results": []}}) as server:
        configure(project, {"kind": "searxng", "url": server.url, "daily_quota": 2} | FAST)
        project.finish()
        project.finish()
    (status,) = quotas.source_status(database.connect(project.db))
    assert len(server.asked) == 2
    assert (status.state, status.spent, status.left) == ("quota spent", 2, 0)
    assert status.resumes_at.endswith("T00:00:00Z") and status.queries_queued > 0


def test_doctor_names_what_to_fix_and_creates_nothing(project):
    assert all(row["ok"] for row in project.json("doctor"))
    with serving({"/robots.txt": "User-agent: *\nDisallow: /"}) as server:
        project.write(
            "config.toml",
            f'contact = "a@example.org"\n[[sources]]\nkind = "site"\nurl = "{server.url}"\n'
            f'[[sources]]\nkind = "mediawiki"\nurl = "{server.url}"\n'
            '[[sources]]\nkind = "corpus"\npath = "absent"\n',
        )
        report = project.run("doctor", status=1).stdout
    assert all(advice in report for advice in ("robots.txt forbids", "check url", "check path"))
    assert not project.db.exists()


def test_init_writes_a_site_that_doctor_accepts(project):
    site = ["init", "--source", "site", "--contact", "a@example.org"]
    assert "url must look like" in project.run(*site, "--url", "example.org", status=2).stderr
    with serving({"/": page("Graz")}) as server:
        project.run(*site, "--url", server.url)
        assert "can be fetched" in project.run("doctor").stdout


def test_wikitext_keeps_prose_and_lists():
    text, lists = plain_text(
        "{{Infobox|a=b}}\n[[File:A.png|thumb|A [[view]]]]\n'''Graz''' ({{IPA|x}}) is a [[city]]"
        "<ref name=a>Note</ref> in [[Styria|the south]]&nbsp;east.<!-- no -->\n== Twins ==\n"
        "* [[Pula]]\n* [[Pécs]]\n* [https://example.org Trieste]\n{|\n|cell\n|}\n[[de:Graz]]"
    )
    assert text == "Graz is a city in the south east.\nTwins\nPula\nPécs\nTrieste"
    assert [[text[a:b] for a, b in items] for items in lists] == [["Pula", "Pécs", "Trieste"]]
