"""The functions that a learner may write, and the ways in which a law can end."""

from dataclasses import dataclass

TIERS = ("mathematics", "numerics")
FITS = ("fit", "fit_surface", "fit_ridge")  # the functions that return a predictor


@dataclass(frozen=True)
class Function:
    """What one function takes and returns."""

    parameters: tuple[str, ...]
    returns: str


CONTRACT = {
    "fit": Function(
        ("x", "y", "degree"),
        "the predictor of the least-squares polynomial of this degree. x and y have shape (n,)",
    ),
    "fit_surface": Function(
        ("points", "y", "degree"),
        "the least-squares predictor of this total degree in two variables. points is (n, 2)",
    ),
    "fit_ridge": Function(
        ("x", "y", "degree", "alpha"),
        "the predictor of the polynomial with the least sum of squared residuals plus alpha times "
        "the sum of the squared coefficients of x, x**2, ... The constant is exempt; alpha >= 0",
    ),
    "mse": Function(("y", "predicted"), "the mean squared error of two arrays of shape (n,)"),
    "folds": Function(
        ("n", "k", "rng"),
        "k arrays of indices that partition range(n), with sizes within one of each other and "
        "membership drawn from the numpy Generator rng. 2 <= k <= n",
    ),
    "held_out_predictions": Function(
        ("x", "y", "degree", "folds"),
        "an array of shape (n,): each row predicted by the fit that left its fold out. "
        "folds is a list of arrays of indices",
    ),
    "loo_mse": Function(("x", "y", "degree"), "the leave-one-out mean squared error"),
    "noise_variance": Function(
        ("x", "y", "degree"),
        "the unbiased estimate of the noise variance from the fit's residuals. n > degree + 1",
    ),
    "select_degree": Function(
        ("x", "y", "max_degree"),
        "a degree from 0 to max_degree, both included, chosen by any sound method "
        "(held-out error, AIC, BIC)",
    ),
}


@dataclass
class Failure:
    """What a law found, in words and as code that shows it."""

    what: str
    expected: str = ""
    observed: str = ""
    code: str = ""
    hint: str = ""  # replaces the law's own when the call itself went wrong

    def __str__(self) -> str:
        return f"{self.what}: expected {self.expected}, observed {self.observed}"


class Verdict(BaseException):
    """A law has failed. `Broken` and `Settled` differ in what Hypothesis does next."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


class Broken(Verdict, AssertionError):
    """Hypothesis catches this, and looks for a smaller example."""


class Settled(Verdict):
    """Hypothesis lets this through, since it is no `Exception`: the search is over."""
