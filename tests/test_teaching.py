"""The arithmetic of learning from answers, on facts of four sorts of which two are members."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.commands.review import wilson
from storage.focus.answers import Given, Opinion, Verdict
from storage.index.arrays import chance
from workers.focus.teaching import likeness, questions
from workers.focus.teaching.correction import Answers, Correction
from workers.focus.teaching.lesson import Lesson
from workers.focus.teaching.likeness import Likeness

draw = np.random.default_rng(0)
SIZE = 800
SORTS = np.arange(SIZE) % 4
RIGHT = SORTS < 2
TRAITS = likeness.packed(
    {
        view: draw.normal(size=(4, 40))[SORTS] + draw.normal(size=(SIZE, 40))
        for view in ("meaning", "use", "evidence")
    }
)
# The scores know the first and the last sort, and cannot tell the other two apart.
ODDS = np.array([2.5, 0, 0, -3])[SORTS] + draw.normal(0, 0.5, SIZE)
ALIKE, ROWS = Likeness.of(TRAITS, ODDS), {str(row): row for row in range(SIZE)}


def taught(verdicts=(), opinions=()):
    return Lesson(ALIKE, ODDS, ROWS, Given(verdicts, opinions))


def accuracy(lesson):
    return ((ODDS + lesson.shifts() > 0) == RIGHT).mean()


def verdicts(rows, **more):
    return [Verdict(str(row), "", bool(RIGHT[row]), **more) for row in rows]


def opinions(said):
    return [Opinion("judge", str(row), "", "model", bool(yes)) for row, yes in enumerate(said)]


def test_a_few_chosen_answers_sort_the_rest_better_than_as_many_others():
    every = np.arange(SIZE)
    chosen = questions.choose(taught().correction, ODDS, np.ones(SIZE), every, 4)
    assert set(SORTS[chosen]) == {1, 2}
    assert accuracy(taught()) < 0.8
    assert accuracy(taught(verdicts(chosen, asked=True))) > 0.95
    assert accuracy(taught(verdicts([0, 3, 4, 7], asked=True))) < 0.9


def test_unasked_rejections_move_their_like_but_do_not_shrink_the_class():
    wrong = np.flatnonzero(SORTS == 2)[:20]
    shifts = taught(verdicts(wrong)).shifts()
    assert shifts[SORTS == 2].mean() < -1
    assert chance(ODDS + shifts).sum() == pytest.approx(chance(ODDS).sum(), rel=0.05)
    asked = taught(verdicts(wrong, asked=True)).shifts()
    assert chance(ODDS + asked).sum() < 0.9 * chance(ODDS).sum()


def test_a_wrong_boundary_teaches_nothing_against_similar_names():
    assert not taught([Verdict("1", "", False, meant="longer", asked=True)]).shifts().any()


def test_a_judge_that_errs_one_time_in_ten_is_trusted_about_so_far():
    lesson = taught(opinions=opinions(RIGHT[:200] ^ (np.arange(200) % 11 == 5)))
    rates = lesson.judges["judge"]
    assert 0.8 < rates.if_member <= 0.96 and 0.04 <= rates.if_not < 0.2
    assert accuracy(lesson) > 0.97


@pytest.mark.parametrize("said", [draw.random(200) < 0.5, [True] * 200, [False] * 200])
def test_a_judge_that_knows_nothing_changes_next_to_nothing(said):
    moved = ODDS + taught(opinions=opinions(said)).shifts()
    assert np.abs(chance(moved) - chance(ODDS)).mean() < 0.05


def test_a_judges_first_questions_include_sure_ones_of_both_sides():
    checks = questions.checks(ODDS, np.arange(SIZE), 0, 16)
    assert SORTS[checks].tolist() == [3, 0, 3, 0]
    assert not len(questions.checks(ODDS, np.arange(SIZE), 160, 16))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, SIZE - 1), st.booleans()), min_size=1, max_size=30))
def test_the_correction_is_where_its_posterior_peaks(said):
    rows, yes = np.array(said).T
    rates = np.full(len(rows), 0.99), np.full(len(rows), 0.01)
    shifts = Correction(ALIKE, ODDS, Answers(rows, yes > 0, *rates)).shifts()[rows]
    belief = chance(ODDS[rows] + shifts)
    due = 0.01 + 0.98 * belief
    gradient = 0.98 * belief * (1 - belief) * (yes - due) / (due * (1 - due))
    assert ALIKE.between(rows, rows) @ gradient == pytest.approx(shifts, abs=0.15)


def test_wilsons_interval_on_a_worked_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
