"""Gradient descent on squared error. From a start at zero it is linear in y, like least squares."""

import numpy as np
from numpy.polynomial.legendre import legvander

from .expectations import LinearFit


def descend(setting, steps, rate=1.0):
    """The fit after so many steps. The rate is in units of 1/L, where L is the top curvature."""
    design = legvander(setting.x, setting.degree)
    step = rate / np.linalg.norm(design, 2) ** 2
    to_coef = np.zeros((setting.p, setting.n))  # column i is the descent on the i-th unit vector
    for _ in range(steps):
        to_coef += step * design.T @ (np.eye(setting.n) - design @ to_coef)
    return in_legendre_terms(setting, to_coef)


def smallest_norm(setting):
    """Where the descent ends: of all least-squares fits, the one with the smallest coefficients."""
    return in_legendre_terms(setting, np.linalg.pinv(legvander(setting.x, setting.degree)))


def in_legendre_terms(setting, to_coef):
    """The fit whose Legendre coefficients are `to_coef @ y`."""
    hat, weights = (
        legvander(x, setting.degree) @ to_coef for x in (setting.x, setting.test_inputs)
    )
    return LinearFit(setting, hat, weights)
