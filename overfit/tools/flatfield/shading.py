"""What is known of an image's illumination."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from overfit.polynomial.selection import Curve

from .frame import thumbnail
from .grid import Flags, Floats

WIDE = 0.05  # a band this wide, as a share of the field, leaves it poorly known
ORDINARY = 3.0  # times the median band: one within this is as well known as the rest


@dataclass(frozen=True, eq=False)
class Shading:
    field: Floats  # the background's level, in the image's units
    field_std: Floats  # field ± 1.96 · field_std is a pointwise 95% band
    background: Flags  # the pixels that were fitted
    degree: int = 0  # of a colour image, the highest of its channels
    curve: Curve | None = None  # behind that degree, from leaving out blocks of the image
    subtracted: bool = False
    opaque: float = np.inf  # the level of objects that hide a subtracted field
    shared: bool = False
    dark_field: Floats | None = None  # what a set's images hold whatever their level; its mean is 0

    @staticmethod
    def given(field: Floats, subtracted: bool = False) -> "Shading":
        unknown = np.zeros_like(field), np.zeros(field.shape, bool)
        return Shading(field, *unknown, subtracted=subtracted)

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}

    def mapped(self, change: Callable[[Any], Any]) -> Self:
        return replace(self, **{name: change(each) for name, each in self.arrays.items()})

    @property
    def band(self) -> NDArray[Any]:
        """For each channel, the half-width that 95% of the image stays within, over the field."""
        field, std = np.abs(thumbnail(self.field)), thumbnail(self.field_std)
        shares = std / np.maximum(field, std, where=std > 0, out=np.ones_like(field))
        return np.asarray(1.96 * np.percentile(shares, 95, axis=(0, 1)))


def shift(values: Floats, old: Any, new: Any, opaque: float) -> None:
    """Move the background from one level to another, in place. What is `opaque` stays."""
    if np.isfinite(opaque):
        values += (new - old) * np.clip((opaque - values) / (opaque - old), 0, 1)
    else:
        values -= old
        values += new


S = TypeVar("S", bound=Shading)


def joined(parts: Sequence[S], axis: int) -> S:
    """Channels or pages side by side, with the degree and curve of the highest."""
    highest = max(parts, key=lambda part: (part.degree, part.curve is not None))
    if len(parts) == 1:
        return highest.mapped(lambda array: np.expand_dims(array, axis))
    zeros = np.broadcast_to(np.float32(0), highest.field.shape)  # for a page with no dark field
    arrays: dict[str, Any] = {
        name: np.stack([part.arrays.get(name, zeros) for part in parts], axis)
        for name in {name for part in parts for name in part.arrays}
    }
    return replace(highest, **arrays)
