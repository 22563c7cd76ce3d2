"""Flat-field correction of a file's pages: a channel at a time, or a page's colours together."""

import re
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .flatten import FlatField, corrected, frame_of, given
from .formats.pages import Page
from .frame import Frame, is_blank, thumbnail
from .shading import Shading
from .shared import MOST_IMAGES, shared_shading, side_for, some_of, suits

Shadings = dict[Hashable, Shading]  # by the kind of plane that shares one
NEEDS_DARK = "; after a dark field"
ASKED = 3  # pages of a file, to learn whether it is lit as its folder is


@dataclass(frozen=True)
class Settings:
    """`flatten`'s options."""

    mask: list[Page] | None
    dark: list[Page] | float | None
    flat: list[Page] | None
    degree: int | str
    subtract: bool | None
    shared: bool | None


@dataclass(frozen=True)
class Plane:
    """The channels of a page that are corrected together."""

    pages: list[Page]
    index: int
    channels: slice  # of the page's light channels
    place: str  # the file, and as much more as tells this plane from its others

    @property
    def page(self) -> Page:
        return self.pages[self.index]

    @property
    def pixels(self) -> NDArray[Any]:
        first, *rest = self.page.light_channels[self.channels]
        return self.page.displayed[..., first : first + 1 + len(rest)]

    def frame(self, settings: Settings) -> Frame:
        page, pixels, mask, dark = self.page, self.pixels, None, settings.dark
        hidden = False if page.no_data is None else pixels == page.no_data
        if page.alpha is not None:
            hidden = hidden | (page.displayed[..., [page.alpha]] <= 0)
        if settings.mask:
            drawn = self._matching(settings.mask, "mask").coloured()
            black = 127 if "jpeg" in drawn.native else 0  # JPEG speckles the black beside an edge
            mask = (drawn.displayed[..., drawn.light_channels] > black).any(axis=2)
            if drawn.alpha is not None:
                mask &= drawn.displayed[..., drawn.alpha] > 0
        offset = self._own(dark, "dark frame") if isinstance(dark, list) else dark
        image = np.ma.array(pixels, mask=np.broadcast_to(hidden, pixels.shape))
        return frame_of(image, mask, offset, settings.degree, settings.subtract)

    def draw(self, maps: list[Page], name: str, result: FlatField) -> None:
        """Put one of a result's arrays in its place, with notes on how it is to be applied."""
        page = maps[self.index]
        page.displayed[..., self.channels] = result.arrays[name]
        subtracted = f"; subtracted from {self.channels.start} below {result.opaque}"
        notes = subtracted * result.subtracted + NEEDS_DARK * (result.dark_field is not None)
        maps[self.index] = replace(page, note=page.note + notes)

    def flat(self, flats: list[Page], dark: object) -> NDArray[Any] | Shading:
        """A measured flat's pixels, or a saved field. Several for one channel are averaged."""
        theirs, ours = self._paired(flats)
        if len(theirs) != len(ours) and len({page.channel for page in theirs + ours}) == 1:
            mean: Any = np.mean([page.pixels for page in theirs], 0)  # float32 only if they are
            flats = [replace(theirs[0], pixels=mean)]
        page, pixels = self._matching(flats, "flat"), self._own(flats, "flat")
        if NEEDS_DARK in page.note and dark is None:
            warnings.warn("the flat goes with a --dark-field; pass that as --dark", stacklevel=2)
        # A saved field is a float TIFF with no text in it, but for the mark that later ones bear.
        if page.pixels.dtype != np.float32 or page.native["tiff"]["extratags"]:
            return pixels
        first = self.channels.start if len(page.light_channels) > 1 else 0
        note = re.search(rf"subtracted from {first} below ([^;]+)", page.note)
        return replace(Shading.given(pixels, bool(note)), opaque=float(note[1] if note else "inf"))

    def _paired(self, companion: list[Page]) -> tuple[list[Page], list[Page]]:
        """Its pages and ours: those of this channel, if both files name the same channels."""
        if {page.channel for page in companion} != {page.channel for page in self.pages}:
            return companion, self.pages
        theirs, ours = (
            [page for page in pages if page.channel == self.page.channel]
            for pages in (companion, self.pages)
        )
        return theirs, ours

    def _matching(self, companion: list[Page], name: str) -> Page:
        """A companion has one page for each of ours, or for each channel, or for all."""
        theirs, ours = self._paired(companion)
        if len(theirs) == len(ours):
            return next(one for one, page in zip(theirs, ours, strict=True) if page is self.page)
        if len(theirs) not in (1, len({page.channel for page in ours})):
            raise ValueError(
                f"it has {len(self.pages)} page(s), but the {name} has {len(companion)}"
            )
        return theirs[self.page.channel % len(theirs)]

    def _own(self, companion: list[Page], name: str) -> NDArray[Any]:
        page = self._matching(companion, name)
        theirs, ours = page.light_channels, self.page.light_channels
        if len(theirs) not in (1, len(ours)):
            raise ValueError(
                f"the {name} has {len(theirs)} channels, but the image has {len(ours)}"
            )
        return page.displayed[..., theirs[self.channels] if len(theirs) > 1 else theirs]


