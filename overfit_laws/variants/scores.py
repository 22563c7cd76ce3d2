"""Mistakes in `rmse`, `mae`, `r2` and `bias_variance`."""

import numpy as np

from overfit_laws import mistakes

CONSTANT = "a_constant_miss_scores_its_own_size"
ONE_MISS = "one_large_miss_weighs_more_in_rmse_than_in_mae"
SIGNS = "misses_in_opposite_directions_do_not_cancel"
POOLED = "the_score_of_all_rows_pools_the_scores_of_their_parts"
SCALE = "r2_is_one_for_perfect_predictions_and_zero_for_the_mean"
BIASED = "a_constant_miss_lowers_r2_without_limit"
RANKS = "r2_ranks_predictions_as_the_squared_error_does"
OFFSET = "a_large_offset_does_not_change_a_score"


def squares(values):
    return np.sum(values**2)


def rms(values):
    return np.sqrt(np.mean(values**2))


def total(values):
    return squares(values - values.mean())


def of_residuals(score, right, y, predicted):
    return score(y - predicted)


def of_both(score, right, first, second):
    return score(first, second)


def other_pairs(change, right, y, predicted):
    return right(*change(y, predicted))


def other_result(change, right, *arguments):
    return change(right(*arguments))


mistakes(
    "rmse",
    {
        "the mean squared error, with no root": lambda r: np.mean(r**2),
        "half the mean squared error, with no root": lambda r: np.mean(r**2) / 2,
        "the root of the sum of the squared errors": lambda r: squares(r) ** 0.5,
        "the root of the sum of squares, divided by n": lambda r: squares(r) ** 0.5 / len(r),
        "the sum of the squared errors": squares,
        "the RMSE with the divisor n − 1": lambda r: (squares(r) / (len(r) - 1)) ** 0.5,
        "the root of half the mean squared error": lambda r: rms(r) / 2**0.5,
        "the root of twice the mean squared error": lambda r: rms(r) * 2**0.5,
        "half the RMSE": lambda r: rms(r) / 2,
        "the square of the mean squared error": lambda r: np.mean(r**2) ** 2,
        "the root of the mean absolute error": lambda r: np.mean(abs(r)) ** 0.5,
        "the sum of the absolute errors": lambda r: np.sum(abs(r)),
        "the standard deviation of the residuals": np.std,
        "each row's absolute error, with no mean": abs,
    },
    CONSTANT,
)(of_residuals)
mistakes(
    "rmse",
    {
        "the mean absolute error, as when the root comes before the mean": lambda r: abs(r).mean(),
        "the root of the median squared error": lambda r: np.median(r**2) ** 0.5,
    },
    ONE_MISS,
)(of_residuals)
mistakes(
    "rmse",
    {
        "the size of the mean residual": lambda r: abs(r.mean()),
        "the size of the residuals' sum, over the root of n": lambda r: (
            abs(r.sum()) / len(r) ** 0.5
        ),
    },
    SIGNS,
)(of_residuals)
mistakes(
    "rmse",
    {
        "the RMSE divided by the mean of y": lambda y, p: rms(y - p) / y.mean(),
        "the RMSE divided by the range of y": lambda y, p: rms(y - p) / np.ptp(y),
        "the root of the mean difference of squares": lambda y, p: abs(np.mean(y**2 - p**2)) ** 0.5,
    },
    CONSTANT,
)(of_both)
mistakes(
    "rmse",
    {"the RMSE with its square expanded": lambda y, p: np.mean(y**2 - 2 * y * p + p**2) ** 0.5},
    OFFSET,
    "numerics",
)(of_both)

mistakes(
    "mae",
    {
        "the mean of y − predicted, with its sign": np.mean,
        "the mean of predicted − y, with its sign": lambda r: -r.mean(),
        "the sum of the absolute errors": lambda r: np.sum(abs(r)),
        "the mean squared error": lambda r: np.mean(r**2),
        "the MAE with the divisor n − 1": lambda r: np.sum(abs(r)) / (len(r) - 1),
        "half the MAE": lambda r: np.mean(abs(r)) / 2,
        "the root of the MAE": lambda r: np.mean(abs(r)) ** 0.5,
        "the mean distance of the residuals from their mean": lambda r: abs(r - r.mean()).mean(),
        "each row's absolute error, with no mean": abs,
    },
    CONSTANT,
)(of_residuals)
mistakes(
    "mae",
    {
        "the median absolute error": lambda r: np.median(abs(r)),
        "the largest absolute error": lambda r: np.max(abs(r)),
        "the root of the mean squared error": rms,
        "the root of the sum of squares, divided by n": lambda r: squares(r) ** 0.5 / len(r),
    },
    POOLED,
)(of_residuals)
mistakes("mae", {"the size of the mean residual": lambda r: abs(r.mean())}, SIGNS)(of_residuals)
mistakes(
    "mae",
    {
        "the mean of |y| − |predicted|": lambda y, p: np.mean(abs(y) - abs(p)),
        "the mean distance between |y| and |predicted|": lambda y, p: abs(abs(y) - abs(p)).mean(),
        "the mean relative error": lambda y, p: np.mean(abs((y - p) / y)),
        "the mean percentage error": lambda y, p: 100 * np.mean(abs((y - p) / y)),
    },
    CONSTANT,
)(of_both)

