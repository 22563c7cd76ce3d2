"""The one least-squares factorisation, which holds the fit of every degree up to its own.

Write the design matrix as B = QR with Q orthonormal, and let z = Qᵀy. The fit on the first s
columns solves R[:s, :s] c = z[:s], and leaves a residual sum of squares of ‖y − Qz‖² + ‖z[s:]‖².
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf, dtrtri, dtrtrs

from .inputs import EPSILON, Floats, Indices

GRAM_CONDITION = 1e4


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
        if failed or not lengths[0] or not math.isfinite(gram.trace()):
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
        lengths = np.linalg.norm(r, axis=0)
        r, inside = q @ r, q @ z
        below = pivots[:, None] > np.arange(p)
        r[below & (np.abs(r) <= tolerance * lengths)] = 0.0
        residual = float(np.sum((z - inside @ q) ** 2))
        inverse = dtrtri(np.triu(r[:, pivots]))[0]
        condition = _condition(inverse, np.vecdot(r.T, r.T)[pivots])
        return cls(r, inside, residual, pivots, inverse, EPSILON * condition)

    @property
    def rank(self) -> int:
        return len(self.z)

    @cached_property
    def lengths(self) -> Floats:
        """Of each column on the data."""
        return np.asarray(np.sqrt(np.vecdot(self.r.T, self.r.T)))

    @property
    def determined(self) -> bool:
        return self.rank == len(self.r.T)

    @property
    def sound(self) -> bool:
        """Whether it is well conditioned, and only columns that vanish on the data depend."""
        full = self.determined or np.count_nonzero(self.r.any(axis=0)) == self.rank
        return bool(full and self.error < EPSILON * GRAM_CONDITION**2)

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
        lengths = np.where(self.lengths == 0, np.inf, self.lengths)
        q, r = np.linalg.qr((self.r / lengths).T)
        return np.asarray(dtrsm(1.0, r, q.T).T / lengths[:, None])

    @property
    def directions_by_degree(self) -> Floats:
        """Another W with BW = Q, in which no column of Q uses a later column of B."""
        directions = np.zeros(self.r.T.shape)
        directions[self.pivots] = self.inverse
        return directions

    @cached_property
    def null_space(self) -> Floats:
        """The polynomials that vanish on the data, (p, p − rank)."""
        residue = np.eye(len(self.r.T)) - self.directions_by_degree @ self.r
        return np.delete(residue, self.pivots, axis=1)

    def solve(self, size: int) -> Floats:
        """The least-squares coefficients of the first `size` columns."""
        part = self.leading(size)
        return dtrtrs(part.r, part.z)[0] if part.determined else part.directions @ part.z

    def solutions(self, sizes: Sequence[int]) -> Floats:
        """`solve` for each size, padded with zeros: (p, len(sizes))."""
        if self.determined:
            # Not dtrtrs: in OpenBLAS it always wakes scipy's threads, which then fight numpy's.
            return np.asarray(dtrsm(1.0, self.r, self.z[:, None] * self.uses(sizes)))
        p = self.r.shape[1]
        return np.column_stack([np.pad(self.solve(size), (0, p - size)) for size in sizes])

    def uses(self, sizes: Sequence[int]) -> Floats:
        """1 where the fit of a size uses a column of Q, else 0: (rank, len(sizes))."""
        return (self.pivots[:, None] < np.asarray(sizes)).astype(np.float64)

    def ranks(self, sizes: Sequence[int]) -> Indices:
        return self.pivots.searchsorted(sizes)

    def rss(self, sizes: Sequence[int]) -> Floats:
        """The residual sum of squares for each size."""
        return self.residual + self.z**2 @ (1 - self.uses(sizes))


def _condition(inverse: Floats, squared_lengths: Floats) -> float:
    """‖R⁻¹‖ in the Frobenius norm, with the columns of R scaled to length 1."""
    scaled = inverse * np.sqrt(squared_lengths)[:, None]
    return math.sqrt(np.vdot(scaled, scaled))


def _independent_columns(r: Floats, tolerance: float) -> tuple[Floats, Indices]:
    """Gram–Schmidt in order of degree, passing over dependent columns. Gives Qᵀ and the others."""
    q = np.zeros((len(r), len(r)))
    inverse = np.zeros_like(q)  # of the triangle of the columns kept so far
    pivots: list[int] = []
    for index, column in enumerate(r.T):
        k = len(pivots)
        if k == len(r) or not (whole := np.linalg.norm(column)):
            continue
        column = column / whole
        along = q[:k] @ column
        rest = column - along @ q[:k]
        rest -= (q[:k] @ rest) @ q[:k]
        mix = inverse[:k, :k] @ along  # each column in the mix brings its own rounding
        if (length := np.linalg.norm(rest)) > tolerance * (1 + np.linalg.norm(mix)):
            q[k], inverse[:k, k], inverse[k, k] = rest / length, -mix / length, 1 / length
            pivots.append(index)
    return q[: len(pivots)], np.array(pivots)
