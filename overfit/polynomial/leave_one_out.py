"""Leave-one-out errors without n refits.

Leaving row i out turns its residual eᵢ into eᵢ / (1 − hᵢ), where hᵢ is its leverage. The few rows
whose 1 − hᵢ is lost to rounding, such as a far outlier, are refitted in earnest.
"""

from collections.abc import Iterator

import numpy as np

from .basis import Basis, blocks
from .candidates import Candidates, Family
from .factor import Factor
from .factorize import augmented_blocks
from .graded_basis import GradedBasis
from .inputs import Data, Floats, Mask


def held_out_errors(
    data: Data,
    basis: Basis,
    factor: Factor,
    candidates: Candidates,
    families: list[Family],
    unscored: Mask | None = None,
) -> Iterator[Floats]:
    """Each row's error when left out, times the root of its weight: blocks of (candidates, rows).

    An error is infinite where the other rows do not determine the prediction. So is then the
    candidate's mean, and its later rows are not refitted. Each block overwrites the last.
    """
    hopeless = np.zeros(len(candidates.degrees), dtype=bool)
    runs = blocks(data.n, basis.size + len(hopeless))
    shortcuts = [_Shortcut(family, data, runs) for family in families]
    for rows, block in augmented_blocks(basis, data, runs):
        parts, doubts = zip(*[shortcut.errors(block) for shortcut in shortcuts], strict=True)
        errors = parts[0] if len(parts) == 1 else np.vstack(parts)
        if unscored is not None:
            errors[:, unscored[rows]] = 0
        if any(doubts):
            doubtful = np.flatnonzero(np.isnan(errors).any(axis=0))
            for row in doubtful:
                unknown = np.isnan(errors[:, row])
                errors[unknown & hopeless, row] = np.inf
                if (unknown := unknown & ~hopeless).any():
                    chosen = candidates.subset(np.flatnonzero(unknown), 1 / len(doubtful))
                    errors[unknown, row] = _refit(data, rows.start + row, basis, factor, chosen)
                    hopeless |= np.isinf(errors[:, row])
        yield errors


class _Shortcut:
    """e / (1 − h). Each is what a fit loses of the components Q, plus a part outside Q."""

    def __init__(self, family: Family, data: Data, runs: list[slice]) -> None:
        self.directions, self.projections = family.orthonormal
        doubtful = min(1e7 * family.error, 1e-3)
        # Where nothing is outside Q, 1 − h is a sum of squares and needs no subtraction.
        self.square = len(family.projections) == data.n and doubtful < 1e-3
        self.doubtful = np.full((family.lost.shape[1], 1), doubtful)
        if self.square:
            self.doubtful = np.maximum(
                1e-9 * self.doubtful, 1e-6 * family.lost.max(axis=0)[:, None]
            )
        graded = isinstance(family.basis, GradedBasis)
        self.own_blocks = augmented_blocks(family.basis, data, runs) if graded else None
        self.to_slack = np.vstack([family.lost, np.ones(family.lost.shape[1])]).T
        self.to_residual = self.to_slack * np.append(self.projections, 1.0)
        self.memory = np.empty((2, len(self.to_slack) * runs[0].stop))

    def errors(self, block: Floats) -> tuple[Floats, bool]:
        """The errors, NaN where rounding leaves one in doubt; and whether there may be such."""
        block = block if self.own_blocks is None else next(self.own_blocks)[1]
        p, rank = self.directions.shape
        parts = np.zeros((rank + 1, block.shape[1]))
        q, outside = parts[:-1], parts[-1]
        np.matmul(self.directions.T, block[:p], out=q)
        if not self.square:
            np.subtract(block[-1], self.projections @ q, out=outside)
        shape = len(self.to_slack), block.shape[1]
        errors, slack = (each[: shape[0] * shape[1]].reshape(shape) for each in self.memory)
        np.matmul(self.to_residual, parts, out=errors)
        q *= q
        if not self.square:
            np.subtract(1, q.sum(axis=0), out=outside)
        np.matmul(self.to_slack, parts, out=slack)
        if doubt := bool(outside.min() < self.doubtful[0, 0]):
            slack[slack < self.doubtful] = np.nan
        errors /= slack
        return errors, doubt


def _refit(data: Data, row: int, basis: Basis, factor: Factor, candidates: Candidates) -> Floats:
    if data.n == 1:
        return np.full(len(candidates.degrees), np.inf)
    others = data.take(np.delete(np.arange(data.n), row))
    own, without = candidates.factorise(others)
    one = slice(row, row + 1)
    predicted = candidates.fit(own, without, others)[0](data.x[:, one])[:, 0]
    errors = (data.target(one) - predicted) * np.sqrt(
        1 if data.weights is None else data.weights[row]
    )
    sizes = candidates.sizes(basis)
    needed = without.ranks(sizes) < factor.ranks(sizes)
    return np.where(needed & np.equal(candidates.alphas, 0), np.inf, errors)
