"""Ridge in floats where they are right, and in decimals where they are not.

A bound clears most fits, and doubt.py estimates the error of the rest. An error past FINE is worth
quick decimal work. One past COARSE is worth slow work, or a refusal. For that, grading.py restates
the problem in a form that rounding cannot hurt, and the same solver takes it from there.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .error_bound import Doubt
from .extended_precision import PrecisionError
from .graded_basis import Grading, grade
from .inputs import EPSILON, Floats
from .monomials import from_monomials
from .penalty import Problem, rebase
from .ridge_svd import FINE, Components

COARSE = 1e-4
QUICK = 1 / 200  # of the budget: a few tenths of a second


@dataclass(frozen=True)
class Ridge:
    """Components whose fitted values are right. Predictions and β are checked when asked for."""

    parts: Components
    grading: Grading | None = None

    @classmethod
    def of(cls, problem: Problem) -> "Ridge":
        """In the problem's basis or, if that is too poor, in one of their own."""
        with np.errstate(all="ignore"):  # whatever overflows fails the checks
            parts = Components.of(problem, from_monomials(rebase(problem.basis, problem.penalty)))
        if parts is None:
            return _in_decimals(problem)
        ridge = cls(parts)
        if parts.bound < FINE or ridge._doubt.fitted < FINE:
            return ridge
        # A tenth, since leave-one-out divides the error by 1 − h.
        return (ridge._quick or ridge) if ridge._doubt.fitted < COARSE / 10 else ridge._slow

    def predict(self, x: Floats) -> Floats:
        """Each fit's values, (alphas, m). Those in doubt are redone in decimals."""
        parts, problem = self.parts, self.parts.problem
        if self._steady:
            return problem.basis.evaluate(parts.coefficients, x)
        if not self._doubt.fitted < np.inf:
            return self._slow.predict(x)
        both = problem.basis.evaluate(np.hstack([parts.coefficients, self._doubt.polynomials]), x)
        values, moves = np.split(both, [len(problem.alphas)])
        errors = np.max((np.abs(moves[:-1]) + np.abs(moves[-1])) / (1 + np.abs(values)), axis=0)
        redo = errors > FINE
        few = redo.sum() * parts.directions.size < QUICK * problem.budget
        if not (redo.any() and few and self._quick):
            redo = errors > COARSE
        if redo.any():
            values[:, redo] = (self._quick or self._slow).predict(x[:, redo])
        return values

    def monomials(self) -> NDArray[Any]:
        """β, in floats or decimals. Entries far below the largest are worth only quick work."""
        parts, sizes = self.parts, np.abs(self.parts.beta)
        if self.grading is not None:
            return self.grading.monomials(parts.beta)
        longest = np.linalg.norm(parts.problem.factor.z) / parts.damped.min(initial=np.inf)
        if self._steady and parts.bound * longest <= FINE * sizes.min():
            return parts.beta
        errors = self._doubt.beta
        if np.all(errors <= FINE * sizes) or (
            errors.max() < COARSE * sizes.max() and not self._quick
        ):
            return parts.beta
        return (self._quick or self._slow).monomials()

    @cached_property
    def _steady(self) -> bool:
        """Whether predictions need no check, even at rows unlike those of the data."""
        parts, factor = self.parts, self.parts.problem.factor
        if self.grading is not None or (factor.determined and factor.faithful):
            return self.grading is not None or parts.bound < FINE / 100
        with np.errstate(all="ignore"):  # β moves by noise · length / α, and a monomial is as long
            length = np.max(factor.lengths[1:] @ np.abs(parts.t[1:, 1:]))
            moved = max(EPSILON, factor.neglected) * length**2 / parts.problem.alpha
        return bool(parts.bound + moved < FINE / 100)

    @cached_property
    def _doubt(self) -> Doubt:
        with np.errstate(all="ignore"):
            return Doubt.of(self.parts)

    @cached_property
    def _quick(self) -> "Ridge | None":
        problem = self.parts.problem
        try:
            return _in_decimals(replace(problem, budget=QUICK * problem.budget))
        except PrecisionError:
            return None

    @cached_property
    def _slow(self) -> "Ridge":
        return _in_decimals(self.parts.problem)


def _in_decimals(problem: Problem) -> Ridge:
    with np.errstate(all="ignore"):
        problem, t, grading = grade(problem)
        parts = Components.of(problem, t, graded=True)
    if parts is None or not parts.bound < FINE:
        raise PrecisionError(problem.basis.degree, "the powers of x are too extreme to penalise")
    return Ridge(parts, grading)
