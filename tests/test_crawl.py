"""The real command against loopback servers that misbehave."""

import gzip
import shutil
import ssl
import threading
import zlib
from contextlib import closing

import httpx
import psutil
import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from storage import database
from tests.network import configure, found, page, serving
from workers.web import http
from workers.web.addresses import is_public, normalize

CITIES = ["Graz", "Lyon", "Tartu", "Porto", "Ghent"]


def about(city, *links):
    return page(f"We like cities such as {city}.", *links)


def site(server, **more):
    return {"kind": "site", "url": server.url, "sitemaps": False} | more


def test_faulty_replies_cost_only_their_own_pages(project):
    def trickle(request):
        request.reply(content_length=10_000)
        while not request.server.closing.wait(0.05):
            request.wfile.write(b"x")

    def truncate(request):
        request.reply(about("Nowhere"), content_length=10_000)
        request.close_connection = True

    def onwards(request):
        request.reply(status=302, location=f"{request.path}?x")

    latin = '<meta charset="iso-8859-1"><p>cities such as Malmö and Zürich</p>'.encode("latin-1")
    bomb = gzip.compress(b" " * 50_000_000)
    routes = {
        "/stall": lambda r: r.server.closing.wait(),
        "/trickle": trickle,
        "/truncate": truncate,
        "/garbage": lambda r: r.wfile.write(b"\x00\x01 not HTTP\r\n\r\n"),
        "/loop": lambda r: r.reply(status=302, location="/loop2"),
        "/loop2": lambda r: r.reply(status=302, location="/loop"),
        "/endless": onwards,
        "/bomb": lambda r: r.reply(bomb, content_encoding="gzip"),
        "/huge": "x" * 1_100_000,
        "/deep": "<div>" * 50_000,
        "/picture": lambda r: r.reply(b"GIF89a", content_type="image/gif"),
        "/busy": lambda r: r.reply(status=429, retry_after=0),
        "/zipped": lambda r: r.reply(
            gzip.compress(about("Lyon").encode()), content_encoding="gzip"
        ),
        "/latin": latin,
        "/typo": lambda r: r.reply(about("Łódź"), content_type="text/html; charset=utf-9"),
        "/plain": lambda r: r.reply("Cities such as Tartu grow.", content_type="text/plain"),
    }
    with serving(routes | {"/": about("Graz", *routes)}) as server:
        configure(project, site(server), timeout_seconds=0.5, max_page_megabytes=1)
        events = project.finish()
    assert project.instances("City", 0.5) == {"Graz", "Lyon", "Malmö", "Zürich", "Łódź", "Tartu"}
    outcomes = dict(project.sql("SELECT substr(url, ?), outcome FROM pages", len(server.url) + 2))
    assert {outcomes[name] for name in ("stall", "trickle", "truncate", "busy")} == {"retrying"}
    assert outcomes["bomb"] == outcomes["huge"] == "too large"
    assert sum(path.startswith("/endless") for path in server.asked) == 6
    assert not [event for event in events if event["level"] == "error"]


def test_a_kill_in_the_middle_of_a_download_loses_and_repeats_nothing(project):
    reached = threading.Event()

    def third(request):
        if not reached.is_set():
            reached.set()
            request.server.closing.wait()
        request.reply(about(CITIES[2]))

    routes = {f"/{n}": about(city) for n, city in enumerate(CITIES)} | {"/2": third}
    with serving(routes) as server:
        urls = [server.url + path for path in routes]
        configure(project, {"kind": "site", "urls": urls, "sitemaps": False})
        process = project.start()
        assert reached.wait(120)
        process.kill()
        process.wait()
        project.finish()
    assert sorted(project.sql("SELECT instance FROM evidence")) == [(c,) for c in sorted(CITIES)]
    assert [server.asked.count(path) for path in routes] == [1, 1, 2, 1, 1]


def test_memory_stays_flat_over_two_thousand_copies_of_a_page(project):
    text = "</p><p>".join(f"Paragraph {n} says little. " + "word " * 90 for n in range(105))
    body, sizes = page(f"We like cities such as Graz. {text}"), {}

    def copy(request):
        if (number := int(request.path[1:])) in (200, 1999):
            # A worker grows once, whenever it loads the models, so only the daemon is watched.
            sizes[number] = psutil.Process(process.pid).memory_info().rss
        request.reply(body)

    with serving({"/": page("Index", *range(2000)), "/robots.txt": "#", "*": copy}) as server:
        configure(project, site(server, max_depth=1))
        process = project.start("--until-idle")
        assert process.wait(600) == 0
    assert sizes[1999] - sizes[200] < 25e6
    assert project.sql("SELECT instance, mentions FROM facts WHERE probability > 0.5") == [
        ("Graz", 2000)
    ]


