"""Ridge regression for every alpha, from one small singular value decomposition of the factor.

The penalty is on monomial coefficients β. With T the monomials written in the basis, c = Tβ and the
problem is to minimise ‖RTβ − z‖² + α‖β[1:]‖². The free constant fits the first row exactly. For the
rest, let A = (RT)[1:, 1:] = UΣVᵀ: ridge shrinks each component of Uᵀz by σ² / (σ² + α).

In raw units the rows and columns of A differ in size by many powers of ten. The usual SVD then
returns noise for the small σ; LAPACK's Jacobi SVD gets each one to full relative accuracy.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgejsv

from .basis import Axis, Basis
from .factor import Factor
from .inputs import Data, Floats, Indices

PENALTIES = ("monomial", "standardized")
_EXPONENT_LIMIT = 450  # a column past 2^±450 is wholly free or wholly penalised for any alpha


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
class Ridge:
    """The components that ridge shrinks. The constant's comes first, and has σ = ∞."""

    singular_values: Floats  # (rank,)
    directions: Floats  # (p, rank): the design matrix maps these to orthonormal columns
    projections: Floats  # (rank,): y along those columns
    monomials: Floats  # (p, rank): the directions as coefficients of monomials, times 2^exponents
    exponents: Indices

    @classmethod
    def of(cls, basis: Basis, factor: Factor, penalty: Penalty | None) -> "Ridge":
        t, exponents = _monomials_in(basis, penalty)
        logs = exponents - (0.0 if penalty is None else basis.powers @ np.log2(penalty.unit))
        sizes = np.exp2(np.clip(logs, -_EXPONENT_LIMIT, _EXPONENT_LIMIT))
        a = factor.r @ t
        left, monomials = np.eye(factor.rank), np.zeros((basis.size, factor.rank))
        sigma = np.full(factor.rank, np.inf)
        if factor.rank > 1:
            v, sigma[1:], left[1:, 1:] = _svd((a[1:, 1:] * sizes[1:]).T)
            monomials[1:, 1:] = sizes[1:, None] * v / sigma[1:]
        monomials[0] = (left[0] - a[0] @ monomials) / a[0, 0]
        inverse = factor.directions
        if factor.determined:
            directions = inverse @ left
        else:  # Tβ gives the part that the data leave open, and R restores what cancels in Tβ
            directions = t @ monomials
            for _ in range(3):
                directions += inverse @ (left - factor.r @ directions)
        return cls(sigma, directions, factor.z @ left, monomials, exponents)

    def shrinkage(self, alphas: Floats) -> tuple[Floats, Floats]:
        """The share of each component that is kept and that is lost, (rank, len(alphas)) each."""
        with np.errstate(over="ignore", divide="ignore"):
            ratio = (np.sqrt(alphas) / self.singular_values[:, None]) ** 2
            return 1 / (1 + ratio), 1 / (1 + 1 / ratio)


def _monomials_in(basis: Basis, penalty: Penalty | None) -> tuple[Floats, Indices]:
    """T, each of whose columns is a monomial of x − origin divided by 2^exponent."""
    powers = basis.powers
    foreign = (powers > 0).astype(np.float64) @ (powers == 0).T.astype(np.float64)
    t = (foreign == 0).astype(np.float64)  # a monomial needs no column with an input that it lacks
    exponents = np.zeros(len(powers), dtype=np.intp)
    for index, (axis, own) in enumerate(zip(basis.axes, powers.T, strict=True)):
        table, exponent = _powers_in(axis, 0.0 if penalty is None else penalty.origin[index])
        t[:, own > 0] *= table[:, own[own > 0]][own]
        exponents += exponent * own
    return t, exponents


def _powers_in(axis: Axis, origin: float) -> tuple[Floats, int]:
    # (x − origin) Nᵢ = (nodeᵢ − origin) Nᵢ + Nᵢ₊₁ / scaleᵢ
    stay, rise = axis.nodes - origin, 1 / axis.scales
    exponent = int(np.frexp(np.abs([*stay, *rise[:1], 0.0]).max())[1])
    stay, rise = np.ldexp(stay, -exponent), np.ldexp(rise, -exponent)
    table = np.zeros((len(stay) + 1, len(stay) + 1))
    table[0, 0] = 1.0
    for before, row in zip(table, table[1:], strict=False):
        row[:-1] = stay * before[:-1]
        row[1:] += rise * before[:-1]
    return table.T, exponent


def _svd(tall: Floats) -> tuple[Floats, Floats, Floats]:
    """U, σ and V, with even the smallest σ accurate."""
    u, sigma, vt = np.linalg.svd(tall, full_matrices=False)
    if sigma[-1] > 1e-6 * sigma[0]:
        return u, sigma, vt.T
    # joba=2 pivots rows and columns; jobr=0 and jobp=0 leave tiny values as they are.
    sigma, u, v, scaling, _, _ = dgejsv(tall, joba=2, jobr=0, jobp=0)
    return u, np.maximum(sigma * (scaling[0] / scaling[1]), 1e-300), v
