"""Ridge regression for every alpha, from one small singular value decomposition of the factor.

The penalty is on monomial coefficients β. With T the monomials written in the basis, c = Tβ and the
problem is to minimise ‖RTβ − z‖² + α‖β[1:]‖². The free constant fits the first row exactly. For the
rest, let A = (RT)[1:, 1:] = UΣVᵀ: ridge shrinks each component of Uᵀz by σ² / (σ² + α).

In raw units the rows and columns of A differ in size by many powers of ten. The usual SVD then
returns noise for the small σ, where LAPACK's Jacobi SVD does not.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dgejsv, dpotrf

from .basis import Basis
from .factor import Factor
from .inputs import EPSILON, Floats
from .monomials import from_monomials, to_monomials
from .penalty import Penalty, Problem, rebase

FINE = 1e-7  # the error, as a share of y, that we aim to stay below


@dataclass(frozen=True)
class Components:
    """What ridge shrinks. The constant's comes first, and has σ = ∞."""

    problem: Problem
    t: Floats
    singular_values: Floats  # (rank,)
    left: Floats  # U
    mixes: Floats  # (p, rank): V/σ, the monomial coefficients of each component
    directions: Floats  # (p, rank): the same in the basis. R maps these to U, if only roughly.
    bound: float  # on how far rounding has moved the fitted values; inf if none is known
    plain: bool = False  # rounding is so slight that the directions are simply R⁻¹U

    @classmethod
    def of(cls, problem: Problem, t: Floats, graded: bool = False) -> "Components | None":
        """The decomposition, unless it overflows. If `graded`, A's columns differ most in size."""
        factor = problem.factor
        whole = factor.r @ t
        a, left, sigma = whole[1:, 1:], np.eye(factor.rank), np.full(factor.rank, np.inf)
        mixes = np.zeros(whole.T.shape)
        mixes[0, 0] = 1 / whole[0, 0]
        if factor.rank == 1 and factor.faithful:
            return cls(problem, t, sigma, left, mixes, t[:, :1] * mixes[0, 0], EPSILON)
        if factor.rank == 1 or not np.isfinite(whole).all():
            return None
        v, values, u = _svd(a)[::-1] if graded else _svd(a.T)
        sigma[1:] = values = np.maximum(values, 1e-300)
        left[1:, 1:] = u
        lengths = factor.lengths[1:] @ np.abs(t[1:, 1:])  # A's, at most
        bound = EPSILON * lengths.max() / values[-1]
        if not (plain := factor.determined and bound < 1e-3 * FINE):
            # V's tiny entries must be accurate too. Those in long columns of A decide the fitted
            # values, and those in short ones the small coefficients.
            v -= v @ np.triu(u.T @ (a @ v) / values[:, None], 1)
            v = np.where(lengths[:, None] < 1e-3 * values, a.T @ u / values, v)
        mixes[1:, 1:] = v / values
        mixes[0, 1:] = whole[0, 1:] @ mixes[1:, 1:] / -whole[0, 0]
        if plain:
            return cls(problem, t, sigma, left, mixes, factor.preimage(left), bound, plain)
        noise = max(EPSILON, factor.neglected) * lengths
        # R may lack components as long as that noise, each of which ridge keeps σ²/α of.
        missed = 0.0 if factor.explained else 100 * (noise @ noise) / problem.alpha
        if factor.faithful:  # then R is as good as exact, and only its product with T is rounded
            noise = EPSILON * np.abs(u.T) @ (np.abs(factor.r[1:, 1:]) @ np.abs(t[1:, 1:]))
        moves = np.abs(u.T @ (a @ v) - np.diag(values)) + noise @ np.abs(v)  # ≥ |UᵀAV − Σ|
        damped = np.hypot(values, problem.alpha**0.5)
        bound, directions = np.max(moves / damped), t @ mixes
        if bound < FINE:
            directions[0] = (left[0] - factor.r[0, 1:] @ directions[1:]) / factor.r[0, 0]
        else:
            # A move along a component of larger σ costs the penalty next to nothing to undo. So U
            # can be right although Tβ is not, as on years. Keep only what the data leave open.
            directions[factor.pivots] = 0
            directions += factor.preimage(left - factor.r @ directions)
            turned = np.max(moves / np.maximum.outer(damped, damped))
            bound = turned if factor.determined and factor.faithful else np.inf
        finite = np.isfinite(directions).all()
        return cls(problem, t, sigma, left, mixes, directions, bound + missed) if finite else None

    @property
    def projections(self) -> Floats:
        """y along each component."""
        return self.problem.factor.z @ self.left

    @cached_property
    def shrinkage(self) -> tuple[Floats, Floats]:
        """The share of each component that is kept and that is lost, (rank, alphas) each."""
        with np.errstate(over="ignore", divide="ignore"):
            ratio = (np.sqrt(self.problem.alphas) / self.singular_values[:, None]) ** 2
            return 1 / (1 + ratio), 1 / (1 + 1 / ratio)

    @cached_property
    def coefficients(self) -> Floats:
        """Each fit in the basis, (p, alphas)."""
        return self.directions @ (self.shrinkage[0] * self.projections[:, None])

    @property
    def damped(self) -> Floats:
        """√(σ² + α) at the least alpha, without the constant's."""
        return np.asarray(np.hypot(self.singular_values[1:], self.problem.alpha**0.5))

    @cached_property
    def beta(self) -> Floats:
        """At the least alpha."""
        with np.errstate(over="ignore"):  # roots of the shares kept, which themselves can underflow
            roots = 1 / np.hypot(1, self.problem.alpha**0.5 / self.singular_values)
        return np.asarray((self.mixes * roots) @ (roots * self.projections))

    def orthonormal(self) -> tuple[Floats, Floats]:
        """The directions, made orthonormal on the data as leverages need, and their projections.

        Predictions are better without this: far from the data they depend on the components that
        rounding hides on the data, which are replaced here.
        """
        factor, directions = self.problem.factor, self.directions
        if self.plain:
            return directions, self.projections
        noise, other = max(EPSILON, factor.neglected) * factor.lengths, factor.preimage(self.left)
        if np.array_equal(directions, other):
            return other, self.projections
        with np.errstate(all="ignore"):
            sound = noise @ np.abs(directions) < np.maximum(
                FINE, EPSILON * factor.lengths @ np.abs(other)
            )
            sound &= np.abs(factor.r @ directions - self.left).max(axis=0) < 1e-3
        directions = np.where(sound, directions, other)
        q = factor.r @ directions
        directions = dtrsm(1.0, dpotrf(q.T @ q)[0], directions, side=1)  # from the largest σ down
        return directions, factor.z @ (factor.r @ directions)


def singular_range(basis: Basis, factor: Factor, penalty: Penalty | None) -> tuple[float, float]:
    """The least and greatest σ, or bounds on them, from the norms of A's inverse and of A."""
    basis = rebase(basis, penalty)
    with np.errstate(all="ignore"):
        inverse, a = to_monomials(basis, factor.directions), factor.r @ from_monomials(basis)
    norms = [
        float(np.linalg.norm(m[1:, 1:], 2)) if np.isfinite(m).all() else 1e300 for m in (inverse, a)
    ]
    return 1 / max(norms[0], 1e-300), max(norms[1], 1e-300)


def _svd(tall: Floats) -> tuple[Floats, Floats, Floats]:
    """The left vectors, the singular values and the right vectors, even the smallest accurate."""
    left, sigma, right = np.linalg.svd(tall, full_matrices=False)
    if sigma[-1] > 1e-6 * sigma[0]:
        return left, sigma, right.T
    # joba=2 pivots rows and columns; jobr=0 and jobp=0 leave tiny values as they are.
    sigma, left, right, scaling, _, _ = dgejsv(tall, joba=2, jobr=0, jobp=0)
    return left, sigma * (scaling[0] / scaling[1]), right
