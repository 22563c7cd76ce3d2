"""A fitted polynomial. What takes another pass over the rows is computed when first read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .basis import Basis, blocks
from .candidates import Candidates, Family
from .coefficients import expand, refine
from .factor import Factor
from .factorize import left_open
from .inputs import Data, Floats, Indices, Mask, as_points, column_names, non_negative
from .leave_one_out import held_out_errors
from .monomials import to_monomials
from .penalty import Penalty, Problem, penalised_monomials
from .ridge import Ridge
from .search import LOOK_AHEAD, Choice


@dataclass(frozen=True)
class Interval:
    """Predictions, each with its own interval."""

    prediction: Floats
    lower: Floats
    upper: Floats


class Model:
    """What `overfit.fit` returns. `curve` is the search behind an automatic degree or alpha."""

    def __init__(
        self, data: Data, basis: Basis, factor: Factor, penalty: Penalty | None, choice: Choice
    ) -> None:
        """`basis` and `factor` may be of a higher degree than the choice."""
        self.degree, self.alpha, self.curve = choice.degree, choice.alpha, choice.curve
        self.notes, self._inflation, self._top = choice.notes, choice.inflation, (basis, factor)
        basis, alpha = basis.leading(choice.degree), choice.alpha
        factor = factor.leading(basis.size)
        self.rank = factor.rank
        self._data, self._basis, self._factor, self._penalty = data, basis, factor, penalty
        self._ridge = Ridge.of(Problem(basis, factor, penalty, [alpha], data)) if alpha else None
        if self._ridge is None:
            self._own, self._coefficients = basis, factor.solve(basis.size)
        else:  # ridge may need a basis of its own, in which it can see more of the rank
            parts = self._ridge.parts
            self._own, self._coefficients = parts.problem.basis, parts.coefficients[:, 0]
            self.rank = max(self.rank, parts.problem.factor.rank)

    def __repr__(self) -> str:
        return (
            f"<overfit.Model: degree {self.degree}, alpha {self.alpha:g}, "
            f"{self._data.n} rows, {len(self._data.x)} input(s)>"
        )

    def predict(self, x: ArrayLike) -> Floats:
        """The polynomial's value at each row of `x`."""
        return self._at(x, self._predict)

    @property
    def powers(self) -> Indices:
        """The exponents of each monomial, (p, k), the constant first."""
        return self._basis.powers.copy()

    @cached_property
    def coef(self) -> Floats:
        """The coefficient of each monomial in `powers`, in the units of x and y."""
        data, basis, ridge = self._data, self._basis, self._ridge
        if ridge is None:
            return expand(data, basis, *refine(data, basis, self._factor, self._coefficients))
        beta = ridge.monomials()
        if self._penalty is not None:
            return expand(data, penalised_monomials(basis, self._penalty), beta)
        coef = beta.astype(np.float64) * data.unit
        coef[0] += data.offset
        return coef

    @cached_property
    def coef_std(self) -> Floats:
        """The standard error of each of `coef`; inf for one that the data leave open.

        It takes the degree as given and, under a penalty, leaves out the bias.
        """
        basis, factor, ridge = self._basis, self._factor, self._ridge
        with np.errstate(all="ignore"):
            spread = to_monomials(basis, factor.directions)
            if ridge is not None:
                spread = spread @ (factor.r @ self._family.directions) * self._kept
            lengths = np.hypot.reduce(spread, axis=1)
            if ridge is None and not factor.determined:
                free = np.abs(to_monomials(basis, factor.null_space)).max(axis=1)
                lengths[free > 1e-6 * lengths * factor.lengths[0]] = np.inf
            return np.asarray(lengths * np.sqrt(self.noise_variance * self._inflation))

    @cached_property
    def train_mse(self) -> float:
        """The mean squared residual, weighted if the fit was."""
        data, total = self._data, 0.0
        for rows in blocks(data.n, self._basis.size):
            errors = data.target(rows) - self._coefficients @ self._own.columns(data.x[:, rows])
            total += float(
                errors @ (errors if data.weights is None else errors * data.weights[rows])
            )
        return total / data.total_weight * data.unit * data.unit

    @cached_property
    def loo_mse(self) -> float:
        """The mean squared error of predicting each row from the others; inf if one cannot be."""
        data, own = self._data, Candidates([self.degree], [self.alpha], self._penalty)
        errors = held_out_errors(data, self._basis, self._factor, own, [self._family])
        total = sum(float(np.vdot(block, block)) for block in errors)
        return total / data.total_weight * data.unit * data.unit

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal, for each row passed to `fit`: 0 for one that was left out."""
        data = self._data
        leverage = self._spread(data.x, self._kept)
        if data.weights is not None:
            leverage *= data.weights
        np.minimum(leverage, 1.0, out=leverage)
        if data.kept is None:
            return leverage
        every = np.zeros(len(data.kept))
        every[data.kept] = leverage
        return every

    @property
    def effective_parameters(self) -> float:
        """The trace of the hat matrix: the rank without a penalty, and less with one."""
        return float(self._kept.sum())

    @property
    def residual_degrees_of_freedom(self) -> float:
        """The trace of (I − H)², which is n − p without a penalty."""
        return self._data.n - len(self._kept) + float(np.sum(self._family.lost**2))

    @property
    def noise_variance(self) -> float:
        """The estimate of σ² for a row of weight 1; NaN if the fit interpolates."""
        freedom = self.residual_degrees_of_freedom
        return self.train_mse * self._data.total_weight / freedom if freedom else np.nan

    def leverage_at(self, x: ArrayLike) -> Floats:
        """φᵀ(XᵀX + αI)⁻¹φ at each row of `x`: what `leverage` is at the training rows."""
        return self._at(x, lambda points: self._spread(points, self._kept))

    def variance_at(self, x: ArrayLike) -> Floats:
        """The variance of the prediction over fresh noise, in units of σ²."""
        return self._at(x, lambda points: self._spread(points, self._kept**2))

    def hat(self, x: ArrayLike) -> Floats:
        """The (m, n) matrix that turns the y of the n fitted rows into the predictions at `x`."""
        new, old = (self._components(points) for points in (self._points(x)[0], self._data.x))
        return (new.T * self._kept) @ (
            old if self._data.weights is None else old * self._data.weights
        )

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
        points, known = self._points(x)[0], self._data.x
        outside = (points < known.min(1)[:, None]) | (points > known.max(1)[:, None])
        flags = outside.any(axis=0)
        inside = points[:, ~flags]
        gap = self._spread(inside, self._kept) > 2 * self._spread(known, self._kept).max()
        flags[~flags] = gap | left_open(self._basis, self._factor, inside)
        return np.asarray(flags)

    def _half_width(self, x: ArrayLike, level: float, own: float) -> Floats:
        """Of the textbook interval. `own` is the new observation's variance, in units of σ²."""
        freedom = self.residual_degrees_of_freedom / self._inflation
        scale = _student(freedom, level) * self.noise_variance**0.5 if freedom else np.inf
        half = scale * np.sqrt(self.leverage_at(x) * self._inflation + own)
        if not self.alpha:
            half[left_open(self._basis, self._factor, self._points(x)[0])] = np.inf
        return np.asarray(half)

    @cached_property
    def _less_biased(self) -> list["Model"]:
        """Unpenalised fits. Those of a higher degree must leave half of the spare rows spare."""
        basis, factor = self._top
        ranks = factor.ranks(basis.sizes)
        higher = range(self.degree + 1, min(self.degree + LOOK_AHEAD, basis.degree) + 1)
        degrees = [self.degree] if self.alpha else []
        degrees += [d for d in higher if 2 * ranks[d] <= self._data.n + self.rank]
        choices = [Choice(degree, 0.0, inflation=self._inflation) for degree in degrees]
        return [Model(self._data, basis, factor, None, choice) for choice in choices]

    @cached_property
    def _family(self) -> Family:
        factor, ridge = self._factor, self._ridge
        if ridge is None:
            return Family.of_factor(self._basis, factor, factor.directions, np.ones((self.rank, 1)))
        return Family.of_ridge(ridge)

    @property
    def _kept(self) -> Floats:
        return self._family.kept[:, 0]

    def _predict(self, points: Floats) -> Floats:
        if self._ridge is None:
            values = self._basis.evaluate(self._coefficients * self._data.unit, points)
        else:
            values = self._ridge.predict(points)[0] * self._data.unit
        values += self._data.offset
        return values

    def _components(self, points: Floats) -> Floats:
        return self._own.evaluate(self._family.orthonormal[0], points)

    def _spread(self, points: Floats, shares: Floats) -> Floats:
        spread = np.empty(points.shape[1])
        for rows in blocks(len(spread), self._basis.size):
            spread[rows] = shares @ self._components(points[:, rows]) ** 2
        return spread

    def _at(self, x: ArrayLike, compute: Callable[[Floats], Floats]) -> Floats:
        points, hidden = self._points(x)
        values = compute(points)
        return values if hidden is None else np.ma.MaskedArray(values, hidden)

    def _points(self, x: Any) -> tuple[Floats, Mask | None]:
        inputs, names, given = len(self._data.x), self._data.names, column_names(x)
        if names and given and names != given:
            if not set(names) <= set(given):
                raise ValueError(f"the model was fitted on columns {names}, and x has {given}")
            x = x[list(names)]
        points, hidden = as_points([float(x)] if isinstance(x, Real) else x, copy=False)
        if len(points) != inputs:
            raise ValueError(
                f"the model has {inputs} input(s) and x has {len(points)}; pass shape (m, {inputs})"
            )
        return points, hidden


def _student(freedom: float, level: float) -> float:
    from scipy.special import stdtrit  # slow to import, and needed only here

    return float(stdtrit(freedom, (1 + level) / 2))
