"""Five forms of overfitting.

Overfitting is learning something that is true of the training data and not of the world. Noise
in the measurements is only the first such thing.
"""

from functools import partial

import numpy as np
import scipy

from overfit_laws import evidence, expect
from overfit_laws.problems.designs import Setting, cells
from overfit_laws.problems.expectations import solve
from overfit_laws.problems.guessing import best_accuracy, coins

ORDER = 480


def nearest_label(examples, labels, queries):
    """What a model that memorises predicts: the label of the most similar example."""
    from scipy.spatial import KDTree  # a learner's run imports this file but never needs it

    return labels[KDTree(examples).query(queries)[1]]


def test_a_flexible_surface_fits_pixel_noise():
    """First form: the model reproduces the noise of the very pixels it was given.

    The lighting of this 8 × 8 image is a plane. A surface of degree 7 has 36 coefficients, and
    follows the 64 pixels more than twice as closely as the true lighting does. On a second
    photograph of the same scene it is half as bad again as the plane.
    """
    plane, flexible = (
        solve(Setting(cells(8, 2), lambda x: 0.8 + 0.2 * x[:, 0], 0.02, degree))
        for degree in (1, 7)
    )
    expect.at_most(flexible.training, 0.02**2 / 2, "the flexible surface's training MSE")
    expect.at_least(flexible.test, 1.49 * plane.test, "its MSE on a second photograph")


def test_a_full_tree_memorises_wrong_labels(rng):
    """Second form: the model memorises wrong labels, and beats the Bayes rate in training only.

    One label in five is flipped at random, so no rule can err less than 20% on fresh labels:
    that is the Bayes rate. A tree grown to the end makes no training errors at all. It is then
    wrong whenever just one of the old and the new label was flipped, 2 × 0.2 × 0.8 = 32% of
    the time.
    """
    from sklearn.tree import DecisionTreeClassifier

    def mistakes(rows):
        x = rng.permutation(rows)[:, None]
        labels, fresh = (x[:, 0] < rows / 2) ^ (rng.random((2, rows)) < 0.2)
        predicted = DecisionTreeClassifier(random_state=0).fit(x, labels).predict(x)
        expect.at_most(np.mean(predicted != labels), 0, "the tree's training error rate")
        return np.sum(predicted != fresh)

    evidence.rate_is(mistakes, 0.32, "the tree's error rate on fresh labels")


def test_a_model_learns_an_accident_of_the_training_set(rng):
    """Third form: the model learns an accident, such as where in the picture an object lies.

    In training, every solid square is on the left and every hollow one on the right. Position
    is the louder signal, and the model takes it. A validation set collected the same way shares
    the accident and shows no gap at all. Once objects can lie anywhere, the model is guessing.
    """

    def pictures(hollow, right):
        images = rng.uniform(-0.05, 0.05, (len(hollow), 2, 9))  # two places of 3 × 3 pixels
        rows, place = np.arange(len(hollow)), right.astype(int)
        images[rows, place] += 1
        images[rows, place, 4] -= hollow
        return images.reshape(len(hollow), -1)

    labels = np.arange(20) % 2 == 1
    training = pictures(labels, right=labels)
    validation = nearest_label(training, labels, pictures(labels, right=labels))
    expect.at_least(np.mean(validation == labels), 1, "accuracy where the accident still holds")

    def correct(rows):
        hollow, right = coins(rng, 2, rows)
        return np.sum(nearest_label(training, labels, pictures(hollow, right)) == hollow)

    evidence.rate_is(correct, 0.5, "accuracy when objects lie anywhere")


def test_near_duplicates_across_a_split_hide_overfitting(rng):
    """Fourth form: near-duplicates on both sides of a split turn memory into a good score.

    Each subject is photographed twice, and its label is a coin toss that nothing could predict.
    With one photograph in training and the other in the test set, a model that memorises is
    always right. On new subjects it is right half of the time. Split by subject, patient or
    scene, and never by row.
    """

    def correct_on_new_subjects(subjects):
        known, new = rng.random((2, subjects, 3))
        labels, new_labels = coins(rng, 2, subjects)
        twins = known + rng.uniform(-1e-9, 1e-9, known.shape)
        leaked = np.mean(nearest_label(known, labels, twins) == labels)
        expect.at_least(leaked, 0.99, "accuracy on near-duplicates of training rows")
        return np.sum(nearest_label(known, labels, new) == new_labels)

    evidence.rate_is(correct_on_new_subjects, 0.5, "accuracy on new subjects")


def test_the_choice_of_model_can_be_overfitted(rng):
    """Fifth form: trying model after model overfits the validation set.

    Each model here predicts the label from one of 100 columns, and all are useless. Yet among
    them one gets at least 15 of 20 validation rows right in seven searches out of eight. On a test
    row that had no say in the choice, the winner is back at 50%. Let that row vote with the others
    and it flatters the winner as they do. Keep a test set apart, and use it once.
    """

    def hits(trials):
        """[trial, model, row]: whether a model is right, on 20 validation rows and a test row."""
        columns, labels = coins(rng, trials, 100, 21), coins(rng, trials, 1, 21)
        return columns == labels

    def impressive(trials):
        return np.sum(hits(trials)[:, :, :20].sum(axis=2).max(axis=1) >= 15)

    def right_on_the_test_row(voters, trials):
        right = hits(trials)
        winners = right[:, :, :voters].sum(axis=2).argmax(axis=1)
        return np.sum(right[np.arange(trials), winners, 20])

    chance = 1 - scipy.special.bdtr(14, 20, 0.5) ** 100
    expect.close(chance, 7 / 8, 0.005, "the chance of a winner with 75% or more")
    evidence.rate_is(impressive, chance, "how often the winner scores 75% or more")
    evidence.rate_is(partial(right_on_the_test_row, 20), 0.5, "the winner's test accuracy")
    what = "the winner's accuracy on a test row that helped to choose it"
    evidence.rate_is(partial(right_on_the_test_row, 21), best_accuracy(100, 21), what)
