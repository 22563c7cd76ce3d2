"""Recovery.

Without noise, a model that contains the truth finds it. Overfitting needs noise to fit, and
underfitting needs a truth outside the model: take both away and nothing is left to go wrong.
"""

from overfit_laws import BOTH, expect, law
from overfit_laws.problems.measures import fitted
from overfit_laws.problems.search import TERMS, problems
from overfit_laws.problems.tiers import tolerance

ORDER = 30


def expect_recovery(subject, problem, true_degree, terms):
    truth = problem.polynomial(true_degree, terms)
    y = truth(problem.x)
    predict = fitted(subject, problem, y=y)
    what = f"a noise-free polynomial of degree {true_degree}"
    expect.close(predict(problem.x), y, tolerance(y), f"{what}, at x")
    new = truth(problem.fresh)
    expect.close(predict(problem.fresh), new, tolerance(y, new), f"{what}, at new inputs")


@law("fit", "fit_surface", tiers=BOTH, problem=problems(), terms=TERMS)
def test_a_constant_is_recovered_at_every_degree(subject, problem, terms):
    """If y never varies, neither does the fit.

    The constant has no error at all, and the inputs determine only one best polynomial, so every
    other coefficient comes out as zero.

    Catches: no intercept; dividing by the spread of y.

    Hint: Follow a y with no spread through your code.
    """
    expect_recovery(subject, problem, 0, terms)


@law("fit", "fit_surface", tiers=BOTH, problem=problems(min_degree=3), terms=TERMS)
def test_a_noise_free_cubic_is_recovered_exactly(subject, problem, terms):
    """Degree 3 and every degree above it recover a cubic, inside the training range and beyond.

    The cubic itself has zero error, so it is the least-squares fit. Spare coefficients do no harm,
    because they come out as zero. Excess capacity is dangerous only together with noise.

    Catches: a degree one too low; interpolating between fitted values; clipping new inputs or
    predictions to the training range; integer overflow in powers.

    Hint: If only new inputs are wrong, look at the predictor. Otherwise look at the columns.
    """
    expect_recovery(subject, problem, 3, terms)


@law("fit", "fit_surface", tiers=BOTH, problem=problems(thorough=True), terms=TERMS)
def test_any_polynomial_within_the_degree_is_recovered(subject, problem, terms):
    """Every polynomial of the model's degree is recovered, cross terms included.

    A surface of total degree d has a term uⁱvʲ for each i + j ≤ d. Without the cross terms it is
    only a curve in u plus a curve in v, and cannot twist.

    Catches: missing cross terms; a cap on the degree; small coefficients rounded to zero; raw
    powers of years or timestamps; silent rank truncation.

    Hint: Is every term there? If so, compare the sizes of your columns: can float64 tell them
    apart?
    """
    expect_recovery(subject, problem, problem.degree, terms)
