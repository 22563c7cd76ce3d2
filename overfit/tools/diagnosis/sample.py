"""The rows under study, checked, and their splits into training and held-out rows."""

from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.model_selection import LeaveOneOut, check_cv
from sklearn.utils import _safe_indexing

from .columns import Column, read_column, read_columns

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]

FEWEST_ROWS = 10
FEWEST_GROUPS_KEPT = 50
# From so many rows on: (folds, repeats). On few rows, losing a fifth of them makes a sound model
# look overfit. On many, the choice of folds adds little to the sample's own noise.
PLANS = {0: (10, 2), 150: (5, 3), 3000: (5, 1)}


@dataclass(frozen=True)
class Data:
    """Rows as a model gets them."""

    x: Any
    y: NDArray[Any]
    weights: NDArray[np.float64] | None = None
    groups: NDArray[Any] | None = None

    @property
    def weights_or_ones(self) -> NDArray[np.float64]:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def take(self, rows: Rows) -> "Data":
        rest = (None if part is None else part[rows] for part in (self.weights, self.groups))
        return Data(_safe_indexing(self.x, rows), self.y[rows], *rest)


@dataclass(frozen=True)
class Sample:
    """Rows in the caller's order. Each split's training rows are in the order to fit them."""

    data: Data
    groups: Column | None
    classes: Column | None
    columns: list[Column]
    splits: list[Split]
    folds: int  # the first so many splits hold each row out once
    shuffled: bool  # the splits were drawn here, not given
    rows_given: int
    has_test_set: bool  # the one split is the caller's training and test set

    @property
    def y(self) -> NDArray[Any]:
        return self.data.y

    @property
    def size(self) -> int:
        """The rows that the model is to be trained on."""
        return len(self.splits[0][0]) if self.has_test_set else len(self.y)

    @property
    def method(self) -> str:
        """How the splits were made, in words."""
        if self.has_test_set:
            return f"the model as fitted on {self.size:,}, tested on {len(self.y) - self.size:,}"
        if not self.shuffled:
            return f"the {len(self.splits)} splits of cv"
        repeats = len(self.splits) // self.folds
        grouped = ", groups kept whole" if self.groups else ""
        return f"{self.folds} shuffled folds{f' × {repeats}' if repeats > 1 else ''}{grouped}"

    @property
    def order(self) -> Rows:
        """All rows. If the splits were drawn here, in a shuffle that their content decides."""
        return np.concatenate(self.splits[0])

    def thinned(self, split: Split, share: float, seed: int) -> Split:
        """The split with a share of its training rows. For one seed, smaller shares nest."""
        train, test = split
        order = _fair_order(train, self.groups, self.classes, np.random.default_rng(seed))
        return train[np.isin(train, order[: round(share * len(train))])], test


def read_data(classify: bool, x: Any, y: Any, weights: Any = None, groups: Any = None) -> Data:
    """The caller's arguments, checked."""
    x = x.tocsr() if sparse.issparse(x) else list(x) if isinstance(x, tuple) else x
    if getattr(x, "ndim", 2) == 1 and np.asarray(x).dtype.kind in "iuf":
        x = np.asarray(x)[:, None]  # one input, as `overfit.fit` takes it
    y = _checked_target(y, classify)
    groups = None if groups is None else np.ravel(groups)
    weights = None if weights is None else np.ravel(weights).astype(float)
    for name, values in (("X", x), ("groups", groups), ("sample_weight", weights)):
        if values is not None and _length(values) != len(y):
            raise ValueError(f"{name} has {_length(values)} rows but y has {len(y)}")
    if weights is not None and not (0 < weights.sum() < np.inf and weights.min() >= 0):
        raise ValueError("sample_weight must be finite and never negative, and not all zero")
    return Data(x, y, weights, groups)


def draw_sample(data: Data, test: Data | None, cv: Any, classify: bool, max_rows: int) -> Sample:
    """Keep at most `max_rows` rows, and split them."""
    if test is not None:
        cv = [np.split(np.arange(len(data.y) + len(test.y)), [len(data.y)])]
        data = _joined(data, test)
    rows_given = len(data.y)
    if min(rows_given, max_rows) < FEWEST_ROWS:
        raise ValueError(
            f"{min(rows_given, max_rows)} rows are too few to diagnose a model: "
            f"it takes at least {FEWEST_ROWS}"
        )
    shuffled = cv is None or isinstance(cv, Integral)
    by_position = not (shuffled or isinstance(cv, str) or hasattr(cv, "get_n_splits"))
    if rows_given > max_rows and not by_position:
        data = data.take(_subsample(rows_given, max_rows, *_labels(data, classify)))
    x, y = data.x, data.y
    if (y == y[0]).all():
        raise ValueError("y is the same in every row, so there is nothing to learn")
    groups, classes = _labels(data, classify)
    if classes and np.bincount(classes.values.astype(int)).max() == len(y) - 1:
        raise ValueError(
            "all rows but one are of one class, so that one cannot be learnt and tested"
        )
    columns = read_columns(x)
    if not columns:
        raise ValueError("X has no columns")
    if shuffled:
        folds, repeats = _plan(cv, len(y), groups)
        # Rows are sorted by what they hold, so that the caller's order cannot change the folds.
        by_content = np.lexsort([column.values for column in (*columns, *read_columns(y))])
        splits = _shuffled_splits(by_content, groups, classes, folds, repeats)
    else:
        splits = _given_splits(cv, x, y, data.groups)
        folds = len(splits)
    return Sample(data, groups, classes, columns, splits, folds, shuffled, rows_given, bool(test))


