"""Validation, from scratch: splits, cross-validation, curves, and bias and variance.

X and X_val are arrays of floats with p >= 2 columns, the first of them ones; y and y_val are flat.
Every fit is ridge: the weights w with the least sum of (y - X @ w)**2 plus alpha times the sum of
w[1:]**2. Write that as a helper first. Rows that are fitted with alpha = 0 have full column rank.
An MSE is the plain mean of the squared residuals, with no penalty added.
"""

from overfit_laws import Course

course = Course(
    functions=[
        "split",
        "cv_error",
        "learning_curve",
        "validation_curve",
        "select_alpha",
        "bias_variance",
    ],
)
