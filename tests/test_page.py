"""`review --web`, in headless Chromium at the widths of a desktop and a phone."""

import codecs
import csv
import json
import shutil
import subprocess
from contextlib import closing

import httpx
import openpyxl
import pytest

from daemon.page import shell
from daemon.page.searching import fold
from tests import browsers
from tests.conftest import Project
from tests.outputs import FORMULA, MARKUP

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(not browsers.CHROMIUM, reason="Chromium is not installed")

CONFIG = """
[classes.City]
[[sources]]
kind = "corpus"
path = "a.jsonl"
keep_fields = ["year"]
"""
TEXTS = {
    "Trams": "😀 A note on trams.\n"
    + "Nothing much is said on this line.\n" * 80
    + "Trams run in cities such as Łódź, Edinburgh, Urbana and Hamburg. They are old.\n"
    + "We drove through quillby at dusk.\n"
    + "Countries such as Poland and Peru trade.\n" * 2,
    "Rivers": "Boats call at cities such as St. Louis, Hamburg and Strasbourg. Lima is the capital"
    " of Peru. There were cities such as Ur and Lima.",
    MARKUP: f"{MARKUP} Fairs are held in cities like Hamburg. Hamburg is a city of bridges."
    " We saw Hamburg and other cities. Nobody in Hamburg sells marzipan.",
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page"))
    records = (
        {"id": title, "title": title, "text": text, "year": "1999"} for title, text in TEXTS.items()
    )
    project.write("a.jsonl", "\n".join(map(json.dumps, records)))
    project.write("config.toml", CONFIG)
    project.finish()
    return project


@pytest.fixture(scope="module")
def site(done):
    with browsers.served("review", "--web", cwd=done.folder, env=done.env) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def desktop(browser, site):
    with closing(browser.new_page(viewport=browsers.DESKTOP)) as page:
        browsers.watched(page).goto(f"{site}#results?focus=City")
        expect(page.locator("tbody tr").first).to_be_visible()
        yield page


@pytest.fixture(params=["desktop", "phone"])
def page(request, desktop, site):
    if request.param == "phone":
        desktop.set_viewport_size(browsers.PHONE)
        desktop.emulate_media(color_scheme="dark")
    yield desktop
    assert fits(desktop)
    assert desktop.errors == []
    assert all(url.startswith(site.partition("?")[0]) for url in desktop.requests)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def verdicts(done):
    return dict(done.sql("SELECT instance, verdict FROM facts WHERE verdict IS NOT NULL"))


def undo(page, times=1):
    for _ in range(times):
        page.keyboard.press("u")


def test_searching_reading_the_source_and_coming_back(page):
    names, search = page.locator("td.name a"), page.get_by_role("searchbox")
    for typed, first in {"St Louis": "St. Louis", "Ur": "Ur", "Lodz": "Łódź"}.items():
        search.fill(typed)
        expect(names.first).to_have_text(first)
    assert fits(page)
    names.first.click()
    expect(page.locator("aside .weights")).to_contain_text("Rules found it in 1 document")
    assert page.locator("aside blockquote").first.bounding_box()["width"] > 300
    page.locator("aside").get_by_role("link", name="Trams").first.click()
    expect(page.locator(".sought")).to_be_in_viewport()
    assert page.locator(".sought").text_content() == TEXTS["Trams"].splitlines()[81][:-14]
    expect(page.locator(".sought a").first).to_have_text("Łódź")
    assert fits(page)
    page.go_back()
    expect(page.locator("aside h2")).to_have_text("Łódź")
    page.go_back()
    page.reload()
    expect(names).to_have_text(["Łódź"])
    expect(search).to_have_value("Lodz")


def test_every_occurrence_is_searched_and_listed(done, desktop):
    desktop.get_by_role("checkbox").check()
    desktop.get_by_role("searchbox").fill("sells marzi")
    row = desktop.locator("tbody tr", has=desktop.get_by_role("link", name="Hamburg", exact=True))
    expect(row).to_contain_text("Nobody in Hamburg sells marzipan.")
    row.get_by_role("link", name="Hamburg").click()
    [(mentions,)] = done.sql("SELECT mentions FROM facts WHERE instance = 'Hamburg'")
    expect(desktop.locator("aside section:last-child mark")).to_have_text(["Hamburg"] * mentions)
    expect(desktop.locator("aside")).to_contain_text(MARKUP)
    assert desktop.locator("img").count() == 0


def test_correcting_downloading_and_undoing(done, page):
    page.get_by_role("button", name="Wrong: Urbana").click()
    page.get_by_role("button", name="Right: Łódź").click()
    expect(page.locator("tr.accepted td.name a")).to_have_text(["Łódź"])
    assert verdicts(done) == {"Urbana": "rejected", "Łódź": "accepted"}
    page.get_by_role("button", name="Likely").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["instance"] for row in rows} == done.instances("City", 0.5) > {"Łódź"}
    assert all(row["instance"] in row["sentence"] and row["year"] == "1999" for row in rows)
    page.get_by_role("button", name="Wrong: Łódź").click()
    undo(page)
    expect(page.locator("#notice")).to_contain_text("Took back")
    assert verdicts(done)["Łódź"] == "accepted"
    undo(page, 2)
    done.wait_for(lambda: not verdicts(done))


