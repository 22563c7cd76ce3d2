"""Weights and penalties in the library.

A weight says how much a row's squared residual counts. It is a precision: a row of weight 4 was
measured with half the noise.
"""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

from .samples import (
    ALPHAS,
    PENALTIES,
    error_on,
    expect_same_errors,
    expect_same_values,
    fold_errors,
    predictions,
    samples,
    scattered_samples,
)

ORDER = 92


def fitted(sample, alpha=0.0, **options):
    return overfit.fit(sample.x, sample.y, sample.degree, alpha, weights=sample.weights, **options)


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_a_whole_weight_counts_as_that_many_copies(sample, alpha):
    """A row of weight 3 pulls on the fit as three copies of it do.

    Both put the same term into the sum of squares three times. The training MSE is a weighted
    mean, so it is the same too.
    """
    copies = sample.take(np.repeat(np.arange(sample.n), sample.weights.astype(int)))
    copies = replace(copies, weights=np.ones(copies.n))
    model, truth = fitted(sample, alpha), predictions(copies, sample.new, alpha)
    expect_same_values(model.predict(sample.new), truth, sample, "the weighted fit")
    expect_same_errors(model.train_mse, error_on(copies, copies, alpha), sample, "its error")


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_leave_one_out_drops_a_weighted_row_whole(sample, alpha):
    """A row of weight 3 is still one measurement, and is left out as one.

    Three copies would leave two behind to predict the third, which is a leak. That is where a
    weight and a copy part ways.
    """
    held_out = fold_errors(sample, sample.singles, alpha)[1]
    expected = np.average(held_out, weights=sample.weights)
    expect_same_errors(fitted(sample, alpha).loo_mse, expected, sample, "the leave-one-out MSE")


@given(sample=samples(weighted=True), wild=st.sampled_from([0.0, 1e12]), masked=st.booleans())
def test_a_row_of_zero_weight_is_not_there(sample, wild, masked):
    """A row with no weight, or under a mask, changes nothing, however wild it is.

    It sets no range, adds no degree of freedom and has no leverage.
    """
    x, y = np.vstack([sample.x[:1] + wild, sample.x]), np.append(wild, sample.y)
    if masked:
        y = np.ma.masked_array(y, np.arange(len(y)) == 0)
    model = overfit.fit(x, y, sample.degree, weights=np.append(float(masked), sample.weights))
    without = fitted(sample)
    expect_same_values(model.predict(sample.new), without.predict(sample.new), sample, "the fit")
    expect_same_errors(model.noise_variance, without.noise_variance, sample, "the noise variance")
    expect.close(model.leverage, np.append(0, without.leverage), 1e-9, "the leverages")


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_a_row_with_a_masked_input_neither_trains_nor_validates(sample, alpha):
    """One masked cell takes its row out of every fold, and masks that row's prediction.

    The other rows keep their numbers, so splits that were made for the whole table still apply.
    """
    x = np.ma.masked_array(np.vstack([sample.x[:1], sample.x]), False)
    x[0, -1] = np.ma.masked
    y, weights = np.append(1e6, sample.y), np.append(1, sample.weights)
    splits = [(np.append(0, train + 1), test + 1) for train, test in sample.splits]
    path = overfit.ridge_path(x, y, sample.degree, [alpha], splits, weights=weights)
    held_out = fold_errors(sample, sample.splits, alpha)[1].mean()
    expect_same_errors(path.validation_mse, held_out, sample, "the validation error")
    estimator = overfit.PolynomialRegression(sample.degree, alpha).fit(x, y, weights)
    predicted, truth = estimator.predict(x), predictions(sample, sample.x, alpha)
    expect.close(predicted.mask, np.arange(len(y)) == 0, 0, "which predictions are masked")
    expect_same_values(predicted.compressed(), truth, sample, "the other predictions")


@given(sample=samples(weighted=True), alpha=ALPHAS, factor=st.sampled_from([1e-8, 3.0, 1e8]))
def test_only_the_ratio_of_weights_to_alpha_matters(sample, alpha, factor):
    """Multiplying every weight and alpha by one factor gives the same fit.

    The objective is multiplied by that factor, and keeps its minimum. Without a penalty, then,
    weights have no scale of their own.
    """
    model = fitted(replace(sample, weights=factor * sample.weights), factor * alpha)
    truth = predictions(sample, sample.new, alpha)
    expect_same_values(model.predict(sample.new), truth, sample, "the fit under scaled weights")


