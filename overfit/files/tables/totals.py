"""Rows that sum up other rows. Fitted as data, one of them would bend the whole curve."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .numbers import readings

_SUM = r"(?i)\b(?:(?:sub-?)?total[se]?|sum|summe|somme|suma|totaal|(?:ins)?gesamt)\b"
_SUMMARY = (
    r"(?i)^(?:(?:grand |overall |sub-?)?(?:total[se]?|sum|mean|average)|avg|median|count|all"
    r"|overall|min|max|minimum|maximum|sd|std|stdev|std\.? dev|summe|gesamt|mittelwert)[.:]?$"
)


def totals(cells: pl.DataFrame, valued: list[str]) -> list[int]:
    """The rows that are labelled as a summary at the foot, or that are the sum of others."""
    if not valued or cells.height < 3:
        return []
    texts = [column for column in cells.columns if column not in valued]
    # A label stands in a row's first cell, or in its first column of text.
    labels = [cells.select(pl.coalesce(pl.all())).to_series(), *cells.select(texts[:1])]
    end = cells.height
    while end and any(_is_summary(column, end - 1) for column in labels):
        end -= 1
    data = cells.head(end).select(valued)
    called = np.any([c.head(end).str.contains(_SUM).fill_null(False) for c in labels], axis=0)
    rows = _sums(data, called) if called.any() else []
    # With no label to go by, every column must agree.
    if end > 4 and not called[-1]:
        others = np.delete(np.arange(end - 1), rows)
        columns = [column for column in data if column[-1] is not None]
        if (
            len(columns) > 1
            and _may_be_sums(columns)
            and all(_is_sum(_values(c), end - 1, others) for c in columns)
        ):
            rows.append(end - 1)
    return [*rows, *range(end, cells.height)]


def _is_summary(labels: pl.Series, at: int) -> bool:
    """A label that also occurs higher up, such as "average" among grades, is a category."""
    return bool(labels[at : at + 1].str.contains(_SUMMARY)[0]) and (labels == labels[at]).sum() == 1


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


def _may_be_sums(columns: list[pl.Series]) -> bool:
    """A quick look at the foot of each column: a sum of positive terms exceeds its last few."""
    feet = (_values(column.tail(100)) for column in columns)
    return all(
        any((terms < 0).any() or last >= 0.999 * np.nansum(terms) for terms, last in pairs)
        for pairs in (zip(foot[:, :-1], foot[:, -1], strict=True) for foot in feet)
    )


def _values(column: pl.Series) -> NDArray[np.float64]:
    """Both readings of a column, since its decimal mark is not yet known."""
    return np.array([reading.to_numpy() for reading in readings(column)])


def _is_sum(values: NDArray[np.float64], at: int, group: NDArray[np.intp]) -> bool:
    terms = np.where(np.isfinite(values[:, group]), values[:, group], 0)
    # A total is often shown rounded. Zeros and ones add up by chance, so two terms must count.
    close = np.isclose(terms.sum(axis=1), values[:, at], rtol=1e-4, atol=0)
    return bool((close & (np.count_nonzero(terms, axis=1) > 1)).any())
