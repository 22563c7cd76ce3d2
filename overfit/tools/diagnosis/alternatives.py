"""Rungs that swap the model's last step for another, and keep the preparation before it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import dummy, ensemble
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from .hyperparameters import belongs
from .report import Change
from .sweeps import Rung


def constant(model: Pipeline, classify: bool) -> Rung:
    """The model that ignores its inputs: the yardstick for what counts as a large error."""
    rival = dummy.DummyClassifier() if classify else dummy.DummyRegressor()
    return Rung("a constant", parameters={model.steps[-1][0]: rival})


def boosting(model: Pipeline, classify: bool, rows: int, is_sparse: bool) -> Rung:
    """Gradient boosting, as the richer family."""
    shape = {"learning_rate": 0.15, "min_samples_leaf": min(max(rows // 40, 2), 20)}
    kind = "Classifier" if classify else "Regressor"
    if is_sparse:
        rival = getattr(ensemble, f"GradientBoosting{kind}")(n_estimators=60, **shape)
    else:
        depth = 3 if rows < 2000 else 6
        family = getattr(ensemble, f"HistGradientBoosting{kind}")
        rival = family(max_iter=60, max_depth=depth, max_bins=63, early_stopping=False, **shape)
    rival.set_params(random_state=0)
    return _swap(model, "gradient boosting", lambda _: rival, Change.RICHER_FAMILY)


def ridge(model: Pipeline, is_sparse: bool) -> Rung:
    """A penalty for ordinary least squares, which has none to turn up."""
    rival = make_pipeline(StandardScaler(with_mean=not is_sparse), RidgeCV(np.logspace(-3, 5, 17)))
    return _swap(model, "a ridge penalty (RidgeCV)", lambda _: rival, Change.LESS_CAPACITY)


def scaling(model: Pipeline, is_sparse: bool) -> Rung:
    """The same model on standardised columns."""
    scaler = StandardScaler(with_mean=not is_sparse)
    return _swap(model, "standardised columns", lambda last: make_pipeline(scaler, last), None)


def last_step(estimator: Any) -> Any:
    """The estimator that does the predicting, inside any pipelines and wrappers."""
    if isinstance(estimator, Pipeline):
        return last_step(estimator[-1])
    if belongs(estimator, "BaseSearchCV"):
        return last_step(estimator.estimator)
    inner = getattr(estimator, "regressor", None)
    return estimator if inner is None else last_step(inner)


def column_spreads(x: Any) -> NDArray[np.float64]:
    """The standard deviation of each column; a single 1 for input that is not numeric."""
    try:
        variances = StandardScaler(with_mean=not sparse.issparse(x)).fit(x).var_
    except (TypeError, ValueError):
        return np.ones(1)
    return np.asarray(np.sqrt(np.nan_to_num(variances)))


def _swap(model: Pipeline, name: str, make: Callable[[Any], Any], change: Change | None) -> Rung:
    step, last = model.steps[-1]
    return Rung(name, change=change, parameters={step: _with_last(last, make)})


def _with_last(estimator: Any, make: Callable[[Any], Any]) -> Any:
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return clone(estimator).set_params(**{step: _with_last(last, make)})
    if belongs(estimator, "BaseSearchCV"):
        return _with_last(estimator.estimator, make)
    if getattr(estimator, "regressor", None) is not None:
        return clone(estimator).set_params(regressor=_with_last(estimator.regressor, make))
    return make(clone(estimator))
