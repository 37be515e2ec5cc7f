"""From a dependency parse to predicates and their arguments (Liao and Grishman, section 4.1).

Roles are logical where the parse allows: Arg0 acts, Arg1 undergoes, and Arg2 is what Arg1 becomes
or the one who receives it. Otherwise they are grammatical (Sbj, Tmp) or those of the surface
(Poss, Mod, or a preposition).
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from storage.focus.mentions import Argument, Mention
from workers.focus.events.nouns import is_eventive, is_quantity, is_thing, lemma_of, type_of
from workers.focus.events.wordnet import CHANGE, WordNet

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Link = tuple[str, "Token"]
_LONGEST_PREFIX = 3  # "re", "co", "pre", "non"
_RELATIVE = ("who", "whom", "which", "that")
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_IN_PHRASE = frozenset("det amod compound nummod poss nmod quantmod advmod case predet".split())


def mentions(doc: "Doc", offset: int, wordnet: WordNet) -> list[Mention]:
    """The predicates of one parsed sentence, which starts at `offset` in its text."""
    sentence = (offset, offset + doc[-1].idx + len(doc[-1]))
    found = []
    for token in doc:
        if predicate := _predicate(token, wordnet):
            lemma, pos, links = predicate
            heads = {
                (role, *_phrase(head, token)): _counted(head)
                for role, first in links
                for head in _conjuncts(first)
                if head != token and any(map(str.isalnum, head.text))
            }
            arguments = tuple(
                Argument(role, type_of(wordnet, head), offset + start, offset + end)
                for (role, start, end), head in heads.items()
            )
            things = [is_thing(wordnet, head) for key, head in heads.items() if key[0] == "Arg1"]
            span = (offset + token.idx, offset + token.idx + len(token))
            found.append(
                Mention(lemma, pos, *span, sentence, arguments, min(things, default=False))
            )
    return found


def _predicate(token: "Token", wordnet: WordNet) -> tuple[str, str, list[Link]] | None:
    pos = token.pos_
    if pos not in ("VERB", "NOUN", "PROPN", "ADJ") or not token.text[0].isalpha():
        return None
    lemma = lemma_of(token)
    if pos == "VERB":
        for particle in _children(token, "prt", "advmod"):
            if wordnet.senses(phrasal := f"{lemma}_{particle.lower_}", "v"):
                lemma = phrasal
        return lemma, "v", list(_verb_links(token, lemma, wordnet))
    if pos == "ADJ":
        return None if token.ent_type_ else (lemma, "a", list(_adjective_links(token)))
    if token.dep_ == "compound":  # An "election official" reports no election.
        return None
    eventive = is_eventive(wordnet, lemma)
    if pos == "PROPN":  # A named event, "the Treaty of Ghent", keeps its capital.
        return (lemma.capitalize(), "n", list(_noun_links(token, True))) if eventive else None
    return lemma, "n", list(_noun_links(token, eventive))


def _children(token: "Token", *labels: str) -> list["Token"]:
    return [child for child in token.children if child.dep_ in labels]


def _conjuncts(token: "Token") -> list["Token"]:
    found = [token]
    for one in found:
        found += [child for child in _children(one, "conj") if child.pos_ in _NOMINAL]
    return found


def _prepositions(token: "Token") -> Iterator[Link]:
    for preposition in _children(token, "prep", "agent", "dative"):
        if preposition.is_alpha:
            yield from ((preposition.lower_, head) for head in _children(preposition, "pobj"))


def _counted(head: "Token") -> "Token":
    """What a quantity counts: the soldiers in "two of the soldiers"."""
    if is_quantity(head):
        return next((noun for word, noun in _prepositions(head) if word == "of"), head)
    return head


def _phrase(head: "Token", predicate: "Token") -> tuple[int, int]:
    """The offsets of a head with its modifiers and "of" phrases, but not its clauses."""
    parts = [head]
    for part in parts:
        parts += [
            child
            for child in part.children
            if child.dep_ in _IN_PHRASE
            or (child.dep_ == "prep" and child.lower_ == "of")
            or (child.dep_ == "pobj" and part != head)
            or (child.dep_ == "appos" and child.ent_type_ == "PERSON" != part.ent_type_)
        ]
    doc = head.doc
    low, high = (0, predicate.i - 1) if head.i < predicate.i else (predicate.i + 1, len(doc) - 1)
    side = [part.i for part in parts if low <= part.i <= high]
    first, last = min(side), max(side)
    # Neither a name nor a hyphenated word is cut in two.
    while first > low and _continues(doc[first]):
        first -= 1
    while last < high and _continues(doc[last + 1]):
        last += 1
    return doc[first].idx, doc[last].idx + len(doc[last])


def _continues(token: "Token") -> bool:
    before = token.nbor(-1)
    in_name = token.ent_iob_ == "I" and not (token.is_lower or before.is_lower)
    return in_name or (not before.whitespace_ and "-" in (before.text, token.text))


def _resolved(token: "Token", verb: "Token") -> "Token":
    """A relative pronoun stands for the noun that its clause describes."""
    return verb.head if verb.dep_ == "relcl" and token.lower_ in _RELATIVE else token


def _subjects(verb: "Token") -> list["Token"]:
    """A verb's own subject, or the one that it shares with the word above it."""
    while not (own := _children(verb, "nsubj", "nsubjpass")):
        head, label = verb.head, verb.dep_
        if label in ("acl", "relcl", "amod"):
            while label == "amod" and head.dep_ == "compound":  # "an injured bus driver"
                head = head.head
            return [head]
        if label in ("xcomp", "oprd") and (objects := _children(head, "dobj")):
            return objects  # "forced him to leave", "left six wounded"
        if label == "pcomp":
            verb = head.head  # "after leaving"
        elif label in ("conj", "xcomp", "advcl", "acomp"):
            verb = head
        else:
            return []
        if verb.pos_ not in ("VERB", "AUX", "ADJ"):
            return []
    return [_resolved(subject, verb) for subject in own]


