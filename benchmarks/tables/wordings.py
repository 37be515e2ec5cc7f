"""The two networks that judge wordings, fitted on many types of event that MAVEN labels."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.fit.training import Rows, linear
from benchmarks.tables import parsed
from storage.focus import parses
from storage.focus.mentions import ANY
from storage.index.arrays import Array
from workers.focus.classes.combined.network import Network, Signals, table
from workers.focus.events import gold, scouting
from workers.focus.events.anchored import AnchoredRanking
from workers.focus.events.gold import Judge, Labelled
from workers.focus.events.leads import Leads
from workers.focus.events.patterns import Patterns
from workers.focus.events.study import Ground, chances

TYPES, SEEDS = 80, 4
# The types behind the events that are judged afterwards.
LEFT_OUT = {"Killing", "Death", "Attack", "Hostile_encounter", "Bodily_harm", "Arrest"}
_GIVEN = (4, 1, 3, 2)  # The types take turns in having so many of their seeds.
_RIDGE = 0.003
# In a labelled text, so many of the words that name the event are marked as doing so. It is set by
# judgement, near the share that `benchmarks.fit` measured for names.
_MARKED = 0.9


def tasks(labelled: Sequence[Labelled]) -> Iterator[tuple[Judge, list[str]]]:
    """For each common type, its most productive Arg0 and Arg1 patterns as seeds."""
    patterns = gold.patterns_of(parsed.found(), labelled)
    counts = Counter(label.type for document in labelled for label in document.events)
    for number, (name, _) in enumerate(counts.most_common(TYPES)):
        judge = Judge(labelled, patterns, {name})
        right, total = judge.tally(np.ones(len(patterns.pattern), bool))
        good = np.flatnonzero((right >= 2) & (2 * right > total))
        best = (patterns.texts[n] for n in good[np.argsort(-right[good], kind="stable")])
        seeds = [text for text in best if text.startswith(("Arg0", "Arg1"))][:SEEDS]
        if len(seeds) == SEEDS and name not in LEFT_OUT:
            yield judge, seeds[: _GIVEN[number % len(_GIVEN)]]


def _rows(signals: Signals, at: Array, right: Array, total: Array) -> Rows:
    """The matches of one wording are not independent, so they count as their square root."""
    seen = total > 0
    inputs = table(signals, list(signals), at[seen])
    return Rows(inputs, (right[seen] / total[seen])[:, None], np.sqrt(total[seen]), _MARKED)


def word_rows(judge: Judge, leads: Leads) -> Rows:
    """How often each word is labelled as a trigger."""
    patterns, rows = judge.patterns, {word: row for row, word in enumerate(leads.words)}
    right, total = judge.tally(np.ones(len(patterns.pattern), bool))
    at = np.array([rows.get(word, -1) for word in patterns.words])[patterns.word]
    used = (at >= 0) & (patterns.argument == patterns.arguments.index(ANY))
    return _rows(leads.signals, at[used], right[used], total[used])


def pattern_rows(
    ground: Ground, judge: Judge, seeds: list[str], leads: Leads, word: Network
) -> tuple[list[str], Rows]:
    """The same for patterns. An open one answers only for what no more exact candidate matches."""
    scouted = scouting.scout(ground.index, chances(leads, word), ground.wordnet, neighbours=False)
    ours = Patterns(one.mentions() for one in parses.stored(ground.index.db, scouted.sentences))
    signals, allowed = AnchoredRanking(ours, ground.wordnet).signals(seeds, leads, scouted.words)
    theirs = judge.patterns
    numbers = [
        n for n in np.flatnonzero(allowed | signals["seed"]) if ours.texts[n] in theirs.numbers
    ]
    places = theirs.find(ours.texts[n] for n in numbers)
    token, is_open = theirs.document << 32 | theirs.start, theirs.is_open[theirs.pattern]
    taken = np.isin(token, token[np.isin(theirs.pattern, places) & ~is_open])
    right, total = judge.tally(~(is_open & taken))
    return list(signals), _rows(signals, np.array(numbers), right[places], total[places])


def fit(ground: Ground, labelled: Sequence[Labelled]) -> dict[str, Network]:
    """Logistic regressions whose weights suit no event in particular."""
    every = [(judge, seeds, ground.leads(seeds)) for judge, seeds in tasks(labelled)]
    names = list(every[0][2].signals)
    rows = [word_rows(judge, leads) for judge, _, leads in every]
    word = linear(names, rows, np.full(len(names), _RIDGE))
    both = [pattern_rows(ground, *task, word) for task in every]
    names = both[0][0]
    pattern = linear(names, [rows for _, rows in both], np.full(len(names), _RIDGE))
    print(f"fitted wordings on {len(every)} types", flush=True)
    return {"word": word, "pattern": pattern}
