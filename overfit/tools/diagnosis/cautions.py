"""Things about the rows that can make cross-validation mislead."""

import math
import re
from collections.abc import Iterator

import numpy as np
from scipy import stats
from sklearn.metrics import pairwise_distances

from overfit.polynomial.inputs import Floats, Indices

from .columns import Column, read_column, read_columns, standardized
from .losses import ERROR_RATE, MSE, Loss
from .sample import Sample

PROBES = 500  # rows whose neighbours are looked up
NEIGHBOURS = 25
TIME_WORDS = re.compile(r"(^|[^a-z])(t|(date)?time(stamp)?|date|day|week|month|year)s?($|[^a-z])")


def cautions(sample: Sample, loss: Loss, errors: Floats) -> Iterator[str]:
    """Warnings about the sample. `errors` are each row's, when held out."""
    rows = len(sample.y)
    if rows < sample.rows_given:
        yield (
            f"Only a random {rows:,} of the {sample.rows_given:,} rows were used, and every figure "
            "is for that many. More rows favour more capacity: raise the limit on rows to use all."
        )
    yield from _split_groups(sample)
    yield from _twins(sample)
    yield from _giveaways(sample)
    if sample.shuffled and not sample.groups and (sign := _sign_of_time(sample)):
        yield (
            f"The rows seem to be ordered in time ({sign}). Shuffled folds let the model see the "
            "future; if it is to predict later rows, split by time, as TimeSeriesSplit does."
        )
    if sample.classes and loss.name == ERROR_RATE:
        yield from _hidden_classes(sample.classes, errors)
    if loss.name == MSE and rows >= 30:
        yield from _few_rows_decide(errors * sample.data.weights_or_ones)


def _few_rows_decide(errors: Floats) -> Iterator[str]:
    worst, total = np.sort(np.nan_to_num(errors))[-3:].sum(), np.nansum(errors)
    if worst > 0.75 * total:
        yield (
            f"Three rows carry {worst / total:.0%} of the held-out error, so every figure here "
            "rests on them. Check them, or score by neg_mean_absolute_error."
        )


def _giveaways(sample: Sample) -> Iterator[str]:
    """Columns that, once sorted, put nearly every row beside one with the same y."""
    ranks = stats.rankdata(read_columns(sample.y)[0].values)

    def misses(order: Indices) -> float:
        steps = np.diff(ranks[order]) != 0 if sample.classes else np.diff(ranks[order]) ** 2
        return float(np.minimum(steps[1:], steps[:-1]).sum())

    shuffled = np.random.default_rng(0).permutation(len(ranks))
    chance = misses(shuffled)
    for column in sample.columns if len(sample.columns) > 1 else ():
        order = shuffled[np.argsort(column.values[shuffled], kind="stable")]
        if column.name and misses(order) < 0.03 * chance and chance > 4:
            yield (
                f"{column.name!r} alone gives y away almost exactly. If it is not known at the "
                "time of a prediction, that is leakage: drop it."
            )


def _split_groups(sample: Sample) -> Iterator[str]:
    if sample.groups and not sample.shuffled:
        codes = sample.groups.values
        if any(np.isin(codes[test], codes[train]).any() for train, test in sample.splits):
            yield (
                "The given cv puts rows of one group on both sides of a split, which can leak. "
                "Leave cv out, or use a group splitter."
            )


def _hidden_classes(classes: Column, errors: Floats) -> Iterator[str]:
    overall = np.nanmean(errors)
    hidden = []
    for code, label in enumerate(classes.levels):
        members = classes.values == code
        missed = np.nanmean(errors[members])
        if members.mean() < 0.4 / len(classes.levels) and missed > max(2 * overall, 0.2):
            hidden.append(
                f"{label!r} is {members.mean():.1%} of rows and {missed:.0%} of it is missed"
            )
    if hidden:
        yield (
            f"The error rate hides rare classes: {'; '.join(hidden[:3])}. "
            "Score by balanced_accuracy to count every class alike."
        )


def _twins(sample: Sample) -> Iterator[str]:
    """Rows far closer to a row across the fold than spacing or coarse values explain."""
    points = standardized(sample.columns)
    if points.shape[1] < 3:  # few inputs come close by chance, so y must agree as well
        points = np.hstack([points, standardized(read_columns(sample.y))])
    rng = np.random.default_rng(0)
    splits = sample.splits[: sample.folds][:: math.ceil(sample.folds / 10)]
    probes = [(train, rng.permutation(test)[: PROBES // len(splits)]) for train, test in splits]

    def jumps(points: Floats) -> Floats:
        return np.hstack([_sharpest_jump(points[test], points[train]) for train, test in probes])

    seen = jumps(points)
    close = np.mean(seen < 0.1)
    if close * len(seen) < 3 or close < 0.02:
        return
    # Chance gives no more jumps below 0.1 than between 0.1 and 0.2, even along a line.
    # Shuffling each column apart shows how many equal rows coarse values give.
    by_spacing = np.mean((seen >= 0.1) & (seen < 0.2))
    by_coarseness = np.mean(jumps(rng.permuted(points, axis=0)) < 1e-4)
    chance = by_spacing + 4 * by_coarseness
    if close > chance + 3 * math.sqrt(chance / len(seen)):
        yield (
            f"About {close:.0%} of held-out rows have a duplicate or near-duplicate among the "
            "training rows. That is leakage: validation error is too low, and memorising is "
            "rewarded. Drop the copies, or keep them together as groups."
        )


def _sharpest_jump(held_out: Floats, train: Floats) -> Floats:
    """For each row, the least ratio of one neighbour's distance to the next one's."""
    distances = pairwise_distances(held_out, train)
    count = min(NEIGHBOURS, max(len(train) // 10, 1))
    if len(train) <= count:
        return np.ones(len(held_out))
    nearest = np.sort(np.partition(distances, count, axis=1)[:, : count + 1], axis=1) + 1e-6
    return np.asarray((nearest[:, :-1] / nearest[:, 1:]).min(axis=1))


def _sign_of_time(sample: Sample) -> str | None:
    x = sample.data.x
    index = [read_column("the index", x.index)] if hasattr(x, "iloc") else []
    columns = [*sample.columns, *(column for column in index if column.is_date)]
    ordered = [column for column in columns if _is_sorted(column.values)]
    for column in ordered:
        if column.is_date or TIME_WORDS.search(str(column.name).lower()):
            return f"they are sorted by {column.name!r}"
    y = standardized(read_columns(sample.y))[:, 0]
    runs = np.count_nonzero(np.diff(y)) + 1
    if len(y) < 30 or _is_sorted(y) or runs == len(np.unique(y)) < len(y) / 4:  # in blocks
        return None
    # Mean squared steps: 2 (1 − correlation) at each lag.
    one, two = (np.mean((y[lag:] - y[:-lag]) ** 2) for lag in (1, 2))
    alike = 1 - one / 2 > max(0.3, 4 / math.sqrt(len(y)))
    # Sorting by an input makes neighbours alike too, but only a series drifts apart step by step.
    if alike and (two > 1.3 * one or not ordered):
        return f"each y has a correlation of {1 - one / 2:.2f} with the next"
    return None


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(np.count_nonzero(steps) > 1 and ((steps >= 0).all() or (steps <= 0).all()))
