"""Whether the logarithms of some columns would fit clearly better than the columns themselves.

Squared errors cannot compare a fit of y with one of log y, but held-out likelihoods can: the
density of log y, divided by y, is a density of y, as in Box and Cox's method. The errors are taken
to follow Student's t with 4 degrees of freedom, so that one wild row decides nothing.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from overfit.polynomial.fitting import candidate_degrees, fit
from overfit.polynomial.inputs import Floats
from overfit.polynomial.model import Model

# The trials are small, so that they cost less than the fit. That only counts against them.
MOST_ROWS = 2000
MOST_COEFFICIENTS = 60
MOST_SINGLE_INPUTS = 3


def better_as_logarithms(
    model: Model, table: Floats, allowed: Sequence[bool], top: int, automatic: bool
) -> list[int]:
    """The columns of `table`, y and then the inputs, to take logarithms of; often none.

    Each trial has the degree `top`, or if that is `automatic` chooses one up to it.
    """
    low, high = table.min(axis=0), table.max(axis=0)
    # Over less than a doubling, a logarithm is nearly a straight line.
    wide = np.flatnonzero(np.asarray(allowed) & (low > 0) & (high > 2 * low)).tolist()
    inputs = sorted(set(wide) - {0}, key=lambda column: low[column] / high[column])
    trials = {(0,) * (0 in wide), tuple(sorted(inputs)), tuple(wide)}
    trials |= {(column,) for column in inputs[:MOST_SINGLE_INPUTS]}
    n, k = min(len(table), MOST_ROWS), table.shape[1] - 1
    affordable = candidate_degrees(min(n // 2, MOST_COEFFICIENTS), k)[-1]
    if not (wide and affordable and model.noise_variance > (1e-9 * (high[0] - low[0])) ** 2):
        return []
    rows = table[np.random.default_rng(0).choice(len(table), n, replace=False)]
    current = _surprise(model, rows)
    gains: dict[tuple[int, ...], float] = {(): 0.0}
    for columns in sorted(trials - {()}):
        logged = rows.copy()
        logged[:, columns] = np.log(rows[:, columns])
        x, y, degree = logged[:, 1:], logged[:, 0], min(top, affordable)
        with warnings.catch_warnings(action="ignore"):
            trial = fit(x, y, max_degree=degree) if automatic else fit(x, y, degree)
        gain = current - _surprise(trial, logged) - (y if 0 in columns else 0)
        # Clearly better is errors 5% smaller, and three standard errors.
        if gain.mean() > max(0.05, 3 * gain.std() / np.sqrt(n)):
            gains[columns] = gain.mean() - (trial.rank + len(columns) - model.rank) / n
    return list(max(gains, key=gains.__getitem__))


def _surprise(model: Model, rows: Floats) -> Floats:
    """Minus the log density of each fitted row's y, when that row is left out."""
    x, y = rows[:, 1:], rows[:, 0]
    errors = np.abs(y - model.predict(x)) / np.maximum(1 - model.leverage_at(x), 1e-9)
    scale = max(np.median(errors) / 0.74, 1e-9 * np.ptp(y), np.finfo(float).tiny)  # t's quartile
    return np.asarray(np.log(scale) + 5 * np.log(np.hypot(1, errors / scale / 2)))
