"""How far rounding has moved a ridge fit, found by solving again with more rounding added.

Bounds on this are too large by many orders on one-hot columns, where an experiment is not.
"""

from dataclasses import dataclass, replace

import numpy as np

from .exact_rank import dependence_is_exact
from .inputs import EPSILON, Floats
from .penalty import Problem
from .ridge_svd import Components

_NOISE = 4 * EPSILON


@dataclass(frozen=True)
class Doubt:
    """Estimates of the error."""

    fitted: float  # in the fitted values, as a root mean square; inf if there is no telling
    polynomials: Floats  # (p, alphas + 1): the error of each fit, then one that all may share
    beta: Floats  # (p,)

    @classmethod
    def of(cls, parts: Components) -> "Doubt":
        problem, factor, t = parts.problem, parts.problem.factor, parts.t
        dropped = _dropped(problem)
        other = Components.of(_shaken(problem, dropped), t + _NOISE * t * _noise(t.shape, 0))
        # Where a σ is mostly noise, both fits keep a component that the true one may remove.
        if other is None or not np.all(np.abs(other.damped / parts.damped - 1) < 0.03):
            return cls(np.inf, np.empty((len(t), 0)), np.full(len(t), np.inf))
        moves = other.coefficients - parts.coefficients
        fitted = np.linalg.norm(factor.r @ moves, axis=0).max() / abs(factor.r[0, 0])
        fitted += np.abs(other.shrinkage[0] - parts.shrinkage[0]).max()
        # R may lack a row m. The part of m that the other rows cannot see adds ‖m‖²/α to the fit,
        # and m/α to β for each unit of y along it.
        m, v = dropped * _noise(t.shape[:1], 1) @ t, parts.mixes[1:, 1:] * parts.singular_values[1:]
        m *= problem.data is not None and problem.data.n > factor.rank
        m[0] = 0
        for _ in range(2):
            m[1:] -= v @ (m[1:] @ v)
        step = m * (factor.residual**0.5 / problem.alpha)
        missed = t @ step[:, None]
        missed -= factor.preimage(factor.r @ missed)
        beta = np.abs(other.beta - parts.beta) + np.abs(step)
        means = factor.r[0] @ t / factor.r[0, 0]  # the monomials', which β₀ must cancel
        beta[0] += np.abs(means) @ (np.abs(step) + EPSILON * np.abs(parts.beta))
        # Both solutions can lose the same tiny entries of V. Then β does not give the fit.
        gap = t @ parts.beta - parts.coefficients[:, np.argmin(problem.alphas)]
        beta[0] += np.linalg.norm(factor.r @ gap) / abs(factor.r[0, 0])
        return cls(fitted + m @ m / problem.alpha, np.hstack([moves, missed]), beta)


def _dropped(problem: Problem) -> Floats:
    """How much of each column may have been real, of what was dropped to make it dependent."""
    factor, data = problem.factor, problem.data
    dropped = max(_NOISE, 2 * factor.neglected) * factor.lengths
    dropped[factor.pivots] = 0
    if data is None or factor.explained or data.n == factor.pivots[-1] + 1 == factor.rank:
        return 0 * dropped
    return dropped * (not dependence_is_exact(data.x, problem.basis.degree, factor.pivots))


def _shaken(problem: Problem, dropped: Floats) -> Problem:
    """As if each column of B were off by a few roundings, which also turns it to the residual."""
    factor = problem.factor
    noise = _NOISE * factor.lengths
    r = factor.r + (noise * (factor.r != 0) + dropped) * _noise(factor.r.shape, 2)
    turns = (noise * _noise(noise.shape, 3))[factor.pivots] @ factor.inverse
    z = factor.z + turns * (factor.residual / factor.rank) ** 0.5
    return replace(problem, factor=replace(factor, r=r, z=z))


def _noise(shape: tuple[int, ...], seed: int) -> Floats:
    """Numbers of either sign, between ½ and 1 in size, so that no entry is spared."""
    draws = np.random.default_rng(seed).uniform(-0.5, 0.5, shape)
    return draws + np.copysign(0.5, draws)
