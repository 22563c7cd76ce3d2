"""Ridge where float64 alone cannot hold the monomials, against exact arithmetic."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import overfit
from overfit.polynomial import precise

from ..reference import reference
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


def test_a_fit_in_extended_precision_pickles():
    for x, y in awkward_surface("far row", 30), awkward("timestamps", 60):
        model = overfit.fit(x, y, 6, 1.0)
        predictions, coef = model.predict(x + 1), model.coef_std
        again = pickle.loads(pickle.dumps(model))
        assert_allclose(again.predict(x + 1), predictions, rtol=1e-12)
        assert_allclose([again.coef, again.coef_std], [model.coef, coef], rtol=1e-12)


def test_a_fit_too_large_for_many_digits_is_refused():
    x, y = awkward_surface("far row", 2000)
    with pytest.raises(ValueError, match=r"^ridge at degree 40 .* too large .* Lower the degree"):
        overfit.fit(x, y, 40, 1.0)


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


@pytest.mark.slow
@pytest.mark.parametrize("table", [houses, wages])
def test_one_hot_tables(table):
    x, y = table()
    exact, alphas = SlowFit(x, y, 3, 1e-3), np.logspace(-6, 3, 10)
    model = overfit.fit(x, y, 3, 1e-3)
    assert_allclose(model.predict(x), exact.predict(x), atol=1e-7 * y.std())
    assert_allclose(model.coef, exact.coef, atol=1e-4 * np.abs(exact.coef).max())
    assert_allclose(model.loo_mse, exact.loo_mse, rtol=1e-4)
    path = overfit.ridge_path(x, y, 3, alphas)
    assert_allclose(path.validation_mse[3], exact.loo_mse, rtol=1e-4)
    assert np.isfinite(overfit.validation_curve(x, y, range(4), alpha=1.0).validation_mse).all()
    assert overfit.fit(x, y, "auto", 1.0, max_degree=3).curve.values[-1] == 3


@pytest.mark.parametrize("design", SURFACES)
@pytest.mark.parametrize(("degree", "alpha"), [(2, 1e-6), (4, 1.0)])
def test_where_extended_precision_is_slow_four_digits_are_still_right(design, degree, alpha):
    x, y = awkward_surface(design, 40)
    new = np.vstack([x, np.column_stack([x[:6, 0], x[3:9, 1]])])
    model = overfit.fit(np.repeat(x, 250, axis=0), np.repeat(y, 250), degree, alpha)
    exact = SlowFit(x, y, degree, alpha, np.full(40, 250))
    assert_allclose(model.predict(new), exact.predict(new), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("design", ["timestamps", "far row", "twin timestamps"])
def test_the_spread_of_a_fit_in_extended_precision(design):
    x, y = awkward_surface(design, 40) if design in SURFACES else awkward(design, 40)
    weights, new = some_weights(40), (x[:5] + x[5:10]) / 2
    model, exact = overfit.fit(x, y, 5, 1.0, weights=weights), SlowFit(x, y, 5, 1.0, weights)
    rest = np.eye(40) - exact.hat(x)
    assert_allclose(model.hat(new), exact.hat(new), atol=1e-7)
    assert_allclose(model.variance_at(new), exact.hat(new) ** 2 @ (1 / weights), rtol=1e-6)
    assert_allclose(model.effective_parameters, 40 - np.trace(rest), rtol=1e-6)
    assert_allclose(model.residual_degrees_of_freedom, np.trace(rest @ rest), rtol=1e-6)
    assert_allclose(model.coef_std, model.noise_variance**0.5 * exact.coef_spread(), rtol=1e-6)


@pytest.mark.parametrize(
    ("hot", "degree", "loo_mse"),
    [(False, 4, 10852.7754668), (False, 5, 29438884.39), (True, 3, 63.6699292256)],
)
def test_the_auto_tables_seven_columns(hot, degree, loo_mse):
    """The expected errors are from the normal equations in 448 bits."""
    table = pd.read_csv(reference("auto.csv"))
    x = pd.get_dummies(table.iloc[:, 1:8], columns=["origin", "cylinders"] if hot else [])
    assert overfit.fit(x, table.mpg, degree, 1.0).loo_mse == pytest.approx(loo_mse, rel=1e-5)
    if hot:
        assert overfit.fit(x, table.mpg, degree, "auto").loo_mse < 8


@pytest.mark.parametrize(
    ("penalty", "alpha", "weighted"),
    [("monomial", 1e-3, False), ("monomial", 1e-3, True), ("standardized", 1e-12, False)],
)
def test_a_rare_level_is_validated_without_extended_precision(
    penalty, alpha, weighted, monkeypatch
):
    """Its rows are all but interpolated, so their held-out errors need the step of refinement."""
    monkeypatch.delattr(precise, "PreciseRidge")
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal([3000, 100], [800, 30], (60, 2)), np.arange(60) < 3])
    y, weights = x[:, 0] / 800 + rng.normal(size=60), some_weights(60) if weighted else None
    z = (x - x.mean(axis=0)) / x.std(axis=0) if penalty == "standardized" else x
    model = overfit.fit(x, y, 3, alpha, weights=weights, penalty=penalty)
    assert_allclose(model.loo_mse, SlowFit(z, y, 3, alpha, weights).loo_mse, rtol=1e-7)


@pytest.mark.parametrize("kind", ["dummy", "three levels", "a level in one fold", "timestamps"])
def test_folds_of_an_input_with_few_levels(kind):
    x, y = sample(240, 2)
    x[:, 1] = np.arange(240) // 3 % (3 if kind == "three levels" else 2)
    x[0, 1] += 2.5 * (kind == "a level in one fold")
    x[:, 0] = 1.7e9 + 1e6 * x[:, 0] if kind == "timestamps" else x[:, 0]
    splits = [(np.flatnonzero(np.arange(240) % 3 != k), np.arange(k, 240, 3)) for k in range(3)]
    path = overfit.ridge_path(x, y, 4, [1e-3, 10.0], splits)
    curve = overfit.validation_curve(x, y, [1, 4], splits, alpha=10.0)
    settings = [(4, 1e-3), (4, 10.0), (1, 10.0), (4, 10.0)]
    exact = [fold_errors(x, y, degree, splits, alpha).mean(axis=0) for degree, alpha in settings]
    found = np.hstack([[each.train_mse, each.validation_mse] for each in (path, curve)])
    assert_allclose(found.T, exact, rtol=1e-6)


def test_many_rows_fit_like_the_few_that_they_repeat():
    x, y = wages(60)
    model = overfit.fit(np.repeat(x, 101, axis=0), np.repeat(y, 101), 2, 1.0)
    exact = SlowFit(x, y, 2, 1.0, np.full(60, 101))
    assert_allclose(model.predict(x), exact.predict(x), atol=1e-7 * y.std())
    errors = (y - exact.predict(x)) / (1 - exact.leverage_at(x))
    assert_allclose([model.train_mse, model.loo_mse], [exact.train_mse, np.mean(errors**2)])


def test_an_automatic_alpha_goes_on_into_slow_ones_while_they_are_better():
    x, y = awkward_surface("twin timestamps", 60)
    best = overfit.ridge_path(x, y, 4, np.logspace(0, 60, 61)).validation_mse.min()
    assert overfit.fit(x, y, 4, "auto").loo_mse < 1.05 * best


@pytest.mark.parametrize("seed", range(8))
def test_the_constant_beside_an_input_of_twenty_orders(seed):
    x, y = sample(60, 2)
    x[:, 0] = 10 ** np.random.default_rng(seed).uniform(-10, 10, 60)
    assert_allclose(overfit.fit(x, y, 4, 1.0).coef[0], SlowFit(x, y, 4, 1.0).coef[0], rtol=1e-6)


@pytest.mark.slow
def test_a_search_ends_at_slow_degrees_only_well_past_its_choice():
    x, y = awkward_surface("twin timestamps", 200)
    model = overfit.fit(x, y, "auto", 1.0)
    assert 2 < model.degree + 2 <= model.curve.values[-1] < 15
    assert_allclose(model.loo_mse, SlowFit(x, y, model.degree, 1.0).loo_mse, rtol=1e-6)
    assert model.degree == overfit.validation_curve(x, y, range(10), "loo", alpha=1.0).simplest


def test_leverages_of_many_rows_of_near_twins():
    rng = np.random.default_rng(0)
    x = rng.lognormal(1, 1.4, 2100)[:, None] * (1 + 1e-7 * rng.normal(size=(2100, 2)))
    y, far = rng.normal(size=2100), x[:, 0].argsort()[-5:]
    exact = SlowFit(x, y, 3, 1e-5).leverage_at(x[far])
    assert_allclose(overfit.fit(x, y, 3, 1e-5).leverage[far], exact, atol=1e-5)


def test_a_fit_that_all_but_interpolates_has_a_finite_band():
    x, y = awkward_surface("two clusters", 8)
    model = overfit.fit(x, y, 5, 1e-9)
    assert 0 < model.residual_degrees_of_freedom < 1e-9
    assert np.isfinite(model.interval(x).upper).all()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("far", [1e6, 1e8])
def test_the_leverage_at_a_far_row_that_twins_share(far, weighted):
    twin = np.array([46, 50, 74, 94, 3, 14, 81, 93, 24, 30, 86, far])
    x, y, weights = np.column_stack([twin, twin]), np.sin(twin), some_weights(12)
    weights = weights if weighted else None
    model, exact = overfit.fit(x, y, 2, 1.0, weights=weights), SlowFit(x, y, 2, 1.0, weights)
    assert_allclose(model.leverage_at(x), exact.leverage_at(x), rtol=1e-7)
    assert_allclose(model.hat(x), exact.hat(x), atol=1e-7)
