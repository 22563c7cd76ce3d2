"""Mistakes in `least_squares`, `ridge` and `lasso`."""

import numpy as np
from numpy.linalg import inv, lstsq, solve

from overfit_laws import mistake, mistakes
from overfit_laws.problems.matrices import with_ones
from overfit_laws.problems.penalised import Method

PLANTED = "planted_weights_are_recovered"
ORTHOGONAL = "residuals_are_orthogonal_to_every_column"
NO_PENALTY = "ridge_without_a_penalty_is_least_squares"
SHIFT = "shifting_y_moves_only_the_constant"
SHORTER = "a_larger_penalty_gives_shorter_weights"
BALANCE = "each_ridge_weight_balances_its_pull_against_its_price"
HUGE = "a_huge_ridge_penalty_leaves_only_the_constant"
TWINS = "ridge_shares_a_weight_equally_between_twin_columns"
FREE = "the_lasso_leaves_the_constant_free"
SOFT = "on_one_column_the_lasso_is_a_soft_threshold"
LARGE = "a_large_lasso_penalty_leaves_only_the_constant"
PULL = "no_column_pulls_harder_than_the_lasso_penalty"
LEAST = "no_weights_have_a_lower_lasso_objective"


def method_of(right):
    """How `right` fits and scores, under the conventions that it has been given."""
    return Method.under(getattr(right, "keywords", {}))


def other_result(change, right, X, y, *alpha):
    return change(right(X, y, *alpha), X, y)


def other_rows(change, right, X, y, *alpha):
    return right(*change(X, y), *alpha)


def other_alpha(change, right, X, y, alpha):
    return right(X, y, change(np.float64(alpha), len(y)))


for name, law in {"least_squares": PLANTED, "ridge": NO_PENALTY, "lasso": LEAST}.items():
    mistakes(
        name,
        {
            "the right weights, as a column": lambda w, X, y: w[:, None],
            "the weights without the first": lambda w, X, y: w[1:],
            "the weights with 0 in place of the first": lambda w, X, y: np.r_[0, w[1:]],
            "the weights with the first moved to the end": lambda w, X, y: np.roll(w, -1),
            "the weights in reverse": lambda w, X, y: w[::-1],
            "the weights with their signs reversed": lambda w, X, y: -w,
            "the fitted values, in place of the weights": lambda w, X, y: X @ w,
            "the weights divided by n": lambda w, X, y: w / len(y),
            "the weights multiplied by n": lambda w, X, y: w * len(y),
            "twice the weights": lambda w, X, y: 2 * w,
            "half the weights": lambda w, X, y: w / 2,
            "the weights cut to whole numbers": lambda w, X, y: np.trunc(w),
        },
        law,
    )(other_result)

for name, law in {"least_squares": ORTHOGONAL, "ridge": NO_PENALTY}.items():
    mistakes(
        name,
        {
            "the fit to all rows but the last": lambda X, y: (X[:-1], y[:-1]),
            "the fit to all rows but the first": lambda X, y: (X[1:], y[1:]),
            "the fit to y less its mean": lambda X, y: (X, y - y.mean()),
            "the fit without the first column": lambda X, y: (X[:, 1:], y),
            "the right slopes, with the mean of y as the constant": lambda X, y: (
                with_ones(X[:, 1:] - X[:, 1:].mean(0)),
                y,
            ),
        },
        law,
    )(other_rows)
    mistakes(
        name,
        {"the weights rounded to four decimals": lambda w, X, y: w.round(4)},
        "weights_match_scikit_learn",
    )(other_result)


def formula(compute, right, X, y):
    return compute(X, y)


