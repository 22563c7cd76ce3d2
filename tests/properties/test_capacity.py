"""Capacity.

A model's capacity is the range of functions that it can become. For a polynomial it is counted by
p, the number of coefficients: degree + 1 for a curve, and (degree + 1)(degree + 2)/2 for a surface.
Too little leaves structure unexplained, which is underfitting. Too much follows the noise.
"""

import numpy as np

from overfit_laws import BOTH, expect, law
from overfit_laws.problems.measures import expect_predictions, fitted, hat_trace, training_mse
from overfit_laws.problems.polynomials import mapped, monomials
from overfit_laws.problems.search import DIGITS, TERMS, problems
from overfit_laws.problems.tiers import RELATIVE_TOLERANCE, TIERS, squared_tolerance

ORDER = 20


@law("fit", "fit_surface", tiers=BOTH, problem=problems(max_degree=0))
def test_degree_zero_predicts_the_mean(subject, problem):
    """The best constant is the mean of y.

    The derivative of Σ(y − c)² is −2Σ(y − c), which vanishes when c is the mean. This model ignores
    x altogether, so its training MSE, the variance of y, is the baseline for every other.

    Catches: no intercept; a degree off by one; the median for the mean; integer division.

    Hint: How many columns does your design matrix have at degree 0, and what is in them?
    """
    mean = np.full(len(problem.everywhere), problem.y.mean())
    expect_predictions(fitted(subject, problem), mean, problem, "the fit of degree 0")


@law("fit", tiers=BOTH, problem=problems(min_degree=1, max_degree=1))
def test_degree_one_is_the_textbook_line(subject, problem):
    """The best line passes through the means, with slope cov(x, y) / var(x).

    Setting both derivatives of Σ(y − a − bx)² to zero gives two equations. The first puts the line
    through (x̄, ȳ), and the second then gives b = Σ(x − x̄)(y − ȳ) / Σ(x − x̄)².

    Catches: reversed coefficients; coefficients of scaled x used on raw x; sorting x without y;
    regressing x on y; a covariance and a variance with different denominators.

    Hint: Do fitting and predicting agree on the order of the coefficients and the units of x?
    """
    t, y = mapped(problem.x), problem.y
    slope = np.sum((t - t.mean()) * (y - y.mean())) / np.sum((t - t.mean()) ** 2)
    line = y.mean() + slope * (mapped(problem.everywhere, problem.x) - t.mean())
    expect_predictions(fitted(subject, problem), line, problem, "the line")


@law("fit", "fit_surface", tiers=BOTH, problem=problems(min_degree=1))
def test_training_error_never_rises_with_degree(subject, problem):
    """A higher degree can only fit the training data better.

    Every polynomial of degree d is also one of degree d + 1, so the larger search includes the
    smaller one's winner. That is why training error cannot choose a degree: it always prefers the
    highest, whether the new term found structure or noise.

    Catches: a solver that loses accuracy as the degree grows; silent rank truncation; unconverged
    gradient descent.

    Hint: A rise means that the higher degree was not solved to its minimum. What limits your
    solver?
    """
    bound = np.inf
    for degree in range(max(0, problem.degree - 4), problem.degree + 1):
        error = training_mse(subject, problem, degree=degree)
        expect.at_most(error, bound, f"the training MSE at degree {degree}, against the one below")
        bound = error + problem.squared_tolerance


@law("fit", tiers=BOTH, problem=problems(min_degree=1, max_degree=8), digits=DIGITS)
def test_as_many_coefficients_as_points_interpolate(subject, problem, digits):
    """With n distinct inputs, the curve of degree n − 1 passes through every point.

    There are then n equations in n unknowns, and they have a solution whatever y is. A training
    error of zero therefore says nothing about the data: pure noise is fitted just as perfectly.

    Catches: a degree one too low; a hidden penalty; lowering the degree when rows are few;
    dividing by n − p.

    Hint: Does anything in your fit assume that there are more rows than coefficients?
    """
    tier, distinct = TIERS[problem.tier], np.unique(problem.x)
    for n in range(min(problem.p, len(distinct)), 1, -1):
        x = distinct[np.linspace(0, len(distinct) - 1, n).round().astype(int)]
        if tier.condition(x, n - 1) <= tier.max_condition:
            y = problem.as_y(digits)[:n]
            values = subject(x, y, n - 1)(x)
            expect.close(values, y, RELATIVE_TOLERANCE * np.abs(y).max(), "the fitted values")
            break


@law("fit", "fit_surface", tiers=BOTH, problem=problems(min_degree=1, max_degree=6), terms=TERMS)
def test_a_degree_too_low_leaves_an_error(subject, problem, terms):
    """Degree d cannot reproduce a polynomial of degree d + 1, even without noise.

    The part of the truth that lies outside the model is left in the residuals. That is bias, the
    mark of underfitting: it shows in the training error itself, and no amount of data removes it.

    Catches: a degree one too high; u²v² counted as degree 2; a predictor that memorises its rows.

    Hint: Your fit is better than its degree allows. List the terms that it really uses.
    """
    y, degree = problem.polynomial(problem.degree, terms)(problem.x), problem.degree - 1
    basis = np.linalg.qr(monomials(mapped(problem.x), degree))[0]
    floor = np.mean((y - basis @ (basis.T @ y)) ** 2)
    error = training_mse(subject, problem, y=y, degree=degree)
    expect.at_least(error, floor - squared_tolerance(y), f"the training MSE at degree {degree}")


@law("fit", "fit_surface", tiers=BOTH, problem=problems(max_degree=3, max_spare=3))
def test_the_trace_of_the_hat_matrix_counts_the_coefficients(subject, problem):
    """The trace of H is p.

    Fitted values are Hy for a matrix H that depends on x alone. Its diagonal entry, a row's
    leverage, says how far the fit follows that row's own y, and can be read off by fitting a y that
    is 1 there and 0 elsewhere. H projects onto p dimensions, so the leverages add up to p. This
    measures capacity from outside, without a look at the code.

    Catches: a degree off by one in either direction; missing or extra cross terms; a hidden
    penalty.

    Hint: The observed trace is the number of coefficients that your fit really has.
    """
    trace, allowed = hat_trace(subject, problem), problem.n * RELATIVE_TOLERANCE
    expect.close(trace, problem.p, allowed, "the trace of H")
