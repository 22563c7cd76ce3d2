"""The course that is checked when none is named."""

from overfit_laws import Course

course = Course(
    title="Least squares, validation and the choice of degree",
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
