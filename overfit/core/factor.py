"""The one least-squares factorisation, which holds the fit of every degree up to its own.

Write the design matrix as B = QR with Q orthonormal, and let z = Qᵀy. The fit on the first s
columns solves R[:s, :s] c = z[:s], and leaves a residual sum of squares of ‖y − Qz‖² + ‖z[s:]‖².
Neither B nor Q is ever held: R and z come from one block of rows at a time.

The fast way is Cholesky of the Gram matrix BᵀB, which squares the condition number. It is kept only
where that costs nothing that matters. Otherwise Householder QR gives the same factor.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dgeqrf, dgeqrt, dpotrf, dtrtri, dtrtrs

from .basis import Basis, blocks
from .inputs import Data, Floats, Indices, Mask

EPSILON = 2.0**-52
GRAM_CONDITION = 1e4
_SMALL = 200


@dataclass(frozen=True)
class Factor:
    """R and z. Where columns depend on earlier ones, R has a row for each of the others only."""

    r: Floats  # (rank, p)
    z: Floats  # (rank,)
    residual: float  # ‖y − Qz‖²
    pivots: Indices  # the independent columns; r[:, pivots] is triangular
    inverse: Floats  # of r[:, pivots]
    error: float  # about how far rounding can move a leverage

    @classmethod
    def from_gram(cls, gram: Floats, limit: float = GRAM_CONDITION) -> "Factor | None":
        """Factor [B y]ᵀ[B y], unless the condition number of B is past `limit`."""
        # An input with few levels, such as a dummy, makes some columns exactly zero.
        lengths = gram.diagonal()[:-1]
        pivots = lengths.nonzero()[0]
        whole = len(pivots) == len(lengths)
        triangle, failed = dpotrf(gram[:-1, :-1] if whole else gram[np.ix_(pivots, pivots)])
        if failed or not lengths[0]:
            return None
        inverse = dtrtri(triangle)[0]
        condition = _condition(inverse, lengths[pivots])
        if not condition < limit:
            return None
        z = dtrtrs(triangle, gram[pivots, -1], trans=1)[0]
        residual = max(float(gram[-1, -1] - z @ z), 0.0)
        r = triangle if whole else triangle @ np.eye(len(lengths))[pivots]
        return cls(r, z, residual, pivots, inverse, EPSILON * condition**2)

    @classmethod
    def from_triangle(cls, triangle: Floats, tolerance: float) -> "Factor":
        """From the R of [B y]. A column within `tolerance` of the earlier ones' span depends."""
        r, z = triangle[:, :-1], triangle[:, -1]
        p = r.shape[1]
        if len(r) >= p:
            inverse, singular = dtrtri(r[:p])
            condition = math.inf if singular else _condition(inverse, np.vecdot(r.T, r.T))
            if condition * tolerance < 1:
                residual = z.item(p) ** 2 if len(z) > p else 0.0
                return cls(r[:p], z[:p], residual, np.arange(p), inverse, EPSILON * condition)
        q, pivots = _independent_columns(r, tolerance)
        r, inside = q @ r, q @ z
        below = pivots[:, None] > np.arange(p)
        r[below & (np.abs(r) <= tolerance * np.linalg.norm(r, axis=0))] = 0.0
        residual = float(np.sum((z - inside @ q) ** 2))
        inverse = dtrtri(np.triu(r[:, pivots]))[0]
        condition = _condition(inverse, np.vecdot(r.T, r.T)[pivots])
        return cls(r, inside, residual, pivots, inverse, EPSILON * condition)

    @property
    def rank(self) -> int:
        return len(self.z)

    @property
    def determined(self) -> bool:
        return self.rank == self.r.shape[1]

    def leading(self, size: int) -> "Factor":
        """The factor of the first `size` columns."""
        if size == self.r.shape[1]:
            return self
        k = self.pivots.searchsorted(size)
        residual = self.residual + float(self.z[k:] @ self.z[k:])
        r, inverse = self.r[:k, :size], self.inverse[:k, :k]
        return Factor(r, self.z[:k], residual, self.pivots[:k], inverse, self.error)

    @property
    def directions(self) -> Floats:
        """W, (p, rank), with BW = Q: the inverse of R, or its smallest right inverse.

        Smallest is measured with each column scaled to length 1 on the data, which has no units.
        """
        if self.determined:
            return self.inverse
        lengths = np.linalg.norm(self.r, axis=0)
        lengths[lengths == 0] = np.inf
        q, r = np.linalg.qr((self.r / lengths).T)
        return np.asarray(dtrtrs(r, q.T)[0].T / lengths[:, None])

    def solve(self, size: int) -> Floats:
        """The least-squares coefficients of the first `size` columns."""
        part = self.leading(size)
        return dtrtrs(part.r, part.z)[0] if part.determined else part.directions @ part.z

    def solutions(self, sizes: Sequence[int]) -> Floats:
        """`solve` for each size, padded with zeros: (p, len(sizes))."""
        if self.determined:
            return np.asarray(dtrtrs(self.r, self.z[:, None] * self.uses(sizes))[0])
        p = self.r.shape[1]
        return np.column_stack([np.pad(self.solve(size), (0, p - size)) for size in sizes])

    def uses(self, sizes: Sequence[int]) -> Floats:
        """1 where the fit of a size uses a column of Q, else 0: (rank, len(sizes))."""
        return (self.pivots[:, None] < np.asarray(sizes)).astype(np.float64)

    def rss(self, sizes: Sequence[int]) -> Floats:
        """The residual sum of squares for each size."""
        return self.residual + self.z**2 @ (1 - self.uses(sizes))