mistakes(
    "least_squares",
    {
        "the fit with another column of ones in front": lambda X, y: lstsq(with_ones(X), y)[0],
        "the fit with another column of ones at the end": lambda X, y: np.roll(
            lstsq(with_ones(X), y)[0], -1
        ),
        "XᵀX times Xᵀy, with no inverse": lambda X, y: X.T @ X @ X.T @ y,
        "Xᵀy alone": lambda X, y: X.T @ y,
        "the reciprocal of each entry of XᵀX in place of its inverse": lambda X, y: (
            1 / (X.T @ X) @ X.T @ y
        ),
        "the inverse of XᵀX times Xᵀy entry by entry": lambda X, y: inv(X.T @ X) * (X.T @ y),
        "each column fitted to y by itself": lambda X, y: X.T @ y / np.sum(X**2, axis=0),
        "the weights of the standardised columns": lambda X, y: lstsq(
            with_ones((X[:, 1:] - X[:, 1:].mean(0)) / X[:, 1:].std(0)), y
        )[0],
    }
    | {
        f"least squares with {size:g} added to the diagonal of XᵀX": lambda X, y, size=size: solve(
            X.T @ X + size * np.eye(X.shape[1]), X.T @ y
        )
        for size in (1, 0.1, 0.01, 0.001)
    },
    PLANTED,
)(formula)
mistakes(
    "least_squares",
    {
        "the exact fit to the first p rows": lambda X, y: lstsq(X[: len(X.T)], y[: len(X.T)])[0],
        "the fit to y in sorted order": lambda X, y: lstsq(X, np.sort(y))[0],
    },
    ORTHOGONAL,
)(formula)
mistakes(
    "least_squares",
    {"the fit with ones in place of the first column": lambda X, y: (with_ones(X[:, 1:]), y)},
    "mixing_the_columns_leaves_the_fitted_values_alone",
)(other_rows)
mistakes(
    "least_squares",
    {"the fit to Xᵀ when X is square": lambda X, y: (X if len(X) > len(X.T) else X.T, y)},
    "as_many_columns_as_rows_leave_no_residual",
)(other_rows)
mistakes(
    "least_squares",
    {"the normal equations, in floating point": lambda X, y: solve(X.T @ X, X.T @ y)},
    "nearly_parallel_columns_do_not_spoil_the_weights",
    "numerics",
)(formula)

RESCALED = {
    "alpha squared": lambda alpha, n: alpha**2,
    "the root of alpha": lambda alpha, n: alpha**0.5,
    "alpha divided by 2n": lambda alpha, n: alpha / (2 * n),
    "alpha multiplied by n/2": lambda alpha, n: alpha * n / 2,
    "alpha = 1, whatever alpha is": lambda alpha, n: 1.0,
}
for name, law in {"ridge": BALANCE, "lasso": SOFT}.items():
    changes = {"least squares, with alpha ignored": lambda alpha, n: 0.0}
    changes |= {f"{name} with {words}": change for words, change in RESCALED.items()}
    changes[f"{name} with 1/alpha in place of alpha"] = lambda alpha, n: alpha and 1 / alpha
    mistakes(name, changes, law)(other_alpha)

mistakes("ridge", {"ridge with the penalty subtracted": lambda alpha, n: -alpha}, SHORTER)(
    other_alpha
)
mistakes("ridge", {"ridge with 1 in place of alpha = 0": lambda alpha, n: alpha or 1}, NO_PENALTY)(
    other_alpha
)


def other_penalty(matrix, right, X, y, alpha):
    """`matrix(identity, price)` is what is added to XᵀX."""
    method = method_of(right)
    design, price = method.design(X), method.prices(X, alpha)[-1]
    return solve(design.T @ design + matrix(np.eye(X.shape[1]), price), design.T @ y)


def without(matrix, *places):
    matrix = matrix.copy()
    matrix[places, places] = 0
    return matrix


