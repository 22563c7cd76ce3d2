"""Ridge in raw units.

The monomials can differ in size by dozens of orders, and the normal equations then lose every
digit. These laws compare the library with the same equations solved in fractions, which lose none.
"""

import pickle
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

ORDER = 94

ROWS = 12
COLUMNS = {
    "years": lambda rng: rng.integers(1950, 2020, ROWS),
    "timestamps": lambda rng: 1_700_000_000 + rng.integers(0, 86400, ROWS),
    "prices": lambda rng: rng.lognormal(12, 1, ROWS).round(),
    "a far value": lambda rng: np.append(rng.integers(0, 99, ROWS - 1), 10**8),
    "a dummy": lambda rng: np.arange(ROWS) % 3 == 0,
    "a constant": lambda rng: np.full(ROWS, 7),
}
ALPHAS = st.sampled_from([2.0**-10, 1.0, 2.0**10])


@st.composite
def tables(draw):
    """Two columns, which are twins if they are of one kind, and a y between 0 and 1."""
    seed, kinds = draw(st.integers(0, 999)), draw(st.tuples(*[st.sampled_from([*COLUMNS])] * 2))
    x = np.column_stack([COLUMNS[kind](np.random.default_rng(seed)) for kind in kinds])
    return x.astype(float), np.random.default_rng(seed + 1).integers(0, 65, ROWS) / 64


def monomials(x, degree):
    whole = x.astype(np.int64).astype(object)
    terms = (
        t for d in range(degree + 1) for t in combinations_with_replacement(range(len(x.T)), d)
    )
    return np.column_stack([whole[:, term].prod(axis=1) for term in terms])


def exact_map(x, degree, alpha):
    """The matrix that turns y into the coefficients."""
    design = monomials(x, degree)
    penalty = np.diag(np.arange(len(design.T)) > 0).astype(int) * Fraction(alpha)
    return solve(design.T @ design + penalty, design.T)


def solve(matrix, right):
    """Gauss–Jordan elimination, in fractions."""
    p, system = len(matrix), np.hstack([matrix, right]) * Fraction(1)
    for i in range(p):
        pivot = system[i] / system[i, i]
        system -= np.outer(system[:, i], pivot)
        system[i] = pivot
    return system[:, p:]


def fractions(y):
    return np.array([Fraction(value) for value in y])


@given(table=tables(), degree=st.integers(1, 3), alpha=ALPHAS)
def test_raw_units_cost_ridge_no_accuracy(table, degree, alpha):
    """Ridge has one solution however large, alike or lopsided the columns are.

    The penalty makes the objective strictly convex. Its predictions are therefore defined even at
    rows unlike any in the data, such as a pair of twins that differ.
    """
    x, y = table
    new = np.vstack([x, np.column_stack([x[:, 0], x[::-1, 1]])])
    truth = (monomials(new, degree) @ (exact_map(x, degree, alpha) @ fractions(y))).astype(float)
    errors = overfit.fit(x, y, degree, alpha).predict(new) - truth
    expect.close(errors / (1 + np.abs(truth)), 0, 1e-6, "the predictions' error")


@given(table=tables(), degree=st.integers(1, 3), alpha=ALPHAS)
def test_leave_one_out_survives_a_leverage_of_nearly_one(table, degree, alpha):
    """The held-out error e / (1 − h) is finite under a penalty, however near h comes to 1.

    Large monomials feel no penalty, so 1 − h can be 1e-50, and subtracting h from 1 leaves nothing.
    """
    x, y = table
    rest = np.eye(ROWS, dtype=int) - monomials(x, degree) @ exact_map(x, degree, alpha)
    truth = float(np.mean((rest @ fractions(y) / rest.diagonal()) ** 2))
    alone = overfit.fit(x, y, degree, alpha).loo_mse
    on_a_path = overfit.ridge_path(x, y, degree, [alpha / 1e6, alpha]).validation_mse[1]
    expect.close([alone / truth, on_a_path / truth], 1, 1e-6, "its share of the exact error")


