"""What the live page reads. Each answer sees one state of the database."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from daemon import lock, status
from daemon.page import document, listing, method
from daemon.page.searching import Haystack
from storage.database import Connection
from storage.focus import predicates
from storage.focus.predicates import Predicate
from storage.ingest import documents
from storage.page import changes, passages, texts
from storage.page.passages import Excerpt
from storage.page.texts import Origin
from workers.settings import Settings

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
# Up to so many characters of documents, a search covers the sentences of all occurrences too.
EVERY_PLACE_CHARACTERS = 5_000_000
_PLACES_AT_ONCE, _DOCUMENTS_AT_ONCE = 25, 100
_OPENING = 200  # characters of a document in the list
_EVIDENCE = 2000  # sentences at most for one result


class Wish(msgspec.Struct, frozen=True):
    """What the page sends with a question. Each question uses only some of it."""

    focus: str = ""
    id: Count = 0
    ids: Sequence[Count] = ()
    query: str = ""
    skip: Count = 0  # so many places, documents or characters


class PageReader:
    """Keeps what is slow to make until the database changes. Threads may share it."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._kept: dict[object, tuple[object, Any]] = {}
        self._locks: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)

    def _keep(self, name: object, version: object, make: Callable[[], T]) -> T:
        with self._locks[name]:
            if self._kept.get(name, (None,))[0] != version:
                self._kept[name] = version, make()
            kept: T = self._kept[name][1]
        return kept

    def contents(self, db: Connection, _: Wish) -> dict[str, object]:
        chosen = [one for one in predicates.everything(db) if one.active]
        versions = [(changes.version(db, one), one.paused) for one in chosen]
        return {
            "title": self._path.name,
            "documents": documents.size(db).texts,
            "readable": True,
            "running": lock.holder(self._path) is not None,
            "focus": self._keep("headings", versions, lambda: listing.headings(db, chosen)),
        }

    def listing(self, db: Connection, wish: Wish) -> msgspec.Raw:
        one = predicates.named(db, wish.focus)

        def encoded() -> msgspec.Raw:
            return msgspec.Raw(msgspec.json.encode(listing.listing(db, one)))

        return self._keep(("listing", one.name), changes.version(db, one), encoded)

    def get_ready(self, db: Connection, _: Wish) -> None:
        """Make the lists before a person asks for them."""
        for one in predicates.running(db):
            self.listing(db, Wish(one.name))

    def _sentences(self, db: Connection, one: Predicate) -> Haystack[tuple[int, Excerpt]]:
        def make() -> Haystack[tuple[int, Excerpt]]:
            every_place = documents.size(db).characters <= EVERY_PLACE_CHARACTERS
            found = passages.everything(db, one, every_place=every_place).items()
            return Haystack((each.sentence, (id_, each)) for id_, own in found for each in own)

        return self._keep(("sentences", one.name), changes.version(db, one), make)

    def search(self, db: Connection, wish: Wish) -> set[int]:
        """The results with a sentence that holds the query. An empty one only gets ready."""
        sentences = self._sentences(db, predicates.named(db, wish.focus))
        return {id_ for id_, _ in sentences.find(wish.query)} if wish.query else set()

    def examples(self, db: Connection, wish: Wish) -> object:
        """A sentence for each of some results: if it can be, one that holds the query."""
        one = predicates.named(db, wish.focus)
        found = passages.examples(db, one, wish.ids, 1)
        if wish.query:
            matches = reversed(self._sentences(db, one).find(wish.query))
            found |= {id_: [passage] for id_, passage in matches if id_ in found}
        return listing.cited(db, found)

    def result(self, db: Connection, wish: Wish) -> dict[str, object]:
        """`query` names the result as `explain` takes it."""
        one = predicates.named(db, wish.focus)
        return {
            "reasons": listing.reasons(db, one, self._settings, wish.query),
            "evidence": listing.cited(db, passages.evidence(db, one, [wish.id], _EVIDENCE)),
        }

    def occurrences(self, db: Connection, wish: Wish) -> dict[str, object]:
        every = passages.places(db, predicates.named(db, wish.focus), wish.id)
        end = wish.skip + _PLACES_AT_ONCE
        found = passages.around(db, islice(every, wish.skip, end))
        return {"cited": listing.cited(db, found), "next": end if next(every, None) else None}

    def documents(self, db: Connection, wish: Wish) -> dict[str, object]:
        def make() -> Haystack[Origin]:
            return Haystack((f"{one.title} {one.name}", one) for one in texts.origins(db))

        found = self._keep("documents", documents.size(db), make).find(wish.query)
        origins = found[wish.skip : wish.skip + _DOCUMENTS_AT_ONCE]
        openings = [(documents.text(db, one.text_id) or "")[:_OPENING] for one in origins]
        return {"total": len(found), "origins": origins, "openings": openings}

    def document(self, db: Connection, wish: Wish) -> object:
        return document.shown(db, wish.id, wish.skip)

    def workings(self, db: Connection, wish: Wish) -> object:
        return method.workings(db, predicates.named(db, wish.focus))

    def status(self, db: Connection, _: Wish) -> object:
        db.rollback()  # It takes a snapshot of its own.
        return status.gather(db, self._path, self._settings)
