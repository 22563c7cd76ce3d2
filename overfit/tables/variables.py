"""A table's columns as the numbers that a polynomial takes, each with its unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from ..polynomial.inputs import LARGEST
from .table import Kind, Table

_EPOCH = datetime(1970, 1, 1)
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, None: math.nan}


@dataclass(frozen=True)
class Variable:
    """A column. Dates count in days from `origin`, the start of the earliest one's day.

    Times of day before `turn` belong to the next day.
    """

    name: str
    kind: Kind
    unit: str | None = None
    origin: float = 0.0
    turn: float = -math.inf
    log: bool = False

    @property
    def label(self) -> str:
        """What is fitted: the column, or its logarithm."""
        return f"log({self.name})" if self.log else self.name

    def counted(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """A table's numbers in this variable's unit."""
        if self.log:
            return np.log(values)
        return np.where(values < self.turn, values + 24, values - self.origin)

    def moment(self, value: float) -> datetime:
        """The date that a value stands for, to the millisecond."""
        return _EPOCH + timedelta(milliseconds=round((self.origin + value) * 86_400_000))

    def shown(self, value: float) -> float | str:
        """A value as people read it: a date in ISO 8601, and a logarithm's own number."""
        if self.log:
            return float(f"{math.exp(value):.13g}")
        if self.kind != "date" or math.isnan(value):
            return value
        return self.moment(value).isoformat().removesuffix("T00:00:00")


def read_variables(
    table: Table, names: Sequence[str], logs: Sequence[str] = ()
) -> tuple[list[Variable], NDArray[np.float64]]:
    """Describe the named columns, and read them side by side, with NaN where missing.

    Of those in `logs`, the natural logarithm is read.
    """
    variables, columns = [], []
    for name in map(table.find, names):
        values, kind = _finite(table, name, name in logs), table.kind(name)
        if np.isnan(values).all():
            raise ValueError(f"{table.path}: column {name!r} has no values")
        origin, turn, unit = 0.0, -math.inf, None
        if kind == "date":
            origin = math.floor(np.nanmin(values))
            unit = f"in days since {(_EPOCH + timedelta(days=origin)).date()}"
        elif kind == "time":
            turn = _turn(values[~np.isnan(values)])
            unit = "in hours (1:30 is 1.5)" if turn < 0 else "in hours (1:30 next day is 25.5)"
        elif kind == "text":
            unit = "as 1 for true or yes, and 0 for false or no"
        elif table.is_percentage(name):
            unit = "as a fraction (12% is 0.12)"
        variables.append(Variable(name, kind, unit, origin, turn, name in logs))
        columns.append(variables[-1].counted(values))
    return variables, np.column_stack(columns)


def read_like(table: Table, variables: Sequence[Variable]) -> NDArray[np.float64]:
    """Another table's values of the same variables, in the same units."""
    columns = []
    for variable in variables:
        values, kind = _finite(table, variable.name, variable.log), table.kind(variable.name)
        if kind != variable.kind and not np.isnan(values).all():
            place = table.place(int(np.isnan(values).argmin()), variable.name)
            given, taken = (k.replace("text", "truth value") for k in (kind, variable.kind))
            raise ValueError(f"{place} is a {given}, but the fit takes a {taken} there")
        columns.append(variable.counted(values))
    return np.column_stack(columns)


def _turn(hours: NDArray[np.float64]) -> float:
    """An hour amid the unmeasured part of the day, if the times run in order through midnight."""
    once = np.count_nonzero(np.diff(hours) < 0) == 1 and len(hours) > 2 and hours.max() < 24
    if once and hours[0] - hours[-1] > 24 - np.ptp(hours):
        return float(hours[0] + hours[-1]) / 2
    return -math.inf


def _finite(table: Table, name: str, log: bool) -> NDArray[np.float64]:
    if log and table.kind(name) != "number":
        raise ValueError(f"{table.path}: column {name!r} needs to hold numbers for --log")
    if table.kind(name) == "text":
        words = [cell and cell.lower() for cell in table.text(name)]
        if set(words) <= set(_TRUTH):
            return np.array([_TRUTH[word] for word in words])
    values = table.numbers(name)
    if len(rows := np.flatnonzero(np.abs(values) >= LARGEST)):
        cause = "infinite" if np.isinf(values[rows[0]]) else f"past the limit of {LARGEST:g}"
        raise ValueError(f"{table.place(rows[0], name)} is {cause}; correct it, or leave it empty")
    if log and len(rows := np.flatnonzero(values <= 0)):
        raise ValueError(f"{table.place(rows[0], name)} is not positive, so it has no logarithm")
    return values
