"""Judging a degree selector by how often it picks each degree.

Sound methods disagree on any one sample, and some are random themselves. What they share is a
floor under how often they are right. The floors here come from the least steady of them, a single
holdout of a few rows. tests/suite/test_selectors.py runs many sound methods against them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from .. import evidence
from ..subject import Subject
from .polynomials import Array, mapped

CLEAR = 1000.0  # a term this many times the noise is beyond doubt


@dataclass(frozen=True)
class Rates:
    """Every sound selector succeeds at least this often; one at `unsound` or below is caught."""

    sound: float
    unsound: float


# Missing a clear term takes a freak split, such as one that leaves a wide gap in the inputs.
FINDS = Rates(0.60, 0.015)
# A tiny holdout sees each needless degree as a coin toss, up or down. Such a walk of two steps is
# lowest at its start 3 times in 8. The noise that those degrees fit only adds to that.
STOPS = Rates(0.35, 0.01)
# With five needless degrees a holdout of three rows picks the top in about 17% of samples. A
# holdout of a fifth that has leaked into the fit picks it in about 38%.
RESISTS = Rates(0.82, 0.62)


@dataclass(frozen=True)
class Task:
    """A truth of orthogonal terms of degree 0, 1, ..., each `terms[d]` times the noise in RMS."""

    terms: tuple[float, ...]
    max_degree: int
    sigma: float = 1.0
    n: int | None = None  # None is as few rows as the contract allows, but enough for ten folds
    ends: tuple[float, float] = (-1.0, 1.0)
    whole: bool = False  # whether x and y are integers

    def sample(self, rng: np.random.Generator) -> tuple[Array, Array]:
        n = self.n or max(6 * (self.max_degree + 1), 20)
        unit = np.linspace(-1, 1, n)
        if len(self.terms) > 2:
            # With rows crowded toward the ends, no fold is left to extrapolate a bend, and every
            # split stays well conditioned.
            unit = np.sin(np.pi / 2 * unit)
        low, high = self.ends
        x = rng.permutation((low + high) / 2 + (high - low) / 2 * unit)
        x = x.round().astype(int) if self.whole else x
        basis, triangle = np.linalg.qr(legvander(mapped(x), len(self.terms) - 1))
        truth = np.sqrt(n) * (basis * np.sign(np.diag(triangle))) @ self.terms
        y = self.sigma * (truth + rng.standard_normal(n))
        return x, (y.round().astype(int) if self.whole else y)


def clear(degree: int) -> tuple[float, ...]:
    """The terms of a polynomial in which each degree plainly improves on the one before."""
    return (CLEAR,) * (degree + 1)


def picks(
    subject: Subject,
    task: Task,
    degrees: Sequence[int],
    rates: Rates,
    rng: np.random.Generator,
    data: str,
) -> None:
    """Assert that the selector's choice is among `degrees` as often as a sound one's is."""

    def trial() -> bool:
        return subject(*task.sample(rng), task.max_degree) in degrees

    wanted = degrees[0] if len(degrees) == 1 else f"{degrees[0]} to {degrees[-1]}"
    what = f"how often degree {wanted} is chosen for {data}, with max_degree {task.max_degree}"
    evidence.rate_at_least(trial, rates.sound, rates.unsound, what)
