"""Many fits, of several degrees or penalties, read off one factor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from .basis import Basis, size
from .extended_precision import MAX_WORK
from .factor import Factor
from .factorize import factorise
from .inputs import Data, Floats, Indices
from .penalty import Penalty, Problem
from .ridge import Ridge

Predictor = Callable[[Floats], Floats]  # from inputs, (k, m), to values, (fits, m)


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
    basis: Basis  # B: the factor's, or its first columns, unless ridge needed one of its own
    error: float  # about how far rounding can move a leverage
    ridge: Ridge | None = None

    @classmethod
    def of_ridge(cls, ridge: Ridge) -> "Family":
        parts, factor = ridge.parts, ridge.parts.problem.factor
        shares = parts.directions, parts.projections, *parts.shrinkage, factor.residual
        return cls(*shares, parts.problem.basis, factor.error, ridge)

    @classmethod
    def of_factor(cls, basis: Basis, factor: Factor, directions: Floats, kept: Floats) -> "Family":
        return cls(directions, factor.z, kept, 1 - kept, factor.residual, basis, factor.error)

    @cached_property
    def orthonormal(self) -> tuple[Floats, Floats]:
        """The directions and projections as exactly as leverages need them."""
        if self.ridge is None:
            return self.directions, self.projections
        return self.ridge.parts.orthonormal()

    @property
    def coefficients(self) -> Floats:
        return self.directions @ (self.kept * self.projections[:, None])

    def predict(self, x: Floats) -> Floats:
        if self.ridge is None:
            return self.basis.evaluate(self.coefficients, x)
        return self.ridge.predict(x)

    @property
    def rss(self) -> Floats:
        return self.residual + self.projections**2 @ self.lost**2


@dataclass(frozen=True)
class Candidates:
    """Fits to compare, each a degree and an alpha."""

    degrees: list[int]
    alphas: list[float]
    penalty: Penalty | None = None
    budget: float = MAX_WORK  # of decimal arithmetic, for each degree

    def subset(self, chosen: Indices, share: float) -> "Candidates":
        """Some of the candidates, with a share of the budget."""
        degrees, alphas = [self.degrees[i] for i in chosen], [self.alphas[i] for i in chosen]
        return Candidates(degrees, alphas, self.penalty, share * self.budget)

    def sizes(self, basis: Basis) -> list[int]:
        return [size(len(basis.axes), degree) for degree in self.degrees]

    def families(self, basis: Basis, factor: Factor, data: Data | None = None) -> list[Family]:
        """The candidates in their order, in as few families as can hold them.

        Without `data`, every family is in `basis` or its first columns.
        """
        if not any(self.alphas):
            directions = factor.directions_by_degree
            return [Family.of_factor(basis, factor, directions, factor.uses(self.sizes(basis)))]
        families = []
        pairs = zip(self.degrees, self.alphas, strict=True)
        for (degree, penalised), run in groupby(pairs, lambda pair: (pair[0], pair[1] > 0)):
            lower = basis.leading(degree)
            part, alphas = factor.leading(lower.size), [alpha for _, alpha in run]
            if penalised:
                ridge = Ridge.of(Problem(lower, part, self.penalty, alphas, data, self.budget))
                families.append(Family.of_ridge(ridge))
            else:
                kept = np.ones((part.rank, len(alphas)))
                families.append(Family.of_factor(lower, part, part.directions, kept))
        return families

    def solve(self, basis: Basis, factor: Factor) -> tuple[Floats, Floats]:
        """Each candidate's coefficients, (p, count), and its residual sum of squares."""
        if not any(self.alphas):
            sizes = self.sizes(basis)
            return factor.solutions(sizes), factor.rss(sizes)
        families = self.families(basis, factor)
        parts = [family.coefficients for family in families]
        padded = [np.pad(part, ((0, basis.size - len(part)), (0, 0))) for part in parts]
        return np.hstack(padded), np.concatenate([family.rss for family in families])

    def fit(self, basis: Basis, factor: Factor, data: Data) -> tuple[Predictor, Floats]:
        """The candidates' values as a function of x, and their residual sums of squares."""
        if not any(self.alphas):
            coefficients, rss = self.solve(basis, factor)
            return partial(basis.evaluate, coefficients), rss
        families = self.families(basis, factor, data)
        rss = np.concatenate([family.rss for family in families])
        return lambda x: np.vstack([family.predict(x) for family in families]), rss

    def factorise(self, data: Data) -> tuple[Basis, Factor]:
        return factorise(data, max(self.degrees))
