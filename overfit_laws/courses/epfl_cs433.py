"""EPFL CS-433: `implementations.py` of project 1, and the notebooks of labs 3 and 4."""

import itertools
from functools import partial
from operator import itemgetter

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, Course, convention, expect, function, kinds, law, mistakes
from overfit_laws.failure import DoesNotApply
from overfit_laws.functions import descent, linear
from overfit_laws.functions.conventions import mean_square, once
from overfit_laws.kinds import WrongKind
from overfit_laws.mappings import PLOTTING, WITNESSES, column, older, parts, shaped
from overfit_laws.problems.descent import point, points


def half_mse(y, tx, w):
    return mean_square(y - tx @ w) / 2


def batch_iter(y, tx, batch_size, num_batches=1, shuffle=True):
    for start in range(0, num_batches * batch_size, batch_size):
        rows = np.random.permutation(len(y)) if shuffle else np.roll(np.arange(len(y)), -start)  # noqa: NPY002
        yield y[rows[:batch_size]], tx[rows[:batch_size]]


course = Course(
    files=["implementations.py", "ex03.ipynb", "ex04.ipynb"],
    tiers=["mathematics"],
    conventions=["constant_penalised", "cost_halved", "squared_loss", "stops_when_settled"],
    skipped_chapters=[*WITNESSES, "training_time"],
    only_definitions=True,
    stand_ins={
        "costs": {"compute_mse": half_mse, "compute_loss": half_mse},
        "helpers": {"batch_iter": batch_iter},
        **{name: {} for name in ("proj1_helpers", "plots", "test_utils", "grid_search")},
        **PLOTTING,
    },
)
convention("all_rows", "{function} on all rows at once", one_row=False)
convention("one_row", "{function} on one row at a time", one_row=True)
convention("squared_loss", "{function} with a squared loss", logistic=False)
convention("log_loss", "{function} with the log loss", logistic=True)
convention("loss_alone", "{function} with a loss that leaves the penalty out", paid=0.0)
convention("loss_with_penalty", "{function} with the penalty in its loss", paid=1.0)
convention("loss_with_half_penalty", "{function} with half the penalty in its loss", paid=0.5)
STEPS = Cases(st.integers(0, 3), [1, 3, 0, 2])


def labelled(at, rows, signed_labels=False):
    """A problem's first rows, with two labels and weights small enough for a plain exp."""
    y = np.array([1.0, 0.0, *(at.y[2:rows] > 0)])
    return at.X[:rows], 2 * y - 1 if signed_labels else y, at.w / 4, at.alpha / 8


def sample(rng):
    return *labelled(point(rng), 9), 0.02, int(rng.integers(2, 4))


def margins(X, y, signed_labels):
    """The rows whose products with w should be positive."""
    return X * (y if signed_labels else 2 * y - 1)[:, None]


def path(signed, w, price, rate, batches, summed):
    for rows in batches:
        pull = signed[rows].T @ np.exp(-np.logaddexp(0, signed[rows] @ w))
        w = w + rate * (pull / (1 if summed else len(rows)) - 2 * price * w)
    return w


@function(descent.WEIGHTS, sample=sample)
def logistic_descent(
    X, y, w, alpha, rate, steps, *, penalised=True, alpha_factor=once, summed=False,
    signed_labels=False, one_row=False, constant_penalised=True,
):  # fmt: skip
    """Return the weights after so many steps on the mean log loss plus alpha ‖w‖²."""
    batches = [[i % len(y)] if one_row else np.arange(len(y)) for i in range(steps)]
    prices = descent.prices(X, alpha * penalised, constant_penalised, alpha_factor)
    return path(margins(X, y, signed_labels), w, prices, rate, batches, summed)


