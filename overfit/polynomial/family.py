"""Fits that share one set of components, and least squares as the plainest such family."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from .basis import Basis, blocks, size
from .coefficients import expand, refine
from .design import Design
from .factorize import augmented_blocks, residual_sums
from .inputs import Data, Floats
from .monomials import to_monomials


class Family:
    """Fits that keep different shares of the same components, Q = B · directions.

    A lower degree drops whole components and ridge shrinks them. Either way the hat matrix is
    Q diag(kept) Qᵀ. Everything is in the solver's units. The methods from `leverage` on are for a
    family of one fit.
    """

    data: Data
    basis: Basis  # B
    directions: Floats  # (p, components)
    projections: Floats  # (components,): Qᵀy
    kept: Floats  # (components, fits)
    lost: Floats  # 1 − kept, free of cancellation
    rss: Floats  # (fits,)
    error: float  # about how far rounding can move a leverage

    @cached_property
    def coefficients(self) -> Floats:
        """In the basis, (p, fits)."""
        return self.directions @ (self.kept * self.projections[:, None])

    def predict(self, x: Floats) -> Floats:
        """(fits, m)."""
        return self.basis.evaluate(self.coefficients, x)

    def held_out(self, runs: list[slice]) -> Iterator[tuple[Floats, bool]]:
        """For each run of rows, the weighted leave-one-out errors, and whether any may be NaN.

        Leaving a row out turns its residual e into e / (1 − h), where h is its leverage. Each is
        what a fit loses of the components, plus a part outside them. NaN marks a 1 − h that is
        lost to rounding. Each result overwrites the last.
        """
        to_slack = np.concatenate([self.lost, np.ones_like(self.lost[:1])]).T
        to_residual = to_slack * np.append(self.projections, 1.0)
        doubtful = min(1e7 * self.error, 1e-3)
        memory = np.empty((2, len(to_slack) * runs[0].stop))
        for _, block in augmented_blocks(self.basis, self.data, runs):
            parts = np.empty((len(self.projections) + 1, block.shape[1]))
            q, outside = parts[:-1], parts[-1]
            shape = len(to_slack), block.shape[1]
            errors, slack = (each[: shape[0] * shape[1]].reshape(shape) for each in memory)
            np.matmul(self.directions.T, block[:-1], out=q)
            np.subtract(block[-1], self.projections @ q, out=outside)
            np.matmul(to_residual, parts, out=errors)
            q *= q
            np.subtract(1, q.sum(axis=0), out=outside)
            np.matmul(to_slack, parts, out=slack)
            if doubt := bool(outside.min() < doubtful):
                slack[slack < doubtful] = np.nan
            errors /= slack
            yield errors, doubt

    def leverage(self) -> Floats:
        leverage = self.leverage_at(self.data.x)
        return leverage if self.data.weights is None else leverage * self.data.weights

    def leverage_at(self, x: Floats) -> Floats:
        return self._squares(self.directions * np.sqrt(self.kept.T), x)

    def variance_at(self, x: Floats) -> Floats:
        return self._squares(self.directions * self.kept.T, x)

    def hat(self, x: Floats) -> Floats:
        """Without the weights."""
        new, old = (self.basis.evaluate(self.directions, points) for points in (x, self.data.x))
        return (new.T * self.kept.T) @ old

    def traces(self) -> tuple[float, float]:
        """Of H and of (I − H)²."""
        return float(self.kept.sum()), self.data.n - len(self.kept) + float(np.sum(self.lost**2))

    def training_rss(self) -> float:
        return float(self.rss[0])

    def coef(self) -> Floats:
        """The coefficients of the monomials, in the units of x and y."""
        raise NotImplementedError

    def coef_spread(self) -> Floats:
        """Their standard deviations, in units of the noise's."""
        raise NotImplementedError

    def _squares(self, polynomials: Floats, x: Floats) -> Floats:
        total = np.empty(x.shape[1])
        for rows in blocks(len(total), self.basis.size):
            values = polynomials.T @ self.basis.columns(x[:, rows])
            total[rows] = np.einsum("ij,ij->j", values, values)
        return total


class LeastSquares(Family):
    """The unpenalised fits of several degrees."""

    def __init__(self, design: Design, degrees: Sequence[int]) -> None:
        self.design = design = design.leading(max(degrees))
        self.data, (self.basis, self.factor) = design.data, design.factored
        self.projections, self.error = self.factor.z, self.factor.error
        self.sizes = [size(len(self.data.x), degree) for degree in degrees]

    @cached_property
    def directions(self) -> Floats:  # type: ignore[override]
        return self.factor.directions if len(self.sizes) == 1 else self.factor.directions_by_degree

    @cached_property
    def kept(self) -> Floats:  # type: ignore[override]
        return self.factor.uses(self.sizes)

    @cached_property
    def lost(self) -> Floats:  # type: ignore[override]
        return 1 - self.kept

    @cached_property
    def rss(self) -> Floats:  # type: ignore[override]
        return self.factor.rss(self.sizes)

    @cached_property
    def coefficients(self) -> Floats:
        return self.factor.solutions(self.sizes)

    def training_rss(self) -> float:
        """From the residuals themselves, which keep more digits than the factor's sum."""
        return residual_sums(self.basis, self.data, self.coefficients[:, 0])[1]

    def coef(self) -> Floats:
        return expand(self.data, self.basis, *refine(self.design))

    def coef_spread(self) -> Floats:
        spread = np.hypot.reduce(to_monomials(self.basis, self.directions), axis=1)
        counted = ~np.delete(self.design.redundant, self.factor.pivots)
        open_ways = to_monomials(self.basis, self.factor.null_space[:, counted])
        free = np.abs(open_ways).max(axis=1, initial=0)
        return np.where(free > 1e-6 * spread * self.factor.lengths[0], np.inf, spread)
