"""Looking inside an estimator, and making a copy of it that can be fitted many times."""

import copy
from collections.abc import Iterator
from inspect import signature
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .hyperparameters import OUTSIDE_BOOSTERS, belongs, settings_of

WRAPPER = "(model)"  # the step that holds an estimator which is not a pipeline
PRESET = "(preset)"  # the step that holds one of the command's named models
EARLY_STOPPING = ("early_stopping", "od_", "use_best_model", "callbacks")


def wrapped(estimator: Any) -> Pipeline:
    """The estimator itself, as a pipeline."""
    if belongs(estimator, "FrozenEstimator"):
        estimator = estimator.estimator
    return estimator if type(estimator) is Pipeline else Pipeline([(WRAPPER, estimator)])


def unwrapped(model: Pipeline) -> Any:
    return model[0] if model.steps[0][0] == WRAPPER else model


def as_pipeline(estimator: Any) -> Pipeline:
    """An unfitted copy as a pipeline, with every unset seed fixed so that reports repeat."""
    model = wrapped(estimator)
    given, fitted = model.get_params(), _fitted_parts(model)
    boosters = [path for path, part in given.items() if belongs(part, *OUTSIDE_BOOSTERS)]
    if memo := {id(given[path]): _refittable(fitted.get(path, given[path])) for path in boosters}:
        model = copy.deepcopy(model, memo)  # which puts in each one's place what the memo holds
    model = clone(model)
    unset = [path for path, value in model.get_params().items() if value is None]
    return model.set_params(**{path: 0 for path in unset if path.endswith("__random_state")})


def _refittable(booster: Any) -> Any:
    """A silent copy that writes no files, with the rounds at which the booster stopped early."""
    given = booster.get_params()
    if belongs(booster, "CatBoost"):
        # scikit-learn cannot clone a CatBoost model that holds a list, as cat_features is.
        given = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items()}
        given = {k: v for k, v in given.items() if k not in ("verbose", "silent", "verbose_eval")}
        given |= {"logging_level": "Silent", "allow_writing_files": False}
        if stopped := booster.is_fitted() and booster.tree_count_:
            given["learning_rate"] = booster.learning_rate_  # if unset, it depends on the rounds
            if texts := booster.get_cat_feature_indices():  # they may have been given to `fit`
                given["cat_features"] = tuple(texts)
    elif belongs(booster, "LGBMModel"):
        given["verbose"], stopped = -1, getattr(booster, "best_iteration_", 0)
    else:
        stopped = getattr(booster, "best_iteration", -1) + 1
    if stopped > 0:
        given = {k: v for k, v in given.items() if not k.startswith(EARLY_STOPPING)}
        given[settings_of(booster)[0].name] = stopped
    return type(booster)(**given)


def is_fitted(estimator: Any) -> bool:
    last = predictor(estimator)[1]
    try:
        check_is_fitted(last)
    except NotFittedError:
        return belongs(last, "CatBoost") and bool(last.is_fitted())
    return True


def parts(model: Pipeline) -> Iterator[tuple[str, Any]]:
    """Every estimator within the model and its path, but for those that are retuned or frozen."""
    nested = {path: part for path, part in model.get_params().items() if _is_estimator(part)}
    closed = [f"{p}__" for p in nested if belongs(nested[p], "BaseSearchCV", "FrozenEstimator")]
    return ((path, part) for path, part in nested.items() if not path.startswith(tuple(closed)))


def _fitted_parts(model: Pipeline) -> dict[str, Any]:
    """The parts by path. Where a wrapper, a stack or a vote has fitted a copy of one, that copy."""
    found = dict([*parts(model), predictor(model)])
    for path, part in list(found.items()):
        for member in getattr(part, "named_estimators_", {}).items():
            found |= {f"{path}__{p}": x for p, x in _fitted_parts(Pipeline([member])).items()}
    return found


def predictor(model: Any) -> tuple[str, Any]:
    """The path to the part that predicts, inside any pipelines and wrappers, and that part."""
    if isinstance(model, Pipeline):
        name, inner = model.steps[-1]
    elif getattr(model, "regressor", None) is not None:
        name, inner = "regressor", getattr(model, "regressor_", model.regressor)
    else:
        return "", model
    path, last = predictor(inner)
    return f"{name}__{path}".removesuffix("__"), last


def steps_to(model: Any, path: str) -> list[Any]:
    """The steps that X passes through on its way to the part at this path, and then that part."""
    name, _, rest = path.partition("__")
    if not (name and isinstance(model, Pipeline)):
        return [model]
    place = list(model.named_steps).index(name)
    return [step for _, step in model.steps[:place]] + steps_to(model[place], rest)


def weight_keyword(model: Any) -> str | None:
    """The keyword by which `fit` passes weights to the part that predicts, if that takes any."""
    if isinstance(model, Pipeline):
        keyword = weight_keyword(model[-1])
        return keyword and f"{model.steps[-1][0]}__{keyword}"
    inner = model.estimator if belongs(model, "BaseSearchCV") else getattr(model, "regressor", None)
    if inner is not None:
        return weight_keyword(inner)
    members = [member for _, member in getattr(model, "estimators", ()) if member != "drop"]
    if not all(map(weight_keyword, members)):
        return None
    taken = signature(model.fit).parameters.values()
    takes = any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in taken)
    return "sample_weight" if takes else None


class WeightedPipeline(Pipeline):  # type: ignore[misc]
    """A pipeline that takes plain `sample_weight`, which is what a stack or a vote hands on."""

    def fit(self, X: Any, y: Any, sample_weight: Any) -> Any:
        return super().fit(X, y, **{str(weight_keyword(self)): sample_weight})


def tunes_itself(part: Any) -> bool:
    """Whether it picks its own capacity by cross-validation."""
    return type(part).__name__.endswith("CV") or getattr(part, "degree", None) == "auto"


def choices(fitted: Any) -> dict[str, Any]:
    """What each search within a fitted estimator chose, by path."""
    chosen = {path: _chosen_by(part) for path, part in _fitted_parts(wrapped(fitted)).items()}
    return {path: choice for path, choice in chosen.items() if choice is not None}


def _chosen_by(search: Any) -> Any:
    """The plain estimator that a fitted search or a RidgeCV settled on; None for any other part."""
    if hasattr(search, "best_estimator_"):
        return unwrapped(as_pipeline(search.best_estimator_))
    plain = getattr(linear_model, type(search).__name__.removesuffix("CV"), None)
    if plain is None or not tunes_itself(search):
        return None
    names = "alpha" if hasattr(search, "alpha_") else "C", "l1_ratio"
    found = {name: getattr(search, f"{name}_", None) for name in names}
    given = search.get_params() | {k: np.ravel(v)[0] for k, v in found.items() if v is not None}
    shared = given.keys() & plain().get_params().keys() - {"precompute"}  # its values differ
    return plain(**{name: given[name] for name in shared})


def public_name(path: str) -> str:
    """A parameter as the caller knows it."""
    return path.removeprefix(f"{PRESET}__regressor__").split(")__", 1)[-1]


def _is_estimator(part: object) -> bool:
    return hasattr(part, "get_params") and not isinstance(part, type)
