"""The coefficients of the monomials, to all the digits that the data determine.

Expanding a fit into monomials cancels digits, so it must first be known to more than float64's
sixteen. Iterative refinement supplies them: compute the gradient Bᵀ(y − Bc) in pairs of floats, and
solve for the correction with the factor already at hand. The expansion is then done in decimals.

On many rows, pairs cost several times the fit itself. They are then used only if the coefficients
are so sensitive that a gradient in plain float64 may not do.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

import numpy as np

from . import pairs
from .basis import Basis, blocks
from .design import Design
from .factorize import residual_sums
from .inputs import EPSILON, Data, Floats
from .monomials import to_monomials
from .pairs import Pair

_MANY_ROWS = 10_000
_TOLERANCE = 1e-9  # of each coefficient, were all rounding errors to add up; they mostly cancel
_DECIMALS = Context(prec=60, Emin=MIN_EMIN, Emax=MAX_EMAX)


def refine(design: Design) -> Pair:
    """The least-squares coefficients in the basis, as the sum of two parts."""
    data, basis, factor = design.data, design.basis, design.factor
    c, directions = factor.solve(basis.size), factor.directions
    if data.n > _MANY_ROWS and _floats_suffice(design, c):
        return c, directions @ (residual_sums(basis, data, c)[0] @ directions)
    solution, previous = (c, np.zeros(len(c))), np.inf
    for _ in range(6):
        step = _gradient(data, basis, solution) @ directions
        length = float(step @ step) ** 0.5  # how far the fitted values would move
        if not length < previous:
            break
        solution = pairs.two_sum(solution[0], solution[1] + directions @ step)
        if length * factor.error <= 1e-24 * float(factor.z @ factor.z) ** 0.5:
            break
        previous = length
    return solution


def expand(data: Data, basis: Basis, *parts: Floats) -> Floats:
    """The sum of the parts, as coefficients of monomials, in the units of x and y."""
    with localcontext(_DECIMALS):
        c = np.sum(np.vectorize(Decimal, [object])(parts), axis=0) * Decimal(data.unit)
        c[0] += Decimal(data.offset)
        return to_monomials(basis, c, Decimal).astype(np.float64) + 0.0  # no −0.0


@np.errstate(all="ignore")  # an overflow leaves NaN, which passes no test
def _floats_suffice(design: Design, c: Floats) -> bool:
    """Rounding spoils the terms of Bc, and the gradient by the residuals times B's condition."""
    data, basis, factor = design.data, design.basis, design.factor
    condition = np.linalg.norm(factor.directions.T * factor.lengths)
    noise = EPSILON * (factor.lengths @ np.abs(c) + condition * factor.residual**0.5)
    coef = to_monomials(basis, c)
    coef[0] += data.offset / data.unit
    errors = noise * np.hypot.reduce(to_monomials(basis, factor.directions), axis=1)
    return bool(np.all(errors - _TOLERANCE * np.abs(coef) <= 0))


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
