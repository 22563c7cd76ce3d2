"""Features.

A linear model is linear in its weights, not in its inputs. Give it the powers of x as columns and
it fits a polynomial. The columns that it is given set its capacity, before any fit is made.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.polynomials import count_terms, monomials
from overfit_laws.problems.tables import allowed, degrees, inputs, points

ORDER = 100


def lowest_power(subject):
    return int(not subject.options.constant_column)


def expect_columns(observed, wanted, names, tolerance):
    """Each wanted column has an observed column of its own, in any place."""
    rows = observed.shape[:-1]
    expect.that(rows == (len(wanted),), "the rows", expected=len(wanted), observed=observed.shape)
    left = list(observed.T)
    for column, name in zip(wanted.T, names, strict=True):
        misses = [np.abs(each - column).max() for each in left]
        found = min(misses, default=np.inf) <= tolerance
        expect.that(found, f"a column for {name}", expected=column, observed="no such column")
        left.pop(np.argmin(misses))


@law("polynomial_features", "surface_features", degree=degrees, table=points())
def test_there_is_one_column_for_each_term(subject, table, degree):
    """Degree d gives d + 1 columns for a curve, and (d + 1)(d + 2)/2 for a surface.

    The powers run from 0 to d, both included. A surface has k + 1 terms of total degree k, from uᵏ
    to vᵏ, so its count grows with the square of d. Each column brings a weight to be fitted.

    Catches: range(degree) for range(degree + 1); no column of ones; rows and columns exchanged;
    missing, repeated or extra cross terms.

    Hint: List the terms of degree 2 by hand, the constant too. Each row of the result is one input.
    """
    x = table if subject.name == "surface_features" else table[:, 0]
    wanted = len(x), count_terms(degree, x.ndim) - lowest_power(subject)
    shape = subject(x, degree).shape
    expect.that(shape == wanted, "the shape of the features", expected=wanted, observed=shape)


@law("polynomial_features", x=inputs(), degree=degrees)
def test_column_k_is_x_to_the_power_k(subject, x, degree):
    """The columns are 1, x, x², …, in that order, with the rows as they were given.

    The product of this matrix with weights w is then the polynomial w₀ + w₁x + w₂x² + …. The order
    matters because a penalty spares the first weight, which must be the constant's.

    Catches: falling powers, as np.vander gives by default; k·x or kˣ for xᵏ; squaring the column
    before; sorting or scaling x.

    Hint: Print your row for x = 2 at degree 3. It should read 1, 2, 4, 8.
    """
    powers = x[:, None] ** np.arange(lowest_power(subject), degree + 1)
    expect.close(subject(x, degree), powers, allowed(subject, powers), "the features")


@law("surface_features", table=points(), degree=degrees)
def test_every_monomial_up_to_the_total_degree_is_a_column(subject, table, degree):
    """For each i and j with i + j ≤ d, one column is uⁱvʲ.

    Without the cross terms a surface is a curve in u plus a curve in v, and the effect of one input
    cannot depend on the other. With all of them, the model is the same however the axes are turned.

    Catches: the right number of columns with the wrong terms; a sum for a product; one input
    used twice.

    Hint: At the point (2, 3) every monomial has a value of its own. Which one is missing?
    """
    names = [f"u**{total - j} * v**{j}" for total in range(degree + 1) for j in range(total + 1)]
    wanted, low = monomials(table, degree), lowest_power(subject)
    expect_columns(subject(table, degree), wanted[:, low:], names[low:], allowed(subject, wanted))


@law("polynomial_features", "surface_features", table=points(), degree=degrees)
def test_a_row_of_features_depends_on_its_own_input_alone(subject, table, degree):
    """An input gets the same features, in the same order, alone as among others.

    Weights are fitted to one batch and used on another. If a column meant one thing in training
    and another at test time, the test error would be high for no reason in the model.

    Catches: scaling by the batch; columns ordered by their values; a row squeezed to a flat array.

    Hint: Does anything look at the whole batch, such as a mean, a sort or np.unique?
    """
    x = table if subject.name == "surface_features" else table[:, 0]
    together = subject(x, degree)
    for row in {0, len(x) - 1}:
        alone, among = subject(x[[row]], degree), together[[row]]
        expect.close(alone, among, allowed(subject, together), f"the features of row {row}, alone")


@law("polynomial_features", "surface_features", tiers=["numerics"])
def test_powers_of_whole_numbers_do_not_overflow(subject):
    """The features of years held as integers are those of the same years held as floats.

    numpy keeps the powers of integers as integers, and those wrap round in silence past 9.2e18.
    2024⁶ is already larger. A float only rounds, and has room up to 1e308.

    Catches: powers taken before the conversion to floats.

    Hint: Print np.array([2024]) ** 6. Convert the inputs to floats first.
    """
    years = np.array([[2024, 1999], [1987, 2010]])
    x = years if subject.name == "surface_features" else years[:, 0]
    wanted = np.sort(monomials(x.astype(float), 6)[:, lowest_power(subject) :])
    expect.close(np.sort(subject(x, 6)), wanted, 1e-6 * wanted, "the features, sorted by size")
