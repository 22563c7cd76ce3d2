"""Mistakes that only `fit_surface` can make. Its terms are uⁱvʲ, and its degree is d."""

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.problems.polynomials import monomials

from .curves import CUBIC, EXACT, GAP, MEAN, RECOVERY, TRACE, lstsq, penalised, without_repeats
from .predictors import BATCH, SHAPE


@mistakes(
    "fit_surface",
    {"a surface in which v counts twice toward the degree": lambda i, j, d: i + 2 * j <= d},
    "the_units_of_x_change_nothing",
)
@mistakes(
    "fit_surface",
    {
        "a surface without the highest power of v": lambda i, j, d: i + j <= d and j < max(d, 1),
        "a surface without the highest power of u": lambda i, j, d: i + j <= d and i < max(d, 1),
        "a surface whose degree stops at 6": lambda i, j, d: i + j <= min(d, 6),
        "a surface whose degree stops at 2": lambda i, j, d: i + j <= min(d, 2),
        "a surface without the term u²v³": lambda i, j, d: i + j <= d and (i, j) != (2, 3),
    },
    RECOVERY,
)
@mistakes(
    "fit_surface",
    {
        "a plane when degree 0 is asked for": lambda i, j, d: i + j <= max(d, 1),
        "a plane, whatever the degree": lambda i, j, d: i + j <= 1,
        "a quadratic surface, whatever the degree": lambda i, j, d: i + j <= 2,
    },
    MEAN,
)
@mistakes(
    "fit_surface",
    {
        "a surface whose only cross term is uv": lambda i, j, d: i + j <= d and i * j <= 1,
        "a surface whose only cross term is uv, even at degree 1": lambda i, j, d: (
            (i + j <= d and i * j == 0) or i == j == 1
        ),
        "a surface whose cross terms are the powers of uv": lambda i, j, d: (
            max(i, j) <= d and (i * j == 0 or i == j)
        ),
        "a surface of the powers of uv alone": lambda i, j, d: i == j <= d,
        "a surface with no squares or higher powers": lambda i, j, d: i + j <= d and max(i, j) <= 1,
        "a fit that ignores the second input": lambda i, j, d: i <= d and j == 0,
        "a fit that ignores the first input": lambda i, j, d: j <= d and i == 0,
        "a surface of the terms of the top degree alone": lambda i, j, d: i + j == d,
        "a surface of the constant and the top degree alone": lambda i, j, d: i + j in (0, d),
        "a surface of degree − 1 in each input": lambda i, j, d: max(i, j) < d,
        "a surface of the constant and the cross terms alone": lambda i, j, d: (
            i + j <= d and (i * j > 0 or i == j)
        ),
    },
    CUBIC,
)
@mistakes(
    "fit_surface",
    {"a surface with no constant term": lambda i, j, d: 0 < i + j <= d},
    "residuals_sum_to_zero",
)
@mistakes(
    "fit_surface",
    {
        "a surface of that degree in each input, not in total": lambda i, j, d: max(i, j) <= d,
        "the right fit of degree + 1": lambda i, j, d: i + j <= d + 1,
    },
    TRACE,
)
@mistakes("fit_surface", {"the right fit of degree − 1": lambda i, j, d: i + j < d}, MEAN)
@mistakes("fit_surface", {"the right fit of degree − 1": lambda i, j, d: i + j < max(d, 1)}, GAP)
@mistakes(
    "fit_surface",
    {"a surface with no cross terms": lambda i, j, d: i + j <= d and i * j == 0},
    [CUBIC, "at_high_degree_the_border_errs_more_than_the_interior"],
)
def with_terms(keep, right, points, y, degree):
    terms = [term for term in np.ndindex(degree + 3, degree + 3) if keep(*term, degree)]

    def columns(at):
        return np.prod(at[:, None] ** np.reshape(terms, (-1, 2)), axis=2)

    coef = lstsq(columns(points), y)
    return lambda new: columns(new) @ coef


@mistakes(
    "fit_surface",
    {
        "a predictor that shifts its argument in place": lambda new, x: np.subtract(
            new, x[0], out=new
        )
    },
    SHAPE,
)
@mistakes(
    "fit_surface",
    {"a predictor that transposes a batch of two": lambda new, x: new.T if len(new) == 2 else new},
    BATCH,
)
@mistakes(
    "fit_surface", {"a predictor with its two inputs swapped": lambda new, x: new[:, ::-1]}, CUBIC
)
def with_new_inputs(change, right, points, y, degree):
    model = right(points, y, degree)
    return lambda new: model(change(new, points))


@mistakes(
    "fit_surface",
    {
        "a fit that drops singular values below 1e-3 of the largest": (
            lambda a, y: lstsq(a, y, 1e-3)
        ),
        "ridge with alpha = 1, not least squares": penalised(1, constant=0),
        "ridge with alpha = 1e-06 on every coefficient": penalised(1e-6),
    },
    EXACT,
)
def with_solver(solve, right, points, y, degree):
    coef = solve(monomials(points, degree), y)
    return lambda new: monomials(new, degree) @ coef


@mistake("fit_surface", "a curve in the sum of the two inputs", CUBIC)
def of_the_sum(right, points, y, degree):
    model = right(points.sum(axis=1), y, degree)
    return lambda new: model(new.sum(axis=1))


@mistake("fit_surface", "a fit to the first input sorted by itself", "row_order_changes_nothing")
def with_one_input_sorted(right, points, y, degree):
    return right(np.column_stack([np.sort(points[:, 0]), points[:, 1]]), y, degree)


@mistake("fit_surface", "a fit to the first row at each distinct point", EXACT)
def with_distinct_points(right, points, y, degree):
    return right(*without_repeats(points, y), degree)
