"""Mistakes in `held_out_predictions`, and those that reach a function through a wrong fit."""

from functools import partial

import numpy as np
from numpy.polynomial import Polynomial

from overfit_laws import mistake, mistakes
from overfit_laws.functions.polynomials import fit
from overfit_laws.problems.polynomials import monomials

from .conditioning import ON_A_FIT, each_fold
from .curves import lstsq, one_column_short
from .predictors import MAPS, moved

NAME = "held_out_predictions"
OWN_FOLD = "a_held_out_prediction_ignores_its_own_fold"
POLYNOMIAL = "held_out_predictions_recover_a_polynomial"
REFITS = "held_out_predictions_equal_refits"
HONEST = "cross_validation_has_no_optimism"


def but(x, rows):
    return np.setdiff1d(np.arange(len(x)), rows)


# Each gives the rows that are trained on, to predict fold i.
@mistakes(
    NAME,
    {
        "fits to the next fold alone": lambda x, folds, i: folds[(i + 1) % len(folds)],
        "fits to the previous fold alone": lambda x, folds, i: folds[i - 1],
        "fits that also leave out rows with the same x": lambda x, folds, i: np.flatnonzero(
            ~np.isin(x, x[folds[i]])
        ),
        "fits that never train on the last fold": lambda x, folds, i: but(
            x, np.append(folds[i], folds[-1])
        ),
        "fits that also leave out the next fold": lambda x, folds, i: but(
            x, np.concatenate(folds[i : i + 2])
        ),
        "fits to no more than 1,000 rows": lambda x, folds, i: but(x, folds[i])[:1000],
    },
    REFITS,
)
@mistakes(
    NAME,
    {
        "each fold predicted by a fit to that fold itself": lambda x, folds, i: folds[i],
        "fits that still see the fold's first row": lambda x, folds, i: but(x, folds[i][1:]),
        "fits that still see the fold's last row": lambda x, folds, i: but(x, folds[i][:-1]),
        "fits without row i in place of fold i": lambda x, folds, i: but(x, [i]),
        "fits without the rows from the fold's first entry to its last": lambda x, folds, i: but(
            x, np.arange(folds[i][0], folds[i][-1] + 1)
        ),
        "one fit without the first fold, used for all": lambda x, folds, i: but(x, folds[0]),
        "one fit without the last fold, used for all": lambda x, folds, i: but(x, folds[-1]),
        "fits without the previous fold": lambda x, folds, i: but(x, folds[i - 1]),
        "fits without the next fold": lambda x, folds, i: but(x, folds[(i + 1) % len(folds)]),
        "fits to the rows ~fold, which count from the end": lambda x, folds, i: ~folds[i],
        "fits without the rows ~fold, which count from the end": lambda x, folds, i: but(
            x, len(x) + ~folds[i]
        ),
    },
    OWN_FOLD,
)
@mistakes(
    NAME,
    {"one fit to all the rows, with none held out": lambda x, folds, i: but(x, [])},
    [OWN_FOLD, HONEST],
)
def with_training_rows(choose, right, x, y, degree, folds):
    predicted = np.empty(len(y))
    for i, fold in enumerate(folds):
        rows = choose(x, folds, i)
        predicted[fold] = fit(x[rows], y[rows], degree)(x[fold])
    return predicted


def only(part):
    return lambda p, y, folds: p * np.isin(np.arange(len(y)), np.concatenate(folds[part]))


def sorted_within(p, y, folds):
    result = np.empty(len(y))
    result[np.concatenate(folds)] = p[np.concatenate([np.sort(fold) for fold in folds])]
    return result


