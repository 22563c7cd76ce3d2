"""Rows that sum up other rows. Fitted as data, one of them would bend the whole curve."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .numbers import readings

Values = NDArray[np.float64]
_SUM = r"(?i)\b(?:(?:sub-?)?total[se]?|sum|summe|somme|suma|totaal|(?:ins)?gesamt)\b"
_SUMMARY = (
    r"(?i)^(?:(?:grand |overall |sub-?)?(?:total[se]?|sum|mean|average)|avg|median|overall|all"
    r"|count|min|max|minimum|maximum|sd|std|stdev|std\.? dev|summe|gesamt|mittelwert)[.:]?$"
)
# These are also the names of people and places, so the row has to hold what it says.
_STATISTICS: dict[str, Callable[[Values], float]] = {
    "min": np.min,
    "max": np.max,
    "sd": lambda values: float(np.std(values, ddof=1)),
}


def totals(cells: pl.DataFrame, valued: list[str]) -> list[int]:
    """The rows that are labelled as a summary at the foot, or that are the sum of others."""
    if not valued or cells.height < 3:
        return []
    texts = [column for column in cells.columns if column not in valued]
    # A label stands in a row's first cell, or in its first column of text.
    labels = [cells.select(pl.coalesce(pl.all())).to_series(), *cells.select(texts[:1])]
    end, top = cells.height, None
    while end > 1 and (label := _summary_label(labels, end - 1)):
        end, top = end - 1, label
    if top in _STATISTICS and not _holds(_STATISTICS[top], cells.head(end + 1).select(valued)):
        end += 1
    data = cells.head(end).select(valued)
    called = np.any([c.head(end).str.contains(_SUM).fill_null(False) for c in labels], axis=0)
    rows = _sums(data, called) if called.any() else []
    if end > 4 and not called[-1] and _ends_in_sums(data, rows):
        rows.append(end - 1)
    return [*rows, *range(end, cells.height)]


def _summary_label(labels: list[pl.Series], at: int) -> str | None:
    """A label that also occurs higher up, such as "average" among grades, is a category."""
    for column in labels:
        if column[at : at + 1].str.contains(_SUMMARY)[0] and (column == column[at]).sum() == 1:
            return str(column[at]).lower()
    return None


def _holds(statistic: Callable[[Values], float], data: pl.DataFrame) -> bool:
    """Whether each number in the last row is about that statistic of the column above."""
    found = []
    for values in map(_values, data):
        known = [row[np.isfinite(row)] for row in values if np.isfinite(row[-1])]
        if known := [row for row in known if len(row) > 2]:
            found.append(any(np.isclose(statistic(r[:-1]), r[-1], rtol=0.01) for r in known))
    return all(found)


def _sums(data: pl.DataFrame, called: NDArray[np.bool_]) -> list[int]:
    """Of the rows called a total, those that add up the rows above, below, or all around."""
    columns = [_values(column) for column in data]
    edges = [-1, *np.flatnonzero(called).tolist(), data.height]
    rows = []
    for before, at, after in zip(edges, edges[1:], edges[2:], strict=False):
        groups = [np.arange(before + 1, at), np.arange(at + 1, after)]
        if at in (edges[1], edges[-2]):
            groups.append(np.flatnonzero(~called))
        if any(_is_sum(column, at, group) for column in columns for group in groups):
            rows.append(at)
    return rows


def _ends_in_sums(data: pl.DataFrame, subtotals: list[int]) -> bool:
    """Whether the last row is a total. With no label to go by, every column must agree."""
    columns = [column for column in data if column[-1] is not None]
    for foot in (_values(column.tail(100)) for column in columns):
        # A look at the foot spares reading a long column: a sum exceeds its positive terms.
        if not ((foot < 0).any() or (foot[:, -1:] > np.nan_to_num(foot[:, :-1])).all(axis=1).any()):
            return False
    last = data.height - 1
    others = np.delete(np.arange(last), subtotals)
    return len(columns) > 1 and all(_is_sum(_values(c), last, others) for c in columns)


def _values(column: pl.Series) -> Values:
    """Both readings of a column, since its decimal mark is not yet known."""
    return np.array([reading.to_numpy() for reading in readings(column)])


def _is_sum(values: Values, at: int, group: NDArray[np.intp]) -> bool:
    terms = np.where(np.isfinite(values[:, group]), values[:, group], 0)
    # A total is often shown rounded. Zeros and ones add up by chance, so two terms must count.
    close = np.isclose(terms.sum(axis=1), values[:, at], rtol=1e-4, atol=0)
    return bool((close & (np.count_nonzero(terms, axis=1) > 1)).any())
