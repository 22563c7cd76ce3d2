"""Mistakes in the course `descent`. Those that any cost or gradient can have are in costs.py."""

from functools import partial

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.declaration import declared
from overfit_laws.functions.descent import gradient

from .costs import WRONG_GRADIENTS, loss, penalty, record, rescaled, slopes

MEAN_SQUARE = "without_a_penalty_the_cost_is_the_mean_squared_error"
ONE_STEP = "one_step_subtracts_the_rate_times_the_gradient"
EVERY_STEP = "every_step_shrinks_the_error_by_the_same_matrix"
COPIES = "on_copies_of_one_row_an_epoch_is_n_steps_of_descent"
ONE_ROW = "every_stochastic_step_follows_one_row"


def options(right):
    """The conventions under which a right version was made."""
    return getattr(right, "keywords", {})


def slope_of(right):
    """The right gradient, under the conventions of a right descent."""
    known = declared()["gradient"].options
    return partial(
        gradient, **{key: value for key, value in options(right).items() if key in known}
    )


def start(right, w):
    return 0 * w if options(right).get("from_zeros") else w


# cost


@mistakes(
    "cost",
    {
        "the root of the mean squared error, plus the penalty": lambda r, y, f: (
            np.mean(r**2) ** 0.5
        ),
        "the mean absolute error, plus the penalty": lambda r, y, f: np.abs(r).mean(),
        "the mean residual, unsquared, plus the penalty": lambda r, y, f: r.mean(),
        "the mean of Xw − y, unsquared, plus the penalty": lambda r, y, f: -r.mean(),
        "residuals that are averaged before they are squared": lambda r, y, f: r.mean() ** 2,
        "residuals that are added before they are squared": lambda r, y, f: r.sum() ** 2 / len(r),
        "the norm of the residuals, not its square": lambda r, y, f: np.linalg.norm(r) / len(r),
        "the squares of y + Xw": lambda r, y, f: np.mean((y + f) ** 2),
        "every y against every prediction, averaged": lambda r, y, f: np.mean(
            (y[:, None] - f) ** 2
        ),
        "every y against every prediction, added up": lambda r, y, f: (
            np.sum((y[:, None] - f) ** 2) / len(r)
        ),
        "a cost that leaves out the last row": lambda r, y, f: np.sum(r[:-1] ** 2) / len(r),
        "a cost that leaves out the first row": lambda r, y, f: np.sum(r[1:] ** 2) / len(r),
    },
    MEAN_SQUARE,
)
def with_another_error(error, right, X, y, w, alpha):
    unit = loss(right, X, np.ones(len(y)), 0 * w)
    return unit * error(y - X @ w, y, X @ w) + penalty(right, X, y, w, alpha)


record(
    "cost",
    rescaled({"a cost whose loss is halved and whose penalty is not": lambda n, p: (0.5, 1)}),
    [MEAN_SQUARE, "the_cost_is_lowest_at_the_ridge_solution"],
)


@mistake("cost", "the root of the cost", MEAN_SQUARE)
def rooted(right, X, y, w, alpha):
    return right(X, y, w, alpha) ** 0.5


@mistake(
    "cost",
    "the cost with the constant left out of the predictions",
    [MEAN_SQUARE, "moving_y_and_the_constant_together_costs_nothing"],
)
def without_constant(right, X, y, w, alpha):
    return right(X, y, slopes(w), alpha)


# gradient

SQUARED_ERROR_ONLY = {
    "a gradient with y left out of the residuals": lambda g, X, y, w, a: g(X, 0 * y, w, a),
    "a gradient of the squares of y + Xw": lambda g, X, y, w, a: g(X, -y, w, a),
    "a gradient with the residuals' signs in place of the residuals": lambda g, X, y, w, a: g(
        X, X @ w - np.sign(X @ w - y), w, a
    ),
    "a gradient with the mean residual in place of each row's": lambda g, X, y, w, a: g(
        X, X @ w - np.mean(X @ w - y), w, a
    ),
    "a gradient whose residuals are not multiplied by X": lambda g, X, y, w, a: (
        loss(g, X, y, w)[0] + penalty(g, X, y, w, a)
    ),
}
record("gradient", SQUARED_ERROR_ONLY, "the_gradient_is_the_derivative_of_the_cost")


