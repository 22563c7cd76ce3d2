"""One page of an image file, in the form that every format is read into and written from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

MARK = "Written by overfit flatten"  # in the metadata of every result
MAX_PAGE_PIXELS = 250_000_000
MAX_FILE_SAMPLES = 2_000_000_000


@dataclass(frozen=True)
class Page:
    """Pixels, and what it takes to show them."""

    pixels: NDArray[Any]  # (rows, columns, channels) as stored; more light is always a higher value
    colours: str = "grey"  # or "RGB" or "CMYK": what the first channels are
    alpha: int | None = None  # the channel that holds opacity
    bits: int | None = None  # per sample, where that is fewer than the array's type holds
    orientation: int = 1  # as numbered by TIFF and EXIF
    dpi: tuple[float, float] | None = None
    icc_profile: bytes | None = None
    exif: bytes | None = None
    table: NDArray[Any] | None = None  # (levels, 3): the colours in which the first channel shows
    channel: int = 0  # in a stack that has a page for each channel
    no_data: float | None = None  # the value of a pixel that was not measured
    note: str = ""  # what follows the mark in a TIFF: remarks that each start with "; "
    native: dict[str, Any] = field(default_factory=dict)  # by format: what only that one can hold

    @property
    def light_channels(self) -> list[int]:
        """Every channel but alpha."""
        return [channel for channel in range(self.pixels.shape[2]) if channel != self.alpha]

    @property
    def limits(self) -> tuple[int, int]:
        """The lowest and highest value that an integer page can store."""
        limits = np.iinfo(self.pixels.dtype)
        return limits.min, 2**self.bits - 1 if self.bits else limits.max

    @property
    def displayed(self) -> NDArray[Any]:
        """A view of the pixels, turned as a viewer shows them."""
        turned = self.pixels.swapaxes(0, 1) if self.orientation in (5, 6, 7, 8) else self.pixels
        down = -1 if self.orientation in (3, 4, 7, 8) else 1
        across = -1 if self.orientation in (2, 3, 6, 7) else 1
        return turned[::down, ::across]

    def blank(self) -> "Page":
        """Zeros with the same geometry, to hold a field for each channel but alpha."""
        pixels = np.zeros((*self.pixels.shape[:2], len(self.light_channels)), np.float32)
        colours = "RGB" if self.colours == "RGB" else "grey"
        note = f"; channel {self.channel}" if self.channel else ""
        return Page(pixels, colours, orientation=self.orientation, dpi=self.dpi, note=note)

    def coloured(self) -> "Page":
        """The page with its lookup table applied, followed by any further samples."""
        if self.table is None:
            return self
        stretch = np.iinfo(self.table.dtype).max // (len(self.table) - 1)
        others = self.pixels[..., 1:].astype(self.table.dtype) * stretch
        pixels = np.dstack([self.table[self.pixels[..., 0].astype(np.uint16)], others])
        alpha = self.alpha and self.alpha + 2
        return replace(self, pixels=pixels, colours="RGB", alpha=alpha, bits=None, table=None)


def check_size(rows: int, columns: int, samples_in_file: int) -> None:
    """Refuse from its header an image too large to decode."""
    if rows * columns > MAX_PAGE_PIXELS:
        raise ValueError(
            f"{columns} × {rows} pixels is too large: the limit is {MAX_PAGE_PIXELS:,} a page"
        )
    if samples_in_file > MAX_FILE_SAMPLES:
        raise ValueError(
            f"{samples_in_file:,} values over all pages and channels is too large: "
            f"the limit is {MAX_FILE_SAMPLES:,} a file"
        )
