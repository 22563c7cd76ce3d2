"""Least-squares polynomials, judged by closed forms.

Cross-validation is a poor judge of a polynomial on few points: leaving out an end point turns
interpolation into extrapolation, and a high degree's rare huge errors are easily missed. But the
expected squared error of degree d at a new input is known exactly:

    σ² (1 + leverage of that input) + bias²

Nested F-tests find the lowest degree that leaves no bias to be seen. A fit a little above it
estimates σ², and what a lower degree's residuals hold beyond σ² is its bias². What a higher degree
adds to that fit is noise, so its mean square at new inputs adds to the error.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from overfit.polynomial.by_degree import fit_degrees
from overfit.polynomial.fitting import fit
from overfit.polynomial.inputs import Floats

from .alternatives import Baseline
from .estimators import public_name
from .hyperparameters import belongs
from .report import Change, Lever
from .sample import Sample
from .search import lever
from .sweeps import Candidate
from .synthetic_inputs import quantiles, synthetic_columns
from .verdicts import Evidence

METHOD = "closed forms: nested F-tests and prediction leverage"
LEVEL = 0.005  # of each F-test; a degree faces several
MOST_COEFFICIENTS = 300
MOST_NEW_ROWS = 20_000


@dataclass(frozen=True)
class Degree:
    """One degree's fit to all rows."""

    coefficients: int
    train_mse: float
    new_leverage: float  # the mean over new inputs
    new_predictions: Floats


def closed_forms(model: Pipeline, sample: Sample, baseline: Baseline) -> Evidence | None:
    """The model's errors and every other degree as a lever, if the rows determine its fit."""
    found = _as_polynomial(model, sample)
    if found is None:
        return None
    path, own, x = found
    fits = _fit_degrees(x, sample.y, _new_inputs(sample), own)
    if own not in fits:
        return None
    n, floor = len(x), baseline.floor
    enough = _lowest_adequate(fits, n, floor)
    sound = [d for d in fits if d <= enough or (d <= enough + 2 and fits[d].coefficients <= n / 2)]
    freedom = n - fits[sound[-1]].coefficients
    noise = fits[sound[-1]].train_mse * n / freedom

    def bias(d: int) -> float:
        excess = fits[d].train_mse - noise * (1 - fits[d].coefficients / n)
        return max(excess, 0.0) if d in sound else 0.0

    def error(d: int) -> float:
        if d in sound:
            return noise * (1 + fits[d].new_leverage) + bias(d)
        wiggle = fits[d].new_predictions - fits[sound[-1]].new_predictions
        return error(sound[-1]) + float(np.mean(wiggle**2))

    def gain(d: int, over: int) -> tuple[float, float]:
        # The fall in the residual sum over q more coefficients is σ² times a χ² with variance
        # 2q + 4λ, and σ² itself is known to a relative variance of 2 / freedom.
        low, high = sorted((over, d))
        extra = fits[high].coefficients - fits[low].coefficients
        variance = 2 * extra * (noise / n) ** 2 + 4 * noise * bias(low) / n
        spread = math.sqrt(variance + 2 / freedom * bias(low) ** 2) / (error(low) + floor)
        return math.log((error(over) + floor) / (error(d) + floor)), spread

    def lead(d: int) -> float:
        ahead, spread = gain(d, over=0)
        return ahead / (spread + 1e-12)

    def as_lever(d: int) -> Lever:
        change = Change.MORE_CAPACITY if d > own else Change.LESS_CAPACITY
        candidate = Candidate(public_name(path), d, change, {path: d})
        made = lever(model, candidate, change, gain(d, own), fits[d].train_mse, error(d), lead(d))
        return replace(made, clear=made.clear and (d < own or own < enough))

    # The lowest degree that is within noise of the best comes first.
    noise_share = math.sqrt(2 / freedom)
    levers = [as_lever(d) for d in fits if d != own]
    limit = min((x.validation_error for x in levers if x.clear), default=0) * (1 + noise_share)
    levers.sort(key=lambda x: max(x.validation_error, limit))
    errors = fits[own].train_mse, error(own), error(own) * noise_share
    wide = fits[own].coefficients > n / 2 and error(own) > floor
    return Evidence(*errors, lead(own), levers, {public_name(path): own}, METHOD, wide, exact=True)


def _as_polynomial(model: Pipeline, sample: Sample) -> tuple[str, int, Floats] | None:
    """The degree's parameter, the degree and the inputs, if the model predicts as `fit` does."""
    scalers = "StandardScaler", "MinMaxScaler"
    steps = [(name, step) for name, step in model.steps if not belongs(step, *scalers)]
    if not steps or not belongs(steps[0][1], "PolynomialRegression", "PolynomialFeatures"):
        return None
    solver = steps[-1][1]
    if not belongs(solver, "PolynomialRegression", "LinearRegression", "Ridge") or len(steps) > 2:
        return None
    if sample.y.ndim > 1 or getattr(solver, "alpha", 0) == "auto":
        return None
    x = np.column_stack([column.values for column in sample.columns])
    name = steps[0][0]
    try:
        fitted: Any = clone(model).fit(sample.data.x, sample.y)
        degree = int(getattr(fitted[name], "degree_", fitted[name].degree))
        difference = fitted.predict(sample.data.x) - fit(x, sample.y, degree).predict(x)
    except (TypeError, ValueError):
        return None
    same = np.abs(difference).max() <= 1e-4 * sample.y.std()  # so any penalty is negligible
    return (f"{name}__degree", degree, x) if same else None


def _fit_degrees(x: Floats, y: Floats, new: Floats, own: int) -> dict[int, Degree]:
    """Every degree from 0 that the rows determine with two to spare, to well past the model's."""
    n, inputs = x.shape
    sizes = {d: math.comb(d + inputs, inputs) for d in range(max(own + 4, 15) + 1)}
    most = min(MOST_COEFFICIENTS, 0.7 * n)
    wanted = [d for d, size in sizes.items() if size <= n - 2 and (d <= own + 1 or size <= most)]
    fits = {}
    for degree, model in fit_degrees(x, y, wanted).items():
        if model.rank < sizes[degree]:
            break
        leverage = float(model.leverage_at(new).mean())
        fits[degree] = Degree(sizes[degree], model.train_mse, leverage, model.predict(new))
    # With no higher degree to test against, underfitting could not be seen.
    return fits if own + 1 in fits or sizes[own] > n / 2 else {}


def _new_inputs(sample: Sample) -> Floats:
    """Enough rows that some lie beyond each end of the sample, where a high degree errs most."""
    count = min(8 * (len(sample.y) + 1), MOST_NEW_ROWS)
    if len(sample.columns) == 1:
        return quantiles(sample.columns[0].values, (np.arange(count) + 0.5) / count)
    return np.column_stack([column.values for column in synthetic_columns(sample, count)])


def _lowest_adequate(fits: dict[int, Degree], n: int, floor: float) -> int:
    """The lowest degree that no higher one beats in an F-test."""

    def beats(high: Degree, low: Degree) -> bool:
        extra, freedom = high.coefficients - low.coefficients, n - high.coefficients
        f = (low.train_mse - high.train_mse) / extra / ((high.train_mse + floor) / freedom)
        return bool(special.fdtrc(extra, freedom, max(f, 0)) < LEVEL)

    return next(d for d in fits if not any(beats(fits[e], fits[d]) for e in fits if e > d))
