"""Design matrices for the laws of linear models: ones first, then columns of full rank."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from ..laws import Cases

Array = NDArray[Any]
MAX_CONDITION = 100.0  # the normal equations then keep twelve digits


@dataclass(frozen=True, eq=False)
class Regression:
    """X is (n, p), with ones first, p ≥ 2 and n > p. y is (n,), and varies."""

    X: Array
    y: Array

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def p(self) -> int:
        return int(self.X.shape[1])


def with_ones(columns: Array) -> Array:
    return np.column_stack([np.ones(len(columns)), columns])


def regression(rng: np.random.Generator, n: int = 0, p: int = 0) -> Regression:
    """A noisy plane over uncentred, correlated columns of unlike scales. A size of 0 is drawn."""
    p = p or int(rng.integers(2, 6))
    n = n or int(rng.integers(4 * p, 8 * p))
    columns = rng.standard_normal((n, p - 1)) + 0.5 * rng.standard_normal((n, 1))
    X = with_ones((columns + rng.uniform(0.3, 1, p - 1)) * rng.uniform(0.5, 1.5, p - 1)).round(2)
    w = rng.choice([-1, 1], p) * rng.uniform(0.5, 1.5, p)
    return Regression(X, (X @ w + rng.standard_normal(n)).round(2))


@st.composite
def small_regressions(draw: st.DrawFn, max_columns: int = 4, max_spare: int = 5) -> Regression:
    """Small whole numbers, all drawn. Rows along the axes are added if the rank needs them."""
    # The table is drawn at full width and cut afterwards, so that its columns can shrink away.
    p = draw(st.integers(2, max_columns))
    row = st.tuples(st.integers(-9, 9), *[st.integers(-3, 3)] * (max_columns - 1))
    table = np.array(draw(st.lists(row, min_size=3, max_size=max_columns + max_spare)), float)
    X, y = with_ones(table[: p + max_spare, 1:p]), table[: p + max_spare, 0]
    for axis in np.vstack([np.eye(p - 1), -np.eye(p - 1)]):
        if len(X) <= p or np.linalg.cond(X) > MAX_CONDITION:
            X = np.vstack([X, [1, *axis]])
    y = np.resize(y, len(X))
    y[-1] += not np.ptp(y)
    return Regression(X, y)


def regressions(max_columns: int = 4, max_spare: int = 5) -> Cases:
    """Small drawn tables, anchored by a few larger ones."""
    sizes = [(5, 2), (9, 3), (30, max_columns + 1)]
    anchors = [regression(np.random.default_rng(n), n, p) for n, p in sizes]
    return Cases(small_regressions(max_columns, max_spare), anchors)
