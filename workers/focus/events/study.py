"""What is known of an event before parsing: its seeds, its likely words, and their sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from storage.database import Connection
from storage.focus.predicates import Predicate
from storage.index.arrays import Array, chance
from storage.index.search import Index
from workers.focus.classes import provision
from workers.focus.classes.combined.meaning import vectors_in
from workers.focus.classes.combined.network import Network
from workers.focus.events import fitted, scouting, seeds, wordnet
from workers.focus.events.leads import Encode, Leads, Lexis, seed_words
from workers.focus.events.patterns import Patterns
from workers.focus.events.resources import locate
from workers.focus.events.scouting import Scouted
from workers.focus.events.spec import EventSpec
from workers.focus.events.vocabulary import Vocabulary
from workers.focus.events.wordnet import WordNet
from workers.language.hub import EncoderFiles
from workers.language.inflect import default_label, singular
from workers.settings import Settings

_NAMED = 0.5  # the chance of a word in a table's own name, such as "Acquisition"


@dataclass
class Ground:
    """A corpus with the means to read it, which all events share."""

    index: Index
    wordnet: WordNet
    files: EncoderFiles | None

    @cached_property
    def encode(self) -> Encode:
        store = self.files and vectors_in(self.index.folder, self.files)

        def encode(phrases: Sequence[str]) -> Array:
            return store.of(phrases) if store and phrases else np.zeros((len(phrases), 1))

        return encode

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.index, self.wordnet)

    def leads(self, patterns: list[str]) -> Leads:
        """What speaks for each word, given seed patterns."""
        words = [one.lower() for one in seed_words(patterns, Patterns([]), self.wordnet)]
        nouns = (f"{word[:-2]}/n" for word in words if "_" not in word and word.endswith("/v"))
        known = (one for one in nouns if self.wordnet.senses(one[:-2], "n"))
        more = sorted({*words, *known}.difference(self._vocabulary.words))
        key = (self.index.folder, self._version, self.files, *more)
        if key not in _lexis:
            _lexis.clear()
            _lexis[key] = Lexis(self._vocabulary, more, self.wordnet, self.encode)
        return _lexis[key].leads(patterns, words)

    @property
    def _version(self) -> object:
        return tuple((one.name, one.live.tobytes()) for one in self.index.segments)


_lexis: dict[object, Lexis] = {}  # A worker keeps the last, which serves most events.


def chances(leads: Leads, network: Network, name: str = "") -> dict[str, float]:
    """Each word's chance to name the event, which for a seed's word is 1."""
    values = np.minimum(chance(network.odds(leads.signals)[0].astype(float)).round(5), 0.999)
    named = {f"{singular(word)}/n" for word in default_label(name).split()} if name else set()
    values = np.maximum(values, _NAMED * np.isin(leads.words, list(named)))
    return dict(
        zip(leads.words, np.maximum(values, leads.signals["seed word"]).tolist(), strict=True)
    )


class Study:
    """One event in the corpus as it now is."""

    def __init__(self, db: Connection, predicate: Predicate, settings: Settings) -> None:
        self.resources, self.spec = locate(settings.parser), EventSpec.of(predicate)
        self.guidance, self._name = seeds.guidance(db, self.resources, predicate), predicate.name
        index = Index(db)
        files = provision.current(index.folder, settings.encoder).files
        self.ground = Ground(index, wordnet.load(self.resources.wordnet), files)
        self.fit = fitted.shipped(files is not None)

    @cached_property
    def leads(self) -> Leads:
        return self.ground.leads(self.guidance.seeds)

    @cached_property
    def chances(self) -> dict[str, float]:
        return chances(self.leads, self.fit.word, self._name if self.spec.columns else "")

    @cached_property
    def scouted(self) -> Scouted:
        """The sentences to parse. The paper's rankings compare all patterns, and so need all."""
        if self.spec.ranking != "anchored":
            return Scouted(self.chances, scouting.everything(self.ground.index))
        return scouting.scout(
            self.ground.index, self.chances, self.ground.wordnet, neighbours=bool(self.spec.columns)
        )