mistakes(
    "ridge",
    {
        "ridge with alpha added to every entry of XᵀX": lambda eye, a: a,
        "ridge with alpha added to every entry of XᵀX but the first": lambda eye, a: without(
            a + 0 * eye, 0
        ),
        "ridge with the last weight exempt, and the constant penalised": lambda eye, a: (
            a * without(eye, -1)
        ),
        "ridge with the second weight exempt, and the constant penalised": lambda eye, a: (
            a * without(eye, 1)
        ),
        "ridge with only the constant penalised": lambda eye, a: a * (eye - without(eye, 0)),
        "ridge with a penalty of 1 on the constant": lambda eye, a: eye + (a - 1) * without(eye, 0),
        "ridge with the penalty subtracted, from the constant too": lambda eye, a: -a * eye,
        "ridge with alpha squared, and the constant penalised": lambda eye, a: a**2 * eye,
    },
    SHIFT,
)(other_penalty)
mistakes(
    "ridge",
    {
        "ridge with the first two weights exempt": lambda eye, a: a * without(eye, 0, 1),
        "ridge with the first and the last weights exempt": lambda eye, a: a * without(eye, 0, -1),
        "ridge with a penalty on the square of the slopes' sum": lambda eye, a: (
            a * np.outer(1 - eye[0], 1 - eye[0])
        ),
    },
    HUGE,
)(other_penalty)


def exempt(X):
    return without(np.eye(X.shape[1]), 0)


def slopes_alone(X, y, alpha):
    return solve(X[:, 1:].T @ X[:, 1:] + alpha * np.eye(X.shape[1] - 1), X[:, 1:].T @ y)


def converted_back(X, y, alpha):
    w = Method(scaler=lambda columns: columns.std(0)).ridge(X, y, alpha)[1:] / X[:, 1:].std(0)
    return np.r_[y.mean() - X[:, 1:].mean(0) @ w, w]


def ridge_formula(compute, right, X, y, alpha):
    return compute(X, y, alpha)


mistakes(
    "ridge",
    {
        "the least-squares weights divided by 1 + alpha": lambda X, y, a: lstsq(X, y)[0] / (1 + a),
        "the least-squares slopes divided by 1 + alpha": lambda X, y, a: (
            lstsq(X, y)[0] / (1 + a * np.diag(exempt(X)))
        ),
        "ridge with the penalty added after XᵀX is inverted": lambda X, y, a: (
            (inv(X.T @ X) + a * exempt(X)) @ X.T @ y
        ),
        "ridge with the penalty on the slopes added to Xᵀy": lambda X, y, a: solve(
            X.T @ X, X.T @ y + a * np.diag(exempt(X))
        ),
        "ridge with no inverse": lambda X, y, a: (X.T @ X + a * exempt(X)) @ X.T @ y,
    },
    TWINS,
)(ridge_formula)
mistakes(
    "ridge",
    {
        "ridge with another column of ones in front": lambda X, y, a: (
            np.linalg.pinv(with_ones(X).T @ with_ones(X) + a * exempt(with_ones(X)))
            @ (y @ with_ones(X))
        ),
        "the mean of y as the constant, with slopes fitted to uncentred columns": lambda X, y, a: (
            np.r_[y.mean(), slopes_alone(X, y - y.mean(), a)]
        ),
        "the mean of y as the constant, with slopes fitted without one": lambda X, y, a: np.r_[
            y.mean(), slopes_alone(X, y, a)
        ],
        "ridge with the penalty on standardised weights, in X's own units": converted_back,
        "the lasso, in place of ridge": Method().lasso,
    },
    BALANCE,
)(ridge_formula)


@mistake(
    "ridge", "no penalty when rows are fewer than columns", "ridge_fits_more_columns_than_rows"
)
def unpenalised_when_wide(right, X, y, alpha):
    return lstsq(X, y)[0] if len(X) < X.shape[1] else right(X, y, alpha)


def soft(pull, threshold):
    return np.sign(pull) * np.maximum(np.abs(pull) - threshold, 0)


