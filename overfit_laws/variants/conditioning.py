"""Polynomial fits that are right in exact arithmetic, and lose their digits in floats.

Such a mistake is named only if it loses the very same digits, so the usual spellings are all here.
"""

import itertools

import numpy as np
from numpy.polynomial import Polynomial

from overfit_laws import mistake, mistakes
from overfit_laws.problems.polynomials import mapped, monomials

from .curves import CUBIC, EXACT, RECOVERY, lstsq, penalised

NORMAL = "the normal equations on raw powers of x, which lose too many digits"
RAW = "least squares on raw powers of x, which loses too many digits"
POWERS = (
    lambda x, degree: np.vander(x, degree + 1, increasing=True),
    lambda x, degree: np.vander(x, degree + 1),
    lambda x, degree: np.column_stack([x**power for power in range(degree + 1)]),
)
SOLVERS = (
    (RAW, lstsq),
    (RAW, lambda a, y: np.linalg.pinv(a) @ y),
    (NORMAL, lambda a, y: np.linalg.solve(a.T @ a, a.T @ y)),
    (NORMAL, lambda a, y: np.linalg.inv(a.T @ a) @ a.T @ y),
    (NORMAL, lambda a, y: np.linalg.pinv(a.T @ a) @ a.T @ y),
)
UNITS = ["the_units_of_x_change_nothing", EXACT]


def on_raw_powers(powers, solve):
    def fit(x, y, degree):
        coef = solve(powers(x * 1.0, degree), y)
        return lambda new: powers(new * 1.0, degree) @ coef

    return fit


