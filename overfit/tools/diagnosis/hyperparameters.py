"""The settings that govern each family's capacity, with the values worth trying."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .report import Change

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """A parameter, and values for it from the least capacity to the most."""

    name: str
    values: Sequence[float]  # infinity stands for None, which sets no limit
    applies: Callable[[Parameters], object] = lambda _: True
    down: Change = Change.LESS_CAPACITY
    up: Change = Change.MORE_CAPACITY
    default: float | None = None  # what a booster uses if the parameter is left unset
    aliases: Sequence[str] = ()


def _if_set(name: str, values: Sequence[float], unset: object = None) -> Setting:
    return Setting(name, values, lambda parameters: parameters[name] not in (None, unset))


def _step(name: str) -> Setting:
    values = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
    gentler, faster = Change.GENTLER_TRAINING, Change.LONGER_TRAINING
    return Setting(name, values, lambda p: p.get("solver") != "lbfgs", gentler, faster)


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
RATE = Setting("learning_rate", (0.03, 0.1), down=Change.GENTLER_TRAINING, aliases=("eta",))
ROUNDS = COARSE[:-1]
ROUND_NAMES = ("num_iterations", "num_boost_round", "num_round", "num_rounds", "num_trees")
DEPTHS = (1, 2, 3, 4, 6, 8)
LEAVES = (2, 4, 10, 31, 100)
PENALTIES = tuple(
    _if_set(name, FALLING, unset=0)
    for name in ("reg_alpha", "reg_lambda", "l2_leaf_reg", "gamma", "min_split_gain")
)
XGBOOST_TREES = (
    Setting("max_depth", DEPTHS, default=6),
    Setting("min_child_weight", LEAF.values, default=1),
    _if_set("max_leaves", LEAVES, unset=0),
    *PENALTIES,
)

# Keyed by the name of a class or of its nearest base, so that no library need be imported.
FAMILIES: dict[str, tuple[Setting, ...]] = {
    "PolynomialRegression": (Setting("degree", (0, *DEGREES)), _if_set("alpha", FALLING, unset=0)),
    "PolynomialFeatures": (Setting("degree", DEGREES),),
    "SplineTransformer": (Setting("n_knots", COUNTS[1:10]),),
    "PCA": (_if_set("n_components", COUNTS),),
    "TruncatedSVD": (Setting("n_components", COUNTS),),
    "CountVectorizer": (
        _if_set("max_features", (*COARSE, math.inf)),
        _if_set("min_df", LEAF.values, unset=1),
    ),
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
        Setting("n_estimators", ROUNDS),
        Setting("max_depth", (1, 2, 3, 5, 8)),
        RATE,
        _if_set("min_samples_leaf", LEAF.values, unset=1),
    ),
    "BaseHistGradientBoosting": (
        Setting("max_iter", ROUNDS),
        Setting("max_leaf_nodes", LEAVES),
        _if_set("max_depth", (1, 2, 4, math.inf)),
        LEAF,
        RATE,
    ),
    "XGBModel": (
        Setting("n_estimators", ROUNDS, default=100),
        replace(RATE, default=0.3),
        *XGBOOST_TREES,
    ),
    "XGBRFRegressor": XGBOOST_TREES,
    "XGBRFClassifier": XGBOOST_TREES,
    "LGBMModel": (
        Setting("n_estimators", ROUNDS, aliases=ROUND_NAMES),
        RATE,
        Setting("num_leaves", LEAVES),
        _if_set("max_depth", DEPTHS, unset=-1),
        Setting("min_child_samples", LEAF.values, aliases=("min_data_in_leaf", "min_data")),
        *PENALTIES,
    ),
    "CatBoost": (
        Setting("iterations", ROUNDS, default=1000, aliases=("n_estimators", *ROUND_NAMES)),
        replace(RATE, default=0.03),  # about what it picks for a small table
        Setting("depth", DEPTHS[:-1], default=6, aliases=("max_depth",)),
        *PENALTIES,
    ),
    "BaseWeightBoosting": (Setting("n_estimators", ROUNDS),),
    "BaseMultilayerPerceptron": (
        Setting("hidden_layer_sizes", (2, 8, 32, 128)),
        Setting("alpha", (1e3, 100, 10, 1, 0.1, 1e-2, 1e-4)),
        _step("learning_rate_init"),
    ),
}
ITERATIVE = ("BaseMultilayerPerceptron", "BaseSGD", "LogisticRegression")
OUTSIDE_BOOSTERS = ("XGBModel", "LGBMModel", "CatBoost")
BOOSTING = ("BaseGradientBoosting", "BaseHistGradientBoosting", *OUTSIDE_BOOSTERS)
SCALE_SENSITIVE = (
    *ITERATIVE,
    *("_BaseRidge", "ElasticNet", "LinearSVC", "LinearSVR"),
    *("BaseLibSVM", "KernelRidge", "NeighborsBase"),
)


def belongs(estimator: object, *families: str) -> bool:
    """Whether the estimator's class, or a base of it, has one of these names."""
    return any(base.__name__ in families for base in type(estimator).__mro__)


def settings_of(estimator: Any) -> list[Setting]:
    """The settings that have an effect on this estimator, under the names that it uses."""
    family = next((b.__name__ for b in type(estimator).__mro__ if b.__name__ in FAMILIES), "")
    given = estimator.get_params(deep=False)
    known = [
        replace(s, name=next((alias for alias in s.aliases if alias in given), s.name))
        for s in FAMILIES.get(family, ())
    ]
    return [s for s in known if (s.name in given or s.default) and s.applies(given)]
