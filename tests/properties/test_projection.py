"""Projection.

Think of y as one point in n dimensions. The polynomials of a degree form a flat subspace there, and
the fit is the point of it nearest to y. The hat matrix H is the projection that finds that point.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import BOTH, Cases, expect, law
from overfit_laws.problems.measures import fitted, leverage
from overfit_laws.problems.search import DIGITS, problems
from overfit_laws.problems.tiers import RELATIVE_TOLERANCE, tolerance

ORDER = 50


@law("fit", "fit_surface", "fit_ridge", tiers=BOTH, problem=problems(), digits=DIGITS)
def test_the_fit_is_linear_in_y(subject, problem, digits):
    """The fit to a sum is the sum of the fits.

    The coefficients are a fixed matrix times y. So the fit to signal plus noise is the fit to the
    signal plus the fit to the noise: the first falls short by the bias, and the second is the
    variance. The whole trade-off between them rests on this split.

    Catches: clipping predictions; discarding outliers; a lasso penalty; a cache that ignores y.

    Hint: Does any step of your code decide something by looking at the values of y?
    """
    first, second, at = problem.y, problem.as_y(digits), problem.everywhere
    parts = [fitted(subject, problem, y=y)(at) for y in (first, second)]
    whole = fitted(subject, problem, y=first + second)(at)
    allowed = 3 * tolerance(first, second, *parts)  # three fits, each with its own error
    expect.close(whole, sum(parts), allowed, "the fit to the sum of two y")


@law("fit", "fit_surface", tiers=BOTH, problem=problems())
def test_refitting_the_fitted_values_changes_nothing(subject, problem):
    """A fit to its own output is the same fit.

    The fitted values already lie on a polynomial of the degree, and the nearest point of a subspace
    to one of its own points is that point: H² = H.

    Catches: a hidden penalty; shrunken predictions; a fixed number of gradient steps.

    Hint: Each pass through your fit loses a little. What pulls it away from the data?
    """
    once = fitted(subject, problem)(problem.x)
    twice = fitted(subject, problem, y=once)(problem.x)
    expect.close(twice, once, 2 * tolerance(problem.y, once), "the fit to the fitted values")


@law("fit", "fit_surface", "fit_ridge", problem=problems(), digits=DIGITS)
def test_the_hat_matrix_is_symmetric(subject, problem, digits):
    """Row i pulls on the fit at row j as much as j pulls on the fit at i.

    H = X(XᵀX)⁻¹Xᵀ equals its own transpose, and so does its ridge version. Hence u · Hv = v · Hu
    for any two y, u and v. A projection that is not symmetric lands in the right subspace, but not
    at the nearest point.

    Catches: weighting the rows; fitting a subset of them; averaging repeated inputs first.

    Hint: Do all the rows have the same say in your fit?
    """
    u, v = problem.y, problem.as_y(digits)
    fit_u, fit_v = (fitted(subject, problem, y=y)(problem.x) for y in (u, v))
    allowed = 2 * tolerance(u) * np.abs(v).max()
    expect.close(np.mean(u * fit_v), np.mean(v * fit_u), allowed, "u · Hv / n, against v · Hu / n")


@law("fit", "fit_surface", "fit_ridge", problem=problems(), pick=Cases(st.integers(0, 30), [2]))
def test_each_leverage_lies_between_one_over_n_and_one(subject, problem, pick):
    """A row counts in its own fitted value at least as in a mean, and at most fully.

    The constant alone gives each row 1/n, and more terms only add to that. At leverage 1 the fit
    follows the row wherever it goes. Leverage is highest at the edge of the data, which is where
    overfitting shows first.

    Catches: no intercept; a penalty of the wrong sign; an ignored first or last row.

    Hint: Raise one y by 1. Your fit at that row moves too little, or further than the row did.
    """
    for row in sorted({0, pick % problem.n, problem.n - 1}):
        value, what = leverage(subject, problem, row), f"the leverage of row {row}"
        expect.at_least(value, 1 / problem.n - RELATIVE_TOLERANCE, what)
        expect.at_most(value, 1 + RELATIVE_TOLERANCE, what)
