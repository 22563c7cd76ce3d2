"""The simulation that helps to settle a close call, and the parts that it is made of."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_circles
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from overfit import diagnose
from overfit.tools.diagnosis import gaussian_process as process
from overfit.tools.diagnosis.sample import draw_sample, read_data
from overfit.tools.diagnosis.synthetic_inputs import as_inputs, synthetic_columns

from .test_diagnose import wave


def new_rows(x, count=1000):
    sample = draw_sample(read_data(False, x, np.arange(x.shape[0])), None, None, False, x.shape[0])
    return as_inputs(sample, synthetic_columns(sample, count))


def simulated(report):
    return [lever for lever in report.tried if lever.fold_gain is not None]


@pytest.mark.parametrize("classify", [False, True])
def test_gains_are_nearer_the_truth_than_the_folds_alone(classify):
    family = KNeighborsClassifier if classify else KNeighborsRegressor
    misses = []
    for seed in range(12):
        x, y = wave(4060, noise=0.6, seed=seed)
        y = np.digitize(y, [-0.5, 0.5]) if classify else y

        def true_error(k, x=x, y=y):
            predicted = family(k).fit(x[:60], y[:60]).predict(x[60:])
            return np.mean(predicted != y[60:] if classify else (predicted - y[60:]) ** 2)

        for lever in simulated(diagnose(family(2), x[:60], y[:60])):
            if lever.setting == "n_neighbors":
                truth = 1 - true_error(lever.value) / true_error(2)
                misses.append([lever.gain - truth, lever.fold_gain - truth])
    weighed, folds_alone = np.mean(np.square(misses), axis=0)
    assert len(misses) > 20
    assert weighed < folds_alone


def test_the_report_says_when_a_simulation_had_a_say():
    assert "lower on the folds alone" in " ".join(
        str(diagnose(KNeighborsRegressor(2), *wave(60))).split()
    )
    assert "simulation" not in str(diagnose(KNeighborsRegressor(100), *wave(200)))


@pytest.mark.parametrize(
    "arguments", [{"cv": 10}, {"groups": np.arange(60) // 2}, {"scoring": "r2"}], ids=str
)
def test_the_callers_own_folds_or_score_decide_alone(arguments):
    assert not simulated(diagnose(KNeighborsRegressor(2), *wave(60), **arguments))


def test_a_close_call_does_not_depend_on_row_order_units_or_storage():
    x, y = wave(60)
    order = np.argsort(x[:, 0])
    forms = [
        (x, y),
        (x[order], y[order]),
        (x, y * 1e100),
        (sparse.csr_array(x), y),
        (x.tolist(), y),
    ]
    first, *others = (simulated(diagnose(KNeighborsRegressor(2), *form))[0] for form in forms)
    for other in others:
        assert other.label == first.label
        assert (other.gain, other.standard_error) == pytest.approx(
            (first.gain, first.standard_error), abs=1e-4
        )


def test_a_model_that_refuses_the_new_rows_is_judged_by_the_folds():
    x, y = wave(60)

    def only_seen(rows):
        assert np.isin(rows, x).all()
        return rows

    report = diagnose(make_pipeline(FunctionTransformer(only_seen), KNeighborsRegressor(2)), x, y)
    assert report.tried
    assert not simulated(report)


def test_a_table_with_text_and_gaps_is_simulated_unless_the_text_names_its_rows():
    x, y = wave(60)
    steps = make_column_transformer(
        (SimpleImputer(), ["x"]), (OneHotEncoder(handle_unknown="ignore"), ["kind"])
    )
    model = make_pipeline(steps, KNeighborsRegressor(1))
    table = pd.DataFrame({"x": np.append(np.nan, x[1:]), "kind": ["a", "b"] * 30})
    assert simulated(diagnose(model, table, y))
    assert not simulated(diagnose(model, table.assign(kind=[f"row {k}" for k in range(60)]), y))


def test_new_rows_keep_each_columns_kind_and_distribution():
    rng = np.random.default_rng(0)
    size = rng.lognormal(size=200)
    table = pd.DataFrame(
        {
            "size": np.where(rng.random(200) < 0.2, np.nan, size),
            "rooms": rng.integers(1, 4, 200),
            "large": pd.Categorical(np.where(size > 1, "yes", "no")),
            "day": pd.date_range("2020-01-01", periods=200),
        },
        index=rng.permutation(200) + 1000,
    )
    new = new_rows(table)
    assert new.dtypes.equals(table.dtypes)
    assert new["size"].isna().mean() == pytest.approx(table["size"].isna().mean(), abs=0.002)
    assert stats.ks_2samp(new["size"].dropna(), table["size"].dropna()).statistic < 0.02
    assert not new["size"].dropna().isin(table["size"]).any()
    assert new["rooms"].mean() == pytest.approx(table["rooms"].mean(), abs=0.002)
    known = new.dropna()
    assert np.mean((known["size"] > 1) == (known["large"] == "yes")) > 0.8


def test_new_rows_keep_curves_and_near_dependence():
    ring = make_circles((300, 0), noise=0.03, random_state=0)[0]
    assert np.hypot(*new_rows(ring).T).std() < 0.15  # independent columns give 0.26
    rng = np.random.default_rng(0)
    twins = rng.normal(size=(100, 1)) + 0.05 * rng.normal(size=(100, 2))
    assert np.corrcoef(new_rows(twins).T)[0, 1] > 0.99
    powers = rng.uniform(1, 2, (100, 1)) ** np.arange(1, 7)
    new, old = (np.linalg.eigvalsh(np.cov(rows.T)) for rows in (new_rows(powers), powers))
    assert new == pytest.approx(old, rel=0.5)


def test_nearly_collinear_inputs_do_not_make_least_squares_look_overfit():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        causes = rng.lognormal(sigma=0.5, size=(100, 2))
        sums = causes @ rng.normal(size=(2, 2)) + 1e-3 * rng.normal(size=(100, 2))
        y = causes.sum(axis=1) + 0.6 * rng.normal(size=100)
        assert diagnose(Ridge(1e-6), np.hstack([causes, sums]), y).verdict == "good"


def test_the_gaussian_process_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points, new = rng.normal(size=(2, 50, 3))
    y = np.sin(2 * points[:, :1]) + points[:, 1:2] + 0.2 * rng.normal(size=(50, 1))
    y = (y - y.mean()) / y.std()
    logs = process._tune(points, y)
    stretch, signal, noise = process._unpack(logs)
    kernel = signal * Matern(1 / stretch, nu=2.5) + WhiteKernel(noise)
    theirs = GaussianProcessRegressor(kernel, alpha=0, optimizer=None)
    rest = theirs.fit(points[1:], y[1:]).predict(points[:1])
    mean, covariance = theirs.fit(points, y).predict(new, return_cov=True)
    ours = process.posterior(points, y, new)
    assert ours.mean[:, 0] == pytest.approx(mean, abs=1e-6)
    assert ours.covariance == pytest.approx(covariance - noise * np.eye(50), abs=1e-6)
    assert ours.held_out[0] == pytest.approx(rest, abs=1e-6)
    # At the most probable parameters, the likelihood's slope balances the prior's.
    slope = theirs.log_marginal_likelihood(kernel.theta, eval_gradient=True)[1]
    away = logs - [*np.full(3, -np.log(6)), 0, -1.5]
    assert [*-slope[1:4] / 2, slope[0], slope[4]] == pytest.approx(
        away / process.PRIOR_VARIANCE, abs=0.01
    )
