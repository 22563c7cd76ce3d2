"""What only this library is asked to do, against exact arithmetic."""

import decimal
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import overfit
from overfit.polynomial import coefficients
from overfit.polynomial.basis import Basis
from overfit.polynomial.factor import Factor
from overfit.polynomial.factorize import factorise, grams
from overfit.polynomial.inputs import prepare

from ..reference import reference
from .slow import DESIGNS, SlowFit, awkward, fold_errors, loo_losses, sample, some_weights

NIST = ["norris", "pontius", "filip", "longley", *(f"wampler{i}" for i in range(1, 6))]


@pytest.mark.parametrize(("copies", "digits"), [(1, 13), (300, 13), (3000, 12)])
@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_keep_their_digits(name, copies, digits):
    certified = json.loads(reference("nist/certified.json").read_text())[name]
    rows = np.tile(
        np.loadtxt(reference(f"nist/{name}.csv"), delimiter=",", skiprows=1), (copies, 1)
    )
    model = overfit.fit(rows[:, 1:], rows[:, 0], certified["degree"])
    assert_allclose(model.coef, certified["coef"], rtol=10.0**-digits)


@pytest.mark.parametrize("weighted", [False, True])
def test_many_well_conditioned_rows_are_refined_in_plain_floats(weighted, monkeypatch):
    monkeypatch.delattr(coefficients, "pairs")
    x, y = sample(200, 2)
    x[:, 1] = x[:, 0] + 0.2 * x[:, 1]
    weights = some_weights(200) if weighted else np.ones(200)
    model = overfit.fit(np.tile(x, (60, 1)), np.tile(y, 60), 3, weights=np.tile(weights, 60))
    assert_allclose(model.coef, SlowFit(x, y, 3, weights=weights).coef, rtol=1e-9)  # as documented


