"""The kinds of result that a function can have. A kind checks a value, and makes it plain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray


class WrongKind(Exception):
    """A result is not of its kind. The arguments are what was expected, observed, and a hint."""


class Kind:
    """Anything at all. A subclass asks for more."""

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        """The result as plain numbers and arrays, or `WrongKind`."""
        return result


class Number(Kind):
    """One finite number, perhaps in an array."""

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        values = _numbers(result)
        if values.size != 1:
            hint = "The result should be a single number. Print the shapes along the way."
            _refuse("one number", values, hint)
        return values.item()


@dataclass(frozen=True)
class Whole(Number):
    """A whole number from 0 to `top(*arguments)`."""

    top: Callable[..., int]
    hint: str

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        number, top = super().check(result, arguments), self.top(*arguments)
        if not (number.is_integer() and 0 <= number <= top):
            raise WrongKind(f"a whole number from 0 to {top}", f"{number:g}", self.hint)
        return int(number)


@dataclass(frozen=True)
class Array(Kind):
    """Finite numbers in the shape `shape(*arguments)`, or in any shape if that is not given."""

    shape: Callable[..., tuple[int, ...]] | None = None
    hint: str = "Print the shapes along the way. A column (n, 1) is not a flat array (n,)."

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        values = _numbers(result)
        if self.shape and values.shape != self.shape(*arguments):
            _refuse(f"an array of shape {self.shape(*arguments)}", values, self.hint)
        return values


@dataclass(frozen=True)
class Indices(Kind):
    """A flat array of integers."""

    hint: str = "List the rows themselves: not a mask, and not the rows' values."

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        nested = isinstance(result, list | tuple) and result and np.iterable(result[0])
        rows = np.array(None if nested else result)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            _refuse("a flat array of integer indices", result, self.hint)
        return rows.astype(np.intp)


@dataclass(frozen=True)
class Many(Kind):
    """Any number of results of one kind."""

    each: Kind

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        if not np.iterable(result):
            _refuse("a list", result, "Collect the parts in a list, and return that.")
        return [self.each.check(item, arguments) for item in result]


class Parts(Kind):
    """A fixed number of results, each of its own kind: `Parts(Number(), Number())` is a pair."""

    def __init__(self, *kinds: Kind) -> None:
        self.kinds = kinds

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        parts = list(result) if np.iterable(result) else []
        if len(parts) != len(self.kinds):
            observed = f"{len(parts)} results" if parts else "a single value"
            hint = "Return each part whole, and all together: `return a, b`."
            raise WrongKind(f"{len(self.kinds)} results", observed, hint)
        return tuple(
            kind.check(part, arguments) for kind, part in zip(self.kinds, parts, strict=True)
        )


@dataclass(frozen=True)
class Predictor(Kind):
    """A function, or an object with `.predict`, that gives one number for each of m inputs."""

    gives: Kind = Array(
        lambda new: (len(new),),
        "Return one number for each input, in a flat array, even for a single input. "
        "Does the predictor use the inputs that it is given, or the training inputs?",
    )

    def check(self, result: Any, arguments: Sequence[Any]) -> Any:
        predict = getattr(result, "predict", result)
        if not callable(predict):
            hint = (
                "Return something that predicts at new inputs, not coefficients or fitted values. "
                "If your course asks for those, its teacher can supply a --course or an --adapter."
            )
            _refuse("a function, or an object with .predict", result, hint)
        return predict

    def inputs(self, arguments: Sequence[Any]) -> NDArray[np.float64]:
        """New inputs like those trained on, which come first: unsorted, repeated and outside."""
        x = arguments[0]
        low, high = x.min(axis=0), x.max(axis=0)
        beyond = [high + 0.4 * (high - low), low - 0.4 * (high - low)]
        return np.concatenate([beyond, x[[0, 1, 0]], 0.7 * x[:3] + 0.3 * x[::-1][:3]])


def _numbers(result: Any) -> NDArray[np.float64]:
    try:
        values = np.asarray(result)
        # Objects count, for the sake of fractions; text and complex numbers do not.
        numbers = values.astype(float, casting="unsafe" if values.dtype.kind in "iufO" else "safe")
    except (TypeError, ValueError):
        _refuse("real numbers", result, "Return the numbers and nothing else.")
    if not np.isfinite(numbers).all():
        hint = "Look for a division by zero, an overflow, or the mean of an empty array."
        raise WrongKind("finite numbers", str(numbers[~np.isfinite(numbers)][0]), hint)
    return numbers


def _refuse(expected: str, value: Any, hint: str) -> NoReturn:
    if isinstance(value, np.ndarray):
        raise WrongKind(expected, f"an array of {value.dtype} with shape {value.shape}", hint)
    raise WrongKind(expected, f"an object of type {type(value).__name__}", hint)
