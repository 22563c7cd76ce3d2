"""Wrong versions of `mse`, `folds`, `held_out_predictions`, `loo_mse` and `noise_variance`."""

import functools

import numpy as np

from . import careful, textbook
from .careful import fit
from .mistakes import wrong

wrong_mse = functools.partial(wrong, "mse", "mse_is_the_mean_of_the_squared_errors")
wrong_held_out = functools.partial(wrong, "held_out_predictions")
wrong_loo = functools.partial(wrong, "loo_mse")
wrong_variance = functools.partial(wrong, "noise_variance")
OWN_FOLD = "a_held_out_prediction_ignores_its_own_fold"
POLYNOMIAL = "held_out_predictions_recover_a_polynomial"
REFITS = "held_out_predictions_equal_refits"
AT_LEAST = "leave_one_out_error_is_at_least_training_error"
N_REFITS = "leave_one_out_equals_n_refits"
LEVERAGES = "leave_one_out_follows_from_the_leverages"
SAMPLE = "noise_variance_at_degree_zero_is_the_sample_variance"
FREEDOM = "noise_variance_divides_by_the_degrees_of_freedom"


@wrong_mse(
    summed=lambda a, b: np.sum((a - b) ** 2),
    halved=lambda a, b: np.mean((a - b) ** 2) / 2,
    rooted=lambda a, b: np.mean((a - b) ** 2) ** 0.5,
    negated=lambda a, b: -np.mean((a - b) ** 2),
    absolute=lambda a, b: np.mean(np.abs(a - b)),
    median=lambda a, b: np.median((a - b) ** 2),
    square_of_the_mean=lambda a, b: np.mean(a - b) ** 2,
    difference_of_squares=lambda a, b: np.mean(a**2 - b**2),
    variance_of_the_errors=lambda a, b: np.var(a - b),
    over_n_less_one=lambda a, b: np.sum((a - b) ** 2) / max(len(a) - 1, 1),
    broadcast=lambda a, b: np.mean((a[:, None] - b) ** 2),
    sorted_apart=lambda a, b: np.mean((np.sort(a) - np.sort(b)) ** 2),
    rounded=lambda a, b: round(np.mean((a - b) ** 2), 10),
    floored=lambda a, b: max(np.mean((a - b) ** 2), 1e-10),
    exact_rows_not_counted=lambda a, b: np.sum((a - b) ** 2) / max(np.sum(a != b), 1),
    mean_of_batch_means=lambda a, b: np.mean(
        [np.mean((a - b)[start : start + 256] ** 2) for start in range(0, len(a), 256)]
    ),
    subtracted_in_place=lambda a, b: np.mean(np.subtract(a, b, out=b) ** 2),
)
@wrong_mse("numerics", type_of_y=lambda a, b: np.mean((a - b) ** 2, dtype=a.dtype))
def with_formula(formula, y, predicted):
    return formula(y, predicted)


def cut(order, size, k):
    return [order[i * size : (i + 1) * size] for i in range(k)]


