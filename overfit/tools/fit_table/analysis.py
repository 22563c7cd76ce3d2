"""The work behind `overfit fit`: from the tables to a model, its curve and its predictions."""

import argparse
import re
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from overfit.polynomial.curves import validation_curve
from overfit.polynomial.fitting import candidate_degrees, fit
from overfit.polynomial.inputs import Floats, Mask
from overfit.polynomial.model import Interval, Model
from overfit.polynomial.selection import Curve
from overfit.tables.options import open_table
from overfit.tables.variables import Variable, read_like, read_variables

from .equation import Equation, equation

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Predictions:
    """One entry for each row of the new table: NaN, and no flag, where an input is missing."""

    lines: NDArray[np.int64]
    x: Floats
    interval: Interval
    extrapolates: Mask


@dataclass(frozen=True)
class Analysis:
    """A table's fit. `x` and `y` are the complete rows, and `folds` is None for leave-one-out."""

    inputs: list[Variable]
    target: Variable
    x: Floats
    y: Floats
    left_out: int
    folds: int | None
    curve: Curve
    model: Model
    automatic: bool
    equation: Equation
    predictions: Predictions | None

    def plot(self) -> "Figure":
        from .plot import fit_figure

        return fit_figure(self)


def analyse(args: argparse.Namespace) -> Analysis:
    """Read both tables, so that a fault in either is reported at once, and then fit."""
    table = open_table(args.table, args, [args.y, *args.x])
    names = [table.find(name) for name in (args.y, *args.x)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{args.table}: column {twice[0]!r} is named twice among --y and --x")
    (target, *inputs), values = read_variables(table, names)
    complete = values[~np.isnan(values).any(axis=1)]
    x, y = complete[:, 1:], complete[:, 0]
    if len(y) < max(2, args.cv or 0):
        need = f"--cv {args.cv} needs {args.cv}" if args.cv else "a fit needs 2"
        raise ValueError(f"{args.table} has {len(y)} row(s) with no value missing; {need} or more")

    new, lines = x[:0], None
    if args.predict:
        other = open_table(args.predict, args, names[1:], sheet_option="--predict-sheet")
        new, lines = read_like(other, inputs), other.lines
    known = ~np.isnan(new.min(axis=1))

    with warnings.catch_warnings(record=True) as caught:
        curve, model = _choose(x, y, args.degree, args.max_degree, args.cv)
    for warning in caught:  # the library numbers the inputs, and the user knows them by name
        text = re.sub(
            r"\binput (\d+)", lambda n: f"column {inputs[int(n[1])].name!r}", str(warning.message)
        )
        warnings.warn(text, warning.category, stacklevel=1)
    return Analysis(
        inputs=inputs,
        target=target,
        x=x,
        y=y,
        left_out=len(values) - len(y),
        folds=args.cv,
        curve=curve,
        model=model,
        automatic=args.degree is None,
        equation=equation(model, x, y, names, new[known]),
        predictions=None if lines is None else _predict(model, new, known, lines),
    )


def _choose(
    x: Floats, y: Floats, degree: int | None, max_degree: int | None, folds: int | None
) -> tuple[Curve, Model]:
    if degree is None:
        model = fit(x, y, max_degree=max_degree, cv=folds or "loo")
        assert model.curve is not None
        return model.curve, model
    model = fit(x, y, degree)
    degrees = sorted({*candidate_degrees(len(x), x.shape[1], max_degree), degree})
    return validation_curve(x, y, degrees, cv=folds or "loo"), model


def _predict(model: Model, new: Floats, known: Mask, lines: NDArray[np.int64]) -> Predictions:
    bounds, flags = np.full((3, len(new)), np.nan), np.zeros(len(new), dtype=bool)
    if known.any():
        interval = model.interval(new[known])
        bounds[:, known] = interval.prediction, interval.lower, interval.upper
        flags[known] = model.extrapolates(new[known])
    return Predictions(lines, new, Interval(*bounds), flags)
