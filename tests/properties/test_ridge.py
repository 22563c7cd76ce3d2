"""Ridge.

Ridge minimises the sum of squared residuals plus alpha times the sum of the squared coefficients of
x, x², and so on. The constant is exempt. Where the degree changes capacity in steps, alpha turns it
down smoothly, giving up some fit to the training data for a steadier curve.
A course may scale alpha, or standardise first. These laws then speak of its alpha and its columns.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import BOTH, Cases, expect, law
from overfit_laws.problems import oracle
from overfit_laws.problems.measures import (
    expect_predictions,
    fitted,
    hat_trace,
    residuals,
    training_mse,
)
from overfit_laws.problems.search import problems
from overfit_laws.problems.tiers import RELATIVE_TOLERANCE, tolerance

ORDER = 70
HUGE_ALPHA = 1e8


def penalised_coefficients(subject, problem, alpha):
    """The weights that have a price, read from the fitted values, and how far each may be off."""
    inverse = np.linalg.pinv(problem.features(problem.x))[problem.prices > 0]
    values = fitted(subject, problem, alpha=alpha)(problem.x)
    return inverse @ values, np.abs(inverse).sum(axis=1) * problem.tolerance


def centred_powers(problem):
    powers = problem.features(problem.x)[:, 1:]
    return powers - powers.mean(axis=0)


@law("fit_ridge", tiers=BOTH, problem=problems())
def test_no_penalty_is_least_squares(subject, problem):
    """At alpha = 0, ridge is the ordinary fit.

    Nothing is left of the objective but the sum of squares. Every law of the earlier chapters then
    applies, so this is the place to start looking when ridge is wrong.

    Catches: `alpha or default`; a floor under alpha; dividing by alpha; any mistake in the basis.

    Hint: Get the fit right without a penalty first. Is zero treated like any other alpha?
    """
    truth = oracle.predictions(problem.x, problem.y, problem.degree, problem.everywhere)
    expect_predictions(fitted(subject, problem, alpha=0.0), truth, problem, "ridge at alpha = 0")


@law("fit_ridge", tiers=BOTH, problem=problems(), level=Cases(st.integers(1, 9), [3]))
def test_the_constant_is_not_penalised(subject, problem, level):
    """A constant y is fitted exactly, whatever alpha is.

    Zero on the scale of y is a convention. A penalty on the constant would pull predictions toward
    it, and so give different weather in Celsius and in kelvin.

    Catches: alpha times the whole identity matrix; exempting the wrong end of the coefficients;
    alpha added to every entry.

    Hint: Which entries of your matrix does alpha touch, and which belongs to the constant?
    """
    y = np.full(problem.n, problem.as_y([level])[0])
    values = fitted(subject, problem, y=y)(problem.everywhere)
    expect.close(values, y[0], tolerance(y), "ridge on a constant y")


@law("fit_ridge", problem=problems(min_degree=1))
def test_a_huge_penalty_gives_the_mean(subject, problem):
    """As alpha grows, the fit flattens to the mean of y.

    Every penalised coefficient is driven to zero, and the best constant remains. So alpha spans the
    whole way from the model's own degree down to degree 0, the extreme of underfitting.

    Catches: an ignored or inverted alpha; a term left unpenalised; a penalised intercept.

    Hint: Which coefficients survive a huge alpha in your fit? Just one should.
    """
    powers, mean = centred_powers(problem), problem.y.mean()
    if problem.penalty.constant_penalised:  # then the constant goes too
        powers, mean = problem.features(problem.x), 0.0
    # w = (XᵀX + alpha)⁻¹ Xᵀy on centred columns, so |w| ≤ |Xᵀy| / alpha.
    longest = np.linalg.norm(powers.T @ (problem.y - mean)) / HUGE_ALPHA
    longest /= problem.penalty.alpha_factor(problem.n)
    allowed = np.linalg.norm(powers, axis=1) * longest + problem.tolerance
    values = fitted(subject, problem, alpha=HUGE_ALPHA)(problem.x)
    expect.close(values, mean, allowed, "ridge under a huge alpha")


@law("fit_ridge", problem=problems(min_degree=1, max_degree=1))
def test_ridge_shrinks_the_slope_of_a_line(subject, problem):
    """The ridge line has slope Σ(x − x̄)(y − ȳ) / (Σ(x − x̄)² + alpha).

    Alpha joins the denominator of the ordinary slope, as if there were extra spread in x along
    which y did not move. It matters where the data say little, and it depends on the units of x.

    Catches: n · alpha, alpha², alpha/2 or √alpha for alpha; a penalty on standardised inputs.

    Hint: Write out what your code minimises. Is it a sum or a mean, and of which coefficients?
    """
    inputs, y = problem.features(problem.everywhere)[:, 1], problem.y
    inputs -= inputs[: problem.n].mean()
    x = inputs[: problem.n]
    slope = np.sum(x * (y - y.mean())) / (np.sum(x**2) + problem.prices[1])
    line = y.mean() + slope * inputs
    expect_predictions(fitted(subject, problem), line, problem, "the ridge line", problem.slack)


@law("fit_ridge", tiers=BOTH, problem=problems(min_degree=1))
def test_training_error_never_falls_with_alpha(subject, problem):
    """A stronger penalty can only fit the training data worse.

    The fit gives up squared error to buy smaller coefficients, and more so as their price rises. A
    penalty therefore never cures underfitting, where the training error is too high already.

    Catches: alpha subtracted; 1/alpha for alpha.

    Hint: Check the sign and the direction of your penalty.
    """
    bound = 0.0
    for alpha in (0.0, problem.alpha / 100, problem.alpha / 10, problem.alpha):
        error = training_mse(subject, problem, alpha=alpha)
        expect.at_least(error, bound, f"the training MSE at alpha = {alpha:g}, against a weaker")
        bound = error - problem.squared_tolerance


@law("fit_ridge", problem=problems(min_degree=1))
def test_coefficients_shrink_with_alpha(subject, problem):
    """The length of the penalised coefficients never grows with alpha.

    An overfitted polynomial has huge coefficients that nearly cancel at the training inputs and
    fail to between them. Ridge forbids that. One coefficient may grow; their length may not.

    Catches: alpha subtracted; a penalty on the coefficients of another basis.

    Hint: Is the penalty on the coefficients of x, x², ... as x was given?
    """
    bound = np.inf
    for alpha in (0.0, problem.alpha / 10, problem.alpha):
        coef, error = penalised_coefficients(subject, problem, alpha)
        length = np.linalg.norm(coef)
        expect.at_most(length, bound, f"the length of the coefficients at alpha = {alpha:g}")
        bound = length * (1 + problem.slack) + 2 * np.linalg.norm(error)


@law("fit_ridge", problem=problems(min_degree=1))
def test_residuals_balance_the_penalty(subject, problem):
    """Each power's product with the residuals is alpha times its coefficient.

    The data pull a coefficient outward with the force Σ xʲ · residual, and the penalty pulls it
    back with alpha · wⱼ. At the minimum they cancel: Xᵀ(y − Xw) = alpha · w, ridge's normal
    equations.

    Catches: a penalty that differs by power; a lasso; shrinking the ordinary fit by one factor.

    Hint: Every coefficient but the constant should pay the same price for its square.
    """
    powers, alpha = problem.features(problem.x)[:, problem.prices > 0], problem.prices[-1]
    pull = powers.T @ residuals(subject, problem)
    coef, error = penalised_coefficients(subject, problem, problem.alpha)
    error += problem.slack * (np.abs(coef) + error)
    allowed = np.abs(powers).sum(axis=0) * problem.tolerance + alpha * error
    expect.close(pull, alpha * coef, allowed, "Σ xʲ · residual, for j = 1, 2, ...")


@law("fit_ridge", tiers=BOTH, problem=problems(min_degree=1))
def test_duplicating_every_row_halves_alpha(subject, problem):
    """Twice the rows at one alpha give the fit of half that alpha.

    The squared error is a sum, which grows with the data, while the penalty stays. Evidence thus
    outweighs a fixed penalty in the end, as it should: a larger sample needs less restraint.

    Catches: a mean for the sum of squares, which is n · alpha; alpha / n; alpha².

    Hint: Does n appear anywhere in your objective?
    """
    x, y, at = np.repeat(problem.x, 2), np.repeat(problem.y, 2), problem.everywhere
    halved = fitted(subject, problem, alpha=problem.alpha / 2)(at)
    doubled = fitted(subject, problem, x=x, y=y)(at)
    expect.close(doubled, halved, 2 * tolerance(y, halved), "ridge on doubled rows")


@law("fit_ridge", problem=problems(min_degree=1, max_degree=3, max_spare=3))
def test_effective_parameters_fall_from_p_to_one(subject, problem):
    """Under ridge the trace of H is 1 + Σ s² / (s² + alpha).

    The s are the singular values of the centred powers of x. Each is a direction in which the curve
    can bend, and counts in full if the data pin it down (s² far above alpha) and hardly at all if
    they do not. This trace, from p at alpha = 0 down to 1, is the capacity that ridge really has.

    Catches: s for s² in a solution by SVD; dropping directions whole instead of shrinking them.

    Hint: The observed trace says how much capacity your penalty left. Is it too strong or too weak?
    """
    squares = np.linalg.svd(centred_powers(problem), compute_uv=False) ** 2
    expected = 1 + np.sum(squares / (squares + problem.prices[-1]))
    allowed = problem.n * RELATIVE_TOLERANCE + problem.slack * problem.degree / 4
    expect.close(hat_trace(subject, problem), expected, allowed, "the trace of H")
