"""What `overfit fit` prints."""

import math
import shlex
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from overfit.common.terminal import table

from .analysis import Analysis, Predictions, numbering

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
        "log": [v.name for v in (result.target, *result.inputs) if v.log],
        "degree": model.degree,
        "reason": " ".join(_reasons(result)),
        "notes": model.notes,
        "suggested_log": result.logarithms,
        "r2": _r2(result, model.train_mse),
        "coef": model.coef,
        "coef_std": model.coef_std,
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
    """The equation and how well it fits, any predictions, and then the curve behind the degree."""
    model, curve, n = result.model, result.curve, len(result.y)
    method = f"{result.folds}-fold" if result.folds else "leave-one-out"
    quality = f"Degree {model.degree}"
    if math.isfinite(r2 := _r2(result, model.train_mse)):
        held_out = _r2(result, curve.validation_mse[curve.values == model.degree][0])
        quality += f", R² = {r2:.4f}" + f" ({held_out:.4g} in validation)" * math.isfinite(held_out)
    errors = [(term, f"{coef:.6g}", std) for term, coef, std in result.equation.coefficients]
    parts = [
        "\n".join([quality, *_equation(result)]),
        table(["term", "coefficient", "standard error"], errors, digits=3),
        "\n".join(f"Note: {note}" for note in _notes(result)),
        "\n".join(_predictions(result, result.predictions)) if result.predictions else "",
        f"{n:,} rows used, {result.left_out:,} left out for missing values; {method} validation",
        _curve(result),
        textwrap.fill(" ".join(_reasons(result)), WIDTH),
    ]
    return "\n\n".join(filter(None, parts))


def _r2(result: Analysis, mse: float) -> float:
    """The share of y's variance that an error leaves explained; NaN if y is constant."""
    return float(1 - mse / result.y.var()) if np.ptp(result.y) else math.nan


def _notes(result: Analysis) -> Iterator[str]:
    yield from result.model.notes
    if result.model.notes:
        yield f"Indices count the rows used, from 0 on line {result.first_line}." + numbering(
            result.inputs
        )
    if result.logarithms:
        options = " ".join(f"--log {shlex.quote(name)}" for name in result.logarithms)
        yield f"Try {options}, which validates clearly better."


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
        agrees = result.preferred == degree
        verdict = "agrees" if agrees else f"would choose degree {result.preferred}"
        yield f"Degree {degree}, as asked. Validation {verdict}."
    elif degree != curve.simplest:
        yield f"Degree {degree} allows for what is noted. This curve alone gives {curve.simplest}."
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
    """Line, inputs, prediction, lower and upper bound, and the flag, for each new row, unlogged."""
    shown = (map(v.shown, x.tolist()) for v, x in zip(result.inputs, new.x.T, strict=True))
    inputs = map(list, zip(*shown, strict=True))
    bounds = np.array([new.interval.prediction, new.interval.lower, new.interval.upper])
    with np.errstate(over="ignore"):
        rest = (
            *(np.exp(bounds) if result.target.log else bounds).tolist(),
            new.extrapolates.tolist(),
        )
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
    subject = f"{'the median of ' * result.target.log}{result.target.name}"
    yield f"Predictions of {subject}, with the range of 95% of new observations:"
    yield table(["line", *names, "prediction", "lower", "upper", ""], rows, digits)
    if flagged := int(new.extrapolates.sum()):
        yield f"{flagged:,} row(s) lie away from the data, where the interval does not hold."


def _input(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return "-" if math.isnan(value) else f"{value:.15g}"
