"""A first surface, found without knowing whether objects are dark or bright.

An object changes the level of all its pixels but the slope only at its edge. So the slopes are
fitted, with weights that discard the edges, and give the surface up to a constant. The
background is then the commonest level. Where objects cover most of the image, it can only be the
highest level or the lowest: an envelope, found by asymmetric least squares.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .background import window_sums
from .grid import Basis, Cells, Flags, Floats
from .peak import peak, sample
from .shrinkage import Shrinkage, factor_of, least_penalty

SIDE = 128
DEGREES = (2, 6, 12, 12)  # one for each round of reweighting
TUKEY = 4.0  # standard deviations at which a slope's weight reaches zero
LOG_RANGE = 10  # either side of the image's median
STIFF = 2  # the degree of an envelope, lest it sag between the gaps: in logarithms, a Gaussian beam
ASYMMETRY = 0.002  # the weight of a cell inside the envelope, against one outside
REWEIGHTINGS = 12
OUTERMOST = 0.1  # the share of the cells that an envelope takes for background at first

Start = tuple[Floats, Flags]  # a rough level at each cell, and cells that are mostly background


def starts(basis: Basis, values: Floats, counts: Floats, additive: bool) -> Iterator[Start]:
    """The commonest level, and then an envelope. Each cell is the mean of `counts` pixels."""
    cells, seen = Cells.of(values.shape, SIDE), counts > 0
    coarse, pooled = basis.averaged(cells), cells.sums(counts)
    means = cells.sums(values * counts) / np.maximum(pooled, 1)
    usable = pooled > 0 if additive else means > 0
    if not additive:  # a gain is fitted to the logarithms
        means = np.log(means.clip(np.exp(-LOG_RANGE)))

    def surface(coefficients: Floats) -> Floats:
        fitted = basis.surface(coefficients)
        return fitted if additive else np.exp(fitted.clip(-LOG_RANGE, LOG_RANGE))

    rough = surface(_fit_slopes(coarse, means, usable))
    if additive:
        yield rough + peak(sample(values - rough, seen), sharpness=3)[0], seen
    else:
        yield rough * peak(sample(values / rough, seen), sharpness=3)[0], seen

    envelopes = []
    for side in (1, -1):
        level = surface(_fit_envelope(coarse.up_to(STIFF), means, pooled, side))
        depth = np.where(seen, side * (level - values), np.inf)
        reach = np.quantile(sample(depth, seen), OUTERMOST)
        envelopes.append((reach, (level, depth <= reach)))
    yield min(envelopes, key=lambda each: each[0])[1]  # the one that the values lie closer to


def _fit_envelope(basis: Basis, values: Floats, counts: Floats, side: int) -> Floats:
    """Along the top of the values if `side` is 1, and along the bottom if it is -1."""
    weights = counts
    for _ in range(REWEIGHTINGS):
        gram = basis.gram(values, weights)
        coefficients = factor_of(gram + least_penalty(gram)).solve(len(basis.powers))
        weights = counts * np.where(side * (values - basis.surface(coefficients)) > 0, 1, ASYMMETRY)
    return coefficients


def _fit_slopes(basis: Basis, values: Floats, usable: Flags) -> Floats:
    basis = basis.up_to(max(DEGREES))
    down = replace(basis, rows=np.diff(basis.rows))
    across = replace(basis, columns=np.diff(basis.columns))
    slopes = [
        (down, np.diff(values, axis=0), usable[1:] & usable[:-1]),
        (across, np.diff(values, axis=1), usable[:, 1:] & usable[:, :-1]),
    ]
    coefficients = np.zeros(1)
    for degree in DEGREES:
        gram = np.zeros((len(basis.powers) + 1,) * 2)
        for along, slope, known in slopes:
            if known.any():
                misfit = np.abs(slope - along.surface(coefficients))
                # The lower quartile, 0.3186 σ: in a crowded image half of the slopes are edges.
                reach = TUKEY * np.quantile(misfit[known], 0.25) / 0.3186 + 1e-9
                weights = known * np.maximum(1 - (misfit / reach) ** 2, 0) ** 2
                # A slope beside an edge is often a blurred part of it.
                gram += along.gram(slope, weights * (window_sums(weights, 1) / 9) ** 2)
        # The constant has no slope. Any weight on it holds it at zero.
        gram[0, 0] = np.trace(gram[:-1, :-1]) / len(basis.powers) or 1.0
        penalty = Shrinkage.of(gram, basis.powers).penalty
        coefficients = factor_of(gram + penalty).solve(basis.size(degree))
    return coefficients
