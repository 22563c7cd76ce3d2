"""The two experiments."""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from overfit.common.figure import NEUTRAL, TRAINING, VALIDATION, panels

from . import scene, shading, sine


def sine_figure(result: sine.Sine) -> Figure:
    """Example fits, error against degree, and the exact learning curves."""
    figure, (fits, by_degree, learning) = panels(1, 3)
    best = int(np.argmin(result.test_mse))
    shown = dict.fromkeys([int(np.argmin(result.degrees)), best, int(np.argmax(result.degrees))])
    fits.plot(sine.TEST_INPUTS, sine.truth(sine.TEST_INPUTS), ":", color=NEUTRAL, label="truth")
    fits.plot(np.linspace(0, 1, result.n), result.example, "k.", label="one sample")
    for index, color in zip(shown, ("C4", "C2", "C3"), strict=False):
        degree = result.degrees[index]
        fits.plot(
            sine.TEST_INPUTS, result.example_fits[index], color=color, label=f"degree {degree}"
        )
        sizes = np.unique(np.geomspace(degree + 2, max(20 * result.n, 300), 14).astype(int))
        exact = [sine.theory(int(n), degree, result.sigma) for n in sizes]
        learning.plot(sizes, [e.test_mse for e in exact], color=color, label=f"degree {degree}")
        learning.plot(sizes, [e.train_mse for e in exact], "--", color=color)
    reach = 1.4 + 3 * result.sigma
    fits.set(title="Too stiff, about right, too loose", xlabel="x", ylim=(-reach, reach))
    order = np.argsort(result.degrees)
    degrees = np.array(result.degrees)[order]
    for name, field, color in ("training", "train_mse", TRAINING), ("test", "test_mse", VALIDATION):
        by_degree.plot(
            degrees, np.array(getattr(result, field))[order], "o", color=color, label=name
        )
        by_degree.plot(degrees, [getattr(result.expected[i], field) for i in order], color=color)
    _label_degrees(by_degree, "Simulated (dots) and expected (lines)")
    learning.set(title="Expected test (solid) and training (dashed)", xscale="log", yscale="log")
    learning.set(xlabel="training points", ylabel="mean squared error")
    for axes in by_degree, learning:
        axes.axhline(result.sigma**2, color=NEUTRAL, linestyle=":", label="σ²")
    for axes in fits, by_degree, learning:
        axes.legend(frameon=False)
    return figure


def shading_figure(result: shading.Shading) -> Figure:
    """At the lowest noise: error against degree and size, and where one seed's fits go wrong."""
    figure, (by_degree, learning, gaps, picture, *maps) = panels(2, 3)
    sigma = result.conditions[0].sigma
    conditions = [c for c in result.conditions if c.sigma == sigma]
    for index, c in enumerate(conditions):
        for axes, solid, dashed in (
            (by_degree, c.test_mse, c.train_mse),
            (gaps, c.gap, c.predicted_gap),
        ):
            axes.plot(c.degrees, solid, "o-", color=f"C{index}", markersize=4, label=f"n = {c.n}")
            axes.plot(c.degrees, dashed, "--", color=f"C{index}")
    _label_degrees(by_degree, f"Test (solid) and training (dashed), σ = {sigma:g}")
    _label_degrees(gaps, "The gap (solid) and 2σ²p/n (dashed)")
    middle = conditions[len(conditions) // 2]
    shown = sorted({min(1, middle.degrees[-1]), middle.best_degree, middle.degrees[-1]})
    for degree, color in zip(shown, ("C4", "C5", "C3"), strict=False):
        own = [c for c in conditions if degree in c.degrees]
        sizes, label = [c.n for c in own], f"degree {degree}"
        learning.plot(sizes, [c.test_mse[degree] for c in own], "o-", color=color, label=label)
        learning.plot(sizes, [c.train_mse[degree] for c in own], "--", color=color)
    learning.set(
        title="Learning curves: test (solid), training (dashed)", xscale="log", yscale="log"
    )
    learning.set(xlabel="training pixels", ylabel="mean squared error")
    learning.set_xticks([c.n for c in conditions], [str(c.n) for c in conditions])
    learning.set_xticks([], minor=True)
    for axes in by_degree, learning, gaps:
        axes.legend(frameon=False)
    _draw_maps(figure, picture, maps, middle)
    return figure


def _draw_maps(figure: Figure, picture: Any, maps: list[Any], c: shading.Condition) -> None:
    order, noise = scene.draw(0)
    image, shape = scene.image(c.sigma, noise), (scene.SIDE, scene.SIDE)
    picture.imshow(image.reshape(shape), cmap="gray")
    picture.plot(*np.divmod(order[: c.n], scene.SIDE)[::-1], ".", color=VALIDATION, markersize=4)
    picture.set_title(f"The image and {c.n} training pixels")
    degrees = [c.best_degree, c.degrees[-1]]
    errors = np.abs(shading.surfaces(image, order[: c.n], degrees)[0] - scene.FIELD)
    norm = LogNorm(np.quantile(errors[0], 0.05), errors.max())
    corner, side = scene.BORDER_WIDTH - 0.5, scene.SIDE - 2 * scene.BORDER_WIDTH
    for axes, error, degree, name in zip(maps, errors, degrees, ("Best", "Top"), strict=True):
        shown = axes.imshow(error.reshape(shape), norm=norm, cmap="magma")
        axes.add_patch(Rectangle((corner, corner), side, side, fill=False, ec="white", ls="--"))
        axes.set_title(f"{name} degree, {degree}: error (border dashed)")
    figure.colorbar(shown, ax=maps[-1], label="absolute error of the field")
    for axes in picture, *maps:
        axes.set_axis_off()


def _label_degrees(axes: Any, title: str) -> None:
    axes.set(title=title, xlabel="degree", ylabel="mean squared error", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
