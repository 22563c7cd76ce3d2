"""One exposure, with what the user has said about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .grid import Flags


@dataclass(frozen=True)
class Frame:
    """Every array is (rows, columns, channels): one channel, or the three of a colour image."""

    raw: NDArray[Any]
    mask: Flags | None
    dark: NDArray[Any] | None
    degree: int | None  # None, here and below, leaves the choice to the image
    subtract: bool | None
    black: float  # the level up to which a background counts as black

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the results."""
        return np.result_type(self.raw, np.float32)

    @cached_property
    def pixels(self) -> NDArray[Any]:
        return self.raw if self.dark is None else np.subtract(self.raw, self.dark, dtype=self.dtype)

    @property
    def unmasked(self) -> NDArray[Any]:
        return self.pixels if self.mask is None else np.where(self.mask, self.pixels, np.nan)

    def thumbnail(self, side: int) -> "Frame":
        arrays: dict[str, Any] = {"raw": self.raw, "mask": self.mask, "dark": self.dark}
        small: dict[str, Any] = {
            name: thumbnail(each, side) for name, each in arrays.items() if each is not None
        }
        return replace(self, **small)


def thumbnail(values: NDArray[Any], side: int = 256) -> NDArray[Any]:
    """At most side × side of the pixels, evenly spaced from corner to corner."""
    rows, columns = (np.linspace(0, n - 1, min(n, side)).round() for n in values.shape[:2])
    return np.take(values[rows.astype(int)], columns.astype(int), axis=1)


def is_blank(pixels: NDArray[Any]) -> bool:
    """Whether every finite pixel is zero, as in a channel that is not in use."""
    middle = pixels[len(pixels) // 2]  # one row settles it for nearly every image
    return not any((np.isfinite(part) & (part != 0)).any() for part in (middle, pixels))
