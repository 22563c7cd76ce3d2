"""The suite's own polynomial arithmetic. Inputs are (n,) for a curve and (n, 2) for a surface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Field = Callable[[Array], Array]  # a value at each input


def monomials(x: Array, degree: int) -> Array:
    """One column for each monomial, the constant first and then by total degree."""
    if x.ndim == 1:
        return np.vander(x, degree + 1, increasing=True)
    u, v = monomials(x[:, 0], degree), monomials(x[:, 1], degree)
    return np.column_stack(
        [u[:, total - j] * v[:, j] for total in range(degree + 1) for j in range(total + 1)]
    )


def count_terms(degree: int, inputs: int) -> int:
    """p, the number of coefficients."""
    return degree + 1 if inputs == 1 else (degree + 1) * (degree + 2) // 2


def mapped(x: Array, training: Array | None = None) -> Array:
    """`x` under the map that takes each training input onto [-1, 1]."""
    training = x if training is None else training
    low, high = training.min(axis=0), training.max(axis=0)
    return (2.0 * (x - low) - (high - low)) / (high - low)