@law("logistic_descent", at=points(), steps=STEPS)
def test_logistic_descent_steps_against_the_gradient(subject, at, steps):
    """Each step takes gamma times the gradient of the log loss, and of the penalty, from w.

    That gradient is Xᵀ(σ(Xw) − y) / N + 2λw. A step may also use a single row.

    Catches: a wrong sign or scale; a start other than initial_w; a step too many or too few.

    Hint: Take one step from zeros by hand: every probability is then one half.
    """
    o, (X, y, w, alpha) = subject.options, labelled(at, 3, subject.options.signed_labels)
    orders = itertools.product([[0], [1], [2]] if o.one_row else [[0, 1, 2]], repeat=steps)
    price = alpha * o.penalised * o.alpha_factor(3)
    ends = [
        path(margins(X, y, o.signed_labels), w, price, 0.25, order, o.summed) for order in orders
    ]
    observed = subject(X, y, w, alpha, 0.25, steps)
    nearest = min(ends, key=lambda end: np.abs(end - observed).max())
    expect.close(observed, nearest, 1e-5, f"the weights after {steps} steps")


@mistakes(
    "logistic_descent",
    {
        "one step too few": lambda w, rate, steps: (w, rate, max(steps - 1, 0)),
        "one step too many": lambda w, rate, steps: (w, rate, steps + 1),
        "descent from zeros, whatever initial_w is": lambda w, rate, steps: (0 * w, rate, steps),
        "steps uphill": lambda w, rate, steps: (w, -rate, steps),
    },
    "logistic_descent_steps_against_the_gradient",
)
def with_steps(change, right, X, y, w, alpha, rate, steps):
    w, rate, steps = change(w, rate, steps)
    return right(X, y, w, alpha, rate, steps)


def losses_at(w, X, y, alpha, logistic, halved, summed, paid, one_row, signed_labels):
    """The loss on all rows, or on each one."""
    each = np.logaddexp(0, -margins(X, y, signed_labels) @ w)
    each = (each if logistic else (y - X @ w) ** 2) / (1 + halved)
    return np.add(
        each if one_row else [each.sum() if summed else each.mean()], paid * alpha * w @ w
    )


@function(kinds.Parts(descent.WEIGHTS, kinds.Number()), sample=sample)
def final_loss(
    X, y, w, alpha, rate, steps, *, logistic=True, halved=False, summed=False, paid=0.0,
    one_row=False, signed_labels=False,
):  # fmt: skip
    """Return the weights after a descent, and the loss at those weights."""
    if logistic:
        w = logistic_descent(
            X, y, w, alpha, rate, steps, summed=summed, signed_labels=signed_labels
        )
    else:
        w = descent.gradient_descent(X, y, w, 0.0, rate, steps, halved=halved)
    return w, losses_at(w, X, y, alpha, logistic, halved, summed, paid, one_row, signed_labels)[0]


@law("final_loss", at=points(), steps=STEPS)
def test_the_loss_belongs_to_the_weights_that_are_returned(subject, at, steps):
    """The loss that comes back is the loss at the weights that come back, without the penalty.

    It describes the model that the caller gets, and can be compared across penalties.

    Catches: the loss from before the last step; the penalty included; a root, or a missing half.

    Hint: Is the loss computed after your last update of w?
    """
    X, y, w, alpha = labelled(at, 9, subject.options.signed_labels)
    w, loss = subject(X, y, w, alpha, 0.02, steps)
    expected = min(losses_at(w, X, y, alpha, **vars(subject.options)), key=lambda e: abs(e - loss))
    expect.close(loss, expected, 1e-4 * (expected + 1e-2), "the loss")


@mistakes(
    "final_loss",
    {
        "the loss from before the last step": lambda loss, before: before,
        "twice the loss, as without its half": lambda loss, before: 2 * loss,
        "the root mean squared error for the loss": lambda loss, before: np.sqrt(2 * loss),
    },
    "the_loss_belongs_to_the_weights_that_are_returned",
)
def with_loss(change, right, *arguments):
    (w, loss), (_, before) = right(*arguments), right(*arguments[:-1], max(arguments[-1] - 1, 0))
    return w, change(loss, before)


def powers(x, degree):
    return linear.polynomial_features(np.ravel(x), degree)


def right_ridge(y, tx, lambda_):
    return linear.ridge(tx, y, 2 * len(y) * lambda_, constant_penalised=True)


def folded(rng, k=3, size=5):
    x = rng.uniform(-1, 2, k * size).round(2)
    return (
        x,
        (np.sin(2 * x) + rng.normal(1, 0.5, len(x))).round(2),
        rng.permutation(len(x)).reshape(k, -1),
    )


