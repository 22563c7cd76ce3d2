"""Tables as people save them: CSV, TSV, workbooks and Parquet.

`grid` and `typed` get the cells as text, `layout` finds the header and the rows of data, and
`table` converts a column when it is asked for.
"""

from collections.abc import Sequence
from pathlib import Path

from ..common.text import decode, read_bytes
from .grid import read_delimited
from .layout import find_table
from .table import Table
from .typed import is_workbook, read_parquet, read_sheets

__all__ = ["SeveralSheetsError", "Table", "read_table"]


class SeveralSheetsError(ValueError):
    """More than one sheet of a workbook could be meant."""


def read_table(
    path: Path | str,
    wanted: Sequence[str] = (),
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    data: bytes | None = None,
) -> Table:
    """Read a table. The `wanted` column names, if known, help to find its sheet and header.

    `decimal` ("." or ",") and `dates` ("dmy" or "mdy") settle cells that can be read both ways.
    `data` is the file's contents, if they have been read already.
    """
    path = Path(path)
    data = read_bytes(path) if data is None else data
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or path.suffix == ".parquet"):
        return Table(path, read_parquet(path, data), decimal, dates)
    if not is_workbook(data):
        grid = read_delimited(path, decode(data, path), wanted)
        return Table(path, find_table(grid, wanted), decimal, dates)
    tables, faults = {}, []
    for name, grid in read_sheets(path, data, sheet).items():
        try:
            tables[name] = Table(path, find_table(grid, wanted), decimal, dates)
        except ValueError as fault:
            faults.append(fault)
    if not tables:
        raise faults[0] if faults else ValueError(f"{path} is empty")

    def merit(name: str) -> tuple[int, bool]:
        table = tables[name]
        found = sum(bool(table.matches(column)) for column in wanted)
        return found, found > 0 or len(table.names) > 1  # a page of notes has one column

    best = max(map(merit, tables))
    names = [name for name in tables if merit(name) == best]
    if len(names) > 1:
        listed = ", ".join(map(repr, names))
        raise SeveralSheetsError(f"{path} has a table on each of {listed}; choose one")
    return tables[names[0]]
