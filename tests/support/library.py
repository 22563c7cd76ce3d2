"""The library, written as a learner's file: what the laws judge when no other file is named."""

import numpy as np

import overfit


def fit(x, y, degree):
    return overfit.fit(x, y, degree)


def fit_surface(points, y, degree):
    return overfit.fit(points, y, degree)


def fit_ridge(x, y, degree, alpha):
    return overfit.fit(x, y, degree, alpha)


def mse(y, predicted):
    return np.mean(np.subtract(y, predicted, dtype=float) ** 2)


def folds(n, k, rng):
    from overfit.polynomial.folds import shuffled_folds

    return shuffled_folds(n, k, rng)


def held_out_predictions(x, y, degree, folds):
    predictions = np.empty(len(y))
    for fold in folds:
        model = overfit.fit(np.delete(x, fold), np.delete(y, fold), degree)
        predictions[fold] = model.predict(x[fold])
    return predictions


def loo_mse(x, y, degree):
    return overfit.fit(x, y, degree).loo_mse


def noise_variance(x, y, degree):
    return overfit.fit(x, y, degree).noise_variance


def select_degree(x, y, max_degree):
    return overfit.fit(x, y, "auto", max_degree=max_degree).degree
