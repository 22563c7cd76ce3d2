"""Searches, stacks, fitted models, weights, and the estimators that levers hand back."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from overfit import diagnose

from .test_diagnose import plane, wave
from .test_traps import warned


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def by_folds(model, x, y):
    return -cross_val_score(model, x, y, cv=KFold(3), scoring="neg_mean_squared_error").mean()


@pytest.mark.parametrize(
    ("search", "data", "verdict"),
    [
        (GridSearchCV(DecisionTreeRegressor(), {"max_depth": [15, 20]}, cv=2), wave(), "overfit"),
        (GridSearchCV(scaled(Ridge()), {"ridge__alpha": [1e4, 1e5]}, cv=2), plane(), "underfit"),
        (scaled(GridSearchCV(Ridge(), {"alpha": [1, 1e5]}, cv=2)), plane(), "good"),
        (RidgeCV([1e4, 1e5]), plane(), "underfit"),
        (LassoCV(alphas=[2, 3], cv=2), plane(), "underfit"),
        (LogisticRegressionCV(Cs=[1e-6], cv=2), (plane()[0], plane()[1] > 1), "underfit"),
    ],
    ids=["deep trees", "heavy penalties", "a sound grid", "ridge", "lasso", "logistic"],
)
def test_a_search_is_judged_by_what_lies_beyond_its_grid(search, data, verdict):
    report = diagnose(search, *data, cv=3)
    assert report.verdict == verdict
    assert report.levers[0].setting in dict(report.own_settings)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", ["search", "RidgeCV"])
def test_groups_reach_the_folds_inside_a_model(kind, routing):
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 1e4]}, cv=GroupKFold(2))
    model = scaled(search if kind == "search" else RidgeCV([0.1, 1e4], cv=GroupKFold(2)))
    with sklearn.config_context(enable_metadata_routing=routing):
        report = diagnose(model, *plane(120), groups=np.arange(120) // 6, cv=3)
    assert report.validation_error == pytest.approx(1, rel=0.3)
    assert not warned(report, "failed")


def test_a_stack_with_its_default_final_estimator():
    stack = StackingRegressor([("near", KNeighborsRegressor(12))], cv=2)
    report = diagnose(stack, *wave(90), cv=KFold(3))
    assert report.validation_error == pytest.approx(by_folds(stack, *wave(90)))
    assert "near__n_neighbors" in dict(report.own_settings)


def test_a_training_error_of_zero_by_construction_does_not_excuse_a_model():
    x, y = wave(300, noise=0.1)
    x = np.hstack([x, np.random.default_rng(1).uniform(-1, 1, (300, 9))])
    report = diagnose(KNeighborsRegressor(10, weights="distance"), x, y, cv=3)
    assert (report.train_error, report.verdict) == (pytest.approx(0), "underfit")


def test_a_small_vocabulary_is_capacity():
    y = np.arange(60) % 2
    texts = [f"a very plain {['bad', 'fine'][k]} film" for k in y]
    report = diagnose(
        make_pipeline(CountVectorizer(max_features=2), LogisticRegression()), texts, y
    )
    assert (report.verdict, report.levers[0].setting) == (
        "underfit",
        "countvectorizer__max_features",
    )


@pytest.mark.parametrize(
    "model",
    [scaled(Ridge()), GridSearchCV(Ridge(), {"alpha": [1]}, cv=2), Ridge()],
    ids=["pipeline", "search", "plain"],
)
def test_each_levers_estimator_gives_its_error(model):
    report = diagnose(model, *wave(90), cv=KFold(3))
    assert "HistGradientBoostingRegressor(" in str(report)
    for lever in report.levers:
        assert lever.validation_error == pytest.approx(by_folds(lever.estimator, *wave(90)))
    assert "estimator" not in report.to_dict()["levers"][0]


def test_a_lever_that_changes_nothing_is_not_printed():
    report = diagnose(DecisionTreeRegressor(), *wave(60), cv=3, capacity={"max_depth": [99]})
    assert "max_depth=99" in [lever.label for lever in report.levers]
    assert "max_depth=99" not in str(report)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, pd.DataFrame, pl.DataFrame, list])
def test_a_fitted_model_is_judged_by_its_own_errors(form):
    (x, y), (x_test, y_test) = wave(noise=0.6), wave(noise=0.6, seed=1)
    x, x_test = form(x), form(x_test)
    model = DecisionTreeRegressor(splitter="random", max_depth=30).fit(x, y)  # no refit equals it
    before = pickle.dumps(model)
    report = diagnose(model, x, y, test=(x_test, y_test))
    errors = (model.predict(x_test) - y_test) ** 2
    assert report.train_error == pytest.approx(mean_squared_error(y, model.predict(x)))
    assert report.validation_error == pytest.approx(errors.mean())
    assert report.standard_error == pytest.approx(errors.std() / 200**0.5, rel=0.5)
    assert pickle.dumps(model) == before
    assert not warned(report, "refitted")
    assert "unlike" not in str(report)


def test_without_a_test_set_a_fitted_model_is_refitted_and_a_frozen_one_refused():
    model = DecisionTreeRegressor().fit(*wave())
    assert warned(diagnose(model, *wave(), cv=2), "refitted")
    with pytest.raises(ValueError, match="frozen"):
        diagnose(FrozenEstimator(model), *wave())
    assert diagnose(FrozenEstimator(model), *wave(), test=wave(seed=1)).verdict == "overfit"


@pytest.mark.parametrize(
    "model",
    [Ridge(), TransformedTargetRegressor(scaled(Ridge())), GridSearchCV(Ridge(), {}, cv=2)],
    ids=["plain", "wrapped", "search"],
)
def test_weights_count_in_the_fits_and_in_the_errors(model):
    x, y = plane()
    trusted = x[:, 3] < 0.7
    report = diagnose(model, x, y + 30 * ~trusted, sample_weight=trusted + 1e-9, cv=KFold(3))
    fold = PredefinedSplit((np.arange(200) * 3 // 200)[trusted])
    alone = cross_val_predict(model, x[trusted], y[trusted], cv=fold)
    assert report.validation_error == pytest.approx(mean_squared_error(y[trusted], alone), rel=0.02)
    assert report.train_error < report.validation_error
    assert report.baseline_error == pytest.approx(y[trusted].var(), rel=1e-3)
    assert report.verdict == "good"
    assert not any(region.stands_out for region in report.regions)


@pytest.mark.parametrize("ensemble", [StackingRegressor, VotingRegressor])
def test_weights_reach_the_pipelines_in_an_ensemble(ensemble):
    x, y = plane()
    trusted = x[:, 3] < 0.7
    model = ensemble([("line", scaled(Ridge())), ("other", "drop")])
    report = diagnose(model, x, y + 30 * ~trusted, sample_weight=trusted + 1e-9, cv=2)
    assert report.validation_error == pytest.approx(1, rel=0.3)
    assert not warned(report, "failed")


@pytest.mark.parametrize("ensemble", [StackingRegressor, VotingRegressor])
def test_a_search_inside_an_ensemble_is_judged_from_what_it_chose(ensemble):
    model = ensemble([("line", scaled(GridSearchCV(Ridge(), {"alpha": [1e5]}, cv=2)))])
    report = diagnose(model, *plane(), cv=2)
    assert report.own_settings == (("line__gridsearchcv__alpha", 1e5),)


@pytest.mark.parametrize("offset", [1.5, 4], ids=["a wide gap", "worse than a constant"])
def test_a_shifted_test_set_is_named_as_the_cause(offset):
    (x, y), (x_test, y_test) = plane(), plane(seed=1)
    report = diagnose(Ridge().fit(x, y), x, y, test=(x_test, y_test + offset))
    assert report.verdict == "inconclusive"
    assert report.explanation.startswith("The test set is unlike the training rows")


def test_a_shift_does_not_excuse_a_model_that_has_no_skill_anywhere():
    x, y = plane()[0], plane(seed=1)[1]
    report = diagnose(Ridge().fit(x[:100], y[:100]), x[:100], y[:100], test=(x[100:], y[100:] + 4))
    assert report.verdict == "no_skill"


@pytest.mark.parametrize(
    "model", [KNeighborsRegressor(), VotingRegressor([("near", KNeighborsRegressor())])], ids=repr
)
def test_a_model_that_takes_no_weights_is_said_to(model):
    report = diagnose(model, *wave(60), sample_weight=np.arange(60), cv=2)
    assert warned(report, "takes no weights")


def test_a_fitted_search_with_no_seed_gives_the_same_report_twice():
    search = GridSearchCV(DecisionTreeRegressor(splitter="random"), {}, cv=2).fit(*wave())
    first, second = (diagnose(search, *wave(), test=wave(seed=1)) for _ in range(2))
    assert first.to_dict() == second.to_dict()
    assert first.method == "the model as fitted on 200, tested on 200"


@pytest.mark.parametrize("search", [GridSearchCV(Ridge(), {"alpha": [1e5]}, cv=2), RidgeCV([1e5])])
def test_a_search_inside_a_wrapper_is_judged_from_what_it_chose(search):
    report = diagnose(TransformedTargetRegressor(search), *plane(), cv=3)
    assert (report.verdict, report.own_settings) == ("underfit", (("regressor__alpha", 1e5),))


@pytest.mark.parametrize(
    ("labels", "message"),
    [([], "at least 10"), ([0, 1], "at least 10"), ([1] * 20, "same y"), (["0", "1"] * 9, "text")],
)
def test_a_test_set_that_can_show_nothing_is_refused(labels, message):
    x, y = plane()
    model = LogisticRegression().fit(x, y > 0)
    with pytest.raises(ValueError, match=message):
        diagnose(model, x, y > 0, test=(x[: len(labels)], labels))


def test_a_share_of_the_rows_is_no_test_set():
    with pytest.raises(ValueError, match="test must be"):
        diagnose(Ridge(), *plane(), test=0.2)


def test_without_skill_a_lower_error_is_shown_beside_the_constant():
    report = diagnose(DecisionTreeRegressor(), plane()[0], np.arange(200) % 7, cv=3)
    assert (report.verdict, report.levers[0].clear) == ("no_skill", True)
    assert "not clearly better than a constant" in " ".join(str(report).split())
    lines = {line.get_label(): line.get_ydata()[0] for line in report.plot().axes[0].lines}
    assert lines["best constant"] == report.baseline_error


def test_numpy_values_of_a_setting_are_plain_in_json():
    x, y = plane()
    weights = dict(zip(np.arange(2), np.float32([1, 2]), strict=True))
    report = diagnose(LogisticRegression(), x, y > 0, cv=2, capacity={"class_weight": [weights]})
    assert {"0": 1, "1": 2} in [lever["value"] for lever in report.to_dict()["tried"]]
