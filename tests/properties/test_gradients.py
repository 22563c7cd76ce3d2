"""Gradients.

The gradient lists how fast the cost rises with each weight. A wrong one rarely crashes: training
just ends somewhere else, and looks like underfitting or overfitting. So check it against the cost.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.descent import Bowl, Point, points
from overfit_laws.problems.labels import LogLoss, either_points, objective, scored_points, taken

ORDER = 210


@law("gradient", "logistic_gradient", at=either_points)
def test_the_gradient_is_the_derivative_of_the_cost(subject, at):
    """Entry j of the gradient is the change of the cost for each unit of a small change in w[j].

    Nudge one weight up by h and down by h, and divide the difference of the two costs by 2h. This
    gradient check needs no calculus, and works on any model. It is too slow to train with.

    Catches: a wrong sign; a lost factor of 2 or of 1/n; a penalty that differs from the cost's.

    Hint: Differentiate the loss and the penalty separately. Try alpha = 0 to see which is wrong.
    """
    cost, h = objective(subject, at), 1e-5
    nudges = h * np.eye(len(at.w))
    slopes = [(cost.height(at.w + e) - cost.height(at.w - e)) / (2 * h) for e in nudges]
    expect.close(taken(subject, at), slopes, cost.slope_tolerance(at.w), "the gradient")


@law("gradient", "logistic_gradient", at=either_points)
def test_a_small_step_against_the_gradient_lowers_the_cost(subject, at):
    """A step of g / L against the gradient g lowers the cost by at least ‖g‖² / 2L.

    L is the largest curvature of the cost. The slope promises a gain of ‖g‖² / L, and the bend of
    the surface can take back at most half. That is all the reason why gradient descent works.

    Catches: the downhill direction returned for the uphill one; a gradient that is too long.

    Hint: The gradient points uphill. Is your residual the prediction less y, or the reverse?
    """
    cost, g = objective(subject, at), taken(subject, at)
    promised = cost.height(at.w) - g @ g / (2 * cost.steepest) + cost.height_tolerance(at.w)
    expect.at_most(cost.height(at.w - g / cost.steepest), promised, "the cost after a small step")


@law("gradient", "logistic_gradient", at=either_points)
def test_the_penalty_pulls_each_weight_toward_zero(subject, at):
    """The penalty adds 2 · alpha · w[j] / n to the gradient, and nothing for the constant.

    A step therefore takes a fixed share off every weight, which is why it is called weight decay.
    The pull fades as a weight nears zero, so weights become small but not exactly zero.

    Catches: the constant penalised; a pull without its 2 or its 1/n; the sign of w in place of w.

    Hint: What is the derivative of alpha · w[j]² / n? And for j = 0?
    """
    cost = objective(subject, at)
    pull = taken(subject, at) - taken(subject, at.but(alpha=0.0))
    expected = 2 * cost.scale * cost.prices * at.w
    expect.close(pull, expected, cost.slope_tolerance(at.w), "what alpha adds to the gradient")


@law("gradient", at=points())
def test_the_gradient_vanishes_at_the_ridge_solution(subject, at):
    """At ridge's weights the gradient is zero.

    There the pull of the residuals just balances that of the penalty. Writing this down gives
    (XᵀX + alpha·D) w = Xᵀy, with D the identity less its first 1: the closed form itself.

    Catches: a loss and a penalty that are scaled differently, so that descent ends elsewhere.

    Hint: Whatever factor you give the residuals' term, the penalty's term needs too.
    """
    bowl = Bowl.of(subject, at)
    observed, allowed = taken(subject, at.but(w=bowl.bottom)), bowl.slope_tolerance(bowl.bottom)
    expect.close(observed, np.zeros_like(at.w), allowed, "the gradient at the ridge solution")


@law("logistic_gradient", at=scored_points())
def test_the_slope_of_the_constant_is_the_mean_probability_less_the_mean_label(subject, at):
    """The first entry of the logistic gradient is mean(p) − mean(y).

    The derivative of the log cancels that of the sigmoid, and leaves each row's error p − y, just
    as in least squares. So a confident mistake pulls hardest, where a squared error would stall.

    Catches: an extra factor p(1 − p); scores or 0/1 predictions in place of probabilities.

    Hint: Each row adds its inputs times p − y, with p the sigmoid of its score.
    """
    cost = LogLoss.of(subject, at)
    expected = cost.scale * (np.sum(cost.chances(at.w) - at.y) + 2 * cost.prices[0] * at.w[0])
    expect.close(taken(subject, at)[0], expected, cost.slope_tolerance(at.w), "the first entry")


@law("gradient", "logistic_gradient", at=either_points)
def test_the_gradients_of_batches_average_to_the_whole(subject, at):
    """Without a penalty, the gradient is the mean of the gradients of batches, weighted by size.

    The loss is a mean over rows, and the derivative of a mean is the mean of the derivatives. So a
    small batch gives a fair estimate of the gradient, at a fraction of the work.

    Catches: dividing by n − 1, or by the number of columns; a row left out.

    Hint: Each row should count once, with the weight 1/n.
    """
    at = at.but(alpha=0.0)
    cost, batches = objective(subject, at), [at.rows(slice(2)), at.rows(slice(2, None))]
    sums = [taken(subject, batch) / objective(subject, batch).scale for batch in batches]
    allowed = cost.slope_tolerance(at.w)
    expect.close(cost.scale * sum(sums), taken(subject, at), allowed, "the batches' mean gradient")


@law("logistic_gradient", tiers=["numerics"], score=Cases(st.integers(40, 2000), [40, 800]))
def test_a_confident_mistake_pulls_no_harder_than_its_inputs(subject, score):
    """However large the scores, a wrong row adds ±x to the logistic gradient, and a right row 0.

    The error p − y never leaves [−1, 1]. But exp(z) overflows beyond z = 709, so the sigmoid
    written as exp(z) / (1 + exp(z)) gives inf / inf, and one such row turns every weight to NaN.

    Catches: a sigmoid that overflows; dividing by p(1 − p) before multiplying by it.

    Hint: 1 / (1 + exp(−z)) survives an overflow, and scipy.special.expit has none.
    """
    X = np.array([[1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [1.0, -1.0]])
    at = Point(X, np.array([0, 1, 0, 1]), np.array([0.0, score]), 0.0)
    cost = LogLoss.of(subject, at)
    expected, allowed = cost.scale * (X[0] - X[3]), cost.slope_tolerance(at.w)
    expect.close(taken(subject, at), expected, allowed, "the gradient, with two rows of four wrong")
