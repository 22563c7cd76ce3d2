"""A first surface, found without knowing whether objects are dark or bright.

An object changes the level of all its pixels but the slope only at its edge. So the slopes are
fitted, with weights that discard the edges, and give the surface up to a constant.
"""

from dataclasses import replace

import numpy as np

from .grid import Basis, Cells, Flags, Floats
from .peak import peak, sample
from .shrinkage import Shrinkage, factor_of

SIDE = 128
DEGREES = (2, 6, 12, 12)  # one for each round of reweighting
TUKEY = 4.0  # standard deviations at which a slope's weight reaches zero


def first_surface(basis: Basis, values: Floats, counts: Floats, additive: bool) -> Floats:
    """A rough background level at each cell, where cells are means of `counts` pixels."""
    cells = Cells.of(values.shape, SIDE)
    pooled = cells.sums(counts)
    means = cells.sums(values * counts) / np.maximum(pooled, 1)
    if additive:
        rough = basis.surface(_fit_slopes(basis.averaged(cells), means, pooled > 0))
        return rough + peak(sample(values - rough, counts > 0), sharpness=3)[0]
    usable = means > 0
    logs = np.log(np.where(usable, means, 1))
    rough = np.exp(basis.surface(_fit_slopes(basis.averaged(cells), logs, usable)).clip(-10, 10))
    level: Floats = rough * peak(sample(values / rough, counts > 0), sharpness=3)[0]
    return level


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
                gram += along.gram(slope, known * np.maximum(1 - (misfit / reach) ** 2, 0) ** 2)
        # The constant has no slope. Any weight on it holds it at zero.
        gram[0, 0] = np.trace(gram[:-1, :-1]) / len(basis.powers) or 1.0
        penalty = Shrinkage.of(gram, basis.powers).penalty
        coefficients = factor_of(gram + penalty).solve(basis.size(degree))
    return coefficients
