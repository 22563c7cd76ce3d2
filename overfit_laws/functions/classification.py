"""The functions of the course `classification`."""

from typing import Any

import numpy as np

from .. import kinds
from ..catalogue import convention
from ..declaration import function
from ..problems.labels import GUARD, overlapping, scored
from .conventions import Array, Factor, once
from .descent import WEIGHTS, prices

convention("labels_0_and_1", "{function} for the labels 0 and 1", signed_labels=False)
convention("signed_labels", "{function} for the labels −1 and 1", signed_labels=True)

convention("tight_logistic", "{function} solved to within 0.01% of the least cost", shortfall=0.0)
convention("loose_logistic", "{function} solved to within 1% of the least cost", shortfall=1e-2)


def _signs(y: Array, signed_labels: bool) -> Array:
    return y if signed_labels else 2 * y - 1


def _sigmoid(z: Array) -> Array:
    return np.exp(-np.logaddexp(0, -z))


@function(kinds.Number(), sample=lambda rng: scored(rng).arguments, tolerance=GUARD)
def logistic_cost(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    *,
    summed: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    signed_labels: bool = False,
) -> float:
    """Return (the summed log loss, plus alpha times the sum of the squares of w[1:]) / n. Labels
    are 0 and 1, and a row's log loss is minus the natural log of the probability of its own label.
    """
    loss = np.logaddexp(0, -_signs(y, signed_labels) * (X @ w)).sum()
    paid = prices(X, alpha * penalised, constant_penalised, alpha_factor) @ w**2
    return float(loss + paid) / (1 if summed else len(y))


@function(WEIGHTS, sample=lambda rng: scored(rng).arguments)
def logistic_gradient(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    *,
    summed: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    signed_labels: bool = False,
) -> Array:
    """Return the gradient of logistic_cost with respect to w, of shape (p,)."""
    signs = _signs(y, signed_labels)
    pull = 2 * prices(X, alpha * penalised, constant_penalised, alpha_factor) * w
    return (pull - X.T @ (signs * _sigmoid(-signs * (X @ w)))) / (1 if summed else len(y))


def _table(rng: np.random.Generator) -> tuple[Any, ...]:
    at = overlapping(rng)
    return at.X, at.y, at.alpha


# A cost within 1e-4 of the least leaves the weights within about its square root.
@function(WEIGHTS, sample=_table, tolerance=2e-2)
def logistic(
    X: Array,
    y: Array,
    alpha: float,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    signed_labels: bool = False,
    shortfall: float = 0.0,
) -> Array:
    """Return the weights with the least logistic_cost, to within 0.01% of that cost, by any solver.
    The columns after the first are standardised, the classes overlap, and alpha >= 0.1.
    """
    signs, w = _signs(y, signed_labels), np.zeros(X.shape[1])
    paid = 2 * prices(X, alpha, constant_penalised, alpha_factor)
    for _ in range(50):  # Newton's method
        wrong = _sigmoid(-signs * (X @ w))
        slope = paid * w - X.T @ (signs * wrong)
        step = np.linalg.solve((X.T * wrong * (1 - wrong)) @ X + np.diag(paid), slope)
        # The step would gain about half of step · slope.
        if step @ slope < 1e-20 + shortfall * np.logaddexp(0, -signs * (X @ w)).sum():
            break
        w = w - step
    return w


def _neighbors(rng: np.random.Generator) -> tuple[Any, ...]:
    """Two labels and an odd k, so that no vote is tied, even among the wrong neighbours."""
    X, new = (rng.normal(1, [1, 2, 4], (rows, 3)) for rows in (31, 40))
    return X, rng.permutation(np.resize([2, 7], 31)), new, int(rng.choice([3, 5, 7]))


@function(
    kinds.Array(
        lambda X, y, X_new, k: (len(X_new),),
        "Return one label for each row of X_new, in a flat array, even for a single row.",
    ),
    sample=_neighbors,
)
def nearest_neighbors(X: Array, y: Array, X_new: Array, k: int) -> Array:
    """Return, for each row of X_new, the commonest label among its k nearest rows of X, by
    Euclidean distance. X has no column of ones, labels are non-negative integers, and ties may go
    either way.
    """
    nearest = np.argsort(np.sum((X_new[:, None] - X) ** 2, axis=2), axis=1)[:, :k]
    return np.array([np.bincount(y[rows]).argmax() for rows in nearest])
