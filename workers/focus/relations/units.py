"""A sentence as relations see it: names and lists of names, between lower-case words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from storage.index.tokens import CLOSE_QUOTE, OPEN_QUOTE, join
from workers.focus.relations.linking import OTHER
from workers.focus.relations.members import ROLES
from workers.focus.relations.search import Topic
from workers.focus.relations.tokens import NAME, Appearance, Filler
from workers.focus.relations.topics import POSSESSIVES
from workers.language.phrases import PADDING, is_verb, name_within, phrase_at
from workers.language.words import ADVERB, CAPITAL, NOUN, NUMBER, shape

_DOUBTFUL = 0.35
_EMPTY = frozenset("also later then again now still both first next %".split())


@dataclass(slots=True)
class Names:
    """A name, or a list of them, and its stretch of tokens."""

    items: list[Appearance]
    roles: int  # a bit for each role that one of them can have
    start: int
    end: int
    implied: bool = False  # a pronoun or the like, standing for the topic

    @property
    def word(self) -> str:
        """What it is among the words that link others: a doubtful common noun stays itself."""
        name, *more = self.items
        likely = any(filler and filler.probability >= _DOUBTFUL for filler in name.fillers)
        return OTHER if more or likely or not name.spelling.islower() else name.spelling.split()[-1]


Unit = str | Names


def names_of(name: Appearance, start: int, end: int, implied: bool = False) -> Names:
    roles = (name.fillers[0] is not None) | (name.fillers[1] is not None) << 1
    return Names([name], roles, start, end, implied)


def stand_in(topics: Sequence[Topic | None], roles: Collection[int], at: int) -> Names:
    """The topic of some roles, as if it were named at a token."""
    subject, object_ = (
        Filler(topic.member, topic.member.name, topic.member.probability, None)
        if topic and role in roles
        else None
        for role, topic in enumerate(topics)
    )
    return names_of(Appearance("", (subject, object_)), at, at + 1, implied=True)


class Grouper:
    """Turns tokens into units, less numbers, plain asides, and adverbs other than `keep`."""

    def __init__(self, heads: Sequence[Collection[str]], keep: Collection[str]) -> None:
        """`heads` are the last words of each class's labels."""
        self._heads, self._keep = heads, keep

    def _references(self, topics: Sequence[Topic | None]) -> dict[str, list[int]]:
        """The words that can stand for a topic, each with that topic's roles."""
        found: dict[str, list[int]] = {}
        for role in ROLES:
            if (topic := topics[role]) and (pronoun := topic.pronoun):
                pronouns = [pronoun, POSSESSIVES[pronoun]]
                surname = topic.member.name.split()[1:][-1:]
                others = self._heads[role] if pronoun == "it" else surname
                for word in (*pronouns, *map(str.title, pronouns), *others):
                    found.setdefault(word, []).append(role)
        return found

    def units(
        self, tokens: list[str], names: Mapping[int, Appearance], topics: Sequence[Topic | None]
    ) -> list[Unit]:
        references = self._references(topics)
        units: list[Unit] = []
        opened, i, size = -1, 0, len(tokens) - len(PADDING)
        while i < size:
            token, name = tokens[i], names.get(i)
            word, form = name.spelling if name else token, shape(token)
            if word in references and _refer(word, tokens, i, topics, references[word], units):
                i += 1
            elif name:
                units.append(names_of(name, i, i + 1))
                i += 1
            elif (form == CAPITAL or token == OPEN_QUOTE) and (
                end := self._other(tokens, i, units)
            ):
                i = end
            else:
                word = "'s" if token == "'" and i - 1 in names else token.lower()
                word = word.removeprefix("co-")  # Who co-wrote a book wrote it.
                i += 1
                if word in ("(", "["):
                    word, opened = "(", len(units)
                elif word in (")", "]") and opened >= 0:
                    word, aside, opened = ")", opened, -1
                    if not any(isinstance(unit, Names) and unit.roles for unit in units[aside:]):
                        del units[aside:]
                        continue
                if not (form in (NUMBER, ADVERB) or word in _EMPTY) or word in self._keep:
                    units.append(word)
        return units

    def _other(self, tokens: list[str], i: int, units: list[Unit]) -> int:
        """Add the name that starts at `i` though no class has it there; return where it ends."""
        if tokens[i].lower() in self._keep or not (phrase := phrase_at(tokens, i)):
            return 0
        if tokens[i] == OPEN_QUOTE:
            if NAME in (title := tokens[i + 1 : phrase.end]):
                return 0
            close = tokens.index(CLOSE_QUOTE, phrase.end)
            units.append(names_of(Appearance(join(title), (None, None), True), i, close + 1))
            units += tokens[phrase.end : close]
            return close + 1
        end = (name_within(tokens, phrase) or phrase).end if phrase.start == i else i + 1
        end = next((j for j in range(i + 1, end) if tokens[j] in ("'s", NAME)), end)
        while end > i + 1 and shape(tokens[end - 1]) not in (CAPITAL, NUMBER):
            end -= 1
        units.append(names_of(Appearance(join(tokens[i:end]), (None, None)), i, end))
        return end


def _refer(
    word: str,
    tokens: list[str],
    i: int,
    topics: Sequence[Topic | None],
    roles: list[int],
    units: list[Unit],
) -> bool:
    """Add the topic if the word at `i` stands for it: "she", "its", "Hanks" or "the film"."""
    topic, following, lower = stand_in(topics, roles, i), tokens[i + 1], word.lower()
    owns = lower in POSSESSIVES.values()
    is_pronoun = owns or lower in POSSESSIVES
    if not is_pronoun and word != lower:
        if CAPITAL in (shape(following), shape(tokens[i - 1])) and i:
            return False
    elif any(isinstance(u, Names) and u.roles & topic.roles and not u.implied for u in units):
        return False  # It may stand for that other name.
    elif owns and shape(following) not in (NOUN, NUMBER):
        return False
    elif not is_pronoun:
        if units[-1:] != ["the"] or not _ends_phrase(following):
            return False
        units.pop()
    units += [topic, "'s"] if owns else [topic]
    return True


def _ends_phrase(following: str) -> bool:
    return following in ("'s", "also") or is_verb(following) or following.endswith("s")
