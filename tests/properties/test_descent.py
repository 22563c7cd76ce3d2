"""Gradient descent.

Step against the gradient, and repeat. The ridge cost is a bowl, so everything about that walk can
be worked out: where it goes, how fast, and at which rate it flies apart. H is the bowl's matrix of
second derivatives, and L its largest curvature.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.descent import Bowl, Point, points

ORDER = 220
STEPS = Cases(st.integers(2, 6), [2, 3, 7, 25])


def descended(subject, at, rate, steps):
    return subject(at.X, at.y, Bowl.of(subject, at).start, at.alpha, rate, steps)


@law("gradient_descent", at=points())
def test_one_step_subtracts_the_rate_times_the_gradient(subject, at):
    """One step takes w to w − rate · gradient(w).

    All the weights move at once, by the gradient at the old weights. The step is long where the
    cost is steep, and shortens by itself near the bottom.

    Catches: going uphill; a step too many or too few; ignoring w; a wrong gradient; updating one
    weight before working out the slope of the next.

    Hint: With steps = 1, print your gradient and the change in w. Is one −rate times the other?
    """
    bowl = Bowl.of(subject, at)
    expected = bowl.start - bowl.rate * bowl.slope(bowl.start)
    observed, allowed = descended(subject, at, bowl.rate, 1), bowl.weight_tolerance(bowl.rate, 1)
    expect.close(observed, expected, allowed, "the weights after one step")


@law("gradient_descent", at=points(), steps=STEPS)
def test_every_step_shrinks_the_error_by_the_same_matrix(subject, at, steps):
    """After t steps, the distance from the best weights has been multiplied by (I − rate·H)ᵗ.

    The gradient is H times that distance. So along a direction of curvature λ each step removes
    the share rate·λ of what is left: steep directions are learned at once, and flat ones slowly.
    Standardising the columns helps because it makes the curvatures more alike.

    Catches: a gradient that is worked out only once; momentum; a rate that decays.

    Hint: One step is right. Does each later one take a new gradient, at the new weights?
    """
    bowl = Bowl.of(subject, at)
    shrink = np.linalg.matrix_power(np.eye(len(at.w)) - bowl.rate * bowl.hessian, steps)
    expected = bowl.bottom + shrink @ (bowl.start - bowl.bottom)
    observed = descended(subject, at, bowl.rate, steps)
    allowed = bowl.weight_tolerance(bowl.rate, steps)
    expect.close(observed, expected, allowed, f"the weights after {steps} steps")


@law("gradient_descent", at=points(), steps=STEPS)
def test_descent_can_be_paused_and_resumed(subject, at, steps):
    """Two steps, and then t more from where they ended, are t + 2 steps.

    Plain descent has no memory but its weights. That is what lets you stop to look at the
    validation error, save the weights, and carry on.

    Catches: starting from zeros; momentum; a rate that depends on the number of the step.

    Hint: Apart from w, is anything carried from one step to the next?
    """
    bowl = Bowl.of(subject, at)
    paused = at.but(w=descended(subject, at, bowl.rate, 2))
    resumed = descended(subject, paused, bowl.rate, steps)
    straight = descended(subject, at, bowl.rate, steps + 2)
    allowed = 2 * bowl.weight_tolerance(bowl.rate, steps + 2)
    expect.close(resumed, straight, allowed, "the weights after a pause, against those without")


@law("gradient_descent", at=points())
def test_a_rate_below_two_over_the_curvature_never_raises_the_cost(subject, at):
    """With any rate below 2/L, the cost falls at every step.

    Above 1/L a step overshoots the bottom of the steepest direction, but lands lower on the far
    side. So a training cost that rises points to the rate or the code, never to overfitting.

    Catches: going uphill; a gradient that is summed where the cost is averaged.

    Hint: Your steps are longer than rate times the gradient, or go the wrong way.
    """
    bowl = Bowl.of(subject, at)
    path = [bowl.start, *(descended(subject, at, 1.9 / bowl.steepest, t) for t in (1, 2, 3))]
    rises = np.diff([bowl.height(w) for w in path])
    expect.at_most(rises, bowl.height_tolerance(bowl.start), "the change of the cost in a step")


@law("gradient_descent", at=points())
def test_a_rate_above_two_over_the_curvature_diverges(subject, at):
    """At the rate 3/L, every step doubles the error along the steepest direction.

    That error is multiplied by 1 − rate·L = −2: each step crosses the valley and lands twice as far
    up the other side. The cure is a smaller rate. More data or a penalty would not touch the cause.

    Catches: a rate that adapts; refusing a step that raises the cost; returning the best weights
    seen in place of the last.

    Hint: Take every step as it is asked for, even a bad one. The caller chooses the rate.
    """
    bowl = Bowl.of(subject, at)
    steepest = np.linalg.eigh(bowl.hessian)[1][:, -1]
    before = steepest @ (bowl.start - bowl.bottom)
    after = steepest @ (descended(subject, at, 3 / bowl.steepest, 4) - bowl.bottom)
    allowed = 16 * bowl.weight_tolerance(bowl.rate, 4)
    expect.close(after, 16 * before, allowed, "the error along the steepest direction, 4 steps on")


@law("gradient_descent", at=points(), unit=Cases(st.sampled_from([1e-8, 1e4]), [1e-8, 1e4]))
def test_descent_takes_the_same_path_in_any_units(subject, at, unit):
    """Multiplying y and the starting weights by one number multiplies the result by it.

    The gradient is linear in the two together. So "small" has no meaning of its own here, and a
    fixed threshold on the cost or the gradient stops too soon when y is in other units.

    Catches: stopping once the cost or the weights barely change; clipping the gradient; rounding.

    Hint: Take exactly the steps that are asked for, with no test for convergence.
    """
    bowl = Bowl.of(subject, at)
    rescaled = descended(subject, at.but(y=unit * at.y, w=unit * at.w), bowl.rate, 5) / unit
    plain, allowed = descended(subject, at, bowl.rate, 5), bowl.weight_tolerance(bowl.rate, 5)
    expect.close(rescaled, plain, allowed, f"the weights in units of {unit:g}, converted back")


@law("gradient_descent")
def test_descent_converges_to_the_closed_form(subject):
    """Given enough steps, descent arrives at ridge's weights.

    It takes about L/λ steps to cut the error by a factor of e, with λ the least curvature. Here the
    column lies far from zero, so it is nearly a multiple of the ones: the bowl is a long, narrow
    valley, and two weights take thousands of steps. Stopping sooner would look like underfitting.

    Catches: a limit on the number of steps; a penalty that differs from ridge's.

    Hint: Are all the steps taken? Is the gradient zero at the weights that ridge gives?
    """
    X = np.array([[1.0, 3.0], [1.0, 4.0], [1.0, 5.0]])
    alpha = 0.5 / subject.options.alpha_factor(3)
    at = Point(X, np.array([1.0, 4.0, 5.0]), np.array([1.0, -1.0]), alpha)
    bowl = Bowl.of(subject, at)
    steps = int(np.ceil(16 / (bowl.rate * bowl.flattest)))
    observed = descended(subject, at, bowl.rate, steps)
    allowed = bowl.weight_tolerance(bowl.rate, steps)
    expect.close(observed, bowl.bottom, allowed, f"the weights after {steps} steps")
