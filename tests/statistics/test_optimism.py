"""Optimism.

A fit is drawn toward the noise in its own training data, so its training error flatters it. This
chapter says by exactly how much. Throughout, n is the number of rows, p the number of
coefficients and σ² the variance of the noise. The hat matrix H turns y into the fitted values.
"""

import itertools

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import Setting, inputs_of, scattered, settings
from overfit_laws.problems.expectations import read, solve
from overfit_laws.problems.ingredients import polynomial
from overfit_laws.problems.measures import penalty_of

ORDER = 400


@law("fit", "fit_surface", setting=settings())
def test_the_gap_is_twice_the_noise_variance_times_p_over_n(subject, setting, rng):
    """On the training inputs with fresh noise, test MSE exceeds training MSE by 2σ²p/n on average.

    Row i pulls its own fitted value toward its own noise, with the weight Hᵢᵢ. That covariance,
    σ²Hᵢᵢ, takes twice itself off the row's squared residual, and takes nothing off the error
    against a fresh observation. The Hᵢᵢ add up to p. The true function cancels out, so the law
    holds for a model that underfits as well. Mallows's Cp and AIC add this gap to the training
    error to estimate the test error.

    Catches: a fit with more or fewer free coefficients than its degree asks for, a hidden
    penalty, and an iterative fit that stops short.

    Hint: the gap counts the coefficients that are really free. How many does your fit have?
    """
    gap = 2 * setting.sigma**2 * setting.p / setting.n
    read(subject, setting, rng).expect("gap", gap)


@law("fit", "fit_surface")
def test_the_gap_does_not_depend_on_the_shape_of_the_noise(subject, rng):
    """The gap is 2σ²p/n under lopsided noise too.

    The argument used only that the noise has mean zero and variance σ², and is uncorrelated
    between rows. Here it is −σ/2 four times in five and 2σ otherwise. On nine rows there are
    512 patterns of such noise, so the average is taken over every pair of them.

    Catches: clipping or down-weighting large residuals, which least squares does not do.

    Hint: every row counts in full, however far it lies from the others.
    """
    inputs = inputs_of(subject)
    x = scattered(9 if inputs == 1 else 3, inputs, rng)
    setting = Setting(x, polynomial(3, inputs, [1, -1, 2]), sigma=1.0, degree=1)
    fit = read(subject, setting, rng)
    high = np.array(list(itertools.product([False, True], repeat=setting.n)))
    chance = np.where(high, 0.2, 0.8).prod(axis=1)
    y = setting.truth + np.where(high, 2.0, -0.5)
    fitted = y @ fit.hat.T
    errors = np.mean((y[:, None] - fitted[None]) ** 2, axis=2)  # [observed, trained on]
    gap = chance @ errors @ chance - chance @ np.diag(errors)
    expected = 2 * setting.p / setting.n
    expect.close(gap, expected, setting.tolerance, "the expected gap with σ = 1")


@law("fit", "fit_surface", setting=settings())
def test_training_error_is_bias_plus_the_noise_left_unfitted(subject, setting, rng):
    """Expected training MSE is bias² + σ²(n − p)/n.

    The noise is spread evenly over n directions. The fit absorbs the p that lie in the model,
    and the other n − p stay in the residuals, beside whatever part of the true function the
    model cannot express. So a correct model's training error is below σ², the error of the
    true function itself.

    Catches: a model with the right number of terms but the wrong ones.

    Hint: list your model's terms. Is every power up to the degree there, the constant too?
    """
    noise = setting.sigma**2 * (setting.n - setting.p) / setting.n
    expected = solve(setting).squared_bias.mean() + noise
    read(subject, setting, rng).expect("training MSE", expected)


@law("fit", "fit_surface", setting=settings())
def test_test_error_is_bias_plus_the_noise_fresh_and_fitted(subject, setting, rng):
    """On the training inputs with fresh noise, expected test MSE is bias² + σ²(n + p)/n.

    The p directions of noise that the fit absorbed are now an error of their own, on top of
    all n directions of the fresh noise. Each coefficient buys σ²/n of training error and costs
    σ²/n of test error. It is worth having only if it removes more bias² than that.

    Catches: a predictor that does not evaluate the polynomial that was fitted.

    Hint: do fitting and predicting build the same terms, in the same order and units?
    """
    noise = setting.sigma**2 * (setting.n + setting.p) / setting.n
    expected = solve(setting).squared_bias.mean() + noise
    read(subject, setting, rng).expect("test MSE", expected)


@law("fit_ridge", setting=settings(penalised=True))
def test_under_ridge_the_trace_of_the_hat_matrix_replaces_p(subject, setting, rng):
    """A ridge fit's gap is 2σ² tr(H)/n.

    The gap is the sum of the weights that rows have on their own fitted values, for any fit
    that is linear in y. A penalty lowers those weights, so the trace of H is below p. It is
    the model's effective number of parameters.

    Catches: a penalised constant, and a penalty scaled by n or by a half.

    Hint: write out the quantity your fit minimises. What exactly does alpha multiply?
    """
    penalty = penalty_of(subject)
    trace = np.trace(solve(setting, penalty).hat)
    slack = penalty.slack(setting.x, setting.degree) * setting.degree / 4
    gap, allowed = 2 * setting.sigma**2 / setting.n * np.array([trace, slack + 2e-6 * setting.n])
    expect.close(read(subject, setting, rng).gap, gap, allowed, "the expected gap")
