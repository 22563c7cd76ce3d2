"""Many fits, of several degrees or penalties, and their leave-one-out errors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .basis import blocks, size
from .design import Design
from .family import Family, LeastSquares
from .inputs import Floats, Indices, Mask
from .penalty import Penalty, RidgeSystem
from .ridge import ridge_fits


@dataclass(frozen=True)
class Candidates:
    """Fits to compare, each a degree and an alpha."""

    degrees: list[int]
    alphas: list[float]
    penalty: Penalty

    def subset(self, chosen: Indices) -> "Candidates":
        degrees, alphas = [self.degrees[i] for i in chosen], [self.alphas[i] for i in chosen]
        return Candidates(degrees, alphas, self.penalty)

    def fit(self, design: Design) -> "Fits":
        """Solve them in as few families as can hold them."""
        if not any(self.alphas):
            return Fits(self, design, [LeastSquares(design, self.degrees)], None)
        groups: dict[int | None, list[int]] = defaultdict(list)
        for place, (degree, alpha) in enumerate(zip(self.degrees, self.alphas, strict=True)):
            groups[degree if alpha else None].append(place)
        families: list[Family] = []
        order: list[int] = []
        for penalised, places in groups.items():
            if penalised is None:
                families.append(LeastSquares(design, [self.degrees[i] for i in places]))
            else:
                places.sort(key=self.alphas.__getitem__)
                system = RidgeSystem(design.leading(penalised), self.penalty)
                families += ridge_fits(system, [self.alphas[i] for i in places])
            order += places
        return Fits(self, design, families, None if order == sorted(order) else np.argsort(order))


@dataclass(frozen=True)
class Fits:
    """The candidates' fits. Every array's first axis runs over them, in their order."""

    candidates: Candidates
    design: Design
    families: list[Family]
    order: Indices | None  # from the families' order, if that differs

    @property
    def rss(self) -> Floats:
        return self._gather(family.rss for family in self.families)

    @property
    def coefficients(self) -> Floats:
        """In the design's basis, which all have unless ridge was solved from the rows."""
        parts = [family.coefficients.T for family in self.families]
        p = self.design.basis.size
        return self._gather(
            c if len(c.T) == p else np.pad(c, [(0, 0), (0, p - len(c.T))]) for c in parts
        )

    def predict(self, x: Floats) -> Floats:
        return self._gather(family.predict(x) for family in self.families)

    def blocks(self, n: int) -> list[slice]:
        coefficients = size(len(self.design.data.x), self.design.degree)
        return blocks(n, coefficients + len(self.candidates.alphas))

    def held_out(self, unscored: Mask | None = None) -> Iterator[Floats]:
        """Each row's error when left out, times the root of its weight, a block of rows at a time.

        The few rows whose 1 − leverage is lost to rounding, such as a far outlier, are refitted.
        An error is infinite where the other rows do not determine the prediction. So is then the
        candidate's mean, and its later rows are not refitted. Each block overwrites the last.
        """
        hopeless = np.zeros(len(self.candidates.degrees), dtype=bool)
        runs = self.blocks(self.design.data.n)
        by_family = [family.held_out(runs) for family in self.families]
        for rows, *parts in zip(runs, *by_family, strict=True):
            errors = self._gather(errors for errors, _ in parts)
            if unscored is not None:
                errors[:, unscored[rows]] = 0
            doubt = any(doubt for _, doubt in parts)
            for row in np.flatnonzero(np.isnan(errors).any(axis=0)) if doubt else ():
                unknown = np.isnan(errors[:, row])
                errors[unknown & hopeless, row] = np.inf
                if (unknown := unknown & ~hopeless).any():
                    chosen = self.candidates.subset(np.flatnonzero(unknown))
                    errors[unknown, row] = self._refit(rows.start + row, chosen)
                    hopeless |= np.isinf(errors[:, row])
            yield errors

    def _refit(self, row: int, candidates: Candidates) -> Floats:
        data, one = self.design.data, slice(row, row + 1)
        if data.n == 1:
            return np.full(len(candidates.degrees), np.inf)
        others = Design(data.take(np.delete(np.arange(data.n), row)), max(candidates.degrees))
        errors = data.target(one) - candidates.fit(others).predict(data.x[:, one])[:, 0]
        for place, degree in enumerate(candidates.degrees):
            without, whole = others.leading(degree), self.design.leading(degree)
            if not candidates.alphas[place] and without.factor.rank < whole.factor.rank:
                errors[place] = np.inf
        return errors if data.weights is None else errors * np.sqrt(data.weights[one])

    def _gather(self, parts: Iterable[Floats]) -> Floats:
        whole = np.concatenate(listed) if len(listed := list(parts)) > 1 else listed[0]
        return whole if self.order is None else whole[self.order]
