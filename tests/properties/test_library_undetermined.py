"""What the data leave open.

A fit returns a number at every input, even where the rows say nothing. These laws say how the
library tells such numbers from those that the data determine.
"""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

from .samples import expect_same_errors, expect_same_values, samples, scattered_samples

ORDER = 96

pytestmark = pytest.mark.filterwarnings("ignore::overfit.RankWarning")


@given(sample=samples(min_degree=1), alpha=st.sampled_from([0.0, 1.0]))
def test_nothing_predicts_the_only_row_of_a_category(sample, alpha):
    """A row with a column to itself has leverage 1, and an infinite leave-one-out error.

    Without the row, any coefficient for that column fits as well as any other. A penalty settles
    the coefficient at zero, and the error is finite again.
    """
    x = np.column_stack([sample.x, np.arange(sample.n) == 0])
    model = overfit.fit(x, sample.y, sample.degree, alpha)
    expect.close(model.leverage[0] > 1 - 1e-9, not alpha, 0, "whether its leverage is 1")
    expect.close(np.isinf(model.loo_mse), not alpha, 0, "whether the error is infinite")


@given(sample=samples(min_degree=1))
def test_a_coefficient_that_the_data_leave_open_has_no_standard_error(sample):
    """Two equal columns have coefficients with infinite standard errors. The others keep theirs.

    The rows fix the sum of the two, and say nothing of how it is shared.
    """
    twins = overfit.fit(np.column_stack([sample.x, sample.x[:, -1]]), sample.y, 1)
    alone = overfit.fit(sample.x, sample.y, 1)
    expect.close(np.isinf(twins.coef_std[-2:]), 1, 0, "whether the twins' errors are infinite")
    expect_same_errors(twins.coef_std[:-2] ** 2, alone.coef_std[:-1] ** 2, sample, "the others'")
    expect_same_values(twins.coef[-2:].sum(), alone.coef[-1], sample, "the twins' sum")


@given(
    sample=scattered_samples(),
    rows=st.integers(3, 5),
    scale=st.sampled_from([2.0**-30, 1000.0]),
    origin=st.sampled_from([0.0, 2000.0]),
)
def test_an_undetermined_fit_does_not_depend_on_the_units_of_x(sample, rows, scale, origin):
    """With more coefficients than scattered rows, the fit interpolates, and has no units.

    Many polynomials pass through the rows. The one with the smallest monomial coefficients would
    change between metres and miles, so the library measures size in a basis without units. (The
    basis starts at the middle row. Rows that are symmetric have two, and rounding picks one.)
    """
    few = sample.take(np.arange(rows))
    moved = replace(few, x=scale * (few.x + origin), new=scale * (few.new + origin))
    before, after = (overfit.fit(each.x, each.y, 5) for each in (few, moved))
    expect_same_values(before.predict(few.x), few.y, few, "the fitted values")
    truth = before.predict(few.new)
    expect.close(after.predict(moved.new), truth, 1e-6 * np.abs([*truth, *few.y]).max(), "the fit")


@given(
    sample=scattered_samples(),
    cause=st.sampled_from(["constant", "collinear", "distinct point"]),
)
def test_the_rank_counts_the_terms_that_the_rows_tell_apart(sample, cause):
    """A quadratic surface has six terms. The rank says how many the rows determine, and why.

    A constant input or two collinear ones leave a curve's three. Four distinct points
    determine four, however often each is measured.
    """
    u, v = sample.x[:, 0], np.arange(sample.n)
    x, rank = {
        "constant": ([u, 0 * v], 3),
        "collinear": ([u, 2 * u + 1], 3),
        "distinct point": ([v % 4, (v % 4) ** 3], 4),
    }[cause]
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = overfit.fit(np.transpose(x), sample.y, 2)
    expect.close([model.rank, model.effective_parameters], rank, 1e-9, "the rank")
    said = " ".join(str(warning.message) for warning in caught)
    expect.that(cause in said, "the warning", expected=cause, observed=said)


@pytest.mark.filterwarnings("error::overfit.RankWarning")
@given(sample=scattered_samples(weighted=False))
def test_the_square_of_a_dummy_is_no_new_term(sample):
    """If v is 0 or 1, then v² = v, and a quadratic in u and v is the regression on the other five.

    Nothing is left open. The square's coefficient is held at 0, and the others have their usual
    values and standard errors.
    """
    u, v = sample.x[:, 0], np.arange(sample.n) % 2
    model = overfit.fit(np.column_stack([u, v]), sample.y, 2)
    to_coef = np.linalg.pinv(np.column_stack([u**0, u, v, u**2, u * v]))
    expect_same_values(model.coef, [*to_coef @ sample.y, 0], sample, "the coefficients")
    errors = np.sqrt(model.noise_variance * np.sum(to_coef**2, axis=1))
    expect_same_values(model.coef_std, [*errors, 0], sample, "their standard errors")


@given(n=st.integers(20, 100), degree=st.integers(4, 7), width=st.sampled_from([10.0, 1000.0]))
def test_a_wide_gap_between_the_rows_is_extrapolation_too(n, degree, width):
    """Between two far clusters a curve is held by nothing, although x is within the range.

    The leverage shows it: in the gap it is far above that of any training row. Between neighbours
    in one cluster it is not.
    """
    cluster = np.linspace(0, 1, n)
    x = np.concatenate([cluster, cluster + width])
    flags = overfit.fit(x, np.sin(x), degree).extrapolates([0.501, width / 2, width + 0.501])
    expect.close(flags, [0, 1, 0], 0, "the flags in a cluster, in the gap and in the other")
