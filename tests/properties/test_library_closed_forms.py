"""The library's closed forms.

A fit is linear in y. So its coefficients, their uncertainty, its intervals and its expected errors
all follow from one matrix, with no simulation.
"""

import warnings
from dataclasses import replace

import numpy as np
import scipy
from hypothesis import given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

from .samples import (
    ALPHAS,
    PENALTIES,
    design,
    expect_same_errors,
    expect_same_values,
    large_samples,
    powers,
    predictions,
    samples,
    to_coefficients,
)

ORDER = 93


def fitted(sample, alpha=0.0):
    return overfit.fit(sample.x, sample.y, sample.degree, alpha, weights=sample.weights)


def hat(sample, at, alpha=0.0):
    return design(at, sample.degree) @ to_coefficients(sample, alpha)


def noise_variance(sample):
    residuals = sample.y - predictions(sample, sample.x)
    return sample.weights @ residuals**2 / (sample.n - len(to_coefficients(sample)))


@given(sample=samples(weighted=True) | large_samples(), alpha=ALPHAS)
def test_the_coefficients_are_those_of_the_monomials(sample, alpha):
    """`coef` and `powers` spell out the fit in the caller's own units.

    The library solves in a basis of its own, for the sake of rounding. That is a detail: the
    polynomial is the same, and so are its coefficients.
    """
    model = fitted(sample, alpha)
    expect.close(model.powers, powers(sample.x.shape[1], sample.degree), 0, "the exponents")
    expect_same_values(model.coef, to_coefficients(sample, alpha) @ sample.y, sample, "coef")


@given(
    coef=st.lists(st.integers(-9, 9), min_size=2, max_size=5),
    first=st.sampled_from([0, 1990, -300]),
    spare=st.integers(0, 5),
)
def test_coefficients_are_as_exact_as_the_data(coef, first, spare):
    """The solver adds less error to a coefficient than the last digit of y does.

    On years the constant is a small difference of huge terms, and a change in the 16th digit of y
    moves it visibly. No solver can undo that, and a careful one adds nothing to it.
    """
    x, degree = np.arange(first, first + len(coef) + spare), len(coef) - 1
    y = np.polynomial.polynomial.polyval(x, coef)  # whole numbers below 2⁵³, so exact
    units = (np.polynomial.Polynomial.fit(x, unit, degree).convert() for unit in np.eye(len(x)))
    pulls = np.array([np.pad(each.coef, (0, len(coef) - len(each.coef))) for each in units])
    last_digit = np.spacing(np.abs(y).max()) * np.abs(pulls).sum(axis=0)
    expect.close(overfit.fit(x, y, degree).coef, coef, last_digit, "the coefficients")


@given(sample=samples(weighted=True), alpha=ALPHAS)
def test_the_hat_matrix_gives_the_leverages_and_the_variance(sample, alpha):
    """`hat` maps y to the predictions. Its diagonal is the leverage, and its trace the capacity.

    A prediction is a weighted sum of the y, so its variance is σ² times the sum of the squared
    entries in its row, each over its own row's weight.
    """
    model, new = fitted(sample, alpha), hat(sample, sample.new, alpha)
    leverage = hat(sample, sample.x, alpha).diagonal()
    size = max(1, np.abs(new).max())
    expect.close(model.hat(sample.new), new, 1e-9 * size, "the hat matrix at new inputs")
    expect.close(model.leverage, leverage, 1e-9, "the leverages")
    expect.close(model.leverage_at(sample.x) * sample.weights, leverage, 1e-9, "leverage_at")
    expect.close(model.effective_parameters, leverage.sum(), 1e-8, "the effective parameters")
    variance = new**2 @ (1 / sample.weights)
    expect.close(model.variance_at(sample.new), variance, 1e-8 * size**2, "the variance over σ²")


@given(sample=samples(weighted=True))
def test_a_coefficients_variance_is_the_noise_times_the_inverse_gram_matrix(sample):
    """The variances of the coefficients are the diagonal of σ² (XᵀWX)⁻¹.

    σ² is estimated from the weighted residuals, over n − p. A coefficient is uncertain where its
    column is short, or nearly a blend of the others.
    """
    model, columns = fitted(sample), design(sample.x, sample.degree)
    expect_same_errors(model.noise_variance, noise_variance(sample), sample, "the noise variance")
    inverse = np.linalg.inv(columns.T * sample.weights @ columns)
    variances = noise_variance(sample) * inverse.diagonal()
    expect_same_errors(model.coef_std**2, variances, sample, "the coefficients' variances")