# gradient_descent


@mistakes(
    "gradient_descent",
    {
        "descent with one step too few": lambda steps: steps - 1,
        "descent with one step too many": lambda steps: steps + 1,
    },
    [ONE_STEP, EVERY_STEP],
)
@mistakes(
    "gradient_descent",
    {"a single step, however many are asked for": lambda steps: 1},
    [EVERY_STEP, "the_weights_grow_with_training_time"],
)
@mistakes(
    "gradient_descent",
    {"descent that stops after 1,000 steps": lambda steps: min(steps, 1000)},
    "descent_converges_to_the_closed_form",
)
def with_steps(change, right, X, y, w, alpha, rate, steps):
    return right(X, y, w, alpha, rate, change(steps))


@mistakes(
    "gradient_descent",
    {
        "steps that go uphill, along the gradient": lambda rate: -rate,
        "steps that are twice as long as they should be": lambda rate: 2 * rate,
    },
    [ONE_STEP, "a_rate_below_two_over_the_curvature_never_raises_the_cost"],
)
@mistakes(
    "gradient_descent",
    {
        "descent at the rate 1, whatever rate is": lambda rate: 1.0,
        "descent at the rate 0.1, whatever rate is": lambda rate: 0.1,
        "descent at the rate 0.01, whatever rate is": lambda rate: 0.01,
        "descent with the rate applied twice": lambda rate: rate**2,
        "the starting weights, unchanged": lambda rate: 0.0,
    },
    ONE_STEP,
)
def with_rate(change, right, X, y, w, alpha, rate, steps):
    return right(X, y, w, alpha, change(rate), steps)


@mistake("gradient_descent", "descent with alpha and the rate exchanged", ONE_STEP)
def exchanged(right, X, y, w, alpha, rate, steps):
    return right(X, y, w, rate, alpha, steps)


@mistakes(
    "gradient_descent",
    {
        f"descent on {sentence}": version
        for sentence, version in (WRONG_GRADIENTS | SQUARED_ERROR_ONLY).items()
        if "downhill" not in sentence
    },
    ONE_STEP,
)
def on_a_wrong_gradient(wrong, right, X, y, w, alpha, rate, steps):
    w = start(right, w)
    for _ in range(steps):
        w = w - rate * wrong(slope_of(right), X, y, w, alpha)
    return w


def _in_sequence(slope, path, rate):
    w = path[-1].copy()
    for j in range(len(w)):
        w[j] -= rate * slope(w)[j]
    return w - path[-1]


@mistakes(
    "gradient_descent",
    {
        "every step along the gradient at the starting weights": lambda slope, path, rate: (
            -rate * slope(path[0])
        ),
        "descent with a momentum of 0.9": lambda slope, path, rate: (
            0.9 * (path[-1] - path[-2:][0]) - rate * slope(path[-1])
        ),
        "descent on the sum of all the gradients so far": lambda slope, path, rate: (
            -rate * sum(map(slope, path))
        ),
        "descent with the rate divided by the number of the step": lambda slope, path, rate: (
            -rate / len(path) * slope(path[-1])
        ),
    },
    [EVERY_STEP, "descent_can_be_paused_and_resumed"],
)
@mistakes(
    "gradient_descent",
    {
        "weights that are updated one after another, not all at once": _in_sequence,
        "steps of one length, along the normalised gradient": lambda slope, path, rate: (
            -rate * slope(path[-1]) / np.linalg.norm(slope(path[-1]))
        ),
    },
    ONE_STEP,
)
@mistakes(
    "gradient_descent",
    {
        "descent that stops once the gradient is small": lambda slope, path, rate: (
            -rate * slope(path[-1]) * (np.linalg.norm(slope(path[-1])) > 1e-6)
        )
    },
    "descent_takes_the_same_path_in_any_units",
)
def with_another_step(step, right, X, y, w, alpha, rate, steps):
    path = [start(right, w)]
    for _ in range(steps):
        path.append(path[-1] + step(lambda w: slope_of(right)(X, y, w, alpha), path, rate))
    return path[-1]


