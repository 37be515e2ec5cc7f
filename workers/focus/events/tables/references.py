"""What "it", "he", "the company" and a bare surname stand for."""

from collections.abc import Iterator

from workers.focus.events.paths import first_of_list
from workers.focus.events.phrases import Chunk
from workers.focus.events.syntax import SUBJECTS, Node
from workers.focus.events.tables.passages import LinkedSentence

Placed = tuple[LinkedSentence, Chunk]
_PERSONAL = frozenset("he she him her his".split())
_NEUTER = frozenset(("it", "its"))
_PLURAL = frozenset(("they", "them", "their"))
_SENTENCES = 3  # An antecedent lies at most so many parsed sentences back,
_CHARACTERS = 1200  # and a pronoun's within so many characters.
# What makes a phrase the likely antecedent, after Lappin and Leass (1994): being a subject counts
# most, and each sentence's distance halves it all.
_ANY, _SUBJECT, _MAIN, _OBJECT, _NAME, _DECAY = 1.0, 2.0, 1.0, 0.5, 1.0, 0.5


def _is_name(phrase: Chunk) -> bool:
    return phrase.sort in ("name", "place") and phrase.head.pos == "PROPN"


def _is_description(phrase: Chunk) -> bool:
    """Such as "the company" or "the Swiss bank", with nothing after it to say which."""
    definite = phrase.first.lower == "the" and not phrase.head.below("appos", "relcl", "prep")
    return definite and phrase.sort == "body" and phrase.head.tag == "NN"


def _suits(anaphor: Chunk, phrase: Chunk) -> bool:
    word, head = anaphor.head.lower, phrase.head
    if phrase.extended or head.dep in ("compound", "nmod"):
        return False
    if word in _PERSONAL:
        person = head.entity == "PERSON" or (_is_name(phrase) and not head.entity)
        return person or (phrase.sort == "people" and head.tag == "NN")
    if word in _PLURAL:
        return head.tag in ("NNS", "NNPS") and phrase.sort not in ("date", "amount")
    if word in _NEUTER:
        if head.dep in SUBJECTS and phrase.sort in ("body", "thing") and head.tag == "NN":
            return True
        return _is_name(phrase) and (head.entity != "PERSON" or phrase.first is phrase.last)
    return phrase.sort == "name" and (head.entity != "PERSON" or phrase.first is phrase.last)


def _salience(phrase: Chunk) -> float:
    head = first_of_list(phrase.head)
    subject = head.dep in SUBJECTS
    main = subject and head.head.above is None
    role = _SUBJECT * subject + _MAIN * main + _OBJECT * (head.dep in ("dobj", "poss"))
    return _ANY + role + _NAME * _is_name(phrase)


def _same_clause(anaphor: Node, other: Node) -> bool:
    """In "Acme bought it", "it" is not Acme."""
    governor = anaphor.head.head if anaphor.dep == "pobj" else anaphor.head
    return anaphor.dep != "poss" and first_of_list(other).head is governor


def _earlier(statement: LinkedSentence, start: int, most: int) -> Iterator[tuple[int, Placed]]:
    """The phrases before an offset, the nearest first, each with its distance in sentences."""
    one: LinkedSentence | None = statement
    for distance in range(most + 1):
        if one:
            before = (phrase for phrase in reversed(one.phrases) if phrase.last.end <= start)
            yield from ((distance, (one, phrase)) for phrase in before)
            one = one.before


def _antecedent(statement: LinkedSentence, anaphor: Chunk) -> Placed | None:
    start, options = anaphor.first.start, []
    for distance, (one, phrase) in _earlier(statement, start, _SENTENCES):
        near = anaphor.sort != "pronoun" or start - phrase.first.start < _CHARACTERS
        if near and _suits(anaphor, phrase) and not _same_clause(anaphor.head, phrase.head):
            options.append((_salience(phrase) * _DECAY**distance, (one, phrase)))
    return max(options, key=lambda option: option[0])[1] if options else None


def _full_name(statement: LinkedSentence, surname: Chunk) -> Placed | None:
    for _, (one, phrase) in _earlier(statement, surname.first.start, 4 * _SENTENCES):
        longer = phrase.first is not phrase.last and phrase.head.entity == "PERSON"
        if longer and phrase.last.text == surname.head.text:
            return one, phrase
    return None


def resolve(statement: LinkedSentence, phrase: Chunk) -> Placed | None:
    """The phrase that says best what this one means. None for a pronoun that stays unclear."""
    found: Placed | None = None
    if phrase.head.lower in _PERSONAL | _NEUTER | _PLURAL or _is_description(phrase):
        found = _antecedent(statement, phrase)
    elif phrase.sort == "name" and phrase.first is phrase.last:
        found = _full_name(statement, phrase)
    if found:
        return resolve(*found)
    return None if phrase.sort == "pronoun" else (statement, phrase)