def _is_passive(verb: "Token") -> bool:
    if _children(verb, "auxpass", "nsubjpass", "agent"):
        return True
    if verb.tag_ not in ("VBN", "VBD") or _children(verb, "aux", "dobj"):
        return False
    if verb.dep_ == "conj":  # "Two were killed and six wounded", but not "and he resigned"
        subjects = _children(verb, "nsubj")
        if all(is_quantity(one) or _children(one, "nummod") for one in subjects):
            return _is_passive(verb.head)
    return bool((verb.tag_ == "VBN" and not _children(verb, "nsubj")) or verb.dep_ == "amod")


def _verb_links(verb: "Token", lemma: str, wordnet: WordNet) -> Iterator[Link]:
    passive = _is_passive(verb)
    objects = [_resolved(head, verb) for head in _children(verb, "dobj")]
    if not objects and not passive:
        for partner in _children(verb, "conj"):
            if partner.i == verb.i + 2:  # "bought and sold shares"
                objects = _children(partner, "dobj")
    # With no object, the subject of a verb of change undergoes it: "the ice melted".
    changes = any(wordnet.synset(s).file == CHANGE for s in wordnet.senses(lemma, "v")[:1])
    undergoes = passive or (changes and not objects)
    yield from (("Arg1" if undergoes else "Arg0", head) for head in _subjects(verb))
    for number, head in enumerate(objects):  # "elected her the leader"
        yield "Arg2" if passive or number else "Arg1", head
    for child in _children(verb, "oprd", "attr", "dative", "xcomp", "ccomp"):
        if child.pos_ in _NOMINAL:  # "made him king"
            yield from (("Arg1", head) for head in _children(child, "nsubj"))
            yield "Arg2", child
    yield from (("Tmp", head) for head in _children(verb, "npadvmod") if head.ent_type_ == "DATE")
    if passive and verb.i > 1 and verb.nbor(-1).text == "-" and not verb.nbor(-2).whitespace_:
        cause = verb.nbor(-2)  # "state-owned", but not "well-known" or "re-elected"
        if cause.is_upper or (cause.pos_ != "ADV" and len(cause) > _LONGEST_PREFIX):
            yield "Arg0", cause
    phrases = list(_prepositions(verb))
    if passive and not _children(verb, "agent"):
        # In "was made head of sales by the board", the parser often hangs the agent on a noun.
        nouns = [*_children(verb, "oprd", "dobj"), *(head for _, head in phrases)]
        for noun in nouns:
            nouns += [head for word, head in _prepositions(noun) if word == "of"]
            phrases += [link for link in _prepositions(noun) if link[0] == "by" and noun.i > verb.i]
    for word, head in phrases:
        agent = word == "by" and passive and head.ent_type_ not in ("DATE", "TIME")
        yield "Arg0" if agent else "Arg2" if word == "as" else word, _resolved(head, verb)


def _noun_links(noun: "Token", eventive: bool) -> Iterator[Link]:
    logical = {"of": "Arg1", "against": "Arg1", "by": "Arg0", "as": "Arg2"} if eventive else {}
    links = [
        (
            "Arg1"
            if eventive and word in ("on", "upon") and head.ent_type_ != "DATE"
            else logical.get(word, word),
            head,
        )
        for word, head in _prepositions(noun)
    ]
    # "Rome's destruction", but "Rome's destruction of Carthage".
    owner = "Arg0" if any(role == "Arg1" for role, _ in links) else "Arg1"
    for head in _children(noun, "poss"):
        yield owner if eventive else "Poss", head
    for head in _children(noun, "compound", "amod"):
        if (head.dep_ == "compound" and head.is_alpha) or head.ent_type_ == "NORP":
            yield "Mod", head
    yield from links
    if noun.dep_ == "attr":
        yield from (("Sbj", head) for head in _subjects(noun.head))


def _adjective_links(adjective: "Token") -> Iterator[Link]:
    if adjective.dep_ == "oprd":  # "found him guilty"
        heads = _children(adjective.head, "dobj", "nsubjpass")
    else:
        heads = _subjects(adjective)
    yield from (("Arg1", head) for head in heads)
    yield from _prepositions(adjective)
