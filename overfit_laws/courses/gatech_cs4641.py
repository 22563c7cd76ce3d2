"""Georgia Tech CS 4641 and CS 7641, homework 3 from 2022 on: `regression.py`."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, Course, convention, expect, function, kinds, law, mistakes
from overfit_laws.functions import descent, linear
from overfit_laws.mappings import PLOTTING, WITNESSES, column, older, parts, shaped
from overfit_laws.problems.descent import point, points
from overfit_laws.problems.matrices import regression

course = Course(
    files=["regression.py"],
    tiers=["mathematics"],
    conventions=["cost_halved", "from_zeros", "rows_in_turn", "rmse", "equal_folds"],
    skipped_chapters=[*WITNESSES, "training_time", "sampled_rows"],
    only_definitions=True,
    stand_ins=PLOTTING,
)
convention("a_loss_an_epoch", "{function} with a step and a loss for each epoch", by_row=False)
convention("a_loss_a_row", "{function} with a step and a loss for each row", by_row=True)
TASKS = [f"Regression.{kind}_fit_{how}" for kind in ("linear", "ridge") for how in ("GD", "SGD")]


@function(kinds.Array(), sample=lambda rng: (*point(rng).arguments, 0.01, 3))
def loss_history(
    X, y, w, alpha, rate, epochs, *, by_row=False, penalised=True, constant_penalised=False
):
    """Return the RMSE on all rows after each step of descent from zeros."""
    prices = descent.prices(X, alpha * penalised, constant_penalised, lambda n: 1 / n)
    w, losses = np.zeros(len(w)), []
    for rows in list(np.arange(len(y))[:, None] if by_row else [slice(None)]) * epochs:
        w = w - rate * (X[rows].T @ (X[rows] @ w - y[rows]) / len(y[rows]) + prices * w)
        losses.append(linear.rmse(y, X @ w))
    return np.array(losses)


@law("loss_history", at=points(), epochs=Cases(st.integers(1, 3), [1, 3, 2]))
def test_each_loss_is_the_error_after_its_step(subject, at, epochs):
    """The history has one loss for each step: the RMSE on all rows, once that step is taken.

    The penalty is left out, so that the histories of different penalties can be compared.

    Catches: the loss from before the step; one row's loss; the MSE; a loss an epoch in SGD.

    Hint: Do you take the loss before or after you update the weights, and on which rows?
    """
    rate = float(f"{0.5 / (np.sum(at.X**2, axis=1).max() + at.alpha):.1g}")
    expected = subject.right(*at.arguments, rate, epochs)
    expect.close(
        subject(*at.arguments, rate, epochs), expected, 1e-6 * expected.max(), "the losses"
    )


@mistakes(
    "loss_history",
    {
        "each loss taken before its step": lambda h, y: np.append(linear.rmse(y, 0 * y), h[:-1]),
        "the MSE in place of its root": lambda h, y: h**2,
        "half the MSE in place of the RMSE": lambda h, y: h**2 / 2,
        "half the MSE before each step": lambda h, y: np.append(np.mean(y**2), h[:-1] ** 2) / 2,
    },
    "each_loss_is_the_error_after_its_step",
)
def with_losses(change, right, X, y, *rest):
    return change(right(X, y, *rest), y)


@function(kinds.Array(), sample=lambda rng: (*vars(regression(rng, 20, 3)).values(), 4, 3.0))
def fold_rmses(X, y, k, alpha):
    """Return the held-out RMSE of ridge on each of k consecutive folds."""
    folds = np.split(np.arange(len(y)), k)
    fits = (linear.ridge(np.delete(X, f, 0), np.delete(y, f), alpha) for f in folds)
    return [linear.rmse(y[fold], X[fold] @ w) for fold, w in zip(folds, fits, strict=True)]


@law("fold_rmses", k=Cases(st.integers(2, 10), [3, 10]), size=Cases(st.integers(3, 9), [4, 9]))
def test_the_errors_are_listed_in_the_order_of_the_folds(subject, k, size):
    """Entry i of the list is the error on the i-th block of rows.

    The list shows what the mean hides: a fold that stands out holds rows unlike the others. The
    template of 2022 asks for the mean alone.

    Catches: the folds in another order; their mean in every entry.

    Hint: Which rows does your first fold hold?
    """
    table = regression(np.random.default_rng(k), k * size, 2)
    observed, errors = (f(table.X, table.y, k, 2.0) for f in (subject, fold_rmses))
    expected = errors if len(observed) > 1 else [np.mean(errors)]
    expect.close(observed, expected, 1e-6, "the folds' errors")


@mistakes(
    "fold_rmses",
    {"the folds from last to first": lambda errors: errors[::-1]},
    "the_errors_are_listed_in_the_order_of_the_folds",
)
def with_order(change, right, *arguments):
    return change(right(*arguments))


def sets(method, judged, **options):
    """The mapping takes the method, and a maker of columns like today's or an older numpy's."""

    def record(mapping):
        for as_column in (column, lambda values: older(column(values))):

            def call(hw, *arguments, as_column=as_column):
                return mapping(getattr(hw.Regression(), method), as_column, *arguments)

            course.sets(f"Regression.{method}", judged, **options)(call)

    return record


def flat(result, n):
    return shaped(result, n, 1)[:, 0]


def descend(penalised, method, col, X, y, w, alpha, rate, epochs, rng=None):
    if not epochs:  # the course never asks for none
        return np.zeros(len(w)), []
    result = method(X, col(y), *[alpha] * penalised, epochs, rate)
    weights, losses = parts(result, "weight", "losses")
    return flat(weights, len(w)), np.ravel(losses)


def cross_validate(method, col, X, y, alpha, folds):
    rows = np.concatenate([fold[: min(map(len, folds))] for fold in folds])
    return np.mean(method(X[rows], col(y[rows]), len(folds), alpha))


def list_errors(method, col, X, y, k, alpha):
    return np.ravel(method(X, col(y), k, alpha))


sets("rmse", "rmse")(lambda rmse, col, y, predicted: rmse(col(predicted), col(y)))
sets("predict", "linear_prediction")(lambda predict, col, X, w: flat(predict(X, col(w)), len(X)))
for judged in ("polynomial_features", "column_powers"):
    course.sets("Regression.construct_polynomial_feats", judged)(
        lambda hw, x, degree: hw.Regression().construct_polynomial_feats(x, degree)
    )
for name, judged in (("linear_fit_closed", "least_squares"), ("ridge_fit_closed", "ridge")):
    sets(name, judged)(lambda fit, col, X, y, *alpha: flat(fit(X, col(y), *alpha), X.shape[1]))
for name in (task.partition(".")[2] for task in TASKS):
    penalised, by_row = "ridge" in name, "SGD" in name
    penalty = ["constant_exempt", "constant_penalised"] if penalised else ["without_penalty"]
    run = partial(descend, penalised)
    sets(name, "sgd" if by_row else "gradient_descent", conventions=penalty)(
        lambda *arguments, run=run: run(*arguments)[0]
    )
    sets(name, "loss_history", conventions=penalty + ["a_loss_a_row"] * by_row)(
        lambda *arguments, run=run: run(*arguments)[1]
    )
sets("ridge_cross_validation", "cv_error")(cross_validate)
sets("ridge_cross_validation", "fold_rmses")(list_errors)

TASKS.append("Regression.ridge_cross_validation")
course.helper("Regression.rmse", *TASKS)(lambda self, pred, label: linear.rmse(label, pred))
course.helper("Regression.predict", *TASKS)(lambda self, xtest, weight: xtest @ weight)


@course.helper("Regression.ridge_fit_closed", TASKS[-1])
def right_ridge(self, xtrain, ytrain, c_lambda):
    return column(linear.ridge(np.asarray(xtrain), np.ravel(ytrain), c_lambda))
