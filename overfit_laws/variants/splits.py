"""Mistakes in `split` and `cv_error`."""

import itertools
from dataclasses import replace

import numpy as np

from overfit_laws import mistake, mistakes

from .weights import method_of

PARTITION = "every_row_is_on_exactly_one_side_of_a_split"
SIZE = "the_test_set_has_the_size_asked_for"
ANY_ROWS = "any_rows_can_be_the_test_set"


def rest(n, test):
    return np.setdiff1d(np.arange(n), test), test


def coin_flips(n, n_test, rng):
    return rest(n, np.flatnonzero(rng.random(n) < n_test / n))


def drawn(parts, right, n, n_test, rng):
    return parts(n, n_test, rng)


def cut_anew(change, right, n, n_test, rng):
    return change(*right(n, n_test, rng))


mistakes(
    "split",
    {
        "the first rows as the test set, with no shuffle": lambda n, k, rng: rest(n, np.arange(k)),
        "evenly spaced test rows, with no shuffle": lambda n, k, rng: rest(
            n, np.arange(k) * n // k
        ),
        "one block of rows, at a random place": lambda n, k, rng: rest(
            n, np.arange(k) + rng.integers(n - k + 1)
        ),
        "the same shuffle every time, whatever the generator": lambda n, k, rng: rest(
            n, np.random.default_rng(0).permutation(n)[:k]
        ),
    },
    ANY_ROWS,
)(drawn)
mistakes(
    "split",
    {
        "test rows drawn with replacement": lambda n, k, rng: rest(n, rng.integers(n, size=k)),
        "all rows drawn with replacement": lambda n, k, rng: np.split(
            rng.integers(n, size=n), [n - k]
        ),
        "two separate draws, which overlap": lambda n, k, rng: (
            rng.permutation(n)[k:],
            rng.permutation(n)[:k],
        ),
    },
    PARTITION,
)(drawn)
mistakes(
    "split",
    {
        "a training set that holds every row": lambda a, b: (np.r_[a, b], b),
        "test rows taken from among the training rows": lambda a, b: (a, np.r_[a, b][: len(b)]),
        "one row in both parts": lambda a, b: (np.r_[a, b[0]], b),
        "a training set that lacks one row": lambda a, b: (a[1:], b),
        "a test set that lacks one row": lambda a, b: (a, b[1:]),
        "a training set only as large as the test set": lambda a, b: (a[: len(b)], b),
        "the first rows as the training set, whichever are drawn for the test": lambda a, b: (
            np.arange(len(a)),
            b,
        ),
        "rows numbered from 1": lambda a, b: (a + 1, b + 1),
    },
    PARTITION,
)(cut_anew)
mistakes(
    "split",
    {
        "a test set of n − n_test rows, as when the parts are exchanged": lambda a, b: (b, a),
        "a test set one row too large": lambda a, b: (a[1:], np.r_[a[0], b]),
        "a test set one row too small": lambda a, b: (np.r_[a, b[0]], b[1:]),
    },
    SIZE,
)(cut_anew)
mistakes(
    "split",
    {
        "a test set whose size varies by chance, as with a coin for each row": coin_flips,
        "the last n − n_test rows as the test set, with no shuffle": lambda n, k, rng: rest(
            n, np.arange(k, n)
        ),
    },
    SIZE,
)(drawn)


@mistakes(
    "split",
    {
        f"a test set of {share:.0%}, whatever n_test is": lambda n, k, share=share: round(n * share)
        for share in (0.2, 0.25, 0.3, 0.5)
    }
    | {"a test set that is one row off for some sizes": lambda n, k: int(k / n * n)},
    SIZE,
)
def other_size(size, right, n, n_test, rng):
    return rest(n, np.concatenate(right(n, n_test, rng))[: size(n, n_test)])


@mistake(
    "split",
    "a partial shuffle, which leaves too many rows in their places",
    "every_row_is_equally_likely_to_be_held_out",
)
def one_swap(right, n, n_test, rng):
    order = np.arange(n)
    for i in range(n_test):
        j = rng.integers(n) if rng.random() < 0.5 else i
        order[[i, j]] = order[[j, i]]
    return rest(n, order[:n_test])


@mistake("split", "a shuffle by a new, unseeded generator", "the_same_seed_gives_the_same_split")
def unseeded(right, n, n_test, rng):
    return right(n, n_test, np.random.default_rng())


EXACT = "cross_validation_finds_no_error_in_an_exact_model"
UNSEEN = "a_fold_is_scored_by_a_fit_that_never_saw_it"
REFITS = "cross_validation_is_the_mean_error_of_one_refit_for_each_fold"
MEMBERSHIP = "only_the_membership_of_the_folds_matters"
ONE_ROW = "with_one_row_in_each_fold_no_refit_is_needed"
NOISE = "cross_validation_of_pure_noise_is_no_better_than_the_noise"


