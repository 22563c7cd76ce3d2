"""The automatic degree, where cross-validation misleads.

Leave-one-out assumes that a held-out row is like the rest, and that its noise is new. A far row
breaks the first assumption and pulls the degree down. Copies and shared noise break the second and
push it up. `model.notes` says when `overfit.fit` has found one of these.
"""

import re

import numpy as np
import pytest
from scipy.signal import lfilter

import overfit
from overfit_laws import evidence

ORDER = 465

pytestmark = pytest.mark.filterwarnings("ignore::overfit.RankWarning")


def usually(trial, what):
    evidence.rate_at_least(trial, 0.85, 0.5, what)


def noisy_sine(rng, n=200):
    x = rng.uniform(0, 1, n)
    return x, np.sin(2 * np.pi * x) + rng.normal(0, 0.2, n)


def follows_the_sine(model, x, y):
    """The noise's variance is 0.04, and the best line leaves 0.24."""
    return np.mean((model.predict(x) - y) ** 2) < 0.07


def test_one_mistyped_input_does_not_flatten_the_fit(rng):
    """One x far from the rest must not turn a clear curve into the mean.

    Held out, that row is a long extrapolation, and its error swamps all the others at every degree
    but 0. The other rows can still tell the degrees apart, so they decide.
    """

    def trial():
        x, y = noisy_sine(rng)
        x[7] = rng.choice([-30, 2, 10, 1e4])
        model = overfit.fit(x, y)
        return follows_the_sine(model, x, y) and any("index 7 " in note for note in model.notes)

    usually(trial, "how often the curve is found and the far row named")


def test_a_rare_category_does_not_hold_the_degree_down(rng):
    """A category of one or two rows must not decide the degree for all the others.

    Nothing predicts the only row of a category, so the leave-one-out error is infinite. That says
    nothing about the curve that the remaining rows follow.
    """

    def trial():
        x, y = noisy_sine(rng, 100)
        inputs = np.column_stack([x, np.arange(100) < rng.integers(1, 3)])
        return follows_the_sine(overfit.fit(inputs, y, max_degree=7), inputs, y)

    usually(trial, "how often the curve is found")


def test_a_skewed_input_gets_a_low_degree_if_it_matters_and_none_if_not(rng):
    """A long tail hides a plain effect from leave-one-out, but is no reason for a high degree.

    The largest x is always an extrapolation. Passing over it shows the effect. Passing over the
    whole tail would allow a polynomial that is wild between the tail's rows.
    """

    def trial():
        x, noise = rng.lognormal(0, 1.5, 200), rng.normal(0, 0.2, 200)
        return (
            1 <= overfit.fit(x, np.log(x) + noise).degree <= 7 and not overfit.fit(x, noise).degree
        )

    usually(trial, "how often the degree is low with an effect, and 0 without")


def test_entering_every_row_twice_does_not_change_the_degree(rng):
    """A copy of a row is no new evidence.

    While a row is held out its copy still trains, so the fit that memorises best validates best.
    """

    def trial():
        x = rng.uniform(0, 1, 30)
        y = 2 * x + rng.normal(0, 0.3, 30)
        twice = overfit.fit(np.tile(x, 2), np.tile(y, 2))
        return twice.degree == overfit.fit(x, y).degree and "30 of the 60" in twice.notes[0]

    usually(trial, "how often the degree is that of the rows entered once")


def test_rows_that_coincide_by_chance_all_count(rng):
    """In coarse data, identical rows are separate observations.

    With five values of x and a yes or no for y there are only ten different rows, and all that is
    known lies in how often each occurs. Counts at fifty values of x agree by chance too.
    """

    def trial():
        x, level = rng.integers(1, 6, 2000), rng.integers(0, 50, 300)
        votes = overfit.fit(x, rng.random(2000) < 0.7 - 0.1 * (x - 3) ** 2)
        counts = overfit.fit(level, rng.poisson(1 + level / 5))
        return votes.degree >= 2 and not any("copies" in n for n in votes.notes + counts.notes)

    usually(trial, "how often every row counts")


def test_noise_that_neighbours_share_is_not_fitted(rng):
    """Slowly wandering noise looks like a curve, whatever the order of the rows.

    A held-out row's neighbours carry most of its noise, so following them validates well, and says
    nothing about another sample. Whitening the residuals takes that gain away.
    """

    def trial():
        t, order = np.arange(200.0), rng.permutation(200)
        y = 0.02 * t + 0.6 * lfilter([1], [1, -0.8], rng.normal(size=400))[200:]
        model = overfit.fit(t[order], y[order])
        return 1 <= model.degree < 5 and any("correlation" in note for note in model.notes)

    usually(trial, "how often the trend gets a low degree")