@function(kinds.Parts(kinds.Number(), kinds.Number()), sample=lambda rng: (*folded(rng), 1, 0.1, 2))
def one_folds_errors(x, y, folds, k, alpha, degree, *, error=mean_square):
    """Return the training and the test error of ridge on the powers of x, with fold k held out."""
    train, X = np.delete(folds, k, axis=0).ravel(), powers(x, degree)
    w = right_ridge(y[train], X[train], alpha)
    return error(y[train] - X[train] @ w), error(y[folds[k]] - X[folds[k]] @ w)


@law("one_folds_errors", folds=Cases(st.integers(2, 5), [3, 4, 2]), degree=STEPS)
def test_a_fold_is_tested_on_a_fit_to_the_other_folds(subject, folds, degree):
    """Fold k is scored by ridge fitted to the other folds, and so are those folds.

    The first error is the training error and the second is honest. Their gap is the overfitting.

    Catches: training on all rows, or on the fold; the errors swapped; the penalty in an error.

    Hint: Print the rows that you train on. Do they include any of k_indices[k]?
    """
    for k in range(folds):
        arguments = *folded(np.random.default_rng(k), folds), k, 0.1, degree + 1
        expect.close(subject(*arguments), subject.right(*arguments), 1e-5, "the two errors")


@mistakes(
    "one_folds_errors",
    {
        "the two errors swapped": lambda right, x, y, f, k, *rest: right(x, y, f, k, *rest)[::-1],
        "fold 0 held out, whatever k is": lambda right, x, y, f, k, *rest: right(x, y, f, 0, *rest),
        "a fit to all rows": lambda right, x, y, f, k, *rest: right(x, y, [*f, f[k]], k, *rest),
    },
    "a_fold_is_tested_on_a_fit_to_the_other_folds",
)
def with_folds(change, *arguments):
    return change(*arguments)


def until_2021(hw):
    return hasattr(hw, "least_squares_GD") or hasattr(hw, "least_squares_SGD")


def since_2022(hw):
    names = ("mean_squared_error_gd", "mean_squared_error_sgd", "logistic_regression")
    return not until_2021(hw) and any(hasattr(hw, name) for name in names)


def in_lab(hw):
    return not (until_2021(hw) or since_2022(hw))


def fit(name, shape, order, hw, X, y, w=None, alpha=0.0, rate=0.0, steps=1):
    """Any of the fits, as (w, loss). `order` names what it returns."""
    arguments = [shape(y), X] + [alpha] * name.startswith(("ridge", "reg"))
    if name not in ("least_squares", "ridge_regression"):
        if not steps and (until_2021(hw) or "sgd" in name):  # no test asks these for no steps
            steps, rate = 1, 0.0
        arguments += [shape(w).copy(), steps, rate]
    result = getattr(hw, name)(*arguments)
    named = dict(zip(order, parts(result, *order) if order[1:] else [result], strict=True))
    if np.size(named["w"]) == 1 < np.size(named.get("loss", 0)):
        raise WrongKind("(w, loss)", "(loss, w)", "The weights come first.")
    return shaped(named["w"], *shape(X[0]).shape).ravel(), named.get("loss")


def mapping(judged, fitted, hw, X, y, *rest):
    if judged == "ridge":
        rest = None, *rest
    if judged == "sgd":
        rest = *rest[:3], rest[3] * len(y)  # an epoch of ours is n of the course's steps
    return fitted(hw, X, y, *rest)[slice(None) if judged == "final_loss" else 0]


def sets(name, when, weights, loss, order=("w", "loss")):
    """Both hold a function's name and the conventions that it may follow."""
    for shape in (np.asarray, column):
        for judged, *conventions in [weights, ["final_loss", *loss]][: len(order)]:
            owed = False if when is in_lab else when
            course.sets(name, judged, owed=owed, when=when, conventions=conventions)(
                partial(mapping, judged, partial(fit, name, shape, order))
            )


