"""Ridge from its normal equations, in as many bits as they need.

With M = AᵀA + αI scaled to a unit diagonal, solving loses at most log₂(trace / α) bits. A tiny
1 − leverage or a prediction far from the rows cancels as many again. So twice that, and a margin,
leaves every figure right as a float64. The arithmetic is FLINT's.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray

from .basis import Axis, Basis, blocks
from .coefficients import expand
from .family import Family
from .inputs import Floats
from .monomials import from_monomials, to_monomials
from .penalty import RidgeSystem

MAX_WORK = 3e10  # multiplications of 500 bits: about ten minutes
_PRECISION = RLock()  # python-flint has one precision for all threads


class _Solution(NamedTuple):
    gram: Any  # AᵀA
    inverse: Any  # M⁻¹
    beta: Any


class PreciseRidge(Family):
    """One fit. It has no components: every figure is a form in M⁻¹."""

    def __init__(self, system: RidgeSystem, alpha: float) -> None:
        self.system, self.alpha, self.data = system, alpha, system.data
        data, degree = system.data, system.design.degree
        reach = np.abs(data.x - data.origin[:, None]).max(axis=1) + data.spread
        largest = degree * (np.log2(reach) - np.log2(data.spread)).max()
        trace = 2 * largest + math.log2(self.data.total_weight * system.monomials.size)
        self.bits = int(2 * max(trace - math.log2(alpha), 0)) + 128
        if system.work * (self.bits / 500) ** 1.5 > MAX_WORK:
            raise ValueError(
                f"ridge at degree {degree} is beyond float64 on these inputs, and too large for "
                "extended precision. Lower the degree, drop far outliers and inputs that repeat "
                "others, or use penalty='standardized'"
            )

    def __getstate__(self) -> dict[str, Any]:
        """FLINT's numbers do not pickle, so they are computed again."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @cached_property
    def rss(self) -> Floats:  # type: ignore[override]
        with self._precision():
            errors = (_matrix(z) - _matrix(a) * self._solved.beta for a, z in self._equations())
            total = sum(_floats(each.transpose() * each)[0] for each in errors)
        return np.asarray(total + self.system.residual)

    def predict(self, x: Floats) -> Floats:
        with self._precision():
            values = [_floats(_matrix(a) * self._solved.beta) for a in self._monomials(x)]
        return np.vstack([np.empty((0, 1)), *values]).T

    def held_out(self, runs: list[slice]) -> Iterator[tuple[Floats, bool]]:
        for rows in runs:
            with self._precision():
                a, z = self._rows(rows)
                residuals = _array(_matrix(z) - _matrix(a) * self._solved.beta)[:, 0]
                errors = residuals / (1 - _forms(a, self._solved.inverse))
            yield errors.astype(np.float64)[None], False

    def leverage_at(self, x: Floats) -> Floats:
        with self._precision():
            return self._forms_at(x, self._solved.inverse)

    def variance_at(self, x: Floats) -> Floats:
        with self._precision():
            return self._forms_at(x, self._covariance())

    def hat(self, x: Floats) -> Floats:
        with self._precision():
            new, old = (_matrix(np.vstack([*self._monomials(each)])) for each in (x, self.data.x))
            return _floats(new * self._solved.inverse * old.transpose())

    def hat_matrix(self) -> Floats:
        """Of the factor's rows."""
        with self._precision():
            a = _matrix(self._product)
            return _floats(a * self._solved.inverse * a.transpose())

    def traces(self) -> tuple[float, float]:
        with self._precision():
            hat = _array(self._solved.inverse * self._solved.gram)  # it has H's eigenvalues
            return float(hat.trace()), float(self.data.n - 2 * hat.trace() + (hat * hat.T).sum())

    def coef(self) -> Floats:
        beta = [0.0 if ball.contains(0) else float(ball) for ball in self._solved.beta.entries()]
        return expand(self.data, self.system.monomials, np.array(beta))

    def coef_spread(self) -> Floats:
        monomials = self.system.monomials
        with self._precision():
            mixes = _numbers(to_monomials(monomials, np.eye(monomials.size)))
            return np.array([float(abs(v.mid()).sqrt()) for v in _forms(mixes, self._covariance())])

    @cached_property
    def _solved(self) -> _Solution:
        with self._precision():
            parts = (_matrix(np.hstack(pair)) for pair in self._equations())
            moments = _array(sum(part.transpose() * part for part in parts))
            gram, identity = moments[:-1, :-1], np.eye(len(moments) - 1)
            whole = gram + self.alpha * identity * (np.arange(len(gram)) > 0)
            scales = np.array([value.rsqrt() for value in whole.diagonal()])
            scales = np.outer(scales, scales)
            inverse = _matrix(whole * scales).solve(_matrix(identity), algorithm="approx")
            inverse = _matrix(_array(inverse) * scales).mid()
            right = _matrix(moments[:-1, -1:])
            beta = (inverse * right).mid()
            beta += inverse * (right - _matrix(whole) * beta)  # its radii now show its error
            return _Solution(_matrix(gram), inverse, beta)

    def _covariance(self) -> Any:
        gram, inverse, _ = self._solved
        return inverse * gram * inverse

    def _forms_at(self, x: Floats, matrix: Any) -> Floats:
        return np.hstack([[], *(_forms(a, matrix) for a in self._monomials(x))]).astype(np.float64)

    def _equations(self) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """A and z, a run of rows at a time."""
        if self.system.in_factor:
            return iter([(self._product, self.system.z[:, None])])
        return map(self._rows, blocks(self.data.n, self.system.monomials.size))

    @cached_property
    def _product(self) -> NDArray[Any]:
        """RT."""
        basis, factor = self.system.design.factored
        moved = _precise_basis(basis).moved(_numbers(self.data.origin), _numbers(self.data.spread))
        return _array(_matrix(factor.r) * _matrix(from_monomials(moved)))

    def _rows(self, rows: slice) -> tuple[NDArray[Any], NDArray[Any]]:
        a, z = np.vstack([*self._monomials(self.data.x[:, rows])]), self.data.target(rows)[:, None]
        if self.data.weights is None:
            return a, z
        roots = _numbers(np.sqrt(self.data.weights[rows, None]))
        return a * roots, z * roots

    def _monomials(self, x: Floats) -> Iterator[NDArray[Any]]:
        basis = _precise_basis(self.system.monomials)
        return (basis.columns(_numbers(x[:, rows])).T for rows in blocks(x.shape[1], basis.size))

    @contextmanager
    def _precision(self) -> Iterator[None]:
        with _PRECISION, ctx.workprec(self.bits):
            yield


