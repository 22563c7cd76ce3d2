"""Mistakes in `linear_prediction` and `column_powers`."""

import numpy as np

from overfit_laws import mistakes


@mistakes(
    "linear_prediction",
    {
        "the prediction without the first weight": lambda X, w: X[:, 1:] @ w[1:],
        "the prediction with the first weight added again": lambda X, w: X @ w + w[0],
        "the mean of each row's products, not their sum": lambda X, w: X @ w / len(w),
        "the prediction with the weights reversed": lambda X, w: X @ w[::-1],
    },
    "a_linear_prediction_is_a_weighted_sum_of_the_columns",
)
def with_product(product, right, X, w):
    return product(X, w)


@mistakes(
    "column_powers",
    {
        "X times j in place of X to the power j": lambda X, j, top: X * j if j else X**0,
        "each block the square of the one before": lambda X, j, top: X ** (2**j // 2),
        "the powers in falling order": lambda X, j, top: X ** (top - j),
        "the powers from 1 upward in falling order": lambda X, j, top: X ** (j and top + 1 - j),
        "powers that are each one too high": lambda X, j, top: X ** (j + 1),
        "powers that are one too low, after the ones": lambda X, j, top: X ** max(j - 1, 0),
        "the highest power in every block": lambda X, j, top: X ** (j and top),
        "the powers with the highest left as zeros": lambda X, j, top: X**j * (j < top),
    },
    "every_column_is_raised_to_every_power",
)
def with_block(block, right, X, degree):
    return np.stack([block(X, j, degree) for j in range(degree + 1)], axis=1)
