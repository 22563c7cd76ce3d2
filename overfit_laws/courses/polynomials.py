"""Least squares, validation and the choice of degree, from scratch.

A predictor is a function, or an object with .predict, that maps m >= 1 inputs shaped like the
training inputs to an array of shape (m,). Inputs can be unsorted or repeated, but always determine
the fit.
"""

from overfit_laws import Course

course = Course(
    functions=[
        "fit",
        "fit_surface",
        "fit_ridge",
        "mse",
        "folds",
        "held_out_predictions",
        "loo_mse",
        "noise_variance",
        "select_degree",
    ],
)
