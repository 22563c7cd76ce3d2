"""The learning curve, and what two and four times the rows would give.

Relative to the error at the folds' size m, the curve a + b·n^(−c) is 1 − s + s·(n/m)^(−c), where s
is the share of the error that data can remove. A few noisy points cannot fix s and c, so every pair
on a grid is weighted by its likelihood, and the range spans the pairs that remain plausible.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .prose import number
from .report import Forecast, Projection
from .search import Yardstick
from .trials import OWN, Trials
from .verdicts import Evidence

SHARES = (0.125, 0.25, 0.5)
FACTORS = np.array([2, 4])
FEWEST_ROWS = 40
SMALLEST_FIT = 8
MISFIT = 0.04  # in log error, for each doubling: no real curve is exactly a power law


def forecast(trials: Trials, evidence: Evidence, spread: float, yardstick: Yardstick) -> Forecast:
    """Measure the learning curve and extend it, if that is sound. `spread` is the error's."""
    errors, floor = (evidence.train, evidence.validation), yardstick.floor
    sample = trials.sample
    rows = len(sample.y)
    count = 10 if rows < 400 else 5
    chosen = np.arange(len(sample.splits))[:: max(sample.folds // count, 1)][:count]
    full = trials.errors(OWN)[1, chosen]
    size = float(np.mean([len(sample.splits[j][0]) for j in chosen]))
    points = []
    for share in (share for share in SHARES if share * size >= SMALLEST_FIT):
        scores = trials.run_on([sample.thinned(sample.splits[j], share, int(j)) for j in chosen])
        train, validation = np.array([(s.train, s.validation) for s in scores]).T
        if (np.isfinite(validation + full)).sum() > len(chosen) / 2:
            points.append((share, np.nanmean(train), *trials.log_ratio(validation, full, floor)))
    shares, train, rise, noise = np.array([*points, (1.0, errors[0], 0.0, 0.0)]).T

    def result(
        summary: str, projections: tuple[Projection, ...] = (), flat: bool = False
    ) -> Forecast:
        validation = np.maximum((errors[1] + floor) * np.exp(rise) - floor, 0)
        sizes = tuple(round(share * size) for share in shares)
        return Forecast(
            summary, sizes, tuple(train.tolist()), tuple(validation.tolist()), projections, flat
        )

    if reason := _obstacle(rows, rise, noise, spread):
        return result(f"its effect cannot be forecast, because {reason}.")
    if evidence.train > 0.8 * yardstick.constant and any(lever.clear for lever in evidence.levers):
        return result(
            "its effect cannot be forecast, because the model has barely begun to learn. If a "
            "penalty holds it back, more rows will weaken that penalty."
        )
    centre, width = _extend(shares[:-1], rise[:-1], noise[:-1], FACTORS * rows / size)
    # The level itself is uncertain, and no surer than that of a mean over this many rows.
    level = spread / (errors[1] + floor)
    reach = 1.9 * np.hypot(width, level)
    low = np.maximum((errors[1] + floor) * np.exp(centre - reach) - floor, 0)
    high = (errors[1] + floor) * np.exp(centre + reach)
    projections = tuple(
        Projection(int(factor), int(factor * rows), float(a), float(b))
        for factor, a, b in zip(FACTORS, low, high, strict=True)
    )
    ranges = " and ".join(
        f"{number(p.low)} to {number(p.high)} with {p.factor} times the rows" for p in projections
    )
    summary = f"expect a validation error of {ranges}."
    # An over-penalised model gains little at first, but its training error is falling too.
    flat = bool(abs(rise[-2]) + noise[-2] < 0.04 and centre[-1] > -0.04)
    if flat:
        summary += " The measured learning curve is flat, so more data will not help this model."
    return result(summary, projections, flat)


def _obstacle(
    rows: int, rise: NDArray[np.float64], noise: NDArray[np.float64], spread: float
) -> str | None:
    if rows < FEWEST_ROWS:
        return f"{rows} rows are too few to trace a learning curve"
    if len(rise) < 3:
        return "the model could not be fitted on smaller samples"
    if not math.isfinite(spread + noise.sum()):
        return "one split cannot show how steady the learning curve is"
    if rise[-2] < -0.15 - noise[-2] or rise[-2] > math.log(8) or noise[-2] > 1:
        return (
            "the learning curve is erratic, as it is when a model has about as many "
            "coefficients as rows"
        )
    return None


def _extend(
    shares: NDArray[np.float64],
    rise: NDArray[np.float64],
    noise: NDArray[np.float64],
    ahead: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and spread of log(error / today's) at `ahead` times the folds' size."""
    s, c = (
        grid.reshape(-1, 1)
        for grid in np.meshgrid(np.linspace(0, 1, 81) ** 2, np.geomspace(0.25, 2, 25))
    )

    def curve(at: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.log(1 - s + s * at**-c))

    tolerance = np.hypot(noise, np.log2(shares) * (MISFIT / 2 + 0.1 * np.abs(rise)))
    misfit = (((curve(shares) - rise) / tolerance) ** 2).sum(axis=1)
    weights = np.exp((misfit.min() - misfit) / 2)
    centre = np.average(curve(ahead), axis=0, weights=weights)
    variance = np.average((curve(ahead) - centre) ** 2, axis=0, weights=weights)
    last, before = rise[-1], rise[-2] - rise[-1]
    if last > max(before, 2 * noise[-1]):
        # Each doubling gains more than the last, as under a heavy penalty. That may go on.
        fastest = -last * 2 * (ahead - 1) / (1 + last * (ahead - 1) / 2)
        variance += ((fastest - centre) / 3) ** 2
        centre = (centre + np.minimum(fastest, centre)) / 2
    return centre, np.sqrt(variance + (MISFIT * np.log2(ahead) / 2) ** 2 + (centre / 4) ** 2)
