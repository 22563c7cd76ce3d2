"""Learning curves and validation curves.

One training error and one validation error say little. Their curves say what to do: against the
number of rows, whether more data would help, and against alpha, whether the model is too free or
too stiff. Each point is a ridge fit of its own, scored by the plain MSE.
"""

import numpy as np

from overfit_laws import Cases, expect, law
from overfit_laws.problems.holdout import grids, holdouts, penalties
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import allowed

ORDER = 310
CURVES = ("learning_curve", "validation_curve")


def axes(subject):
    """What follows the rows in a call: alpha and the sizes for a table, or else the alphas."""
    if subject.name == "validation_curve":
        each, along = grids(subject), lambda alphas: lambda table: (alphas,)
    else:
        each, along = penalties(subject), lambda alpha: lambda table: (alpha, table.sizes())
    return Cases(each.strategy.map(along), [*map(along, each.anchors)])


@law(*CURVES, table=holdouts(), along=axes)
def test_validation_rows_never_change_a_fit(subject, table, along):
    """With other validation rows, the training curve is the same.

    The validation rows are there to be predicted. If they reach the fit in any way, their error
    stops being an estimate for new data, and the gap between the curves looks smaller than it is.

    Catches: the curves exchanged; fitting or scaling with the validation rows, or with both sets.

    Hint: The training errors come first. X_val and y_val appear only where you score them.
    """
    before, _ = subject(*table.rows, *along(table))
    after, _ = subject(table.X, table.y, table.X[:2], table.y[:2] + 5, *along(table))
    expect.close(after, before, allowed(subject, before), "the training errors, the second time")


@law(*CURVES, table=holdouts(), along=axes)
def test_validating_on_the_training_rows_closes_the_gap(subject, table, along):
    """If the validation rows are the very rows that were fitted, the two errors are equal.

    Both curves measure one thing, on different rows. Only then is the gap between them a sign of
    overfitting, and not an artefact of two formulas.

    Catches: a penalty added to the training error only; a half, a root or a sum in one of the two.

    Hint: Score both sets with one function, which does not know alpha.
    """
    curves = np.array(subject(table.X, table.y, table.X, table.y, *along(table)))
    training, validation = curves[:, -1:] if subject.name == "learning_curve" else curves
    expect.close(training, validation, allowed(subject, curves), "the training error on all rows")


@law(*CURVES, table=holdouts(), along=axes)
def test_every_point_is_scored_on_all_validation_rows(subject, table, along):
    """The order of the validation rows changes nothing, because every point uses them all.

    The training set grows along a learning curve, and the yardstick must not. A validation set cut
    to the same size makes the early points noisy, and no two points comparable.

    Catches: X_val[:size]; validation rows cut to the length of the training set.

    Hint: Slice the training rows only.
    """
    _, forward = subject(*table.rows, *along(table))
    _, backward = subject(table.X, table.y, table.X_val[::-1], table.y_val[::-1], *along(table))
    what = "the validation errors, with those rows reversed"
    expect.close(backward, forward, allowed(subject, forward), what)


@law("learning_curve", table=holdouts(), alpha=penalties)
def test_a_point_of_a_learning_curve_ignores_later_rows(subject, table, alpha):
    """Changing the rows after the first `size` changes neither error at that size.

    Each point answers "what if I had only this many rows?". A model that was fitted once to all of
    them gives a flat validation curve, which wrongly says that more data would not help.

    Catches: one fit for all sizes; the training error taken on all rows; one row too many; the last
    rows, or random ones, for the first.

    Hint: Inside the loop, both the fit and the training error use X[:size] and y[:size].
    """
    sizes = table.sizes()
    X, y = table.X.copy(), table.y.copy()
    X[sizes[0] :], y[sizes[0] :] = X[0], y[sizes[0] :] + 7
    before = np.array(subject(*table.rows, alpha, sizes))[:, 0]
    after = np.array(subject(X, y, table.X_val, table.y_val, alpha, sizes))[:, 0]
    expect.close(after, before, allowed(subject, before), f"the two errors at size {sizes[0]}")


