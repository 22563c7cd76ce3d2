"""Whether a background is a gain, to be divided out, or added light, to be subtracted.

The objects tell. Under a gain their contrast is proportional to the field, and over added light it
does not depend on it: log contrast against log field has a slope of 1, or of 0. Dividing takes 1
off that slope, so it narrows the objects' spread exactly when the slope is above a half.

Opaque objects hide the added light, as coins hide the glare on a table. Their contrast then falls
as the field rises, and subtracting it from them would make them uneven.
"""

import numpy as np

from .background import window_sums
from .estimate import FINEST
from .frame import Frame, thumbnail
from .grid import Flags, Floats
from .peak import finite_median, peak
from .shading import Shading

BLOCKS = 12  # along each side
SIDE = 32 * BLOCKS
RANK = 10  # of the value that stands for a block's objects; a hot pixel fills nine windows
THRESHOLD = 5.0  # standard deviations at which that value is an object's
FAINTEST = 0.01  # of the field: less may be the surface's own misfit
SOME_DARK = 0.25  # of the bright objects' contrast: more than their halos would have
CONFIDENCE = 1.645  # standard errors, for a one-sided 5% test
CERTAIN = (
    3.0  # and for one that may overrule the usual model, though an object fills several blocks
)


def contrasts(frame: Frame, field: Floats, crowded: bool = False) -> Floats:
    """How far each block's objects rise above the field, and sink below it: (2, blocks), or 0.

    A `crowded` image has no noise to stand out from: all of its texture is objects.
    """
    pixels, level = _grey(frame.pixels), _grey(field)
    finite = np.isfinite(pixels)
    smooth = window_sums(np.where(finite, pixels - level, 0), 1) / 9
    # Whole counts leave a sixth of one after smoothing, however alike most of them are.
    least_noise = 1 / 6 if frame.black else FINEST * np.abs(level).max() or 1e-300
    centre, noise = peak(np.r_[smooth[finite], 0], least_noise)
    ordered = np.sort(_blocks(smooth - centre))
    rank = min(RANK, ordered.shape[1] // 4 + 1)
    least = np.maximum(0 if crowded else THRESHOLD * noise, FAINTEST * _blocks(level).mean(axis=1))
    found = np.array([ordered[:, -rank], -ordered[:, rank - 1]]) > least
    return np.where(found, [ordered[:, -1], -ordered[:, 0]], 0)


def is_additive(seen: Floats, shading: Shading, black: float) -> bool:
    """From the `contrasts` of one image or more. In doubt, bright objects keep their contrast."""
    level = _blocks(_grey(shading.field)).mean(axis=1)
    bright, dark = seen.sum(axis=(0, 2))
    error = 1.96 * _grey(shading.field_std).mean()
    if bright <= dark:  # dark objects absorb a share of the light
        return bool(np.abs(level).max() <= black + 2 * error)
    if level.min() <= black or error > level.std():
        return True  # the field shows no gain, or none beyond its own error
    logs = np.log(np.where(seen[:, 0] > 0, seen[:, 0], np.nan))
    excess = finite_median(logs - finite_median(logs, 1)[:, None], 0) - np.log(level) / 2
    whole = _whole(np.exp(excess))
    score = _trend(level[whole], excess[whole])
    # Dark objects speak for a gain. So does a dark field: the rest grows with the specimen's light.
    likely = dark > SOME_DARK * bright or shading.dark_field is not None
    return bool(score < (-CONFIDENCE if likely else CONFIDENCE))


def opaque_level(seen: Floats, field: Floats) -> float:
    """The level of one image's bright objects if they hide most of the field, or else infinity."""
    if not seen[0].any():
        return np.inf
    whole = _whole(np.where(seen[0] > 0, seen[0], np.nan))
    level, contrast = _blocks(_grey(field)).mean(axis=1)[whole], seen[0, whole]
    if _trend(level, contrast) > -CERTAIN or np.polyfit(level, contrast, 1)[0] > -1 / 2:
        return np.inf
    top = float(np.median(level + contrast))
    return top if top > field.max() else np.inf


def _whole(contrast: Floats) -> Flags:
    """The blocks that do more than graze an object."""
    return np.asarray(contrast > np.nanquantile(contrast, 0.75) / 2)


def _trend(x: Floats, y: Floats) -> float:
    """Spearman's rank correlation, in standard errors."""
    if len(x) < 3 or not np.ptp(x):
        return 0.0
    across, up = np.argsort(np.argsort([x, y]))
    return float(np.corrcoef(across, up)[0, 1] * np.sqrt(len(x) - 1))


def _grey(values: Floats) -> Floats:
    grey: Floats = thumbnail(values, SIDE).mean(axis=2, dtype=float)
    return grey


def _blocks(values: Floats) -> Floats:
    """A row for each block. What is left over at the far edges is dropped."""
    (down, height), (across, width) = ((min(n, BLOCKS), max(n // BLOCKS, 1)) for n in values.shape)
    tiled = values[: down * height, : across * width].reshape(down, height, across, width)
    return tiled.swapaxes(1, 2).reshape(down * across, -1)
