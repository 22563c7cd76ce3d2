"""Ridge regression for every alpha, from one small singular value decomposition of the factor.

The penalty is on monomial coefficients β. With T the monomials written in the basis, c = Tβ and the
problem is to minimise ‖RTβ − z‖² + α‖β[1:]‖². The free constant fits the first row exactly. For the
rest, let A = (RT)[1:, 1:] = UΣVᵀ: ridge shrinks each component of Uᵀz by σ² / (σ² + α).

In raw units the rows and columns of A differ in size by many powers of ten. The usual SVD then
returns noise for the small σ, where LAPACK's Jacobi SVD does not. But rounding T or R may already
have lost the answer, so we bound what it can have done. Where that is too much, grading.py restates
the problem in a form that rounding cannot hurt, and the same solver takes it from there.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dgejsv, dpotrf

from .basis import Basis, blocks
from .digits import MAX_WORK, PrecisionError
from .factor import EPSILON, Factor
from .factoring import departure
from .grading import Grading, grade
from .inputs import Floats
from .monomials import from_monomials, to_monomials
from .penalty import Penalty, Problem, rebase

TOLERANCE = 1e-7  # on bounds for the error, as a share of y


@dataclass(frozen=True)
class Ridge:
    """The components that ridge shrinks. The constant's comes first, and has σ = ∞."""

    problem: Problem
    singular_values: Floats  # (rank,)
    directions: Floats  # (p, rank): the design matrix maps these to orthonormal columns
    projections: Floats  # (rank,): y along those columns
    mixes: Floats  # the directions as mixes of the columns of T
    error: float  # a bound on how far rounding has turned the columns that are kept
    grading: Grading | None

    @classmethod
    def of(cls, problem: Problem) -> "Ridge":
        """The components, in the problem's basis or, if that is too poor, in one of their own."""
        with np.errstate(all="ignore"):  # whatever overflows fails the bound
            t = from_monomials(rebase(problem.basis, problem.penalty))
            return _solve(problem, t) or _solve_graded(problem)

    def shrinkage(self, alphas: list[float]) -> tuple[Floats, Floats]:
        """The share of each component that is kept and that is lost, (rank, len(alphas)) each."""
        with np.errstate(over="ignore", divide="ignore"):
            ratio = (np.sqrt(alphas) / self.singular_values[:, None]) ** 2
            return 1 / (1 + ratio), 1 / (1 + 1 / ratio)

    def predict(self, alphas: list[float], x: Floats) -> Floats:
        """Each fit's values, (len(alphas), m). Those in doubt are redone in many digits."""
        amounts = self.shrinkage(alphas)[0] * self.projections[:, None]
        values = self.problem.basis.evaluate(self.directions @ amounts, x)
        if self.grading is None and self.error > (EPSILON * TOLERANCE) ** 0.5:
            doubtful = self._blur(x) > TOLERANCE * (1 + np.abs(values).min(axis=0))
            if doubtful.any():
                values[:, doubtful] = self._graded.predict(alphas, x[:, doubtful])
        return values

    def monomials(self, alpha: float) -> NDArray[Any]:
        """β, in floats or decimals. Many digits are spent on its small entries if that is quick."""
        with np.errstate(over="ignore"):  # roots of the shares kept, which themselves can underflow
            roots = 1 / np.hypot(1, alpha**0.5 / self.singular_values)
        beta = (self.mixes * roots) @ (roots * self.projections)
        if self.grading is not None:
            return self.grading.monomials(beta)
        longest = np.linalg.norm(self.projections) / np.hypot(self.singular_values[-1], alpha**0.5)
        if not self.error * longest < TOLERANCE * np.abs(beta).min():
            with suppress(PrecisionError):
                return _solve_graded(replace(self.problem, budget=MAX_WORK / 20)).monomials(alpha)
        return np.asarray(beta)

    def _blur(self, x: Floats) -> Floats:
        """How far off a prediction can be where inputs that moved together in training part."""
        basis, factor, blur = self.problem.basis, self.problem.factor, np.zeros(x.shape[1])
        if not factor.determined:
            # A polynomial that vanishes on the data can be error / ε times larger away from them,
            # and rounding has added `error` of it.
            away = departure(basis, factor, x) - 10 * (factor.error + factor.neglected)
            blur += self.error**2 / EPSILON * np.maximum(away, 0)
        if not factor.faithful:  # one that nearly vanishes shows in the leverage
            kept = self.shrinkage([self.problem.alpha])[0][:, 0]
            for rows in blocks(len(blur), basis.size):
                components = basis.evaluate(self.directions, x[:, rows])
                blur[rows] += self.error * np.sqrt(kept @ components**2)
        return blur

    @cached_property
    def _graded(self) -> "Ridge":
        return _solve_graded(self.problem)


def singular_range(basis: Basis, factor: Factor, penalty: Penalty | None) -> tuple[float, float]:
    """The least and greatest σ, or bounds on them, from the norms of A's inverse and of A."""
    basis = rebase(basis, penalty)
    with np.errstate(all="ignore"):
        inverse, a = to_monomials(basis, factor.directions), factor.r @ from_monomials(basis)
    norms = [
        float(np.linalg.norm(m[1:, 1:], 2)) if np.isfinite(m).all() else 1e300 for m in (inverse, a)
    ]
    return 1 / max(norms[0], 1e-300), max(norms[1], 1e-300)


