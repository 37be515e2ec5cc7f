"""Seeds: patterns from example sentences, and help with those that match nothing."""

import difflib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from storage.database import Connection
from storage.focus import claims
from storage.focus.mentions import Mention, is_open
from storage.focus.predicates import Predicate
from workers.focus.events import examples, parser, roles, template, wordnet
from workers.focus.events.notation import as_pattern, forms, twins
from workers.focus.events.patterns import Patterns
from workers.focus.events.resources import Resources
from workers.focus.events.similarity import Similarity
from workers.focus.events.spec import EventSpec

_CORE = ("Arg0", "Arg1")
_SUGGESTIONS = 3
_TYPO = 0.85  # difflib's likeness, from which a word is taken for another
_ALIKE = 0.5  # the similarity from which a pattern is worth suggesting
_FREQUENCY_WEIGHT = 0.05  # Small, so that being common only decides between like patterns.


class Guidance(NamedTuple):
    """What a person has said of an event."""

    seeds: list[str]  # patterns: those given, those of the examples, and those accepted
    rejected: list[str]
    notes: list[str]


def _main(resources: Resources, sentence: str) -> Mention | None:
    """The word in [brackets], or else the most specific of the main verb and what it governs.

    So "Acme said that it bought Apex" is about buying, and so is "Acme agreed to buy Apex".
    """
    pieces, lexicon = examples.pieces(sentence), wordnet.load(resources.wordnet)
    [doc] = parser.analyse(resources.model, ["".join(piece.text for piece in pieces)])
    found = {mention.start: mention for mention in roles.mentions(doc, 0, lexicon)}
    starts = accumulate((len(piece.text) for piece in pieces), initial=0)
    if marked := [start for start, piece in zip(starts, pieces, strict=False) if piece.marked]:
        return found.get(marked[0])
    heads = [doc[:].root]
    for head in heads:
        heads += [child for child in head.children if child.dep_ in ("ccomp", "xcomp", "dobj")]

    def usable(start: int) -> bool:
        return start in found and any(one.role in _CORE for one in found[start].arguments)

    def specificity(mention: Mention) -> tuple[bool, float]:
        senses = lexicon.senses(mention.lemma, mention.pos)
        named = any(one.role in _CORE and one.type.isupper() for one in mention.arguments)
        return named, lexicon.content(senses[0]) if senses else np.inf

    governing = {one.head.idx for one in heads if one.dep_ == "xcomp" and usable(one.idx)}
    options = [found[one.idx] for one in heads if usable(one.idx) and one.idx not in governing]
    return max(options, key=specificity, default=None)


@lru_cache(maxsize=1000)
def _patterns(resources: Resources, seed: str) -> tuple[str, ...]:
    if pattern := as_pattern(seed):
        return (pattern,)
    if examples.has_columns(seed):
        return template.read(resources, seed).patterns
    if not (mention := _main(resources, " ".join(seed.split()))):
        return ()
    core = [pattern for pattern in mention.patterns() if pattern.startswith(_CORE)]
    typed = [pattern for pattern in core if pattern.split(" ")[2].isupper()]
    return tuple(typed or core or mention.patterns()[-1:])


def resolve(resources: Resources, seeds: Sequence[str]) -> tuple[list[str], list[str]]:
    """The patterns that seeds stand for, and a note on each seed that is not a pattern."""
    found, notes = list[str](), []
    for seed in seeds:
        patterns = _patterns(resources, seed)
        found += patterns
        if not patterns:
            notes.append(
                f"The seed {seed!r} is not a pattern (ROLE word TYPE), and no event was found in it"
                " as a sentence. Put the word for the event in [brackets]."
            )
        elif not as_pattern(seed):
            notes.append(f"The seed {seed!r} was read as: {', '.join(patterns)}.")
    return list(dict.fromkeys(found)), notes


def guidance(db: Connection, resources: Resources, predicate: Predicate) -> Guidance:
    """An event's seeds and verdicts, as patterns."""
    given, notes = resolve(resources, EventSpec.of(predicate).seeds)
    verdicts = {
        pattern: accepted
        for text, accepted in claims.verdicts(db, predicate).values()
        if (pattern := as_pattern(text))
    }
    withdrawn = [p for p, accepted in verdicts.items() if not accepted and is_open(p)]
    chosen = dict.fromkeys(chain(*map(twins, withdrawn)), False)
    chosen |= dict.fromkeys(given, True) | verdicts
    return Guidance([p for p in chosen if chosen[p]], [p for p in chosen if not chosen[p]], notes)


def unmatched(seed: str, patterns: Patterns, similarity: Similarity) -> str:
    """A note that a seed matches nothing, with patterns that do occur."""
    lemma = seed.split(" ")[1].lower()
    lemmas = [word[:-2] for word in patterns.words]
    if lemma not in lemmas:  # "acquired" or "aquire" for "acquire"
        inflected = [one for one in lemmas if one[:2] == lemma[:2] and lemma in forms(one)]
        lemma = (inflected or difflib.get_close_matches(lemma, lemmas, 1, _TYPO) or [lemma])[0]
    role, _, argument = seed.split(" ")
    scores = similarity.to(f"{role} {lemma} {argument}")
    same = np.array([one == lemma for one in lemmas], bool)[patterns.word]
    scores = np.where(
        scores >= _ALIKE, scores + same + _FREQUENCY_WEIGHT * np.log(patterns.counts), 0
    )
    best = [i for i in np.argsort(-scores, kind="stable")[:_SUGGESTIONS] if scores[i] > 0]
    near = ", ".join(f"{patterns.texts[i]} ({patterns.counts[i]})" for i in best)
    return f"The seed {seed!r} matches nothing." + (near and f" These occur: {near}.")
