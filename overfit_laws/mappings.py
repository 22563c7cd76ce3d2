"""What courses' mappings have in common: shapes, and the results of templates' stubs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kinds import Array, WrongKind


def column(values: Any) -> NDArray[Any]:
    """A flat array as one of shape (n, 1)."""
    return np.reshape(values, (-1, 1))


def shaped(result: Any, *shape: int) -> NDArray[Any]:
    """A result that must have this shape, or the law fails and says so."""
    if result is None:
        raise WrongKind("a result", "None", "A function that ends without return gives None.")
    checked: NDArray[Any] = Array(lambda: shape).check(result, ())
    return checked


def parts(result: Any, *names: str) -> list[Any]:
    """A result that must be a tuple of these things."""
    if not isinstance(result, tuple | list) or len(result) != len(names):
        observed = f"{len(result)} results" if isinstance(result, tuple) else type(result).__name__
        raise WrongKind(f"({', '.join(names)})", observed, "Return them together, in that order.")
    return list(result)


def zeros(result: Any, *arguments: Any) -> bool:
    """For `stub`: the template returns zeros."""
    return not any(np.any(part) for part in (result if isinstance(result, tuple) else [result]))


def nothing(result: Any, *arguments: Any) -> bool:
    """For `stub`: the template returns None."""
    return result is None


def older(values: NDArray[Any], rows_are_numbers: bool = False) -> NDArray[Any]:
    """An array whose one-element parts can stand for numbers, as they could before numpy 2.4."""
    return values.view(_Rows if rows_are_numbers else _Older)


class _Rows(np.ndarray[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        return part.item() if np.isscalar(key) else part


class _Older(np.ndarray[Any, Any]):
    def __float__(self) -> float:
        return float(self.item())

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(_Older)


# Modules that templates import only to draw. A stand-in for them takes any call and does nothing.
PLOTTING: dict[str, dict[str, Any]] = {"matplotlib": {}, "mpl_toolkits": {}, "seaborn": {}}

# Chapters that call scikit-learn as a witness. They catch nothing more, and its import is slow.
WITNESSES = ("agreement", "scikit_learn", "descent_agreement")
