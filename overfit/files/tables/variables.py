"""A table's columns as the numbers that a polynomial takes, each with its unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from ...core.inputs import LARGEST
from .table import Kind, Table

_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Variable:
    """A column. Dates count in days from `origin`, the start of the earliest one's day."""

    name: str
    kind: Kind
    unit: str | None = None
    origin: float = 0.0

    def moment(self, value: float) -> datetime:
        """The date that a value stands for, to the millisecond."""
        return _EPOCH + timedelta(milliseconds=round((self.origin + value) * 86_400_000))

    def shown(self, value: float) -> float | str:
        """A value as people read it: a date in ISO 8601, anything else as it is."""
        if self.kind != "date" or math.isnan(value):
            return value
        return self.moment(value).isoformat().removesuffix("T00:00:00")


def read_variables(
    table: Table, names: Sequence[str]
) -> tuple[list[Variable], NDArray[np.float64]]:
    """Describe the named columns, and read them side by side, with NaN where missing."""
    variables, columns = [], []
    for name in map(table.find, names):
        values, kind = _finite(table, name), table.kind(name)
        if np.isnan(values).all():
            raise ValueError(f"{table.path}: column {name!r} has no values")
        origin, unit = 0.0, None
        if kind == "date":
            origin = math.floor(np.nanmin(values))
            unit = f"in days since {(_EPOCH + timedelta(days=origin)).date()}"
        elif kind == "time":
            unit = "in hours (1:30 is 1.5)"
        elif table.is_percentage(name):
            unit = "as a fraction (12% is 0.12)"
        variables.append(Variable(name, kind, unit, origin))
        columns.append(values - origin)
    return variables, np.column_stack(columns)


def read_like(table: Table, variables: Sequence[Variable]) -> NDArray[np.float64]:
    """Another table's values of the same variables, in the same units."""
    columns = []
    for variable in variables:
        values, kind = _finite(table, variable.name), table.kind(variable.name)
        if kind != variable.kind and not np.isnan(values).all():
            place = table.place(int(np.isnan(values).argmin()), variable.name)
            raise ValueError(f"{place} is a {kind}, but the fit takes a {variable.kind} there")
        columns.append(values - variable.origin)
    return np.column_stack(columns)


def _finite(table: Table, name: str) -> NDArray[np.float64]:
    values = table.numbers(name)
    if len(rows := np.flatnonzero(np.abs(values) >= LARGEST)):
        cause = "infinite" if np.isinf(values[rows[0]]) else f"past the limit of {LARGEST:g}"
        raise ValueError(f"{table.place(rows[0], name)} is {cause}; correct it, or leave it empty")
    return values
