"""The capacity lever.

Raising the degree trades bias for variance. Training error sees only the gain, and test error
sees both.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import Setting, line, sine, sine_setting
from overfit_laws.problems.expectations import read, solve

ORDER = 430


@law("fit")
def test_the_best_degree_beats_both_extremes(subject, rng):
    """Test error is lowest at a middling degree.

    On 24 noisy points of a sine, a constant is nearly all bias and degree 9 is nearly all
    variance. Degree 5 has little of either. Plotted against degree, test error makes a U:
    underfitting on the left and overfitting on the right.

    Catches: a fit that ignores its degree, or quietly caps it.

    Hint: does a higher degree really give your fit more freedom?
    """
    fits = [read(subject, sine_setting(24, degree), rng) for degree in (0, 5, 9)]
    low, middle, high = (fit.test - fit.setting.sigma**2 for fit in fits)
    what = "the expected test MSE above σ² at degree 5, beside 80% of that at degrees 0 and 9"
    expect.at_most(middle, 0.8 * min(low, high), what)
    for fit in fits:
        fit.expect("test MSE", solve(fit.setting).test)


@law("fit")
def test_the_curve_of_test_error_has_bumps(subject, rng):
    """On a sine, degree 2 is worse than degree 1, although degree 3 is far better than both.

    The sine is odd about its centre, so a square term removes no bias and only adds variance.
    A search that stops when the error first rises would stop at a line.

    Catches: a degree that is off by one.

    Hint: which is the highest power of x in your fit of degree 2?
    """
    one, two, three = (read(subject, Setting(line(12), sine, 0.2, d), rng) for d in (1, 2, 3))
    what = "the rise in expected test MSE from degree 1 to degree 2"
    expect.close(two.test - one.test, 0.2**2 / 12, two.setting.tolerance, what)
    expect.at_most(three.test, one.test / 2, "the expected test MSE at degree 3")


@law("fit")
def test_test_error_is_never_below_the_approximation_floor(subject, rng):
    """No fit lies closer to the truth than the best polynomial of its degree.

    The approximation floor is the error of a polynomial fitted to the noise-free truth on the
    test inputs themselves. A fit to noisy rows is one more polynomial of that degree, so it
    cannot do better, on average or by luck. Only more capacity lowers the floor.

    Catches: a model with more terms than its degree allows.

    Hint: a polynomial of degree d has no power above d.
    """
    for degree in range(5):
        setting = replace(sine_setting(24, degree), sigma=0.01)
        floor = solve(replace(setting, x=setting.at)).squared_bias.mean()
        predict = subject(setting.x, setting.observe(rng), degree)
        error = np.mean((predict(setting.at) - sine(setting.at)) ** 2)
        what = f"the MSE against the noise-free sin(πx) at degree {degree}"
        expect.at_least(error, floor - 4e-6, what)


@law("fit")
def test_training_error_always_picks_the_top_degree(subject, rng):
    """Even on pure noise, the highest degree has the lowest training error.

    There is nothing to find in these data, yet each new coefficient absorbs one more direction
    of the noise. A choice made on training error is the same whatever the data say.

    Catches: a fit that gets worse at higher degrees, as an unconverged one does.

    Hint: a higher degree can always reproduce the fit of a lower one. Does yours find it?
    """
    x = line(24)
    for _ in range(3):
        y = rng.standard_normal(len(x))
        errors = [np.mean((y - subject(x, y, degree)(x)) ** 2) for degree in range(7)]
        what = "the training MSE at degree 6, beside the lowest at degrees 0 to 5"
        expect.at_most(errors[-1], min(errors[:-1]) + 4e-6 * np.max(y**2), what)
