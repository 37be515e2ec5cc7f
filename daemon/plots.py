"""Line and bar charts as SVG text, which serves both as a file and inside an HTML page."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

Point = tuple[float, float]
Span = tuple[float, float]

WIDTH, HEIGHT = 560, 330
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 540, 36, 282  # edges of the plotting area
# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("none", "7 3", "2 3")
_LEGEND_COLUMNS, _LEGEND_ROW = 3, 18


def line_chart(
    series: Mapping[str, Sequence[Point]],
    *,
    title: str,
    x_label: str = "",
    y_label: str = "",
    x_range: Span | None = None,
    y_range: Span | None = None,
) -> str:
    """One line for each named series. Ranges default to zero and all of the data."""
    lines = {name: [p for p in line if math.isfinite(sum(p))] for name, line in series.items()}
    xs = x_range or _span([x for line in lines.values() for x, _ in line])
    ys = y_range or _span([y for line in lines.values() for _, y in line])
    parts = _frame(x_label, y_label, ys)
    parts += [_text(_x(tick, xs), _BOTTOM + 16, _number(tick)) for tick in _ticks(xs)]
    styles = zip(lines.items(), cycle(_COLOURS), cycle(_DASHES))
    for i, ((name, line), colour, dash) in enumerate(styles):
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dash}"'
        spots = [(f"{_x(x, xs):.1f}", f"{_y(y, ys):.1f}") for x, y in line]
        parts.append(f'<polyline points="{" ".join(map(",".join, spots))}" {stroke}/>')
        if len(spots) <= 12:
            parts += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in spots]
        row, column = divmod(i, _LEGEND_COLUMNS)
        x, y = 20 + column * 178, HEIGHT + 6 + row * _LEGEND_ROW
        parts.append(f'<path d="M{x} {y - 4}h22" {stroke}/>')
        parts.append(_text(x + 27, y, _shortened(name, 25), "start"))
    return _svg(title, parts, HEIGHT + math.ceil(len(lines) / _LEGEND_COLUMNS) * _LEGEND_ROW)


def bar_chart(
    bars: Sequence[tuple[str, float]], *, title: str, x_label: str = "", y_label: str = ""
) -> str:
    """One bar for each (label, value). Labels thin out where they would collide."""
    ys = _span([value for _, value in bars])
    parts = _frame(x_label, y_label, ys)
    width = (_RIGHT - _LEFT) / max(len(bars), 1)
    labels = [_shortened(label, 20) for label, _ in bars]
    stride = math.ceil(6.5 * max(map(len, labels), default=0) / width) or 1
    for i, (label, value) in enumerate(bars):
        x = _LEFT + i * width
        top, bottom = sorted((_y(value, ys), _y(0, ys)))
        parts.append(
            f'<rect x="{x + width / 10:.1f}" y="{top:.1f}" width="{width * 0.8:.1f}"'
            f' height="{bottom - top:.1f}" fill="{_COLOURS[0]}">'
            f"<title>{_escaped(label)}: {_number(value)}</title></rect>"
        )
        if i % stride == 0:
            parts.append(_text(x + width / 2, _BOTTOM + 16, labels[i]))
    return _svg(title, parts, HEIGHT)


def _svg(title: str, parts: list[str], height: int) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
            f' width="{WIDTH}" role="img" font-family="sans-serif" font-size="12" fill="#222">',
            f"<title>{_escaped(title)}</title>",
            f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
            _text(WIDTH / 2, 20, _shortened(title, 70), extra=' font-weight="bold"'),
            *parts,
            "</svg>\n",
        ]
    )


def _frame(x_label: str, y_label: str, ys: Span) -> list[str]:
    parts = []
    for tick in _ticks(ys):
        y = _y(tick, ys)
        parts.append(f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_text(_LEFT - 6, y + 4, _number(tick), "end"))
    return [
        *parts,
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#555"/>',
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 34, x_label),
        _text(-(_TOP + _BOTTOM) / 2, 14, y_label, extra=' transform="rotate(-90)"'),
    ]


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{extra}>{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    """XML has no way to write control characters, so they become spaces."""
    return escape("".join(c if c.isprintable() else " " for c in text))


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _step(width: float) -> float:
    """A round distance between ticks, for about five of them."""
    power = 10.0 ** math.floor(math.log10(width / 6))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= width / 6)


def _span(values: list[float]) -> Span:
    low, high = min([0, *values]), max([0, *values])
    if low == high:
        return 0, 1
    step = _step(high - low)
    return math.floor(low / step) * step, math.ceil(high / step) * step


def _ticks(span: Span) -> list[float]:
    step = _step(span[1] - span[0])
    first, last = math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9)
    return [i * step for i in range(first, last + 1)]


def _share(value: float, span: Span) -> float:
    return min(max((value - span[0]) / (span[1] - span[0]), 0), 1)


def _x(value: float, span: Span) -> float:
    return _LEFT + _share(value, span) * (_RIGHT - _LEFT)


def _y(value: float, span: Span) -> float:
    return _BOTTOM - _share(value, span) * (_BOTTOM - _TOP)
