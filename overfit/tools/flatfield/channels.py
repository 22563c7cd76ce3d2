"""Flat-field correction of a file's pages, one channel at a time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .flatten import FlatField, flatten, is_blank
from .formats.pages import Page


@dataclass(frozen=True)
class Settings:
    """`flatten`'s options. A mask or a dark frame has one page for all, or one for each."""

    mask: list[Page] | None
    dark: list[Page] | float | None
    degree: int | Literal["auto"]
    subtract: bool


@dataclass(frozen=True)
class Plane:
    """One channel of one page, corrected."""

    page: int
    channel: int
    place: str  # the file, and as much more as tells this plane from its others
    result: FlatField
    clipped: int
    uncertainty: float  # the band's half-width at its 95th percentile: relative, unless subtracted


def correct_pages(name: str, pages: list[Page], settings: Settings) -> Iterator[Plane]:
    """Correct the pages' pixels in place. Alpha, blank channels and transparent pixels stay."""
    for what, companion in (("mask", settings.mask), ("dark frame", settings.dark)):
        if isinstance(companion, list) and len(companion) not in (1, len(pages)):
            raise ValueError(
                f"{name} has {len(pages)} page(s), but the {what} has {len(companion)}"
            )
    blank = True
    for index, page in enumerate(pages):
        visible = None if page.alpha is None else page.displayed[..., page.alpha] > 0
        for channel in page.light_channels:
            place = name + (f", page {index + 1}" if len(pages) > 1 else "")
            place += f", channel {channel + 1}" if len(page.light_channels) > 1 else ""
            pixels = page.displayed[..., channel]
            seen = (
                pixels if visible is None or visible.all() else np.ma.array(pixels, mask=~visible)
            )
            if is_blank(np.ma.filled(seen, 0)):
                continue
            blank = False
            with _naming(place):
                mask, dark = _companions(settings, index, page, channel)
                result = flatten(seen, mask, settings.degree, dark=dark, subtract=settings.subtract)
            clipped = _store(result.corrected, pixels, page)
            yield Plane(index, channel, place, result, clipped, _uncertainty(result))
    if blank:
        raise ValueError(f"{name}: the image is all zero, or has no finite, visible pixel")


def float_pages(pages: list[Page]) -> list[Page]:
    """Pages of zeros with the same geometry, to hold a field for each channel but alpha."""
    return [
        replace(
            page,
            pixels=np.zeros((*page.pixels.shape[:2], len(page.light_channels)), np.float32),
            colours="RGB" if page.colours == "RGB" else "grey",
            alpha=None,
            bits=None,
            icc_profile=None,
            native={},
        )
        for page in pages
    ]


def _companions(settings: Settings, index: int, page: Page, channel: int) -> tuple[Any, Any]:
    """The mask and the dark frame for one plane."""
    mask, dark = settings.mask, settings.dark
    background = None
    if mask is not None:
        drawn = mask[index % len(mask)]
        black = 127 if "jpeg" in drawn.native else 0  # JPEG speckles the black beside an edge
        background = (drawn.displayed[..., drawn.light_channels] > black).any(axis=2)
        if drawn.alpha is not None:
            background &= drawn.displayed[..., drawn.alpha] > 0
    if not isinstance(dark, list):
        return background, dark
    frame = dark[index % len(dark)]
    channels = frame.light_channels
    if len(channels) not in (1, len(page.light_channels)):
        raise ValueError(
            f"the dark frame has {len(channels)} channels, "
            f"but the image has {len(page.light_channels)}"
        )
    own = channels[page.light_channels.index(channel) % len(channels)]
    return background, frame.displayed[..., own]


@contextmanager
def _naming(place: str) -> Iterator[None]:
    """Make errors and warnings name the place."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from error
    for warning in caught:
        warnings.warn(f"{place}: {warning.message}", stacklevel=3)


def _store(corrected: NDArray[Any], pixels: NDArray[Any], page: Page) -> int:
    """Put the corrected values where they are finite, and count those that had to be clipped."""
    if pixels.dtype.kind == "f":
        values, high = corrected, float(np.finfo(pixels.dtype).max)
        low = -high
    else:
        values, (low, high) = np.rint(corrected), page.limits
        if float(high) > high:  # a 64-bit limit rounds up, and would wrap
            high = np.nextafter(high, 0)
    finite = np.isfinite(values)
    clipped = np.count_nonzero(finite & ((values < low) | (values > high)))
    np.copyto(pixels, np.where(finite, values, 0).clip(low, high), "unsafe", where=finite)
    return int(clipped)


def _uncertainty(result: FlatField) -> float:
    finite = np.isfinite(result.corrected)
    step = max(1, np.count_nonzero(finite) // 100_000)
    std, field = result.field_std[finite][::step], result.field[finite][::step]
    return 1.96 * float(np.percentile(std if result.subtracted else std / field, 95))
