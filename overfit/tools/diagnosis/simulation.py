"""A second opinion on a close call, from the models fitted to all rows.

Folds tell how a setting does on samples like this one, and on few rows they tell it roughly. But
the error of the very fit that its owner will use is the noise plus its mean squared distance from
the true function, at new inputs. A Gaussian process stands in for that function, and synthetic
rows for the inputs.

Classes are placed at the corners of a simplex with unit edges, so that an error rate is a mean
squared distance too.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import helmert

from overfit.polynomial.inputs import Floats

from .columns import Column, standardized
from .gaussian_process import Posterior, posterior
from .losses import ERROR_RATE, MSE
from .sample import Sample
from .sweeps import Candidate
from .synthetic_inputs import as_inputs, synthetic_columns
from .trials import OWN, Trials

MOST_ROWS = 2000  # with more, the folds are steady enough
MOST_AXES = 100
NEW_ROWS = 1000
BLUR = 1.3  # the process softens class boundaries, so true gains are about this much larger
WORST_STAND_IN = 1.05  # its held-out error, relative to that of the best model that it judges

Gain = tuple[float, float]  # log(own error / its error), and the standard error of that


class Simulation:
    """Nothing is drawn or fitted until a gain is asked for."""

    def __init__(self, trials: Trials, floor: float) -> None:
        self.trials, self.floor = trials, floor
        self._predictions: dict[Candidate, Any] = {}

    def gains(self, candidates: Sequence[Candidate], lowest: float) -> dict[Candidate, Gain]:
        """Of those that can be judged. `lowest` is the least of their validation errors."""
        if self._surrogate is None:
            return {}
        x, truth, noise = self._surrogate
        if noise > WORST_STAND_IN * (lowest + self.floor):
            return {}
        made = self._predictions
        todo = [each for each in (OWN, *candidates) if each not in made]
        made.update(zip(todo, self.trials.predict(todo, x), strict=True))
        usable = [each for each in candidates if made[each] is not None and made[OWN] is not None]
        return {each: self._compare(each, truth, noise) for each in usable}

    def _compare(self, candidate: Candidate, truth: Posterior, noise: float) -> Gain:
        own, other = (self._place(self._predictions[each]) for each in (OWN, candidate))
        errors = [_mean_square(p - truth.mean) + noise for p in (own, other)]
        # The difference of the two errors is linear in the true function, with these slopes.
        slopes = 2 * (own - other) / NEW_ROWS / math.sqrt(errors[0]) / math.sqrt(errors[1])
        variance = max(float(np.vdot(slopes, truth.covariance @ slopes)), 0)
        scale = BLUR if self.trials.loss.classify else 1.0
        return scale * math.log(errors[0] / errors[1]), scale * math.sqrt(variance)

    @cached_property
    def _surrogate(self) -> tuple[Any, Posterior, float] | None:
        """New inputs, what is known of the truth at them, and the variance of the noise."""
        sample = self.trials.sample
        if self.trials.loss.name not in (MSE, ERROR_RATE) or not _can_imitate(sample):
            return None
        order, n = sample.order, len(sample.y)
        columns = synthetic_columns(sample, NEW_ROWS)
        try:
            x = as_inputs(sample, columns)
        except TypeError:  # a kind of table that is not built from a dict of columns
            return None
        axes = [
            Column(None, axis)
            for old, new in zip(sample.columns, columns, strict=True)
            for axis in _axes(old, np.concatenate([old.values[order], new.values]))
        ]
        points, y = standardized(axes), self._place(sample.y[order])
        truth = posterior(points[:n], y, points[n:])
        return x, truth, _mean_square(truth.held_out - y)

    def _place(self, values: Any) -> Floats:
        if not self.trials.loss.classify:
            return np.reshape(values, (-1, 1)).astype(float)
        classes = self.trials.loss.classes
        corners = helmert(len(classes)).T / 2**0.5
        return np.asarray((np.reshape(values, (-1, 1)) == classes) @ corners)


def _can_imitate(sample: Sample) -> bool:
    """Not so for free text or names, as new rows would bring values that were never seen."""
    widths = [len(c.levels) if c.is_category else 1 for c in sample.columns]
    projected = any(column.name is None for column in sample.columns)
    small = len(sample.y) <= MOST_ROWS and sum(widths) <= MOST_AXES and not projected
    return small and max(widths) <= len(sample.y) / 4 and sample.y.ndim == 1


def _axes(column: Column, values: Floats) -> list[Floats]:
    """An axis for each category, or one for the number and one for its being missing."""
    if column.is_category:
        return list(np.eye(len(column.levels))[:, values.astype(int)])
    return [values, np.isnan(values).astype(float)] if np.isnan(values).any() else [values]


def _mean_square(differences: Floats) -> float:
    return float(np.sum(differences**2) / len(differences))
