"""Ridge as a problem in the monomials' coefficients, and the matrix that it is solved from."""

from functools import cached_property

import numpy as np

from .basis import Basis
from .design import Design
from .factorize import augmented_blocks, triangle
from .inputs import Data, Floats
from .monomials import from_monomials, to_monomials

_HELD_NUMBERS = 2**23  # the largest design matrix that is held whole: 64 MiB


def factor_suffices(design: Design) -> bool:
    """Whether the factor is a shorter form of the rows that tells all they do of any polynomial."""
    return design.data.n >= 5 * design.size and design.factor.sound


class RidgeSystem:
    """‖Aγ − z‖² + residual + α‖γ[1:]‖², where the monomials' coefficients are β = span · γ.

    A is the monomials at the rows. Where the factor suffices it is RT instead, with T the monomials
    written in the basis, and where the rows are many it is the R of their QR.
    """

    @np.errstate(over="ignore", invalid="ignore")  # the solver finds what overflows
    def __init__(self, design: Design) -> None:
        data, suffices = design.data, factor_suffices(design)
        self.design, self.data, self.residual = design, data, 0.0
        self.monomials = monomials = Basis.monomials(data.origin, data.spread, design.degree)
        few = data.n <= max(2000, 20 * monomials.size) and data.n * monomials.size <= _HELD_NUMBERS
        # The fit is kept in the factor's basis, unless only the monomials can predict everywhere.
        determined = suffices and design.factor.determined
        self.in_factor = determined or (suffices and design.closed)
        self.in_rows = few and not self.in_factor
        if suffices and not self.in_rows:
            factor, t = design.factor, from_monomials(design.basis.moved(data.origin, data.spread))
            self.a, self.z, self.residual = factor.r @ t, factor.z, factor.residual
            self.lengths = factor.lengths @ np.abs(t)  # of A's columns, had nothing cancelled
        else:
            rows = augmented_blocks(monomials, data, [slice(0, data.n)])
            whole = next(rows)[1].T if self.in_rows else triangle(monomials, data)
            self.a, self.z = whole[:, :-1], whole[:, -1]
            self.lengths = np.linalg.norm(self.a, axis=0)
        self.span = None if determined else _span(monomials, data)
        if self.span is not None:
            self.a, self.lengths = self.a @ self.span, self.lengths @ np.abs(self.span)

    @cached_property
    def work(self) -> int:
        """About how many multiplications one fit in extended precision takes."""
        p = self.monomials.size
        return (p + (p if self.in_factor else self.data.n)) * p * p


def _span(monomials: Basis, data: Data) -> Floats | None:
    """Orthonormal columns that span the β which dummies do not make redundant; None for all β.

    A dummy is its own square, and one-hot columns add up to 1. The penalty keeps β out of such
    relations, but rounding would break them once they multiply large powers of other inputs. So the
    monomials that share those powers are replaced by as many mixes as are independent.
    """
    if monomials.degree < 2 or not (dummies := data.dummies).any():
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


def singular_range(design: Design) -> tuple[float, float]:
    """The least and greatest singular value of the centred monomials, or bounds on them."""
    basis, factor = design.basis.moved(design.data.origin, design.data.spread), design.factor
    with np.errstate(all="ignore"):
        inverse, a = to_monomials(basis, factor.directions), factor.r @ from_monomials(basis)
    norms = [
        float(np.linalg.norm(m[1:, 1:], 2)) if np.isfinite(m).all() else 1e300 for m in (inverse, a)
    ]
    return 1 / max(norms[0], 1e-300), max(norms[1], 1e-300)
