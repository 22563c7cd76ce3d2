"""The held-out error of a list of candidates, by leave-one-out or by folds."""

from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from .candidates import Candidates, Fits
from .design import Design
from .factor import Factor
from .factorize import cancels, grams, quick_basis
from .folds import Folds
from .inputs import Data, Floats, Mask
from .penalty import factor_suffices
from .selection import Curve

_GRAM_NUMBERS = 2**23  # the most that the folds' Gram matrices may hold together: 64 MiB


def score(
    design: Design,
    candidates: Candidates,
    folds: Folds | None,
    name: str,
    unscored: Mask | None = None,
) -> Curve:
    """The curve along the candidates' degrees or alphas. `unscored` rows are never held out."""
    data = design.data
    values = [degree if name == "degree" else alpha for degree, alpha in candidates]
    if folds is None:
        return _leave_one_out(Fits(design, candidates), name, values, unscored).in_units(data.unit)
    folds = folds if unscored is None else folds.sparing(unscored)
    errors = _from_shared_moments(data, candidates, folds)
    for fold, test in enumerate(folds.tests):
        if np.isnan(errors[fold, 0, 0]):
            errors[fold] = refit(data.take(folds.train(fold)), data.take(test), candidates)
    return fold_curve(data, name, values, errors)


def fold_curve(data: Data, name: str, values: ArrayLike, errors: Floats) -> Curve:
    """From errors of shape (folds, 2, values): training, then validation."""
    curve = Curve.from_folds(values, errors[:, 0], errors[:, 1], name, data.rounding**2)
    return curve.in_units(data.unit)


def refit(train: Data, test: Data, candidates: Candidates) -> Floats:
    """Training and test MSE, (2, candidates), the plain way: fit on one set, predict the other."""
    fits, total = Fits(Design(train, max(candidates)[0]), candidates), np.zeros(len(candidates))
    with np.errstate(over="ignore", invalid="ignore"):  # a wild fit's error is infinite
        for rows in fits.blocks(test.n):
            errors = fits.predict(test.x[:, rows]) - test.target(rows)
            weighted = errors if test.weights is None else errors * test.weights[rows]
            total += np.vecdot(errors, weighted)
    return np.array([fits.rss / train.total_weight, total / test.total_weight])


def _from_shared_moments(data: Data, candidates: Candidates, folds: Folds) -> Floats:
    """`refit` for every fold from one pass over the rows, or NaN where that would be inexact.

    A fold trains on the sum of the other folds' Gram matrices, and is scored on its own.
    """
    errors = np.full((len(folds.tests), 2, len(candidates)), np.nan)
    basis = quick_basis(data.x, max(candidates)[0])
    if folds.trains is not None or len(errors) * basis.size**2 > _GRAM_NUMBERS:
        return errors
    ends = list(accumulate(map(len, folds.tests)))
    each = grams(basis, data.take(np.concatenate(folds.tests)), ends)
    if not np.isfinite(each).all():
        return errors
    # Sums from both ends, since subtracting a fold that holds an outlier would cancel.
    later, penalised = np.zeros(each.shape[1:]), any(alpha for _, alpha in candidates)
    earlier = [later, *accumulate(each)]
    for fold in reversed(range(len(each))):
        own, rest = each[fold], earlier[fold] + later
        later = later + own
        if (factor := Factor.from_gram(rest)) is None:
            continue
        design = Design(data, basis.degree)
        design.factored = basis, factor
        design.closed = not np.delete(own.diagonal()[:-1], factor.pivots).any()
        if penalised and not (design.closed and factor_suffices(design)):
            continue
        fits = Fits(design, candidates)
        coefficients, rss = fits.coefficients.T, fits.rss
        v = np.vstack([coefficients, np.full(len(rss), -1.0)])
        held_out = np.vecdot(v.T, v.T @ own)  # ‖Bc − y‖² = vᵀ [B y]ᵀ[B y] v
        if not cancels(rest, coefficients, rss) and not cancels(own, coefficients, held_out):
            errors[fold] = rss / rest[0, 0], held_out / own[0, 0]
    return errors


def _leave_one_out(fits: Fits, name: str, values: ArrayLike, unscored: Mask | None) -> Curve:
    data = fits.design.data
    train = fits.rss / data.total_weight
    paired = name == "degree"  # a path has too many alphas for the covariance to be cheap
    total = np.zeros(len(train))
    squares = np.zeros((len(train), len(train)) if paired else len(train))
    with np.errstate(over="ignore", invalid="ignore"):
        for losses in fits.held_out(unscored):
            losses *= losses
            total += losses @ np.ones(losses.shape[1])
            squares += losses @ losses.T if paired else np.vecdot(losses, losses)
        centred = squares - (np.outer(total, total) if paired else total**2) / data.n
        covariance = centred * (data.n / (data.n - 1) / data.total_weight**2)
    return Curve.of(name, values, train, total / data.total_weight, covariance, data.rounding**2)
