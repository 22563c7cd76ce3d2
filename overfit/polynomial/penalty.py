"""The monomials whose coefficients ridge penalises, and the matrix that it is solved from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .basis import Axis, Basis, size
from .design import Design
from .factor import GRAM_CONDITION
from .factorize import augmented_blocks, triangle
from .inputs import EPSILON, Data, Floats
from .monomials import from_monomials, to_monomials

PENALTIES = ("monomial", "standardized")
_HELD_NUMBERS = 2**23  # the largest design matrix that is held whole: 64 MiB


@dataclass(frozen=True)
class Penalty:
    """The penalised coefficients are those of the monomials of (x − origin) / unit."""

    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, name: str, data: Data) -> "Penalty":
        if name not in PENALTIES:
            raise ValueError(f"penalty must be one of {PENALTIES}, not {name!r}")
        if name == "monomial":
            return cls(np.zeros(len(data.x)), np.ones(len(data.x)))
        spans = np.ptp(data.x, axis=1)
        spans[spans == 0] = 1.0
        shares = (data.x - data.x[:, :1]) / spans[:, None]  # their squares cannot overflow
        means = np.average(shares, axis=1, weights=data.weights)
        variances = np.average((shares - means[:, None]) ** 2, axis=1, weights=data.weights)
        return cls(data.x[:, 0] + means * spans, spans * np.sqrt(variances + (variances == 0)))

    def monomials(self, degree: int) -> Basis:
        """A Newton basis whose nodes are all the origin."""
        moves, ones = zip(self.origin, self.unit, strict=True), np.ones(degree)
        return Basis(tuple(Axis(ones * origin, ones / unit) for origin, unit in moves), degree)


def factor_suffices(design: Design) -> bool:
    """Whether the factor is a shorter form of the rows that tells all they do of any polynomial."""
    if design.data.n < 5 * size(len(design.data.x), design.degree):
        return False
    return design.factor.only_zeros_depend and design.factor.error < EPSILON * GRAM_CONDITION**2


class RidgeSystem:
    """‖Aγ − z‖² + residual + α‖γ[1:]‖², where the monomials' coefficients are β = span · γ.

    A is the monomials at the rows. Where the factor suffices it is RT instead, with T the monomials
    written in the basis, and where the rows are many it is the R of their QR.
    """

    @np.errstate(over="ignore", invalid="ignore")  # the solver finds what overflows
    def __init__(self, design: Design, penalty: Penalty) -> None:
        self.design, self.penalty = design, penalty
        self.monomials = monomials = penalty.monomials(design.degree)
        data, suffices, self.residual = design.data, factor_suffices(design), 0.0
        few = data.n <= max(2000, 20 * monomials.size) and data.n * monomials.size <= _HELD_NUMBERS
        # The fit is kept in the factor's basis, unless only the monomials can predict everywhere.
        determined = suffices and design.factor.determined
        self.in_factor = determined or (suffices and design.closed)
        self.in_rows = few and not self.in_factor
        if suffices and not self.in_rows:
            factor, moved = design.factor, design.basis.moved(penalty.origin, penalty.unit)
            t = from_monomials(moved)
            self.a, self.z, self.residual = factor.r @ t, factor.z, factor.residual
            self.lengths = factor.lengths @ np.abs(t)  # of A's columns, had nothing cancelled
        else:
            rows = augmented_blocks(monomials, data, [slice(0, data.n)])
            whole = next(rows)[1].T if self.in_rows else triangle(monomials, data)
            self.a, self.z = whole[:, :-1], whole[:, -1]
            self.lengths = np.linalg.norm(self.a, axis=0)
        self.span = None if determined else _span(monomials, penalty, data)
        if self.span is not None:
            self.a, self.lengths = self.a @ self.span, self.lengths @ np.abs(self.span)

    @cached_property
    def work(self) -> int:
        """About how many multiplications one fit in extended precision takes."""
        p = self.monomials.size
        return (p + (p if self.in_factor else self.design.data.n)) * p * p


def _span(monomials: Basis, penalty: Penalty, data: Data) -> Floats | None:
    """Orthonormal columns that span the β which dummies do not make redundant; None for all β.

    A dummy is its own square, and one-hot columns add up to 1. The penalty keeps β out of such
    relations, but rounding would break them once they multiply large powers of other inputs. So the
    monomials that share those powers are replaced by as many mixes as are independent.
    """
    dummies = data.dummies & (penalty.origin == 0) & (penalty.unit == 1)
    if monomials.degree < 2 or not dummies.any():
        return None
    patterns = monomials.columns(np.where(dummies[:, None], data.levels, 1.0))
    groups = np.unique(monomials.powers * ~dummies, axis=0, return_inverse=True)[1].ravel()
    groups[0] = -1  # the constant has no penalty, so it mixes with nothing
    parts = []
    for group in np.unique(groups):
        members = groups == group
        mixes, sizes, _ = np.linalg.svd(patterns[members], full_matrices=False)
        parts.append(np.zeros((monomials.size, np.count_nonzero(sizes > 1e-9))))
        parts[-1][members] = mixes[:, sizes > 1e-9]
    return np.hstack(parts)


def singular_range(design: Design, penalty: Penalty) -> tuple[float, float]:
    """The least and greatest singular value of the centred monomials, or bounds on them."""
    basis, factor = design.basis.moved(penalty.origin, penalty.unit), design.factor
    with np.errstate(all="ignore"):
        inverse, a = to_monomials(basis, factor.directions), factor.r @ from_monomials(basis)
    norms = [
        float(np.linalg.norm(m[1:, 1:], 2)) if np.isfinite(m).all() else 1e300 for m in (inverse, a)
    ]
    return 1 / max(norms[0], 1e-300), max(norms[1], 1e-300)
