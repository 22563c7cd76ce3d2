"""Flat-field correction: estimate an image's illumination from its background, and remove it."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from overfit.polynomial.selection import Curve

from .estimate import MAX_DEGREE, Estimate, TooLittleBackground, estimate
from .grid import Flags, Floats
from .saturation import clear_of, saturated_pixels
from .surface import DIMMEST

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The matrices are small, and numpy's and scipy's BLAS threads would only get in each other's way.
_THREADS = ThreadpoolController()


@dataclass(frozen=True, eq=False)
class FlatField:
    """An image's illumination, and the image without it. Every array has the image's shape."""

    field: Floats  # the background's level, in the image's units
    field_std: Floats  # field ± 1.96 · field_std is a pointwise 95% band
    corrected: Floats
    background: Flags  # the pixels that were fitted
    degree: int  # of a colour image, the highest of its channels
    curve: Curve  # behind that degree, from leaving out blocks of the image
    subtracted: bool

    def __repr__(self) -> str:
        return (
            f"FlatField(shape={self.field.shape}, degree={self.degree}, "
            f"background={self.background.mean():.0%})"
        )

    def plot(self) -> "Figure":
        """Before, after, the field, the background, the uncertainty and the validation curve."""
        from .plot import plot_flat_field

        return plot_flat_field(self)


def flatten(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    degree: int | Literal["auto"] = "auto",
    *,
    dark: ArrayLike | None = None,
    subtract: bool = False,
) -> FlatField:
    """Estimate the smooth field that lights an image, and divide it out.

    `image` is (rows, columns), or (rows, columns, 3) with each channel corrected by itself. Objects
    may be dark, bright or both. Saturated pixels are not fitted; non-finite ones are preserved.

    `mask` is True on the background, which is otherwise found. `degree` is the field's total
    degree. `dark`, a dark frame or an offset, is taken off the image first. `corrected` is
    `image / field * field.mean()`, or with `subtract`, `image - field + field.mean()`.
    """
    pixels = _checked_image(image)
    if degree != "auto" and not (isinstance(degree, Integral) and 0 <= degree <= MAX_DEGREE):
        raise ValueError(f'degree must be "auto" or an integer, 0 to {MAX_DEGREE}, not {degree!r}')
    fixed = None if degree == "auto" else int(degree)
    masks = None if mask is None else _like(pixels, mask, "mask").astype(bool, copy=False)
    darks = None if dark is None else _like(pixels, dark, "dark frame")
    if pixels.ndim == 2:
        return _flatten_channel(pixels, masks, fixed, darks, subtract)

    def channel(array: NDArray[Any] | None, index: int) -> NDArray[Any] | None:
        return None if array is None else array[..., index]

    results = {
        index: _flatten_channel(
            plane, channel(masks, index), fixed, channel(darks, index), subtract
        )
        for index, plane in enumerate(np.moveaxis(pixels, 2, 0))
        if not is_blank(plane)
    }
    return _stacked(pixels, results)


def is_blank(pixels: NDArray[Any]) -> bool:
    """Whether every finite pixel is zero, as in a channel that is not in use."""
    middle = pixels[len(pixels) // 2]  # one row settles it for nearly every image
    return not any((np.isfinite(part) & (part != 0)).any() for part in (middle, pixels))


def _checked_image(image: ArrayLike) -> NDArray[Any]:
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "iuf":
        raise ValueError(f"the image must hold levels of brightness, not {pixels.dtype} values")
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)) or not pixels.size:
        raise ValueError(
            f"the image must be (rows, columns) or (rows, columns, 3), not {pixels.shape}; "
            "leave out alpha, and flatten a stack page by page"
        )
    if isinstance(image, np.ma.MaskedArray):
        pixels = np.where(image.mask, np.float32(np.nan), pixels)
    if is_blank(pixels):
        cause = "is all zero" if np.isfinite(pixels).any() else "has no finite pixel"
        raise ValueError(f"the image {cause}")
    return pixels


def _like(pixels: NDArray[Any], companion: ArrayLike, name: str) -> NDArray[Any]:
    """One number, one plane or one plane for each channel, viewed in the image's shape."""
    array = np.asarray(companion)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the {name} must hold numbers, not {array.dtype} values")
    if array.shape not in ((), pixels.shape, pixels.shape[:2]):
        raise ValueError(f"the {name}'s shape is {array.shape}, but the image's is {pixels.shape}")
    return np.broadcast_to(array[..., None] if array.ndim < pixels.ndim else array, pixels.shape)


