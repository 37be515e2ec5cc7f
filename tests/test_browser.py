"""The report and `browse`, in headless Chromium."""

import json
from contextlib import closing

import httpx
import pytest

from storage import database, recipes
from storage.focus import claims, predicates
from tests import browsers, outputs
from tests.outputs import MARKUP

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(not browsers.CHROMIUM, reason="Chromium is not installed")
MANY = 50_000


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return outputs.finished(tmp_path_factory.mktemp("browser"))


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with closing(browser.new_page()) as page:
        yield browsers.watched(page)


def report(project, page, *arguments):
    project.run("report", "--output", "out.html", *arguments)
    page.goto((project.folder / "out.html").as_uri())


def test_report_searches_highlights_and_links(done, page):
    report(done, page)
    page.get_by_role("searchbox").fill("malmo")
    expect(page.locator("tbody mark")).to_have_text(["Malmö"])
    page.get_by_role("searchbox").fill("by a river")
    expect(page.locator("tbody tr")).to_have_count(0)
    page.get_by_role("checkbox").check()
    expect(page.locator("tbody small a").first).to_have_attribute(
        "href", "https://example.org/trams"
    )
    page.locator("td.name a").first.click()
    expect(page.locator("aside .weights")).to_contain_text("Rules found it")
    assert page.get_by_role("button", name="Right").count() == 0
    page.get_by_role("link", name="Method").click()
    expect(page.locator(".charts img")).to_have_count(2)
    expect(page.locator(".method")).to_contain_text("cities such as X")
    page.get_by_role("link", name="CapitalOf").click()
    expect(page.locator("tbody mark")).to_have_text(["Lyon", "Gaul"])
    page.get_by_role("link", name="Die").click()
    expect(page.locator("tbody mark")).to_have_text(["killed"])
    assert (page.errors, len(page.requests)) == ([], 1)


def test_report_holds_whole_documents_only_if_asked_and_keeps_them_inert(done, page):
    report(done, page, "--documents")
    expect(page.locator("tbody")).to_contain_text(MARKUP)
    assert page.locator("tbody").inner_text().count(MARKUP) >= 3
    assert page.locator("img, a[href^=javascript]").count() == 0
    page.locator("tr", has_text="Malmö").locator("small a").first.click()
    expect(page.locator("article")).to_contain_text(MARKUP)
    expect(page.locator("article a", has_text="Malmö")).to_have_text("Malmö")  # after an emoji
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert (page.errors, page.title()) == ([], "Document · knowitall.db")
    done.run("report", "Country", "--output", "brief.html")
    assert "Malmö" not in (done.folder / "brief.html").read_text()


def test_report_draws_curves_for_an_answer_key(done, page):
    done.write("key/City.tsv", "Graz\nSt. Louis\n")
    report(done, page, "--gold", "key")
    page.get_by_role("link", name="Method").click()
    expect(page.locator(".charts img")).to_have_count(4)


def test_fifty_thousand_facts_are_drawn_in_parts_and_downloaded_whole(project, page):
    project.write("a.txt", "We saw cities such as Graz.")
    project.finish("--corpus", "a.txt", "--class", "City")
    found = [
        claims.Evidence(f"t{n}", f"T{n}", "cities such as X", 1, n, f"We saw cities such as T{n}.")
        for n in range(1, MANY)
    ]
    with closing(database.connect(project.db)) as db, database.transaction(db):
        claims.add_evidence(db, predicates.named(db, "City"), found)
    report(project, page)
    expect(page.locator("output")).to_have_text("50,000 of 50,000", timeout=60_000)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("tbody tr")).to_have_count(150)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    assert len(saved.value.path().read_text().splitlines()) == 1 + MANY
    page.get_by_role("searchbox").fill("T49999")
    expect(page.locator("tbody mark")).to_have_text(["T49999"])
    pytest.importorskip("datasette")
    with browsers.served("browse", cwd=project.folder, env=project.env) as site:
        rows = httpx.get(f"{site}/facts.csv?class=City&_size=max", trust_env=False, timeout=60)
    assert len(rows.text.splitlines()) == 1 + MANY


@pytest.fixture(scope="module")
def site(done):
    pytest.importorskip("datasette")
    with browsers.served("browse", cwd=done.folder, env=done.env) as address:
        yield address


def test_browse_shows_facets_and_inert_evidence(done, site, page):
    page.goto(site)
    page.get_by_role("link", name="facts", exact=True).first.click()
    page.locator(".facet-info").get_by_role("link", name="Country").click()
    expect(page.locator("td.col-instance")).to_have_count(len(done.instances("Country")))
    page.goto(f"{site}/evidence")
    assert MARKUP in page.locator("table.rows-and-columns").inner_text()
    assert page.locator("img, a[href^=javascript]").count() == 0


def test_browse_is_live_read_only_and_local(done, site):
    with (
        httpx.Client(trust_env=False, timeout=60) as client,
        closing(database.connect(done.db)) as db,
    ):
        saved = json.loads(recipes.for_datasette(db))
        for name in [*saved["queries"], *saved["tables"]]:
            reply = client.get(
                f"{site}/{name}.json",
                params={"_size": 1, "_labels": "on"}
                if name in saved["tables"]
                else {"class": "City", "instance": "Graz"},
            )
            assert reply.status_code == 200, name
        done.run("accept", "City", "Tartu")
        assert "Tartu" in client.get(f"{site}/believed.json?class=City").text
        assert client.get(f"{site}.json?sql=delete+from+claims").status_code == 400
        assert client.get(site, headers={"Host": "other.test"}).status_code == 403


def test_browse_finds_numbers_and_any_spelling(done, site):
    def rows(path):
        return httpx.get(f"{site}/{path}&_shape=array", trust_env=False, timeout=60).json()

    once = {name for (name,) in done.sql("SELECT instance FROM facts WHERE mentions = 1")}
    assert {row["instance"] for row in rows("facts.json?mentions=1")} == once > {"Peru"}
    assert "Peru" in rows("why.json?class=country&instance=peru")[0]["sentence"]
    assert len(rows("why.json?class=City&instance=saint+louis")) >= 2
