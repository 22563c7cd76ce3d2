"""A diagnosis in three panels: the validation curve, the learning curve, the error by region."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from overfit.common.figure import CHOSEN, NEUTRAL, TRAINING, VALIDATION, panels, plain

if TYPE_CHECKING:
    from .report import Report


def plot_report(report: "Report") -> Figure:
    """The three panels, under the verdict."""
    figure, (settings, learning, regions) = panels(1, 3)
    figure.suptitle(f"Verdict: {report.verdict}")
    _draw_settings(settings, report)
    _draw_learning(learning, report)
    _draw_regions(regions, report)
    marks = [mark for axes in (settings, learning) for mark in axes.get_legend_handles_labels()[0]]
    by_label = {mark.get_label(): mark for mark in marks}
    figure.legend(handles=[*by_label.values()], loc="outside lower center", ncols=8, frameon=False)
    return figure


def _draw_settings(axes: Any, report: "Report") -> None:
    """The setting with the best lever; without any, the model beside its alternatives."""
    own = dict(report.own_settings)
    setting = next((lever.setting for lever in report.levers if lever.setting in own), None)
    place: Any = own[setting] if setting else "as given"
    mine = place, report.train_error, report.validation_error
    points = [mine] + [
        (lever.value if setting else lever.label, lever.train_error, lever.validation_error)
        for lever in report.tried
        if setting in (None, lever.setting)
    ]
    if all(value is None or isinstance(value, Real) for value, _, _ in points):
        points.sort(key=lambda point: math.inf if point[0] is None else point[0])  # no limit
    else:  # a value such as "scale" is placed by its training error
        points.sort(key=lambda point: -point[1])
    values, train, validation = zip(*points, strict=True)
    places = np.arange(len(points))
    for other in report.levers[:1]:
        if setting and other.clear and other.setting != setting:  # the verdict rests on it
            label = plain(other.label)
            axes.axhline(other.validation_error, color=VALIDATION, linestyle="-.", label=label)
    _draw_errors(axes, places, train, validation, report)
    axes.axvline(points.index(mine), color=NEUTRAL, linestyle="--", label="this model")
    best = int(np.argmin(validation))
    axes.plot(best, validation[best], "*", color=CHOSEN, markersize=13, label="lowest")
    labels = [plain(f"{value:g}" if isinstance(value, float) else value) for value in values]
    axes.set_xticks(places, labels, rotation=45 if sum(map(len, labels)) > 36 else 0)
    axes.set(title="Validation curve", xlabel=plain(setting or "model"))


def _draw_learning(axes: Any, report: "Report") -> None:
    forecast = report.forecast
    ahead = [projection.rows for projection in forecast.projections]
    if ahead:
        low, high = zip(*((p.low, p.high) for p in forecast.projections), strict=True)
        axes.vlines(ahead, low, high, color=VALIDATION, alpha=0.4, linewidth=8, label="forecast")
    _draw_errors(axes, forecast.sizes, forecast.train_error, forecast.validation_error, report)
    if sizes := [*forecast.sizes, *ahead]:
        axes.set_xscale("log")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set(title="Learning curve", xlabel="training rows")


def _draw_errors(axes: Any, places: Any, train: Any, validation: Any, report: "Report") -> None:
    axes.plot(places, train, "o-", markersize=4, color=TRAINING, label="training")
    axes.plot(places, validation, "o-", markersize=4, color=VALIDATION, label="validation")
    if report.baseline_error < 1.2 * max(validation, default=0):  # far above, it would flatten them
        axes.axhline(report.baseline_error, color=NEUTRAL, linestyle=":", label="best constant")
    if report.target:
        axes.axhline(report.target.target, color=CHOSEN, linestyle=":", label="target")
    if 0 < 20 * min(validation, default=0) < max(validation, default=0):
        # Logarithmic above the lowest validation error, so that a training error of 0 still shows.
        axes.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(min(validation))))
    axes.update_datalim([(0, 0)], updatex=False)  # so that the top margin suits the whole axis
    axes.autoscale(axis="y")
    axes.set_ylim(bottom=0)
    axes.set_ylabel(plain(report.loss))


def _draw_regions(axes: Any, report: "Report") -> None:
    axes.set(title="Error by region", xlabel="held-out error, relative to the average")
    if not report.regions:
        axes.text(0.5, 0.5, "nothing to show", ha="center", color=NEUTRAL, transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    regions = [region for region in report.regions if region.by == report.regions[0].by]
    places = np.arange(len(regions))
    colours = [VALIDATION if region.stands_out else NEUTRAL for region in regions]
    axes.barh(places, [region.ratio for region in regions], color=colours)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(places, [plain(region.label[:28]) for region in regions])
    axes.set_ylabel(plain(regions[0].by[:40]))
    axes.invert_yaxis()
