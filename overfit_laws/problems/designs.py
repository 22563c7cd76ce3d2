"""Fixed designs with a known truth, on which only the noise is random.

Test error under a random design has tails too heavy for a mean, so a law of expectation holds
its inputs still. Those that a learner's function sees lie in [-1, 1], inside the mathematics tier.
"""

from dataclasses import dataclass

import numpy as np

from ..subject import Subject
from .polynomials import Array, Field, count_terms, monomials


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


def random_setting(subject: Subject, rng: np.random.Generator, *, correct: bool = False) -> Setting:
    """A random degree, size, design, noise level and field, of which the degree may fall short."""
    inputs = inputs_of(subject)
    if inputs == 1:
        degree = int(rng.integers(6))
        side = int(rng.integers(3, 6)) * (degree + 1)
    else:
        degree = int(rng.integers(1, 4))
        side = degree + int(rng.integers(2, 4))
    sigma = 10 ** rng.uniform(-2, 1)
    x = scattered(side, inputs, rng)
    shape = random_polynomial(degree, inputs, rng) if correct else random_field(inputs, rng)
    # A field much stronger than the noise teaches nothing more, and needs many more trials.
    height = sigma * rng.uniform(1, 2) / np.abs(shape(x)).max()
    return Setting(x, lambda at: height * shape(at), sigma, degree)


def scattered(side: int, inputs: int, rng: np.random.Generator) -> Array:
    """One input near the centre of each cell, in random order and to three decimals."""
    centres = cells(side, inputs)
    return rng.permutation(centres + rng.uniform(-0.5, 0.5, centres.shape) / side).round(3)


def random_polynomial(degree: int, inputs: int, rng: np.random.Generator) -> Field:
    coef = rng.standard_normal(count_terms(degree, inputs))
    return lambda x: monomials(x, degree) @ coef


def random_field(inputs: int, rng: np.random.Generator) -> Field:
    """A polynomial of degree 7, a wave, a vignette or a rough field."""
    direction, phase = rng.uniform(1, 4, inputs), rng.uniform(0, 2 * np.pi)
    centre = rng.uniform(-0.5, 0.5, inputs)

    def wave(x: Array) -> Array:
        return np.sin(x.reshape(-1, inputs) @ direction + phase)

    def vignette(x: Array) -> Array:
        return (1 + np.sum((x.reshape(-1, inputs) - centre) ** 2, axis=1)) ** -2

    def rough(x: Array) -> Array:
        return np.sign(wave(5 * x)) + wave(40 * x)

    return (random_polynomial(7, inputs, rng), wave, vignette, rough)[rng.integers(4)]
