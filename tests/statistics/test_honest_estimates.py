"""Honest estimates.

An error estimate is honest when the rows behind it played no part in making the model: not in
fitting it, and not in choosing it.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import evidence, expect, law
from overfit_laws.problems.designs import Setting, cells, cubic, line, sine, sine_setting
from overfit_laws.problems.expectations import LinearFit, exact_mean, matrix_of, solve
from overfit_laws.problems.guessing import best_accuracy, coins

ORDER = 460


@law("mse")
def test_an_untouched_test_set_is_unbiased(subject, rng):
    """The MSE on rows that played no part in the fit averages the model's true error.

    Once the model is fixed, each test row's squared error is an independent draw whose mean is
    the true error at that input. Their average needs no correction.

    Catches: a sum, a half or a root in place of the mean of squares.

    Hint: work out by hand what two errors of 1 and 3 should give.
    """
    test_set = Setting(line(200), sine, sigma=0.5, degree=1)
    predicted = test_set.x  # any model that was fixed beforehand
    miss, n = test_set.truth - predicted, test_set.n
    evidence.mean_is(
        lambda trials: [subject(y, predicted) for y in test_set.observe(rng, trials)],
        np.mean(miss**2) + test_set.sigma**2,
        evidence.Spread.quadratic(test_set.sigma**2 * np.eye(n) / n, 2 * test_set.sigma * miss / n),
        "the mean MSE over fresh test sets",
    )


@law("held_out_predictions")
def test_cross_validation_has_no_optimism(subject, rng):
    """Held-out predictions err as much on the rows in hand as they would on fresh ones.

    Optimism comes from a row's pull on its own prediction, and a held-out row has none. What
    is left is a slight pessimism: each fold's model had fewer rows than the final one will.

    Catches: held-out rows that leak into the fit, and predictions put back in the wrong rows.

    Hint: which rows does each fit see, and where does each of its predictions go?
    """
    setting = Setting(line(18), cubic, sigma=0.5, degree=2)
    folds = [np.arange(first, setting.n, 3) for first in range(3)]
    matrix = matrix_of(lambda y: subject(setting.x, y, 2, folds), setting, rng)
    refits = [solve(replace(setting, x=np.delete(setting.x, f), at=setting.x[f])) for f in folds]
    on_fresh_rows = np.mean([refit.test for refit in refits])
    held_out = LinearFit(setting, matrix, matrix)
    what = "the expected MSE of the held-out predictions"
    expect.close(held_out.training, on_fresh_rows, setting.tolerance, what)


@law("loo_mse")
def test_leave_one_out_error_is_honest_about_one_row_fewer(subject, rng):
    """Leave-one-out MSE averages the test error of fits to n − 1 rows.

    Each row is a test set for the fit to all the others. With the right degree, the row whose
    leverage is h has an expected squared error of σ²/(1 − h). That is above σ², whereas its
    training residual averages σ²(1 − h).

    Catches: returning the training error, and a shortcut with the wrong power of 1 − h.

    Hint: compare your result with n actual refits on five or six rows.
    """
    setting = Setting(rng.permutation(line(8)), cubic, sigma=0.5, degree=3)
    expected = np.mean(setting.sigma**2 / (1 - np.diag(solve(setting).hat)))
    mean = exact_mean(lambda y: subject(setting.x, y, 3), setting)
    expect.close(mean, expected, setting.tolerance, "the mean leave-one-out MSE, if σ = 0.5")


def test_the_best_of_many_validation_scores_is_optimistic(rng):
    """The winner of a comparison scores better in it than it really is.

    Every validation score is the truth plus luck, and picking the best score picks the best
    luck. Twenty models that guess at coin tosses are each right half of the time. On twenty
    validation rows, the best of them averages 71%.
    """
    expected = best_accuracy(models=20, rows=20)
    expect.close(expected, 0.71, 0.005, "the winner's expected validation accuracy")

    def winner(trials):
        right = coins(rng, trials, 20, 20) == coins(rng, trials, 1, 20)
        return right.mean(axis=2).max(axis=1)

    what = "the winner's validation accuracy"
    evidence.mean_is(winner, expected, evidence.Spread.bounded(0, 1), what)


def test_nested_cross_validation_is_not_optimistic(rng):
    """Choosing inside each fold, and scoring outside it, removes the winner's luck.

    Nested cross-validation treats the choice as part of the fit. The same twenty guessers are
    compared on three quarters of the rows and the winner is scored on the last quarter, each
    quarter in turn. That gives 50%, which is the truth.
    """

    def nested(trials):
        right = coins(rng, trials, 20, 4, 5) == coins(rng, trials, 1, 4, 5)
        outer = right.sum(axis=3)  # [trial, model, fold]
        inner = outer.sum(axis=2, keepdims=True) - outer
        winners = inner.argmax(axis=1, keepdims=True)
        return np.take_along_axis(outer, winners, axis=1).sum(axis=(1, 2)) / 20

    evidence.mean_is(nested, 0.5, evidence.Spread.bounded(0, 1), "the nested accuracy")


def split(folds):
    """Who shares a fold with whom. The order of the folds, and within them, is left open."""
    return frozenset(frozenset(fold.tolist()) for fold in folds)


@law("folds")
def test_folds_are_drawn_from_the_generator_given(subject, rng):
    """The same generator state gives the same folds, and another state gives others.

    Two models are compared fairly only on the same folds, and a result can be checked only if
    its folds can be made again. Both need all the randomness to come from the caller.

    Catches: unshuffled folds, a fixed seed, and the global random state.

    Hint: where do your random numbers come from? Only the rng argument should supply them.
    """
    seed = int(rng.integers(2**32))
    first, again = (split(subject(60, 3, np.random.default_rng(seed))) for _ in range(2))
    what = "the folds from two generators in the same state"
    expect.that(first == again, what, expected="the same", observed="different")
    evidence.budget.spend()  # two fair splits of 60 rows coincide less than once in 1e25
    first, other = (split(subject(60, 3, rng)) for _ in range(2))
    what = "the folds from two calls in a row on one generator"
    expect.that(first != other, what, expected="different", observed="the same")


@law("folds")
def test_every_split_into_folds_can_occur(subject, rng):
    """Five rows can be split into three folds in 15 ways, and each of them turns up.

    A shuffle that reaches only some of the splits keeps part of the rows' order, and that order
    often means something: time, batch or class.

    Catches: rotating the rows, shuffling within blocks, and leftover rows that are always last.

    Hint: could any row end up with any other, and could any row be the one left over?
    """
    what = "the number of different splits of 5 rows into 3 folds"
    evidence.all_occur(lambda: split(subject(5, 3, rng)), 15, what)


@law("folds")
def test_folds_are_shuffled_uniformly(subject, rng):
    """Every pair of rows is equally likely to be parted, neighbours or not.

    Tables are often sorted. If neighbours tend to share a fold, each fit must extrapolate into
    a hole, and the estimate is too gloomy. Under a uniform shuffle the order of the table
    makes no difference.

    Catches: a partial shuffle, shuffling blocks of rows, and a handful of possible seeds.

    Hint: shuffle the rows themselves, all of them, before any are given to a fold.
    """
    n, k = 26, 5
    sizes = np.bincount(np.arange(n) % k)
    together = np.sum(sizes * (sizes - 1)) / (n * (n - 1))
    first, second = np.triu_indices(n, 1)

    def parted(trials):
        labels = np.array([fold_of_each_row(subject(n, k, rng), n) for _ in range(trials)])
        return np.sum(labels[:, first] != labels[:, second], axis=0)

    what = f"how often the least typical pair of {n} rows is parted by {k} folds"
    evidence.rate_is(parted, 1 - together, what, events=len(first))


def fold_of_each_row(folds, n):
    homes = {row: number for number, fold in enumerate(folds) for row in fold.tolist()}
    return [homes.get(row, -1) for row in range(n)]


def test_prefixes_of_sorted_data_distort_a_learning_curve():
    """A learning curve built on the first rows of a sorted table measures extrapolation.

    The first half of a table sorted by x covers half of the range. A cubic fitted there errs
    more than a hundred times as much as one fitted to every second row. The curve then plunges
    as rows are added, and promises gains from more data that will never come.
    """
    whole = replace(sine_setting(40, 3), at=cells(20, 1))
    prefix, spread = solve(replace(whole, x=whole.x[:20])), solve(replace(whole, x=whole.x[::2]))
    expect.at_least(prefix.test, 100 * spread.test, "the test MSE after the first 20 rows")
    expect.at_most(spread.test, 1.2 * solve(whole).test, "the test MSE after every second row")
