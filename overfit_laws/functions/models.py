"""The functions of the course `models`. Any family is right; these two are ridge at five alphas."""

from collections.abc import Callable

import numpy as np

from .. import kinds
from ..declaration import function
from ..problems.symptoms import symptom
from .conventions import Array

Predictor = Callable[[Array], Array]
ALPHAS = (100.0, 3.0, 1.0, 0.1, 0.0)  # for each row, by level


def _ridge(X: Array, targets: Array, level: int) -> Predictor:
    centre, mean = X.mean(axis=0), targets.mean(axis=0)
    gram = (X - centre).T @ (X - centre) + ALPHAS[level] * len(X) * np.eye(X.shape[1])
    w = np.linalg.solve(gram, (X - centre).T @ targets)
    return lambda new: mean + (new - centre) @ w


@function(kinds.Predictor(), traits=symptom)
def fit_regressor(X: Array, y: Array, level: int) -> Predictor:
    """Return a predictor of the numbers y, whose error is the mean squared error. At level 4, the
    slope of y on the training predictions is within 0.15 of 1.
    """
    return _ridge(X, y, level)


@function(kinds.Predictor(), traits=symptom)
def fit_classifier(X: Array, y: Array, level: int) -> Predictor:
    """Return a predictor of the labels y, whose error is the share that it gets wrong. Labels are
    non-negative integers, two or more, which need be neither consecutive nor equally common.
    """
    labels = np.unique(y)
    scores = _ridge(X, (y[:, None] == labels).astype(float), level)
    return lambda new: labels[np.argmax(scores(new), axis=1)]