@mistake(
    "gradient_descent",
    "descent that refuses a step which would raise the cost",
    "a_rate_above_two_over_the_curvature_diverges",
)
def cautious(right, X, y, w, alpha, rate, steps):
    slope, w = partial(slope_of(right), X, y, alpha=alpha), start(right, w)
    for _ in range(steps):
        ahead = w - rate * slope(w)
        # On a quadratic, the change of the cost is the step times the slope at its middle.
        w = ahead if (ahead - w) @ slope((ahead + w) / 2) <= 0 else w
    return w


@mistake(
    "gradient_descent",
    "the closed-form solution, whatever the steps",
    [
        ONE_STEP,
        "descent_spends_its_degrees_of_freedom_gradually",
        "along_a_descent_test_error_falls_and_then_rises",
    ],
)
def closed_form(right, X, y, w, alpha, rate, steps):
    hessian = [slope_of(right)(X, 0 * y, axis, alpha) for axis in np.eye(len(w))]
    return np.linalg.solve(hessian, -slope_of(right)(X, y, 0 * w, alpha))


# sgd


def row_slope(right, X, y, alpha, row, w, target=None):
    """One row's gradient, as that of a table of n copies of the row."""
    copies = [row] * len(y)
    return slope_of(right)(X[copies], y[copies if target is None else [target] * len(y)], w, alpha)


@mistakes(
    "sgd",
    {
        "one step an epoch, not n": lambda n, epochs, rng: rng.integers(n, size=epochs),
        "SGD with one epoch too few": lambda n, epochs, rng: np.arange(n * (epochs - 1)) % n,
        "SGD with one epoch too many": lambda n, epochs, rng: np.arange(n * (epochs + 1)) % n,
        "a single epoch, however many are asked for": lambda n, epochs, rng: range(n),
        "a single step, however many are asked for": lambda n, epochs, rng: [rng.integers(n)],
        "epochs that skip the last row": lambda n, epochs, rng: [*range(n - 1)] * epochs,
        "epochs that skip the first row": lambda n, epochs, rng: [*range(1, n)] * epochs,
        "epochs of n − 1 steps": lambda n, epochs, rng: rng.integers(n, size=(n - 1) * epochs),
    },
    COPIES,
)
@mistakes(
    "sgd",
    {
        "draws that never reach the last row": lambda n, epochs, rng: rng.integers(
            max(n - 1, 1), size=n * epochs
        ),
        "draws that never reach the first row": lambda n, epochs, rng: rng.integers(
            n > 1, n, size=n * epochs
        ),
        "every step on one and the same row": lambda n, epochs, rng: [rng.integers(n)] * n * epochs,
    },
    "sgd_learns_from_every_row",
)
@mistakes(
    "sgd",
    {
        "draws that favour some rows over others": lambda n, epochs, rng: (
            rng.uniform(0, n - 1, n * epochs).round().astype(int)
        )
    },
    "a_stochastic_step_is_the_gradient_on_average",
)
def on_other_rows(rows, right, X, y, w, alpha, rate, epochs, rng):
    w = start(right, w)
    for row in rows(len(y), epochs, rng):
        w = w - rate * row_slope(right, X, y, alpha, row, w)
    return w


