"""Reading a sentence for statements: two lists of names, and the words that link them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from workers.focus.relations.generic import GenericRule, RuleSet
from workers.focus.relations.linking import linking_words
from workers.focus.relations.lists import with_lists
from workers.focus.relations.members import OBJECT, ROLES, SUBJECT, UNMET, Members
from workers.focus.relations.search import Spotted
from workers.focus.relations.sentence import BEFORE, NOT_NOW, WordedSentence
from workers.focus.relations.tokens import Filler, tokens_of
from workers.focus.relations.topics import REACH
from workers.focus.relations.units import Grouper, Names, stand_in
from workers.language.rules import GAP

MAX_BETWEEN, MAX_PAIRS = 30, 60  # words between two lists; pairs that the two can make
_MAX_PASSED = 6  # names and lists between the two


class Statement(NamedTuple):
    """Two lists of names: any of the first may relate to any of the second."""

    spotted: Spotted
    subjects: list[Filler]
    objects: list[Filler]
    before: list[str]
    middle: list[str]  # from X to Y, or from Y to X, less asides and descriptions
    after: list[str]
    between: list[str]  # all the words between the two
    rule: str | None  # the generic rule that it fits
    implied: str  # "X" or "Y" if that one is the document's topic, and is not named here
    quoted: str  # those of "X" and "Y" that are in quotes
    nearest: bool  # no other name of the first one's class is closer to the second
    partial: bool  # the second name only modifies another noun
    away: int = 0  # If nothing here stands for the topic, it is named so many sentences away.


class Reader:
    """Finds what sentences may state about the members of two classes."""

    def __init__(
        self,
        members: Sequence[Members],
        labels: Sequence[Sequence[str]],
        rules: Sequence[GenericRule],
        foreign: Sequence[GenericRule],
        symmetric: bool,
    ) -> None:
        """`labels` are those of the two classes, and `foreign` other relations' rules for them."""
        self._members, self._symmetric = members, symmetric
        self._rules, self._foreign = RuleSet(rules), RuleSet(foreign)
        self.cues = self._rules.cues
        self._first_roles = ROLES[:1] if symmetric and members[0] is members[1] else ROLES
        self._nouns = frozenset(rule.cue for rule in rules if rule.sole)
        self._heads = [frozenset(label.split()[-1] for label in own) for own in labels]
        self._grouper = Grouper(self._heads, self.cues | NOT_NOW | {"respectively"})

    def statements(self, spotted: Spotted) -> Iterator[Statement]:
        """Each way in which two names or lists could be a pair, unless that is denied or hedged."""
        tokens, names = tokens_of(spotted, self._members, self.cues)
        units = self._grouper.units(tokens, names, spotted.topics)
        headed = [role for role in ROLES if (topic := spotted.topics[role]) and topic.pronoun]
        unowned = tokens[0] == "The" and tokens[1] in self._nouns and "of" not in tokens[:BEFORE]
        if headed and unowned:  # "The capital is Lima", on Peru's page
            units[:1] = [stand_in(spotted.topics, headed, 0), "'s"]
        sentence = WordedSentence(tokens, with_lists(units, self.cues), self.cues)
        yield from self._within(spotted, sentence)
        for role in self._first_roles:
            yield from self._with_topic(spotted, sentence, role)
        if self._symmetric and any(len(names.items) == 2 for _, names in sentence.lists):
            apart = self._grouper.units(tokens, names, spotted.topics)  # "A and B married"
            found = self._within(spotted, WordedSentence(tokens, apart, self.cues))
            yield from (one for one in found if one.rule and one.between == ["and"])

    def _within(self, spotted: Spotted, sentence: WordedSentence) -> Iterator[Statement]:
        lists = sentence.lists
        for n, (i, _) in enumerate(lists):
            for m, (j, _) in enumerate(lists[n + 1 : n + 2 + _MAX_PASSED], n + 1):
                if j - i > MAX_BETWEEN or sentence.ends_item(n, m):
                    break
                ways = (self._linked(spotted, sentence, n, m, role) for role in self._first_roles)
                found = list(chain(*ways))
                ruled = [one for one in found if one.rule]  # A rule gives the direction.
                yield from ruled or found

    def _linked(
        self, spotted: Spotted, sentence: WordedSentence, n: int, m: int, role: int
    ) -> list[Statement]:
        """What is stated by list `n`, in a role, and the later list `m`."""
        (i, first), (j, second) = sentence.lists[n], sentence.lists[m]
        fits = first.roles >> role & 1, second.roles >> (1 - role) & 1
        # Under a generic rule, one of the two may be new to its class.
        novel = (fits[0] and not second.roles) or (fits[1] and not first.roles)
        if not (all(fits) or novel) or (first.implied and second.implied):
            return []
        before, between, after = sentence.before(i), sentence.words[i + 1 : j], sentence.after(j)
        if novel and self.cues.isdisjoint([*before, *between, *after]):
            return []
        middle = ["XY"[role], *linking_words(between, self.cues, self._heads[1 - role]), "YX"[role]]
        partial = sentence.is_partial(m)
        wording = [*before, *middle, *after, ""], after[0] * partial
        rule = self._rules.match(*wording)
        if (not rule and (novel or self._foreign.match(*wording))) or not sentence.asserts(n, m):
            return []
        subjects, objects = (first, second) if role == SUBJECT else (second, first)
        ones, others = self._fillers(subjects, SUBJECT), self._fillers(objects, OBJECT)
        if rule and rule.sole:  # Of "Cusco and Lima, the capital", only one is.
            ones = ones[-1:] if role == SUBJECT else ones[:1]
        statement = Statement(
            *(spotted, ones, others, before, middle, after, between),
            rule=rule.text if rule else None,
            implied="X" if subjects.implied else "Y" if objects.implied else "",
            quoted="X" * subjects.items[0].quoted + "Y" * objects.items[0].quoted,
            nearest=not sentence.claimants(n, m) >> role & 1,
            partial=partial,
        )
        if "respectively" in after and len(ones) == len(others):
            both = zip(ones, others, strict=True)
            return [statement._replace(subjects=[one], objects=[other]) for one, other in both]
        return [statement] if len(ones) * len(others) <= MAX_PAIRS else []

    def _fillers(self, names: Names, role: int) -> list[Filler]:
        found = []
        for spelling, fillers, quoted in names.items:
            if filler := fillers[role]:
                found.append(filler)
            elif not any(fillers):
                member = self._members[role].guess(spelling)
                found += [Filler(member, spelling, UNMET, quoted)] * (member.probability > 0)
        return found

    def _with_topic(
        self, spotted: Spotted, sentence: WordedSentence, role: int
    ) -> Iterator[Statement]:
        """Statements about a topic that is named nearby, if this sentence has none of its kind."""
        topic, other = spotted.topics[role], 1 - role
        if not topic or not 0 < topic.distance <= REACH:
            return
        if any(names.roles == 1 << role or names.implied for _, names in sentence.lists):
            return
        own = self._fillers(stand_in(spotted.topics, [role], 0), role)
        for m, (j, names) in enumerate(sentence.lists):
            if names.roles >> other & 1 and sentence.asserts(None, m):
                between, others = sentence.before(j), self._fillers(names, other)[:MAX_PAIRS]
                link = linking_words(between, self.cues, self._heads[other])
                middle = ["XY"[role], GAP, *link, "YX"[role]]
                subjects, objects = (own, others) if role == SUBJECT else (others, own)
                yield Statement(
                    *(spotted, subjects, objects, [], middle, sentence.after(j), between),
                    rule=None,
                    implied="XY"[role],
                    quoted="YX"[role] * names.items[0].quoted,
                    nearest=True,
                    partial=sentence.is_partial(m),
                    away=topic.distance,
                )
