"""From the pixels of one channel to a field: average, find the background, fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..selection.curve import Curve
from .background import find_background, precision_of, window_sums
from .grid import Basis, Cells, Flags, Floats
from .peak import sample
from .start import first_surface
from .surface import draft_surface, fit_surface

SIDE = 512  # the most cells along a side
MAX_DEGREE = 20
FRINGES = (1, 1, 2, 12)  # by round; narrow at first, when a misfit would pass for a fringe
FEWEST_CELLS = 8
CELLS_PER_TERM = 3
UNLIT = 0.05  # of the median level
FINEST = 1e-6  # differences below this share of the image's level are rounding


class TooLittleBackground(ValueError):
    """Too few pixels are finite, unsaturated and inside the mask."""


@dataclass(frozen=True)
class Estimate:
    """A field and its error, in the image's units, before they are spread over the pixels."""

    basis: Basis
    coefficients: Floats
    cells: Cells
    std: Floats
    background: Flags
    degree: int
    curve: Curve


def estimate(
    pixels: NDArray[Any], usable: Flags, degree: int | None, *, search: bool, additive: bool
) -> Estimate:
    """Fit the usable pixels: all of them, or with `search` those found to be background."""
    cells = Cells.of(pixels.shape, SIDE)
    counts = cells.sums(usable)
    background = counts > 0
    if (occupied := np.count_nonzero(background)) < FEWEST_CELLS:
        raise TooLittleBackground(
            f"there is too little background to fit: {int(counts.sum())} usable pixels"
        )
    values = cells.sums(pixels, usable) / np.maximum(counts, 1)
    unit = float(np.abs(values).sum() / occupied) or 1.0
    values /= unit

    full = Basis.of(pixels.shape, MAX_DEGREE)
    affordable = (d for d in range(MAX_DEGREE + 1) if CELLS_PER_TERM * full.size(d) <= occupied)
    full = full.up_to(max(*affordable, 1, degree or 0))
    basis = full.averaged(cells)
    if search:
        rounding = 0.5 / unit if pixels.dtype.kind in "iu" else FINEST
        background, precision = _search(basis, values, counts, additive, rounding)
    else:
        level, _ = draft_surface(basis, values, counts)
        precision = precision_of(values - level, counts, level, background)

    surface = fit_surface(
        basis, values, precision * background, degree, lit=None if additive else counts > 0
    )
    return Estimate(
        full,
        surface.coefficients * unit,
        cells,
        np.sqrt(surface.variance) * unit,
        cells.spread(background) & usable,
        surface.degree,
        surface.curve.in_units(unit),
    )


def _search(
    basis: Basis, values: Floats, counts: Floats, additive: bool, rounding: float
) -> tuple[Flags, Floats]:
    """The background and each cell's weight, by fitting and rejecting in turn."""
    if not additive:  # a black surround or padding is not lit by the field
        typical = np.median(sample(values, counts > 0))
        counts = counts * window_sums(values >= min(typical, UNLIT * typical), 1)
    # Without a lower bound on the noise, one of a few whole values would pass for the background.
    least = max(rounding, 0.7 * _typical_step(values, counts))
    level = first_surface(basis, values, counts, additive)
    background = find_background(values - level, counts, np.zeros_like(level), least, FRINGES[0])
    precision = counts
    for fringe in FRINGES[1:]:
        level, variance = draft_surface(basis, values, precision * background)
        residuals = values - level
        precision = precision_of(residuals, counts, level, background)
        background = find_background(residuals, precision, variance, least, fringe)
    return background, precision


def _typical_step(values: Floats, counts: Floats) -> float:
    """The median difference between neighbouring cells."""
    used = counts > 0
    steps = np.r_[
        np.diff(values, axis=0)[used[1:] & used[:-1]], np.diff(values)[used[:, 1:] & used[:, :-1]]
    ]
    return float(np.median(np.abs(steps, dtype=np.float32))) if len(steps) else 0.0