@mistakes(
    "sgd",
    {
        "steps that go uphill, along the gradient": lambda n: (-1, -1),
        "steps that are divided by n": lambda n: (1 / n, 1 / n),
        "steps that are multiplied by n": lambda n: (n, n),
        "steps that are twice as long as they should be": lambda n: (2, 2),
        "steps whose residual term is divided by n": lambda n: (1 / n, 1),
        "steps whose residual term lacks its factor 2": lambda n: (0.5, 1),
        "steps whose residual term has the wrong sign": lambda n: (-1, 1),
        "steps whose penalty term has the wrong sign": lambda n: (1, -1),
        "the starting weights, unchanged": lambda n: (0, 0),
    },
    [COPIES, "sgd_matches_scikit_learn"],
)
def with_rescaled_steps(factors, right, X, y, w, alpha, rate, epochs, rng):
    on_loss, on_penalty = factors(len(y))
    return right(X, y, w, alpha * on_penalty / (on_loss or 1), rate * on_loss, epochs, rng)


@mistake(
    "sgd",
    "SGD on rows that are paired with other rows' targets",
    [ONE_ROW, "weights_that_fit_every_row_stay_where_they_are"],
)
def unpaired(right, X, y, w, alpha, rate, epochs, rng):
    w = start(right, w)
    for _ in range(epochs):
        for target, row in enumerate(rng.permutation(len(y))):
            w = w - rate * row_slope(right, X, y, alpha, row, w, target)
    return w


@mistakes(
    "sgd",
    {
        "n steps an epoch on all the rows at once": lambda n: (n, 1),
        "plain gradient descent, with one step an epoch": lambda n: (1, 1),
        "an epoch's steps all taken from the weights at its start": lambda n: (1, n),
    },
    [ONE_ROW, "noise_shakes_sgd_out_of_the_minimum"],
)
def on_all_rows(plan, right, X, y, w, alpha, rate, epochs, rng):
    (steps, length), w = plan(len(y)), start(right, w)
    for _ in range(steps * epochs):
        w = w - rate * length * slope_of(right)(X, y, w, alpha)
    return w


