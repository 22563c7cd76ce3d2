"""The library's curves.

`validation_curve`, `ridge_path` and `learning_curve` read many fits off one factorisation. These
laws say that the shortcut changes nothing: each point is what a plain refit would give.
"""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

from .samples import (
    ALPHAS,
    error_on,
    expect_same_errors,
    expect_same_values,
    fold_errors,
    large_samples,
    predictions,
    samples,
    scattered_samples,
)

ORDER = 91


def by_degree(sample, cv, **options):
    degrees = range(sample.degree + 1)
    return overfit.validation_curve(
        sample.x, sample.y, degrees, cv, weights=sample.weights, **options
    )


def refits_by_degree(sample, splits, alpha=0.0):
    """Errors of shape (degrees, 2, folds)."""
    lower = (replace(sample, degree=degree) for degree in range(sample.degree + 1))
    return np.array([fold_errors(each, splits, alpha) for each in lower])


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_a_validation_curve_is_the_mean_of_refits(sample, alpha):
    """Each point of a validation curve is the mean error of one refit for each fold.

    A fit of a high degree holds the fit of every lower one, and a fold's sums of products are the
    other folds' added up. So the whole curve costs about one fit, and has the values of many.
    """
    curve = by_degree(sample, sample.splits, alpha=alpha)
    training, held_out = refits_by_degree(sample, sample.splits, alpha).mean(axis=2).T
    expect_same_errors(curve.train_mse, training, sample, "the training errors")
    expect_same_errors(curve.validation_mse, held_out, sample, "the validation errors")


@given(sample=large_samples())
def test_many_rows_keep_the_digits_of_a_small_error(sample):
    """On thousands of rows too, a curve has the errors of refits, however small they are.

    An error read from sums of squares is a difference of large numbers. Where the fit is nearly
    exact that difference is all rounding, and the residuals have to be formed after all.
    """
    held_out = refits_by_degree(sample, sample.splits)[:, 1].mean(axis=1)
    curve = by_degree(sample, sample.splits)
    expect.close(curve.validation_mse, held_out, 1e-5 * held_out, "the validation errors")


@given(sample=samples(), alpha=ALPHAS)
def test_a_leave_one_out_curve_equals_n_refits_a_degree(sample, alpha):
    """With cv="loo", each point is the mean squared error of n refits.

    The formula residual / (1 − leverage) is exact, under a penalty too. The training error beside
    it is that of the fit to all rows.
    """
    curve = by_degree(sample, "loo", alpha=alpha)
    held_out = refits_by_degree(sample, sample.singles, alpha)[:, 1].mean(axis=1)
    expect_same_errors(curve.validation_mse, held_out, sample, "the leave-one-out errors")
    whole = error_on(sample, sample, alpha)
    expect_same_errors(curve.train_mse[-1], whole, sample, "the training error")


@given(sample=samples(), leave_one_out=st.booleans())
def test_a_curves_standard_error_is_the_spread_of_its_folds(sample, leave_one_out):
    """The standard error of a point is its folds' standard deviation over the root of their number.

    A validation error is a mean, and uncertain as any mean is. Two degrees that differ by less
    than this have not been told apart.
    """
    splits = sample.singles if leave_one_out else sample.splits
    held_out = refits_by_degree(sample, splits)[:, 1]
    variance = held_out.var(axis=1, ddof=1) / len(splits)
    curve = by_degree(sample, "loo" if leave_one_out else splits)
    allowed = 1e-8 * max(np.max(sample.y**2), held_out.max()) ** 2
    expect.close(curve.standard_error**2, variance, allowed, "the squared standard errors")


@given(sample=samples(), leave_one_out=st.booleans())
def test_the_simplest_degree_is_within_noise_of_the_best(sample, leave_one_out):
    """`best` has the lowest validation error, and `simplest` is the first within its margin.

    The lowest point of a noisy curve is partly luck. Giving up at most one standard error of it
    for a lower degree costs little, and steadies the choice.
    """
    curve = by_degree(sample, "loo" if leave_one_out else sample.splits)
    lowest, rounding = curve.validation_mse.min(), 1e-12 * np.max(sample.y**2)
    expect.at_most(curve.validation_mse[curve.best], lowest + rounding, "the best degree's error")
    expect.at_most(curve.margin, curve.standard_error[curve.best] + rounding, "the margins")
    excess = curve.validation_mse - curve.validation_mse[curve.best] - curve.margin
    expect.at_most(excess[curve.simplest], rounding, "the simplest degree's excess")
    expect.at_least(excess[: curve.simplest], -rounding, "the excess of each lower degree")


