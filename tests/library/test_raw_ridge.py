"""Ridge where float64 alone cannot hold the monomials, against exact arithmetic."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import overfit
from overfit.polynomial import graded_basis as grading
from overfit.polynomial import ridge, search
from overfit.polynomial.exact_rank import dependence_is_exact

from .slow import SURFACES, SlowFit, awkward, awkward_surface, fold_errors, sample, some_weights


def assert_same_fit(model, exact, new):
    assert_allclose(model.predict(exact.x), exact.predict(exact.x), atol=1e-7)
    assert_allclose(model.predict(new), exact.predict(new), rtol=1e-6, atol=1e-7)
    assert_allclose(model.train_mse, exact.train_mse, rtol=1e-6, atol=1e-20)
    assert_allclose(model.loo_mse, exact.loo_mse, rtol=1e-6)
    assert_allclose(model.leverage, exact.leverage_at(exact.x) * exact.weights, atol=1e-7)
    assert_allclose(model.coef, exact.coef, rtol=1e-6)


@pytest.mark.parametrize("design", SURFACES)
@pytest.mark.parametrize(("n", "degree", "alpha"), [(40, 4, 1e-3), (44, 7, 1.0), (12, 5, 100.0)])
def test_several_awkward_inputs(design, n, degree, alpha):
    x, y = awkward_surface(design, n)
    weights = some_weights(n) if degree == 4 else None
    new = np.column_stack([x[:6, 0], x[3:9, 1]])  # off any line that the rows lie on
    model = overfit.fit(x, y, degree, alpha, weights=weights)
    assert_same_fit(model, SlowFit(x, y, degree, alpha, weights), new)


@pytest.mark.parametrize(("design", "degree"), [("years", 35), ("lognormal", 28), ("tiny", 30)])
def test_one_input_at_a_high_degree(design, degree):
    x, y = awkward(design, 60)
    assert_same_fit(overfit.fit(x, y, degree, 1.0), SlowFit(x, y, degree, 1.0), x[:5] * 1.0001)


@pytest.mark.parametrize("design", SURFACES)
def test_curves_of_several_awkward_inputs(design):
    x, y = awkward_surface(design, 30)
    alphas, degrees = [1e-6, 1.0, 1e12], [1, 5, 3]
    for curve, fits in [
        (overfit.ridge_path(x, y, 5, alphas), [SlowFit(x, y, 5, alpha) for alpha in alphas]),
        (
            overfit.validation_curve(x, y, degrees, "loo", alpha=1.0),
            [SlowFit(x, y, degree, 1.0) for degree in degrees],
        ),
    ]:
        assert_allclose(curve.train_mse, [fit.train_mse for fit in fits], rtol=1e-6)
        assert_allclose(curve.validation_mse, [fit.loo_mse for fit in fits], rtol=1e-6)
    splits = [(np.flatnonzero(np.arange(30) % 3 != k), np.arange(k, 30, 3)) for k in range(3)]
    curve = overfit.validation_curve(x, y, degrees, splits, alpha=1.0)
    exact = [fold_errors(x, y, degree, splits, 1.0).mean(axis=0) for degree in degrees]
    assert_allclose(np.transpose([curve.train_mse, curve.validation_mse]), exact, rtol=1e-6)


def test_powers_that_no_float_can_hold():
    x, y = sample(20, 2)
    exact = SlowFit(x * [1e70, 1e-70], y, 5, 1.0)
    model = overfit.fit(exact.x, y, 5, 1.0)
    assert_allclose(model.predict(exact.x), exact.predict(exact.x), rtol=1e-9)
    assert_allclose(model.coef, exact.coef, rtol=1e-9, atol=1e-250)  # as the docs state


@pytest.mark.parametrize("far", [1e40, 1e100, 1e250])
def test_a_row_as_far_as_a_float_goes(far):
    x, y = sample(20, 2)
    x[-1] = far
    others = SlowFit(x[:-1], y[:-1], 3, 1.0)
    model = overfit.fit(x, y, 3, 1.0)
    assert_allclose(model.predict(x[-1:]), y[-1])
    assert_allclose(model.coef[6:].sum(), 0, atol=1e-12)  # or the cubic terms would miss that row
    assert others.train_mse * 19 / 20 < model.train_mse < np.var(y)


@pytest.mark.parametrize("design", ["far row", "twin timestamps"])
def test_rows_that_a_sample_and_the_first_block_miss(design):
    x, y = awkward_surface(design, 300)
    x[x[:, 0].argsort()[[100, 201]], 1] += 0.5  # two rows off the twins' line
    counts = np.where(np.arange(300) < 290, 30, 1)
    exact = SlowFit(x, y, 4, 1.0, counts)
    model = overfit.fit(np.repeat(x, counts, axis=0), np.repeat(y, counts), 4, 1.0)
    assert_allclose(model.predict(x), exact.predict(x), atol=1e-7)
    slack = 1 - exact.leverage_at(x[:-1])
    losses = ((y[:-1] - exact.predict(x[:-1])) / slack) ** 2
    last = SlowFit(x[:-1], y[:-1], 4, 1.0, counts[:-1]).mse(x[-1:], y[-1:])
    assert_allclose(model.loo_mse, np.average([*losses, last], weights=counts), rtol=1e-6)


@pytest.mark.parametrize("degree", [2, 3, 4, 5])
@pytest.mark.parametrize("design", ["start and end", "years and a dummy"])
def test_predictions_where_the_data_never_were(design, degree):
    x, y = awkward_surface(design, 40)
    new = np.vstack([x[:3], x[:3] + np.array([0, 0.5]), x[:3] + np.array([0, 2])])
    exact = SlowFit(x, y, degree, 10.0).predict(new)
    assert_allclose(overfit.fit(x, y, degree, 10.0).predict(new), exact, rtol=1e-6, atol=1e-7)


def test_predictions_away_from_inputs_that_nearly_coincide():
    x, y = sample(20, 2)
    new, x[:, 1] = 1e3 * x[:5], x[:, 0] + 1e-12 * x[:, 1]
    exact = SlowFit(1e3 * x, y, 1, 1e-7).predict(new)
    assert_allclose(overfit.fit(1e3 * x, y, 1, 1e-7).predict(new), exact, rtol=1e-6)


def test_leave_one_out_where_one_of_too_few_rows_is_all_but_interpolated():
    x, y = np.array([[100001, 1.002], [200001, 1.003], [200001, 1.001]]), np.array([0.8, 0.1, 0.9])
    assert_allclose(overfit.fit(x, y, 2, 1e5).loo_mse, SlowFit(x, y, 2, 1e5).loo_mse, rtol=1e-6)


def test_a_standardized_penalty_beside_a_far_row():
    x, y = awkward_surface("far row", 30)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    model = overfit.fit(x, y, 4, 1e-20, penalty="standardized")
    assert_allclose(model.predict(x), SlowFit(z, y, 4, 1e-20).predict(z), atol=1e-7)


def test_alpha_zero_on_a_path_is_the_unpenalised_fit():
    x, y = awkward_surface("twin timestamps", 30)
    curve = overfit.ridge_path(x, y, 4, [1.0, 0.0, 2.0])
    assert_allclose(curve.validation_mse[1], SlowFit(x[:, 0], y, 4).loo_mse)


def test_a_model_in_a_graded_basis_pickles():
    x, y = awkward_surface("far row", 30)
    model = overfit.fit(x, y, 4, 1.0)
    assert model.rank == 15
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(x + 1), model.predict(x + 1))


def test_a_fit_too_large_for_many_digits_is_refused():
    x, y = awkward_surface("far row", 20_000)
    with pytest.raises(ValueError, match=r"^ridge at degree 14 .* too large .* Lower the degree"):
        overfit.fit(x, y, 14, 1.0)


def test_ordinary_inputs_need_no_decimals(monkeypatch):
    monkeypatch.delattr(ridge, "grade")
    rng = np.random.default_rng(0)
    area, group = rng.lognormal(7.5, 0.4, 300), np.eye(3)[rng.integers(0, 3, 300)]
    for x, degree in [
        (awkward("years", 300)[0], 12),
        (awkward("timestamps", 300)[0], 6),
        (sample(300, 2)[0], 10),
        (np.column_stack([area, group]), 2),
    ]:
        model = overfit.fit(x, np.log(area), degree, 1.0)
        assert np.mean((model.predict(x) - np.log(area)) ** 2) == pytest.approx(model.train_mse)


def houses(n=200):
    """Sizes and prices in raw units, a one-hot pair with a rare level, and a common dummy."""
    rng = np.random.default_rng(0)
    land, area = rng.lognormal([10, 7.4], [0.8, 0.35], (n, 2)).round().T
    age, rare = rng.integers(0, 120, n), np.arange(n) % (n // 8) == 1
    x = np.column_stack([land, area, age, rare, ~rare, rng.random(n) < 0.4])
    return x, land + 90 * area - 200 * age + 1e5 * rare + rng.normal(0, 4e4, n)


def wages(n=200):
    """Years and ages beside four one-hot levels."""
    rng = np.random.default_rng(0)
    year, age, level = rng.integers([2003, 18, 0], [2010, 80, 4], (n, 3)).T
    return np.column_stack([year, age, np.eye(4)[level]]), age + 9 * level + rng.normal(0, 30, n)


@pytest.mark.parametrize("table", [houses, wages])
def test_one_hot_tables_need_no_slow_decimals(table, monkeypatch):
    x, y = table()
    exact, alphas = SlowFit(x, y, 3, 1e-3), np.logspace(-6, 3, 10)
    monkeypatch.delattr(grading.GradedBasis, "on")  # `grade` turns down slow work before this
    model = overfit.fit(x, y, 3, 1e-3)
    assert_allclose(model.predict(x), exact.predict(x), atol=1e-7 * y.std())
    assert_allclose(model.coef, exact.coef, atol=1e-4 * np.abs(exact.coef).max())
    assert_allclose(model.loo_mse, exact.loo_mse, rtol=1e-4)
    path = overfit.ridge_path(x, y, 3, alphas)
    assert_allclose(path.validation_mse[3], exact.loo_mse, rtol=1e-4)
    assert np.isfinite(overfit.validation_curve(x, y, range(4), alpha=1.0).validation_mse).all()
    assert overfit.fit(x, y, "auto", 1.0, max_degree=3).curve.values[-1] == 3


@pytest.mark.parametrize("design", SURFACES)
@pytest.mark.parametrize(("degree", "alpha"), [(2, 1e-6), (3, 1e-3), (4, 1.0), (6, 1e3)])
def test_without_quick_decimals_four_digits_are_still_right(design, degree, alpha, monkeypatch):
    monkeypatch.setattr(ridge, "QUICK", 0.0)  # as on a large table
    x, y = awkward_surface(design, 40)
    new = np.vstack([x, np.column_stack([x[:6, 0], x[3:9, 1]])])
    model, exact = overfit.fit(x, y, degree, alpha), SlowFit(x, y, degree, alpha)
    assert_allclose(model.predict(new), exact.predict(new), rtol=1e-4, atol=1e-4)
    assert_allclose(model.loo_mse, exact.loo_mse, rtol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_constant_beside_an_input_of_twenty_orders(seed):
    x, y = sample(60, 2)
    x[:, 0] = 10 ** np.random.default_rng(seed).uniform(-10, 10, 60)
    assert_allclose(overfit.fit(x, y, 4, 1.0).coef[0], SlowFit(x, y, 4, 1.0).coef[0], rtol=1e-6)


def test_exact_dependence_is_told_from_one_that_a_last_bit_breaks():
    x = np.random.default_rng(0).integers(-99, 99, (2, 20_000)) * 2.0 ** np.array([[-20], [9]])
    x, pivots = np.vstack([x, x.sum(axis=0)]), np.array([0, 1, 2, 4, 5, 7])
    assert dependence_is_exact(x, 2, pivots)
    assert not dependence_is_exact(x, 2, pivots[:-1])
    x[2, 12_345] = np.nextafter(x[2, 12_345], np.inf)
    assert not dependence_is_exact(x, 2, pivots)


def test_a_search_ends_at_slow_degrees_only_well_past_its_choice():
    x, y = awkward_surface("twin timestamps", 200)
    model = overfit.fit(x, y, "auto", 1.0)
    assert 2 < model.degree + 2 <= model.curve.values[-1] < 15
    assert_allclose(model.loo_mse, SlowFit(x, y, model.degree, 1.0).loo_mse, rtol=1e-6)
    assert model.degree == overfit.validation_curve(x, y, range(10), "loo", alpha=1.0).simplest


def test_a_search_that_cannot_pass_its_choice_is_refused(monkeypatch):
    monkeypatch.setattr(search, "MAX_WORK", 1000.0)
    with pytest.raises(ValueError, match="too large to solve in more digits"):
        overfit.fit(*awkward_surface("twin timestamps", 200), "auto", 1.0)
