"""Remedies.

Every cure for overfitting lowers variance, by adding information or by taking freedom away. The
patient in this chapter is a polynomial of degree 12 on 15 noisy points of a sine. The same cures
harm a model that underfits, so the diagnosis has to come first.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import cells, line, sine, sine_setting
from overfit_laws.problems.expectations import LinearFit, read, solve
from overfit_laws.problems.smoothers import descend

ORDER = 490
OVERFIT = sine_setting(15, 12)


def cures(after, before=None):
    """Assert that a remedy at least halves the expected test MSE."""
    before = before or solve(OVERFIT)
    expect.at_most(after.test, before.test / 2, "the expected test MSE after the remedy")


def test_more_data_cures_overfitting():
    """Four times the rows make the same model usable.

    With more rows than it can bend to, the fit has to average their noise. This is the one
    remedy that assumes nothing about the truth, and often the most expensive.
    """
    cures(solve(replace(OVERFIT, x=line(60))))


def test_augmenting_by_a_true_symmetry_cures_overfitting():
    """Copies of the rows under a true symmetry act as new data. Under a false one they do harm.

    A sine is odd, so each row (x, y) vouches for (−x, −y). Where the inputs are not symmetric
    already, the copies fall between them and steady the fit. Copying to (−x, y) asserts a
    symmetry that the truth does not have, and cancels the signal.
    """
    setting = replace(OVERFIT, x=np.linspace(-1, 0.93, 15))
    doubled = solve(replace(setting, x=np.concatenate([setting.x, -setting.x])))

    def augmented(sign):
        copy = np.vstack([np.eye(setting.n), sign * np.eye(setting.n)])
        return LinearFit(setting, doubled.hat[: setting.n] @ copy, doubled.weights @ copy)

    cures(augmented(-1), before=solve(setting))
    expect.at_least(augmented(+1).squared_bias.mean(), 0.49, "bias² under the false symmetry")


def test_ridge_cures_overfitting():
    """A small penalty on the coefficients removes the wild swings.

    Chasing noise takes huge coefficients that nearly cancel. The penalty makes them costly, at
    the price of a little bias in the directions that the data determine well.
    """
    cures(solve(replace(OVERFIT, alpha=0.01)))


def test_early_stopping_cures_overfitting():
    """Gradient descent predicts better part of the way than at the end.

    It learns first the directions that the data determine well, and last the ones that are
    mostly noise. Stopping between the two works much as a penalty does.
    """
    cures(descend(OVERFIT, steps=20))


def test_a_smaller_model_cures_overfitting():
    """Degree 5 predicts far better than degree 12.

    The seven coefficients that go were removing almost no bias, and each was adding variance.
    """
    cures(solve(replace(OVERFIT, degree=5)))


def test_starting_from_a_related_fit_cures_overfitting():
    """A fit to plentiful related data, adjusted briefly, beats a fit from nothing.

    The related curve is a weaker, tilted sine. What is left to learn from the 15 rows is the
    small difference, which takes a few steps and leaves no time to learn the noise. The same
    few steps from zero would underfit. This is fine-tuning.
    """
    related = replace(OVERFIT, x=cells(200, 1), field=lambda x: 0.9 * sine(x) + 0.1 * x)

    def still_to_learn(x):
        return sine(x) - solve(replace(related, at=x)).weights @ related.truth

    tuned = descend(replace(OVERFIT, field=still_to_learn), steps=2)
    cures(tuned)
    expect.at_most(tuned.test, descend(OVERFIT, steps=2).test / 2, "the fine-tuned test MSE")


@law("fit")
def test_more_capacity_widens_the_gap_of_an_overfit_model(subject, rng):
    """The wrong remedy: a higher degree makes an overfit model worse.

    At degree 7 there is no bias left to remove from this sine. Two more coefficients lower the
    training error, which looks like progress, and raise the test error.

    Catches: a solver that drops the highest terms, or damps them.

    Hint: is each coefficient of a high degree still fitted freely?
    """
    before, after = (read(subject, replace(sine_setting(24, d), at=None), rng) for d in (7, 9))
    expect.at_most(after.training, before.training, "the expected training MSE")
    expect.at_least(after.test, before.test, "the expected test MSE")
    expect.at_least(after.gap, 1.2 * before.gap, "the expected gap")


@law("fit_ridge")
def test_a_penalty_raises_the_errors_of_an_underfit_model(subject, rng):
    """The wrong remedy: a penalty makes an underfit model worse, in training and in testing.

    A line through a sine errs by bias, and has almost no variance to give up. Shrinking its
    slope only adds bias. When training error is high, regularise less.

    Catches: a penalty that is ignored, or has the wrong sign.

    Hint: what should happen to the slope as alpha grows?
    """
    before, after = (read(subject, sine_setting(15, 1, alpha), rng) for alpha in (0.0, 10.0))
    for quantity, worse, better in (
        ("training MSE", after.training, before.training),
        ("test MSE", after.test, before.test),
    ):
        what = f"the expected {quantity} of a line with alpha 10, beside 1.2 times that with none"
        expect.at_least(worse, 1.2 * better, what)