@given(sample=samples(weighted=True), alphas=st.lists(ALPHAS, min_size=1, unique=True))
def test_a_ridge_path_is_the_mean_of_refits(sample, alphas):
    """Each point of a ridge path is the validation error of ridge at that alpha.

    Ridge shrinks each singular direction by s² / (s² + alpha), so one decomposition serves every
    alpha, in whatever order they are given.
    """
    x, y, weights = sample.x, sample.y, sample.weights
    path = overfit.ridge_path(x, y, sample.degree, alphas, sample.splits, weights=weights)
    errors = np.array([fold_errors(sample, sample.splits, alpha).mean(axis=1) for alpha in alphas])
    expect_same_errors(path.train_mse, errors[:, 0], sample, "the training errors")
    expect_same_errors(path.validation_mse, errors[:, 1], sample, "the validation errors")


@given(sample=samples(min_degree=1))
def test_an_automatic_alpha_has_the_lowest_leave_one_out_error(sample):
    """alpha="auto" takes the penalty that validates best, from next to none to overwhelming.

    Its grid spans the singular values, so that its ends are the plain fit and the mean. Neither
    of those can then validate much better than the choice.
    """
    model = overfit.fit(sample.x, sample.y, sample.degree, "auto")
    error = fold_errors(sample, sample.singles, model.alpha)[1].mean()
    expect_same_errors(model.curve.validation_mse.min(), error, sample, "the chosen alpha's error")
    ends = [
        fold_errors(each, sample.singles)[1].mean() for each in (sample, replace(sample, degree=0))
    ]
    expect.at_most(
        error, 1.01 * min(ends) + 1e-8, "the error, beside the plain fit's and the mean's"
    )


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_a_learning_curve_ends_at_the_validation_error(sample, alpha):
    """With all of a fold's training rows, a learning curve gives that fold's errors.

    Each point trains on a random subset of the rows. The last subset is all of them, where the
    learning curve meets the validation curve. With one row, the fit has no training error.
    """
    train, test = sample.splits[0]
    curve = overfit.learning_curve(
        sample.x,
        sample.y,
        sample.degree,
        [(train, test)],
        sizes=[1, len(train)],
        alpha=alpha,
        weights=sample.weights,
    )
    training, held_out = fold_errors(sample, [(train, test)], alpha)[:, 0]
    expect_same_errors(curve.train_mse, [0, training], sample, "the training errors")
    expect_same_errors(curve.validation_mse[1], held_out, sample, "the last validation error")


@given(n=st.integers(60, 200), degree=st.integers(0, 3), folds=st.integers(3, 5))
def test_a_learning_curve_draws_its_rows_from_the_whole_table(n, degree, folds):
    """A sorted table gives a learning curve no steeper than a shuffled one does.

    Here y is 0 in the first half of the rows and 1 in the second. A fit to the first rows would
    have no training error. A fit to rows from both halves has some, and rises to the full fit's.
    """
    x, y = np.arange(n) % 7, np.arange(n) // (n / 2)
    curve = overfit.learning_curve(x, y, degree, folds)
    expect.at_least(np.diff(curve.values), 1, "the steps in size")
    expect.close(curve.values[-1], n - np.ceil(n / folds), 0, "the last size")
    below_half = np.flatnonzero(curve.values < 0.4 * curve.values[-1])[-1]
    expect.at_least(curve.train_mse[below_half], 0.01, "the training error on a third of the rows")