def test_mirrors_and_templates_are_stored_whole(project):
    slogan = "Our coaches serve cities such as Ghent every day."
    article = "Trams came early to cities such as Graz. They still run there today."
    routes = {f"/{c}": page(f"{slogan} People visit cities such as {c}.") for c in CITIES[1:4]}
    routes |= {
        "/a": page(article),
        "/b": page(f"Mirrored by us on Monday. {article.replace('.', '!')}"),
    }
    with serving(routes | {"/": page("Index", *routes)}) as server:
        configure(project, site(server))
        project.finish()
    likely = project.sql("SELECT instance, mentions FROM facts WHERE probability >= 0.5")
    assert dict(likely) == dict.fromkeys(CITIES, 1) | {"Graz": 2, "Ghent": 3}


def test_a_fact_outlives_the_page_that_had_its_sentence_first(project):
    story = "Trams came early to cities such as Graz."
    routes = {"/": page(story, "/story"), "/story": page(story)}
    with serving(routes) as server:
        configure(project, site(server))
        assert "duplicate" in {event.get("outcome") for event in project.finish()}
        routes["/"] = page("Nothing much has happened today.", "/story")
        with closing(database.connect(project.db)) as db, database.transaction(db):
            db.execute("UPDATE pages SET due = 0 WHERE depth = 0")
        project.finish()
    assert project.sql("SELECT document FROM occurrences WHERE instance = 'Graz'") == [
        (f"{server.url}/story",)
    ]


def test_the_disk_cap_drops_barren_pages_and_never_evidence(project):
    def barren(request):
        request.reply(page(f"Nothing stands on {request.path} " + "at all " * 300))

    routes = {"/": about("Graz", *(f"/{n}" for n in range(4)), "/end"), "/end": about("Lyon")}
    with serving(routes | {"/robots.txt": "#", "*": barren}) as server:
        configure(project, site(server), max_disk_megabytes=0.01, delay_seconds=0.1)
        project.finish()
        assert found(project) == {"Graz", "Lyon"}
        assert project.sql("SELECT bytes < 10000 FROM web") == [(1,)]
        project.run("accept", "City", "Graz")
        routes = {
            f"/{n}": page(f"Cities such as Town{n} grow. {n} " + "grow " * 300) for n in range(9)
        }
        server.routes |= routes | {"/": about("Graz", *routes)}
        configure(project, site(server, max_depth=1), max_disk_megabytes=0.01, delay_seconds=0.1)
        assert "disk cap reached" in {event["event"] for event in project.finish()}
    assert {"Graz", "Lyon", "Town0"} <= found(project) and "Town8" not in found(project)
    assert project.sql("SELECT count(*) FROM verdicts") == [(1,)]


def test_search_results_on_private_addresses_are_refused_until_allowed(project):
    with serving({"/a": about("Graz"), "/b": about("Lyon")}) as private:
        urls = [f"{private.url}/a", f"http://localhost:{private.server_port}/b"]
        with serving({"/search": {"results": [{"url": url} for url in urls]}}) as search:
            source = {"kind": "searxng", "url": search.url, "requests_per_second": 1000}
            configure(project, source)
            project.finish()
            assert private.asked == [] and search.asked
            configure(project, source, allow_private_addresses=True)
            project.finish()
    assert found(project) == {"Graz", "Lyon"}


def test_a_trusted_site_cannot_send_the_crawler_to_another_private_host(project):
    with serving({"*": about("Lyon")}) as other:
        elsewhere = {"*": lambda r: r.reply(status=302, location=other.url + r.path)}
        with serving(elsewhere) as server:
            configure(project, site(server))
            project.finish()
    assert server.asked and other.asked == []


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.8"
    " 255.255.255.255 ::1 :: fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1"
    " 64:ff9b::10.0.0.1 2002:7f00:1::".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_public_addresses_and_normal_forms():
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"]))
    assert normalize("../B c#x", "HTTP://Example.org:80/a/b") == "http://example.org/B%20c"
    assert normalize("http://0x7f.1/") == "http://127.0.0.1/"


@given(st.binary(max_size=300), st.sampled_from([-15, 15, 31]), st.integers(1, 400))
def test_inflating_gives_the_body_or_refuses_it(body, window, limit):
    packed = zlib.compress(body, wbits=window)
    if len(body) > limit:
        with pytest.raises(http.TooLargeError):
            http.inflate(packed, limit)
    else:
        assert http.inflate(packed, limit) == body


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
async def test_the_checked_address_is_dialled_and_tls_still_checks_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext"
    names = ["subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    await trio.run_process([*making.split(), *names], capture_stderr=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setattr("workers.web.addresses.is_public", "127.0.0.1".__eq__)

    async def get(host, **options):
        request = httpx.Request("GET", f"https://{host}:{server.server_port}/")
        async with http.Transport(trusted=False, **options) as transport:
            return (await http.exchange(transport, request, 30, 100)).body

    with serving({"/": "hello"}, context) as server:
        assert await get("localhost", ca_file=str(certificate)) == b"hello"
        with pytest.raises(http.UnreachableError, match="certificate"):
            await get("127.0.0.1", ca_file=str(certificate))
        with pytest.raises(http.UnreachableError, match="certificate"):
            await get("localhost")
