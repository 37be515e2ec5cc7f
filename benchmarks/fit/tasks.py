"""The classes that the networks learn from: each in a collection, with its answer key."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.fit import corpora, edges, keys
from benchmarks.fit.keys import Key
from storage.index.arrays import Array
from storage.index.search import Index
from storage.ingest import documents
from workers.focus.apply import matcher_for, search
from workers.focus.classes.combined import assessment, background, inventory, scouting, spans
from workers.focus.classes.combined.assessment import Assessment, Sought
from workers.focus.classes.combined.inventory import Places
from workers.focus.classes.combined.primer import prime
from workers.focus.classes.combined.spelled import spell
from workers.focus.classes.combined.vectors import Vectors
from workers.language.lexicon import FUNCTION_WORDS

LISTED = ("City", "Country", "USState", "Actor", "Film")  # The other lists have too many gaps.
_SMALLER = {"quarter": 4, "few": 40}  # Each collection is also thinned, and given a single label.
_ARTICLES = {"wikipedia-tenth": 2800, "wikipedia-hundredth": 280, "wikipedia-few": 25}
# For each domain, a collection on an unrelated subject.
_FOREIGN = dict.fromkeys(keys.DOMAINS, "biored") | dict.fromkeys(
    ["biomedical", "chemistry"], "crossner-music"
)
_LEAST_FOREIGN = 300  # members. A smaller class, such as that of countries, is named anywhere.
_MISLEADING = 400  # Every so many labels of the background, one is taken as a wrong label.
_CIPHER = str.maketrans("aeioubcdfghjklmnprtvwz", "oiaueldmvrkgbhpfnzjtcw")
_SNIPPETS, _TINY = 40, 3
_SAMPLE = Path(__file__).parents[2] / "daemon" / "sample"


@dataclass(frozen=True)
class Collection:
    """An indexed corpus and its keys."""

    name: str
    index: Index
    keys: list[Key]
    domain: str
    weight: float
    borrowed: str = ""  # the domain that its keys are from, if they are not its own
    misled: bool = False  # whether the background is asked about a wrong label

    @property
    def calibrates(self) -> float:
        """How much of its weight counts in calibration, which is for ordinary collections first."""
        if self.name in keys.DOMAIN_OF:
            return 1
        if self.name == "wikipedia":
            return 0.3
        return 0.5 if self.borrowed else 0.2


@dataclass(frozen=True)
class Task:
    """One class in one collection."""

    collection: Collection
    key: Key
    work: Assessment

    @property
    def groups(self) -> set[str]:
        """The fits that leave it out: its domain's, and for a listed class its own."""
        return {self.collection.domain, self.collection.borrowed} | ({self.key.name} & set(LISTED))

    def plain(self, places: Places) -> list[str]:
        """What the key compares, for each place."""
        found = spell(self.collection.index, self.work.corpus.stream, places)
        forms = list(map(keys.plain, found.spellings))
        return [forms[number] for number in found.numbers.tolist()]

    def marked(self, places: Places) -> Array:
        """Which places the key marks; NaN if it marks none."""
        if not self.key.spans:
            return np.full(len(places.starts), np.nan)
        index, stream = self.collection.index, self.work.corpus.stream
        text_of = edges.documents(index)
        spans = {(text_of.get(name), start, end) for name, start, end in self.key.spans}
        texts = stream.text_ids[stream.text_of(places.starts)]
        found = (texts, *stream.characters(index.segments, places.starts, places.ends))
        return np.array([span in spans for span in zip(*(a.tolist() for a in found), strict=True)])


def _ciphered(text: str) -> str:
    """Text whose capitalised content words are nonsense, but still tell each other apart."""

    def word(match: re.Match) -> str:
        plain = match[0].lower()
        return match[0] if plain in FUNCTION_WORDS else plain.translate(_CIPHER).capitalize()

    return re.sub(r"\b[A-Z][a-z]+\b", word, text)


