"""An image's mean over each cell, kept clear of objects that are smaller than a cell."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .background import LEAST_KEPT, window_sums
from .grid import Cells, Flags, Floats
from .peak import peak, sample

SIDE = 512  # the most cells along a side
WILDEST = 1e9  # times the median: a "no data" value, whose square would overflow
SAMPLED = 128  # about how many rows and columns are looked at for specks
THRESHOLD = 4.0  # standard deviations at which a single pixel stands out
GOLDEN = 0.6180339887498949  # the step whose multiples fall most evenly around a circle
SPECKLED = 0.003  # the share of such pixels in the background that is worth another pass


@dataclass(frozen=True)
class Means:
    pixels: NDArray[Any]
    used: Flags  # the pixels in the means
    cells: Cells
    counts: Floats
    values: Floats  # in multiples of `unit`
    unit: float

    @classmethod
    def of(cls, pixels: NDArray[Any], used: Flags, unit: float | None = None) -> Self:
        cells = Cells.of(pixels.shape, SIDE)
        whole = used.all()
        counts = cells.areas if whole else cells.sums(used)
        values = cells.sums(pixels, None if whole else used) / np.maximum(counts, 1)
        if unit is None:
            unit = float(np.median(np.abs(sample(values, values != 0)))) if values.any() else 1.0
        values = values.clip(-WILDEST * unit, WILDEST * unit) / unit
        return cls(pixels, used, cells, counts, values, unit)

    def without_specks(
        self, usable: Flags, background: Flags, level: Floats, noise: Floats, least_noise: float
    ) -> Self:
        """Means of the usable pixels near `level`, if the background's cells hide objects.

        Fine print or dust can touch every cell, and then shifts the level without standing out.
        `noise` is a pixel's variance in each cell, up to a factor.
        """
        if self.counts.shape == self.pixels.shape:
            return self
        rows, columns = map(_some_lines, self.pixels.shape)
        at, cells = np.ix_(rows, columns), self.cells
        cell = np.ix_(np.digitize(rows, cells.rows) - 1, np.digitize(columns, cells.columns) - 1)
        fitted, sampled = self.used[at] & background[cell], usable[at]
        if not fitted.any():
            return self
        scores = (self.pixels[at].astype(float) / self.unit - level[cell]) / np.sqrt(noise[cell])
        centre, spread = peak(scores[sampled], least_noise)
        if np.mean(np.abs(scores[fitted] - centre) > THRESHOLD * spread) < SPECKLED:
            return self

        dtype = np.result_type(self.pixels, np.float32)
        specks = np.zeros_like(usable)
        for beyond, side in ((np.less, -THRESHOLD), (np.greater, THRESHOLD)):
            bound = (level + (centre + side * spread) * np.sqrt(noise)) * self.unit
            specks |= beyond(self.pixels, cells.spread(bound.astype(dtype)))
        fewest = LEAST_KEPT * np.count_nonzero(usable & ~specks)
        for margin in (2, 1, 0):
            clear = usable & ~window_sums(specks, margin)
            if np.count_nonzero(clear) >= fewest:
                break
        return self.of(self.pixels, clear, self.unit)


def _some_lines(length: int) -> NDArray[np.intp]:
    """Lines spread over a side, the same from either end, at steps that no pattern repeats."""
    half = (np.arange(SAMPLED // 2) * GOLDEN % 1 * length).astype(np.intp)
    return np.unique(np.r_[half, length - 1 - half])
