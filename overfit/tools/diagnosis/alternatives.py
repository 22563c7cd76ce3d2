"""What a model is compared with: the best constant, and other models in place of its last step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import dummy, ensemble
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from overfit.polynomial.inputs import Floats

from .report import Change
from .sweeps import Candidate
from .trials import Trials


@dataclass(frozen=True)
class Baseline:
    """The errors are NaN if the scorer cannot score a constant."""

    error: float
    by_split: Floats
    floor: float  # added to both errors of a ratio, so that rounding or 0 cannot inflate it
    resolution: float = 0.0  # a smaller difference is the luck of a row or two


def measure_baseline(trials: Trials) -> Baseline:
    """One constant serves all splits: refitted to each, it would do worse than chance."""
    sample, loss = trials.sample, trials.loss
    rows = np.unique(np.concatenate([test for _, test in sample.splits]))
    data = sample.data.take(rows)
    models = [dummy.DummyClassifier() if loss.classify else dummy.DummyRegressor()]
    if loss.scorer and not loss.classify:
        models += [dummy.DummyRegressor(strategy="quantile", quantile=q / 20) for q in range(21)]
    elif loss.scorer and data.y.ndim == 1:
        models += [dummy.DummyClassifier(strategy="constant", constant=[c]) for c in loss.classes]
    tried = [Candidate("", fitted=model.fit(data.y, data.y, data.weights)) for model in models]
    errors = [trials.run_on([(rows, rows)], candidate)[0].train for candidate in tried]
    best = tried[np.argsort(errors, kind="stable")[0]]  # NaN sorts last
    trials.scores[best] = trials.run_on(sample.splits, best)
    by_split = trials.errors(best)[1]
    error = float(np.nanmean(by_split))
    if loss.classify:
        return Baseline(error, by_split, 1 / len(rows), resolution=2.5 / len(rows))
    return Baseline(error, by_split, max(1e-300, 1e-12 * error))


def boosting(path: str, classify: bool, rows: int, is_sparse: bool, richer: bool) -> Candidate:
    """Gradient boosting. Unless it is the richer family, it is a tamer or a looser model."""
    shape = {"learning_rate": 0.15, "min_samples_leaf": min(max(rows // 40, 2), 20)}
    kind = "Classifier" if classify else "Regressor"
    if is_sparse:
        other = getattr(ensemble, f"GradientBoosting{kind}")(n_estimators=60, **shape)
    else:
        depth = 3 if rows < 2000 else 6
        family = getattr(ensemble, f"HistGradientBoosting{kind}")
        other = family(max_iter=60, max_depth=depth, max_bins=63, early_stopping=False, **shape)
    other.set_params(random_state=0)
    change = Change.RICHER_FAMILY if richer else None
    return Candidate("gradient boosting", " ".join(repr(other).split()), change, {path: other})


def ridge(path: str, is_sparse: bool) -> Candidate:
    """A penalty for ordinary least squares, which has none to turn up."""
    other = make_pipeline(StandardScaler(with_mean=not is_sparse), RidgeCV(np.logspace(-3, 5, 17)))
    return Candidate("a ridge penalty (RidgeCV)", None, Change.LESS_CAPACITY, {path: other})


def scaling(path: str, last: Any, is_sparse: bool) -> Candidate:
    """The same model on standardised columns."""
    scaled = make_pipeline(StandardScaler(with_mean=not is_sparse), last)
    return Candidate("standardised columns", parameters={path: scaled})


def column_spreads(x: Any) -> Floats:
    """The standard deviation of each column; a single 1 for input that is not numeric."""
    try:
        variances = StandardScaler(with_mean=not sparse.issparse(x)).fit(x).var_
    except (TypeError, ValueError):
        return np.ones(1)
    return np.asarray(np.sqrt(np.nan_to_num(variances)))
