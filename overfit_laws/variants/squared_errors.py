"""Mistakes in `mse`, `loo_mse` and `noise_variance`. A half, a root and a sum are conventions."""

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.functions.polynomials import fit, held_out_predictions
from overfit_laws.problems.polynomials import mapped, monomials

MSE = "mse_is_the_mean_of_the_squared_errors"
AT_LEAST = "leave_one_out_error_is_at_least_training_error"
N_REFITS = "leave_one_out_equals_n_refits"
LEVERAGES = "leave_one_out_follows_from_the_leverages"
HONEST = "leave_one_out_error_is_honest_about_one_row_fewer"
SAMPLE = "noise_variance_at_degree_zero_is_the_sample_variance"
IGNORES = "noise_variance_ignores_what_the_model_explains"
FREEDOM = "noise_variance_divides_by_the_degrees_of_freedom"
UNBIASED = "the_variance_estimate_is_unbiased_at_the_right_degree"

# Of the errors e, each y less its prediction.
AVERAGES = {
    "the sum of the squared errors over n − 1": lambda e: e @ e / max(len(e) - 1, 1),
    "the sum of the squared errors over n − 2": lambda e: e @ e / max(len(e) - 2, 1),
    "the sum of the squared errors over n + 1": lambda e: e @ e / (len(e) + 1),
    "the sum of the squared errors over n²": lambda e: e @ e / len(e) ** 2,
    "the root of the sum of the squared errors": np.linalg.norm,
    "the root of the sum of the squared errors, over n": lambda e: np.linalg.norm(e) / len(e),
    "the mean error, with no square": np.mean,
    "the mean of prediction − y, with no square": lambda e: -e.mean(),
    "twice the mean error, with no square": lambda e: 2 * e.mean(),
    "the size of the mean error": lambda e: abs(e.mean()),
    "the square of the mean error": lambda e: e.mean() ** 2,
    "the square of the sum of the errors, over n": lambda e: e.sum() ** 2 / len(e),
    "the square of the mean absolute error": lambda e: np.abs(e).mean() ** 2,
    "the sum of the absolute errors": lambda e: np.abs(e).sum(),
    "the variance of the errors": np.var,
    "the sample variance of the errors": lambda e: np.var(e, ddof=1),
    "the standard deviation of the errors": np.std,
    "the median squared error": lambda e: np.median(e**2),
    "the largest squared error": lambda e: np.max(e**2),
    "twice the mean squared error": lambda e: 2 * np.mean(e**2),
    "minus the mean squared error": lambda e: -np.mean(e**2),
    "the square of the mean squared error": lambda e: np.mean(e**2) ** 2,
    "each squared error, with no mean taken": np.square,
    "the mean squared error without the last row": lambda e: np.mean(e[:-1] ** 2),
    "the mean squared error without the first row": lambda e: np.mean(e[1:] ** 2),
    "the squared errors of all but the last row, over n": lambda e: e[:-1] @ e[:-1] / len(e),
    "the squared errors of all but the first row, over n": lambda e: e[1:] @ e[1:] / len(e),
    "the last row's squared error alone": lambda e: e[-1] ** 2,
    "the first row's squared error alone": lambda e: e[0] ** 2,
    "the last row's squared error alone, over n": lambda e: e[-1] ** 2 / len(e),
    "the first row's squared error alone, over n": lambda e: e[0] ** 2 / len(e),
    "the mean squared error, rounded down": lambda e: e @ e // len(e),
    **{
        f"the mean squared error, rounded to {places} decimals": (
            lambda e, places=places: round(np.mean(e**2), places)
        )
        for places in (2, 3, 4, 6)
    },
}


@mistakes(
    "mse",
    {
        **AVERAGES,
        "the mean squared error, rounded to 10 decimals": lambda e: round(np.mean(e**2), 10),
        "the mean squared error, but no less than 1e-10": lambda e: max(np.mean(e**2), 1e-10),
        "the mean of the squared errors that are not 0": lambda e: e @ e / max(np.sum(e != 0), 1),
        "the mean of the MSEs of blocks of 256 rows": lambda e: np.mean(
            [np.mean(e[start : start + 256] ** 2) for start in range(0, len(e), 256)]
        ),
    },
    MSE,
)
def with_average(average, right, y, predicted):
    return average(np.subtract(y, predicted, dtype=float))


