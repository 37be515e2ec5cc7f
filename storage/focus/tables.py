"""A table's own view, and the members of a class that one of its columns is held to."""

from collections import defaultdict
from collections.abc import Sequence

from storage.database import Connection
from storage.focus.predicates import Predicate

_MARK = "/* kept by knowitall-daemon */"  # tells these views from a user's own
_SHARED = ("id", "probability", "status", "merged_id", "document", "sentence", "url", "title")


def _name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def apart(heading: str, taken: Sequence[str], prefix: str) -> str:
    """A heading, with a prefix if it would stand twice."""
    while heading.lower() in map(str.lower, taken):
        heading = f"{prefix}_{heading}"
    return heading


def set_view(db: Connection, predicate: Predicate, columns: Sequence[str]) -> None:
    """Give an event the view `table_NAME` if it has columns, and drop those of purged events."""
    cells = [
        "(SELECT group_concat(text, '; ') FROM event_arguments"
        f" WHERE event_id = e.id AND role = {_literal(one)}) AS {_name(one)}"
        for one in columns
    ]
    shared = [f"e.{one} AS {_name(apart(one, columns, 'row'))}" for one in _SHARED]
    view = f"table_{predicate.name}"
    body = (
        f"{_name(view)} AS {_MARK} SELECT {', '.join([*cells, *shared])}"
        f" FROM events e WHERE event = {_literal(predicate.name)}"
    )
    outdated = db.execute(
        """SELECT name FROM sqlite_master WHERE type = 'view' AND instr(sql, ?1)
        AND iif(name = ?2 COLLATE NOCASE, sql != 'CREATE VIEW ' || ?3,
            name NOT IN (SELECT 'table_' || name FROM predicates))""",
        [_MARK, view, body],
    )
    for (name,) in outdated.fetchall():
        db.execute(f"DROP VIEW {_name(name)}")
    if columns:
        db.execute(f"CREATE VIEW IF NOT EXISTS {body}")


def members(db: Connection, name: str, least: float) -> dict[int, list[tuple[int, int]]]:
    """Where a class's likely members are named, in order, by text id."""
    found = defaultdict[int, list[tuple[int, int]]](list)
    rows = db.execute(
        """SELECT DISTINCT text_id, text_start, text_end FROM placed
        WHERE class = ? AND probability >= ? AND text_id IN (SELECT text_id FROM parses)
        ORDER BY 1, 2""",
        [name, least],
    )
    for text_id, start, end in rows:
        found[text_id].append((start, end))
    return dict(found)