@given(sample=samples(weighted=True), level=st.sampled_from([0.95, 0.5, 0.999]), new=st.booleans())
def test_a_given_degree_has_the_textbook_interval(sample, level, new):
    """The interval is the prediction ± t · s · √leverage, and √(1 + leverage) for a new row.

    t is Student's quantile on n − p degrees of freedom. More rows narrow the band of the mean to
    nothing, and that of a new observation only down to the noise.
    """
    kind = "prediction" if new else "mean"
    band = fitted(sample).interval(sample.new, level, kind, weight=1.0)
    freedom = sample.n - len(to_coefficients(sample))
    spread = hat(sample, sample.new) ** 2 @ (1 / sample.weights) + new
    half = scipy.special.stdtrit(freedom, (1 + level) / 2) * np.sqrt(
        spread * noise_variance(sample)
    )
    centre = predictions(sample, sample.new)
    expect_same_values([band.lower, band.upper], [centre - half, centre + half], sample, "the band")


@given(sample=samples() | large_samples(), alpha=PENALTIES)
def test_a_penalty_trades_the_variance_of_the_coefficients_for_bias(sample, alpha):
    """Under ridge the coefficients have the covariance σ² A⁻¹XᵀXA⁻¹, where A = XᵀX + αI.

    That is less than without a penalty. The residuals keep tr (I − H)² degrees of freedom, which is
    more than n − p, and σ² is estimated by dividing their sum of squares by that.
    """
    sample = replace(sample, weights=np.ones(sample.n))
    model, to_coef = fitted(sample, alpha), to_coefficients(sample, alpha)
    shrinkage = to_coef @ design(sample.x, sample.degree)  # it has the eigenvalues of H
    freedom = sample.n - 2 * shrinkage.trace() + (shrinkage @ shrinkage).trace()
    noise = np.sum((sample.y - predictions(sample, sample.x, alpha)) ** 2) / freedom
    expect.close(model.residual_degrees_of_freedom, freedom, 1e-8, "the degrees of freedom")
    expect_same_errors(model.noise_variance, noise, sample, "the noise variance")
    variances = np.sum(to_coef**2, axis=1)
    expect.close(
        model.coef_std**2, noise * variances, 1e-6 * noise * variances + 1e-20, "coef_std²"
    )


@given(sample=samples(weighted=True), weight=st.sampled_from([None, 0.25, 9.0]))
def test_a_new_observation_adds_its_own_noise_to_the_band(sample, weight):
    """The squared widths of the two bands differ by the new observation's variance, σ² / weight.

    Its noise is independent of the fit, so the variances add. If its weight is not given, it is
    taken to be as precise as the average row.
    """
    model = fitted(sample)
    new, mean = model.interval(sample.new, weight=weight), model.interval(sample.new, kind="mean")
    t = scipy.special.stdtrit(sample.n - model.rank, 0.975)
    added = ((new.upper - new.lower) ** 2 - (mean.upper - mean.lower) ** 2) / (2 * t) ** 2
    own = noise_variance(sample) / (weight or sample.weights.mean())
    expect_same_errors(added, own, sample, "the variance that is added")


