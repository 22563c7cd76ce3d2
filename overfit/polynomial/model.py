"""A fitted polynomial. What takes another pass over the rows is computed when first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .basis import total_degree_powers
from .candidates import Fits
from .design import Design
from .inputs import Floats, Indices, Mask, non_negative
from .search import LOOK_AHEAD, Choice


@dataclass(frozen=True)
class Interval:
    """Predictions, each with its own interval."""

    prediction: Floats
    lower: Floats
    upper: Floats


class Model:
    """What `overfit.fit` returns. `curve` is the search behind an automatic degree or alpha."""

    def __init__(self, design: Design, choice: Choice) -> None:
        """The design may be of a higher degree than the choice."""
        self.degree, self.alpha, self.curve = choice.degree, choice.alpha, choice.curve
        self.notes, self._inflation = choice.notes, choice.inflation
        self._data, self._top, self._design = design.data, design, design.leading(self.degree)
        self._fits = Fits(self._design, [(self.degree, self.alpha)])
        self._fit = self._fits.families[0]

    def __repr__(self) -> str:
        return (
            f"<overfit.Model: degree {self.degree}, alpha {self.alpha:g}, "
            f"{self._data.n} rows, {len(self._data.x)} input(s)>"
        )

    def predict(self, x: ArrayLike) -> Floats:
        """The polynomial's value at each row of `x`."""
        return self._data.at(x, self._predict)

    @property
    def powers(self) -> Indices:
        """The exponents of each monomial, (p, k), the constant first."""
        return total_degree_powers(len(self._data.x), self.degree).copy()

    @property
    def rank(self) -> int:
        """How many coefficients the data determine."""
        return self._design.factor.rank

    @cached_property
    def coef(self) -> Floats:
        """The coefficient of each monomial in `powers`, in the units of x and y."""
        return self._fit.coef()

    @cached_property
    def coef_std(self) -> Floats:
        """The standard error of each of `coef`; inf for one that the data leave open.

        It takes the degree as given and, under a penalty, leaves out the bias. Without one, a
        redundant term such as a dummy's square is held at 0, and so has no error.
        """
        with np.errstate(all="ignore"):
            noise = np.sqrt(self.noise_variance * self._inflation)
            return np.asarray(self._fit.coef_spread() * noise)

    @cached_property
    def train_mse(self) -> float:
        """The mean squared residual, weighted if the fit was."""
        return self._data.mean_square(self._fit.training_rss())

    @cached_property
    def loo_mse(self) -> float:
        """The mean squared error of predicting each row from the others; inf if one cannot be."""
        squares = sum(float(np.vdot(block, block)) for block in self._fits.held_out())
        return self._data.mean_square(squares)

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal, for each row passed to `fit`: 0 for one that was left out."""
        kept = self._data.kept
        every = np.zeros(self._data.n if kept is None else len(kept))
        every[self._data.row_numbers] = np.minimum(self._fit.leverage(), 1.0)
        return every

    @property
    def effective_parameters(self) -> float:
        """The trace of the hat matrix: the rank without a penalty, and less with one."""
        return self._traces[0]

    @property
    def residual_degrees_of_freedom(self) -> float:
        """The trace of (I − H)², which is n − p without a penalty."""
        return self._traces[1]

    @property
    def noise_variance(self) -> float:
        """The estimate of σ² for a row of weight 1; NaN if the fit interpolates."""
        freedom = self.residual_degrees_of_freedom
        return self.train_mse * self._data.total_weight / freedom if freedom else np.nan

    def leverage_at(self, x: ArrayLike) -> Floats:
        """φᵀ(XᵀX + αI)⁻¹φ at each row of `x`: what `leverage` is at the training rows."""
        return self._data.at(x, self._fit.leverage_at)

    def variance_at(self, x: ArrayLike) -> Floats:
        """The variance of the prediction over fresh noise, in units of σ²."""
        return self._data.at(x, self._fit.variance_at)

    def hat(self, x: ArrayLike) -> Floats:
        """The (m, n) matrix that turns the y of the n fitted rows into the predictions at `x`."""
        hat = self._fit.hat(self._data.points(x)[0])
        return hat if self._data.weights is None else hat * self._data.weights

    def interval(
        self,
        x: ArrayLike,
        level: float = 0.95,
        kind: Literal["prediction", "mean"] = "prediction",
        weight: float | None = None,
    ) -> Interval:
        """Student's interval for a new observation at each row of `x`, or for the mean there.

        A chosen degree or a penalty brings bias, so the interval then grows to hold those of the
        less biased fits: with no penalty, and up to two degrees past a chosen one. It is ±inf where
        the data leave the prediction open. `weight` is the new observation's, by default the mean.
        """
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}")
        if kind not in ("prediction", "mean"):
            raise ValueError(f"kind must be 'prediction' or 'mean', not {kind!r}")
        weight = self._data.total_weight / self._data.n if weight is None else weight
        if not non_negative(weight, "weight"):
            raise ValueError("weight must be positive")
        own = (kind == "prediction") / weight
        prediction, half = self.predict(x), self._half_width(x, level, own)
        lower, upper = prediction - half, prediction + half
        for other in self._less_biased:
            centre, half = other.predict(x), other._half_width(x, level, own)
            if other.degree > self.degree:  # a higher degree has no say where it is left open
                half[np.isinf(half)] = -np.inf
            elif not other.residual_degrees_of_freedom:  # only held-out errors can show the bias
                centre, half = prediction, _student(self._data.n, level) * self.loo_mse**0.5
            lower, upper = np.minimum(lower, centre - half), np.maximum(upper, centre + half)
        return Interval(prediction, lower, upper)

    def extrapolates(self, x: ArrayLike) -> Mask:
        """Whether each row lies outside an input's range, or in a gap between the training rows.

        A gap is where the leverage is more than twice that of every training row, or where inputs
        that always moved together in training do not.
        """
        points, known = self._data.points(x)[0], self._data.x
        outside = (points < known.min(1)[:, None]) | (points > known.max(1)[:, None])
        flags = outside.any(axis=0)
        inside = points[:, ~flags]
        gap = self._fit.leverage_at(inside) > 2 * self._fit.leverage_at(known).max()
        flags[~flags] = gap | self._design.leaves_open(inside)
        return np.asarray(flags)

    def _half_width(self, x: ArrayLike, level: float, own: float) -> Floats:
        """Of the textbook interval. `own` is the new observation's variance, in units of σ²."""
        freedom = self.residual_degrees_of_freedom / self._inflation
        scale = _student(freedom, level) * self.noise_variance**0.5 if freedom else np.inf
        half = scale * np.sqrt(self.leverage_at(x) * self._inflation + own)
        if not self.alpha:
            half[self._design.leaves_open(self._data.points(x)[0])] = np.inf
        return np.asarray(half)

    @cached_property
    def _less_biased(self) -> list["Model"]:
        """Unpenalised fits. Those of a higher degree must leave half of the spare rows spare."""
        basis, factor = self._top.basis, self._top.factor
        ranks = factor.ranks(basis.sizes)
        higher = range(self.degree + 1, min(self.degree + LOOK_AHEAD, basis.degree) + 1)
        degrees = [self.degree] if self.alpha else []
        degrees += [d for d in higher if 2 * ranks[d] <= self._data.n + self.rank]
        return [Model(self._top, Choice(d, 0.0, inflation=self._inflation)) for d in degrees]

    @cached_property
    def _traces(self) -> tuple[float, float]:
        return self._fit.traces()

    def _predict(self, points: Floats) -> Floats:
        values = self._fit.predict(points)[0]
        values *= self._data.unit
        values += self._data.offset
        return np.asarray(values)


def _student(freedom: float, level: float) -> float:
    from scipy.special import stdtrit  # slow to import, and needed only here

    return float(stdtrit(max(freedom, 1), (1 + level) / 2))
