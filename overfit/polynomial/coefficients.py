"""The coefficients of the monomials, to all the digits that the data determine.

Expanding a fit into monomials cancels digits, so it must first be known to more than float64's
sixteen. Iterative refinement supplies them: compute the gradient Bᵀ(y − Bc) in pairs of floats, and
solve for the correction with the factor already at hand. The expansion is then done in decimals.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .basis import Basis, blocks, products
from .factor import Factor
from .inputs import Data, Floats
from .monomials import to_monomials

Pair = tuple[Floats, Floats]  # high + low, with about twice the digits of one float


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
        solution = _add(solution, (directions @ step, np.zeros_like(coefficients)))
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
        head, tail = _coarse(_columns(basis, data.x[:, rows]), terms)
        fitted = _dot((head.T, tail.T), coefficients, terms)
        y = _sum(data.y[rows], -data.offset)
        residual = _add((y[0] / data.unit, y[1] / data.unit), (-fitted[0], -fitted[1]))
        if data.weights is not None:
            residual = _multiply(residual, (data.weights[rows], np.zeros(1)))
        total = _add(total, _dot((head, tail), residual, terms))
    return total[0]


def _columns(basis: Basis, x: Floats) -> Pair:
    """`Basis.columns`, in pairs."""
    newton = []
    for axis, values in zip(basis.axes, x, strict=True):
        high, low = (
            np.ones((basis.degree + 1, len(values))),
            np.zeros((basis.degree + 1, len(values))),
        )
        scales = axis.scales[:, None]
        steps = _sum(values * scales, -axis.nodes[:, None] * scales)
        for j, step in enumerate(zip(*steps, strict=True)):
            high[j + 1], low[j + 1] = _multiply((high[j], low[j]), step)
        newton.append((high, low))
    if len(newton) == 1:
        return newton[0]
    high, low = np.ones((basis.size, x.shape[1])), np.zeros((basis.size, x.shape[1]))
    for made, index, power, rest in products(len(newton), basis.degree):
        column = newton[index][0][power], newton[index][1][power]
        high[made], low[made] = _multiply((high[rest], low[rest]), column)
    return high, low


def _sum(a: Floats, b: Floats | float) -> Pair:
    """a + b and its rounding error (Knuth)."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def _add(a: Pair, b: Pair) -> Pair:
    total, error = _sum(a[0], b[0])
    return _sum(total, error + (a[1] + b[1]))


def _multiply(a: Pair, b: Pair) -> Pair:
    """Heads of 26 bits multiply exactly, and the rest is too small for its rounding to matter."""
    heads = [(high.view(np.int64) & -(2**27)).view(np.float64) for high in (a[0], b[0])]
    tails = (a[0] - heads[0]) + a[1], (b[0] - heads[1]) + b[1]
    exact, rest = heads[0] * heads[1], heads[0] * tails[1] + tails[0] * b[0]
    total = exact + rest
    return total, rest - (total - exact)


def _coarse(a: Pair, terms: int) -> Pair:
    """Split off a head on so coarse a grid that a sum of `terms` products of heads is exact."""
    bits = (52 - terms.bit_length()) // 2
    shift = np.ldexp(1.5, np.frexp(max(a[0].max(), -a[0].min()))[1] + 52 - bits)
    head = (a[0] + shift) - shift
    return head, (a[0] - head) + a[1]


def _dot(matrix: Pair, vector: Pair, terms: int) -> Pair:
    """A coarse matrix times a vector."""
    head, tail = _coarse(vector, terms)
    return _sum(matrix[0] @ head, matrix[0] @ tail + matrix[1] @ vector[0])