class RoundedRidge(Family):
    """One fit, from the factor. Its hat matrix is small, and once rounded gives the components."""

    def __init__(self, system: RidgeSystem, alpha: float) -> None:
        self.precise, design = PreciseRidge(system, alpha), system.design
        self.data, self.basis, self.error = design.data, design.basis, design.factor.error
        kept, u = np.linalg.eigh(self.precise.hat_matrix())
        self.kept = kept.clip(0, 1)[:, None]
        self.lost, self.rss = 1 - self.kept, self.precise.rss
        self.directions = design.factor.directions_by_degree @ u
        self.projections = design.factor.z @ u

    def coef(self) -> Floats:
        return self.precise.coef()

    def coef_spread(self) -> Floats:
        return self.precise.coef_spread()


def _precise_basis(basis: Basis) -> Basis:
    axes = (Axis(_numbers(axis.nodes), _numbers(axis.scales)) for axis in basis.axes)
    return Basis(tuple(axes), basis.degree)


def _forms(rows: NDArray[Any], matrix: Any) -> NDArray[Any]:
    """row · matrix · rowᵀ for each row."""
    return np.asarray((_array(_matrix(rows) * matrix) * rows).sum(axis=1))


def _numbers(values: Floats) -> NDArray[Any]:
    return np.asarray(np.frompyfunc(arb, 1, 1)(values))


def _matrix(values: NDArray[Any]) -> Any:
    return arb_mat(values.tolist())


def _array(matrix: Any) -> NDArray[Any]:
    return np.fromiter(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())


def _floats(matrix: Any) -> Floats:
    return _array(matrix).astype(np.float64)