@given(
    sample=samples(min_degree=1),
    alpha=PENALTIES,
    scale=st.sampled_from([1.0, 2.0**-20, -1024.0]),
    origin=st.sampled_from([0.0, 2000.0]),
)
def test_a_standardized_penalty_has_no_units(sample, alpha, scale, origin):
    """With penalty="standardized", ridge is the same whatever the units and origin of x.

    A penalty on raw coefficients means one thing in metres and another in miles. This one is
    ridge on inputs of mean 0 and variance 1.
    """
    mean, deviation = sample.x.mean(axis=0), sample.x.std(axis=0)
    standard = replace(sample, x=(sample.x - mean) / deviation)
    truth = predictions(standard, (sample.new - mean) / deviation, alpha)
    model = fitted(replace(sample, x=scale * (sample.x + origin)), alpha, penalty="standardized")
    expect_same_values(model.predict(scale * (sample.new + origin)), truth, sample, "the fit")


@given(sample=samples(min_degree=1), alpha=PENALTIES)
def test_a_standardized_penalty_is_the_same_in_every_fold(sample, alpha):
    """Curves and expected errors under penalty="standardized" are those of x standardised once.

    The scale comes from all rows and uses no y. Each fold is then fitted under the very penalty
    that the final model will have.
    """
    y, degree, cv = sample.y, sample.degree, sample.splits

    def errors(x, **penalty):
        return [
            overfit.validation_curve(x, y, [degree], cv, alpha=alpha, **penalty).validation_mse[0],
            overfit.ridge_path(x, y, degree, [alpha], cv, **penalty).validation_mse[0],
            overfit.learning_curve(x, y, degree, cv, alpha=alpha, **penalty).validation_mse[-1],
            overfit.expected_errors(x, lambda x: y, degree, 1.0, alpha=alpha, **penalty).test_mse,
        ]

    truth = errors((sample.x - sample.x.mean(axis=0)) / sample.x.std(axis=0))
    expect_same_errors(errors(100 * sample.x, penalty="standardized"), truth, sample, "the errors")


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_the_estimator_is_the_function(sample, alpha):
    """`PolynomialRegression` gives the fit of `overfit.fit`, with `sample_weight` for the weights.

    It adds scikit-learn's interface, and no mathematics. Its terms are those of the monomials.
    """
    estimator = overfit.PolynomialRegression(sample.degree, alpha)
    estimator.fit(sample.x, sample.y, sample_weight=sample.weights)
    truth = predictions(sample, sample.new, alpha)
    expect_same_values(estimator.predict(sample.new), truth, sample, "the estimator's fit")
    coefficients = [estimator.intercept_, *estimator.coef_]
    expect_same_values(coefficients, fitted(sample, alpha).coef, sample, "its coefficients")
    expect.close(len(set(estimator.terms_)), len(estimator.coef_), 0, "the number of its terms")


@given(sample=scattered_samples(), alpha=PENALTIES)
def test_a_standardized_penalty_takes_its_scale_from_the_weighted_rows(sample, alpha):
    """With weights, x is standardised by its weighted mean and variance.

    Those are the mean and variance of a table with each row repeated as often as its weight says.
    Any others would give a row of weight 3 and three copies of it different fits.
    """
    mean = np.average(sample.x, axis=0, weights=sample.weights)
    deviation = np.average((sample.x - mean) ** 2, axis=0, weights=sample.weights) ** 0.5
    standard = replace(sample, x=(sample.x - mean) / deviation)
    truth = predictions(standard, (sample.new - mean) / deviation, alpha)
    model = fitted(sample, alpha, penalty="standardized")
    expect_same_values(model.predict(sample.new), truth, sample, "the fit")


@given(sample=scattered_samples(), alpha=ALPHAS, hidden=st.integers(1, 5))
def test_the_estimator_never_sees_a_masked_target(sample, alpha, hidden):
    """A mask on y alone takes its rows out of `PolynomialRegression`'s fit.

    What lies under a mask is a placeholder such as −999, and no measurement. A squared error would
    give it more say than any real row.
    """
    y = np.ma.masked_equal(np.where(np.arange(sample.n) < hidden, -999, sample.y), -999)
    estimator = overfit.PolynomialRegression(sample.degree, alpha).fit(sample.x, y, sample.weights)
    truth = predictions(sample.take(np.arange(hidden, sample.n)), sample.new, alpha)
    expect_same_values(estimator.predict(sample.new), truth, sample, "the fit")
