"""Ridge regression in float64 where its error bound allows, and in more bits where it does not.

stack.py solves one alpha by QR and bounds the error of each result. A result whose bound passes the
tolerance comes from precise.py instead.

One QR also serves larger alphas. Split its Q into the data's rows Q₁ and the penalty's Q₂ = PSVᵀ.
At t times the alpha, the fit keeps 1 / (1 + (t − 1) s²) of each column of Q₁V.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from .basis import blocks
from .coefficients import expand
from .family import Family
from .inputs import EPSILON, Floats, Indices, Mask
from .monomials import to_monomials
from .penalty import RidgeSystem
from .stack import Stack

FINE, COARSE = 1e-7, 1e-4  # tolerances, where extended precision is quick and where it is slow
QUICK = 3e5  # multiplications, which take some hundredths of a second
_REACH = 1e14  # the largest t: a rounding error in s moves a share by up to √t times as much


def ridge_fits(system: RidgeSystem, alphas: list[float], tolerance: float = 0.0) -> list[Family]:
    """The fits at rising alphas, in as few families as can hold them."""
    tolerance = tolerance or (FINE if system.work * len(alphas) <= QUICK else COARSE)
    families: list[Family] = []
    while alphas:
        stack = Stack(system, alphas[0])
        if stack.error < tolerance:
            count = bisect(alphas, stack.alpha * _REACH)
            families.append(_in_floats(stack, alphas[:count], tolerance))
        else:
            count = 1
            families.append(_precise(system, stack.alpha))
        alphas = alphas[count:]
    return families


def floats_suffice(system: RidgeSystem, alpha: float, x: Floats | None = None) -> bool:
    """Whether float64 meets the coarse tolerance at `x` or, with none, in leave-one-out."""
    if not (stack := Stack(system, alpha)).error < COARSE:
        return False
    # A larger alpha has tamer predictions to measure the error against, so leave those some room.
    fit = _in_floats(stack, [alpha], COARSE if x is None else COARSE / 100)
    return fit.held_out_is_accurate if x is None else not fit.predict_in_floats(x)[1].any()


def _in_floats(stack: Stack, alphas: list[float], tolerance: float) -> "Ridge":
    return (RowRidge if stack.system.in_rows else Ridge)(stack, alphas, tolerance)


def _precise(system: RidgeSystem, alpha: float) -> Family:
    from .precise import PreciseRidge, RoundedRidge  # FLINT is slow to import, and seldom needed

    return (RoundedRidge if system.in_factor else PreciseRidge)(system, alpha)


class Ridge(Family):
    """The fits at rising alphas, the first of which is the stack's."""

    held_out_is_accurate = True  # since any row in doubt is marked, to be refitted

    def __init__(self, stack: Stack, alphas: list[float], tolerance: float) -> None:
        self.stack, self.alphas, self.tolerance, system = stack, alphas, tolerance, stack.system
        self.data, (m, p) = system.data, system.a.shape
        self.q, v, squares = stack.q[:m], np.eye(p), np.zeros(p)  # Q₁V, V and s²
        if len(alphas) > 1:
            live = np.linalg.qr(self.q.T)[0] if m < p else v  # the directions that the data see
            self.left, self.sines, turn = np.linalg.svd(stack.q[m:] @ live, full_matrices=False)
            v, squares = live @ turn.T, self.sines**2
            self.q = self.q @ v
        added = squares[:, None] * (np.array(alphas) / stack.alpha - 1)
        self.kept, self.projections = 1 / (1 + added), system.z @ self.q
        self.lost = added * self.kept
        self.least_rss = system.residual + float((self._least_residuals() ** 2).sum())
        growth = self.lost * (2 * squares[:, None] + (1 - squares[:, None]) * self.lost)
        self.rss = self.least_rss + self.projections**2 @ growth
        if system.in_factor:  # its basis is better conditioned than the monomials
            self.basis, factor = system.design.basis, system.design.factor
            self.directions = factor.directions_by_degree @ self.q
            self.error = stack.error + factor.error
        else:
            self.basis, self.directions, self.error = system.monomials, stack.root @ v, stack.error
            self.coefficients = stack.beta(stack.solve(v @ (self.kept.T * self.projections).T))

    def predict(self, x: Floats) -> Floats:
        values, redo = self.predict_in_floats(x)
        if redo.any():
            values[:, redo] = np.vstack([family.predict(x[:, redo]) for family in self._fallback])
        return values

    @np.errstate(over="ignore", invalid="ignore")
    def predict_in_floats(self, x: Floats) -> tuple[Floats, Mask]:
        """The values, and the points at which any is in doubt."""
        values, doubtful = super().predict(x), np.zeros(x.shape[1], dtype=bool)
        for rows in [] if self.stack.system.in_factor else blocks(len(doubtful), self.basis.size):
            columns = self.basis.columns(x[:, rows])
            errors = self.stack.errors(columns, self.least_rss, harmless=self.tolerance)
            sizes = 1 + np.abs(values[:, rows])
            doubtful[rows] = ~((errors < self.tolerance * sizes) & np.isfinite(sizes)).all(axis=0)
        return values, doubtful

    def leverage_at(self, x: Floats) -> Floats:
        values = super().leverage_at(x)
        if (redo := self._cancels(x)).any():
            values[redo] = self._fallback[0].leverage_at(x[:, redo])
        return values

    def hat(self, x: Floats) -> Floats:
        doubtful = self._cancels(x).any() or self._cancels(self.data.x).any()
        return self._fallback[0].hat(x) if doubtful else super().hat(x)

    def variance_at(self, x: Floats) -> Floats:
        return self._squares(self.directions @ self.stack.seen.T, x)

    def traces(self) -> tuple[float, float]:
        sines = np.linalg.svdvals(self.stack.q[len(self.q) :])[-self.data.n :]
        all_but_interpolates = len(sines) == self.data.n and sines[0] * self.tolerance < EPSILON
        if all_but_interpolates:
            return self._fallback[0].traces()
        return float(np.vdot(self.q, self.q)), self.data.n - len(sines) + float(np.sum(sines**4))

    def coef(self) -> Floats:
        if self._beta is None:
            return self._fallback[0].coef()
        return expand(self.data, self.stack.system.monomials, self._beta)

    def coef_spread(self) -> Floats:
        if self._beta is None:
            return self._fallback[0].coef_spread()
        rows = to_monomials(self.stack.system.monomials, self.stack.root @ self.stack.seen.T)
        return np.asarray(np.hypot.reduce(rows, axis=1))

    @np.errstate(over="ignore", invalid="ignore")
    def _cancels(self, x: Floats) -> Mask:
        """The points whose leverage is in doubt, as its components are small sums of large terms.

        A far row that twin inputs share has such components in the directions that part the twins.
        """
        doubtful = np.zeros(x.shape[1], dtype=bool)
        for rows in [] if self.stack.system.in_factor else blocks(len(doubtful), self.basis.size):
            columns = self.basis.columns(x[:, rows]).T
            sizes = np.abs(columns @ self.directions)
            errors = EPSILON * np.abs(columns) @ np.abs(self.directions)
            moves = np.vecdot(errors, 2 * sizes + errors)
            doubtful[rows] = moves > self.tolerance * np.vecdot(sizes, sizes)
        return doubtful

    def _least_residuals(self) -> Floats:
        return np.asarray(self.stack.system.z - self.q @ self.projections)

    @cached_property
    def _beta(self) -> Floats | None:
        """None if it is in doubt. Entries far below the largest are worth only quick work."""
        beta = self.stack.beta(self.stack.solve(self.projections[:, None]))[:, 0]
        sizes = np.abs(beta) if self.tolerance == FINE else np.abs(beta).max()
        errors = self.stack.errors(np.eye(len(beta)), self.least_rss)
        return beta if np.all(errors <= self.tolerance * sizes) else None

    @cached_property
    def _fallback(self) -> list[Family]:
        """The same fits, more exactly. A path is halved, since its least alpha sets its bound."""
        system, half = self.stack.system, len(self.alphas) // 2
        if not half:
            return [_precise(system, self.stack.alpha)]
        halves = self.alphas[:half], self.alphas[half:]
        return [family for each in halves for family in ridge_fits(system, each, self.tolerance)]


