"""What the automatic degree finds, through each of `fit`'s options."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold

import overfit

from ..reference import reference
from .slow import sample, some_weights

pytestmark = pytest.mark.filterwarnings("ignore::overfit.RankWarning")

OPTIONS = [
    {},
    {"cv": 5},
    {"cv": KFold(4, shuffle=True, random_state=0)},
    {"alpha": 1e-6},
    {"alpha": "auto", "max_degree": 8},
]


@pytest.fixture
def auto():
    return pd.read_csv(reference("auto.csv"))


@pytest.mark.parametrize("options", OPTIONS)
def test_a_far_row_is_named_by_the_callers_index(options):
    x, y = sample(120)
    x[50], weights = 300, some_weights(120) * (np.arange(120) > 9)
    model = overfit.fit(x, y, weights=weights, **options)
    assert model.train_mse < 0.15
    assert [note.split(" lies")[0] for note in model.notes] == ["The row at index 50"]


@pytest.mark.parametrize("options", OPTIONS)
def test_copies_are_counted(options):
    x, y = sample(40)
    rows = np.append(np.arange(40), np.arange(30))
    model = overfit.fit(x[rows], y[rows], **options)
    assert model.degree < 8
    assert model.notes[0].startswith("30 of the 70 rows are exact copies")


def test_the_curve_and_the_fit_are_those_of_all_rows():
    x, y = (np.tile(values, 2) for values in sample(40))
    model = overfit.fit(x, y)
    plain = overfit.validation_curve(x, y, model.curve.values, "loo")
    assert_allclose(model.curve.validation_mse, plain.validation_mse)
    assert_allclose(model.coef, overfit.fit(x, y, model.degree).coef)
    assert_allclose(model.coef_std, overfit.fit(x[:40], y[:40], model.degree).coef_std, rtol=0.06)


def test_a_look_up_table_has_no_copies():
    x = np.arange(200) % 5
    model = overfit.fit(x, np.array([3, 9, 4, 1, 7])[x])
    assert (model.degree, model.notes) == (4, ())


def test_shared_noise_is_found_along_any_input():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 1, 400), np.linspace(0, 1, 400)])
    noise = np.convolve(rng.normal(size=439), 0.8 ** np.arange(40), "valid")
    model = overfit.fit(x, x @ [3, 9] + noise)
    assert model.degree == 1
    stated = model.notes[0].split("along input 1 have a correlation of ")[1][:4]
    assert float(stated) == pytest.approx(0.8, abs=0.1)


MISSED = {
    "step": (lambda x: x > 0.43, 0.1),
    "step with no noise": (lambda x: x > 0.43, 0.0),
    "kink": (lambda x: np.abs(x - 0.4), 0.002),
    "stairs": (lambda x: np.floor(4 * x), 0.15),
    "step in a wave": (lambda x: np.sin(6 * x) + (x > 0.3), 0.1),
    "peak": (lambda x: np.exp(-(((x - 0.4) / 0.04) ** 2)), 0.1),
    "chirp": (lambda x: np.sqrt(x * (1 - x)) * np.sin(6.6 / (x + 0.15)), 0.01),
}


@pytest.mark.parametrize("truth", MISSED)
def test_a_curve_that_no_degree_follows_is_not_shared_noise(truth):
    (curve, noise), rng, noted = MISSED[truth], np.random.default_rng(0), []
    for n in [60, 200, 1000] * 7:
        x = rng.uniform(0, 1, n)
        model = overfit.fit(x, curve(x) + rng.normal(0, noise, n))
        noted.append(any("correlation" in note for note in model.notes))
    assert sum(noted) <= 2


@pytest.mark.parametrize("weighted", [False, True])
def test_a_step_and_shared_noise_differ_in_many_rows(weighted):
    n, rng = 50_000, np.random.default_rng(0)
    x, weights = np.arange(n), some_weights(n) if weighted else np.ones(n)
    own = rng.normal(size=n + 39)
    shared = np.convolve(own, 0.8 ** np.arange(40), "valid")
    noises = own[:n] / np.sqrt(weights) + 20 * (x > 21_000), shared / np.sqrt(weights)
    assert [len(overfit.fit(x, x / n + e, weights=weights).notes) for e in noises] == [0, 1]


def test_the_order_of_rows_with_one_x_is_no_correlation():
    rng = np.random.default_rng(0)
    x, noise = np.repeat(np.arange(30), 10), np.sort(rng.normal(size=(30, 10))).ravel()
    assert overfit.fit(x, x + noise).notes == ()


def test_no_column_of_the_auto_table_is_noted(auto):
    assert [overfit.fit(auto[name], auto.mpg).notes for name in auto.columns[1:8]] == [()] * 7


def test_makes_with_one_car_do_not_turn_the_fit_into_the_mean(auto):
    makes = auto.name.str.split().str[0]
    model = overfit.fit(auto[["weight", "year"]].join(pd.get_dummies(makes)), auto.mpg)
    assert model.train_mse < 10
    assert f" {makes.drop_duplicates(keep=False).index[0]}, " in model.notes[0]


def test_a_weight_with_a_digit_too_many_leaves_the_other_cars_fitted(auto):
    weight = auto.weight.to_numpy() * np.where(auto.index == 0, 10, 1)
    assert np.mean((overfit.fit(weight, auto.mpg).predict(weight) - auto.mpg)[1:] ** 2) < 22
