"""Bias and variance.

Imagine fitting the same model to many samples that differ only in their noise. Bias is how far
the average of those fits lies from the truth. Variance is how far they scatter about their
average. Underfitting is too much of the first, and overfitting too much of the second.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import evidence, expect, law
from overfit_laws.problems.designs import random_setting
from overfit_laws.problems.expectations import read, solve
from overfit_laws.problems.polynomials import monomials

ORDER = 420


def with_new_inputs(setting, rng):
    return replace(setting, at=rng.uniform(-0.8, 0.8, (6, *setting.x.shape[1:])).round(3))


@law("fit", "fit_surface")
def test_bias_variance_and_noise_add_up_to_test_error(subject, rng):
    """At new inputs, expected test MSE is bias² + variance + σ².

    An error is the sum of three parts: the truth minus the average fit, the average fit minus
    this fit, and the fresh noise. The first is constant and the others are independent with
    mean zero, so on squaring and averaging the cross terms vanish.

    Catches: a predictor that is right on the training inputs only.

    Hint: does your predictor treat new inputs exactly as the fit treated the training inputs?
    """
    setting = with_new_inputs(random_setting(subject, rng), rng)
    ideal = solve(setting)
    total = ideal.squared_bias.mean() + ideal.variance.mean() + setting.sigma**2
    read(subject, setting, rng).confirm("test MSE", rng, total)


@law("fit", "fit_surface")
def test_the_variance_at_a_point_depends_on_the_design_alone(subject, rng):
    """The variance of the prediction at a point whose terms are φ is σ²φᵀ(XᵀX)⁻¹φ.

    X is the design matrix: a row of terms for each training input. The coefficients are
    (XᵀX)⁻¹Xᵀy, so their covariance is σ²(XᵀX)⁻¹, and the prediction is φ times them. Neither y
    nor the true function appears: where a fit will be unsteady is known before measuring.

    Catches: rescaling by the batch being predicted, and a hidden penalty.

    Hint: a prediction should depend on the training data and its own input, and nothing else.
    """
    setting = with_new_inputs(random_setting(subject, rng), rng)
    design, new = monomials(setting.x, setting.degree), monomials(setting.at, setting.degree)
    variance = setting.sigma**2 * np.sum(new.T * np.linalg.solve(design.T @ design, new.T), axis=0)
    fit = read(subject, setting, rng)
    what = "the variance of the predictions"
    expect.close(fit.variance, variance, setting.tolerance, what)

    def squared_deviation(trials):
        deviation = (setting.observe(rng, trials) - setting.truth) @ fit.weights[0]
        return deviation**2 / variance[0]

    what = "the first prediction's simulated variance, as a multiple of the formula"
    evidence.chi_squared_is(squared_deviation, 1, what)


@law("fit", "fit_surface")
def test_variance_averages_the_noise_variance_times_p_over_n(subject, rng):
    """Over the training inputs, the variance of the fit averages σ²p/n.

    The variance at row i is σ²Hᵢᵢ, and those add up to σ²p. The design decides where the
    variance goes, but not how much of it there is. Only fewer coefficients, more rows or less
    noise can lower the total.

    Catches: a degree that is off by one, and a surface with the wrong set of cross terms.

    Hint: count the columns of your design matrix for degree 0, 1 and 2.
    """
    setting = random_setting(subject, rng)
    fit, expected = read(subject, setting, rng), setting.sigma**2 * setting.p / setting.n
    what = "the mean variance of the fitted values"
    expect.close(fit.variance.mean(), expected, setting.tolerance, what)

    def scatter(trials):
        deviation = (setting.observe(rng, trials) - setting.truth) @ fit.hat.T
        return np.sum(deviation**2, axis=1) / setting.sigma**2

    what = "the simulated variance of the fitted values, in units of σ²/n"
    evidence.chi_squared_is(scatter, setting.p, what)
