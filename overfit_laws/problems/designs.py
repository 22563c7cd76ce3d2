"""Fixed designs with a known truth, on which only the noise is random.

Test error under a random design has tails too heavy for a mean, so a law of expectation holds
its inputs still. Those that a learner's function sees lie inside the mathematics tier.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from ..laws import Cases
from ..subject import Subject
from .ingredients import polynomial
from .polynomials import Array, Field, count_terms, mapped
from .search import TERMS, tables
from .tiers import leverages


@dataclass(frozen=True)
class Setting:
    """y = field(x) + sigma · noise, the model to fit to it, and the inputs `at` which to test."""

    x: Array
    field: Field
    sigma: float
    degree: int
    alpha: float = 0.0
    at: Array | None = None  # None tests on the training inputs, with fresh noise

    @property
    def n(self) -> int:
        return len(self.x)

    @property
    def p(self) -> int:
        return count_terms(self.degree, self.x.ndim)

    @property
    def test_inputs(self) -> Array:
        return self.x if self.at is None else self.at

    @property
    def truth(self) -> Array:
        return self.field(self.x)

    @property
    def tolerance(self) -> float:
        """For an expected squared error: a sum over n fits, each right to 1e-6 of its y."""
        return 4e-6 * self.n * (self.sigma**2 + np.max(self.truth**2))

    def observe(self, rng: np.random.Generator, *trials: int) -> Array:
        """One noisy y, or a row for each trial."""
        return self.truth + self.sigma * rng.standard_normal((*trials, self.n))


def sine(x: Array) -> Array:
    return np.sin(np.pi * x)


def cubic(x: Array) -> Array:
    return 0.5 - x + 0.5 * x**2 + 2 * x**3


def line(n: int) -> Array:
    """n evenly spaced inputs."""
    return np.linspace(-1, 1, n)


def cells(side: int, inputs: int) -> Array:
    """The centres of the cells of a line, or of a square grid, with `side` cells to a side."""
    centres = (2 * np.arange(side) + 1) / side - 1
    if inputs == 1:
        return centres
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)


def sine_setting(n: int, degree: int, alpha: float = 0.0) -> Setting:
    """One period of a sine under noise of 0.2, tested between the training inputs."""
    return Setting(line(n), sine, 0.2, degree, alpha, at=cells(40, 1))


def inputs_of(subject: Subject) -> int:
    return 2 if subject.name == "fit_surface" else 1


def settings(
    *, correct: bool = False, new_inputs: bool = False, penalised: bool = False
) -> Callable[[Subject], Cases]:
    """Small drawn designs, with a noise level and a true polynomial, and one larger anchor.

    Unless the model is to be `correct`, the truth is two degrees higher. It is tested on the
    training inputs, or on `new_inputs` between them.
    """

    def made(x: Array, degree: int, alpha: float, sigma: float, terms: list[int]) -> Setting:
        shape = polynomial(degree + 2 * (not correct), x.ndim, terms)
        at = None
        if new_inputs:
            between = np.concatenate([x[:1], (x + 3 * np.roll(x, 1, axis=0)) / 4])
            at = between[leverages(x, degree, between) <= 1]  # as firmly fitted as a row is
        return Setting(x, lambda at: shape(mapped(at, x)), sigma, degree, alpha * penalised, at)

    def cases(subject: Subject) -> Cases:
        drawn = st.builds(
            lambda table, *rest: made(table.x, table.degree, table.alpha, *rest),
            tables(subject.name, int(penalised), 4, 6),
            st.sampled_from([1.0, 0.5, 2.0, 0.1]),
            TERMS.strategy,
        )
        side, degree = (12, 3) if inputs_of(subject) == 1 else (4, 2)
        x = scattered(side, inputs_of(subject), np.random.default_rng(0))
        return Cases(drawn, [made(x, degree, 0.5, 1.0, terms) for terms in TERMS.anchors])

    return cases


def scattered(side: int, inputs: int, rng: np.random.Generator) -> Array:
    """One input near the centre of each cell, in random order and to three decimals."""
    centres = cells(side, inputs)
    return rng.permutation(centres + rng.uniform(-0.5, 0.5, centres.shape) / side).round(3)