NONE, ROWS = "without_penalty", ["all_rows", "one_row"]
LOGISTIC, LOG_LOSS = ["logistic_descent", *ROWS], ["log_loss", "cost_whole"]
for year, gd, sgd in (
    (since_2022, "mean_squared_error_gd", "mean_squared_error_sgd"),
    (until_2021, "least_squares_GD", "least_squares_SGD"),
):
    old = year is until_2021
    half = ["cost_halved"] + ["cost_whole"] * old
    paid = ["loss_alone", "loss_with_penalty", "loss_with_half_penalty"] * old
    logs = ["cost_averaged", "cost_summed", "labels_0_and_1", "signed_labels"] * old
    scales = ["plain_alpha", "alpha_halved"] * old
    sets(gd, year, ["gradient_descent", NONE, *half], half)
    sets(sgd, year, ["sgd", NONE, *half], half + ROWS)
    sets("least_squares", year, ["least_squares"], half)
    sets(
        "ridge_regression", year, ["ridge", "alpha_times_2n", *["alpha_times_n"] * old], half + paid
    )
    sets("logistic_regression", year, [*LOGISTIC, NONE, *logs], [*LOG_LOSS, *ROWS, *logs])
    sets(
        "reg_logistic_regression", year, LOGISTIC + logs + scales, [*LOG_LOSS, *ROWS, *logs, *paid]
    )


def in_any_form(name, hw, X, y, *alpha):
    """A lab's fit may give w, (w, L) or (L, w)."""
    result = getattr(hw, name)(y, X, *alpha)
    if not isinstance(result, tuple):
        return result, None
    return sorted(parts(result, "w", "loss"), key=np.size, reverse=True)


def lab_loss(name, hw, X, y, w, alpha, rate, steps):
    w, loss = in_any_form(name, hw, X, y, *[alpha] * name.startswith("ridge"))
    if loss is None:
        raise DoesNotApply
    return w, loss


for name, judged in (("least_squares", "least_squares"), ("ridge_regression", "ridge")):
    in_labs = partial(course.sets, name, owed=False, when=in_lab)
    in_labs(judged, conventions=["alpha_times_2n"] * (judged == "ridge"))(
        lambda *arguments, name=name: in_any_form(name, *arguments)[0]
    )
    in_labs("final_loss")(partial(lab_loss, name))

for numpy in (np.asarray, older):
    course.sets("build_poly", "polynomial_features", owed=False)(
        lambda hw, x, degree, numpy=numpy: hw.build_poly(numpy(x), degree)
    )


def split_data(nudge, hw, n, n_test, rng):
    """Each y is its x plus a half, which tells the parts apart in any order."""
    x = np.arange(n, dtype=float)
    result = hw.split_data(x, x + 0.5, (n - n_test + nudge) / n, int(rng.integers(2**31)))
    arrays = [a for part in result for a in (part if isinstance(part, tuple) else [part])]
    arrays = [np.ravel(a) for a in parts(arrays, "x_tr", "x_te", "y_tr", "y_te")]
    xs, ys = ([a for a in arrays if set(a % 1) <= {half}] for half in (0, 0.5))
    paired = len(xs) == len(ys) == 2 and all(map(np.array_equal, xs, [y - 0.5 for y in ys]))
    if not paired and all(map(len, arrays)):
        raise WrongKind("each y beside its own x", "other pairs", "Shuffle x and y together.")
    return [rows.astype(int) for rows in xs[:2]]


for nudge in (0.25, -0.25):  # which rounds to the same size downward, or upward
    course.sets("split_data", "split", owed=False)(partial(split_data, nudge))


@course.sets("cross_validation", "one_folds_errors", conventions=["rmse", "half_mse"], owed=False)
def cross_validation(hw, x, y, folds, k, alpha, degree):
    return hw.cross_validation(y, x, folds, k, alpha, degree)[:2]


def right_fit(order, y, tx, lambda_):
    w = right_ridge(y, tx, lambda_)
    return itemgetter(*order)({"w": w, "loss": half_mse(y, tx, w)})


course.helper("build_poly", "cross_validation")(powers)
for order in (["w"], ["w", "loss"], ["loss", "w"]):
    course.helper("ridge_regression", "cross_validation")(partial(right_fit, order))
