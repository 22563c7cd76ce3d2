"""Scores are pooled over the held-out rows, and measured against the best constant."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from overfit import PolynomialRegression, diagnose

from .test_diagnose import plane, wave
from .test_traps import warned

ONLY = {"capacity": {"C": [3.0]}}  # one setting in place of a sweep, for speed


def rare(n, every, shift):
    y = np.arange(n) % every == 0
    return np.random.default_rng(0).normal(size=(n, 2)) + shift * y[:, None], y


@pytest.mark.parametrize("cv", [KFold(10), LeaveOneOut()], ids=["folds of three", "one row"])
def test_r2_is_that_of_all_held_out_rows_together(cv):
    x, y = plane(30, noise=0.5)
    report = diagnose(LinearRegression(), x, y, scoring="r2", cv=cv)
    pooled = metrics.r2_score(y, cross_val_predict(LinearRegression(), x, y, cv=cv))
    assert (report.validation_error, report.baseline_error) == pytest.approx((1 - pooled, 1))
    assert report.verdict != "overfit"


@pytest.mark.parametrize(
    ("scoring", "method", "loss", "constant"),
    [
        ("f1", "predict", lambda y, p: 1 - metrics.f1_score(y, p), 1 - 0.1 / 1.05),
        ("neg_log_loss", "predict_proba", metrics.log_loss, 0.1985),
        ("roc_auc", "decision_function", lambda y, p: 1 - metrics.roc_auc_score(y, p), 0.5),
    ],
)
def test_folds_without_a_positive_row_still_count(scoring, method, loss, constant):
    x, y = rare(60, every=20, shift=2)
    report = diagnose(LogisticRegression(), x, y, scoring=scoring, cv=KFold(5), **ONLY)
    responses = cross_val_predict(LogisticRegression(), x, y, cv=KFold(5), method=method)
    assert report.validation_error == pytest.approx(loss(y, responses))
    assert report.baseline_error == pytest.approx(constant, abs=1e-4)
    assert not warned(report, "failed")


def test_the_positive_label_is_the_scorers():
    x, y = rare(60, every=5, shift=9)
    precision = metrics.average_precision_score
    scoring = metrics.make_scorer(precision, response_method="decision_function", pos_label="bad")
    report = diagnose(LinearSVC(), x, np.where(y, "bad", "fine"), scoring=scoring, cv=2, **ONLY)
    assert (report.validation_error, report.baseline_error) == pytest.approx((0, 0.8))


@pytest.mark.filterwarnings("ignore:Number of classes")
def test_a_class_that_a_fold_never_saw_gets_no_probability():
    x, y = plane(60)
    y = np.append(-1, (y[1:] > 0).astype(int))
    report = diagnose(LogisticRegression(), x, y, scoring="neg_log_loss", cv=KFold(3), **ONLY)
    chances = cross_val_predict(LogisticRegression(), x, y, cv=KFold(3), method="predict_proba")
    assert report.validation_error == pytest.approx(metrics.log_loss(y, chances))


def test_a_pooled_mean_has_the_standard_error_of_its_folds():
    scoring = metrics.make_scorer(metrics.mean_squared_error, greater_is_better=False)
    pooled, plain = (diagnose(Ridge(), *plane(100), cv=5, scoring=s) for s in (scoring, None))
    assert pooled.standard_error == pytest.approx(plain.standard_error)


@pytest.mark.slow
def test_a_low_average_precision_gains_against_chance():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(2000, 2))
    y = rng.random(2000) < np.where(x[:, 1] < -0.8, 0.18, 0.005)
    report = diagnose(DecisionTreeClassifier(), x, y, scoring="average_precision", cv=5)
    assert report.levers[0].validation_error > 0.85 * report.validation_error
    assert report.verdict == "overfit"


def test_a_loss_given_as_a_score_is_refused_even_if_it_is_below_1():
    with pytest.raises(ValueError, match="greater_is_better"):
        diagnose(Ridge(), *wave(), scoring=metrics.make_scorer(metrics.mean_absolute_error))


def test_the_best_constant_for_absolute_errors_is_the_median():
    x, y = plane(99)
    report = diagnose(Ridge(), x, np.exp(y), scoring="neg_mean_absolute_error", cv=3)
    assert report.baseline_error == pytest.approx(np.abs(np.exp(y) - np.median(np.exp(y))).mean())


@pytest.mark.parametrize(
    "model",
    [Ridge(), DecisionTreeRegressor(), KNeighborsRegressor(), PolynomialRegression(2)],
    ids=repr,
)
def test_a_target_unrelated_to_the_inputs_is_no_skill(model):
    x, y = wave(120)[0], plane(120, seed=1)[1]
    report = diagnose(model, x, y)
    assert report.verdict == "no_skill"
    assert report.baseline_error == pytest.approx(y.var())
    assert f"{y.var():.3g}" in str(report)


def test_a_model_that_is_a_constant_is_underfit_even_if_little_can_be_learnt():
    report = diagnose(Ridge(1e9), *plane(2000, noise=6), cv=5)
    assert not report.levers[0].clear
    assert report.verdict == "underfit"


@pytest.mark.parametrize("kind", ["label", "missing", "logarithm"])
def test_a_column_that_gives_the_target_away_is_named(kind):
    x, y = plane(120)
    y = np.exp(y) if kind == "logarithm" else y > 1
    leak = {"label": y, "missing": np.where(y, np.nan, x[:, 1]), "logarithm": np.log1p(y)}[kind]
    frame = pd.DataFrame({"age": x[:, 0], "reason": leak})
    model = DecisionTreeRegressor() if kind == "logarithm" else DecisionTreeClassifier()
    report = diagnose(model, frame, y, cv=2)
    assert warned(report, "'reason' alone gives y away")
    assert not warned(report, "'age'")
