"""Patterns as people type them, and as search queries."""

import re

from storage.focus.mentions import ANY, ANYONE, OPEN_ROLES
from workers.language.inflect import plural, verb_forms

ROW_ID = re.compile(r"[0-9]{1,18}")
_ROLES = {
    **{role.lower(): role for role in ("Sbj", "Tmp", "Poss", "Mod", *OPEN_ROLES.values())},
    **{"subj": "Arg0", "obj": "Arg1", "t-pos": "Poss"},
}
_PREPOSITIONS = frozenset(
    "about above across after against along among around as at before behind below between beyond"
    " by despite during for from in inside into near of off on onto outside over per since through"
    " throughout to toward towards under until upon via with within without".split()
)
_TYPES = {
    "anyone": ANYONE,
    "person": "PERSON",
    "org": "ORG",
    "gpe": "GPE",
    "organization": "ORG",
    "loc": "LOC",
}


def as_pattern(text: str) -> str | None:
    """The usual spelling of a pattern such as "<arg1 acquire Org>", or None for other text."""
    fields = text.strip().removeprefix("<").removesuffix(">").split()
    if len(fields) != 3 or "[" in text:
        return None
    role, lemma, argument = fields
    if re.fullmatch(r"(?i)arg\d", role):
        role = role.capitalize()
    elif role.lower() in _ROLES:
        role = _ROLES[role.lower()]
    elif role not in _PREPOSITIONS:
        return None
    if (argument.upper() in (ANY, ANYONE)) != (role in OPEN_ROLES.values()):
        return None
    argument = _TYPES.get(argument.lower(), argument if argument.islower() else argument.upper())
    return f"{role} {lemma.lower() if lemma.isupper() else lemma} {argument}"


def word(pattern: str) -> str:
    """A pattern's word as it is written in running text."""
    return pattern.split(" ")[1].replace("_", " ").lower()


def twins(pattern: str) -> list[str]:
    """Both open patterns of a word. One that is rejected must not come back as the other."""
    return [f"{pattern.rpartition(' ')[0]} {end}" for end in (ANY, ANYONE)]


def forms(lemma: str) -> set[str]:
    """The ways in which a lemma may be written in a text, as a verb or a noun."""
    head = lemma.partition("_")[0] or lemma
    return {*verb_forms(head), plural(head)}


def query(pattern: str, pos: str) -> str:
    """A phrase that documents with this pattern tend to hold: "was acquired", "merger of"."""
    role, lemma, _ = pattern.split(" ")
    head, *particles = lemma.split("_")
    after = [role] if role in _PREPOSITIONS else []
    if pos != "v":
        return " ".join([head, *particles, *(["of"] if role == "Arg1" and pos == "n" else after)])
    verb = verb_forms(head)
    words = ["was", verb.participle] if role == "Arg1" else [verb.past]
    return " ".join([*words, *particles, *after])