@wrong(
    "folds",
    "folds_partition_the_rows",
    remainder_dropped=lambda order, n, k, rng: cut(order, n // k, k),
    remainder_in_extra_folds=lambda order, n, k, rng: cut(order, n // k, -(-n // (n // k))),
    with_replacement=lambda order, n, k, rng: np.array_split(rng.integers(n, size=n), k),
    counted_from_one=lambda order, n, k, rng: np.array_split(order + 1, k),
    one_fold_short=lambda order, n, k, rng: np.array_split(order, max(k - 1, 2)),
    at_most_a_hundred_folds=lambda order, n, k, rng: np.array_split(order, min(k, 100)),
    short_integers=lambda order, n, k, rng: np.array_split(order.astype(np.uint16), k),
    each_drawn_afresh=lambda order, n, k, rng: [
        rng.choice(n, len(fold), replace=False) for fold in np.array_split(order, k)
    ],
    training_rows_returned=lambda order, n, k, rng: [
        np.setdiff1d(order, fold) for fold in np.array_split(order, k)
    ],
    edges_in_floats=lambda order, n, k, rng: [
        order[int(i * (n / k)) : int((i + 1) * (n / k))] for i in range(k)
    ],
)
@wrong(
    "folds",
    "folds_are_even",
    remainder_in_the_last=lambda order, n, k, rng: np.split(order, np.arange(1, k) * (n // k)),
    size_rounded_up=lambda order, n, k, rng: cut(order, -(-n // k), k),
    a_random_fold_for_each_row=lambda order, n, k, rng: np.split(
        order, np.cumsum(rng.multinomial(n, [1 / k] * k))[:-1]
    ),
)
def with_split(split, n, k, rng):
    return split(rng.permutation(n), n, k, rng)


def others(x, fold):
    return np.setdiff1d(np.arange(len(x)), fold)


@wrong_held_out(
    OWN_FOLD,
    fitted_on_every_row=lambda x, fold, folds: np.arange(len(x)),
    one_row_leaks=lambda x, fold, folds: others(x, fold[1:]),
    fold_taken_for_a_slice=lambda x, fold, folds: others(x, np.arange(fold[0], fold[-1] + 1)),
    always_the_first_fold=lambda x, fold, folds: others(x, folds[0]),
    complement_by_tilde=lambda x, fold, folds: others(x, len(x) + ~fold),
)
@wrong_held_out(
    REFITS,
    repeats_of_the_fold_dropped=lambda x, fold, folds: np.flatnonzero(~np.isin(x, x[fold])),
    last_fold_never_trained_on=lambda x, fold, folds: others(x, np.append(fold, folds[-1])),
    training_rows_capped=lambda x, fold, folds: others(x, fold)[:1000],
)
def with_training_rows(choose, x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        rows = choose(x, fold, folds)
        predicted[fold] = fit(x[rows], y[rows], degree)(x[fold])
    return predicted


@wrong_held_out(POLYNOMIAL, in_fold_order=lambda values, y, folds: values[np.concatenate(folds)])
@wrong_held_out(POLYNOMIAL, residuals_returned=lambda values, y, folds: y - values)
@wrong_held_out(REFITS, "numerics", type_of_y=lambda values, y, folds: values.astype(y.dtype))
@wrong_held_out(OWN_FOLD, recentred=lambda values, y, folds: values - values.mean() + y.mean())
@wrong_held_out(REFITS, folds_sorted_in_place=lambda values, y, folds: (values, folds[0].sort())[0])
@wrong_held_out(
    REFITS,
    only_the_first_ten_folds=lambda values, y, folds: (
        values * np.isin(np.arange(len(y)), np.concatenate(folds[:10]))
    ),
)
def with_result(change, x, y, degree, folds):
    return change(careful.held_out_predictions(x, y, degree, folds), y, folds)


@wrong_held_out(
    REFITS,
    own_contiguous_folds=lambda n, folds: np.array_split(np.arange(n), len(folds)),
    always_leave_one_out=lambda n, folds: np.arange(n)[:, None],
)
def with_other_folds(choose, x, y, degree, folds):
    return careful.held_out_predictions(x, y, degree, choose(len(y), folds))


@wrong_held_out(OWN_FOLD)
def held_out_y_replaced_by_the_mean(x, y, degree, folds):
    predicted = np.empty(len(y))
    for fold in folds:
        filled = y.copy()
        filled[fold] = y.mean()
        predicted[fold] = fit(x, filled, degree)(x[fold])
    return predicted


def hat_diagonal(design):
    return np.sum(np.linalg.qr(design)[0] ** 2, axis=1)


@wrong_loo(
    AT_LEAST,
    training_error=lambda r, h, design: np.mean(r**2),
    multiplied=lambda r, h, design: np.mean((r * (1 - h)) ** 2),
    one_plus_leverage=lambda r, h, design: np.mean((r / (1 + h)) ** 2),
    denominator_not_squared=lambda r, h, design: np.mean(r**2 / (1 - h)),
)
@wrong_loo(
    N_REFITS,
    summed=lambda r, h, design: np.sum((r / (1 - h)) ** 2),
    rooted=lambda r, h, design: np.mean((r / (1 - h)) ** 2) ** 0.5,
    last_row_skipped=lambda r, h, design: np.mean((r / (1 - h))[:-1] ** 2),
    variance_of_the_errors=lambda r, h, design: np.var(r / (1 - h)),
    broadcast=lambda r, h, design: np.mean((r[:, None] / (1 - h)) ** 2),
    leverage_squared=lambda r, h, design: np.mean((r / (1 - h**2)) ** 2),
    leverage_without_constant=lambda r, h, design: np.mean(
        (r / (1 - hat_diagonal(design[:, 1:]))) ** 2
    ),
)
@wrong_loo(
    LEVERAGES,
    mean_leverage=lambda r, h, design: np.mean((r / (1 - h.mean())) ** 2),
    leverage_clipped=lambda r, h, design: np.mean((r / (1 - h.clip(0, 0.98))) ** 2),
    guarded_denominator=lambda r, h, design: np.mean((r / (1 - h + 1e-6)) ** 2),
    first_hundred_rows=lambda r, h, design: np.mean((r / (1 - h))[:100] ** 2),
)
def with_shortcut(formula, x, y, degree):
    design = careful.basis(x, degree)(x)
    return formula(y - fit(x, y, degree)(x), hat_diagonal(design), design)


@wrong_loo(
    LEVERAGES,
    ten_folds_at_most=lambda x: np.array_split(np.arange(len(x)), min(len(x), 10)),
    left_out_by_value=lambda x: [np.flatnonzero(x == value) for value in np.unique(x)],
)
def with_groups(choose, x, y, degree):
    return careful.mse(y, careful.held_out_predictions(x, y, degree, choose(x)))


@wrong_variance(
    SAMPLE,
    over_n=lambda r, x, degree: r @ r / len(r),
    constant_not_counted=lambda r, x, degree: r @ r / (len(r) - degree),
    always_as_for_a_line=lambda r, x, degree: r @ r / (len(r) - 2),
    standard_deviation=lambda r, x, degree: np.std(r, ddof=degree + 1),
)
@wrong_variance(
    FREEDOM,
    always_n_less_one=lambda r, x, degree: np.var(r, ddof=1),
    constant_counted_twice=lambda r, x, degree: r @ r / max(len(r) - degree - 2, 1),
    distinct_inputs_counted=lambda r, x, degree: r @ r / (len(set(x)) - degree - 1),
    at_least_two_degrees=lambda r, x, degree: r @ r / max(len(r) - degree - 1, 2),
    first_order_correction=lambda r, x, degree: np.mean(r**2) * (1 + (degree + 1) / len(r)),
    from_the_median_deviation=lambda r, x, degree: (1.4826 * np.median(np.abs(r))) ** 2,
    floored=lambda r, x, degree: max(np.var(r, ddof=degree + 1), 1e-6),
)
def with_estimate(formula, x, y, degree):
    return formula(y - fit(x, y, degree)(x), x, degree)


@wrong_variance("noise_variance_ignores_what_the_model_explains")
def variance_of_y(x, y, degree):
    return np.var(y, ddof=degree + 1)


@wrong_variance(FREEDOM, "numerics")
def empty_residuals_of_lstsq(x, y, degree):
    total = np.linalg.lstsq(textbook.powers(x.astype(float), degree), y)[1].sum()
    return total / (len(y) - degree - 1)


@wrong_variance("noise_variance_ignores_what_the_model_explains")
def kept_above_zero(x, y, degree):
    return max(careful.noise_variance(x, y, degree), 1e-8)


@wrong_held_out(REFITS)
def folds_cut_afresh(x, y, degree, folds):
    again = np.array_split(np.concatenate(folds), len(folds))
    return careful.held_out_predictions(x, y, degree, again)


def one_degree_too_high(function, x, y, degree, *folds):
    return function(x, y, degree + 1, *folds)


def on_raw_powers(function, x, *rest):
    return function(x.astype(float), *rest)


for name, law in (
    ("held_out_predictions", REFITS),
    ("loo_mse", LEVERAGES),
    ("noise_variance", FREEDOM),
):
    wrong(name, law, one_degree_too_high=getattr(careful, name))(one_degree_too_high)
    wrong(name, law, "numerics", on_raw_powers=getattr(textbook, name))(on_raw_powers)
