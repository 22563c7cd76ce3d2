"""The variants of a model that are worth fitting: rungs, in ladders that lead away from it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .hyperparameters import BOOSTING, ITERATIVE, Setting, belongs, settings_of
from .report import Change

WRAPPER = "(model)"  # the step that holds an estimator which is not a pipeline
PRESET = "(preset)"  # the step that holds one of the command's named models
MOST_MONOMIALS = 2000
SOLVER_STEPS = 200_000  # libsvm has no limit of its own, and an extreme C can keep it for hours


@dataclass(frozen=True, eq=False)
class Rung:
    """One variant of the model, as parameters to set on it."""

    setting: str
    value: object = None
    change: Change | None = None  # None: to be read from what it does to the training error
    parameters: Mapping[str, Any] = field(default_factory=dict)
    rounds: int | None = None  # can be read off the model's own fit, after so many rounds

    @property
    def label(self) -> str:
        is_parameter = self.setting in map(public_name, self.parameters)
        return f"{self.setting}={self.value!r}" if is_parameter else self.setting


Ladder = list[Rung]
Spreads = Callable[[str], NDArray[np.float64]]  # of the columns that reach the named step


def as_pipeline(estimator: Any) -> Pipeline:
    """An unfitted copy as a pipeline, with every unset seed fixed so that reports repeat."""
    copy = clone(estimator)
    model = copy if type(copy) is Pipeline else Pipeline([(WRAPPER, copy)])
    unset = [path for path, value in model.get_params().items() if value is None]
    return model.set_params(**{path: 0 for path in unset if path.endswith("__random_state")})


def parts(model: Pipeline) -> Iterator[tuple[str, Any]]:
    """Every estimator within the model and its path, but for those that a search will retune."""
    nested = {path: part for path, part in model.get_params().items() if _is_estimator(part)}
    searches = tuple(f"{path}__" for path, part in nested.items() if belongs(part, "BaseSearchCV"))
    return ((path, part) for path, part in nested.items() if not path.startswith(searches))


def tunes_itself(model: Pipeline) -> bool:
    """Whether some part picks its own capacity by cross-validation."""
    return any(
        type(part).__name__.endswith("CV") or getattr(part, "degree", None) == "auto"
        for _, part in parts(model)
    )


def public_name(path: str) -> str:
    """A parameter as the caller knows it."""
    return path.removeprefix(f"{PRESET}__regressor__").split(")__", 1)[-1]


def known_ladders(model: Pipeline, rows: int, spreads: Spreads) -> list[Ladder]:
    """Both ways from each known setting, for folds of so many training rows."""
    ladders = []
    for path, part in parts(model):
        for setting in settings_of(part):
            own = _as_number(setting.name, part, rows, lambda: spreads(model.steps[-1][0]))
            if own is None:
                continue
            limit = _highest(setting.name, path, part, rows, model, spreads)
            for values, change in zip(
                _sides(setting, own), (setting.down, setting.up), strict=True
            ):
                usable = [value for value in values if value <= max(limit, own)]
                last = part is model[-1]
                ladders.append([_rung(path, part, setting, v, change, last) for v in usable])
    return [ladder for ladder in ladders if ladder]


def longer_training(model: Pipeline) -> list[Ladder]:
    """More iterations for each part that is trained by iterating."""
    return [
        [_named(f"{path}__max_iter", max(5 * part.max_iter, 1000), Change.LONGER_TRAINING)]
        for path, part in parts(model)
        if belongs(part, *ITERATIVE)
    ]


def named_rungs(model: Pipeline, capacity: str | Mapping[str, Iterable[Any]] | None) -> list[Rung]:
    """Rungs for the caller's own settings: the values given, or multiples of the model's."""
    named = {capacity: None} if isinstance(capacity, str) else capacity or {}
    parameters = {public_name(path): (path, value) for path, value in model.get_params().items()}
    rungs = []
    for name, values in named.items():
        if name not in parameters:
            known = ", ".join(sorted(set(parameters) - {WRAPPER}))
            raise ValueError(f"capacity names {name!r}, but the model's parameters are: {known}")
        path, own = parameters[name]
        rungs += [
            _named(path, value) for value in (_around(name, own) if values is None else values)
        ]
    return rungs


def _around(name: str, own: Any) -> list[float]:
    if isinstance(own, bool) or not isinstance(own, Real) or not 0 < float(own) < math.inf:
        raise ValueError(f"{name} is {own!r}, so list its values: capacity={{{name!r}: [...]}}")
    if isinstance(own, Integral):
        multiples = {max(round(int(own) * 2.0**power), 1) for power in (-4, -3, -2, -1, 1, 2, 3)}
        return sorted(multiples - {int(own)})
    powers = (-4, -3, -2, -1, -0.5, 0.5, 1, 2, 3, 4)
    return [float(f"{float(own) * 10**power:.2g}") for power in powers]


def _is_estimator(part: object) -> bool:
    return hasattr(part, "get_params") and not isinstance(part, type)


def _named(path: str, value: object, change: Change | None = None) -> Rung:
    value = value.item() if isinstance(value, np.generic) else value
    return Rung(public_name(path), value, change, {path: value})


def _as_number(name: str, part: Any, rows: int, final_spreads: Callable[[], Any]) -> float | None:
    """Where the part's own value stands on the ladder; None if it has no place there."""
    value = getattr(part, name)
    if name == "gamma" and not isinstance(value, Real):
        spreads = final_spreads()
        variance = np.mean(np.square(spreads)) if value == "scale" else 1.0
        return float(1 / (len(spreads) * (variance or 1.0)))
    if name == "hidden_layer_sizes":
        return float(max(np.ravel(value), default=0)) or None
    if value is None or (name == "C" and getattr(part, "penalty", "") is None):
        return math.inf
    if name.startswith("min_samples") and isinstance(value, float):
        return value * rows
    if name == "n_components" and not isinstance(value, Integral):
        return None
    return float(value) if isinstance(value, Real) else None


