"""Sentences and layouts that once gave wrong beliefs, or lost right ones, in one run."""

import pytest

from tests.conftest import Project

TOWNS = "We saw towns such as Graz, Linz and Wels. Graz and other towns grew. Linz is a town."
PACKING = "Graz Linz Wels Socks Passport Charger Umbrella Tickets".split()
FILES = {
    "addresses.txt": "We serve towns including Provo, Utah, and Akron, Ohio.",
    "halves.txt": "Aid went to countries such as Antigua and Barbuda, Malta and Fiji.",
    "firms.txt": "  Analysts like firms such as Marsh, Dunn and Co and Zenith Mills\n  Inc today.",
    "doubts.txt": "It is a myth that snoring is a disease. If Tyrol is a country, so be it.\n\n"
    "States that are not diseases, such as hunger and old age, were left out.",
    "packing.md": f"{TOWNS} Wels is a town.\n\n" + "".join(f"- {item}\n" for item in PACKING),
    "bullets.md": "We treat diseases such as:\n\n1. yaws\n2. dengue (rarely)\n\n# Staffing\n",
    "bullets.txt": "They fear the following diseases:\n * rickets;\n * hepatitis E.\nFunding\n",
    "films.txt": 'She loves films such as "Robots, Inc." and "Robots".',
    "export.csv": "id,text\nrow,We saw towns such as Inns\xadbruck and Malm&#246;.",
    "term.txt": "The ward had quinsy last year.",
}
CONFIG = """
classes = { Town = {}, Country = {}, Firm = {}, Film = {}, DISEASE = { seeds = ["quinsy"] } }
sources = [{ kind = "corpus", path = "docs" }]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("beliefs"), encoder=True)
    project.write("config.toml", CONFIG)
    for name, text in FILES.items():
        project.write(f"docs/{name}", text)
    project.finish()
    return project


@pytest.mark.parametrize(
    ("focus", "likely", "unlikely"),
    [
        ("Town", "Provo; Akron; Innsbruck; Malmö", "Utah; Ohio; Socks; Passport"),
        ("Country", "Antigua and Barbuda; Malta", "Antigua; Barbuda; Tyrol"),
        ("Firm", "Zenith Mills Inc", "Marsh; Dunn; Co; Inc"),
        ("DISEASE", "yaws; dengue; rickets; hepatitis E; quinsy", "snoring; hunger; hepatitis"),
    ],
)
def test_what_is_likely(run, focus, likely, unlikely):
    found = run.instances(focus, 0.5)
    assert found >= set(likely.split("; ")) and not found & set(unlikely.split("; "))


def test_a_list_ends_with_its_last_item(run):
    rows = run.sql(
        "SELECT instance FROM evidence WHERE document LIKE '%bullets%' AND rule LIKE ?",
        "%diseases%X",
    )
    assert {name for (name,) in rows} == {"yaws", "dengue", "rickets", "hepatitis E"}


def test_a_title_keeps_its_legal_suffix(run):
    assert run.instances("Film") >= {"Robots, Inc.", "Robots"}
    assert run.json("explain", "Film", "Robots, Inc.")["instance"] == "Robots, Inc."


def test_a_records_places_are_spelled_as_its_field_has_them(run):
    field = FILES["export.csv"].partition("row,")[2]
    query = "SELECT text_start, text_end, text FROM occurrences WHERE class = 'Town'"
    rows = run.sql(f"{query} AND document = 'row' AND probability > 0.5")
    assert [field[a:b] for a, b, _ in rows] == [text for *_, text in rows]
    assert [text for *_, text in rows] == ["Inns\xadbruck", "Malm&#246;"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [(str.title, "Title Case"), (lambda text: text.replace(".", ""), "no punctuation")],
)
def test_status_names_text_that_hides_its_names(project, change, cause):
    text = "He left the country. Mr Lee said that it was the best of all the trips in his life."
    project.write("a.txt", change(text))
    project.finish("--corpus", "a.txt", "--class", "Country")
    assert cause in project.json("status")["focus"][0]["note"]
    assert not project.instances("Country", 0.9)
