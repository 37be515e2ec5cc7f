"""What the fitted model sees of each statement. No signal knows any relation."""

from collections.abc import Collection, Sequence
from itertools import chain
from math import log
from statistics import fmean

import numpy as np

from storage.index.arrays import Array
from workers.focus.classes.combined.network import Signals
from workers.focus.relations.candidates import Candidates
from workers.focus.relations.examples import is_content
from workers.focus.relations.meaning import Meaning
from workers.focus.relations.members import UNMET
from workers.focus.relations.reading import Statement
from workers.focus.relations.tokens import Filler
from workers.language.lexicon import NOUN_VERBS, PREPOSITIONS
from workers.language.words import NOUN, VERB, is_plural_noun, shape

_NEAR = 6  # So many words before the second name are judged by their meaning.
_CONTRASTS = frozenset("and or than versus vs vs.".split())
_QUOTED, _CAPITALISED, _COMMON, _IMPLIED = range(4)  # the ways in which a name is written
_IMAGINARY_NAMES = 2  # of each way, so that a few names rule none out


def _telling_words(statement: Statement) -> list[str]:
    """The words that are judged by their meaning."""
    return [] if statement.rule else list(filter(is_content, statement.middle[1:-1][-_NEAR:]))


def _verbs(statement: Statement) -> list[str]:
    """The verbs of a short link."""
    short = len(statement.middle[1:-1]) <= _NEAR and not statement.away
    words = _telling_words(statement) if short else ()
    first = statement.middle[1:2]  # After a name, "inhibits" is seldom a plural.
    return [
        word
        for word in words
        if shape(word) == VERB
        or word in NOUN_VERBS
        or word.endswith("ing")
        or ([word] == first and is_plural_noun(word))
    ]


def _of_link(one: Statement, cues: Collection[str], endings: Collection[str]) -> dict[str, float]:
    first, *link, _ = one.middle
    direct = not (one.rule or one.away)
    verbal = bool(_verbs(one))
    nouns = 0 < len(link) <= 2 and all(word == "'s" or shape(word) == NOUN for word in link)
    return {
        "generic rule": bool(one.rule),
        "no generic rule": not one.rule,
        "another sentence": one.away > 0,
        "sentences away": log(one.away or 1),
        "words between": direct and log(1 + len(link)),
        "nearest": direct and one.nearest,
        "part of a phrase": not one.rule and one.partial,
        "conjunction": direct and not _CONTRASTS.isdisjoint(link),
        "only nouns": direct and nouns and not verbal,
        "verb": verbal,
        "label's preposition": not one.rule and first == "X" and one.middle[-2] in endings,
        "label's word": any(word in cues for word in _telling_words(one)[-2:]),
        "list": log(len(one.subjects) * len(one.objects)),
        "names in the sentence": log(1 + len(one.spotted.spots)),
    }


def wording(found: Candidates, cues: Collection[str], labels: Collection[str]) -> Signals:
    """How each row's names are linked."""
    endings = PREPOSITIONS & {label.split()[-1] for label in labels}
    table = [_of_link(one, cues, endings) for one in found.statements]
    return {name: found.of_rows([row[name] for row in table]) for name in table[0]}


def nearness(found: Candidates, meaning: Meaning) -> Signals:
    """How near to the labels each row's linking words are on average, and its nearest verb."""
    words, verbs = (list(map(pick, found.statements)) for pick in (_telling_words, _verbs))
    of_word, of_verb = meaning.of_words(chain(*words)), meaning.of_verbs(chain(*verbs))
    # Half a word is added, as one word alone tells less than two that agree.
    means = [sum(of_word[word] for word in own) / (len(own) + 0.5) for own in words]
    nearest = [max((of_verb[verb] for verb in own), default=0) for own in verbs]
    return {"near words": found.of_rows(means), "near verb": found.of_rows(nearest)}


def _way(filler: Filler) -> int:
    if filler.quoted is None:
        return _IMPLIED
    return _QUOTED if filler.quoted else _COMMON if filler.member.name.islower() else _CAPITALISED


def usual_ways(found: Candidates, role: int) -> list[float]:
    """How often a role's likely names are written in each way, as a share of the commonest."""
    fillers, names = [both[role] for both in found.fillers], found.names[role][found.pair]
    weights = np.array([one.probability**2 for one in fillers]) / np.bincount(names)[names]
    counts = np.bincount(list(map(_way, fillers)), weights, _IMPLIED)[:_IMPLIED] + _IMAGINARY_NAMES
    return list(map(float, (counts / counts.max()).round(3)))


def _usualness(fillers: Sequence[Filler], names: Array, usual: Sequence[float]) -> Array:
    """How usual each filler's way is. A topic has the mean of its name's places."""
    ways = np.array(list(map(_way, fillers)))
    own, stands = np.log([*usual, 1])[ways], ways != _IMPLIED
    means = np.bincount(names, own) / np.maximum(np.bincount(names, stands), 1)
    return np.where(stands, own, means[names])


def naming(found: Candidates, role: int, usual: Sequence[float]) -> Signals:
    """How likely each row's subject or object is to be a member, there and at large."""
    fillers = [both[role] for both in found.fillers]
    columns = [(one.member.probability, one.probability, one.member.elsewhere) for one in fillers]
    overall, here, elsewhere = np.array(columns).T + UNMET
    sides = [(one.subjects, one.objects)[role] for one in found.statements]
    listed = found.of_rows([fmean(one.member.probability for one in side) for side in sides])
    topics = [one.spotted.topics[role] for one in found.statements]
    about = np.array([topic.member.key if topic else "" for topic in topics], object)
    return {
        "member": np.log(overall),
        "member here": np.log(here),
        "member of another class": np.log(overall / (overall + elsewhere)),
        "listed with members": np.log((listed + UNMET) / overall),
        "written as members are": _usualness(fillers, found.names[role][found.pair], usual),
        "topic": about[found.statement] == [one.member.key for one in fillers],
    }
