"""Where the held-out error concentrates: by input region, class or group."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import special, stats

from overfit.polynomial.inputs import Floats, Indices

from .columns import Column
from .evaluate import Score
from .prose import number
from .report import Region
from .sample import Sample

BINS = 5
SMALLEST = 5  # rows
SHOWN = 12  # regions of one column
COLUMNS_SHOWN = 2


def row_errors(sample: Sample, scores: Sequence[Score]) -> Floats:
    """Each row's mean error when held out; NaN for a row that never was."""
    total, times = np.zeros((2, len(sample.y)))
    for (_, test), score in zip(sample.splits, scores, strict=True):
        if not score.failure:
            total[test] += score.by_row
            times[test] += 1
    return np.divide(total, times, out=np.full_like(total, np.nan), where=times > 0)


def find_regions(sample: Sample, errors: Floats) -> tuple[Region, ...]:
    """Classes, groups and the most telling inputs, the most uneven of them first."""
    weights = sample.data.weights_or_ones * ~np.isnan(errors)
    seen = weights > 0
    if not errors[seen].any():
        return ()
    labels = [column for column in (sample.classes, sample.groups) if column]
    inputs = [column for column in sample.columns if column.name is not None]
    # One false alarm in a hundred reports, shared among all the regions looked at.
    critical = -special.ndtri(0.01 / BINS / max(len(labels + inputs), 1))
    # Squared errors are too skewed for a z-score. Roots serve unless a few rows dwarf the rest.
    tamed = np.sqrt(errors[seen]), stats.rankdata(errors[seen])
    weights /= weights[seen].mean()
    split = partial(_split, weights=weights, errors=errors[seen], tamed=tamed, critical=critical)
    by_input = sorted(map(split, inputs), key=lambda found: -found[0])
    found = [*map(split, labels), *by_input[:COLUMNS_SHOWN]]
    found.sort(key=lambda found: -found[0])
    return tuple(region for _, regions in found for region in regions)


def _split(
    column: Column, weights: Floats, errors: Floats, tamed: Sequence[Floats], critical: float
) -> tuple[float, list[Region]]:
    """The column's highest z-score, and its regions. `errors` skips the rows of weight 0."""
    codes, labels = _bins(column)
    codes, weights = codes[weights > 0], weights[weights > 0]
    rows, mass, squares = (np.bincount(codes, w, len(labels)) for w in (None, weights, weights**2))

    def means(values: Floats) -> Floats:
        return np.bincount(codes, weights * values, len(labels)) / (mass + 1e-300)

    def z_scores(values: Floats) -> Floats:
        values = values - np.mean(weights * values)
        shares = squares / (mass**2 + 1e-300) - np.mean(weights**2) / len(values)
        spread = np.sqrt(np.mean(weights * values**2) * shares)
        return np.where((mass >= SMALLEST) & (spread > 0), means(values) / spread, 0)

    z = np.max([z_scores(values) for values in tamed], axis=0)
    error = means(errors)
    ratio = error / np.mean(weights * errors)
    critical += math.log(max(len(labels) / BINS, 1)) / 2
    shown = np.sort([k for k in np.lexsort([-error, -z]) if rows[k]][:SHOWN])
    high = (z > critical) & (ratio > 1.3)
    figures = [*zip(labels, *(a.tolist() for a in (rows, error, ratio, high)), strict=True)]
    return float(z.max()), [Region(str(column.name), *figures[k]) for k in shown]


def _bins(column: Column) -> tuple[Indices, list[str]]:
    """Categories as they are, and numbers and dates in fifths."""
    values = column.values
    if column.is_category:
        return values.astype(np.intp), [repr(level) for level in column.levels]
    known = ~np.isnan(values)
    starts = np.unique(values[known])
    if len(starts) > BINS:
        starts = np.unique(np.quantile(values[known], np.arange(BINS) / BINS, method="higher"))
    codes = np.where(known, np.searchsorted(starts, values, side="right") - 1, len(starts))

    def text(value: float) -> str:
        if column.levels:
            return column.levels[int(value)][:10]
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e12 else number(value)

    ends = [values[codes == k].max() for k in range(len(starts))]
    labels = [
        text(start) if start == end else f"{text(start)} to {text(end)}"
        for start, end in zip(starts, ends, strict=True)
    ]
    return codes, [*labels, "missing"]
