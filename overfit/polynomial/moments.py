"""The Gram matrix of two inputs from their moments, in a third of the multiplications.

Each entry is the sum over the rows of a polynomial of degree 2d. The sums of the Chebyshev products
Tₐ(u) T_b(v), with a and b up to 2d, fix all such sums, and are one small matrix product a block.
They turn into weights that give a Chebyshev grid the same moments as the rows, and the Gram matrix
of that small weighted grid is the one sought.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from .basis import Basis, blocks
from .inputs import Data, Floats


class MomentGrid:
    """The grid over the box that holds the rows."""

    def __init__(self, basis: Basis, x: Floats) -> None:
        low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
        self.degree, self.centre, self.radius = basis.degree, (low + high) / 2, (high - low) / 2
        nodes = chebpts1(2 * basis.degree + 1)
        self.to_weights = np.linalg.inv(chebvander(nodes, 2 * basis.degree))
        grid = np.reshape(np.meshgrid(nodes, nodes, indexing="ij"), (2, -1))
        self.columns = basis.moved(self.centre[:, 0], self.radius[:, 0]).columns(grid)

    def magnification(self, gram: Floats) -> float:
        """How many times its usual rounding error this Gram matrix has, if made from moments.

        The errors follow the columns' size on the grid, where the rows may never be.
        """
        sizes = np.mean(self.columns**2, axis=1) * gram[0, 0]
        return float(np.max(sizes / np.maximum(gram.diagonal()[:-1], 0)))

    def gram(self, data: Data, start: int, end: int) -> Floats:
        """[B y]ᵀ[B y] of a stretch of rows."""
        top, runs = 2 * self.degree + 1, blocks(end, 64, start)
        width = top + self.degree + 1  # the first input's Tₐ, and then those up to d times y
        memory = np.empty(2 * width * (runs[0].stop - start))
        sums, squares = np.zeros((top, width)), 0.0
        for rows in runs:
            y = data.target(rows)
            t = memory[: 2 * width * len(y)].reshape(width, 2, -1)
            t[0], t[1] = 1, (data.x[:, rows] - self.centre) * (1 / self.radius)
            twice = 2 * t[1]
            for before, last, following in zip(t[: top - 2], t[1:], t[2:], strict=False):
                np.multiply(twice, last, out=following)
                following -= before
            np.multiply(t[: width - top, 0], y, out=t[top:, 0])
            if data.weights is not None:
                t[:top, 1] *= data.weights[rows]
            sums += t[:top, 1] @ t[:, 0].T
            squares += y @ (y * t[0, 1])
        weights, targets = (
            (self.to_weights[: len(part)].T @ part @ self.to_weights).ravel()
            for part in (sums.T[:top], sums.T[top:])
        )
        edge = self.columns @ targets
        inner = (self.columns * weights) @ self.columns.T
        return np.block([[inner, edge[:, None]], [edge, squares]])
