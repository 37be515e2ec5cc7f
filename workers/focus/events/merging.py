"""Which reports tell of one and the same event. In doubt, they stay apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from storage.focus.events import Status
from workers.focus.events.phrases import HONORIFICS, NAME_ENDINGS

_FILLER = NAME_ENDINGS | HONORIFICS | {"the", "a", "an", "s"}
_SETTING = ("DATE", "GPE", "LOC", "FAC", "NORP")  # Many events share these.
_MOST_RIVALS = 50  # A report is compared with so many earlier events for each word in it.


class Cell(NamedTuple):
    """Who or what fills one role of a report."""

    role: str
    text: str
    type: str
    start: int
    probability: float | None = None
    named: bool = False


class Account(NamedTuple):
    """What one report says."""

    text_id: int
    status: Status
    probability: float
    cells: Sequence[Cell]


class _Value(NamedTuple):
    words: frozenset[str]
    definite: bool  # a name, a date or a number, so that another wording is another thing
    weight: int  # toward the 4 that identify an event in any document


def _values(account: Account) -> dict[str, _Value]:
    found: dict[str, _Value] = {}
    for cell in account.cells:
        if words := frozenset(re.findall(r"\d[\d.,]*\d|\w+", cell.text.casefold())) - _FILLER:
            definite = cell.named or cell.type == "DATE" or any(map(str.isdigit, cell.text))
            singles_out = (cell.named and cell.type not in _SETTING) or cell.type == "MONEY"
            person = cell.named and cell.type == "PERSON" and len(words) > 1
            found.setdefault(cell.role, _Value(words, definite, 1 + singles_out + person))
    return found


@dataclass
class _Group:
    leader: int
    denied: bool
    values: dict[str, _Value]
    texts: set[int]

    def takes(self, account: Account, values: dict[str, _Value]) -> bool:
        """No column may differ. In one document, one name in common is enough."""
        pairs = [(one, self.values[role]) for role, one in values.items() if role in self.values]
        same = [(a, b) for a, b in pairs if a.words <= b.words or b.words <= a.words]
        if any(a.definite == b.definite and (a, b) not in same for a, b in pairs):
            return False
        weight = sum(max(a.weight, b.weight) for a, b in same if a.definite == b.definite)
        enough = (
            weight >= 2 if account.text_id in self.texts else weight >= 4 and weight > len(same)
        )
        return enough and self.denied == (account.status == "denied")


def leaders(accounts: Sequence[Account]) -> list[int]:
    """For each report, the number of the likeliest report of its event."""
    found, by_word = list(range(len(accounts))), defaultdict[object, list[_Group]](list)
    for number in sorted(found, key=lambda number: -accounts[number].probability):
        account = accounts[number]
        if account.status == "general":
            continue
        values = _values(account)
        keys = [(role, word) for role, value in values.items() for word in sorted(value.words)]
        rivals = (one for key in keys for one in by_word[key][-_MOST_RIVALS:])
        group = next((one for one in rivals if one.takes(account, values)), None)
        group = group or _Group(number, account.status == "denied", {}, set())
        for key in (key for key in keys if key[0] not in group.values):
            by_word[key].append(group)
        group.values = values | group.values
        group.texts.add(account.text_id)
        found[number] = group.leader
    return found
