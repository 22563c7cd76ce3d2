"""The lasso.

The lasso charges alpha for each unit of a weight's size, where ridge charges for its square. The
price of the first unit is then not negligible, so a weak column is left out altogether. There is no
closed form, and a solver is judged by its objective, which must be within 1e-4 of the least.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import LASSO_GAP, alphas, lasso_problems

ORDER = 140


def leeway(method, X, y, alpha):
    """How far Xw may lie from its best: the objective rises by at least that distance squared."""
    return np.sqrt(LASSO_GAP * method.lasso_objective(X, y, alpha, method.lasso(X, y, alpha)))


@law("lasso", table=lasso_problems(), alpha=alphas(0.1))
def test_the_lasso_leaves_the_constant_free(subject, table, alpha):
    """With centred columns, the first weight is the mean of y at any alpha.

    The other columns add up to zero, so they cannot change the mean prediction. The constant has
    no price, and takes the value that makes the residuals add up to zero too.

    Catches: a constant that is penalised, never updated, or left out.

    Hint: Update the first weight like the others, but do not shrink it. Repeat until it settles.
    """
    method, X, y = Method.of(subject), table.X, table.y
    price = method.prices(X, alpha)[0] / (2 * table.n)  # 0, but for conventions
    constant = np.sign(y.mean()) * max(abs(y.mean()) - price, 0)
    tolerance = leeway(method, X, y, alpha) / np.sqrt(table.n)
    expect.close(subject(X, y, alpha)[0], constant, tolerance, "the first weight")


@law("lasso", slope=Cases(st.integers(-4, 4), [3, -2, 1]), alpha=alphas(0.1))
def test_on_one_column_the_lasso_is_a_soft_threshold(subject, slope, alpha):
    """One standardised column's weight is its least-squares one, moved toward 0 by alpha/2n.

    The objective is n(w − b)² + alpha·|w| and a constant, where b is the least-squares weight. On
    b's side of zero its slope vanishes at |w| = |b| − alpha/2n. If that is negative, the corner at
    zero is the minimum. Coordinate descent is this step, made for each column in turn.

    Catches: a threshold off by 2 or by n; a hard threshold; a sign that is lost; ridge's penalty.

    Hint: Differentiate the sum of squares: it brings a factor 2. Then try a negative weight.
    """
    method, X = Method.of(subject), np.array([[1.0, -1], [1, -1], [1, 1], [1, 1]])
    y = slope * X[:, 1] + [1, -1, -1, 1]
    shrunk = np.sign(slope) * max(abs(slope) - method.prices(X, alpha)[1] / 8, 0)
    expect.close(subject(X, y, alpha)[1], shrunk, leeway(method, X, y, alpha) / 2, "the slope")


@law("lasso", table=lasso_problems())
def test_a_large_lasso_penalty_leaves_only_the_constant(subject, table):
    """Once alpha exceeds 2·|xᵀy| for every centred column x, all of their weights are zero.

    That quantity is how fast the sum of squares falls as a weight leaves zero, and alpha is how
    fast the penalty rises. Ridge's weights only approach zero. The lasso's reach it at a finite
    alpha, which is where a search for alpha can start.

    Catches: ridge's penalty; a weight pushed past zero; a column that is never shrunk.

    Hint: Shrinking stops at zero: a weight smaller than the threshold does not change its sign.
    """
    method, X, y = Method.of(subject), table.X, table.y
    alpha = np.ceil(2.5 * np.abs(y @ X[:, 1:]).max() / method.prices(X, 1.0)[1] + 0.1)
    explained = np.linalg.norm(X[:, 1:] @ subject(X, y, alpha)[1:])
    what = f"the length of X[:, 1:] @ w[1:] at alpha = {alpha:g}"
    expect.at_most(explained, leeway(method, X, y, alpha), what)


@law("lasso", table=lasso_problems(), alpha=alphas(0.1))
def test_no_column_pulls_harder_than_the_lasso_penalty(subject, table, alpha):
    """Each column's pull 2·xᵀ(y − Xw) is at most alpha in size, and is ±alpha where w is not zero.

    A harder pull would pay for more of that weight. A weaker one would not pay for what is already
    there, so the weight would go back toward zero. These are the optimality conditions, and as the
    objective is convex, weights that meet them are a minimum.

    Catches: one sweep over the columns; thresholded least squares; a refit of the columns kept.

    Hint: Changing one weight changes the pull on the others. Repeat until no weight moves.
    """
    method, X, y = Method.of(subject), table.X, table.y
    w, prices = subject(X, y, alpha), method.prices(X, alpha)
    pull, distance = 2 * X.T @ (y - X @ w), leeway(method, X, y, alpha)
    slack = 2 * np.sqrt(table.n) * distance
    expect.at_most(np.abs(pull), prices + slack, "the size of 2 * X.T @ (y - X @ w)")
    used = np.abs(w) > distance / np.linalg.svd(X)[1].min()  # surely not zero at the minimum
    balance = np.where(used, prices * np.sign(w), pull)
    expect.close(pull, balance, slack, "2 * X.T @ (y - X @ w), where w is not zero")


@law("lasso", table=lasso_problems(), alpha=alphas(0.1))
def test_no_weights_have_a_lower_lasso_objective(subject, table, alpha):
    """The objective is within 1e-4 of its minimum, relative.

    Once it is known which weights are positive, negative and zero, the objective is a quadratic,
    and one linear system gives its minimum. With a few columns every such pattern can be tried,
    which gives the exact answer to hold a solver against.

    Catches: too few sweeps; a step size that never falls; weights rounded to zero.

    Hint: Print the objective after each sweep. Is it still falling when you stop?
    """
    method, X, y = Method.of(subject), table.X, table.y
    least = method.lasso_objective(X, y, alpha, method.lasso(X, y, alpha))
    reached = method.lasso_objective(X, y, alpha, subject(X, y, alpha))
    expect.at_most(reached, (1 + LASSO_GAP) * least, "the objective")