@given(table=tables(), degree=st.integers(1, 3), alpha=ALPHAS)
def test_raw_units_cost_the_leverages_no_accuracy(table, degree, alpha):
    """The leverages, the variances and both counts of degrees of freedom are those of the exact H.

    Where the penalty barely acts, H is nearly a projection. What the residuals keep, tr (I − H)²,
    can then be far below the rounding error of n − 2 tr H + tr H².
    """
    x, y = table
    model, hat = (
        overfit.fit(x, y, degree, alpha),
        monomials(x, degree) @ exact_map(x, degree, alpha),
    )
    freedom, hat = float(np.sum((np.eye(ROWS, dtype=int) - hat) ** 2)), hat.astype(float)
    expect.close(model.leverage, hat.diagonal(), 1e-6, "the leverages")
    expect.close(model.leverage_at(x), hat.diagonal(), 1e-6, "leverage_at")
    expect.close(model.variance_at(x), np.sum(hat**2, axis=1), 1e-6, "the variances over σ²")
    expect.close(model.effective_parameters, hat.trace(), 1e-6, "the effective parameters")
    expect.close(model.residual_degrees_of_freedom / freedom, 1, 1e-6, "the share of tr (I − H)²")


@given(table=tables(), degree=st.integers(1, 3), alpha=ALPHAS)
def test_raw_units_cost_the_coefficients_no_accuracy(table, degree, alpha):
    """Each coefficient and its standard error keep their own digits, however small they are.

    A coefficient of 1e-30 on a timestamp's cube moves the fit as much as a constant of 1 does. An
    error that is small beside the largest coefficient would therefore not be small.
    """
    x, y = table
    model, to_coef = overfit.fit(x, y, degree, alpha), exact_map(x, degree, alpha)
    spread = np.sqrt(np.sum(to_coef**2, axis=1).astype(float))
    rounding = 1e-6 * np.where(spread > 0, spread, spread.max())  # a constant column's is zero
    expect.close(model.coef, (to_coef @ fractions(y)).astype(float), rounding, "the coefficients")
    errors = model.coef_std / model.noise_variance**0.5
    expect.close(errors, spread, rounding, "their standard errors over σ")


@given(seed=st.integers(0, 999), degree=st.integers(1, 4), far=st.sampled_from([10**4, 10**9]))
def test_a_far_row_is_left_out_as_exactly_as_any_other(seed, degree, far):
    """Without a penalty too, leave-one-out is exact for a row whose leverage rounds to 1.

    The fit passes all but through a far row, so e / (1 − h) is 0 / 0 in floating point. The other
    rows still determine a prediction there, which is wild but finite.
    """
    rng = np.random.default_rng(seed)
    x, y = np.append(rng.permutation(99)[: ROWS - 1], far)[:, None], rng.integers(0, 65, ROWS) / 64
    rest = np.eye(ROWS, dtype=int) - monomials(x, degree) @ exact_map(x, degree, 0)
    residuals = rest @ fractions(y)
    truth = [float(np.mean(each**2)) for each in (residuals, residuals / rest.diagonal())]
    model = overfit.fit(x, y, degree)
    errors = np.divide([model.train_mse, model.loo_mse], truth)
    expect.close(errors, 1, 1e-6, "the training and leave-one-out MSE, over the exact ones")


@given(seed=st.integers(0, 999), degree=st.integers(2, 5), alpha=ALPHAS)
def test_the_order_of_one_hot_columns_does_not_matter(seed, degree, alpha):
    """One-hot columns repeat each other, and the penalty shares their effect out in only one way.

    Beside a price to the fourth power, a rounding error in that relation is a large column of its
    own. A fit that used it would change with the order of the arithmetic.
    """
    rng = np.random.default_rng(seed)
    price, levels = rng.lognormal(12, 0.5, 90), np.eye(3)[np.arange(90) % 3]
    x, y = np.column_stack([price, levels]), rng.uniform(0, 1, 90)
    one, other = (overfit.fit(z, y, degree, alpha).predict(z) for z in (x, x[:, ::-1]))
    expect.close(one, other, 1e-6, "the fitted values")


