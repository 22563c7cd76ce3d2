"""Effective capacity.

What a model can express is only a limit. What it does express depends on how it is trained, and
some failures that look like underfitting or overfitting are faults in the training or the code.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import expect
from overfit_laws.problems.designs import Setting, line, sine, sine_setting
from overfit_laws.problems.expectations import LinearFit, solve
from overfit_laws.problems.smoothers import descend

ORDER = 500


def test_gradient_descent_stopped_early_uses_fewer_parameters():
    """The trace of H grows with each step of gradient descent, and reaches p only in the limit.

    After t steps of size η, a direction of curvature λ has been learned to the extent
    1 − (1 − ηλ)ᵗ. The trace of H is the sum of these. It sets the gap just as p does, so
    training time is a lever on capacity.
    """
    setting = Setting(line(15), sine, sigma=0.2, degree=6)
    fits = [descend(setting, steps) for steps in (1, 3, 10, 30, 1000)]
    traces = np.array([np.trace(fit.hat) for fit in fits])
    expect.at_least(np.diff(traces), 0.01, "the growth of the trace of H")
    expect.close(traces[-1], setting.p, 1e-9, "the trace of H after 1,000 steps")
    fits[2].expect("gap", 2 * setting.sigma**2 * traces[2] / setting.n)


def test_too_large_a_step_makes_training_error_rise():
    """A training error that rises is a failure of optimisation, and never overfitting.

    Each step multiplies the error along a direction of curvature λ by 1 − ηλ. Once η is above
    2/λ for the steepest direction, every step overshoots by more than it gained. The cure is a
    smaller step. More data or a penalty would not touch the cause.
    """
    setting = sine_setting(15, 3)
    gentle, rash = ([descend(setting, t, rate) for t in range(10, 40, 5)] for rate in (1.0, 2.2))
    expect.at_most(np.diff([fit.training for fit in gentle]), 0, "the change under a safe step")
    expect.at_least(np.diff([fit.training for fit in rash]), 0.01, "the change under a large step")


def test_a_sound_model_fits_a_tiny_data_set():
    """Fitting a handful of rows perfectly tells a bug from underfitting.

    A line underfits a sine. So, to all appearances, does a cubic whose labels have slipped by
    one row against its inputs. Given only as many rows as it has coefficients, the line fits
    them exactly, as any sound model must. The broken pipeline still cannot.
    """

    def slipped(setting):
        fit = solve(setting)
        return LinearFit(setting, np.roll(fit.hat, 1, axis=1), np.roll(fit.weights, 1, axis=1))

    underfit, broken = solve(sine_setting(8, 1)), slipped(sine_setting(8, 3))
    expect.at_least([underfit.training, broken.training], 4 * 0.2**2, "training MSE on 8 rows")
    expect.at_most(solve(sine_setting(2, 1)).training, 1e-20, "the line's training MSE on 2 rows")
    tiny = slipped(sine_setting(4, 3))
    expect.at_least(tiny.training, 4 * 0.2**2, "the broken cubic's training MSE on 4 rows")


def test_preprocessing_that_differs_at_test_time_looks_like_overfitting():
    """Test inputs scaled differently from the training inputs give a wide gap that is no overfit.

    The model is right, and is being asked about the wrong points. Two signs give it away. Ten
    times the rows shrink a true gap about tenfold, and barely move this one. And the training
    rows score badly too, when they are sent through the test pipeline.
    """

    def halving_its_inputs(setting):
        return replace(solve(setting), weights=solve(replace(setting, at=setting.at / 2)).weights)

    few, many = sine_setting(20, 5), sine_setting(200, 5)
    expect.at_most(solve(many).gap, solve(few).gap / 8, "the true gap on 200 rows")
    before, after = halving_its_inputs(few), halving_its_inputs(many)
    expect.at_least(before.gap, 5 * before.training, "the apparent gap on 20 rows")
    expect.at_least(after.gap, 0.8 * before.gap, "the apparent gap on 200 rows")
    replayed = halving_its_inputs(replace(few, at=few.x))
    expect.at_least(replayed.test, 5 * before.training, "the MSE at the training inputs")
