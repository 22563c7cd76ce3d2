"""Changing between coefficients in the basis and coefficients of monomials."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .basis import Axis, Basis, total_degree_powers
from .inputs import Floats, Indices


def to_monomials(
    basis: Basis, coefficients: NDArray[Any], number: Callable[[float], Any] = float
) -> NDArray[Any]:
    """Expand one polynomial, (p,), or several, (p, count), in the arithmetic of `number`."""
    c = coefficients.copy()
    for index, level, lower, upper in _horner_steps(len(basis.axes), basis.degree):
        axis = basis.axes[index]  # multiply by (x − node) · scale
        c[upper] = raised = c[upper] * number(axis.scales[level])
        c[lower] -= raised * number(axis.nodes[level])
    return c


@lru_cache(maxsize=8)
def _horner_steps(inputs: int, degree: int) -> list[tuple[int, int, Indices, Indices]]:
    """For each input and node, last node first: the terms past it, and those one power lower."""
    powers, steps = total_degree_powers(inputs, degree), []
    place = {row.tobytes(): index for index, row in enumerate(powers)}
    for index in range(inputs):
        upper = np.flatnonzero(powers[:, index])
        lowered = powers[upper]
        lowered[:, index] -= 1
        lower = np.array([place[row.tobytes()] for row in lowered], dtype=np.intp)
        for level in reversed(range(degree)):
            active = lowered[:, index] >= level
            steps.append((index, level, lower[active], upper[active]))
    return steps


def from_monomials(basis: Basis) -> NDArray[Any]:
    """T, (p, p), each of whose columns is a monomial written in the basis."""
    powers = basis.powers
    if len(basis.axes) == 1:
        return _powers_in(basis.axes[0])
    foreign = (powers > 0).astype(np.float64) @ (powers == 0).T.astype(np.float64)
    # No column with an input that the monomial lacks. The arithmetic is that of the nodes.
    t = np.where(foreign == 0, 1, 0).astype(basis.axes[0].nodes.dtype)
    for axis, own in zip(basis.axes, powers.T, strict=True):
        t[:, own > 0] *= _powers_in(axis)[:, own[own > 0]][own]
    return t


def _powers_in(axis: Axis) -> Floats:
    table = np.zeros((len(axis.nodes) + 1, len(axis.nodes) + 1), axis.nodes.dtype)
    table[0, 0] = 1
    for before, row in pairwise(table):  # x Nᵢ = nodeᵢ Nᵢ + Nᵢ₊₁ / scaleᵢ
        row[:-1] = before[:-1] * axis.nodes
        row[1:] += before[:-1] / axis.scales
    return table.T
