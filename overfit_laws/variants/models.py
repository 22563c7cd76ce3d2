"""Mistakes in the course `models`. A learner's family is unknown, so each sentence tells only of a
symptom (problems/symptoms.py) that any family with the fault would show.
"""

from types import SimpleNamespace

import numpy as np

from overfit_laws import mistake, mistakes

HALF = "some_level_removes_half_of_the_error_on_new_rows"
LOWEST = "the_lowest_level_underfits"
RISING = "training_error_does_not_rise_with_the_level"
BATCH = "any_model_predicts_a_row_alike_in_every_batch"
LABELS = "a_classifier_answers_with_the_labels_that_it_was_given"


def of_both(sentence, *laws):
    def record(compute):
        for name in ("fit_regressor", "fit_classifier"):
            mistake(name, sentence, laws)(compute)
        return compute

    return record


@of_both("one and the same model at every level", LOWEST)
def level_ignored(right, X, y, level):
    return right(X, y, 4)


@of_both("capacity that falls as the level rises", LOWEST, RISING)
def backward(right, X, y, level):
    return right(X, y, 4 - level)


@of_both("a level 0 that already learns much of the signal", LOWEST)
def strong_start(right, X, y, level):
    return right(X, y, max(level, 2))


@of_both("levels that are out of order", RISING)
def out_of_order(right, X, y, level):
    return right(X, y, [0, 4, 1, 3, 4][level])


@of_both("a constant prediction at every level", HALF)
def constant(right, X, y, level):
    value = right(X, y, 0)(X.mean(axis=0)[None])[0]
    return lambda new: np.full(len(new), value)


@of_both("a model that remembers its rows and learns nothing about new ones", HALF)
def lookup(right, X, y, level):
    table = {row.tobytes(): target for row, target in zip(X, y, strict=True)} if level else {}
    default = constant(right, X, y, 0)(X)[0]
    return lambda new: np.array([table.get(row.tobytes(), default) for row in new])


@of_both("predictions that have little to do with y, even on the training rows", HALF)
def unpaired(right, X, y, level):
    predict = right(X, y, level)
    return lambda new: predict(np.sin(1000 * new))


@of_both("predictions that depend on the other rows in their batch", BATCH)
def scaled_by_the_batch(right, X, y, level):
    predict = right(X, y, level)
    return lambda new: predict((new - new.mean(axis=0)) / (new.std(axis=0) + 1e-12))


@of_both("predictions that depend on the order of the new rows", BATCH)
def sorted_predictions(right, X, y, level):
    predict = right(X, y, level)
    return lambda new: np.sort(predict(new))


@of_both("predictions that change each time they are asked for", BATCH)
def noisy(right, X, y, level):
    predict, rng = right(X, y, level), np.random.default_rng(0)
    return lambda new: predict(new + rng.standard_normal(new.shape))


_latest = SimpleNamespace()


@of_both("a predictor that a later fit changes", "fitting_another_model_leaves_the_first_alone")
def shared(right, X, y, level):
    _latest.model = right(X, y, level)
    return lambda new: _latest.model(new)


@mistake("fit_regressor", "predictions that leave out the mean of y", HALF)
def no_intercept(right, X, y, level):
    return right(X, y - y.mean(), level)


@mistakes(
    "fit_regressor",
    {
        "a level 4 whose predictions are still shrunk toward the mean": 0.7,
        "a level 4 whose predictions vary too widely": 1.4,
    },
    "the_highest_level_is_not_shrunk",
)
def stretched(factor, right, X, y, level):
    return right(X, y.mean() + (factor if factor < 1 or level == 4 else 1) * (y - y.mean()), level)


@mistakes(
    "fit_classifier",
    {
        "positions among the classes, not their labels": lambda found, y: np.searchsorted(
            np.unique(y), found
        ),
        "fractions, such as probabilities or means, not labels": lambda found, y: (
            0.9 * found + 0.1 * y.mean()
        ),
        "whole numbers that are not among the labels": lambda found, y: found + 10,
    },
    LABELS,
)
def relabelled(change, right, X, y, level):
    predict = right(X, y, level)
    return lambda new: change(predict(new), y)


@mistake(
    "fit_classifier",
    "a classifier that only ever predicts two of the classes",
    "a_classifier_can_learn_more_than_two_classes",
)
def two_classes(right, X, y, level):
    kept = np.isin(y, np.unique(y)[:2])
    return right(X[kept], y[kept], level)
