"""One fact for one thing: which names belong together, everywhere or within a document."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from storage.database import Connection
from storage.focus.claims import Evidence
from storage.index.arrays import Array
from storage.index.segment import word_hashes
from storage.ingest import documents
from workers.focus.classes.combined import identity, tags
from workers.focus.classes.combined.weighing import Weighed
from workers.language.inflect import singular
from workers.language.names import key

_TITLE = re.compile(
    r"(?:(?:Sir|Dame|Professor|President|Senator|Governor|General|Judge"
    r"|(?:Mr|Mrs|Ms|Dr|Prof|Sen|Gov|Gen|Rep|Col|Lt|Sgt|Capt|Rev)\.?) )+(?=\S+ )"
)
_LIKELY = -1.0  # log-odds from which a longer name can take a shorter one's places
_MOST_BEHIND = 2.0  # and how much less likely than the shorter one it may be
_MOSTLY = 0.7  # With this share of its documents, a short name is the long one everywhere.
_SOMETIMES = 0.3  # With less, it is a name in its own right, as "Guinea" is.


def usual_names(db: Connection, hits: Sequence[Evidence]) -> dict[Evidence, str]:
    """The title of a page whose opening hit is a fuller form of it, middle names and all."""
    usual = {}
    for hit in hits:
        if hit.start == 0 and hit.kind == "name" and hit.sentence.startswith(hit.spelling):
            title, full = documents.title(db, hit.text_id).split(" (")[0], hit.spelling.split()
            words, rest = title.split(), iter(full)
            if (
                1 < len(words) < len(full)
                and words[-1] == full[-1]
                and all(w in rest for w in words)
            ):
                usual[hit] = title
    return usual


def short_forms(weighed: Weighed) -> Iterator[tuple[int, int, bool]]:
    """The rows of a short name and of one that it may stand for, and whether it abbreviates."""
    seen, odds = weighed.learner.seen, weighed.final
    links = seen.bracketed
    for long, short in zip(
        links.ones[seen.abbreviations], links.others[seen.abbreviations], strict=True
    ):
        if odds[long] >= min(_LIKELY, odds[short]):
            yield int(short), int(long), True
    pool, links = seen.pool, seen.nested
    words = pool.words
    # A given name is an initial, an unknown word, or a word that is used as "John" is.
    given = [*tags.general().tags(["John"], word_hashes(["John"]))]
    given += [tags.TAG[name] for name in ("Initial", "Rare", "Abbreviation")]
    named = np.isin(words.first(words.tags), given) & (pool.forms == identity.NAME)
    named &= (words.most(words.tags < tags.TAG["particle"]) == 0) & (words.sizes <= 5)
    label = weighed.signals["shape.ends in label"].astype(bool)
    surname = named[links.ones] & (seen.after == 0) & ~label[links.ones]
    surname &= words.sizes[links.others] == 1
    unlabelled = label[links.ones] & (seen.before == 0) & (seen.after == 1)  # "Hudson (River)"
    likely = odds[links.ones] >= np.maximum(_LIKELY, odds[links.others] - _MOST_BEHIND)
    unlabelled &= np.minimum(odds[links.ones], odds[links.others]) >= -_LIKELY
    at = (surname | unlabelled) & likely & (pool.forms[links.others] == identity.NAME)
    for short, long in zip(links.others[at].tolist(), links.ones[at].tolist(), strict=True):
        yield short, long, False


def within_documents(weighed: Weighed, owners: Array, texts: Array) -> tuple[Array, dict[int, int]]:
    """The row that each place belongs to, and the short names that are one long name throughout.

    A place of a short name goes to the long one that its document also has, if there is only one.
    """
    order = np.argsort(owners, kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(weighed.final) + 1))
    longs = defaultdict(list)
    for short, long, abbreviates in short_forms(weighed):
        longs[short].append((long, abbreviates))
    moved, throughout = owners.copy(), {}
    for short, options in longs.items():
        claims = defaultdict(list)
        for long, abbreviates in options:
            for text in set(texts[order[bounds[long] : bounds[long + 1]]].tolist()):
                claims[text].append((abbreviates, weighed.final[long], long))
        at = order[bounds[short] : bounds[short + 1]]
        own = texts[at].tolist()
        # Of several wordings of one abbreviation the likeliest is meant; two people are a doubt.
        meant = {
            text: max(claims[text])[2]
            for text in set(own) & claims.keys()
            if len(claims[text]) == 1 or max(claims[text])[0]
        }
        abbreviation = any(abbreviates for _, abbreviates in options)
        if meant and (abbreviation or len(meant) >= _SOMETIMES * len(set(own))):
            moved[at] = [meant.get(text, short) for text in own]
            usual = set(meant.values())
            if len(usual) == 1 and len(meant) >= _MOSTLY * len(set(own)):
                throughout[short] = usual.pop()
    return moved, throughout


def by_spelling(names: Mapping[str, str], terms: Collection[str]) -> list[tuple[str, str]]:
    """Keys of plurals and of names with a title, each with that of its plain form."""
    pairs = [(name, key(singular(names[name]))) for name in sorted(terms)]
    titled = ((name, _TITLE.match(spelling)) for name, spelling in sorted(names.items()))
    return pairs + [(name, key(names[name][title.end() :])) for name, title in titled if title]


def by_sentences(hits: Sequence[Evidence]) -> Iterator[tuple[str, str]]:
    """Keys that a rule's sentence equates, the rarer first: "imatinib (Gleevec)"."""
    found = Counter(hit.key for hit in hits)
    given = Counter((key(hit.alias), hit.key) for hit in hits if hit.alias)
    owners = Counter(alias for alias, _ in given)
    for (alias, own), times in sorted(given.items()):
        # One stray parenthesis must not fuse two names that are each well attested alone.
        if owners[alias] == 1 and min(found[alias], found[own]) <= 5 * times:
            yield (alias, own) if found[alias] <= found[own] else (own, alias)


def heads(pairs: Sequence[tuple[str, str]], keys: Collection[str]) -> dict[str, str]:
    """The key that each key is in the end an alias of. Of two pairs for one key the first wins."""
    found: dict[str, str] = {}
    for alias, own in pairs:
        if alias in keys and own in keys and alias not in found:
            while own in found:
                own = found[own]
            if own != alias:
                found[alias] = own
    for alias in found:
        while found[alias] in found:
            found[alias] = found[found[alias]]
    return found
