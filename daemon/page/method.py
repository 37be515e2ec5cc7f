"""How a focus's results came about: charts, and what it learned."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import msgspec

from daemon.plots import bar_chart, line_chart
from storage.database import Connection
from storage.focus import claims, rules
from storage.focus.predicates import Predicate
from workers.focus import kinds
from workers.focus.job import State
from workers.focus.kind import Row

_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))


class Workings(msgspec.Struct, frozen=True):
    charts: Sequence[str]  # as SVG
    learned: Mapping[str, Sequence[str]]


def workings(db: Connection, predicate: Predicate, curves: Sequence[str] = ()) -> Workings:
    """`curves` are further charts."""
    rows = kinds.of(predicate).rows(db, predicate)
    charts = filter(None, [_spread(rows), _growth(rows), *curves])
    return Workings(list(charts), _learned(db, predicate))


def _learned(db: Connection, predicate: Predicate) -> dict[str, Sequence[str]]:
    state = State.of(predicate)
    spec = json.loads(predicate.spec)
    seeds = state.seeds or spec.get("seeds", ())
    generic, learned = (
        [f"{text} ({found:,})" for text, found in rules.yields(db, predicate.id, learned=which)]
        for which in (False, True)
    )
    return {
        "Labels": spec.get("labels", ()),
        "Seeds": [claims.shown(s if isinstance(s, str) else claims.joined(s)) for s in seeds],
        "Generic patterns": generic,
        "Learned patterns": learned,
        "Discriminators": state.discriminators,
    }


def _growth(rows: Sequence[Row]) -> str:
    """How today's believed results came in, as a staircase that ends now."""
    times = Counter(row.believed_at for row in rows if row.believed_at)
    if not times:
        return ""
    first = datetime.fromisoformat(min(times))
    span = (datetime.now(UTC) - first).total_seconds()
    unit, seconds = next((u for u in _UNITS if span >= 3 * u[1]), _UNITS[-1])
    points: list[tuple[float, float]] = []
    total = 0
    for moment, added in sorted(times.items()):
        x = (datetime.fromisoformat(moment) - first).total_seconds() / seconds
        points += [(x, total), (x, total + added)]
        total += added
    points = [*points[:: len(points) // 1000 + 1], (span / seconds, total)]
    since = f"{unit} since {first:%Y-%m-%d %H:%M} UTC"
    return line_chart({"believed": points}, title="Growth", x_label=since, y_label="results")


def _spread(rows: Sequence[Row]) -> str:
    chances = (row.probability for row in rows)
    tenths = Counter(min(int(chance * 10), 9) for chance in chances if chance is not None)
    bars = [(f"{tenth / 10:.1f}+", tenths[tenth]) for tenth in range(10)]
    return bar_chart(
        bars, title="Spread of probabilities", x_label="probability", y_label="results"
    )