def _solve_graded(problem: Problem) -> Ridge:
    with np.errstate(all="ignore"):
        ridge = _solve(*grade(problem))
    if ridge is None:
        raise PrecisionError(problem.basis.degree, "the powers of x are too extreme to penalise")
    return ridge


def _solve(problem: Problem, t: Floats, grading: Grading | None = None) -> Ridge | None:
    """The decomposition, unless rounding may have moved the fit by more than the tolerance."""
    factor = problem.factor
    whole = factor.r @ t
    a, left, sigma = whole[1:, 1:], np.eye(factor.rank), np.full(factor.rank, np.inf)
    mixes = np.zeros(whole.T.shape)
    mixes[0, 0] = 1 / whole[0, 0]
    if factor.rank == 1 and factor.faithful:
        return Ridge(problem, sigma, t[:, :1] * mixes[0, 0], factor.z, mixes, EPSILON, grading)
    if factor.rank == 1 or not np.isfinite(whole).all():
        return None
    v, values, u = _svd(a.T) if grading is None else _svd(a)[::-1]
    sigma[1:] = values = np.maximum(values, 1e-300)
    left[1:, 1:] = u
    lengths = np.sqrt(np.vecdot(factor.r.T, factor.r.T))[1:] @ np.abs(t[1:, 1:])  # A's, at most
    error = EPSILON * lengths.max() / values[-1]
    plain = factor.determined and error < 1e-3 * TOLERANCE
    if not plain:
        # V's tiny entries must be accurate too. Those in long columns of A decide the fitted
        # values, and those in short ones the small coefficients.
        v -= v @ np.triu(u.T @ (a @ v) / values[:, None], 1)
        v = np.where(lengths[:, None] < 1e-3 * values, a.T @ u / values, v)
    mixes[1:, 1:] = v / values
    mixes[0, 1:] = whole[0, 1:] @ mixes[1:, 1:] / -whole[0, 0]
    if not plain:
        # A faithful R is as good as exact, and only its product with T is rounded.
        noise = max(EPSILON, factor.neglected) * lengths
        if faithful := factor.faithful:
            noise = EPSILON * np.abs(u.T) @ (np.abs(factor.r[1:, 1:]) @ np.abs(t[1:, 1:]))
        moves = np.abs(u.T @ (a @ v) - np.diag(values)) + noise @ np.abs(v)  # ≥ |UᵀAV − Σ|
        damped = np.hypot(values, problem.alpha**0.5)
        error, leak = np.max(moves / damped), _leak(problem, noise, v, damped)
        if error + leak * leak < TOLERANCE:
            directions = _orthonormal(factor, t @ mixes, left, moves.max(axis=0) < 1e-3 * values)
            projections = factor.z @ factor.r @ directions
            ridge = Ridge(problem, sigma, directions, projections, mixes, error + leak, grading)
            return ridge if np.isfinite(directions).all() else None
        # A move along a component of larger σ costs the penalty next to nothing to undo. So U
        # can be right although Tβ is not, as on years, and U is all that a determined fit needs.
        turned = np.max(moves / np.maximum.outer(damped, damped))
        if not (factor.determined and faithful and turned < TOLERANCE):
            return None
    return Ridge(problem, sigma, factor.inverse @ left, factor.z @ left, mixes, error, grading)


def _leak(problem: Problem, noise: Floats, v: Floats, damped: Floats) -> float:
    """How much of what should vanish on the data can enter β. The fit moves by its square."""
    if len(v) == len(damped):
        return 0.0
    lengths = np.max(noise @ np.abs(np.eye(len(v)) - v @ v.T), axis=-1)
    factor, data = problem.factor, problem.data
    if factor.explained or (data is not None and data.n == factor.rank):
        return float(np.max(lengths / damped))
    return float(lengths / problem.alpha**0.5)  # the factor may have missed components that long


def _orthonormal(
    factor: Factor, directions: Floats, left: Floats, sound: NDArray[np.bool_]
) -> Floats:
    """Gram–Schmidt on the data, from the largest σ down, which keeps tiny entries accurate."""
    if not sound.all():  # ridge all but removes these components, so they need only complete Q
        unsound = np.append(False, ~sound)
        directions[:, unsound] = factor.directions @ left[:, unsound]
    q = factor.r @ directions
    return np.asarray(dtrsm(1.0, dpotrf(q.T @ q)[0], directions, side=1))


def _svd(tall: Floats) -> tuple[Floats, Floats, Floats]:
    """The left vectors, the singular values and the right vectors, even the smallest accurate."""
    left, sigma, right = np.linalg.svd(tall, full_matrices=False)
    if sigma[-1] > 1e-6 * sigma[0]:
        return left, sigma, right.T
    # joba=2 pivots rows and columns; jobr=0 and jobp=0 leave tiny values as they are.
    sigma, left, right, scaling, _, _ = dgejsv(tall, joba=2, jobr=0, jobp=0)
    return left, sigma * (scaling[0] / scaling[1]), right
