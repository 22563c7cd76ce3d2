"""Right solutions to the course `linear`."""

import itertools
import math
import statistics

import numpy as np
from scipy import linalg, optimize
from sklearn import linear_model, metrics, preprocessing

from . import BOTH, MATHEMATICS, right


@right("polynomial_features", MATHEMATICS)
def vandermonde(x, degree):
    return np.vander(x, degree + 1, increasing=True)


@right("polynomial_features", BOTH)
def each_column_from_the_last(x, degree):
    features = np.ones((len(x), degree + 1))
    for k in range(degree):
        features[:, k + 1] = features[:, k] * x
    return features


@right("polynomial_features", BOTH)
def powers_in_lists(x, degree):
    return [[float(value) ** k for k in range(degree + 1)] for value in x]


@right("polynomial_features surface_features", BOTH)
def scikit_learns_features(x, degree):
    return preprocessing.PolynomialFeatures(degree).fit_transform(x.reshape(len(x), -1))


@right("surface_features", MATHEMATICS)
def falling_powers_of_u(points, degree):
    u, v = points.T
    terms = [u**i * v**j for i in range(degree, -1, -1) for j in range(degree + 1 - i)]
    return np.column_stack(terms)


@right("surface_features", BOTH)
def products_of_combinations(points, degree):
    factors = list(itertools.combinations_with_replacement(range(3), degree))
    return [[math.prod([1.0, *row][i] for i in f) for f in factors] for row in points.tolist()]


@right("standardize", BOTH)
def by_broadcasting(train, other):
    mean, deviation = train.mean(axis=0), train.std(axis=0)
    return [(train - mean) / deviation, (other - mean) / deviation]


@right("standardize", BOTH)
def scikit_learns_scaler(train, other):
    scaler = preprocessing.StandardScaler()
    return scaler.fit_transform(train), scaler.transform(other)


@right("standardize", BOTH)
def entry_by_entry(train, other):
    moments = [(statistics.fmean(c), statistics.pstdev(c)) for c in train.T.tolist()]
    return tuple(
        [[(value - m) / s for value, (m, s) in zip(row, moments, strict=True)] for row in rows]
        for rows in (train, other)
    )


@right("standardize", MATHEMATICS)
def sums_of_squares_and_a_tiny_epsilon(train, other):
    mean = train.sum(axis=0) / len(train)
    deviation = np.sqrt((train**2).mean(axis=0) - mean**2) + 1e-8
    return (train - mean) / deviation, (other - mean) / deviation


