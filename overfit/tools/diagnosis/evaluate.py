"""The work of one task: prepare a fold, or fit one candidate on it and score it."""

import copy
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .estimators import WeightedPipeline, parts, predictor, unwrapped, weight_keyword
from .hyperparameters import belongs
from .losses import Loss
from .sample import Data, Split
from .sweeps import Candidate

SCORED_ROWS = 2000  # enough training rows to measure training error on


@dataclass(frozen=True)
class Fold:
    """Rows to fit on, to measure training error on, and to hold out."""

    fit: Data
    train: Data
    test: Data


@dataclass(frozen=True)
class Score:
    """One fit's training error and its responses on the held-out rows, or why there are none."""

    train: float = math.nan
    responses: NDArray[Any] = field(default_factory=lambda: np.zeros(0))
    by_row: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    out_of_iterations: bool = False
    failure: str | None = None


@contextmanager
def quietly() -> Iterator[None]:
    """Deliberately bad settings warn and overflow. Their scores say all that matters."""
    # Weights and groups are handed over by `fit`, whether or not the parts have requested them.
    unrouted = config_context(enable_metadata_routing=False)
    with warnings.catch_warnings(), np.errstate(all="ignore"), unrouted:
        warnings.simplefilter("ignore")
        yield


def prepare(model: Pipeline, cut: int, data: Data, split: Split) -> Fold | Score:
    """Cut out a split's rows, and pass them through the model's first `cut` steps."""
    train, test = split
    subsets = list(map(data.take, (train, train[:: math.ceil(len(train) / SCORED_ROWS)], test)))
    inputs = [part.x for part in subsets]
    try:
        with quietly():
            if _takes_kernel(model):
                inputs = [part[:, train] for part in inputs]
            if cut:
                head = _with_groups(clone(model[:cut]), subsets[0])
                # fit_transform may differ from transform, as it does for a target encoder.
                first = head.fit_transform(inputs[0], subsets[0].y)
                inputs = [first, *map(head.transform, inputs[1:])]
    except Exception as error:  # a user's step can raise anything
        return _failed(error)
    return Fold(*(replace(part, x=x) for part, x in zip(subsets, inputs, strict=True)))


def fit(steps: Pipeline, candidate: Candidate, data: Data) -> Any:
    """The candidate, fitted with the rows' weights and groups."""
    steps = _with_groups(candidate.applied_to(steps), data)
    model, data = unwrapped(steps), copy.deepcopy(data)  # a fit may work on the rows in place
    keyword = data.weights is not None and weight_keyword(model)
    for _, part in parts(steps) if keyword else ():
        for name, member in getattr(part, "estimators", ()):
            if isinstance(member, Pipeline):
                part.set_params(**{name: WeightedPipeline(member.steps)})
    with quietly():
        model.fit(data.x, data.y, **({keyword: data.weights} if keyword else {}))
    return model


def score(tail: Pipeline, candidate: Candidate, fold: Fold | Score, loss: Loss) -> Score:
    """Fit the candidate to the fold, unless it comes fitted, and score it."""
    if isinstance(fold, Score):
        return fold
    try:
        with quietly():
            model, seen = candidate.fitted, fold.fit
            if model is None:
                model, seen = fit(tail, candidate, fold.fit), fold.train
            train = loss.measure(seen, loss.responses(model, copy.deepcopy(seen)))
            by_row = held_out = loss.responses(model, copy.deepcopy(fold.test))
            if loss.scorer is not None:
                by_row = loss.by_row(fold.test.y, model.predict(copy.deepcopy(fold.test.x)))
    except Exception as error:
        return _failed(error)
    if not np.isfinite([train, by_row.sum()]).all():
        return Score(failure=f"its {loss.name} is not finite")
    return Score(train, held_out, by_row, _out_of_iterations(predictor(model)[1]))


def predict(model: Pipeline, candidate: Candidate, data: Data, new_x: Any) -> Any:
    """The candidate's predictions at new inputs, or None if it cannot make them."""
    try:
        with quietly():
            predicted = np.reshape(fit(model, candidate, data).predict(copy.deepcopy(new_x)), -1)
    except Exception:
        return None
    return predicted if predicted.dtype.kind != "f" or np.isfinite(predicted**2).all() else None


def _with_groups(model: Pipeline, data: Data) -> Pipeline:
    """Each part whose `cv` needs groups gets the splits that it would make with them."""
    for path, cv in model.get_params().items() if data.groups is not None else ():
        if belongs(cv, "GroupsConsumerMixin"):
            model.set_params(**{path: list(cv.split(data.y, data.y, data.groups))})
    return model


def _out_of_iterations(model: Any) -> bool:
    done, limit = getattr(model, "n_iter_", None), getattr(model, "max_iter", None)
    return bool(done is not None and limit and np.max(done) >= limit > 0)


def _takes_kernel(steps: Pipeline) -> bool:
    first = steps.steps[0][1]
    return hasattr(first, "__sklearn_tags__") and bool(get_tags(first).input_tags.pairwise)


def _failed(error: Exception) -> Score:
    return Score(failure=" ".join(str(error).strip().split("\n")[0].split()) or repr(error))
