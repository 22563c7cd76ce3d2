"""Validation.

Training error flatters, because the fit has seen the answers. An honest error comes from rows that
the fit has not seen, or from a correction for the coefficients that it spent.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import BOTH, Cases, expect, law
from overfit_laws.problems import oracle
from overfit_laws.problems.search import DIGITS, TERMS, problems
from overfit_laws.problems.tiers import RELATIVE_TOLERANCE, squared_tolerance, tolerance

ORDER = 80


# Every (n, k) up to 24 rows, and some large ones on which edges in floats and short integers fail.
SIZES = Cases(
    st.integers(2, 200).flatmap(lambda n: st.tuples(st.just(n), st.integers(2, n))),
    [(n, k) for n in range(2, 25) for k in range(2, n + 1)]
    + [(49, 49), (100, 10), (103, 10), (300, 7), (1003, 101), (70001, 3)],
)


def exact_training_mse(problem):
    values = oracle.predictions(problem.x, problem.y, problem.degree, problem.x)
    return oracle.mean_square(problem.y, values)


def expect_mean_square(observed, expected, y, what):
    expect.close(observed, expected, squared_tolerance(y, np.sqrt(expected)), what)


def expect_error(subject, observed, errors, y, what):
    """The errors' mean square, or whatever the course makes of them, to a millionth of y's."""
    measure, size = subject.options.error, max(np.abs(y).max(), np.sqrt(np.mean(errors**2)))
    allowed = RELATIVE_TOLERANCE * measure(np.full(len(errors), float(size)))
    expect.close(observed, measure(errors), allowed, what)


@law("mse", tiers=BOTH, problem=problems(max_degree=3, thorough=True), digits=DIGITS)
def test_mse_is_the_mean_of_the_squared_errors(subject, problem, digits):
    """MSE is Σ(y − predicted)² / n.

    Squaring keeps errors of opposite sign from cancelling. Dividing by n lets sets of different
    sizes be compared, and makes the result an estimate of the squared error at one new row.

    Catches: a sum, a half or a root; n − 1; the variance of the errors; (n, 1) − (n,) broadcasting.

    Hint: Work the example by hand, and compare your result with it as a ratio.
    """
    y = problem.y
    partly_right = np.where(np.arange(problem.n) % 3, 2 * np.roll(y, 1), y)
    for a, b in ((y, problem.as_y(digits)), (y, partly_right), (y, y), (y[:1], 3 * y[-1:])):
        errors = np.subtract(a, b, dtype=float)
        expect_error(subject, subject(a, b), errors, np.append(a, b), "the mean squared error")


@law("folds", sizes=SIZES)
def test_folds_partition_the_rows(subject, sizes):
    """There are k folds, and every row is in exactly one.

    Each row is then tested once, by a fit that never saw it. A row in no fold is wasted, and a row
    in two is trained on while it is being tested.

    Catches: remainder rows dropped or put in an extra fold; sampling with replacement; counting
    from 1.

    Hint: What happens to the rows left over when k does not divide n?
    """
    n, k = sizes
    folds = subject(n, k, np.random.default_rng(n))
    expect.that(len(folds) == k, "the number of folds", expected=k, observed=len(folds))
    rows = np.sort(np.concatenate(folds))
    expect.that(len(rows) == n, "the rows in all the folds", expected=n, observed=len(rows))
    expect.close(rows, np.arange(n), 0, "the rows of all the folds, sorted")


@law("folds", sizes=SIZES)
def test_folds_are_even(subject, sizes):
    """Fold sizes differ by one at most.

    Each fit then trains on nearly the same number of rows, so that the k errors estimate the same
    thing and deserve equal weight.

    Catches: the whole remainder in the last fold; an independent random fold for each row.

    Hint: Where do the n mod k extra rows go?
    """
    n, k = sizes
    folds = subject(n, k, np.random.default_rng(n))
    lengths = [len(fold) for fold in folds]
    expect.at_most(np.ptp(lengths), 1, "the largest fold's size less the smallest's")


@law("held_out_predictions", tiers=BOTH, problem=problems(max_degree=6))
def test_a_held_out_prediction_ignores_its_own_fold(subject, problem):
    """Changing a fold's y does not change that fold's predictions.

    That is what held out means. By any path from a row's y to its own prediction, even through a
    mean taken before the split, validation error slides toward training error and hides
    overfitting.

    Catches: fitting on all the rows; training on the fold itself; centring y before the split.

    Hint: Follow one fold's y through your code. Where does it touch the fit that predicts it?
    """
    before = subject(problem.x, problem.y, problem.degree, problem.folds)
    for fold in (problem.folds[0], problem.folds[-1]):
        y = problem.y.copy()
        y[fold] += np.abs(y).max() or 1
        after = subject(problem.x, y, problem.degree, problem.folds)
        what = f"the predictions of rows {fold.tolist()}, after a change to their y"
        expect.close(after[fold], before[fold], 2 * tolerance(y, problem.y, before), what)


@law("held_out_predictions", tiers=BOTH, problem=problems(max_degree=6), terms=TERMS)
def test_held_out_predictions_recover_a_polynomial(subject, problem, terms):
    """Without noise, a model that contains the truth predicts its held-out rows exactly.

    Every fold's fit finds the same true polynomial. Validation error comes from noise and from
    bias, and here there is neither.

    Catches: predictions in the order of the folds, not of the rows; scaling each fold by itself.

    Hint: Is entry i of your result the prediction for row i?
    """
    y = problem.polynomial(problem.degree, terms)(problem.x)
    predicted = subject(problem.x, y, problem.degree, problem.folds)
    expect.close(predicted, y, tolerance(y), "the held-out predictions of a polynomial")


@law("held_out_predictions", tiers=BOTH, problem=problems(thorough=True))
def test_held_out_predictions_equal_refits(subject, problem):
    """Each fold is predicted by the least-squares fit to all the other rows.

    Cross-validation judges a procedure, not one curve: the whole fit is repeated k times, each time
    on as much data as can be spared.

    Catches: ignoring the given folds; training on one other fold, or on earlier rows only; dropping
    rows that share an x with the fold; an integer array for the result.

    Hint: For one fold, list the rows that your fit is trained on.
    """
    arguments = problem.x, problem.y, problem.degree, problem.folds
    truth = oracle.held_out_predictions(*arguments)
    expect.close(subject(*arguments), truth, tolerance(problem.y, truth), "held-out predictions")


@law("loo_mse", tiers=BOTH, problem=problems(max_degree=4, max_spare=8))
def test_leave_one_out_error_is_at_least_training_error(subject, problem):
    """A row is predicted no better for being left out.

    With the row included, the fit leans toward it. Without, it leans away, so every single residual
    grows. A leverage is at least 1/n, so each grows by the factor n/(n − 1) or more.

    Catches: the training MSE returned; multiplying by 1 − leverage; the row leaking into its fit.

    Hint: Is each row really absent from the fit that predicts it?
    """
    floor = exact_training_mse(problem) * (problem.n / (problem.n - 1)) ** 2
    error = subject(problem.x, problem.y, problem.degree)
    bound = floor - squared_tolerance(problem.y, np.sqrt(floor))
    expect.at_least(error, bound, "the leave-one-out MSE, against (n/(n − 1))² × training MSE")


@law("loo_mse", tiers=BOTH, problem=problems(max_degree=3, max_spare=6))
def test_leave_one_out_equals_n_refits(subject, problem):
    """Leave-one-out error is the mean squared error of n fits, each without the row it predicts.

    It is cross-validation with k = n. Each fit has nearly all the data, and no shuffle is involved,
    so the result is a property of the data set alone.

    Catches: a sum or a root for the mean; a skipped row; k folds in place of n.

    Hint: Compare your result with a plain loop over the rows.
    """
    singles = np.arange(problem.n)[:, None]
    refits = oracle.held_out_predictions(problem.x, problem.y, problem.degree, singles)
    error = subject(problem.x, problem.y, problem.degree)
    expect_error(subject, error, problem.y - refits, problem.y, "leave-one-out MSE")


@law("loo_mse", tiers=BOTH, problem=problems(max_spare=12, thorough=True))
def test_leave_one_out_follows_from_the_leverages(subject, problem):
    """A row's leave-one-out error is its residual divided by 1 − leverage.

    Replace a row's y by its leave-one-out prediction, and the full fit becomes the fit without that
    row. That change moves the fitted value by the leverage times itself, which gives the formula.
    One fit does the work of n, and shows that training error flatters most where leverage is high.

    Catches: the mean leverage p/n for each row's own; clipped leverages; an unsquared denominator.

    Hint: If you use a shortcut, compare it with a refit at the row of highest leverage.
    """
    x, y, degree = problem.x, problem.y, problem.degree
    errors = (y - oracle.predictions(x, y, degree, x)) / (1 - oracle.leverages(x, degree))
    expect_error(subject, subject(x, y, degree), errors, y, "leave-one-out MSE")


@law("noise_variance", tiers=BOTH, problem=problems(max_degree=0))
def test_noise_variance_at_degree_zero_is_the_sample_variance(subject, problem):
    """About a constant, the estimate of σ² is Σ(y − ȳ)² / (n − 1).

    The mean is closer to the sample than the true level is, because it was computed from it. The
    familiar n − 1 repays that one fitted number: it is the smallest case of overfitting.

    Catches: dividing by n, by n − degree or always by n − 2; σ for σ².

    Hint: How many coefficients does a fit of degree 0 have?
    """
    estimate = subject(problem.x, problem.y, 0)
    expect_mean_square(estimate, problem.y.var(ddof=1), problem.y, "the noise variance")


@law("noise_variance", tiers=BOTH, problem=problems(), terms=TERMS)
def test_noise_variance_ignores_what_the_model_explains(subject, problem, terms):
    """Adding a polynomial of the model's degree to y leaves the estimate of σ² as it was.

    The fit absorbs the addition whole, and the residuals do not move. So the estimate sees only the
    noise, together with any part of the truth that the degree is too low to follow.

    Catches: the variance of y or of its differences; residuals of another degree; a floor under the
    estimate.

    Hint: Is your estimate made from the residuals of the fit of this degree?
    """
    explained = problem.polynomial(problem.degree, terms)(problem.x)
    y = problem.y + explained
    before = subject(problem.x, problem.y, problem.degree)
    after, allowed = subject(problem.x, y, problem.degree), 2 * squared_tolerance(y, problem.y)
    expect.close(after, before, allowed, "the noise variance with a polynomial added to y")
    alone = subject(problem.x, explained, problem.degree)
    expect_mean_square(alone, 0, explained, "the noise variance of a polynomial with no noise")


@law("noise_variance", tiers=BOTH, problem=problems(thorough=True))
def test_noise_variance_divides_by_the_degrees_of_freedom(subject, problem):
    """The estimate of σ² is the residual sum of squares over n − p.

    Noise spreads evenly over n dimensions. The fit swallows p of them, and the residuals keep the
    other n − p. Dividing by n would report less noise the more the model overfits.

    Catches: RSS/n; n − 1 at every degree; counting distinct inputs for n; `lstsq`'s empty
    residuals.

    Hint: Count the coefficients, the constant included. What is left of n?
    """
    expected = exact_training_mse(problem) * problem.n / (problem.n - problem.p)
    estimate = subject(problem.x, problem.y, problem.degree)
    expect_mean_square(estimate, expected, problem.y, "the noise variance")