def planes_of(name: str, pages: list[Page]) -> dict[Hashable, list[Plane]]:
    """A file's planes, by kind. Those of one kind may have come from one instrument."""
    kinds = defaultdict(list)
    for index, page in enumerate(pages):
        colours, count = {"RGB": 3, "CMYK": 4}.get(page.colours, 1), len(page.light_channels)
        for start in (0, *range(colours, count)):
            place = name + (f", page {index + 1}" if len(pages) > 1 else "")
            place += f", channel {start + 1}" if count > colours else ""
            kind = page.pixels.shape, page.pixels.dtype, page.orientation, page.channel, start
            kinds[kind].append(Plane(pages, index, slice(start, max(colours, start + 1)), place))
    return {(kind, len(planes)): planes for kind, planes in kinds.items()}


def shared_by(
    name: str, files: Iterable[dict[Hashable, list[Plane]]], count: int, settings: Settings
) -> Shadings:
    """The fields that `count` files share. The pages of a single file always do."""
    if settings.flat or settings.shared is False:
        return {}
    thumbnails = defaultdict(list)
    for kinds in files:
        for kind, planes in kinds.items():
            side = side_for(count * len(planes))
            for plane in some_of(planes, MOST_IMAGES // count if count * len(planes) > 1 else 0):
                with _naming(plane.place):
                    if not is_blank((frame := plane.frame(settings)).raw):
                        thumbnails[kind].append(frame.thumbnail(side))
    with _naming(name):
        always = settings.shared or count == 1
        found = {kind: shared_shading(each, always=always) for kind, each in thumbnails.items()}
    return {kind: shading for kind, shading in found.items() if shading}


def correct_pages(
    name: str, pages: list[Page], settings: Settings, shared: Shadings
) -> Iterator[tuple[Plane, FlatField, int]]:
    """Correct the pages' pixels in place. Yields each plane, its result and the values clipped."""
    blank = True
    for kind, planes in planes_of(name, pages).items():
        common = shared.get(kind)
        if not common or not (settings.shared or _suited(common, planes, settings)):
            common = shared_by(name, [{kind: planes}], 1, settings).get(kind)
        for plane in planes:
            with _naming(plane.place):
                if is_blank((frame := plane.frame(settings)).raw):
                    continue
                flat = settings.flat and given(plane.flat(settings.flat, settings.dark), frame)
                result, blank = corrected(frame, flat or common), False
            yield plane, result, _store(result.corrected, plane.pixels, plane.page)
    if blank:
        raise ValueError(f"{name}: the image is all zero, or has no finite, visible pixel")


def _suited(shading: Shading, planes: list[Plane], settings: Settings) -> bool:
    with _naming(planes[0].place):
        return any(suits(shading, plane.frame(settings)) for plane in some_of(planes, ASKED))


def uncertainty(result: FlatField, *, in_units: bool) -> float:
    """The band's half-width that 95% of the image stays within, over what it was taken from."""
    values, field, std = map(thumbnail, (result.corrected, result.field, result.field_std))
    seen = np.isfinite(values) & (std > 0)
    if not seen.any():
        return 0.0
    whole = np.maximum(np.abs(values[seen]).max(), std[seen]) if result.subtracted else field[seen]
    return 1.96 * float(np.percentile(std[seen] / (1 if in_units else whole), 95))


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
    values = np.where(finite, values, 0).clip(low, high)
    if page.no_data is not None and pixels.dtype.kind != "f":  # data must not turn into none
        values[values == page.no_data] += 1 if page.no_data < high else -1
    np.copyto(pixels, values, "unsafe", where=finite)
    return int(clipped)