def each_fold(fit, x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        predicted[fold] = fit(np.delete(x, fold), np.delete(y, fold), degree)(x[fold])
    return predicted


def each_row(fit, x, y, degree):
    return np.mean((y - each_fold(fit, x, y, degree, np.arange(len(y))[:, None])) ** 2)


def residual_variance(fit, x, y, degree):
    return np.sum((y - fit(x, y, degree)(x)) ** 2) / (len(y) - degree - 1)


# How each function is built on a fit, and the law that pins it down.
ON_A_FIT = {
    "held_out_predictions": (each_fold, "held_out_predictions_equal_refits"),
    "loo_mse": (each_row, "leave_one_out_follows_from_the_leverages"),
    "noise_variance": (residual_variance, "noise_variance_divides_by_the_degrees_of_freedom"),
}


def and_all_built_on_it(sentence, fit, caught_by):
    """Record a fit that fails in numerics, and the functions that a learner builds on it."""
    mistake("fit", sentence, caught_by, "numerics")(lambda right, *task: fit(*task))
    for name, (build, law) in ON_A_FIT.items():
        mistake(name, sentence, law, "numerics")(lambda right, *task, b=build: b(fit, *task))


for powers, (sentence, solve) in itertools.product(POWERS, SOLVERS):
    rising = ["training_error_never_rises_with_degree"] * (solve is lstsq)
    and_all_built_on_it(sentence, on_raw_powers(powers, solve), UNITS + rising)
and_all_built_on_it(RAW, lambda x, y, degree: np.poly1d(np.polyfit(x, y, degree)), EXACT)
and_all_built_on_it(
    RAW, lambda x, y, degree: Polynomial(np.polynomial.polynomial.polyfit(x, y, degree)), EXACT
)


def cut_at(cutoff):
    return {
        f"a fit that drops singular values below {cutoff:g} of the largest": (
            lambda a, y: lstsq(a, y, cutoff)
        )
    }


@mistakes("fit_surface", cut_at(1e-6), EXACT, "numerics")
@mistakes(
    "fit",
    {
        "the normal equations, which square the condition number": penalised(0),
        "ridge with alpha = 1e-12, on x mapped to [−1, 1]": penalised(1e-12),
        **cut_at(1e-6),
        **cut_at(1e-7),
    },
    EXACT,
    "numerics",
)
@mistakes(
    "fit",
    {"the pseudoinverse of XᵀX, which drops weak directions": SOLVERS[-1][1]},
    RECOVERY,
    "numerics",
)
def with_solver(solve, right, x, y, degree):
    coef = solve(monomials(mapped(x), degree), y)
    return lambda new: monomials(mapped(new, x), degree) @ coef


SCALED = {"powers of x that is scaled but not centred": lambda x: (0, np.abs(x).max(axis=0))}


@mistakes(
    "fit_surface",
    {
        **SCALED,
        "one centre and one scale for both inputs": lambda x: (x.mean(), x.std()),
        "one scale for both inputs": lambda x: (x.mean(axis=0), x.std(axis=0).max()),
    },
    EXACT,
    "numerics",
)
@mistakes(
    "fit",
    {
        "powers of x that is centred but not scaled": lambda x: (x.mean(), 1),
        "powers of x mapped to [0, 1], which are nearly parallel": lambda x: (x.min(), np.ptp(x)),
        "powers of x scaled by its variance": lambda x: (x.mean(), x.var()),
        "powers of x scaled by no less than 1": lambda x: (x.mean(), max(x.std(), 1)),
        "powers of x scaled by its deviation plus 1e-8": lambda x: (x.mean(), x.std() + 1e-8),
        "powers of x centred on a whole number": lambda x: (
            (x.min() + x.max()) // 2,
            np.ptp(x) / 2,
        ),
        "powers of x scaled by its first and last values": lambda x: (x[0], x[-1] - x[0]),
    },
    EXACT,
    "numerics",
)
@mistakes("fit", SCALED, "predictions_match_numpy", "numerics")
def with_map(choose, right, x, y, degree):
    centre, scale = choose(x)
    coef = lstsq(monomials((x - centre) / scale, degree), y)
    return lambda new: monomials((new - centre) / scale, degree) @ coef


@mistake("fit", "powers taken in integers, which overflow", CUBIC, "numerics")
def with_integer_powers(right, x, y, degree):
    size = np.abs(monomials(x - x.min(), degree)).max(axis=0)
    coef = lstsq(monomials(x - x.min(), degree) / size, y)
    return lambda new: monomials(new - x.min(), degree) / size @ coef


@mistake("fit", "a sound fit, converted to coefficients of raw x", EXACT, "numerics")
def converted(right, x, y, degree):
    return Polynomial.fit(x, y, degree).convert()


@mistake("fit", "the mean of y, when the x are close beside their size", EXACT, "numerics")
def with_close_inputs_taken_for_equal(right, x, y, degree):
    return right(x, y, 0 if np.allclose(x, x[0]) else degree)


@mistakes("fit_surface", dict(SOLVERS[::2][:2]), EXACT, "numerics")
def on_raw_monomials(solve, right, points, y, degree):
    return on_raw_powers(monomials, solve)(points, y, degree)


def raw_normal_equations(right, x, y, degree, alpha):
    return on_raw_powers(monomials, penalised(alpha, constant=0))(x, y, degree)


def raw_extra_rows(right, x, y, degree, alpha):
    if not alpha:
        return right(x, y, degree, alpha)
    stacked = np.vstack([monomials(x * 1.0, degree), alpha**0.5 * np.eye(degree + 1)[1:]])
    return Polynomial(lstsq(stacked, np.pad(y, (0, degree))))


mistake("fit_ridge", NORMAL, EXACT, "numerics")(raw_normal_equations)
mistake("fit_ridge", RAW, EXACT, "numerics")(raw_extra_rows)


@mistake("fit_ridge", "a fit with no penalty when x is large", EXACT, "numerics")
def with_the_penalty_dropped(right, x, y, degree, alpha):
    return right(x, y, degree, alpha * (np.abs(x).max() < 1e3))


@mistake(
    "noise_variance",
    "0 when raw powers of x lose their rank, as from the empty residuals of lstsq",
    ON_A_FIT["noise_variance"][1],
    "numerics",
)
def with_empty_residuals(right, x, y, degree):
    return np.linalg.lstsq(monomials(x * 1.0, degree), y)[1].sum() / (len(y) - degree - 1)