@law("learning_curve", table=holdouts(), alpha=penalties)
def test_each_point_of_a_learning_curve_is_a_fit_to_the_first_rows(subject, table, alpha):
    """At each size, the errors are the MSEs of ridge on the first `size` rows.

    The same alpha serves at every size. It stands beside a sum that grows with the rows, so the
    penalty matters less and less as the data comes to speak for itself.

    Catches: one row too few; alpha ignored or rescaled; half the MSE or its root; a sum divided by
    the wrong number of rows.

    Hint: Check the last point by hand: fit ridge, predict both sets, and average the squares.
    """
    method, (X, y, X_val, y_val), sizes = Method.of(subject), table.rows, table.sizes()
    wanted = np.transpose([method.errors(X[:m], y[:m], X_val, y_val, alpha) for m in sizes])
    curves = subject(*table.rows, alpha, sizes)
    for name, curve, errors in zip(("training", "validation"), curves, wanted, strict=True):
        expect.close(curve, errors, allowed(subject, errors), f"the {name} errors")


@law("learning_curve", table=holdouts())
def test_a_learning_curve_starts_with_no_training_error(subject, table):
    """One row under any penalty, or p rows under none, are fitted exactly.

    The free constant alone can pass through one row, and p weights through p rows. So the training
    curve starts at zero, where the model is at its worst, and rises as the model gets better.

    Catches: small sizes that are skipped or raised; a hidden penalty.

    Hint: Does your function treat the smallest sizes differently from the others?
    """
    method, p = Method.of(subject), table.X.shape[1]
    exact = [(0.0, p)] + [(2.0, 1)] * (not method.constant_penalised)
    for alpha, size in [(1e-12, max(p, 3))] if method.scaler else exact:
        X, y = table.X[:size], table.y[:size]
        floor = method.errors(X, y, X, y, alpha)[0]  # 0, unless a scaler needs more rows than p
        training, _ = subject(*table.rows, alpha, np.array([size]))
        expect.close(
            training[0], floor, allowed(subject, y**2), f"the training error at size {size}"
        )


@law("validation_curve", table=holdouts(), alphas=grids)
def test_the_training_curve_rises_with_alpha(subject, table, alphas):
    """The larger of two alphas never has the lower training error.

    A dearer penalty can only trade more fit away. So training error always votes for alpha = 0,
    and cannot choose it. The validation curve is free to fall first and then rise.

    Catches: results in another order than the alphas; 1/alpha for alpha; a penalty with the wrong
    sign.

    Hint: Entry i belongs to alphas[i], and the alphas need not be sorted.
    """
    if not Method.of(subject).is_squared:  # what the fit trades is a squared error
        return
    training = subject(*table.rows, alphas)[0][np.argsort(alphas)]
    what = "each training error, against that of the next smaller alpha"
    expect.at_least(training[1:], training[:-1] - allowed(subject, training), what)


@law("validation_curve", table=holdouts(), alphas=grids)
def test_each_point_of_a_validation_curve_is_a_fit_at_its_own_alpha(subject, table, alphas):
    """At each alpha, the errors are the MSEs of ridge on all training rows, with no penalty added.

    Objectives with different alphas are in different currencies, and cannot be compared. The plain
    error can. Where both curves are high the model underfits, and where they are far apart it
    overfits.

    Catches: one fit for all alphas; a penalty added to both errors; a penalised constant; penalties
    that pile up from one alpha to the next.

    Hint: Fit afresh for each alpha. If you add to XᵀX in place, the next alpha inherits it.
    """
    wanted = np.transpose([Method.of(subject).errors(*table.rows, alpha) for alpha in alphas])
    curves = subject(*table.rows, alphas)
    for name, curve, errors in zip(("training", "validation"), curves, wanted, strict=True):
        expect.close(curve, errors, allowed(subject, errors), f"the {name} errors")
