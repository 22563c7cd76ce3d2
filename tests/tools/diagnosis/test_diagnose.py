"""Verdicts, levers and forecasts on problems whose answer is known by construction."""

import json
import pickle
from collections import Counter

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor
from sklearn.model_selection import KFold, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

import overfit
from overfit import Verdict, diagnose
from overfit.tools.diagnosis.alternatives import Baseline
from overfit.tools.diagnosis.report import Change, Lever
from overfit.tools.diagnosis.verdicts import Evidence, judge


def wave(n=200, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (n, 1))
    return x, np.sin(np.pi * x[:, 0]) + noise * rng.normal(size=n)


def plane(n=200, inputs=4, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, inputs))
    return x, x[:, :4].sum(axis=1) + noise * rng.normal(size=n)


class Smoother(RegressorMixin, BaseEstimator):
    """A family that the table does not know: a Gaussian-weighted mean."""

    def __init__(self, width=0.1):
        self.width = width

    def fit(self, x, y):
        if self.width > 5:
            raise RuntimeError("too wide")
        self.x_, self.y_ = x, y
        return self

    def predict(self, x):
        squares = ((x - self.x_.T) / self.width) ** 2
        weights = np.exp(squares.min(axis=1, keepdims=True) - squares)
        return weights @ self.y_ / weights.sum(axis=1)


@pytest.mark.parametrize(
    ("model", "data", "verdict"),
    [
        (DecisionTreeRegressor(max_depth=1), wave(noise=0.1), "underfit"),
        (DecisionTreeRegressor(), wave(), "overfit"),
        (KNeighborsRegressor(1), wave(), "overfit"),
        (KNeighborsRegressor(15), wave(), "good"),
        (Ridge(alpha=1e7), plane(), "underfit"),
        (Ridge(), plane(noise=5), "good"),  # mostly noise, which no model could fit
        (LinearRegression(), wave(), "underfit"),
        (DecisionTreeRegressor(min_samples_leaf=3), plane(noise=0.3), "underfit"),  # by boosting
        (LinearRegression(), plane(60, inputs=40), "overfit"),
        (GradientBoostingRegressor(n_estimators=3), wave(100), "underfit"),
        (RandomForestRegressor(20), plane(noise=1.5), "best_available"),
        (RandomForestRegressor(20), plane(400, noise=0.3), "underfit"),  # by boosting
        (DecisionTreeRegressor(), plane(400, noise=0.7), "overfit"),  # by boosting too
        (MLPRegressor(max_iter=1, learning_rate_init=0.01), plane(80), "optimization_failure"),
        (SGDRegressor(), (plane()[0] * 1e3, plane()[1]), "optimization_failure"),
        (MLPRegressor(solver="sgd", learning_rate_init=1e3), plane(40), "optimization_failure"),
        (KernelRidge(3, kernel="rbf", gamma=0.5), plane(150, noise=0.5), "underfit"),
        (Ridge(), plane(12), "inconclusive"),
    ],
    ids=lambda value: repr(value) if hasattr(value, "fit") else "",
)
def test_verdict(model, data, verdict):
    report = diagnose(model, *data)
    assert report.verdict == verdict
    assert json.loads(report.to_json(), parse_constant=pytest.fail)["verdict"] == verdict
    assert all(word in str(report) for word in (verdict, "Training error", "validation", "gap"))


@pytest.mark.parametrize(
    ("degree", "verdict"), [(1, "underfit"), (3, "good"), (4, "good"), (5, "good"), (12, "overfit")]
)
def test_the_15_point_sine_on_most_draws(degree, verdict):
    x = np.linspace(0, 1, 15)[:, None]
    draws = np.sin(2 * np.pi * x.T) + 0.2 * np.random.default_rng(0).normal(size=(5, 15))
    model = overfit.PolynomialRegression(degree)
    verdicts = Counter(diagnose(model, x, y).verdict for y in draws)
    assert verdicts[verdict] >= 3


