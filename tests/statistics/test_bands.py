"""Bands that allow for how the fit was made.

The textbook band measures variance alone. That is all there is if the degree was right and given in
advance, the fit has no penalty, and the rows are independent.
"""

import numpy as np
import pytest
from scipy.signal import lfilter

import overfit
from overfit_laws import evidence, expect

ORDER = 466

pytestmark = pytest.mark.filterwarnings("ignore::overfit.RankWarning")


def sine(x):
    return np.sin(2 * np.pi * x)


def holds(model, truth, rng):
    """Whether the 95% band of the mean holds the truth, at a random x."""
    x = rng.uniform(0.02, 0.98, 1)
    band = model.interval(x, kind="mean")
    return bool(band.lower[0] < truth(x)[0] < band.upper[0])


def sine_is_held(rng, n, **settings):
    x = rng.uniform(0, 1, n)
    return holds(overfit.fit(x, sine(x) + rng.normal(0, 0.2, n), **settings), sine, rng)


def test_the_band_of_a_chosen_degree_holds_the_truth(rng):
    """Choosing the simplest adequate degree accepts some bias, and the band must allow for it.

    The terms left out are about as large as the noise can hide, and so as the band is wide. A fit
    two degrees higher has little of that bias, and the band grows to hold that fit's.
    """
    evidence.rate_at_least(lambda: sine_is_held(rng, 100), 0.94, 0.82, "the band's coverage")


@pytest.mark.parametrize(("n", "alpha"), [(100, 1.0), (100, 1e3), (9, 1.0)])
def test_the_band_of_a_penalised_fit_holds_the_truth(rng, n, alpha):
    """A penalty trades variance for bias, so a band of variance alone is narrow and misplaced.

    The unpenalised fit has no such bias, and the band grows to hold that fit's. With too few rows
    for one, the held-out error shows how far off the curve can be.
    """
    evidence.rate_at_least(
        lambda: sine_is_held(rng, n, degree=9, alpha=alpha), 0.9, 0.7, "the band's coverage"
    )


def test_copies_do_not_narrow_the_band(rng):
    """Rows entered four times tell no more than they did once.

    Taken as independent they would halve the band, so its variance is multiplied by four.
    """

    def trial():
        x = rng.uniform(0, 1, 40)
        y = 2 * x + rng.normal(0, 0.3, 40)
        return holds(overfit.fit(np.tile(x, 4), np.tile(y, 4)), lambda x: 2 * x, rng)

    evidence.rate_at_least(trial, 0.94, 0.82, "the band's coverage")


def test_shared_noise_widens_the_band(rng):
    """Noise that neighbours share averages out slowly, and the band must be wider for it.

    With a correlation of ρ, it takes (1 + ρ) / (1 − ρ) rows to tell as much as one independent row.
    """

    def trial():
        x = np.linspace(0, 1, 300)
        y = 4 * x + 0.6 * lfilter([1], [1, -0.7], rng.normal(size=400))[100:]
        return holds(overfit.fit(x, y), lambda x: 4 * x, rng)

    evidence.rate_at_least(trial, 0.92, 0.75, "the band's coverage")


@pytest.mark.parametrize("alpha", [0.0, 1.0])
def test_a_prediction_that_the_data_leave_open_has_no_finite_band(rng, alpha):
    """Three values of x fix a quintic at those three, and nowhere else.

    Every value in between belongs to some quintic that fits the rows equally well. A rule that
    picks one of them, as a penalty does, adds no knowledge.
    """
    x = np.repeat([0, 0.5, 1], 20)
    band = overfit.fit(x, sine(x) + rng.normal(0, 0.2, 60), 5, alpha).interval([0.5, 0.25])
    expect.close(np.isinf(band.upper - band.lower) * 1, [0, 1], 0, "which bands are infinite")
