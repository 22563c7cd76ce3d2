"""What problems are made of: where the inputs lie, their units, and the field measured there.

Each table starts with its plainest entry, which is where shrinking leads.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from .polynomials import Array, Field

# The inputs of a table that is drawn outright, in the order in which they shrink.
GRID = (0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5)


def _even(n: int, inputs: int, rng: np.random.Generator) -> Array:
    if inputs == 1:
        return np.arange(n)[:, None]
    side = int(np.ceil(np.sqrt(n)))
    return np.column_stack(np.divmod(np.linspace(0, side**2 - 1, n).round(), side))


def _clustered(n: int, inputs: int, rng: np.random.Generator) -> Array:
    centres = np.array([[0.0, 0.2], [1.0, 0.6], [0.3, 1.0]])[np.arange(n) % 3, :inputs]
    return rng.permutation(centres + rng.uniform(-0.1, 0.1, (n, inputs)))


def _repeated(n: int, inputs: int, rng: np.random.Generator) -> Array:
    distinct = rng.random((max(2, 2 * n // 3), inputs))
    return np.vstack([distinct, rng.choice(distinct, n - len(distinct))])


def _correlated(n: int, inputs: int, rng: np.random.Generator) -> Array:
    descending = np.cos(np.linspace(0, np.pi, n))
    return descending[:, None] + rng.uniform(0, 0.15, (n, inputs))


# Each gives (n, inputs) positions, which are then stretched over the range of their units.
DESIGNS: dict[str, Callable[[int, int, np.random.Generator], Array]] = {
    "even": _even,
    "scattered": lambda n, inputs, rng: rng.random((n, inputs)),
    "repeated": _repeated,
    "clustered": _clustered,
    "skewed": lambda n, inputs, rng: rng.exponential(size=(n, inputs)),
    "dense at the ends": lambda n, inputs, rng: np.cos(np.pi * rng.random((n, inputs))),
    "correlated": _correlated,
}


@dataclass(frozen=True)
class Units:
    """The range of one input."""

    low: float
    high: float
    max_degree: int = 20  # past this no design on the range is within its tier
    whole: bool = False


UNITS = {
    "mathematics": {
        "standard": Units(-1, 1, 11),
        "fraction": Units(0, 1, 5),
        "to ten": Units(0, 10, 3),
        "wide": Units(-3, 3, 8),
        "negative": Units(-5, -1, 3),
        "narrow": Units(-0.1, 0.1, 3),
        "ages": Units(20, 60, 1),
        "thousandths": Units(-0.001, 0.001, 1),
        "thousands": Units(-500, 2000, 1),
    },
    "numerics": {
        "counts": Units(0, 24, whole=True),
        "years": Units(1950, 2025, whole=True),
        "decimal years": Units(1990, 2020),
        "timestamps": Units(1.7e9, 1.7e9 + 2400),
        "milliseconds": Units(1.7e12, 1.7e12 + 8.64e7, whole=True),
        "pixels": Units(0, 4095, whole=True),
        "tiny": Units(1e-9, 3e-9),
        "huge": Units(-1e9, 3e9),
        "cold": Units(-273.15, -272.15),
        "standard": Units(-1, 1),
    },
}

# The size and the level of y. "whole" is rounded to an integer array.
HEIGHTS = {
    "mathematics": {
        "plain": (1.0, 0.0),
        "bright": (40.0, 300.0),
        "negative": (2.0, -15.0),
        "faint": (1e-3, 0.0),
        "large": (1e4, 0.0),
    },
    "numerics": {
        "whole": (5.0, 0.0),
        "plain": (1.0, 0.0),
        "tiny": (1e-9, 0.0),
        "huge": (1e9, 2e9),
    },
}


COEFFICIENTS = (1, -1, 2, -2)  # with these every term, up to the last, plainly counts


def polynomial(degree: int, inputs: int, coefficients: ArrayLike) -> Field:
    """A polynomial on [-1, 1] whose Chebyshev coefficients are these, repeated as needed."""
    coef = np.resize(np.asarray(coefficients, float), (degree + 1,) * inputs)
    if inputs == 1:
        return lambda t: chebyshev.chebval(t.ravel(), coef)
    coef[np.add.outer(range(degree + 1), range(degree + 1)) > degree] = 0
    return lambda t: chebyshev.chebval2d(t[:, 0], t[:, 1], coef)


def _spike(t: Array, rng: np.random.Generator) -> Array:
    return t[:, 0] + 30.0 * (np.arange(len(t)) == rng.integers(len(t)))


# Each maps (n, inputs) positions in [-1, 1] to n values of about unit size.
FIELDS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "rough": lambda t, rng: rng.normal(size=len(t)) + 0.5,
    "sinusoid": lambda t, rng: np.sin(t @ rng.uniform(2, 5, t.shape[1]) + 1),
    "vignette": lambda t, rng: 2 / (1 + np.sum((t - 0.2) ** 2, axis=1)) ** 2,
    "polynomial": lambda t, rng: polynomial(3, t.shape[1], rng.choice(COEFFICIENTS, 16))(t) / 3,
    "spike": _spike,
}
