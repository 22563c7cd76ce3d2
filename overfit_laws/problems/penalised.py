"""The suite's own ridge and lasso, under any of a course's conventions."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ..functions.conventions import Array, Error, Factor, Scaler, mean_square, once, penalties
from .matrices import with_ones


@dataclass(frozen=True)
class Method:
    """How a penalised fit is made and scored. The fields are the options of the same names."""

    constant_penalised: bool = False
    alpha_factor: Factor = once
    scaler: Scaler = None
    error: Error = mean_square

    @classmethod
    def of(cls, subject: Any) -> Self:
        return cls.under(vars(subject.options))

    @classmethod
    def under(cls, options: Mapping[str, Any]) -> Self:
        return cls(**{f.name: options[f.name] for f in fields(cls) if f.name in options})

    @property
    def is_squared(self) -> bool:
        """Whether the error depends on the residuals through the sum of their squares alone."""
        return self.error(np.array([3.0, 4.0])) == self.error(np.array([5.0, 0.0]))

    @property
    def is_quadratic(self) -> bool:
        """Whether it is a multiple of that sum, and not a root."""
        return self.error(np.array([2.0])) == 4 * self.error(np.array([1.0]))

    def typical_miss(self, errors: Any, rows: int) -> Array:
        """The size of a residual that, on each of so many rows, would give these errors."""
        one, two = (self.error(np.full(rows, miss)) for miss in (1.0, 2.0))
        return (np.asarray(errors) / one) ** (1 / np.log2(two / one))

    def prices(self, X: Array, alpha: float) -> Array:
        """What each weight's square, or its size, costs beside a plain sum of squared residuals."""
        return alpha * self.alpha_factor(len(X)) * penalties(X.shape[1], self.constant_penalised)

    def design(self, X: Array, new: Array | None = None) -> Array:
        """The rows `new`, or else X's own, in the units of a fit that is trained on X."""
        new = X if new is None else new
        if self.scaler is None:
            return new
        return with_ones((new[:, 1:] - X[:, 1:].mean(axis=0)) / self.scaler(X[:, 1:]))

    def ridge(self, X: Array, y: Array, alpha: float) -> Array:
        design = self.design(X)
        return np.linalg.solve(design.T @ design + np.diag(self.prices(X, alpha)), y @ design)

    def errors(
        self, X: Array, y: Array, X_val: Array, y_val: Array, alpha: float
    ) -> tuple[float, float]:
        """Ridge's error on the rows that it is fitted to, and on the others."""
        w = self.ridge(X, y, alpha)
        return self.error(y - self.design(X) @ w), self.error(y_val - self.design(X, X_val) @ w)

    def held_out(self, X: Array, y: Array, alpha: float, fold: Array) -> float:
        """Ridge's error on one fold, when it is fitted to all other rows."""
        return self.errors(np.delete(X, fold, 0), np.delete(y, fold), X[fold], y[fold], alpha)[1]

    def lasso_objective(self, X: Array, y: Array, alpha: float, w: Array) -> float:
        return float(np.sum((y - X @ w) ** 2) + self.prices(X, alpha) @ np.abs(w))

    def lasso(self, X: Array, y: Array, alpha: float) -> Array:
        """Exact, for a few columns: with its signs given, a minimum solves a linear system."""
        signs = np.array(list(itertools.product([-1, 0, 1], repeat=X.shape[1])))
        used, prices = np.abs(signs), self.prices(X, alpha)
        grams = used[:, :, None] * (X.T @ X) * used[:, None, :]
        grams += np.eye(X.shape[1]) * (1 - used)[:, None]
        candidates = np.linalg.solve(grams, (used * (y @ X) - signs * prices / 2)[..., None])[
            ..., 0
        ]
        objectives = np.sum((y - candidates @ X.T) ** 2, axis=1) + np.abs(candidates) @ prices
        return candidates[np.argmin(objectives)]
