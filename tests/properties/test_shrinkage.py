"""Shrinkage.

Ridge and the lasso add a price for large weights to the sum of squared residuals: alpha times the
sum of the weights' squares, or of their sizes. Both give up some fit to the training rows for
weights that vary less from sample to sample. The first column is ones, and its weight is free.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.matrices import regressions, with_ones
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import allowed, alphas

ORDER = 130


@law("ridge", table=regressions())
def test_ridge_without_a_penalty_is_least_squares(subject, table):
    """At alpha = 0, ridge gives the least-squares weights.

    The objective is then the sum of squared residuals alone. Least squares is one end of a path of
    fits, and alpha says how far along it to go.

    Catches: an added column; weights in other units than X's; a default that replaces alpha = 0.

    Hint: Get this case right first: the weights solve XᵀXw = Xᵀy, with X just as it is given.
    If you solve by iteration, check that it has converged.
    """
    w = np.linalg.lstsq(Method.of(subject).design(table.X), table.y)[0]
    expect.close(subject(table.X, table.y, 0.0), w, allowed(subject, w), "the weights at alpha = 0")


@law("ridge", table=regressions(), alpha=alphas())
def test_shifting_y_moves_only_the_constant(subject, table, alpha):
    """Adding 10 to every y adds 10 to the first weight, and leaves the others alone.

    Where the zero of y lies is an accident of its units, as with Celsius and kelvin. A penalty on
    the constant would pull every prediction toward that zero, and the slopes would bend to make up.

    Catches: a penalised constant; the wrong weight exempt; a centred y whose mean is not put back.

    Hint: The matrix that you add to XᵀX should have a zero in its first place.
    """
    before, after = (subject(table.X, table.y + shift, alpha) for shift in (0, 10))
    moved = 10 * np.eye(table.p)[0]
    expect.close(
        after - before, moved, allowed(subject, before, after), "the change in the weights"
    )


@law("ridge", table=regressions(), alpha=alphas(0.1))
def test_a_larger_penalty_gives_shorter_weights(subject, table, alpha):
    """The sum of the penalised weights' squares never rises with alpha.

    If a dearer penalty bought longer weights, they would have to fit better by enough to pay for
    it, and would then have won at the cheaper one too. A single weight can still grow, as it takes
    over from a correlated one.

    Catches: a penalty with the wrong sign; 1/alpha for alpha.

    Hint: The penalty is added to the cost, so it is added to the diagonal of XᵀX.
    """
    priced = Method.of(subject).prices(table.X, 1.0) > 0
    bound = np.inf
    for each in (0.0, alpha, 4 * alpha):
        w = subject(table.X, table.y, each)
        length = np.linalg.norm(w[priced])
        expect.at_most(length, bound, f"the length of the penalised weights at alpha = {each:g}")
        bound = length + allowed(subject, w)


@law("ridge", table=regressions(), alpha=alphas(0.1))
def test_each_ridge_weight_balances_its_pull_against_its_price(subject, table, alpha):
    """At ridge's weights, Xᵀ(y − Xw) is alpha·w, with 0 in the constant's place.

    The left side is how hard the residuals pull on each weight, and the right side how hard the
    penalty pulls back. Setting the objective's gradient to zero says that they are equal, and
    rearranging gives (XᵀX + alpha·D)w = Xᵀy, where D is the identity with its first 1 made 0.

    Catches: alpha scaled by n, 2 or a half, or squared; alpha added to every entry of XᵀX.

    Hint: Differentiate your own objective. Is its first term a sum, a mean, or half of one?
    """
    method, y = Method.of(subject), table.y
    X, w = method.design(table.X), subject(table.X, y, alpha)
    pull, price = X.T @ (y - X @ w), method.prices(X, alpha) * w
    expect.close(pull, price, allowed(subject, np.abs(y) @ np.abs(X)), "X.T @ (y - X @ w)")


@law("ridge", table=regressions())
def test_a_huge_ridge_penalty_leaves_only_the_constant(subject, table):
    """As alpha grows without limit, the weights tend to (mean of y, 0, 0, …).

    Every weight that has a price becomes too dear, and the free one does what it can alone. This
    is the other end of the path: no variance from the inputs, and all the bias of a constant.

    Catches: a penalised constant; a second weight that is exempt; a cap on alpha.

    Hint: Which weights does your penalty reach? It should be all but the first.
    """
    method, y = Method.of(subject), table.y
    X, alpha = method.design(table.X), 1e6
    price = method.prices(X, alpha)[-1]
    # A weight is its pull over its price, and the residuals are no longer than y.
    slopes = np.linalg.norm(X, axis=0) * np.linalg.norm(y) / price
    slopes[0] += np.abs(X.mean(axis=0)) @ slopes
    limit = np.eye(table.p)[0] * y.mean() * (not method.constant_penalised)
    w = subject(table.X, y, alpha)
    expect.close(w, limit, slopes + allowed(subject, y), "the weights at alpha = 1e6")


@law("ridge", table=regressions(), alpha=alphas(0.1))
def test_ridge_shares_a_weight_equally_between_twin_columns(subject, table, alpha):
    """Two copies of a column get half each of the weight that one would get at half the alpha.

    Least squares cannot choose among the ways to split a weight between copies. Ridge can, since
    a² + b² is least, for a given sum, when a = b. The pair then costs half as much as one weight.
    Any alpha > 0 makes the fit unique, however the columns depend on each other.

    Catches: shrinking the least-squares weights afterwards; a penalty added after inverting.

    Hint: Add the penalty to XᵀX first, and then solve. XᵀX alone may have no inverse.
    """
    column = table.X[:, 1]
    constant, slope = Method.of(subject).ridge(with_ones(column), table.y, alpha / 2)
    w = subject(with_ones(np.column_stack([column, column])), table.y, alpha)
    if subject.options.constant_penalised:  # the constant's own price was not halved
        constant, slope = w[0], w[1] + w[2]
    expect.close(w, [constant, slope / 2, slope / 2], allowed(subject, w), "the weights")


@law("ridge", table=regressions(), alpha=alphas(0.1))
def test_ridge_fits_more_columns_than_rows(subject, table, alpha):
    """With two rows and four columns, ridge still has one best answer.

    Many weights now fit the rows exactly, and the penalty decides among them. That is how a model
    with more weights than data can be fitted at all, and how a learning curve can start at one row.

    Catches: an identity matrix as large as the rows; a wide X that is transposed or refused.

    Hint: XᵀX has one row and one column for each weight, however many rows X has.
    """
    X, y = np.array([[1.0, 2, -1, 0], [1, 0, 1, 3]]), table.y[:2]
    w = Method.of(subject).ridge(X, y, alpha)
    expect.close(subject(X, y, alpha), w, allowed(subject, w), "the weights")
