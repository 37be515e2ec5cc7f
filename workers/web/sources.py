"""The table of services, and with it every kind of source."""

import operator
from functools import reduce
from typing import Any

import msgspec

from storage.ingest.sources import Source
from workers.ingest.settings import Corpus
from workers.settings import SourceSpec
from workers.web.crawl.spec import Site
from workers.web.judge.chat import JudgeBackend
from workers.web.services.backend import Backend
from workers.web.services.infinigram import InfiniGramBackend
from workers.web.services.mediawiki import MediaWikiBackend
from workers.web.services.opensearch import OpenSearchBackend
from workers.web.services.searxng import SearXNGBackend

_SERVICES: list[type[Backend[Any]]] = [
    MediaWikiBackend,
    InfiniGramBackend,
    SearXNGBackend,
    OpenSearchBackend,
    JudgeBackend,
]
BACKENDS = {str(one.spec_type.__struct_config__.tag): one for one in _SERVICES}
PRESETS = {one.preset[0]: {"kind": kind, **one.preset[1]} for kind, one in BACKENDS.items()}
PRESETS["site"] = {"kind": "site", "url": "http://127.0.0.1:8000/"}
ANY_SOURCE: Any = reduce(operator.or_, [Corpus, *(one.spec_type for one in _SERVICES), Site])


def backend_of(source: str) -> type[Backend[Any]]:
    """The back end of a service, by the name under which it is remembered."""
    return BACKENDS[source.partition(":")[0]]


def spec_of(source: Source) -> SourceSpec:
    """A remembered source's settings."""
    spec: SourceSpec = msgspec.json.decode(source.spec, type=ANY_SOURCE)
    return spec
