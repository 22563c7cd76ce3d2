"""Stochastic gradient descent.

The cost is a mean of n terms, one for each row. Stepping on one term at a time is n times cheaper
than stepping on them all, and noisier. The rows may be taken in turn, shuffled or drawn, so these
laws hold for any order.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.descent import Bowl, Point, points

ORDER = 230


@law(
    "sgd",
    at=points(),
    copies=Cases(st.integers(1, 4), [1, 3, 2, 40]),
    epochs=Cases(st.integers(1, 3), [1, 2, 5, 1]),
)
def test_on_copies_of_one_row_an_epoch_is_n_steps_of_descent(subject, at, copies, epochs, rng):
    """When all n rows are the same, each epoch is n steps of plain gradient descent.

    Every row's term is then the whole cost, so the order cannot matter. One pass over the data has
    bought n steps, where plain descent gets one. That is why SGD wins on large, redundant data.

    Catches: one step an epoch; a step divided by n; the whole penalty charged to each row.

    Hint: A step is rate · 2 · (x · (x·w − y) + alpha · w / n), with the constant's w counted as 0.
    """
    at = at.rows([0] * copies).but(alpha=at.alpha or 1.0)
    bowl = Bowl.of(subject, at)
    w, rate = bowl.start, bowl.row_rate / max(1, copies // 4)  # so that the last step still shows
    for _ in range(copies * epochs):
        w = w - rate * bowl.slope(w)
    observed = subject(at.X, at.y, bowl.start, at.alpha, rate, epochs, rng)
    allowed = bowl.weight_tolerance(rate, copies * epochs)
    expect.close(observed, w, allowed, f"the weights after {epochs} × {copies} steps")


@law(
    "sgd",
    at=points(),
    n=Cases(st.integers(2, 3), [3, 3, 2] * 4),
    epochs=Cases(st.integers(1, 2), [2, 1, 2, 2]),
)
def test_every_stochastic_step_follows_one_row(subject, at, n, epochs, rng):
    """The result is that of some sequence of n × epochs rows, with one step on each.

    A step corrects the miss on its own row, starting from the weights that the step before left.
    With three rows there are few enough sequences to try them all.

    Catches: steps on all the rows at once; residuals from the start of the epoch; X shuffled
    without y.

    Hint: Take X[i] and y[i] with the same i, and work out that residual with the latest weights.
    """
    at = at.rows(slice(n)).but(alpha=at.alpha or 1.0)
    bowl = Bowl.of(subject, at)
    ends, rate = bowl.start[None], bowl.row_rate
    for step in range(n * epochs):
        rows = [step % n] if subject.options.in_turn else range(n)
        ends = np.vstack([ends - rate * bowl.row_slope(row, ends) for row in rows])
    observed = subject(at.X, at.y, bowl.start, at.alpha, rate, epochs, rng)
    nearest = ends[np.argmin(np.abs(ends - observed).max(axis=1))]
    allowed = bowl.weight_tolerance(rate, n * epochs)
    expect.close(
        observed, nearest, allowed, "the weights, against the nearest that any order gives"
    )


@law("sgd", at=points())
def test_weights_that_fit_every_row_stay_where_they_are(subject, at, rng):
    """With no noise and no penalty, no row moves the true weights.

    Every row's residual is zero, so every step is. A model that can interpolate its rows is in just
    this position, which is why SGD can settle there at a fixed rate, with all the noise learned.

    Catches: X and y shuffled separately; starting from zeros.

    Hint: Does each row keep its own y when you shuffle? Do you start from the w that is given?
    """
    at = at.but(y=at.X @ Bowl.of(subject, at).start, alpha=0.0)
    bowl = Bowl.of(subject, at)
    observed = subject(at.X, at.y, bowl.start, 0.0, bowl.row_rate, 2, rng)
    expect.close(
        observed, bowl.start, bowl.weight_tolerance(bowl.row_rate, 2 * at.n), "the weights"
    )


@law("sgd")
def test_noise_shakes_sgd_out_of_the_minimum(subject, rng):
    """Started at the best weights for noisy rows, SGD leaves them.

    The rows' gradients cancel there, but none is zero. So at a fixed rate SGD never converges: it
    hovers above the least cost, higher with a larger rate. That is why rates are made to decay.

    Catches: steps on the gradient of all the rows; an epoch's steps added up and applied at once.

    Hint: Change the weights after every row, by that row's gradient alone.
    """
    X = np.array([[1.0, -1.0], [1.0, 0.0], [1.0, 1.0]])
    y = np.array([1.0, -2.0, 1.0])  # no line does better on these than zero
    bowl = Bowl.of(subject, Point(X, y, np.zeros(2), 0.0))
    moved = np.abs(subject(X, y, bowl.bottom, 0.0, 0.1, 1, rng) - bowl.bottom).max()
    # The least that any of the 27 sequences moves a weight is 0.08, and 0.02 if the cost is halved.
    expect.at_least(moved, 0.001, "how far one epoch moves the best weights")
