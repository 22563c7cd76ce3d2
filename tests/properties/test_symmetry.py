"""Symmetry.

Some things about a table carry no information: the order of its rows, and the units and origin of
its columns. A fit that depends on them has learnt something that is not in the data.
"""

import numpy as np

from overfit_laws import BOTH, expect, law
from overfit_laws.problems.measures import fitted
from overfit_laws.problems.polynomials import mapped
from overfit_laws.problems.search import problems
from overfit_laws.problems.tiers import tolerance

ORDER = 60


def expect_same(observed, expected, y, what):
    # Both sides come from the subject, so each may be off by the tolerance.
    expect.close(observed, expected, 2 * tolerance(y, expected), what)


@law("fit", "fit_surface", "fit_ridge", tiers=BOTH, problem=problems())
def test_row_order_changes_nothing(subject, problem):
    """Shuffling the rows leaves the fit as it was.

    The error is a sum over rows, and a sum has no order.

    Catches: sorting x without y; taking the first and last x for the range; dropping the last row;
    one pass of stochastic gradient descent.

    Hint: Does your code treat a row specially for its position, or reorder x and y apart?
    """
    rows, at = np.roll(np.arange(problem.n)[::-1], problem.n // 3), problem.everywhere
    before = fitted(subject, problem)(at)
    after = fitted(subject, problem, x=problem.x[rows], y=problem.y[rows])(at)
    expect_same(after, before, problem.y, "the fit to reordered rows")


@law("fit", "fit_surface", tiers=BOTH, problem=problems())
def test_duplicating_every_row_changes_nothing(subject, problem):
    """Two copies of the data give the same fit as one.

    The sum of squares doubles, and its minimum stays where it was. Copies are not more data: they
    repeat the noise along with the signal, and cure no overfitting.

    Catches: a hidden penalty; a step size that ignores n; a solver that needs distinct inputs.

    Hint: What in your code depends on n, or assumes that no input repeats?
    """
    x, y, at = np.repeat(problem.x, 2, axis=0), np.repeat(problem.y, 2), problem.everywhere
    before = fitted(subject, problem)(at)
    expect_same(fitted(subject, problem, x=x, y=y)(at), before, y, "the fit to doubled rows")


@law("fit", "fit_surface", tiers=BOTH, problem=problems())
def test_the_units_of_x_change_nothing(subject, problem):
    """Shifting, scaling or reflecting the inputs, or shearing a surface, gives the same fit.

    A polynomial in ax + b is a polynomial in x of the same degree, so the same functions compete.
    The coefficients change and the predictions do not. That is the licence to centre and scale x,
    and in floating point it is a necessity: raw powers of a year are almost parallel.

    Catches: uncentred years and timestamps; a hidden penalty; terms that favour the axes.

    Hint: The same data in other units gave another answer. Which columns does your solver see?
    """
    t = mapped(problem.x)
    # For a surface: a rotation, a shear and a reflection in one.
    moved = 0.25 - t if t.ndim == 1 else t @ np.array([[0.5, 0.75], [0.75, -0.25]]) + [0.25, 0]
    degree = problem.highest_degree(moved)
    before = fitted(subject, problem, degree=degree)(problem.x)
    after = fitted(subject, problem, x=moved, degree=degree)(moved)
    expect_same(after, before, problem.y, "the fitted values in other units of x")


@law("fit", "fit_surface", "fit_ridge", tiers=BOTH, problem=problems())
def test_the_fit_follows_the_units_of_y(subject, problem):
    """Scaling and shifting y does the same to the fit.

    Degrees Celsius or Fahrenheit, it is one curve. The shift is taken up by the constant. The scale
    multiplies the squared error and a ridge penalty alike, so it moves neither's balance.

    Catches: a penalised intercept; absolute thresholds; clipping at zero; rounding predictions.

    Hint: Look for a fixed number in your code that is in the units of y.
    """
    shift, at = 3 * np.abs(problem.y).max(), problem.everywhere
    before = fitted(subject, problem)(at)
    y = (shift - problem.y) / 64
    after = fitted(subject, problem, y=y)(at)
    expect_same(after, (shift - before) / 64, y, "the fit in other units of y")
