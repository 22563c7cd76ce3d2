import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import overfit
from overfit import PolynomialRegression

from .slow import sample


@pytest.mark.filterwarnings("ignore::overfit.RankWarning", "ignore:Skipping check")
@pytest.mark.parametrize("options", [{}, {"degree": 2, "alpha": 0.1}, {"degree": 1}])
def test_scikit_learns_own_checks(options):
    results = check_estimator(PolynomialRegression(**options), on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_a_grid_search_over_a_pipeline_survives_a_pickle():
    x, y = sample(120, 2)
    pipeline = make_pipeline(StandardScaler(), PolynomialRegression())
    search = GridSearchCV(pipeline, {"polynomialregression__degree": np.array([1, 5])}).fit(x, y)
    assert_allclose(pickle.loads(pickle.dumps(search)).predict(x), overfit.fit(x, y, 5).predict(x))


def test_column_names():
    table = pd.DataFrame(sample(30, 2)[0], columns=["mass", "speed"])
    model = PolynomialRegression().fit(table, 1 + 2 * table.mass * table.speed)
    assert model.degree_ == 2
    assert model.terms_ == ["mass", "speed", "mass^2", "mass speed", "speed^2"]
    assert_allclose([model.intercept_, *model.coef_], [1, 0, 0, 0, 2, 0], atol=1e-12)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table[["speed", "mass"]])


def test_a_mask_is_honoured():
    x, y = sample(30, 2)
    hidden = np.ma.MaskedArray(np.append(1e9, y[1:]), np.arange(30) == 0)
    model = PolynomialRegression(2).fit(x, hidden)
    assert_allclose(model.predict(x), overfit.fit(x[1:], y[1:], 2).predict(x))
