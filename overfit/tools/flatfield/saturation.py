"""Which pixels the sensor has clipped, and a fit that does without them.

A file's type does not tell: a 12-bit camera's values stop at 4095 in a 16-bit file. So the ceiling
is where values pile up, above all but a few hot pixels, or else a highest value that several share.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .background import LEAST_KEPT, window_sums
from .estimate import TooLittleBackground
from .frame import thumbnail
from .grid import Cells, Flags
from .shading import Shading

SIDE = 256
HOT = 0.002  # the most pixels, as a share, that may lie above the ceiling
PILE = 10  # times as many pixels as have the next value down
CROWDED = 0.1  # the share of saturated neighbours that shows a pixel's noise to be cut short


def fit_unsaturated(
    fit: Callable[[Flags], Shading], raw: NDArray[Any], pixels: NDArray[Any], usable: Flags
) -> Shading:
    """Leave the saturated pixels out, unless they are the background, as on a clean scan."""
    saturated = usable & (raw >= ceiling(raw))
    count = np.count_nonzero(saturated)
    if count < 2:
        return fit(usable)
    if 2 * count < np.count_nonzero(usable):
        return fit(_clear_of(saturated, usable))
    with suppress(TooLittleBackground):
        found = fit(_clear_of(saturated, usable))
        # What is left is background only if its field goes on rising through the saturated part.
        if (found.field > pixels)[saturated].mean() > 0.5:
            return found
    if raw.dtype.kind in "iu" and raw.max() == np.iinfo(raw.dtype).max:
        warnings.warn("the background is saturated, so its shading cannot be seen", stacklevel=2)
    return fit(usable)


def ceiling(raw: NDArray[Any]) -> Any:
    some = thumbnail(raw)
    values, counts = np.unique(some[np.isfinite(some)], return_counts=True)
    top = np.searchsorted(counts.cumsum(), (1 - HOT) * counts.sum())
    if top and counts[top] > PILE * counts[top - 1]:
        return values[top]
    highest = raw.max()
    return highest if np.isfinite(highest) else raw.max(where=np.isfinite(raw), initial=-np.inf)


def _clear_of(saturated: Flags, usable: Flags) -> Flags:
    """The usable pixels, less the saturated and their fringe, where only low values survive."""
    cells = Cells.of(saturated.shape, SIDE)
    fringe = window_sums(cells.sums(saturated), 2) > CROWDED * window_sums(cells.areas, 2)
    unclipped = usable & ~saturated
    clear: Flags = unclipped & cells.spread(~fringe)
    enough = np.count_nonzero(clear) >= LEAST_KEPT * np.count_nonzero(unclipped)
    return clear if enough else unclipped
