"""Least squares in matrices.

A linear model predicts Xw: one weight for each column of X. Least squares takes the weights that
bring Xw closest to y. The constant is not special. It is the weight of a column of ones, if X has
one.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.matrices import regressions, with_ones
from overfit_laws.problems.tables import allowed

ORDER = 120


@law("least_squares", table=regressions())
def test_planted_weights_are_recovered(subject, table):
    """If y is exactly Xw, the fit gives back w.

    Those weights have no error at all, and with independent columns no others do. This is the
    first check to make of any fitting code: plant an answer and see whether it comes back.

    Catches: an added column; weights in reverse; a hidden penalty; a missing inverse; one slope
    fitted at a time.

    Hint: The weights solve XᵀXw = Xᵀy. In numpy `@` is the matrix product, and `*` is not. If
    you solve by iteration, check that it has converged.
    """
    w = np.resize([2.0, -3.0, 0.5], table.p)
    expect.close(subject(table.X, table.X @ w), w, allowed(subject, w), "the weights")


@law("least_squares", table=regressions())
def test_residuals_are_orthogonal_to_every_column(subject, table):
    """At the best weights, Xᵀ(y − Xw) = 0.

    If the residuals still leant along some column, a little more of that column would shorten
    them. These p conditions are the normal equations, and only one w meets them all.

    Catches: a fit to some of the rows; the least absolute error; a descent that stops early.

    Hint: Print X.T @ (y - X @ w). Does every row count once in your fit?
    """
    X, y = table.X, table.y
    lean = X.T @ (y - X @ subject(X, y))
    expect.close(lean, 0, allowed(subject, np.abs(y) @ np.abs(X)), "X.T @ (y - X @ w)")


@law("least_squares", table=regressions())
def test_mixing_the_columns_leaves_the_fitted_values_alone(subject, table):
    """Replacing each column by a mixture of them changes the weights, but not Xw.

    The fit is the point nearest to y among all that the columns can reach, and an invertible
    mixture reaches the same ones. So least squares needs no scaling, and no column need be ones.

    Catches: a first column that is taken to be ones; centring X or y.

    Hint: Do you treat the first column differently from the others?
    """
    X, y = table.X, table.y
    mixed = 2 * X + np.roll(X, -1, axis=1)
    fitted, again = X @ subject(X, y), mixed @ subject(mixed, y)
    expect.close(again, fitted, allowed(subject, y), "the fitted values, from mixed columns")


@law("least_squares", table=regressions())
def test_as_many_columns_as_rows_leave_no_residual(subject, table):
    """With p independent rows and p columns, Xw = y for any y.

    There is then one unknown for each equation. A training error of zero is a fact about the shape
    of X, and no evidence that the model has learnt anything.

    Catches: a solver that needs spare rows; a square X taken for its transpose.

    Hint: Does anything in your function depend on whether X has more rows than columns?
    """
    X, y = with_ones(2 * np.eye(table.p)[:, 1:]), table.y[: table.p]
    expect.close(X @ subject(X, y), y, allowed(subject, y), "the fitted values")


@law("least_squares", tiers=["numerics"])
def test_nearly_parallel_columns_do_not_spoil_the_weights(subject):
    """Planted weights come back to four digits when X has a condition number near 1e8.

    A solver loses about as many of its sixteen digits as the condition number has. Forming XᵀX
    squares that number, so the normal equations lose them all here. QR and the SVD work on X
    itself, and lose half.

    Catches: inverting or solving XᵀX; single precision.

    Hint: Print np.linalg.cond(X) and np.linalg.cond(X.T @ X). np.linalg.lstsq never forms XᵀX.
    """
    x, w = np.arange(6.0), np.array([1.0, 2.0, -1.0])
    for wobble in ([1, -1, 0, 1, -1, 0], [0, 1, -1, -1, 1, 1]):
        X = np.column_stack([np.ones(6), x, x + 1e-7 * np.array(wobble)])
        expect.close(subject(X, X @ w), w, 1e-4, "the weights")
