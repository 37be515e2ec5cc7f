from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.plots import bar_chart, line_chart

SVG = "{http://www.w3.org/2000/svg}"
numbers = st.integers(-(10**9), 10**9).map(lambda n: n / 1000)


def test_markup_in_a_name_stays_text():
    name = "<b>R&D</b>"
    chart = ElementTree.fromstring(line_chart({name: [(0, 1), (1, 0)]}, title=name, x_label=name))
    assert [node.text for node in chart.iter(f"{SVG}text")].count(name) == 3


def test_bars_are_proportional():
    chart = ElementTree.fromstring(bar_chart([("a", 10), ("b", 30)], title="t"))
    _background, low, high = (float(node.get("height")) for node in chart.iter(f"{SVG}rect"))
    assert high == 3 * low


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.lists(st.tuples(numbers, numbers)))
def test_any_text_and_data_give_valid_svg(text, points):
    lines = ElementTree.fromstring(line_chart({text: points}, title=text))
    assert len(lines.find(f"{SVG}polyline").get("points").split()) == len(points)
    bars = ElementTree.fromstring(bar_chart([(text, y) for _, y in points], title=text))
    assert len(bars.findall(f"{SVG}rect")) == len(points) + 1
