"""Wrong versions of `fit_ridge`."""

import functools

import numpy as np
from numpy.polynomial import Polynomial

from . import careful, textbook
from .mistakes import wrong
from .textbook import fit_ridge, powers
from .wrong_curves import EXACT, lstsq

wrong_ridge = functools.partial(wrong, "fit_ridge")
ZERO = "no_penalty_is_least_squares"
CONSTANT = "the_constant_is_not_penalised"
HUGE = "a_huge_penalty_gives_the_mean"
SLOPE = "ridge_shrinks_the_slope_of_a_line"
BALANCE = "residuals_balance_the_penalty"
HALVES = "duplicating_every_row_halves_alpha"
EFFECTIVE = "effective_parameters_fall_from_p_to_one"


@wrong_ridge(HALVES, alpha_times_n=lambda alpha, n, p: alpha * n)
@wrong_ridge(HALVES, alpha_over_n=lambda alpha, n, p: alpha / n)
@wrong_ridge(HALVES, alpha_squared=lambda alpha, n, p: alpha**2)
@wrong_ridge(SLOPE, root_of_alpha=lambda alpha, n, p: alpha**0.5)
@wrong_ridge(SLOPE, alpha_halved=lambda alpha, n, p: alpha / 2)
@wrong_ridge(SLOPE, alpha_a_thousandth_off=lambda alpha, n, p: alpha * 1.001)
@wrong_ridge("ridge_matches_scikit_learn", alpha_doubled=lambda alpha, n, p: 2 * alpha)
@wrong_ridge(BALANCE, alpha_shared_by_the_terms=lambda alpha, n, p: alpha / max(p - 1, 1))
@wrong_ridge(HUGE, alpha_ignored=lambda alpha, n, p: 0)
@wrong_ridge(HUGE, alpha_capped=lambda alpha, n, p: min(alpha, 1e6))
@wrong_ridge(ZERO, zero_taken_for_missing=lambda alpha, n, p: alpha or 1.0)
@wrong_ridge(ZERO, floor_under_alpha=lambda alpha, n, p: max(alpha, 1e-8))
@wrong_ridge(EXACT, small_alpha_ignored=lambda alpha, n, p: alpha * (alpha > 1e-5))
@wrong_ridge(SLOPE, alpha_made_whole=lambda alpha, n, p: int(alpha))
@wrong_ridge("coefficients_shrink_with_alpha", alpha_subtracted=lambda alpha, n, p: -alpha)
@wrong_ridge("training_error_never_falls_with_alpha", inverted=lambda a, n, p: a and 1 / a)
def with_alpha(change, x, y, degree, alpha):
    return fit_ridge(x, y, degree, change(alpha, len(y), degree + 1))


@wrong_ridge(CONSTANT, intercept_penalised=lambda j, gram: np.eye(len(j)))
@wrong_ridge(CONSTANT, intercept_slightly_penalised=lambda j, gram: np.diag(np.where(j, 1, 1e-4)))
@wrong_ridge(CONSTANT, added_to_every_entry=lambda j, gram: np.ones_like(gram))
@wrong_ridge(CONSTANT, wrong_end_exempt=lambda j, gram: np.diag(j < j[-1]))
@wrong_ridge(BALANCE, added_to_every_other_entry=lambda j, gram: np.outer(j > 0, j > 0))
@wrong_ridge(HUGE, slope_exempt_too=lambda j, gram: np.diag(j > 1))
@wrong_ridge(HUGE, last_term_exempt_too=lambda j, gram: np.diag((j > 0) & (j < j[-1])))
@wrong_ridge(BALANCE, higher_powers_pay_more=lambda j, gram: np.diag(j))
@wrong_ridge(SLOPE, scaled_by_the_diagonal=lambda j, gram: np.diag((j > 0) * np.diag(gram)))
def with_penalty(penalty, x, y, degree, alpha):
    design = powers(x, degree)
    gram = design.T @ design
    matrix = gram + alpha * penalty(np.arange(degree + 1), gram)
    return Polynomial(np.linalg.solve(matrix, design.T @ y))


@wrong_ridge(EFFECTIVE, s_for_its_square=lambda s, alpha: 1 / (s + alpha))
@wrong_ridge(EFFECTIVE, directions_dropped_whole=lambda s, alpha: (s**2 > alpha) / s)
@wrong_ridge(BALANCE, one_factor_for_all=lambda s, alpha: 1 / s / (1 + alpha))
def with_filter(gain, x, y, degree, alpha):
    means = powers(x, degree)[:, 1:].mean(axis=0)
    u, s, vt = np.linalg.svd(powers(x, degree)[:, 1:] - means, full_matrices=False)
    coef = vt.T @ (gain(s, alpha) * (u.T @ y))
    return Polynomial([y.mean() - means @ coef, *coef])


@wrong_ridge(SLOPE, penalty_on_standardised_x=lambda x: (x.mean(), x.std()))
@wrong_ridge(BALANCE, penalty_on_centred_x=lambda x: (x.mean(), 1))
def with_map(choose, x, y, degree, alpha):
    centre, scale = choose(x)
    model = fit_ridge((x - centre) / scale, y, degree, alpha)
    return lambda new: model((new - centre) / scale)


@wrong_ridge("residuals_sum_to_zero")
def y_centred_but_not_the_powers(x, y, degree, alpha):
    design = powers(x, degree)[:, 1:]
    coef = np.linalg.solve(design.T @ design + alpha * np.eye(degree), design.T @ (y - y.mean()))
    return Polynomial([y.mean(), *coef])


@wrong_ridge("the_fit_is_linear_in_y")
def alpha_relative_to_the_spread_of_y(x, y, degree, alpha):
    return fit_ridge(x, y, degree, alpha * y.var())


@wrong_ridge(EXACT, "numerics")
def raw_normal_equations(x, y, degree, alpha):
    return textbook.fit_ridge(x.astype(float), y, degree, alpha)


@wrong_ridge(EXACT, "numerics")
def careful_only_without_a_penalty(x, y, degree, alpha):
    if not alpha:
        return careful.fit(x, y, degree)
    stacked = np.vstack([powers(x.astype(float), degree), alpha**0.5 * np.eye(degree + 1)[1:]])
    return Polynomial(lstsq(stacked, np.pad(y, (0, degree))))


@wrong_ridge(EXACT, "numerics")
def penalty_dropped_on_awkward_inputs(x, y, degree, alpha):
    return careful.fit_ridge(x, y, degree, alpha * (np.abs(x).max() < 1e3))
