"""The monomials turned, in many digits, so that float64 can hold the ridge problem.

Let each row of M be something that the data see of a polynomial, in terms of its monomial
coefficients β. The columns of M can be parallel to dozens of digits. But the penalty ‖β‖² is the
same in any orthonormal coordinates γ = Vᵀβ. Choose V so that MV = LD, with D diagonal and falling,
and L triangular with no entry above 1. Then L is well conditioned, the whole range of sizes is in
D, and rounding either to float64 is harmless. LD is the pivoted Cholesky factor of MMᵀ.

Where the factor is faithful, M is the monomials written in the basis, which is small. Where it is
not, as beside a far outlier or for inputs that move together, M is the monomials at the rows
themselves, and the columns of L take the place of the basis.
"""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .basis import Basis, blocks
from .extended_precision import Decimals, PrecisionError, decimal_basis, decimals, precision
from .factorize import by_qr
from .inputs import Floats
from .monomials import from_monomials
from .penalty import Penalty, Problem, penalised_monomials, rebase

_UNPENALISED = Decimal("1e170")  # no alpha shrinks a column this long, so none need be longer
_GROWTH = 30  # the largest entry of L that a row outside the sample may have


@dataclass(frozen=True)
class Grading:
    """V, held as rowsᵀ (LD)⁻ᵀ. The constant is left out of it, and stays first."""

    digits: float
    first: Decimals  # each monomial's constant part, which M has had taken off
    rows: Decimals  # the pivot rows of M
    triangle: Decimals  # LD for those rows

    @cached_property
    def lengths(self) -> Decimals:
        """D, cut down to what a float can hold."""
        return np.array([min(d, _UNPENALISED) for d in self.triangle.diagonal()], dtype=object)

    def monomials(self, gamma: Floats) -> Decimals:
        """β for the coordinates γ along columns of these `lengths`."""
        with precision(self.digits):
            mix = decimals(gamma[1:]) * self.lengths / self.triangle.diagonal()
            for j in reversed(range(len(mix))):
                mix[j] /= self.triangle[j, j]
                mix[:j] -= self.triangle[j, :j] * mix[j]
            beta = mix @ self.rows
            return np.append(Decimal(gamma[0]) - self.first @ beta, beta)

    def turn(self, rows: Decimals) -> Decimals:
        """rows · V, in the current decimal context."""
        return np.asarray(rows @ self._turning.T)

    @cached_property
    def _turning(self) -> Decimals:
        v = self.rows.copy()
        for j, row in enumerate(self.triangle):
            v[j] = (v[j] - row[:j] @ v[:j]) * (1 / row[j])
        return v


@dataclass(frozen=True)
class GradedBasis(Basis):
    """The constant and the columns of L, as functions of x. Its axes give the monomials."""

    grading: Grading
    known: dict[bytes, Floats]  # the columns at each training row

    @classmethod
    def on(
        cls, x: Floats, weights: Floats, monomials: Basis, digits: float, floor: Decimal
    ) -> "GradedBasis":
        """Take the pivots from a sample of the distinct rows, and add any that prove them poor."""
        roots = np.sqrt(weights / weights.max())
        sample = np.linspace(0, len(roots) - 1, 2 * monomials.size).astype(np.intp)
        sample = np.union1d(sample, [x.argmin(axis=1), x.argmax(axis=1)])
        with precision(digits):
            first = _monomials(monomials, x[:, [roots.argmax()]])[0]
            while True:
                rows = _monomials(monomials, x[:, sample]) - first
                rows *= decimals(roots[sample, None])
                lower, order = _cholesky(rows, list(range(len(rows))), floor, whole=False)
                grading = Grading(digits, first, rows[order], lower[order])
                values, outside = _columns(monomials, grading, x)
                excess = np.abs(values).max(axis=0) * roots / _GROWTH
                excess[outside * roots**2 > float(floor)] = np.inf
                excess[sample] = 0
                worst = np.argsort(-excess)[: monomials.size]
                if not len(worst := worst[excess[worst] > 1]):
                    break
                sample = np.append(sample, worst)
        known = {point.tobytes(): row for point, row in zip(x.T, values.T, strict=True)}
        return cls(monomials.axes, monomials.degree, grading, known)

    @property
    def size(self) -> int:
        return len(self.grading.rows) + 1

    def columns(self, x: NDArray[Any], out: Floats | None = None) -> Floats:
        out = np.empty((self.size, x.shape[1])) if out is None else out
        new = []
        for index, point in enumerate(x.T):
            if (row := self.known.get(point.tobytes())) is None:
                new.append(index)
            else:
                out[:, index] = row
        with precision(self.grading.digits):
            out[:, new] = _columns(self, self.grading, x[:, new])[0]
        return out


