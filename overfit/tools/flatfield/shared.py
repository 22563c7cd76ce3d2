"""One field from many images of one instrument.

Image k's background is dark + levelₖ · flat. The specimen changes from image to image and the field
does not, so the flat is the median of the images' own fields, each over its level. Where those are
poorly known, as under confluent cells, it is fitted to the median of the pixels instead. If dim and
bright images differ in shape, their difference is the flat, and the rest of the dim ones the dark.

Most images may differ from that median. A folder's are then under different lights, and share
nothing. A stack's show a specimen that stays in place, such as the halo of a z-stack, which the
median would take for shading. The instrument's is in every page, so the flattest pages give it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import TypeVar

import numpy as np

from .contrast import contrasts, is_additive
from .estimate import FINEST
from .frame import Frame
from .grid import Flags, Floats
from .means import GOLDEN
from .peak import finite_median, peak
from .shading import WIDE, Shading, joined
from .single import fitted, settled

MOST_IMAGES = 64
PIXELS = 2**20  # in all the thumbnails of a set, which bounds its memory and its time
FEWEST = 3  # dim images, and bright ones, that can show a dark field
APART = 1.5  # the least ratio of their levels
DIFFERENT = 0.03  # an RMS difference between two fields, as a share of their level

T = TypeVar("T")


def some_of(images: Sequence[T], most: int = MOST_IMAGES) -> list[T]:
    """A sample from first to last, at uneven steps, lest it meet only one of a cycle of kinds."""
    count = min(most, len(images))
    edges = [n * len(images) // max(count, 1) for n in range(count + 1)]
    return [images[a + int(a * GOLDEN % 1 * (b - a))] for a, b in pairwise(edges)]


def side_for(count: int) -> int:
    """The side of each thumbnail in a set of so many."""
    return math.isqrt(PIXELS // min(count, MOST_IMAGES))


def shared_shading(frames: Sequence[Frame], *, always: bool) -> Shading | None:
    """The shading of these thumbnails, or None if they do not have one in common."""
    if len(frames) < 2:
        return None
    own = [fitted(frame) for frame in frames]
    crowded, first = _crowded(own), frames[0]
    seen = np.array([contrasts(frames[n], each.field, crowded) for n, each in enumerate(own)])
    levels = np.array([np.median(each.field) for each in own])
    dim, shading = levels < np.mean(np.quantile(levels, [0.1, 0.9])), None
    # A slice out of focus has a brighter background too, but no more light in all.
    light = np.array([levels, [np.mean(np.ma.masked_invalid(each.pixels)) for each in frames]]).T
    enough = min(dim.sum(), (~dim).sum()) >= FEWEST and np.median(levels[dim]) > 0
    if enough and np.all(np.median(light[~dim], 0) > APART * np.median(light[dim], 0)):
        shading = _with_dark(_typical(frames, own, dim), _typical(frames, own, ~dim))
    # The dim images' objects may show that the bright ones are of another kind, or only hazier.
    if shading is None or is_additive(seen[dim], shading, first.black):
        shading = _typical(frames, own, dim | ~dim)
    voters = [each for each in own if crowded or each.band.min() <= WIDE]  # the rest fit any field
    if 2 * sum(_differs(each, shading) for each in voters) >= len(voters):
        if not always:
            return None
        uneven = np.array([_unevenness(each, first.black) for each in own])
        shading = _typical(frames, own, uneven <= uneven.min() + DIFFERENT)
    return settled(replace(shading, shared=True), first, seen)


def suits(shading: Shading, frame: Frame) -> bool:
    """Whether a frame is lit as its set is. If not, the set's field makes it less even than it was.

    To differ from that field is not enough: a tile's own gradient lies on top of the instrument's
    shading, and must survive. The pixels are asked first, to spare most frames a fit.
    """
    small = frame.thumbnail(max(shading.field.shape[:2]))
    seen = np.isfinite(small.unmasked).all(axis=2)
    level, before = peak(np.r_[small.pixels[seen].mean(axis=1), 0])
    _, after = peak(np.r_[_misfit(small.unmasked, shading)[seen].mean(axis=1), 0])
    return after <= np.hypot(before, DIFFERENT * level) or not _differs(fitted(small), shading)


def for_frame(shading: Shading, frame: Frame) -> Shading:
    """A set's shading at one frame's size and level."""
    scale = _scale(frame.thumbnail(max(shading.field.shape[:2])).unmasked, shading)
    scaled = replace(shading, field=scale * shading.field, field_std=scale * shading.field_std)
    large = scaled.mapped(lambda values: _enlarged(values, frame))
    return replace(large, background=large.background > 0.5)


def _typical(frames: Sequence[Frame], own: Sequence[Shading], chosen: Flags) -> Shading:
    """The median shading of the chosen frames, at their median level."""
    frames, own = list(compress(frames, chosen)), list(compress(own, chosen))
    each = joined(own, 0)
    levels = np.where(each.field.min(axis=(0, 1, 2)) > 0, np.median(each.field, (1, 2)), 1)
    scales = (np.median(levels, axis=0) / levels)[:, None, None]
    low, field, high = np.percentile(scales * each.field, [25, 50, 75], axis=0)
    # A median's standard error is 0.93 interquartile ranges over √n. An error that the images have
    # in common does not show there, so their own errors are added.
    std = np.hypot(0.93 * (high - low) / len(own) ** 0.5, np.median(scales * each.field_std, 0))
    if _crowded(own):
        pooled = finite_median(scales * [frame.unmasked for frame in frames], axis=0)
        return fitted(replace(frames[0], raw=pooled, mask=None, dark=None))
    return replace(each, field=field, field_std=std, background=each.background.mean(axis=0) >= 0.5)


def _unevenness(own: Shading, black: float) -> float:
    """The most by which a field may vary, as a share of its level. A black one shows nothing."""
    field = own.field.mean(axis=2)
    return float(field.std() / field.mean() + own.band.min()) if field.mean() > black else np.inf


def _crowded(own: Sequence[Shading]) -> bool:
    """Whether the images have too little plain background for fields of their own."""
    return bool(np.median([each.band.min() for each in own]) > WIDE)


def _with_dark(dim: Shading, bright: Shading) -> Shading | None:
    flat, std = bright.field - dim.field, np.hypot(bright.field_std, dim.field_std)
    if flat.min() <= 0 or np.median(1.96 * std / flat) > WIDE:  # the bright ones disagree
        return None
    share = dim.field.mean(axis=(0, 1)) / flat.mean(axis=(0, 1))
    dark = dim.field - share * flat
    shown = _rms(dark) > 1.96 * _rms(np.hypot(dim.field_std, share * std))
    return replace(bright, field=flat, field_std=std, dark_field=dark) if shown else None


def _differs(own: Shading, shading: Shading) -> bool:
    allowed = max(DIFFERENT * _rms(own.field), 2 * 1.96 * _rms(own.field_std))
    return _rms(_misfit(own.field, shading)) > allowed


def _misfit(values: Floats, shading: Shading) -> Floats:
    lit = values if shading.dark_field is None else values - shading.dark_field
    return np.asarray(lit - _scale(values, shading) * shading.field)


def _scale(pixels: Floats, shading: Shading) -> Floats:
    """For each channel, the commonest ratio to a set's field: next to 0 for a black page."""
    with np.errstate(all="ignore"):
        lit = pixels if shading.dark_field is None else pixels - shading.dark_field
        ratios = np.moveaxis(np.where(shading.field > 0, lit / shading.field, np.nan), 2, 0)
    return np.array([max(peak(np.r_[each[np.isfinite(each)], 1])[0], FINEST) for each in ratios])


def _enlarged(values: Floats, frame: Frame) -> Floats:
    """Linear interpolation from a thumbnail."""
    values = values.astype(frame.dtype)
    for axis in (1, 0):
        places = np.linspace(0, values.shape[axis] - 1, frame.raw.shape[axis])
        before = places.astype(int)
        steps = np.diff(values, axis=axis, append=values.take([-1], axis)).take(before, axis)
        steps *= (places - before).astype(frame.dtype).reshape(-1, *[1] * (2 - axis))
        values = np.add(steps, values.take(before, axis), out=steps)
    return values


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=float))))
