"""Logistic regression.

The logistic cost has no closed-form minimum, so a solver has to search for it. It is convex, so
there is one minimum, and any solver that gets within 0.01% of that cost is right. These laws ask
only what follows from being so close.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.labels import overlapping, overlapping_points, solved

ORDER = 250


def example(n=40):
    """A solver can be slow, so most laws try it on one table."""
    return overlapping(np.random.default_rng(n), n)


@law("logistic", at=overlapping_points())
def test_no_weights_have_a_lower_logistic_cost(subject, at):
    """The weights come within 0.01% of the least logistic cost.

    A fit that stops short of the minimum has smaller weights than it should, as if it had a penalty
    that nobody chose. Then alpha no longer says how strongly the model is restrained.

    Catches: too few steps; a wrong gradient; the constant penalised; alpha on another scale.

    Hint: Print the gradient at your answer. If it is not near zero, keep going. If it is, check it
    against the cost.
    """
    w, cost, allowed = solved(subject, at)
    least = cost.height(cost.bottom)
    expect.close(cost.height(w), least, allowed, "the cost of the weights, against the least")


@law("logistic")
def test_the_fitted_probabilities_add_up_to_the_number_of_ones(subject):
    """On the training rows, the mean probability is the share of labels that are 1.

    Their difference is the cost's slope along the constant, which pays no penalty and so must be
    level. However strong the penalty, the model is right about how common each class is.

    Catches: the constant penalised, left at zero or put last; classes reweighted to be equal.

    Hint: w[0] multiplies the ones, and is free to take any value.
    """
    at = example()
    w, cost, allowed = solved(subject, at)
    # The curvature along the constant is at most 1/4, so a slope s leaves 2s² to be gained.
    share, slack = at.y.mean(), np.sqrt(allowed / 2)
    expect.close(cost.chances(w).mean(), share, slack, "the mean fitted probability")


@law("logistic")
def test_each_logistic_weight_balances_the_errors_along_its_column(subject):
    """At the minimum, Σ x[j] · (y − p) = 2 · alpha · w[j] for every weight but the constant.

    The errors pull a weight outward and the penalty pulls it back. So a penalised model is left
    underconfident on purpose: its errors still lean on each column, in the direction of its weight.

    Catches: a penalty that is ignored, halved or multiplied by n; a solver that has not converged.

    Hint: In scikit-learn's terms, C = 1 / (2 · alpha).
    """
    at = example()
    w, cost, allowed = solved(subject, at)
    pull, held = at.X.T @ (at.y - cost.chances(w)), 2 * cost.prices * w
    # A slope g leaves at least ‖g‖² / 2L to be gained.
    slack = at.n * np.sqrt(2 * cost.steepest * allowed)
    expect.close(pull[1:], held[1:], slack, "the pull of the errors, against that of the penalty")


@law("logistic")
def test_a_stronger_penalty_makes_a_classifier_less_sure(subject):
    """As alpha rises, the weights shrink and the log loss on the training rows rises.

    Smaller weights give probabilities nearer to the share of each class. The training rows can only
    lose by that. New rows gain, if the confidence came from noise.

    Catches: alpha ignored; alpha used as scikit-learn's C, which is its inverse.

    Hint: A larger alpha is a stronger penalty.
    """
    at = example()
    weak, strong = (solved(subject, at.but(alpha=alpha))[0] for alpha in (0.2, 10.0))
    sizes = [np.linalg.norm(w[1:]) for w in (weak, strong)]
    losses = [np.mean(np.logaddexp(0, at.X @ w) - at.y * (at.X @ w)) for w in (weak, strong)]
    expect.at_most(sizes[1], sizes[0] / 2, "the size of w[1:] with 50 times the penalty")
    expect.at_least(losses[1], losses[0], "the training log loss with 50 times the penalty")


@law("logistic")
def test_a_large_penalty_leaves_only_the_log_odds(subject):
    """Under a large penalty the slopes near 0, and the constant nears log(ones / zeros).

    No weight can be larger than the errors' pull on it over 2 · alpha. What is left is the best
    model that ignores its inputs, which gives every row the share of ones: underfitting at its end.

    Catches: the constant penalised, which sends every probability to one half; a weak penalty.

    Hint: Only w[1:] should shrink as alpha grows.
    """
    at = example()
    at = at.but(alpha=at.n / 2)  # any larger, and a fixed rate that serves elsewhere would diverge
    w, _, allowed = solved(subject, at)
    share = at.y.mean()
    bound = np.linalg.norm(at.X.T @ (at.y - share)) / (2 * at.alpha) + np.sqrt(2 * allowed)
    expect.at_most(np.linalg.norm(w[1:]), bound, "the size of w[1:]")
    # What is left of the slopes spreads the scores, and moves the constant by less than that.
    slack = (at.X[:, 1:] @ w[1:]).std() + 4 * np.sqrt(allowed)
    expect.close(w[0], np.log(share / (1 - share)), slack, "the constant")
