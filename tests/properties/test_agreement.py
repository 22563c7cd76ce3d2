"""Agreement.

When the inputs determine the fit there is one answer, so all correct programs give it, whatever
their basis or algorithm. Libraries are witnesses where they are themselves accurate. Exact
arithmetic is the judge everywhere.
"""

import numpy as np

from overfit_laws import BOTH, law
from overfit_laws.problems import oracle
from overfit_laws.problems.measures import expect_predictions, fitted
from overfit_laws.problems.search import problems

ORDER = 90


def scikit_learn_predictions(problem):
    # Imported here, because it takes a second and many runs never reach these laws.
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import PolynomialFeatures

    inputs = problem.everywhere.reshape(-1, problem.x.ndim)
    features = PolynomialFeatures(problem.degree).fit_transform(inputs)
    return LinearRegression().fit(features[: problem.n], problem.y).predict(features)


@law("fit", "fit_surface", problem=problems())
def test_predictions_match_scikit_learn(subject, problem):
    """The fit is that of `PolynomialFeatures` followed by `LinearRegression`.

    Polynomial regression is linear regression on powers of x: the curve bends, but the model is
    linear in its coefficients. scikit-learn is a fair witness only on well-conditioned features.
    Beyond those it discards weak directions in silence, and its training error can rise with
    degree.

    Catches: any departure from least squares on everyday data.

    Hint: Run scikit-learn on the example, and compare its features with your columns.
    """
    truth = scikit_learn_predictions(problem)
    expect_predictions(fitted(subject, problem), truth, problem, "the fit, against scikit-learn")


@law("fit_ridge", problem=problems(min_degree=1))
def test_ridge_matches_scikit_learn(subject, problem):
    """Ridge is `PolynomialFeatures` followed by `Ridge`, with the same alpha.

    Books scale the penalty by n, by 2 or not at all, and some standardise the features first. Each
    is a sound method, but a value of alpha means something only once the convention is fixed.

    Catches: another convention for alpha; standardised features.

    Hint: The objective is a plain sum of squares, plus alpha times the raw coefficients squared.
    """
    from sklearn.linear_model import Ridge

    features = problem.features(problem.everywhere)
    model = Ridge(problem.prices[-1], fit_intercept=not problem.prices[0], solver="svd")
    truth = model.fit(features[: problem.n], problem.y).predict(features)
    what = "ridge, against scikit-learn"
    expect_predictions(fitted(subject, problem), truth, problem, what, problem.slack)


@law("fit", tiers=BOTH, problem=problems())
def test_predictions_match_numpy(subject, problem):
    """The fit is that of `numpy.polynomial.Polynomial.fit`.

    numpy maps x to [−1, 1] before taking powers, and applies the same map when it predicts. In
    exact arithmetic that changes nothing. In floats it is what makes years and timestamps workable.

    Catches: raw powers of large or offset inputs; integer overflow.

    Hint: Print the largest and smallest entries of your design matrix on the example.
    """
    truth = np.polynomial.Polynomial.fit(problem.x, problem.y, problem.degree)(problem.everywhere)
    expect_predictions(fitted(subject, problem), truth, problem, "the fit, against numpy")


@law("fit", "fit_surface", "fit_ridge", tiers=BOTH, problem=problems(thorough=True))
def test_predictions_match_exact_arithmetic(subject, problem):
    """The fit is the one that whole-number arithmetic gives, to a millionth.

    Floats are fractions, so the normal equations can be solved with no rounding at all. A float
    solver loses about as many of its 16 digits as the condition number of X has, and twice as many
    if it forms XᵀX. This law tries every degree, unit and extreme of its tier.

    Catches: single precision; a tiny penalty added for safety; `pinv(XᵀX)` and rank truncation at
    high degree; subsampling large data; whatever the other laws let through.

    Hint: If only this law fails, ask what is special about the example: its size, degree or units.
    """
    task = problem.x, problem.y, problem.degree, problem.everywhere
    if subject.name == "fit_ridge":
        truth = oracle.ridge(*task, problem.alpha, problem.penalty)
    else:
        truth = oracle.predictions(*task)
    what = "the fit, against the exact one"
    expect_predictions(fitted(subject, problem), truth, problem, what, problem.slack)
