"""Two functions that several public courses set, and that none of our own courses does."""

import numpy as np

from .. import kinds
from ..declaration import function
from ..problems.descent import point
from .conventions import Array


def _rows_and_weights(rng: np.random.Generator) -> tuple[Array, Array]:
    at = point(rng)
    return at.X, at.w


@function(kinds.Array(lambda X, w: (len(X),)), sample=_rows_and_weights)
def linear_prediction(X: Array, w: Array) -> Array:
    """Return X @ w, of shape (n,). No column is added to X."""
    return X @ w


@function(
    kinds.Array(lambda X, degree: (len(X), degree + 1, X.shape[1])),
    sample=lambda rng: (rng.uniform(-2, 3, (6, 2)), int(rng.integers(3, 6))),
)
def column_powers(X: Array, degree: int) -> Array:
    """Return an array of shape (n, degree + 1, p) whose slice [:, j] is X**j. degree >= 1."""
    return np.stack([X**power for power in range(degree + 1)], axis=1)