@mistakes(
    "mse",
    {"a mean taken in the type of y": lambda y, p: np.mean((y - p) ** 2, dtype=y.dtype)},
    MSE,
    "numerics",
)
@mistakes(
    "mse",
    {
        "the mean over all pairs of a y and a prediction, as from (n, 1) − (n,)": (
            lambda y, p: np.mean((y[:, None] - p) ** 2)
        ),
        "the sum over all pairs of a y and a prediction, over n": (
            lambda y, p: np.sum((y[:, None] - p) ** 2) / len(y)
        ),
        "the mean of y² − prediction²": lambda y, p: np.mean(y**2 - p**2),
        "the mean of prediction² − y²": lambda y, p: np.mean(p**2 - y**2),
        "the mean of y − prediction², with only the prediction squared": (
            lambda y, p: np.mean(y - p**2)
        ),
        "the mean of prediction − y², with only y squared": lambda y, p: np.mean(p - y**2),
        "the mean square of y + prediction": lambda y, p: np.mean((y + p) ** 2),
        "the mean square of y less the mean prediction": lambda y, p: np.mean((y - p.mean()) ** 2),
        "the mean square of the predictions less the mean of y": (
            lambda y, p: np.mean((p - y.mean()) ** 2)
        ),
        "the mean squared error over the variance of y": lambda y, p: (
            np.mean((y - p) ** 2) / y.var()
        ),
        "the mean squared relative error": lambda y, p: np.mean(((y - p) / y) ** 2),
        "R², not an error": lambda y, p: 1 - np.mean((y - p) ** 2) / y.var(),
        "the mean squared error of the two arrays, each sorted": (
            lambda y, p: np.mean((np.sort(y) - np.sort(p)) ** 2)
        ),
        "the right error, by code that changes an argument in place": (
            lambda y, p: np.mean(np.subtract(y, p, out=p) ** 2)
        ),
    },
    MSE,
)
def with_formula(formula, right, y, predicted):
    return formula(y, predicted)


def leverages(design):
    return np.sum(np.linalg.qr(design)[0] ** 2, axis=1)


def residuals(x, y, degree):
    return y - fit(x, y, degree)(x)


@mistakes("loo_mse", AVERAGES, N_REFITS)
def with_average_left_out(average, right, x, y, degree):
    return average(residuals(x, y, degree) / (1 - leverages(monomials(mapped(x), degree))))


# Of the residuals r, the leverages h, and the raw powers a.
@mistakes(
    "loo_mse",
    {
        "the shortcut with leverages clipped at 0.98": lambda r, h, a: r / (1 - h.clip(0, 0.98)),
        "the shortcut with 1e-6 added to 1 − leverage": lambda r, h, a: r / (1 - h + 1e-6),
        "the leave-one-out error of the first 100 rows": lambda r, h, a: (r / (1 - h))[:100],
    },
    LEVERAGES,
)
@mistakes(
    "loo_mse",
    {
        "the shortcut with each leverage squared": lambda r, h, a: r / (1 - h**2),
        "the shortcut with residuals over (1 − leverage)²": lambda r, h, a: r / (1 - h) ** 2,
        "the shortcut with residuals over the leverage": lambda r, h, a: r / h,
        "the shortcut with leverages that leave out the constant": lambda r, h, a: (
            r / (1 - leverages(a[:, 1:]))
        ),
        "the shortcut with leverages of the centred powers, without 1/n": lambda r, h, a: (
            r / (1 - h + 1 / len(r))
        ),
        "the shortcut with the diagonal of XXᵀ for the leverages": lambda r, h, a: (
            r / (1 - np.sum(a**2, axis=1))
        ),
        "the shortcut over all pairs of a residual and a leverage": lambda r, h, a: (
            r[:, None] / (1 - h)
        ),
        "the leave-one-out sum of squares over n − p": lambda r, h, a: (
            r / (1 - h) / np.sqrt(1 - h.mean())
        ),
    },
    N_REFITS,
)
@mistakes(
    "loo_mse",
    {
        "the shortcut with the mean leverage for each row's own (GCV)": (
            lambda r, h, a: r / (1 - h.mean())
        )
    },
    [LEVERAGES, HONEST],
)
@mistakes(
    "loo_mse",
    {
        "the training error": lambda r, h, a: r,
        "the shortcut with 1 − leverage not squared": lambda r, h, a: r / np.sqrt(1 - h),
        "the shortcut with residuals times 1 − leverage": lambda r, h, a: r * (1 - h),
        "the shortcut with 1 + leverage": lambda r, h, a: r / (1 + h),
        "the residual sum of squares over n − p": lambda r, h, a: r / np.sqrt(1 - h.mean()),
    },
    [AT_LEAST, HONEST],
)
def with_shortcut(errors, right, x, y, degree):
    h = leverages(monomials(mapped(x), degree))
    return np.mean(errors(residuals(x, y, degree), h, monomials(x, degree)) ** 2)


@mistakes(
    "loo_mse",
    {
        "each refit's error on its own training rows": lambda rows, i: (rows != i, rows != i),
        "each refit's error on all the rows": lambda rows, i: (rows != i, rows >= 0),
        "each refit's error on the row after the one left out": lambda rows, i: (
            rows != i,
            rows == (i + 1) % len(rows),
        ),
        "each refit's error on the row before the one left out": lambda rows, i: (
            rows != i,
            rows == (i - 1) % len(rows),
        ),
        "refits that leave out the next row as well": lambda rows, i: (
            (rows < i) | (rows > i + 1),
            rows == i,
        ),
        "one fit without the first row, scored on every row": lambda rows, i: (rows > 0, rows == i),
    },
    N_REFITS,
)
def with_refits(choose, right, x, y, degree):
    splits = (choose(np.arange(len(y)), i) for i in range(len(y)))
    return np.mean([np.mean((y[b] - fit(x[a], y[a], degree)(x[b])) ** 2) for a, b in splits])


