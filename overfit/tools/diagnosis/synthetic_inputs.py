"""New inputs that could have come from where the sample's did.

Each column keeps its own distribution, and their dependence is a smoothed copula: the columns'
normal scores are whitened, and each new row is an old one partly replaced by noise,
√(1 − h²) z + h ε. With h = 1 that is a Gaussian copula, and a small h keeps clusters and curves.
Leave-one-out likelihood picks h, and how far to shrink the correlations.

Ranks are too coarse for a column that is nearly a weighted sum of others, and a model fitted to
such columns is wild wherever they part. So only its remainder is drawn, and the sum is added back.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg, sparse, special, stats
from scipy.spatial.distance import cdist
from sklearn.utils import _safe_indexing

from overfit.polynomial.inputs import Floats

from .columns import Column, as_matrix
from .sample import Sample

SHRINKAGES = (1e-3, 0.01, 0.03, 0.1, 0.3, 0.6, 1.0)
BLURS = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9, 1.0)
# Quantile functions of a lower tail: uniform, triangular, normal and exponential.
TAILS = (np.positive, np.sqrt, special.ndtri, np.log)
NEARLY = 0.1  # the share of a column's variance that the others may leave unexplained
JUDGES = 200  # rows whose likelihood picks the blur


def synthetic_columns(sample: Sample, count: int) -> list[Column]:
    """The sample's columns, with so many new rows in place of the old."""
    columns = sample.columns
    old = np.column_stack([column.values for column in columns])[sample.order]
    smooth = np.array([_is_continuous(column) for column in columns])
    varied = np.flatnonzero(smooth & (old.std(axis=0) > 0))
    centres = old[:, varied].mean(axis=0)
    old[:, varied], mixing = _unmix(old[:, varied] - centres)
    scores = _blur(np.column_stack([_normal_scores(values) for values in old.T]), count)
    places = (scores.argsort(axis=0).argsort(axis=0) + 0.5) / count
    new = np.column_stack(list(map(_at, old.T, places.T, smooth)))
    new[:, varied] = new[:, varied] @ mixing + centres
    return [replace(column, values=values) for column, values in zip(columns, new.T, strict=True)]


def as_inputs(sample: Sample, new: list[Column]) -> Any:
    """New columns in the form of the sample's X, which is what the model takes."""
    x, cells = sample.data.x, []
    for old, given, column in zip(sample.columns, _cells(x), new, strict=True):
        if _is_continuous(old):
            cells.append(column.values)
        else:
            distinct, rows = np.unique(old.values, return_index=True)
            cells.append(given[rows[np.searchsorted(distinct, column.values)]])
    if hasattr(x, "columns"):
        return type(x)(dict(zip(x.columns, cells, strict=True)))
    matrix = np.column_stack(cells)
    if sparse.issparse(x):
        return type(x)(matrix)
    return matrix.tolist() if isinstance(x, list) else matrix


def quantiles(values: Floats, places: Floats) -> Floats:
    """Where new values would fall: equally often in each gap between those seen.

    A random sample also has a tail beyond each end. An even grid was chosen, and has none.
    """
    edges, n = np.sort(values), len(values)
    steps = np.diff(np.unique(edges))
    if n < 3 or not len(steps) or np.ptp(steps) <= 0.01 * steps.mean():
        return np.asarray(np.interp(places, np.linspace(0, 1, n), edges))
    inside = np.interp(places * (n + 1), np.arange(1, n + 1), edges)
    return np.asarray(inside - _tail(edges, places) + _tail(-edges[::-1], 1 - places))


def _tail(edges: Floats, places: Floats) -> Floats:
    """How far below the lowest edge these places lie, in the tail that fits the lower half best.

    A gap between neighbours is about exponential, with a mean that the quantile function gives up
    to a scale. The likeliest tail has the least product of those means.
    """
    half = len(edges) // 2 + 1
    gaps, seen = np.diff(edges[:half]), np.arange(1, half + 1) / (len(edges) + 1)
    widths = np.diff([tail(seen) for tail in TAILS])
    scales = np.mean(gaps / widths, axis=1)
    best = int(np.argmin(scales * stats.gmean(widths, axis=1)))
    beyond = TAILS[best](seen[0]) - TAILS[best](np.clip(places, 1e-9, seen[0]))
    return np.asarray(scales[best] * beyond)


