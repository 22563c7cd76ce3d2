"""XGBoost, LightGBM and CatBoost, and the table of settings that knows classes only by name."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.utils import all_estimators

from overfit import PolynomialRegression, diagnose
from overfit.tools.diagnosis import hyperparameters as table
from overfit.tools.diagnosis.estimators import as_pipeline

from .test_diagnose import plane, wave

KINDS = {"xgboost": "XGB", "lightgbm": "LGBM", "catboost": "CatBoost"}


def booster(library, kind="Regressor", **settings):
    threads = "thread_count" if library == "catboost" else "n_jobs"
    family = getattr(pytest.importorskip(library), KINDS[library] + kind)
    return family(**settings, **{threads: 1})


def test_every_class_that_is_known_by_name_exists():
    classes = [c for _, c in all_estimators()] + [PolynomialRegression, FrozenEstimator, GroupKFold]
    names = {base.__name__ for each in classes for base in each.__mro__}
    wanted = {*table.FAMILIES, *table.BOOSTING, *table.SCALE_SENSITIVE}
    wanted |= {"BaseSearchCV", "FrozenEstimator", "GroupsConsumerMixin"}
    assert {name for name in wanted - names if not name.startswith(tuple(KINDS.values()))} == set()


@pytest.mark.parametrize("library", KINDS)
@pytest.mark.parametrize("kind", ["Regressor", "Classifier"])
def test_a_booster_with_nothing_set_has_rounds_a_rate_and_a_tree_size(library, kind):
    names = {setting.name for setting in table.settings_of(booster(library, kind))}
    assert "learning_rate" in names
    assert names & {"n_estimators", "iterations"}
    assert names & {"max_depth", "num_leaves", "depth"}


def test_the_trees_of_xgboosts_forest_are_not_rounds():
    names = {setting.name for setting in table.settings_of(booster("xgboost", "RFRegressor"))}
    assert names.isdisjoint({"n_estimators", "learning_rate"})


@pytest.mark.parametrize("library", KINDS)
@pytest.mark.parametrize(("rate", "verdict"), [(1.0, "overfit"), (0.002, "underfit")])
def test_a_booster_is_judged_by_its_own_settings_in_silence(
    library, rate, verdict, capfd, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    leaves = {"min_data_in_leaf": 2} if library == "lightgbm" else {}
    model = booster(library, n_estimators=25, learning_rate=rate, **leaves)
    report = diagnose(model, *plane(300, noise=2), cv=3)
    assert report.verdict == verdict
    assert {"learning_rate": rate, "n_estimators": 25}.items() <= set(report.own_settings)
    assert None not in dict(report.own_settings).values()
    assert not any("failed" in warning for warning in report.warnings)
    assert "min_child_samples" not in dict(report.own_settings)  # its alias would override it
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("", [])


def test_a_tamer_booster_that_wins_shows_overfitting():
    wild = GradientBoostingRegressor(n_estimators=20, learning_rate=1.0)
    useless = {"n_estimators": [21], "max_depth": [4], "learning_rate": [0.99]}
    report = diagnose(wild, *wave(200, noise=0.5), cv=3, capacity=useless)
    assert (report.levers[0].label, report.verdict) == ("gradient boosting", "overfit")


def test_a_search_over_a_booster_is_judged_beyond_its_grid():
    search = GridSearchCV(booster("xgboost", n_estimators=20), {"learning_rate": [0.9, 1]}, cv=2)
    assert diagnose(search, *wave(200, noise=0.5), cv=3).verdict == "overfit"


@pytest.mark.parametrize("library", KINDS)
@pytest.mark.filterwarnings("ignore")
def test_a_booster_that_stopped_early_is_refitted_for_the_rounds_that_it_kept(library):
    (x, y), held_out = wave(200), wave(100, seed=1)
    files = {"allow_writing_files": False} if library == "catboost" else {}
    model = booster(library, n_estimators=900, learning_rate=0.3, early_stopping_rounds=3, **files)
    model.fit(x, y, eval_set=[held_out])
    assert as_pipeline(model).fit(x, y).predict(x) == pytest.approx(model.predict(x), abs=1e-5)


@pytest.mark.parametrize(
    "wrap", [TransformedTargetRegressor, lambda model: GridSearchCV(model, {}, cv=2)]
)
def test_a_wrapped_booster_that_stopped_early_has_levers(wrap):
    (x, y), held_out = wave(100), wave(100, seed=1)
    model = wrap(booster("xgboost", n_estimators=50, early_stopping_rounds=2))
    report = diagnose(model.fit(x, y, eval_set=[held_out], verbose=False), x, y, test=held_out)
    assert any(lever.setting.endswith("max_depth") for lever in report.levers)
    assert not any("failed" in warning for warning in report.warnings)


def test_catboost_keeps_its_columns_of_text():
    x, y = wave(90)
    frame = pd.DataFrame({"x": x[:, 0], "side": np.where(x[:, 0] > 0, "right", "left")})
    model = booster("catboost", iterations=3, learning_rate=0.01, cat_features=["side"])
    assert diagnose(model, frame, y, cv=2).verdict == "underfit"
    model = booster("catboost", iterations=3, learning_rate=0.01, allow_writing_files=False)
    model.fit(frame[:60], y[:60], cat_features=["side"], verbose=0)
    assert diagnose(model, frame[:60], y[:60], test=(frame[60:], y[60:])).verdict == "underfit"
