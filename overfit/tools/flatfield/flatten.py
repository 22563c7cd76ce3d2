"""Flat-field correction: estimate an image's illumination from its background, and remove it."""

from dataclasses import dataclass, replace
from functools import reduce
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .estimate import MAX_DEGREE
from .frame import Frame, is_blank
from .grid import Floats
from .saturation import ceiling
from .shading import Shading, joined, shift
from .shared import for_frame, shared_shading, side_for, some_of, suits
from .single import own_shading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DIMMEST = 0.005  # a field below this share of its mean has reached zero
BLOWN = 0.98  # of the ceiling: compression leaves a blown highlight a little below it
FEW_COUNTS = 3  # a background below this is rounding and stray light, and shows no gain
MOST_CHANNELS = 4  # a longer last axis holds the columns of a stack


@dataclass(frozen=True, eq=False, kw_only=True)
class FlatField(Shading):
    """An image's illumination, and the image without it. Every array has the image's shape."""

    corrected: Floats
    gain: tuple[float, float]  # the least and the greatest factor applied
    pages: tuple["FlatField", ...] = ()  # of a stack: each one's own, which may differ in method

    def __repr__(self) -> str:
        gain = "divided, gain {:.2f} to {:.2f}".format(*self.gain)
        return (
            f"FlatField(shape={self.field.shape}, degree={self.degree}, "
            f"background={self.background.mean():.0%}, {'subtracted' if self.subtracted else gain})"
        )

    def plot(self) -> "Figure":
        """Before, after, the field, the background, the uncertainty and the validation curve."""
        from .plot import plot_flat_field

        return plot_flat_field(self._lit_page(0))

    def _lit_page(self, n: int) -> "FlatField":
        """Page `n` of a stack, or if that is blank, the first that is not."""
        pages = (*self.pages[n : n + 1], *self.pages) or (self,)
        return next((page for page in pages if not is_blank(page.corrected)), pages[0])


def flatten(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    degree: int | Literal["auto"] = "auto",
    *,
    dark: ArrayLike | None = None,
    subtract: bool | None = None,
    shared: bool | None = None,
    flat: ArrayLike | FlatField | None = None,
) -> FlatField:
    """Estimate the smooth field that lights an image, and divide it out or subtract it.

    `image` is (rows, columns) or (rows, columns, 3), or a stack or a list of such images. Objects
    may be dark, bright or both. Saturated pixels are not fitted; non-finite ones are preserved.

    `mask` is True on the background, which is otherwise found. `degree` is the field's total
    degree. `dark`, a dark frame or an offset, is taken off first. `corrected` is
    `image / field * field.mean()` or `image - field + field.mean()`: the objects show which, unless
    `subtract` says, and opaque ones keep their level. A stack's pages share a field, and so do
    those of a list's images that seem to come from one instrument, unless `shared` says. `flat`,
    an earlier result or an image of an empty field, is applied in place of an estimate.
    """
    listed = isinstance(image, list | tuple)
    if isinstance(image, list | tuple) and len(shapes := set(map(np.shape, image))) > 1:
        raise ValueError(f"a list's images must have one shape, not {sorted(shapes)}")
    pixels = np.ma.array(image) if listed or np.ma.isMaskedArray(image) else np.asarray(image)
    stack = _is_stack(pixels)
    pages = pixels if stack else pixels[None]
    if pages.ndim < 3 or pages.shape[3:] not in ((), (1,), (3,)) or not pixels.size:
        raise ValueError(
            f"the image must be (rows, columns), (rows, columns, 3) or a stack of either, not "
            f"{pixels.shape}; leave out alpha, and give each channel of a stack by itself"
        )

    def part(whole: Any, n: int) -> Any:
        """An argument holds one thing for each page, or one for all."""
        return whole[n] if stack and np.shape(whole) == pixels.shape else whole

    frames = [
        frame_of(page, part(mask, n), part(dark, n), degree, subtract)
        for n, page in enumerate(pages)
    ]
    if not (lit := some_of([frame for frame in frames if not is_blank(frame.raw)])):
        raise ValueError("the image is all zero, or has no finite pixel")
    always, common = shared or not listed, None
    if len(lit) > 1 and flat is None and shared is not False:
        common = shared_shading([each.thumbnail(side_for(len(lit))) for each in lit], always=always)

    def shading(n: int, frame: Frame) -> Shading | None:
        if is_blank(frame.raw):
            return Shading.given(np.zeros(frame.raw.shape, frame.dtype))
        if isinstance(flat, FlatField):
            return given(flat._lit_page(n if len(flat.pages) == len(pages) else 0), frame)
        if flat is not None:
            return given(part(flat, n), frame)
        return common if common and (always or suits(common, frame)) else None

    results = [corrected(frame, shading(n, frame)) for n, frame in enumerate(frames)]
    whole = joined(results, 0).mapped(lambda array: array.reshape(pixels.shape))
    return _with_pages(whole, results) if stack else whole


def _with_pages(whole: FlatField, results: list[FlatField]) -> FlatField:
    """A stack's result, whose pages hold views of its arrays."""
    return replace(
        whole,
        gain=(min(each.gain[0] for each in results), max(each.gain[1] for each in results)),
        subtracted=any(each.subtracted for each in results),
        shared=any(each.shared for each in results),
        pages=tuple(
            replace(each, **{name: whole.arrays[name][n] for name in each.arrays})
            for n, each in enumerate(results)
        ),
    )


