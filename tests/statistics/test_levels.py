"""Levels of capacity.

Every family of models has a lever that runs from underfitting to a full fit: depth, neighbours,
alpha, rounds or width. These laws hold whichever it is. They measure a model by the share of the
best constant's error that it removes, on fresh tasks with a strong linear signal.

Fits may be random, with a spread that no law can know. So a claim fails only if it is false of the
typical fit: a method that meets it on half of all tasks fails with probability under 1e-9. A right
one is cleared by two tasks, and it takes some thirty to convict a wrong one.
"""

import itertools

import numpy as np

from overfit_laws import evidence, law
from overfit_laws.failure import Failure, LawFailed
from overfit_laws.problems.tasks import COLUMNS, LEVELS, four_classes, task

ORDER = 700
RISE = 0.03  # of the constant's error: two levels that fit alike differ by less, typically


def typically(measure, what, *, low=-np.inf, high=np.inf):
    """Assert that `measure()`, which draws a fresh task, lies within the limits half the time."""
    seen = []

    def trial():
        seen.append(measure())
        return low <= seen[-1] <= high

    try:
        evidence.rate_at_least(trial, sound=0.5, unsound=0.01, what=what)
    except LawFailed:
        limits = [f"at least {low:g}"] * (low > -np.inf) + [f"at most {high:g}"] * (high < np.inf)
        observed = f"{np.median(seen):.2f}, the median of {len(seen)} tasks"
        raise LawFailed(Failure(what, " and ".join(limits), observed)) from None


def most_removed(subject, data):
    """By any level, on new rows. The search stops at the first that removes half."""
    most = -np.inf
    for level in (4, 3, 2, 1):
        most = max(most, data.removed(subject(data.X, data.y, level)))
        if most >= 0.5:
            break
    return most


@law("fit_regressor", "fit_classifier")
def test_some_level_removes_half_of_the_error_on_new_rows(subject, rng):
    """With enough capacity, a model halves the error of the best constant, on rows it never saw.

    The constant, which is the mean or the commonest label, is the score to beat. Only new rows can
    show that: a table of the training rows is perfect on them, and has learned nothing.

    Catches: no intercept; a column left out; X shuffled without y; memorising the rows.

    Hint: X has no column of ones, and any column may matter. Is y's mean, or label, put back?
    """
    for column in range(COLUMNS):
        what = f"the largest share of the error removed, when column {column} matters most"
        typically(lambda c=column: most_removed(subject, task(subject, rng, c)), what, low=0.5)


@law("fit_classifier")
def test_a_classifier_can_learn_more_than_two_classes(subject, rng):
    """With four classes too, some level halves the error of the commonest label.

    A method made for two classes extends to more by scoring each class against the rest, and
    choosing the highest score. Fitting the labels as numbers does not: they have no order.

    Catches: only two of the labels ever predicted; a rounded regression on the labels.

    Hint: Give each class its own score or count of votes.
    """
    what = "the largest share of the error removed, with four classes"
    typically(lambda: most_removed(subject, four_classes(rng)), what, low=0.5)


@law("fit_regressor", "fit_classifier")
def test_the_lowest_level_underfits(subject, rng):
    """Level 0 removes under a fifth of the best constant's error.

    A search over capacity should start from too little, or you cannot tell that the best level lies
    inside it. That takes less than most people expect: a tree with one split is far past it.

    Catches: the level ignored; a lever that runs backward, as alpha and k do; a start too strong.

    Hint: Level 0 can be the constant itself. Capacity falls as alpha or the neighbours rise.
    """

    def removed():
        data = task(subject, rng)
        return data.removed(subject(data.X, data.y, 0))

    typically(removed, "the share of the error that level 0 removes", high=0.2)


@law("fit_regressor", "fit_classifier")
def test_training_error_does_not_rise_with_the_level(subject, rng):
    """On average, a higher level fits its own training rows at least as well.

    That is what more capacity means. It is also why training error cannot choose the level: it
    votes for the highest, whether what was added is signal or noise.

    Catches: levels out of order; a large model that is not trained to the end.

    Hint: Print the training error at each level. Does your setting move one way throughout?
    """

    def removed(levels):
        data = task(subject, rng)
        return [data.removed(subject(data.X, data.y, each), training=True) for each in levels]

    # One task picks the most suspicious pair of levels, and fresh tasks judge it.
    first = removed(LEVELS)
    low, high = max(itertools.combinations(LEVELS, 2), key=lambda p: first[p[0]] - first[p[1]])
    if first[high] < first[low] - RISE:
        what = f"the rise in training error from level {low} to {high}, over the constant's error"
        typically(lambda: np.subtract(*removed([low, high])), what, high=RISE)


@law("fit_regressor")
def test_the_highest_level_is_not_shrunk(subject, rng):
    """At level 4, the slope of y on the training predictions is within 0.15 of 1.

    A slope above 1 means that stretching the predictions would fit better: the model is still
    held back, by a penalty or by too few rounds. One below 1 means that it overshoots. A full fit
    leaves no such easy gain, whether or not it interpolates.

    Catches: a penalty that is still strong; boosting stopped too soon; a sum in place of a mean.

    Hint: Plot y against your predictions at level 4. The points should follow the diagonal.
    """

    def slope():
        data = task(subject, rng)
        return data.slope(subject(data.X, data.y, 4))

    typically(slope, "the slope of y on the predictions of level 4", low=0.85, high=1.15)
