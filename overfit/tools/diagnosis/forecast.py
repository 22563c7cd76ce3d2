"""The learning curve, and what two and four times the rows would give.

Relative to the error at the folds' size m, the curve a + b·n^(−c) is 1 − s + s·(n/m)^(−c), where s
is the share of the error that data can remove. A few noisy points cannot fix s and c, so every pair
on a grid is weighted by its likelihood, and the range spans the pairs that remain plausible.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from overfit.polynomial.inputs import Floats

from .alternatives import Baseline
from .prose import number
from .report import Forecast, Projection
from .sample import Sample
from .trials import OWN, Trials
from .verdicts import Evidence

SHARES = (0.125, 0.25, 0.5)
FACTORS = np.array([2, 4])
FEWEST_ROWS = 40
SMALLEST_FIT = 8
MOST_SPLITS = 10
MISFIT = 0.02  # in log error, for each doubling: no real curve is exactly a power law
REACH = 1.9  # standard deviations either side


@dataclass(frozen=True)
class Measured:
    """The model on shares of each fold's training rows, the last share being all of them."""

    size: float
    shares: Floats
    train: Floats
    rise: Floats  # log(validation error / that on all the rows)
    noise: Floats  # the standard error of the rise

    @property
    def held_back(self) -> bool:
        """Whether more rows lower the training error too, as they do under a heavy penalty."""
        return bool(self.train[-1] < self.train[-2] and self.rise[-2] > 2 * self.noise[-2])


def forecast(trials: Trials, evidence: Evidence, baseline: Baseline) -> Forecast:
    """Measure the learning curve and extend it, if that is sound."""
    spread, sample = evidence.standard_error, trials.sample
    floor, level = baseline.floor, evidence.validation + baseline.floor

    def error(rise: Floats) -> list[float]:
        return list(map(float, np.maximum(level * np.exp(rise) - floor, 0)))

    curve = _measure(trials, evidence.train, floor)
    sizes = tuple(round(share * curve.size) for share in curve.shares)
    measured = Forecast("", sizes, tuple(curve.train.tolist()), tuple(error(curve.rise)))
    if reason := _obstacle(curve, evidence, sample, baseline):
        return replace(measured, summary=f"its effect cannot be forecast, because {reason}.")

    rows = FACTORS * sample.size
    centre, width = _extend(curve, evidence.train / level, rows / curve.size)
    reach = REACH * np.hypot(width, spread / level)
    ranges = FACTORS.tolist(), rows.tolist(), error(centre - reach), error(centre + reach)
    projections = tuple(map(Projection, *ranges))
    summary = "expect a validation error of " + " and ".join(
        f"{number(p.low)} to {number(p.high)} with {p.factor} times the rows" for p in projections
    )
    steady = spread < level / 2  # an error that rests on a few rows hides the curve
    flat = bool(steady and abs(curve.rise[-2]) + curve.noise[-2] < 0.04 and centre[-1] > -0.04)
    if flat:
        summary += ". The measured learning curve is flat, so more data will not help this model"
    return replace(measured, summary=f"{summary}.", projections=projections, flat=flat)


def _measure(trials: Trials, train_error: float, floor: float) -> Measured:
    sample = trials.sample
    chosen = range(0, sample.folds, math.ceil(sample.folds / MOST_SPLITS))
    splits = [sample.splits[j] for j in chosen]
    full = trials.measure([trials.scores[OWN][j] for j in chosen], splits)[1]
    size = float(np.mean([len(train) for train, _ in splits]))
    points = []
    for share in (share for share in SHARES if share * size >= SMALLEST_FIT):
        scores = trials.run_on([sample.thinned(sample.splits[j], share, j) for j in chosen])
        train, validation = trials.measure(scores, splits)
        if np.isfinite(validation + full).mean() > 0.5:
            points.append((share, np.nanmean(train), *trials.log_ratio(validation, full, floor)))
    return Measured(size, *np.array([*points, (1.0, train_error, 0.0, 0.0)]).T)


def _obstacle(curve: Measured, found: Evidence, sample: Sample, baseline: Baseline) -> str | None:
    spread = found.standard_error
    if sample.size < FEWEST_ROWS:
        return f"{sample.size} rows are too few to trace a learning curve"
    if found.validation < baseline.floor / 2:
        return "there is next to no error left to remove"
    if len(curve.shares) < 3:
        return "the model could not be fitted on smaller samples"
    if len(sample.splits) == 1 or not math.isfinite(spread + curve.noise.sum()):
        return "one split cannot show how steady the learning curve is"
    rise, noise = curve.rise[-2], curve.noise[-2]
    if rise < -0.15 - noise or rise > math.log(8) or noise > 1 or spread > found.validation:
        return (
            "the learning curve is erratic, as it is when a model has about as many "
            "coefficients as rows"
        )
    if found.train > 0.8 * baseline.error and any(lever.clear for lever in found.levers):
        return (
            "the model has barely begun to learn. If a penalty holds it back, more rows will "
            "weaken that penalty"
        )
    return None


def _extend(curve: Measured, train_share: float, ahead: Floats) -> tuple[Floats, Floats]:
    """The mean and spread of log(error / today's) at `ahead` times the folds' size."""
    # Unless the model is held back, training error rises with rows, and the two errors meet.
    removable = 1.0 if curve.held_back else min(max(1 - 0.9 * train_share, 0.1), 1.0)
    grids = np.meshgrid(removable * np.linspace(0, 1, 81) ** 2, np.geomspace(0.25, 2, 25))
    s, c = (grid.reshape(-1, 1) for grid in grids)

    def power_law(at: Floats) -> Floats:
        return np.asarray(np.log(1 - s + s * at**-c))

    # Points before a peak, where rows were fewer than coefficients, say nothing of what follows.
    used = slice(min(int(curve.rise.argmax()), len(curve.rise) - 2), -1)
    shares, rise = curve.shares[used], curve.rise[used]
    tolerance = np.hypot(curve.noise[used], np.log2(shares) * (MISFIT + 0.1 * np.abs(rise)))
    misfit = (((power_law(shares) - rise) / tolerance) ** 2).sum(axis=1)
    weights = np.exp((misfit.min() - misfit) / 2)
    centre = np.average(power_law(ahead), axis=0, weights=weights)
    variance = np.average((power_law(ahead) - centre) ** 2, axis=0, weights=weights)
    last, before = curve.rise[-2], curve.rise[-3] - curve.rise[-2]
    if curve.held_back and last > before:
        # Each doubling gains more than the one before, and may go on doing so for a while.
        fastest = -2 * last * (ahead - 1) / (1 + last * (ahead - 1) / 2)
        variance += ((fastest - centre) / 3) ** 2
        centre = (centre + np.minimum(fastest, centre)) / 2
    return centre, np.sqrt(variance + (MISFIT * np.log2(ahead)) ** 2 + (centre / 4) ** 2)
