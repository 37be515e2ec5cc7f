"""The class-blind networks, fitted one after another: once on all, and once without each group.

Each step learns from what the step before says of classes that it has not seen, as it will in use.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from benchmarks.fit import keys
from benchmarks.fit.tasks import LISTED, Task
from benchmarks.fit.training import Plan, Rows, linear, train
from storage.index.arrays import Array
from workers.focus.classes.combined import identity, places, size
from workers.focus.classes.combined.learning import SelfTeacher
from workers.focus.classes.combined.network import Network, Signals, table

ALL = "all"
GROUPS = [*keys.DOMAINS, *LISTED]
# Keys lack some right answers: other spellings, other bounds, plain oversights. Of 144 likely names
# that the annotated keys lack, 58 were model-labelled right, which gives the first share. The
# others are set by judgement; the lists of actors and films are mostly of American ones.
_MARKED, _LISTED, _CINEMA = 0.88, 0.97, 0.8
PLANS = {
    "scout": Plan(1, (32, 16), 2000, decay=0.1),
    "first": Plan(2, (64, 32), 1200, noise=0.3, dropout=0.1, offsets=(0,)),
    "later": Plan(4, (64, 32), 2200, noise=0.3, dropout=0.05, offsets=(0,)),
    "place": Plan(2, (32, 16), 700),
}
_SHRINKAGE = 0.04  # of the weights for a whole class, of which there are few examples
_FAMILIAR = 0.6  # the weight in calibration of a class that the networks have seen
_EASY = 8  # Of the plainly wrong names, one in so many is learned from.
_MOST_ROWS = 150_000  # of one class


@dataclass
class Progress:
    """One task on its way through the steps."""

    task: Task
    weight: float = 0
    signals: Signals = field(default_factory=dict)
    right: Array = field(default_factory=lambda: np.zeros(0))  # NaN where it is ignored
    odds: Array = field(default_factory=lambda: np.zeros(0))
    usually: Array = field(default_factory=lambda: np.zeros(0))
    learner: SelfTeacher | None = None

    @property
    def group(self) -> str:
        """The fit that judges it."""
        return self.task.key.name if self.task.key.listed else self.task.collection.domain

    def rows(self, signals: Signals, right: Array, hard: Array, weights: Array | float) -> Rows:
        """Its examples, with only some of those that are neither members nor `hard`."""
        sure = hard | (right[:, 0] > 0)
        step = max(_EASY, len(right) // _MOST_ROWS * _EASY)
        kept = (sure | (np.arange(len(right)) % step == 0)) & ~np.isnan(right[:, 0])
        shares = (np.where(sure, 1, step) * weights * self.weight)[kept]
        listed = _CINEMA if self.group in ("Actor", "Film") else _LISTED
        coverage = listed if self.task.key.listed else _MARKED
        return Rows(table(signals, list(signals), kept), right[kept], shares, coverage)


Examples = Sequence[tuple[Progress, Rows]]


class Fitting:
    """The networks of each fit, by the group that it leaves out."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.classes = [Progress(task) for task in tasks]
        self.fits: defaultdict[str, dict[str, Network]] = defaultdict(dict)

    def _fit(self, step: str, names: list[str], rows: Sequence[Rows], more: Examples = ()) -> None:
        pairs = [*zip(self.classes, rows, strict=True), *more]
        for group in [*GROUPS, ALL]:
            others = [
                part
                for one, part in pairs
                if group not in one.task.groups
                and not (step in ("first", "later") and one.task.collection.borrowed)
            ]
            if step in PLANS:
                self.fits[group][step] = train(names, others, PLANS[step])
            else:
                ridge = [_SHRINKAGE if name.startswith("class") else 1e-3 for name in names]
                self.fits[group][step] = linear(names, others, np.array(ridge))
        print(f"fitted {step}", flush=True)

    def _odds(self, step: str, one: Progress, signals: Signals) -> Array:
        return self.fits[one.group][step].odds(signals)

    def scout(self) -> None:
        """Learn which names deserve a closer look."""
        rows, plain = [], {}
        for one in self.classes:
            task, names = one.task, one.task.work.corpus.names
            if task.collection.name not in plain:
                every = names.places(np.arange(len(names.identities)), 1)
                plain = {task.collection.name: task.plain(every)}
            right = np.array([form in task.key.members for form in plain[task.collection.name]])
            if one.group in LISTED:
                right &= identity.form(names.identities) != identity.TERM
            # Neither a large class nor a collection of many classes may outweigh the others.
            one.weight = (
                task.collection.weight / (len(task.collection.keys) * (right.sum() + 30)) ** 0.75
            )
            signals = task.work.scout()
            rows.append(one.rows(signals, right[:, None], signals["hit"], 1))
        self._fit("scout", list(signals), rows)

    def survey(self) -> None:
        """Look closely at the names that the scout chooses."""
        for one in self.classes:
            task = one.task
            seen = task.work.survey(self._odds("scout", one, task.work.scout())[0])
            pool, key = seen.pool, task.key
            plain = task.plain(pool.places(np.arange(len(pool)), 1))
            member = [np.nan if form in key.ignored else form in key.members for form in plain]
            if one.group in LISTED:  # "stars" is not the film of that name.
                member = np.where(pool.forms == identity.TERM, 0, member)
            one.right = np.column_stack([member, pool.mean(task.marked(pool.sample)), member])
            one.signals, one.learner = task.work.first(seen), SelfTeacher(seen)

    def first(self) -> None:
        """Learn from the background and the rules."""
        rows = [
            one.rows(one.signals, one.right[:, :1], one.signals["meaning.lift"] > 0, 1)
            for one in self.classes
        ]
        self._fit("first", list(self.classes[0].signals), rows)
        for one in self.classes:
            one.odds = self._odds("first", one, one.signals)[0]
            # The teacher that is kept is never asked, and so stays small.
            one.signals |= SelfTeacher(one.learner.seen).signals(one.odds)

    def later(self) -> None:
        """Learn from the other likely members."""
        rows = [one.rows(one.signals, one.right, one.odds > -4, 1) for one in self.classes]
        self._fit("later", list(self.classes[0].signals), rows)
        for one in self.classes:
            one.odds, one.usually, _ = self._odds("later", one, one.signals)

    def _familiar(self, one: Progress) -> Rows:
        """A class as the shipped networks see it, which have learned from it.

        Users ask a large corpus for such everyday classes too, and these are ranked more sharply.
        """
        fit, seen = self.fits[ALL], one.learner.seen
        signals = one.task.work.first(seen)
        signals |= SelfTeacher(seen).signals(fit["first"].odds(signals)[0])
        found = size.signals(one.learner, signals, fit["later"])
        return one.rows(found, one.right[:, :1], found["odds"] > -2, _FAMILIAR)

    def size(self) -> list[Array]:
        """Calibrate, and return each class's final log-odds."""
        every = [
            size.signals(one.learner, one.signals, self.fits[one.group]["later"])
            for one in self.classes
        ]
        rows = [
            one.rows(signals, one.right[:, :1], one.odds > -2, one.task.collection.calibrates)
            for one, signals in zip(self.classes, every, strict=True)
        ]
        large = [one for one in self.classes if one.task.collection.name == "wikipedia"]
        self._fit("size", list(every[0]), rows, [(one, self._familiar(one)) for one in large])
        pairs = zip(self.classes, every, strict=True)
        return [size.calibrated(self.fits[one.group]["size"], signals) for one, signals in pairs]

    def place(self, final: Sequence[Array]) -> None:
        """Learn which places of members name them."""
        rows = []
        for one, odds in zip(self.classes, final, strict=True):
            pool = one.learner.seen.pool
            likely = np.flatnonzero((odds > -4) & bool(one.task.key.spans))
            found = places.in_order(pool.places(likely))
            lifts, tables = places.context_lifts(one.learner, odds), one.task.work.edges
            signals = places.signals(one.learner, odds, one.usually, lifts, found, tables)
            right = one.task.marked(found)[:, None].astype(float)
            scale = ((np.nansum(one.right[:, 0]) + 30) / (right.sum() + 30)) ** 0.75
            member = (one.right[found.owners, 0] == 1) & (signals["name"] > -2.5)
            right[~member] = np.nan
            rows.append(replace(one.rows(signals, right, member, scale), coverage=_LISTED))
        self._fit("place", list(signals), rows)

    def arrays(self) -> dict[str, dict[str, Array]]:
        """The arrays of each fit's file."""
        return {
            group: {f"{step}.{k}": v for step, one in fit.items() for k, v in one.arrays.items()}
            for group, fit in self.fits.items()
        }

    def run(self) -> dict[str, dict[str, Array]]:
        """Take every step."""
        for step in (self.scout, self.survey, self.first, self.later):
            step()
        self.place(self.size())
        return self.arrays()
