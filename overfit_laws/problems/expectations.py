"""The expected errors of a fit that is linear in y, in closed form.

Such a fit is a matrix: its predictions are W y, and column i of W is its fit to the i-th unit
vector. So n calls to a learner's function give every expectation in closed form, and stand in
for the tens of thousands of calls that a simulation would need. The simulation itself is run
once, as a test of this algebra, in tests/suite/test_statistics.py.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import expect
from ..subject import Subject
from .designs import Setting
from .penalties import PLAIN, Penalty
from .polynomials import Array


@dataclass(frozen=True)
class LinearFit:
    """Fitted values are `hat @ y`, and predictions at the test inputs are `weights @ y`."""

    setting: Setting
    hat: Array
    weights: Array

    @property
    def target(self) -> Array:
        return self.setting.field(self.setting.test_inputs)

    @property
    def squared_bias(self) -> Array:
        """At each test input."""
        return (self.target - self.weights @ self.setting.truth) ** 2

    @property
    def variance(self) -> Array:
        """At each test input."""
        return self.setting.sigma**2 * np.sum(self.weights**2, axis=1)

    @property
    def test(self) -> float:
        return np.mean(self.squared_bias + self.variance) + self.setting.sigma**2

    @property
    def training(self) -> float:
        residual = np.eye(self.setting.n) - self.hat
        noise = self.setting.sigma**2 * np.sum(residual**2, axis=1)
        return np.mean((residual @ self.setting.truth) ** 2 + noise)

    @property
    def gap(self) -> float:
        return self.test - self.training

    def expect(self, quantity: str, expected: float) -> None:
        """Assert that the "training MSE", the "test MSE" or the "gap" averages `expected`."""
        setting = self.setting
        exact = {"training MSE": self.training, "test MSE": self.test, "gap": self.gap}[quantity]
        tolerance = setting.tolerance
        if quantity == "gap" and setting.at is None:
            tolerance = 4e-6 * setting.sigma**2  # 2σ² times the mean of n leverages
        where = f"at degree {setting.degree} on {setting.n} rows with σ = {setting.sigma:.4g}"
        expect.close(exact, expected, tolerance, f"the expected {quantity} {where}")


def solve(setting: Setting, penalty: Penalty = PLAIN) -> LinearFit:
    """The suite's own least-squares or ridge fit."""
    design = penalty.features(setting.x, setting.degree, setting.x)
    prices = penalty.prices(setting.alpha, setting.n, setting.p - 1)
    to_coef = np.linalg.pinv(np.vstack([design, np.diag(np.sqrt(prices))]))[:, : setting.n]
    new = penalty.features(setting.x, setting.degree, setting.test_inputs)
    return LinearFit(setting, design @ to_coef, new @ to_coef)


def read(subject: Subject, setting: Setting, rng: np.random.Generator) -> LinearFit:
    """The learner's fit, read off from its fits to the unit vectors."""
    x, at = setting.x, setting.at
    model = (setting.degree, setting.alpha) if subject.name == "fit_ridge" else (setting.degree,)
    inputs = x if at is None else np.concatenate([x, at])
    matrix = matrix_of(lambda y: subject(x, y, *model)(inputs), setting, rng)
    hat = matrix[: setting.n]
    weights = hat if at is None else matrix[setting.n :]
    return LinearFit(setting, hat, weights)


def matrix_of(
    function: Callable[[Array], Any], setting: Setting, rng: np.random.Generator
) -> Array:
    """The matrix of a function of y, after checking on a noisy y that it is linear."""
    matrix = np.column_stack([function(unit) for unit in np.eye(setting.n)])
    y = setting.observe(rng)
    tolerance = 2e-6 * np.abs(y).sum() * max(1, np.abs(matrix).max())
    what = "the result for y, beside the sum of the results for each of its entries alone"
    expect.close(function(y), matrix @ y, tolerance, what)
    return matrix


def exact_mean(function: Callable[[Array], Any], setting: Setting) -> float:
    """The expectation over the noise of a function that is quadratic in y, from 2n calls.

    It depends on the noise's mean and covariance alone, which the points ±σ√n·eᵢ share.
    """
    steps = setting.sigma * np.sqrt(setting.n) * np.eye(setting.n)
    return np.mean([function(setting.truth + step) for step in np.vstack([steps, -steps])])
