"""The functions of the course `linear`: features, scaling, three fits and three scores."""

from typing import Any

import numpy as np

from .. import kinds
from ..catalogue import convention
from ..declaration import function
from ..problems.matrices import regression
from ..problems.penalised import Method
from ..problems.polynomials import monomials
from ..problems.tables import for_lasso
from . import library
from .conventions import EXACT, Array, Factor, Scaler, mean_square, once

convention("constant_column", "{function} with a column of ones", constant_column=True)
convention("no_constant_column", "{function} without the column of ones", constant_column=False)

convention("from_degree_zero", "{function} for any degree from 0", least_degree=0)
convention("from_degree_one", "{function} with a degree of at least 1", least_degree=1)

WEIGHTS = kinds.Array(
    lambda X, *_: X.shape[1:],
    "Return one weight for each column of X, in a flat array. Add no column, and drop none.",
)


def _inputs(rng: np.random.Generator, *shape: int) -> tuple[Array, int]:
    return rng.uniform(-2, 3, (int(rng.integers(7, 12)), *shape)), int(rng.integers(3, 6))


@function(kinds.Array(), sample=_inputs)
def polynomial_features(
    x: Array, degree: int, *, constant_column: bool = True, least_degree: int = 0
) -> Array:
    """Return an array of shape (n, degree + 1) with the columns 1, x, x**2, ... x has shape (n,),
    and degree >= 0.
    """
    return monomials(np.asarray(x, float), max(degree, least_degree))[:, int(not constant_column) :]


def in_any_order(features: Any, *arguments: Any) -> Array:
    """The same columns in an order that depends on their values alone."""
    features = np.asarray(features, float)
    return features[:, np.argsort(np.cos(np.arange(len(features))) @ features)]


@function(kinds.Array(), sample=lambda rng: _inputs(rng, 2), summary=in_any_order)
def surface_features(points: Array, degree: int, *, constant_column: bool = True) -> Array:
    """Return one column for each monomial u**i * v**j with i + j <= degree, in any order. points
    has shape (n, 2), with the columns u and v.
    """
    return monomials(np.asarray(points, float), degree)[:, int(not constant_column) :]


def _two_tables(rng: np.random.Generator) -> tuple[Array, Array]:
    p = int(rng.integers(2, 5))
    centres, scales = rng.uniform(1, 3, p), rng.permutation(np.geomspace(0.1, 3, p))
    train, other = (rng.normal(centres, scales, (int(n), p)) for n in rng.integers([9, 5], [14, 9]))
    return train, other


@function(
    kinds.Parts(
        kinds.Array(lambda train, other: train.shape, "Return train first, in its own shape."),
        kinds.Array(lambda train, other: other.shape, "Return other second, in its own shape."),
    ),
    sample=_two_tables,
)
def standardize(
    train: Array, other: Array, *, ddof: int = 0, epsilon: float = 0.0
) -> tuple[Array, Array]:
    """Return both matrices, standardised: subtract the means of train's columns, and divide by
    their standard deviations (divisor n). No column of train is constant.
    """
    mean, deviation = train.mean(axis=0), np.sqrt(train.var(axis=0, ddof=ddof) + epsilon)
    return (train - mean) / deviation, (other - mean) / deviation


def _table(rng: np.random.Generator) -> tuple[Array, Array]:
    table = regression(rng, p=int(rng.integers(3, 6)))
    return table.X, table.y


@function(WEIGHTS, sample=_table)
def least_squares(X: Array, y: Array, *, accuracy: float = EXACT) -> Array:
    """Return the weights w with the least sum of (y - X @ w)**2. Add no column to X."""
    return np.linalg.lstsq(X, y)[0]


@function(WEIGHTS, sample=lambda rng: (*_table(rng), rng.uniform(2.5, 8)), library=library.ridge)
def ridge(
    X: Array,
    y: Array,
    alpha: float,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaler: Scaler = None,
    accuracy: float = EXACT,
) -> Array:
    """Return the weights w with the least sum of (y - X @ w)**2 plus alpha times the sum of
    w[1:]**2. alpha >= 0.
    """
    return Method(constant_penalised, alpha_factor, scaler).ridge(X, y, alpha)


def _lasso_table(rng: np.random.Generator) -> tuple[Array, Array, float]:
    """Slopes of both signs, one of which the penalty removes. Small and large alphas differ in
    which of their multiples they tell apart, so there are both.
    """
    X, noise = for_lasso(regression(rng, 12, 5)).X, rng.standard_normal(12)
    w = np.array([2.0, *rng.permutation([4, -3, 0.9, 0.05])])[: X.shape[1]]
    y = X @ (w - least_squares(X, noise)) + noise
    return X, y, rng.choice([2.5, 8]) * rng.uniform(0.9, 1.2)


@function(WEIGHTS, sample=_lasso_table, tolerance=3e-3)  # a learner's solver is iterative
def lasso(
    X: Array,
    y: Array,
    alpha: float,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
) -> Array:
    """Return the weights w with the least sum of (y - X @ w)**2 plus alpha times the sum of
    abs(w[1:]). That objective must come within 1e-4 of its minimum, relative; exact zeros are not
    needed. The columns after the first are standardised, and alpha >= 0.1.
    """
    return Method(constant_penalised, alpha_factor).lasso(X, y, alpha)


def _scored(rng: np.random.Generator) -> tuple[Array, Array]:
    """Predictions that are biased, and often worse than the mean."""
    y = rng.normal(2, 2, int(rng.integers(5, 20)))
    return y, rng.uniform(-0.5, 1) * y + rng.normal(1, 1, len(y))


@function(kinds.Number(), sample=_scored)
def rmse(y: Array, predicted: Array) -> float:
    """Return the root of the mean squared error of two arrays of shape (n,)."""
    return mean_square(y - predicted) ** 0.5


@function(kinds.Number(), sample=_scored)
def mae(y: Array, predicted: Array) -> float:
    """Return the mean absolute error of two arrays of shape (n,)."""
    return float(np.mean(np.abs(y - predicted)))


@function(kinds.Number(), sample=_scored)
def r2(y: Array, predicted: Array) -> float:
    """Return R squared: 1 - (the mean squared error) / (the variance of y). y is not constant."""
    return 1 - mean_square(y - predicted) / float(np.var(y))
