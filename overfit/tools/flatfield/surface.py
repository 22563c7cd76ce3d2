"""The surface through the background: its degree, and how far it can be trusted.

Both come from leaving out blocks of the image. Single pixels would not do: where noise is
correlated, a pixel's neighbours give it away, and the highest degree always wins. A fold takes
every fifth block both ways. Blocks are small, so as to leave no larger hole than an object would,
unless the noise is correlated over a fair part of one.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from overfit.polynomial.factor import Factor
from overfit.polynomial.inputs import Indices
from overfit.polynomial.selection import Curve

from .grid import Basis, Flags, Floats
from .peak import sample
from .shrinkage import Shrinkage, factor_of, least_penalty

PERIOD = 5
MANY_BLOCKS = 15  # along each side; an odd number can be laid out the same from either end
GRAINS_PER_BLOCK = 8  # independent patches of noise that a small block must hold
LOOKAHEAD = 3  # degrees past the simplest that may still be added
NEGLIGIBLE = 0.01  # a squared change to the surface, as a share of its variance
CAUTION = 1.5  # on the variance, which takes the choice of the background to be right
CONDITION_LIMIT = 1e5  # of a fit without a penalty; a Gram matrix squares it
ROUNDING = 1e-13  # of a sum of squares taken from a Gram matrix, as a share of the values' own


@dataclass(frozen=True)
class Surface:
    coefficients: Floats
    variance: Floats  # at each cell
    degree: int
    curve: Curve
    band: float  # the median half-width of its 95% band, over the background


def draft_surface(basis: Basis, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The shrunken surface and its variance at each cell, without choosing a degree."""
    basis, shrinkage, gram = _shrunken(basis, values, weights, 1)
    factor = factor_of(gram)
    covariance = shrinkage.noise * factor.directions @ factor.directions.T
    return basis.surface(factor.solve(len(basis.powers))), basis.variance(covariance)


def fit_surface(basis: Basis, values: Floats, weights: Floats, degree: int | None) -> Surface:
    """The shrunken fit of a degree chosen here, or the least-squares fit of a given one."""
    basis, shrinkage, gram = _shrunken(basis, values, weights, max(degree or 0, LOOKAHEAD))
    sizes = [basis.size(each) for each in range(basis.degree + 1)]
    factor = factor_of(gram)
    # A cell's squared residual is the noise at the finest scale. Their sum over the noise at the
    # scale of the surface is the number of independent patches.
    fine = factor.residual > GRAINS_PER_BLOCK * MANY_BLOCKS**2 * shrinkage.noise
    layout = _folds(weights > 0, MANY_BLOCKS if fine else PERIOD)
    folds = np.array([basis.gram(values, weights, fold) for fold in layout])
    fits, left_out = factor.solutions(sizes).T, _left_out(gram, folds, sizes)
    curve = _curve(left_out, folds)
    if degree is None:
        degree = _choose(curve, fits, left_out)
        fit, without = fits[degree], left_out[:, degree]
    else:
        fit, without = _least_squares(folds, basis.size(degree), degree)

    # Two estimates of the covariance are averaged. The jackknife assumes nothing about the noise,
    # but is blind where there is no background. The posterior, noise · (Gram + penalty)⁻¹, is not,
    # and it counts the bias of shrinkage. The bias of stopping at this degree is added.
    jackknife = _jackknife(fit, without)
    inverse = factor.directions @ factor.directions.T
    covariances = [(jackknife + shrinkage.noise * inverse) / 2]
    # Both miss the noise that a sensor adds to a whole row or column, which no block holds alone.
    # With mᵢ the residuals' moments along line i, its covariance is inverse · Σ mᵢmᵢᵀ · inverse.
    for moments in basis.moments_by_line(weights * (values - basis.surface(fits[-1]))):
        shifts = inverse @ moments
        covariances.append(shifts @ shifts.T)
    bias = np.outer(fits[-1] - fit, fits[-1] - fit)
    variance = reduce(np.maximum, (basis.variance(CAUTION * each + bias) for each in covariances))
    band = 1.96 * float(np.median(sample(variance, weights > 0))) ** 0.5
    return Surface(fit, variance, degree, curve, band)


