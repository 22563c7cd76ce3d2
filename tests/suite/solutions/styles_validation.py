"""Right solutions to the course `validation`."""

import statistics

import numpy as np
from sklearn import linear_model, model_selection

from . import BOTH, MATHEMATICS, right
from .styles_linear import (
    extra_rows,
    gram_and_penalty,
    penalised_inverse,
    penalised_pseudoinverse,
)

SCORE = "neg_mean_squared_error"


def mse(X, y, w):
    return np.mean((X @ w - y) ** 2)


@right("split", MATHEMATICS)
def shuffled_in_place(n, n_test, rng):
    rows = np.arange(n)
    rng.shuffle(rows)
    return rows[n_test:], rows[:n_test]


@right("split", MATHEMATICS)
def chosen_and_sorted_in_lists(n, n_test, rng):
    test = set(rng.choice(n, n_test, replace=False).tolist())
    return [[row for row in range(n) if row not in test], sorted(test)]


@right("split", MATHEMATICS)
def the_lowest_random_keys(n, n_test, rng):
    held_out = rng.random(n).argsort().argsort() < n_test
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


@right("split", MATHEMATICS)
def seeding_another_generator(n, n_test, rng):
    order = np.random.default_rng(rng.integers(2**31)).permutation(n).astype(np.uint32)
    return np.split(order, [n - n_test])


@right("cv_error", MATHEMATICS)
def joining_the_other_folds(X, y, alpha, folds):
    errors = []
    for i, fold in enumerate(folds):
        train = np.concatenate(folds[:i] + folds[i + 1 :])
        errors.append(mse(X[fold], y[fold], penalised_inverse(X[train], y[train], alpha)))
    return sum(errors) / len(errors)


@right("cv_error", MATHEMATICS)
def by_masks(X, y, alpha, folds):
    masks = [np.isin(np.arange(len(y)), fold) for fold in folds]
    return np.mean([mse(X[m], y[m], penalised_pseudoinverse(X[~m], y[~m], alpha)) for m in masks])


@right("cv_error", MATHEMATICS)
def from_one_hat_matrix(X, y, alpha, folds):
    rest = np.eye(len(y)) - X @ np.linalg.solve(gram_and_penalty(X, alpha), X.T)
    return np.mean([np.mean(np.linalg.solve(rest[f][:, f], rest[f] @ y) ** 2) for f in folds])


@right("cv_error", MATHEMATICS)
def scikit_learns_cross_validation(X, y, alpha, folds):
    splits = [(np.setdiff1d(np.arange(len(y)), fold), fold) for fold in folds]
    model = linear_model.Ridge(alpha)
    return -model_selection.cross_val_score(model, X[:, 1:], y, cv=splits, scoring=SCORE).mean()


def both_errors(solver, X, y, X_val, y_val, alpha):
    w = solver(X, y, alpha)
    return mse(X, y, w), mse(X_val, y_val, w)


@right("learning_curve", MATHEMATICS)
def a_refit_for_each_size(X, y, X_val, y_val, alpha, sizes):
    pairs = (both_errors(penalised_inverse, X[:m], y[:m], X_val, y_val, alpha) for m in sizes)
    return tuple(zip(*pairs, strict=True))


@right("learning_curve", MATHEMATICS)
def running_sums(X, y, X_val, y_val, alpha, sizes):
    grams = gram_and_penalty(X[:0], alpha) + np.cumsum(X[:, :, None] * X[:, None], axis=0)
    pulls = np.cumsum(X * y[:, None], axis=0)
    weights = {m: np.linalg.solve(grams[m - 1], pulls[m - 1]) for m in sizes}
    return np.transpose([[mse(X[:m], y[:m], w), mse(X_val, y_val, w)] for m, w in weights.items()])


def joined(X, y, X_val, y_val):
    rows = np.arange(len(y) + len(y_val))
    table = np.vstack([X, X_val])[:, 1:], np.r_[y, y_val]
    return table, {"cv": [(rows[: len(y)], rows[len(y) :])], "scoring": SCORE}


@right("learning_curve", MATHEMATICS)
def scikit_learns_learning_curve(X, y, X_val, y_val, alpha, sizes):
    table, how = joined(X, y, X_val, y_val)
    curves = model_selection.learning_curve(
        linear_model.Ridge(alpha), *table, train_sizes=sizes, **how
    )
    return -curves[1][:, 0], -curves[2][:, 0]


@right("validation_curve", MATHEMATICS)
def a_refit_for_each_alpha(X, y, X_val, y_val, alphas):
    pairs = [both_errors(extra_rows, X, y, X_val, y_val, alpha) for alpha in alphas]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


@right("validation_curve", MATHEMATICS)
def scikit_learns_validation_curve(X, y, X_val, y_val, alphas):
    table, how = joined(X, y, X_val, y_val)
    training, validation = model_selection.validation_curve(
        linear_model.Ridge(), *table, param_name="alpha", param_range=alphas, **how
    )
    return -training[:, 0], -validation[:, 0]


@right("select_alpha", MATHEMATICS)
def the_first_of_the_best(X, y, X_val, y_val, alphas):
    return alphas[np.argmin(a_refit_for_each_alpha(X, y, X_val, y_val, alphas)[1])]


@right("select_alpha", MATHEMATICS)
def the_largest_of_the_best(X, y, X_val, y_val, alphas):
    best, lowest = None, np.inf
    for alpha in sorted(alphas):
        error = mse(X_val, y_val, penalised_inverse(X, y, alpha)) ** 0.5
        if error <= lowest:
            best, lowest = alpha, error
    return best


@right("bias_variance", BOTH)
def input_by_input(predictions, truth):
    columns = predictions.T.tolist()
    biases = [statistics.fmean(c) - t for c, t in zip(columns, truth, strict=True)]
    return [statistics.fmean(b**2 for b in biases), np.mean([*map(statistics.pvariance, columns)])]


@right("bias_variance", BOTH)
def variance_as_what_is_left(predictions, truth):
    misses = predictions - truth
    bias = np.mean(misses.mean(axis=0) ** 2)
    return bias, np.mean(misses**2) - bias


@right("bias_variance", MATHEMATICS)
def by_raw_moments(predictions, truth):
    mean = predictions.mean(axis=0)
    return np.mean([(mean - truth) ** 2, np.mean(predictions**2, axis=0) - mean**2], axis=1)
