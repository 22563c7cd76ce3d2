"""Least squares in whole numbers, with one rounding at the very end.

Every float is an integer over a power of two, so the normal equations can be written in Python's
unbounded integers and solved there. Conditioning means nothing to such a solver. Its cost is the
length of the integers, which is why large problems put their inputs on a coarse grid.
"""

from fractions import Fraction
from math import gcd

import numpy as np
from numpy.typing import ArrayLike

from .penalties import Penalty
from .polynomials import Array, monomials


def predictions(x: Array, y: Array, degree: int, at: Array, prices: ArrayLike = 0.0) -> Array:
    """The values at `at` of the least-squares polynomial, if each coefficient² has its price."""
    inputs = np.concatenate([x, at])
    if np.any(prices):
        # With x = X / D, the coefficient of x^j is D^j times that of X^j.
        whole, denominator = _over_one_denominator(inputs)
        tops, bottom = _over_one_denominator(np.asarray(prices, float))
        penalty = np.diag(tops * denominator ** (2 * np.arange(degree + 1, dtype=object)))
    else:
        whole, bottom, penalty = _in_grid_steps(inputs), 1, np.zeros(1, "O")
    design, new = np.split(monomials(whole, degree), [len(x)])
    values, unit = _over_one_denominator(y)
    gram = bottom * (design.T @ design) + penalty
    coef, determinant = _solve(gram, bottom * (design.T @ values)[:, None])
    return (new @ coef[:, 0] / (determinant * unit)).astype(float)


def ridge(x: Array, y: Array, degree: int, at: Array, alpha: float, penalty: Penalty) -> Array:
    """The same under a ridge penalty. Only the means and deviations of a scaling are rounded."""
    prices = penalty.prices(alpha, len(y), degree) * penalty.deviations(x, degree) ** 2
    shrunk = 0.0
    if penalty.scaling.of == "powers":
        # Centred columns are at right angles to the constant, which then shrinks on its own.
        shrunk, prices[0] = y.mean() * prices[0] / (len(y) + prices[0]), 0
    return predictions(penalty.inputs(x, x), y, degree, penalty.inputs(x, at), prices) - shrunk


def leverages(x: Array, degree: int) -> Array:
    """The diagonal of the hat matrix X (XᵀX)⁻¹ Xᵀ."""
    design = monomials(_in_grid_steps(x), degree)
    solved, determinant = _solve(design.T @ design, design.T)
    return ((design.T * solved).sum(axis=0) / determinant).astype(float)


def held_out_predictions(x: Array, y: Array, degree: int, folds: list[Array]) -> Array:
    """Each row's prediction by a refit without its fold."""
    predicted = np.empty(len(y))
    for fold in folds:
        predicted[fold] = predictions(np.delete(x, fold), np.delete(y, fold), degree, x[fold])
    return predicted


def mean_square(y: Array, predicted: Array) -> float:
    """The mean of the squared differences."""
    whole, unit = _over_one_denominator(np.concatenate([y, predicted]))
    errors = whole[: len(y)] - whole[len(y) :]
    return float(Fraction(errors @ errors, len(y) * unit**2))


def _over_one_denominator(values: Array) -> tuple[Array, int]:
    """Integers, and the power of two that divides them to give `values`."""
    ratios = [value.as_integer_ratio() for value in values.tolist()]
    denominator = max(bottom for _, bottom in ratios)
    return np.array([top * (denominator // bottom) for top, bottom in ratios], "O"), denominator


def _in_grid_steps(x: Array) -> Array:
    """The smallest integers that are an affine image of each input: the fit is the same."""
    if x.ndim == 2:
        return np.column_stack([_in_grid_steps(column) for column in x.T])
    whole, _ = _over_one_denominator(x)
    whole -= whole[0]
    return whole // (gcd(*whole) or 1)


def _solve(matrix: Array, right: Array) -> tuple[Array, int]:
    """Integers z and d such that matrix @ z = d · right, for a positive definite matrix.

    This is Bareiss's elimination. Each entry is at every step a minor of the original matrix,
    so each division is exact and the last pivot is the determinant.
    """
    size = len(matrix)
    rows = np.hstack([matrix, right])
    pivot = 1
    for k in range(size):
        previous, pivot = pivot, rows[k, k]
        for i in range(k + 1, size):  # symmetry: only the upper triangle is kept
            rows[i, i:] = (pivot * rows[i, i:] - rows[k, i] * rows[k, i:]) // previous
    solved = pivot * rows[:, size:]
    for k in reversed(range(size)):
        solved[k] = (solved[k] - rows[k, k + 1 : size] @ solved[k + 1 :]) // rows[k, k]
    return solved, pivot
