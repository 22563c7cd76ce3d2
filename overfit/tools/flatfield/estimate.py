"""From the pixels of one channel to a field: average, find the background, fit.

Where the field's band is over 5%, it is held near its range over the background. If most of the
band is, as in a photograph with no background, the field fades towards a constant.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .background import ROUNDS, find_background, relative_noise, window_sums
from .grid import Basis, Flags, Floats
from .means import Means
from .peak import sample
from .shading import ORDINARY, WIDE, Shading
from .start import Start, starts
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
TEXTURE = 4.0  # how far a surface follows a specimen, for each unit of band beyond a wide one
FINEST = 1e-6  # differences below this share of the image's level are rounding


class TooLittleBackground(ValueError):
    """Too few pixels are finite, unsaturated and inside the mask."""


class Found(NamedTuple):
    means: Means
    background: Flags
    surface: Surface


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
        means, background, surface = _best_search(basis, means, degree, additive)
    else:
        level, _ = draft_surface(basis, means.values, means.counts)
        background, noise = occupied, relative_noise(means.values, means.counts, level, occupied)
        surface = fit_surface(basis, means.values, means.counts / noise, degree)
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
    seen, usual = sample(level, background), surface.band
    if (texture := TEXTURE * (usual - WIDE * np.abs(seen).mean())) > 0:
        # Keep the share of the surface's variance that the specimen cannot account for.
        share = 1 - (texture / max(seen.std(), texture)) ** 2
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


def _best_search(basis: Basis, means: Means, degree: int | None, additive: bool) -> Found:
    """Take the commonest level for background, unless that is texture and an envelope is not."""
    lit = np.ones(means.counts.shape, bool) if additive else _lit(means)
    counts = means.counts * lit
    candidates = starts(basis, means.values, counts, additive)
    found = _search(basis, means, lit, next(candidates), degree)
    if found.surface.band > WIDE * np.abs(sample(means.values, counts > 0)).mean():
        with suppress(ValueError):  # the envelope touches too little to fit
            other = _search(basis, means, lit, next(candidates), degree)
            if other.surface.band < found.surface.band / 2:
                return other
    return found


def _search(basis: Basis, means: Means, lit: Flags, start: Start, degree: int | None) -> Found:
    """Fit and reject in turn."""
    usable, counts, least = means.used, means.counts * lit, _least_noise(means)
    level, before = start
    noise, variance = np.ones_like(level), np.zeros_like(level)
    background = find_background(means.values - level, counts, variance, before, least, ROUNDS[0])
    for index, round_ in enumerate(ROUNDS[1:]):
        # Where the first surface was off, each fit mends only another strip of the background.
        for _ in range(MOST_REPEATS):
            before = _enough(background, means)
            level, variance = draft_surface(basis, means.values, before * counts / noise)
            noise = relative_noise(means.values, counts, level, before)
            if index:  # by now the background is free of all that a cell's mean can show
                means = means.without_specks(usable, before, level, noise, least)
                counts = _enough(lit & (means.counts > 0), means) * means.counts
            residuals, precision = means.values - level, counts / noise
            background = find_background(residuals, precision, variance, before, least, round_)
            if SETTLED[0] < np.count_nonzero(background) / np.count_nonzero(before) < SETTLED[1]:
                break
    weights = _enough(background, means) * means.counts / noise
    return Found(means, background, fit_surface(basis, means.values, weights, degree))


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
    down = sample(np.diff(values, axis=0), used[1:] & used[:-1])
    across = sample(np.diff(values, axis=1), used[:, 1:] & used[:, :-1])
    steps = np.abs(np.r_[down, across, 0])  # the median step is 0.95 σ in white noise
    least = max(FINEST, 0.7 * float(np.median(steps)))
    if means.pixels.dtype.kind == "f":
        return least
    # A count of a photon or so has a narrow peak and a long tail, which is background too.
    mean = abs(float(values[used].mean())) * means.unit
    rounding = min(max(PHOTON_TAIL * mean**0.5, 0.5), 1.0) if mean < FEW_PHOTONS else 0.5
    return max(least, float(rounding) / means.unit)
