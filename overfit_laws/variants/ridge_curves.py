"""Mistakes in `fit_ridge`. A penalised constant, n · alpha and standardising are conventions."""

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.problems.penalties import Penalty

from .curves import EXACT, lstsq, one_column_short
from .predictors import MAPS

ZERO = "no_penalty_is_least_squares"
CONSTANT = "the_constant_is_not_penalised"
HUGE = "a_huge_penalty_gives_the_mean"
SLOPE = "ridge_shrinks_the_slope_of_a_line"
BALANCE = "residuals_balance_the_penalty"
EFFECTIVE = "effective_parameters_fall_from_p_to_one"


@mistakes(
    "fit_ridge",
    {"ridge with no penalty for an alpha up to 1e-5": lambda alpha, n, d: alpha * (alpha > 1e-5)},
    EXACT,
)
@mistakes(
    "fit_ridge",
    {
        "ridge with alpha = 1 in place of 0": lambda alpha, n, d: alpha or 1.0,
        "ridge with alpha no less than 1e-8": lambda alpha, n, d: max(alpha, 1e-8),
        "ridge with alpha = 1, whatever is asked for": lambda alpha, n, d: 1.0,
        "ridge with alpha = 0.1, whatever is asked for": lambda alpha, n, d: 0.1,
    },
    ZERO,
)
@mistakes("fit_ridge", {"ridge with alpha no more than 1e6": lambda a, n, d: min(a, 1e6)}, HUGE)
@mistakes(
    "fit_ridge",
    {
        "ridge with alpha divided by the degree": lambda alpha, n, d: alpha / max(d, 1),
        "ridge with alpha divided by degree + 1": lambda alpha, n, d: alpha / (d + 1),
        "ridge with alpha multiplied by degree + 1": lambda alpha, n, d: alpha * (d + 1),
    },
    BALANCE,
)
@mistakes(
    "fit_ridge",
    {
        "ridge with the root of alpha": lambda alpha, n, d: alpha**0.5,
        "ridge with alpha multiplied by n / 2": lambda alpha, n, d: alpha * n / 2,
        "ridge with alpha divided by 2n": lambda alpha, n, d: alpha / (2 * n),
        "ridge with alpha multiplied by 1.001": lambda alpha, n, d: alpha * 1.001,
        "ridge with alpha cut to a whole number": lambda alpha, n, d: int(alpha),
    },
    SLOPE,
)
@mistakes(
    "fit_ridge",
    {"ridge with 1 / alpha for alpha": lambda alpha, n, d: alpha and 1 / alpha},
    "training_error_never_falls_with_alpha",
)
@mistakes(
    "fit_ridge",
    {"ridge with alpha squared": lambda alpha, n, d: alpha**2},
    "duplicating_every_row_halves_alpha",
)
@mistakes(
    "fit_ridge",
    {"least squares, with alpha ignored": lambda alpha, n, d: 0.0},
    [HUGE, "a_penalty_raises_the_errors_of_an_underfit_model"],
)
def with_alpha(change, right, x, y, degree, alpha):
    return right(x, y, degree, change(alpha, len(y), degree))


mistake("fit_ridge", "the right fit of degree − 1", ZERO)(one_column_short)


@mistakes(
    "fit_ridge",
    {
        "the right fit of degree − 1": lambda degree: max(degree - 1, 0),
        "the right fit of degree + 1": lambda degree: degree + 1,
    },
    ZERO,
)
def with_degree(change, right, x, y, degree, alpha):
    return right(x, y, change(degree), alpha)


def penalty_in(right):
    """The conventions that the right version was given."""
    return Penalty(**getattr(right, "keywords", {}))


def solved(solve, right, x, y, degree, alpha):
    """The predictor with the weights `solve(X, y, prices)`, on the course's own columns."""
    penalty = penalty_in(right)
    weights = solve(penalty.features(x, degree, x), y, penalty.prices(alpha, len(y), degree))
    return lambda new: penalty.features(x, degree, new) @ weights


def ridge(design, y, prices):
    return np.linalg.solve(design.T @ design + np.diag(prices), design.T @ y)


