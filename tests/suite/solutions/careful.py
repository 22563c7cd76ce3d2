"""Inputs mapped to [-1, 1], then an orthogonal solver. Right in both tiers."""

from math import comb

import numpy as np


def centre_and_scale(x):
    low, high = x.min(axis=0).astype(float), x.max(axis=0).astype(float)
    return (low + high) / 2, (high - low) / 2


def basis(x, degree):
    centre, scale = centre_and_scale(x)
    return lambda new: np.vander((new - centre) / scale, degree + 1, increasing=True)


def fit(x, y, degree):
    terms = basis(x, degree)
    coef = np.linalg.lstsq(terms(x), y)[0]
    return lambda new: terms(new) @ coef


def fit_surface(points, y, degree):
    centre, scale = centre_and_scale(points)

    def terms(new):
        u, v = ((new - centre) / scale).T
        return np.column_stack(
            [u**i * v**j for i in range(degree + 1) for j in range(degree + 1 - i)]
        )

    coef = np.linalg.lstsq(terms(points), y)[0]
    return lambda new: terms(new) @ coef


def fit_ridge(x, y, degree, alpha):
    centre, scale = centre_and_scale(x)
    terms = basis(x, degree)
    # The penalty is on the coefficients of raw x: entry (j, k) is that of x^j in t^k.
    to_raw = np.zeros((degree + 1, degree + 1))
    for k in range(degree + 1):
        for j in range(k + 1):
            to_raw[j, k] = comb(k, j) * (-centre / scale) ** (k - j) / scale**j
    stacked = np.vstack([terms(x), np.sqrt(alpha) * to_raw[1:]])
    coef = np.linalg.lstsq(stacked, np.concatenate([y, np.zeros(degree)]))[0]
    return lambda new: terms(new) @ coef


def mse(y, predicted):
    return np.mean((y.astype(float) - predicted) ** 2)


def folds(n, k, rng):
    return np.array_split(rng.permutation(n), k)


def held_out_predictions(x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        predicted[fold] = fit(np.delete(x, fold), np.delete(y, fold), degree)(x[fold])
    return predicted


def loo_mse(x, y, degree):
    q = np.linalg.qr(basis(x, degree)(x))[0]
    return np.mean(((y - q @ (q.T @ y)) / (1 - np.sum(q**2, axis=1))) ** 2)


def noise_variance(x, y, degree):
    return np.sum((y - fit(x, y, degree)(x)) ** 2) / (len(y) - degree - 1)


def select_degree(x, y, max_degree):
    return int(np.argmin([loo_mse(x, y, degree) for degree in range(max_degree + 1)]))
