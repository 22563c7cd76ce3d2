"""The work of one task: prepare a fold, or fit one variant of the model on it and score it."""

import copy
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags

from .losses import Loss
from .sample import Split
from .sweeps import Rung

SCORED_ROWS = 2000  # enough training rows to measure training error on


@dataclass(frozen=True)
class Fold:
    """(x, y) to fit on, to measure training error on, and to hold out."""

    fit: tuple[Any, NDArray[Any]]
    train: tuple[Any, NDArray[Any]]
    test: tuple[Any, NDArray[Any]]


@dataclass(frozen=True)
class Score:
    """One fit's errors, or why there are none."""

    train: float = math.nan
    validation: float = math.nan
    by_row: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    out_of_iterations: bool = False
    failure: str | None = None


@contextmanager
def quietly() -> Iterator[None]:
    """Deliberately bad settings warn and overflow. Their scores say all that matters."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def prepare(head: Pipeline | None, tail: Pipeline, x: Any, y: Any, split: Split) -> Fold | Score:
    """Cut out a split's rows, and pass them through the steps that no rung changes."""
    train, test = split
    rows = (train, train[:: math.ceil(len(train) / SCORED_ROWS)], test)
    inputs = [_safe_indexing(x, part) for part in rows]
    try:
        with quietly():
            if _takes_kernel(tail if head is None else head):
                inputs = [part[:, train] for part in inputs]
            if head is not None:
                head = clone(head)
                # fit_transform may differ from transform, as it does for a target encoder.
                inputs = [head.fit_transform(inputs[0], y[train]), *map(head.transform, inputs[1:])]
    except Exception as error:  # a user's step can raise anything
        return _failed(error)
    return Fold(*((part, y[index]) for part, index in zip(inputs, rows, strict=True)))


def score(tail: Pipeline, rungs: Sequence[Rung], fold: Fold | Score, loss: Loss) -> list[Score]:
    """Fit the first rung. Any others are earlier rounds of the same boosted model."""
    if isinstance(fold, Score):
        return [fold] * len(rungs)
    try:
        with quietly():
            model = _fit(tail, rungs[0], *fold.fit)
            return [_score(model, fold, loss), *_earlier_rounds(model, rungs[1:], fold, loss)]
    except Exception as error:
        return [_failed(error)] * len(rungs)


def predict(model: Pipeline, rung: Rung, x: Any, y: NDArray[Any], new_x: Any) -> Any:
    """The rung's predictions at new inputs, or None if it cannot make them."""
    try:
        with quietly():
            predicted = np.reshape(_fit(model, rung, x, y).predict(copy.deepcopy(new_x)), -1)
    except Exception:
        return None
    return predicted if predicted.dtype.kind != "f" or np.isfinite(predicted**2).all() else None


def _fit(steps: Pipeline, rung: Rung, x: Any, y: NDArray[Any]) -> Any:
    model = clone(steps).set_params(**clone(dict(rung.parameters), safe=False))
    model = model[0] if len(model) == 1 else model
    model.fit(*copy.deepcopy((x, y)))  # the rows are reused, and a fit may work in place
    return model


def _score(model: Any, fold: Fold, loss: Loss) -> Score:
    def by_row(x: Any, y: NDArray[Any]) -> NDArray[np.float64]:
        return loss.by_row(y, model.predict(copy.deepcopy(x)))

    held_out = by_row(*fold.test)
    if loss.scorer is None:
        errors = [by_row(*fold.train).mean(), held_out.mean()]
    else:
        errors = [loss.by_scorer(model, *copy.deepcopy(part)) for part in (fold.train, fold.test)]
    if not np.isfinite(errors).all():
        return Score(failure="its predictions are non-finite")
    return Score(float(errors[0]), float(errors[1]), held_out, _out_of_iterations(model))


def _earlier_rounds(model: Any, rungs: Sequence[Rung], fold: Fold, loss: Loss) -> list[Score]:
    if not rungs:
        return []
    wanted = [rung.rounds or 0 for rung in rungs]
    errors = np.zeros((2, len(rungs)))
    for row, (x, y) in zip(errors, (fold.train, fold.test), strict=True):
        for done, predicted in enumerate(model.staged_predict(x), start=1):
            # A model that stopped early stands for every later round too.
            row[np.greater_equal(wanted, done)] = loss.by_row(y, predicted).mean()
            if done == max(wanted):
                break
    return [Score(float(train), float(validation)) for train, validation in errors.T]


def _out_of_iterations(model: Any) -> bool:
    if isinstance(model, Pipeline):
        return _out_of_iterations(model[-1])
    if hasattr(model, "regressor_"):
        return _out_of_iterations(model.regressor_)
    done, limit = getattr(model, "n_iter_", None), getattr(model, "max_iter", None)
    return bool(done is not None and limit and np.max(done) >= limit > 0)


def _takes_kernel(steps: Pipeline) -> bool:
    first = steps.steps[0][1]
    return hasattr(first, "__sklearn_tags__") and bool(get_tags(first).input_tags.pairwise)


def _failed(error: Exception) -> Score:
    return Score(failure=" ".join(str(error).strip().split("\n")[0].split()) or repr(error))
