"""What `overfit fit` prints."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from overfit.common.terminal import table

from .analysis import Analysis, Predictions

WIDTH = 88


def as_json(result: Analysis) -> dict[str, object]:
    """The whole result. `coef` is in the columns' own units, and in `units` where they have one."""
    model, curve, equation = result.model, result.curve, result.equation
    report = {
        "n": len(result.y),
        "left_out": result.left_out,
        "y": result.target.name,
        "x": [variable.name for variable in result.inputs],
        "units": {v.name: v.unit for v in (result.target, *result.inputs) if v.unit},
        "degree": model.degree,
        "reason": " ".join(_reasons(result)),
        "coef": model.coef,
        "powers": model.powers,
        "equation": {"text": " ".join(equation.terms), "where": equation.where},
        "residual_std": math.sqrt(model.noise_variance),
        "curve": {
            "values": curve.values,
            "train_mse": curve.train_mse,
            "validation_mse": curve.validation_mse,
            "standard_error": curve.standard_error,
            "best": curve.best,
            "cv": result.folds or "loo",
        },
    }
    if result.predictions:
        keys = "line", "x", "prediction", "lower", "upper", "extrapolation"
        report["predictions"] = [
            dict(zip(keys, row, strict=True)) for row in _rows(result, result.predictions)
        ]
    return report


def as_text(result: Analysis) -> str:
    """The curve, the degree and why, the equation, and any predictions."""
    method = f"{result.folds}-fold" if result.folds else "leave-one-out"
    parts = [
        f"{len(result.y):,} rows used, {result.left_out:,} left out for missing values; "
        f"{method} validation",
        _curve(result),
        textwrap.fill(" ".join(_reasons(result)), WIDTH),
        "\n".join(_equation(result)),
    ]
    if result.predictions:
        parts.append("\n".join(_predictions(result, result.predictions)))
    return "\n\n".join(parts)


def _curve(result: Analysis) -> str:
    curve = result.curve
    marks = {"chosen": result.model.degree, "lowest": curve.best}
    columns = curve.values, curve.train_mse, curve.validation_mse, curve.standard_error
    rows = [
        [degree, train, held_out, f"{error:.3g}", ", ".join(m for m in marks if marks[m] == degree)]
        for degree, train, held_out, error in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return table(["degree", "training MSE", "validation MSE", "standard error", ""], rows, digits=7)


def _reasons(result: Analysis) -> Iterator[str]:
    curve, degree = result.curve, result.model.degree
    errors = dict(zip(curve.values.tolist(), curve.validation_mse.tolist(), strict=True))
    margins = dict(zip(errors, curve.margin.tolist(), strict=True))
    if not result.automatic:
        agrees = "agrees" if curve.simplest == degree else f"would choose degree {curve.simplest}"
        yield f"Degree {degree}, as asked. Validation {agrees}."
    elif degree == curve.best:
        yield f"Degree {degree} has the lowest validation error, {errors[degree]:.4g}."
    else:
        yield (
            f"Degree {degree} is the simplest within noise of the best: its validation error is "
            f"{errors[degree] - errors[curve.best]:.3g} above that of degree {curve.best}, "
            f"and noise explains {margins[degree]:.3g}."
        )
    if result.automatic and degree == 0 < max(errors):
        yield "No polynomial in these inputs clearly predicts better than the mean."
    if result.automatic and 0 < degree == max(errors):
        yield "It is also the highest tried, so a higher one may do better."


def _equation(result: Analysis) -> Iterator[str]:
    equation = result.equation
    line = f"{equation.subject} ="
    for term in equation.terms:
        if len(line) + len(term) >= WIDTH:
            yield line
            line = "   "
        line += f" {term}"
    yield line
    for symbol, meaning in equation.where.items():
        yield f"  where {symbol} = {meaning}"
    for variable in (*result.inputs, result.target):
        if variable.unit:
            yield f"  with {variable.name} {variable.unit}"
    if math.isfinite(noise := result.model.noise_variance):
        yield f"Residual standard deviation: {math.sqrt(noise):.4g}"


def _rows(result: Analysis, new: Predictions) -> Iterator[tuple[Any, ...]]:
    """Line, inputs, prediction, lower and upper bound, and the flag, for each new row."""
    shown = (map(v.shown, x.tolist()) for v, x in zip(result.inputs, new.x.T, strict=True))
    inputs = map(list, zip(*shown, strict=True))
    bounds = new.interval.prediction, new.interval.lower, new.interval.upper
    rest = (column.tolist() for column in (*bounds, new.extrapolates))
    return zip(new.lines.tolist(), inputs, *rest, strict=True)


def _predictions(result: Analysis, new: Predictions) -> Iterator[str]:
    # Six digits of what varies: a y near 1e9 with a spread of 1 needs fifteen.
    offset = np.abs(result.y).max() / (np.ptp(result.y) or math.inf)
    digits = min(6 + int(math.log10(max(offset, 1))), 17)
    names = [variable.name for variable in result.inputs]
    rows = []
    for line, x, *bounds, flag in _rows(result, new):
        shown = list(map(_input, x))
        answer = (
            ["-", "-", "-", "missing input"] if "-" in shown else [*bounds, "extrapolation" * flag]
        )
        rows.append([line, *shown, *answer])
    yield f"Predictions of {result.target.name}, with the range of 95% of new observations:"
    yield table(["line", *names, "prediction", "lower", "upper", ""], rows, digits)
    if flagged := int(new.extrapolates.sum()):
        yield f"{flagged:,} row(s) lie away from the data, where the interval does not hold."


def _input(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return "-" if math.isnan(value) else f"{value:.15g}"
