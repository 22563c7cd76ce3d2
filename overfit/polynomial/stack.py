"""Ridge as least squares on the monomials A stacked on √α·I, with a bound on its rounding error.

Householder QR solves that exactly for a stack whose columns are each off by a rounding error E. To
first order, E moves β by (AᵀA + αI)⁻¹ (Eᵀ residuals − AᵀEβ), which the same QR can measure.
"""

from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm

from . import pairs
from .basis import Basis
from .inputs import EPSILON, Floats
from .penalty import RidgeSystem


class Stack:
    """The QR of [A; √α·I], with its columns scaled to length 1."""

    @np.errstate(all="ignore")  # an overflow makes the error NaN, which passes no test
    def __init__(self, system: RidgeSystem, alpha: float) -> None:
        self.system, self.alpha = system, alpha
        m, p = system.a.shape
        roots = (np.arange(p) > 0) * alpha**0.5
        self.lengths = np.hypot(system.lengths, roots)
        self.matrix = np.concatenate([system.a, np.diag(roots)]) / self.lengths
        order = (-self.lengths).argsort()  # long columns first, to spare the penalty's rows
        q, r = np.linalg.qr(self.matrix[:, order])  # scipy's would wake threads that fight numpy's
        self.q, self._r, self._places = q, r, order.argsort()
        self.inverse = self.solve(np.eye(p))  # unlike dtrtri, this leaves R · inverse close to I
        self.error = EPSILON * float(np.linalg.norm(self.inverse @ q[:m].T))  # of the fitted values
        if not (system.in_rows or system.in_factor):  # then leverages come from `root`, not from Q
            self.error += (EPSILON * float(np.linalg.norm(self.inverse))) ** 2

    @cached_property
    def root(self) -> Floats:
        """W, with (AᵀA + αI)⁻¹ = WWᵀ in terms of β."""
        return self.beta(self.inverse)

    @cached_property
    def seen(self) -> Floats:
        """A short matrix that gives every vector the length that the data's rows of Q do."""
        return np.asarray(np.linalg.qr(self.q[: len(self.system.z)], mode="r"))

    def solve(self, projections: Floats) -> Floats:
        """`inverse` times each column, but without losing the digits that cancel in the fit."""
        return np.asarray(dtrsm(1.0, self._r, projections)[self._places])

    def beta(self, solutions: Floats) -> Floats:
        """The monomials' coefficients, from those of the stack's columns."""
        gamma, span = solutions / self.lengths[:, None], self.system.span
        return np.asarray(gamma if span is None else span @ gamma)

    def residuals(self, targets: Floats) -> tuple[Floats, Floats]:
        """What the stack cannot fit of each column, however tiny; and its rounding error."""
        solutions = self.solve(self.q.T @ targets)
        rest = targets - self.matrix @ solutions
        rest -= self.q @ (self.q.T @ rest)
        return rest, EPSILON * np.sqrt(self.matrix**2 @ solutions**2)

    def refined_residuals(self, targets: Floats) -> tuple[Floats, Floats]:
        """`residuals` after a step of refinement, for a stack of the rows themselves.

        A first fit is subtracted in pairs of floats. That leaves little to fit, and so to round.
        """
        data, solutions = self.system.data, self.solve(self.q.T @ targets)
        monomials = Basis.monomials(data.origin, np.ones(len(data.x)), self.system.design.degree)
        beta = self.beta(solutions) / np.prod(data.spread**monomials.powers, axis=1)[:, None]
        a = pairs.columns(monomials, data.x)
        if data.weights is not None:
            a = pairs.multiply(a, (np.sqrt(data.weights), np.zeros(1)))
        rest, lost = pairs.misfit(targets[: data.n], (a[0].T, a[1].T), beta)
        rest = np.vstack([rest, targets[data.n :] - self.matrix[data.n :] @ solutions])
        refined, noise = self.residuals(rest)
        noise[: data.n] += lost
        return refined, noise + 8 * EPSILON * np.abs(rest)

    @np.errstate(over="ignore", invalid="ignore")
    def errors(self, mixes: Floats, rss: float, harmless: float = 0.0) -> Floats:
        """How far rounding can move mixes of β, one to a column; loosely if that is `harmless`.

        Rounding errors have random signs, so those of the rows add up to the root of their number.
        """
        m, whitened = len(self.system.z), self.root.T @ mixes
        solution = np.linalg.norm(self.inverse @ (self.system.z @ self.q[:m]))
        noise, growth = 8 * EPSILON / m**0.5, np.linalg.norm(self.inverse) * rss**0.5 + solution
        loose = np.asarray(noise * growth * np.sqrt(np.einsum("ij,ij->j", whitened, whitened)))
        if loose.max() < harmless:
            return loose
        first = np.linalg.norm(self.inverse @ whitened, axis=0) * rss**0.5
        return np.asarray(noise * (first + np.linalg.norm(self.seen @ whitened, axis=0) * solution))