def frame_of(image: Any, mask: Any, dark: Any, degree: int | str, subtract: bool | None) -> Frame:
    """One image and its options, checked."""
    if image.dtype.kind not in "iuf":
        raise ValueError(f"the image must hold levels of brightness, not {image.dtype} values")
    if degree != "auto" and not (isinstance(degree, Integral) and 0 <= degree <= MAX_DEGREE):
        raise ValueError(f'degree must be "auto" or an integer, 0 to {MAX_DEGREE}, not {degree!r}')
    mask = None if mask is None else _like(image, mask, "mask").astype(bool, copy=False)
    if mask is not None and not mask.any():
        raise ValueError("the mask is empty: it must be true, or non-zero, on the background")
    dark = None if dark is None else _like(image, dark, "dark frame")
    black = 0 if image.dtype.kind == "f" else FEW_COUNTS
    raw = np.ma.getdata(image)
    if np.ma.is_masked(image):
        raw = np.where(image.mask, np.float32(np.nan), raw)
    fixed = None if degree == "auto" else int(degree)
    return Frame(np.atleast_3d(raw), mask, dark, fixed, subtract, black)


def given(flat: Any, frame: Frame) -> Shading:
    """A saved shading as it is, or a measured flat less the dark frame, which it also holds."""
    if frame.mask is not None or frame.degree is not None:
        raise ValueError("a flat is applied as it is, so a mask or a degree has nothing to do")
    saved = isinstance(flat, Shading)
    field = _like(frame.raw, flat.field if saved else flat, "flat").astype(frame.dtype)
    if is_blank(field) and not (saved and flat.subtracted):
        raise ValueError("the flat is all zero, or has no finite pixel")
    unknown = ~np.isfinite(field)  # gets the mean, and so no correction
    field[unknown] = field.mean(where=~unknown)
    if not saved and frame.dark is not None:
        field -= frame.dark
    shading = Shading.given(field, bool(frame.subtract))
    if saved and frame.subtract is None:
        shading = replace(shading, subtracted=flat.subtracted, opaque=flat.opaque)
    dark = np.atleast_3d(flat.dark_field) if saved and flat.dark_field is not None else None
    return replace(shading, dark_field=dark)


def corrected(frame: Frame, shading: Shading | None) -> FlatField:
    """The frame without its own shading, a set's, or a given one. A blank channel stays blank."""
    if shading is None:
        shading = own_shading(frame)
    elif shading.shared:
        shading = for_frame(shading, frame)
    values = frame.pixels.astype(frame.dtype)
    gains = []
    for index in range(values.shape[2]):
        plane, field = values[..., index], shading.field[..., index]
        if is_blank(frame.raw[..., index]):
            plane[...] = frame.raw[..., index]
            continue
        if shading.dark_field is not None:
            plane -= shading.dark_field[..., index]
        gains += _remove(plane, field, shading)
    if values.shape[2] > 1:  # a blown highlight's colour is unknown, so it is given none
        dimmest, top = reduce(np.minimum, np.moveaxis(frame.raw, 2, 0)), ceiling(frame.raw)
        if np.count_nonzero(dimmest >= top) > 1:
            blown = (dimmest >= BLOWN * top) & ~shading.background[..., 0]
            values[blown] = values[blown].max(axis=1, keepdims=True)
    gain = min(gains, default=1.0), max(gains, default=1.0)
    return FlatField(**vars(shading), corrected=values, gain=gain)


def _remove(plane: Floats, field: Floats, shading: Shading) -> list[float]:
    """Correct a channel in place, and return the extremes of the gain."""
    finite = np.isfinite(plane)
    where = True if finite.all() else finite
    mean = field.mean(dtype=float).astype(field.dtype)
    if shading.subtracted:
        shift(plane, field, mean, shading.opaque)
        return [1.0]
    lowest = field.min(where=where, initial=np.inf)
    if not lowest > DIMMEST * abs(mean):
        row, column = np.argwhere((field == lowest) & finite)[0]
        raise ValueError(
            f"the field reaches zero (at row {row}, column {column}), so it cannot be divided out; "
            "crop the unlit part, or subtract the field instead (--subtract, or subtract=True)"
        )
    np.divide(plane, field, out=plane, where=where)
    np.multiply(plane, mean, out=plane, where=where)
    return [float(mean / field.max(where=where, initial=0)), float(mean / lowest)]


def _is_stack(pixels: NDArray[Any]) -> bool:
    return pixels.ndim > 3 or (pixels.ndim == 3 and pixels.shape[2] > MOST_CHANNELS)


def _like(pixels: NDArray[Any], companion: ArrayLike, name: str) -> NDArray[Any]:
    """One number, one plane or one plane for each channel, as (rows, columns, channels)."""
    array, plane = np.asarray(companion), pixels.shape[:2]
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the {name} must hold numbers, not {array.dtype} values")
    if array.shape not in ((), pixels.shape, plane, (*plane, 1)):
        raise ValueError(f"the {name}'s shape is {array.shape}, but the image's is {pixels.shape}")
    return np.broadcast_to(np.atleast_3d(array), np.atleast_3d(pixels).shape)
