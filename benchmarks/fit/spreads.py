"""Fit how far an answer about one fact speaks for others: the spreads in `teaching/likeness.py`.

    python -m benchmarks.fit.spreads SHARED KEPT [--without DOMAIN]

KEPT holds the databases that `benchmarks.members --fits WORK --keep KEPT` leaves, whose scores are
from fits that never saw their domain. In each class, some doubtful facts are answered from the key,
and the spreads that best predict the others are printed.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.fit import keys
from storage import database
from storage.focus import predicates
from storage.index.arrays import chance
from workers.focus.teaching.correction import Answers, Correction
from workers.focus.teaching.likeness import TERMS, Likeness
from workers.focus.teaching.stored import Teacher

_SAMPLE, _ANSWERED = 360, (30, 100, 200)  # facts of each class
_FACTORS = (1.5, 1.25, 1.1)  # by which a spread is varied, one sweep after another


def samples(shared, kept, without):
    """For each class, the likeness, log-odds and truth of some facts, drawn by their doubt."""
    draw = np.random.default_rng(0)
    for name in (name for name, domain in keys.DOMAIN_OF.items() if domain != without):
        with database.reading(kept / f"{name}-0" / "knowitall.db") as db:
            for key in keys.annotated(shared / "data" / "sets" / name):
                teacher = Teacher(db, predicates.named(db, key.name))
                doubts = (chance(teacher.odds) * chance(-teacher.odds)) ** 2
                if len(doubts) >= _SAMPLE:
                    rows = draw.choice(len(doubts), _SAMPLE, False, doubts / doubts.sum())
                    right = [keys.plain(teacher.facts[row].name) in key.members for row in rows]
                    views = {view: values[rows] for view, values in teacher.alike.views.items()}
                    yield Likeness(views), teacher.odds[rows], np.array(right)


def log_loss(odds, right):
    return np.logaddexp(0, np.where(right, -odds, odds)).mean()


def loss(classes, terms):
    """The mean log-loss of the facts that were not answered, as a share of that without answers."""
    shares = []
    for turn, (alike, odds, right) in enumerate(classes):
        for size in np.roll(_ANSWERED, turn)[:2]:
            given = Answers(np.arange(size), right[:size], np.ones(size), np.zeros(size))
            moved = odds + Correction(replace(alike, terms=terms), odds, given).shifts()
            after, before = (log_loss(each[size:], right[size:]) for each in (moved, odds))
            shares.append(after / (before + 0.1))
    return np.mean(shares)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("kept", type=Path)
    parser.add_argument("--without", choices=keys.DOMAINS)
    args = parser.parse_args()
    classes = list(samples(args.shared, args.kept, args.without))
    best, terms = loss(classes, TERMS), list(TERMS)
    print(f"now {best:.4f}")
    for factor in _FACTORS:
        for at, term in enumerate(terms):
            for change in (factor, 1 / factor):
                tried = terms.copy()
                tried[at] = term._replace(spread=round(term.spread * change, 2))
                if (found := loss(classes, tried)) < best:
                    best, terms[at] = found, tried[at]
                    break
    print(f"fitted {best:.4f}", *terms, sep="\n")


if __name__ == "__main__":
    main()