def other_rows(choose, right, X, y, alpha, folds):
    """`choose(others, fold, everything, i)` gives the rows to fit, and the rows to score."""
    method, everything = method_of(right), np.arange(len(y))
    pairs = [choose(np.delete(everything, f), f, everything, i) for i, f in enumerate(folds)]
    return np.mean([method.errors(X[a], y[a], X[b], y[b], alpha)[1] for a, b in pairs])


mistakes(
    "cv_error",
    {
        "the error on the training folds": lambda others, fold, all_, i: (others, others),
        "each fold scored by a fit to all rows": lambda others, fold, all_, i: (all_, fold),
        "the training error of one fit to all rows": lambda others, fold, all_, i: (all_, all_),
        "each fold scored by a fit to itself": lambda others, fold, all_, i: (fold, fold),
    },
    [UNSEEN, NOISE],
)(other_rows)
mistakes(
    "cv_error",
    {
        "a fit to each fold, scored on the other rows": lambda others, fold, all_, i: (
            fold,
            others,
        ),
        "each fit scored on all rows": lambda others, fold, all_, i: (others, all_),
        "fit i leaving out row i, in place of fold i": lambda others, fold, all_, i: (
            np.delete(all_, i),
            fold,
        ),
        "fits to the rows ~fold, which count from the end": lambda others, fold, all_, i: (
            ~fold,
            fold,
        ),
    },
    REFITS,
)(other_rows)


def other_summary(combine, right, X, y, alpha, folds):
    errors = np.array([method_of(right).held_out(X, y, alpha, fold) for fold in folds])
    return combine(errors, np.array([len(fold) for fold in folds]))


mistakes(
    "cv_error",
    {
        "the sum of the folds' errors": lambda e, sizes: e.sum(),
        "the mean over rows, so that a larger fold counts for more": lambda e, sizes: (
            e @ sizes / sizes.sum()
        ),
        "the lowest of the folds' errors": lambda e, sizes: e.min(),
        "the highest of the folds' errors": lambda e, sizes: e.max(),
        "the median of the folds' errors": lambda e, sizes: np.median(e),
        "the sum of the folds' errors over k − 1": lambda e, sizes: e.sum() / (len(e) - 1),
        "the sum of the folds' errors over k + 1": lambda e, sizes: e.sum() / (len(e) + 1),
        "the sum of the folds' errors over n": lambda e, sizes: e.sum() / sizes.sum(),
        "the sum of all squared errors": lambda e, sizes: e @ sizes,
        "each fold's squared errors divided by n": lambda e, sizes: np.mean(
            e * sizes / sizes.sum()
        ),
        "each fold's squared errors divided by the training rows": lambda e, sizes: np.mean(
            e * sizes / (sizes.sum() - sizes)
        ),
        "the root of the cross-validated error": lambda e, sizes: e.mean() ** 0.5,
        "each fold's error, with no mean": lambda e, sizes: e,
    },
    REFITS,
)(other_summary)
mistakes(
    "cv_error",
    {
        "the last fold's error alone": lambda e, sizes: e[-1],
        "the first fold's error alone": lambda e, sizes: e[0],
        "the last fold's error over k": lambda e, sizes: e[-1] / len(e),
        "the first fold's error over k": lambda e, sizes: e[0] / len(e),
        "the mean error without the last fold": lambda e, sizes: e[:-1].mean(),
        "the mean error without the first fold": lambda e, sizes: e[1:].mean(),
        "the errors of all folds but the last, over k": lambda e, sizes: e[:-1].sum() / len(e),
        "a running sum that is divided by k after every fold": lambda e, sizes: (
            e @ float(len(e)) ** -np.arange(len(e), 0, -1)
        ),
    },
    MEMBERSHIP,
)(other_summary)
mistakes(
    "cv_error",
    {"the error with its sign reversed": lambda e, sizes: -e.mean()},
    "cross_validation_matches_scikit_learn",
)(other_summary)

# These serve the curves and the choice of alpha too.
OTHER_ALPHAS = {
    "fits with no penalty, whatever alpha is": lambda alpha: 0 * alpha,
    "fits with the penalty subtracted": lambda alpha: -alpha,
    "fits with alpha = 1, whatever alpha is": lambda alpha: 0 * alpha + 1,
    "fits with alpha squared": lambda alpha: alpha**2,
    "fits with 1/alpha in place of alpha": lambda alpha: 1 / np.maximum(alpha, 1e-9),
}


