"""The automatic degree and alpha.

The degree is the simplest whose validation error is within noise of the best. Three things mislead
that rule, and each is looked for. Copies of rows are counted once. Far rows, which the others can
only extrapolate to, are fitted but not scored. Noise that neighbours share is whitened.
"""

from dataclasses import dataclass, replace

import numpy as np

from .basis import Basis
from .candidates import Candidates
from .dependence import bic, correlation, originals
from .extended_precision import MAX_WORK, PrecisionError
from .factor import Factor
from .factorize import augmented_blocks, factorise
from .folds import Folds
from .inputs import Data, Floats, Indices, Mask
from .penalty import Penalty
from .ridge_svd import singular_range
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

    data: Data
    basis: Basis
    factor: Factor
    penalty: Penalty | None
    alpha: float | None
    folds: Folds | None
    unscored: Mask | None = None

    def choose_degree(self) -> Choice:
        """The curve that comes with the choice is always the plain one, of all rows."""
        search, notes, inflation = self, [], 1.0
        plain, alphas = curve, _ = self.over_affordable_degrees()
        if copies := originals(self.data, self.basis, self.factor):
            first, counts = copies
            search, inflation = self._among(np.sort(first)), float(counts @ counts) / self.data.n
            curve, alphas = search.over_affordable_degrees()
            notes.append(
                f"{self.data.n - len(first)} of the {self.data.n} rows are exact copies of others, "
                "too many for chance. The degree was chosen with each row counted once."
            )
        degree = curve.simplest
        if found := search._far_rows(curve):
            far, top = found
            basis, factor = search._leading(top)
            spared = replace(search, basis=basis, factor=factor, unscored=far)
            curve, others = spared.over_affordable_degrees()
            if curve.simplest > degree:
                degree, alphas = curve.simplest, others
                notes.append(_far_note(search.data.row_numbers[far]))
        if shared := correlation(search.data, *search._leading(degree)):
            degree, inflation = shared.degree, inflation * shared.inflation
            along = "x" if len(self.data.x) == 1 else f"input {shared.axis}"
            notes.append(
                f"Neighbouring residuals along {along} have a correlation of "
                f"{shared.coefficient:.2f}. The degree was chosen so as not to fit noise that "
                "neighbours share."
            )
        return Choice(degree, alphas[degree], plain, tuple(notes), inflation)

    def over_affordable_degrees(self) -> tuple[Curve, list[float]]:
        """Leave out high degrees that need slow arithmetic, if the choice is well below them."""
        top, budget = self.basis.degree, MAX_WORK / 1000
        while True:
            try:
                curve, alphas = self.over_degrees(top, budget)
            except PrecisionError as error:
                top, refusal = error.degree - 1, error
                continue
            ahead = LOOK_AHEAD if budget < MAX_WORK else 1
            if top == self.basis.degree or curve.simplest + ahead <= top:
                return curve, alphas
            if budget >= MAX_WORK:
                raise refusal
            top, budget = self.basis.degree, 10 * budget

    def over_degrees(self, top: int, budget: float) -> tuple[Curve, list[float]]:
        """The curve up to `top`, and the alpha at each degree."""
        degrees, alpha = list(range(top + 1)), self.alpha
        alphas = [self.over_alphas(d, budget).best if alpha is None else alpha for d in degrees]
        candidates = Candidates(degrees, alphas, self.penalty, budget)
        factored = self._leading(top)
        return score(self.data, candidates, self.folds, "degree", factored, self.unscored), alphas

    def over_alphas(self, degree: int, budget: float = MAX_WORK) -> Curve:
        """From an alpha that barely shrinks any component to one that removes them all."""
        basis, factor = self._leading(degree)
        alphas = [0.0]
        if factor.rank > 1:
            logs = 2 * np.log10(singular_range(basis, factor, self.penalty))
            low, high = np.clip(logs + np.array([-6, 3]), -300, 300)
            grid = np.logspace(low, high, min(int(5 * (high - low)) + 1, 200)).tolist()
            alphas = [0.0, *grid] if factor.determined else grid
        candidates = Candidates([degree] * len(alphas), alphas, self.penalty, budget)
        return score(self.data, candidates, self.folds, "alpha", (basis, factor), self.unscored)

    def _leading(self, degree: int) -> tuple[Basis, Factor]:
        lower = self.basis.leading(degree)
        return lower, self.factor.leading(lower.size)

    def _among(self, rows: Indices) -> "Search":
        data = self.data.among(rows)
        basis, factor = factorise(data, self.basis.degree)
        folds = self.folds and self.folds.among(rows, self.data.n)
        return replace(self, data=data, basis=basis, factor=factor, folds=folds)

    def _far_rows(self, curve: Curve) -> tuple[Mask, int] | None:
        """The rows that keep the degree below the one that BIC wants, and how far it may then rise.

        They are those of outlying leverage at the lowest degree that has any, from the cubic up,
        and any isolated ones. The degree may rise until a further row is outlying: a long tail
        always has one more, and between such rows a high degree is wild.
        """
        data, chosen, sizes = self.data, curve.simplest, self.basis.sizes[: len(curve.values)]
        scores = bic(data.n, self.factor.rss(sizes), self.factor.ranks(sizes))
        unvalidated = np.isinf(curve.validation_mse[chosen + 1 :][:1]).any()
        wanted = max(int(scores.argmin()), chosen + int(unvalidated))
        if wanted <= chosen:
            return None
        outlying = _outlying(data, *self._leading(wanted))[min(3, wanted) :]
        if not outlying.any():
            return None
        far = outlying[outlying.any(axis=1).argmax()] | outlying[-1] & _isolated(data.x)
        top = wanted - int(outlying[:, ~far].any(axis=1).sum())
        return (far, top) if top > chosen and far.sum() <= data.n / 4 else None


def _outlying(data: Data, basis: Basis, factor: Factor) -> Mask:
    """Whether a row's leverage is outlying at or below each degree, (degrees, rows).

    It is past ½, where the row outweighs all others, and past that of an end of evenly spread rows.
    """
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
