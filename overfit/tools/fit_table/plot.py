"""A table's fit with its bands, beside its residuals and the curve that chose its degree."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from overfit.common.figure import CHOSEN, NEUTRAL, TRAINING, VALIDATION, panels, plain
from overfit.polynomial.inputs import Floats, Indices
from overfit.polynomial.plot import draw_curve

if TYPE_CHECKING:
    from .analysis import Analysis

MAX_POINTS = 4000
MAX_SLICES = 7


def fit_figure(result: "Analysis") -> Figure:
    """A panel an input, the residuals and the curve; for several, observed against fitted too."""
    n, inputs = result.x.shape
    rows = np.random.default_rng(0).choice(n, min(n, MAX_POINTS), replace=False)
    slices = min(inputs, MAX_SLICES)
    count = slices + 2 + (inputs > 1)
    columns = 4 if count > 9 else 3
    figure, axes = panels(-(-count // columns), columns)
    for index in range(slices):
        _draw_slice(axes[index], result, rows, index)
    axes[0].legend(frameon=False, fontsize="small")
    if inputs > 1:
        _draw_agreement(axes[slices], result, rows)
    _draw_residuals(axes[count - 2], result, rows)
    draw_curve(axes[count - 1], result.curve, "degree", result.model.degree)
    for unused in axes[count:]:
        unused.remove()
    shown = f"{len(rows):,} of " * (len(rows) < n)
    figure.suptitle(
        f"{plain(result.target.label)}: degree {result.model.degree}, {shown}{n:,} rows"
    )
    return figure


def _draw_slice(axes: Any, result: "Analysis", rows: Indices, index: int) -> None:
    """The fit along one input with the others at their medians, and each residual around it."""
    model, variable, alone = result.model, result.inputs[index], len(result.inputs) == 1
    centre, x = np.quantile(result.x, 0.5, axis=0, method="lower"), result.x[rows]

    def along(values: Floats) -> Floats:
        return np.where(np.arange(len(centre)) == index, values[:, None], centre)

    def placed(values: Floats) -> Floats:
        return values + variable.origin  # matplotlib's dates are days since 1970 too

    moved = result.y[rows] - model.predict(x) + model.predict(along(x[:, index]))
    label = "rows" if alone else "fit + residual"
    _draw_rows(axes, placed(x[:, index]), moved, label)
    span = result.x[:, index]
    if alone and (new := result.predictions):
        at, predicted = new.x[:MAX_POINTS, 0], new.interval.prediction[:MAX_POINTS]
        flags = new.extrapolates[:MAX_POINTS]
        for chosen, colour, name in (
            (~flags, CHOSEN, "predicted"),
            (flags, VALIDATION, "extrapolated"),
        ):
            if chosen.any():
                axes.plot(
                    placed(at[chosen]), predicted[chosen], "D", color=colour, label=name, zorder=3
                )
        span = np.append(span, at)
    # The rows set the scale, which a band that flares out beyond them would squash.
    axes.margins(y=0.15)
    axes.set_ylim(axes.get_ylim())

    grid = np.unique(span[~np.isnan(span)])
    if len(grid) > model.degree:  # with fewer levels, the data leave the fit open between them
        grid = np.linspace(grid[0], grid[-1], 400)
    band, mean = model.interval(along(grid)), model.interval(along(grid), kind="mean")
    axes.plot(placed(grid), band.prediction, color=TRAINING, label="fit")
    for part, alpha, name in (mean, 0.35, "95% for the fit"), (band, 0.13, "95% for a new row"):
        axes.fill_between(
            placed(grid), part.lower, part.upper, color=TRAINING, alpha=alpha, lw=0, label=name
        )
    if variable.kind == "date":
        axes.xaxis_date()
        axes.tick_params(axis="x", labelrotation=30)
    others = "" if alone else ", the others at their medians"
    axes.set(xlabel=plain(variable.label) + others, ylabel=plain(result.target.label))


def _draw_agreement(axes: Any, result: "Analysis", rows: Indices) -> None:
    fitted = result.model.predict(result.x[rows])
    _draw_rows(axes, fitted, result.y[rows], "rows")
    axes.axline((fitted[0], fitted[0]), slope=1, color=TRAINING)
    name = plain(result.target.label)
    axes.set(xlabel=f"fitted {name}", ylabel=f"observed {name}")


def _draw_residuals(axes: Any, result: "Analysis", rows: Indices) -> None:
    fitted = result.model.predict(result.x[rows])
    _draw_rows(axes, fitted, result.y[rows] - fitted, "rows")
    axes.axhline(0, color=TRAINING)
    axes.set(xlabel=f"fitted {plain(result.target.label)}", ylabel="residual")


def _draw_rows(axes: Any, x: Floats, y: Floats, label: str) -> None:
    size = float(np.clip(4000 / len(x), 3, 18))
    axes.scatter(x, y, s=size, color=NEUTRAL, alpha=0.6, linewidths=0, label=label)
