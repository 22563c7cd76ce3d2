"""`fit` as a scikit-learn regressor."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .fitting import fit
from .folds import CrossValidation
from .inputs import Floats, Indices


class PolynomialRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Polynomial least squares or ridge. The parameters are those of `overfit.fit`.

    Once fitted it has `model_`, the `overfit.Model`, and `degree_` and `alpha_` as chosen.
    `intercept_` is the constant, and `coef_` has the other monomials' coefficients, which
    `powers_` and `terms_` describe.
    """

    def __init__(
        self,
        degree: int | Literal["auto"] = "auto",
        alpha: float | Literal["auto"] = 0.0,
        *,
        penalty: str = "monomial",
        max_degree: int | None = None,
        cv: CrossValidation = "loo",
    ) -> None:
        self.degree = degree
        self.alpha = alpha
        self.penalty = penalty
        self.max_degree = max_degree
        self.cv = cv

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, k)."""
        if not _masked(X, y):
            X, y = validate_data(self, X, y, y_numeric=True)
        else:
            validate_data(self, X, y, skip_check_array=True)
        self.model_ = fit(
            X,
            y,
            self.degree,
            self.alpha,
            weights=sample_weight,
            penalty=self.penalty,
            max_degree=self.max_degree,
            cv=self.cv,
        )
        self.degree_, self.alpha_ = self.model_.degree, self.model_.alpha
        return self

    def predict(self, X: Any) -> Floats:
        """The polynomial's value at each row."""
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        # The model checks the values itself, so an array needs only its width checked.
        plain = _masked(X) or (type(X) is np.ndarray and X.ndim == 2)
        return self.model_.predict(validate_data(self, X, reset=False, skip_check_array=plain))

    @property
    def intercept_(self) -> float:
        return float(self.model_.coef[0])

    @property
    def coef_(self) -> Floats:
        return self.model_.coef[1:]

    @property
    def powers_(self) -> Indices:
        return self.model_.powers[1:]

    @property
    def terms_(self) -> list[str]:
        """The monomials of `coef_` by name, such as "weight^2 year"."""
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return [
            " ".join(f"{n}^{p}" if p > 1 else n for n, p in zip(names, row, strict=True) if p)
            for row in self.powers_
        ]


def _masked(*arrays: Any) -> bool:
    """scikit-learn's own checks would drop a mask and use the values under it."""
    return any(isinstance(array, np.ma.MaskedArray) for array in arrays)