def _flatten_channel(
    raw: NDArray[Any],
    mask: Flags | None,
    degree: int | None,
    dark: NDArray[Any] | None,
    subtract: bool,
) -> FlatField:
    dtype = np.result_type(raw, np.float32)
    pixels = raw if dark is None else np.subtract(raw, dark, dtype=dtype)
    finite = np.isfinite(pixels)
    if mask is not None and not mask.any():
        raise ValueError("the mask is empty: it must be true, or non-zero, on the background")
    found = _estimate_unsaturated(raw, pixels, finite, mask, degree, subtract)

    field = found.basis.surface(found.coefficients, dtype)
    where = True if finite.all() else finite
    lowest = field.min(where=where, initial=np.inf)
    if where is finite:  # where there is no image, extrapolation must not move the mean
        np.clip(field, lowest, field.max(where=finite, initial=-np.inf), out=field)
    mean = field.mean(dtype=float).astype(dtype)
    if not subtract and not lowest > DIMMEST * abs(mean):
        row, column = np.argwhere((field == lowest) & finite)[0]
        raise ValueError(
            f"the field reaches zero (at row {row}, column {column}), so it cannot be divided out; "
            "crop the unlit part, or subtract the field instead (--subtract, or subtract=True)"
        )
    corrected = np.subtract(pixels, field) if subtract else np.divide(pixels, field)
    (np.add if subtract else np.multiply)(corrected, mean, out=corrected)
    field_std = found.cells.spread(found.std.astype(dtype))
    return FlatField(
        field, field_std, corrected, found.background, found.degree, found.curve, subtract
    )


def _estimate_unsaturated(
    raw: NDArray[Any],
    pixels: NDArray[Any],
    finite: Flags,
    mask: Flags | None,
    degree: int | None,
    subtract: bool,
) -> Estimate:
    """Leave the saturated pixels out, unless they are the background, as on a clean scan."""

    def fit(usable: Flags) -> Estimate:
        with _THREADS.limit(limits=1, user_api="blas"):
            return estimate(pixels, usable, degree, search=mask is None, additive=subtract)

    usable = finite if mask is None else finite & mask
    saturated = saturated_pixels(raw)
    if saturated is None:
        return fit(usable)
    saturated &= usable
    if 2 * np.count_nonzero(saturated) < np.count_nonzero(usable):
        return fit(clear_of(saturated, usable))
    with suppress(TooLittleBackground):
        found = fit(clear_of(saturated, usable))
        # What is left is background only if its field goes on rising through the saturated part.
        above = found.basis.surface(found.coefficients, np.float32) > pixels
        if above[saturated].mean() > 0.5:
            return found
    if raw.dtype.kind in "iu" and raw.max() == np.iinfo(raw.dtype).max:
        warnings.warn("the background is saturated, so its shading cannot be seen", stacklevel=4)
    return fit(usable)


def _stacked(pixels: NDArray[Any], results: dict[int, FlatField]) -> FlatField:
    """The channels' results side by side. A blank channel stays as it is, with a field of zero."""
    highest = max(results.values(), key=lambda result: result.degree)
    stacked = replace(
        highest,
        field=np.zeros(pixels.shape, highest.field.dtype),
        field_std=np.zeros(pixels.shape, highest.field.dtype),
        corrected=pixels.astype(highest.field.dtype),
        background=np.zeros(pixels.shape, bool),
    )
    for index, result in results.items():
        for name in ("field", "field_std", "corrected", "background"):
            getattr(stacked, name)[..., index] = getattr(result, name)
    return stacked
