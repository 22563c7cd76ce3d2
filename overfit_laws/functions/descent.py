"""The functions of the course `descent`, and the ways in which courses scale a cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import kinds
from ..catalogue import convention
from ..declaration import function
from ..problems.descent import own_columns, point
from .conventions import Array, Factor, once, penalties

convention("cost_whole", "{function} with no factor of one half", halved=False)
convention("cost_halved", "{function} with a factor of one half in the cost", halved=True)

convention("cost_averaged", "{function} for a cost that is divided by n", summed=False)
convention("cost_summed", "{function} for a cost that is summed, not divided by n", summed=True)

convention("with_penalty", "{function} with its penalty", penalised=True)
convention("without_penalty", "{function} with no penalty, whatever alpha is", penalised=False)

convention("from_given_weights", "{function} from the given weights", from_zeros=False)
convention("from_zeros", "{function} from zeros, whatever w is", from_zeros=True)

convention("every_step", "{function} that takes every step", settled=0.0)
convention("stops_when_settled", "{function} that stops once the cost barely moves", settled=1e-6)

convention("rows_in_any_order", "{function} on rows that are shuffled or drawn", in_turn=False)
convention("rows_in_turn", "{function} on the rows in their given order", in_turn=True)

WEIGHTS = kinds.Array(
    lambda X, *_: (X.shape[1],),
    "Return one number for each column of X, in a flat array, and nothing else. "
    "A column (n, 1) less a flat array (n,) is an (n, n) matrix.",
)


def prices(X: Array, alpha: float, constant_penalised: bool, alpha_factor: Factor) -> Array:
    """What each squared weight is multiplied by."""
    return alpha * alpha_factor(len(X)) * penalties(X.shape[1], constant_penalised)


def _scale(n: int, halved: bool, summed: bool) -> float:
    return (0.5 if halved else 1.0) / (1 if summed else n)


@function(kinds.Number(), sample=lambda rng: point(rng).arguments)
def cost(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    *,
    halved: bool = False,
    summed: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
) -> float:
    """Return (the sum of the squared residuals y - Xw, plus alpha times the sum of the squares of
    w[1:]) / n.
    """
    paid = prices(X, alpha * penalised, constant_penalised, alpha_factor) @ w**2
    return _scale(len(y), halved, summed) * float(np.sum((y - X @ w) ** 2) + paid)


@function(WEIGHTS, sample=lambda rng: point(rng).arguments)
def gradient(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    *,
    halved: bool = False,
    summed: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
) -> Array:
    """Return the gradient of cost with respect to w, of shape (p,)."""
    pull = prices(X, alpha * penalised, constant_penalised, alpha_factor) * w
    return 2 * _scale(len(y), halved, summed) * (X.T @ (X @ w - y) + pull)


def _short_descent(rng: np.random.Generator) -> tuple[Any, ...]:
    at = point(rng)
    return *at.arguments, rng.uniform(0.3, 0.8) * at.n / np.sum(at.X**2), int(rng.integers(3, 8))


@function(WEIGHTS, sample=_short_descent)
def gradient_descent(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    rate: float,
    steps: int,
    *,
    halved: bool = False,
    summed: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    from_zeros: bool = False,
    settled: float = 0.0,
) -> Array:
    """Return the weights after exactly this many steps from w. Each step subtracts rate times the
    gradient of cost.
    """
    chosen: dict[str, Any] = {"halved": halved, "summed": summed, "penalised": penalised}
    chosen |= {"constant_penalised": constant_penalised, "alpha_factor": alpha_factor}
    w = np.zeros(len(w)) if from_zeros else w
    for _ in range(steps):
        before, w = w, w - rate * gradient(X, y, w, alpha, **chosen)
        if settled:
            gain = cost(X, y, before, alpha, **chosen) - cost(X, y, w, alpha, **chosen)
            if abs(gain) < settled:
                break
    return w


def _traits_of_sgd(version: Any, rng: np.random.Generator) -> Any:
    """What a step is, and which rows are stepped on, wherever the order cannot matter."""
    x, w = np.array([1, 0.7, -1.3]), np.array([0.9, -0.6, 0.4])
    on_copies = [
        version(np.tile(x, (n, 1)), np.full(n, 1.7), w, 1.3, 0.03, epochs, rng).round(9).tolist()
        for n, epochs in ((3, 1), (4, 3))
    ]
    own, ones, zeros = own_columns(4), np.ones(4), np.zeros(5)
    visits = np.abs(version(own, ones, zeros, 0.0, 1e-6, 300, rng)[1:])
    used = "one row" if np.count_nonzero(visits) == 1 else (visits > 0).tolist()
    fair = bool(visits.min() > 0.7 * visits.max())
    # Weights that fit every row stay where they are, unless rows get each other's targets.
    exact = np.arange(5.0) * (not version.options.from_zeros)
    paired = np.allclose(version(own, own @ exact, exact, 0.0, 0.01, 20, rng), exact)
    steps = (version(own, ones, zeros, 0.0, 0.05, 1, rng)[1:] for _ in range(3))
    rows_alike = all(np.ptp(each) < 1e-12 for each in steps)
    return on_copies, used, fair, paired, rows_alike


@function(
    WEIGHTS,
    sample=lambda rng: (*point(rng).arguments, 0.002, 2, rng),
    traits=_traits_of_sgd,
)
def sgd(
    X: Array,
    y: Array,
    w: Array,
    alpha: float,
    rate: float,
    epochs: int,
    rng: np.random.Generator,
    *,
    halved: bool = False,
    penalised: bool = True,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    from_zeros: bool = False,
    in_turn: bool = False,
) -> Array:
    """Return the weights after this many epochs from w, with n steps in each. A step subtracts
    rate times the gradient of one row's cost: its squared residual + alpha * sum(w[1:]**2) / n.
    Take the rows in turn, or shuffle or draw them with the numpy Generator rng.
    """
    n, w = len(y), np.zeros(len(w)) if from_zeros else w
    shares = prices(X, alpha * penalised, constant_penalised, alpha_factor) / n
    for _ in range(epochs):
        for i in range(n) if in_turn else rng.permutation(n):
            w = w - rate * (1 if halved else 2) * (X[i] * (X[i] @ w - y[i]) + shares * w)
    return w


def _history(rng: np.random.Generator) -> tuple[list[float], int]:
    """A series of records, each followed by a setback at which some wrong rule gives up.

    A setback is listed by how far its losses lie above the record, so 0 is a tie.
    """
    patience = int(rng.integers(3, 7))
    pad = [5.0] * (patience - 3)
    survived = [[], *[[2.0]] * patience, [*pad, 1, 2], [*pad, 1, 2, -1e-5]]
    fatal = [[*pad, 3, 2, 0], [], [*pad, 3, 2, 0, 0], [0, *pad, 3, 2, 1], [3, 2, *pad, 6, 7, 8], []]
    level = round(rng.uniform(20, 40), 1)
    setbacks = enumerate([*survived, *fatal])
    return [level - i + above for i, each in setbacks for above in (0, *each)], patience


@function(
    kinds.Whole(
        lambda losses, patience: len(losses) - 1,
        "Return the position of the best loss, counted from 0: not the loss itself.",
    ),
    sample=_history,
)
def early_stopping(losses: Sequence[float], patience: int) -> int:
    """Return the index, from 0, of the lowest validation loss seen before the list ends or
    patience (at least 1) losses in a row bring no new lowest. A tie is not a new lowest.
    """
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best >= patience:
            break
    return best
