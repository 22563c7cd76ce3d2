"""Tempting claims that are false.

Each line here corrects a rule of thumb, with a counterexample from `overfit experiment shading`
or `overfit experiment sine`. The first fits polynomial surfaces to n background pixels of an
unevenly lit image, and measures test MSE against the true lighting. The second fits polynomials
to 15 noisy points of a sine. Both are fixed, published runs, so nothing here is left to chance.
"""

from functools import cache

import numpy as np

from overfit_laws import expect
from overfit_laws.problems.polynomials import count_terms

ORDER = 520


@cache
def shading_run():
    from overfit.tools.experiments import shading

    return shading.run()


def shading_at(n, sigma=0.02):
    return next(c for c in shading_run().conditions if (c.n, c.sigma) == (n, sigma))


def test_a_model_can_overfit_while_test_error_is_still_falling():
    """False: "overfitting means that test error is rising".

    With 30 pixels, test error falls all the way to degree 3, the best available. Yet the gap
    there is nearly twice the training error. The best model on offer can still overfit, and
    then the lever to pull is more data.
    """
    run = shading_at(30)
    expect.close(run.best_degree, 3, 0, "the best degree")
    expect.at_most(np.diff(run.test_mse[:4]), 0, "each change in test MSE up to degree 3")
    expect.at_least(run.gap[3], 1.7 * run.train_mse[3], "the gap at degree 3")


def test_an_underfit_model_gains_little_from_more_data():
    """False: "an underfit model needs more data".

    Ten times the pixels lower the test error of a constant or a plane by less than a tenth.
    Their error is bias. One more degree, on the original 30 pixels, lowers it more than tenfold.
    """
    few, many = shading_at(30), shading_at(300)
    expect.at_least(many.test_mse[:2], 0.9 * np.array(few.test_mse[:2]), "test MSE on 300 pixels")
    expect.at_most(few.test_mse[2], few.test_mse[1] / 10, "test MSE at degree 2 on 30 pixels")


def test_a_very_low_training_error_is_a_warning():
    """False: "low training error is a good sign".

    With 30 pixels, degree 6 has a training MSE of a tenth of σ², and a test MSE far
    above a constant's. The true lighting itself scores σ², so anything far below that has been
    bought by fitting noise.
    """
    run = shading_at(30)
    expect.at_most(run.train_mse[6], run.sigma**2 / 10, "the training MSE at degree 6")
    expect.at_least(run.test_mse[6], 10 * run.test_mse[0], "the test MSE at degree 6")


def test_high_capacity_is_harmless_with_enough_data():
    """False: "more capacity always overfits".

    Degree 10 is worse than a constant on 100 pixels. On 300 it beats every degree up to 3, and
    errs by less than the noise. Capacity is high or low only in relation to the data.
    """
    few, many = shading_at(100), shading_at(300)
    expect.at_least(few.test_mse[10], few.test_mse[0], "test MSE at degree 10 on 100 pixels")
    respectable = min(*many.test_mse[:4], many.sigma**2)
    expect.at_most(many.test_mse[10], respectable, "test MSE at degree 10 on 300 pixels")


def test_overfitting_differs_from_place_to_place():
    """False: "overfitting is one number".

    At the top degree the border of the image errs several times as much as the interior, whatever
    the pixels and the noise. One average lies between the two: it condemns a usable centre and
    excuses a useless edge.
    """
    regions = [run.at_top_degree for run in shading_run().conditions]
    ratios = [region.border_mse / region.interior_mse for region in regions]
    expect.at_least(ratios, 3, "border MSE over interior MSE")


def test_a_penalty_does_not_replace_choosing_the_degree():
    """False: "regularisation replaces model selection".

    Ridge improves the top degree at every size and noise level, and every time it still loses
    to the right degree with no penalty. A penalty has a strength and a shape, and those must
    be chosen too.
    """
    for run in shading_run().conditions:
        what = f"the ridge fit's test MSE with n = {run.n} and σ = {run.sigma}"
        expect.at_most(run.ridge.test_mse, run.test_mse[-1], what)
        expect.at_least(run.ridge.test_mse, 2 * min(run.test_mse), what)


def test_more_noise_need_not_lower_the_best_degree():
    """False: "doubling the noise always lowers the best degree".

    With 100 pixels the best degree is the same at both noise levels. The approximation floor
    drops more than tenfold on reaching it, which is worth its variance either way. Noise does push
    toward simpler models, but a tendency is not a law.
    """
    quiet, noisy = (shading_at(100, sigma).best_degree for sigma in (0.02, 0.04))
    expect.at_least(noisy, quiet, "the best degree under twice the noise")
    floor = shading_run().approximation_floor
    expect.at_most(floor[noisy], floor[noisy - 1] / 10, "the approximation floor at that degree")


def test_test_error_can_be_below_training_error():
    """False: "test error always exceeds training error".

    A line fitted to the sine errs less in testing than in training, averaged over 1,000 trials.
    The training inputs include both ends of the range, where the line is worst, and the test
    inputs give them less weight. The gap is sure to be positive only on average, and only on
    the same inputs.
    """
    from overfit.tools.experiments import sine

    run = sine.run()
    line = list(run.degrees).index(1)
    expect.at_most(run.test_mse[line], 0.95 * run.train_mse[line], "the line's test MSE")


def test_the_gap_at_new_inputs_can_dwarf_the_formula():
    """False: "the gap at new inputs is 2σ²p/n too".

    With 30 pixels at degree 6 the gap at the other pixels is over a thousand times what the formula
    gives. The formula covers fresh noise at the training inputs, where the data pin the fit
    down. Between and beyond them nothing does, which is why AIC can fail as p nears n.
    """
    run = shading_at(30)
    formula = 2 * run.sigma**2 * count_terms(6, inputs=2) / run.n
    expect.at_least(run.gap[6], 1000 * formula, "the gap at new pixels")