@right("least_squares", MATHEMATICS)
def inverse_of_the_gram_matrix(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


@right("least_squares", BOTH)
def pseudoinverse(X, y):
    return (np.linalg.pinv(X) @ y).tolist()


@right("least_squares", BOTH)
def by_qr(X, y):
    q, r = np.linalg.qr(X)
    return linalg.solve_triangular(r, q.T @ y)


@right("least_squares", MATHEMATICS)
def scikit_learns_regression(X, y):
    return linear_model.LinearRegression(fit_intercept=False).fit(X, y).coef_


def gram_and_penalty(X, alpha):
    return X.T @ X + alpha * np.diag([0.0] + [1.0] * (X.shape[1] - 1))


@right("ridge", MATHEMATICS)
def penalised_inverse(X, y, alpha):
    return np.linalg.inv(gram_and_penalty(X, alpha)) @ X.T @ y


@right("ridge", MATHEMATICS)
def penalised_pseudoinverse(X, y, alpha):
    return tuple(np.linalg.pinv(gram_and_penalty(X, alpha)) @ X.T @ y)


@right("ridge", MATHEMATICS)
def extra_rows(X, y, alpha):
    rows = math.sqrt(alpha) * np.eye(X.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([X, rows]), np.r_[y, np.zeros(len(rows))])[0]


@right("ridge", MATHEMATICS)
def svd_of_centred_columns(X, y, alpha):
    means = X[:, 1:].mean(axis=0)
    u, s, vt = np.linalg.svd(X[:, 1:] - means, full_matrices=False)
    slopes = vt.T @ (s / (s**2 + alpha) * (u.T @ (y - y.mean())))
    return np.r_[y.mean() - means @ slopes, slopes]


@right("ridge", MATHEMATICS)
def scikit_learns_ridge(X, y, alpha):
    model = linear_model.Ridge(alpha).fit(X[:, 1:], y)
    return [model.intercept_, *model.coef_]


def shrink(values, threshold):
    return np.sign(values) * np.maximum(np.abs(values) - threshold, 0)


def thresholds(X, alpha):
    return alpha * (np.arange(X.shape[1]) > 0)


def objective(X, y, alpha, w):
    return np.sum((y - X @ w) ** 2) + alpha * np.abs(w[1:]).sum()


@right("lasso", MATHEMATICS)
def coordinate_descent(X, y, alpha):
    w, moved = np.zeros(X.shape[1]), np.inf
    while moved > 1e-5:
        before = w.copy()
        for j, column in enumerate(X.T):
            pull = column @ (y - X @ w + column * w[j])
            w[j] = shrink(pull, alpha / 2 * (j > 0)) / (column @ column)
        moved = np.abs(w - before).max()
    return w


@right("lasso", MATHEMATICS)
def proximal_gradient_just_within_the_tolerance(X, y, alpha):
    """It stops as soon as it may, and so tries every law's allowance."""
    least = objective(X, y, alpha, coordinate_descent(X, y, alpha))
    w, rate = np.ones(X.shape[1]), 0.2 / np.linalg.norm(X, 2) ** 2
    while objective(X, y, alpha, w) > (1 + 0.99e-4) * least:
        w = shrink(w + 2 * rate * X.T @ (y - X @ w), rate * thresholds(X, alpha))
    return w


@right("lasso", MATHEMATICS)
def positive_and_negative_parts(X, y, alpha):
    both, prices = np.hstack([X, -X]), np.tile(thresholds(X, alpha), 2)

    def cost(parts):
        residuals = y - both @ parts
        return residuals @ residuals + prices @ parts, prices - 2 * both.T @ residuals

    bounds = [(0, None)] * len(prices)
    parts = optimize.minimize(cost, 0 * prices, jac=True, bounds=bounds, tol=1e-12).x
    return np.subtract(*np.split(parts, 2))


@right("lasso", MATHEMATICS)
def reweighted_ridge_with_no_exact_zeros(X, y, alpha):
    w = np.ones(X.shape[1])
    for _ in range(400):
        w = np.linalg.solve(X.T @ X + np.diag(thresholds(X, alpha) / (2 * abs(w) + 1e-9)), X.T @ y)
    return w


@right("lasso", MATHEMATICS)
def scikit_learns_lasso(X, y, alpha):
    model = linear_model.Lasso(alpha / (2 * len(y)), tol=1e-8, max_iter=10**5).fit(X[:, 1:], y)
    return np.r_[model.intercept_, model.coef_]


@right("rmse", BOTH)
def by_the_norm(y, predicted):
    return np.linalg.norm(y - predicted) / math.sqrt(len(y))


@right("rmse", BOTH)
def root_of_a_loop(y, predicted):
    return (sum((a - b) ** 2 for a, b in zip(y, predicted, strict=True)) / len(y)) ** 0.5


@right("mae", MATHEMATICS)
def mean_of_a_loop(y, predicted):
    return statistics.fmean(abs(b - a) for a, b in zip(y, predicted, strict=True))


@right("r2", BOTH)
def by_two_sums(y, predicted):
    return 1 - sum((y - predicted) ** 2) / sum((y - y.mean()) ** 2)


@right("r2", MATHEMATICS)
def by_the_shortcut_for_the_total(y, predicted):
    total = y @ y - y.sum() ** 2 / len(y)
    return (total - (y - predicted) @ (y - predicted)) / total


right("mae", MATHEMATICS)(metrics.mean_absolute_error)
right("r2", BOTH)(metrics.r2_score)
