"""Training rows, validation rows and folds, for the laws of validation.

Each X holds the powers 1, x, x², … of one input, so these laws also serve a course whose functions
take x and a degree. Training inputs are distinct, so any p rows of X have full rank.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..laws import Cases
from .matrices import Array
from .polynomials import monomials

# No two have the same square, so no power is constant on any two rows.
INPUTS = (0.4, -1.1, 1.4, -0.1, -1.6, 0.9, -0.6, 1.9, 0.2, -1.3, 1.2, -0.8, 1.7, -0.3, 0.7, -1.8)


@dataclass(frozen=True, eq=False)
class Holdout:
    """At least p + 2 training rows, and any number of validation rows."""

    X: Array
    y: Array
    X_val: Array
    y_val: Array

    @property
    def rows(self) -> tuple[Array, Array, Array, Array]:
        return self.X, self.y, self.X_val, self.y_val

    def sizes(self) -> Array:
        """A few rising sizes, the last of them n, on which a fit needs no penalty."""
        n, p = self.X.shape
        return np.unique(np.linspace(p + 1, n, 3).astype(int))


@dataclass(frozen=True, eq=False)
class Folded:
    """Rows in folds. More than p rows are left when any fold is taken out."""

    X: Array
    y: Array
    folds: list[Array]


def holdout(rng: np.random.Generator, n: int, n_val: int, degree: int) -> Holdout:
    """A noisy wave. Its validation rows reach further than its training rows."""
    x = rng.permutation(np.linspace(-1.5, 1.8, n) + rng.uniform(0, 1 / n, n)).round(2)
    x = np.concatenate([x, rng.uniform(-2, 2.2, n_val).round(2)])
    X, y = monomials(x, degree), (1.5 + np.sin(1.5 * x) + rng.standard_normal(len(x))).round(2)
    return Holdout(X[:n], y[:n], X[n:], y[n:])


def folded(rng: np.random.Generator, sizes: list[int], degree: int) -> Folded:
    table = holdout(rng, sum(sizes), 0, degree)
    return Folded(table.X, table.y, np.split(rng.permutation(sum(sizes)), np.cumsum(sizes)[:-1]))


def _draw_rows(draw: st.DrawFn, n: int, degree: int) -> tuple[Array, Array]:
    x = np.array(draw(st.permutations(INPUTS[: max(n, 8)]))[:n])
    y = draw(st.lists(st.integers(-9, 9), min_size=n, max_size=n))
    return monomials(x, degree).round(6), np.array(y, float)


@st.composite
def _holdouts(draw: st.DrawFn) -> Holdout:
    degree = draw(st.integers(1, 2))
    training = _draw_rows(draw, degree + draw(st.integers(3, 6)), degree)
    return Holdout(*training, *_draw_rows(draw, draw(st.integers(1, 9)), degree))


def holdouts() -> Cases:
    """The anchors have more validation rows than training rows, fewer, and as many."""
    shapes = [(6, 9, 1), (12, 4, 2), (10, 10, 3)]
    return Cases(_holdouts(), [holdout(np.random.default_rng(each), *each) for each in shapes])


@st.composite
def _foldeds(draw: st.DrawFn, equal: bool) -> Folded:
    degree = draw(st.integers(1, 2))
    sizes = draw(st.lists(st.integers(1, 4), min_size=2, max_size=4))
    sizes = sizes[:1] * len(sizes) if equal else sizes
    while sum(sizes) - max(sizes) < degree + 2:
        sizes.append(sizes[0])
    order = np.array(draw(st.permutations(range(sum(sizes)))))
    return Folded(*_draw_rows(draw, sum(sizes), degree), np.split(order, np.cumsum(sizes)[:-1]))


def foldeds(subject: Any) -> Cases:
    """Unequal folds, unless the course has only equal ones."""
    equal = subject.options.drop_remainder
    shapes = [([3, 2, 4], 1), ([5, 7], 2), ([4, 3, 2, 4, 3], 3)]
    anchors = [
        folded(np.random.default_rng(degree), sizes[:1] * len(sizes) if equal else sizes, degree)
        for sizes, degree in shapes
    ]
    return Cases(_foldeds(equal), anchors)


def penalties(subject: Any) -> Cases:
    """One alpha. A course that standardises inside its fits may try them on too few rows for 0."""
    grid = [1.0, 0.1, 0.5, 5.0, 20.0] + [0.0] * (subject.options.scaler is None)
    return Cases(st.sampled_from(grid), [3.0, 0.4, 1.5])


def grids(subject: Any) -> Cases:
    """Distinct alphas in any order, unless the course fixes its own."""
    if subject.options.grid:
        return Cases(st.just(np.array(subject.options.grid)), [np.array(subject.options.grid)])
    drawn = st.lists(
        st.sampled_from([1.0, 0.0, 0.1, 3.0, 30.0]), min_size=1, max_size=5, unique=True
    )
    anchors = [[2.5, 0.0, 40.0, 0.3], [0.1, 1.0, 10.0], [100.0, 5.0, 0.5, 0.01]]
    return Cases(drawn.map(np.array), [np.array(each) for each in anchors])
