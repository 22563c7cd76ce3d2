"""Ground rules.

Fitting turns data into a function. Before asking whether it is the best function, make sure that
it is one: the same input gives the same output, whatever else has been fitted or asked.
"""

import numpy as np

from overfit_laws import BOTH, expect, law
from overfit_laws.problems.measures import fitted
from overfit_laws.problems.search import DIGITS, problems
from overfit_laws.problems.tiers import tolerance

ORDER = 10
FITS = ("fit", "fit_surface", "fit_ridge")


@law(*FITS, tiers=BOTH, problem=problems(max_degree=4))
def test_a_predictor_gives_one_number_for_each_input(subject, problem):
    """Given m inputs, a predictor returns m finite numbers, and the arguments stay as they were.

    An array of shape (m, 1) looks like one of shape (m,) until it is subtracted from y: numpy then
    forms all m² differences, and their mean is a plausible, wrong error. An argument sorted or
    centred in place is as quiet: it spoils the caller's next fit. Every law checks both points on
    every call. This one tries the batch sizes where shapes go wrong, and asks each time twice:
    an input has one number, however often it is asked about.

    Catches: a column for a vector; a scalar for one input; sorting, centring or scaling in place;
    a predictor that changes as it is used.

    Hint: Look at the shape of your result for one input, and at any `-=`, `/=` or `.sort()`.
    """
    predict = fitted(subject, problem)
    for m in sorted({1, 2, problem.p, problem.n}):
        first, again = predict(problem.everywhere[-m:]), predict(problem.everywhere[-m:])
        expect.close(again, first, tolerance(problem.y, first), "the same inputs, asked again")


@law(*FITS, tiers=BOTH, problem=problems(max_degree=6))
def test_a_prediction_does_not_depend_on_its_batch(subject, problem):
    """An input gets the same prediction alone as in any company.

    All that a model knows, its centring and scaling included, is learnt from the training data.
    One that rescales each new batch by that batch's own mean is right on the training inputs and
    wrong on all others, which looks just like overfitting.

    Catches: rescaling by the new batch; sorting or deduplicating the new inputs; returning the
    stored fitted values when the length matches.

    Hint: Does your predictor compute anything from its whole argument, such as a mean or a range?
    """
    predict, inputs = fitted(subject, problem), problem.everywhere
    together = predict(inputs)
    size = len(inputs)
    backward = np.arange(size)[::-1]
    for rows in (backward[:2], [size - 1], backward[: problem.n], [0, size - 1, 0], backward):
        allowed = tolerance(problem.y, together)
        expect.close(predict(inputs[rows]), together[rows], allowed, "the same inputs, regrouped")


@law(*FITS, problem=problems(max_degree=2, max_spare=4))
def test_a_long_batch_is_predicted_to_its_end(subject, problem):
    """Thousands of inputs get the predictions that a few do.

    A fit is made on a sample and used on everything: a few hundred pixels determine a surface that
    is then evaluated on the whole image.

    Catches: working in blocks and losing the last one; a buffer of fixed size.

    Hint: If you split the inputs into blocks, what happens to the remainder?
    """
    predict = fitted(subject, problem)
    few, rows = predict(problem.fresh), np.arange(4099) % len(problem.fresh)
    expect.close(predict(problem.fresh[rows]), few[rows], tolerance(problem.y, few), "a long batch")


@law(*FITS, tiers=BOTH, problem=problems(max_degree=4), digits=DIGITS)
def test_two_predictors_share_no_state(subject, problem, digits):
    """A predictor is not changed by later fits.

    To compare degrees or folds is to hold several models at once. If they keep their coefficients
    in one place, all of them are the last one, and the comparison finds no difference.

    Catches: coefficients, scaling or degree in a global, a class attribute or a default argument;
    one estimator object refitted each time.

    Hint: Where does your predictor keep what it learnt, and can another call reach that place?
    """
    first = fitted(subject, problem)
    before = first(problem.fresh)
    x, degree = -problem.x, max(0, problem.degree - 1)
    fitted(subject, problem, x=x, y=problem.as_y(digits), degree=degree, alpha=0.0)(x)
    allowed = tolerance(problem.y, before)
    expect.close(first(problem.fresh), before, allowed, "the first predictor, after a second fit")
