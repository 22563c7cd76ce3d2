"""A basis for polynomials that stays well conditioned on the data it was picked from.

Along one input it is Newton's: N₀ = 1 and Nⱼ₊₁ = Nⱼ · (x − nodeⱼ) · scaleⱼ. Each node is the data
point where the column before it is largest (a Leja point), so every new column vanishes where the
earlier ones peak, and the columns stay far from parallel on clusters and outliers too. Only
differences of x enter, so its origin costs no digits. The scales are powers of two, and exact.

With several inputs the columns are products of these, ordered by total degree. The basis of a lower
degree is therefore a prefix of the basis of a higher one. The terms that an input with few levels
makes redundant, such as a dummy's square, have columns that are exactly zero on the data.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import idamax

from .inputs import Floats, Indices

_LEJA_ROWS = 16384


def size(inputs: int, degree: int) -> int:
    """The number of coefficients of a polynomial."""
    return math.comb(inputs + degree, degree)


def blocks(end: int, width: int, start: int = 0) -> list[slice]:
    """Runs of rows, short enough for `width` numbers a row to stay in the processor's cache."""
    step = max(512, min(8192, 2**18 // width))
    return [slice(first, min(first + step, end)) for first in range(start, end, step)]


@lru_cache(maxsize=32)
def total_degree_powers(inputs: int, degree: int) -> Indices:
    """Each monomial's exponents, (p, inputs), in the order of scikit-learn's PolynomialFeatures."""
    powers = np.array(
        [
            np.bincount(np.array(factors, dtype=np.intp), minlength=inputs)
            for total in range(degree + 1)
            for factors in combinations_with_replacement(range(inputs), total)
        ]
    )
    powers.flags.writeable = False
    return powers


@lru_cache(maxsize=32)
def products(inputs: int, degree: int) -> list[tuple[slice, int, slice, int, slice]]:
    """Steps that build the basis: columns[made] = tables[input][power] · tables[other][rest].

    The tables are each input's Newton columns, and then the columns themselves. There, `rest` are
    those of lower degree that use only later inputs. They end their degree's run.
    """
    steps, start = [], 1
    for total in range(1, degree + 1):
        for axis, power in product(range(inputs - 2), range(total, 0, -1)):
            count, end = size(inputs - axis - 2, total - power), size(inputs, total - power)
            made, rest = slice(start, start + count), slice(end - count, end)
            steps.append((made, axis, slice(power, power + 1), inputs, rest))
            start += count
        made, start = slice(start, start + total + 1), start + total + 1  # of the last two inputs
        steps.append((made, inputs - 2, slice(total, None, -1), inputs - 1, slice(total + 1)))
    return steps


@dataclass(frozen=True)
class Axis:
    """The Newton basis of one input."""

    nodes: Floats
    scales: Floats

    @classmethod
    def of(cls, values: Floats, degree: int) -> "Axis":
        """Pick the nodes from `values`."""
        if len(values) > _LEJA_ROWS:  # a tournament: each run of rows enters its own Leja points
            runs = np.array_split(values, len(values) // _LEJA_ROWS + 1)
            values = np.concatenate([cls.of(run, degree + 1).nodes for run in runs])
        # Starting in the middle makes N₁ nearly orthogonal to the constant.
        column = np.ones(len(values))
        node = values[np.abs(values - (column / len(values)) @ values).argmin(), ...]
        if node == 1 and np.array_equal(np.unique(values), [0, 1]):
            node = values[values.argmin(), ...]  # so that products of one-hot columns vanish
        nodes, before = [], 0
        scales: list[float] = []
        for _ in range(degree):
            nodes.append(node.item())
            column *= values - node
            peak = idamax(column)
            if not (height := column.item(peak)):
                # Every distinct value is a node, so this column and the rest vanish on the data.
                scales.append(scales[0] if scales else 2.0 ** -max(math.frexp(node)[1], 0))
                continue
            node, exponent = values[peak, ...], max(math.frexp(height)[1], -960)
            scales.append(2.0 ** (before - exponent))
            before = exponent
            if abs(exponent) > 20:  # only now is the scaling worth a pass: it averts overflow
                column *= 2.0**-exponent
                before = 0
        return cls(np.array(nodes), np.array(scales))

    def columns(self, values: NDArray[Any], out: Floats | None = None) -> Floats:
        """N₀ … N_degree at `values`, one to a row."""
        out = np.empty((len(self.nodes) + 1, len(values)), values.dtype) if out is None else out
        out[0] = 1
        factors = np.subtract(values, self.nodes[:, None], out=out[1:])
        factors *= self.scales[:, None]
        if len(values) < 200:  # one slow call beats a fast one for each degree
            return np.multiply.accumulate(out, out=out)
        for before, column in pairwise(factors):
            column *= before
        return out


@dataclass(frozen=True)
class Basis:
    """Products of one Newton basis for each input, up to a total degree."""

    axes: tuple[Axis, ...]
    degree: int

    @classmethod
    def of(cls, x: Floats, degree: int) -> "Basis":
        return cls(tuple([Axis.of(values, degree) for values in x]), degree)

    @classmethod
    def monomials(cls, origin: Floats, unit: Floats, degree: int) -> "Basis":
        """The monomials of (x − origin) / unit: every node is the origin."""
        ones, moves = np.ones(degree), zip(origin, unit, strict=True)
        return cls(tuple(Axis(ones * o, ones / u) for o, u in moves), degree)

    @property
    def size(self) -> int:
        return size(len(self.axes), self.degree)

    @property
    def sizes(self) -> list[int]:
        """The size at each degree up to its own."""
        return [size(len(self.axes), degree) for degree in range(self.degree + 1)]

    @property
    def powers(self) -> Indices:
        return total_degree_powers(len(self.axes), self.degree)

    def leading(self, degree: int) -> "Basis":
        """The basis of a lower degree."""
        return Basis(tuple(Axis(a.nodes[:degree], a.scales[:degree]) for a in self.axes), degree)

    def moved(self, origin: Floats, unit: Floats) -> "Basis":
        """The same basis, as a function of (x − origin) / unit."""
        moves = zip(self.axes, origin, unit, strict=True)
        return Basis(tuple(Axis((a.nodes - o) / u, a.scales * u) for a, o, u in moves), self.degree)

    def columns(self, x: NDArray[Any], out: Floats | None = None) -> Floats:
        """The transposed design matrix, (p, m), at inputs (k, m)."""
        if len(self.axes) == 1:
            return self.axes[0].columns(x[0], out)
        out = np.empty((self.size, x.shape[1]), x.dtype) if out is None else out
        out[0] = 1
        tables = [*(axis.columns(values) for axis, values in zip(self.axes, x, strict=True)), out]
        for made, axis, power, other, rest in products(len(self.axes), self.degree):
            np.multiply(tables[other][rest], tables[axis][power], out=out[made])
        return out

    def evaluate(self, coefficients: Floats, x: Floats) -> Floats:
        """Values (m,) for coefficients (p,), or (count, m) for coefficients (p, count)."""
        values = np.empty((*coefficients.shape[1:], x.shape[1]))
        for rows in blocks(x.shape[1], self.size):
            np.matmul(coefficients.T, self.columns(x[:, rows]), out=values[..., rows])
        return values
