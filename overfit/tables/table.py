"""A table's columns as numbers, dates or text, with a message wherever a cell is in doubt."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import dates, numbers
from .grid import SAMPLE_LINES, key
from .layout import Layout
from .typed import as_text

Kind = Literal["number", "date", "time", "text"]
Readings = tuple[pl.Series, pl.Series]
DECIMALS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
_LISTED = 60
_SHORT_YEAR = rf"(?i)(?:\d\d?[-/.]\w+[-/.]|{numbers.MONTH}[- ])\d\d\b"


class Table:
    """Named columns of cells. A column is converted, and can fail, only when it is asked for."""

    def __init__(self, path: Path, layout: Layout, decimal: str | None, order: str | None) -> None:
        self.path = path
        self.names = tuple(layout.columns)
        self.notes = layout.notes
        self._body, self._columns, self._headed = layout.body, layout.columns, layout.headed
        self._decimal = decimal
        self._order = order
        self._blanked: dict[str, pl.Series] = {}

    def __len__(self) -> int:
        return self._body.cells.height

    @property
    def lines(self) -> NDArray[np.int64]:
        """The line of the file, or the row of the sheet, that each row came from."""
        return self._body.lines.to_numpy()

    @property
    def row_labels(self) -> tuple[str, ...]:
        """The first column, if it is the nameless index that pandas and R write."""
        first = self.names[0] if self._headed else ""
        labels = re.fullmatch(r"column \d+|Unnamed: 0|index|#", first)
        return (first,) if labels else tuple(n for n in self.names if n.startswith("__index_level"))

    def matches(self, name: str) -> list[str]:
        """The columns that `name` may mean: itself, or else those spelled nearly so."""
        if name in self._columns:
            return [name]
        return [n for n in self.names if key(name) in (key(n), key(n.split(" (column ")[0]))]

    def find(self, name: str) -> str:
        """The one column that `name` means, in any letter case and spacing."""
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"more than one column {name!r}; name one of {_listed(found)}"
        else:
            cause = f"no column {name!r}; its columns are {_listed(self.names)}"
        raise ValueError(f"{self._body.source} has {cause}")

    def place(self, row: int, name: str) -> str:
        """The file, line and column of a cell, to start a message with."""
        return f"{self._body.place(int(row))}, column {self.find(name)!r}"

    def missing(self, name: str) -> NDArray[np.bool_]:
        """True where a cell is empty or says so. A literal nan is a number, and not missing."""
        return self._cells(name).is_null().to_numpy()

    def text(self, name: str) -> NDArray[np.object_]:
        """The cells as strings, and None where missing."""
        return self._cells(name).str.normalize("NFC").to_numpy()

    def kind(self, name: str) -> Kind:
        """What most of the cells are, so that one slip does not turn numbers into categories."""
        cells = self._cells(name).drop_nulls()
        cells = cells.gather_every(len(cells) // SAMPLE_LINES + 1)
        if len(cells) and cells.str.contains(dates.COMPACT).all():
            return "date"
        plain = 2 * cells.cast(pl.Float64, strict=False).count() >= len(cells)
        if plain or 2 * _either(numbers.readings(cells)).count() >= len(cells):
            return "number"
        if 2 * _either(dates.readings(cells)).count() >= len(cells):
            return "date"
        return "time" if 2 * dates.hours(cells).count() >= len(cells) else "text"

    def is_percentage(self, name: str) -> bool:
        """Whether the cells are like 12%, which reads as 0.12."""
        return numbers.is_percentage(self._cells(name))

    def numbers(self, name: str) -> NDArray[np.float64]:
        """Floats, NaN where missing. Dates are days since 1970, and times of day are hours."""
        cells, kind = self._cells(name), self.kind(name)
        if kind == "time":
            values = dates.hours(cells)
        elif kind == "date":
            values = self._settle(name, dates.readings(cells), kind)
        else:
            values = self._settle(name, numbers.readings(cells), "number")
        if rows := (values.is_null() & cells.is_not_null()).arg_true().to_list():
            others = f" (nor are {len(rows) - 1:,} more cells there)" if len(rows) > 1 else ""
            cell, advice = cells[rows[0]][:60], "correct it, or leave it empty"
            if re.match(_SHORT_YEAR, cell) and kind != "number":
                kind, advice = "date", "write the year in full"
            raise ValueError(
                f"{self.place(rows[0], name)}: {cell!r} is not a "
                f"{'number' if kind == 'text' else kind}{others}; {advice}"
            )
        return values.to_numpy(writable=True)

    def _cells(self, name: str) -> pl.Series:
        column = self._columns[self.find(name)]
        if column not in self._blanked:
            cells = self._body.cells[column]
            self._blanked[column] = numbers.blanked(
                cells if self._body.separator else as_text(cells)
            )
        return self._blanked[column]

    def _settle(self, name: str, readings: Readings, kind: Kind) -> pl.Series:
        """Read each cell the one way it can be; where there are two, the way its column shows."""
        first, second = readings
        doubtful = (first != second).arg_true()
        if doubtful.is_empty():
            return _either(readings)
        options, stated = (
            (DATE_ORDERS, self._order) if kind == "date" else (DECIMALS, self._decimal)
        )
        shown = _shown([readings], options)
        if not stated and not shown and kind == "number":
            shown = self._likely_decimal(name, readings)
        if stated or len(shown) == 1:
            return _either(readings if (stated or shown[0]) == options[0] else (second, first))
        at = doubtful[0]
        if kind == "date":
            advice = "may have the day or the month first; say which with --dates dmy or mdy"
        else:
            advice = f"may be {first[at]:g} or {second[at]:g}; say which with --decimal . or ,"
        raise ValueError(f"{self.place(at, name)}: {self._cells(name)[at]!r} {advice}")

    def _likely_decimal(self, name: str, readings: Readings) -> list[str]:
        """The decimal mark of a column of 1.234s or 1,234s, going by the rest of the file."""
        separator, (point, comma) = self._body.separator, readings
        if separator is None:
            return []
        cells = self._cells(name)
        mark = "," if cells.str.contains(",").any() else "."
        if separator == "," and mark == ".":
            beside_hundreds = (point.filter(point == comma).abs() >= 100).any()
            shown = self._decimals_shown
            return [] if "," in shown or (beside_hundreds and not shown) else ["."]
        if self._decimals_shown:
            return self._decimals_shown
        # Three decimals in every cell is a format. Beside 950, however, 1.200 may be thousands.
        usual = "," if separator == ";" else "."
        return [mark] if mark == usual and (point != comma).all() else []

    @cached_property
    def _decimals_shown(self) -> list[str]:
        columns = (self._cells(name) for name in self.names if self.kind(name) == "number")
        return _shown((numbers.readings(cells[:SAMPLE_LINES]) for cells in columns), DECIMALS)


def _either(readings: Readings) -> pl.Series:
    return readings[0].fill_null(readings[1])


def _shown(columns: Iterable[Readings], options: tuple[str, str]) -> list[str]:
    """The conventions that some cell cannot be read without."""
    shown = set()
    for first, second in columns:
        for option, one, other in zip(options, (first, second), (second, first), strict=True):
            if (one.is_not_null() & other.is_null()).any():
                shown.add(option)
    return sorted(shown)


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:60]) for name in names]
    more = f" and {len(shown) - _LISTED} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + more
