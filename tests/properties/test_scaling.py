"""Scaling.

A penalty, a distance and a gradient step all treat a unit of one column like a unit of any other,
so columns are standardised first. The means and deviations are learnt from data, like weights, and
like weights they must be learnt from the training rows alone.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.tables import allowed, two_tables

ORDER = 110


def deviations(subject, train):
    return np.sqrt(train.var(axis=0, ddof=subject.options.ddof) + subject.options.epsilon)


@law("standardize", tables=two_tables())
def test_other_rows_never_change_the_scaler(subject, tables):
    """Whatever rows are added to `other`, the rows that were there come out as before.

    Held-out rows stand for data that does not exist yet. If they help to set the scale, the model
    has seen something of them, and their score is no longer that of new data. Scaling before
    splitting is the commonest leak of this kind.

    Catches: means or deviations from both matrices together; `other` scaled by its own.

    Hint: Compute the means and the deviations once, from train, and use them for both.
    """
    train, other = tables
    before = np.vstack(subject(train, other))
    after = np.vstack(subject(train, np.vstack([other, other[0] + 50])))[:-1]
    expect.close(after, before, allowed(subject, before), "the same rows, beside one more")


@law("standardize", tables=two_tables())
def test_standardised_training_columns_have_mean_zero(subject, tables):
    """Each training column is centred on its own mean.

    A centred column is orthogonal to the column of ones. The best constant is then the mean of y
    whatever the other weights are, and a penalty on those cannot disturb it.

    Catches: one mean for the whole matrix; the means of rows; a median or a minimum for the mean;
    a mean that includes the other rows.

    Hint: There is one mean for each column. Which axis do you average over, and over which rows?
    """
    scaled, _ = subject(*tables)
    expect.close(scaled.mean(axis=0), 0, allowed(subject, scaled), "the training columns' means")


@law("standardize", tables=two_tables())
def test_standardised_training_columns_have_deviation_one(subject, tables):
    """Each training column is divided by its own standard deviation.

    A weight then says how far the prediction moves for one typical step in its column, so weights
    can be compared, and one alpha is fair to them all.

    Catches: the variance or the range for the deviation; the divisor n − 1; no division at all.

    Hint: The deviation is the root of the mean squared distance from the mean. numpy divides by n,
    and pandas by n − 1.
    """
    scaled, _ = subject(*tables)
    wanted = tables[0].std(axis=0) / deviations(subject, tables[0])  # 1, but for conventions
    expect.close(scaled.std(axis=0), wanted, allowed(subject), "the training columns' deviations")


@law("standardize", tables=two_tables())
def test_a_training_row_is_scaled_alike_in_either_matrix(subject, tables):
    """A row gives the same result as part of `other` as it does as part of `train`.

    The weights were fitted in the training rows' new units. They mean nothing in any others, so
    one map must serve for every row that the model will ever see.

    Catches: `other` left as it was, only centred, or scaled by the statistics of a `train` that is
    already standardised.

    Hint: Are the means and deviations that you use for other still those of the original train?
    """
    train, _ = tables
    scaled, again = subject(train, train[:0:-1])
    expect.close(again, scaled[:0:-1], allowed(subject, scaled), "training rows, passed as other")


@law("standardize", tables=two_tables())
def test_standardising_can_be_undone(subject, tables):
    """Multiplying by the training deviations and adding the training means gives back every row.

    Standardising is a change of units, and loses nothing. A new row far outside the training range
    stays far outside it, and a least-squares fit with a constant predicts the same in either units.

    Catches: the mean less the row; clipping or rounding; rows that are sorted or moved.

    Hint: Each entry becomes (entry − mean) / deviation, and stays in its place.
    """
    train, both = tables[0], np.vstack(tables)
    restored = np.vstack(subject(*tables)) * deviations(subject, train) + train.mean(axis=0)
    expect.close(restored, both, allowed(subject, both), "both matrices, in their old units again")


@law("standardize", tiers=["numerics"], tables=two_tables())
def test_a_large_offset_does_not_change_standardised_columns(subject, tables):
    """Adding a billion to every entry, as in a timestamp, changes nothing.

    The variance equals mean(x²) − mean(x)² on paper. Here both terms are about 1e18, where floats
    lie 128 apart, so their difference is rounding error and may be negative. Subtracting the mean
    first keeps the digits that matter.

    Catches: the variance by the sum of squares; single precision.

    Hint: Subtract the mean before you square.
    """
    train, other = (np.round(10 * each) for each in tables)  # whole, so the offset is exact
    wanted = (np.vstack([train, other]) - train.mean(axis=0)) / deviations(subject, train)
    shifted = np.vstack(subject(train + 1e9, other + 1e9))
    expect.close(shifted, wanted, allowed(subject, wanted), "the columns, after an offset of 1e9")
