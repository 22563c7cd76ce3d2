"""The options of every command that reads a table."""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import Table


def add_table_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Give a command `--sheet`, `--decimal` and `--dates`."""
    group = parser.add_argument_group("where the table leaves it open")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument(
        "--decimal",
        choices=[".", ","],
        metavar=".|,",
        help="the decimal mark, for cells like 1.234",
    )
    group.add_argument(
        "--dates",
        choices=["dmy", "mdy"],
        metavar="dmy|mdy",
        help="day or month first, for cells like 01/02/2024",
    )
    return group


def open_table(
    path: Path, args: argparse.Namespace, wanted: Sequence[str] = (), sheet_option: str = "--sheet"
) -> "Table":
    """Read a table as the options say, and warn of rows that were not taken for data."""
    from . import SeveralSheetsError, read_table

    sheet = getattr(args, sheet_option.lstrip("-").replace("-", "_"))
    try:
        table = read_table(path, wanted, sheet=sheet, decimal=args.decimal, dates=args.dates)
    except SeveralSheetsError as error:
        raise ValueError(f"{error} with {sheet_option}") from None
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return table
