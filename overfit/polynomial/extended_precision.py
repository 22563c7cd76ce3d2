"""Decimal arithmetic on arrays, for the few steps that float64 cannot do."""

import math
from contextlib import AbstractContextManager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .basis import Axis, Basis

Decimals = NDArray[np.object_]

MAX_WORK = 2e8  # multiplications of short decimals: up to about a minute


class PrecisionError(ValueError):
    """A ridge fit cannot be computed to its stated accuracy."""

    def __init__(self, degree: int, cause: str) -> None:
        super().__init__(degree, cause)
        self.degree, self.cause = degree, cause

    def __str__(self) -> str:
        return (
            f"ridge at degree {self.degree} is beyond float64 on these inputs, and {self.cause}. "
            "Lower the degree, drop far outliers and inputs that repeat others, or use "
            "penalty='standardized' with an alpha that is not tiny"
        )


def precision(digits: float) -> AbstractContextManager[Context]:
    """A decimal context that neither overflows nor depends on the caller's."""
    return localcontext(Context(prec=math.ceil(digits), Emin=MIN_EMIN, Emax=MAX_EMAX))


def decimals(values: NDArray[Any]) -> NDArray[Any]:
    """The same numbers, exactly."""
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(values))


def decimal_basis(basis: Basis) -> Basis:
    """The same basis, computing in the current decimal context."""
    axes = (Axis(decimals(axis.nodes), decimals(axis.scales)) for axis in basis.axes)
    return Basis(tuple(axes), basis.degree)
