"""From a table to the X, y and groups that `overfit diagnose` studies."""

import argparse
import re
import warnings
from collections import Counter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from overfit.tables import Table
from overfit.tables.options import open_table

from .named_models import MODELS

MOST_NUMBERED_CLASSES = 10
MILLISECONDS_A_DAY = 86_400_000
ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|index|row|row.?names?|no|nr|number)\W*$)|[a-z]I[dD]$")


def read_problem(args: argparse.Namespace) -> tuple[pl.DataFrame, Any, Any, bool]:
    """X, y, groups and whether y is classes. Warns of each row and column that is left out."""
    named = [args.y, *args.x, *args.drop, *([args.groups] if args.groups else [])]
    table = open_table(args.table, args, named)
    name = table.find(args.y)
    is_text = table.kind(name) == "text"
    y = _categories(table, name) if is_text else _numbers(table, name)
    known = ~table.missing(name) if is_text else ~np.isnan(y)
    if not known.all():
        _warn(f"left out {(~known).sum():,} of {len(known):,} rows, which have no {name!r}")
    classify = _classifies(args, table, name, y[known])
    if classify and not is_text:
        y = np.array([f"{value:.15g}" for value in y])
    groups = None
    if args.groups:
        if (unknown := table.missing(args.groups) & known).any():
            place = table.place(int(unknown.argmax()), args.groups)
            raise ValueError(f"{place}: the group is missing")
        groups = _categories(table, args.groups)[known]
    return _inputs(table, args).filter(known), y[known], groups, classify


def _classifies(args: argparse.Namespace, table: Table, name: str, y: NDArray[Any]) -> bool:
    """Text is classes, and so are a few whole numbers, unless the options say otherwise."""
    regressor, classifier = MODELS[args.model]
    only = "regression" if classifier is None else "classification" if regressor is None else None
    task = args.task or only
    if task == "regression":
        table.numbers(name)  # names the first cell that is text
        return False
    distinct = len(set(y))
    if y.dtype == object or task:
        if distinct > max(len(y) / 2, MOST_NUMBERED_CLASSES):
            raise ValueError(
                f"{table.path}, column {name!r}: {distinct:,} different values in {len(y):,} rows "
                "are too many to be classes"
            )
        return True
    few = 2 <= distinct <= min(MOST_NUMBERED_CLASSES, len(y) / 5) and bool((y % 1 == 0).all())
    if few and distinct > 2:
        _warn(f"{name!r} is read as {distinct} classes; for a quantity, add --task regression")
    return few


def _inputs(table: Table, args: argparse.Namespace) -> pl.DataFrame:
    chosen = list(dict.fromkeys(map(table.find, args.x)))
    if table.find(args.y) in chosen:
        raise ValueError(f"{table.path}: {args.y!r} cannot be both --y and --x")
    others = {table.find(name) for name in (args.y, *args.drop, args.groups) if name}
    names = chosen or [name for name in table.names if name not in others]
    columns = []
    for name in sorted(names, key=str.casefold):  # so that their order cannot change the folds
        column = _input(table, name)
        if table.missing(name).all():
            _warn(f"left out {name!r}, which is empty")
        elif not chosen and (name in table.row_labels or _names_rows(column)):
            _warn(f"left out {name!r}, which only names the rows; to use it, list the --x columns")
        else:
            columns.append(column)
    if not columns:
        raise ValueError(f"{table.path} has no column to predict {args.y!r} from")
    return pl.DataFrame(columns)


def _input(table: Table, name: str) -> pl.Series:
    kind = table.kind(name)
    if kind == "text":
        return pl.Series(name, _categories(table, name).tolist(), pl.String)
    column = pl.Series(name, _numbers(table, name), nan_to_null=True)
    if kind == "date":
        return (column * MILLISECONDS_A_DAY).cast(pl.Int64).cast(pl.Datetime("ms"))
    return column


def _names_rows(column: pl.Series) -> bool:
    """An identifier says nothing of new rows, and in a sorted table it gives the answer away."""
    if column.dtype == pl.String:
        return column.n_unique() > max(len(column) / 2, MOST_NUMBERED_CLASSES)
    return bool(ID_NAME.search(column.name)) and column.n_unique() == len(column)


def _numbers(table: Table, name: str) -> NDArray[np.float64]:
    values = table.numbers(name)
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise ValueError(f"{table.place(row, name)}: the value is infinite; leave it empty instead")
    return values


def _categories(table: Table, name: str) -> NDArray[np.object_]:
    """The cells, with those that differ only in letter case under their commonest spelling."""
    cells = ["(missing)" if cell is None else cell for cell in table.text(name)]
    spelling: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        spelling.setdefault(cell.casefold(), cell)
    return np.array([spelling[cell.casefold()] for cell in cells], dtype=object)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
