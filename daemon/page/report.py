"""The page as one file: each answer that a server would give is a block of JSON in it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from html import escape
from itertools import count

import msgspec

from daemon.page import document, listing, method, shell
from storage.database import Connection, path_of
from storage.errors import UsageError
from storage.focus import facts
from storage.focus.predicates import Predicate
from storage.ingest import documents
from storage.page import passages, texts
from workers.settings import Settings

MOST_CHARACTERS = 20_000_000  # of documents in one report, which is then about 100 MB
_EXPLAINED_ROWS = 1000  # of a table, since each takes some milliseconds
_PLACES = 3  # quoted for a result that has no stored evidence

_Blocks = Iterator[tuple[str, object]]


def render(
    db: Connection,
    chosen: Sequence[Predicate],
    curves: Mapping[str, Sequence[str]],
    settings: Settings,
    *,
    with_documents: bool,
) -> str:
    """The page. `curves` has further SVG charts for some predicates."""
    size, title = documents.size(db), path_of(db).name
    if with_documents and size.characters > MOST_CHARACTERS:
        raise UsageError(
            f"--documents takes up to {MOST_CHARACTERS:,} characters, and the database has"
            f" {size.characters:,}. Leave it out, and read them with `review --web`."
        )
    contents = {
        "title": title,
        "documents": size.texts,
        "readable": with_documents,
        "made": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "focus": listing.headings(db, chosen),
    }
    blocks = [_block("contents", contents)]
    for one in chosen:
        own = _focus(db, one, curves.get(one.name, ()), settings, with_documents)
        blocks += [_block(f"{name}/{one.name}", value) for name, value in own]
    if with_documents:
        blocks += [_block(*pair) for pair in _documents(db, {one.name for one in chosen})]
    return shell.page(title, "".join(blocks))


def _block(name: str, value: object) -> str:
    data = msgspec.json.encode(value).decode().replace("<", "\\u003c")
    return f'<script type="application/json" id="{escape(name)}">{data}</script>\n'


def _focus(
    db: Connection, one: Predicate, curves: Sequence[str], settings: Settings, every_place: bool
) -> _Blocks:
    results = listing.listing(db, one)
    yield "listing", results
    found = passages.everything(db, one, every_place=every_place)
    bare = [line.id for line in results.lines if line.id not in found]
    yield "cited", listing.cited(db, found | passages.examples(db, one, bare, _PLACES))
    why = facts.reasons(db, one)
    if not results.named:  # Its rows are no claims, whose reasons can be read all at once.
        likeliest = results.lines[:_EXPLAINED_ROWS]
        why = {row.id: listing.reasons(db, one, settings, str(row.id)) for row in likeliest}
    wordings: defaultdict[str, int] = defaultdict(count().__next__)  # Most are used many times.
    weights = {
        id_: [(wordings[reason.text], reason.weight) for reason in reasons]
        for id_, reasons in why.items()
    }
    yield "reasons", {"weights": weights, "wordings": list(wordings)}
    yield "workings", method.workings(db, one, curves)


def _documents(db: Connection, names: set[str]) -> _Blocks:
    origins = texts.origins(db)
    yield "documents", origins
    for origin in origins:
        whole = document.shown(db, origin.text_id, None)
        marked = [one for one in whole.highlights if one.focus in names]
        yield f"document/{origin.text_id}", msgspec.structs.replace(whole, highlights=marked)
