"""The normal equations on raw powers, as a first course writes them. Right in mathematics."""

import numpy as np


def powers(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def fit(x, y, degree):
    return fit_ridge(x, y, degree, 0.0)


def fit_surface(points, y, degree):
    def terms(points):
        u, v = points.T
        return np.column_stack(
            [u**i * v**j for i in range(degree + 1) for j in range(degree + 1 - i)]
        )

    design = terms(points)
    coef = np.linalg.solve(design.T @ design, design.T @ y)
    return lambda new: terms(new) @ coef


def fit_ridge(x, y, degree, alpha):
    design = powers(x, degree)
    penalty = alpha * np.diag([0.0] + [1.0] * degree)
    coef = np.linalg.solve(design.T @ design + penalty, design.T @ y)
    return lambda new: powers(new, degree) @ coef


def mse(y, predicted):
    return np.mean((y - predicted) ** 2)


def folds(n, k, rng):
    return np.array_split(rng.permutation(n), k)


def held_out_predictions(x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        predicted[fold] = fit(np.delete(x, fold), np.delete(y, fold), degree)(x[fold])
    return predicted


def loo_mse(x, y, degree):
    return mse(y, held_out_predictions(x, y, degree, [[row] for row in range(len(y))]))


def noise_variance(x, y, degree):
    return np.sum((y - fit(x, y, degree)(x)) ** 2) / (len(y) - degree - 1)


def select_degree(x, y, max_degree):
    n = len(y)
    aic = [n * np.log(mse(y, fit(x, y, d)(x)) + 1e-300) + 2 * d for d in range(max_degree + 1)]
    return int(np.argmin(aic))
