"""An image averaged down to cells, and polynomials on them.

A basis function is a product Rₐ(row)·C_c(column), so each weighted moment

    Σᵢⱼ wᵢⱼ · Rₐ(i) R_b(i) · C_c(j) C_d(j)

is an entry of (products of row functions) · w · (products of column functions)ᵀ. Two matrix
products thus give the whole Gram matrix, and the design matrix is never formed.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import NDArray

from overfit.polynomial.basis import total_degree_powers
from overfit.polynomial.inputs import Indices

Floats = NDArray[Any]  # float64, or float32 where that is enough
Flags = NDArray[np.bool_]


def cuts(length: int, most: int) -> Indices:
    """The edges of at most `most` nearly equal runs, which read the same from either end."""
    runs = length if length <= most else length // -(-length // most)
    if runs < length:
        runs -= 1 - runs % 2  # with an odd number, no edge falls halfway between two pixels
    return np.rint(np.linspace(0, length, runs + 1)).astype(np.intp)


@dataclass(frozen=True)
class Cells:
    """A partition of an array into rectangles."""

    rows: Indices
    columns: Indices

    @classmethod
    def of(cls, shape: tuple[int, ...], most: int) -> Self:
        return cls(cuts(shape[0], most), cuts(shape[1], most))

    @property
    def areas(self) -> Floats:
        return np.outer(np.diff(self.rows), np.diff(self.columns)).astype(float)

    def sums(self, values: NDArray[Any], where: Flags | None = None) -> Floats:
        """The sum over each cell. It goes band by band, so as to copy nothing large."""
        bands = np.empty((len(self.rows) - 1, values.shape[1]))
        for band, start, stop in zip(bands, self.rows, self.rows[1:], strict=False):
            part = values[start:stop]
            part = part if where is None else np.where(where[start:stop], part, 0)
            part.sum(axis=0, dtype=float, out=band)
        return np.add.reduceat(bands, self.columns[:-1], axis=1)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each cell's value at each of its pixels."""
        return values.repeat(np.diff(self.columns), axis=1).repeat(np.diff(self.rows), axis=0)


@dataclass(frozen=True)
class Basis:
    """Products of row and column functions, in order of total degree."""

    rows: Floats  # (functions, positions)
    columns: Floats
    powers: Indices  # (size, 2)

    @classmethod
    def of(cls, shape: tuple[int, ...], degree: int) -> Self:
        """On a grid of pixels. Along a short side the degree stays below half the length."""
        rows, columns = (_chebyshev(n, min(degree, (n - 1) // 2)) for n in shape)
        powers = total_degree_powers(2, degree)
        return cls(rows, columns, powers[np.all(powers < (len(rows), len(columns)), axis=1)])

    def averaged(self, cells: Cells) -> Self:
        """Each function's mean over each cell, so that averaging the image biases nothing."""
        rows, columns = (
            np.add.reduceat(functions, edges[:-1], axis=1) / np.diff(edges)
            for functions, edges in ((self.rows, cells.rows), (self.columns, cells.columns))
        )
        return replace(self, rows=rows, columns=columns)

    def up_to(self, degree: int) -> Self:
        first = slice(degree + 1)
        return type(self)(self.rows[first], self.columns[first], self.powers[: self.size(degree)])

    @property
    def degree(self) -> int:
        return int(self.powers[-1].sum())

    def size(self, degree: int) -> int:
        """How many of the functions have at most this degree."""
        return int(np.count_nonzero(self.powers.sum(axis=1) <= degree))

    def gram(
        self, values: Floats, weights: Floats, part: tuple[Indices, Indices] | None = None
    ) -> Floats:
        """The weighted Gram matrix of [basis | values], over some rows and columns or all."""
        rows, columns, (row_pairs, column_pairs, entries) = self.rows, self.columns, self._pairs
        if part is not None:
            down, across = part
            rows, row_pairs = rows[:, down], row_pairs[:, down]
            columns, column_pairs = columns[:, across], column_pairs[:, across]
            values, weights = values[down].take(across, 1), weights[down].take(across, 1)
        weighted = weights * values
        gram = np.empty((len(self.powers) + 1,) * 2)
        gram[:-1, :-1] = (row_pairs @ weights @ column_pairs.T).take(entries)
        gram[-1, :-1] = gram[:-1, -1] = (rows @ weighted @ columns.T)[tuple(self.powers.T)]
        gram[-1, -1] = np.vdot(weighted, values)
        return gram

    def moments_by_line(self, values: Floats) -> tuple[Floats, Floats]:
        """The sum of values times each function: along each row, and along each column."""
        down, across = self.powers.T
        return (
            self.rows[down] * (self.columns @ values.T)[across],
            self.columns[across] * (self.rows @ values)[down],
        )

    def surface(self, coefficients: Floats, dtype: Any = float) -> Floats:
        """The polynomial with these leading coefficients, at every position."""
        table = np.zeros((len(self.rows), len(self.columns)))
        table[tuple(self.powers[: len(coefficients)].T)] = coefficients
        surface: Floats = (self.rows.T @ table).astype(dtype) @ self.columns.astype(dtype)
        return surface

    def variance(self, covariance: Floats) -> Floats:
        """The variance of the surface at every position, given that of its coefficients."""
        row_pairs, column_pairs, entries = self._pairs
        table = np.bincount(entries.ravel(), covariance.ravel(), len(row_pairs) * len(column_pairs))
        variance: Floats = row_pairs.T @ table.reshape(len(row_pairs), -1) @ column_pairs
        return np.maximum(variance, 0, out=variance)

    @cached_property
    def _pairs(self) -> tuple[Floats, Floats, Indices]:
        """Products of two functions along each side, and which pair of them each moment takes."""
        products, places = [], []
        for functions, powers in zip((self.rows, self.columns), self.powers.T, strict=True):
            first, second = np.triu_indices(len(functions))
            place = np.empty((len(functions),) * 2, np.intp)
            place[first, second] = place[second, first] = np.arange(len(first))
            products.append(functions[first] * functions[second])
            places.append(place[np.ix_(powers, powers)])
        return products[0], products[1], places[0] * len(products[1]) + places[1]


def _chebyshev(length: int, degree: int) -> Floats:
    """Chebyshev polynomials swing equally everywhere, so one penalty suits corners and middle."""
    functions: Floats = chebvander(np.linspace(-1, 1, length), degree).T.copy()
    functions[1:] *= np.sqrt(2)
    return functions
