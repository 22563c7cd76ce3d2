"""Noise.

Part of every observation cannot be predicted. The residuals of a correct model measure that part,
and no model gets below it on new data.
"""

import numpy as np

from overfit_laws import evidence, expect, law
from overfit_laws.problems.designs import Setting, cubic, line, settings
from overfit_laws.problems.expectations import exact_mean, read, solve
from overfit_laws.problems.tiers import tolerance

ORDER = 410


@law("fit", "fit_surface", setting=settings(correct=True))
def test_the_residual_sum_of_squares_is_chi_squared(subject, setting, rng):
    """With the right degree and Gaussian noise, RSS/σ² is χ² on n − p degrees of freedom.

    The residuals are the noise projected onto the n − p directions that the model cannot
    reach. Gaussian noise looks the same in every direction, so their sum of squares, RSS, is
    that of n − p independent normal variables. The t and F tests of regression rest on this.

    Catches: residuals that still hold some of the signal.

    Hint: would your fit pass through these points exactly if they had no noise?
    """
    leaves = np.eye(setting.n) - read(subject, setting, rng).hat  # turns y into the residuals
    allowed = setting.n * tolerance(setting.truth, 1)
    expect.close(leaves @ setting.truth, 0, allowed, "the residuals of the truth without noise")
    # RSS/σ² is then a sum of squared normal variables, with these weights.
    weights = np.linalg.eigvalsh(leaves.T @ leaves)
    what = "the weights of the noise's n directions in RSS"
    expect.close(weights, np.arange(setting.n) >= setting.p, 2 * setting.n * tolerance(1), what)


@law("noise_variance")
def test_the_variance_estimate_is_unbiased_at_the_right_degree(subject, rng):
    """With the right degree, the estimate of the noise variance averages σ².

    The fit has absorbed p of the noise's n directions, so the residuals are smaller than the
    noise. An honest estimate shares their sum of squares among the directions that are left.

    Catches: dividing by n or by n − 1, miscounting the coefficients, and returning σ for σ².

    Hint: how many of the residuals are free to vary, once the coefficients have been fitted?
    """
    few = Setting(rng.permutation(line(9)), cubic, sigma=0.5, degree=3)
    mean = exact_mean(lambda y: subject(few.x, y, 3), few)
    expect.close(mean, 0.25, few.tolerance, "the mean estimate on 9 rows at degree 3, if σ = 0.5")

    many = Setting(line(300), cubic, sigma=0.5, degree=3)
    freedom = many.n - many.p

    def scaled(trials):
        return [subject(many.x, y, 3) * freedom / 0.25 for y in many.observe(rng, trials)]

    evidence.chi_squared_is(scaled, freedom, "the mean of (n − p) · estimate / σ²")


@law("noise_variance")
def test_the_variance_estimate_is_too_high_when_the_degree_is_too_low(subject, rng):
    """Under a degree that is too low, the estimate averages σ² + n · bias²/(n − p).

    The residuals cannot tell noise from signal that the model has missed, so they count both.
    An underfit model thus reports noisy data, and hides the room for improvement.

    Catches: an estimate that ignores the degree it was given.

    Hint: the estimate should come from the residuals of the fit of that very degree.
    """
    setting = Setting(rng.permutation(line(9)), cubic, sigma=0.5, degree=1)
    missed = solve(setting).squared_bias.sum() / (setting.n - setting.p)
    mean = exact_mean(lambda y: subject(setting.x, y, 1), setting)
    what = "the mean estimate when a line is fitted to a cubic, if σ = 0.5"
    expect.close(mean, 0.25 + missed, setting.tolerance, what)


@law("fit", "fit_surface", "fit_ridge", setting=settings(correct=True))
def test_no_fit_beats_the_noise_on_fresh_data(subject, setting, rng):
    """Even with the right degree, expected test MSE is above σ².

    Fresh noise is independent of everything the fit has seen, so it adds σ² to the error of
    any prediction. Only the true function scores σ², and a fit must estimate it from noisy
    rows: no unbiased linear fit does so for less than σ²p/n (the Gauss-Markov theorem). A
    test error clearly below σ² means that the test data leaked.

    Catches: a fit that lacks some of the terms of its degree, or barely responds to y.

    Hint: does every coefficient of your fit depend on the data?
    """
    fit = read(subject, setting, rng)
    floor = setting.sigma**2 * (1 + setting.p / setting.n)
    expect.at_least(fit.test, floor - setting.tolerance, "the expected test MSE")
