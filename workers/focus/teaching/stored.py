"""The lesson of a focus's stored answers: applied to its facts, and asked what to do next."""

from collections.abc import Sequence

import numpy as np

from storage.database import Connection
from storage.focus import answers, traits
from storage.focus.answers import Given
from storage.focus.claims import Reason
from storage.focus.predicates import Predicate
from storage.index.arrays import Array, chance
from workers.focus.kind import Progress
from workers.focus.teaching import likeness, questions
from workers.focus.teaching.lesson import Lesson
from workers.focus.teaching.likeness import Likeness

_RECENT = 10  # answers
_ENOUGH = 30  # Fewer answers cannot tell whether more would help.
_LITTLE = 0.005  # the share of likely facts that recent answers must change, to be worth more
_CLEAR = 0.1  # A fact so near to 0 or 1 is hardly worth a question.


class Teacher:
    """One focus's facts and answers, as they are stored now."""

    def __init__(self, db: Connection, predicate: Predicate) -> None:
        self.given = answers.given(db, predicate)
        self.facts = traits.scored(db, predicate)
        self.odds = np.array([fact.log_odds for fact in self.facts])
        self.taught = np.array([fact.taught for fact in self.facts])
        found = b"".join(fact.traits.ljust(likeness.WIDTH, b"\0") for fact in self.facts)
        table = np.frombuffer(found, np.int8).reshape(-1, likeness.WIDTH)
        self.has_traits = bool(table.any())
        self.alike = Likeness.of(table, self.odds)
        self.rows = {fact.key: row for row, fact in enumerate(self.facts)}
        own = answers.fact_keys(db, predicate).items()
        self.rows |= {key: self.rows[head] for key, head in own if head in self.rows}
        self.lesson = self._lesson(self.given)

    def _lesson(self, given: Given) -> Lesson:
        return Lesson(self.alike, self.odds, self.rows, given)

    def _beliefs(self, shifts: Array, given: Given) -> Array:
        beliefs = chance(self.odds + shifts)
        for verdict in given.verdicts:
            if verdict.key in self.rows:
                beliefs[self.rows[verdict.key]] = verdict.accepted
        return beliefs

    def shifts(self) -> list[traits.Taught]:
        """What the answers add to each fact's log-odds, with the reasons that judges give."""
        said: dict[int, list[Reason]] = {}
        weights = self.lesson.heard.weights.tolist()
        for opinion, weight in zip(self.lesson.opinions, weights, strict=True):
            rates = self.lesson.judges[opinion.source]
            right = rates.if_member if opinion.accepted else 1 - rates.if_not
            why = (
                f"the model {opinion.model} answered {'yes' if opinion.accepted else 'no'},"
                f" as it seems to of {right:.0%} of {'right' if opinion.accepted else 'wrong'} ones"
            )
            said.setdefault(self.rows[opinion.key], []).append(Reason(why, weight))
        shifts = self.lesson.shifts().round(3).tolist()
        return [
            traits.Taught(fact.id, shifts[row], said.get(row, ()))
            for row, fact in enumerate(self.facts)
        ]

    def questions(self, limit: int, judge: str = "") -> list[str]:
        """The keys to ask a person about, or a judge. A person may be asked what a judge was."""
        heard = [opinion.key for opinion in self.given.opinions if opinion.source == judge]
        closed = {*heard, *(verdict.key for verdict in self.given.verdicts)}
        shut = [self.rows[key] for key in closed if key in self.rows]
        open_ = np.setdiff1d(np.arange(len(self.facts)), shut)
        odds = self.odds + self.taught
        checks = questions.checks(self.odds, open_, len(heard), limit if judge else 0)
        mentions = np.array([fact.mentions for fact in self.facts])
        open_, limit = np.setdiff1d(open_, checks), limit - len(checks)
        chosen = questions.choose(self.lesson.correction, odds, mentions, open_, limit)
        return [self.facts[row].key for row in np.append(chosen, checks).tolist()]

    def _names(self, rows: Array) -> Sequence[str]:
        found = sorted((self.facts[row] for row in np.flatnonzero(rows)), key=lambda f: -f.mentions)
        return [fact.name for fact in found]

    def progress(self) -> Progress:
        """How good the list looks, and what the last answers did to it."""
        verdicts = self.given.verdicts
        earlier = Given(verdicts[:-_RECENT], self.given.opinions)
        now = self._beliefs(self.taught, self.given)
        before = self._beliefs(self._lesson(earlier).shifts(), earlier) if verdicts else now
        likely, was = now >= 0.5, before >= 0.5
        right = float(now[likely].sum())
        quiet = len(verdicts) >= _ENOUGH and (likely != was).sum() <= _LITTLE * likely.sum()
        return Progress(
            answers=len(verdicts) - len({v.meant for v in verdicts} & {v.key for v in verdicts}),
            likely=int(likely.sum()),
            precision=right / likely.sum().item() if right else None,
            recall=right / float(now.sum()) if right else None,
            recent=len(verdicts[-_RECENT:]),
            gained=self._names(likely & ~was),
            lost=self._names(was & ~likely),
            enough=bool(quiet or (np.minimum(now, 1 - now) < _CLEAR).all()),
        )