class RowRidge(Ridge):
    """Ridge on the rows themselves, whose leave-one-out errors need no refit.

    Subtraction would lose a tiny 1 − h, so rows of leverage over ½ go another way. Let v be what
    the stack cannot fit of such a row's unit vector, and r the same of y. Then 1 − h = ‖v‖² and the
    residual is v · r. The penalty's part of v is −PS times the row's components. Where
    v and r are too rough, one step of refinement comes before extended precision.
    """

    def _least_residuals(self) -> Floats:
        self.slack = 1 - np.vecdot(self.q, self.q)
        self.high = np.flatnonzero(self.slack < 0.5)
        self._measure(self.stack.residuals)
        return self.residuals

    def held_out(self, runs: list[slice]) -> Iterator[tuple[Floats, bool]]:
        if len(self.alphas) == 1 and not self.held_out_is_accurate:
            with np.errstate(all="ignore"):  # an overflow leaves NaN, which passes no test
                self._measure(self.stack.refined_residuals)
        if self.held_out_is_accurate:
            return ((np.divide(*self._residuals_and_slack(rows)), False) for rows in runs)
        parts = zip(*(family.held_out(runs) for family in self._fallback), strict=True)
        return ((np.vstack([errors for errors, _ in part]), False) for part in parts)

    @property
    @np.errstate(all="ignore")
    def held_out_is_accurate(self) -> bool:  # type: ignore[override]
        residuals, slack = self._residuals_and_slack(self.high)
        errors = np.abs(residuals / slack)
        moves = (self.residual_error + errors * self.slack_error) / slack
        total = np.maximum(np.vecdot(errors, errors), self.rss) + self.data.rounding**2
        return bool(np.all(np.vecdot(moves, 2 * errors + moves) < self.tolerance * total))

    def leverage(self) -> Floats:
        return np.asarray(np.vecdot(self.q, self.q))

    def _measure(self, residuals: Callable[[Floats], tuple[Floats, Floats]]) -> None:
        """Set the least alpha's residuals and 1 − h, with their errors at the high rows."""
        n, high = self.data.n, self.high
        targets = np.zeros((len(self.stack.q), 1 + len(high)))
        targets[:n, 0], targets[high, 1 + np.arange(len(high))] = self.stack.system.z, 1
        rests, noise = residuals(targets)
        r, v, spread = rests[:, 0], rests[:, 1:], noise[:, 1:] ** 2
        own = r[:n].copy()
        own[high], self.slack[high] = r @ v, np.vecdot(v.T, v.T)
        self.residuals, self.components = own, self.q
        self.residual_error = np.sqrt(r**2 @ spread + noise[:, 0] ** 2 @ (v**2 + spread))
        # Q is tilted by the stack's error, which leaves that share of both v and r within its span.
        self.residual_error += self.stack.error**2 * np.sqrt(self.slack[high] * (r @ r))
        self.slack_error = 2 * np.sqrt(np.sum((v**2 + spread) * spread, axis=0))
        if len(self.alphas) > 1:
            self.components = self.q.copy()
            self.components[high] = -v[n:].T @ self.left / np.maximum(self.sines, 1e-100)

    def _residuals_and_slack(self, rows: slice | Indices) -> tuple[Floats, Floats]:
        q, lost = self.components[rows].T, self.lost.T
        return self.residuals[rows] + lost * self.projections @ q, self.slack[rows] + lost @ q**2
