"""Optimality.

Least squares means that no polynomial of the degree has a smaller sum of squared residuals. That
can be verified from the residuals alone, without solving the problem again.
"""

import numpy as np

from overfit_laws import BOTH, expect, law
from overfit_laws.problems.measures import fitted, residuals
from overfit_laws.problems.polynomials import mapped, monomials
from overfit_laws.problems.search import DIGITS, problems
from overfit_laws.problems.tiers import squared_tolerance

ORDER = 40


@law("fit", "fit_surface", "fit_ridge", tiers=BOTH, problem=problems())
def test_residuals_sum_to_zero(subject, problem):
    """On average the fit is neither above nor below its training data.

    If the residuals had a mean, adding it to the constant would lower the error. Ridge leaves the
    constant free, so the same holds there.

    Catches: no intercept; a penalised intercept; centring y and not adding the mean back; rows left
    out or weighted.

    Hint: Is the constant term free to take any value, and does every row count once?
    """
    expect.close(residuals(subject, problem).mean(), 0, problem.tolerance, "the mean residual")


@law("fit", "fit_surface", tiers=BOTH, problem=problems())
def test_residuals_are_orthogonal_to_every_monomial(subject, problem):
    """No term of the model is correlated with what is left over.

    The derivative of the squared error along a column of X is −2 times that column's product with
    the residuals. At the minimum all of these vanish: Xᵀ(y − Xw) = 0, the normal equations. A
    pattern in the residuals is thus always one that the model lacks.

    Catches: unconverged gradient descent; a hidden penalty; absolute or robust loss; dropped rows.

    Hint: Your fit is not at the minimum of the plain sum of squares. What else is it minimising?
    """
    overlaps = monomials(mapped(problem.x), problem.degree).T @ residuals(subject, problem)
    what = "the mean of residual × monomial, with x mapped to [−1, 1]"
    expect.close(overlaps / problem.n, 0, problem.tolerance, what)


@law("fit", "fit_surface", problem=problems())
def test_no_nearby_polynomial_does_better(subject, problem):
    """Nudging the fit by any polynomial of its degree raises the training error.

    The squared error is a bowl in the coefficients, with a single lowest point. A step s away from
    it adds exactly the mean of s² to the MSE, in either direction.

    Catches: stopping an iteration early; rounded or shrunken coefficients.

    Hint: A small change improves your fit. Did the solver finish?
    """
    left = residuals(subject, problem)
    directions = np.linalg.qr(monomials(mapped(problem.x), problem.degree))[0]
    for size in (0.1, 0.003):
        steps = size * np.abs(problem.y).max() * np.hstack([directions, -directions])
        best = np.mean((left[:, None] - steps) ** 2, axis=0).min()
        what = "the training MSE, against a nearby polynomial's"
        expect.at_most(np.mean(left**2), best + problem.squared_tolerance, what)


@law("fit", "fit_surface", problem=problems())
def test_variation_is_explained_plus_residual(subject, problem):
    """The variance of y is the variance of the fitted values plus the training MSE.

    Residuals are at right angles to the fitted values, so this is Pythagoras' theorem. The share
    that is explained is R², which on training data can therefore only rise with the degree.

    Catches: predictions that are scaled or shrunken; no intercept.

    Hint: Is anything done to the predictions after the solve?
    """
    values = fitted(subject, problem)(problem.x)
    parts = np.mean((values - problem.y.mean()) ** 2) + np.mean((problem.y - values) ** 2)
    expect.close(parts, problem.y.var(), problem.squared_tolerance, "explained plus residual")


@law("fit", "fit_surface", problem=problems(), digits=DIGITS)
def test_one_more_row_never_lowers_the_residual_sum(subject, problem, digits):
    """More data can only be harder to fit.

    The new fit does no better on the old rows than their own best fit did, and the new row adds a
    square of its own. This is why a learning curve's training error tends to rise with n.

    Catches: a solver whose accuracy depends on the number of rows; discarding outliers.

    Hint: The smaller data set was not fitted as well as it could be.
    """
    x = np.concatenate([problem.x, problem.x[:1]])
    y = np.append(problem.y, problem.as_y(digits)[0])
    degree = problem.highest_degree(x)
    before = np.sum(residuals(subject, problem, degree=degree) ** 2)
    after = np.sum(residuals(subject, problem, x=x, y=y, degree=degree) ** 2)
    bound = before - problem.n * squared_tolerance(y)
    expect.at_least(after, bound, "the residual sum of squares with one more row")
