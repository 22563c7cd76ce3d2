"""The functions of the course `polynomials`. Inputs are mapped to [-1, 1] before any power."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import kinds
from ..catalogue import convention
from ..declaration import function
from ..problems import traits
from ..problems.penalties import RAW, Penalty, Scaling
from ..problems.polynomials import mapped, monomials
from . import library
from .conventions import Array, Error, Factor, mean_square, once

Predictor = Callable[[Array], Array]


def _table(rng: np.random.Generator, inputs: int = 1, rows: int = 24) -> tuple[Array, Array, int]:
    """Unsorted, uncentred rows, with one repeated input and plenty to spare for the degree."""
    degree = int(rng.integers(1, 5 if inputs == 1 else 4))
    x = rng.uniform(-1, 2, (int(rng.integers(rows, rows + 16)), inputs))
    x[rng.choice(len(x), 2, replace=False)] = x[0] + 0.1
    y = 2 * np.sin(2 * x.sum(axis=1)) + rng.normal(0.7, 1, len(x))
    return (x[:, 0] if inputs == 1 else x), y, degree


def _table_with_folds(rng: np.random.Generator) -> tuple[Any, ...]:
    x, y, degree = _table(rng, rows=50)  # even one fold then determines a fit
    return x, y, degree, folds(len(y), int(rng.integers(3, 6)), rng)


@function(kinds.Predictor(), sample=_table, library=library.fit)
def fit(x: Array, y: Array, degree: int) -> Predictor:
    """Return the least-squares polynomial's predictor. x and y have shape (n,)."""
    coef = np.linalg.lstsq(monomials(mapped(x), degree), y)[0]
    return lambda new: monomials(mapped(new, x), degree) @ coef


@function(kinds.Predictor(), sample=lambda rng: _table(rng, 2), library=library.fit)
def fit_surface(points: Array, y: Array, degree: int) -> Predictor:
    """Return the least-squares predictor of this total degree for points of shape (n, 2)."""
    return fit(points, y, degree)


@function(
    kinds.Predictor(), sample=lambda rng: (*_table(rng), rng.uniform(0.3, 8)), library=library.fit
)
def fit_ridge(
    x: Array,
    y: Array,
    degree: int,
    alpha: float,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaling: Scaling = RAW,
) -> Predictor:
    """Return the predictor of the polynomial with the least sum of squared residuals plus alpha
    times the sum of the squared coefficients of x, x**2, ... The constant is exempt; alpha >= 0.
    """
    rows = Penalty(constant_penalised, alpha_factor, scaling).rows(x, degree, alpha)
    stacked = np.vstack([monomials(mapped(x), degree), rows])
    coef = np.linalg.lstsq(stacked, np.pad(y, (0, degree + 1)))[0]
    return lambda new: monomials(mapped(new, x), degree) @ coef


for _name, _sentence, _scaling in (
    ("raw_powers", "on the raw powers of x", RAW),
    ("standardised_powers", "on standardised powers of x", Scaling("powers")),
    (
        "sample_standardised_powers",
        "on standardised powers of x (divisor n − 1)",
        Scaling("powers", ddof=1),
    ),
    ("standardised_x", "on the powers of standardised x", Scaling("x")),
    (
        "sample_standardised_x",
        "on the powers of standardised x (divisor n − 1)",
        Scaling("x", ddof=1),
    ),
):
    convention(_name, "{function} with the penalty " + _sentence, scaling=_scaling)


@function(
    kinds.Number(),
    sample=lambda rng: tuple(rng.normal([[1], [0]], 2, (2, int(rng.integers(3, 30))))),
    library=library.mse,
)
def mse(y: Array, predicted: Array, *, error: Error = mean_square) -> float:
    """Return the mean squared error of two arrays of shape (n,)."""
    return error(np.subtract(y, predicted, dtype=float))


@function(
    kinds.Many(
        kinds.Indices("Each fold lists its own rows: not a mask, nor training and test rows.")
    ),
    traits=traits.of_folds,
    library=library.folds,
)
def folds(n: int, k: int, rng: np.random.Generator) -> list[Array]:
    """Return k arrays of indices that partition range(n), with sizes within one of each other and
    membership drawn from the numpy Generator rng. 2 <= k <= n.
    """
    return np.array_split(rng.permutation(n), k)


@function(
    kinds.Array(lambda x, *_: x.shape, "Return one number for each row, in a flat array."),
    sample=_table_with_folds,
    library=library.held_out_predictions,
)
def held_out_predictions(x: Array, y: Array, degree: int, folds: list[Array]) -> Array:
    """Return an array of shape (n,): each row predicted by the fit that left its fold out. folds
    is a list of arrays of indices.
    """
    predicted = np.empty(len(y))
    for fold in folds:
        predicted[fold] = fit(np.delete(x, fold), np.delete(y, fold), degree)(x[fold])
    return predicted


@function(kinds.Number(), sample=_table, library=library.loo_mse)
def loo_mse(x: Array, y: Array, degree: int, *, error: Error = mean_square) -> float:
    """Return the leave-one-out mean squared error."""
    q = np.linalg.qr(monomials(mapped(x), degree))[0]
    return error((y - q @ (q.T @ y)) / (1 - np.sum(q**2, axis=1)))


@function(kinds.Number(), sample=_table, library=library.noise_variance)
def noise_variance(x: Array, y: Array, degree: int) -> float:
    """Return the unbiased estimate of the noise variance from the residuals. n > degree + 1."""
    return float(np.sum((y - fit(x, y, degree)(x)) ** 2)) / (len(y) - degree - 1)


@function(
    kinds.Whole(
        lambda x, y, max_degree: max_degree,
        "Return the degree itself, not its score or its place in some other list.",
    ),
    traits=traits.of_selector,
    library=library.select_degree,
)
def select_degree(x: Array, y: Array, max_degree: int) -> int:
    """Return a degree from 0 to max_degree, both included, chosen by any sound method (held-out
    error, AIC, BIC).
    """
    return int(np.argmin([loo_mse(x, y, degree) for degree in range(max_degree + 1)]))