@given(table=tables(), degree=st.integers(1, 3), alpha=ALPHAS)
def test_a_saved_fit_keeps_the_exact_hat_matrix(table, degree, alpha):
    """`hat` is the exact map from y to the fitted values, before a model is pickled and after.

    The matrix depends on x and alpha alone. A model holds both, so it can work out again whatever
    it had in more digits than it saves.
    """
    x, y = table
    truth = (monomials(x, degree) @ exact_map(x, degree, alpha)).astype(float)
    model = overfit.fit(x, y, degree, alpha)
    expect.close(model.hat(x), truth, 1e-6, "the hat matrix")
    expect.close(pickle.loads(pickle.dumps(model)).hat(x), truth, 1e-6, "that of the saved model")


@given(seed=st.integers(0, 999), rare=st.integers(2, 3), weighted=st.booleans())
def test_leave_one_out_equals_refits_in_a_rare_category(seed, rare, weighted):
    """A category with fewer rows than terms of its own has the held-out errors of refits.

    Its products with the other inputs let the fit all but interpolate its rows. Only the penalty
    predicts one of them from the rest, and those few errors make up most of the mean.
    """
    rng, n = np.random.default_rng(seed), 16
    x = np.column_stack([rng.normal([3000, 100], [800, 30], (n, 2)).round(), np.arange(n) < rare])
    y, roots = rng.integers(0, 65, n) / 64, rng.integers(1, 2 + 2 * weighted, n)
    design, alpha = monomials(x, 2) * roots[:, None].astype(object), 2.0**-20
    penalty = np.diag([0] + [1] * (len(design.T) - 1)) * Fraction(alpha)
    rest = np.eye(n, dtype=int) - design @ solve(design.T @ design + penalty, design.T)
    truth = float(np.sum((rest @ fractions(y * roots) / rest.diagonal()) ** 2)) / (roots @ roots)
    alone = overfit.fit(x, y, 2, alpha, weights=roots**2).loo_mse
    on_a_path = overfit.ridge_path(x, y, 2, [alpha, 1.0], weights=roots**2).validation_mse[0]
    expect.close([alone / truth, on_a_path / truth], 1, 1e-6, "its share of the exact error")


@given(seed=st.integers(0, 999), degree=st.integers(2, 6), first=st.sampled_from([0, 1950]))
def test_least_squares_coefficients_keep_thirteen_digits(seed, degree, first):
    """With noise in y and no penalty, each coefficient is that of exact arithmetic to 13 digits.

    The data are floats, and so fractions, and they have one exact fit. Rounding the columns would
    move it by their condition times the residuals, so those are formed in more digits.
    """
    rng = np.random.default_rng(seed)
    x, y = first + rng.uniform(0, 70, ROWS), rng.normal(size=ROWS)
    design = fractions(x)[:, None] ** np.arange(degree + 1).astype(object)
    truth = solve(design.T @ design, design.T @ fractions(y)[:, None])[:, 0].astype(float)
    expect.close(overfit.fit(x, y, degree).coef / truth, 1, 1e-13, "coef over the exact ones")


@given(seed=st.integers(0, 999), degree=st.integers(2, 3), far=st.sampled_from([10**4, 10**6]))
def test_one_far_row_among_hundreds_hides_no_term_of_a_surface(seed, degree, far):
    """A far row leaves the fit at the other rows as exact as it was, wherever it stands.

    Its powers dwarf the other rows', so that columns look alike which those rows tell apart. A
    basis that is chosen from a sample of the rows will usually not have seen it.
    """
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 99, (300, 2)), rng.integers(0, 65, 300)
    x[rng.integers(300), 0] = far
    design = monomials(x, degree)
    truth = design @ solve(design.T @ design, design.T @ y[:, None].astype(object))[:, 0]
    fitted = overfit.fit(x, y / 64, degree).predict(x)
    expect.close(fitted, truth.astype(float) / 64, 1e-6, "the fitted values")
