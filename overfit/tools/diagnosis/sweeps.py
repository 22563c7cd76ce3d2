"""The candidates that are worth fitting, in sweeps that lead away from the model."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .estimators import WRAPPER, parts, predictor, public_name
from .hyperparameters import ITERATIVE, ROUNDS, Setting, belongs, settings_of
from .report import Change

MOST_MONOMIALS = 2000
SOLVER_STEPS = 200_000  # libsvm has no limit of its own, and an extreme C can keep it for hours


@dataclass(frozen=True, eq=False)
class Candidate:
    """One variant of the model, as parameters to set on it."""

    setting: str
    value: object = None
    change: Change | None = None  # None: to be read from what it does to the training error
    parameters: Mapping[str, Any] = field(default_factory=dict)
    fitted: Any = None  # a model to score as it is, in place of fitting one

    @property
    def label(self) -> str:
        is_parameter = self.setting in map(public_name, self.parameters)
        return f"{self.setting}={self.value!r}" if is_parameter else self.setting

    def applied_to(self, model: Pipeline) -> Pipeline:
        return clone(model).set_params(**clone(dict(self.parameters), safe=False))


Capacity = str | Mapping[str, Iterable[Any]] | None
Sweep = list[Candidate]
Spreads = Callable[[str], NDArray[np.float64]]  # of the columns that reach the part at a path


def known_sweeps(model: Pipeline, rows: int, spreads: Spreads) -> list[Sweep]:
    """Both ways from each known setting, for folds of so many training rows."""
    sweeps, last = [], spreads(predictor(model)[0])
    for path, part in parts(model):
        for setting in settings_of(part):
            own = _as_number(setting, part, rows, last)
            if own is None:
                continue
            limit = max(_highest(setting.name, path, part, rows, spreads, len(last)), own)
            if setting.values is ROUNDS:  # more are costly, and a faster rate does their work
                limit = max(6 * own, 100)
            for change, values in _sides(setting, own):
                usable = [value for value in values if value <= limit]
                sweeps.append([_candidate(path, part, setting.name, v, change) for v in usable])
    return [sweep for sweep in sweeps if sweep]


def longer_training(model: Pipeline) -> list[Sweep]:
    """More iterations for each part that is trained by iterating."""
    return [
        [_named(f"{path}__max_iter", max(5 * part.max_iter, 1000), Change.LONGER_TRAINING)]
        for path, part in parts(model)
        if belongs(part, *ITERATIVE)
    ]


def named_sweeps(model: Pipeline, capacity: Capacity) -> list[Sweep]:
    """Candidates for the caller's own settings: the values given, or multiples of the model's."""
    named = {capacity: None} if isinstance(capacity, str) else capacity or {}
    parameters = {public_name(path): (path, value) for path, value in model.get_params().items()}
    sweeps = []
    for name, values in named.items():
        if name not in parameters:
            known = ", ".join(sorted(set(parameters) - {WRAPPER}))
            raise ValueError(f"capacity names {name!r}, but the model's parameters are: {known}")
        path, own = parameters[name]
        sweeps += [[_named(path, v)] for v in (_around(name, own) if values is None else values)]
    return sweeps


def _around(name: str, own: Any) -> list[float]:
    if isinstance(own, bool) or not isinstance(own, Real) or not 0 < float(own) < math.inf:
        raise ValueError(f"{name} is {own!r}, so list its values: capacity={{{name!r}: [...]}}")
    if isinstance(own, Integral):
        multiples = {max(round(int(own) * 2.0**power), 1) for power in (-4, -3, -2, -1, 1, 2, 3)}
        return sorted(multiples - {int(own)})
    powers = (-4, -3, -2, -1, -0.5, 0.5, 1, 2, 3, 4)
    return [float(f"{float(own) * 10**power:.2g}") for power in powers]


def _named(path: str, value: object, change: Change | None = None) -> Candidate:
    value = value.item() if isinstance(value, np.generic) else value
    return Candidate(public_name(path), value, change, {path: value})


def _as_number(setting: Setting, part: Any, rows: int, spreads: Any) -> float | None:
    """Where the part's own value stands among the values; None if it has no place there."""
    name, given = setting.name, part.get_params(deep=False).get(setting.name)
    value: Any = setting.default if given is None else given
    if name == "gamma" and not isinstance(value, Real):
        variance = np.mean(np.square(spreads)) if value == "scale" else 1.0
        return float(1 / (len(spreads) * (variance or 1.0)))
    if name == "hidden_layer_sizes":
        return float(max(np.ravel(value), default=0)) or None
    if value is None or (name == "C" and getattr(part, "penalty", "") is None):
        return math.inf
    if name == "max_depth" and value <= 0:  # the boosters' way to set no limit
        return math.inf
    if name.startswith(("min_samples", "min_df")) and isinstance(value, float):
        return value * rows
    if name == "n_components" and not isinstance(value, Integral):
        return None
    return float(value) if isinstance(value, Real) else None


def _sides(setting: Setting, own: float) -> list[tuple[Change, list[float]]]:
    """The values with less capacity than `own` and those with more, nearest first."""
    values = setting.values
    near = 1.4 if isinstance(values[0], float) else 1.1  # too close to differ
    below = sorted((value for value in values if value * near < own), reverse=True)
    above = sorted(value for value in values if value > own * near)
    less, more = (below, above) if values[0] <= values[-1] else (above, below)
    return [(setting.down, less), (setting.up, more)]


def _highest(name: str, path: str, part: Any, rows: int, spreads: Spreads, width: int) -> float:
    """The highest value of a setting that the rows and columns allow."""
    if name in ("n_neighbors", "min_samples_leaf", "min_child_samples", "n_knots"):
        return rows / 2
    if name not in ("k", "n_components") and not type(part).__name__.startswith("Polynomial"):
        return math.inf
    inputs = len(spreads(path))
    if name != "degree":
        return math.inf if name == "alpha" else min(inputs, rows)
    if "__" in path and belongs(part, "PolynomialFeatures"):
        # It sees only some of that step's columns: at most as many as would give the final width.
        inputs = next(k for k in count(1) if math.comb(max(part.degree, 1) + k, k) > width)
    most = min(MOST_MONOMIALS, 5 * rows)
    return next(d for d in count() if math.comb(d + 1 + inputs, inputs) > most)


def _candidate(path: str, part: Any, name: str, value: Any, change: Change) -> Candidate:
    if name == "hidden_layer_sizes":
        widths = np.ravel(part.hidden_layer_sizes)
        value = tuple(max(round(width * value / widths.max()), 1) for width in widths)
    elif value == math.inf:
        value = None
    parameters = {f"{path}__{name}": value}
    if name == "C" and getattr(part, "penalty", "") is None:
        parameters[f"{path}__penalty"] = "l2"
    if belongs(part, "BaseLibSVM") and part.max_iter == -1:
        parameters[f"{path}__max_iter"] = SOLVER_STEPS
    return Candidate(public_name(f"{path}__{name}"), value, change, parameters)
