"""The first rules of a relation: generic patterns filled in with its labels."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from storage.index.tokens import tokenize
from workers.focus.relations.spec import RelationSpec
from workers.language.inflect import VerbForms, plural, verb_base, verb_forms
from workers.language.lexicon import ARTICLES, AUXILIARIES, FUNCTION_WORDS, NOUN_VERBS, PREPOSITIONS
from workers.language.rules import GAP
from workers.language.words import VERB, shape

_PLAIN = "|".join(sorted(FUNCTION_WORDS - {"and", "most"}))
_DESCRIBING = rf"(?:and the |(?!(?:{_PLAIN}|X|Y) )\w\S* ){{0,4}}"
_NOUN_ENDINGS = "ment ion tion ation ition ance er or".split()
_RARE = ("mutual", "aside", "linked_action")  # groups of patterns
_SWAP = str.maketrans("XY", "YX")
Attested = Callable[[Sequence[str]], Collection[str]]  # those of some words that documents hold


@dataclass(frozen=True)
class GenericRule:
    """A rule, matched against a statement's words: "left X between Y right ", each with a space."""

    text: str
    query: str | None
    cue: str  # a word that every match holds
    regex: re.Pattern[str]
    sole: bool  # whether the cue is a noun that describes X


class RuleSet:
    """Generic rules, to be tried in their order."""

    def __init__(self, rules: Sequence[GenericRule]) -> None:
        self._rules = rules
        self.cues = frozenset(rule.cue for rule in rules)

    def match(self, words: list[str], modified: str) -> GenericRule | None:
        """The first rule that a statement's words fit.

        `modified` is the word that the second name only modifies, if any. "Causes asthma attacks"
        still speaks of asthma, but "the capital of Peru's south" is not Peru's.
        """
        if self.cues.isdisjoint(words):
            return None
        text = " ".join(words)
        for rule in self._rules:
            if rule.cue in words and (match := rule.regex.search(text)):
                partial = modified == "'s" or (modified and rule.sole)
                if not (partial and match[0].endswith(("X ", "Y "))):
                    return rule
        return None


def spaced(words: Iterable[str]) -> str:
    """The text of a rule."""
    return " ".join(words).replace(" ,", ",").replace(" 's", "'s").replace(" - ", "-")


@cache
def _patterns() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))


def _rule(pattern: str, cue: str, words: dict[str, str], *, sole: bool, asks: bool) -> GenericRule:
    regex, shown = r"(?<!\S)", []
    for part in pattern.split():
        if part.strip("[]") == GAP:
            regex += _DESCRIBING
            shown += [GAP] * (part == GAP)
        elif part.startswith("{"):
            filled = words[part[1:-1]].split()
            regex += "".join(re.escape(word) + " " for word in filled)
            shown += filled
        else:
            choices = part.strip("[]").split("|")
            regex += f"(?:(?:{'|'.join(map(re.escape, choices))}) )" + "?" * part.startswith("[")
            shown += [] if part.startswith("[") else choices[:1]
    text = spaced(shown)
    runs = re.split(r"\b[XY]\b(?:'s|-)?|,|\.\.\.", text)
    query = next((run.strip() for run in runs if asks and cue in run.split()), None)
    return GenericRule(text, query, cue, re.compile(regex), sole)


def _forms(verb: str, attested: Attested) -> VerbForms:
    """Spelling cannot tell "provoke" from "provok", but the documents can."""
    forms = verb_forms(verb_base(verb))
    other = verb_forms(f"{forms.base}e")
    doubtful = verb in other and not attested(forms[:2])
    return other if doubtful and attested(other[:2]) else forms


def _nouns(base: str, attested: Attested) -> list[str]:
    """The nouns that the documents make of a verb, as far as spelling can tell."""
    stems = {base, base.removesuffix("e"), verb_forms(base).gerund.removesuffix("ing")}
    guesses = {stem + ending for stem in stems for ending in _NOUN_ENDINGS} | {base}
    return sorted(attested(sorted(guesses | set(map(plural, guesses)))))


def _fillings(label: str, attested: Attested) -> Iterator[tuple[str, str, dict[str, str]]]:
    """For a label: each group of patterns that suits it, the cue, and the words to fill in."""
    words = [word.lower() for word in tokenize(label)]
    while len(words) > 1 and (words[0] in AUXILIARIES or words[0] in ARTICLES):
        del words[0]
    first, rest = words[0], " ".join(words[1:])
    linked = len(words) > 1 and words[-1] in PREPOSITIONS
    is_verb = verb_base(first) != first or shape(first) == VERB
    if not is_verb or (words[-1] == "of" and shape(first) != VERB):
        noun, link = (words[:-1], words[-1]) if linked else (words, "of")
        yield "noun", noun[-1], {"noun": " ".join(noun), "link": link}
        yield "title", noun[-1], {"noun": " ".join(noun)}
        yield from (("mutual", word, {"word": word}) for word in (noun[-1], plural(noun[-1])))
        if words[-1] == "of" or (not linked and first not in NOUN_VERBS):
            return
    forms = _forms(first, attested)
    passive = first == forms.participle and words[-1] == "by"
    for form in [first] if passive else dict.fromkeys((first, *forms)):
        yield "verb", form, {"verb": form, "link": rest}
        yield from [("aside", form, {"verb": form, "link": rest})] * linked
        yield "mutual", form, {"word": form}
    if passive and len(words) == 2:
        yield from (("active", form, {"verb": form}) for form in forms[:3])
        yield "agent", forms.participle, forms._asdict()
    elif len(words) == 1:
        yield "passive", forms.participle, forms._asdict()
        yield "passive", forms.gerund, forms._asdict()
    elif len(words) == 2 and linked:
        yield "compound", forms.participle, forms._asdict()
        yield from (("turned", form, {"verb": form}) for form in forms[1:])
    for word in _nouns(forms.base, attested) if len(words) == 1 + linked and not passive else ():
        yield "linked_action" if linked else "action", word, {"noun": word, "link": rest}
        yield "mutual", word, {"word": word}


def _rules(label: str, spec: RelationSpec, attested: Attested, back: bool) -> Iterator[GenericRule]:
    """With `back`, the label runs from the object to the subject."""
    unsuited = {"mutual": not spec.symmetric, "turned": spec.one_class}
    for group, cue, words in _fillings(label, attested):
        for number, pattern in enumerate(() if unsuited.get(group) else _patterns()[group]):
            # Rare forms are not worth a search service's quota.
            asks = group == "noun" or (group not in _RARE and not number)
            if cue in pattern.format(**words).split():
                for swap in (False, True) if spec.symmetric else (back,):
                    turned = pattern.translate(_SWAP) if swap else pattern
                    yield _rule(turned, cue, words, sole=group == "noun" and not swap, asks=asks)


def generic_rules(spec: RelationSpec, attested: Attested) -> list[GenericRule]:
    """The rules for labels such as "capital of", "wrote" or "written by", and for examples."""
    found = [rule for label in spec.labels for rule in _rules(label, spec, attested, False)]
    for example in spec.examples():
        if example.label:
            found += _rules(example.label, spec, attested, example.backward)
        for pattern in [example.pattern, example.pattern.translate(_SWAP)][: 1 + spec.symmetric]:
            found.append(_rule(pattern, example.cue, {}, sole=False, asks=True))
    distinct: dict[str, GenericRule] = {}
    for rule in found:
        distinct.setdefault(rule.text, rule)
    return list(distinct.values())