for name, law in {"rmse": POOLED, "mae": POOLED, "r2": RANKS}.items():
    mistakes(
        name,
        {
            "the score of every y against every prediction": lambda y, p: (
                np.repeat(y, len(p)),
                np.tile(p, len(y)),
            ),
            "the score without the last row": lambda y, p: (y[:-1], p[:-1]),
            "the score without the first row": lambda y, p: (y[1:], p[1:]),
            "the score of y and the predictions, each sorted": lambda y, p: np.sort([y, p]),
        },
        law,
    )(other_pairs)
    mistakes(name, {"the score rounded to two decimals": lambda s: round(s, 2)}, law)(other_result)
    mistakes(
        name,
        {
            "the score with its sign reversed": lambda score: -score,
        },
        "scores_match_scikit_learn",
    )(other_result)

mistakes(
    "r2",
    {
        "the share left unexplained, without the 1 −": lambda y, p: squares(y - p) / total(y),
        "R² with y and the predictions exchanged": lambda y, p: 1 - squares(y - p) / total(p),
        "R² with the total taken about zero": lambda y, p: 1 - squares(y - p) / squares(y),
        "R² with its ratio upside down": lambda y, p: 1 - total(y) / squares(y - p),
        "1 − the mean squared error over the total sum of squares": lambda y, p: (
            1 - np.mean((y - p) ** 2) / total(y)
        ),
        "1 − the sum of squared errors over the variance": lambda y, p: (
            1 - squares(y - p) / y.var()
        ),
        "R² with the divisor n − 1 in the variance alone": lambda y, p: (
            1 - np.mean((y - p) ** 2) / y.var(ddof=1)
        ),
        "1 − the mean squared error over the standard deviation": lambda y, p: (
            1 - np.mean((y - p) ** 2) / y.std()
        ),
        "1 − the mean squared error": lambda y, p: 1 - np.mean((y - p) ** 2),
        "(1 − the sum of squared errors) over the total": lambda y, p: (
            (1 - squares(y - p)) / total(y)
        ),
        "1 − the explained sum of squares over the total": lambda y, p: (
            1 - squares(p - y.mean()) / total(y)
        ),
        "R² adjusted for one input": lambda y, p: (
            1 - squares(y - p) / total(y) * (len(y) - 1) / np.float64(len(y) - 2)
        ),
        "R² as a percentage": lambda y, p: 100 * (1 - squares(y - p) / total(y)),
    },
    SCALE,
)(of_both)
mistakes(
    "r2",
    {
        "the squared correlation": lambda y, p: np.corrcoef(y, p)[0, 1] ** 2,
        "the correlation": lambda y, p: np.corrcoef(y, p)[0, 1],
        "the explained sum of squares over the total": lambda y, p: (
            squares(p - y.mean()) / total(y)
        ),
        "the variance of the predictions over that of y": lambda y, p: total(p) / total(y),
        "explained variance, which forgives a constant miss": lambda y, p: (
            1 - total(y - p) / total(y)
        ),
        "R² with the total taken about the predictions' mean": lambda y, p: (
            1 - squares(y - p) / squares(y - p.mean())
        ),
        "R² with the predictions' spread about the mean of y as the total": lambda y, p: (
            1 - squares(y - p) / squares(p - y.mean())
        ),
        "R² with absolute errors in place of squares": lambda y, p: (
            1 - abs(y - p).sum() / abs(y - y.mean()).sum()
        ),
        "1 − the RMSE over the standard deviation": lambda y, p: 1 - rms(y - p) / y.std(),
        "R² with the residuals summed before they are squared": lambda y, p: (
            1 - np.sum(y - p) ** 2 / total(y)
        ),
    },
    BIASED,
)(of_both)
mistakes("r2", {"R² clipped at zero": lambda r2: max(r2, 0.0), "the size of R²": abs}, BIASED)(
    other_result
)
mistakes(
    "r2",
    {
        "R² with the total as Σy² − nȳ²": lambda y, p: (
            1 - squares(y - p) / (squares(y) - len(y) * y.mean() ** 2)
        )
    },
    OFFSET,
    "numerics",
)(of_both)

AGREE = "fits_that_agree_have_only_bias"
ON_AVERAGE = "fits_that_are_right_on_average_have_no_bias"
TRUTH = "variance_does_not_depend_on_the_truth"
ADD_UP = "squared_bias_and_variance_add_up_to_the_error"


