"""A flat-field correction at a glance."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from overfit.common.figure import panels, plain
from overfit.polynomial.plot import draw_curve

from .formats.pages import MARK
from .shading import shift

if TYPE_CHECKING:
    from .flatten import FlatField

SIDE = 1200  # the most pixels drawn along a side


def plot_flat_field(result: "FlatField", title: str = "") -> Figure:
    """Six panels. A colour image is shown as the mean of its channels."""
    rows, columns = result.field.shape[:2]
    step = -(-max(rows, columns) // SIDE)
    field, std, after, background = (
        np.atleast_3d(array[::step, ::step]).mean(axis=2, dtype=float)
        for array in (result.field, result.field_std, result.corrected, result.background)
    )
    if result.subtracted:
        before, band, unit = after.copy(), 1.96 * std, "image units"
        shift(before, field.mean(), field, result.opaque)
    else:
        before, band, unit = after * field / field.mean(), 196 * std / field, "% of the field"
    if result.dark_field is not None:
        before += np.atleast_3d(result.dark_field[::step, ::step]).mean(axis=2)
    missing = ~np.isfinite(after)
    field[missing] = band[missing] = np.nan
    low, high = np.percentile([before[~missing], after[~missing]], [0.5, 99.5])
    figure, axes = panels(2, 3)

    def show(panel: Any, name: str, values: Any, **style: Any) -> Any:
        panel.set_title(name)
        aspect = "equal" if 0.1 < rows / columns < 10 else "auto"
        return panel.imshow(values, extent=(0, columns, rows, 0), aspect=aspect, **style)

    show(axes[0], "Before", before, cmap="gray", vmin=low, vmax=high)
    done = "subtracting" if result.subtracted else "dividing"
    show(axes[1], f"After {done}", after, cmap="gray", vmin=low, vmax=high)
    figure.colorbar(show(axes[2], f"Field, degree {result.degree}", field), label="image units")
    share = result.background.mean()
    show(axes[3], f"Background, in white: {share:.0%}", background, cmap="gray", vmin=0, vmax=1)
    name = "Uncertainty: the 95% band's half-width"
    figure.colorbar(show(axes[4], name, band, cmap="magma", vmin=0), label=unit)
    if result.curve is not None:
        draw_curve(axes[5], result.curve, "degree", result.degree)
    axes[5].set_title("Validation on held-out blocks")
    if title:
        figure.suptitle(plain(title))
    return figure


def save_plot(result: "FlatField", title: str, path: Path) -> None:
    """Write the plot with the mark that lets a rerun replace it."""
    kind = path.suffix[1:].lower() or "png"
    by_pillow = kind in ("jpg", "jpeg", "tif", "tiff", "webp")
    mark: Any = {"pil_kwargs": {"comment": MARK}} if by_pillow else {"metadata": {"Creator": MARK}}
    plot_flat_field(result, title).savefig(path, dpi=130, format=kind, **mark)