def _odd_texts(data: Path, work: Path, listed: list[Key], sample: Index) -> Iterator[Collection]:
    """Names that nothing but the text can explain, and texts of a few sentences."""
    texts = [
        documents.text(sample.db, number) or "" for number in sample.segments[0].text_ids.tolist()
    ]
    articles = islice(corpora.records(data / "wikipedia" / "part-3.jsonl.xz"), 500)
    for name, own in (("sample", texts), ("wikipedia", (one["text"] for one in articles))):
        records = ({"id": n, "text": _ciphered(text)} for n, text in enumerate(own))
        index = corpora.indexed(work, f"{name}-ciphered", records)
        secret = [
            replace(key, members=frozenset(m.translate(_CIPHER) for m in key.members))
            for key in listed[:4]
        ]
        yield Collection(f"{name}-ciphered", index, secret, "encyclopedia", 0.4)
    draw = random.Random(0)
    said = [sentence for text in texts for sentence in re.split(r"(?<=[a-z]\.)\s+", text)]
    for turn in range(_SNIPPETS):
        key = listed[turn % len(listed)]
        named = {hit.sentence for hit in search(sample, matcher_for(tuple(key.labels)))}
        chosen = draw.sample(sorted(named), 1 + turn % 3) + draw.sample(said, turn % 7)
        records = ({"id": n, "text": text} for n, text in enumerate(chosen))
        index = corpora.indexed(work, f"snippet-{turn}", records)
        yield Collection(f"snippet-{turn}", index, [key], "encyclopedia", 0.06, misled=turn % 2 > 0)


def collections(shared: Path, work: Path) -> Iterator[Collection]:
    """The annotated collections, then text of several sizes for the listed classes."""
    data = shared / "data"
    for name, domain in keys.DOMAIN_OF.items():
        file, own = data / "sets" / name / "corpus.jsonl.xz", keys.annotated(data / "sets" / name)
        yield Collection(name, corpora.indexed(work, name, corpora.records(file)), own, domain, 1)
        for turn in range(_TINY):
            line = islice(corpora.records(file), 7 + 31 * turn, None)
            text = "\n".join(record["text"][:700] for record in islice(line, 8))[: 500 << turn]
            index = corpora.indexed(work, f"{name}-tiny-{turn}", [{"id": "", "text": text}])
            unmarked = [replace(key, spans=frozenset()) for key in own]
            yield Collection(f"{name}-tiny-{turn}", index, unmarked, domain, 0.2)
        for turn, (size, step) in enumerate(_SMALLER.items()):
            records = islice(corpora.records(file), turn, None, step)
            index = corpora.indexed(work, f"{name}-{size}", records)
            single = [replace(key, labels=[key.labels[-1 + turn]]) for key in own]
            yield Collection(f"{name}-{size}", index, single, domain, 0.25)
            # Users also ask for classes that their documents do not hold.
            if turn == 0:
                other = _FOREIGN[domain]
                foreign = keys.annotated(data / "sets" / other)
                foreign = [key for key in foreign if len(key.members) > _LEAST_FOREIGN]
                picks = np.random.default_rng(len(name)).choice(len(foreign), 2, replace=False)
                absent = [replace(foreign[i], spans=frozenset()) for i in picks]
                yield Collection(
                    f"{name}-absent", index, absent, domain, 0.1, keys.DOMAIN_OF[other]
                )
    listed = keys.listed(data / "gold", shared / "focus" / "benchmark.toml", LISTED)
    yield Collection("wikipedia", corpora.wikipedia(data, work), listed, "encyclopedia", 6)
    for part, (name, size) in enumerate(_ARTICLES.items()):
        records = islice(corpora.records(data / "wikipedia" / f"part-{part}.jsonl.xz"), size)
        yield Collection(name, corpora.indexed(work, name, records), listed, "encyclopedia", 0.25)
    texts = (
        {"id": path.name, "text": path.read_text("utf-8")} for path in sorted(_SAMPLE.glob("*.md"))
    )
    sample = corpora.indexed(work, "sample", texts)
    yield Collection("sample", sample, listed, "encyclopedia", 0.25)
    # A label can have a sense that the background does not know. The text must then decide.
    tenth = corpora.indexed(work, "wikipedia-tenth", ())
    for name, index in (("sample-misled", sample), ("wikipedia-misled", tenth)):
        yield Collection(name, index, listed, "encyclopedia", 0.5, misled=True)
    yield from _odd_texts(data, work, listed, sample)
    news = corpora.indexed(work, "news", corpora.records(data / "events" / "news.jsonl.xz"))
    yield Collection("news", news, listed[:2], "news", 0.25)


def of(collection: Collection, tables: spans.Edges, vectors: Vectors | None) -> list[Task]:
    """Begin to assess each class of a collection, as the daemon would."""
    index = collection.index
    corpus = inventory.build(index.segments, tables)
    tasks = []
    for key in collection.keys:
        found = search(index, matcher_for(tuple(key.labels)))
        work = assessment.begin(index, corpus, Sought(key.labels), found, vectors, tables)
        if collection.misled:
            label = background.general().labels[
                _MISLEADING * (len(tasks) + 1) + index.tokens % _MISLEADING
            ]
            primer = prime([label], {}, vectors)
            affinities = scouting.word_affinities(corpus.stream, primer, vectors)
            work = replace(work, primer=primer, affinities=affinities)
        tasks.append(Task(collection, key, work))
    return tasks
