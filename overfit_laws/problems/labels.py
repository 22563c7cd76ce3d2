"""Problems for the laws of classification, and the arithmetic that those laws measure with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from ..laws import Cases
from .descent import ALPHAS, TOLERANCE, Bowl, Point, points, prices
from .matrices import regression, small_regressions, with_ones

Array = NDArray[Any]
MAX_SCORE = 6.0  # of |Xw|, so that no probability is below 1/400
GUARD = 1e-4  # what a guard such as log(p + 1e-7) can then change in a row's log loss
SHORTFALL = 1e-4  # how far above the least cost a solver may stop, relative


def standardised(columns: Array) -> Array:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def _tamed(at: Point) -> Point:
    """The weights halved until no score is too large."""
    while np.abs(at.X @ at.w).max() > MAX_SCORE:
        at = at.but(w=at.w / 2)
    return at


def scored(rng: np.random.Generator, n: int = 0, p: int = 0) -> Point:
    """Labels of which a third are 1, and weights that get some right and some wrong."""
    X = regression(rng, n, p).X
    w = rng.choice([-1, 1], X.shape[1]) * rng.uniform(0.4, 1.2, X.shape[1])
    y = rng.permutation(np.arange(len(X)) % 3 == 0).astype(int)
    return _tamed(Point(X, y, w.round(2), round(rng.uniform(2.1, 4.9), 1)))


@st.composite
def _small_scored(draw: st.DrawFn) -> Point:
    table = draw(small_regressions())
    w = draw(st.lists(st.integers(-2, 2), min_size=table.p, max_size=table.p))
    return _tamed(Point(table.X, table.y.astype(int) % 2, np.array(w, float), draw(ALPHAS)))


def scored_points() -> Cases:
    """Small drawn tables of labels 0 and 1, with weights at which to take a cost."""
    sizes = [(5, 2), (10, 3), (4, 4), (70, 4)]
    return Cases(_small_scored(), [scored(np.random.default_rng(n), n, p) for n, p in sizes])


def _overlapping(columns: Array, y: Array, alpha: float) -> Point:
    """The origin and a point on each axis are added under both labels: no plane parts those."""
    inputs = columns.shape[1]
    shared = np.repeat(2 * np.eye(inputs + 1, inputs), 2, axis=0)
    X = with_ones(standardised(np.vstack([columns, shared])))
    return Point(X, np.append(y, [0, 1] * (inputs + 1)), np.zeros(inputs + 1), alpha)


def overlapping(rng: np.random.Generator, n: int = 40, inputs: int = 2) -> Point:
    """Unequal classes, of which the larger scores lean to the rarer one, under a real penalty."""
    columns = rng.standard_normal((n, inputs)) + 0.5 * rng.standard_normal((n, 1))
    score = columns @ np.linspace(2, 0.5, inputs) + rng.logistic(size=n)
    y = (score > np.quantile(score, 0.75)).astype(int)
    return _overlapping(columns, y, round(rng.uniform(2.1, 3.9), 1))


@st.composite
def _small_overlapping(draw: st.DrawFn) -> Point:
    row = st.tuples(*[st.integers(-2, 2)] * draw(st.integers(1, 2)), st.integers(0, 1))
    table = np.array(draw(st.lists(row, min_size=1, max_size=6)))
    return _overlapping(table[:, :-1], table[:, -1], draw(st.sampled_from([1.0, 2.0, 0.5, 0.1])))


def overlapping_points() -> Cases:
    """What `logistic` is owed: standardised, well-conditioned columns and classes that overlap."""
    anchors = [overlapping(np.random.default_rng(n), n, k) for n, k in [(12, 1), (40, 2), (90, 3)]]
    return Cases(_small_overlapping(), [*anchors, anchors[-1].but(alpha=0.1)])


@dataclass(frozen=True, eq=False)
class LogLoss:
    """The cost scale · (Σ log loss + Σ prices · w²) under a course's conventions.

    `labels` is y as the course writes it.
    """

    X: Array
    y: Array
    labels: Array
    prices: Array
    scale: float

    @classmethod
    def of(cls, subject: Any, at: Point) -> "LogLoss":
        labels = 2 * at.y - 1 if subject.options.signed_labels else at.y
        scale = 1 if getattr(subject.options, "summed", False) else 1 / at.n
        return cls(at.X, at.y, labels, prices(subject.options, at), scale)

    def chances(self, w: Array) -> Array:
        """The probability of the label 1 in each row."""
        return np.exp(-np.logaddexp(0, -self.X @ w))

    def height(self, w: Array) -> float:
        z = self.X @ w
        return self.scale * float(np.sum(np.logaddexp(0, z) - self.y * z) + self.prices @ w**2)

    def slope(self, w: Array) -> Array:
        return self.scale * (self.X.T @ (self.chances(w) - self.y) + 2 * self.prices * w)

    def hessian(self, chances: Any) -> Array:
        """At weights that give these probabilities. It is largest where all are one half."""
        curved = (self.X.T * chances * (1 - chances)) @ self.X
        return self.scale * (curved + 2 * np.diag(self.prices))

    @property
    def steepest(self) -> float:
        """L, a bound on the curvature at any weights and in any direction."""
        return np.linalg.eigvalsh(self.hessian(0.5))[-1]

    @property
    def bottom(self) -> Array:
        """By Newton's method, with each step halved until it descends."""
        w = np.zeros(self.X.shape[1])
        for _ in range(50):
            step = np.linalg.solve(self.hessian(self.chances(w)), self.slope(w))
            if step @ self.slope(w) < 1e-14 * self.height(w):
                break
            while self.height(w - step) > self.height(w):
                step = step / 2
            w = w - step
        return w

    def height_tolerance(self, w: Array) -> float:
        return GUARD * self.scale * len(self.y) + TOLERANCE * self.height(w)

    def slope_tolerance(self, w: Array) -> float:
        terms = np.abs(self.X).sum(axis=0) + 2 * self.prices * np.abs(w)
        return TOLERANCE * self.scale * terms.max()


def solved(subject: Any, at: Point) -> tuple[Array, LogLoss, float]:
    """A solver's weights, its cost function, and how far above the least cost they may be.

    alpha is put in the course's own units, so that the problem is as easy in every course.
    """
    at = at.but(alpha=at.alpha / subject.options.alpha_factor(at.n))
    cost = LogLoss.of(subject, at)
    allowed = max(SHORTFALL, subject.options.shortfall) * cost.height(cost.bottom)
    return subject(at.X, cost.labels, at.alpha), cost, allowed


def _is_logistic(subject: Any) -> bool:
    return hasattr(subject.options, "signed_labels")


def either_points(subject: Any) -> Cases:
    """For a law of both costs: numbers for the squared error, or labels for the log loss."""
    return scored_points() if _is_logistic(subject) else points()


def objective(subject: Any, at: Point) -> Bowl | LogLoss:
    """The cost that the subject computes, or whose gradient it does."""
    return (LogLoss if _is_logistic(subject) else Bowl).of(subject, at)


def taken(subject: Any, at: Point) -> Any:
    """The subject's cost or gradient at a point, given the labels as its course writes them."""
    y = LogLoss.of(subject, at).labels if _is_logistic(subject) else at.y
    return subject(at.X, y, at.w, at.alpha)
