"""Wrong versions of `fit`."""

import functools
import itertools

import numpy as np
from numpy.polynomial import Polynomial

from . import careful, textbook
from .careful import fit
from .mistakes import wrong
from .textbook import powers

wrong_fit = functools.partial(wrong, "fit")
SHAPE = "a_predictor_gives_one_number_for_each_input"
BATCH = "a_prediction_does_not_depend_on_its_batch"
STATE = "two_predictors_share_no_state"
MEAN = "degree_zero_predicts_the_mean"
LINE = "degree_one_is_the_textbook_line"
TRACE = "the_trace_of_the_hat_matrix_counts_the_coefficients"
CUBIC = "a_noise_free_cubic_is_recovered_exactly"
RECOVERY = "any_polynomial_within_the_degree_is_recovered"
ORTHOGONAL = "residuals_are_orthogonal_to_every_monomial"
EXACT = "predictions_match_exact_arithmetic"


def lstsq(design, y, rcond=None):
    return np.linalg.lstsq(design, y, rcond)[0]


def descend(design, y, steps):
    coef, rate = np.zeros(design.shape[1]), 1 / np.linalg.norm(design, 2) ** 2
    for _ in range(steps):
        coef += rate * design.T @ (y - design @ coef)
    return coef


def reweighted(design, y):
    weights = 1 / np.sqrt(np.maximum(np.abs(y - design @ lstsq(design, y)), 0.1 * np.abs(y).max()))
    return lstsq(design * weights[:, None], y * weights)


def jittered(design, y, jitter):
    return np.linalg.solve(design.T @ design + jitter * np.eye(design.shape[1]), design.T @ y)


def thresholded(coef, threshold):
    return np.where(np.abs(coef) < threshold, 0, coef)


@wrong_fit(LINE, reversed_coefficients=lambda a, y: lstsq(a, y)[::-1])
@wrong_fit(LINE, each_column_fitted_alone=lambda a, y: a.T @ y / np.sum(a**2, axis=0))
@wrong_fit(LINE, elementwise_inverse=lambda a, y: (a.T @ a) ** -1 @ a.T @ y)
@wrong_fit(MEAN, no_intercept=lambda a, y: np.append(0, lstsq(a[:, 1:], y)))
@wrong_fit(MEAN, mean_not_added_back=lambda a, y: lstsq(a, y - y.mean()))
@wrong_fit(LINE, intercept_is_the_mean=lambda a, y: np.append(y.mean(), lstsq(a, y)[1:]))
@wrong_fit(ORTHOGONAL, unconverged_descent=lambda a, y: descend(a, y, 2000))
@wrong_fit(ORTHOGONAL, robust_loss=reweighted)
@wrong_fit("no_nearby_polynomial_does_better", short_descent=lambda a, y: descend(a, y, 50))
@wrong_fit("training_error_never_rises_with_degree", few_steps=lambda a, y: descend(a, y, 3))
@wrong_fit("refitting_the_fitted_values_changes_nothing", ridged=lambda a, y: jittered(a, y, 1e-3))
@wrong_fit("duplicating_every_row_changes_nothing", unit_ridge=lambda a, y: jittered(a, y, 1))
@wrong_fit("the_units_of_x_change_nothing", small_ridge=lambda a, y: jittered(a, y, 1e-4))
@wrong_fit(EXACT, jitter_for_safety=lambda a, y: jittered(a, y, 1e-8))
@wrong_fit(EXACT, tiny_jitter=lambda a, y: jittered(a, y, 1e-10))
@wrong_fit(EXACT, coarse_rank_cutoff=lambda a, y: lstsq(a, y, 1e-3))
@wrong_fit(EXACT, gram_rank_cutoff=lambda a, y: lstsq(a.T @ a, a.T @ y, 1e-7))
@wrong_fit(EXACT, single_precision=lambda a, y: lstsq(a.astype("f"), y.astype("f")))
@wrong_fit(EXACT, rounded_coefficients=lambda a, y: lstsq(a, y).round(8))
@wrong_fit(EXACT, small_coefficients_zeroed=lambda a, y: thresholded(lstsq(a, y), 1e-4))
@wrong_fit(EXACT, large_coefficients_clipped=lambda a, y: lstsq(a, y).clip(-1e4, 1e4))
@wrong_fit(EXACT, first_thousand_rows=lambda a, y: lstsq(a[:1000], y[:1000]))
@wrong_fit(
    "the_hat_matrix_is_symmetric",
    later_rows_weigh_more=lambda a, y: lstsq(a * (w := np.arange(len(y)) + 9)[:, None], y * w),
)
@wrong_fit("row_order_changes_nothing", last_row_dropped=lambda a, y: lstsq(a[:-1], y[:-1]))
@wrong_fit(
    "each_leverage_lies_between_one_over_n_and_one",
    first_row_taken_for_a_header=lambda a, y: lstsq(a[1:], y[1:]),
)
def with_solver(solve, x, y, degree):
    return Polynomial(solve(powers(x, degree), y))


