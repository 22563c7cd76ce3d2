"""Small arrays for the laws of features, scores and weights, drawn from coarse grids."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..laws import Cases
from .matrices import Array, Regression, regression, small_regressions, with_ones

LASSO_GAP = 1e-4  # how far above its minimum the lasso's objective may be, relative
LASSO_CONDITION = 10.0

WHOLE = st.integers(-9, 9)
HALVES = st.integers(-6, 6).map(lambda k: k / 2)


def allowed(subject: Any, *values: Any) -> float:
    """The course's accuracy, on the scale of the largest of these values and at least of 1."""
    accuracy = getattr(subject.options, "accuracy", subject.function.tolerance)
    return accuracy * max(np.max(np.abs(each), initial=1) for each in (1, *values))


def _rows(cell: st.SearchStrategy[Any], columns: int, least: int) -> st.SearchStrategy[Array]:
    rows = st.lists(st.tuples(*[cell] * columns), min_size=least, max_size=least + 4)
    return rows.map(lambda drawn: np.array(drawn, float))


def inputs() -> Cases:
    """One input, unsorted, with either sign and perhaps repeated."""
    anchors = [[2.0, -3.0, 0.5, 2.0, 0.0], [1.5], [3.0, -0.5, 2.0]]
    return Cases(_rows(HALVES, 1, 1).map(np.ravel), _arrays(anchors))


def points() -> Cases:
    anchors = [[[2.0, 3.0], [-1.5, 0.5], [0.0, -2.0]], [[2.0, 3.0]], [[-2.0, 0.5], [3.0, 1.5]]]
    return Cases(_rows(HALVES, 2, 1), _arrays(anchors))


def _arrays(anchors: list[Any]) -> list[Array]:
    return [np.array(each, float) for each in anchors]


def degrees(subject: Any) -> Cases:
    """From the least degree that the course asks for."""
    options = vars(subject.options)
    least = max(options.get("least_degree", 0), int(not options["constant_column"]))
    return Cases(st.integers(least, 5), [3, 2, 4, least, 1, 7])


def _varying(table: Array) -> Array:
    table[-1] += np.ptp(table, axis=0) == 0
    return table


def scored() -> Cases:
    """(y, predicted), where y varies."""
    tables = _rows(WHOLE, 2, 2).map(lambda t: (_varying(t[:, :1]).ravel(), t[:, 1]))
    anchors = [
        ([1, 4, -2, 7], [2, 1, -2, 9.5]),
        ([0.5, 0.25, 0], [-3, 0.5, 6]),
        ([3, 1, 2, 8, 5], [3.5, 0, 4, 2, 5.25]),
    ]
    return Cases(tables, [tuple(_arrays(list(each))) for each in anchors])


@st.composite
def _two_tables(draw: st.DrawFn) -> tuple[Array, Array]:
    columns = draw(st.integers(2, 3))
    return _varying(draw(_rows(WHOLE, columns, 2))), draw(_rows(WHOLE, columns, 1))


def two_tables() -> Cases:
    """(train, other), where no column of train is constant."""
    anchors = [
        ([[1, 10], [2, 30], [6, 20], [3, 70]], [[0, 50], [9, 5], [4, 15]]),
        ([[0.1, -4], [0.4, 9]], [[2, 1]]),
        ([[1, 0, 5], [2, 7, -3], [6, 1, 0]], [[3, 3, 1], [-5, 2, 8], [0, 9, 4]]),
    ]
    return Cases(_two_tables(), [tuple(_arrays(list(each))) for each in anchors])


@st.composite
def _ensembles(draw: st.DrawFn) -> tuple[Array, Array]:
    table = draw(_rows(WHOLE, draw(st.integers(1, 4)), 3))
    return table[1:], table[0]


def ensembles() -> Cases:
    """(predictions, truth), from two fits or more."""
    anchors = [
        ([[1, 5], [2, -1], [6, 0]], [1, 4]),
        ([[0, 3, 8], [2, -4, 7], [7, 0, 1]], [-1, 2, 5]),
        ([[1, 2, 0, 9], [4, -2, 1, 6]], [0, 3, 3, 5]),
    ]
    return Cases(_ensembles(), [tuple(_arrays(list(each))) for each in anchors])


def alphas(least: float = 0.0) -> Cases:
    grid = [alpha for alpha in (1.0, 0.0, 0.1, 0.5, 2.0, 5.0, 20.0) if alpha >= least]
    return Cases(st.sampled_from(grid), [3.0, 0.4, 12.0])


def for_lasso(table: Regression) -> Regression:
    """The table as the lasso's contract has it: standardised, well conditioned and noisy."""
    columns = table.X[:, 1:]
    X = with_ones((columns - columns.mean(axis=0)) / columns.std(axis=0))
    while np.linalg.cond(X) > LASSO_CONDITION:  # one standardised column has the condition 1
        X = X[:, :-1]
    unfitted = np.linalg.qr(X, "complete")[0][:, X.shape[1] :]
    noise = unfitted.T @ table.y
    quiet = noise @ noise < 0.01 * table.y @ table.y + 1
    extra = np.sqrt(0.05 * table.y @ table.y + 4) * unfitted[:, 0] if quiet else 0
    return replace(table, X=X, y=(table.y + extra).round(2))


def lasso_problems() -> Cases:
    sizes = [(6, 2), (12, 3), (30, 5)]
    anchors = [for_lasso(regression(np.random.default_rng(n), n, p)) for n, p in sizes]
    return Cases(small_regressions().map(for_lasso), anchors)
