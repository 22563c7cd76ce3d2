"""Sampled rows.

A step on one row is a poor guess at the gradient, and SGD works because it is a fair one. That
needs every row to have the same chance. Rows that are taken in turn or shuffled get exactly equal
shares, and rows that are drawn get them on average, so the limits here are those for drawing.
"""

import math

import numpy as np

from overfit_laws import evidence, expect, law
from overfit_laws.problems.descent import Bowl, Point, own_columns

ORDER = 660


@law("sgd")
def test_sgd_learns_from_every_row(subject, rng):
    """Over enough epochs, every row gets a step.

    A row that is never used is data thrown away. Here each row has a column of its own, whose
    weight can move only when that row is used. Drawing misses a given row in one epoch about 37% of
    the time, which is one reason why shuffling is more usual.

    Catches: a range that stops one short, or starts at 1; one row drawn once and used throughout.

    Hint: rng.integers(n) and rng.permutation(n) already leave out n itself. Draw inside the loop.
    """
    n = 12
    # An epoch of draws misses a row with probability (1 − 1/n)ⁿ < 1/e.
    epochs = math.ceil(math.log(n / evidence.budget.spend()))
    w = subject(own_columns(n), np.ones(n), np.zeros(n + 1), 0.5, 0.001, epochs, rng)
    unused = np.flatnonzero(w[1:] == 0).tolist()
    what = f"the rows, of {n}, that got no step in {epochs} epochs"
    expect.that(not unused, what, expected="none", observed=unused)


@law("sgd")
def test_a_stochastic_step_is_the_gradient_on_average(subject, rng):
    """At a tiny rate, the mean of many steps is the step of plain gradient descent.

    The cost is the mean of the rows' terms, so its gradient is the mean of theirs. The noise of the
    single steps cancels as they add up, and what is left goes downhill. If some rows were favoured,
    SGD would minimise another cost, in which they count for more.

    Catches: rows drawn with unequal chances, as by rounding a uniform number.

    Hint: Does every row, the first and the last too, have the chance 1/n?
    """
    at = Point(np.array([[1.0, -1], [1, 0], [1, 1]]), np.array([1.0, 4, 1]), np.zeros(2), 0.0)
    bowl, rate = Bowl.of(subject, at), 1e-7
    pulls = [-bowl.row_slope(row, at.w)[0] for row in range(3)]

    def steps(trials):
        epochs = math.ceil(trials / 3)
        return trials * subject(*at.arguments, rate, epochs, rng)[0] / (rate * 3 * epochs)

    # The weights drift meanwhile, by about 0.1% of a pull. The wider spread more than covers it.
    spread = evidence.Spread.bounded(0, max(pulls))
    evidence.mean_is(steps, np.mean(pulls), spread, "the constant's mean step, over the rate")