@given(sample=samples(), size=st.sampled_from([1e-100, -3.0, 1e100]), shift=st.integers(-9, 9))
def test_a_curve_follows_the_units_of_y(sample, size, shift):
    """Scaling y scales every error by the square, and shifting y changes none.

    So the choice of a degree is the same in metres and in light years.
    """
    before = by_degree(sample, 3 + sample.n // 2, seed=1, alpha=1.0)
    moved = replace(sample, y=size * (sample.y + shift))
    after = by_degree(moved, 3 + sample.n // 2, seed=1, alpha=1.0)
    scaled_back = after.validation_mse / size**2
    expect_same_errors(scaled_back, before.validation_mse, sample, "the validation errors")


@given(sample=samples(weighted=True))
def test_one_factorisation_holds_the_fit_of_every_degree(sample):
    """`fit_degrees` gives each degree the fit that it would get alone.

    Orthogonalising the columns in order of degree never changes an earlier one. So the first
    columns of the highest degree's factor are the factor of each lower degree.
    """
    degrees = range(sample.degree + 1)
    fits = overfit.fit_degrees(sample.x, sample.y, degrees, weights=sample.weights)
    alone = [replace(sample, degree=degree) for degree in fits]
    truth = [predictions(each, sample.new) for each in alone]
    expect_same_values(fits.predict(sample.new), truth, sample, "the predictions of each degree")
    expect_same_values(fits[0].predict(sample.new), truth[0], sample, "those of the lowest's model")
    errors = [error_on(each, each) for each in alone]
    expect_same_errors(fits.train_mse, errors, sample, "the training errors")


@given(sample=scattered_samples(), alpha=ALPHAS, folds=st.integers(2, 4))
def test_a_forecast_is_validated_on_the_past_alone(sample, alpha, folds):
    """With a splitter, each fit sees only the training rows that the splitter names.

    In a time series those are the rows before the held-out ones. Training on all the others would
    let the future help to predict the past.
    """
    from sklearn.model_selection import TimeSeriesSplit

    splitter = TimeSeriesSplit(folds, test_size=4, gap=1)
    held_out = refits_by_degree(sample, [*splitter.split(sample.x)], alpha)[:, 1].mean(axis=1)
    curve = by_degree(sample, splitter, alpha=alpha)
    expect.close(curve.validation_mse, held_out, 1e-6 * held_out, "the validation errors")


@given(sample=scattered_samples(weighted=False), folds=st.integers(2, 10), seed=st.integers(0, 99))
def test_a_seed_fixes_the_folds(sample, folds, seed):
    """One seed gives one curve, and another seed gives another. With n folds, the seed is moot.

    A k-fold error is random, since the folds are. Two models are compared fairly on the same folds.
    Leave-one-out has only one way to split.
    """
    first, again, other = (by_degree(sample, folds, seed=s) for s in (seed, seed, seed + 1))
    expect.close(again.validation_mse, first.validation_mse, 0, "the errors on the same seed")
    expect.that(other.validation_mse[0] != first.validation_mse[0], "a change with the seed")
    singly, loo = by_degree(sample, sample.n, seed=seed), by_degree(sample, "loo")
    expect_same_errors(singly.validation_mse, loo.validation_mse, sample, "the errors of n folds")


@given(sample=scattered_samples(), rows=st.integers(3, 9), leave_one_out=st.booleans())
def test_ridge_validates_with_more_coefficients_than_rows(sample, rows, leave_one_out):
    """A ridge path equals its refits even where least squares has no single answer.

    The rows span only some directions of the coefficients. The penalty sets all the others to zero.
    """
    few, alphas = replace(sample.take(np.arange(rows)), degree=9), [30.0, 1e-3, 1.0]
    splits = few.singles if leave_one_out else few.splits
    cv = "loo" if leave_one_out else splits
    path = overfit.ridge_path(few.x, few.y, few.degree, alphas, cv, weights=few.weights)
    errors = [fold_errors(few, splits, alpha)[1] for alpha in alphas]
    truth = np.average(errors, axis=1, weights=few.weights if leave_one_out else None)
    expect_same_errors(path.validation_mse, truth, few, "the validation errors")


@given(sample=scattered_samples(), alpha=ALPHAS)
def test_a_splitter_may_choose_its_folds_by_x_and_y(sample, alpha):
    """A splitter is shown the table's own x and y, and the curve is that of the folds it makes.

    Stratified folds are read off y, and blocks in space off x. Here each fold takes every third row
    in the order of y − x, so a splitter that saw anything else would make other folds.
    """

    def split(x, y):
        order = np.argsort(y - x[:, 0])
        return [(order[train], order[test]) for train, test in sample.splits]

    held_out = refits_by_degree(sample, split(sample.x, sample.y), alpha)[:, 1].mean(axis=1)
    curve = by_degree(sample, SimpleNamespace(split=split), alpha=alpha)
    expect_same_errors(curve.validation_mse, held_out, sample, "the validation errors")