def factorise(data: Data, degree: int) -> tuple[Basis, Factor]:
    """Pick a basis and factor the data in it, by the quickest way that is accurate."""
    basis = quick_basis(data.x, degree)
    if data.n <= _SMALL:  # QR is then as quick as anything
        return basis, _by_qr(basis, data)
    quick = _by_gram_or_qr(basis, data)
    if quick is not None and quick.error < EPSILON * GRAM_CONDITION**2 and _explained(quick):
        return basis, quick
    whole = Basis.of(data.x, degree)  # the sample may have missed outliers or rare values
    careful = _by_gram_or_qr(whole, data) or _by_qr(whole, data)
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


def augmented_blocks(basis: Basis, data: Data, fits: int = 0) -> Iterator[tuple[slice, Floats]]:
    """[B y]ᵀ a block of rows at a time, each row multiplied by the root of its weight."""
    width = basis.size + 1
    for rows in blocks(data.n, width + 4 * fits):
        block = np.empty((width, rows.stop - rows.start))
        basis.columns(data.x[:, rows], block[:-1])
        block[-1] = data.target(rows)
        if data.weights is not None:
            block *= np.sqrt(data.weights[rows])
        yield rows, block


def gram(basis: Basis, data: Data) -> Floats:
    """[B y]ᵀ[B y]."""
    total = np.zeros((basis.size + 1, basis.size + 1))
    with np.errstate(over="ignore", invalid="ignore"):  # `from_gram` turns such a matrix down
        for _, block in augmented_blocks(basis, data):
            total += block @ block.T
    return total


def cancels(gram: Floats, coefficients: Floats, rss: Floats | float) -> bool:
    """Whether a sum of squares read off a Gram matrix has fewer than about nine right digits."""
    terms = gram.diagonal()[:-1] @ coefficients**2 + gram[-1, -1]
    return not np.all(rss >= 1e-7 * terms)


def _explained(factor: Factor) -> bool:
    """Whether the only dependent columns are those that vanish on the data."""
    return factor.determined or np.count_nonzero(factor.r.any(axis=0)) == factor.rank


def _by_gram_or_qr(basis: Basis, data: Data) -> Factor | None:
    moments = gram(basis, data)
    factor = Factor.from_gram(moments)
    if factor is not None and not cancels(moments, factor.solve(basis.size), factor.residual):
        return factor
    return _by_qr(basis, data) if math.isfinite(moments.trace()) else None


def _by_qr(basis: Basis, data: Data) -> Factor:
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


def _condition(inverse: Floats, squared_lengths: Floats) -> float:
    """‖R⁻¹‖ in the Frobenius norm, with the columns of R scaled to length 1."""
    scaled = inverse * np.sqrt(squared_lengths)[:, None]
    return math.sqrt(np.vdot(scaled, scaled))


def _independent_columns(r: Floats, tolerance: float) -> tuple[Floats, Indices, Mask]:
    """Gram–Schmidt in order of degree, passing over dependent columns. Gives Qᵀ and the others."""
    q = np.zeros((len(r), len(r)))
    inverse = np.zeros_like(q)  # of the triangle of the columns kept so far
    pivots: list[int] = []
    for index, column in enumerate(r.T):
        k = len(pivots)
        if k == len(r) or not column.any():
            continue
        column = column / np.linalg.norm(column)
        along = q[:k] @ column
        rest = column - along @ q[:k]
        rest -= (q[:k] @ rest) @ q[:k]
        mix = inverse[:k, :k] @ along  # each column in the mix brings its own rounding
        if (length := np.linalg.norm(rest)) > tolerance * (1 + np.linalg.norm(mix)):
            q[k], inverse[:k, k], inverse[k, k] = rest / length, -mix / length, 1 / length
            pivots.append(index)
    return q[: len(pivots)], np.array(pivots)
