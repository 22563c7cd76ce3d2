"""Choosing alpha.

Weights are chosen by the training rows, and alpha by the validation rows. That makes the validation
rows a kind of training data too, so the winner's score needs a third set to confirm it.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import Cases, expect, law
from overfit_laws.problems.holdout import Holdout, grids, holdouts
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.polynomials import monomials

ORDER = 320


def fine_grids(subject):
    """Anchored by alphas so close together that a small slip changes the winner."""
    fine = np.geomspace(0.05, 50, 20).round(2)[np.arange(20) * 7 % 20]
    return grids(subject) if subject.options.grid else Cases(grids(subject).strategy, [fine])


def expect_the_best(subject, table, alphas, what="the chosen alpha"):
    """Alphas can tie, so a choice is judged by its error."""
    method = replace(Method.of(subject), error=subject.options.criterion)
    chosen = subject(*table.rows, alphas)
    errors = np.array([method.errors(*table.rows, alpha)[1] for alpha in alphas])
    misses = method.typical_miss(errors, len(table.y_val))
    good = alphas[misses <= misses.min() + subject.options.accuracy * np.abs(table.y).max()]
    wanted = " or ".join(f"{alpha:g}" for alpha in good)
    expect.that(is_among(chosen, good), what, expected=wanted, observed=f"{chosen:g}")


def is_among(alpha, alphas):
    return np.isclose(alpha, alphas, rtol=1e-6, atol=0).any()


def aimed_at(subject, table, alpha):
    """The table, with validation rows that the fit at this alpha predicts exactly."""
    method = Method.of(subject)
    w = method.ridge(table.X, table.y, alpha)
    return replace(table, y_val=(method.design(table.X, table.X_val) @ w).round(4))


@law("select_alpha", table=holdouts(), alphas=grids)
def test_the_chosen_alpha_is_one_of_those_offered(subject, table, alphas):
    """The result is an entry of `alphas`.

    It goes straight into the final fit. A position in the list, or an error, is a number too, and
    would be taken for an alpha without complaint.

    Catches: the index of the best alpha; its error; its logarithm.

    Hint: np.argmin gives a position. Which alpha stands there?
    """
    chosen = subject(*table.rows, alphas)
    wanted = f"one of {alphas.tolist()}"
    expect.that(is_among(chosen, alphas), "the result", expected=wanted, observed=f"{chosen:g}")


@law("select_alpha", table=holdouts(), alphas=grids)
def test_any_alpha_can_win_if_the_validation_rows_favour_it(subject, table, alphas):
    """If the validation rows lie on the fit at some alpha, that alpha is chosen.

    The training rows are the same each time, and they always prefer the smallest alpha. Only rows
    that the fit has not seen can say that a stiffer model is better.

    Catches: choosing by training error; the highest error; the first or the last alpha never tried;
    a best error so far that is never updated.

    Hint: Print each alpha beside its validation MSE. Is yours the lowest line?
    """
    for alpha in dict.fromkeys([alphas.max(), alphas[0], alphas[-1], alphas[len(alphas) // 2]]):
        expect_the_best(subject, aimed_at(subject, table, alpha), alphas)


@law("select_alpha", table=holdouts(), alphas=fine_grids)
def test_no_alpha_offered_has_a_lower_validation_error(subject, table, alphas):
    """The chosen alpha's validation MSE is the lowest of all, wherever it stands in the list.

    The score is the plain error, which is all that a user of the model pays. Adding the penalty
    would count against an alpha for being large. Adding the training error would bring back the
    vote for the smallest.

    Catches: a penalty in the score; another kind of error; a ridge fit that is not the one set.

    Hint: Fit to the training rows alone, and score by the mean squared residual alone.
    """
    expect_the_best(subject, table, alphas)
    between = aimed_at(subject, table, np.median(alphas)).y_val
    expect_the_best(subject, replace(table, y_val=between + 0.2 * table.y_val), alphas)


@law("select_alpha")
def test_the_search_for_alpha_looks_past_a_dip(subject):
    """The validation error can rise with alpha, and then fall lower than before.

    A small penalty evens out the weights of similar columns, and a larger one shrinks them all.
    Here the first raises a prediction and the second lowers it again. So a rise in the error is no
    sign that the best alpha has been passed, and every one has to be tried.

    Catches: stopping at the first rise; comparing each error with the one before it.

    Hint: Compare each error with the lowest so far, and go on to the end of the list.
    """
    X, X_val = monomials(np.arange(2, 9) / 10, 2).round(2), np.array([[1.0, 2, 4]])
    table = Holdout(X, (X @ [0, 4, 2]).round(2), X_val, np.zeros(1))
    alphas = np.array(subject.options.grid or [0.0001, 0.001, 0.01, 0.1, 0.3, 1.0])
    for alpha in (alphas.max(), alphas.min(), alphas[np.abs(alphas - 0.1).argmin()]):
        expect_the_best(subject, aimed_at(subject, table, alpha), alphas)


@law("select_alpha", table=holdouts(), alphas=grids)
def test_every_validation_row_has_a_vote(subject, table, alphas):
    """If the first validation rows favour one alpha and later ones another, all of them count.

    A choice made on a few rows fits their noise, just as weights do. The more alphas are compared,
    the more rows it takes to tell them apart.

    Catches: validation rows cut to the length of the training set.

    Hint: Is each error a mean over all of y_val?
    """
    twin = replace(table, X_val=table.X)
    few, many = (aimed_at(subject, twin, alpha).y_val for alpha in (alphas.min(), alphas.max()))
    voters = replace(table, X_val=np.tile(table.X, (3, 1)), y_val=np.r_[few, many, many])
    expect_the_best(subject, voters, alphas)


@law("select_alpha", table=holdouts(), alphas=grids)
def test_the_best_alpha_does_not_depend_on_the_units_of_y(subject, table, alphas):
    """With y a million times larger or smaller, the same alpha wins.

    Ridge's weights scale with y, so every error scales by one factor and their order stays. An
    error is never large or small in itself, only beside another.

    Catches: a search that starts from a "large" error such as 1 or 1e6; errors that are rounded, or
    must improve by a fixed amount.

    Hint: Start the lowest error so far at np.inf, and compare errors as they are.
    """
    table = aimed_at(subject, table, np.sort(alphas)[-2:][0])
    # An iterative solver's own tolerance has units, so such a course is not held to a tiny y.
    for unit in (1e6, 1e-6)[: 1 + (subject.options.accuracy <= 1e-6)]:
        scaled = replace(table, y=table.y * unit, y_val=(table.y_val + 0.01) * unit)
        expect_the_best(subject, scaled, alphas, f"the chosen alpha, with y times {unit:g}")
