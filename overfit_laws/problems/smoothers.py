"""Gradient descent on squared error. From a start at zero it is linear in y, like least squares."""

import numpy as np
from numpy.polynomial.legendre import legvander

from .designs import Setting
from .expectations import LinearFit
from .polynomials import Array


def descend(setting: Setting, steps: int, rate: float = 1.0) -> LinearFit:
    """The fit after so many steps. The rate is in units of 1/L, where L is the top curvature."""
    design = legvander(setting.x, setting.degree)
    step = rate / np.linalg.norm(design, 2) ** 2
    to_coef = np.zeros((setting.p, setting.n))  # column i is the descent on the i-th unit vector
    for _ in range(steps):
        to_coef += step * design.T @ (np.eye(setting.n) - design @ to_coef)
    return in_legendre_terms(setting, to_coef)


def smallest_norm(setting: Setting) -> LinearFit:
    """Where the descent ends: of all least-squares fits, the one with the smallest coefficients."""
    return in_legendre_terms(setting, np.linalg.pinv(legvander(setting.x, setting.degree)))


def in_legendre_terms(setting: Setting, to_coef: Array) -> LinearFit:
    """The fit whose Legendre coefficients are `to_coef @ y`."""
    hat, weights = (
        legvander(x, setting.degree) @ to_coef for x in (setting.x, setting.test_inputs)
    )
    return LinearFit(setting, hat, weights)
