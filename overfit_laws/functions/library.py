"""The library in the declared signatures: what the laws judge when no file is named."""

from typing import Any

import numpy as np

from .conventions import Array


def fit(x: Array, y: Array, degree: int, alpha: float = 0.0) -> Any:
    from overfit.polynomial import fitting

    return fitting.fit(x, y, degree, alpha)


def mse(y: Array, predicted: Array) -> float:
    """The held-out error, on the residuals, of a constant that is fitted to two zeros."""
    from overfit.polynomial.curves import validation_curve

    residuals = np.concatenate([[0.0, 0.0], np.subtract(y, predicted, dtype=float)])
    rows = np.arange(len(residuals))
    return validation_curve(rows, residuals, [0], cv=[(rows[:2], rows[2:])]).validation_mse[0]


def folds(n: int, k: int, rng: np.random.Generator) -> Any:
    from overfit.polynomial.folds import shuffled_folds

    return shuffled_folds(n, k, rng)


def held_out_predictions(x: Array, y: Array, degree: int, folds: list[Array]) -> Array:
    from sklearn.model_selection import cross_val_predict

    from overfit.polynomial.estimator import PolynomialRegression

    splits = [(np.delete(np.arange(len(y)), fold), fold) for fold in folds]
    return cross_val_predict(PolynomialRegression(degree), x[:, None], y, cv=splits)


def loo_mse(x: Array, y: Array, degree: int) -> float:
    return fit(x, y, degree).loo_mse


def noise_variance(x: Array, y: Array, degree: int) -> float:
    return fit(x, y, degree).noise_variance


def select_degree(x: Array, y: Array, max_degree: int) -> int:
    from overfit.polynomial import fitting

    return fitting.fit(x, y, "auto", max_degree=max_degree).degree


def ridge(X: Array, y: Array, alpha: float) -> Array:
    return fit(X[:, 1:], y, 1, alpha).coef


def cv_error(X: Array, y: Array, alpha: float, folds: list[Array]) -> float:
    from overfit.polynomial.curves import ridge_path

    splits = [(np.delete(np.arange(len(y)), fold), fold) for fold in folds]
    scores = [ridge_path(X[:, 1:], y, 1, [alpha], [split]).validation_mse for split in splits]
    return float(np.mean(scores))


def learning_curve(
    X: Array, y: Array, X_val: Array, y_val: Array, alpha: float, sizes: Array
) -> Array:
    from overfit.polynomial import curves

    points = []
    for size in sizes:  # the library would draw each subset at random
        x, target, cv = _joined(X[:size], y[:size], X_val, y_val)
        curve = curves.learning_curve(x, target, 1, cv, sizes=[size], alpha=alpha)
        points.append([curve.train_mse, curve.validation_mse])
    return np.hstack(points)


def validation_curve(X: Array, y: Array, X_val: Array, y_val: Array, alphas: Array) -> Any:
    from overfit.polynomial.curves import ridge_path

    x, target, cv = _joined(X, y, X_val, y_val)
    curve = ridge_path(x, target, 1, alphas, cv)
    return curve.train_mse, curve.validation_mse


def _joined(X: Array, y: Array, X_val: Array, y_val: Array) -> tuple[Array, Array, Any]:
    """One table without the ones, and the split that parts it again."""
    train, held_out = np.split(np.arange(len(y) + len(y_val)), [len(y)])
    return np.vstack([X, X_val])[:, 1:], np.concatenate([y, y_val]), [(train, held_out)]
