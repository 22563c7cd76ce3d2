"""Training and validation error along a curve."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..common.figure import CHOSEN, TRAINING, VALIDATION, panels, plain

if TYPE_CHECKING:
    from .selection import Curve


def draw_curve(axes: Any, curve: "Curve", label: str, chosen: float | None = None) -> None:
    """Both errors against `curve.values`, with one standard error shaded."""
    order = np.argsort(curve.values)
    values, train, error = curve.values[order], curve.train_mse[order], curve.standard_error[order]
    held_out = np.where(np.isfinite(curve.validation_mse), curve.validation_mse, np.nan)[order]
    marker = "o" if len(values) < 40 else None
    axes.plot(values, train, marker=marker, markersize=4, color=TRAINING, label="training")
    axes.plot(values, held_out, marker=marker, markersize=4, color=VALIDATION, label="validation")
    errors = np.concatenate([train, held_out[np.isfinite(held_out)]])
    if errors.min() > 0 and errors.max() > 8 * errors.min():
        axes.set_yscale("log")
        lowest = np.fmin.reduce(held_out, initial=errors.max())
        bottom = max(errors.min(), lowest * 1e-3) / 1.5  # wild fits must not flatten the rest
        axes.set_ylim(bottom, min(errors.max(), max(train.max(), lowest) * 1e3) * 1.5)
    axes.fill_between(values, held_out - error, held_out + error, color=VALIDATION, alpha=0.2, lw=0)
    if chosen is not None:
        axes.axvline(chosen, color=CHOSEN, linestyle="--", label=f"chosen: {chosen:.4g}")
    if curve.name == "degree":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    elif values.max() > 0:
        axes.set_xscale("log", nonpositive="mask")
    axes.set(xlabel=plain(label), ylabel="mean squared error")
    axes.legend(frameon=False)


def curve_figure(curve: "Curve") -> Figure:
    """One curve, with the value that `fit` would choose."""
    figure, (axes,) = panels(1, 1)
    chosen = {"degree": curve.simplest, "alpha": curve.best or None}.get(curve.name)
    draw_curve(axes, curve, curve.name, chosen)
    return figure
