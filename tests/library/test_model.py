"""Everything that a fitted model reports, against the slow, obvious way."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

import overfit

from .slow import SlowFit, loo_losses, sample, some_weights


def noise(exact):
    """The estimate of σ², and its degrees of freedom."""
    rest = np.eye(len(exact.y)) - exact.hat(exact.x)
    return exact.train_mse * exact.weights.sum() / np.trace(rest @ rest), np.trace(rest @ rest)


def student(exact, new, level, own):
    variance, freedom = noise(exact)
    spread = np.sqrt(variance * (exact.leverage_at(new) + own))
    return stats.t.interval(level, freedom, exact.predict(new), spread)


@pytest.mark.parametrize(("inputs", "degree"), [(1, 0), (1, 4), (2, 2), (3, 1)])
@pytest.mark.parametrize("alpha", [0.0, 0.7])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_figure(inputs, degree, alpha, weighted):
    (x, y), new = sample(14, inputs), sample(5, inputs, seed=1)[0]
    w = some_weights(14) if weighted else np.ones(14)
    model = overfit.fit(x, y, degree, alpha, weights=w if weighted else None)
    exact, unpenalised = SlowFit(x, y, degree, alpha, w), SlowFit(x, y, degree, 0.0, w)
    hat, variance = exact.hat(x), noise(exact)[0]
    assert_allclose(model.coef_std, variance**0.5 * exact.coef_spread())
    assert (model.degree, model.alpha, model.rank) == (degree, alpha, len(exact.coef))
    assert model.curve is None
    assert_allclose(model.predict(new), exact.predict(new), rtol=1e-11)
    assert_allclose(model.coef, exact.coef, rtol=1e-10)
    assert_allclose(model.leverage, np.diag(hat), rtol=1e-10)
    assert_allclose(model.leverage_at(new), exact.leverage_at(new), rtol=1e-10)
    assert_allclose(model.hat(new), exact.hat(new), atol=1e-11)
    assert_allclose(model.variance_at(new), exact.hat(new) ** 2 @ (1 / w), rtol=1e-10)
    assert_allclose(model.effective_parameters, np.trace(hat))
    assert_allclose(model.train_mse, exact.train_mse)
    assert_allclose(model.noise_variance, variance)
    assert_allclose(model.loo_mse, np.average(loo_losses(x, y, degree, alpha, w), weights=w))
    for options, level, own in [
        ({}, 0.95, 1 / w.mean()),
        ({"level": 0.5, "kind": "mean"}, 0.5, 0),
        ({"weight": 4}, 0.95, 0.25),
    ]:
        interval = model.interval(new, **options)
        lower, upper = zip(
            *[student(fit, new, level, own) for fit in (exact, unpenalised)], strict=True
        )
        assert_allclose([interval.lower, interval.upper], [np.min(lower, 0), np.max(upper, 0)])
        assert_array_equal(interval.prediction, model.predict(new))


@pytest.mark.parametrize(("inputs", "degree"), [(1, 5), (2, 4), (3, 4), (5, 3), (40, 1)])
def test_powers_are_in_scikit_learns_order(inputs, degree):
    x, y = sample(300, inputs)
    model, features = overfit.fit(x, y, degree), PolynomialFeatures(degree)
    design = features.fit_transform(x.reshape(300, -1))
    assert_array_equal(model.powers, features.powers_)
    assert_allclose(model.coef, np.linalg.lstsq(design, y)[0], atol=1e-9)
    assert_allclose(design @ model.coef, model.predict(x))


@pytest.mark.parametrize("noise", [0.3, 0.0])
def test_rows_in_many_blocks(noise):
    x, y = sample(20_000, 2)
    y, w = (y if noise else x[:, 0] ** 2 * x[:, 1]), some_weights(20_000)
    q = np.linalg.qr(PolynomialFeatures(3).fit_transform(x) * np.sqrt(w)[:, None])[0]
    fitted, leverage = q @ (q.T @ (y * np.sqrt(w))) / np.sqrt(w), np.sum(q * q, axis=1)
    model = overfit.fit(x, y, 3, weights=w)
    assert_allclose(model.predict(x), fitted, atol=1e-10)
    assert_allclose(model.leverage, leverage)
    assert_allclose(model.train_mse, np.average((y - fitted) ** 2, weights=w), atol=1e-22)
    loo = np.average(((y - fitted) / (1 - leverage)) ** 2, weights=w)
    assert_allclose(model.loo_mse, loo, atol=1e-22)


def test_the_design_matrix_is_never_held():
    x, y = sample(150_000, 2)
    tracemalloc.start()
    model = overfit.fit(x, y, 10)
    assert model.loo_mse > model.train_mse
    model.predict(x), model.leverage, overfit.validation_curve(x, y, range(11))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150_000 * 66 * 8 / 3


@pytest.mark.parametrize("weighted", [False, True])
def test_the_standardized_penalty_has_no_units(weighted):
    x, y = sample(30, 2)
    w = some_weights(30) if weighted else None
    mean = np.average(x, axis=0, weights=w)
    scores = (x - mean) / np.sqrt(np.average((x - mean) ** 2, axis=0, weights=w))
    exact = SlowFit(scores, y, 3, 2.0, w).predict(scores)
    for moved in x * [1e200, -1e-7], x + np.array([2000, 0]), x:
        model = overfit.fit(moved, y, 3, 2.0, weights=w, penalty="standardized")
        assert_allclose(model.predict(moved), exact, rtol=1e-10)
    assert_allclose(PolynomialFeatures(3).fit_transform(x) @ model.coef, exact, rtol=1e-10)
    with_constant = np.column_stack([x, np.full(30, 7.0)])
    model = overfit.fit(with_constant, y, 3, 2.0, weights=w, penalty="standardized")
    assert_allclose(model.predict(with_constant), exact, rtol=1e-10)


def test_extrapolation_is_flagged_outside_the_range_and_in_gaps():
    x = np.append(np.linspace(0, 1, 20), np.linspace(9, 10, 20))
    model = overfit.fit(x, np.sin(x), 5)
    assert not model.extrapolates(x).any()
    assert model.extrapolates([-0.01, 0.52, 5, 9.52, 10.01]).tolist() == [1, 0, 1, 0, 1]
    points, y = sample(100, 2)
    points[:, 1] = points[:, 0] + 0.1 * points[:, 1]
    assert overfit.fit(points, y, 1).extrapolates([[1, 1.1], [0, 2], [1, 9]]).tolist() == [0, 1, 1]
    points[:, 1] = 2 * points[:, 0]
    with pytest.warns(overfit.RankWarning):
        tied = overfit.fit(points, y, 2)
    assert tied.extrapolates([[1, 2], [1, 2.01]]).tolist() == [0, 1]
    with pytest.warns(overfit.RankWarning):
        twins = overfit.fit(np.column_stack([x, x]), np.sin(x), 5)
    grid = np.linspace(0, 10, 400)
    flags = model.leverage_at(grid) > 2 * model.leverage.max()
    assert_array_equal(model.extrapolates(grid), flags)
    assert_array_equal(twins.extrapolates(np.column_stack([grid, grid])), flags)


def test_an_interpolating_fit_claims_nothing_about_the_noise():
    model = overfit.fit([0, 1, 3], [2, 0, 5], 2)
    assert np.isnan(model.noise_variance)
    assert model.loo_mse == np.inf
    assert model.leverage.max() <= 1
    assert (model.interval([2]).lower[0], model.interval([2]).upper[0]) == (-np.inf, np.inf)
    assert overfit.fit([1], [2], 0).loo_mse == np.inf


@pytest.mark.parametrize("order", "CF")
def test_a_model_keeps_what_it_needs(order):
    x, y = sample(20, 2)
    x, w = np.array(x, order=order), some_weights(20)
    twin = overfit.fit(x.copy(), y.copy(), 2, weights=w.copy())
    model = overfit.fit(x, y, 2, weights=w)
    x[:], y[:], w[:], model.powers[:] = 0, 0, 0, 0
    assert_allclose(pickle.loads(pickle.dumps(model)).loo_mse, twin.loo_mse, rtol=1e-13)
    assert (model.train_mse, model.loo_mse) == (twin.train_mse, twin.loo_mse)
    assert_array_equal(model.coef, twin.coef)
    assert repr(model) == "<overfit.Model: degree 2, alpha 0, 20 rows, 2 input(s)>"


@pytest.mark.parametrize("alpha", [0.0, 0.5])
def test_expected_errors_follow_from_the_hat_matrix(alpha):
    x, new = sample(12)[0], np.linspace(-1, 3, 7)
    exact = SlowFit(x, np.sin(x), 3, alpha)
    hat, bias = exact.hat(x), exact.predict(new) - np.sin(new)
    variance = 0.04 * np.sum(exact.hat(new) ** 2, axis=1)
    errors = overfit.expected_errors(x, np.sin, 3, 0.04, x_new=new, alpha=alpha)
    assert_allclose(errors.train_mse, exact.train_mse + 0.04 * np.sum((np.eye(12) - hat) ** 2) / 12)
    assert_allclose(errors.in_sample_mse, exact.train_mse + 0.04 * (1 + np.sum(hat**2) / 12))
    assert_allclose(errors.gap, 0.08 * np.trace(hat) / 12)
    assert_allclose([errors.bias, errors.variance], [bias, variance])
    assert_allclose(errors.test_mse, np.mean(bias**2 + variance) + 0.04)
    in_sample = overfit.expected_errors(x, np.sin, 3, 0.04, alpha=alpha, penalty="standardized")
    assert_allclose(overfit.expected_errors(x, np.sin, 3, 0.04).gap, 0.08 * 4 / 12)
    assert_allclose(in_sample.test_mse, in_sample.in_sample_mse)
    freedom = overfit.fit(x, x, 3, alpha, penalty="standardized").effective_parameters
    assert_allclose(in_sample.gap, 0.08 * freedom / 12)


def test_fitting_loads_no_heavy_library():
    code = (
        "import sys, overfit; overfit.fit([0, 1, 2, 4], [0, 1, 3, 4]).coef;"
        "print(*{'sklearn', 'matplotlib', 'polars', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.filterwarnings("ignore::overfit.RankWarning")
@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_only_coefficients_that_the_data_leave_open_have_no_standard_error(unit):
    x, y = sample(60)
    x, levels = unit * (x + 2000), np.eye(3)[np.arange(60) % 3]
    every, but_one = (overfit.fit(np.c_[x, part], y, 1) for part in (levels, levels[:, 1:]))
    assert np.isinf(every.coef_std).tolist() == [1, 0, 1, 1, 1]
    assert_allclose(every.coef_std[1], but_one.coef_std[1])
    constant = overfit.fit(np.c_[x, np.full(60, 7)], y, 1)
    assert np.isinf(constant.coef_std).tolist() == [1, 0, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [90, 20_000])
@pytest.mark.parametrize(
    ("levels", "kept"),
    [
        ([[0], [1]], lambda p: p[:, 1] < 2),
        ([[1], [2], [2]], lambda p: p[:, 1] < 2),
        ([[4], [6], [8]], lambda p: p[:, 1] < 3),
        ([[0, 0], [0, 1], [1, 0], [1, 0], [1, 0]], lambda p: p[:, 1:].sum(axis=1) < 2),
    ],
    ids=["dummy", "two levels", "three levels", "one-hot, with a common level"],
)
def test_terms_that_few_levels_make_redundant_are_left_out(levels, kept, n):
    x, y = sample(n)
    x = np.c_[x, np.resize(levels, (n, len(levels[0])))]
    model = overfit.fit(x, y, 3)
    kept = kept(model.powers)
    design = PolynomialFeatures(3).fit_transform(x)[:, kept]
    coef, rss = np.linalg.lstsq(design, y)[:2]
    std = np.sqrt(rss / (n - kept.sum())) * np.linalg.norm(np.linalg.pinv(design), axis=1)
    assert_allclose([model.coef[kept], model.coef_std[kept]], [coef, std], rtol=1e-7)
    assert_array_equal([model.coef[~kept], model.coef_std[~kept]], 0)
    assert model.rank == kept.sum()
    assert np.isfinite(overfit.fit(x, y, max_degree=6).coef_std).all()


def test_standard_errors_on_years():
    x, y = sample(40)
    exact = SlowFit(10 * x + 2000, y, 8)
    expected = np.sqrt(noise(exact)[0] * exact.inverse.diagonal().astype(float))
    assert_allclose(overfit.fit(exact.x, y, 8).coef_std, expected, rtol=1e-9)


@pytest.mark.parametrize("inputs", [1, 2])
def test_the_fits_of_many_degrees_are_those_of_each(inputs):
    (x, y), new, w = sample(30, inputs), sample(5, inputs, seed=1)[0], some_weights(30)
    fits = overfit.fit_degrees(x, y, [4, 0, 2], weights=w)
    exact = [SlowFit(x, y, degree, weights=w) for degree in (4, 0, 2)]
    assert list(fits) == [4, 0, 2]
    assert 3 not in fits
    assert_allclose(fits.predict(new), [each.predict(new) for each in exact])
    assert_allclose(fits.train_mse, [each.train_mse for each in exact])
    assert_allclose(fits[2].coef, exact[2].coef)
    assert (
        fits.predict(np.ma.masked_equal(new, new[0].flat[0])).mask.tolist() == [[1, 0, 0, 0, 0]] * 3
    )


@pytest.mark.parametrize("settings", [{}, {"degree": 3, "alpha": 1.0}])
def test_a_band_is_masked_where_x_is(settings):
    model, new = overfit.fit(*sample(60), **settings), np.ma.array([0.0, 1, 2], mask=[0, 1, 0])
    band = model.interval(new)
    assert band.lower.mask.tolist() == band.upper.mask.tolist() == [0, 1, 0]
    assert_allclose(band.upper.compressed(), model.interval([0, 2]).upper)
