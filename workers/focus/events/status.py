"""Whether a sentence says that an event happened, is to come, is denied, or is of a general kind.

The words here are those of English grammar and attitude, and stand for no particular event.
"""

from collections.abc import Iterator

from storage.focus.events import Status
from workers.focus.events.syntax import SUBJECTS, Node

# What one of these governs does not happen: "refused to sell", "called off the merger".
_DENYING = frozenset(
    "deny refuse fail decline reject abandon cancel scrap prevent avoid avert foil thwart block"
    " unable unwilling uninterested rule_out call_off turn_down back_out walk_away".split()
)
# What one of these governs has yet to happen: "is considering a sale", "the proposed merger".
_PLANNING = frozenset(
    "plan propose consider seek expect intend await explore discuss negotiate mull weigh threaten"
    " interested talk negotiation possible potential pende pending upcoming future".split()
)
# An infinitive is a plan, except under these: "managed to escape", "was found to cause".
_IMPLYING = frozenset(
    "manage begin start continue go force help use happen appear seem prove find show know report"
    " believe think say allege able first lead cause get come turn_out".split()
)
_NOBODY = frozenset("no none nobody nothing neither".split())
_FUTURE = frozenset("will 'll ’ll wo shall would may might could".split())
_CONDITIONS = frozenset("if unless whether whenever".split())
_POINTING = frozenset("the this that these those".split())
_AUXILIARY = ("aux", "auxpass")
_VERBAL = ("VERB", "AUX")


def _lemma(node: Node) -> str:
    return "_".join([node.lemma, *(particle.lower for particle in node.below("prt"))])


def _negated(node: Node) -> bool:
    if node.dep == "pcomp" and node.head.lower == "without":
        return True
    words = {child.lower for child in node.children}
    if node.below("neg"):
        return not words & {"only", "just", "until"}
    parts = node.below(*SUBJECTS, "dobj") if node.pos in _VERBAL else [node]
    return any(one.lower in _NOBODY for part in parts for one in (part, *part.below("det")))


def _governor(node: Node) -> Node | None:
    """The word on whose truth this one's depends: "agreed" in "agreed to acquire"."""
    head = node.head.head if node.dep in ("pcomp", "pobj") else node.head
    if head is node:
        return None
    attitude = _lemma(head) in _DENYING or _lemma(head) in _PLANNING
    if node.dep == "conj":  # "will close the mill and sell it"
        shares = node.pos in _VERBAL and not node.below(*SUBJECTS, *_AUXILIARY)
        return head if shares and node.tag == head.tag else None
    if node.dep in ("xcomp", "acomp") or (node.dep == "acl" and _is_infinitive(node)):
        return head
    if node.dep in ("pcomp", "pobj") and node.head.lower in ("after", "despite", "since"):
        return None
    if attitude and node.dep in ("pcomp", "pobj", "dobj", "nsubjpass", "ccomp"):
        return head
    return head if node.dep == "dobj" and _is_infinitive(node.head) else None


def _is_infinitive(node: Node) -> bool:
    return any(one.tag == "TO" for one in node.below("aux"))


def _chain(trigger: Node) -> Iterator[Node]:
    node: Node | None = trigger
    while node:
        yield node
        node = _governor(node)


def _is_denied(chain: list[Node]) -> bool:
    """Two denials cancel: "did not deny that it bought" denies nothing."""
    shared = {id(node.head) for node in chain if node.dep == "conj" and node.tag != "VB"}
    above = [node for node in chain[1:] if id(node) not in shared]
    return (_negated(chain[0]) + sum(_negated(n) + (_lemma(n) in _DENYING) for n in above)) % 2 == 1


def _is_planned(chain: list[Node]) -> bool:
    for node in chain:
        auxiliaries = {one.lower for one in node.below(*_AUXILIARY)}
        qualities = {one.lemma for one in node.below("amod")}
        if auxiliaries & _FUTURE or qualities & _PLANNING:
            return True
        if node is not chain[0] and _lemma(node) in _PLANNING:
            return True
        if _is_infinitive(node) and "have" not in auxiliaries:
            purpose = node.dep == "advcl" and not _is_past(node.head)
            if purpose or (node.dep != "advcl" and _lemma(node.head) not in _IMPLYING):
                return True
    return False


def _is_past(verb: Node) -> bool:
    """Whether a clause tells of something done or under way, by its own tense or the one above."""
    for node in verb.upward():
        auxiliaries = [one for one in node.below(*_AUXILIARY) if one.tag != "TO"]
        if any(one.tag == "MD" for one in auxiliaries):
            return False
        if auxiliaries:
            first = auxiliaries[0]
            return first.tag == "VBD" or first.lemma == "have" or node.tag == "VBG"
        if node.tag in ("VBZ", "VBP"):
            return False
        if node.tag in ("VBD", "VBN"):
            return True
    return True  # A heading has no tense.


def _is_particular(noun: Node) -> bool:
    pointed = any(one.lower in _POINTING for one in noun.below("det"))
    return noun.pos == "PROPN" or pointed or bool(noun.below("poss", "nummod"))


def _is_general(chain: list[Node]) -> bool:
    trigger = chain[0]
    if any(mark.lower in _CONDITIONS for node in chain for mark in node.below("mark", "advmod")):
        return True
    if trigger.pos not in _VERBAL:
        noun = next(node for node in trigger.upward() if node.dep not in ("compound", "amod"))
        return not _is_particular(noun) and not _is_past(noun)
    if _is_past(trigger):
        return False
    # A headline tells news in the present tense: "Acme buys Zeta".
    modal = any(one.tag == "MD" for node in chain for one in node.below("aux"))
    return modal or not any(one.pos == "PROPN" for node in chain for one in node.below(*SUBJECTS))


def status_of(trigger: Node) -> Status:
    """What the sentence says of the event that this word names."""
    chain = list(_chain(trigger))
    if _is_denied(chain):
        return "denied"
    if _is_planned(chain):
        return "planned"
    return "general" if _is_general(chain) else "actual"
