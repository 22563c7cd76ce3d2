"""Bias and variance.

Imagine fitting the same model to many samples that differ only in their noise. Bias is how far
the average of those fits lies from the truth. Variance is how far they scatter about their
average. Underfitting is too much of the first, and overfitting too much of the second.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import settings
from overfit_laws.problems.expectations import read, solve
from overfit_laws.problems.polynomials import monomials

ORDER = 420


@law("fit", "fit_surface", setting=settings(new_inputs=True))
def test_bias_variance_and_noise_add_up_to_test_error(subject, setting, rng):
    """At new inputs, expected test MSE is bias² + variance + σ².

    An error is the sum of three parts: the truth minus the average fit, the average fit minus
    this fit, and the fresh noise. The first is constant and the others are independent with
    mean zero, so on squaring and averaging the cross terms vanish.

    Catches: a predictor that is right on the training inputs only.

    Hint: does your predictor treat new inputs exactly as the fit treated the training inputs?
    """
    ideal = solve(setting)
    total = ideal.squared_bias.mean() + ideal.variance.mean() + setting.sigma**2
    read(subject, setting, rng).expect("test MSE", total)


@law("fit", "fit_surface", setting=settings(new_inputs=True))
def test_the_variance_at_a_point_depends_on_the_design_alone(subject, setting, rng):
    """The variance of the prediction at a point whose terms are φ is σ²φᵀ(XᵀX)⁻¹φ.

    X is the design matrix: a row of terms for each training input. The coefficients are
    (XᵀX)⁻¹Xᵀy, so their covariance is σ²(XᵀX)⁻¹, and the prediction is φ times them. Neither y
    nor the true function appears: where a fit will be unsteady is known before measuring.

    Catches: rescaling by the batch being predicted, and a hidden penalty.

    Hint: a prediction should depend on the training data and its own input, and nothing else.
    """
    design, new = monomials(setting.x, setting.degree), monomials(setting.at, setting.degree)
    variance = setting.sigma**2 * np.sum(new.T * np.linalg.solve(design.T @ design, new.T), axis=0)
    fit = read(subject, setting, rng)
    what = "the variance of the predictions"
    expect.close(fit.variance, variance, setting.tolerance, what)


@law("fit", "fit_surface", setting=settings())
def test_variance_averages_the_noise_variance_times_p_over_n(subject, setting, rng):
    """Over the training inputs, the variance of the fit averages σ²p/n.

    The variance at row i is σ²Hᵢᵢ, and those add up to σ²p. The design decides where the
    variance goes, but not how much of it there is. Only fewer coefficients, more rows or less
    noise can lower the total.

    Catches: a degree that is off by one, and a surface with the wrong set of cross terms.

    Hint: count the columns of your design matrix for degree 0, 1 and 2.
    """
    fit, expected = read(subject, setting, rng), setting.sigma**2 * setting.p / setting.n
    what = "the mean variance of the fitted values"
    expect.close(fit.variance.mean(), expected, setting.tolerance, what)
