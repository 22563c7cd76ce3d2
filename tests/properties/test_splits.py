"""Splits and folds.

A model's error on new data is estimated on rows that it was not fitted to. A split sets some aside
once. Cross-validation sets each fold aside in turn, so that every row is scored once and most rows
are in every fit.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.holdout import foldeds, penalties
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import allowed

ORDER = 300
# 1/49 * 49 and 15/22 * 22 fall just short of a whole number, and 7/25 * 25 lies just above one.
SIZES = Cases(
    st.integers(2, 30).flatmap(lambda n: st.tuples(st.just(n), st.integers(1, n - 1))),
    [(5, 2), (2, 1), (10, 9), (22, 15), (25, 7), (49, 1), (60, 25), (1000, 400)],
)


@law("split", sizes=SIZES)
def test_every_row_is_on_exactly_one_side_of_a_split(subject, sizes, rng):
    """Together, train and test hold each of 0, …, n − 1 once.

    A row on both sides is tested on an answer that the model has seen, which flatters it most when
    it overfits. A row on neither side is data thrown away.

    Catches: drawing with replacement; two separate shuffles; slices that overlap or leave a gap.

    Hint: Shuffle once, and cut that one order in one place.
    """
    n, n_test = sizes
    rows = sorted(np.concatenate(subject(n, n_test, rng)).tolist())
    wanted = f"0 to {n - 1}, once each"
    expect.that(rows == list(range(n)), "the rows of both parts", expected=wanted, observed=rows)


@law("split", sizes=SIZES)
def test_the_test_set_has_the_size_asked_for(subject, sizes, rng):
    """The second part has exactly n_test rows.

    That number sets a trade. The error of a test score falls as 1/√n_test, and each test row is
    one fewer to learn from.

    Catches: the parts exchanged; a fixed share; a coin for each row; a fraction that is rounded.

    Hint: n_test is a count, not a fraction, and the training rows come first in the result.
    """
    n, n_test = sizes
    expect.close(len(subject(n, n_test, rng)[1]), n_test, 0, "the number of test rows")


@law("cv_error", table=foldeds)
def test_cross_validation_finds_no_error_in_an_exact_model(subject, table):
    """If y is exactly Xw and there is next to no penalty, the error is zero.

    The rows outside any fold then give back w, and w predicts that fold perfectly. Held-out error
    is noise, bias and variance, and here there is none of them.

    Catches: rows of X paired with other rows of y; a prediction without its constant.

    Hint: Select from X and from y with the same indices, for the fit and for the score.
    """
    y = table.X @ np.resize([2.0, -1.0], table.X.shape[1])
    alpha = 0.0 if subject.options.scaler is None else 1e-12
    expect.close(subject(table.X, y, alpha, table.folds), 0, allowed(subject, y), "the error")


@law("cv_error", table=foldeds)
def test_a_fold_is_scored_by_a_fit_that_never_saw_it(subject, table):
    """Under a huge penalty, each fold is predicted by the mean of y over the other folds.

    The fit is then a constant, so the whole procedure can be done by hand. Here one fold's y is 10
    and all others are 0. A fit that never saw that fold predicts 0 for it, and misses by all of 10.

    Catches: scoring the training rows; fitting to all rows, or to the fold itself; a sum over the
    folds; only the last fold.

    Hint: For each fold, print the rows that you fit and the rows that you score. None is in both.
    """
    method, n = Method.of(subject), len(table.y)
    y = 10.0 * np.isin(np.arange(n), table.folds[0])
    constants = [
        np.delete(y, fold).mean() * (not method.constant_penalised) for fold in table.folds
    ]
    errors = [method.error(y[fold] - c) for fold, c in zip(table.folds, constants, strict=True)]
    # At this alpha the slopes, which the constants leave out, move the error by under a thousandth.
    tolerance = allowed(subject, errors) + 1e-3 * max(errors)
    expect.close(subject(table.X, y, 1e8, table.folds), np.mean(errors), tolerance, "the error")


@law("cv_error", table=foldeds, alpha=penalties)
def test_cross_validation_is_the_mean_error_of_one_refit_for_each_fold(subject, table, alpha):
    """The result is the mean, over the folds, of each fold's MSE under ridge on all other rows.

    The penalty shapes each fit, but is no part of the score: a user of the model pays only for its
    misses. Each fold counts once, so with unequal folds this differs a little from the mean over
    rows.

    Catches: alpha ignored or rescaled; a penalised constant; a penalty added to the score; pooling
    the rows of unequal folds.

    Hint: Print each fold's MSE, and check one of them against your ridge called by hand.
    """
    method, X, y = Method.of(subject), table.X, table.y
    wanted = np.mean([method.held_out(X, y, alpha, fold) for fold in table.folds])
    expect.close(subject(X, y, alpha, table.folds), wanted, allowed(subject, wanted), "the error")


@law("cv_error", table=foldeds, alpha=penalties)
def test_only_the_membership_of_the_folds_matters(subject, table, alpha):
    """Listing the folds, or the rows within them, in another order changes nothing.

    Each fold gets a fit from nothing, and all count alike. If the order matters, something is
    carried from one fold to the next, and that something has seen the rows now being scored.

    Catches: training on the earlier folds only; a fold skipped; a running average of the scores.

    Hint: What survives from one pass of your loop to the next, apart from the list of scores?
    """
    turned = [fold[::-1] for fold in [*table.folds[1:], table.folds[0]]]
    before, after = (subject(table.X, table.y, alpha, folds) for folds in (table.folds, turned))
    expect.close(after, before, 2 * allowed(subject, before), "the error, with the folds reordered")


@law("cv_error", table=foldeds, alpha=penalties)
def test_with_one_row_in_each_fold_no_refit_is_needed(subject, table, alpha):
    """With n folds, each held-out residual is the full fit's residual over 1 − its leverage.

    A row's leverage is the weight of its own y in its fitted value. Taking the row out removes just
    that pull, under a penalty too. So leave-one-out costs one fit, and is never below the training
    error.

    Catches: a fixed number of folds; a fold of one row that loses its shape.

    Hint: Use the folds that you are given, however many. X[fold] has two dimensions for any fold.
    """
    method, X, y = Method.of(subject), table.X, table.y
    folds = list(np.arange(len(y))[:, None])
    if method.scaler:  # each fit then has a penalty of its own, and the shortcut is not exact
        wanted = np.mean([method.held_out(X, y, alpha, fold) for fold in folds])
    else:
        hat = X @ np.linalg.solve(X.T @ X + np.diag(method.prices(X[1:], alpha)), X.T)
        residuals = (y - hat @ y) / (1 - np.diag(hat))
        wanted = np.mean([method.error(residuals[fold]) for fold in folds])
    expect.close(subject(X, y, alpha, folds), wanted, allowed(subject, wanted), "the error")
