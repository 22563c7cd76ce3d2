"""The conventions that several functions share. Each sets one keyword-only parameter."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..catalogue import convention

Array = NDArray[Any]
Factor = Callable[[int], float]  # of the number of rows
Error = Callable[[Array], float]  # of the residuals


def once(n: int) -> float:
    return 1.0


def mean_square(residuals: Array) -> float:
    return float(np.mean(np.square(residuals)))


def penalties(columns: int, constant_penalised: bool) -> Array:
    """The share of alpha that each weight pays, the constant's first."""
    return np.array([float(constant_penalised)] + [1.0] * (columns - 1))


convention("constant_exempt", "{function} with the constant exempt", constant_penalised=False)
convention("constant_penalised", "{function} with the constant penalised", constant_penalised=True)

convention("plain_alpha", "{function} with alpha on a plain sum of squares", alpha_factor=once)
convention("alpha_times_n", "{function} with alpha multiplied by n", alpha_factor=lambda n: n)
convention("alpha_times_2n", "{function} with alpha multiplied by 2n", alpha_factor=lambda n: 2 * n)
convention("alpha_doubled", "{function} with alpha doubled", alpha_factor=lambda n: 2)
convention("alpha_halved", "{function} with alpha halved", alpha_factor=lambda n: 0.5)
convention("alpha_over_n", "{function} with alpha divided by n", alpha_factor=lambda n: 1 / n)

convention("mse", "the plain mean squared error", error=mean_square)
convention("half_mse", "half the mean squared error", error=lambda r: mean_square(r) / 2)
convention("rmse", "the root of the mean squared error", error=lambda r: mean_square(r) ** 0.5)
convention("sse", "the sum of the squared errors", error=lambda r: mean_square(r) * len(r))
convention(
    "half_sse", "half the sum of the squared errors", error=lambda r: mean_square(r) * len(r) / 2
)
convention("mae", "the mean absolute error", error=lambda r: float(np.mean(np.abs(r))))