@mistakes(
    "sgd",
    {
        "SGD with the rate divided by the number of the epoch": lambda t, n: 1 / (1 + t // n),
        "SGD with the rate divided by the number of the step": lambda t, n: 1 / (1 + t),
    },
    COPIES,
)
def with_a_schedule(share, right, X, y, w, alpha, rate, epochs, rng):
    n, w = len(y), start(right, w)
    for t in range(n * epochs):
        w = w - rate * share(t, n) * row_slope(right, X, y, alpha, t % n, w)
    return w


@mistake("sgd", "the mean of the weights after each step, not the last", COPIES)
def averaged(right, X, y, w, alpha, rate, epochs, rng):
    path = [start(right, w)]
    for step in range(len(y) * epochs):
        path.append(path[-1] - rate * row_slope(right, X, y, alpha, step % len(y), path[-1]))
    return np.mean(path[1:], axis=0)


@mistake("sgd", "SGD with the penalty applied once an epoch, after its rows", COPIES)
def decayed_each_epoch(right, X, y, w, alpha, rate, epochs, rng):
    w = start(right, w)
    for _ in range(epochs):
        for row in rng.permutation(len(y)):
            w = w - rate * row_slope(right, X, y, 0.0, row, w)
        w = w - rate * penalty(slope_of(right), X, y, w, alpha)
    return w


# early_stopping


def watch(
    losses,
    patience,
    *,
    better=lambda value, lowest: value < lowest,
    reset=lambda bad: 0,
    worse=lambda value, lowest, previous, bad: bad + 1,
    lowest=np.inf,
):
    """The usual loop, with each of its parts open to change. It gives the best and last epochs."""
    best = bad = 0
    for epoch, value in enumerate(losses):
        if better(value, lowest):
            best, lowest, bad = epoch, value, reset(bad)
        elif (bad := worse(value, lowest, losses[epoch - 1], bad)) >= patience:
            break
    return best, epoch


def _until_a_rise(losses, patience):
    """The last epoch that was lower than the one before it."""
    best = 0
    for epoch in range(1, len(losses)):
        if losses[epoch] < losses[epoch - 1]:
            best = epoch
        elif epoch - best >= patience:
            break
    return best


def _last_unless_stopped(losses, patience):
    best, last = watch(losses, patience)
    return best if last - best >= patience else last


def _minus_one(losses, patience):
    best, last = watch(losses, patience)
    return best if last - best >= patience else -1


TIE = "a_tie_is_not_a_new_lowest_loss"
BOTTOM = "early_stopping_goes_back_to_the_lowest_loss"
FALLING = "while_the_loss_falls_the_last_epoch_is_the_best"
UNSEEN = "losses_after_the_stop_are_never_seen"
SETBACK = "patience_sits_out_a_shorter_setback"
SPIKE = "recovering_from_a_spike_is_not_an_improvement"
RESTORED = "a_new_lowest_loss_restores_all_the_patience"
UNFINISHED = "a_run_that_ends_in_a_setback_still_returns_its_best"
RESCALED = "only_the_order_of_the_losses_matters"
RECORD = "the_best_epoch_is_the_first_record_to_outlast_the_patience"

for sentence, law, compute in [
    ("the epoch at which training stops, not the best", BOTTOM, lambda v, p: watch(v, p)[1]),
    (
        "the epoch before the one at which training stops",
        FALLING,
        lambda v, p: max(watch(v, p)[1] - 1, 0),
    ),
    ("the number of epochs that were run", FALLING, lambda v, p: watch(v, p)[1] + 1),
    ("the best epoch, counted from 1", FALLING, lambda v, p: watch(v, p)[0] + 1),
    ("the epoch before the best", FALLING, lambda v, p: watch(v, p)[0] - 1),
    ("the best epoch only if training is stopped, and otherwise −1", FALLING, _minus_one),
    ("the lowest loss itself, not its index", FALLING, lambda v, p: v[watch(v, p)[0]]),
    ("the lowest loss of the whole list, with no stop", UNSEEN, lambda v, p: np.argmin(v)),
    ("waiting for one bad epoch too many", UNSEEN, lambda v, p: watch(v, p + 1)[0]),
    ("stopping one bad epoch too soon", SETBACK, lambda v, p: watch(v, p - 1)[0]),
    (
        "stopping at the first bad epoch, whatever the patience",
        SETBACK,
        lambda v, p: watch(v, 1)[0],
    ),
    ("watching for the highest value, as for accuracy", FALLING, lambda v, p: watch(-v, p)[0]),
    ("comparing each loss with the one before, not the lowest", SPIKE, _until_a_rise),
    ("the last epoch whenever patience does not run out", UNFINISHED, _last_unless_stopped),
]:
    mistake("early_stopping", sentence, law)(
        lambda right, losses, patience, compute=compute: compute(np.array(losses), patience)
    )

for sentence, law, part in [
    ("a tie counted as a new lowest", TIE, {"better": lambda v, low: v <= low}),
    ("ties that use up no patience", TIE, {"worse": lambda v, low, _, bad: bad + (v > low)}),
    ("bad epochs counted in all, not in a row", RESTORED, {"reset": lambda bad: bad}),
    (
        "patience restored by any fall from the epoch before",
        SPIKE,
        {"worse": lambda v, low, previous, bad: (bad + 1) * (v >= previous)},
    ),
    ("small improvements that do not count", RESCALED, {"better": lambda v, low: v < low - 1e-3}),
    ("a lowest loss that starts at 0, so that none beats it", FALLING, {"lowest": 0}),
    ("a lowest loss that starts at a finite number", RESCALED, {"lowest": 1000}),
    ("a loss of 0 taken for no loss yet", RECORD, {"better": lambda v, low: not low or v < low}),
]:
    mistake("early_stopping", sentence, law)(
        lambda right, losses, patience, part=part: watch(losses, patience, **part)[0]
    )