def _joined(train: Data, test: Data) -> Data:
    """The test rows after the training rows. They form one group, and by default weigh 1 each."""
    if len(test.y) < FEWEST_ROWS or (test.y == test.y[0]).all():
        raise ValueError(f"the test set needs at least {FEWEST_ROWS} rows, not all with the same y")
    if isinstance(train.y[0], str) != isinstance(test.y[0], str):
        raise ValueError("y and the test set's y must both be text, or both be numbers")
    xs = [train.x, test.x]
    if len({(hasattr(x, "to_numpy"), np.shape(x[:1])[1:]) for x in xs}) > 1:
        raise ValueError("the test set must have the same form and columns as X")
    if hasattr(train.x, "to_numpy"):  # pandas or polars
        x = import_module(type(train.x).__module__.partition(".")[0]).concat(xs)
        if hasattr(x, "select_dtypes"):  # pandas drops categories unless both sets have the same
            x = x.astype(dict.fromkeys(train.x.select_dtypes("category"), "category"))
    elif sparse.issparse(train.x):
        x = sparse.vstack(xs, "csr")
    else:
        x = [*train.x, *test.x] if isinstance(train.x, list) else np.concatenate(xs)
    weights = groups = None
    if train.weights is not None or test.weights is not None:
        weights = np.append(train.weights_or_ones, test.weights_or_ones)
    if train.groups is not None:
        groups = np.append(train.groups.astype(str), ["test set"] * len(test.y))
    return Data(x, np.concatenate([train.y, test.y]), weights, groups)


def _length(values: Any) -> int:
    return int(values.shape[0]) if sparse.issparse(values) else len(values)


def _checked_target(given: Any, classify: bool) -> NDArray[Any]:
    y = np.array(given)
    if y.ndim not in (1, 2):
        raise ValueError(f"y must hold one value for each row, but has shape {y.shape}")
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if not classify:
        try:
            y = y.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"a regressor needs a numeric y ({error})") from error
    missing = ~np.isfinite(y) if y.dtype.kind == "f" else np.vectorize(_is_missing, "?")(y)
    if missing.any():
        raise ValueError(f"y is missing or infinite in row {np.argwhere(missing)[0, 0]}")
    return y


def _is_missing(label: object) -> bool:
    return not isinstance(label, str) and str(label) in ("None", "nan", "<NA>")


def _labels(data: Data, classify: bool) -> tuple[Column | None, Column | None]:
    """Groups and classes, each coded from 0."""
    return (
        None if data.groups is None else read_column("group", data.groups.astype(str)),
        read_column("class", data.y.astype(str)) if classify and data.y.ndim == 1 else None,
    )


def _fair_order(
    rows: Rows, groups: Column | None, classes: Column | None, rng: np.random.Generator
) -> Rows:
    """A random order in which any first part is like a smaller sample of the same kind.

    Groups come one after another. Without groups, the classes keep their proportions.
    """
    rows = rng.permutation(rows)
    key = np.zeros(len(rows))
    if groups:
        key = rng.random(len(groups.levels))[groups.values[rows].astype(int)]
    elif classes:
        for label in range(len(classes.levels)):
            members = classes.values[rows] == label
            key[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return rows[np.argsort(key, kind="stable")]


def _subsample(rows: int, limit: int, groups: Column | None, classes: Column | None) -> Rows:
    """Whole groups if enough of them fit within the limit, and otherwise some rows of each."""
    if groups and len(groups.levels) * limit / rows < FEWEST_GROUPS_KEPT:
        groups = None
    return np.sort(_fair_order(np.arange(rows), groups, classes, np.random.default_rng(0))[:limit])


def _plan(cv: Any, rows: int, groups: Column | None) -> tuple[int, int]:
    """The numbers of folds and of repeats."""
    units, name = (len(groups.levels), "groups") if groups else (rows, "rows")
    if units < 2:
        raise ValueError("all rows are in one group, so none can be held out")
    if cv is not None and not 2 <= cv <= units:
        raise ValueError(f"cv must be between 2 and the number of {name}, {units}, not {cv}")
    folds, repeats = PLANS[max(n for n in PLANS if n <= rows)] if cv is None else (int(cv), 1)
    return (folds, repeats) if folds < units else (units, 1)


def _shuffled_splits(
    rows: Rows, groups: Column | None, classes: Column | None, folds: int, repeats: int
) -> list[Split]:
    """Deal rows, or whole groups, round the folds class by class, so rare classes spread out."""
    rng = np.random.default_rng(0)
    splits = []
    for _ in range(repeats):
        order = rng.permutation(rows)
        units = groups.values[order] if groups else np.arange(len(order))
        _, first, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
        label = classes.values[order[first]] if classes else np.zeros(len(first))
        place = np.argsort(np.lexsort([rng.random(len(first)), label]))
        fold = place[unit_of_row] % folds
        splits += [(order[fold != k], order[fold == k]) for k in range(folds)]
    return splits


def _given_splits(cv: Any, x: Any, y: NDArray[Any], groups: Any) -> list[Split]:
    splitter = LeaveOneOut() if isinstance(cv, str) and cv == "loo" else check_cv(cv)
    rows = np.arange(len(y))
    try:
        splits = [(rows[train], rows[test]) for train, test in splitter.split(x, y, groups)]
    except IndexError as error:
        raise ValueError(f"cv must give pairs of row numbers below {len(y)}: {error}") from error
    if not splits or not all(len(part) for split in splits for part in split):
        raise ValueError("cv must give at least one split, with training and held-out rows in each")
    return splits
