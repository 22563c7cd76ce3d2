"""Tables of inputs.

With several inputs, a model's features and its predictions are operations on a whole matrix. The
shapes are where they go wrong.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.descent import points

ORDER = 99


@law("linear_prediction", at=points(), rows=Cases(st.integers(1, 9), [1, 9, 2]))
def test_a_linear_prediction_is_a_weighted_sum_of_the_columns(subject, at, rows):
    """Each row's prediction is the sum of its entries times the weights.

    That is all a linear model is. The constant needs no case of its own: it is the weight of a
    column of ones, which the caller has supplied.

    Catches: a product by element with no sum; an intercept added twice; a single row squeezed.

    Hint: X has a column for each weight. Which axis of X does the sum run over?
    """
    X = at.X[:rows]
    expected = sum(weight * values for weight, values in zip(at.w, X.T, strict=True))
    expect.close(subject(X, at.w), expected, 1e-6 * (1 + np.abs(X) @ np.abs(at.w)), "X times w")


@law("column_powers", at=points(), degree=Cases(st.integers(1, 5), [1, 3, 5, 4]))
def test_every_column_is_raised_to_every_power(subject, at, degree):
    """Each block of features is the block before it times X, entry by entry.

    Each input gets a polynomial of its own, and no input is multiplied by another. The model is a
    sum of curves, and has degree × p terms where a full polynomial has far more.

    Catches: squaring the last block; powers in falling order; one input's powers kept together.

    Hint: Take X = [[2, 3]] and write out the blocks that you expect.
    """
    X = at.X + at.w  # no column of ones, which is the same at every power
    expected = np.cumprod(np.stack([np.ones_like(X), *[X] * degree], axis=1), axis=1)
    expect.close(subject(X, degree), expected, 1e-6 * (1 + np.abs(expected)), "the powers")
