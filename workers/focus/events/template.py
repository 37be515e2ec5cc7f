"""Reading an example with columns: its word for the event, and the way to each column."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from storage.focus.mentions import ANY, OPEN_ROLES, Mention
from workers.focus.events import examples, parser, paths, roles, wordnet
from workers.focus.events.examples import Piece
from workers.focus.events.paths import Way
from workers.focus.events.phrases import Sort, sort_of_example
from workers.focus.events.resources import Resources
from workers.focus.events.syntax import SUBJECTS, Node, nodes
from workers.focus.events.wordnet import WordNet
from workers.language.inflect import verb_base

# The parser stumbles over invented names, so it reads these in the fillers' places.
_STAND_INS: dict[Sort, str] = {"date": "Monday", "amount": "$5"}
_NAMES = ("Smith", "somebody", None)  # tried in turn; None is the filler itself


class Slot(NamedTuple):
    """One column of one example."""

    column: str
    filler: str
    sort: Sort
    lemma: str  # the example's word for the event
    way: Way


class Template(NamedTuple):
    """What an example says. With no word for the event in it, it says nothing."""

    patterns: tuple[str, ...] = ()
    slots: tuple[Slot, ...] = ()


def _trigger(options: Mapping[Node, Mention], fillers: Sequence[Node]) -> Node | None:
    """The word nearest to the columns, the lowest of equals: "acquire" in "agreed to acquire".

    If its object is no column, that names the event: "made an offer", "announced the sale".
    """

    def fitness(node: Node) -> tuple[int, int]:
        ways = [_way(node, one, options[node]) for one in fillers]
        return -sum(way.steps for way in ways), len(list(node.upward()))

    best = max(options, key=fitness, default=None)
    objects = best.below("dobj", "nsubjpass") if best else []
    return next((one for one in objects if one in options), best)


def _way(trigger: Node, filler: Node, mention: Mention) -> Way:
    """In "Acme said it will buy", the way to Acme is that to "it"."""
    if filler.dep in SUBJECTS:
        for node in trigger.upward():
            for subject in node.below(*SUBJECTS) if node.dep == "ccomp" else ():
                if subject.pos == "PRON" and node.head is filler.head:
                    return paths.way(trigger, subject, mention)
    return paths.way(trigger, filler, mention)


def _word(lexicon: WordNet, node: Node, mention: Mention) -> tuple[str, str]:
    """The parser guesses the lemma of a verb that it does not know, and guesses badly."""
    lemma, pos = paths.word_of(node, mention)
    return verb_base(node.lower) if pos == "v" and not lexicon.senses(lemma, pos) else lemma, pos


def _read(resources: Resources, pieces: Sequence[Piece], name: str | None) -> Template:
    """Read an example with stand-ins for its fillers, or else as it is."""
    lexicon, text, places, marked = wordnet.load(resources.wordnet), "", [], []
    for piece in pieces:
        if piece.column:
            sort = sort_of_example(lexicon, piece.column, piece.text)
            start, text = len(text), text + (_STAND_INS.get(sort, name) if name else piece.text)
            places.append((piece, sort, range(start, len(text))))
        else:
            marked += [len(text)] * piece.marked
            text += piece.text
    [doc] = parser.analyse(resources.model, [text])
    tokens = nodes(parser.tree_of(doc, 0))
    inside = [[one for one in tokens if one.end - 1 in span] for _, _, span in places]
    if not all(inside):  # A column was written in the middle of a word.
        return Template()
    fillers = [min(some[::-1], key=lambda one: len(list(one.upward()))) for some in inside]
    mentions = {one.start: one for one in roles.mentions(doc, 0, lexicon)}
    for node in (one for one in tokens if one.start in marked and one.start not in mentions):
        word = paths.word_of(node, None)
        mentions[node.start] = Mention(*word, node.start, node.end, (0, len(text)), ())
    outside = (one for one in tokens if not any(one in some for some in inside))
    options = {one: mentions[one.start] for one in outside if one.start in mentions}
    trigger = next((one for one in options if one.start in marked), _trigger(options, fillers))
    if not trigger:
        return Template()
    lemma, pos = _word(lexicon, trigger, options[trigger])
    slots = tuple(
        Slot(piece.column, piece.text, sort, lemma, _way(trigger, filler, options[trigger]))
        for (piece, sort, _), filler in zip(places, fillers, strict=True)
    )
    return Template((f"{OPEN_ROLES[pos]} {lemma} {ANY}",), slots)


@lru_cache(maxsize=1000)
def read(resources: Resources, seed: str) -> Template:
    """The first reading of an example that finds a word for the event."""
    pieces = examples.pieces(" ".join(seed.split()))
    readings = (_read(resources, pieces, name) for name in _NAMES)
    return next((one for one in readings if one.patterns), Template())


def slots(resources: Resources, seeds: Sequence[str]) -> dict[str, list[Slot]]:
    """The slots of each column, in the columns' order. One that no example shows is left out."""
    found: dict[str, list[Slot]] = {name: [] for name in examples.columns(seeds)}
    for seed in filter(examples.has_columns, seeds):
        for slot in read(resources, seed).slots:
            found[slot.column].append(slot)
    return {name: own for name, own in found.items() if own}