@pytest.mark.parametrize(("inputs", "verdict"), [("normal", "overfit"), ("uniform", "good")])
def test_a_high_degree_is_judged_by_the_tails_of_its_inputs_on_most_draws(inputs, verdict):
    verdicts = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = getattr(rng, inputs)(size=20_200)
        y = x**2 + 0.3 * rng.normal(size=len(x))
        fits = (overfit.fit(x[:200], y[:200], degree) for degree in (6, 2))
        high, right = (np.mean((fit.predict(x[200:]) - y[200:]) ** 2) for fit in fits)
        if (high > 1.3 * right) if verdict == "overfit" else (high < 1.1 * right):
            verdicts.append(diagnose(overfit.PolynomialRegression(6), x[:200], y[:200]).verdict)
    assert verdicts.count(verdict) > len(verdicts) / 2 > 3


def test_a_model_with_no_training_error_is_not_underfit_if_less_capacity_helps_too():
    levers = [
        Lever("gamma=1", "gamma", 1, Change.MORE_CAPACITY, None, True, 0.18, 0.08, 0.0, 0.16, 5),
        Lever("C=1", "C", 1, Change.LESS_CAPACITY, None, True, 0.17, 0.08, 0.1, 0.17, 5),
    ]
    evidence = Evidence(0.0, 0.2, 0.04, 5, levers, {}, "", wide_gap=True)
    verdict, reason = judge(evidence, 100, Baseline(0.5, np.full(5, 0.5), 0.01))
    assert verdict == "overfit"
    assert "C=1" in reason


def test_a_least_squares_pipeline_gets_the_closed_forms_too():
    ours = diagnose(overfit.PolynomialRegression(2), *wave(40))
    theirs = diagnose(make_pipeline(PolynomialFeatures(2), LinearRegression()), *wave(40))
    assert "closed forms" in theirs.method
    assert theirs.validation_error == pytest.approx(ours.validation_error)


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingRegressor(n_estimators=40, learning_rate=1.0, random_state=0),
        make_pipeline(FunctionTransformer(np.cbrt), PolynomialFeatures(3), Ridge()),
    ],
    ids=["read off one fit", "first steps fitted once"],
)
def test_every_lever_agrees_with_refitting_the_slow_way(model):
    x, y = wave(60)
    cv = KFold(3, shuffle=True, random_state=1)

    def errors(**setting):
        variant = pickle.loads(pickle.dumps(model)).set_params(**setting)
        scoring = "neg_mean_squared_error"
        scores = cross_validate(variant, x, y, cv=cv, scoring=scoring, return_train_score=True)
        return -scores["train_score"].mean(), -scores["test_score"].mean()

    report = diagnose(model, x, y, cv=cv)
    assert (report.train_error, report.validation_error) == pytest.approx(errors())
    assert report.gap == report.validation_error - report.train_error
    levers = [lever for lever in report.tried if lever.setting in model.get_params()]
    assert len(levers) > 3
    for lever in levers:
        train, validation = errors(**{lever.setting: lever.value})
        assert (lever.train_error, lever.validation_error) == pytest.approx((train, validation))
        assert lever.gain == pytest.approx(1 - validation / report.validation_error, abs=1e-9)


def test_an_unknown_family_says_what_it_could_not_try():
    x, y = wave()
    report = diagnose(Smoother(1e-4), x, y + np.sin(60 * x[:, 0]))  # too fine for boosting
    assert report.verdict is Verdict.INCONCLUSIVE
    assert diagnose(Smoother(1e-4), x, y).verdict == "overfit"  # boosting does better
    assert "Smoother" in report.not_tried[0]
    assert diagnose(GaussianProcessRegressor(alpha=0.1), *wave(60)).validation_error < 0.2


@pytest.mark.parametrize(("width", "verdict"), [(1e-4, "overfit"), (1.0, "underfit")])
def test_a_named_setting_is_tried_and_its_direction_measured(width, verdict):
    assert diagnose(Smoother(width), *wave(), capacity="width").verdict == verdict


