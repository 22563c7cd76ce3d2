"""The functions of the course `validation`: splits, held-out errors, curves and their parts.

A course whose function has its own list of alphas sets the option `grid`, in one line:
`convention("powers_of_ten", "{function} over 1, 10 and 100", grid=(1, 10, 100))`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import kinds
from ..catalogue import convention
from ..declaration import function
from ..problems.holdout import folded, holdout
from ..problems.penalised import Method
from . import library
from .conventions import (
    EXACT,
    Array,
    Error,
    Factor,
    Scaler,
    Shuffle,
    by_generator,
    mean_square,
    once,
)

# Half the MSE, its root and its sum all choose as the MSE does, so `error` would not serve here.
convention("chosen_by_mse", "the alpha with the lowest squared error", criterion=mean_square)
convention(
    "chosen_by_mae",
    "the alpha with the lowest mean absolute error",
    criterion=lambda residuals: float(np.mean(np.abs(residuals))),
)

NEAR = 1e-3  # a mistake is still named when its fits come from an iterative solver


def _traits_of_split(version: Callable[..., tuple[Array, Array]], rng: np.random.Generator) -> Any:
    """The sizes, which rows occur and where, and what the split depends on."""

    def parts(n: int, n_test: int, seed: int) -> list[list[int]]:
        return [sorted(part.tolist()) for part in version(n, n_test, np.random.default_rng(seed))]

    (train, test), again, other = (parts(400, 140, seed) for seed in (1, 1, 2))
    rows = sorted({*train, *test})
    covered = [rows == list(range(start, start + 400)) for start in (0, 1)]
    repeats = len(set(train)) < len(train), len(set(test)) < len(test)
    lengths = {tuple(map(len, parts(400, 140, seed))) for seed in range(12)}
    sizes = [len(parts(n, n_test, 0)[1]) - n_test for n, n_test in ((49, 1), (22, 15), (25, 7))]
    counts = (lengths, any(sizes)) if len(lengths) == 1 else None
    steps = np.diff(test)
    layout = np.sum(steps > 1) <= 1, np.ptp(steps) <= 1  # one block, perhaps wrapped; even strides
    ends = (test[0] == 0, test[-1] == 399) if layout[0] and test == other[1] else None
    varies = test == again[1], test == other[1]
    shared = bool({*train} & {*test}), {*test} <= {*train}, train == other[0]
    return counts, covered, repeats, shared, layout, ends, varies


@function(kinds.Parts(kinds.Indices(), kinds.Indices()), traits=_traits_of_split)
def split(
    n: int, n_test: int, rng: np.random.Generator, *, shuffle: Shuffle = by_generator
) -> tuple[Array, Array]:
    """Return (train, test): two arrays of indices that partition range(n), drawn from the numpy
    Generator rng, with n_test rows in test. 1 <= n_test < n.
    """
    order = shuffle(n, rng)
    return order[:-n_test], order[-n_test:]


def _folded(rng: np.random.Generator) -> tuple[Any, ...]:
    table = folded(rng, rng.permutation([4, 5, 6, 8])[: rng.integers(3, 5)].tolist(), 2)
    return table.X, table.y, rng.uniform(2.5, 8), table.folds


@function(kinds.Number(), sample=_folded, tolerance=NEAR, library=library.cv_error)
def cv_error(
    X: Array,
    y: Array,
    alpha: float,
    folds: list[Array],
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaler: Scaler = None,
    error: Error = mean_square,
    drop_remainder: bool = False,
    accuracy: float = EXACT,
) -> float:
    """Return the mean, over the folds, of a fold's MSE under ridge fitted to all other rows. folds
    is a list of arrays of indices that partition the rows, perhaps unequally.
    """
    if drop_remainder:
        rows = np.concatenate([fold[: min(map(len, folds))] for fold in folds])
        X, y, folds = X[rows], y[rows], np.split(np.arange(len(rows)), len(folds))
    method = Method(constant_penalised, alpha_factor, scaler, error)
    return float(np.mean([method.held_out(X, y, alpha, fold) for fold in folds]))


def _curves(hint: str) -> kinds.Kind:
    curve = kinds.Array(lambda *arguments: (len(arguments[-1]),), hint)
    return kinds.Parts(curve, curve)


def _with_sizes(rng: np.random.Generator) -> tuple[Any, ...]:
    table = holdout(rng, 14, int(rng.integers(15, 20)), 2)
    return *table.rows, rng.uniform(2.5, 8), np.array([5, 7, 10, 13])


@function(
    _curves("Return two flat sequences, each with one error for each size."),
    sample=_with_sizes,
    tolerance=NEAR,
    library=library.learning_curve,
)
def learning_curve(
    X: Array,
    y: Array,
    X_val: Array,
    y_val: Array,
    alpha: float,
    sizes: Array,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaler: Scaler = None,
    error: Error = mean_square,
    accuracy: float = EXACT,
) -> tuple[Array, Array]:
    """Return (training MSEs, validation MSEs). For each size in the array sizes, fit ridge to the
    first size rows, and measure it on those rows and on all the validation rows.
    """
    method = Method(constant_penalised, alpha_factor, scaler, error)
    errors = np.array([method.errors(X[:size], y[:size], X_val, y_val, alpha) for size in sizes])
    return errors[:, 0], errors[:, 1]


def _with_alphas(rng: np.random.Generator) -> tuple[Any, ...]:
    table = holdout(rng, 12, int(rng.integers(14, 20)), 2)
    return *table.rows, np.array([2.5, 0.2, 30, 7]) * rng.uniform(0.9, 1.3)


@function(
    _curves("Return two flat sequences, each with one error for each alpha."),
    sample=_with_alphas,
    tolerance=NEAR,
    library=library.validation_curve,
)
def validation_curve(
    X: Array,
    y: Array,
    X_val: Array,
    y_val: Array,
    alphas: Array,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaler: Scaler = None,
    error: Error = mean_square,
    grid: tuple[float, ...] = (),
    accuracy: float = EXACT,
) -> tuple[Array, Array]:
    """Return (training MSEs, validation MSEs) of ridge fitted to all of X, with one of each for
    each alpha in the array alphas, in that order.
    """
    method = Method(constant_penalised, alpha_factor, scaler, error)
    errors = np.array([method.errors(X, y, X_val, y_val, alpha) for alpha in grid or alphas])
    return errors[:, 0], errors[:, 1]


def _with_a_choice(rng: np.random.Generator) -> tuple[Any, ...]:
    """A fine, unsorted grid whose best alpha lies well inside it, so that every slip moves it."""
    alphas = rng.permutation(np.geomspace(0.01, 100, 41))
    while True:
        rows = holdout(rng, 8, 12, 4).rows
        if 0.05 < select_alpha(*rows, np.geomspace(0.01, 100, 9)) < 20:
            return *rows, alphas


@function(kinds.Number(), sample=_with_a_choice)
def select_alpha(
    X: Array,
    y: Array,
    X_val: Array,
    y_val: Array,
    alphas: Array,
    *,
    constant_penalised: bool = False,
    alpha_factor: Factor = once,
    scaler: Scaler = None,
    criterion: Error = mean_square,
    grid: tuple[float, ...] = (),
    accuracy: float = EXACT,
) -> float:
    """Return the alpha, of those in the array alphas, whose ridge fit to X has the lowest
    validation MSE. Of several that tie, any will do.
    """
    method = Method(constant_penalised, alpha_factor, scaler, criterion)
    return float(min(grid or alphas, key=lambda a: method.errors(X, y, X_val, y_val, a)[1]))


def _ensemble(rng: np.random.Generator) -> tuple[Array, Array]:
    truth = rng.normal(1, 2, int(rng.integers(7, 12)))
    spreads = rng.uniform(0.5, 2, len(truth))
    return rng.normal(0.5 * truth + 1, spreads, (int(rng.integers(3, 7)), len(truth))), truth


@function(kinds.Parts(kinds.Number(), kinds.Number()), sample=_ensemble)
def bias_variance(predictions: Array, truth: Array, *, ddof: int = 0) -> tuple[float, float]:
    """Return (squared bias, variance), each a mean over m inputs. predictions has shape (fits, m)
    and truth (m,). The variance's divisor is fits.
    """
    bias = predictions.mean(axis=0) - truth
    return mean_square(bias), float(predictions.var(axis=0, ddof=ddof).mean())
