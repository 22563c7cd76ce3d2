"""Ridge regression for every alpha, from one small singular value decomposition of the factor.

The penalty is on monomial coefficients β. With T the monomials written in the basis, c = Tβ and the
problem is to minimise ‖RTβ − z‖² + α‖β[1:]‖². The free constant fits the first row exactly. For the
rest, let A = (RT)[1:, 1:] = UΣVᵀ: ridge shrinks each component of Uᵀz by σ² / (σ² + α).

In raw units the rows and columns of A differ in size by many powers of ten. The usual SVD then
returns noise for the small σ, where LAPACK's Jacobi SVD does not. With a far outlier even that
fails, since every high power is the outlier's alone and forming A rounds the other rows away.
The inverse of A, formed directly, keeps them. So we decompose whichever is smaller.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.linalg.lapack import dgejsv

from .basis import Axis, Basis
from .factor import Factor
from .inputs import Data, Floats
from .monomials import from_monomials, to_monomials

PENALTIES = ("monomial", "standardized")


@dataclass(frozen=True)
class Penalty:
    """The penalised coefficients are those of the monomials of (x − origin) / unit."""

    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, name: str, data: Data) -> "Penalty | None":
        """None stands for x as it is."""
        if name not in PENALTIES:
            raise ValueError(f"penalty must be one of {PENALTIES}, not {name!r}")
        if name == "monomial":
            return None
        spans = np.ptp(data.x, axis=1)
        spans[spans == 0] = 1.0
        shares = (data.x - data.x[:, :1]) / spans[:, None]  # their squares cannot overflow
        means = np.average(shares, axis=1, weights=data.weights)
        variances = np.average((shares - means[:, None]) ** 2, axis=1, weights=data.weights)
        return cls(data.x[:, 0] + means * spans, spans * np.sqrt(variances + (variances == 0)))

    def rebase(self, basis: Basis) -> Basis:
        """The same basis, as a function of (x − origin) / unit."""
        moves = zip(basis.axes, self.origin, self.unit, strict=True)
        axes = (Axis((a.nodes - origin) / unit, a.scales * unit) for a, origin, unit in moves)
        return Basis(tuple(axes), basis.degree)


@dataclass(frozen=True)
class Ridge:
    """The components that ridge shrinks. The constant's comes first, and has σ = ∞."""

    singular_values: Floats  # (rank,)
    directions: Floats  # (p, rank): the design matrix maps these to orthonormal columns
    projections: Floats  # (rank,): y along those columns
    monomials: Floats  # (p, rank): the directions as coefficients of the penalised monomials

    @classmethod
    def of(cls, basis: Basis, factor: Factor, penalty: Penalty | None) -> "Ridge":
        basis = basis if penalty is None else penalty.rebase(basis)
        left, sigma = np.eye(factor.rank), np.full(factor.rank, np.inf)
        with np.errstate(all="ignore"):  # a matrix that overflows is simply not the smaller one
            t, inverse = from_monomials(basis), factor.directions
            a = factor.r @ t
            if factor.rank == 1:
                return cls(sigma, inverse, factor.z, t[:, :1] / a[0, 0])
            if _largest(a) < 1e5 or _largest(a) < _largest(to_monomials(basis, inverse)):
                sigma[1:], left[1:, 1:], monomials = _decompose(a)
                directions = t @ monomials
            else:
                sigma[1:], left[1:, 1:], monomials, directions = _decompose_inverse(basis, factor)
            # Only the part that the data leave open is taken from there, and only where it is
            # small enough for its rounding not to disturb the fitted values.
            if factor.determined or _largest(np.abs(factor.r) @ np.abs(directions)) > 1e8:
                directions = inverse @ left
            else:
                directions += inverse @ (left - factor.r @ directions)
        return cls(np.maximum(sigma, 1e-300), directions, factor.z @ left, monomials)

    def shrinkage(self, alphas: Floats) -> tuple[Floats, Floats]:
        """The share of each component that is kept and that is lost, (rank, len(alphas)) each."""
        with np.errstate(over="ignore", divide="ignore"):
            ratio = (np.sqrt(alphas) / self.singular_values[:, None]) ** 2
            return 1 / (1 + ratio), 1 / (1 + 1 / ratio)


def _decompose(a: Floats) -> tuple[Floats, Floats, Floats]:
    """σ, U and the components' monomial coefficients, from RT."""
    v, sigma, u = _svd(a[1:, 1:].T)
    monomials = np.zeros(a.T.shape)
    monomials[1:, 1:] = v / np.where(sigma > 1e-300, sigma, np.inf)
    monomials[0] = (np.eye(len(a))[0] - a[0] @ monomials) / a[0, 0]
    return sigma, u, monomials


def _decompose_inverse(basis: Basis, factor: Factor) -> tuple[Floats, Floats, Floats, Floats]:
    """The same and the directions, from the monomial coefficients of each column of Q."""
    directions = factor.directions.copy()
    directions[:, 0] = np.eye(1, basis.size) / factor.r[0, 0]
    monomials = to_monomials(basis, directions)
    reduced, back = monomials[1:, 1:], None
    if not factor.determined:  # add polynomials that vanish on the data, to lower the penalty most
        free = np.setdiff1d(np.arange(basis.size), factor.pivots)
        null = np.eye(basis.size)[:, free]
        null[factor.pivots] = -factor.inverse @ factor.r[:, free]
        costs = to_monomials(basis, null)
        rows = np.argsort(-np.abs(costs[1:]).max(axis=1))  # pivoted QR wants the largest first
        q, r, order = qr(costs[1:][rows], pivoting=True, check_finite=False)
        q, count = q[np.argsort(rows)], len(free)
        r = r[:count] + np.diag(r.diagonal() == 0)
        steps = solve_triangular(r, q[:, :count].T @ reduced, check_finite=False)
        directions[:, 1:] -= null[:, order] @ steps
        monomials[0, 1:] -= costs[0, order] @ steps
        back = q[:, count:]
        reduced = back.T @ reduced
    v, spread, u = _svd(reduced)
    directions[:, 1:] = directions[:, 1:] @ u
    monomials[0, 1:] = monomials[0, 1:] @ u
    monomials[1:, 1:] = (v if back is None else back @ v) * spread
    return 1 / spread, u, monomials, directions


def _largest(matrix: Floats) -> float:
    largest = float(np.abs(matrix).max())
    return np.inf if np.isnan(largest) else largest


def _svd(tall: Floats) -> tuple[Floats, Floats, Floats]:
    """The left vectors, the singular values and the right vectors, even the smallest accurate."""
    if _largest(tall) == np.inf:
        raise ValueError("the powers of x are too extreme to penalise; use penalty='standardized'")
    left, sigma, right = np.linalg.svd(tall, full_matrices=False)
    if sigma[-1] > 1e-6 * sigma[0]:
        return left, sigma, right.T
    # joba=2 pivots rows and columns; jobr=0 and jobp=0 leave tiny values as they are.
    sigma, left, right, scaling, _, _ = dgejsv(tall, joba=2, jobr=0, jobp=0)
    return left, sigma * (scaling[0] / scaling[1]), right