def _unmix(centred: Floats) -> tuple[Floats, Floats]:
    """Parts and their mixing. A column that others nearly give is replaced by its remainder."""
    (n, width), spreads = centred.shape, centred.std(axis=0)
    parts, mixing = centred.copy(), np.eye(width)
    if 1 < width < n:
        q, r, order = linalg.qr(centred / spreads, mode="economic", pivoting=True)
        lead = int(np.sum(r.diagonal() ** 2 > NEARLY * (n - np.arange(width))))
        leaders, rest = order[:lead], order[lead:]
        slopes = linalg.solve_triangular(r[:lead, :lead], r[:lead, lead:]) / spreads[leaders, None]
        parts[:, rest] = q[:, lead:]
        mixing[np.ix_(order, rest)] = np.vstack([slopes, r[lead:, lead:]]) * spreads[rest]
    return parts, mixing


def _at(values: Floats, places: Floats, continuous: bool) -> Floats:
    """The values at these places in their distribution. Missing ones come last."""
    new = np.sort(values)[(places * len(values)).astype(int)]
    if not continuous:
        return np.asarray(new)
    known = ~np.isnan(values)
    return np.where(np.isnan(new), np.nan, quantiles(values[known], places / known.mean()))


def _is_continuous(column: Column) -> bool:
    """Whether new values fall between the old ones. Text and small counts are only repeated."""
    return not column.levels and len(np.unique(column.values)) > max(len(column.values) / 4, 4)


def _normal_scores(values: Floats) -> Floats:
    _, index, ties = np.unique(values, return_inverse=True, return_counts=True)
    scores = special.ndtri((ties.cumsum() - (ties - 1) / 2) / (len(values) + 1))[index]
    return np.asarray((scores - scores.mean()) / (scores.std() or 1))


def _blur(scores: Floats, count: int) -> Floats:
    n, width = scores.shape
    variances, axes = np.linalg.eigh(scores.T @ scores / n)
    turned = scores @ axes

    def gaussian_misfit(shrinkage: float) -> float:
        # Leaving a row out is a rank-one change to the covariance.
        shrunk = (1 - shrinkage) * variances * n / (n - 1) + shrinkage
        distances = np.sum(turned**2 / shrunk, axis=1) * (n / (n - 1)) ** 2
        rest = np.maximum(1 - (1 - shrinkage) / n * distances, 1e-9)
        return float(np.log(shrunk).sum() + np.mean(np.log(rest) + distances / rest))

    shrinkage = min(SHRINKAGES, key=gaussian_misfit)
    spreads = np.sqrt((1 - shrinkage) * variances + shrinkage)
    white = turned / spreads

    def likelihood(blur: float) -> float:
        squares = cdist(white[:JUDGES], np.sqrt(1 - blur**2) * white, "sqeuclidean")
        np.fill_diagonal(squares, np.inf)
        heights = special.logsumexp(-squares / 2 / blur**2, axis=1)
        return float(heights.mean() - width * np.log(blur))

    blur = max(BLURS, key=likelihood)
    noise = np.random.default_rng(0).normal(size=(count, width))
    # The noise is drawn in the columns' own axes, so the sign of an eigenvector cannot matter.
    mixed = np.sqrt(1 - blur**2) * white[np.arange(count) % n] + blur * noise @ axes
    return np.asarray(mixed * spreads @ axes.T)


def _cells(x: Any) -> list[Any]:
    """Each column with its own type, to be indexed by position."""
    if hasattr(x, "columns"):
        series = (_safe_indexing(x, j, axis=1) for j in range(x.shape[1]))
        return [getattr(column, "array", column) for column in series]
    return list((x.toarray() if sparse.issparse(x) else as_matrix(x)).T)
