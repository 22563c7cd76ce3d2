"""From the pixels of one channel to a field: average, find the background, fit.

Where the field's band is over 5%, it is held near its range over the background. If most of the
band is over 10%, as in a photograph with no background, the field fades towards a constant.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .background import ROUNDS, find_background, relative_noise, window_sums
from .grid import Basis, Flags, Floats
from .means import Means
from .peak import sample
from .shading import DOUBTFUL, ORDINARY, WIDE, Shading
from .start import first_surface
from .surface import Surface, draft_surface, fit_surface

MAX_DEGREE = 20
FEWEST_CELLS = 8
SETTLED = 0.9, 1.02  # a round is repeated until it changes the background by a factor within these
MOST_REPEATS = 8
CELLS_PER_TERM = 3
FEW_PHOTONS = 2.0
PHOTON_TAIL = 1.5  # times the standard deviation of so low a count
UNLIT = 0.05  # of the typical level
STRAY = 0.01  # the share of the background that may be objects which the surface ran into
FINEST = 1e-6  # differences below this share of the image's level are rounding


class TooLittleBackground(ValueError):
    """Too few pixels are finite, unsaturated and inside the mask."""


def estimate(
    pixels: NDArray[Any], usable: Flags, degree: int | None, *, search: bool, additive: bool
) -> Shading:
    """Fit the usable pixels: all of them, or with `search` those found to be background."""
    means = Means.of(pixels, usable)
    occupied = _enough(means.counts > 0, means)
    full = Basis.of(pixels.shape, MAX_DEGREE)
    most_terms = np.count_nonzero(occupied) / CELLS_PER_TERM
    affordable = [each for each in range(MAX_DEGREE + 1) if full.size(each) <= most_terms]
    full = full.up_to(max(*affordable, 1, degree or 0))
    basis = full.averaged(means.cells)
    if search:
        means, background, noise = _search(basis, means, additive)
    else:
        level, _ = draft_surface(basis, means.values, means.counts)
        background, noise = occupied, relative_noise(means.values, means.counts, level, occupied)

    weights = background * means.counts / noise
    surface = fit_surface(basis, means.values, weights, degree)
    dtype = np.result_type(pixels, np.float32)

    def spread(values: Floats) -> Floats:
        return means.cells.spread((values * means.unit).astype(dtype))

    bounds = None
    if degree is None:
        surface, bounds = _restrained(surface, basis, background)
    field = full.surface(surface.coefficients * means.unit, dtype)
    for limit, bound in zip((np.maximum, np.minimum), bounds or (), strict=False):
        limit(field, spread(bound), out=field)
    std, fitted = spread(np.sqrt(surface.variance)), means.cells.spread(background) & means.used
    return Shading(field, std, fitted, surface.degree, surface.curve.in_units(means.unit))


def _restrained(
    surface: Surface, basis: Basis, background: Flags
) -> tuple[Surface, tuple[Floats, Floats] | None]:
    """A surface that does no harm where it is poorly known, and the bounds to hold it within."""
    level, band = basis.surface(surface.coefficients), 1.96 * np.sqrt(surface.variance)
    seen, usual = sample(level, background), np.median(sample(band, background))
    if usual > DOUBTFUL * np.abs(seen).mean():
        # No part is well known, so the surface is following the specimen: it fades to a constant.
        share = (DOUBTFUL * np.abs(seen).mean() / usual) ** 2
        coefficients = share * surface.coefficients
        coefficients[0] += (1 - share) * seen.mean()
        bias = level - (level := basis.surface(coefficients))
        surface = replace(surface, coefficients=coefficients, variance=surface.variance + bias**2)
    widest = np.maximum(WIDE * np.abs(level), ORDINARY * usual)
    if np.all(band <= widest):
        return surface, None
    # It may leave the range of the well-known background only as far as it is itself well known.
    low, high = np.quantile(sample(level, background & (band <= widest)), [STRAY, 1 - STRAY])
    low = min(low, 0) if low < UNLIT * high else low  # a background that fades may reach black
    slack = np.abs(level) * widest / np.maximum(band, FINEST)
    return surface, (low - slack, high + slack)


def _search(basis: Basis, means: Means, additive: bool) -> tuple[Means, Flags, Floats]:
    """Fit and reject in turn. Gives the final means, the background and the relative noise."""
    usable = means.used
    lit = np.ones(means.counts.shape, bool) if additive else _lit(means)
    counts, least = means.counts * lit, _least_noise(means)
    level = first_surface(basis, means.values, counts, additive)
    noise, variance = np.ones_like(level), np.zeros_like(level)
    background = find_background(means.values - level, counts, variance, least, ROUNDS[0])
    for index, round_ in enumerate(ROUNDS[1:]):
        # Where the first surface was off, each fit mends only another strip of the background.
        for _ in range(MOST_REPEATS):
            before = _enough(background, means)
            level, variance = draft_surface(basis, means.values, before * counts / noise)
            noise = relative_noise(means.values, counts, level, before)
            if index:  # by now the background is free of all that a cell's mean can show
                means = means.without_specks(usable, before, level, noise, least)
                counts = _enough(lit & (means.counts > 0), means) * means.counts
            residuals = means.values - level
            background = find_background(residuals, counts / noise, variance, least, round_)
            if SETTLED[0] < np.count_nonzero(background) / np.count_nonzero(before) < SETTLED[1]:
                break
    return means, _enough(background, means), noise


def _enough(cells: Flags, means: Means) -> Flags:
    if np.count_nonzero(cells) < FEWEST_CELLS:
        pixels = int(means.counts[cells].sum())
        raise TooLittleBackground(f"there is too little background to fit: {pixels} usable pixels")
    return cells


def _lit(means: Means) -> Flags:
    """The cells outside a black surround or padding, which the field does not light."""
    typical = np.median(sample(means.values, means.counts > 0))
    return window_sums(means.values >= min(typical, UNLIT * typical), 1)


def _least_noise(means: Means) -> float:
    """A lower bound on the noise, lest one of a few whole values pass for all the background."""
    values, used = means.values.astype(np.float32), means.counts > 0
    down = np.diff(values, axis=0)[used[1:] & used[:-1]]
    across = np.diff(values, axis=1)[used[:, 1:] & used[:, :-1]]
    steps = np.abs(np.r_[down, across, 0])  # the median step is 0.95 σ in white noise
    least = max(FINEST, 0.7 * float(np.median(steps)))
    if means.pixels.dtype.kind == "f":
        return least
    # A count of a photon or so has a narrow peak and a long tail, which is background too.
    mean = abs(float(values[used].mean())) * means.unit
    rounding = min(max(PHOTON_TAIL * mean**0.5, 0.5), 1.0) if mean < FEW_PHOTONS else 0.5
    return max(least, float(rounding) / means.unit)
