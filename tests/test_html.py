"""Main text, lists and links of HTML pages."""

from pathlib import Path

import pytest

from benchmarks import main_text
from workers.ingest.formats.html import read_html

PAGES = Path(__file__).parents[2] / "shared/data/pages.tar.xz"
PROSE = (
    "<p>The night train leaves at nine and reaches the coast before breakfast is served.</p>" * 6
)


def items(page):
    return [[page.text[start:end] for start, end in spans] for spans in page.lists]


def anchors(*names):
    return "<ul>" + "".join(f'<li><a href="/{n}">{n}</a></li>' for n in names) + "</ul>"


def test_neighbouring_blocks_are_neither_glued_nor_repeated():
    body = b"<section><p>Intro</p>We like cities such as Graz<div><h4>Prices</h4></div></section>"
    assert read_html(body).text == "Intro\nWe like cities such as Graz\nPrices"


def test_inline_markup_and_source_line_breaks_stay_inside_the_sentence():
    body = b"<p>cities such\nas <b>Gr</b>az<sup class=reference>[1]</sup> and&nbsp;Linz<br>Z"
    assert read_html(body).text == "cities such as Graz and Linz\nZ"


@pytest.mark.parametrize(
    ("prefix", "encoding", "header"),
    [
        ('<meta charset="iso-8859-1">', "latin-1", "text/html"),
        ("", "utf-8", "text/html; charset=utf-9"),
        ("", "latin-1", "text/html; charset=ISO-8859-1"),
        ("", "utf-16", ""),
        ("\ufeff", "utf-8", ""),
    ],
)
def test_declared_encodings(prefix, encoding, header):
    body = f"{prefix}<p>cities such as Malmö and Zürich</p>".encode(encoding)
    assert read_html(body, header).text == "cities such as Malmö and Zürich"


def test_furniture_goes_and_content_lists_stay():
    page = read_html(
        f"""<title>Night  trains</title><nav>{anchors("Home", "News", "Shop")}</nav>
        <div>{anchors("Jobs", "Press", "Help")}</div>
        <div class="has-sidebar"><main>{PROSE}<h2>Stops</h2>{anchors("Graz", "Linz", "Wels")}
        <div class="share-bar">Share this</div><p hidden>Secret</p><script>x()</script></main>
        <div id="comments">{"<p>I took this train and would never take it again.</p>" * 30}</div>
        </div><footer>All rights reserved</footer>""".encode()
    )
    assert page.title == "Night trains"
    assert page.text.split("\n")[6:] == ["Stops", "Graz", "Linz", "Wels"]
    assert items(page) == [["Graz", "Linz", "Wels"]]
    assert page.links[:2] == ("/Home", "/News")


@pytest.mark.parametrize(
    "markup",
    [
        '<ul class="popular"><li>Graz<li>Linz<li>Wels</ul>',
        anchors(*(f"The Remarkably Long Title of Film {n}" for n in range(3))),
    ],
)
def test_an_articles_header_and_lists_are_not_furniture(markup):
    page = read_html(f"<article><header>Trams</header>{PROSE}{markup}</article>".encode())
    assert page.text.startswith("Trams")
    assert len(page.lists) == 1


def test_table_columns_are_lists_without_their_headings():
    page = read_html(
        b"""<table><tr><th>Town<th>Land<tr><th>Graz<td>Austria<tr><th>Lyon<td>France
        <tr><td>Ghent<td>Belgium<tr><td colspan=2></table>"""
    )
    assert items(page) == [["Graz", "Lyon", "Ghent"], ["Austria", "France", "Belgium"]]


def test_a_cell_that_spans_rows_does_not_shift_the_columns():
    page = read_html(
        b"<table><tr><td rowspan=2>Austria<td>Graz<tr><td>Linz<tr><td>France<td>Lyon</table>"
    )
    assert items(page) == [["Austria", "France"], ["Graz", "Linz", "Lyon"]]


def test_links_honour_base():
    page = read_html(b'<base href="http://a.test/x/"><a href=" y ">y</a><a href="http://[">z</a>')
    assert page.links == ("http://a.test/x/y",)


def test_deep_nesting_is_read_up_to_a_limit():
    assert read_html(b"<div>" * 3_000 + b"Graz").text == "Graz"
    with pytest.raises(ValueError, match="nests"):
        read_html(b"<div></span>" * 200_000)


def test_a_tag_with_endless_attributes_is_refused():
    with pytest.raises(ValueError, match="attributes"):
        read_html(b"<p>x<a " + b" ".join(b"a%d='>'" % n for n in range(60_000)) + b">")


@pytest.mark.skipif(not PAGES.exists(), reason="the article extraction benchmark is not here")
def test_main_text_of_real_pages():
    bodies, truths = zip(*main_text.load(PAGES), strict=True)
    assert main_text.score([read_html(body).text for body in bodies], truths)[2] >= 0.9
