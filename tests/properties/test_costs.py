"""Costs.

Training is a search for the weights with the least cost. A cost has two parts: a loss, which says
how badly the weights fit the rows, and a penalty, which says how large they are. The loss alone
would overfit and the penalty alone would underfit, so alpha sets the rate of exchange.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.descent import Bowl, Point, points
from overfit_laws.problems.labels import LogLoss, either_points, objective, scored_points, taken

ORDER = 200


@law("cost", at=points())
def test_without_a_penalty_the_cost_is_the_mean_squared_error(subject, at):
    """At alpha = 0 the cost is the mean of the squared residuals y − Xw.

    Squaring stops misses of opposite signs from cancelling, and makes the cost a smooth bowl. The
    mean, unlike the sum, keeps the same size as rows are added.

    Catches: a sum or a half for the mean; a root; squaring after adding; a column broadcast
    against a flat array.

    Hint: Work out two rows by hand. What do you divide by, and when do you square?
    """
    bowl, residuals = Bowl.of(subject, at), at.y - at.X @ at.w
    observed, expected = subject(at.X, at.y, at.w, 0.0), bowl.scale * np.sum(residuals**2)
    expect.close(observed, expected, bowl.height_tolerance(at.w), "the cost at alpha = 0")


@law("logistic_cost", at=scored_points())
def test_a_model_that_knows_nothing_pays_log_two(subject, at):
    """With all weights zero, the logistic cost is log 2 ≈ 0.693, whatever the labels.

    Every score is then 0 and every probability one half, so each row pays −log ½. This is the
    number to look for when training starts: a cost above it is worse than a coin.

    Catches: a lost minus sign; a sum for the mean; logs to base 2 or 10; only one label counted.

    Hint: What probability does a score of 0 give, and what does one row then pay?
    """
    at = at.but(w=np.zeros_like(at.w))
    cost = LogLoss.of(subject, at)
    expected = cost.scale * at.n * np.log(2)
    expect.close(taken(subject, at), expected, cost.height_tolerance(at.w), "the cost at w = 0")


@law("logistic_cost", at=scored_points())
def test_the_log_loss_is_minus_the_log_of_the_likelihood(subject, at):
    """Each row pays −log of the probability that the model gave to its own label.

    That probability is p = 1 / (1 + exp(−x·w)) for a 1, and 1 − p for a 0. The product over the
    rows is the chance of the labels that were seen, so the least log loss is the most likely fit.

    Catches: the two labels swapped; the sigmoid of −x·w; the formula for labels ±1 used on 0 and 1.

    Hint: Take one row with a large positive score. Which label should be cheap?
    """
    at = at.but(alpha=0.0)
    cost = LogLoss.of(subject, at)
    p = cost.chances(at.w)
    expected = -cost.scale * np.sum(np.log(np.where(at.y == 1, p, 1 - p)))
    expect.close(taken(subject, at), expected, cost.height_tolerance(at.w), "the cost at alpha = 0")


@law("cost", "logistic_cost", at=either_points)
def test_the_penalty_adds_the_squared_weights_to_the_cost(subject, at):
    """The penalty adds alpha · ‖w[1:]‖² / n to the cost, whatever the data.

    Large weights make a prediction swing with small changes of input, which is how noise gets
    fitted. The constant w[0] causes no swing, so it goes free.

    Catches: the constant penalised; the penalty halved, subtracted, or not divided by n; a norm
    that is not squared.

    Hint: Compare your cost with and without alpha. Which weights pay, and is that divided by n?
    """
    cost = objective(subject, at)
    added = taken(subject, at) - taken(subject, at.but(alpha=0.0))
    expected = cost.scale * cost.prices @ at.w**2
    expect.close(added, expected, cost.height_tolerance(at.w), "what alpha adds to the cost")


@law("cost", "logistic_cost", at=either_points)
def test_twice_the_rows_halve_the_weight_of_the_penalty(subject, at):
    """With every row listed twice, it takes twice the alpha to give the same cost.

    The mean loss is unchanged, and the penalty is shared among twice as many rows. So at a fixed
    alpha the data gradually outvote the penalty, as they should: more rows need less restraint.

    Catches: a penalty added after the mean was taken; dividing by n − 1, or by the columns.

    Hint: Both the loss and the penalty are divided by the number of rows, once.
    """
    twice = at.rows(np.tile(np.arange(at.n), 2)).but(alpha=2 * at.alpha)
    allowed = objective(subject, at).height_tolerance(at.w)
    expect.close(taken(subject, twice), taken(subject, at), allowed, "the cost on doubled rows")


@law("cost", at=points(), shift=Cases(st.integers(-9, 9), [7]))
def test_moving_y_and_the_constant_together_costs_nothing(subject, at, shift):
    """Adding one number to y and to w[0] leaves the cost as it was.

    The residuals do not change, and the constant pays no penalty. If it did, a model of
    temperatures would depend on where the scale puts its zero.

    Catches: the constant penalised; the last weight exempt in place of the first.

    Hint: Which entry of w multiplies the column of ones?
    """
    moved = at.but(y=at.y + shift, w=at.w + shift * np.eye(len(at.w))[0])
    allowed = Bowl.of(subject, moved).height_tolerance(np.abs(at.w) + abs(shift))
    expect.close(taken(subject, moved), taken(subject, at), allowed, "the cost after the shift")


@law("cost", at=points())
def test_the_cost_is_lowest_at_the_ridge_solution(subject, at):
    """Any move away from ridge's weights raises the cost, and the opposite move as much.

    The cost is a bowl with one bottom, where it is level in every direction. So there are no local
    minima to be trapped in, and going downhill must end at the closed-form answer.

    Catches: a penalty that is too strong or too weak beside the loss; absolute values for squares.

    Hint: Your cost has its minimum somewhere else. Are the loss and the penalty scaled alike?
    """
    bowl = Bowl.of(subject, at)
    best, allowed = bowl.bottom, bowl.height_tolerance(np.abs(bowl.bottom) + np.abs(at.w))
    lowest, ahead, behind = (taken(subject, at.but(w=best + s * at.w)) for s in (0, 1, -1))
    expect.at_least(ahead, lowest - allowed, "the cost away from the ridge solution")
    expect.close(ahead, behind, allowed, "the cost on one side of it, against the other")


@law("logistic_cost", at=scored_points())
def test_which_class_is_called_one_does_not_matter(subject, at):
    """Exchanging the labels and negating the weights leaves the logistic cost as it was.

    The sigmoid has σ(−z) = 1 − σ(z), so each row still gets the same probability for its own label.

    Catches: the term for one of the labels missing, or given the wrong sign.

    Hint: A row with the label 0 pays −log(1 − p). Is that in your sum?
    """
    mirrored, allowed = at.but(y=1 - at.y, w=-at.w), LogLoss.of(subject, at).height_tolerance(at.w)
    expect.close(taken(subject, mirrored), taken(subject, at), allowed, "the mirrored cost")


@law("logistic_cost", tiers=["numerics"], score=Cases(st.integers(40, 2000), [40, 800]))
def test_a_confident_mistake_costs_as_much_as_its_score(subject, score):
    """A row that is wrong with a score of z pays about |z|, and one that is right about nothing.

    Beyond z = 37 the probability rounds to exactly 1, so log(1 − p) is infinite, and beyond 709
    exp(z) overflows. Clipping p hides that, but makes the cost flat just where the model is most
    wrong. An overfit classifier is this confident, so its validation loss needs these values.

    Catches: the log of a rounded or clipped probability; log(1 + exp(z)) as written.

    Hint: Work from the score, not the probability: a row pays np.logaddexp(0, z) − y·z.
    """
    X = np.array([[1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [1.0, -1.0]])
    at = Point(X, np.array([0, 1, 0, 1]), np.array([0.0, score]), 0.0)
    cost = LogLoss.of(subject, at)
    expected, allowed = cost.scale * 2 * score, cost.height_tolerance(at.w)
    expect.close(taken(subject, at), expected, allowed, "the cost, with two rows of four wrong")
