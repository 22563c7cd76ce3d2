"""Mistakes in what `fit` solves: its degree, its rows, its terms and its solver."""

import numpy as np
from numpy.polynomial import Polynomial

from overfit_laws import mistake, mistakes
from overfit_laws.problems.polynomials import monomials

MEAN = "degree_zero_predicts_the_mean"
LINE = "degree_one_is_the_textbook_line"
TRACE = "the_trace_of_the_hat_matrix_counts_the_coefficients"
CUBIC = "a_noise_free_cubic_is_recovered_exactly"
RECOVERY = "any_polynomial_within_the_degree_is_recovered"
ORTHOGONAL = "residuals_are_orthogonal_to_every_monomial"
SYMMETRIC = "the_hat_matrix_is_symmetric"
EXACT = "predictions_match_exact_arithmetic"
GAP = "the_gap_is_twice_the_noise_variance_times_p_over_n"


def lstsq(design, y, rcond=None):
    return np.linalg.lstsq(design, y, rcond)[0]


@mistake("fit", "the right fit of degree − 1", MEAN)
def one_column_short(right, x, y, degree, *alpha):
    """As `np.vander(x, degree)` gives it: at degree 0 no column is left."""
    return right(x, y, degree - 1, *alpha) if degree else lambda new: np.zeros(len(new))


def stopping_at(*tops):
    return {f"a fit whose degree stops at {top}": lambda d, n, t=top: min(d, t) for top in tops}


@mistakes("fit", {"a fit of degree 1 when 0 is asked for": lambda d, n: d or 1}, MEAN)
@mistakes(
    "fit",
    {"a fit whose degree is lowered to keep one row spare": lambda d, n: min(d, n - 2)},
    "as_many_coefficients_as_points_interpolate",
)
@mistakes("fit", stopping_at(10, 19), RECOVERY, "numerics")
@mistakes("fit", stopping_at(9), RECOVERY)
@mistakes("fit", stopping_at(7), "more_capacity_widens_the_gap_of_an_overfit_model")
@mistakes("fit", stopping_at(3, 5), "the_best_degree_beats_both_extremes")
@mistakes(
    "fit",
    {
        "a fit of degree 3 or more, whatever is asked for": lambda d, n: max(d, 3),
        "a cubic, whatever the degree": lambda d, n: 3,
        "a parabola, whatever the degree": lambda d, n: 2,
    },
    ["more_rows_do_not_cure_a_degree_that_is_too_low", MEAN],
)
@mistakes(
    "fit",
    {
        "the right fit of degree + 2": lambda d, n: d + 2,
        "the right fit of twice the degree": lambda d, n: 2 * d,
    },
    "a_degree_too_low_leaves_an_error",
)
@mistakes(
    "fit",
    {
        "a straight line, whatever the degree": lambda d, n: 1,
        "the mean of y, whatever the degree": lambda d, n: 0,
    },
    CUBIC,
)
@mistakes(
    "fit",
    {"the right fit of degree + 1": lambda d, n: d + 1},
    [
        TRACE,
        GAP,
        "the_curve_of_test_error_has_bumps",
        "test_error_is_never_below_the_approximation_floor",
        "variance_averages_the_noise_variance_times_p_over_n",
    ],
)
@mistakes(
    "fit",
    {"the right fit of degree − 1": lambda d, n: max(d - 1, 0)},
    [CUBIC, "the_residual_sum_of_squares_is_chi_squared"],
)
def with_degree(change, right, x, y, degree):
    return right(x, y, change(degree, len(y)))


@mistakes(
    "fit",
    {
        "a fit to the constant and the highest power alone": lambda d: sorted({0, d}),
        "a fit to the highest power alone": lambda d: [d],
        "a fit without the term in x": lambda d: [0, *range(2, d + 1)],
    },
    CUBIC,
)
@mistakes(
    "fit",
    {"a fit to the powers 1 to degree + 1, with no constant": lambda d: range(1, d + 2)},
    [
        "with_more_rows_both_errors_close_in_on_the_noise",
        "training_error_is_bias_plus_the_noise_left_unfitted",
    ],
)
@mistakes(
    "fit",
    {
        "a fit with no constant term": lambda d: range(1, d + 1),
        "a fit with neither the constant nor the highest power": lambda d: range(1, d),
    },
    MEAN,
)
def with_powers(choose, right, x, y, degree):
    powers = np.array(choose(degree), int)
    coef = lstsq(x[:, None] ** powers, y)
    return lambda new: new[:, None] ** powers @ coef


def without_outliers(x, y):
    keep = np.abs(y - y.mean()) <= 3 * y.std()
    return x[keep], y[keep]


def averaged(x, y):
    distinct, group = np.unique(x, return_inverse=True)
    return distinct, np.bincount(group, y) / np.bincount(group)


