"""What a noun stands for: an entity type, an event, or just itself."""

from functools import lru_cache
from typing import TYPE_CHECKING

from workers.focus.events.wordnet import ACT, EVENT, LOCATION, PERSON, PROCESS, WordNet

if TYPE_CHECKING:
    from spacy.tokens import Token

_PEOPLE = frozenset(
    "i me we us you he him she her they them who whom himself herself themselves"
    " my our your his their whose someone somebody anyone everyone nobody those others".split()
)
# A common noun takes the type of the first of these (word, sense number) that lies above it.
_KINDS = (
    ("person", 1, "PERSON"),
    ("people", 1, "PERSON"),
    ("personnel", 1, "PERSON"),
    ("family", 1, "PERSON"),
    ("crowd", 1, "PERSON"),
    ("crew", 1, "PERSON"),
    ("political_unit", 1, "GPE"),
    ("district", 1, "GPE"),
    ("organization", 1, "ORG"),
    ("body", 2, "ORG"),
    ("assembly", 4, "ORG"),
    ("time_period", 1, "DATE"),
    ("time_unit", 1, "DATE"),
)
_QUANTITIES = frozenset(
    "all both many most some several none dozen score hundred thousand million number total".split()
)
_RENAMED = {"TIME": "DATE", "CARDINAL": "NUMBER", "QUANTITY": "NUMBER", "PERCENT": "NUMBER"}
_EVENTIVE_SHARE = 0.3  # of a noun's uses; its commonest sense need not be the event


@lru_cache(maxsize=100_000)
def kind(wordnet: WordNet, lemma: str) -> str:
    """The entity type of a common noun's first sense ("soldier": PERSON), or nothing."""
    for sense in wordnet.senses(lemma, "n")[:1]:
        if wordnet.synset(sense).file == PERSON:
            return "PERSON"
        above = wordnet.ancestors(sense)
        for word, number, label in _KINDS:
            if above.intersection(wordnet.senses(word, "n")[number - 1 : number]):
                return label
    return ""


def is_place(wordnet: WordNet, lemma: str) -> bool:
    """Whether a noun asks "where?", as "city" and "site" do."""
    first = wordnet.senses(lemma, "n")[:1]
    located = any(wordnet.synset(sense).file == LOCATION for sense in first)
    return located or kind(wordnet, lemma) == "GPE" or lemma.lower() == "where"


@lru_cache(maxsize=100_000)
def is_eventive(wordnet: WordNet, lemma: str) -> bool:
    """Whether a noun often names something that happens, and so takes a verb's roles."""
    shares = wordnet.shares(lemma, "n").items()
    return (
        sum(p for s, p in shares if wordnet.synset(s).file in (ACT, EVENT, PROCESS))
        >= _EVENTIVE_SHARE
    )


def lemma_of(token: "Token") -> str:
    """The lower-case lemma, as one word."""
    return "_".join(token.lemma_.lower().split())


def type_of(wordnet: WordNet, head: "Token") -> str:
    """The entity type of a phrase, or else the lemma of its head."""
    if head.lower_ in _PEOPLE:
        return "PERSON"
    lemma, entity = lemma_of(head), head.ent_type_
    known = wordnet.senses(lemma, "n")
    if entity == "NORP" and head.tag_ in ("NNPS", "NNS"):
        return "PERSON"  # "three Canadians"
    if head.pos_ == "NOUN" and (common := kind(wordnet, lemma)):
        return common
    if entity and not (head.pos_ == "NOUN" and entity in ("CARDINAL", "ORDINAL")):
        return _RENAMED.get(entity, entity)
    if head.pos_ == "PROPN" or (head.is_title and head.pos_ == "NOUN" and not known):
        return kind(wordnet, lemma) or "NAME"
    return "NUMBER" if is_quantity(head) else lemma


def is_quantity(head: "Token") -> bool:
    return bool(head.like_num) or lemma_of(head) in _QUANTITIES


def is_thing(wordnet: WordNet, head: "Token") -> bool:
    """Whether a phrase is clearly not a person. The model's types for names are too often wrong."""
    if head.pos_ == "PROPN":
        return head.ent_type_ != "PERSON" and kind(wordnet, lemma_of(head)) == "ORG"
    senses = wordnet.senses(lemma_of(head), "n") if head.pos_ == "NOUN" else []
    if not senses or is_quantity(head):
        return head.lower_ in ("it", "its")
    people = any(wordnet.synset(sense).file == PERSON for sense in senses[:2])
    return not people and type_of(wordnet, head) != "PERSON"
