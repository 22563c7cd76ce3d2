"""Many fits, of several degrees or penalties, read off one factor."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .basis import Basis, size
from .factor import Factor
from .factoring import factorise
from .inputs import Data, Floats, Indices
from .ridge import Penalty, Ridge


@dataclass(frozen=True)
class Family:
    """Fits that keep different shares of the same orthonormal components, Q = B · directions.

    A lower degree drops whole components and ridge shrinks them. Either way the hat matrix is
    Q diag(kept) Qᵀ.
    """

    directions: Floats  # (p, rank)
    projections: Floats  # (rank,): Qᵀy
    kept: Floats  # (rank, fits)
    lost: Floats  # 1 − kept, free of cancellation
    residual: float  # the sum of squares of y outside Q

    @classmethod
    def of_ridge(cls, ridge: Ridge, alphas: list[float], factor: Factor) -> "Family":
        kept, lost = ridge.shrinkage(np.array(alphas))
        return cls(ridge.directions, ridge.projections, kept, lost, factor.residual)

    @property
    def rss(self) -> Floats:
        return self.residual + self.projections**2 @ self.lost**2


@dataclass(frozen=True)
class Candidates:
    """Fits to compare, each a degree and an alpha."""

    degrees: list[int]
    alphas: list[float]
    penalty: Penalty | None = None

    def subset(self, chosen: Indices) -> "Candidates":
        degrees, alphas = [self.degrees[i] for i in chosen], [self.alphas[i] for i in chosen]
        return Candidates(degrees, alphas, self.penalty)

    def sizes(self, basis: Basis) -> list[int]:
        return [size(len(basis.axes), degree) for degree in self.degrees]

    def families(self, basis: Basis, factor: Factor) -> list[Family]:
        """The candidates in their order, in as few families as can hold them."""
        if not any(self.alphas):
            directions = np.zeros((basis.size, factor.rank))
            directions[factor.pivots] = factor.inverse
            kept = factor.uses(self.sizes(basis))
            return [Family(directions, factor.z, kept, 1 - kept, factor.residual)]
        families = []
        for degree, run in groupby(zip(self.degrees, self.alphas, strict=True), lambda c: c[0]):
            lower = basis.leading(degree)
            part = factor.leading(lower.size)
            ridge = Ridge.of(lower, part, self.penalty)
            families.append(Family.of_ridge(ridge, [alpha for _, alpha in run], part))
        return families

    def solve(self, basis: Basis, factor: Factor) -> tuple[Floats, Floats]:
        """Each candidate's coefficients, (p, count), and its residual sum of squares."""
        if not any(self.alphas):
            sizes = self.sizes(basis)
            return factor.solutions(sizes), factor.rss(sizes)
        families = self.families(basis, factor)
        parts = [f.directions @ (f.kept * f.projections[:, None]) for f in families]
        padded = [np.pad(part, ((0, basis.size - len(part)), (0, 0))) for part in parts]
        return np.hstack(padded), np.concatenate([family.rss for family in families])

    def factorise(self, data: Data) -> tuple[Basis, Factor]:
        return factorise(data, max(self.degrees))
