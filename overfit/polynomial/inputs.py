"""Turning what a caller passes into checked, private float arrays."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, repeat
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_Number = TypeVar("_Number", int, float)
_Squares = TypeVar("_Squares", float, Floats)

PENALTIES = ("monomial", "standardized")
MAX_VALUES = 10_000
EPSILON = 2.0**-52
LARGEST = 1e300  # differences and short sums of such values stay finite


@dataclass(frozen=True)
class Data:
    """The rows that take part in a fit."""

    x: Floats  # (inputs, rows), so that each input is contiguous
    y: Floats
    weights: Floats | None
    # The solver sees (y − offset) / unit, which lies in [−1, 1] whatever the size of y.
    offset: float
    unit: float
    # Ridge penalises the coefficients of the monomials of (x − origin) / spread.
    origin: Floats
    spread: Floats
    kept: Mask | None = None  # which of the caller's rows these are, if not all
    names: tuple[str, ...] = ()  # of the inputs, if they came in a data frame

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def total_weight(self) -> float:
        return self.n if self.weights is None else float(self.weights.sum())

    @property
    def row_numbers(self) -> Indices:
        """Each row's index among the caller's."""
        return np.arange(self.n) if self.kept is None else np.flatnonzero(self.kept)

    @property
    def rounding(self) -> float:
        """The error that rounding alone can leave in a fitted value, in the solver's units."""
        return EPSILON * (64 + min(2 * abs(self.offset) / self.unit, 1 / EPSILON))

    @cached_property
    def dummies(self) -> Mask:
        """Which inputs hold only zeros and ones, and are penalised as such."""
        binary = ((self.x == 0) | (self.x == 1)).all(axis=1)
        return np.asarray(binary & (self.origin == 0) & (self.spread == 1))

    @cached_property
    def levels(self) -> Floats:
        """The inputs of one row for each combination of the dummies that occurs."""
        codes = np.random.default_rng(0).random(self.dummies.sum()) @ self.x[self.dummies]
        return self.x[:, np.unique(codes, return_index=True)[1]]

    def target(self, rows: slice) -> Floats:
        return (self.y[rows] - self.offset) / self.unit

    def mean_square(self, squares: _Squares) -> _Squares:
        """A weighted sum of the solver's squares, as a mean in the units of y."""
        return squares / self.total_weight * self.unit * self.unit

    def points(self, x: Any) -> tuple[Floats, Mask | None]:
        """New inputs as (k, m), with a data frame's columns matched by name; and masked rows."""
        inputs, names, given = len(self.x), self.names, column_names(x)
        if names and given and names != given:
            if not set(names) <= set(given):
                raise ValueError(f"the model was fitted on columns {names}, and x has {given}")
            x = x[list(names)]
        points, hidden = as_points([float(x)] if isinstance(x, Real) else x, copy=False)
        if len(points) != inputs:
            raise ValueError(
                f"the model has {inputs} input(s) and x has {len(points)}; pass shape (m, {inputs})"
            )
        return points, hidden

    def at(self, x: ArrayLike, compute: Callable[[Floats], Floats]) -> Floats:
        """A figure at new inputs, masked where they are."""
        points, hidden = self.points(x)
        values = compute(points)
        if hidden is None:
            return values
        return np.ma.array(values, mask=np.resize(hidden, values.shape))

    def take(self, rows: Indices) -> "Data":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, x=self.x.take(rows, 1), y=self.y[rows], weights=weights, kept=None)


def prepare(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None, penalty: str = "monomial"
) -> Data:
    """Check and copy a training set. Masked rows and rows of zero weight are left out."""
    points, hidden = as_points(x)
    values, hidden_y = as_column(y, "y", points.shape[1])
    masks = [mask for mask in (hidden, hidden_y) if mask is not None]
    scales = None
    if weights is not None:
        scales, _ = as_column(weights, "weights", len(values))  # a masked weight reads as zero
        if (scales < 0).any():
            raise ValueError(f"weights[{scales.argmin()}] is negative; weights must be at least 0")
        masks.append(scales == 0)
    kept = None
    if masks and (left_out := np.logical_or.reduce(masks)).any():
        kept = ~left_out
        points, values = points.compress(kept, 1), values[kept]
        scales = None if scales is None else scales[kept]
    if not len(values):
        cause = "x and y are empty" if kept is None else "every row is masked or has zero weight"
        raise ValueError(f"there are no rows to fit: {cause}")
    low, high = values.item(values.argmin()), values.item(values.argmax())
    offset = min(max(low, 0.0), high)  # nearest to zero, so that subtracting it loses no digit
    unit = math.ldexp(1.0, math.frexp(max(high - offset, offset - low))[1])
    frame = _frame(penalty, points, scales)
    return Data(points, values, scales, offset, unit, *frame, kept, column_names(x))


