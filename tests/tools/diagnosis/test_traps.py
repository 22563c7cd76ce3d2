"""Inputs that people bring, and the ways in which cross-validation misleads them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from overfit import diagnose

from .test_diagnose import plane, wave


def warned(report, words):
    return any(words in warning for warning in report.warnings)


def copied_rows(jitter=1e-3):
    x, y = plane(50)
    groups = np.repeat(np.arange(50), 4)
    return x[groups] + jitter * np.random.default_rng(1).normal(size=(200, 4)), y[groups], groups


@pytest.mark.parametrize("classify", [False, True])
def test_sorted_rows_give_the_report_that_shuffled_rows_do(classify):
    x, y = plane(120)
    model, y = (DecisionTreeClassifier(), y > 0) if classify else (DecisionTreeRegressor(), y)
    order = np.argsort(y if classify else x[:, 0])
    assert str(diagnose(model, x[order], y[order])) == str(diagnose(model, x, y))


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_groups_stay_together():
    x, y, groups = copied_rows()
    leaky = diagnose(KNeighborsRegressor(1), x, y)
    sound = diagnose(KNeighborsRegressor(1), x, y, groups=[f"g{g}" for g in groups])
    assert leaky.validation_error < 0.2 < 1 < sound.validation_error
    assert warned(leaky, "near-duplicate")
    assert not warned(sound, "near-duplicate")
    assert any(region.by == "group" for region in sound.regions)
    careless = diagnose(Ridge(), x, y, groups, cv=KFold(3, shuffle=True, random_state=0))
    assert warned(careless, "both sides")


def test_a_data_frame_with_text_through_a_column_transformer():
    x, y = plane()
    frame = pd.DataFrame({"size": x[:, 0], "kind": np.where(x[:, 1] > 0, "a", "b")})
    frame.index = frame.index[::-1] + 1000
    columns = make_column_transformer((StandardScaler(), ["size"]), (OneHotEncoder(), ["kind"]))
    labels = pd.Series(np.where(y > 0, "yes", "no"), frame.index)
    report = diagnose(make_pipeline(columns, KNeighborsClassifier(150)), frame, labels)
    assert report.verdict == "underfit"
    assert report.levers[0].setting == "kneighborsclassifier__n_neighbors"


def test_sparse_x_and_column_y_give_the_plain_errors():
    x, y = plane()
    plain = diagnose(Ridge(), x, y)
    other = diagnose(Ridge(tol=1e-10), sparse.coo_matrix(x), y[:, None])
    assert other.verdict == plain.verdict == "good"
    assert other.validation_error == pytest.approx(plain.validation_error)


def test_a_list_of_documents():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=60)
    texts = [f"w{rng.integers(40)} w{rng.integers(40)} {['bad', 'fine'][k]}" for k in y]
    assert (
        diagnose(make_pipeline(CountVectorizer(), LogisticRegression()), texts, y).verdict == "good"
    )


def test_a_precomputed_kernel():
    x, y = plane(80)
    assert (
        diagnose(SVR(kernel="precomputed", C=1e-4), x @ x.T, y, max_rows=40).verdict == "underfit"
    )


def test_errors_are_losses_however_the_score_is_given():
    x, y = plane(100)
    scorings = [
        "neg_mean_absolute_error",
        make_scorer(mean_absolute_error, greater_is_better=False),
        lambda model, x, y: -mean_absolute_error(y, model.predict(x)),
    ]
    first, *others = (diagnose(Ridge(), x, y, scoring=s).validation_error for s in scorings)
    assert 0.6 < first < 1  # E|noise| is 0.8
    assert others == pytest.approx([first, first])
    unexplained = diagnose(Ridge(), x, y, scoring="r2")
    assert unexplained.loss == "1 − r2"
    assert 0.1 < unexplained.validation_error < 0.4  # noise is a fifth of the variance


def test_arguments_are_unchanged_and_reports_repeat():
    arguments = (make_pipeline(StandardScaler(copy=False), DecisionTreeRegressor()), *plane(60))
    before = pickle.dumps(arguments)
    assert diagnose(*arguments).to_dict() == diagnose(*arguments).to_dict()
    assert pickle.dumps(arguments) == before


def test_rare_classes_that_the_error_rate_hides():
    x, y = plane(300, noise=3)
    labels = np.where(y > np.quantile(y, 0.95), "fraud", "fine")
    assert warned(diagnose(LogisticRegression(), x, labels), "hides rare classes: 'fraud'")


def test_an_error_that_rests_on_a_few_rows():
    x, y = plane(60)
    y[7] += 300
    report = diagnose(KNeighborsRegressor(30), x, y)
    assert warned(report, "Three rows carry")
    assert not report.forecast.flat


def test_unscaled_columns():
    x, y = plane()
    assert warned(diagnose(KNeighborsRegressor(), x * [1, 1, 1, 1e3], y), "Unscaled")
    assert not warned(diagnose(Ridge(), x * [1, 1, 1, 1e3], y), "Unscaled")


def test_rows_in_time_order():
    x, y = plane()
    assert warned(diagnose(Ridge(), np.arange(200.0)[:, None], y.cumsum()), "time")
    dated = pd.DataFrame(x, pd.date_range("2020-01-01", periods=200))
    assert warned(diagnose(Ridge(), dated, y), "time")


@pytest.mark.parametrize("data", [wave(), wave(noise=0), plane(), map(np.round, plane())])
def test_independent_rows_raise_no_alarm(data):
    report = diagnose(DecisionTreeRegressor(max_depth=1), *data)
    assert [warning for warning in report.warnings if "optimistic" not in warning] == []
    assert warned(report, "optimistic")


def test_a_long_table_is_subsampled_and_says_so():
    report = diagnose(Ridge(), *plane(1000), max_rows=100)
    assert (report.rows, report.rows_given) == (100, 1000)
    assert warned(report, "100 of the 1,000 rows")


def test_subsampling_keeps_every_one_of_a_few_large_groups():
    report = diagnose(Ridge(), *plane(1000), groups=np.arange(1000) // 200, max_rows=100)
    assert sum(region.by == "group" for region in report.regions) == 5


def test_a_row_or_two_do_not_decide_an_error_rate():
    report = diagnose(LogisticRegression(max_iter=500), *load_iris(return_X_y=True))
    assert report.levers[0].fold_gain > 0.2
    assert report.verdict == "good"


def test_names_from_the_data_stay_text():
    x, y = plane(400)
    y += 5 * (x[:, 0] > 0.85) * np.random.default_rng(1).normal(size=400)
    report = diagnose(Ridge(), pd.DataFrame(x, columns=["<b>\x1b[2J$\\no$", *"abc"]), y)
    assert "<b>" in str(report)
    assert "\x1b" not in str(report)
    assert "<b>" not in report._repr_html_()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.ones((5, 1)), "y": range(5)}, "5 rows are too few"),
        ({"y": np.arange(39)}, "X has 40 rows but y has 39"),
        ({"y": [np.nan, *range(39)]}, "missing or infinite in row 0"),
        ({"y": ["a", "b"] * 20}, "numeric y"),
        ({"y": np.ones(40)}, "same in every row"),
        ({"X": np.full((40, 2), np.nan)}, "could not be fitted.*NaN"),
        ({"groups": np.zeros(40)}, "one group"),
        ({"cv": 1}, "between 2 and"),
        ({"cv": [([0, 1], [99])]}, "row numbers below 40"),
        ({"scoring": make_scorer(lambda y, predicted: 7)}, "greater_is_better"),
        ({"sample_weight": np.ones(39)}, "sample_weight has 39 rows"),
        ({"sample_weight": np.arange(40) - 1}, "never negative"),
        ({"test": plane(20)}, "not fitted"),
        ({"test": plane(20, inputs=5)}, "same form and columns"),
        ({"test": plane(20), "cv": 3}, "place of cv"),
        ({"target": -1}, "zero or more"),
        ({"capacity": "depth"}, "parameters are: alpha"),
        ({"estimator": LogisticRegression(), "y": np.arange(40) == 3}, "all rows but one"),
        ({"estimator": StandardScaler()}, "regressor or classifier"),
    ],
)
def test_bad_arguments_are_named(change, message):
    x, y = plane(40)
    with pytest.raises(ValueError, match=message):
        diagnose(**{"estimator": Ridge(), "X": x, "y": y, **change})
