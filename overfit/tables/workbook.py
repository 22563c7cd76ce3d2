"""The sheets of a workbook, as grids of text."""

from pathlib import Path

import fastexcel
import polars as pl

from .grid import Grid, stripped

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read_sheets(path: Path, sheet: str | None) -> dict[str, Grid]:
    """The named sheet, or else every visible one."""
    try:
        book = fastexcel.read_excel(path.read_bytes())
        names = [name for name in book.sheet_names if _same(name, sheet or name)]
        if not names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise ValueError(f"{path} has no sheet {sheet!r}; its sheets are {listed}")
        grids = {name: _grid(book, name, path, hidden=sheet is not None) for name in names}
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"{path} cannot be read as a workbook ({cause})") from None
    return {name: grid for name, grid in grids.items() if grid}


def _same(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def _grid(book: fastexcel.ExcelReader, name: str, path: Path, *, hidden: bool) -> Grid | None:
    # As text, fastexcel rounds a number to nine decimals. As a float, it also converts text and
    # TRUE. Only a cell that really holds a number converts to a date as well as to a float.
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not (hidden or sheet.visible == "visible"):
        return None
    floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    dates = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="datetime").to_polars()
    columns = map(_exact, sheet.to_polars(), floats, dates)
    cells = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    lines = pl.int_range(1, cells.height + 1, eager=True)
    return Grid(f"{path}, sheet {name!r}", stripped(cells), lines, lines * 0 + cells.width)


def _exact(text: pl.Series, number: pl.Series, date: pl.Series) -> pl.Series:
    """A column as text with every digit. A fourth decimal keeps 1.234 from reading as 1234."""
    digits = number.cast(pl.String).str.strip_suffix(".0").str.replace(r"\.\d{3}$", "${0}0")
    # A time of day, or a duration, comes as a date at the start of the workbook's calendar.
    clock = text.str.replace(r"^(1899-12-3[01]|1904-01-01) ", "")
    return digits.zip_with(number.is_not_null() & date.is_not_null(), clock)