# In these, j is each column's power.
@mistakes(
    "fit_ridge",
    {
        "ridge with each price in proportion to its entry of XᵀX": (
            lambda j, gram: np.diag((j > 0) * np.diag(gram))
        )
    },
    SLOPE,
)
@mistakes(
    "fit_ridge",
    {
        "ridge with the slope exempt as well as the constant": lambda j, gram: np.diag(j > 1),
        "ridge with the highest power exempt as well as the constant": lambda j, gram: np.diag(
            (j > 0) & (j < j[-1])
        ),
        "ridge with only the constant penalised": lambda j, gram: np.diag(j == 0),
        "ridge with the slope exempt in place of the constant": lambda j, gram: np.diag(j != 1),
    },
    HUGE,
)
@mistakes(
    "fit_ridge",
    {
        "alpha added to all of XᵀX but the constant's row and column": lambda j, gram: np.outer(
            j > 0, j > 0
        ),
        "ridge with each price in proportion to its power": lambda j, gram: np.diag(j),
    },
    BALANCE,
)
@mistakes(
    "fit_ridge",
    {
        "ridge with alpha subtracted": lambda j, gram: -np.diag(1.0 * (j > 0)),
        "ridge with alpha subtracted, for the constant too": lambda j, gram: -np.eye(len(j)),
    },
    "coefficients_shrink_with_alpha",
)
@mistakes(
    "fit_ridge",
    {
        "ridge with the highest power exempt in place of the constant": lambda j, gram: np.diag(
            j < j[-1]
        ),
        "alpha added to every entry of XᵀX": lambda j, gram: np.ones_like(gram),
        "alpha added to every entry of XᵀX but the first": lambda j, gram: np.add.outer(j, j) > 0,
        "ridge with the constant penalised by alpha / 10,000": lambda j, gram: np.diag(
            np.where(j, 1, 1e-4)
        ),
    },
    CONSTANT,
)
def with_penalty(matrix, right, x, y, degree, alpha):
    def solve(design, y, prices):
        gram, price = design.T @ design, alpha * penalty_in(right).alpha_factor(len(y))
        return np.linalg.solve(gram + price * matrix(np.arange(degree + 1), gram), design.T @ y)

    return solved(solve, right, x, y, degree, alpha)


def filtered(gain):
    """Ridge by the SVD of the centred columns. The right gain is s / (s² + alpha)."""

    def solve(design, y, prices):
        means = design[:, 1:].mean(axis=0)
        u, s, vt = np.linalg.svd(design[:, 1:] - means, full_matrices=False)
        coef = vt.T @ (gain(s, prices[-1]) * (u.T @ y))
        return np.append(y.mean() - means @ coef, coef)

    return solve


def about_the_mean(design, y, prices):
    coef = ridge(design, y - y.mean(), np.full_like(prices, prices[-1]))
    return np.append(coef[0] + y.mean(), coef[1:])


mistakes(
    "fit_ridge",
    {
        "the right coefficients in reverse order": lambda *task: ridge(*task)[::-1],
        "ridge with no constant term": lambda a, y, prices: np.append(
            0, ridge(a[:, 1:], y, prices[1:])
        ),
        "the right fit, less its constant term": lambda *task: np.append(0, ridge(*task)[1:]),
        "the right fit, with the mean of y as its constant": lambda a, y, prices: np.append(
            y.mean(), ridge(a, y, prices)[1:]
        ),
        "the least-squares fit, divided by 1 + alpha": lambda a, y, prices: (
            lstsq(a, y) / (1 + prices[-1])
        ),
        "least squares with each power's coefficient divided by 1 + alpha": lambda a, y, prices: (
            lstsq(a, y) / (1 + prices)
        ),
        "alpha added to (XᵀX)⁻¹, after the inverse": lambda a, y, prices: (
            (np.linalg.inv(a.T @ a) + np.diag(prices)) @ a.T @ y
        ),
    },
    EXACT,
)(solved)
mistakes(
    "fit_ridge",
    {
        "ridge about the mean of y, on powers that are not centred": lambda a, y, prices: np.append(
            y.mean(), ridge(a[:, 1:], y - y.mean(), prices[1:])
        ),
        "ridge that pulls the constant toward the mean of y": about_the_mean,
    },
    "residuals_sum_to_zero",
)(solved)
mistakes(
    "fit_ridge",
    {
        "ridge with singular values in place of their squares": filtered(lambda s, a: 1 / (s + a)),
        "a fit that drops weak directions whole": filtered(lambda s, a: (s**2 > a) / s),
    },
    EFFECTIVE,
)(solved)
mistakes(
    "fit_ridge",
    {"least squares shrunk toward the mean by 1 + alpha": filtered(lambda s, a: 1 / s / (1 + a))},
    BALANCE,
)(solved)


@mistakes(
    "fit_ridge",
    {
        f"ridge with the penalty on the powers of inputs {name}": choose
        for name, choose in MAPS.items()
        if "standardised" not in name
    },
    BALANCE,
)
def with_map(choose, right, x, y, degree, alpha):
    centre, scale = choose(x)
    model = right((x - centre) / scale, y, degree, alpha)
    return lambda new: model((new - centre) / scale)


@mistake("fit_ridge", "ridge with alpha multiplied by the variance of y", "the_fit_is_linear_in_y")
def with_alpha_in_units_of_y(right, x, y, degree, alpha):
    return right(x, y, degree, alpha * y.var())
