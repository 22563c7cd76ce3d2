"""Which pixels the sensor has clipped.

A file's type does not tell: a 12-bit camera's values stop at 4095 in a 16-bit file. So the highest
value counts as saturated whenever several pixels share it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .background import LEAST_KEPT, window_sums
from .grid import Cells, Flags

SIDE = 256
CROWDED = 0.1  # the share of saturated neighbours that shows a pixel's noise to be cut short


def saturated_pixels(pixels: NDArray[Any]) -> Flags | None:
    highest = pixels.max()
    if not np.isfinite(highest):
        highest = pixels.max(where=np.isfinite(pixels), initial=-np.inf)
    saturated: Flags = pixels == highest
    return saturated if np.count_nonzero(saturated) > 1 else None


def clear_of(saturated: Flags, usable: Flags) -> Flags:
    """The usable pixels, less the saturated and their fringe, where only low values survive."""
    cells = Cells.of(saturated.shape, SIDE)
    fringe = window_sums(cells.sums(saturated), 2) > CROWDED * window_sums(cells.areas, 2)
    unclipped = usable & ~saturated
    clear: Flags = unclipped & cells.spread(~fringe)
    enough = np.count_nonzero(clear) >= LEAST_KEPT * np.count_nonzero(unclipped)
    return clear if enough else unclipped
