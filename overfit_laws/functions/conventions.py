"""The conventions that several functions share. Each sets one keyword-only parameter."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..catalogue import convention

Array = NDArray[Any]
Factor = Callable[[int], float]  # of the number of rows
Error = Callable[[Array], float]  # of the residuals
Scaler = Callable[[Array], Array] | None  # of the training columns: what each is divided by
Shuffle = Callable[[int, np.random.Generator], Array]  # an order for n rows

EXACT = 1e-6  # relative; a direct solver does far better on the laws' well-conditioned problems


def once(n: int) -> float:
    return 1.0


def mean_square(residuals: Array) -> float:
    return float(np.mean(np.square(residuals)))


def by_generator(n: int, rng: np.random.Generator) -> Array:
    return rng.permutation(n)


def by_global_state(n: int, rng: np.random.Generator) -> Array:
    return np.random.permutation(n)  # noqa: NPY002


def in_order(n: int, rng: np.random.Generator) -> Array:
    return np.arange(n)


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

convention("population_deviation", "{function} with the divisor n", ddof=0)
convention("sample_deviation", "{function} with the divisor n − 1", ddof=1)

convention("no_epsilon", "{function} with nothing added to the variance", epsilon=0.0)
convention("epsilon_in_variance", "{function} with 1e-5 added to the variance", epsilon=1e-5)

convention("unscaled", "{function} on the columns as they are given", scaler=None)
convention(
    "standardised_inside",
    "{function} on columns that each fit standardises",
    scaler=lambda columns: columns.std(axis=0),
)
convention(
    "standardised_inside_by_sample_deviation",
    "{function} on columns that each fit standardises, with the divisor n − 1",
    scaler=lambda columns: columns.std(axis=0, ddof=1),
)

# A course that passes a seed needs no convention: its mapping draws one from the generator.
convention("shuffled", "{function} shuffled by the generator given", shuffle=by_generator)
convention("global_state", "{function} shuffled without the generator", shuffle=by_global_state)
convention("unshuffled", "{function} with the rows left in order", shuffle=in_order)

convention("every_row", "{function} with every row in a fold", drop_remainder=False)
convention("equal_folds", "{function} with folds cut to one size", drop_remainder=True)

# `accuracy` is the relative error that the laws allow. No right version's result depends on it.
convention("exact_solver", "{function} by an exact solver", accuracy=EXACT)
convention("iterative_solver", "{function} by a solver that stops when close", accuracy=5e-3)
