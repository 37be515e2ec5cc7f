"""Every place where a likely word stands, and the phrases around it that could fill a column."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from storage.focus.mentions import ANY, OPEN_ROLES, Mention
from storage.focus.parses import Parse
from workers.focus.events import paths
from workers.focus.events.paths import Way
from workers.focus.events.patterns import split_word
from workers.focus.events.phrases import Chunk, Sort
from workers.focus.events.syntax import Node
from workers.focus.events.tables import references
from workers.focus.events.tables.passages import LinkedSentence, statements
from workers.focus.events.vocabulary import forms_of
from workers.focus.events.wordnet import WordNet

MOST_STEPS = 3  # from a trigger to a filler; a date, a place or an amount may be one further off
_CONTENT = ("VERB", "NOUN", "PROPN", "ADJ")
_LIKELY = 0.02  # A word with this chance to name the event needs no arguments to be a candidate.
_MOST_FILLERS = 150_000  # Beyond so many, which take about 1 GB, only such words are candidates.
_LOOSE = ("date", "place", "amount")


def wording(word: str) -> str:
    """A word as an open pattern: "buy/v" is "Verb buy *"."""
    lemma, pos = split_word(word)
    return f"{OPEN_ROLES[pos]} {lemma} {ANY}"


class Telling(NamedTuple):
    """A word that may report the event."""

    parse: Parse
    statement: LinkedSentence
    trigger: Node
    mention: Mention | None
    word: str  # "buy/v"
    fillers: range  # its candidates' numbers

    @property
    def wording(self) -> str:
        return wording(self.word)


class Contender(NamedTuple):
    """A phrase as it stands beside one trigger, and what it means."""

    report: int
    phrase: Chunk
    way: Way
    text: str  # that of its antecedent, if it has one, as are the next four
    start: int
    sort: Sort
    head: Node
    source: LinkedSentence


@dataclass
class Tellings:
    """The fillers of one report follow one another."""

    reports: list[Telling] = field(default_factory=list)
    fillers: list[Contender] = field(default_factory=list)


def _beside(phrase: Chunk, trigger: Node, tokens: list[Node]) -> Chunk | None:
    """The part of a phrase on its head's side of the trigger: "drug-induced fever" has two."""
    first, last = phrase.first.number, phrase.last.number
    if not first <= trigger.number <= last:
        return phrase
    if phrase.head is trigger or phrase.extended:
        return None
    if phrase.head.number < trigger.number:
        last = trigger.number - 1 - (tokens[trigger.number - 1].text == "-")
    else:
        first = trigger.number + 1 + (tokens[trigger.number + 1].text == "-")
    return phrase._replace(first=tokens[first], last=tokens[last]) if first <= last else None


def _fillers(
    number: int, statement: LinkedSentence, trigger: Node, mention: Mention | None
) -> Iterator[Contender]:
    for whole in statement.phrases:
        way = paths.way(trigger, whole.head, mention)
        if way.steps > MOST_STEPS + (whole.sort in _LOOSE):
            continue
        phrase = _beside(whole, trigger, statement.tokens)
        if phrase and (found := references.resolve(statement, phrase)):
            source, meant = found
            text = source.text(meant.first.start, meant.last.end)
            yield Contender(
                number, phrase, way, text, meant.first.start, meant.sort, meant.head, source
            )


def gather(
    parses: Iterable[Parse], words: Mapping[str, float], others: Collection[str], wordnet: WordNet
) -> Tellings:
    """The reports of some words, which come with their chances to name the event.

    One of the `others` counts too where it has two arguments, since they may speak for it.
    """
    found = Tellings()
    by_form = {
        form: word
        for word in sorted(words, key=words.__getitem__)
        for form in forms_of(word, wordnet)
    }
    for parse in parses:
        mentions = {one.start: one for one in parse.mentions()}
        for statement in statements(parse, wordnet):
            for node in (one for one in statement.tokens if one.pos in _CONTENT):
                mention = mentions.get(node.start)
                lemma, pos = paths.word_of(node, mention)
                word = f"{lemma}/{pos}"
                # A heading's "Acquires" is often taken for a name, and a new verb for a noun.
                if word not in words and not wordnet.senses(lemma, pos):
                    word = by_form.get(node.lower, word)
                roles = {one.role for one in mention.arguments} - {"Mod"} if mention else ()
                hopeful = len(roles) > 1 and word in others and len(found.fillers) < _MOST_FILLERS
                if words.get(word, 0) >= _LIKELY or hopeful:
                    first = len(found.fillers)
                    found.fillers += _fillers(len(found.reports), statement, node, mention)
                    own = range(first, len(found.fillers))
                    found.reports.append(Telling(parse, statement, node, mention, word, own))
    return found
