"""The picture of a training run."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from overfit.common.figure import CHOSEN, NEUTRAL, TRAINING, VALIDATION, panels, plain

if TYPE_CHECKING:
    from .result import History


def history_figure(history: "History") -> Figure:
    """Training and validation loss, with the best epoch and any losses that are not finite."""
    figure, (axes,) = panels(1, 1)
    curves = history.training, history.validation
    colours = {"training": TRAINING, "validation": VALIDATION}
    for (kind, colour), losses in zip(colours.items(), curves, strict=True):
        if losses.best is not None:
            marker = "." if len(losses.values) <= 60 else ""
            at, values = losses.finite()
            label = f"{kind} {losses.kind}"
            axes.plot(at, losses.sign * values, color=colour, marker=marker, lw=1.2, label=label)
    if (best := history.validation.best) is not None:
        label = f"best {plain(history.unit)}: {round(history.validation.epochs[best], 3):.15g}"
        axes.axvline(history.validation.positions[best], color=CHOSEN, linestyle="--", label=label)
    broken = np.concatenate([c.positions[~np.isfinite(c.values)] for c in curves])
    if len(broken):
        top = np.full(len(broken), 0.97)
        along = axes.get_xaxis_transform()
        axes.plot(broken, top, "x", color=NEUTRAL, transform=along, label="not finite")
    values = np.concatenate([losses.finite()[1] for losses in curves])
    if len(values) and 0 < 50 * values.min() < values.max():
        axes.set_yscale("log")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlabel=plain(history.unit), title=history.verdict.replace("_", " "))
    if axes.lines:
        axes.legend()
    return figure
