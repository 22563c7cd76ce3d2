"""Leave-one-out errors without n refits.

Leaving row i out turns its residual eᵢ into eᵢ / (1 − hᵢ), where hᵢ is its leverage. The few rows
whose 1 − hᵢ is lost to rounding, such as a far outlier, are refitted in earnest.
"""

from collections.abc import Iterator

import numpy as np

from .basis import Basis
from .candidates import Candidates, Family
from .factor import Factor, augmented_blocks
from .inputs import Data, Floats


def held_out_errors(
    data: Data, basis: Basis, factor: Factor, candidates: Candidates, families: list[Family]
) -> Iterator[Floats]:
    """Each row's error when left out, times the root of its weight: blocks of (candidates, rows).

    An error is infinite where the other rows do not determine the prediction. So is then the
    candidate's mean, and its later rows are not refitted.
    """
    doubtful = min(1e7 * factor.error, 1e-3)
    hopeless = np.zeros(len(candidates.degrees), dtype=bool)
    for rows, block in augmented_blocks(basis, data, len(hopeless)):
        parts = [_shortcut(family, block, data.n, doubtful) for family in families]
        errors = parts[0] if len(parts) == 1 else np.vstack(parts)
        if np.isnan(errors.min()):
            for row in np.flatnonzero(np.isnan(errors).any(axis=0)):
                unknown = np.isnan(errors[:, row])
                errors[unknown & hopeless, row] = np.inf
                if (unknown := unknown & ~hopeless).any():
                    chosen = candidates.subset(np.flatnonzero(unknown))
                    errors[unknown, row] = _refit(data, rows.start + row, basis, factor, chosen)
                    hopeless |= np.isinf(errors[:, row])
        yield errors


def _shortcut(family: Family, block: Floats, n: int, doubtful: float) -> Floats:
    """e / (1 − h), or NaN where rounding leaves that in doubt."""
    p, rank = family.directions.shape
    # Both e and 1 − h are a part outside Q, in the last row here, plus what a fit loses of Q.
    parts = np.empty((rank + 1, block.shape[1]))
    q = np.matmul(family.directions.T, block[:p], out=parts[:-1])
    lost = np.vstack([family.lost, np.ones(family.lost.shape[1])]).T
    square = rank == n  # then nothing is outside Q, exactly
    parts[-1] = 0.0 if square else block[-1] - family.projections @ q
    errors: Floats = (lost * np.append(family.projections, 1.0)) @ parts
    q *= q
    parts[-1] = 0.0 if square else 1 - q.sum(axis=0)
    slack = lost @ parts
    if parts[-1].min() < doubtful:
        slack[slack <= (doubtful * 1e-9 if square else doubtful)] = np.nan
    errors /= slack
    return errors


def _refit(data: Data, row: int, basis: Basis, factor: Factor, candidates: Candidates) -> Floats:
    if data.n == 1:
        return np.full(len(candidates.degrees), np.inf)
    own, without = candidates.factorise(data.take(np.delete(np.arange(data.n), row)))
    one = slice(row, row + 1)
    predicted = own.evaluate(candidates.solve(own, without)[0], data.x[:, one])[:, 0]
    errors = (data.target(one) - predicted) * np.sqrt(
        1 if data.weights is None else data.weights[row]
    )
    sizes = candidates.sizes(basis)
    needed = without.pivots.searchsorted(sizes) < factor.pivots.searchsorted(sizes)
    return np.where(needed & np.equal(candidates.alphas, 0), np.inf, errors)
