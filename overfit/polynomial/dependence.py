"""Rows whose noise is not their own: copies of other rows, and neighbours that share it.

Cross-validation takes a held-out row's noise to be new. Where a training row has the same noise,
fitting that noise is rewarded, and the degree climbs.
"""

import math
from dataclasses import dataclass

import numpy as np

from .design import Design
from .inputs import EPSILON, Floats, Indices


def bic(n: int, rss: Floats, coefficients: Indices) -> Floats:
    """Schwarz's criterion, with the small-sample correction that keeps it from interpolating."""
    spare = n - coefficients - 2
    with np.errstate(divide="ignore"):
        fit = n * np.log(rss + 1e-300)
        return np.where(spare > 0, fit + coefficients * math.log(n) * (n / spare), np.inf)


def originals(design: Design) -> tuple[Indices, Indices] | None:
    """The first of each set of identical rows, and the sets' sizes; None if chance explains them.

    Two independent rows at one x agree in y about as often as y's resolution is of the noise. The
    resolution is y's smallest step or, if more, what agreement between rows at other x implies.
    Copies are taken as such where the odds of agreeing are five times that.
    """
    data, basis, factor = design.data, design.basis, design.factor
    if not _has_ties(data.y) or not all(map(_has_ties, data.x)):
        return None
    place = np.zeros(data.n, dtype=np.intp)  # a number for each distinct x
    for values in data.x:
        place = _codes(place * data.n + _codes(values))
    value = _codes(data.y)
    _, first, counts = np.unique(place * data.n + value, return_index=True, return_counts=True)
    same, same_x, same_y = map(_pairs, (counts, np.bincount(place), np.bincount(value)))
    sizes = [size for size in basis.sizes if 2 * size <= len(first)]
    levels = len(first) ** 2 <= data.n  # few values, each met often: a look-up table has no noise
    if levels or not value.any() or not (rss := factor.rss(sizes))[-1]:
        return None
    spread, noise = np.sqrt(rss[[0, -1]] / data.total_weight)
    step = np.diff(np.unique(data.y)).min() / data.unit
    elsewhere = (same_y - same) / max(data.n * (data.n - 1) / 2 - same_x, 1)
    chance = max(step / math.sqrt(4 * math.pi), elsewhere * spread) / noise
    odds = (same - 2) / (same_x - same + 1)  # a pair or two prove nothing, and do no harm
    return (first, counts) if chance < 1 and odds * (1 - chance) > 5 * chance else None


@dataclass(frozen=True)
class Correlation:
    """Noise that follows a first-order autoregression along one input."""

    axis: int
    coefficient: float
    degree: int  # the best one, given such noise

    @property
    def inflation(self) -> float:
        """How many rows tell as much about a smooth curve as one independent row would."""
        return (1 + self.coefficient) / (1 - self.coefficient)


def correlation(design: Design, chosen: int) -> Correlation | None:
    """The correlation of neighbouring residuals, if it is clear at the chosen degree.

    Each degree up to that gets its own coefficient ρ, and is judged by the BIC of its whitened
    residuals eᵢ − ρ eᵢ₋₁ (Prais and Winsten). The best must beat any fit with independent noise.
    """
    if (axis := _correlated_input(design.leading(chosen))) is None:
        return None
    data, basis, factor = design.data, design.basis, design.factor
    errors = data.target(slice(None)) - basis.evaluate(factor.solutions(basis.sizes), data.x)
    series, ranks = _along(data.x[axis], errors, data.weights), factor.ranks(basis.sizes)
    m, squares = series.shape[1], np.vecdot(series, series)
    independent = bic(m, squares, ranks)
    ceilings = np.array([_ceiling(each) for each in series])
    ceiling = ceilings[: chosen + 1].clip(max=ceilings[max(chosen, int(independent.argmin()))])
    series, squares, ranks = series[: chosen + 1], squares[: chosen + 1], ranks[: chosen + 1]
    rho = np.clip(np.vecdot(series[:, 1:], series[:, :-1]) / squares, 0, 1 - 1 / m)
    rho[0] = rho[:4].min()  # or the mean's residuals would pass off a plain trend as noise
    whitened = series[:, 1:] - rho[:, None] * series[:, :-1]
    rss = np.vecdot(whitened, whitened) + (1 - rho**2) * series[:, 0] ** 2
    scores = np.where(rho > ceiling, np.inf, bic(m, rss, ranks + 1) - np.log(1 - rho**2))
    degree = int(scores.argmin())
    clear = scores[degree] < independent.min()
    return Correlation(axis, float(rho[degree]), degree) if clear else None


def _correlated_input(design: Design) -> int | None:
    """The input along which neighbouring residuals agree most, if that is more than chance."""
    data, basis, factor = design.data, design.basis, design.factor
    errors = data.target(slice(None)) - basis.evaluate(factor.solve(basis.size), data.x)
    if not np.abs(errors).max() > 1e3 * data.rounding:
        return None
    axis, clearest = None, math.sqrt(6 + 2 * math.log(len(data.x)))  # 1% false alarms in all
    for index, values in enumerate(data.x):
        series = _along(values, errors, data.weights)
        m, total = len(series), float(series @ series)
        # Among several inputs, means over an input's few levels would hide what the others do.
        if m > max(factor.rank + basis.degree + 4, data.n / 2 * (len(data.x) > 1)) and total:
            # The fit itself takes about 1/m off the correlation for each power of this input.
            taken = (basis.degree + 1) / (m - basis.degree - 1)
            score = float(series[1:] @ series[:-1] / total + taken) * math.sqrt(m)
            if score > clearest:
                axis, clearest = index, score
    return axis


def _ceiling(series: Floats) -> float:
    """The most ρ that the typical steps between residuals allow.

    A peak or a step that the fit misses correlates the residuals too, and whitening by such a ρ
    would erase it. But only in correlated noise do second neighbours differ more than first ones,
    1 + ρ times in square. The largest steps are trimmed, and two standard errors are allowed.
    A ρ up to 0.7 needs no such support: it cannot erase much more variance than the steps show.
    """
    steps = (np.sort(np.abs(series[lag:] - series[:-lag])) for lag in (1, 2))
    first, second = (each[: 4 * len(each) // 5].mean() for each in steps)
    ratio = float(second / max(first, EPSILON * second, 1e-300))
    return max(ratio**2 - 1 + 5 / math.sqrt(len(series)), 0.7)


def _along(values: Floats, errors: Floats, weights: Floats | None) -> Floats:
    """Residuals in the order of `values`, pooled where those tie, and scaled to one variance."""
    order = values.argsort()
    values, errors = values[order], errors.take(order, -1)
    new = values[1:] != values[:-1]
    if weights is None and new.all():
        return errors
    weights = np.ones(len(order)) if weights is None else weights[order]
    starts = np.append(0, np.flatnonzero(new) + 1)
    return np.add.reduceat(errors * weights, starts, -1) / np.sqrt(np.add.reduceat(weights, starts))


def _has_ties(values: Floats) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] == ordered[:-1]).any())


def _codes(values: Floats | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _pairs(counts: Indices) -> float:
    return float(counts @ (counts - 1.0)) / 2
