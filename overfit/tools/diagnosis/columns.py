"""Any X read as plain numbers: for ordering rows, finding twins and naming regions.

The model itself always gets X as it was given.
"""

import datetime
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing

MOST_COLUMNS = 300
PROJECTIONS = 32


@dataclass(frozen=True)
class Column:
    """One input. Text is coded by its place in `levels`, and a missing number is NaN."""

    name: str | None  # None for a random projection of many columns
    values: NDArray[np.float64]
    levels: tuple[str, ...] = ()
    is_date: bool = False

    @property
    def is_category(self) -> bool:
        return bool(self.levels) and not self.is_date


def read_columns(x: Any) -> list[Column]:
    """The columns of an array, data frame or list. A very wide matrix gives projections."""
    if hasattr(x, "columns"):
        names = list(x.columns)[:MOST_COLUMNS]
        return [read_column(str(n), _safe_indexing(x, j, axis=1)) for j, n in enumerate(names)]
    if not sparse.issparse(x):
        x = as_matrix(x)
    if x.shape[1] > MOST_COLUMNS and x.dtype.kind in "biuf":
        return [Column(None, values) for values in _project(x).T]
    x = x.toarray() if sparse.issparse(x) else x[:, :MOST_COLUMNS]
    return [read_column(f"x{j}", values) for j, values in enumerate(x.T)]


def read_column(name: str, cells: Any) -> Column:
    """Numbers as they are; dates and text by their sorted order."""
    cells = np.asarray(cells)
    if cells.dtype.kind in "biuf" or (cells.dtype == object and all(map(_is_number, cells))):
        values = cells.astype(float)
        return Column(name, np.where(np.isfinite(values), values, np.nan))
    levels, codes = np.unique(np.array([str(cell) for cell in cells], object), return_inverse=True)
    is_date = isinstance(cells[0], datetime.date) or re.match(r"\d{4}-\d\d-\d\d", levels[0])
    return Column(name, codes.astype(float), tuple(levels), bool(is_date))


def standardized(columns: list[Column]) -> NDArray[np.float64]:
    """Rows as points: unit spread on every axis, and categories at unrelated positions."""
    rng = np.random.default_rng(0)
    points = np.zeros((len(columns[0].values), len(columns)))
    for axis, column in zip(points.T, columns, strict=True):
        values = column.values
        if column.is_category:
            values = rng.permutation(len(column.levels))[values.astype(int)].astype(float)
        known = ~np.isnan(values)
        if known.any() and (spread := values[known].std()) > 0:
            axis[known] = (values[known] - values[known].mean()) / spread
    return points


def _is_number(cell: object) -> bool:
    return cell is None or isinstance(cell, int | float | np.number | np.bool_)


def as_matrix(x: Any) -> NDArray[Any]:
    matrix = np.asarray(x, dtype=object if isinstance(x, list) else None)
    return matrix.reshape(len(matrix), -1)


def _project(x: Any) -> NDArray[np.float64]:
    """Random sums of the columns, which keep equal rows equal and near rows near."""
    width = x.shape[1]
    rng = np.random.default_rng(0)
    slots = (np.arange(width), rng.integers(PROJECTIONS, size=width))
    mixing = sparse.csr_array((rng.normal(size=width), slots), shape=(width, PROJECTIONS))
    mixed = x @ mixing
    return np.asarray(np.nan_to_num(mixed.toarray() if sparse.issparse(mixed) else mixed), float)
