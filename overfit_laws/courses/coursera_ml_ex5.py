"""Coursera's Machine Learning, exercise 5 in Python: `exercise5.ipynb`."""

from functools import partial

import numpy as np

from overfit_laws import Course, convention
from overfit_laws.mappings import PLOTTING, WITNESSES, column, older, parts, shaped, zeros

CURVES = ("learningCurve", "validationCurve")
convention(
    "coursera_lambdas",
    "{function} over its own ten values of lambda",
    grid=(0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)


def train(linearRegCostFunction, X, y, lambda_=0.0, maxiter=200):
    """The gradient of a quadratic cost is linear in θ, so a few values of it locate its zero."""
    origin, *axes = (
        np.ravel(linearRegCostFunction(X, y, theta, lambda_)[1])
        for theta in np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])])
    )
    return np.linalg.lstsq(np.transpose(axes - origin), -origin, rcond=1e-12)[0]


course = Course(
    files=["exercise5.ipynb"],
    tiers=["mathematics"],
    conventions=["cost_halved", "half_mse", "iterative_solver"],
    skipped_chapters=WITNESSES,
    only_definitions=True,
    stub=zeros,
    stand_ins={"utils": {"trainLinearReg": train}, "submission": {}, **PLOTTING},
    replaced=["utils", "submission"],
)


def cost_and_gradient(hw, X, y, w, alpha):
    theta = w.astype(int) if np.all(w == w.round()) else w.copy()  # the notebook passes integers
    return parts(hw.linearRegCostFunction(X, y, theta, alpha), "J", "grad")


course.sets("linearRegCostFunction", "cost")(lambda *a: cost_and_gradient(*a)[0])
course.sets("linearRegCostFunction", "gradient")(lambda *a: cost_and_gradient(*a)[1])


@course.helper("linearRegCostFunction", *CURVES)
def right_cost(X, y, theta, lambda_=0.0):
    errors, paying = X @ theta - y, np.append(0, theta[1:])
    cost = (errors @ errors + lambda_ * paying @ paying) / (2 * len(y))
    return cost, (X.T @ errors + lambda_ * paying) / len(y)


@course.sets("learningCurve", "learning_curve")
def learning_curve(hw, X, y, X_val, y_val, alpha, sizes):
    curves = parts(hw.learningCurve(X, y, X_val, y_val, alpha), "error_train", "error_val")
    return [shaped(curve, len(y))[np.subtract(sizes, 1)] for curve in curves]


for numpy in (np.asarray, older, partial(older, rows_are_numbers=True)):

    @course.sets(
        "polyFeatures", "polynomial_features", conventions=["no_constant_column", "from_degree_one"]
    )
    def poly_features(hw, x, degree, numpy=numpy):
        return hw.polyFeatures(numpy(column(x)), degree)


@course.sets(
    "validationCurve",
    "validation_curve",
    conventions=["coursera_lambdas"],
    stub=lambda result, *arguments: zeros(result[1:]),
)
def validation_curve(hw, X, y, X_val, y_val, alphas):
    result = hw.validationCurve(X, y, X_val, y_val)
    return parts(result, "lambda_vec", "error_train", "error_val")[1:]
