"""What each tier may ask of a solution, and how close an answer has to be."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .penalties import Penalty
from .polynomials import Array, mapped, monomials

RELATIVE_TOLERANCE = 1e-6
MAX_LEVERAGE = 0.99
# Predictions are asked for only where rounding in a sound solution is expected to stay below this.
ROUNDING_ALLOWANCE = RELATIVE_TOLERANCE / 100
EPSILON = np.finfo(float).eps


def tolerance(*values: ArrayLike) -> float:
    """The error allowed in a prediction: a millionth of the largest |y| or true value."""
    return RELATIVE_TOLERANCE * max(float(np.max(np.abs(each))) for each in values)


def squared_tolerance(*values: ArrayLike) -> float:
    """The error allowed in a mean square, which is in the units of y²."""
    return tolerance(*values) ** 2 / RELATIVE_TOLERANCE


@dataclass(frozen=True)
class Tier:
    """The bounds on every fit that a law makes."""

    max_condition: float
    reach: float  # how far past the training inputs a prediction may be, in ranges
    raw: bool  # whether solutions may work on raw powers of x, by the normal equations

    def condition(self, x: Array, degree: int) -> float:
        """The condition number that this tier bounds. Infinite if an input never varies."""
        if not np.ptp(x, axis=0).all():
            return np.inf
        if self.raw:
            return _condition(x, degree)
        # To standardise is to centre and scale too, but it leaves skewed inputs outside [-1, 1].
        standardised = (x - x.mean(axis=0)) / x.std(axis=0)
        return max(_condition(mapped(x), degree), _condition(standardised, degree) / 100)

    def rounding(self, x: Array, degree: int) -> float:
        """The relative error to expect of a sound solution at its training inputs."""
        condition = self.condition(x, degree)
        if self.raw:
            return EPSILON * condition**2
        # Centring moves x by eps · offset, and on [-1, 1] a slope is at most degree² (Markov).
        offset = np.max(np.abs(x).max(axis=0) / np.ptp(x, axis=0))
        return EPSILON * (condition + offset * degree**2)

    def may_predict(self, x: Array, degree: int, at: Array) -> Array:
        """For each point of `at`, whether a fit to `x` can fairly be asked about it.

        A prediction magnifies errors in the training rows by the root of its leverage.
        """
        within = np.abs(mapped(at, x)).reshape(len(at), -1).max(axis=1) <= 1 + 2 * self.reach
        magnification = max(1.5, ROUNDING_ALLOWANCE / self.rounding(x, degree))
        return within & (leverages(x, degree, at) <= magnification**2)


TIERS = {
    "mathematics": Tier(max_condition=1e4, reach=0.5, raw=True),
    "numerics": Tier(max_condition=1e8, reach=0.1, raw=False),
}


def leverages(x: Array, degree: int, at: Array) -> Array:
    """φᵀ(XᵀX)⁻¹φ at each point of `at`, in floats: good enough to build problems by."""
    triangle = np.asarray(np.linalg.qr(monomials(mapped(x), degree), mode="r"))
    return np.sum(np.linalg.solve(triangle.T, monomials(mapped(at, x), degree).T) ** 2, axis=0)


def alpha_exponent(x: Array, degree: int, penalty: Penalty) -> int:
    """The power of ten of the strongest penalty that the numerics tier sets.

    The penalty is alpha · ‖Rc‖², where c are the coefficients of x mapped to [-1, 1].
    On years or timestamps R is huge, and in float64 the rows √alpha · R would drown the data's.
    They are kept within 1e3 of the data's smallest singular value.
    """
    size = np.abs(penalty.rows(x, degree, 1.0)).max() or 1.0
    weakest = np.linalg.svd(monomials(mapped(x), degree), compute_uv=False)[-1]
    return min(6, int(np.floor(2 * np.log10(1e3 * weakest / size))))


def _condition(x: Array, degree: int) -> float:
    design = monomials(x, degree)
    singular = np.linalg.svd(design, compute_uv=False)
    determined = len(singular) == design.shape[1] and singular[-1] > 0
    return singular[0] / singular[-1] if determined else np.inf
