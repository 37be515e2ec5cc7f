"""The default ranking: every pattern is compared with the seeds, never with what was learned.

What spoke for a word before parsing joins what its parses add, shared arguments and the senses that
they allow, in a logistic model of the chance that a match is the event. Its weights are the same
for all events.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from storage.focus.mentions import ANY, ANYONE, OPEN_ROLES
from storage.index.arrays import Array, chance
from workers.focus.classes.combined.network import Network, Signals
from workers.focus.events import fitted, leads
from workers.focus.events.kinship import Kinship, seed_senses
from workers.focus.events.leads import Leads, seed_words
from workers.focus.events.patterns import Patterns, likeness, split_word, tally
from workers.focus.events.ranking import PER_ITERATION
from workers.focus.events.wordnet import WordNet

SEED_CONFIDENCE = 0.9  # of a seed that matches nothing yet, and so cannot be judged
# A few pages cannot show that two words share no arguments. Below so many arguments in all, that
# signal has a floor, which rises to a middling value as the corpus shrinks.
FEW_ARGUMENTS, MIDDLING = 2000, 0.5
USUAL = 0.4  # A seed speaks for other uses of its word if so many of them have its sense.
_FROM_LEADS = ("documents", "meaning", "topic")
WORDING = leads.WORDING | {
    "seed": "it is a seed",
    "arguments": "it takes the arguments that the seeds' words take",
    "name": "it is part of a name",
}


@dataclass(frozen=True)
class Scores:
    """What the model makes of every pattern, for one set of seeds."""

    network: Network
    signals: Signals
    confidence: Array
    candidates: Array  # the patterns worth accepting, most confident first

    def reasons(self, number: int) -> list[tuple[str, float]]:
        """The terms of one pattern's log-odds."""
        return fitted.reasons(self.network, self.signals, number, WORDING)

    def iterations(self, floor: float) -> Iterator[list[int]]:
        """The candidates from so much confidence up, a few at a time as in the paper."""
        chosen = self.candidates[self.confidence[self.candidates] >= floor].tolist()
        return (chosen[at : at + PER_ITERATION] for at in range(0, len(chosen), PER_ITERATION))


class AnchoredRanking:
    """What a corpus and WordNet say about each pattern, ready for any seeds."""

    def __init__(self, patterns: Patterns, wordnet: WordNet) -> None:
        self._patterns, self._wordnet = patterns, wordnet
        self._kinship = Kinship(patterns, wordnet)
        words, word = len(patterns.words), patterns.word[patterns.pattern]
        closed = ~patterns.is_open[patterns.pattern]
        constraint = patterns.constraint[patterns.pattern[closed]]
        self._profiles = tally(word[closed], constraint, (words, len(patterns.constraints)))
        self._floor = MIDDLING * max(1 - len(constraint) / FEW_ARGUMENTS, 0)
        self._lemmas = [split_word(one)[0] for one in patterns.words]
        self._first_senses = [wordnet.senses(*split_word(one))[:1] for one in patterns.words]

    def _of_words(self, known: Leads) -> Signals:
        """For each pattern, the signals that its word had before parsing."""
        rows = {word: row for row, word in enumerate(known.words)}
        at = np.array([rows.get(word.lower(), -1) for word in self._patterns.words], np.int64)
        return {
            name: np.append(known.signals[name], 0)[at][self._patterns.word] for name in _FROM_LEADS
        }

    def signals(
        self, seeds: Sequence[str], known: Leads, among: Collection[str] | None = None
    ) -> tuple[Signals, Array]:
        """Each pattern's signals, and whether it is a candidate.

        Candidates are open or have a seed's constraint, and their words are `among` these.
        """
        patterns, word = self._patterns, self._patterns.word
        fields = [seed.split(" ") for seed in seeds]
        lemmas = {lemma.lower() for _, lemma, _ in fields}
        constraints = {f"{role} {argument}" for role, _, argument in fields}
        seeded = np.isin(patterns.words, seed_words(seeds, patterns, self._wordnet))
        anchors, stranger = np.flatnonzero(seeded), ~seeded[word]
        meant = seed_senses(seeds, patterns, self._wordnet)
        kin = self._kinship.features(meant)
        own = np.array([lemma.lower() in lemmas for lemma in self._lemmas], bool)[word]
        usual = own & (kin["synonym"] + kin["narrower"] >= USUAL)
        first = np.array([meant.issuperset(senses) for senses in self._first_senses], bool)
        vouched = usual | (first[word] & ~stranger)
        shared = np.maximum(likeness(self._profiles, anchors), self._floor)[word]
        others = kin | self._of_words(known) | {"arguments": shared, "seed lemma": usual}
        is_seed = np.isin(np.arange(len(word)), patterns.find(seeds))
        signals = {
            "seed": is_seed,
            "seed word": (vouched | is_seed) & ~stranger,
            "usual": ~stranger * np.minimum(kin["synonym"] + kin["narrower"], 1),
            "name": np.array([lemma[0].isupper() for lemma in self._lemmas], bool)[word],
            **{name: stranger * values for name, values in others.items()},
        }
        # Seeds that happen only to people do not ask for what happens to things.
        personal = {argument for role, _, argument in fields if role == "Arg1"} == {"PERSON"}
        constraints |= {f"{role} {ANYONE if personal else ANY}" for role in OPEN_ROLES.values()}
        shaped = np.isin(patterns.constraints, list(constraints))[patterns.constraint]
        parsed = np.array([among is None or one.lower() in among for one in patterns.words], bool)
        return signals, (vouched | (stranger & parsed[word])) & shaped & ~is_seed

    def score(
        self, network: Network, signals: Signals, allowed: Array, rejected: Sequence[str] = ()
    ) -> Scores:
        """Judge every pattern."""
        confidence = chance(network.odds(signals)[0].astype(float)).round(3)
        rows = np.setdiff1d(np.flatnonzero(allowed), self._patterns.find(rejected)).astype(np.int64)
        ordered = rows[np.argsort(-confidence[rows], kind="stable")]
        return Scores(network, signals, confidence, ordered)
