"""The named models of `overfit diagnose`, each ready for numbers with gaps and for text."""

import ast
from collections.abc import Sequence
from typing import Any

import polars as pl
from sklearn import ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from overfit.polynomial.estimator import PolynomialRegression

from .estimators import PRESET

MOST_CATEGORIES = 30
# name: (regressor, classifier)
MODELS: dict[str, tuple[Any, Any]] = {
    "linear": (linear_model.LinearRegression(), linear_model.LogisticRegression(max_iter=1000)),
    "ridge": (linear_model.Ridge(), linear_model.RidgeClassifier()),
    "lasso": (linear_model.Lasso(), None),
    "logistic": (None, linear_model.LogisticRegression(max_iter=1000)),
    "polynomial": (PolynomialRegression(degree=2), None),
    "knn": (neighbors.KNeighborsRegressor(), neighbors.KNeighborsClassifier()),
    "tree": (tree.DecisionTreeRegressor(), tree.DecisionTreeClassifier()),
    "forest": (ensemble.RandomForestRegressor(), ensemble.RandomForestClassifier()),
    "boosting": (
        ensemble.HistGradientBoostingRegressor(),
        ensemble.HistGradientBoostingClassifier(),
    ),
    "svm": (svm.SVR(), svm.SVC()),
    "mlp": (neural_network.MLPRegressor(), neural_network.MLPClassifier()),
}


def preset(name: str, classify: bool, settings: Sequence[str], x: pl.DataFrame) -> Any:
    """The named model behind a step that fills gaps, standardises numbers and encodes text."""
    if MODELS[name][classify] is None:
        task = "classification" if classify else "regression"
        raise ValueError(f"--model {name} cannot do {task}")
    model = _configured(name, clone(MODELS[name][classify]), settings)
    complete = all(column.dtype.is_numeric() and not column.has_nulls() for column in x)
    if name == "polynomial" and complete:
        return model  # bare, it is judged by closed forms
    if name in ("svm", "mlp") and not classify:  # their defaults suit a y of unit spread
        model = TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
    texts = [j for j, kind in enumerate(x.dtypes) if kind == pl.String]
    numbers = [j for j in range(x.width) if j not in texts]
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(
        drop="if_binary",
        handle_unknown="infrequent_if_exist",
        max_categories=MOST_CATEGORIES,
        sparse_output=False,
    )
    steps = [
        ("numbers", make_pipeline(FunctionTransformer(_floats), fill, StandardScaler()), numbers),
        ("texts", encode, texts),
    ]
    return Pipeline([("columns", ColumnTransformer(steps)), (PRESET, model)])


def _floats(frame: pl.DataFrame) -> Any:
    return frame.cast(pl.Float64).to_numpy(writable=True)


def _configured(name: str, model: Any, settings: Sequence[str]) -> Any:
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or key not in model.get_params():
            known = ", ".join(model.get_params())
            raise ValueError(f"--set {setting}: write NAME=VALUE, with a name of {name}: {known}")
        try:
            value = ast.literal_eval(text)
        except (SyntaxError, ValueError):
            value = text  # a bare word, as in kernel=linear
        model.set_params(**{key: value})
    return model
