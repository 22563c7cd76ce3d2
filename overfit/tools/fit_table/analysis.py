"""The work behind `overfit fit`: from the tables to a model, its curve and its predictions."""

import argparse
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from overfit.polynomial.curves import validation_curve
from overfit.polynomial.fitting import RankWarning, fit
from overfit.polynomial.inputs import Floats, Mask
from overfit.polynomial.model import Interval, Model
from overfit.polynomial.selection import Curve
from overfit.tables.options import open_table
from overfit.tables.variables import Variable, read_like, read_variables

from .equation import Equation, equation
from .logarithms import better_as_logarithms

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Predictions:
    """One entry for each row of the new table: NaN, and no flag, where an input is missing.

    `x` and `interval` are on the scale that was fitted.
    """

    lines: NDArray[np.int64]
    x: Floats
    interval: Interval
    extrapolates: Mask


@dataclass(frozen=True)
class Analysis:
    """A table's fit. `x` and `y` are the complete rows, and `folds` is None for leave-one-out.

    `preferred` is the automatic degree, and `logarithms` the columns that should be fitted as such.
    """

    inputs: list[Variable]
    target: Variable
    x: Floats
    y: Floats
    left_out: int
    first_line: int
    folds: int | None
    curve: Curve
    model: Model
    automatic: bool
    preferred: int
    logarithms: list[str]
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
    logs = [table.find(name) for name in args.log]
    if unused := [name for name in logs if name not in names]:
        raise ValueError(f"{args.table}: --log {unused[0]!r} must also be named with --y or --x")
    variables, values = read_variables(table, names, logs)
    (target, *inputs), whole = variables, ~np.isnan(values).any(axis=1)
    complete = values[whole]
    x, y = complete[:, 1:], complete[:, 0]
    if len(y) < max(2, args.cv or 0):
        need = f"--cv {args.cv} needs {args.cv}" if args.cv else "a fit needs 2"
        raise ValueError(f"{args.table} has {len(y)} row(s) with no value missing; {need} or more")

    new, lines = x[:0], None
    if args.predict:
        other = open_table(args.predict, args, names[1:], sheet_option="--predict-sheet")
        new, lines = read_like(other, inputs), other.lines
    known = ~np.isnan(new.min(axis=1))

    for variable, column in zip(inputs, x.T, strict=True):
        if column.min() == column.max():
            warnings.warn(
                f"column {variable.name!r} is constant, so it explains nothing", stacklevel=1
            )
    with warnings.catch_warnings(record=True) as caught:
        curve, model, preferred = _choose(x, y, args.degree, args.max_degree, args.cv or "loo")
    for warning in caught:
        warnings.warn(f"{warning.message}.{numbering(inputs)}", warning.category, stacklevel=1)
    automatic, plain = args.degree is None, [v.kind == "number" and not v.log for v in variables]
    top = int(curve.values[-1]) if automatic else model.degree
    suggested = better_as_logarithms(model, complete, plain, top, automatic)
    return Analysis(
        inputs=inputs,
        target=target,
        x=x,
        y=y,
        left_out=len(values) - len(y),
        first_line=int(table.lines[whole.argmax()]),
        folds=args.cv,
        curve=curve,
        model=model,
        automatic=automatic,
        preferred=preferred,
        logarithms=[names[column] for column in suggested],
        equation=equation(model, x, y, variables, new[known]),
        predictions=None if lines is None else _predict(model, new, known, lines),
    )


def numbering(inputs: list[Variable]) -> str:
    """A sentence to follow the library's, which know several inputs only by number."""
    listed = ", ".join(f"{at} {variable.name!r}" for at, variable in enumerate(inputs))
    return f" The inputs are {listed}." if len(inputs) > 1 else ""


def _choose(
    x: Floats, y: Floats, degree: int | None, max_degree: int | None, cv: int | Literal["loo"]
) -> tuple[Curve, Model, int]:
    """The curve, the model, and the degree that `fit` chooses."""
    given = None if degree is None else fit(x, y, degree)
    with warnings.catch_warnings(action="ignore" if given else None, category=RankWarning):
        chosen = fit(x, y, max_degree=max_degree, cv=cv)
    curve, model = chosen.curve, given or chosen
    assert curve is not None
    if model.degree not in curve.values:
        curve = validation_curve(x, y, [*curve.values.tolist(), model.degree], cv=cv)
    return curve, model, chosen.degree


def _predict(model: Model, new: Floats, known: Mask, lines: NDArray[np.int64]) -> Predictions:
    bounds, flags = np.full((3, len(new)), np.nan), np.zeros(len(new), dtype=bool)
    if known.any():
        interval = model.interval(new[known])
        bounds[:, known] = interval.prediction, interval.lower, interval.upper
        flags[known] = model.extrapolates(new[known])
    return Predictions(lines, new, Interval(*bounds), flags)