def test_reviewing_by_keyboard(done, page):
    page.get_by_role("link", name="Review").press("Enter")
    asked = page.locator(".questions h2")
    expect(page.locator(".questions mark").first).to_be_visible()
    first, second, third, *_ = asked.all_inner_texts()
    page.keyboard.type("ynsb")
    page.get_by_label("The right name").fill("Port Quill")
    page.keyboard.press("Enter")
    done.wait_for(lambda: len(verdicts(done)) == 4)
    right = {first: "accepted", second: "rejected", "Port Quill": "accepted"}
    assert verdicts(done).items() > right.items()
    expect(page.locator(".quality")).to_contain_text("3answers")
    page.keyboard.press("Enter")
    expect(page.locator(".answered")).to_have_count(0)
    assert not {first, second, third} & set(asked.all_inner_texts())
    undo(page, 4)
    expect(page.locator(".questions [aria-current] h2")).to_have_text(first)
    page.keyboard.type("yun")  # sooner than the server can store them
    done.wait_for(lambda: verdicts(done) == {first: "rejected"})
    undo(page)
    done.wait_for(lambda: not verdicts(done))


def test_selecting_words_adds_them(done, desktop):
    desktop.get_by_role("link", name="Documents").click()
    desktop.get_by_role("searchbox").fill("tram")
    expect(desktop.locator("output")).to_have_text("1 document")
    desktop.get_by_role("link", name="Trams").click()
    desktop.locator("article a").first.wait_for()
    assert desktop.evaluate("window.find('quillby')")
    expect(desktop.get_by_label("Missed name")).to_have_value("quillby")
    desktop.get_by_role("button", name="Add").click()
    expect(desktop.locator("article a.named", has_text="quillby")).to_be_visible()
    assert verdicts(done) == {"quillby": "accepted"}
    desktop.get_by_role("button", name="Undo").click()
    done.wait_for(lambda: not verdicts(done))


@pytest.mark.skipif(not shutil.which("localc"), reason="LibreOffice Calc is not installed")
def test_libreoffice_reads_a_download_with_its_accents_and_no_formula(done, desktop, tmp_path):
    done.run("accept", "City", FORMULA)
    expect(desktop.locator("tr.accepted")).to_have_count(1)  # The page follows a command.
    with desktop.expect_download() as saved:
        desktop.get_by_role("button", name="Download CSV").click()
    done.run("withdraw", "City", FORMULA)
    saved.value.save_as(tmp_path / saved.value.suggested_filename)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    assert (tmp_path / "City.csv").read_bytes().startswith(codecs.BOM_UTF8)
    utf8 = "--infilter=CSV:44,34,76"  # Headless, LibreOffice 7.4 takes no notice of that mark.
    command = ["localc", profile, utf8, "--headless", "--convert-to", "xlsx", "City.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    rows = list(openpyxl.load_workbook(tmp_path / "City.xlsx").active)
    chances = {name.value: chance.value for name, chance, *_ in rows}
    assert chances["instance"] == "probability"
    assert 0 < chances["Łódź"] < 1
    assert any("HYPERLINK" in name for name in chances)
    assert not [cell for row in rows for cell in row if cell.data_type == "f"]


def test_adding_and_pausing_a_focus(done, desktop):
    desktop.get_by_role("link", name="Overview").click()
    for name in ("<b>", "Country"):
        desktop.get_by_label("Name").fill(name)
        desktop.keyboard.press("Enter")
        expect(desktop.locator("#notice")).to_contain_text(name)
    done.wait_for(lambda: "Peru" in done.instances("Country"))
    expect(desktop.locator("nav .state")).to_have_text("No daemon is running")
    for action, paused in (("Pause", True), ("Resume", False)):
        desktop.get_by_role("button", name=f"{action} Country").click()
        expect(desktop.get_by_role("button", name=f"{action} Country")).to_have_count(0)
        assert [one["paused"] for one in done.json("focus", "list")] == [False, paused]


def test_only_the_holder_of_the_address_gets_in(site):
    root, token = site.split("?token=")
    bearer = {"Authorization": f"Bearer {token}"}
    with httpx.Client(trust_env=False, timeout=60) as client:

        def status(headers, body=b'{"focus": "City"}'):
            return client.post(f"{root}api/listing", headers=headers, content=body).status_code

        assert status(bearer) == status(bearer | {"Origin": root[:-1]}) == 200
        assert status({}) == status({"Authorization": "Bearer wrong"}) == 403
        for header in ({"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}):
            assert status(bearer | header) == 403
        for body in (b"", b'{"focus": 1}', b'{"focus": "Unknown"}', b'{"focus": "\xff"}'):
            assert status(bearer, body) == 400
        refused = client.get(root, params={"token": "é"})
        assert (refused.status_code, "knowitall.db" in refused.text) == (403, False)


def test_a_bookmark_outlives_its_token(desktop, site):
    desktop.goto(f"{site.partition('=')[0]}=earlier#results?focus=City&q=lodz")
    expect(desktop.locator("td.name a")).to_have_text(["Łódź"])


def test_the_page_and_the_server_fold_alike(browser):
    texts = ["St. Louis", "ŁÓDŹ, İzmir", "L’Aquila—C++", "ﬁn_de siècle²", "Hawaiʻi", "Αθήνα", " "]
    with closing(browser.new_page()) as page:
        folded = page.evaluate(
            f"(texts) => {{{shell.asset('text.js')} return texts.map(fold)}}", texts
        )
    assert folded == [fold(text).decode() for text in texts]
    assert folded[:3] == [" st louis", " lodz izmir", " laquila c++"]