def grade(problem: Problem) -> tuple[Problem, Floats, Grading]:
    """The same problem in the coordinates γ, and its T."""
    basis, factor, data = problem.basis, problem.factor, problem.data
    digits, floor = _digits(problem)
    products = problem.budget / (1 + (digits / 150) ** 2) / basis.size  # long ones cost length²
    if factor.faithful and factor.rank**2 / 3 < products:
        return problem, *_from_basis(problem, digits, floor)
    if data is not None:
        x, places = np.unique(data.x, axis=1, return_inverse=True)
        weights = np.bincount(places.ravel(), data.weights).astype(np.float64)
        if (len(weights) + 4 * min(len(weights), basis.size)) * (factor.rank + 8) < products:
            monomials = penalised_monomials(basis, problem.penalty)
            own = GradedBasis.on(x, weights, monomials, digits, floor)
            t = np.diag([1.0, *map(float, own.grading.lengths)])
            return replace(problem, basis=own, factor=by_qr(own, data)), t, own.grading
    raise PrecisionError(basis.degree, "too large to solve in more digits")


def _digits(problem: Problem) -> tuple[float, Decimal]:
    """How many digits are enough, and the squared length below which a row of M is negligible.

    That floor is so far below alpha that no fitted value can feel it, and below the least that the
    basis holds of any monomial, for the sake of small coefficients and far predictions.
    """
    axes = rebase(problem.basis, problem.penalty).axes
    nodes, scales = np.abs([a.nodes for a in axes]), np.array([a.scales for a in axes])
    largest = problem.basis.degree * np.log10(np.max(nodes + 1 / scales, initial=1.0))
    least = -np.maximum(np.log10(1 + nodes) + np.log10(scales), 0).max(axis=0).sum()
    damping = math.log10(problem.alpha) / 2 - math.log10(abs(problem.factor.r[0, 0]))
    floor = min(least, damping) - 20
    return 2 * (largest - floor) + 25, Decimal(f"1e{2 * floor:.0f}")


def _from_basis(problem: Problem, digits: float, floor: Decimal) -> tuple[Floats, Grading]:
    basis, factor, penalty = problem.basis, problem.factor, problem.penalty
    if penalty is not None:
        penalty = Penalty(decimals(penalty.origin), decimals(penalty.unit))
    with precision(digits):
        table = from_monomials(rebase(decimal_basis(basis), penalty))
        rows = table[1:, 1:]
        lower, order = _cholesky(rows, (factor.pivots[1:] - 1).tolist(), floor, whole=True)
        grading = Grading(digits, table[0, 1:], rows[order], lower[order])
        t = np.eye(basis.size, factor.rank)
        t[1:, 1:] = lower * (grading.lengths / grading.triangle.diagonal())
    return t, grading


def _monomials(monomials: Basis, x: Floats) -> Decimals:
    """A row for each point, without the constant."""
    return decimals(decimal_basis(monomials).columns(decimals(x))[1:].T)


def _columns(monomials: Basis, grading: Grading, x: Floats) -> tuple[Floats, Floats]:
    """The graded basis at `x`, and the squared length of what V leaves out of each row of M."""
    values, outside = np.ones((len(grading.rows) + 1, x.shape[1])), np.empty(x.shape[1])
    for run in blocks(x.shape[1], 16 * len(grading.first)):
        rows = _monomials(monomials, x[:, run]) - grading.first
        turned = grading.turn(rows)
        values[1:, run] = (turned * (1 / grading.triangle.diagonal())).T
        outside[run] = (rows * rows).sum(axis=1) - (turned * turned).sum(axis=1)
    return values, outside


def _cholesky(
    rows: Decimals, seen: list[int], floor: Decimal, whole: bool
) -> tuple[Decimals, list[int]]:
    """LD and its pivots, taken from `seen`. Those below `floor` end it, unless it must be whole."""
    lower = np.zeros((len(rows), min(len(seen), rows.shape[1])), dtype=object)
    left = (rows * rows).sum(axis=1)
    live = np.ones(len(rows), dtype=bool)
    order: list[int] = []
    for k in range(lower.shape[1]):
        pivot = seen.pop(int(left[seen].argmax()))
        if left[pivot] < floor and not whole:
            break
        order.append(pivot)
        live[pivot], used = False, np.flatnonzero(rows[pivot])
        lower[pivot, k] = root = max(left[pivot], floor).sqrt()
        products = rows[np.ix_(live, used)] @ rows[pivot, used] - lower[live, :k] @ lower[pivot, :k]
        lower[live, k] = column = products * (1 / root)
        left[live] -= column * column
    return lower[:, : len(order)], order
