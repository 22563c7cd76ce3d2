"""Ordinary data take the quick routes. A slow fallback would otherwise hide their faults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold

import overfit
from overfit.polynomial import coefficients, fitting, leave_one_out, ridge, scoring
from overfit.polynomial import factorize as factoring
from overfit.polynomial import ridge_svd as components
from overfit.polynomial.basis import Basis, blocks
from overfit.polynomial.factor import Factor
from overfit.polynomial.inputs import EPSILON, prepare

from .slow import SlowFit, sample, some_weights


@pytest.fixture
def calls(monkeypatch):
    """`calls(owner, name)` gives a list that grows by the arguments of each call from then on."""

    def watch(owner, name):
        seen, original = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: seen.append(a) or original(*a, **k))
        return seen

    return watch


@pytest.mark.filterwarnings("ignore::overfit.RankWarning")
@pytest.mark.parametrize("kind", ["curve", "normal", "dummy", "exact"])
def test_many_rows_take_one_gram_matrix_and_a_sampled_basis(kind, calls):
    x, y = sample(6000, 1 if kind == "curve" else 2)
    if kind == "normal":
        x = np.random.default_rng(0).normal(size=x.shape)
    elif kind == "dummy":
        x[:, 0] = x[:, 0] > 1
    elif kind == "exact":
        y = x[:, 0] * x[:, 1] ** 2
    qr, grams, bases = calls(factoring, "by_qr"), calls(factoring, "grams"), calls(Basis, "of")
    model = overfit.fit(x, y, 10)
    assert (len(qr), len(grams), len(bases)) == (0, 1, 1)
    assert bases[0][0].shape[1] < 600
    assert_allclose(model.leverage.sum(), 21 if kind == "dummy" else len(model.powers))
    residuals = y - model.predict(x)
    assert abs(residuals @ np.prod(x.reshape(6000, -1) ** 3, axis=1)) < 1e-8


@pytest.mark.parametrize("cv", [5, KFold(4)])
def test_folds_share_one_pass(cv, calls):
    refits = calls(scoring, "refit")
    overfit.validation_curve(*sample(1000, 2), range(11), cv)
    assert refits == []


def test_only_a_fold_that_needs_it_is_refitted(calls):
    x, y = sample(60)
    splits, refits = list(KFold(3).split(x)), calls(scoring, "refit")
    y[:40] = 2 * x[:40] + 1e-7 * y[:40]  # the last fold trains on these alone, almost exactly
    overfit.validation_curve(x, y, [1], splits)
    assert [test.y[0] for _, test, _ in refits] == [y[40]]


def test_leave_one_out_refits_only_what_it_must(calls):
    refits = calls(leave_one_out, "_refit")
    overfit.fit(*sample(300, 2), max_degree=6)
    overfit.ridge_path(*sample(9, 2), 4, [1e-9, 1])
    assert refits == []
    x = np.append(np.zeros(5), np.arange(1.0, 9))  # without any one of eight rows, degree 8 is open
    curve = overfit.validation_curve(x, np.sin(x), [1, 8], "loo")
    assert np.isinf(curve.validation_mse).tolist() == [0, 1]
    assert [arguments[-1].degrees for arguments in refits] == [[8]]


def test_an_automatic_fit_factors_once(calls):
    passes = calls(factoring, "quick_basis"), calls(fitting, "factorise")
    overfit.fit(*sample(50), "auto", "auto", max_degree=3)
    assert list(map(len, passes)) == [1, 1]


def test_well_scaled_ridge_takes_the_ordinary_svd(calls):
    slow = calls(components, "dgejsv"), calls(ridge, "grade")
    overfit.fit(*sample(50), 4, 1.0)
    assert slow == ([], [])


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_coefficients_take_one_refinement(scale, calls):
    passes = calls(coefficients, "_gradient")
    x, y = sample(500)
    assert overfit.fit(x, y, 5, weights=scale * some_weights(500)).coef.shape == (6,)
    assert len(passes) == 1


def test_blocks_are_neither_tiny_nor_huge():
    assert [blocks(10**5, width)[0].stop for width in (1, 128, 5000)] == [8192, 2048, 512]
    assert blocks(1100, 5000, 100) == [slice(100, 612), slice(612, 1100)]


def test_each_route_knows_its_own_error():
    data = prepare(*sample(100, 2))
    basis, by_qr = factoring.factorise(data, 4)
    design = basis.columns(data.x).T
    condition = np.linalg.norm(np.linalg.pinv(design / np.linalg.norm(design, axis=0)))
    by_gram = Factor.from_gram(factoring.grams(basis, data, [100])[0])
    assert_allclose([by_qr.error, by_gram.error], EPSILON * condition ** np.array([1, 2]))


def test_cancellation_is_judged_against_every_term():
    gram, fit = np.diag([2.0, 3.0, 50.0]), np.array([5.0, 10.0])  # the terms add up to 400
    assert factoring.cancels(gram, fit, 3.99e-5)
    assert not factoring.cancels(gram, fit, 4.01e-5)


@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e6])
def test_a_dependent_column_is_found_behind_nearly_parallel_ones(scale):
    rng = np.random.default_rng(0)
    design = rng.normal(size=(30, 1)) + 1e-6 * rng.normal(size=(30, 4))
    design[:, 1] *= -1
    mixes = [design[:, 2] - design[:, 0], design[:, 3] + design[:, 1]]
    dependent = [1e6 * mix + 1e-11 * rng.normal(size=30) for mix in mixes]
    whole = scale * np.column_stack([design, *dependent, rng.normal(size=(30, 2))])
    factor = Factor.from_triangle(np.linalg.qr(whole, mode="r"), 1e-14)
    assert factor.pivots.tolist() == [0, 1, 2, 3, 6]
    residuals = whole[:, :-1] @ factor.solve(7) - whole[:, -1]
    assert_allclose(factor.residual, residuals @ residuals, rtol=1e-4)


def test_rare_values_that_the_sample_misses():
    x, y = sample(3000, 2)
    x[:, 1] = 0
    x[[7, 1234, 2998], 1] = 1, 1, 1e160
    with pytest.warns(overfit.RankWarning):
        model = overfit.fit(x, y, 2)
    rare = [7, 1234, 2998]
    assert_allclose(model.predict(x[rare[2:]]), y[rare[2:]])
    common = np.delete(np.arange(3000), rare)
    alone = overfit.fit(x[common, 0], y[common], 2)
    assert_allclose(model.predict(x[common]), alone.predict(x[common, 0]), rtol=1e-3)
    assert not np.isnan(overfit.validation_curve(x, y, [0, 2]).validation_mse).any()


def test_a_far_row_among_several_inputs():
    x, y = sample(250, 2)
    x[3] = 300, 0.5
    assert_allclose(overfit.fit(x, y, 3).train_mse, SlowFit(x, y, 3).train_mse, rtol=1e-9)


def test_qr_in_many_blocks_gives_the_factor_that_cholesky_does():
    data = prepare(*sample(20_000, 2))
    basis, quick = factoring.factorise(data, 3)
    careful = factoring.by_qr(basis, data)
    assert_allclose(careful.solve(10), quick.solve(10), rtol=1e-9)
    assert_allclose(careful.residual, quick.residual)


def test_a_nearly_exact_fit_is_refined_to_the_accuracy_of_qr(calls):
    x, noise = sample(20_000, 2)
    x[:, 1] = x[:, 0] + 0.06 * x[:, 1]  # badly conditioned, but within what Cholesky is given
    data, qr = prepare(x, x[:, 0] * x[:, 1] + 1e-9 * noise), calls(factoring, "by_qr")
    basis, refined = factoring.factorise(data, 2)
    assert qr == []
    careful = factoring.by_qr(basis, data)
    assert_allclose(refined.solve(6), careful.solve(6), atol=1e-12)
    assert_allclose(refined.residual, careful.residual, rtol=1e-6)
