"""Files whose cells have types, workbooks and Parquet, as grids of text with every digit."""

import io
from functools import cache
from pathlib import Path

import fastexcel
import polars as pl

from .grid import Grid, stripped
from .layout import Layout


def is_workbook(data: bytes) -> bool:
    """Whether a file starts as xlsx, xlsb and ods do, or as xls does."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_parquet(path: Path, data: bytes) -> Layout:
    """Every row is data. The columns keep their types until `as_text` is asked for one."""
    try:
        cells = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet ({error!s:.200})") from None
    if cells.is_empty():
        raise ValueError(f"{path} is empty")
    return Layout(_grid(str(path), cells), {name: name for name in cells.columns}, ())


def as_text(column: pl.Series) -> pl.Series:
    """A typed column as people would write it. A fourth decimal keeps 1.234 from being 1234."""
    if column.dtype == pl.Duration:
        return _clock(column)
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return pl.Series([str(column.dtype)] * len(column))
    text = column.cast(pl.String)
    if not column.dtype.is_numeric():
        return stripped(text.alias("0").to_frame()).to_series()
    return text.str.strip_suffix(".0").str.replace(r"\.\d{3}$", "${0}0")


def read_sheets(path: Path, data: bytes, sheet: str | None) -> dict[str, Grid]:
    """The named sheet, or else every visible one."""
    try:
        book = fastexcel.read_excel(data)
        names = [name for name in book.sheet_names if _same(name, sheet or name)]
        if not names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise ValueError(f"{path} has no sheet {sheet!r}; its sheets are {listed}")
        grids = {name: _sheet(book, name, path, hidden=sheet is not None) for name in names}
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"{path} cannot be read as a workbook ({cause})") from None
    return {name: grid for name, grid in grids.items() if grid}


def _same(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def _sheet(book: fastexcel.ExcelReader, name: str, path: Path, *, hidden: bool) -> Grid | None:
    # As text, fastexcel rounds a number to nine decimals. As a float, it also converts text and
    # TRUE. Only a cell that really holds a number converts to a date as well as to a float.
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not (hidden or sheet.visible == "visible"):
        return None

    @cache
    def typed(kind: fastexcel.DType) -> pl.DataFrame:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    cells, columns = {}, zip(sheet.to_polars(), typed("float"), typed("datetime"), strict=True)
    for at, (text, number, date) in enumerate(columns):
        # A time or a duration comes as a date, in the first years of a calendar from 1900 or 1904.
        years = date.filter(number.is_null()).dt.year()
        if years.count() and (years < 1908).all():
            durations = typed("duration").to_series(at)
            if (durations.dt.total_days() < 4 * 365).all():
                text = _clock(durations).fill_null(text)
        cells[str(at)] = as_text(number).zip_with(number.is_not_null() & date.is_not_null(), text)
    return _grid(f"{path}, sheet {name!r}", stripped(pl.DataFrame(cells)))


def _grid(source: str, cells: pl.DataFrame) -> Grid:
    lines = pl.int_range(1, cells.height + 1, eager=True)
    return Grid(source, cells, lines, lines * 0 + cells.width)


def _clock(durations: pl.Series) -> pl.Series:
    """Durations as 30:15:00, with the hours running on past a day."""
    micro = durations.dt.total_microseconds()
    rest = (micro.abs() % 3_600_000_000 * 1000).cast(pl.Time).dt.to_string(":%M:%S%.f")
    hours = (micro.abs() // 3_600_000_000).cast(pl.String) + rest
    return hours.zip_with((micro >= 0).fill_null(True), "-" + hours)
