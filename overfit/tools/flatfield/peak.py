"""The centre and width of a distribution's main peak, whatever lies beside it."""

import numpy as np

from .grid import Flags, Floats

QUANTILES = 1024
SHORTEST = 0.45  # a share of the values that objects alone cannot make up
NORMAL_WIDTH = 1.2  # of that share of a normal distribution, in standard deviations
STEPS = 12
FARTHEST = 20  # standard deviations: a weight there is next to nothing, but never zero
PLENTY = 2**16  # cells, past which a quarter of them will do


def sample(values: Floats, where: Flags) -> Floats:
    """Enough of the values to judge their distribution, picked the same way from every side."""
    alternate = tuple(slice(None, None, 1 + length % 2) for length in where.shape)
    plenty = 4 * np.count_nonzero(where[alternate]) > PLENTY
    return values[alternate][where[alternate]] if plenty else values[where]


def peak(
    values: Floats, narrowest: float = 1e-9, sharpness: float = 1.0, near: Floats | None = None
) -> tuple[float, float]:
    """The mean and standard deviation of the normal curve that fits the main peak.

    It starts from the shortest range holding nearly half the values, or half of those that are
    known to be `near` it. Weighting normal values by their own density to the power `sharpness`
    keeps their mean, divides their variance by 1 + sharpness, and gives far ones no say. A
    sharpness of 3 parts peaks that nearly touch.
    """
    quantiles = _quantiles(values)
    likely = quantiles if near is None or not near.size else _quantiles(near)
    span = 2 * round(SHORTEST * QUANTILES / 2)
    widths = likely[span:] - likely[:-span]
    first = int(np.argmin(widths))
    centre, spread = likely[first + span // 2], max(widths[first] / NORMAL_WIDTH, narrowest)
    for _ in range(STEPS):
        distances = np.minimum(np.abs(quantiles - centre), FARTHEST * spread) / spread
        weights = np.exp(-sharpness / 2 * distances**2)
        weights /= weights.sum()
        centre = weights @ quantiles
        spread = max(np.sqrt((1 + sharpness) * weights @ (quantiles - centre) ** 2), narrowest)
    return float(centre), float(spread)


def _quantiles(values: Floats) -> Floats:
    places = (np.arange(QUANTILES) + 0.5) * len(values) / QUANTILES
    return np.sort(values)[places.astype(np.intp)].astype(float)


def finite_median(values: Floats, axis: int) -> Floats:
    """The median of the finite values along an axis, or NaN where there is none."""
    unknown = np.expand_dims(~np.isfinite(values).any(axis), axis)
    return np.where(unknown.squeeze(axis), np.nan, np.nanmedian(np.where(unknown, 0, values), axis))
