"""Lists of like names, each made one unit: "nausea, mild fever and asthma"."""

from workers.focus.relations.members import ROLES
from workers.focus.relations.units import Names, Unit
from workers.language.lexicon import ARTICLES, AUXILIARIES, CONJUNCTIONS, NOUN_VERBS
from workers.language.words import NOUN, shape

_JOINS = CONJUNCTIONS | {"/", "&", "plus"}
_MOST_WORDS = 6  # between two names of a list: describing words, or items that are no members
_SURELY_LISTED = 3  # So many bare names are a list even without a conjunction.


def _is_plain(word: str) -> bool:
    return word in ARTICLES or (shape(word) == NOUN and word not in NOUN_VERBS)


def _next_item(units: list[Unit], at: int, cues: frozenset[str]) -> tuple[int, bool]:
    """Where the list whose last item ends at `at` may go on, or 0; and if by a conjunction."""
    words: list[str] = []
    for unit in units[at : at + _MOST_WORDS + 1]:
        if isinstance(unit, Names):
            joined = not _JOINS.isdisjoint(words) or words[-3:] == ["as", "well", "as"]
            return (at + len(words), joined) if joined or "," in words else (0, False)
        plain = unit == "," or unit in _JOINS or unit in ("as", "well") or _is_plain(unit)
        if not plain or unit in cues or (unit in ("a", "an") and words == [","]):
            break
        words.append(unit)
    return 0, False


def _fits(first: Names, roles: int, peer: Names, following: Unit, gap: int) -> bool:
    alike = roles & peer.roles if roles and peer.roles else gap <= 2
    quoted = first.items[0].quoted == peer.items[0].quoted
    return bool(alike) and quoted and not peer.implied and following != "'s"


def _is_alias(name: Names, other: Names) -> bool:
    """Whether a name in parentheses is of the kind of the one before, and cannot be its partner."""
    return name.roles == other.roles and name.roles.bit_count() < len(ROLES)


def _with_aliases(units: list[Unit]) -> list[Unit]:
    """The units, with "imatinib (Gleevec)" made one."""
    merged: list[Unit] = []
    for unit in units:
        merged.append(unit)
        if unit == ")" and len(merged) >= 4 and merged[-3] == "(":
            name, alias = merged[-4], merged[-2]
            if isinstance(name, Names) and isinstance(alias, Names) and _is_alias(name, alias):
                name.items, name.end = name.items + alias.items, alias.end + 1
                del merged[-3:]
    return merged


def with_lists(units: list[Unit], cues: frozenset[str]) -> list[Unit]:
    """The units, with each list made one."""
    units = [*_with_aliases(units), ""]
    merged: list[Unit] = []
    i = 0
    while i < len(units) - 1:
        first = units[i]
        i += 1
        merged.append(first)
        if isinstance(first, str) or first.implied:
            continue
        # After "A married", "B and C married D" starts another clause.
        in_clause = any(unit in cues for unit in merged[-4:] if isinstance(unit, str))
        peers: list[Names] = []
        roles, j, closed = first.roles, i, False
        while not closed:
            k, closed = _next_item(units, j, cues)
            peer, following = units[k], units[min(k + 1, len(units) - 1)]
            if not k or isinstance(peer, str) or not _fits(first, roles, peer, following, k - j):
                break
            if in_clause and isinstance(following, str) and following in AUXILIARIES | cues:
                break
            peers.append(peer)
            roles, j = roles | peer.roles, k + 1
            if closed or peer.items[0].quoted or len(first.items) + len(peers) >= _SURELY_LISTED:
                first.items = first.items + [item for peer in peers for item in peer.items]
                first.roles, first.end, peers, i = roles, peer.end, [], j
    return merged
