"""Mistakes in `polynomial_features`, `surface_features` and `standardize`."""

import itertools
from math import factorial

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.problems.polynomials import mapped, monomials

COUNT = "there_is_one_column_for_each_term"
POWERS = "column_k_is_x_to_the_power_k"
MONOMIALS = "every_monomial_up_to_the_total_degree_is_a_column"
ALONE = "a_row_of_features_depends_on_its_own_input_alone"


def z_scores(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def keeping_constants(scale, features):
    return np.where(np.ptp(features, axis=0) > 0, scale(features), features)


def other_degree(change, right, x, degree):
    return right(x, change(degree))


def other_inputs(change, right, x, degree):
    return right(change(x), degree)


def other_result(change, right, x, degree):
    return change(right(x, degree))


def in_integers(right, x, degree):
    return monomials(x, degree)[:, -right(x, degree).shape[1] :]


for name, terms in {"polynomial_features": POWERS, "surface_features": MONOMIALS}.items():
    mistakes(
        name,
        {
            "the features of degree − 1": lambda degree: max(degree - 1, 0),
            "the features of degree + 1": lambda degree: degree + 1,
            "the features of degree 2, whatever the degree": lambda degree: 2,
        },
        COUNT,
    )(other_degree)
    mistakes(
        name,
        {"the right features, but of degree 5 at most": lambda degree: min(degree, 5)},
        "features_match_scikit_learn",
    )(other_degree)
    mistakes(
        name,
        {
            "the features transposed, with a row for each term": np.transpose,
            "the features with an extra column of ones": lambda f: np.c_[np.ones(len(f)), f],
        },
        COUNT,
    )(other_result)
    mistakes(
        name,
        {
            "the features of the standardised inputs": z_scores,
            "the features of the centred inputs": lambda x: x - x.mean(axis=0),
            "the features of the inputs mapped to [−1, 1]": mapped,
            "the features of the sorted inputs": lambda x: np.sort(x, axis=0),
        },
        ALONE,
    )(other_inputs)
    mistakes(
        name,
        {"the features, standardised": lambda f: keeping_constants(z_scores, f)},
        ALONE,
    )(other_result)
    mistakes(
        name,
        {
            "the features cut to whole numbers": np.trunc,
            "the features' absolute values": np.abs,
            "the features with zeros in place of the first column": lambda f: np.c_[
                np.zeros(len(f)), f[:, 1:]
            ],
        },
        terms,
    )(other_result)
    mistake(
        name,
        "powers taken in integers, which overflow",
        "powers_of_whole_numbers_do_not_overflow",
        "numerics",
    )(in_integers)


@mistakes(
    "polynomial_features",
    {
        "the powers in falling order": np.fliplr,
        "the powers in falling order, without the first column": lambda f: f[:, :0:-1],
        "the powers with the first column moved to the end": lambda f: np.roll(f, -1, axis=1),
        "the powers with zeros in place of the highest": lambda f: np.c_[f[:, :-1], 0 * f[:, 0]],
        "the powers with ones in place of the highest": lambda f: np.c_[f[:, :-1], f[:, 0] ** 0],
        "the powers without the lowest and the highest": lambda f: f[:, 1:-1],
    },
    POWERS,
)
def other_columns(change, right, x, degree):
    return change(right(x, degree))


@mistakes(
    "polynomial_features",
    {
        "every power one too high": lambda x, k: x ** (k + 1),
        "every power one too low": lambda x, k: x ** (k - 1.0),
        "ones twice, and no highest power": lambda x, k: x ** np.maximum(k - 1, 0),
        "k times x in place of x to the power k": lambda x, k: k * x,
        "k times x in place of each power after the constant": lambda x, k: k * x + (k == 0),
        "k to the power x in place of x to the power k": lambda x, k: k**x,
        "each column the square of the last: x, x², x⁴, …": lambda x, k: x ** (2**k // 2),
        "each column the last one to the power k: x, x², x⁶, …": lambda x, k: (
            x ** (np.cumprod(np.maximum(k, 1)) * (k > 0))
        ),
        "the highest power in every column": lambda x, k: x ** (0 * k + k.max()),
        "the highest power in each column after the constant": lambda x, k: (
            x ** (k.max() * (k > 0))
        ),
        "x itself in each column after the constant": lambda x, k: x ** np.minimum(k, 1),
        "x in place of the column of ones": lambda x, k: x ** np.maximum(k, 1),
        "each power divided by k!": lambda x, k: x**k / [factorial(each) for each in k],
    },
    POWERS,
)
def other_powers(column, right, x, degree):
    return column(x[:, None], np.arange(degree + 1)[-right(x, degree).shape[1] :])


def exponents(degree, keep):
    return [(i, j) for i, j in itertools.product(range(degree + 1), repeat=2) if keep(i, j)]


def pure(degree):
    return exponents(degree, lambda i, j: i * j == 0)


@mistakes(
    "surface_features",
    {
        "the powers of each input, with no cross terms": pure,
        "the powers of each input, with no cross terms and two constants": lambda d: [
            (0, 0),
            *pure(d),
        ],
        "every product with each power up to the degree, not their total": lambda d: exponents(
            d, lambda i, j: True
        ),
        "every product with each power below the degree": lambda d: exponents(
            d, lambda i, j: max(i, j) < d
        ),
        "only the terms of exactly that total degree": lambda d: exponents(
            d, lambda i, j: i + j == d
        ),
        "the constant and the terms of exactly that total degree": lambda d: exponents(
            d, lambda i, j: i + j in (0, d)
        ),
        "uv as the only cross term": lambda d: [*pure(d), (1, 1)],
        "only those cross terms with equal powers": lambda d: exponents(
            d, lambda i, j: i * j == 0 or i == j
        ),
        "only 1, u, v and uv": lambda d: exponents(d, lambda i, j: max(i, j) <= 1),
        "the constant and the cross terms, with no pure powers": lambda d: exponents(
            d, lambda i, j: i + j <= d and (i * j > 0 or i == j)
        ),
        "the monomials without the pure powers of u": lambda d: exponents(
            d, lambda i, j: i + j <= d and (j > 0 or i == 0)
        ),
        "the monomials without the pure powers of v": lambda d: exponents(
            d, lambda i, j: i + j <= d and (i > 0 or j == 0)
        ),
        "each cross term once for every order of its factors": lambda d: [
            (sum(word), k - sum(word))
            for k in range(d + 1)
            for word in itertools.product([0, 1], repeat=k)
        ],
        "uⁱvʲ for each j ≤ i, in place of i + j ≤ degree": lambda d: exponents(
            d, lambda i, j: j <= i
        ),
        "uⁱvʲ for each i ≤ j, in place of i + j ≤ degree": lambda d: exponents(
            d, lambda i, j: i <= j
        ),
    },
    "features_match_scikit_learn",
)
def other_terms(chosen, right, points, degree):
    return np.prod(points[:, None] ** np.reshape(chosen(degree), (-1, 2)), axis=2)


@mistakes(
    "surface_features",
    {
        "the monomials with u in place of v": lambda points: points[:, [0, 0]],
        "the monomials with v in place of u": lambda points: points[:, [1, 1]],
    },
    MONOMIALS,
)
def one_input_twice(change, right, points, degree):
    return right(change(points), degree)


@mistake("surface_features", "sums of powers, uⁱ + vʲ, in place of products", MONOMIALS)
def sums(right, points, degree):
    return np.sum(points[:, None] ** exponents(degree, lambda i, j: i + j <= degree), axis=2)


CENTRED = "standardised_training_columns_have_mean_zero"
UNIT = "standardised_training_columns_have_deviation_one"
LEAK = "other_rows_never_change_the_scaler"
ALIKE = "a_training_row_is_scaled_alike_in_either_matrix"
UNDONE = "standardising_can_be_undone"


def pooled(statistic, train, other):
    return statistic(np.vstack([train, other]), axis=0)


@mistakes(
    "standardize",
    {
        "each matrix scaled by its own means and deviations": lambda right, a, b: (
            right(a, a)[0],
            right(b, b)[0],
        ),
        "both scaled by the means and deviations of all rows together": lambda right, a, b: tuple(
            right(np.vstack([a, b]), each)[1] for each in (a, b)
        ),
        "other scaled by the means and deviations of all rows together": lambda right, a, b: (
            right(a, b)[0],
            right(np.vstack([a, b]), b)[1],
        ),
        "both scaled by the means and deviations of other": lambda right, a, b: right(b, a)[::-1],
        "other centred on its own means": lambda right, a, b: right(a, b - b.mean(0) + a.mean(0)),
        "other divided by its own deviations": lambda right, a, b: (
            right(a, b)[0],
            (b - a.mean(0)) / b.std(0),
        ),
        "the means of all rows together, with train's deviations": lambda right, a, b: tuple(
            (each - pooled(np.mean, a, b)) / a.std(0) for each in (a, b)
        ),
        "the deviations of all rows together, with train's means": lambda right, a, b: tuple(
            (each - a.mean(0)) / pooled(np.std, a, b) for each in (a, b)
        ),
        "the two results exchanged": lambda right, a, b: right(a, b)[::-1],
        "the scaled train alone": lambda right, a, b: right(a, b)[0],
        "the scaled other alone": lambda right, a, b: right(a, b)[1],
        "the scaled train, twice": lambda right, a, b: right(a, a),
    },
    LEAK,
)
def leaky(compute, right, train, other):
    return compute(right, train, other)


@mistakes(
    "standardize",
    {
        "train standardised, and other left as it was": lambda a, b: b,
        "train standardised, and other only centred": lambda a, b: b - a.mean(0),
        "train standardised, and other scaled but not centred": lambda a, b: b / a.std(0),
    },
    ALIKE,
)
def other_apart(scale, right, train, other):
    return right(train, other)[0], scale(train, other)


def by_one_rule(scale, right, train, other):
    return scale(train, train), scale(other, train)


mistakes(
    "standardize",
    {
        "one mean and one deviation for the whole matrix": lambda x, a: (x - a.mean()) / a.std(),
        "one mean for the whole matrix": lambda x, a: (x - a.mean()) / a.std(0),
        "each row standardised, in place of each column": lambda x, a: z_scores(x.T).T,
        "columns that are scaled but not centred": lambda x, a: x / a.std(0),
        "x − mean / deviation, with only the mean divided": lambda x, a: x - a.mean(0) / a.std(0),
        "x / deviation − mean, with only x divided": lambda x, a: x / a.std(0) - a.mean(0),
        "the means added, not subtracted": lambda x, a: (x + a.mean(0)) / a.std(0),
        "columns mapped to [0, 1] by train's range": lambda x, a: (x - a.min(0)) / np.ptp(a, 0),
        "columns centred on their medians": lambda x, a: (x - np.median(a, 0)) / a.std(0),
        "columns divided by the mean, after subtracting the deviation": lambda x, a: (
            (x - a.std(0)) / a.mean(0)
        ),
    },
    CENTRED,
)(by_one_rule)


@mistakes(
    "standardize",
    {
        "columns divided by their variances": lambda a: a.var(0),
        "columns that are centred but not scaled": lambda a: 1,
        "columns divided by their ranges": lambda a: np.ptp(a, 0),
        "one deviation for the whole matrix": lambda a: a.std(),
        "columns divided by their mean absolute deviations": lambda a: abs(a - a.mean(0)).mean(0),
        "deviations from a sum of squares that is not divided by n": lambda a: (
            a.std(0) * len(a) ** 0.5
        ),
        "deviations taken about zero, not about the mean": lambda a: np.mean(a**2, 0) ** 0.5,
        "columns divided by the roots of their deviations": lambda a: a.std(0) ** 0.5,
    },
    UNIT,
)
def other_divisor(divisor, right, train, other):
    return tuple((each - train.mean(0)) / divisor(train) for each in (train, other))


mistakes(
    "standardize",
    {
        "the mean less each entry, so with every sign reversed": lambda x, a: (
            (a.mean(0) - x) / a.std(0)
        ),
        "standardised columns, clipped at ±3": lambda x, a: ((x - a.mean(0)) / a.std(0)).clip(
            -3, 3
        ),
    },
    UNDONE,
)(by_one_rule)


@mistake("standardize", "all columns scaled but the first", "standardising_matches_scikit_learn")
def first_column_kept(right, train, other):
    scaled = right(train[:, 1:], other[:, 1:])
    return np.c_[train[:, 0], scaled[0]], np.c_[other[:, 0], scaled[1]]


@mistake("standardize", "the right results, written over the arguments", CENTRED)
def in_place(right, train, other):
    train[:], other[:] = right(train, other)
    return train, other


@mistake(
    "standardize",
    "variances as the mean square less the squared mean",
    "a_large_offset_does_not_change_standardised_columns",
    "numerics",
)
def by_sums_of_squares(right, train, other):
    return other_divisor(lambda a: np.sqrt((a**2).mean(0) - a.mean(0) ** 2), right, train, other)
