"""Any model.

Trees, neighbours, kernels and networks share no formula, but they share a promise: once fitted, a
model is a fixed function of one row. Every estimate of test error rests on that. Fitting may be
random, so these laws never compare two fits.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.tasks import LEVELS, task

ORDER = 270


@law("fit_classifier")
def test_a_classifier_answers_with_the_labels_that_it_was_given(subject, rng):
    """Every prediction is one of the training labels.

    Labels are names: they need not start at 0 or be consecutive, and nothing lies between two.

    Catches: a position among the classes; a probability; the mean of some labels; 0 or 1 always.

    Hint: If you number the classes, map back at the end: classes[position].
    """
    data = task(subject, rng)
    labels = sorted(set(data.y.tolist()))
    for level in LEVELS:
        others = sorted(set(subject(data.X, data.y, level)(data.X_new).tolist()) - set(labels))
        observed = ", ".join(f"{each:g}" for each in others[:3])
        what = f"the predictions at level {level}"
        expect.that(not others, what, expected=f"labels among {labels}", observed=observed)


@law("fit_regressor", "fit_classifier")
def test_any_model_predicts_a_row_alike_in_every_batch(subject, rng):
    """A row gets the same prediction alone, in another order, or among other rows.

    Whatever a model needs, such as means and deviations, it takes from the training rows when it
    is fitted. Taking it from the batch leaks the test set into the model, and fails on one row.

    Catches: new rows scaled by their own statistics; predictions that come back sorted; chance,
    such as dropout, that is left on when predicting.

    Hint: Does the predictor work out anything from its whole input, or draw random numbers?
    """
    data = task(subject, rng)
    new = data.X_new[:40]
    for level in LEVELS:
        predict = subject(data.X, data.y, level)
        together = predict(new)
        for rows in (np.arange(40)[::-1], np.flatnonzero(new[:, 0] >= np.median(new[:, 0])), [0]):
            what = f"the predictions at level {level} for {len(rows)} of 40 rows, asked again"
            expect.close(predict(new[rows]), together[rows], data.tolerance(), what)


@law("fit_regressor", "fit_classifier")
def test_fitting_another_model_leaves_the_first_alone(subject, rng):
    """A predictor gives the same answers after a later fit on other data.

    Comparing levels or folds keeps several models alive at once. If they share their parameters,
    all are the last one, which may have been trained on the rows that the others are tested on.

    Catches: one global estimator or scaler that every call fits again.

    Hint: Make a new model inside each call.
    """
    data, other = task(subject, rng), task(subject, rng, strongest=1)
    for level in (2, 4):
        predict = subject(data.X, data.y, level)
        before = predict(data.X_new[:40])
        subject(other.X, other.y, level)
        what = f"the predictions at level {level}, after another fit"
        expect.close(predict(data.X_new[:40]), before, data.tolerance(), what)
