"""A Gaussian process: the sample's best guess at the true function, and the doubt about it.

scikit-learn's takes rows² × inputs memory for its gradient, and gives no leave-one-out predictions.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize
from scipy.spatial.distance import cdist

from overfit.polynomial.inputs import Floats

TUNING_ROWS = 300
TUNING_STEPS = 25
PRIOR_VARIANCE = 3.0  # of each log parameter, so that a few rows cannot make one extreme


@dataclass(frozen=True)
class Posterior:
    """Each column of y at the new points, given the sample."""

    mean: Floats
    covariance: Floats  # between new points, the same for every column
    held_out: Floats  # each row of the sample, as the other rows predict it


def posterior(points: Floats, y: Floats, new: Floats) -> Posterior:
    """Fit a Matérn 5/2 kernel with a length for each axis. Rows must be in random order."""
    centre, unit = y.mean(axis=0), math.sqrt(y.var(axis=0).mean())
    y = (y - centre) / unit
    stretch, signal, noise = _unpack(_tune(points[:TUNING_ROWS], y[:TUNING_ROWS]))
    points, new = points * stretch, new * stretch
    inverse = _invert(signal * _matern(points, points)[0] + noise * np.eye(len(y)))[0]
    weights = inverse @ y
    cross = signal * _matern(new, points)[0]
    return Posterior(
        centre + unit * (cross @ weights),
        unit**2 * (signal * _matern(new, new)[0] - cross @ inverse @ cross.T),
        centre + unit * (y - weights / np.diag(inverse)[:, None]),
    )


def _tune(points: Floats, y: Floats) -> Floats:
    """The most probable logs of each axis's 1/length², the signal's variance and the noise's."""
    (n, axes), columns = points.shape, y.shape[1]
    start = np.array([*np.full(axes, -math.log(2 * axes)), 0.0, -1.5])

    def cost(logs: Floats) -> tuple[float, Floats]:
        stretch, signal, noise = _unpack(logs)
        z = points * stretch
        kernel, slope = _matern(z, z)
        inverse, log_determinant = _invert(signal * kernel + noise * np.eye(n))
        weights = inverse @ y
        # A change dK in the covariance changes the cost by the sum of pull × dK.
        pull = columns * inverse - weights @ weights.T
        by_pair = signal * pull * slope
        by_axis = 2 * (by_pair.sum(axis=1) @ z**2 - np.sum(by_pair @ z * z, axis=0))
        gradient = np.array([*by_axis, signal * np.vdot(pull, kernel), noise * np.trace(pull)])
        away = (logs - start) / PRIOR_VARIANCE
        value = np.vdot(y, weights) + columns * log_determinant + away @ (logs - start)
        return float(value), gradient + 2 * away

    bounds, options = [(-12, 7)] * len(start), {"maxiter": TUNING_STEPS}
    return np.asarray(optimize.minimize(cost, start, jac=True, bounds=bounds, options=options).x)


def _unpack(logs: Floats) -> tuple[Floats, float, float]:
    return np.exp(logs[:-2] / 2), math.exp(logs[-2]), math.exp(logs[-1])


def _matern(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The kernel, and its derivative by the squared distance."""
    r = math.sqrt(5) * cdist(first, second)
    decay = np.exp(-r)
    return (1 + r + r**2 / 3) * decay, -5 / 6 * (1 + r) * decay


def _invert(covariance: Floats) -> tuple[Floats, float]:
    """The inverse, and the log of the determinant."""
    factor = linalg.cho_factor(covariance)
    inverse = linalg.cho_solve(factor, np.eye(len(covariance)))
    return inverse, float(2 * np.log(np.diag(factor[0])).sum())
