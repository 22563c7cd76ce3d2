"""Telling background from objects, given a surface that is nearly right."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .grid import Flags, Floats
from .peak import peak, sample

# By a window's radius in cells, the standard deviations at which its mean stands out. Wider
# windows see fainter objects, and have fewer independent chances of a false alarm.
THRESHOLDS = {0: 4.0, 1: 3.7, 3: 3.3, 7: 3.0}
DOUBT = 3.0  # times the surface's variance: how far it may be the surface that is off
MOST_DOUBT = 2.0  # times a cell's variance: more would let a large object in, to bend the surface
FAINTEST_FRINGE = 0.15  # in standard deviations of a cell
LEAST_KEPT = 0.2  # the share of the background that a margin around objects must leave
MOST_PEELED = 0.4  # and the share that a fringe wider than one cell may take


class Round(NamedTuple):
    sharpness: float  # of the search for the background's peak among the residuals
    fringe: int  # the widest blurred edge to remove, in cells


# At first faint objects must be told from the background, and a misfit would pass for a fringe.
# At the end a real background, whose noise has heavy tails, must be kept whole.
ROUNDS = (Round(3, 1), Round(3, 1), Round(2, 2), Round(1, 12))


def find_background(
    residuals: Floats,
    precision: Floats,
    variance: Floats,
    before: Flags,
    least_noise: float,
    round_: Round,
) -> Flags:
    """The cells where neither the residual nor its mean over any window stands out.

    `precision` is each cell's weight and `variance` the surface's. The noise is that of the peak
    which held the background `before`, if only a minority. Each window averages only what the
    narrower ones have kept, so that the gaps between strong objects survive.
    """
    kept = precision > 0
    weights = precision.astype(np.float32)
    weighted = weights * residuals.astype(np.float32)
    doubt = DOUBT * variance.astype(np.float32)
    signs = np.zeros(kept.shape, np.int8)
    for radius, threshold in THRESHOLDS.items():
        if not kept.any():
            break
        mass = window_sums(weights * kept, radius) + 1e-6
        scores = window_sums(weighted * kept, radius) / np.sqrt(mass)
        # Measured at each width, since correlated noise does not average away as white noise does.
        near = None if radius else sample(scores, kept & before)
        centre, spread = peak(sample(scores, kept), least_noise, round_.sharpness, near)
        if radius == 0:
            # Far from all background the surface is a guess, and crosses objects by chance.
            kept &= before | (variance * mass < (threshold * spread) ** 2)
            noise, doubt = spread, np.minimum(doubt, MOST_DOUBT * spread**2 / mass)
        scores -= centre
        objects = kept & (scores**2 > threshold**2 * (spread**2 + doubt * mass))
        signs += objects * np.sign(scores).astype(np.int8)
        kept &= ~objects
        if radius in (0, max(THRESHOLDS)):
            kept = _without_fringe(kept, signs, weighted, weights, noise, round_.fringe)
    return kept


def _without_fringe(
    kept: Flags, signs: NDArray[Any], weighted: Floats, weights: Floats, noise: float, widest: int
) -> Flags:
    """Peel rings off the objects while a ring, taken as a whole, still leans the objects' way."""
    before, peeled = np.count_nonzero(kept), 0
    for width in range(widest):
        signs = np.sign(window_sums(signs, 1))
        ring = kept & (signs != 0)
        if cells := np.count_nonzero(ring):
            lean = np.vdot(weighted, signs * ring) / np.sqrt(np.vdot(weights, ring)) / noise
            peeled += int(cells)
            too_much = peeled > (MOST_PEELED if width else 1 - LEAST_KEPT) * before
            if too_much or lean < max(3, FAINTEST_FRINGE * np.sqrt(cells)):
                break
            kept = kept & ~ring
    return kept


def relative_noise(values: Floats, counts: Floats, level: Floats, background: Flags) -> Floats:
    """A pixel's variance over its mean, modelled as a + b·level.

    Photon noise makes b positive, and the tone curve of a photograph can make it negative.
    """
    heights = sample(level, background)
    squares = (sample(values, background) - heights) ** 2 * sample(counts, background)
    centre = heights.mean()
    heights -= centre
    slope = heights @ squares / ((heights @ heights + 1e-9) * (squares.mean() + 1e-12))
    noise: Floats = np.clip(1 + slope * (level - centre), 0.25, 4)
    return noise


def window_sums(values: NDArray[Any], radius: int) -> NDArray[Any]:
    """The sum over the square around each cell; of flags, whether any is set."""
    width = 2 * radius + 1
    return _run_sums(_run_sums(np.pad(values, radius), width).T, width).T if radius else values


def _run_sums(values: NDArray[Any], width: int) -> NDArray[Any]:
    """The sum of each run of `width` rows, from two runs of half as many."""
    if width == 1:
        return values
    half = width // 2
    halves = _run_sums(values, half)
    sums: NDArray[Any] = halves[:-half] + halves[half:]
    if width % 2:
        sums = sums[:-1]
        sums += values[width - 1 :]
    return sums