@pytest.mark.parametrize(
    ("n", "inputs", "degree"), [(40, 1, 9), (60, 2, 4), (50, 3, 2), (30, 2, 0)]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_coefficients_are_right_to_the_last_digits(n, inputs, degree, weighted):
    x, y = sample(n, inputs)
    x, weights = x + 30, some_weights(n) if weighted else None
    exact = SlowFit(x, y, degree, weights=weights)
    assert_allclose(overfit.fit(x, y, degree, weights=weights).coef, exact.coef, rtol=1e-15)


def test_the_callers_decimal_context_changes_nothing():
    x, y = sample(20)
    with decimal.localcontext(prec=3):
        coef = overfit.fit(x, y, 3).coef
    assert_allclose(coef, SlowFit(x, y, 3).coef, rtol=1e-15)


@pytest.mark.parametrize("n", [3000, 30_000])
def test_coefficients_that_cancel_in_the_basis_are_right(n):
    x = np.arange(float(n)) % 31
    differences = np.pad([1.0, -6, 15, -20, 15, -6, 1], (0, n - 7))  # orthogonal to every quintic
    y = sum(x**j for j in range(6)) + 1e7 * differences
    assert_allclose(overfit.fit(x, y, 5).coef, np.ones(6), rtol=1e-13)


@pytest.mark.parametrize("design", DESIGNS)
def test_training_error_is_right_to_degree_twenty(design):
    x, y = awkward(design, 45)
    curve = overfit.validation_curve(x, y, range(21), cv="loo")
    for degree in (0, 1, 4, 8, 13, 20):
        exact = SlowFit(x, y, degree).train_mse
        model = overfit.fit(x, y, degree)
        assert np.mean((model.predict(x) - y) ** 2) == pytest.approx(exact, rel=1e-9)
        assert model.train_mse == pytest.approx(exact, rel=1e-9)
        assert curve.train_mse[degree] == pytest.approx(exact, rel=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
def test_many_awkward_rows_fit_like_the_few_that_they_repeat(design):
    x, y = awkward(design, 45)
    counts = np.where(np.arange(45) < 38, 900, 1)  # a sample of the rows misses the last seven
    model = overfit.fit(np.repeat(x, counts), np.repeat(y, counts), 12)
    assert_allclose(model.predict(x), SlowFit(x, y, 12, weights=counts).predict(x), atol=1e-8)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("degree", "alpha"), [(3, 1.0), (8, 1e-3), (12, 1e4)])
def test_ridge_in_raw_units(design, degree, alpha):
    x, y = awkward(design, 30)
    exact, model = SlowFit(x, y, degree, alpha), overfit.fit(x, y, degree, alpha)
    assert_allclose(model.predict(x), exact.predict(x), atol=1e-7)
    assert_allclose(model.leverage, exact.leverage_at(x), atol=1e-7)


@pytest.mark.parametrize("offset", [0, 2000])
@pytest.mark.parametrize(("n", "inputs", "degree"), [(30, 1, 6), (5, 1, 8), (30, 2, 3), (9, 2, 4)])
def test_ridge_with_any_shape(n, inputs, degree, offset):
    x, y = sample(n, inputs)
    x, new = 10 * x + offset, 10 * sample(7, inputs, seed=1)[0] + offset
    exact, model = SlowFit(x, y, degree, 0.5), overfit.fit(x, y, degree, 0.5)
    assert_allclose(model.predict(new), exact.predict(new), rtol=1e-7)
    assert_allclose(model.coef, exact.coef, rtol=1e-6)


@pytest.mark.parametrize("design", ["far outlier", "lognormal", "two clusters"])
@pytest.mark.parametrize("alpha", [0.0, 1e-3])
def test_held_out_errors_with_leverages_near_one(design, alpha):
    x, y = awkward(design, 16)
    weights, degrees = some_weights(16), [1, 3, 5]
    losses = [loo_losses(x, y, d, alpha, weights) for d in degrees]
    exact = np.average(losses, axis=1, weights=weights)
    curve = overfit.validation_curve(x, y, degrees, "loo", alpha=alpha, weights=weights)
    assert_allclose(curve.validation_mse, exact, rtol=1e-6)
    assert overfit.fit(x, y, 5, alpha, weights=weights).loo_mse == pytest.approx(exact[2], rel=1e-6)
    splits = [(np.flatnonzero(np.arange(16) % 4 != k), np.arange(k, 16, 4)) for k in range(4)]
    exact = [fold_errors(x, y, d, splits, alpha)[:, 1].mean() for d in degrees]
    curve = overfit.validation_curve(x, y, degrees, splits, alpha=alpha)
    assert_allclose(curve.validation_mse, exact, rtol=1e-6)


def test_an_outlier_in_a_late_block_is_refitted():
    x, y = awkward("far outlier", 20_000)
    rest = overfit.fit(x[:-1], y[:-1], 2)
    share = (rest.predict(x[-1:])[0] - y[-1]) ** 2 / len(x)  # which dwarfs every other row's
    assert overfit.fit(x, y, 2).loo_mse == pytest.approx(share, rel=1e-9)


def test_a_tiny_penalty_on_more_coefficients_than_rows():
    x, y = sample(8, 2)
    alphas = [1e-12, 1e-3]
    exact = [loo_losses(x, y, 4, alpha).mean() for alpha in alphas]
    assert_allclose(overfit.ridge_path(x, y, 4, alphas).validation_mse, exact, rtol=1e-8)


@pytest.mark.parametrize("n", [25, 20_000])
@pytest.mark.parametrize("cv", [5, "loo"])
def test_a_noise_free_polynomial_validates_at_rounding_level(n, cv):
    x = sample(n)[0]
    curve = overfit.validation_curve(x, 1 - 2 * x + 5 * x**3, range(9), cv)
    assert np.all((curve.validation_mse[3:] >= 0) & (curve.validation_mse[3:] < 1e-20))
    assert curve.best == curve.simplest == 3


@pytest.mark.parametrize("noise", [1e-2, 1e-4, 1e-6])
def test_a_small_residual_does_not_cancel(noise):
    x = sample(2000)[0]
    errors = noise * np.random.default_rng(1).normal(size=2000)
    for cv in 5, "loo":  # the cubic itself leaves no trace in the residuals
        with_cubic = overfit.validation_curve(x, x**3 + errors, [3, 5], cv)
        alone = overfit.validation_curve(x, errors, [3, 5], cv)
        assert_allclose(with_cubic.validation_mse, alone.validation_mse, rtol=1e-8)
        assert_allclose(with_cubic.train_mse, alone.train_mse, rtol=1e-8)


@pytest.mark.parametrize("n", [50, 40_000])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_basis_is_well_conditioned(design, n):
    x = awkward(design, n)[0][None]
    columns = Basis.of(x, 20).columns(x)
    assert np.abs(columns).max() <= 1
    assert np.linalg.cond(columns.T / np.linalg.norm(columns, axis=1)) < 1000


def test_cholesky_is_used_where_it_is_accurate_and_only_there():
    data = prepare(*sample(5000, 2))
    basis, factor = factorise(data, 4)
    moments = grams(basis, data, [data.n])[0]
    assert np.array_equal(factor.r, Factor.from_gram(moments).r)
    assert Factor.from_gram(moments, limit=2) is None
    assert Factor.from_gram(np.ones((3, 3))) is None


def test_nearly_collinear_inputs():
    x, y = sample(500, 2)
    x[:, 1] = x[:, 0] + 1e-3 * x[:, 1]
    exact, model = SlowFit(x, y, 3), overfit.fit(x, y, 3)
    assert model.rank == 10
    assert_allclose(model.predict(x[:20]), exact.predict(x[:20]), atol=1e-6)
    assert_allclose(model.coef, exact.coef, rtol=1e-9)


@pytest.mark.parametrize(("degree", "distance"), [(2, 1e12), (3, 1e6), (4, 1e4), (5, 1e3)])
def test_a_far_value_among_several_inputs_hides_terms_only_past_the_stated_distance(
    degree, distance
):
    x, y = sample(150, 2)
    x[5, 0] = distance
    exact = SlowFit(x, y, degree).train_mse
    assert overfit.fit(x, y, degree).train_mse == pytest.approx(exact, rel=1e-3)
    x[5, 0] = distance**2
    with pytest.warns(overfit.RankWarning, match="far row"):
        overfit.fit(x, y, degree)