def test_a_rung_that_fails_is_reported_and_the_run_goes_on():
    report = diagnose(Smoother(1.0), *wave(), capacity={"width": [9, 0.1]})
    assert report.levers[0].label == "width=0.1"
    assert "width=9 failed to fit: too wide" in report.warnings


def test_the_forecast_holds_the_error_of_least_squares_with_more_rows():
    """With p Gaussian inputs and an intercept, that is σ² (1 + 1/n) (n − 2) / (n − p − 2)."""
    held = 0
    for seed in range(5):
        forecast = diagnose(Ridge(1e-9), *plane(100, inputs=30, seed=seed)).forecast
        assert not forecast.flat
        for p in forecast.projections:
            held += p.low < (1 + 1 / p.rows) * (p.rows - 2) / (p.rows - 32) < p.high < 3 * p.low
    assert held >= 8


def test_only_a_flat_learning_curve_says_that_more_data_will_not_help():
    assert "will not help" in diagnose(LinearRegression(), *wave(600)).forecast.summary
    for alpha in (300, 1e3, 1e4, 1e5):
        assert "will not help" not in str(diagnose(Ridge(alpha), *plane(400)))


def test_no_forecast_with_as_many_coefficients_as_rows():
    forecast = diagnose(LinearRegression(), *plane(60, inputs=47)).forecast
    assert not forecast.projections
    assert "cannot be forecast" in forecast.summary


@pytest.mark.parametrize(
    ("model", "target", "reading"),
    [
        (Ridge(1e6), 2, "underfit"),
        (KNeighborsRegressor(50), 0.5, "underfit"),
        (DecisionTreeRegressor(), 1, "overfit"),
        (Ridge(), 2, "done"),
        (make_pipeline(FunctionTransformer(np.zeros_like), Ridge()), 2, "defect"),
    ],
)
def test_the_reading_against_a_target(model, target, reading):
    assert diagnose(model, *plane(), target=target).target.reading == reading


def test_the_error_is_found_where_the_noise_is():
    x, y = plane(400)
    assert not any(region.stands_out for region in diagnose(Ridge(), x, y).regions)
    y += 5 * (x[:, 2] > 0.85) * np.random.default_rng(1).normal(size=400)
    worst = max(diagnose(Ridge(), x, y).regions, key=lambda region: region.ratio)
    assert (worst.by, worst.stands_out) == ("x2", True)
    assert float(worst.label.split()[0]) > 0.5


def test_a_region_stands_out_even_where_one_row_dwarfs_the_rest():
    x, y = plane(100)
    y *= np.where(x[:, 2] > 0.85, 30, 1)
    y[x[:, 2].argmax()] += 1e4
    report = diagnose(DecisionTreeRegressor(max_depth=4), x, y)
    assert any(region.stands_out and region.by == "x2" for region in report.regions)


def test_the_plot_has_three_panels_that_show_the_report():
    report = diagnose(DecisionTreeRegressor(), *wave(), target=0.1)
    settings, learning, regions = report.plot().axes
    assert settings.get_xlabel() == report.levers[0].setting
    assert report.validation_error in settings.lines[1].get_ydata()
    assert tuple(learning.lines[1].get_ydata()) == report.forecast.validation_error
    assert [bar.get_width() for bar in regions.patches] == [r.ratio for r in report.regions]


def test_the_plot_shows_a_rival_that_decides_the_verdict_and_clips_no_point():
    report = diagnose(Ridge(), *wave(), cv=3)
    settings = report.plot().axes[0]
    heights = {line.get_label(): line.get_ydata() for line in settings.lines}
    assert heights["gradient boosting"][0] == report.levers[0].validation_error
    assert settings.get_ylim()[1] > 1.04 * max(heights["validation"])


def test_a_diverged_model_can_still_be_plotted(tmp_path):
    report = diagnose(MLPRegressor(solver="sgd", learning_rate_init=1e3), *plane(40), cv=2)
    report.plot().savefig(tmp_path / "diverged.png")
    assert report.to_dict()["train_error"] is None
