"""What is known of an image's illumination."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from overfit.polynomial.selection import Curve

from .frame import thumbnail
from .grid import Flags, Floats

WIDE = 0.05  # a band this wide, as a share of the field, leaves it poorly known
DOUBTFUL = 0.1  # and one this wide may be the specimen's own structure
ORDINARY = 3.0  # times the median band: one within this is as well known as the rest


@dataclass(frozen=True, eq=False)
class Shading:
    field: Floats  # the background's level, in the image's units
    field_std: Floats  # field ± 1.96 · field_std is a pointwise 95% band
    background: Flags  # the pixels that were fitted
    degree: int = 0  # of a colour image, the highest of its channels
    curve: Curve | None = None  # behind that degree, from leaving out blocks of the image
    subtracted: bool = False
    shared: bool = False
    dark_field: Floats | None = None  # what a set's images hold whatever their level; its mean is 0

    @staticmethod
    def given(field: Floats, subtracted: bool = False) -> "Shading":
        unknown = np.zeros_like(field), np.zeros(field.shape, bool)
        return Shading(field, *unknown, subtracted=subtracted)

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}

    @property
    def band(self) -> NDArray[Any]:
        """For each channel, the half-width that 95% of the image stays within, over the field."""
        field, std = np.abs(thumbnail(self.field)), thumbnail(self.field_std)
        shares = std / np.maximum(field, std, where=std > 0, out=np.ones_like(field))
        return np.asarray(1.96 * np.percentile(shares, 95, axis=(0, 1)))


S = TypeVar("S", bound=Shading)


def joined(parts: Sequence[S], axis: int) -> S:
    """Channels or pages side by side, with the degree and curve of the highest."""
    highest = max(parts, key=lambda part: (part.degree, part.curve is not None))
    arrays: dict[str, Any] = {}
    for name, array in highest.arrays.items():
        each = [part.arrays[name] if name in part.arrays else 0 * array for part in parts]
        arrays[name] = np.stack(each, axis) if len(each) > 1 else np.expand_dims(array, axis)
    return replace(highest, **arrays)
