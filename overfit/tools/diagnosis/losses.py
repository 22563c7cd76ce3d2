"""Scores turned into losses: never negative, and lower is better."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer

MSE = "mean squared error"
ERROR_RATE = "error rate"


@dataclass(frozen=True)
class Loss:
    """The squared error or error rate, or else `perfect` minus a scikit-learn score."""

    name: str
    classify: bool
    scorer: Any = None
    perfect: float = 0.0
    needs_raw_x: bool = False  # a plain function may look at X itself

    def by_row(self, y: NDArray[Any], predicted: Any) -> NDArray[np.float64]:
        """Each row's squared error or miss, whatever the scorer."""
        predicted = np.reshape(predicted, y.shape)
        errors = predicted != y if self.classify else (predicted.astype(float) - y) ** 2
        return np.asarray(errors.reshape(len(y), -1).mean(axis=1))

    def by_scorer(self, model: Any, x: Any, y: NDArray[Any]) -> float:
        score = float(self.scorer(model, x, y))
        if math.isnan(score):
            raise ValueError(f"{self.name} is undefined on a fold of {len(y)} rows")
        if score > self.perfect + 1e-9:
            raise ValueError(
                f"scoring gave {score:.3g}, above its best value of {self.perfect:g}; "
                "give a loss as make_scorer(loss, greater_is_better=False)"
            )
        return max(self.perfect - score, 0.0)


def choose_loss(scoring: Any, classify: bool) -> Loss:
    """The loss behind a scoring name or a scorer. A plain function is read as a score up to 1."""
    if scoring is None or scoring == ("accuracy" if classify else "neg_mean_squared_error"):
        return Loss(ERROR_RATE if classify else MSE, classify)
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be one scoring name or one scorer, not {scoring!r}")
    scorer = get_scorer(scoring)
    metric = getattr(scorer, "_score_func", scorer)
    name = scoring if isinstance(scoring, str) else getattr(metric, "__name__", "score")
    if getattr(scorer, "_sign", 1) < 0:
        return Loss(name.removeprefix("neg_").replace("_", " "), classify, scorer)
    return Loss(f"1 − {name}", classify, scorer, 1.0, needs_raw_x=metric is scorer)


def negated(loss: Loss) -> Loss:
    """The same plain function, read as minus a loss."""
    return Loss(loss.name.removeprefix("1 "), loss.classify, loss.scorer, 0.0, needs_raw_x=True)
