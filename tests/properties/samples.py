"""Tables for the laws of the library's own interface, and the slow, obvious way to fit them."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st

from overfit_laws import expect

ALPHAS = st.sampled_from([0.0, 1.0, 0.25, 30.0])
PENALTIES = ALPHAS.filter(bool)


@dataclass(frozen=True)
class Sample:
    """Rows that determine a fit of this degree, even without any one of the three folds."""

    x: np.ndarray  # (n, inputs)
    y: np.ndarray
    weights: np.ndarray
    degree: int
    new: np.ndarray

    @property
    def n(self):
        return len(self.y)

    @property
    def splits(self):
        fold = np.arange(self.n) % 3
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(3)]

    @property
    def singles(self):
        return [(np.delete(np.arange(self.n), row), [row]) for row in range(self.n)]

    def take(self, rows):
        return replace(self, x=self.x[rows], y=self.y[rows], weights=self.weights[rows])


@st.composite
def samples(draw, weighted=False, min_degree=0):
    """A small lattice measured three times, and up to six more rows. Every y is drawn."""
    inputs = draw(st.integers(1, 2))
    degree = draw(st.integers(min_degree, 4 - inputs))
    lattice = itertools.product(np.arange(max(degree, 1) + 1) - 1.0, repeat=inputs)
    point = st.tuples(*[st.integers(-4, 6).map(lambda half: half / 2)] * inputs)
    x = np.array([*np.repeat([*lattice], 3, axis=0), *draw(st.lists(point, max_size=6))])

    def column(values):
        return np.array(draw(st.lists(values, min_size=len(x), max_size=len(x))), float)

    y = column(st.integers(-9, 9))
    y[-1] += not np.ptp(y)
    weights = column(st.integers(1, 4)) if weighted else np.ones(len(x))
    return Sample(x, y, weights, degree, np.array(draw(st.lists(point, min_size=1, max_size=3))))


@st.composite
def scattered_samples(draw, weighted=True):
    """Dozens of distinct rows about a smooth surface, which determine every degree up to 4."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    n, inputs = draw(st.integers(30, 45)), draw(st.integers(1, 2))
    x, new = rng.uniform(-1, 1, (n, inputs)), rng.uniform(-1, 1, (3, inputs))
    weights = rng.uniform(0.5, 2, n) if weighted and draw(st.booleans()) else np.ones(n)
    y = np.exp(x.sum(axis=1)) + draw(st.sampled_from([0.1, 1.0])) * rng.standard_normal(n)
    return Sample(x, y, weights, draw(st.integers(0, 3)), new)


@st.composite
def large_samples(draw):
    """Thousands of rows, which the library takes in blocks, with little noise or much."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    n, inputs = draw(st.sampled_from([1_500, 12_000])), draw(st.integers(1, 3))
    spread = draw(st.sampled_from([rng.random, rng.standard_normal]))
    x, degree = spread((n, inputs)), draw(st.integers(1, 7 - inputs))
    y = 1 + x.sum(axis=1) + draw(st.sampled_from([0.5, 1e-5])) * rng.standard_normal(n)
    weights = rng.uniform(0.5, 2, n) if draw(st.booleans()) else np.ones(n)
    return Sample(x, y, weights, degree, x[:3] / 2)


def powers(inputs, degree):
    """The exponents of each monomial, in the order of scikit-learn's `PolynomialFeatures`."""
    every = itertools.product(range(degree, -1, -1), repeat=inputs)
    return np.array(sorted((each for each in every if sum(each) <= degree), key=sum))


def design(x, degree):
    return np.prod(x[:, None, :] ** powers(x.shape[1], degree), axis=2)


def to_coefficients(sample, alpha=0.0):
    """The matrix that turns y into the coefficients of the weighted ridge fit."""
    columns, root = design(sample.x, sample.degree), np.sqrt(sample.weights)
    penalty = np.sqrt(alpha) * np.eye(columns.shape[1])[1:]
    return np.linalg.pinv(np.vstack([columns * root[:, None], penalty]))[:, : sample.n] * root


def predictions(sample, at, alpha=0.0):
    return design(at, sample.degree) @ (to_coefficients(sample, alpha) @ sample.y)


def error_on(test, train, alpha=0.0):
    """The weighted MSE on one set of rows of the fit to another."""
    return np.average((test.y - predictions(train, test.x, alpha)) ** 2, weights=test.weights)


def fold_errors(sample, splits, alpha=0.0):
    """The training and the held-out MSE of a refit for each split, as two rows."""
    parts = [(sample.take(train), sample.take(test)) for train, test in splits]
    return np.transpose([(error_on(a, a, alpha), error_on(b, a, alpha)) for a, b in parts])


def expect_equal(observed, expected, size, what):
    """On these tables both routes keep eight digits of `size`, or of a larger true value."""
    expect.close(observed, expected, 1e-8 * max(size, np.max(np.abs(expected))), what)


def expect_same_errors(observed, expected, sample, what):
    expect_equal(observed, expected, np.max(sample.y**2), what)


def expect_same_values(observed, expected, sample, what):
    expect_equal(observed, expected, np.max(np.abs(sample.y)), what)
