"""The data lever.

More rows average the noise away, which lowers variance. They do nothing to bias. A learning
curve, the training and test error against the number of rows, shows which of the two is at work.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import Setting, cubic, line, sine
from overfit_laws.problems.expectations import read, solve

ORDER = 450


def repeated(field, sigma, degree):
    """The same eight inputs, measured once, twice and eight times."""
    return [Setting(np.tile(line(8), times), field, sigma, degree) for times in (1, 2, 8)]


@law("fit")
def test_with_more_rows_both_errors_close_in_on_the_noise(subject, rng):
    """With the right degree, more rows raise training error and lower test error, both toward σ².

    The two are σ²(1 − p/n) and σ²(1 + p/n). A few rows are easy to fit and teach little. So a
    training error that rises as data are added is a sign of health: there is less room to
    fit the noise.

    Catches: dropping or merging rows whose x repeats.

    Hint: two measurements at the same x are two rows. Does your fit use both?
    """
    for setting in repeated(cubic, sigma=1.0, degree=3):
        fit, share = read(subject, setting, rng), setting.p / setting.n
        fit.expect("training MSE", 1 - share)
        fit.expect("test MSE", 1 + share)


@law("fit")
def test_more_rows_do_not_cure_a_degree_that_is_too_low(subject, rng):
    """With a degree too low, test error stays above the floor however many rows there are.

    More rows pin down the best line ever more precisely, and it is still a line. Training and
    test error meet at bias² + σ². Two curves that have met, well above the noise, call for
    more capacity.

    Catches: a model that is more flexible than its degree allows.

    Hint: a fit of degree 1 is a straight line, whatever the data look like.
    """
    for setting in repeated(sine, sigma=0.2, degree=1):
        floor = solve(setting).squared_bias.mean() + setting.sigma**2
        fit = read(subject, setting, rng)
        what = f"the expected test MSE of a line on {setting.n} rows of a sine"
        expect.at_least(fit.test, floor, what)
        fit.expect("test MSE", floor + setting.sigma**2 * setting.p / setting.n)
