"""`overfit fit`: choose a polynomial's degree for a table, and predict new rows."""

import argparse
import warnings
from pathlib import Path

from overfit.common.output import check_target
from overfit.common.terminal import add_output_options, present
from overfit.tables.options import add_table_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        type=Path,
        metavar="TABLE",
        help="a CSV, TSV, xlsx or Parquet file, or - for a pipe",
    )
    parser.add_argument("--y", required=True, metavar="COL", help="the column to predict")
    parser.add_argument(
        "--x",
        required=True,
        action="append",
        metavar="COL",
        help="a column of numbers or dates to predict it from; repeat for several",
    )
    parser.add_argument(
        "--log",
        action="append",
        default=[],
        metavar="COL",
        help="fit the natural logarithm of this --x or --y column; repeat for several",
    )
    parser.add_argument(
        "--degree",
        type=lambda text: _whole(text, least=0, word="auto"),
        metavar="D",
        help="the total degree (default: the simplest within noise of the best)",
    )
    parser.add_argument(
        "--max-degree",
        type=lambda text: _whole(text, least=0, word="auto"),
        metavar="D",
        help="the highest degree to try (default: 15, where the rows allow)",
    )
    parser.add_argument(
        "--cv",
        type=lambda text: _whole(text, least=2, word="loo"),
        metavar="K|loo",
        help="validate on K shuffled folds, or leave one row out at a time (default: loo)",
    )
    parser.add_argument(
        "--predict", type=Path, metavar="TABLE", help="predict the rows of this table"
    )
    add_output_options(parser)
    add_table_options(parser).add_argument(
        "--predict-sheet", metavar="NAME", help="the sheet of the --predict workbook"
    )


def run(args: argparse.Namespace) -> int:
    from .analysis import analyse
    from .report import as_json, as_text

    check_target(args.plot, args.table, args.predict)
    result = analyse(args)
    if not result.equation.faithful:
        warnings.warn(
            f"in floating point the equation is off by up to {result.equation.error:.2g}, "
            "since its terms cancel; use --predict, which is not",
            stacklevel=1,
        )
    return present(args, result.plot, lambda: as_json(result), lambda: as_text(result))


def _whole(text: str, least: int, word: str) -> int | None:
    """A whole number, or None for the word that names the default."""
    if text.lower() == word:
        return None
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not {word} or a whole number from {least}")
    return int(text)