def _frame(penalty: str, x: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each input's origin and spread."""
    if penalty not in PENALTIES:
        raise ValueError(f"penalty must be one of {PENALTIES}, not {penalty!r}")
    if penalty == "monomial":
        return np.zeros(len(x)), np.ones(len(x))
    spans = np.ptp(x, axis=1)
    spans[spans == 0] = 1.0
    shares = (x - x[:, :1]) / spans[:, None]  # their squares cannot overflow
    means = np.average(shares, axis=1, weights=weights)
    variances = np.average((shares - means[:, None]) ** 2, axis=1, weights=weights)
    return x[:, 0] + means * spans, spans * np.sqrt(variances + (variances == 0))


def column_names(x: object) -> tuple[str, ...]:
    """A data frame's column names. Anything else, or a frame of numbered columns, has none."""
    names = tuple(getattr(x, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else ()


def as_points(x: ArrayLike, copy: bool = True) -> tuple[Floats, Mask | None]:
    """Inputs of shape (n,) or (n, k) as (k, n), and the masked rows if there can be any."""
    array, hidden = _as_floats(x, "x", copy)
    if array.ndim not in (1, 2) or 0 in array.shape[1:]:
        raise ValueError(f"x has shape {array.shape}; it must be (n,), or (n, k) for k ≥ 1 inputs")
    if hidden is not None and array.ndim == 2:
        hidden = np.asarray(hidden.any(axis=1))
    return (array[None] if array.ndim == 1 else array.T), hidden


def as_column(values: ArrayLike, name: str, n: int) -> tuple[Floats, Mask | None]:
    """One number a row as an (n,) copy, and the masked rows if there can be any."""
    array, hidden = _as_floats(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} has shape {array.shape}; it must be (n,) or (n, 1)")
    if len(array) != n:
        raise ValueError(f"lengths differ: x has {n} rows and {name} has {len(array)}")
    return array.ravel(), None if hidden is None else hidden.ravel()


def _as_floats(values: Any, name: str, copy: bool = True) -> tuple[Floats, Mask | None]:
    hidden = None
    if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
        hidden, values = np.ma.getmaskarray(values), values.filled(0)
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is sparse; pass {name}.toarray()")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("it has complex values")
        if array.dtype.kind in "mM":
            raise TypeError("it has dates or durations; convert them, to days for instance")
        array = array.astype(np.float64, order="F" if copy else "K", copy=copy)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} must be an array of real numbers, none missing: {error}"
        ) from None
    flat = array.ravel(order="K")
    if not math.isfinite(np.vdot(flat, flat)) and not -LARGEST < flat.min() <= flat.max() < LARGEST:
        array = np.atleast_1d(array)
        place = np.argwhere(~(np.abs(array) < LARGEST))[0].tolist()
        value = array[tuple(place)]
        kind = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"past {LARGEST}"
        raise ValueError(f"{name}{place} is {kind}; values must be finite, so drop or fix that row")
    return array, hidden


def whole_number(value: object, name: str, least: int = 0) -> int:
    """A degree, a size or a count. 3.0 will do; 2.5 and True will not."""
    if type(value) is int and value >= least:
        return value
    number = _real(value)
    if not (number.is_integer() and number >= least):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(number)


def non_negative(value: object, name: str) -> float:
    """A penalty or a variance."""
    if isinstance(value, float) and 0 <= value < math.inf:
        return float(value)
    number = _real(value)
    if not 0 <= number < math.inf:
        raise ValueError(f"{name} must be a finite, non-negative number, not {value!r}")
    return number


def each(values: object, name: str, check: Callable[[object, str], _Number]) -> list[_Number]:
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise ValueError(f"{name}s must be a list or a range of them, not {values!r}")
    listed = list(map(check, islice(values, MAX_VALUES + 1), repeat(name)))
    if not 0 < len(listed) <= MAX_VALUES:
        raise ValueError(f"{name}s must not be empty, nor more than the limit of {MAX_VALUES}")
    return listed


def _real(value: object) -> float:
    return float(value) if isinstance(value, float | Real) and type(value) is not bool else math.nan
