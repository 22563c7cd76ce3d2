"""USC CSCI 567, the assignment on regression: `linear_regression.py`."""

from functools import partial

import numpy as np

from overfit_laws import Course, convention, expect, function, kinds, law, mistakes
from overfit_laws.functions import linear
from overfit_laws.mappings import PLOTTING, WITNESSES, nothing, shaped
from overfit_laws.problems.matrices import regression, regressions

course = Course(
    files=["linear_regression.py"],
    tiers=["mathematics"],
    conventions=["constant_penalised"],
    skipped_chapters=WITNESSES,
    only_definitions=True,
    stub=nothing,
    stand_ins=PLOTTING,
)
convention("usc_2019", "{function} over 1e-19 to 1e19", grid=tuple(10.0 ** np.arange(-19, 20)))
convention("usc_later", "{function} over 2⁻¹⁴ to 1", grid=tuple(2.0 ** np.arange(-14, 1)))


def year(hw):
    """The functions that a file defines tell which template it began as."""
    if hasattr(hw, "mean_absolute_error"):
        return "autumn 2019"
    return "spring 2019" if hasattr(hw, "linear_regression_invertible") else "later"


def is_of(template, hw):
    return year(hw) == template


def twinned(table):
    return np.column_stack([table.X, table.X[:, -1]]), table.y


@function(kinds.Array(lambda X, y: X.shape[1:]), sample=lambda rng: twinned(regression(rng)))
def singular_fit(X, y):
    """Return the weights for an X of deficient rank, once 0.1 has joined the diagonal of XᵀX."""
    return linear.ridge(X, y, 0.1, constant_penalised=True)


@law("singular_fit", table=regressions())
def test_a_singular_matrix_gets_a_small_penalty(subject, table):
    """With a column repeated, the weights solve (XᵀX + 0.1·I) w = Xᵀy.

    The data cannot say how twins should share a weight, so XᵀX has an eigenvalue of zero. Adding
    0.1·I raises every eigenvalue by 0.1, and one addition is enough.

    Catches: 0.1 added to every entry, or twice; the pseudoinverse.

    Hint: Look at the smallest absolute eigenvalue, and add to the diagonal only.
    """
    X, y = twinned(table)
    expected = np.linalg.solve(X.T @ X + 0.1 * np.eye(table.p + 1), X.T @ y)
    expect.close(subject(X, y), expected, 1e-6 * np.abs(y).max(), "the weights")


@mistakes(
    "singular_fit",
    {"the pseudoinverse, with nothing added": 0, "0.1 added twice": 0.2, "1e-5 added": 1e-5},
    "a_singular_matrix_gets_a_small_penalty",
)
def with_penalty(alpha, right, X, y):
    return np.linalg.pinv(X.T @ X + alpha * np.eye(X.shape[1]), 1e-12) @ X.T @ y


def error(name, hw, y, predicted):
    X = np.column_stack([predicted / 2, predicted / 4])
    return getattr(hw, name)(np.array([1.0, 2.0]), X, y)


for name, score, owed in (
    ("mean_square_error", "mse", lambda hw: year(hw) != "autumn 2019"),
    ("mean_absolute_error", "mae", False),
):
    course.sets(name, score, owed=owed)(partial(error, name))

course.sets("linear_regression_noreg", "least_squares")(
    lambda hw, X, y: hw.linear_regression_noreg(X, y)
)
for judged in ("least_squares", "singular_fit"):
    course.sets("linear_regression_invertible", judged, owed=False)(
        lambda hw, X, y: hw.linear_regression_invertible(X, y)
    )
course.sets("regularized_linear_regression", "ridge")(
    lambda hw, X, y, alpha: hw.regularized_linear_regression(X, y, alpha)
)

for template, conventions in {
    "spring 2019": ["usc_2019"],
    "autumn 2019": ["usc_2019", "chosen_by_mae"],
    "later": ["usc_later"],
}.items():

    @course.sets(
        "tune_lambda",
        "select_alpha",
        conventions=conventions,
        when=partial(is_of, template),
    )
    def tune_lambda(hw, X, y, X_val, y_val, alphas):
        return hw.tune_lambda(X, y, X_val, y_val)


course.helper("mean_square_error", "tune_lambda")(lambda w, X, y: np.mean((X @ w - y) ** 2))
course.helper("mean_absolute_error", "tune_lambda")(lambda w, X, y: linear.mae(y, X @ w))
course.helper("regularized_linear_regression", "tune_lambda")(
    lambda X, y, lambd: linear.ridge(X, y, lambd, constant_penalised=True)
)


@course.sets("mapping_data", "column_powers", stub=lambda result, X, p: np.array_equal(result, X))
def mapping_data(hw, X, degree):
    blocks = shaped(hw.mapping_data(X, degree), len(X), X.shape[1] * degree)
    return np.hstack([np.ones_like(X), blocks]).reshape(len(X), degree + 1, -1)
