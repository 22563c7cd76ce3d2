"""Each shortcut to a curve against refitting, and the choices made from curves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import (
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
)

import overfit
from overfit.polynomial.fitting import candidate_degrees
from overfit.polynomial.folds import shuffled_folds

from ..reference import reference
from .slow import SlowFit, fold_errors, loo_losses, sample, some_weights


def default_splits(n, k=5, seed=0):
    tests = shuffled_folds(n, k, np.random.default_rng(seed))
    return [(np.setdiff1d(np.arange(n), test), test) for test in tests]


def assert_curve(curve, values, errors):
    """`errors` is (values, folds, 2)."""
    errors = np.array(errors)
    assert_array_equal(curve.values, values)
    assert_allclose(curve.train_mse, errors[..., 0].mean(axis=1), rtol=1e-9)
    assert_allclose(curve.validation_mse, errors[..., 1].mean(axis=1), rtol=1e-9)
    assert_allclose(
        curve.standard_error, errors[..., 1].std(axis=1, ddof=1) / errors.shape[1] ** 0.5
    )
    assert curve.best == values[errors[..., 1].mean(axis=1).argmin()]


@pytest.mark.parametrize(
    "splitter",
    [KFold(4), ShuffleSplit(3, test_size=7, train_size=25, random_state=0), TimeSeriesSplit(2)],
)
@pytest.mark.parametrize(
    ("inputs", "alpha", "weighted"), [(1, 0, 0), (2, 0, 1), (2, 0.4, 0), (1, 2, 1)]
)
def test_folds_equal_refits(splitter, inputs, alpha, weighted):
    (x, y), degrees = sample(43, inputs), [2, 0, 3]
    w = some_weights(43) if weighted else None
    errors = [fold_errors(x, y, d, splitter.split(x), alpha, w) for d in degrees]
    for cv in splitter, splitter.split(x):
        curve = overfit.validation_curve(x, y, degrees, cv, alpha=alpha, weights=w)
        assert_curve(curve, degrees, errors)
    assert curve.name == "degree"


def test_a_number_of_folds_is_shuffled_by_the_seed():
    x, y = sample(32)
    assert_curve(
        overfit.validation_curve(x, y, [3]), [3], [fold_errors(x, y, 3, default_splits(32))]
    )
    errors = [fold_errors(x, y, 3, default_splits(32, 2, 9), 0.5)]
    assert_curve(overfit.validation_curve(x, y, [3], 2, alpha=0.5, seed=9), [3], errors)
    assert_curve(overfit.ridge_path(x, y, 3, [0.5], 2, seed=9), [0.5], errors)
    searched = overfit.fit(x, y, alpha=0.5, cv=2, seed=9, max_degree=3).curve
    assert_allclose(searched.validation_mse[3], errors[0][:, 1].mean())


def test_tests_that_partition_the_rows_keep_their_own_training_rows():
    x, y = sample(30)
    splits = [(train[5:], test) for train, test in default_splits(30)]
    assert_curve(overfit.validation_curve(x, y, [2], splits), [2], [fold_errors(x, y, 2, splits)])


def test_a_splitter_sees_y_and_the_callers_row_numbers():
    x, y = sample(30)
    labels, splitter = (y > 20) * 1.0, StratifiedKFold(3)
    errors = fold_errors(x, labels, 2, splitter.split(x, labels))
    assert_curve(overfit.validation_curve(x, labels, [2], splitter), [2], [errors])
    w, splitter = 1.0 * (np.arange(30) % 7 != 1), PredefinedSplit(np.arange(30) % 3)
    errors = fold_errors(x, y, 2, splitter.split(), weights=w)
    assert_curve(overfit.validation_curve(x, y, [2], splitter, weights=w), [2], [errors])


def test_one_holdout_has_no_standard_error():
    x, y = sample(30)
    curve = overfit.validation_curve(x, y, range(6), [(np.arange(30) < 20, range(20, 30))])
    assert_allclose(curve.validation_mse[2], SlowFit(x[:20], y[:20], 2).mse(x[20:], y[20:]))
    assert np.isnan(curve.standard_error).all()
    assert curve.simplest == curve.best


@pytest.mark.parametrize("weighted", [False, True])
def test_leave_one_out_equals_refits(weighted):
    x, y = sample(15)
    w = some_weights(15) if weighted else np.ones(15)
    for curve, fits in [
        (overfit.validation_curve(x, y, [1, 4], "LOO", weights=w), [(1, 0), (4, 0)]),
        (overfit.validation_curve(x, y, [1, 4], 15, alpha=3, weights=w), [(1, 3), (4, 3)]),
        (overfit.ridge_path(x, y, 4, [5, 0, 0.01], weights=w), [(4, 5), (4, 0), (4, 0.01)]),
    ]:
        losses = np.array([loo_losses(x, y, *each, w) for each in fits]) * w / w.mean()
        assert_allclose(curve.validation_mse, losses.mean(axis=1))
        assert_allclose(curve.standard_error, losses.std(axis=1, ddof=1) / 15**0.5)
        assert_allclose(curve.train_mse, [SlowFit(x, y, *each, w).train_mse for each in fits])
    assert curve.name == "alpha"


def test_leave_one_out_adds_up_over_blocks():
    x, y = sample(20_000)
    model = overfit.fit(x, y, 3)
    losses = ((y - model.predict(x)) / (1 - model.leverage)) ** 2
    for curve in overfit.validation_curve(x, y, [3], "loo"), overfit.ridge_path(x, y, 3, [0]):
        assert_allclose(curve.validation_mse, losses.mean())
        assert_allclose(curve.standard_error, losses.std(ddof=1) / 20_000**0.5)


def test_a_degree_that_needs_every_row_cannot_be_validated():
    x, y = sample(6)
    curve = overfit.validation_curve(x, y, range(8), "loo")
    assert_allclose(curve.validation_mse[:5], [loo_losses(x, y, d).mean() for d in range(5)])
    assert_array_equal([curve.validation_mse[5:], curve.standard_error[5:]], np.inf)
    assert curve.best < 5
    lonely = overfit.validation_curve([0, 0, 1, 1, 2, 3], y, range(5), "loo").validation_mse
    assert np.isinf(lonely).tolist() == [0, 0, 0, 1, 1]


def test_the_textbooks_auto_curve():
    y, x = np.loadtxt(reference("auto.csv"), delimiter=",", skiprows=1, usecols=(0, 3)).T
    curve = overfit.validation_curve(x, y, range(1, 11), "loo")
    published = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321, 18.97864, 18.83305, 18.96115]
    assert curve.validation_mse.round(5).tolist() == [*published, 19.06863, 19.49093]
    assert (curve.best, curve.simplest, overfit.fit(x, y).degree) == (7, 2, 2)


def test_a_learning_curve_is_log_spaced_and_ends_at_the_validation_curve():
    x, y = sample(252)
    options = {"alpha": 30.0, "weights": some_weights(252), "penalty": "standardized", "seed": 4}
    for more in {}, options:
        curve = overfit.learning_curve(x, y, 3, **more)
        whole = overfit.validation_curve(x, y, [3], cv=5, **more)
        assert_array_equal(curve.values, np.geomspace(8, 201, 10).round())
        assert_allclose(curve.validation_mse[-1], whole.validation_mse, rtol=0.01)
    assert curve.name == "training rows"
    assert_array_equal(curve.train_mse, overfit.learning_curve(x, y, 3, **options).train_mse)
    assert overfit.learning_curve(x[:20], y[:20], 9).values[0] == 8
    assert overfit.learning_curve(x[:2], y[:2], 0, "loo").values.tolist() == [1]


@pytest.mark.parametrize(
    "splitter", [KFold(4), ShuffleSplit(3, train_size=30, test_size=4, random_state=0)]
)
def test_a_learning_curves_last_point_equals_refits(splitter):
    x, y = sample(40, 2)
    errors = fold_errors(x, y, 2, splitter.split(x), 0.1)
    assert_curve(overfit.learning_curve(x, y, 2, splitter, sizes=[30], alpha=0.1), [30], [errors])
    assert overfit.learning_curve(x, y, 2, splitter).values[-1] == 30


def test_a_learning_curve_does_not_train_on_prefixes_of_sorted_rows():
    x = np.linspace(0, 1, 1000)
    curve = overfit.learning_curve(x, x**2, 1, KFold(5, shuffle=True, random_state=0), sizes=[50])
    assert curve.validation_mse[0] < 2 / 180  # the best line's error is 1/180; a prefix's is 0.18


def test_the_margin_is_the_smaller_of_two_standard_errors():
    errors = np.random.default_rng(0).normal([9, 5.5, 5.1, 5], [3, 3, 0.01, 0], (5, 4))
    errors += np.arange(5)[:, None]
    curve = overfit.Curve.from_folds([0, 1, 2, 3], errors, errors)
    best = errors.mean(axis=0).argmin()
    paired = (errors - errors[:, [best]]).std(axis=0, ddof=1) / 5**0.5
    assert_allclose(curve.margin, np.minimum(curve.standard_error[best], 4.5 * paired), atol=1e-7)
    x, y = sample(25)
    losses = np.array([loo_losses(x, y, d) for d in range(8)])
    curve = overfit.validation_curve(x, y, range(8), "loo")
    paired = (losses - losses[curve.best]).std(axis=1, ddof=1) / 5
    assert_allclose(
        curve.margin, np.minimum(curve.standard_error[curve.best], 2 * paired), atol=1e-8
    )
    within = curve.validation_mse <= curve.validation_mse.min() + curve.margin
    assert curve.simplest == np.flatnonzero(within)[0]


def test_simplest_means_the_lowest_degree_or_the_highest_alpha():
    errors, variances = np.array([1.05, 1.0, 1.05, 2.0]), np.full(4, 0.01)
    for name, simplest in ("degree", 2), ("alpha", 4):
        curve = overfit.Curve.of(name, [4, 3, 2, 9], errors, errors, variances)
        assert (curve.best, curve.simplest) == (3, simplest)


def test_many_rows_prove_a_small_term():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 100_000)
    model = overfit.fit(x, x + 0.12 * x**2 + rng.normal(size=len(x)), max_degree=5)
    errors = model.curve.validation_mse
    assert errors[1] - errors[2] < model.curve.standard_error[2]
    assert model.degree == 2


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("alpha", [0.0, 0.01])
def test_the_automatic_degree_gives_the_model_of_that_degree(inputs, alpha):
    x, y = sample(80, inputs)
    model = overfit.fit(x, y, alpha=alpha, penalty="standardized")
    fixed = overfit.fit(x, y, model.degree, alpha, penalty="standardized")
    assert model.degree == model.curve.simplest > 2
    assert model.curve.values.tolist() == list(range(16 if inputs == 1 else 12))
    assert_allclose(model.coef, fixed.coef, rtol=1e-6)
    assert_allclose([model.loo_mse, model.curve.validation_mse[model.degree]], fixed.loo_mse)


@pytest.mark.parametrize("y", [np.full(30, 0.1), np.zeros(30), 1e9 + 0.1 * np.arange(30)])
def test_rounding_is_not_mistaken_for_structure(y):
    assert overfit.fit(np.arange(30), y).degree == (y[1] != y[0])


@pytest.mark.parametrize(("n", "degree", "cv"), [(25, 9, "loo"), (25, 6, 5), (8, 10, "loo")])
def test_the_automatic_alpha_is_as_good_as_any(n, degree, cv):
    x, y = sample(n, noise=1.5)
    model = overfit.fit(x, y, degree, "auto", cv=cv, penalty="standardized")
    fine = overfit.ridge_path(x, y, degree, np.logspace(-9, 9, 500), cv, penalty="standardized")
    assert model.alpha == model.curve.best > 0
    assert np.diff(np.log10(model.curve.values[1:])).max() < 0.21
    if n > degree:  # with fewer rows than coefficients the curve has dips narrower than any grid
        assert model.curve.validation_mse.min() == pytest.approx(
            fine.validation_mse.min(), rel=0.02
        )
    assert (model.curve.values[0] == 0) == (n > degree)
    assert_allclose(model.curve.train_mse[-1], y.var(), rtol=0.01)


def test_both_can_be_automatic():
    x, y = sample(40)
    model = overfit.fit(x, y, "auto", "auto", max_degree=6)
    each = [overfit.fit(x, y, degree, "auto") for degree in range(7)]
    assert_allclose(model.curve.validation_mse, [m.loo_mse for m in each])
    assert model.alpha == pytest.approx(each[model.degree].alpha)
    assert overfit.fit(x, x**3, 3, "auto").alpha == 0


@pytest.mark.parametrize(
    ("arguments", "top"),
    [
        ((1000, 1), 15),
        ((10, 1), 8),
        ((3, 1), 1),
        ((1000, 900, 1), 1),
        ((602, 600), 1),
        ((2, 1), 0),
        ((1000, 1, 30), 30),
        ((1000, 1, 0), 0),
        ((10**6, 4), 8),
        ((10**6, 4, 15), 15),
        ((10, 900), 0),
        ((2, 900, None, True), 1),
        ((1, 900, None, True), 0),
    ],
)
def test_the_degrees_that_are_tried(arguments, top):
    assert candidate_degrees(*arguments) == range(top + 1)


def test_too_few_rows_for_a_slope_is_said():
    for n in 1, 2:
        with pytest.warns(overfit.RankWarning, match="too few to validate a slope.*the mean$"):
            assert overfit.fit([1, 2][:n], [3, 3][:n]).predict([9]) == 3
    assert overfit.fit(*sample(10), max_degree=0).degree == 0
    assert overfit.fit(*sample(10, 20), alpha=1e-3).curve.values.tolist() == [0, 1]


def test_a_curve_plots_both_errors():
    curve = overfit.validation_curve(*sample(30), range(6))
    training, validation, chosen = curve.plot().axes[0].lines
    assert_array_equal(
        [training.get_ydata(), validation.get_ydata()], [curve.train_mse, curve.validation_mse]
    )
    assert chosen.get_xdata()[0] == curve.simplest


@pytest.mark.parametrize("k", [2, 5])
def test_few_folds_widen_the_margin(k):
    errors = 10.0 * np.arange(k)[:, None] + np.random.default_rng(0).normal([3, 0], 0.1, (k, 2))
    curve = overfit.Curve.from_folds([1, 2], errors, errors)
    paired = np.std(errors[:, 0] - errors[:, 1], ddof=1) / k**0.5
    assert_allclose(curve.margin[0], 2 * 1.5 * (k + 1) / (k - 1) * paired)
    assert (curve.name, curve.simplest) == ("degree", 2)


def test_a_holdout_in_many_blocks():
    x, y = sample(20_000)
    curve = overfit.validation_curve(x, y, [2], [(range(100), range(100, 20_000))])
    errors = overfit.fit(x[:100], y[:100], 2).predict(x[100:]) - y[100:]
    assert_allclose(curve.validation_mse, np.mean(errors**2))


def test_overlapping_tests_are_not_taken_for_folds():
    x, y = sample(30)
    splits = default_splits(30)[:3] + default_splits(30, seed=1)[:2]
    for cv in (
        splits,
        default_splits(30) * 2,
        [(range(10, 20), range(10)), (range(10), range(10, 20))],
    ):
        assert_curve(overfit.validation_curve(x, y, [2], cv), [2], [fold_errors(x, y, 2, cv)])


def test_a_refitted_row_keeps_the_penalty():
    x, y = sample(12)
    x[0] = 3000
    scores = (x - x.mean()) / x.std()
    model = overfit.fit(x, y, 3, 1e-12, penalty="standardized")
    assert_allclose(model.loo_mse, loo_losses(scores, y, 3, 1e-12).mean(), rtol=1e-6)


def test_the_alphas_that_are_tried():
    x, y = sample(30)
    scores = np.vander((x - x.mean()) / x.std(), 4)[:, :-1]
    squares = np.linalg.svd(scores - scores.mean(axis=0), compute_uv=False) ** 2
    curve = overfit.fit(1e3 * x, y, 3, "auto", penalty="standardized").curve
    assert_allclose(curve.values[[1, -1]], [1e-6 * squares[-1], 1e3 * squares[0]])
    assert len(curve.values) == int(5 * np.log10(curve.values[-1] / curve.values[1])) + 2
    assert (curve.name, overfit.fit(x, y, 0, "auto").alpha) == ("alpha", 0)
    for scale, end, limit in (1e200, -1, 1e300), (1e-200, 1, 1e-300):
        assert overfit.fit(scale * x, y, 3, "auto").curve.values[end] == pytest.approx(limit, abs=0)
    assert len(overfit.fit(1e9 * x, y, 6, "auto").curve.values) == 201
