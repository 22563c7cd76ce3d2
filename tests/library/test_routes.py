"""Each way to the factor gives the same fit, and is used only where it is accurate."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold
from sklearn.preprocessing import PolynomialFeatures

import overfit
from overfit.polynomial.factor import Factor
from overfit.polynomial.factorize import by_qr, factorise, grams
from overfit.polynomial.inputs import prepare
from overfit.polynomial.moments import MomentGrid

from .slow import SlowFit, fold_errors, sample, some_weights


@pytest.mark.filterwarnings("ignore::overfit.RankWarning")
@pytest.mark.parametrize("kind", ["curve", "normal", "dummy", "exact"])
def test_many_rows_leave_residuals_orthogonal_to_the_monomials(kind):
    x, y = sample(6000, 1 if kind == "curve" else 2)
    if kind == "normal":
        x = np.random.default_rng(0).normal(size=x.shape)
    elif kind == "dummy":
        x[:, 0] = x[:, 0] > 1
    elif kind == "exact":
        y = x[:, 0] * x[:, 1] ** 2
    model = overfit.fit(x, y, 10)
    assert_allclose(model.leverage.sum(), 21 if kind == "dummy" else len(model.powers))
    residuals = y - model.predict(x)
    assert abs(residuals @ np.prod(x.reshape(6000, -1) ** 3, axis=1)) < 1e-8


def test_a_fold_that_fits_almost_exactly_keeps_its_digits():
    x, y = sample(60)
    splits = list(KFold(3).split(x))
    y[:40] = 2 * x[:40] + 1e-7 * y[:40]  # the last fold trains on these alone
    for cv in splits, splits[2:]:
        exact = fold_errors(x, y, 1, cv).mean(axis=0)
        curve = overfit.validation_curve(x, y, [1], cv)
        assert_allclose([*curve.train_mse, *curve.validation_mse], exact, rtol=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
def test_moments_give_the_gram_matrix(weighted):
    x, y = sample(9000, 2)
    data = prepare(x * [1e-3, 50] + [7, 2000], y, some_weights(9000) if weighted else None)
    basis = factorise(data, 5)[0]
    expected = grams(basis, data, [100, 9000])[1]
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert_allclose(
        MomentGrid(basis, data.x).gram(data, 100, 9000) / scale, expected / scale, atol=1e-12
    )


@pytest.mark.parametrize("kind", ["uniform", "normal", "far row", "correlated", "sorted"])
def test_many_rows_in_two_inputs_keep_their_digits(kind):
    """Moments suit rows that fill a box, and would lose half of the digits on the others."""
    n, rng = 30_000, np.random.default_rng(0)
    x = rng.normal(0, 0.3, (n, 2)) if kind == "normal" else rng.uniform(-1, 1, (n, 2))
    x[12_345] *= 3 if kind == "far row" else 1
    x[:, 1] += 2 * x[:, 0] * (kind == "correlated")
    x = x[x[:, 0].argsort()] if kind == "sorted" else x
    y = np.sin(3 * x.sum(axis=1)) + rng.normal(0, 0.1, n)
    data, splits = prepare(x, y), list(KFold(2).split(x))
    basis, factor = factorise(data, 10)
    careful = by_qr(basis, data)
    ill_conditioned = kind in ("correlated", "far row")
    allowed = (1e-8 if ill_conditioned else 1e-11) * np.linalg.norm(careful.z)
    assert_allclose(careful.r @ factor.solve(66), careful.z, rtol=0, atol=allowed)
    design, errors = PolynomialFeatures(10).fit_transform(x), []
    for train, _ in splits:
        q = np.linalg.qr(design[train])[0]
        errors.append(np.mean((y[train] - q @ (y[train] @ q)) ** 2))
    assert_allclose(
        overfit.validation_curve(x, y, [10], splits).train_mse, np.mean(errors), rtol=1e-8
    )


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
    basis, quick = factorise(data, 3)
    careful = by_qr(basis, data)
    assert_allclose(careful.solve(10), quick.solve(10), rtol=1e-9)
    assert_allclose(careful.residual, quick.residual)


def test_a_nearly_exact_fit_is_refined_to_the_accuracy_of_qr():
    x, noise = sample(20_000, 2)
    x[:, 1] = x[:, 0] + 0.06 * x[:, 1]  # badly conditioned, but within what Cholesky is given
    data = prepare(x, x[:, 0] * x[:, 1] + 1e-9 * noise)
    basis, refined = factorise(data, 2)
    careful = by_qr(basis, data)
    assert_allclose(refined.solve(6), careful.solve(6), atol=1e-12)
    assert_allclose(refined.residual, careful.residual, rtol=1e-6)
