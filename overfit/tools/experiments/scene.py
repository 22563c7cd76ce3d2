"""The shading experiment's scene: three dark objects under a vignette and a ramp."""

import numpy as np

from overfit.polynomial.inputs import Floats, Indices

SIDE = 128
BORDER_WIDTH = 16

_row, _column = np.divmod(np.arange(SIDE * SIDE), SIDE)
_objects = (
    (np.hypot(_row - 40, _column - 44) <= 14)
    | (np.hypot(_row - 90, _column - 84) <= 18)
    | ((_row >= 18) & (_row <= 37) & (_column >= 88) & (_column <= 117))
)

# Each has an entry for every pixel, row by row.
POINTS = (np.array([_column, _row]).T + 0.5) / (SIDE / 2) - 1
FIELD = (
    0.8 * (1 + ((_row - 60) ** 2 + (_column - 70) ** 2) / 120**2) ** -2 * (1 + 0.25 * POINTS[:, 0])
)
REFLECTANCE = np.where(_objects, 0.35, 1.0)
BORDER = np.abs(POINTS).max(axis=1) > 1 - BORDER_WIDTH / (SIDE / 2)

BACKGROUND = np.flatnonzero(~_objects)


def draw(seed: int) -> tuple[Indices, Floats]:
    """The background pixels in a random order, and standard noise for every pixel."""
    rng = np.random.default_rng(seed)
    return rng.permutation(BACKGROUND), rng.standard_normal(SIDE * SIDE)


def image(sigma: float, noise: Floats) -> Floats:
    return np.asarray(FIELD * REFLECTANCE + sigma * noise)
