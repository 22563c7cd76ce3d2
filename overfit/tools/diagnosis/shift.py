"""Whether a test set is unlike the training rows.

A gap between training and test error has two parts. Folds of the training rows measure the part
that is overfitting, and what remains comes from a difference between the two sets.
"""

import math
from dataclasses import replace

from .alternatives import measure_baseline
from .prose import number
from .sample import draw_sample
from .search import CLEAR, DOUBT, Search
from .trials import OWN, Trials
from .verdicts import Evidence


def find_shift(on_test: Trials, found: Evidence) -> str | None:
    """A sentence, if the model has skill on the folds and far less, or none, on the test set."""
    sample = on_test.sample
    if not sample.has_test_set or found.diverged:
        return None
    try:
        rows = sample.data.take(sample.splits[0][0])
        folds = draw_sample(rows, None, None, on_test.loss.classify, sample.size)
    except ValueError:  # the training rows cannot be split
        return None
    trials = replace(on_test, sample=folds, progress=None)
    trials.run([OWN])
    if trials.failure(OWN):
        return None
    search = Search(trials, measure_baseline(trials), may_simulate=False)
    test, usual = (error + search.baseline.floor for error in (found.validation, search.validation))
    spreads = found.standard_error / test, trials.standard_error(trials.errors(OWN)[1]) / usual
    sure = math.log(test / usual) - DOUBT * math.hypot(*spreads) > CLEAR
    if not (search.lead(OWN) > DOUBT and (sure or found.lead <= 1)):
        return None
    return (
        f"The test set is {'' if sure else 'too small, or '}unlike the training rows. On held-out "
        f"training rows the model beats a constant, with an error of {number(search.validation)}, "
        f"against {number(found.validation)} on the test set. Look for a distribution shift or for "
        "leakage among the training rows, and train on rows like those that you will predict."
    )