def in_order(k):
    return lambda x: np.array_split(np.arange(len(x)), min(len(x), k))


@mistakes(
    "loo_mse",
    {
        "5-fold cross-validation": in_order(5),
        "10-fold cross-validation": in_order(10),
        "refits that leave out every row with the same x": lambda x: [
            np.flatnonzero(x == value) for value in np.unique(x)
        ],
    },
    LEVERAGES,
)
def with_groups(choose, right, x, y, degree):
    return np.mean((y - held_out_predictions(x, y, degree, choose(x))) ** 2)


# Of the residuals r, the number of rows n, and the degree d.
@mistakes(
    "noise_variance",
    {"the right estimate, but no less than 1e-8": lambda r, n, d: max(r @ r / (n - d - 1), 1e-8)},
    IGNORES,
)
@mistakes(
    "noise_variance",
    {
        "the residual sum of squares over n − 1": lambda r, n, d: r @ r / (n - 1),
        "the residual sum of squares over n − degree − 2": lambda r, n, d: (
            r @ r / max(n - d - 2, 1)
        ),
        "the residual sum of squares over n − degree + 1": lambda r, n, d: r @ r / (n - d + 1),
        "the residual sum of squares over n + degree + 1": lambda r, n, d: r @ r / (n + d + 1),
        "the residual sum of squares over degree + 1": lambda r, n, d: r @ r / (d + 1),
        "the residual sum of squares over n, less degree + 1": lambda r, n, d: r @ r / n - d - 1,
        "the residual sum of squares, not divided": lambda r, n, d: r @ r,
        "the training MSE over n − degree − 1": lambda r, n, d: r @ r / n / (n - d - 1),
        "the root of the training MSE": lambda r, n, d: np.std(r),
        "the sample standard deviation of the residuals": lambda r, n, d: np.std(r, ddof=1),
        "the length of the residuals over n − degree − 1": lambda r, n, d: (
            np.linalg.norm(r) / (n - d - 1)
        ),
        "the sum of the absolute residuals over n − degree − 1": lambda r, n, d: (
            np.abs(r).sum() / (n - d - 1)
        ),
        "half the right estimate": lambda r, n, d: r @ r / (n - d - 1) / 2,
        "the training MSE times 1 + p/n": lambda r, n, d: r @ r / n * (1 + (d + 1) / n),
        "an estimate from the median absolute residual": lambda r, n, d: (
            (1.4826 * np.median(np.abs(r))) ** 2
        ),
        "an estimate that never divides by less than 2": lambda r, n, d: r @ r / max(n - d - 1, 2),
        "the right estimate, but no less than 1e-6": lambda r, n, d: max(r @ r / (n - d - 1), 1e-6),
    },
    FREEDOM,
)
@mistakes(
    "noise_variance",
    {
        "the residual sum of squares over n, which is the training MSE": lambda r, n, d: r @ r / n,
        "the residual sum of squares over n − degree": lambda r, n, d: r @ r / (n - d),
        "the residual sum of squares over n − 2": lambda r, n, d: r @ r / (n - 2),
        "the noise's standard deviation, not its variance": lambda r, n, d: np.std(r, ddof=d + 1),
    },
    [SAMPLE, UNBIASED],
)
def with_estimate(formula, right, x, y, degree):
    return formula(residuals(x, y, degree), len(y), degree)


@mistakes(
    "noise_variance",
    {
        "the residual sum of squares over the distinct x, less p": lambda x, y, d: (
            np.sum(residuals(x, y, d) ** 2) / (len(set(x)) - d - 1)
        ),
        "the right divisor, on the residuals of degree − 1": lambda x, y, d: (
            np.sum((residuals(x, y, d - 1) if d else y) ** 2) / (len(y) - d - 1)
        ),
        "the right divisor, on the residuals of degree + 1": lambda x, y, d: (
            np.sum(residuals(x, y, d + 1) ** 2) / (len(y) - d - 1)
        ),
        "the leave-one-out mean squared error": lambda x, y, d: np.mean(
            (residuals(x, y, d) / (1 - leverages(monomials(mapped(x), d)))) ** 2
        ),
    },
    FREEDOM,
)
@mistakes(
    "noise_variance",
    {
        "the variance of y, with no fit": lambda x, y, d: np.var(y),
        "the sample variance of y, with no fit": lambda x, y, d: np.var(y, ddof=1),
        "the squares of y about its mean, over n − p": lambda x, y, d: np.var(y, ddof=d + 1),
        "the squares of the fitted values about their mean, over n − p": lambda x, y, d: np.var(
            fit(x, y, d)(x), ddof=d + 1
        ),
    },
    IGNORES,
)
def with_other_squares(formula, right, *task):
    return formula(*task)


@mistake(
    "noise_variance",
    "the estimate from a cubic, whatever the degree",
    "the_variance_estimate_is_too_high_when_the_degree_is_too_low",
)
def from_a_cubic(right, x, y, degree):
    return right(x, y, 3)
