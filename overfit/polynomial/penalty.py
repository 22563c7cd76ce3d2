"""A ridge problem, and the monomials whose coefficients it penalises."""

from dataclasses import dataclass

import numpy as np

from .basis import Axis, Basis
from .extended_precision import MAX_WORK
from .factor import Factor
from .inputs import Data, Floats

PENALTIES = ("monomial", "standardized")


@dataclass(frozen=True)
class Penalty:
    """The penalised coefficients are those of the monomials of (x − origin) / unit."""

    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, name: str, data: Data) -> "Penalty | None":
        """None stands for x as it is."""
        if name not in PENALTIES:
            raise ValueError(f"penalty must be one of {PENALTIES}, not {name!r}")
        if name == "monomial":
            return None
        spans = np.ptp(data.x, axis=1)
        spans[spans == 0] = 1.0
        shares = (data.x - data.x[:, :1]) / spans[:, None]  # their squares cannot overflow
        means = np.average(shares, axis=1, weights=data.weights)
        variances = np.average((shares - means[:, None]) ** 2, axis=1, weights=data.weights)
        return cls(data.x[:, 0] + means * spans, spans * np.sqrt(variances + (variances == 0)))


@dataclass(frozen=True)
class Problem:
    """Ridge for each of the `alphas`. Without `data`, it must be solved in this basis."""

    basis: Basis
    factor: Factor
    penalty: Penalty | None
    alphas: list[float]
    data: Data | None
    budget: float = MAX_WORK

    @property
    def alpha(self) -> float:
        """The least, at which rounding matters most."""
        return min(self.alphas)


def penalised_monomials(basis: Basis, penalty: Penalty | None) -> Basis:
    """The monomials up to the basis's degree: a Newton basis whose nodes are all the origin."""
    inputs, ones = len(basis.axes), np.ones(basis.degree)
    penalty = penalty or Penalty(np.zeros(inputs), np.ones(inputs))
    moves = zip(penalty.origin, penalty.unit, strict=True)
    return Basis(tuple(Axis(ones * origin, ones / unit) for origin, unit in moves), basis.degree)


def rebase(basis: Basis, penalty: Penalty | None) -> Basis:
    """The same basis, as a function of (x − origin) / unit."""
    if penalty is None:
        return basis
    moves = zip(basis.axes, penalty.origin, penalty.unit, strict=True)
    axes = (Axis((a.nodes - origin) / unit, a.scales * unit) for a, origin, unit in moves)
    return Basis(tuple(axes), basis.degree)
