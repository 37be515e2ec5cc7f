"""Lists of noun phrases, and the subject of a statement. Tokens are padded, as in `phrases`."""

from workers.language.lexicon import (
    ARTICLES,
    AUXILIARIES,
    CLAUSE_OPENERS,
    CONJUNCTIONS,
    NOUN_VERBS,
    PREPOSITIONS,
    RELATIVES,
)
from workers.language.phrases import (
    ENDS,
    MAX_ASIDE,
    Phrase,
    is_verb,
    is_whole,
    name_within,
    past_description,
    phrase_at,
    phrase_before,
    skip_asides,
)
from workers.language.words import CAPITAL, MARK, NOUN, is_plural_noun, shape

MAX_ITEMS = 100
_LOOK_BACK = 12  # tokens searched for the verb of a clause
_CLAUSE_MARKS = frozenset(["", ",", ";", ":", "(", "“", "—", "–"])


def lacks_verb(tokens: list[str], i: int) -> bool:
    """Whether the sentence has shown no verb before `i`."""
    return i <= _LOOK_BACK and not any(is_verb(t) or t in NOUN_VERBS for t in tokens[:i])


def _is_subject(tokens: list[str], i: int) -> bool:
    """Whether the noun at `i` opens a clause, so that a verb may follow its list."""
    for j in range(i - 1, max(i - _LOOK_BACK, -2), -1):
        token = tokens[j].lower()
        if token in _CLAUSE_MARKS or (token in CLAUSE_OPENERS and token != "and"):
            return True
        if is_verb(token) or token in NOUN_VERBS or (token in PREPOSITIONS and token != "of"):
            return False
    return False


def _past_place(tokens: list[str], i: int) -> int:
    """The place after "in France", if the list goes on alike: "and Graz in Austria"."""
    if tokens[i] in ("in", "from") and (place := phrase_at(tokens, i + 1)):
        j = place.after + (tokens[place.after] == ",")
        peer = phrase_at(tokens, j + (tokens[j] in CONJUNCTIONS))
        if peer and peer.kind == "name" and tokens[peer.after] == tokens[i]:
            return place.after
    return i


def _separator(tokens: list[str], phrase: Phrase) -> tuple[str, int]:
    """What parts a phrase from the next (",", ";", "and", ",and" or nothing), and where it ends."""
    i = _past_place(tokens, phrase.after)
    mark = "," if phrase.kind == "title" and tokens[phrase.end] == "," else ""
    if tokens[i] in (",", ";", "/"):
        mark, i = tokens[i].replace("/", ","), i + 1
    if tokens[i] in CONJUNCTIONS or tokens[i] == "and/or":
        return mark + "and", i + 1 + (tokens[i + 1] in ("even", "also", "later"))
    if tokens[i] == "as" and tokens[i + 1] == "well" and tokens[i + 2] == "as":
        return mark + "plus", i + 3
    return mark, i


def _without_verb(tokens: list[str], last: Phrase, head: str) -> Phrase:
    """The last phrase of a list, less a verb that was taken for a noun: "Lyon boasts trams"."""
    if tokens[last.end - 1] == head or tokens[last.start - 1] in ARTICLES:
        return last
    if is_verb(tokens[last.after]) or tokens[last.after] in NOUN_VERBS or tokens[last.after] == ",":
        return last
    if name := name_within(tokens, last):
        return last if tokens[name.end] == "'s" else name
    end = last.end - is_plural_noun(tokens[last.end - 1]) - 1
    cut = end > last.start and tokens[last.after] not in PREPOSITIONS
    return Phrase("term", last.start, end, end) if cut else last


def list_at(tokens: list[str], i: int, noun: int, head: str) -> list[Phrase]:
    """The members of the list that starts at `i` and illustrates the noun `head`, at `noun`."""
    items: list[Phrase] = []
    marks: list[str] = []  # marks[k] stands before items[k]
    mark = ""
    while len(items) < MAX_ITEMS and (phrase := phrase_at(tokens, past_description(tokens, i))):
        items.append(phrase)
        marks.append(mark)
        mark, i = _separator(tokens, phrase)
        if not mark:
            break
    if not items:
        return items
    subject = _is_subject(tokens, noun)
    if subject and items[-1].kind == "term" and lacks_verb(tokens, noun):
        items[-1] = _without_verb(tokens, items[-1], head)
    if len(items) > 1:
        open_ended = bool(mark) and tokens[i] in ("etc.", "etc", "others", "so", "many", "among")
        items = _members(tokens, items, marks, subject, open_ended)
    return [item for item in items if is_whole(tokens, item)]


def _members(
    tokens: list[str], items: list[Phrase], marks: list[str], subject: bool, open_ended: bool
) -> list[Phrase]:
    """Those of a run of phrases that belong to the list."""
    if _is_stray(tokens, items, marks, subject):
        items, marks = items[:-1], marks[:-1]
    if any(";" in mark for mark in marks):  # "Austin, Texas; Portland, Oregon"
        first = next(k for k, mark in enumerate(marks) if ";" in mark)
        if first <= 2 and not any("and" in mark for mark in marks[:first]):
            return [item for item, mark in zip(items, marks, strict=True) if mark != ","]
        items, marks = items[:first], marks[:first]
    joints = [k for k, mark in enumerate(marks) if len(mark) > 1]
    if not joints:
        alike = next((k for k, item in enumerate(items) if item.kind != items[0].kind), len(items))
        if open_ended:
            return items
        return items[: alike if alike > 2 or items[0].kind == "title" else 1]
    names = all(item.kind == "name" for item in items)
    if names and len(joints) == 1 and joints[0] == len(items) - 2 and len(items) % 2 == 0:
        return items[::2]  # "Austin, Texas, and Portland, Oregon"
    # The list ends with its first conjunction, unless that one is inside a name.
    members = [items[0]]
    for k in range(1, len(items)):
        later = [j for j in joints if j > k and marks[j].endswith("and")]
        pair = members[-1].kind == items[k].kind == "name" and members[-1].after == members[-1].end
        if marks[k] == "and" and pair and later and marks[k + 1] != "and":
            members[-1] = items[k]._replace(start=members[-1].start)
            continue
        members.append(items[k])
        if k in joints and (k + 1 not in joints or items[k + 1].kind != items[k].kind):
            break
    return members