@mistakes(
    NAME,
    {"predictions cast to the type of y": lambda p, y, folds: p.astype(y.dtype)},
    REFITS,
    "numerics",
)
@mistakes(
    NAME,
    {
        "predictions for the last fold alone, and 0 elsewhere": only(slice(-1, None)),
        "predictions for the first fold alone, and 0 elsewhere": only(slice(1)),
        "0 for the last fold, which is skipped": only(slice(-1)),
        "0 for the first fold, which is skipped": only(slice(1, None)),
        "0 for every fold after the tenth": only(slice(10)),
        "the right predictions, out of order within each fold": sorted_within,
        "the right predictions, over the number of folds": lambda p, y, folds: p / len(folds),
        "predictions cut to whole numbers": lambda p, y, folds: np.trunc(p),
        "each fold's mean prediction, for all its rows": lambda p, y, folds: sum(
            p[fold].mean() * np.isin(np.arange(len(y)), fold) for fold in folds
        ),
        "the mean squared error, not the predictions": lambda p, y, folds: np.mean((y - p) ** 2),
        "each fold's mean squared error, not the predictions": lambda p, y, folds: [
            np.mean((y - p)[fold] ** 2) for fold in folds
        ],
        "the last fold's predictions alone": lambda p, y, folds: p[folds[-1]],
        "the right predictions, by code that changes the folds in place": lambda p, y, folds: (
            p,
            folds[0].sort(),
        )[0],
    },
    REFITS,
)
@mistakes(
    NAME,
    {
        "y itself": lambda p, y, folds: y,
        "predictions shifted to have the mean of y": lambda p, y, folds: p - p.mean() + y.mean(),
    },
    OWN_FOLD,
)
@mistakes(
    NAME,
    {
        "the held-out residuals, not the predictions": lambda p, y, folds: y - p,
        "the predictions less y": lambda p, y, folds: p - y,
        "the squared errors, not the predictions": lambda p, y, folds: (p - y) ** 2,
    },
    POLYNOMIAL,
)
@mistakes(
    NAME,
    {
        "the right predictions in the order of the folds, not of the rows": lambda p, y, folds: p[
            np.concatenate(folds)
        ],
        "the right predictions fold by fold, not in the order of the rows": lambda p, y, folds: p[
            np.concatenate([np.sort(fold) for fold in folds])
        ],
    },
    [POLYNOMIAL, HONEST],
)
def with_result(change, right, x, y, degree, folds):
    return change(right(x, y, degree, folds), y, folds)


@mistakes(
    NAME,
    {
        "folds of consecutive rows, in place of those given": lambda n, folds: np.array_split(
            np.arange(n), len(folds)
        ),
        "folds of every kth row, in place of those given": lambda n, folds: [
            np.arange(i, n, len(folds)) for i in range(len(folds))
        ],
        "leave-one-out, whatever folds are given": lambda n, folds: np.arange(n)[:, None],
        "the given folds, joined and cut afresh": lambda n, folds: np.array_split(
            np.concatenate(folds), len(folds)
        ),
    },
    REFITS,
)
def with_other_folds(choose, right, x, y, degree, folds):
    return right(x, y, degree, choose(len(y), folds))


@mistakes(
    NAME,
    {
        "fits to all the rows, with the fold's y set to the mean": np.mean,
        "fits to all the rows, with the fold's y set to 0": lambda y: 0,
    },
    REFITS,
)
def with_the_fold_filled_in(filling, right, x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        filled = np.where(np.isin(np.arange(len(y)), fold), filling(y), y)
        predicted[fold] = fit(x, filled, degree)(x[fold])
    return predicted


@mistake(NAME, "fits to each fold that predict the other rows", REFITS)
def with_the_roles_swapped(right, x, y, degree, folds):
    predicted = np.zeros(len(y))
    for fold in folds:
        predicted[but(x, fold)] = fit(x[fold], y[fold], degree)(x[but(x, fold)])
    return predicted


@mistake(NAME, "the mean of all the folds' fits, at every row", OWN_FOLD)
def with_the_fits_averaged(right, x, y, degree, folds):
    return np.mean([fit(x[but(x, each)], y[but(x, each)], degree)(x) for each in folds], axis=0)


@mistakes(
    NAME,
    {f"each fold's inputs {name} as a batch, not as in training": m for name, m in MAPS.items()},
    POLYNOMIAL,
)
def with_each_fold_mapped(choose, right, x, y, degree, folds):
    def fit_mapped(x, y, degree):
        return lambda new: fit(moved(x, choose), y, degree)(moved(new, choose))

    return each_fold(fit_mapped, x, y, degree, folds)


def without_constant(x, y, degree):
    return Polynomial([0, *lstsq(monomials(x, degree)[:, 1:], y)])


def in_reverse(x, y, degree):
    return Polynomial(lstsq(monomials(x, degree), y)[::-1])


for name, (build, law) in ON_A_FIT.items():
    mistake(name, "the right result for degree − 1", law)(
        lambda right, x, y, degree, *folds, build=build: (
            right(x, y, degree - 1, *folds)
            if degree
            else build(partial(one_column_short, fit), x, y, degree, *folds)
        )
    )
    mistakes(
        name,
        {
            "the right result for degree − 1": lambda degree: max(degree - 1, 0),
            "the right result for degree + 1": lambda degree: degree + 1,
            "the right result for a line, whatever the degree": lambda degree: 1,
        },
        law,
    )(lambda change, right, x, y, degree, *folds: right(x, y, change(degree), *folds))
    mistakes(
        name,
        {
            "the right method, on a fit with no constant term": without_constant,
            "the right method, on coefficients in reverse order": in_reverse,
        },
        law,
    )(lambda wrong_fit, right, *task, build=build: build(wrong_fit, *task))
