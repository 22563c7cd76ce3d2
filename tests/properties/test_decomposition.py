"""Measuring bias and variance.

Fit one model to many samples, and predict the same m inputs with each fit. At each input the
predictions scatter about their own mean, which is variance, and that mean misses the truth, which
is bias. An underfit model has mostly bias, and an overfit one mostly variance.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.tables import allowed, ensembles

ORDER = 330


@law("bias_variance", ensemble=ensembles())
def test_fits_that_agree_have_only_bias(subject, ensemble):
    """If every fit predicts the same, the variance is 0 and bias² is their common MSE.

    Such a model pays no attention to its sample. Its predictions may differ widely from input to
    input, but that is the shape of the curve, and not variance.

    Catches: the results exchanged; variance along the wrong axis; a bias that is not squared, or is
    averaged before it is squared; a sum over the inputs.

    Hint: Rows are fits and columns are inputs. Average down each column first.
    """
    predictions, truth = ensemble
    error = np.mean((predictions[0] - truth) ** 2)
    parts = subject(np.tile(predictions[0], (len(predictions), 1)), truth)
    expect.close(parts, [error, 0], allowed(subject, error), "(squared bias, variance)")


@law("bias_variance", ensemble=ensembles())
def test_fits_that_are_right_on_average_have_no_bias(subject, ensemble):
    """If the truth is the mean of the fits, bias² is 0, however wrong each fit is.

    Bias belongs to the method, not to one fit. Averaging many such fits would remove all of their
    error, which is why bagging helps a flexible model.

    Catches: each fit's error for the error of their mean; a median for the mean.

    Hint: Average the fits first, and compare that one curve with the truth.
    """
    predictions, _ = ensemble
    bias, _ = subject(predictions, predictions.mean(axis=0))
    expect.close(bias, 0, allowed(subject, predictions**2), "the squared bias")


@law("bias_variance", ensemble=ensembles())
def test_variance_does_not_depend_on_the_truth(subject, ensemble):
    """Another truth changes the bias, and leaves the variance as it was.

    Variance compares the fits with one another. So it can be measured on real data, by refitting
    to resamples, where the truth and with it the bias are unknown.

    Catches: scatter measured about the truth; the error less an unsquared bias.

    Hint: The variance needs `predictions` alone.
    """
    predictions, truth = ensemble
    (_, before), (_, after) = subject(predictions, truth), subject(predictions, truth + 3)
    expect.close(after, before, allowed(subject, before), "the variance, against another truth")


@law("bias_variance", ensemble=ensembles())
def test_squared_bias_and_variance_add_up_to_the_error(subject, ensemble):
    """The mean of (prediction − truth)², over all fits and inputs, is bias² + variance.

    Write each miss as (prediction − mean) + (mean − truth), and square it. The cross term averages
    to zero over the fits, so two terms are left. This is exact for any number of fits, provided
    that the variance divides by that number.

    Catches: the divisor fits − 1; a standard deviation for a variance; a sum for a mean.

    Hint: Check the sum yourself against np.mean((predictions - truth) ** 2).
    """
    predictions, truth = ensemble
    bias, variance = subject(predictions, truth)
    share = 1 - subject.options.ddof / len(predictions)  # 1, but for conventions
    error = np.mean((predictions - truth) ** 2)
    expect.close(bias + share * variance, error, allowed(subject, error), "squared bias + variance")


@law("bias_variance", tiers=["numerics"], ensemble=ensembles())
def test_a_large_offset_changes_neither_bias_nor_variance(subject, ensemble):
    """Adding a billion to the predictions and the truth changes nothing.

    The textbook's E[f²] − E[f]² subtracts two numbers near 1e18 to find one near 1. A float has
    sixteen digits, so nothing of the answer is left.

    Catches: the variance as the mean square less the squared mean; single precision.

    Hint: Subtract the mean prediction before you square.
    """
    predictions, truth = ensemble
    bias = np.mean((predictions.mean(axis=0) - truth) ** 2)
    wanted = [bias, predictions.var(axis=0, ddof=subject.options.ddof).mean()]
    shifted = subject(predictions + 1e9, truth + 1e9)
    expect.close(shifted, wanted, allowed(subject, wanted), "both parts, after an offset of 1e9")