def descend(shrink, right, X, y, alpha, sweeps=40):
    """Coordinate descent from zeros, where `shrink(pull, threshold)` stands for `soft`."""
    gram, pulls, w = X.T @ X, X.T @ y, np.zeros(X.shape[1])
    thresholds = method_of(right).prices(X, alpha) / 2
    for _ in range(sweeps):
        for j, threshold in enumerate(thresholds):
            pull = pulls[j] - gram[j] @ w + gram[j, j] * w[j]
            w[j] = (shrink(pull, threshold) if threshold else pull) / gram[j, j]
    return w


mistakes(
    "lasso",
    {
        "a hard threshold, which keeps or drops each weight": lambda r, t: r * (abs(r) > t),
        "a soft threshold that loses each slope's sign": lambda r, t: abs(soft(r, t)),
        "the lasso with no negative slopes allowed": lambda r, t: max(r - t, 0),
        "a threshold that pushes negative slopes away from zero": lambda r, t: (
            (r - t) * (abs(r) > t)
        ),
        "a threshold that pushes the slopes beyond it away from zero": lambda r, t: (
            (r + np.sign(r) * t) * (abs(r) > t)
        ),
        "the lasso with the penalty subtracted": lambda r, t: r + np.sign(r) * t,
    },
    SOFT,
)(descend)
mistakes(
    "lasso",
    {
        "a threshold that pushes small weights past zero": lambda r, t: r - np.sign(r) * t,
        "a threshold that leaves small weights as they are": lambda r, t: soft(r, t) or r,
    },
    LARGE,
)(descend)
mistakes(
    "lasso",
    {
        "ridge, in place of the lasso": Method().ridge,
        "ridge with alpha halved, in place of the lasso": lambda X, y, a: Method().ridge(
            X, y, a / 2
        ),
    },
    LARGE,
)(ridge_formula)


mistakes(
    "lasso",
    {"only the constant, whatever alpha is": lambda alpha, n: 1e9},
    "the_lasso_matches_scikit_learn",
)(other_alpha)


def thresholded(threshold, right, X, y, alpha):
    return soft(lstsq(X, y)[0], threshold(method_of(right).prices(X, alpha), len(y)))


mistakes(
    "lasso",
    {
        "the least-squares slopes, each moved toward 0 by alpha/2n": lambda a, n: a / (2 * n),
        "the least-squares slopes, each moved toward 0 by alpha/n": lambda a, n: a / n,
        "the least-squares slopes, each moved toward 0 by alpha/2": lambda a, n: a / 2,
        "the least-squares slopes, each moved toward 0 by alpha": lambda a, n: a,
    },
    PULL,
)(thresholded)


@mistake("lasso", "the least-squares weights, with slopes below alpha/2n made 0", SOFT)
def dropped(right, X, y, alpha):
    w = lstsq(X, y)[0]
    return w * (abs(w) > method_of(right).prices(X, alpha) / (2 * len(y)))


@mistake("lasso", "one sweep of coordinate descent from zeros", PULL)
def one_sweep(right, X, y, alpha):
    return descend(soft, right, X, y, alpha, sweeps=1)


@mistake("lasso", "each column's soft threshold, as if the others were not there", PULL)
def each_alone(right, X, y, alpha):
    return soft(X.T @ y, method_of(right).prices(X, alpha) / 2) / np.sum(X**2, axis=0)


@mistake("lasso", "least squares on the columns that the lasso keeps", PULL)
def refitted(right, X, y, alpha):
    return lstsq(X * (right(X, y, alpha) != 0), y)[0]


@mistake("lasso", "the lasso with 1 in place of the first weight", FREE)
def constant_never_updated(right, X, y, alpha):
    return np.r_[1, right(X, y, alpha)[1:]]


@mistake("lasso", "the lasso with the first slope exempt too", LEAST)
def first_slope_exempt(right, X, y, alpha):
    rest = X - np.outer(X[:, 1], lstsq(X[:, [1]], X)[0][0])
    w = np.insert(right(np.delete(rest, 1, axis=1), y, alpha), 1, 0)
    w[1] = lstsq(X[:, [1]], y - X @ w)[0][0]
    return w
