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
from .inputs import EPSILON, Data, Floats, Indices, Mask
from .moments import MomentGrid

_SMALL = 200  # rows
_MAGNIFICATION = 100  # moments may cost a Gram matrix two digits


def factorise(data: Data, degree: int) -> tuple[Basis, Factor]:
    """Pick a basis and factor the data in it, by the quickest way that is accurate."""
    basis = quick_basis(data.x, degree)
    if data.n <= _SMALL:  # QR is then as quick as anything
        return basis, by_qr(basis, data)
    quick = _by_gram_or_qr(basis, data)
    if quick is not None and quick.sound:
        return basis, quick
    whole = Basis.of(data.x, degree)  # the sample may have missed outliers or rare values
    careful = _by_gram_or_qr(whole, data) or by_qr(whole, data)
    if quick is None or not quick.determined:
        return whole, careful
    better = (quick.rank, careful.error) > (careful.rank, quick.error)
    return (basis, quick) if better else (whole, careful)


def quick_basis(x: Floats, degree: int) -> Basis:
    """A basis picked from a sample of the rows.

    One input does best with its extremes among the nodes. Several do best without, since rows
    seldom reach the corners where two extremes meet.
    """
    inputs, n = x.shape
    if n > _SMALL:
        rows = _spread(n, min(n, 4 * degree + (512 if inputs == 1 else 64)))
        x = x.take(np.append(rows, [x.argmin(), x.argmax()]) if inputs == 1 else rows, 1)
    return Basis.of(x, degree)


def _spread(n: int, count: int) -> Indices:
    """A sample of n rows that is in step with no period."""
    return (np.arange(count) * 0.6180339887498949 % 1 * n).astype(np.intp)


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
    with np.errstate(all="ignore"):  # `from_gram` turns down a matrix that overflows
        grid = _moment_grid(basis, data, len(ends))
        if grid is not None:
            totals = np.array([grid.gram(data, *stretch) for stretch in pairwise([0, *ends])])
            if all(grid.magnification(total) < _MAGNIFICATION for total in totals):
                return totals
        width = basis.size + 1
        runs = [rows for start, end in pairwise([0, *ends]) for rows in blocks(end, width, start)]
        totals = np.zeros((len(ends), width, width))
        for rows, block in augmented_blocks(basis, data, runs):
            totals[bisect(ends, rows.start)] += block @ block.T
    return totals


def _moment_grid(basis: Basis, data: Data, stretches: int) -> MomentGrid | None:
    """The grid, if moments are the quicker way, and a sample shows that they will be accurate."""
    worthwhile = data.n > max(8192, 2**24 * (2 + stretches) / basis.size**2)
    if len(data.x) != 2 or basis.degree < 6 or not worthwhile:
        return None
    sample = data.take(_spread(data.n, min(16 * basis.size, 8192)))
    gram, grid = grams(basis, sample, [sample.n])[0], MomentGrid(basis, data.x)
    sound = Factor.from_gram(gram, GRAM_CONDITION / _MAGNIFICATION**0.5)
    return grid if sound and grid.magnification(gram) < _MAGNIFICATION else None


def cancels(gram: Floats, coefficients: Floats, rss: Floats | float) -> bool:
    """Whether a sum of squares read off a Gram matrix has fewer than about nine right digits."""
    terms = gram.diagonal()[:-1] @ coefficients**2 + gram[-1, -1]
    return not np.all(rss >= 1e-7 * terms)


def _by_gram_or_qr(basis: Basis, data: Data) -> Factor | None:
    moments = grams(basis, data, [data.n])[0]
    factor = Factor.from_gram(moments)
    if factor is None:
        return by_qr(basis, data) if math.isfinite(moments.trace()) else None
    coefficients = factor.solve(basis.size)
    if not cancels(moments, coefficients, factor.residual):
        return factor
    # The fit is nearly exact. Its residuals e are small, so a fit to them does not cancel.
    gradient, squares = residual_sums(basis, data, coefficients)
    step = gradient[factor.pivots] @ factor.inverse
    return replace(factor, z=factor.z + step, residual=max(squares - float(step @ step), 0.0))


def residual_sums(basis: Basis, data: Data, coefficients: Floats) -> tuple[Floats, float]:
    """Bᵀe and eᵀe, for the residuals e = y − Bc."""
    sums = np.zeros(basis.size + 1)
    for _, block in augmented_blocks(basis, data):
        block[-1] -= coefficients @ block[:-1]
        sums += block @ block[-1]
    return sums[:-1], float(sums[-1])


def by_qr(basis: Basis, data: Data) -> Factor:
    return Factor.from_triangle(triangle(basis, data), _tolerance(basis))


def triangle(basis: Basis, data: Data) -> Floats:
    """The R of [B y], by Householder QR of each block stacked under the R of those before it."""
    width = basis.size + 1
    r = np.empty((0, width))
    for rows, block in augmented_blocks(basis, data):
        stack = np.hstack([r.T, block]).T if rows.start else block.T
        height = min(stack.shape)
        if stack.size < 8192:
            packed = dgeqrf(stack, overwrite_a=True)[0]
        else:  # the recursive kind, which works through matrix products
            packed = dgeqrt(min(height, max(4, min(32, width // 8))), stack, overwrite_a=True)[0]
        r = packed[:height] * _upper(height, width)
    return r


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
