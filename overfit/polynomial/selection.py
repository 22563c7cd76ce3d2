"""Training and validation error along a range of settings, and the setting to choose."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .inputs import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Curve:
    """Errors for each of `values`, which are degrees, alphas or training sizes, as `name` says.

    `best` is the value with the lowest validation error. `simplest` is the simplest value whose
    error exceeds that by no more than its `margin`, the excess that noise explains: the best's
    standard error, or twice the standard error of the difference from the best if that is less.
    The first alone would pass over a small term that many rows prove to be there.
    """

    name: str
    values: NDArray[Any]
    train_mse: Floats
    validation_mse: Floats
    standard_error: Floats
    margin: Floats
    best: Any
    simplest: Any

    @classmethod
    def of(
        cls,
        name: str,
        values: ArrayLike,
        train: Floats,
        validation: Floats,
        covariance: Floats,
        rounding: float = 0.0,
        caution: float = 1.0,
    ) -> "Curve":
        """From the mean validation errors and their covariance, or just their variances.

        Errors within `rounding` of each other are a tie, which the simpler value wins. `caution`
        widens the standard error of a difference.
        """
        values = np.asarray(values)
        order = (-values if name == "alpha" else values).argsort(kind="stable")
        known = np.isfinite(validation)
        validation = np.where(known, validation, np.inf)
        best = order[(validation[order] <= validation.min() + rounding).argmax()]
        variance = covariance.diagonal() if covariance.ndim == 2 else covariance
        with np.errstate(invalid="ignore"):
            error = np.where(known, np.sqrt(np.maximum(variance, 0)), np.inf)
            margin = np.full(len(values), error[best])
            if covariance.ndim == 2:
                paired = np.sqrt(np.maximum(variance + variance[best] - 2 * covariance[best], 0))
                margin = np.fmin(margin, 2 * caution * paired)
        margin = np.where(np.isfinite(margin), margin, 0.0) + rounding
        simplest = order[(validation <= validation[best] + margin)[order].argmax()]
        chosen = values.item(best), values.item(simplest)
        return cls(name, values, train, validation, error, margin, *chosen)

    @classmethod
    def from_folds(
        cls,
        values: ArrayLike,
        train: Floats,
        validation: Floats,
        name: str = "degree",
        rounding: float = 0.0,
    ) -> "Curve":
        """From errors of shape (folds, values). One fold has no standard error: NaN."""
        folds, mean = len(validation), validation.mean(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            covariance = (validation - mean).T @ (validation - mean) / (folds * (folds - 1))
        # Folds share training rows, so they vary about 1.5 times less than fresh samples would
        # (Nadeau and Bengio). And few folds pin a spread down loosely, as Student's t allows for.
        caution = 1.5 * (folds + 1) / max(folds - 1, 1)
        return cls.of(name, values, train.mean(axis=0), mean, covariance, rounding, caution)

    def in_units(self, unit: float) -> "Curve":
        """The curve for y times `unit`."""
        fields = "train_mse", "validation_mse", "standard_error", "margin"
        with np.errstate(over="ignore"):
            return replace(self, **{name: getattr(self, name) * unit * unit for name in fields})

    def plot(self) -> "Figure":
        """Both errors against the values."""
        from .plot import curve_figure

        return curve_figure(self)
