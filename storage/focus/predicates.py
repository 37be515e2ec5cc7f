"""Predicates: the classes, relations and events that the user asked for."""

import difflib
import json
import time
from collections.abc import Iterable

import msgspec

from storage.database import Connection
from storage.errors import UsageError


class Inputs(msgspec.Struct, frozen=True, kw_only=True):
    """All that a predicate's results depend on. Its kind chooses the unit of text."""

    revision: int
    asked: str  # whatever else calls for training when it changes, such as settings
    size: int  # of the text
    churn: int  # all text ever added or deleted
    latest: int  # the id of the newest segment or parse
    partial: bool = False  # More of the text is about to be made ready.


class Predicate(msgspec.Struct, frozen=True):
    """A row of `predicates`. Only its kind knows what the JSON in `spec` and `state` holds."""

    id: int
    name: str
    kind: str
    spec: str
    origin: str
    active: bool
    paused: bool
    revision: int
    round: int
    state: str
    seen: Inputs | None
    trained: Inputs | None
    seconds: float
    seen_at: float


def _select(db: Connection, where: str, *values: object) -> list[Predicate]:
    rows = db.execute(f"SELECT * FROM predicates WHERE {where} ORDER BY id", values)
    found = [
        {**row, **{k: json.loads(row[k] or "null") for k in ("seen", "trained")}} for row in rows
    ]
    return msgspec.convert(found, list[Predicate], strict=False)


def everything(db: Connection, kind: str | None = None) -> list[Predicate]:
    """Every predicate, including those that were dropped."""
    return _select(db, "kind = coalesce(?, kind)", kind)


def running(db: Connection, kind: str | None = None) -> list[Predicate]:
    """The predicates to work on: in focus and not paused."""
    return _select(db, "active AND NOT paused AND kind = coalesce(?, kind)", kind)


def is_current(db: Connection, predicate: Predicate) -> bool:
    """Whether work begun for a predicate may still be stored."""
    found = db.execute(
        "SELECT 1 FROM predicates WHERE id = ? AND revision = ? AND active AND NOT paused",
        [predicate.id, predicate.revision],
    )
    return found.fetchone() is not None


def find(db: Connection, name: str) -> Predicate | None:
    """The predicate of that name in any letter case, if there is one."""
    rows = db.execute("SELECT id, name FROM predicates").fetchall()  # NOCASE knows only ASCII.
    ids = [id_ for id_, known in rows if known.casefold() == name.casefold()]
    return _select(db, "id = ?", ids[0])[0] if ids else None


def named(db: Connection, name: str) -> Predicate:
    """The predicate of that name, in any letter case."""
    if predicate := find(db, name):
        return predicate
    names = [predicate.name for predicate in everything(db)]
    near = difflib.get_close_matches(name, names, 1)
    hint = f"Did you mean {near[0]}?" if near else f"It has: {', '.join(names) or 'none'}."
    raise UsageError(f"The database has no class, relation or event named {name!r}. {hint}")


def put(db: Connection, name: str, kind: str, spec: msgspec.Struct, origin: str) -> Predicate:
    """Bring a predicate into focus, new or not. A changed spec has it trained again."""
    if old := find(db, name):
        name = old.name
        if old.kind != kind:
            raise UsageError(
                f"{name} is already the name of one {old.kind} in this database."
                f" Choose another name, or run `focus remove --purge {name}`."
            )
    db.execute(
        """INSERT INTO predicates (name, kind, spec, origin) VALUES (?, ?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET revision = revision + (spec != excluded.spec),
            spec = excluded.spec, origin = excluded.origin, active = 1""",
        [name, kind, json.dumps(msgspec.to_builtins(spec), sort_keys=True), origin],
    )
    return named(db, name)


def drop(db: Connection, predicate: Predicate, *, purge: bool = False) -> None:
    """Stop working on a predicate. With `purge`, delete its facts too; verdicts stay."""
    action = "DELETE FROM predicates" if purge else "UPDATE predicates SET active = 0"
    db.execute(f"{action} WHERE id = ?", [predicate.id])
    if purge:
        db.execute(
            """DELETE FROM sentences WHERE id NOT IN (
            SELECT sentence_id FROM extractions UNION SELECT sentence_id FROM triggers)"""
        )


def set_paused(db: Connection, predicates: Iterable[Predicate], paused: bool) -> None:
    """Pause or resume."""
    db.executemany(
        "UPDATE predicates SET paused = ? WHERE id = ?", [(paused, p.id) for p in predicates]
    )


def forget_training(db: Connection, predicate: Predicate) -> None:
    """Have a predicate trained again, unless the training that is being stored gets to its end."""
    db.execute("UPDATE predicates SET seen = NULL, trained = NULL WHERE id = ?", [predicate.id])


def set_state(db: Connection, predicate: Predicate, state: msgspec.Struct, seen: Inputs) -> None:
    """Record what an assessment saw and learned."""
    db.execute(
        "UPDATE predicates SET state = ?, seen = ?, seen_at = ? WHERE id = ?",
        [
            *(msgspec.json.encode(value).decode() for value in (state, seen)),
            time.time(),
            predicate.id,
        ],
    )


def set_trained(db: Connection, predicate: Predicate, seconds: float) -> None:
    """Record that the last assessment was a training."""
    db.execute(
        "UPDATE predicates SET trained = seen, round = round + 1, seconds = ? WHERE id = ?",
        [seconds, predicate.id],
    )
