"""Problems for the laws of descent, and the ridge cost as the bowl that it is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from ..laws import Cases
from .matrices import regression, small_regressions, with_ones

Array = NDArray[Any]
TOLERANCE = 1e-6  # of the terms that make up a result: far above rounding, far below any mistake
ALPHAS = st.sampled_from([0.0, 1.0, 2.0, 5.0, 0.5])


@dataclass(frozen=True, eq=False)
class Point:
    """A table, a penalty, and the weights at which a cost is taken or a descent starts."""

    X: Array
    y: Array
    w: Array
    alpha: float

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def arguments(self) -> tuple[Array, Array, Array, float]:
        return self.X, self.y, self.w, self.alpha

    def rows(self, chosen: Any) -> "Point":
        return replace(self, X=self.X[chosen], y=self.y[chosen])

    def but(self, **changes: Any) -> "Point":
        return replace(self, **changes)


def point(rng: np.random.Generator, n: int = 0, p: int = 0) -> Point:
    """Weights far from the best, and a penalty that matters. A size of 0 is drawn."""
    table = regression(rng, n, p)
    w = rng.choice([-1, 1], table.p) * rng.uniform(0.3, 1.5, table.p)
    return Point(table.X, table.y, w.round(2), round(rng.uniform(2.1, 4.9), 1))


@st.composite
def small_points(draw: st.DrawFn) -> Point:
    table = draw(small_regressions())
    w = draw(st.lists(st.integers(-3, 3), min_size=table.p, max_size=table.p))
    return Point(table.X, table.y, np.array(w, float), draw(ALPHAS))


def points() -> Cases:
    """Small drawn problems. The anchors include a square X, and more rows than a usual batch."""
    sizes = [(5, 2), (9, 3), (3, 3), (70, 4)]
    anchors = [point(np.random.default_rng(n), n, p) for n, p in sizes]
    return Cases(small_points(), anchors)


def prices(options: Any, at: Point) -> Array:
    """What each squared weight is multiplied by, beside a plain sum over the rows."""
    each = np.full(at.X.shape[1], at.alpha * options.alpha_factor(at.n), dtype=float)
    each[0] *= options.constant_penalised
    return each * getattr(options, "penalised", True)


@dataclass(frozen=True, eq=False)
class Bowl:
    """The cost scale · (‖y − Xw‖² + Σ prices · w²) under a course's conventions, and a start."""

    X: Array
    y: Array
    prices: Array
    scale: float
    start: Array
    settled: float  # a descent may stop once a step changes the cost by less than this

    @classmethod
    def of(cls, subject: Any, at: Point) -> "Bowl":
        given = vars(subject.options)
        scale = (0.5 if given["halved"] else 1) / (1 if given.get("summed") else at.n)
        start = np.zeros_like(at.w) if given.get("from_zeros") else at.w
        return cls(at.X, at.y, prices(subject.options, at), scale, start, given.get("settled", 0))

    def height(self, w: Array) -> float:
        return self.scale * float(np.sum((self.y - self.X @ w) ** 2) + self.prices @ w**2)

    def slope(self, w: Array) -> Array:
        return self.hessian @ w - 2 * self.scale * self.X.T @ self.y

    def row_slope(self, row: int, w: Array) -> Array:
        """The gradient of one row's term, at w or at each row of w. Over the rows, its mean is
        `slope`.
        """
        x, n = self.X[row], len(self.y)
        return 2 * self.scale * (n * np.multiply.outer(w @ x - self.y[row], x) + self.prices * w)

    @property
    def hessian(self) -> Array:
        return 2 * self.scale * (self.X.T @ self.X + np.diag(self.prices))

    @property
    def steepest(self) -> float:
        """L, the largest curvature in any direction."""
        return np.linalg.eigvalsh(self.hessian)[-1]

    @property
    def flattest(self) -> float:
        return np.linalg.eigvalsh(self.hessian)[0]

    @property
    def bottom(self) -> Array:
        return np.linalg.solve(self.hessian, -self.slope(np.zeros_like(self.start)))

    @property
    def rate(self) -> float:
        """One with which no step overshoots."""
        return _short_rate(self.steepest)

    @property
    def row_rate(self) -> float:
        """One with which no step on a single row overshoots."""
        longest = len(self.y) * np.max(np.sum(self.X**2, axis=1))
        return _short_rate(2 * self.scale * (longest + self.prices.max()))

    def height_tolerance(self, w: Array) -> float:
        terms = np.abs(self.y) + np.abs(self.X) @ np.abs(w)
        return TOLERANCE * self.scale * float(terms @ terms + self.prices @ w**2)

    def slope_tolerance(self, w: Array) -> float:
        terms = np.abs(self.hessian) @ np.abs(w) + 2 * self.scale * np.abs(self.y) @ np.abs(self.X)
        return TOLERANCE * terms.max()

    def weight_tolerance(self, rate: float, steps: int) -> float:
        """Rounding, and what a descent that may stop when it has settled could leave undone."""
        rounding = TOLERANCE * (np.abs(self.start).max() + np.abs(self.y).max() + 1)
        if not self.settled:
            return rounding
        # With rate ≤ 1/L a step gains at least rate·‖g‖²/2, and ‖g‖ only falls after that.
        return rounding + min(rate * steps, 1 / self.flattest) * np.sqrt(2 * self.settled / rate)


def _short_rate(curvature: float) -> float:
    """A number with one digit, below 1 / curvature."""
    return float(f"{0.6 / curvature:.1g}")


def own_columns(n: int) -> Array:
    """A design in which row i alone has a 1 in column i + 1, so that w[i + 1] records its use."""
    return with_ones(np.eye(n))
