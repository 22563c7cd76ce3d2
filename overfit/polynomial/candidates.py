"""Many fits, of several degrees or penalties, and their leave-one-out errors."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from .basis import blocks
from .design import Design
from .family import Family, LeastSquares
from .inputs import Floats, Indices, Mask
from .penalty import RidgeSystem
from .ridge import ridge_fits

Candidates = list[tuple[int, float]]  # each a degree and an alpha


class Fits:
    """The candidates' fits, in as few families as can hold them.

    Every array's first axis runs over the candidates, in their order.
    """

    def __init__(self, design: Design, candidates: Candidates) -> None:
        self.design, self.candidates = design, candidates
        self.families: list[Family] = []
        self._order: Indices | None = None  # from the families' order, if that differs
        degrees, alphas = zip(*candidates, strict=True)
        if not any(alphas):
            self.families.append(LeastSquares(design, degrees))
            return
        groups = [degree if alpha else -1 for degree, alpha in candidates]
        order = sorted(sorted(range(len(alphas)), key=alphas.__getitem__), key=groups.__getitem__)
        for penalised, places in groupby(order, groups.__getitem__):
            if penalised < 0:
                self.families.append(LeastSquares(design, [degrees[i] for i in places]))
            else:
                system = RidgeSystem(design.leading(penalised))
                self.families += ridge_fits(system, [alphas[i] for i in places])
        self._order = None if order == sorted(order) else np.argsort(order)

    @property
    def rss(self) -> Floats:
        return self._gather(family.rss for family in self.families)

    @property
    def coefficients(self) -> Floats:
        """In the design's basis, which all have unless ridge was solved from the rows."""
        parts, p = [family.coefficients.T for family in self.families], self.design.size
        return self._gather(np.hstack([c, np.zeros((len(c), p - len(c.T)))]) for c in parts)

    def predict(self, x: Floats) -> Floats:
        return self._gather(family.predict(x) for family in self.families)

    def blocks(self, n: int) -> list[slice]:
        return blocks(n, self.design.size + len(self.candidates))

    def held_out(self, unscored: Mask | None = None) -> Iterator[Floats]:
        """Each row's error when left out, times the root of its weight, a block of rows at a time.

        The few rows whose 1 − leverage is lost to rounding, such as a far outlier, are refitted.
        An error is infinite where the other rows do not determine the prediction. So is then the
        candidate's mean, and its later rows are not refitted. Each block overwrites the last.
        """
        hopeless = np.zeros(len(self.candidates), dtype=bool)
        runs = self.blocks(self.design.data.n)
        by_family = [family.held_out(runs) for family in self.families]
        for rows, *parts in zip(runs, *by_family, strict=True):
            errors = self._gather(errors for errors, _ in parts)
            if unscored is not None:
                errors[:, unscored[rows]] = 0
            doubt = any(doubt for _, doubt in parts)
            for row in np.flatnonzero(np.isnan(errors).any(axis=0)) if doubt else ():
                unknown = np.isnan(errors[:, row])
                errors[unknown, row] = np.inf
                if self.design.data.n > 1 and (unknown := unknown & ~hopeless).any():
                    chosen = [self.candidates[i] for i in np.flatnonzero(unknown)]
                    errors[unknown, row] = self._refit(rows.start + row, chosen)
                    hopeless |= np.isinf(errors[:, row])
            yield errors

    def _refit(self, row: int, candidates: Candidates) -> Floats:
        data, one = self.design.data, slice(row, row + 1)
        others = Design(data.take(np.delete(np.arange(data.n), row)), max(candidates)[0])
        errors = data.target(one) - Fits(others, candidates).predict(data.x[:, one])[:, 0]
        for place, (degree, alpha) in enumerate(candidates):
            without, whole = others.leading(degree), self.design.leading(degree)
            if not alpha and without.factor.rank < whole.factor.rank:
                errors[place] = np.inf
        return errors if data.weights is None else errors * np.sqrt(data.weights[one])

    def _gather(self, parts: Iterable[Floats]) -> Floats:
        whole = np.concatenate(listed) if len(listed := list(parts)) > 1 else listed[0]
        return whole if self._order is None else whole[self._order]
