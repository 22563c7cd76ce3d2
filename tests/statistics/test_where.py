"""Where a model errs.

One number for the whole range hides the pattern. A model can overfit in one place and underfit
in another.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.designs import Setting, cells, inputs_of, line
from overfit_laws.problems.expectations import read, solve
from overfit_laws.problems.ingredients import polynomial

ORDER = 470


@law("fit", "fit_surface")
def test_at_high_degree_the_border_errs_more_than_the_interior(subject, rng):
    """A flexible fit is least reliable at the edge of its data.

    An interior point has neighbours on all sides, whose noise averages out. At the border they
    lie on one side only, and the high powers, which are largest there, are free to swing. Here
    the degree is correct, so all of the error is variance.

    Catches: a predictor that clips its inputs, or interpolates between the fitted values.

    Hint: the fitted polynomial carries on to the edge of the range and beyond it.
    """
    inputs = inputs_of(subject)
    x, degree = (cells(24, 1), 7) if inputs == 1 else (cells(7, 2), 4)
    border = np.array([-1.0, 1.0]) if inputs == 1 else np.array([[-1, -1], [1, 0], [0.5, 1]])
    at = np.concatenate([border, cells(2, inputs) / 2])
    setting = Setting(x, polynomial(degree, inputs, [1, -1, 2]), 1.0, degree, at=at)
    fit = read(subject, setting, rng)
    at_border, inside = np.split(fit.variance, [len(border)])
    what = "the variance at the border, beside three times the interior's"
    expect.at_least(at_border, 3 * inside.max(), what)
    fit.expect("test MSE", solve(setting).test)


def test_no_single_degree_suits_a_gentle_and_a_sharp_region():
    """The degree that a sharp feature needs overfits the gentle region beside it.

    A polynomial has one degree for the whole range. This curve is flat on the left and has a
    narrow peak on the right. Each half has its own best degree, and at any one degree some
    half errs at least half as much again as it need. Splines and trees exist to spend capacity
    where it is wanted.
    """
    peak = Setting(line(60), lambda x: np.exp(-(((x - 0.6) / 0.15) ** 2)), sigma=0.3, degree=0)
    gentle, sharp = (
        [solve(replace(peak, degree=degree, at=half)) for degree in range(17)]
        for half in np.split(cells(40, 1), 2)
    )
    errors = np.array([[fit.test - peak.sigma**2 for fit in half] for half in (gentle, sharp)])
    regret = errors / errors.min(axis=1, keepdims=True)
    expect.at_least(regret.max(axis=0), 1.5, "the worse half's error, as a multiple of its best")
    for_gentle, for_sharp = errors.argmin(axis=1)
    expect.at_least(for_sharp, for_gentle + 4, "the best degree for the sharp half")
