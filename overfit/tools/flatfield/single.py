"""The shading of one frame by itself."""

from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from .contrast import contrasts, is_additive, opaque_level
from .estimate import estimate
from .frame import Frame, is_blank, thumbnail
from .grid import Flags, Floats
from .saturation import fit_unsaturated
from .shading import WIDE, Shading, joined

# The matrices are small, and numpy's and scipy's BLAS threads would only get in each other's way.
_THREADS = ThreadpoolController()


def own_shading(frame: Frame) -> Shading:
    shading = fitted(frame)
    seen = contrasts(frame, shading.field)
    shading = settled(shading, frame, seen[None])
    if shading.subtracted and frame.subtract is None:
        return replace(shading, opaque=opaque_level(seen, shading.field))
    return shading


def fitted(frame: Frame) -> Shading:
    """Each channel's own field. That of a blank channel is zero."""
    with _THREADS.limit(limits=1, user_api="blas"):
        return joined([_channel(frame, index) for index in range(frame.raw.shape[2])], 2)


def settled(shading: Shading, frame: Frame, seen: Floats) -> Shading:
    """Choose to divide or subtract, and keep the channels' errors from becoming colours."""
    subtract = is_additive(seen, shading, frame.black) if frame.subtract is None else frame.subtract
    if shading.field.shape[2] == 1:
        return replace(shading, subtracted=subtract)
    field, levels = shading.field, thumbnail(shading.field).mean(axis=(0, 1))
    # To subtract from a dim channel, it is enough to know it beside the brightest.
    known = shading.band * (levels if subtract else levels.max()) <= WIDE * levels.max()
    if levels.sum() > 0 and not known.all():
        # The same factor in every channel keeps grey grey, and so does the same amount.
        amounts = (levels != 0) * levels[levels != 0].min() if subtract else levels
        field = levels + amounts * (field.sum(axis=2, keepdims=True) / levels.sum() - 1)
    return replace(shading, field=field, subtracted=subtract)


def _channel(frame: Frame, index: int) -> Shading:
    raw, pixels = frame.raw[..., index], frame.pixels[..., index]
    if is_blank(raw):
        return Shading.given(np.zeros(raw.shape, frame.dtype))
    usable = np.isfinite(pixels)
    if frame.mask is not None:
        usable &= frame.mask[..., index]
    additive = frame.subtract
    if additive is None:  # the search for a gain takes logarithms, which need light
        some = thumbnail(pixels)[thumbnail(usable)]
        additive = bool(max(10 * np.sum(some < 0), 2 * np.sum(some <= frame.black)) > some.size)

    def fit(usable: Flags) -> Shading:
        return estimate(pixels, usable, frame.degree, search=frame.mask is None, additive=additive)

    return fit_unsaturated(fit, raw, pixels, usable)
