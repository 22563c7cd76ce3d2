"""The automatic degree and alpha.

The degree is the simplest whose validation error is within noise of the best. Three things mislead
that rule, and each is looked for. Copies of rows are counted once. Far rows, which the others can
only extrapolate to, are fitted but not scored. Noise that neighbours share is whitened.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from .candidates import Candidates
from .dependence import bic, correlation, originals
from .design import Design
from .factorize import augmented_blocks
from .folds import Folds
from .inputs import Floats, Indices, Mask
from .penalty import RidgeSystem, singular_range
from .ridge import QUICK, floats_suffice
from .scoring import score
from .selection import Curve

LOOK_AHEAD = 2  # degrees: the next may add nothing, as an even one does to an odd curve


@dataclass(frozen=True)
class Choice:
    """The settings that a search chose, and what it found on the way."""

    degree: int
    alpha: float
    curve: Curve | None = None
    notes: tuple[str, ...] = ()
    inflation: float = 1.0  # of the fit's variance, since rows are not independent


@dataclass(frozen=True)
class Search:
    """Validation curves from the factor of the top degree. An `alpha` of None is to be chosen."""

    design: Design
    alpha: float | None
    folds: Folds | None
    unscored: Mask | None = None

    def choose_degree(self) -> Choice:
        """The curve that comes with the choice is always the plain one, of all rows."""
        search, notes, inflation, data = self, [], 1.0, self.design.data
        n, rows = data.n, np.arange(data.n)
        plain, alphas = curve, _ = self.over_degrees()
        if copies := originals(self.design):
            rows, inflation = copies
            folds = self.folds and self.folds.among(rows, n)
            search = Search(Design(data.take(rows), self.design.degree), self.alpha, folds)
            curve, alphas = search.over_degrees()
            notes.append(
                f"{n - len(rows)} of the {n} rows are exact copies of others, too many for "
                "chance. The degree was chosen with each row counted once."
            )
        degree, design = curve.simplest, search.design
        if found := _far_rows(design, curve):
            far, top = found
            curve, others = replace(search, design=design.leading(top), unscored=far).over_degrees()
            if curve.simplest > degree:
                degree, alphas = curve.simplest, others
                notes.append(_far_note(data.row_numbers[rows[far]]))
        if shared := correlation(design, degree):
            degree, inflation = shared.degree, inflation * shared.inflation
            along = "x" if len(data.x) == 1 else f"input {shared.axis}"
            notes.append(
                f"Neighbouring residuals along {along} have a correlation of "
                f"{shared.coefficient:.2f}. The degree was chosen so as not to fit noise that "
                "neighbours share."
            )
        return Choice(degree, alphas[degree], plain, tuple(notes), inflation)

    def over_degrees(self) -> tuple[Curve, list[float]]:
        """The curve, and each degree's alpha. It has slow degrees only while it needs them."""
        top = self.design.degree
        alphas: list[float] = []
        while top and self.alpha and self._slow(top, self.alpha):
            top -= 1
        while True:
            for degree in range(len(alphas), top + 1):
                alphas.append(self.over_alphas(degree).best if self.alpha is None else self.alpha)
            curve = self._score(list(enumerate(alphas)), "degree")
            wanted = min(curve.simplest + LOOK_AHEAD, self.design.degree)
            if wanted <= top:
                return curve, alphas
            top = wanted

    def over_alphas(self, degree: int) -> Curve:
        """From an alpha that barely shrinks any component to one that removes them all.

        Small alphas can be slow. A few of those are tried if that is cheap, or may well be better.
        """
        design = self.design.leading(degree)
        if design.factor.rank == 1:
            return self._score([(degree, 0.0)], "alpha")
        logs = 2 * np.log10(singular_range(design))
        low, high = np.clip(logs + np.array([-6, 3]), -300, 300)
        grid = np.logspace(low, high, min(int(5 * (high - low)) + 1, 200)).tolist()
        first, unpenalised = 0, [0.0] * design.factor.determined
        if self._slow(degree, grid[0], len(grid)):
            first = bisect_left(grid[:-1], True, key=lambda a: not self._slow(degree, a, len(grid)))
        curve = self._score([(degree, a) for a in unpenalised + grid[first:]], "alpha")
        if not first:
            return curve
        count = min(3 * QUICK // RidgeSystem(design).work, 40)
        if _may_fall_further(design, curve, len(unpenalised)):
            count = max(count, 12)
        if not count:
            return curve
        alphas = unpenalised + grid[: first : math.ceil(first / count)] + grid[first:]
        return self._score([(degree, alpha) for alpha in alphas], "alpha")

    def _score(self, candidates: Candidates, name: str) -> Curve:
        design = self.design.leading(candidates[-1][0])
        return score(design, candidates, self.folds, name, self.unscored)

    def _slow(self, degree: int, alpha: float, fits: int = 1) -> bool:
        """Whether validating this fit needs extended precision, and that is not quick."""
        whole, data = RidgeSystem(self.design.leading(degree)), self.design.data
        if whole.work * fits <= QUICK:
            return False
        if self.folds is None or whole.in_factor:
            return not floats_suffice(whole, alpha)
        parts = ((Design(data.take(train), degree), data.x[:, test]) for train, test in self.folds)
        return not all(floats_suffice(RidgeSystem(d), alpha, x) for d, x in parts)


def _may_fall_further(design: Design, curve: Curve, least: int) -> bool:
    """Whether the error has not risen by the `least` alpha, and is above an unpenalised fit's.

    The latter is Akaike's final prediction error, at the best degree.
    """
    data, sizes, best = design.data, design.basis.sizes, curve.validation_mse.argmin()
    lowest, noise = curve.validation_mse[best], np.nan_to_num(curve.standard_error[best])
    ranks, train = design.factor.ranks(sizes), data.mean_square(design.factor.rss(sizes))
    promised = (train * (data.n + ranks))[ranks < data.n] / (data.n - ranks[ranks < data.n])
    return bool(curve.validation_mse[least] <= lowest + noise and promised.min() < lowest - noise)


def _far_rows(design: Design, curve: Curve) -> tuple[Mask, int] | None:
    """The rows that keep the degree below the one that BIC wants, and how far it may then rise.

    They are those of outlying leverage at the lowest degree that has any, from the cubic up,
    and any isolated ones. The degree may rise until a further row is outlying: a long tail
    always has one more, and between such rows a high degree is wild.
    """
    data, factor, chosen = design.data, design.factor, curve.simplest
    sizes = design.basis.sizes
    scores = bic(data.n, factor.rss(sizes), factor.ranks(sizes))
    unvalidated = np.isinf(curve.validation_mse[chosen + 1 :][:1]).any()
    wanted = max(int(scores.argmin()), chosen + int(unvalidated))
    if wanted <= chosen:
        return None
    outlying = _outlying(design.leading(wanted))
    isolated = outlying[-1] & _isolated(data.x)
    outlying = outlying[min(3 + min(isolated.sum(), 3), wanted) :]  # each uses up a degree
    if not outlying.any():
        return None
    far = outlying[outlying.any(axis=1).argmax()] | isolated
    top = wanted - int(outlying[:, ~far].any(axis=1).sum())
    return (far, top) if top > chosen and far.sum() <= data.n / 4 else None


def _outlying(design: Design) -> Mask:
    """Whether a row's leverage is outlying at or below each degree, (degrees, rows).

    It is past ½, where the row outweighs all others, and past that of an end of evenly spread rows.
    """
    data, basis, factor = design.data, design.basis, design.factor
    ends = np.arange(1, basis.degree + 2) * factor.ranks(basis.sizes) / data.n
    directions, uses = factor.directions_by_degree, factor.uses(basis.sizes).T
    flags = np.empty((len(uses), data.n), dtype=bool)
    for rows, block in augmented_blocks(basis, data):
        flags[:, rows] = uses @ (directions.T @ block[:-1]) ** 2 > ends.clip(0.5, 0.99)[:, None]
    return np.logical_or.accumulate(flags)


def _isolated(x: Floats) -> Mask:
    """The rows past a gap, in some input, that is wider than the rows on its other side spread."""
    flags, quarter = np.zeros(x.shape[1], dtype=bool), x.shape[1] // 4
    for values in (*x, *-x):
        ordered = np.sort(values)[quarter:]
        tail = ordered[-quarter - 1 :]
        past = tail[1:][np.diff(tail) > tail[:-1] - ordered[0]]
        flags |= values >= past.min(initial=np.inf)
    return flags


def _far_note(rows: Indices) -> str:
    subject, them = f"The row at index {rows[0]} lies", "it"
    if len(rows) > 1:
        more = f" and {len(rows) - 10} more" if len(rows) > 10 else ""
        subject, them = f"The rows at indices {', '.join(map(str, rows[:10]))}{more} lie", "them"
    return (
        f"{subject} far from the rest, or in a rare category, so the others cannot predict {them}. "
        f"The fit includes {them}, but the degree was chosen by the errors at the other rows."
    )
