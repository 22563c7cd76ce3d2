"""A short list of named models, each ready for numbers with gaps and for text."""

from collections.abc import Sequence
from typing import Any

from sklearn import ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..estimator import PolynomialRegression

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


def preset(name: str, classify: bool, numbers: Sequence[str], texts: Sequence[str]) -> Pipeline:
    """The named model behind a step that fills gaps, standardises numbers and encodes text."""
    model = MODELS[name][classify]
    if name in ("svm", "mlp") and not classify:  # their defaults suit a y of unit spread
        model = TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(
        drop="first" if name == "polynomial" else "if_binary",
        handle_unknown="infrequent_if_exist",
        max_categories=MOST_CATEGORIES,
        sparse_output=False,
    )
    steps = [
        ("numbers", make_pipeline(fill, StandardScaler()), list(numbers)),
        ("texts", encode, list(texts)),
    ]
    return Pipeline([("columns", ColumnTransformer(steps)), ("model", model)])