@pytest.mark.parametrize("truth", ["wave", "peak"])
def test_a_real_feature_is_not_taken_for_shared_noise(rng, truth):
    """A fit that misses a feature has correlated residuals too, and needs its high degree.

    The two differ up close. Shared noise changes little from one row to the next, where
    independent noise about a smooth curve changes as much as it ever does.
    """
    x = np.linspace(0, 1, 400)
    curve = {"wave": np.sin(14 * x), "peak": np.exp(-(((x - 0.4) / 0.05) ** 2))}[truth]
    usually(
        lambda: overfit.fit(x, curve + rng.normal(0, 0.05, 400)).degree >= 10,
        "how often the degree is high",
    )


def test_an_ordinary_sample_gets_the_plain_rule(rng):
    """With independent rows and no far one, the degree is the simplest within noise of the best.

    Each cure costs something where its fault is absent, so each waits for clear evidence.
    """

    def trial():
        model = overfit.fit(*noisy_sine(rng))
        return model.degree == model.curve.simplest and not model.notes

    usually(trial, "how often nothing is noted")


def test_a_small_term_that_many_rows_prove_is_kept(rng):
    """A term that lowers the error by less than one standard error can still be certain.

    Most of a validation error's uncertainty is the noise in y, which all degrees share. Here the
    slope removes 1% of the error and the standard error is 1.4%, yet the slope is ten of its own
    standard errors from zero.
    """

    def trial():
        x = rng.normal(size=10_000)
        return overfit.fit(x, 0.1 * x + rng.normal(size=10_000), max_degree=3).degree == 1

    usually(trial, "how often the slope is kept")


def test_folds_are_misled_as_leave_one_out_is(rng):
    """With k folds too, copies count once and a far row is not scored.

    A copy usually falls in another fold than its original, and a far row spoils whichever fold
    holds it. The two faults pull the degree in opposite directions, and do not cancel.
    """

    def trial():
        x, y = noisy_sine(rng, 100)
        x[7] = 50
        model = overfit.fit(np.repeat(x, 2), np.repeat(y, 2), cv=5)
        notes = " ".join(model.notes)
        return follows_the_sine(model, x, y) and "100 of the 200" in notes and " 14 " in notes

    usually(trial, "how often the curve is found, and both faults are named")


def test_shared_noise_is_found_along_the_input_that_carries_it(rng):
    """Among several inputs, noise that drifts along one is traced to it, and measured.

    Rows that are neighbours in time share their noise. Rows that are neighbours in an unrelated
    input do not, so sorting the residuals by each input in turn tells which is time.
    """

    def trial():
        x = np.column_stack([rng.uniform(0, 1, 300), np.linspace(0, 1, 300)])
        y = 4 * x.sum(axis=1) + 0.3 * lfilter([1], [1, -0.7], rng.normal(size=400))[100:]
        model = overfit.fit(x, y, max_degree=6)
        found = re.search(r"input 1 .* (0\.\d+)", " ".join(model.notes))
        return model.degree == 1 and bool(found) and abs(float(found[1]) - 0.7) < 0.15

    usually(trial, "how often the plane is found, with the input and its correlation")


@pytest.mark.parametrize("shape", ["steps", "kinks"])
def test_breaks_in_the_truth_are_not_taken_for_shared_noise(rng, shape):
    """Beside a step or a kink every polynomial errs to one side, and its residuals agree.

    That is bias, which another sample would repeat. A few breaks account for all of it and leave
    independent noise, whereas noise that wanders would need a break at every turn.
    """
    x = np.linspace(0, 1, 400)

    def trial():
        past = x[:, None] - (np.arange(1, 6) / 6 + rng.uniform(-0.04, 0.04, 5))
        breaks = {"steps": past > 0, "kinks": 6 * np.abs(past)}[shape]
        y = breaks @ [1, -1, 1, -1, 1] + rng.normal(0, 0.03, 400)
        return not overfit.fit(x, y).notes

    usually(trial, "how often nothing is noted")


def test_shared_noise_is_found_among_repeated_measurements(rng):
    """With several rows at each time, it is their weighted means that are neighbours.

    Rows at one time have no order. Their mean keeps the drift that they share, and averages their
    own noise away. Without the weights, the roughest instrument's noise would drown the drift.
    """
    t, deviations = np.repeat(np.arange(200.0), 3), np.tile([0.1, 0.2, 20], 200)

    def trial():
        drift = 0.6 * lfilter([1], [1, -0.8], rng.normal(size=400))[200:]
        y = 0.02 * t + np.repeat(drift, 3) + rng.normal(0, deviations)
        model = overfit.fit(t, y, weights=deviations**-2)
        return model.degree < 5 and any("correlation" in note for note in model.notes)

    usually(trial, "how often the drift is found, and not fitted")
