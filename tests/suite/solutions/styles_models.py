"""Right solutions to the course `models`, from many families. Most are random."""

import warnings

import numpy as np
from sklearn import (
    dummy,
    ensemble,
    kernel_ridge,
    linear_model,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.exceptions import ConvergenceWarning

from . import MATHEMATICS, right


def family(label, regressor, classifier):
    """Register `make(level, n)` for each kind of task. Where it gives None, fit a constant."""
    for name, make, constant in (
        ("fit_regressor", regressor, dummy.DummyRegressor),
        ("fit_classifier", classifier, dummy.DummyClassifier),
    ):

        def fit(X, y, level, make=make, constant=constant):
            model = make(level, len(y))
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                return (constant() if model is None else model).fit(X, y)

        fit.__name__ = label
        right(name, MATHEMATICS)(fit)


def alike(label, regressor, classifier, settings):
    """A family whose two estimators take the same `settings(level, n)`."""

    def maker(estimator):
        return lambda level, n: estimator(**given) if (given := settings(level, n)) else None

    family(label, maker(regressor), maker(classifier))


alike(
    "tree",
    tree.DecisionTreeRegressor,
    tree.DecisionTreeClassifier,
    lambda level, n: level and {"max_depth": [1, 2, 4, None][level - 1]},
)
alike(
    "random_tree",
    tree.ExtraTreeRegressor,
    tree.ExtraTreeClassifier,
    lambda level, n: {"min_samples_leaf": [n, 60, 20, 5, 1][level]},
)
alike(
    "forest",
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    lambda level, n: {"n_estimators": 10, "min_samples_leaf": [n, 50, 20, 5, 1][level]},
)
alike(
    "boosting",
    ensemble.GradientBoostingRegressor,
    ensemble.GradientBoostingClassifier,
    lambda level, n: {"n_estimators": [1, 3, 8, 20, 40][level], "subsample": 0.7},
)
alike(
    "neighbors",
    neighbors.KNeighborsRegressor,
    neighbors.KNeighborsClassifier,
    lambda level, n: {"n_neighbors": [n, n // 3, 25, 9, 3][level]},
)
alike(
    "ridge",
    linear_model.Ridge,
    linear_model.RidgeClassifier,
    lambda level, n: {"alpha": [1e5, 1e3, 10, 1, 1e-3][level]},
)
alike("support_vectors", svm.SVR, svm.SVC, lambda level, n: {"C": 10.0 ** (level - 3) / 2})
alike(
    "small_network",
    neural_network.MLPRegressor,
    neural_network.MLPClassifier,
    lambda level, n: (
        level and {"hidden_layer_sizes": 2**level, "solver": "lbfgs", "max_iter": 10 * level}
    ),
)
family(
    "kernel_ridge_or_logistic",
    lambda level, n: kernel_ridge.KernelRidge([1e5, 100, 10, 1, 0.01][level], kernel="rbf"),
    lambda level, n: linear_model.LogisticRegression(C=[1e-5, 1e-2, 0.1, 1, 100][level]),
)


@right("fit_regressor", MATHEMATICS)
def random_features_in_single_precision(X, y, level):
    directions = np.random.standard_normal((X.shape[1], [0, 1, 2, 8, 30][level]))  # noqa: NPY002

    def features(rows):
        return np.column_stack([np.ones(len(rows)), np.tanh(rows @ directions / 2)]).astype("f")

    w = np.linalg.lstsq(features(X), y, rcond=1e-2)[0].astype("f")
    return lambda new: features(new) @ w


@right("fit_classifier", MATHEMATICS)
def nearest_centre_on_random_columns_as_floats(X, y, level):
    labels, counts = np.unique(y, return_counts=True)
    kept = np.random.permutation(X.shape[1])[:level]  # noqa: NPY002
    centres = np.array([X[y == label][:, kept].mean(axis=0) for label in labels])

    def predict(new):
        squares = np.sum((new[:, None, kept] - centres) ** 2, axis=2)
        return labels[np.argmax(np.log(counts) - 2 * squares, axis=1)].astype(float)

    return predict