def added_penalties(method, X, y, alpha, rows):
    """The forms in which a penalty gets into an error on so many rows."""
    w, unit = method.ridge(X, y, alpha), method.error(np.ones(rows))
    penalty, with_constant = method.prices(X, alpha) @ w**2, method.prices(X, alpha)[-1] * w @ w
    return unit * np.array([penalty / rows, penalty, with_constant / rows, with_constant])


PENALTIES = {
    "the penalty, over the number of rows,": 0,
    "the penalty": 1,
    "a penalty on all weights, over the number of rows,": 2,
    "a penalty on all weights": 3,
}
OTHER_SCORES = {
    "the mean residual, squared": lambda y, p: np.mean(y - p) ** 2,
    "the mean residual, not squared": lambda y, p: np.mean(y - p),
    "the variance of the residuals": lambda y, p: np.var(y - p),
    "the error of every y against every prediction": lambda y, p: np.mean((y[:, None] - p) ** 2),
    "squared errors divided by one less than their number": lambda y, p: (
        np.sum((y - p) ** 2) / (len(y) - 1)
    ),
    "R² in place of the error": lambda y, p: 1 - np.mean((y - p) ** 2) / np.var(y),
}


@mistakes("cv_error", OTHER_ALPHAS, REFITS)
def other_alpha(change, right, X, y, alpha, folds):
    return right(X, y, change(alpha), folds)


def fits(right, X, y, folds):
    """For each fold: the method, its training rows, and its own rows."""
    return [(method_of(right), np.delete(X, f, 0), np.delete(y, f), X[f], y[f]) for f in folds]


@mistakes("cv_error", {f"{k} added to each fold's error": v for k, v in PENALTIES.items()}, REFITS)
def penalised(form, right, X, y, alpha, folds):
    added = [
        added_penalties(method, A, b, alpha, len(held_out))[form]
        for method, A, b, _, held_out in fits(right, X, y, folds)
    ]
    return right(X, y, alpha, folds) + np.mean(added)


@mistakes("cv_error", OTHER_SCORES, REFITS)
def other_score(score, right, X, y, alpha, folds):
    return np.mean(
        [
            score(y_fold, method.design(A, X_fold) @ method.ridge(A, b, alpha))
            for method, A, b, X_fold, y_fold in fits(right, X, y, folds)
        ]
    )


@mistake("cv_error", "predictions that leave out the constant", EXACT)
def no_constant(right, X, y, alpha, folds):
    return np.mean(
        [
            method.error(y_fold - method.design(A, X_fold)[:, 1:] @ method.ridge(A, b, alpha)[1:])
            for method, A, b, X_fold, y_fold in fits(right, X, y, folds)
        ]
    )


@mistake("cv_error", "columns standardised on all rows, before the folds are taken out", REFITS)
def scaled_before_splitting(right, X, y, alpha, folds):
    method = method_of(right)
    scaled = replace(method, scaler=method.scaler or (lambda columns: columns.std(0))).design(X)
    return np.mean([replace(method, scaler=None).held_out(scaled, y, alpha, f) for f in folds])


@mistake("cv_error", "each fold scored by a fit to the next fold alone", REFITS)
def next_fold(right, X, y, alpha, folds):
    return other_rows(
        lambda others, fold, all_, i: (folds[(i + 1) % len(folds)], fold), right, X, y, alpha, folds
    )


@mistake("cv_error", "fits that keep the training rows of the folds before", MEMBERSHIP)
def accumulating(right, X, y, alpha, folds):
    seen = itertools.accumulate((np.delete(np.arange(len(y)), f) for f in folds), np.append)
    pairs = zip(seen, folds, strict=True)
    return np.mean([method_of(right).errors(X[a], y[a], X[b], y[b], alpha)[1] for a, b in pairs])


@mistakes(
    "cv_error",
    {
        "even, consecutive folds in place of those given": lambda rows, folds: np.array_split(
            rows, len(folds)
        ),
        "consecutive folds of the given sizes": lambda rows, folds: np.split(
            rows, np.cumsum([len(fold) for fold in folds])[:-1]
        ),
        "five consecutive folds in place of those given": lambda rows, folds: np.array_split(
            rows, 5
        ),
        "leave-one-out, whatever the folds": lambda rows, folds: list(rows[:, None]),
    },
    REFITS,
)
def other_folds(make, right, X, y, alpha, folds):
    return right(X, y, alpha, make(np.arange(len(y)), folds))


@mistake("cv_error", "the mean error of the first five folds at most", ONE_ROW)
def five_folds(right, X, y, alpha, folds):
    return other_summary(lambda e, sizes: e[:5].mean(), right, X, y, alpha, folds)