def _sides(setting: Setting, own: float) -> tuple[list[float], list[float]]:
    """The values with less capacity than `own` and those with more, nearest first."""
    ladder = setting.ladder
    near = 1.4 if isinstance(ladder[0], float) else 1.1  # too close to differ
    below = sorted((value for value in ladder if value * near < own), reverse=True)
    above = sorted(value for value in ladder if value > own * near)
    return (below, above) if ladder[0] <= ladder[-1] else (above, below)


def _highest(
    name: str, path: str, part: Any, rows: int, model: Pipeline, spreads: Spreads
) -> float:
    """The highest value of a setting that the rows and columns allow."""
    if name in ("n_neighbors", "min_samples_leaf", "n_knots"):
        return rows / 2
    if name not in ("k", "n_components") and not type(part).__name__.startswith("Polynomial"):
        return math.inf
    step = path.split("__")[0]
    inputs = len(spreads(step))
    if name != "degree":
        return math.inf if name == "alpha" else min(inputs, rows)
    if step != path and belongs(part, "PolynomialFeatures"):
        # It sees only some of that step's columns: at most as many as would give the final width.
        width = len(spreads(model.steps[-1][0]))
        inputs = next(k for k in count(1) if math.comb(max(part.degree, 1) + k, k) > width)
    most = min(MOST_MONOMIALS, 5 * rows)
    return next(d for d in count() if math.comb(d + 1 + inputs, inputs) > most)


def _rung(path: str, part: Any, setting: Setting, value: Any, change: Change, last: bool) -> Rung:
    name = setting.name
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
    staged = last and belongs(part, *BOOSTING) and name in ("n_estimators", "max_iter")
    rounds = value if staged and change is Change.LESS_CAPACITY else None
    return Rung(public_name(f"{path}__{name}"), value, change, parameters, rounds)
