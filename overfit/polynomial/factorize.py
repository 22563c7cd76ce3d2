"""From rows to their factor, a block at a time, so that the design matrix is never held.

The fast way is Cholesky of the Gram matrix BᵀB, which squares the condition number. It is kept only
where that costs nothing that matters. Otherwise Householder QR gives the same factor.
"""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.linalg.lapack import dgeqrf, dgeqrt

from .basis import Basis, blocks
from .factor import GRAM_CONDITION, Factor
from .inputs import EPSILON, Data, Floats, Mask

_SMALL = 200  # rows


def factorise(data: Data, degree: int) -> tuple[Basis, Factor]:
    """Pick a basis and factor the data in it, by the quickest way that is accurate."""
    basis = quick_basis(data.x, degree)
    if data.n <= _SMALL:  # QR is then as quick as anything
        return basis, by_qr(basis, data)
    quick = _by_gram_or_qr(basis, data)
    if quick is not None and quick.error < EPSILON * GRAM_CONDITION**2 and quick.explained:
        return basis, quick
    whole = Basis.of(data.x, degree)  # the sample may have missed outliers or rare values
    careful = _by_gram_or_qr(whole, data) or by_qr(whole, data)
    if (
        quick is not None
        and quick.determined
        and (quick.rank, careful.error) > (careful.rank, quick.error)
    ):
        return basis, quick
    return whole, careful


def quick_basis(x: Floats, degree: int) -> Basis:
    """A basis picked from a sample of the rows.

    One input does best with its extremes among the nodes. Several do best without, since rows
    seldom reach the corners where two extremes meet.
    """
    inputs, n = x.shape
    if n > _SMALL:
        spread = np.arange(min(n, 4 * degree + (512 if inputs == 1 else 64)))
        rows = (spread * 0.6180339887498949 % 1 * n).astype(np.intp)  # in step with no period
        x = x.take(np.append(rows, [x.argmin(), x.argmax()]) if inputs == 1 else rows, 1)
    return Basis.of(x, degree)


def augmented_blocks(
    basis: Basis, data: Data, runs: list[slice] | None = None
) -> Iterator[tuple[slice, Floats]]:
    """[B y]ᵀ a run of rows at a time, each row multiplied by the root of its weight.

    Every block reuses the same memory, since fresh pages cost more than filling them does.
    """
    width = basis.size + 1
    runs = runs or blocks(data.n, width)
    memory = np.empty(width * max([rows.stop - rows.start for rows in runs]))
    for rows in runs:
        block = memory[: width * (rows.stop - rows.start)].reshape(width, -1)
        basis.columns(data.x[:, rows], block[:-1])
        block[-1] = data.target(rows)
        if data.weights is not None:
            block *= np.sqrt(data.weights[rows])
        yield rows, block


def grams(basis: Basis, data: Data, ends: list[int]) -> Floats:
    """[B y]ᵀ[B y] of each stretch of rows. A stretch ends where the next begins."""
    width = basis.size + 1
    runs = [rows for start, end in pairwise([0, *ends]) for rows in blocks(end, width, start)]
    totals = np.zeros((len(ends), width, width))
    with np.errstate(over="ignore", invalid="ignore"):  # `from_gram` turns such a matrix down
        for rows, block in augmented_blocks(basis, data, runs):
            totals[bisect(ends, rows.start)] += block @ block.T
    return totals


def cancels(gram: Floats, coefficients: Floats, rss: Floats | float) -> bool:
    """Whether a sum of squares read off a Gram matrix has fewer than about nine right digits."""
    terms = gram.diagonal()[:-1] @ coefficients**2 + gram[-1, -1]
    return not np.all(rss >= 1e-7 * terms)


def left_open(basis: Basis, factor: Factor, x: Floats) -> Mask:
    """Whether the least-squares fits, if there are many, disagree at each point."""
    flags = np.zeros(x.shape[1], dtype=bool)
    for rows in [] if factor.determined else blocks(len(flags), basis.size):
        columns = basis.columns(x[:, rows])
        sizes = np.abs(columns).max(axis=0)
        flags[rows] = np.abs(factor.null_space.T @ columns).max(axis=0) > 1e-6 * sizes
    return flags


def _by_gram_or_qr(basis: Basis, data: Data) -> Factor | None:
    moments = grams(basis, data, [data.n])[0]
    factor = Factor.from_gram(moments)
    if factor is None:
        return by_qr(basis, data) if math.isfinite(moments.trace()) else None
    coefficients = factor.solve(basis.size)
    if not cancels(moments, coefficients, factor.residual):
        return factor
    # The fit is nearly exact. Its residuals e are small, so a fit to them does not cancel.
    gradient, squares = np.zeros(basis.size), 0.0
    for _, block in augmented_blocks(basis, data):
        errors = block[-1] - coefficients @ block[:-1]
        gradient += block[:-1] @ errors
        squares += errors @ errors
    step = gradient[factor.pivots] @ factor.inverse
    return replace(factor, z=factor.z + step, residual=max(float(squares - step @ step), 0.0))


def by_qr(basis: Basis, data: Data) -> Factor:
    """Householder QR of each block, stacked under the R of the blocks before it."""
    width = basis.size + 1
    triangle = np.empty((0, width))
    for rows, block in augmented_blocks(basis, data):
        stack = np.hstack([triangle.T, block]).T if rows.start else block.T
        height = min(stack.shape)
        if stack.size < 8192:
            packed = dgeqrf(stack, overwrite_a=True)[0]
        else:  # the recursive kind, which works through matrix products
            packed = dgeqrt(min(height, max(4, min(32, width // 8))), stack, overwrite_a=True)[0]
        triangle = packed[:height] * _upper(height, width)
    return Factor.from_triangle(triangle, _tolerance(basis))


@lru_cache(maxsize=16)
def _upper(height: int, width: int) -> Mask:
    return ~np.tri(height, width, -1, dtype=bool)


def _tolerance(basis: Basis) -> float:
    """How close to dependent a column can seem through rounding alone.

    An input computed from another (Fahrenheit from Celsius) is off by a unit in its last place,
    which is a larger share of its range the farther it lies from zero.
    """
    several = len(basis.axes) > 1 and basis.degree > 0
    offsets = [abs(a.nodes[0] * a.scales[0]) for a in basis.axes if several]
    return EPSILON * (64 + 4 * basis.size + 4 * min(max(offsets, default=0.0), 1e6))
