"""Arithmetic in pairs of floats, for the residuals that iterative refinement needs."""

import numpy as np

from .basis import Basis, products
from .inputs import EPSILON, Floats

Pair = tuple[Floats, Floats]  # high + low, with about 24 more bits than one float


def columns(basis: Basis, x: Floats) -> Pair:
    """`Basis.columns`, for a basis whose scales are powers of two."""
    highs, lows = [], []
    for axis, values in zip(basis.axes, x, strict=True):
        high, scales = axis.columns(values), axis.scales[:, None]
        low, steps = np.zeros(high.shape), two_sum(values * scales, -axis.nodes[:, None] * scales)
        low[1:] = multiply((high[:-1], low[:-1]), steps)[1]  # each product's own rounding error
        for before, column, step in zip(low, low[1:], steps[0], strict=False):
            column += before * step  # and the one that it inherits
        highs.append(high)
        lows.append(low)
    if len(x) > 1:
        high, low = np.ones((basis.size, x.shape[1])), np.zeros((basis.size, x.shape[1]))
        highs, lows = [*highs, high], [*lows, low]
        for made, one, power, other, rest in products(len(x), basis.degree):
            factor = highs[one][power], lows[one][power]
            high[made], low[made] = multiply((highs[other][rest], lows[other][rest]), factor)
    return high, low


def two_sum(a: Floats, b: Floats | float) -> Pair:
    """a + b and its rounding error (Knuth)."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def add(a: Pair, b: Pair) -> Pair:
    total, error = two_sum(a[0], b[0])
    return two_sum(total, error + (a[1] + b[1]))


def multiply(a: Pair, b: Pair) -> Pair:
    """Heads of 26 bits multiply exactly, and the rest is too small for its rounding to matter."""
    heads = [(high.view(np.int64) & -(2**27)).view(np.float64) for high in (a[0], b[0])]
    tails = (a[0] - heads[0]) + a[1], (b[0] - heads[1]) + b[1]
    product = a[0] * b[0]
    return product, (heads[0] * heads[1] - product) + (heads[0] * tails[1] + tails[0] * b[0])


def coarse(a: Pair, terms: int) -> Pair:
    """Split off a head on so coarse a grid that a sum of `terms` products of heads is exact."""
    bits = (52 - terms.bit_length()) // 2
    shift = np.ldexp(1.5, np.frexp(max(a[0].max(), -a[0].min()))[1] + 52 - bits)
    head = (a[0] + shift) - shift
    return head, (a[0] - head) + a[1]


def dot(matrix: Pair, vector: Pair, terms: int) -> Pair:
    """A coarse matrix times a vector."""
    head, tail = coarse(vector, terms)
    return two_sum(matrix[0] @ head, matrix[0] @ tail + matrix[1] @ vector[0])


def misfit(targets: Floats, matrix: Pair, solutions: Floats) -> tuple[Floats, Floats]:
    """targets − matrix · solutions, with little lost where they cancel; and its rounding error."""
    widths = _power_of_two(matrix[0])
    heights = _power_of_two(solutions * widths[:, None])
    scaled = solutions * widths[:, None] / heights
    head, tail = coarse((matrix[0] / widths, matrix[1] / widths), len(scaled))
    top, bottom = coarse((scaled, np.zeros(1)), len(scaled))
    rest = (targets / heights - head @ top) - (head @ bottom + tail @ scaled)
    inexact = np.abs(tail) + 2.0**-22 * np.abs(head)  # the matrix is itself rounded, as pairs
    return rest * heights, EPSILON * np.sqrt(head**2 @ bottom**2 + inexact**2 @ scaled**2) * heights


def _power_of_two(matrix: Floats) -> Floats:
    """The size of each column, as a number by which division is exact."""
    return np.asarray(np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis=0))[1]))
