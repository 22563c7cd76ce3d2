"""Past interpolation.

With more coefficients than rows, many fits pass through every point. Which of them is taken then
matters more than how many coefficients there are. Gradient descent from zero takes the one with
the smallest coefficients. These laws use 15 noisy points of a sine and Legendre polynomials.
"""

import numpy as np
from numpy.polynomial.legendre import legvander

from overfit_laws import expect
from overfit_laws.problems.designs import sine_setting
from overfit_laws.problems.smoothers import in_legendre_terms, smallest_norm

ORDER = 510
N = 15
SIZES = np.arange(1, 4 * N + 1)  # the values of p


def test_test_error_peaks_where_the_fit_first_interpolates():
    """The smallest-norm fit's test error is worst at p = n.

    There exactly one polynomial passes through the points, and it must be taken however wildly
    it swings between them. The design matrix is nearly singular, and multiplies the noise.
    """
    fits = [smallest_norm(sine_setting(N, p - 1)) for p in SIZES]
    worst = SIZES[np.argmax([fit.test for fit in fits])]
    expect.close(worst, N, 0, "the number of coefficients with the highest test MSE")
    expect.at_most([fit.training for fit in fits[N - 1 :]], 1e-20, "training MSE from p = n on")


def test_test_error_falls_again_past_interpolation():
    """Double descent: beyond p = n, more coefficients can lower the test error again.

    More terms give more ways to pass through the points, and the smallest of them is calmer.
    Training error is zero all along, so it says nothing about which fit is good. The second
    descent need not go as low as the first: here a well-chosen small model still wins.
    """
    small, peak, large = (smallest_norm(sine_setting(N, p - 1)) for p in (6, N, 2 * N))
    expect.at_most(large.test, peak.test / 10, "the expected test MSE at p = 2n")
    expect.at_most(small.test, large.test, "the expected test MSE at p = 6")


def test_a_penalty_removes_the_peak():
    """With a modest ridge penalty there is no peak at p = n.

    The peak comes from dividing by singular values near zero. Ridge replaces 1/s by
    s/(s² + alpha), which is never above 1/(2√alpha).
    """
    setting = sine_setting(N, N - 1)
    design = legvander(setting.x, setting.degree)
    to_coef = np.linalg.solve(design.T @ design + 0.1 * np.eye(N), design.T)
    penalised = in_legendre_terms(setting, to_coef)
    beyond = smallest_norm(sine_setting(N, 2 * N - 1))
    expect.at_most(penalised.test, beyond.test, "the penalised fit's expected test MSE at p = n")