@wrong_fit(TRACE, degree_one_too_high=lambda degree, n: degree + 1)
@wrong_fit("a_degree_too_low_leaves_an_error", degree_doubled=lambda degree, n: 2 * degree)
@wrong_fit(CUBIC, degree_one_too_low=lambda degree, n: max(degree - 1, 0))
@wrong_fit(MEAN, zero_taken_for_missing=lambda degree, n: degree or 1)
@wrong_fit(RECOVERY, degree_capped_at_nine=lambda degree, n: min(degree, 9))
@wrong_fit(RECOVERY, "numerics", degree_capped_at_nineteen=lambda degree, n: min(degree, 19))
@wrong_fit(
    "as_many_coefficients_as_points_interpolate",
    one_row_kept_spare=lambda degree, n: min(degree, n - 2),
)
def with_degree(change, x, y, degree):
    return fit(x, y, change(degree, len(y)))


def without_outliers(x, y):
    keep = np.abs(y - y.mean()) <= 3 * y.std()
    return x[keep], y[keep]


def averaged(x, y):
    distinct, group = np.unique(x, return_inverse=True)
    return distinct, np.bincount(group, y) / np.bincount(group)


@wrong_fit("row_order_changes_nothing", x_sorted_without_y=lambda x, y: (np.sort(x), y))
@wrong_fit(LINE, both_sorted_apart=lambda x, y: (np.sort(x), np.sort(y)))
@wrong_fit(LINE, even_spacing_assumed=lambda x, y: (np.linspace(x.min(), x.max(), len(x)), y))
@wrong_fit("the_hat_matrix_is_symmetric", repeats_averaged=averaged)
@wrong_fit(
    "residuals_sum_to_zero",
    repeats_dropped=lambda x, y: (x[rows := np.unique(x, return_index=True)[1]], y[rows]),
)
@wrong_fit(EXACT, outliers_dropped=without_outliers)
@wrong_fit(TRACE, zeros_taken_for_missing=lambda x, y: (x[y != 0], y[y != 0]))
@wrong_fit(EXACT, zero_input_dropped=lambda x, y: (x[x != 0], y[x != 0]))
@wrong_fit(EXACT, inputs_rounded=lambda x, y: (x.round(6), y))
@wrong_fit(EXACT, large_data_thinned=lambda x, y: (x[:: (s := len(x) // 2000 + 1)], y[::s]))
@wrong_fit(EXACT, "numerics", inputs_in_single_precision=lambda x, y: (x.astype("f"), y))
@wrong_fit("the_fit_is_linear_in_y", negative_y_clipped=lambda x, y: (x, y.clip(0)))
def with_data(change, x, y, degree):
    return fit(*change(x, y), degree)


@wrong_fit(SHAPE, column_for_a_vector=lambda f, new, x, y: f(new)[:, None])
@wrong_fit(SHAPE, squeezed=lambda f, new, x, y: f(new).squeeze())
@wrong_fit(SHAPE, new_inputs_sorted_in_place=lambda f, new, x, y: (f(new), new.sort())[0])
@wrong_fit(SHAPE, new_inputs_ignored=lambda f, new, x, y: f(x))
@wrong_fit(BATCH, new_inputs_sorted=lambda f, new, x, y: f(np.sort(new)))
@wrong_fit(BATCH, new_inputs_deduplicated=lambda f, new, x, y: f(np.array([*dict.fromkeys(new)])))
@wrong_fit(BATCH, centred_by_the_batch=lambda f, new, x, y: f(new - new.mean() + x.mean()))
@wrong_fit(BATCH, same_length_same_data=lambda f, new, x, y: f(x if len(new) == len(x) else new))
@wrong_fit(
    "a_long_batch_is_predicted_to_its_end",
    only_the_first_block=lambda f, new, x, y: np.resize(f(new[:1024]), len(new)),
)
@wrong_fit(CUBIC, inputs_clipped=lambda f, new, x, y: f(new.clip(x.min(), x.max())))
@wrong_fit(CUBIC, clipped_on_the_left=lambda f, new, x, y: f(new.clip(x.min())))
@wrong_fit(CUBIC, predictions_clipped=lambda f, new, x, y: f(new).clip(y.min(), y.max()))
@wrong_fit(CUBIC, dots_joined=lambda f, new, x, y: np.interp(new, np.sort(x), f(np.sort(x))))
@wrong_fit(
    CUBIC,
    clipped_a_quarter_out=lambda f, new, x, y: f(new.clip(None, x.max() + np.ptp(x) / 4)),
)
@wrong_fit(
    "a_degree_too_low_leaves_an_error",
    training_rows_memorised=lambda f, new, x, y: np.array(
        [dict(zip(x, y, strict=True)).get(*pair) for pair in zip(new, f(new), strict=True)]
    ),
)
@wrong_fit("variation_is_explained_plus_residual", fifth_too_small=lambda f, new, *_: 0.8 * f(new))
@wrong_fit(MEAN, off_by_ten_millionths=lambda f, new, x, y: f(new) * (1 + 1e-5))
@wrong_fit(EXACT, rounded=lambda f, new, x, y: f(new).round(8))
@wrong_fit("the_fit_follows_the_units_of_y", never_negative=lambda f, new, x, y: f(new).clip(0))
@wrong_fit(LINE, "numerics", type_of_the_inputs=lambda f, new, x, y: f(new).astype(new.dtype))
@wrong_fit(EXACT, "numerics", cast_like_x=lambda f, new, x, y: f(new.astype(x.dtype)))
@wrong_fit(LINE, "numerics", type_of_y=lambda f, new, x, y: f(new).astype(y.dtype))
def with_predictor(predict, x, y, degree):
    model = fit(x, y, degree)
    return lambda new: predict(model, new, x, y)


@wrong_fit(RECOVERY, "numerics", gram_pseudoinverse=lambda a, y: np.linalg.pinv(a.T @ a) @ a.T @ y)
@wrong_fit(EXACT, "numerics", scaled_normal_equations=lambda a, y: jittered(a, y, 0))
@wrong_fit(EXACT, "numerics", rank_cut_at_a_millionth=lambda a, y: lstsq(a, y, 1e-6))
@wrong_fit(EXACT, "numerics", rank_cut_at_a_ten_millionth=lambda a, y: lstsq(a, y, 1e-7))
@wrong_fit(EXACT, "numerics", scaled_with_jitter=lambda a, y: jittered(a, y, 1e-12))
def with_scaled_solver(solve, x, y, degree):
    terms = careful.basis(x, degree)
    coef = solve(terms(x), y)
    return lambda new: terms(new) @ coef


@wrong_fit("predictions_match_numpy", "numerics", uncentred=lambda x: (0, np.abs(x).max()))
@wrong_fit(EXACT, "numerics", unscaled=lambda x: (x.mean(), 1))
@wrong_fit(EXACT, "numerics", mapped_to_zero_and_one=lambda x: (x.min(), np.ptp(x)))
@wrong_fit(EXACT, "numerics", scaled_by_the_variance=lambda x: (x.mean(), x.var()))
@wrong_fit(EXACT, "numerics", scale_at_least_one=lambda x: (x.mean(), max(x.std(), 1)))
@wrong_fit(EXACT, "numerics", scale_padded=lambda x: (x.mean(), x.std() + 1e-8))
@wrong_fit(EXACT, "numerics", centre_floored=lambda x: ((x.min() + x.max()) // 2, np.ptp(x) / 2))
@wrong_fit(EXACT, "numerics", ends_taken_for_the_range=lambda x: (x[0], x[-1] - x[0]))
def with_map(choose, x, y, degree):
    centre, scale = choose(x)
    coef = lstsq(powers((x - centre) / scale, degree), y)
    return lambda new: powers((new - centre) / scale, degree) @ coef


@wrong_fit(SHAPE)
def y_centred_in_place(x, y, degree):
    mean = y.mean()
    y -= mean
    model = fit(x, y, degree)
    return lambda new: model(new) + mean


@wrong_fit(SHAPE)
def rows_sorted_in_place(x, y, degree):
    y[:] = y[np.argsort(x)]
    x.sort()
    return fit(x, y, degree)


@wrong_fit(STATE)
class CoefficientsOnTheClass:
    def __init__(self, x, y, degree):
        type(self).model = staticmethod(fit(x, y, degree))

    def predict(self, new):
        return self.model(new)


LATEST = {}


@wrong_fit(STATE)
def centre_in_a_global(x, y, degree):
    LATEST["centre"] = x.mean()
    model = fit(x - x.mean(), y, degree)
    return lambda new: model(new - LATEST["centre"])


@wrong_fit(STATE)
def one_model_kept_for_each_degree(x, y, degree):
    LATEST[degree] = fit(x, y, degree)
    return lambda new: LATEST[degree](new)


@wrong_fit("the_fit_is_linear_in_y")
def cache_that_ignores_y(x, y, degree):
    return LATEST.setdefault((x.tobytes(), degree), fit(x, y, degree))


@wrong_fit(BATCH)
def predictor_that_drifts(x, y, degree):
    model, calls = fit(x, y, degree), itertools.count()
    return lambda new: model(new) + next(calls) * y.mean()


@wrong_fit(LINE)
def scaled_coefficients_used_raw(x, y, degree):
    return Polynomial(Polynomial.fit(x, y, degree).coef)


@wrong_fit(LINE)
def covariance_and_variance_differ(x, y, degree):
    if degree != 1:
        return fit(x, y, degree)
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return lambda new: y.mean() + slope * (new - x.mean())


@wrong_fit(MEAN)
def median_at_degree_zero(x, y, degree):
    return fit(x, y, degree) if degree else Polynomial([np.median(y)])


@wrong_fit("a_constant_is_recovered_at_every_degree")
def y_standardised(x, y, degree):
    model = fit(x, (y - y.mean()) / y.std(), degree)
    return lambda new: model(new) * y.std() + y.mean()


@wrong_fit("one_more_row_never_lowers_the_residual_sum")
def remainder_of_a_block_dropped(x, y, degree):
    rows = len(y) - len(y) % 4
    return Polynomial(lstsq(powers(x[:rows], degree), y[:rows]))


@wrong_fit("predictions_match_scikit_learn")
def powers_of_the_absolute_value(x, y, degree):
    model = fit(np.abs(x), y, degree)
    return lambda new: model(np.abs(new))


@wrong_fit(CUBIC, "numerics")
def integer_overflow_in_powers(x, y, degree):
    centre = x.min()
    size = np.abs(powers(x - centre, degree)).max(axis=0)
    coef = lstsq(powers(x - centre, degree) / size, y)
    return lambda new: powers(new - centre, degree) / size @ coef


@wrong_fit("the_units_of_x_change_nothing", "numerics")
def raw_normal_equations(x, y, degree):
    return textbook.fit(x.astype(float), y, degree)


@wrong_fit("training_error_never_rises_with_degree", "numerics")
def raw_least_squares(x, y, degree):
    return Polynomial(lstsq(powers(x.astype(float), degree), y))


@wrong_fit(EXACT, "numerics")
def converted_back_to_raw_units(x, y, degree):
    return Polynomial.fit(x, y, degree).convert()


@wrong_fit(EXACT, "numerics")
def nearly_equal_taken_for_constant(x, y, degree):
    return fit(x, y, 0 if np.allclose(x, x[0]) else degree)
