"""Tasks that every family of models can learn: a strong linear signal in three columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .labels import standardised

Array = NDArray[Any]
Predictor = Callable[[Array], Array]
LEVELS = range(5)
COLUMNS = 3
ROWS = 400  # to train on, and as many again to test on
LABELS = np.array([2, 3, 7, 9])  # none is its own position in this list, and none is 0 or 1


@dataclass(frozen=True, eq=False)
class Task:
    """Training rows, and new rows from the same source."""

    X: Array
    y: Array
    X_new: Array
    y_new: Array

    @property
    def has_labels(self) -> bool:
        return self.y.dtype.kind == "i"

    def removed(self, predict: Predictor, *, training: bool = False) -> float:
        """The share of the best constant's error that a predictor removes. For numbers, R²."""
        X, y = (self.X, self.y) if training else (self.X_new, self.y_new)
        if self.has_labels:
            return 1 - np.sum(predict(X) != y) / (len(y) - np.bincount(y).max())
        return 1 - np.mean((predict(X) - y) ** 2) / y.var()

    def slope(self, predict: Predictor) -> float:
        """Of y on the training predictions. A constant prediction has none."""
        fitted = predict(self.X)
        return np.cov(fitted, self.y)[0, 1] / fitted.var(ddof=1) if np.ptp(fitted) else np.inf

    def tolerance(self) -> float:
        """For two predictions of one row: what single precision can change, and no label."""
        return 1e-4 * self.y.std()


def task(subject: Any, rng: np.random.Generator, strongest: int = 0) -> Task:
    """A fresh task for a regressor or a classifier. One column carries most of the signal."""
    direction = np.roll([0.92, 0.35, 0.18], strongest) * rng.choice([-1, 1], COLUMNS)
    if subject.name == "fit_classifier":
        return _classes(rng, np.outer([0, 3.6], direction), [0.68, 0.32])
    X = standardised(rng.standard_normal((2 * ROWS, COLUMNS)))
    # y has neither mean 0 nor deviation 1, so a fit that standardises it must undo both.
    return _split(X, (1 + 0.7 * (X @ direction + rng.normal(0, 0.3, 2 * ROWS))).round(2))


def four_classes(rng: np.random.Generator) -> Task:
    """At the corners of a tetrahedron. Getting any two right removes under half of the error."""
    corners = 1.6 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    return _classes(rng, corners, [0.4, 0.21, 0.2, 0.19])


def _classes(rng: np.random.Generator, centres: Array, shares: list[float]) -> Task:
    """Round clouds of one size, between which the best boundaries are planes."""
    which = rng.choice(len(shares), 2 * ROWS, p=shares)
    X = standardised(centres[which] + rng.standard_normal((2 * ROWS, COLUMNS)))
    return _split(X, rng.permutation(LABELS)[which])


def _split(X: Array, y: Array) -> Task:
    # Short decimals keep an example readable. The new rows keep theirs, and so tie in no distance.
    return Task(X[:ROWS].round(2), y[:ROWS], X[ROWS:], y[ROWS:])