def _is_stray(tokens: list[str], items: list[Phrase], marks: list[str], subject: bool) -> bool:
    """Whether the last phrase of a run begins something new instead of ending the list."""
    last, following = items[-1], tokens[items[-1].after]
    if last.kind == "term" and all(_is_proper(tokens, item) for item in items[:-1]):
        return len(items) > 2 or following not in ENDS or is_plural_noun(tokens[last.end - 1])
    if subject or last.kind == "title" or not is_verb(following):
        return False
    return "and" not in marks[-1] or "and" in marks[-2] or (len(items) == 2 and marks[-1] != "and")


def _is_proper(tokens: list[str], phrase: Phrase) -> bool:
    """Acronyms and possessives ("AIDS", "Alzheimer's") keep company with terms; others rarely."""
    last = tokens[phrase.end - 1]
    return phrase.kind != "term" and not last.isupper() and last != "'s"


def addresses(tokens: list[str], members: list[Phrase]) -> list[Phrase]:
    """The names that say which member is meant, as in "Boise, Idaho, and Tucson, Arizona"."""
    starts = {member.start for member in members}
    following = (phrase_at(tokens, one.after + 1) for one in members if tokens[one.after] == ",")
    found = [one for one in following if one and one.kind == "name" and one.start not in starts]
    return found if len(found) > 1 else []  # A single one may be a member after all.


def opening(tokens: list[str], phrase: Phrase) -> int:
    """Where a phrase starts, with its quote and article."""
    i = phrase.start - (phrase.kind == "title")
    return i - (tokens[i - 1].lower() in ARTICLES)


def list_before(tokens: list[str], end: int) -> list[Phrase]:
    """The members of the list that ends just before `end`."""
    items: list[Phrase] = []
    while len(items) < MAX_ITEMS and (phrase := phrase_before(tokens, end)):
        if items and phrase.kind != items[-1].kind and not _may_mix(tokens, phrase, items[-1]):
            break
        start = opening(tokens, phrase)
        if items and start == 1 and tokens[0].lower() in PREPOSITIONS and len(items) == 1:
            break  # "In France, Lyon and other cities"
        items.append(phrase)
        end = start
        if tokens[end - 1] in CONJUNCTIONS and len(items) == 1:
            end -= 1
        end -= tokens[end - 1] == ","
        if end == start and tokens[end - 2 : end] != [",", "”"]:
            break
    return [item for item in reversed(items) if is_whole(tokens, item)]


def _may_mix(tokens: list[str], left: Phrase, right: Phrase) -> bool:
    """Names and terms share a list when the name is an acronym or opens the sentence."""
    name = left if left.kind == "name" else right
    return name.kind == "name" and (name.start == 0 or tokens[name.start].isupper())


def starts_clause(tokens: list[str], phrase: Phrase) -> bool:
    i = opening(tokens, phrase)
    before = tokens[i - 1].lower()
    if before == "and" and shape(tokens[i - 2]) == CAPITAL:
        return False
    return before in _CLAUSE_MARKS or before in CLAUSE_OPENERS


def subject_before(tokens: list[str], verb: int) -> Phrase | None:
    """The subject of the verb at `verb`, past asides: "Lyon (...), also called ..., is"."""
    first = phrase_at(tokens, 0) if verb < 2 * MAX_ASIDE else None
    if (
        first
        and first.kind == "name"
        and tokens[first.end] == "and"
        and tokens[verb] in ("is", "was")
    ):
        rest = phrase_at(tokens, first.end + 1)  # "Trinidad and Tobago is" has one subject.
        first = rest._replace(start=first.start) if rest and rest.kind == "name" else first
    if first and first.after <= verb and _is_aside(tokens, first, verb):
        phrase: Phrase | None = first
    else:
        relative = tokens[verb - 1] in ("which", "who")
        phrase = phrase_before(tokens, verb - relative - (relative and tokens[verb - 2] == ","))
        if phrase and not (phrase.kind != "term" if relative else starts_clause(tokens, phrase)):
            return None
    if phrase and phrase.kind == "term" and opening(tokens, phrase) < phrase.start:
        return None  # "The sequel is a film" describes its subject without naming it.
    return phrase if phrase and is_whole(tokens, phrase) else None


def _is_aside(tokens: list[str], subject: Phrase, verb: int) -> bool:
    """Whether all that stands between a sentence's first phrase and a verb is an aside."""
    i = subject.after
    if i == verb:
        return True
    if tokens[i] not in (",", "or") and tokens[subject.end] != ",":
        return False
    if shape(tokens[verb - 1]) not in (MARK, CAPITAL) or tokens[i + 1] in CONJUNCTIONS:
        return False
    if subject.kind != "title" and shape(tokens[subject.start].lower()) not in (NOUN, CAPITAL):
        return False
    commas = 0
    while i < verb:
        if tokens[i] in AUXILIARIES and tokens[subject.after + 1] not in RELATIVES:
            return False
        commas += tokens[i] == ","
        i = max(i + 1, skip_asides(tokens, i))
    return i == verb and (commas < 2 or shape(tokens[verb - 1]) == MARK)