def _shrunken(
    basis: Basis, values: Floats, weights: Floats, least_degree: int
) -> tuple[Basis, Shrinkage, Floats]:
    """The basis without the terms that shrink to nothing, and its Gram matrix with the penalty."""
    gram = basis.gram(values, weights)
    shrinkage = Shrinkage.of(gram, basis.powers)
    basis = basis.up_to(max(shrinkage.reach, least_degree))
    return basis, shrinkage, _leading(gram + shrinkage.penalty, len(basis.powers))


def _leading(grams: Floats, size: int) -> Floats:
    """Gram matrices of [basis | values], for the first `size` functions."""
    kept = np.r_[:size, -1]
    return grams[..., kept[:, None], kept]


def _folds(background: Flags, blocks: int) -> list[tuple[Indices, Indices]]:
    """The rows and columns of each fold's blocks, laid over the rectangle of the background."""
    strips = []
    for occupied in (np.flatnonzero(background.any(axis=axis)) for axis in (1, 0)):
        lines = np.arange(occupied[0], occupied[-1] + 1)
        count = min(len(lines), blocks)
        block = (2 * (lines - lines[0]) + 1) * count // (2 * len(lines))
        strips.append([lines[block % PERIOD == phase] for phase in range(PERIOD)])
    return [fold for fold in product(*strips) if background[np.ix_(*fold)].any()]


def _left_out(gram: Floats, folds: Floats, sizes: list[int]) -> Floats:
    """Coefficients by (fold left out, size, term)."""
    return np.array([factor_of(gram - fold).solutions(sizes).T for fold in folds])


def _curve(left_out: Floats, folds: Floats) -> Curve:
    """Mean squared errors by degree, in which a fold counts as much as the background in it."""
    gram = folds.sum(axis=0)
    weights = folds[:, :1, 0]  # the first function is 1
    # With v = [coefficients | −1], the weighted sum of squared residuals is vᵀ·Gram·v.
    v = np.dstack([left_out, np.full(left_out.shape[:2], -1.0)])
    held_out, everywhere = (np.sum(v @ matrix * v, axis=2) for matrix in (folds, gram))
    return Curve.from_folds(
        np.arange(left_out.shape[1]),
        np.maximum(everywhere - held_out, 0) / (gram[0, 0] - weights),
        np.maximum(held_out, 0) / weights.mean(),
        rounding=ROUNDING * gram[-1, -1] / gram[0, 0],
    )


def _choose(curve: Curve, fits: Floats, left_out: Floats) -> int:
    """The simplest degree within noise of the best, and a few more while they still matter.

    Shrunken terms cost little, and they improve the surface under objects, which no held-out
    background can show. With no evidence of any shading, the surface stays flat.
    """
    degree = int(curve.simplest)
    last = min(degree + LOOKAHEAD, len(fits) - 1) if degree else 0
    variance = np.sum((left_out[:, degree] - fits[degree]) ** 2) + ROUNDING * fits[0, 0] ** 2
    while np.sum((fits[last] - fits[degree]) ** 2) > NEGLIGIBLE * variance:
        degree += 1
    return degree


def _jackknife(fit: Floats, without: Floats) -> Floats:
    """A fit's covariance: (k − 1)/k times the sum of squared deviations of its k partial fits."""
    covariance: Floats = (without - fit).T @ (without - fit) * (1 - 1 / len(without))
    return covariance


def _least_squares(folds: Floats, size: int, degree: int) -> tuple[Floats, Floats]:
    """The plain fit of the first `size` terms, of the whole and without each fold."""
    leading = _leading(folds, size)
    gram = leading.sum(axis=0)
    factor = Factor.from_gram(gram, limit=CONDITION_LIMIT)
    if factor is None:
        raise ValueError(
            f"the background is too small or too one-sided to determine degree {degree}; "
            "give a lower degree, or none"
        )
    fits = np.zeros((1 + len(folds), folds.shape[1] - 1))
    fits[0, :size] = factor.solve(size)
    fits[1:, :size] = _left_out(gram + least_penalty(gram), leading, [size])[:, 0]
    return fits[0], fits[1:]
