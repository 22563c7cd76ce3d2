"""Mistakes in `select_degree`.

A selector is known only by its traits, which are the same under any sound score. So a sentence
says what is chosen, and mistakes that choose alike share one.
"""

import numpy as np

from overfit_laws import mistake

from ._scores import (
    bic,
    by_fold,
    criterion,
    five_fold,
    holdout,
    leave_one_out,
    sizes,
    training,
    within_one_error,
)

NAME = "select_degree"
RANGE = "the_chosen_degree_is_within_the_range_allowed"
NEEDED = "the_top_degree_is_chosen_when_the_data_need_it"
NOISE = "degree_zero_is_chosen_for_pure_noise"
TRUE = "the_true_degree_is_a_common_choice"
SELDOM = "a_sound_selector_seldom_picks_the_top_degree"
BUMP = "a_selector_looks_past_a_bump"
EVIDENCE = "a_term_is_judged_against_the_noise"
UNITS_OF_Y = "the_choice_does_not_depend_on_the_units_of_y"

TOP = "the top degree even where it is not needed, as the training error chooses"
ENDS = "degree 0 for pure noise, and the top degree for anything else"
TOO_HIGH = "one more than the best degree"
TOO_LOW = "one less than the best degree"
FIRST_RISE = "a search that stops at the first degree that does not help"
SMALL_UNITS = "too low a degree when y is small, as from a fixed tolerance or rounded scores"
ANY_UNITS = "a choice that follows the units of y, as from a penalty added to the raw error"
FAR_OUT = "a choice that fails when x is far from 0, as fits to uncentred powers do"


def selector(sentence, caught_by, *versions, tier="mathematics"):
    for version in versions:
        mistake(NAME, sentence, caught_by, tier)(lambda right, *task, v=version: v(*task))


def first(condition, otherwise):
    return np.argmax(condition) if np.any(condition) else otherwise


def first_rise(scores, *options):
    return lambda x, y, top: first(np.diff(scores(x, y, top, *options)) > 0, top)


def sorts_in_place(x, y, top):
    order = np.argsort(x)
    x[:], y[:] = x[order], y[order]
    return bic(x, y, top)


def bic_on(inputs):
    def select(x, y, top):
        errors = []
        for degree in range(top + 1):
            columns = np.vander(inputs(x), degree + 1)
            errors.append(np.mean((y - columns @ np.linalg.lstsq(columns, y)[0]) ** 2))
        return np.argmin(len(y) * np.log(errors) + np.log(len(y)) * sizes(top))

    return select


selector(
    TOP,
    SELDOM,
    lambda *task: training(*task).argmin(),
    lambda x, y, top: by_fold(x, y, top, 5, leak=True).mean(axis=1).argmin(),
    lambda x, y, top: criterion(x, y, top, -2).argmin(),
    lambda *task: within_one_error(leave_one_out(*task), -1),
)
selector(TOP, NOISE, lambda x, y, top: top)
selector(
    "a search that never chooses degree 0", NOISE, lambda *task: 1 + five_fold(*task)[1:].argmin()
)
selector(
    "a search that stops one short of max_degree",
    NEEDED,
    lambda x, y, top: bic(x, y, max(top - 1, 0)),
)
selector(
    "a search that leaves out both 0 and max_degree",
    NEEDED,
    lambda x, y, top: max(bic(x, y, max(top - 1, 0)), 1),
)
selector(TOO_LOW, NEEDED, lambda *task: max(bic(*task) - 1, 0), lambda *task: bic(*task) - 1)
selector(TOO_HIGH, RANGE, lambda *task: bic(*task) + 1)
selector(TOO_HIGH, TRUE, lambda x, y, top: min(bic(x, y, top) + 1, top))
selector("the degree with the highest error", NEEDED, lambda *task: five_fold(*task).argmax())
selector("degree 0, even when the data plainly need more", NEEDED, lambda x, y, top: 0)
selector(
    FIRST_RISE, BUMP, first_rise(criterion, 2), first_rise(holdout, 0.3), first_rise(five_fold)
)
selector(
    "the first degree that does not help, in place of the one before it",
    TRUE,
    lambda x, y, top: min(first_rise(five_fold)(x, y, top) + 1, top),
)
selector("a search that goes one past max_degree", RANGE, lambda x, y, top: bic(x, y, top + 1))
selector(
    "a search that ignores max_degree",
    RANGE,
    *(lambda x, y, top, fixed=fixed: bic(x, y, fixed) for fixed in (4, 5, 10)),
)
selector("a number that is no degree, such as a score", RANGE, lambda *task: five_fold(*task).min())
selector("a search that changes its arguments in place", RANGE, sorts_in_place)
selector(
    "a choice at random among the degrees that are high enough, as when scored rows were fitted",
    SELDOM,
    lambda x, y, top: holdout(x, y, top, 0.5, leak=True).argmin(),
)
selector(
    "too light a penalty, which keeps terms no larger than chance gives",
    SELDOM,
    lambda x, y, top: criterion(x, y, top, 0.2).argmin(),
)
selector(
    "too heavy a penalty, which drops terms that stand clear of the noise",
    EVIDENCE,
    lambda x, y, top: np.argmin(np.log(training(x, y, top)) + 2 * sizes(top)),
)
selector(
    "the first degree that explains a fixed share of y",
    EVIDENCE,
    *(
        lambda x, y, top, share=share: first(training(x, y, top) < share * y.var(), top)
        for share in (0.01, 0.05, 0.1)
    ),
)
selector(
    SMALL_UNITS,
    UNITS_OF_Y,
    lambda *task: first((scores := five_fold(*task)) <= scores.min() + 1e-6, 0),
    lambda *task: five_fold(*task).round(4).argmin(),
)
selector(
    ANY_UNITS,
    UNITS_OF_Y,
    lambda x, y, top: np.argmin(training(x, y, top) + 0.1 * sizes(top)),
    lambda x, y, top: np.argmin(len(y) * training(x, y, top) + 2 * sizes(top)),
)
selector(
    ENDS,
    TRUE,
    lambda x, y, top: top if bic(x, y, top) else 0,
    lambda x, y, top: np.argmin(np.cumsum(five_fold(x, y, top)) / sizes(top)),
)
selector(
    "a choice that is right only if x comes sorted, as when x is sorted without y",
    NEEDED,
    lambda x, y, top: bic(np.sort(x), y, top),
)
selector("degree 3, whatever the data", NEEDED, lambda x, y, top: min(3, top))
for cap in (3, 4, 5):
    selector(
        f"a search that stops at degree {cap}",
        NEEDED,
        lambda x, y, top, cap=cap: bic(x, y, min(top, cap)),
    )

UNITS_OF_X = "the_choice_does_not_depend_on_the_units_of_x"
selector(
    FAR_OUT, UNITS_OF_X, bic_on(lambda x: x), bic_on(lambda x: x / np.abs(x).max()), tier="numerics"
)
selector(
    "a choice that fails when x is tiny or huge, as fits to unscaled powers do",
    UNITS_OF_X,
    bic_on(lambda x: x - x.mean()),
    tier="numerics",
)
selector(
    "a choice that is right at low degrees, and misses a clear degree 16",
    "a_high_degree_is_chosen_when_the_data_need_it",
    lambda x, y, top: bic(x, y, min(top, 15)),
    tier="numerics",
)