@given(sample=samples(), alpha=ALPHAS, noise=st.sampled_from([1.0, 0.0, 0.04]))
def test_expected_errors_are_the_averages_over_the_noise(sample, alpha, noise):
    """`expected_errors` gives the mean training and test error over every draw of the noise.

    Both errors are quadratic in y, so their means depend on the noise's mean and covariance alone.
    The 2n points ±σ√n·eᵢ share those, and averaging over them is exact.
    """

    def truth(x):
        return np.sin(x.sum(axis=1))

    steps = np.sqrt(noise * sample.n) * np.eye(sample.n)
    y = truth(sample.x) + np.vstack([steps, -steps])
    at_x, at_new = (y @ hat(sample, at, alpha).T for at in (sample.x, sample.new))
    errors = overfit.expected_errors(
        sample.x, truth, sample.degree, noise, x_new=sample.new, alpha=alpha
    )
    training, in_sample = np.mean((y - at_x) ** 2), np.mean((truth(sample.x) - at_x) ** 2) + noise
    for what, observed, expected in (
        ("the training MSE", errors.train_mse, training),
        ("the in-sample MSE", errors.in_sample_mse, in_sample),
        ("the gap", errors.gap, in_sample - training),
        ("the bias", errors.bias, at_new.mean(axis=0) - truth(sample.new)),
        ("the variance", errors.variance, at_new.var(axis=0)),
        ("the test MSE", errors.test_mse, np.mean((truth(sample.new) - at_new) ** 2) + noise),
    ):
        expect.close(observed, expected, 1e-8 * max(1, np.abs(expected).max()), what)


@given(sample=samples(min_degree=1), beyond=st.sampled_from([0.001, 5.0]))
def test_a_fit_knows_where_it_extrapolates(sample, beyond):
    """No training row is an extrapolation, and every input outside their range is.

    Outside the data a polynomial is held by nothing but its own form.
    """
    model = fitted(sample)
    outside = [sample.x.max(axis=0) + beyond, sample.x.min(axis=0) - beyond]
    expect.close(model.extrapolates(sample.x), 0, 0, "the flags at the training rows")
    expect.close(model.extrapolates(outside), 1, 0, "the flags outside their range")


@given(sample=samples(min_degree=1), twin=st.sampled_from([2.0, 0.0]))
def test_an_input_that_adds_nothing_changes_no_fitted_value(sample, twin):
    """A column that repeats another, or never varies, leaves the fitted values as they were.

    Its coefficients are not determined, and a warning says so. The projection of y still is. Where
    the twins part, the data say nothing, so that counts as extrapolation.
    """
    wider = replace(sample, x=np.column_stack([sample.x, twin * sample.x[:, 0] + 1]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = fitted(wider)
    kinds = [warning.category for warning in caught]
    expect.that(kinds == [overfit.RankWarning], "the warnings", expected="one", observed=kinds)
    expect.close(model.rank, len(to_coefficients(sample)), 0, "the rank")
    expect_same_values(model.predict(wider.x), predictions(sample, sample.x), sample, "the fit")
    expect.close(model.extrapolates(wider.x[:1] + np.eye(wider.x.shape[1])[-1]), 1, 0, "the flag")


@given(degree=st.integers(8, 10), origin=st.sampled_from([0.0, 2000.0]), seed=st.integers(0, 999))
def test_a_surface_on_many_rows_leaves_residuals_that_no_term_explains(degree, origin, seed):
    """On 30,000 rows at a high degree too, the residuals are orthogonal to every term.

    The product of two terms in u and v is a term of up to twice the degree. So all the sums that
    least squares needs are among those moments, which are far fewer than the pairs of terms.
    """
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (30_000, 2))
    y = np.sin(4 * points[:, 0]) * points[:, 1] + rng.normal(0, 0.1, len(points))
    residuals = y - overfit.fit(points + origin, y, degree).predict(points + origin)
    u, v = np.polynomial.legendre.legvander(points.T, degree)
    overlaps = ((u.T * residuals) @ v)[tuple(powers(2, degree).T)] / len(y)
    expect.close(overlaps, 0, 1e-10, "the mean of residual × term")


@given(sample=samples(min_degree=1), order=st.permutations(["u", "v", "unused"]))
def test_a_named_input_is_the_same_input_in_any_position(sample, order):
    """A model fitted to a data frame finds its inputs by name, wherever they stand in a new one.

    A polynomial is a function of its variables, and the order of a table's columns is no part of
    the data. Taken by position, swapped columns would give wrong predictions and no error.
    """
    import polars as pl

    names = ["u", "v"][: sample.x.shape[1]]
    model = overfit.fit(pl.DataFrame(sample.x, names, orient="row"), sample.y, sample.degree)
    columns = dict(zip(names, sample.new.T, strict=True))
    new = pl.DataFrame({name: columns.get(name, np.ones(len(sample.new))) for name in order})
    expect_same_values(model.predict(new), predictions(sample, sample.new), sample, "the fit")
