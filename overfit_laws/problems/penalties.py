"""What a ridge penalty is charged on, under a course's conventions."""

from dataclasses import dataclass
from math import comb
from typing import Literal

import numpy as np

from ..functions.conventions import Factor, once, penalties
from .polynomials import Array, mapped, monomials

# The most that a solution may add to a deviation, or to a variance, before it divides by it.
EPSILON = 1e-5


@dataclass(frozen=True)
class Scaling:
    """What is standardised inside a fit, by its training mean and deviation (divisor n − ddof)."""

    of: Literal["nothing", "x", "powers"] = "nothing"
    ddof: int = 0


RAW = Scaling()


@dataclass(frozen=True)
class Penalty:
    """The options of `fit_ridge`. Its objective is ‖y − Zw‖² + Σ prices · w², for features Z."""

    constant_penalised: bool = False
    alpha_factor: Factor = once
    scaling: Scaling = RAW

    def prices(self, alpha: float, n: int, degree: int) -> Array:
        return alpha * self.alpha_factor(n) * penalties(degree + 1, self.constant_penalised)

    def inputs(self, x: Array, at: Array) -> Array:
        """What a fit to `x` takes the powers of, at the inputs `at`."""
        return (at - x.mean()) / x.std(ddof=self.scaling.ddof) if self.scaling.of == "x" else at

    def deviations(self, x: Array, degree: int) -> Array:
        """What each power is then divided by."""
        if self.scaling.of != "powers":
            return np.ones(degree + 1)
        return np.append(1, monomials(x * 1.0, degree)[:, 1:].std(axis=0, ddof=self.scaling.ddof))

    def features(self, x: Array, degree: int, at: Array) -> Array:
        """Z, at the inputs `at`."""
        powers = monomials(self.inputs(x, at) * 1.0, degree)
        if self.scaling.of != "powers":
            return powers
        powers[:, 1:] -= monomials(x * 1.0, degree)[:, 1:].mean(axis=0)
        return powers / self.deviations(x, degree)

    def rows(self, x: Array, degree: int, alpha: float) -> Array:
        """R such that the penalty is ‖Rc‖², where c are the coefficients of t, x on [-1, 1]."""
        u = self.inputs(x, x)
        half = np.ptp(u) / 2
        centre = u.min() + half
        to_weights = np.zeros((degree + 1, degree + 1))  # entry (j, k) is that of u^j in t^k
        for j, k in zip(*np.triu_indices(degree + 1), strict=True):
            to_weights[j, k] = comb(k, j) * (-centre / half) ** (k - j) / half**j
        if self.scaling.of == "powers":  # beside centred columns, the constant is the fit's mean
            to_weights[0] = monomials(mapped(x), degree).mean(axis=0)
        scale = np.sqrt(self.prices(alpha, len(x), degree)) * self.deviations(x, degree)
        return scale[:, None] * to_weights

    def slack(self, x: Array, degree: int) -> float:
        """The largest share by which an epsilon under the deviations can raise a price."""
        if self.scaling.of == "nothing" or not degree:
            return 0.0
        of_x = self.scaling.of == "x"
        least = x.std() if of_x else self.deviations(x, degree)[1:].min()
        return ((1 + EPSILON / least) ** 2 + EPSILON / least**2) ** (degree if of_x else 1) - 1


PLAIN = Penalty()
