"""Problems for nearest neighbours. No tie, of distance or of votes, is ever put to a learner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from ..laws import Cases

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """Distinct labelled rows, and new rows. All are whole numbers, so distances are exact."""

    X: Array
    y: Array
    new: Array
    k: int

    def winner(self, row: Array, k: int) -> int | None:
        """The commonest label among a row's k nearest, unless a tie leaves it open."""
        distances = np.sum((self.X - row) ** 2, axis=1)
        near = self.y[distances <= np.sort(distances)[k - 1]]
        (label, most), (_, next_most) = [*Counter(near.tolist()).most_common(2), (0, 0)][:2]
        return label if len(near) == k and most > next_most else None

    def clear(self, k: int) -> tuple[Array, Array]:
        """The new rows that have a winner, perhaps none, and those winners."""
        winners = np.array([self.winner(row, k) for row in self.new])
        decided = np.array([each is not None for each in winners])
        return self.new[decided], winners[decided].astype(int)


def _scattered(n: int, p: int, k: int) -> Neighborhood:
    """Labels that owe nothing to position, so that any change of neighbours shows."""
    rng = np.random.default_rng(n)
    X, new = (rng.normal(5, 6 * np.arange(1, p + 1), (rows, p)).round() for rows in (n, n + 9))
    X = rng.permutation(np.unique(X, axis=0))
    return Neighborhood(X, rng.choice([0, 3, 4, 9], len(X), p=[0.2, 0.4, 0.3, 0.1]), new, k)


@st.composite
def _small(draw: st.DrawFn) -> Neighborhood:
    row = st.tuples(*[st.integers(-5, 5)] * draw(st.integers(2, 3)))
    X = np.array(draw(st.lists(row, min_size=2, max_size=8, unique=True)), float)
    y = np.array(draw(st.lists(st.integers(0, 4), min_size=len(X), max_size=len(X))))
    new = np.array(draw(st.lists(row, min_size=1, max_size=4)), float)
    return Neighborhood(X, y, new, draw(st.integers(1, len(X))))


def _one_new_row(near: Neighborhood) -> Iterator[Neighborhood]:
    """Each new row by itself: among its closest rows only, and then among them all."""
    for kept in (near.k + 1, near.k + 3, len(near.y)):
        for row in near.new:
            rows = np.sort(np.argsort(np.sum((near.X - row) ** 2, axis=1))[:kept])
            yield Neighborhood(near.X[rows], near.y[rows], row[None], near.k)


def neighborhoods() -> Cases:
    sizes = [(7, 2, 3), (15, 2, 4), (25, 3, 5), (45, 4, 9)]
    return Cases(_small(), [_scattered(*each) for each in sizes], _one_new_row)