def other_bias(bias, right, predictions, truth):
    return bias(predictions, truth), right(predictions, truth)[1]


def other_variance(variance, right, predictions, truth):
    return right(predictions, truth)[0], variance(predictions, truth)


mistakes("bias_variance", {"the variance first, then bias²": lambda pair: pair[::-1]}, AGREE)(
    other_result
)
mistakes("bias_variance", {"the roots of both parts": np.sqrt}, AGREE)(other_result)
mistakes(
    "bias_variance",
    {
        "both parts summed over the inputs": lambda f, t: (
            squares(f.mean(0) - t),
            f.var(0).sum(),
        ),
        "both parts at each input, with no mean": lambda f, t: ((f.mean(0) - t) ** 2, f.var(0)),
        "both parts with each fit averaged over its inputs": lambda f, t: (
            np.mean((f.mean(1) - t.mean()) ** 2),
            f.var(1).mean(),
        ),
        "both parts of the residuals, taken along the inputs": lambda f, t: (
            np.mean((f - t).mean(1) ** 2),
            (f - t).var(1).mean(),
        ),
        "both parts about one mean of all predictions": lambda f, t: (
            np.mean((f.mean() - t) ** 2),
            f.var(),
        ),
        "the squared mean and the variance of all residuals together": lambda f, t: (
            np.mean(f - t) ** 2,
            np.var(f - t),
        ),
    },
    AGREE,
)(of_both)
mistakes(
    "bias_variance",
    {
        "the mean bias with its sign, not squared": lambda f, t: np.mean(f - t),
        "the mean of truth − prediction, not squared": lambda f, t: np.mean(t - f),
        "the mean absolute bias, not squared": lambda f, t: abs(f.mean(0) - t).mean(),
        "the bias averaged over the inputs before it is squared": lambda f, t: np.mean(f - t) ** 2,
        "the root of bias²": lambda f, t: rms(f.mean(0) - t),
        "bias² summed over the inputs": lambda f, t: squares(f.mean(0) - t),
        "bias² of one mean of all predictions": lambda f, t: np.mean((f.mean() - t) ** 2),
    },
    AGREE,
)(other_bias)
mistakes(
    "bias_variance",
    {
        "the whole error in place of bias²": lambda f, t: np.mean((f - t) ** 2),
        "bias² of the median fit": lambda f, t: np.mean((np.median(f, 0) - t) ** 2),
        "the first fit's error in place of bias²": lambda f, t: np.mean((f[0] - t) ** 2),
        "the last fit's error in place of bias²": lambda f, t: np.mean((f[-1] - t) ** 2),
    },
    ON_AVERAGE,
)(other_bias)
mistakes(
    "bias_variance",
    {
        "the variance along the inputs, not across the fits": lambda f, t: f.var(1).mean(),
        "the variance of all predictions together": lambda f, t: f.var(),
        "the variance of the mean fit along the inputs": lambda f, t: f.mean(0).var(),
        "the mean squared prediction in place of the variance": lambda f, t: np.mean(f**2),
    },
    AGREE,
)(other_variance)
mistakes(
    "bias_variance",
    {
        "the variance taken about the truth": lambda f, t: np.mean((f - t) ** 2),
        "the variance of all residuals together": lambda f, t: np.var(f - t),
        "the variance of the fits' errors": lambda f, t: np.mean((f - t) ** 2, axis=1).var(),
    },
    ADD_UP,
)(other_variance)
mistakes(
    "bias_variance",
    {
        "the error less the unsquared bias, as the variance": lambda f, t: (
            np.mean((f - t) ** 2) - abs(f.mean(0) - t).mean()
        )
    },
    TRUTH,
)(other_variance)
mistakes(
    "bias_variance",
    {
        "the mean standard deviation in place of the variance": lambda f, t: f.std(0).mean(),
        "the root of the variance": lambda f, t: f.var(0).mean() ** 0.5,
        "the square of the mean standard deviation": lambda f, t: f.std(0).mean() ** 2,
        "the variance summed over the inputs": lambda f, t: f.var(0).sum(),
        "the variance not divided by the number of fits": lambda f, t: f.var(0).mean() * len(f),
        "the variance of the fits' mean predictions": lambda f, t: f.mean(1).var(),
        "the mean absolute deviation as the variance": lambda f, t: abs(f - f.mean(0)).mean(),
    },
    ADD_UP,
)(other_variance)
mistakes(
    "bias_variance",
    {
        "the variance as the mean square less the squared mean": lambda f, t: np.mean(
            np.mean(f**2, 0) - f.mean(0) ** 2
        )
    },
    "a_large_offset_changes_neither_bias_nor_variance",
    "numerics",
)(other_variance)