def without_repeats(x, y):
    distinct, rows = np.unique(x, axis=0, return_index=True)
    return distinct, y[rows]


def thinned(x, y):
    step = len(x) // 2000 + 1
    return x[::step], y[::step]


@mistakes(
    "fit",
    {"a fit to x in single precision": lambda x, y: (x.astype("f"), y)},
    EXACT,
    "numerics",
)
@mistakes(
    "fit",
    {
        "a fit without the y that lie over 3 deviations out": without_outliers,
        "a fit without the rows where x is 0": lambda x, y: (x[x != 0], y[x != 0]),
        "a fit to x rounded to 6 decimals": lambda x, y: (x.round(6), y),
        "a fit to every few rows of a large table": thinned,
        "a fit to the first 1,000 rows": lambda x, y: (x[:1000], y[:1000]),
        "a fit to x cut to whole numbers": lambda x, y: (np.trunc(x), y),
        "a fit to y cut to whole numbers": lambda x, y: (x, np.trunc(y)),
    },
    EXACT,
)
@mistakes(
    "fit", {"a fit without the rows where y is 0": lambda x, y: (x[y != 0], y[y != 0])}, TRACE
)
@mistakes(
    "fit",
    {"a fit to y with its negative values made 0": lambda x, y: (x, y.clip(0))},
    "the_fit_is_linear_in_y",
)
@mistakes("fit", {"a fit to the mean y at each distinct x": averaged}, SYMMETRIC)
@mistakes(
    "fit",
    {"a fit to the first row at each distinct x": without_repeats},
    ["residuals_sum_to_zero", "with_more_rows_both_errors_close_in_on_the_noise"],
)
@mistakes(
    "fit",
    {
        "the fit of x to y, and not of y to x": lambda x, y: (y, x),
        "a fit to x and y, each sorted by itself": lambda x, y: (np.sort(x), np.sort(y)),
        "a fit that takes x to be evenly spaced": lambda x, y: (
            np.linspace(x.min(), x.max(), len(x)),
            y,
        ),
        "a fit to the row numbers in place of x": lambda x, y: (np.arange(len(x)), y),
    },
    LINE,
)
@mistakes(
    "fit",
    {
        "a fit to y less its mean, which is not added back": lambda x, y: (x, y - y.mean()),
        "a fit to standardised y, not brought back to its units": lambda x, y: (
            x,
            (y - y.mean()) / y.std(),
        ),
    },
    MEAN,
)
@mistakes(
    "fit",
    {"a fit to x sorted without y": lambda x, y: (np.sort(x), y)},
    "row_order_changes_nothing",
)
def with_data(change, right, x, y, degree):
    return right(*change(x, y), degree)


@mistakes(
    "fit",
    {"a fit without the rows left over from blocks of 4": lambda n, p: slice(n - n % 4)},
    "one_more_row_never_lowers_the_residual_sum",
)
@mistakes(
    "fit",
    {"a fit without the first row": lambda n, p: slice(1, n)},
    "each_leverage_lies_between_one_over_n_and_one",
)
@mistakes(
    "fit",
    {
        "a fit without the last row": lambda n, p: slice(n - 1),
        "a fit to the first 80% of the rows": lambda n, p: slice(int(0.8 * n)),
        "the curve through the first degree + 1 rows": lambda n, p: slice(p),
    },
    "row_order_changes_nothing",
)
def with_rows(choose, right, x, y, degree):
    rows = choose(len(y), degree + 1)
    return Polynomial(lstsq(monomials(x[rows], degree), y[rows]))


def descent(steps):
    def solve(design, y):
        coef, rate = np.zeros(design.shape[1]), 1 / np.linalg.norm(design, 2) ** 2
        for _ in range(steps):
            coef += rate * design.T @ (y - design @ coef)
        return coef

    return solve


def penalised(alpha, constant=1):
    def solve(design, y):
        prices = alpha * np.array([constant] + [1] * (design.shape[1] - 1))
        return np.linalg.solve(design.T @ design + np.diag(prices), design.T @ y)

    return solve


def hidden_penalties(*alphas):
    """Each with the constant penalised, as by a jitter on the diagonal, and with it exempt."""
    return {
        f"ridge with alpha = {alpha:g}{ending}": penalised(alpha, constant)
        for alpha in alphas
        for constant, ending in ((1, " on every coefficient"), (0, ", not least squares"))
    }


def reweighted(design, y):
    weights = 1 / np.sqrt(np.maximum(np.abs(y - design @ lstsq(design, y)), 0.1 * np.abs(y).max()))
    return lstsq(design * weights[:, None], y * weights)


def by_position(design, y):
    weights = np.arange(len(y)) + 9
    return lstsq(design * weights[:, None], y * weights)


def without_worst_row(design, y):
    worst = np.argmax(np.abs(y - design @ lstsq(design, y)))
    return lstsq(np.delete(design, worst, axis=0), np.delete(y, worst))


