"""Scores.

A score turns n residuals into one number. The root mean squared error and the mean absolute error
are in the units of y, and differ in how much a large miss counts. R² has no units: it compares the
squared error with that of predicting the mean.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law
from overfit_laws.problems.tables import WHOLE, allowed, scored

ORDER = 150
MISSES = Cases(WHOLE, [-3, 0.5, 2, 0])


@law("rmse", "mae", pair=scored(), miss=MISSES)
def test_a_constant_miss_scores_its_own_size(subject, pair, miss):
    """If every prediction is off by c, the RMSE and the MAE are both |c|.

    Each is a typical size of a miss, in the units of y, however many rows there are. That makes
    them easier to read than the MSE, whose units are squared.

    Catches: no root; no absolute value; a sum for a mean; a half; the divisor n − 1.

    Hint: Work out two rows by hand, with predictions that are too high and then too low.
    """
    y, _ = pair
    expect.close(subject(y, y + miss), abs(miss), allowed(subject, miss), "the score")


@law("rmse", "mae", n=Cases(st.integers(1, 9), [4, 9, 1]), miss=MISSES)
def test_one_large_miss_weighs_more_in_rmse_than_in_mae(subject, n, miss):
    """One miss of size c among n rows gives an MAE of |c|/n, and an RMSE of |c|/√n.

    Squaring lets the largest residuals decide the score. The RMSE is never below the MAE, and a
    wide gap between them says that a few rows hold most of the error.

    Catches: either score for the other; the root taken before the mean; a median or a maximum.

    Hint: Say the name backward to get the order of the steps: error, square, mean, root.
    """
    y = np.arange(1.0, n + 1)
    wanted = abs(miss) / (n if subject.name == "mae" else np.sqrt(n))
    expect.close(subject(y, y + miss * (y == n)), wanted, allowed(subject, miss), "the score")


@law("rmse", "mae", pair=scored())
def test_misses_in_opposite_directions_do_not_cancel(subject, pair):
    """The score is the same when every miss is made an underestimate of the same size.

    A model that is too high on half of the rows and too low on the rest has a mean residual of
    zero. A score has to drop each residual's sign before it averages them.

    Catches: the size of the mean residual; comparing sizes, squares or sorted values in place of
    taking each row's difference.

    Hint: Subtract first, row by row. Then take the size or the square, and only then the mean.
    """
    y, predicted = pair
    mixed, low = subject(y, predicted), subject(y, y - np.abs(y - predicted))
    expect.close(mixed, low, allowed(subject, low), "the score, against that of one-sided misses")


@law("rmse", "mae", pair=scored())
def test_the_score_of_all_rows_pools_the_scores_of_their_parts(subject, pair):
    """The MAE of all rows is the mean of each row's own. The RMSE pools their squares instead.

    So the MAEs of equal batches can be averaged, but their RMSEs cannot: the mean of roots is less
    than the root of the mean. Average the squared errors, and take one root at the end.

    Catches: a row that is skipped, or weighted by its place; misses that are capped.

    Hint: Every row counts once, and in full.
    """
    y, predicted = pair
    power = 1 if subject.name == "mae" else 2
    pooled = np.mean(np.abs(y - predicted) ** power) ** (1 / power)
    expect.close(subject(y, predicted), pooled, allowed(subject, pooled), "the score")


@law("r2", pair=scored())
def test_r2_is_one_for_perfect_predictions_and_zero_for_the_mean(subject, pair):
    """Predicting y itself scores 1, and predicting the mean of y scores 0.

    R² = 1 − Σ(y − prediction)² / Σ(y − ȳ)². It is the share of the best constant's squared error
    that the model removes, so those two points fix its scale.

    Catches: the ratio without the "1 −"; y and the predictions exchanged; a total that is not
    centred; a mean over a sum.

    Hint: Both sums run over the same rows, and the lower one uses y alone.
    """
    y, _ = pair
    expect.close(subject(y, y), 1, allowed(subject), "R² of perfect predictions")
    expect.close(subject(y, np.full(len(y), y.mean())), 0, allowed(subject), "R² of the mean")


@law("r2", pair=scored(), miss=Cases(WHOLE, [9, -2, 1]))
def test_a_constant_miss_lowers_r2_without_limit(subject, pair, miss):
    """Predictions that are all off by c score 1 − c²/var(y), which can be far below zero.

    They correlate perfectly with y, so R² is not a squared correlation. The two agree only for a
    least-squares fit on its own training rows. On held-out rows a negative R² is common, and means
    that the mean would have done better.

    Catches: a squared correlation; explained over total variation; the variance of the residuals;
    a score clipped at zero.

    Hint: Use the residuals' squares as they are, without centring them, and do not clip the result.
    """
    y, _ = pair
    wanted = 1 - miss**2 / y.var()
    expect.close(subject(y, y + miss), wanted, allowed(subject, wanted), "R²")


@law("r2", pair=scored())
def test_r2_ranks_predictions_as_the_squared_error_does(subject, pair):
    """On the same y, 1 − R² is the MSE over the variance of y.

    So R² and the MSE always prefer the same model. Across data sets they differ: the same errors
    earn a higher R² where y happens to vary more.

    Catches: absolute errors; the square of the mean residual; predictions paired with other rows.

    Hint: Square each row's residual, and then add them up.
    """
    y, predicted = pair
    wanted = 1 - np.mean((y - predicted) ** 2) / y.var()
    expect.close(subject(y, predicted), wanted, allowed(subject, wanted), "R²")


@law("r2", "rmse", tiers=["numerics"], pair=scored())
def test_a_large_offset_does_not_change_a_score(subject, pair):
    """Adding a billion to y and to the predictions changes nothing.

    A score depends on differences alone. Expanding a square, as in Σy² − nȳ², subtracts two numbers
    near 1e18 whose last reliable digit is in the hundreds, and the answer is lost between them.

    Catches: sums of squares taken before the subtraction; single precision.

    Hint: Subtract first, and square the differences.
    """
    y, predicted = pair
    error = np.mean((y - predicted) ** 2)
    wanted = 1 - error / y.var() if subject.name == "r2" else np.sqrt(error)
    shifted = subject(y + 1e9, predicted + 1e9)
    expect.close(shifted, wanted, allowed(subject, wanted), "the score, after an offset of 1e9")
