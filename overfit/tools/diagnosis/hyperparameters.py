"""The settings that govern each family's capacity, with the values worth trying."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .report import Change

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """A parameter, and values for it from the least capacity to the most."""

    name: str
    ladder: Sequence[float]  # infinity stands for None, which sets no limit
    applies: Callable[[Parameters], object] = lambda _: True
    down: Change = Change.LESS_CAPACITY
    up: Change = Change.MORE_CAPACITY


def _if_set(name: str, ladder: Sequence[float], unset: object = None) -> Setting:
    return Setting(name, ladder, lambda parameters: parameters[name] != unset)


def _step(name: str) -> Setting:
    ladder = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
    gentler, faster = Change.GENTLER_TRAINING, Change.LONGER_TRAINING
    return Setting(name, ladder, lambda p: p.get("solver") != "lbfgs", gentler, faster)


RISING = tuple(float(f"{digit}e{power}") for power in range(-9, 13) for digit in (1, 3))
FALLING = RISING[::-1]
COUNTS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 120, 200, 300, 500, 1000, 3000)
COARSE = (1, 3, 10, 30, 100, 300, 1000, 3000)
DEGREES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15)

ALPHA = Setting("alpha", FALLING)
KERNEL = (
    Setting("gamma", RISING, lambda p: p["kernel"] in ("rbf", "laplacian", "poly", "polynomial")),
    Setting("degree", DEGREES[:6], lambda p: p["kernel"] in ("poly", "polynomial")),
)
PRUNING = (
    _if_set("max_leaf_nodes", (2, 4, 8, 16, 32, 128, math.inf)),
    _if_set("min_samples_split", (1000, 300, 100, 30, 10, 2), unset=2),
    _if_set("min_impurity_decrease", FALLING, unset=0),
    _if_set("ccp_alpha", FALLING, unset=0),
)
LEAF = Setting("min_samples_leaf", COARSE[::-1])
RATE = Setting("learning_rate", (0.1,), down=Change.GENTLER_TRAINING)

# Keyed by the name of a class or of one of its bases.
FAMILIES: dict[str, tuple[Setting, ...]] = {
    "PolynomialRegression": (Setting("degree", (0, *DEGREES)), _if_set("alpha", FALLING, unset=0)),
    "PolynomialFeatures": (Setting("degree", DEGREES),),
    "SplineTransformer": (Setting("n_knots", COUNTS[1:10]),),
    "PCA": (_if_set("n_components", COUNTS),),
    "SelectKBest": (Setting("k", COUNTS),),
    "_BaseRidge": (ALPHA,),
    "ElasticNet": (ALPHA,),
    "LassoLars": (ALPHA,),
    "HuberRegressor": (ALPHA,),
    "QuantileRegressor": (ALPHA,),
    "_GeneralizedLinearRegressor": (ALPHA,),
    "BaseSGD": (ALPHA, _step("eta0")),
    "LogisticRegression": (  # scikit-learn 1.10 has alpha, and C only for those who still set it
        _if_set("C", RISING, unset="deprecated"),
        Setting("alpha", FALLING, lambda p: p.get("C", "deprecated") == "deprecated"),
    ),
    "LinearSVC": (Setting("C", RISING),),
    "LinearSVR": (Setting("C", RISING),),
    "BaseLibSVM": (Setting("C", RISING), *KERNEL),
    "KernelRidge": (ALPHA, *KERNEL),
    "NeighborsBase": (Setting("n_neighbors", COUNTS[::-1]),),
    "BaseDecisionTree": (
        Setting("max_depth", (1, 2, 3, 4, 5, 6, 8, 10, 14, math.inf)),
        LEAF,
        *PRUNING,
    ),
    "BaseForest": (
        _if_set("max_depth", (1, 2, 4, 8, math.inf)),
        LEAF,
        Setting("n_estimators", (100,), lambda p: p["n_estimators"] < 20),
        *PRUNING,
    ),
    "BaseGradientBoosting": (
        Setting("n_estimators", COARSE),
        Setting("max_depth", (1, 2, 3, 5, 8)),
        RATE,
        _if_set("min_samples_leaf", LEAF.ladder, unset=1),
    ),
    "BaseHistGradientBoosting": (
        Setting("max_iter", COARSE),
        Setting("max_leaf_nodes", (2, 4, 10, 31, 100)),
        _if_set("max_depth", (1, 2, 4, math.inf)),
        LEAF,
        RATE,
    ),
    "BaseWeightBoosting": (Setting("n_estimators", COARSE),),
    "BaseMultilayerPerceptron": (
        Setting("hidden_layer_sizes", (2, 8, 32, 128)),
        Setting("alpha", (1e3, 100, 10, 1, 0.1, 1e-2, 1e-4)),
        _step("learning_rate_init"),
    ),
}
ITERATIVE = ("BaseMultilayerPerceptron", "BaseSGD", "LogisticRegression")
BOOSTING = ("BaseGradientBoosting", "BaseHistGradientBoosting")
SCALE_SENSITIVE = (
    *ITERATIVE,
    *("_BaseRidge", "ElasticNet", "LinearSVC", "LinearSVR"),
    *("BaseLibSVM", "KernelRidge", "NeighborsBase"),
)


def belongs(estimator: object, *families: str) -> bool:
    """Whether the estimator's class, or a base of it, has one of these names."""
    return any(base.__name__ in families for base in type(estimator).__mro__)


def settings_of(estimator: Any) -> list[Setting]:
    """The table's settings that have an effect on this estimator, as it is configured."""
    known = [s for base in type(estimator).__mro__ for s in FAMILIES.get(base.__name__, ())]
    parameters = estimator.get_params(deep=False)
    return [s for s in known if s.name in parameters and s.applies(parameters)]
