"""Linear models, from scratch: features, scaling, least squares, ridge, the lasso and scores.

X is an array of floats of shape (n, p), with p >= 2. y, predictions and weights are flat arrays.
Where there is an alpha, X's first column is ones, and its weight is never penalised. Without a
penalty, X has full column rank.
"""

from overfit_laws import Course

course = Course(
    functions=[
        "polynomial_features",
        "surface_features",
        "standardize",
        "least_squares",
        "ridge",
        "lasso",
        "rmse",
        "mae",
        "r2",
    ],
)
