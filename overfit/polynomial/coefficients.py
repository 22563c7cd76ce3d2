"""The coefficients of the monomials, to all the digits that the data determine.

Expanding a fit into monomials cancels digits, so it must first be known to more than float64's
sixteen. Iterative refinement supplies them: compute the gradient Bᵀ(y − Bc) in pairs of floats, and
solve for the correction with the factor already at hand. The expansion is then done in decimals.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import pairs
from .basis import Basis, blocks
from .factor import Factor
from .inputs import Data, Floats
from .monomials import to_monomials
from .pairs import Pair


def refine(data: Data, basis: Basis, factor: Factor, coefficients: Floats) -> Pair:
    """The least-squares coefficients in the basis, in extended precision."""
    solution = coefficients, np.zeros_like(coefficients)
    directions = factor.directions
    previous = np.inf
    for _ in range(6):
        step = directions.T @ _gradient(data, basis, solution)
        length = float(np.linalg.norm(step))  # how far the fitted values would move
        if not length < previous:
            break
        solution = pairs.add(solution, (directions @ step, np.zeros_like(coefficients)))
        if length * factor.error <= 1e-24 * np.linalg.norm(factor.z):
            break
        previous = length
    return solution


def expand(data: Data, basis: Basis, *parts: NDArray[Any]) -> Floats:
    """The sum of the parts, as coefficients of monomials, in the units of x and y."""
    with localcontext(Context(prec=60, Emin=MIN_EMIN, Emax=MAX_EMAX)):
        c = np.frompyfunc(Decimal, 1, 1)(np.array(parts)).sum(axis=0) * Decimal(data.unit)
        c[0] += Decimal(data.offset)
        return to_monomials(basis, c, Decimal).astype(np.float64) + 0.0  # no −0.0


def _gradient(data: Data, basis: Basis, coefficients: Pair) -> Floats:
    total = np.zeros(basis.size), np.zeros(basis.size)
    for rows in blocks(data.n, 4 * basis.size):
        terms = max(basis.size, rows.stop - rows.start)
        head, tail = pairs.coarse(pairs.columns(basis, data.x[:, rows]), terms)
        fitted = pairs.dot((head.T, tail.T), coefficients, terms)
        y = pairs.two_sum(data.y[rows], -data.offset)
        residual = pairs.add((y[0] / data.unit, y[1] / data.unit), (-fitted[0], -fitted[1]))
        if data.weights is not None:
            residual = pairs.multiply(residual, (data.weights[rows], np.zeros(1)))
        total = pairs.add(total, pairs.dot((head, tail), residual, terms))
    return total[0]
