"""Scores turned into losses: never negative, and lower is better.

A score such as R² or F1 is no mean over rows, and on a small fold it is wild or undefined. So a fit
only records its responses, and the scorer's metric is applied to those of many folds together.
"""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer, make_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from .sample import Data, Sample

MSE = "mean squared error"
ERROR_RATE = "error rate"
AS_LOSS = "give a loss as make_scorer(loss, greater_is_better=False)"


@dataclass(frozen=True)
class Loss:
    """The squared error or error rate, or else `perfect` minus a scikit-learn score."""

    name: str
    classes: NDArray[Any]  # none for a regressor
    scorer: Any = None
    perfect: float = 0.0

    @property
    def classify(self) -> bool:
        return len(self.classes) > 0

    @property
    def metric(self) -> Any:
        """The scorer's function of y and the responses. A plain function hides it."""
        return getattr(self.scorer, "_score_func", None)

    @property
    def is_plain_function(self) -> bool:
        return self.scorer is not None and self.metric is None

    def by_row(self, y: NDArray[Any], predicted: Any) -> NDArray[np.float64]:
        """Each row's squared error or miss, whatever the scorer."""
        predicted = np.reshape(predicted, y.shape)
        errors = predicted != y if self.classify else (predicted.astype(float) - y) ** 2
        return np.asarray(errors.reshape(len(y), -1).mean(axis=1))

    def responses(self, model: Any, data: Data) -> NDArray[Any]:
        """What `measure` needs of each row: the metric's input, or else the loss itself."""
        x, y = data.x, data.y
        if self.scorer is None:
            return self.by_row(y, model.predict(x))
        if self.metric is None:
            return np.full(len(y), self._loss(self.scorer(model, x, y, **_keywords(data.weights))))
        method = self.scorer._response_method
        if method == "predict":
            return np.reshape(model.predict(x), y.shape)
        if method == "predict_proba" and len(self.classes) > 2:
            # A class that the training rows lack has no column, and gets no probability.
            return np.asarray(model.predict_proba(x) @ np.equal.outer(model.classes_, self.classes))
        methods = [*np.ravel(method), "predict_proba"]  # a constant has no decision function
        options = {"response_method": methods, "pos_label": self.scorer._get_pos_label()}
        return np.asarray(make_scorer(lambda _, given, **__: given, **options)(model, x, y))

    def measure(self, data: Data, responses: NDArray[Any]) -> float:
        """The loss on these rows together."""
        if self.metric is None:
            return float(data.weights_or_ones @ responses / data.weights_or_ones.sum())
        options = self.scorer._kwargs | _keywords(data.weights)
        by_class = self.scorer._response_method != "predict"
        if by_class and "labels" in signature(self.metric).parameters:
            options = {"labels": self.classes} | options  # these rows may lack a class
        return self._loss(self.scorer._sign * self.metric(data.y, responses, **options))

    def _loss(self, score: float) -> float:
        if score > self.perfect + 1e-9:
            raise ValueError(f"scoring gave {score:.3g}, above {self.perfect:g}; {AS_LOSS}")
        return max(self.perfect - float(score), 0.0)


def choose_loss(scoring: Any, sample: Sample, classify: bool) -> Loss:
    """The loss behind a scoring name or a scorer. A plain function is read as a score up to 1."""
    classes = np.unique(sample.y if classify else [])
    if scoring is None or scoring == ("accuracy" if classify else "neg_mean_squared_error"):
        return Loss(ERROR_RATE if classify else MSE, classes)
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be one scoring name or one scorer, not {scoring!r}")
    scorer = get_scorer(scoring)
    metric = getattr(scorer, "_score_func", scorer)
    name = scoring if isinstance(scoring, str) else getattr(metric, "__name__", "score")
    if getattr(scorer, "_sign", 1) < 0:
        return Loss(name.removeprefix("neg_").replace("_", " "), classes, scorer)
    loss = Loss(f"1 − {name}", classes, scorer, 1.0)
    if loss.metric and not isinstance(scoring, str):
        rows = Data(np.arange(len(sample.y))[:, None], sample.y)
        oracle = (KNeighborsClassifier if classify else KNeighborsRegressor)(1).fit(rows.x, rows.y)
        if loss.measure(rows, loss.responses(oracle, rows)) > 1 - 1e-6:
            raise ValueError(f"scoring gives perfect predictions a score of 0; {AS_LOSS}")
    return loss


def _keywords(weights: Any) -> dict[str, Any]:
    return {} if weights is None else {"sample_weight": weights}