@mistakes(
    "fit",
    {
        **hidden_penalties(1e-5, 1e-6, 1e-8, 1e-10),
        "a fit that drops singular values below 1e-3 of the largest": (
            lambda a, y: lstsq(a, y, 1e-3)
        ),
        "a fit that drops eigenvalues of XᵀX below 1e-7 of the largest": (
            lambda a, y: lstsq(a.T @ a, a.T @ y, 1e-7)
        ),
        "a fit in single precision": lambda a, y: lstsq(a.astype("f"), y.astype("f")),
    },
    EXACT,
)
@mistakes("fit", hidden_penalties(1e-4), "the_units_of_x_change_nothing")
@mistakes("fit", hidden_penalties(1e-2, 1e-3), "refitting_the_fitted_values_changes_nothing")
@mistakes("fit", hidden_penalties(1, 0.1), "duplicating_every_row_changes_nothing")
@mistakes(
    "fit",
    {"gradient descent stopped after 3 steps": descent(3)},
    "training_error_never_rises_with_degree",
)
@mistakes(
    "fit",
    {"gradient descent stopped after 50 steps": descent(50)},
    "no_nearby_polynomial_does_better",
)
@mistakes(
    "fit",
    {
        "gradient descent stopped after 2,000 steps": descent(2000),
        "a fit that gives less weight to large residuals": reweighted,
    },
    ORTHOGONAL,
)
@mistakes("fit", {"a fit that gives more weight to later rows": by_position}, SYMMETRIC)
@mistakes(
    "fit",
    {"a fit without the row of the largest residual": without_worst_row},
    "the_gap_does_not_depend_on_the_shape_of_the_noise",
)
@mistakes(
    "fit",
    {
        "each power fitted to y by itself": lambda a, y: a.T @ y / np.sum(a**2, axis=0),
        "the normal equations with XᵀX inverted entry by entry": (
            lambda a, y: (a.T @ a) ** -1 @ a.T @ y
        ),
        "the coefficients XᵀX · Xᵀy, with no inverse": lambda a, y: a.T @ a @ a.T @ y,
        "the coefficients Xᵀy, without (XᵀX)⁻¹": lambda a, y: a.T @ y,
    },
    LINE,
)
def with_solver(solve, right, x, y, degree):
    return Polynomial(solve(monomials(x, degree), y))


@mistakes(
    "fit",
    {
        **{
            f"a fit with its coefficients rounded to {places} decimals": (
                lambda w, y, places=places: w.round(places)
            )
            for places in (2, 3, 4, 6, 8)
        },
        "a fit with its coefficients cut to whole numbers": lambda w, y: np.trunc(w),
        "a fit with its coefficients below 1e-4 made 0": lambda w, y: w * (np.abs(w) >= 1e-4),
        "a fit with its coefficients clipped at 10,000": lambda w, y: w.clip(-1e4, 1e4),
    },
    EXACT,
)
@mistakes(
    "fit",
    {
        "the right fit, less its constant term": lambda w, y: np.append(0, w[1:]),
        "the right fit, less its highest term": lambda w, y: np.append(w[:-1], 0),
        "the right fit, with its constant added twice": lambda w, y: np.append(2 * w[0], w[1:]),
        "the right fit, with the mean of y as its constant": lambda w, y: np.append(
            y.mean(), w[1:]
        ),
        "the right coefficients, each on a power one too high": lambda w, y: np.append(0, w),
    },
    LINE,
)
@mistakes(
    "fit",
    {"the right coefficients in reverse order": lambda w, y: w[::-1]},
    [
        LINE,
        "training_error_always_picks_the_top_degree",
        "test_error_is_bias_plus_the_noise_fresh_and_fitted",
    ],
)
def with_coefficients(change, right, x, y, degree):
    return Polynomial(change(lstsq(monomials(x, degree), y), y))


@mistake("fit", "a slope whose covariance is over n − 1 and whose variance is over n", LINE)
def with_unlike_divisors(right, x, y, degree):
    if degree != 1:
        return right(x, y, degree)
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return lambda new: y.mean() + slope * (new - x.mean())


@mistake("fit", "the median of y at degree 0", MEAN)
def with_the_median(right, x, y, degree):
    return right(x, y, degree) if degree else Polynomial([np.median(y)])


@mistake(
    "fit",
    "a fit that divides by the spread of y, even when there is none",
    "a_constant_is_recovered_at_every_degree",
)
def with_y_standardised(right, x, y, degree):
    model = right(x, (y - y.mean()) / y.std(), degree)
    return lambda new: model(new) * y.std() + y.mean()


@mistake("fit", "a fit to the powers of |x|", "predictions_match_scikit_learn")
def with_absolute_inputs(right, x, y, degree):
    model = right(np.abs(x), y, degree)
    return lambda new: model(np.abs(new))
