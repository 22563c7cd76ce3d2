"""Rows whose noise is not their own: copies of other rows, and neighbours that share it.

Cross-validation takes a held-out row's noise to be new. Where a training row has the same noise,
fitting that noise is rewarded, and the degree climbs.
"""

import math
from dataclasses import dataclass

import numpy as np

from .basis import Axis
from .design import Design
from .inputs import EPSILON, Floats, Indices

# These bound the work of looking for breaks.
_MOST_BREAKS, _MOST_PLACES = 20, 16384


def bic(n: int, rss: Floats, coefficients: Indices) -> Floats:
    """Schwarz's criterion, with the small-sample correction that keeps it from interpolating."""
    spare = n - coefficients - 2
    with np.errstate(divide="ignore"):
        fit = n * np.log(rss + 1e-300)
        return np.where(spare > 0, fit + coefficients * math.log(n) * (n / spare), np.inf)


def originals(design: Design) -> tuple[Indices, float] | None:
    """The first of each set of identical rows, and how far the rest inflate a fit's variance.

    Two independent rows at one x agree in y about as often as y's resolution is of the noise. The
    resolution is y's smallest step or, if more, what agreement between rows at other x implies.
    Unless the odds of agreeing are five times that, chance explains them, and the result is None.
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
    copied = chance < 1 and odds * (1 - chance) > 5 * chance
    return (np.sort(first), float(counts @ counts) / data.n) if copied else None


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
    residuals eᵢ − ρ eᵢ₋₁ (Prais and Winsten). A step or a peak that the fit misses correlates the
    residuals too. So the best must beat independent noise about any degree, with breaks or without.
    """
    if (axis := _correlated_input(design.leading(chosen))) is None:
        return None
    data, basis, factor = design.data, design.basis, design.factor
    errors = data.target(slice(None)) - basis.evaluate(factor.solutions(basis.sizes), data.x)
    places, weights, series = _along(data.x[axis], errors, data.weights)
    m, squares, ranks = len(places), np.vecdot(series, series), factor.ranks(basis.sizes)
    neighbours = np.vecdot(series[:, 1:], series[:, :-1])
    rho = np.clip(neighbours / np.maximum(squares, 1e-300), 0, 1 - 1 / m)
    rho[0] = rho[: min(chosen, 3) + 1].min()  # or the mean would pass off a plain trend as noise
    inner = squares - series[:, 0] ** 2 - series[:, -1] ** 2
    whitened = squares - 2 * rho * neighbours + rho**2 * inner
    scores = bic(m, whitened, ranks + 1) - np.log(1 - rho**2)
    best = int(scores[: chosen + 1].argmin())
    if scores[best] >= bic(m, squares, ranks).min():
        return None
    for degree in {best, chosen}:
        rss = _with_breaks(places, weights, series[degree], degree)
        # The extended BIC (Chen and Chen) also charges for picking k of the 2m possible breaks.
        picking = [2 * math.log(math.comb(2 * m, k)) for k in range(len(rss))]
        if scores[best] >= np.min(bic(m, rss, ranks[degree] + np.arange(len(rss))) + picking):
            return None
    return Correlation(axis, float(rho[best]), best)


def _with_breaks(places: Floats, weights: Floats, series: Floats, degree: int) -> Floats:
    """The residual sums of squares as steps and kinks join a polynomial, the best one each time.

    A step is 1 up to some place, and a kink is the running sum of a step. So running sums of a
    vector give its products with all of them.
    """
    total = float(series @ series)
    starts = np.arange(0, len(places), len(places) // _MOST_PLACES + 1)
    places = (places - np.median(places)) / np.ptp(places)
    places, weights, series = _pooled(places, weights, series / np.sqrt(weights), starts)
    roots, gaps = np.sqrt(weights), np.diff(places)

    def products(vector: Floats) -> Floats:
        steps = (vector * roots).cumsum()[:-1]
        return np.array([steps, (steps * gaps).cumsum()])

    steps, kinks = products(roots)
    squares = np.array([steps, np.cumsum(gaps * (2 * kinks - steps * gaps))])
    q = np.linalg.qr((Axis.of(places, degree).columns(places) * roots).T)[0].T
    # Each break's squared length outside the fit so far, kept above its rounding error.
    free = squares * (1 + 1e-9) + 1e-300 - sum(products(row) ** 2 for row in q)
    rest, within = series - q @ series @ q, abs(total - float(series @ series)) + EPSILON * total
    rss = [within + rest @ rest]
    for _ in range(min(_MOST_BREAKS, (len(places) - degree) // 4)):
        kink, end = divmod(int(np.argmax(products(rest) ** 2 / free)), len(gaps))
        new = roots * (np.maximum(places[end + 1] - places, 0) if kink else places <= places[end])
        new -= q @ new @ q
        new /= np.linalg.norm(new) or 1.0
        q, rest, free = np.vstack([q, new]), rest - new @ rest * new, free - products(new) ** 2
        rss.append(within + rest @ rest)
    return np.array(rss)


def _correlated_input(design: Design) -> int | None:
    """The input along which neighbouring residuals agree most, if that is more than chance."""
    data, basis, factor = design.data, design.basis, design.factor
    errors = data.target(slice(None)) - basis.evaluate(factor.solve(basis.size), data.x)
    if not np.abs(errors).max() > 1e3 * data.rounding:
        return None
    axis, clearest = None, math.sqrt(6 + 2 * math.log(len(data.x)))  # 1% false alarms in all
    for index, values in enumerate(data.x):
        series = _along(values, errors, data.weights)[2]
        m, total = len(series), float(series @ series)
        # Among several inputs, means over an input's few levels would hide what the others do.
        if m > max(factor.rank + basis.degree + 4, data.n / 2 * (len(data.x) > 1)) and total:
            # The fit itself takes about 1/m off the correlation for each power of this input.
            taken = (basis.degree + 1) / (m - basis.degree - 1)
            score = float(series[1:] @ series[:-1] / total + taken) * math.sqrt(m)
            if score > clearest:
                axis, clearest = index, score
    return axis


def _along(values: Floats, errors: Floats, weights: Floats | None) -> tuple[Floats, Floats, Floats]:
    """`_pooled` in the order of `values`, where those tie."""
    order = values.argsort()
    values, errors = values[order], errors.take(order, -1)
    new = values[1:] != values[:-1]
    if weights is None and new.all():
        return values, np.ones(len(order)), errors
    weights = np.ones(len(order)) if weights is None else weights[order]
    return _pooled(values, weights, errors, np.append(0, np.flatnonzero(new) + 1))


def _pooled(
    values: Floats, weights: Floats, errors: Floats, starts: Indices
) -> tuple[Floats, Floats, Floats]:
    """Each run of rows' first value, its weight, and its mean error scaled to one variance."""
    totals = np.add.reduceat(weights, starts)
    return values[starts], totals, np.add.reduceat(errors * weights, starts, -1) / np.sqrt(totals)


def _has_ties(values: Floats) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] == ordered[:-1]).any())


def _codes(values: Floats | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _pairs(counts: Indices) -> float:
    return float(counts @ (counts - 1.0)) / 2
