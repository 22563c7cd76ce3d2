"""Ridge regression in float64, with a bound on its rounding error.

Ridge is least squares on the monomials A stacked on √α·I, and Householder QR solves that exactly
for a stack whose columns are each off by a rounding error. A fitted value, a prediction, a
coefficient and a held-out error all move in proportion to that, at a rate which the same QR gives.
Where the move could pass the tolerance, the figure comes from precise.py instead.

One QR also serves larger alphas. Split its Q into the data's rows Q₁ and the penalty's Q₂ = PSVᵀ.
At t times the alpha, the fit keeps 1 / (1 + (t − 1) s²) of each column of Q₁V.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dtrtri

from .basis import blocks
from .coefficients import expand
from .family import Family
from .inputs import EPSILON, Floats, Indices, Mask
from .monomials import to_monomials
from .penalty import RidgeSystem
from .precise import PreciseRidge, RoundedRidge

FINE, COARSE = 1e-7, 1e-4  # tolerances, where extended precision is quick and where it is slow
QUICK = 3e5  # multiplications, which take some hundredths of a second
_REACH = 1e14  # the largest t: a rounding error in s moves a share by up to √t times as much


def ridge_fits(system: RidgeSystem, alphas: list[float]) -> list[tuple[list[int], Family]]:
    """Families of fits, each with the places of its alphas."""
    left, families = sorted(range(len(alphas)), key=alphas.__getitem__), []
    quick = system.work * len(alphas) <= QUICK
    while left:
        stack = Stack(system, alphas[left[0]], quick)
        family: Family
        if stack.accurate:
            places = left[: bisect(left, stack.alpha * _REACH, key=alphas.__getitem__)]
            family = Ridge(stack, [alphas[i] for i in places])
        else:
            places, family = left[:1], _precise(system, stack.alpha)
        families.append((places, family))
        left = left[len(places) :]
    return families


def floats_suffice(system: RidgeSystem, alpha: float) -> bool:
    """Whether a fit and its leave-one-out errors meet the coarse tolerance in float64."""
    stack = Stack(system, alpha, quick=False)
    return stack.accurate and not Ridge(stack, [alpha]).doubtful.any()


def _precise(system: RidgeSystem, alpha: float) -> Family:
    return (RoundedRidge if system.in_factor else PreciseRidge)(system, alpha)


class Stack:
    """The QR of [A; √α·I], with its columns scaled to length 1."""

    @np.errstate(all="ignore")  # whatever overflows is not `accurate`
    def __init__(self, system: RidgeSystem, alpha: float, quick: bool) -> None:
        self.system, self.alpha, self.quick = system, alpha, quick
        self.tolerance = FINE if quick else COARSE
        m, p = system.a.shape
        roots = np.append(0.0, np.full(p - 1, alpha**0.5))
        self.lengths = np.hypot(system.lengths, roots)
        self.matrix = np.vstack([system.a, np.diag(roots)]) / self.lengths
        order = np.argsort(-self.lengths)  # long columns first, to spare the penalty's rows
        q, r = np.linalg.qr(self.matrix[:, order])  # scipy's would wake threads that fight numpy's
        inverse, singular = dtrtri(r)
        self.q, self._r, self._places = q, r, np.argsort(order)
        self.inverse = inverse[self._places]
        self.error = EPSILON * float(np.linalg.norm(self.inverse @ q[:m].T))  # of the fitted values
        self.accurate = not singular and self.error < self.tolerance

    @cached_property
    def root(self) -> Floats:
        """W, with (AᵀA + αI)⁻¹ = WWᵀ in terms of β."""
        return self.beta(self.inverse)

    @cached_property
    def seen(self) -> Floats:
        """The R of Q₁: a short matrix that gives every vector the length that Q₁ does."""
        return np.asarray(np.linalg.qr(self.q[: len(self.system.z)], mode="r"))

    def solve(self, projections: Floats) -> Floats:
        """`inverse` times each column, but without losing the digits that cancel in the fit."""
        return np.asarray(dtrsm(1.0, self._r, projections)[self._places])

    def beta(self, solutions: Floats) -> Floats:
        gamma, span = solutions / self.lengths[:, None], self.system.span
        return np.asarray(gamma if span is None else span @ gamma)

    def residuals(self, targets: Floats) -> tuple[Floats, Floats]:
        """What the stack cannot fit of each column, however tiny; and its rounding error."""
        padded = np.vstack([targets, np.zeros((len(self.inverse), targets.shape[1]))])
        solutions = self.solve(self.q.T @ padded)
        rest = padded - self.matrix @ solutions
        rest -= self.q @ (self.q.T @ rest)
        return rest, EPSILON * np.sqrt(self.matrix**2 @ solutions**2)


class _Rows(NamedTuple):
    """Each row's components, e and 1 − h at the least alpha, and the `high` rows' errors."""

    q: Floats
    residuals: Floats
    slack: Floats
    high: Indices
    residual_error: Floats
    slack_error: Floats


class Ridge(Family):
    """The fits at rising alphas, the first of which is the stack's."""

    def __init__(self, stack: Stack, alphas: list[float]) -> None:
        self.stack, self.alphas, system = stack, alphas, stack.system
        self.data, self.error, (m, p) = system.design.data, stack.error, system.a.shape
        self.q, self.turn, squares = stack.q[:m], np.eye(p), np.zeros(p)  # Q₁V, V and s²
        if len(alphas) > 1:
            live = np.linalg.qr(self.q.T)[0] if m < p else self.turn
            left, sines, v = np.linalg.svd(stack.q[m:] @ live, full_matrices=False)
            self.turn, squares = live @ v.T, sines**2
            self.q, self.from_penalty = self.q @ self.turn, left / np.maximum(sines, 1e-100)
        added = np.outer(squares, np.divide(alphas, stack.alpha) - 1)
        self.kept, self.projections = 1 / (1 + added), system.z @ self.q
        self.lost = added * self.kept
        rest = self._rows.residuals if system.in_rows else system.z - self.q @ self.projections
        self.least_rss = system.residual + float(rest @ rest)
        growth = self.lost * (2 * squares[:, None] + (1 - squares[:, None]) * self.lost)
        self.rss = self.least_rss + self.projections**2 @ growth
        if system.in_factor:  # the basis is better conditioned than the monomials
            factor = system.design.factor
            self.basis, self.directions = system.design.basis, factor.inverse @ self.q
            self.error += factor.error
        else:
            self.basis, self.directions = system.monomials, stack.root @ self.turn
            self.coefficients = stack.beta(self._solutions)

    @np.errstate(over="ignore", invalid="ignore")
    def predict(self, x: Floats) -> Floats:
        values = super().predict(x)
        if self.stack.system.in_factor:
            return values
        runs = blocks(x.shape[1], self.basis.size)
        errors = np.hstack([[], *(self._errors(self.basis.columns(x[:, rows])) for rows in runs)])
        doubtful = ~(errors < self.stack.tolerance * (1 + np.abs(values))) | np.isinf(values)
        for fit in np.flatnonzero(doubtful.any(axis=1)):
            values[fit, doubtful[fit]] = self._precise[fit].predict(x[:, doubtful[fit]])[0]
        return values

    def held_out(self, runs: list[slice]) -> Iterator[tuple[Floats, bool]]:
        if not self.stack.system.in_rows:
            yield from super().held_out(runs)
            return
        redone = {fit: self._precise[fit].held_out(runs) for fit in np.flatnonzero(self.doubtful)}
        for rows in runs:
            with np.errstate(all="ignore"):
                errors = np.divide(*self._residuals_and_slack(rows))
            for fit, precise in redone.items():
                errors[fit] = next(precise)[0]
            yield errors, False

    @cached_property
    @np.errstate(all="ignore")
    def doubtful(self) -> Mask:
        """The fits whose leave-one-out error rounding could move by more than the tolerance."""
        if not self.stack.system.in_rows:  # there, each doubtful row is refitted
            return np.zeros(len(self.alphas), dtype=bool)
        residuals, slack = self._residuals_and_slack(self._rows.high)
        errors = np.abs(residuals / slack)
        moves = (self._rows.residual_error + errors * self._rows.slack_error) / slack
        total = np.maximum(np.vecdot(errors, errors), self.rss) + self.data.rounding**2
        return np.asarray(~(np.vecdot(moves, 2 * errors + moves) < self.stack.tolerance * total))

    @cached_property
    def _rows(self) -> "_Rows":
        """Subtraction would lose a tiny 1 − h, so the rows of leverage over ½ go another way.

        With v what the stack cannot fit of such a row's unit vector, 1 − h is ‖v‖², and e is v
        times the same of y. The penalty's part of v is −PS times the row's components.
        """
        n, q = self.data.n, self.q.copy()
        slack = 1 - np.vecdot(q, q)
        high = np.flatnonzero(slack < 0.5)
        units = np.equal.outer(np.arange(n), high)
        rests, noise = self.stack.residuals(np.column_stack([self.stack.system.z, units]))
        r, v, spread = rests[:, 0], rests[:, 1:], noise[:, 1:] ** 2
        residuals = r[:n].copy()
        residuals[high], slack[high] = r @ v, np.vecdot(v.T, v.T)
        if len(self.alphas) > 1:
            q[high] = -v[n:].T @ self.from_penalty
        residual_error = np.sqrt(r**2 @ spread + noise[:, 0] ** 2 @ (v**2 + spread))
        slack_error = 2 * np.sqrt(np.sum((v**2 + spread) * spread, axis=0))
        return _Rows(q, residuals, slack, high, residual_error, slack_error)

    def _residuals_and_slack(self, rows: slice | Indices) -> tuple[Floats, Floats]:
        q, residuals, slack = self._rows.q[rows].T, self._rows.residuals, self._rows.slack
        return (
            residuals[rows] + self.lost.T * self.projections @ q,
            slack[rows] + self.lost.T @ q**2,
        )

    def leverage(self) -> Floats:
        return np.vecdot(self.q, self.q) if self.stack.system.in_rows else super().leverage()

    def variance_at(self, x: Floats) -> Floats:
        return self._squares(self.directions @ self.stack.seen.T, x)

    def traces(self) -> tuple[float, float]:
        sines = np.linalg.svdvals(self.stack.q[len(self.q) :])[-self.data.n :]
        return float(np.vdot(self.q, self.q)), self.data.n - len(sines) + float(np.sum(sines**4))

    def coef(self) -> Floats:
        if self._beta is None:
            return self._precise[0].coef()
        return expand(self.data, self.stack.system.monomials, self._beta)

    def coef_spread(self) -> Floats:
        if self._beta is None:
            return self._precise[0].coef_spread()
        rows = to_monomials(self.stack.system.monomials, self.stack.root @ self.stack.seen.T)
        return np.asarray(np.hypot.reduce(rows, axis=1))

    @cached_property
    def _solutions(self) -> Floats:
        return self.stack.solve(self.turn @ (self.kept * self.projections[:, None]))

    @cached_property
    def _beta(self) -> Floats | None:
        """None if it is in doubt. Entries far below the largest are worth only quick work."""
        beta = self.stack.beta(self._solutions)[:, 0]
        sizes = np.abs(beta) if self.stack.quick else np.abs(beta).max()
        return (
            beta
            if np.all(self._errors(np.eye(len(beta))) <= self.stack.tolerance * sizes)
            else None
        )

    @np.errstate(over="ignore", invalid="ignore")
    def _errors(self, mixes: Floats) -> Floats:
        """How far rounding can move mixes of β, one to a column.

        An error E in the stack moves β by (AᵀA + αI)⁻¹ (Eᵀ residuals − AᵀEβ). Rounding errors have
        random signs, so those of the rows add up to about the root of their number.
        """
        stack = self.stack
        whitened = stack.root.T @ mixes
        first = np.linalg.norm(stack.inverse @ whitened, axis=0) * self.least_rss**0.5
        second = np.linalg.norm(stack.seen @ whitened, axis=0) * np.linalg.norm(
            self._solutions[:, 0]
        )
        return np.asarray(8 * EPSILON * (first + second) / len(self.q) ** 0.5)

    @cached_property
    def _precise(self) -> list[Family]:
        return [_precise(self.stack.system, alpha) for alpha in self.alphas]
